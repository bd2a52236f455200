"""Finished work, one file for each result, named by a key of everything that it was made from."""

import zipfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .corpus.corpus import Corpus
from .keys import key_of
from .models.model import TopicModel
from .parallel import run_tasks
from .storage import keep_out_of_git, read_bundle, write_bundle

KINDS: dict[str, Any] = {"Corpus": Corpus, "TopicModel": TopicModel}
DAMAGE = (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Cache:
    """It holds a Corpus, a TopicModel, an array, a table, a JSON value, or a dict of the last three.

    A new result is returned as it was read back, so a cold run sees exactly what a warm one will.
    """

    folder: Path = field(compare=False)

    def _path(self, kind: str, key: str) -> Path:
        return Path(self.folder, kind.strip("_<>"), f"{key}.zip")

    def read(self, kind: str, key: str) -> Any:
        """None for a missing or damaged entry, which is then computed again."""
        try:
            parts = read_bundle(self._path(kind, key))
            form = parts.pop("_form")
        except DAMAGE:
            return None
        return KINDS[form].from_parts(parts) if form in KINDS else parts if form == "dict" else parts["value"]

    def write(self, kind: str, key: str, result: Any) -> Any:
        form = type(result).__name__
        parts = result.to_parts() if form in KINDS else result if form == "dict" else {"value": result}
        keep_out_of_git(Path(self.folder))
        write_bundle(self._path(kind, key), parts | {"_form": form})
        return self.read(kind, key)

    def call(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """``function(*arguments, **options)``, computed once."""
        kind, key = _kind(function), key_of(function, arguments, options)
        found = self.read(kind, key)
        return self.write(kind, key, function(*arguments, **options)) if found is None else found

    def map(self, function: Callable[[Any, Any], Any], shared: Any, tasks: Sequence[Any], **how: Any) -> list:
        """``function(shared, task)`` for every task. Those not yet cached run in parallel."""
        kind, common = _kind(function), key_of(function, shared)
        keys = [key_of(common, task) for task in tasks]
        found = {key: self.read(kind, key) for key in keys}
        missing = {key: task for key, task in zip(keys, tasks, strict=True) if found[key] is None}
        order = list(missing)
        for index, result in run_tasks(function, shared, list(missing.values()), **how):
            found[order[index]] = self.write(kind, order[index], result)
        return [found[key] for key in keys]


def _kind(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", "results")

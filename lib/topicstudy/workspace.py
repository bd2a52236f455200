"""Where a project keeps its files, and its cache of finished work."""

import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .parallel import run_tasks
from .storage import digest, read_bundle, write_bundle

# Raise a kind's number whenever the same inputs would give another result.
ALGORITHM_VERSIONS = {
    "corpus": 2,
    "reference": 1,
    "lda": 2,
    "svm": 1,
    "embeddings": 1,
    "umap": 1,
    "clusters": 1,
    "fits": 2,
    "ranks": 1,
    "weights": 1,
}

Parts = dict[str, Any]


def project_root() -> Path:
    """The working folder, or its parent for a notebook, which JupyterLab starts in its own folder."""
    here = Path.cwd()
    if here.name == "notebooks":
        return here.parent
    return here.parents[1] if here.parent.name == "build" and (here.parents[1] / "figures").is_dir() else here


def shipped_notebooks() -> Path:
    in_wheel = Path(__file__).parent / "notebooks"
    return in_wheel if in_wheel.is_dir() else Path(__file__).parents[2] / "notebooks"


@dataclass(frozen=True)
class Cache:
    """One file for each result, named by a hash of everything that the result depends on."""

    folder: Path

    def _path(self, kind: str, key: Any) -> Path:
        return self.folder / kind / f"{digest(ALGORITHM_VERSIONS[kind], key)[:32]}.zip"

    def read(self, kind: str, key: Any) -> Parts | None:
        """None for a missing or damaged entry, which is then computed again."""
        try:
            return read_bundle(self._path(kind, key))
        except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
            return None

    def write(self, kind: str, key: Any, parts: Mapping[str, Any]) -> None:
        write_bundle(self._path(kind, key), parts)

    def get(self, kind: str, key: Any, compute: Callable[[], Parts]) -> Parts:
        if (parts := self.read(kind, key)) is None:
            self.write(kind, key, parts := compute())
        return parts

    def map(
        self,
        kind: str,
        keys: Sequence[Any],
        function: Callable[[Any, Any], Parts],
        shared: Any,
        tasks: Sequence[Any],
        **how: Any,
    ) -> list[Parts]:
        """``function(shared, task)`` for every task; those not cached under their key run in parallel."""
        found: list[Any] = [self.read(kind, key) for key in keys]
        missing = [index for index, parts in enumerate(found) if parts is None]
        for number, parts in run_tasks(function, shared, [tasks[index] for index in missing], **how):
            self.write(kind, keys[missing[number]], parts)
            found[missing[number]] = parts
        return found

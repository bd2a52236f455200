"""Tell that a run would only write again what the last one wrote, so that it need not start.

A notebook may read any file, so its kernel notes each one that it opens, and each folder that it lists.
"""

import json
import os
import sys
import sysconfig
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib.util import source_from_cache
from pathlib import Path
from traceback import walk_stack
from typing import Any

from .project import WHOLE_RUN
from .record import read_record
from .storage import write_text

READS, LAST_RUN = ".reads", ".last-run"  # beside the executed notebooks
LISTINGS = ("os.listdir", "os.scandir")
NO_INPUTS = (sys.prefix + os.sep, sys.base_prefix + os.sep, "/proc/", "/sys/", "/dev/")
# These list folders that change all the time. What they find there counts by the files that are then opened,
# or, for the corpus, by its key.
HOUSEKEEPERS = ("importlib", "_frozen_importlib", "shutil", "psutil", "topicstudy.corpus.folders")
OUR_FOLDERS = {"build", "data", "figures", "__pycache__"}  # a first run adds these to a folder's listing


def stamp(path: Path) -> list | None:
    """A folder's names, or a file's size and time."""
    with suppress(OSError):
        if path.is_dir():
            return sorted({one.name for one in path.glob("[!.]*")} - OUR_FOLDERS)
        return [path.stat().st_size, path.stat().st_mtime_ns]
    return None


def _lister() -> str:
    """The module that asked for a folder's listing."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe(2)))
    return next((name for name in modules if name.partition(".")[0] not in ("pathlib", "glob", "os")), "")


def note_reads() -> None:
    """In a kernel of the runner: log what it reads from now on, as it is when it is first read."""
    seen, log = set(), Path(os.environ[WHOLE_RUN]).with_name(READS).open("a", buffering=1)

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", *LISTINGS) or isinstance(arguments[0], int):
            return
        name = os.path.abspath(os.fsdecode(arguments[0] or "."))
        if event == "open" and (arguments[2] & os.O_WRONLY or os.path.isdir(name)):
            return
        if event in LISTINGS and _lister().startswith(HOUSEKEEPERS):
            return
        if "__pycache__" in name:  # a module counts by its source, and Numba's files follow from that
            with suppress(ValueError):
                name = source_from_cache(name)
        if name not in seen and not name.startswith(NO_INPUTS) and "__pycache__" not in name:
            seen.add(name)
            log.write(json.dumps([name, stamp(Path(name))]) + "\n")

    sys.addaudithook(note)


def _files(*folders: Path) -> dict[str, Any]:
    return {str(path): stamp(path) for folder in folders for path in folder.rglob("*") if path.is_file()}


class LastRun:
    """key: of all else that a run depends on, such as its notebooks and their parameters."""

    def __init__(self, root: Path, study: str, key: str) -> None:
        self.build, self.figures = root / "build" / study, root / "figures" / study
        self.sheets, self.cache = root / "data" / "coding" / study, root / "data" / "cache"
        installed = Path(sysconfig.get_path("purelib")).glob("*.dist-info")
        switches = [f"{name}={os.environ[name]}" for name in os.environ if name.startswith("TOPICSTUDY_")]
        self.key = [key, sys.prefix, *sorted(one.name for one in installed), *sorted(switches)]
        self.returned = _files(self.sheets)

    def still_stands(self) -> bool:
        with suppress(OSError, ValueError):
            last = json.loads((self.build / LAST_RUN).read_text())
            return (last["key"], last["results"], last["sheets"]) == (
                self.key,
                self._results(),
                self.returned,
            ) and all(stamp(Path(name)) == then for name, then in last["reads"].items())
        return False

    def forget(self) -> None:
        for name in (READS, LAST_RUN):
            (self.build / name).unlink(missing_ok=True)

    def remember(self) -> None:
        """After a run without a failure. If it could not draw its images, the next one tries again."""
        if not (self.build / READS).exists() or not _all_drawn(
            read_record(self.figures)["sections"].values()
        ):
            return
        reads = [json.loads(line) for line in (self.build / READS).read_text().splitlines()]
        ours = (self.build, self.figures, self.sheets, self.cache)
        inputs = {
            name: then for name, then in reversed(reads) if not any(map(Path(name).is_relative_to, ours))
        }
        # A sheet that arrived during the run is not among these, so the next run will start.
        sheets = _files(self.sheets / "models", self.sheets / "keys") | self.returned
        last = {"key": self.key, "results": self._results(), "sheets": sheets, "reads": inputs}
        write_text(self.build / LAST_RUN, json.dumps(last))

    def _results(self) -> dict[str, Any]:
        return _files(self.figures) | {path.name: stamp(path) for path in self.build.glob("*.ipynb")}


def _all_drawn(sections: Iterable[Mapping[str, Any]]) -> bool:
    return all(
        f"{item['stem']}.{kind}" in section["files"]
        for section in sections
        for item in section["items"]
        for kind in (section["image_formats"] if "drawing" in item else [])
    )

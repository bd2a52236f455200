"""Put a section's files into a study's folder, all or none, and set apart the sections that it outdates."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from ..errors import InputError
from ..plots.export import write_images, write_page
from ..record import Record, disagree, read_record
from ..storage import write_text
from .pages import write_pages

Writer = Callable[[Path], None]

OUTDATED = "outdated"
CODERS = "review/"  # these files never move: a browser may tie a coder's work to their path


def save_section(
    folder: Path,
    number: str,
    section: Record,
    *,
    writers: Mapping[str, Writer] | None = None,
    figures: Mapping[str, go.Figure] | None = None,
    source: Record | None = None,
) -> None:
    record = read_record(folder)
    before = record["sections"].pop(number, None)
    leaving = {other: old for other, old in record["sections"].items() if disagree(section, old)}
    if before and section.get("unfinished") and not before.get("unfinished"):
        leaving[number], before = before, None  # kept until the new results are whole
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder) as temporary:
        staged = Path(temporary)
        for name, write in (writers or {}).items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            write(staged / name)
        kept = _draw(figures or {}, section, before, folder, staged)
        new = [path.relative_to(staged).as_posix() for path in staged.rglob("*") if path.is_file()]
        section = section | {"files": sorted([*new, *kept])}

        replaced = [] if section.get("unfinished") else record["outdated"].pop(number, {}).get("files", [])
        surplus = {*replaced, *(before["files"] if before else [])} - set(section["files"])
        moving = [name for old in leaving.values() for name in old["files"] if not name.startswith(CODERS)]
        _check_closed(folder / name for name in [*new, *surplus, *moving, "claims.csv"])
        for name in _inside(folder, moving):
            _move(folder / name, folder / OUTDATED / name)
        for name in _inside(folder, surplus):
            (folder / name).unlink()
        for name in new:
            _move(staged / name, folder / name)

    for other, old in leaving.items():
        record["sections"].pop(other, None)
        files = [name if name.startswith(CODERS) else f"{OUTDATED}/{name}" for name in old["files"]]
        earlier = record["outdated"].get(other, {}).get("files", [])
        record["outdated"][other] = {"title": old["title"], "files": sorted({*files, *earlier})}
    if (folder / OUTDATED).is_dir() and not any((folder / OUTDATED).iterdir()):
        (folder / OUTDATED).rmdir()
    record["sections"] = dict(
        sorted((record["sections"] | {number: section}).items(), key=lambda pair: int(pair[0]))
    )
    record["source"] = source or record.get("source")
    write_text(folder / "run.json", json.dumps(record, indent=1, ensure_ascii=False, default=repr) + "\n")
    write_pages(record, folder)


def _draw(
    figures: Mapping[str, go.Figure], section: Record, before: Record | None, folder: Path, staged: Path
) -> list[str]:
    """Write the figures into ``staged``. Returns the images in ``folder`` that need no drawing again."""

    def drawings(one: Record | None) -> dict[str, str]:
        return {item["stem"]: item["drawing"] for item in (one["items"] if one else []) if "drawing" in item}

    kept, wanted, old, new = [], {}, drawings(before), drawings(section)
    for stem, figure in figures.items():
        write_page(figure, staged / f"{stem}.html")
        for name in (f"{stem}.{kind}" for kind in section["image_formats"]):
            if before and old.get(stem) == new[stem] and name in before["files"] and (folder / name).exists():
                kept.append(name)
            else:
                wanted[staged / name] = figure
    if figures:
        write_text(folder / "plotly.min.js", get_plotlyjs())
    if wanted:
        write_images(wanted)
    return kept


def _check_closed(paths: Iterable[Path]) -> None:
    """Windows will not replace a file that Excel has open. Find that out before any is replaced."""
    for path in filter(Path.is_file, paths):
        try:
            path.open("r+b").close()
        except PermissionError:
            raise InputError(
                f"{path} is open in another program, or read-only. Close that file and run again."
            ) from None


def _inside(folder: Path, names: Iterable[str]) -> list[str]:
    """Those that exist. A run.json may come from someone else, so none may lead out of the folder."""
    paths = {name: (folder / name).resolve() for name in names}
    return [name for name, path in paths.items() if path.is_file() and path.is_relative_to(folder.resolve())]


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)

"""run.json: what each of a study's results was made from. The report is rebuilt from it."""

import json
from pathlib import Path
from typing import Any

from .errors import InputError
from .storage import digest

FORMAT_VERSION = 2
Record = dict[str, Any]


def read_record(folder: Path) -> Record:
    """``sections`` and ``outdated`` each map a notebook's number to its part of the report."""
    path = folder / "run.json"
    if not path.exists():
        return {"format": FORMAT_VERSION, "study": folder.name, "sections": {}, "outdated": {}}
    try:
        record = json.loads(path.read_text("utf-8"))
    except ValueError:
        raise InputError(f"{path} is damaged. Delete it, and run the study again.") from None
    if record.get("format", 1) > FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer topicstudy. Upgrade to go on with this study.")
    return record if "format" in record else _from_format_1(record, folder.resolve().parents[1])


def _from_format_1(record: Record, root: Path) -> Record:
    """Its sections do not say which words they were made from, so they agree with no new one."""
    sections, source = {}, None
    for number, old in record["sections"].items():
        sections[number] = {
            "title": old["title"],
            "files": old["files"],
            "inputs": {"texts": ""},
            "items": [],
        }
        if old["corpus"] and not source:
            path = Path(old["settings"]["corpus"])
            contents = old["inputs"].get(path.name, "")
            source = {"name": old["corpus"], "place": place_of(path, root), "contents": contents}
    return {
        "format": FORMAT_VERSION,
        "study": record["study"],
        "source": source,
        "sections": sections,
        "outdated": {},
    }


def place_of(corpus: Path, root: Path) -> str:
    """Tells apart corpora of one name, without saying where they lie."""
    path = (root / corpus).resolve()
    return digest((path.relative_to(root) if path.is_relative_to(root) else path).as_posix())


def disagree(one: Record, other: Record) -> list[str]:
    """The inputs that two sections both have, but with other values."""
    return [name for name, key in one["inputs"].items() if other["inputs"].get(name, key) != key]

"""The report's words. Each notebook has a file in templates/sections/ with an entry for each of its items."""

from functools import cache
from importlib.resources import files
from typing import Any

import yaml
from jinja2 import Environment, StrictUndefined

SENTENCES = ("title", "caption", "text", "method", "skipped")
TEMPLATES = files(__package__) / "templates"


@cache
def _load(*parts: str) -> dict[str, Any]:
    path = TEMPLATES.joinpath(*parts)
    return yaml.safe_load(path.read_text("utf-8")) if path.is_file() else {}


def section_wording(notebook: str) -> dict[str, Any]:
    """Its title, items, columns and references. A user's own notebook has only the common ones."""
    own, common = _load("sections", f"{notebook}.yaml"), _load("common.yaml")
    merged = {part: common[part] | own.get(part, {}) for part in ("items", "columns", "references")}
    return merged | {"title": own.get("title", notebook[3:].replace("_", " ").capitalize())}


def listed(values: Any) -> str:
    """As in "a, b and c"."""
    *others, last = [str(value) for value in values] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def _short_citation(reference: dict[str, Any]) -> str:
    surnames = [author.split(",")[0] for author in reference["author"].split(" and ")]
    return f"{listed(surnames) if len(surnames) < 3 else surnames[0] + ' et al.'} {reference['year']}"


_JINJA = Environment(undefined=StrictUndefined)  # these are plain sentences; the pages escape them
_JINJA.filters |= {"listed": listed, "f": format}


def fill(wording: dict[str, Any], name: str, facts: dict[str, Any], skipped: bool = False) -> dict[str, Any]:
    """An item's entry, with its sentences filled in and the references that they cite."""
    cited = {}

    def cite(*keys: str) -> str:
        cited.update({key: wording["references"][key] for key in keys})
        return f"({'; '.join(_short_citation(cited[key]) for key in keys)})"

    def filled(template: str) -> str:
        paragraphs = _JINJA.from_string(template).render(facts | {"cite": cite}).split("\n\n")
        return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs if paragraph.strip())

    entry = wording["items"].get(name) or wording["items"].get(f"{name.split(':')[0]}:") or {}
    wanted = [part for part in SENTENCES if (part == "skipped") == skipped]
    sentences = {part: filled(entry[part]) for part in wanted if part in entry and part not in facts}
    given = {part: facts[part] for part in (*wanted, "place") if part in facts}
    layout = {part: value for part, value in entry.items() if part not in SENTENCES}
    return {"place": "trust"} | layout | sentences | given | {"references": cited}


def bibtex(key: str, reference: dict[str, Any]) -> str:
    kind = "article" if "journal" in reference else "inproceedings" if "booktitle" in reference else "misc"
    protected = reference | {"title": f"{{{reference['title']}}}"}  # keeps its capitals
    fields = "".join(f"  {field} = {{{value}}},\n" for field, value in protected.items())
    return f"@{kind}{{{key},\n{fields}}}\n"

"""A study's report, from its run.json: two offline pages, a README, the claims, and the methods."""

import json
import re
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, select_autoescape

from ..record import Record
from ..storage import write_csv, write_text
from .wording import bibtex

CLAIM_COLUMNS = ["claim", "statement", "paper", "measured", "verdict"]


def _markdown(value: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|#&$~])", r"\\\1", " ".join(str(value).split()))


_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=select_autoescape(), trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.filters |= {"md": _markdown, "sentence": lambda title: title + "." * (title[-1:] not in ".?!")}
_PARTS: Any = _TEMPLATES.get_template("parts.html").module


def item_html(item: Record) -> str:
    """An item as a notebook shows it."""
    return str(_PARTS.in_notebook(item))


def _passages(folder: Path, sections: list[Record]) -> dict[str, dict[str, Record]]:
    """For each notebook, each topic's passage by its number."""
    return {
        section["notebook"]: {
            str(row["topic"]): row for row in json.loads((folder / name).read_text("utf-8"))
        }
        for section in sections
        for name in section["files"]
        if name.endswith("-passages.json") and (folder / name).exists()
    }


def write_pages(record: Record, folder: Path) -> None:
    sections = list(record["sections"].values())
    items = [item for section in sections for item in section["items"]]
    cited = {key: one for item in items for key, one in item.get("references", {}).items()}
    references = dict(sorted(cited.items()))
    papers_first = any(section.get("first_page") == "papers" for section in sections)
    pages = {"results": "results.html", "papers": "papers.html"} | {
        "papers" if papers_first else "results": "index.html"
    }
    facts = record | {
        "sections": sections,
        "outdated": {
            number: old for number, old in record["outdated"].items() if number not in record["sections"]
        },
        "claims": [claim for item in items for claim in item.get("claims", [])],
        "references": references,
        "versions": {
            name: number for section in sections for name, number in section.get("versions", {}).items()
        },
        "passages": _passages(folder, sections),
        "pages": pages,
        "papers_first": papers_first,
    }
    write_csv(folder / "claims.csv", pd.DataFrame(facts["claims"], columns=CLAIM_COLUMNS))
    write_text(folder / "references.bib", "\n".join(bibtex(*pair) for pair in references.items()))
    (folder / ("papers.html" if papers_first else "results.html")).unlink(missing_ok=True)
    outputs = {f"{page}.html": name for page, name in pages.items()} | {
        name: name for name in ("README.md", "methods.txt")
    }
    for template, name in outputs.items():
        write_text(folder / name, _TEMPLATES.get_template(template).render(facts))

"""A study's report, from its run.json: an offline page, a README, and the table of claims."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, select_autoescape

from ..storage import write_csv, write_text

CLAIM_COLUMNS = ["claim", "statement", "paper", "measured", "verdict"]


def cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() or abs(value) >= 1000 else f"{value:.3g}"
    return "" if value is None else str(value)


def _markdown(value: Any) -> str:
    return re.sub(r"([\\`*_\[\]<>|#&$~])", r"\\\1", " ".join(cell(value).split()))


def _latex(value: Any) -> str:
    words = {
        "\\": "backslash",
        "~": "asciitilde",
        "^": "asciicircum",
        "<": "less",
        ">": "greater",
        "|": "bar",
    }
    return re.sub(
        r"[\\~^<>|&%$#_{}]",
        lambda m: rf"\text{words[m[0]]}{{}}" if m[0] in words else "\\" + m[0],
        cell(value),
    )


_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=select_autoescape(), trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.filters |= {"cell": cell, "md": _markdown, "heading": lambda name: str(name).replace("_", " ")}
_PARTS: Any = _TEMPLATES.get_template("parts.html").module


def paragraphs_html(paragraphs: Iterable[str]) -> str:
    return str(_PARTS.paragraphs(paragraphs))


def table_html(title: str, columns: Sequence[str], rows: Sequence[Sequence[Any]], total: int) -> str:
    return str(_PARTS.table(title, columns, rows, total))


def latex_table(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """A tabular for the booktabs package."""
    head, *body = (" & ".join(map(_latex, row)) + r" \\" for row in [columns, *rows])
    layout = "".join("l" if isinstance(value, str) else "r" for value in rows[0])
    return "\n".join(
        [
            rf"\begin{{tabular}}{{{layout}}}",
            r"\toprule",
            head,
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}",
            "",
        ]
    )


def write_report(record: dict[str, Any], folder: Path) -> None:
    sections = list(record["sections"].values())
    claims = [claim for section in sections for claim in section["claims"]]
    write_csv(folder / "claims.csv", pd.DataFrame(claims, columns=CLAIM_COLUMNS))
    for name in ("index.html", "README.md"):
        write_text(
            folder / name,
            _TEMPLATES.get_template(name).render(record | {"sections": sections, "claims": claims}),
        )

"""A table for people: headings in words, rounded numbers, and LaTeX that fits an A4 page."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

SHOWN_ROWS = 40
# Letters that fit the text width of LaTeX's article class on A4, and lines that fit its height.
SIZES = {"small": (72, 44), "footnotesize": (78, 50), "scriptsize": (86, 52), "tiny": (108, 70)}
GAP = 1.2  # letters between columns
NARROWEST_TEXT = 16


def cell(value: Any, percent: bool = False) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if percent and isinstance(value, int | float):
        return f"{value:.1%}"
    if isinstance(value, float):
        if value.is_integer() or abs(value) >= 100:
            return f"{value:.0f}" if abs(value) < 1e7 else f"{value:.1e}"
        return f"{value:.3g}" if abs(value) >= 0.1 else f"{value:.3f}"
    return "" if value is None else str(value)


def for_people(table: pd.DataFrame, glossary: dict[str, list[str]]) -> dict[str, Any]:
    """glossary: each column's heading, then its explanation, then "%" if it holds shares."""
    values = json.loads(table.to_json(orient="values", double_precision=6))
    about = [[*glossary.get(name, [str(name).replace("_", " ")]), "", ""] for name in table]
    columns = [
        {
            "name": str(name),
            "heading": words[0],
            "meaning": words[1],
            "number": table[name].dtype.kind in "iuf",
        }
        for name, words in zip(table, about, strict=True)
    ]
    rows = [[cell(value, words[2] == "%") for value, words in zip(row, about, strict=True)] for row in values]
    return {"columns": columns, "data": rows, "rows": len(rows)}


def latex(shown: dict[str, Any]) -> str:
    """Tabulars that need only booktabs. Text wraps, the type shrinks, and long tables go on in another."""
    headings = [column["heading"] for column in shown["columns"]]
    table = pd.DataFrame(shown["data"], columns=range(len(headings)))
    lengths = table.map(len)
    longest_word = [
        max(map(len, f"{heading} {' '.join(table[n])} x".split())) for n, heading in enumerate(headings)
    ]
    least = np.maximum(np.minimum(lengths.max(), NARROWEST_TEXT), np.minimum(longest_word, 24)) + 1
    needed = (least + GAP).sum()
    size = next((size for size, (letters, _) in SIZES.items() if needed <= letters), "tiny")
    letters, lines = max(SIZES[size][0], needed), SIZES[size][1]
    wanted = np.maximum(lengths.max() + 1 - least, 0)
    widths = least + wanted * min((letters - needed) / max(wanted.sum(), 1), 1)

    def box(column: int) -> Callable[[str], str]:
        side = "raggedleft" if shown["columns"][column]["number"] else "raggedright"
        return lambda text: (
            rf"\parbox[t]{{{widths[column] / letters:.3f}\linewidth}}{{\{side}\strut {text}\strut}}"
        )

    pages = np.ceil(lengths / (0.85 * widths)).clip(lower=1).max(axis=1).cumsum() // (lines - 6)
    parts = []
    for _, rows in table.groupby(pages):
        style = pd.concat([pd.DataFrame([headings]), rows], ignore_index=True).style.hide().hide(axis=1)
        style.format({column: box(column) for column in table}, escape="latex")
        top, head, *body = style.to_latex(column_format=f"@{{}}{'l' * len(headings)}@{{}}").splitlines()
        parts.append(
            "\n".join(
                [rf"\noindent{top}", r"\toprule", head, r"\midrule", *body[:-1], r"\bottomrule", body[-1]]
            )
        )
    text = (
        "\n\n".join(parts)
        .replace("<", r"\textless{}")
        .replace(">", r"\textgreater{}")
        .replace("|", r"\textbar{}")
    )
    return f"{{\\{size}\\setlength{{\\tabcolsep}}{{{GAP / letters / 2:.4f}\\linewidth}}\n{text}\\par}}\n"

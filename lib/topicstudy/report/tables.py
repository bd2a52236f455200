"""A table for people: headings in words, numbers rounded by column, and LaTeX that fits an A4 page."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

SHOWN_ROWS = 40
# The letters that fit across LaTeX's article class on A4, and the lines that fit down it below a caption.
SIZES = {"small": (70, 42), "footnotesize": (76, 48), "scriptsize": (84, 56)}
GAP = 1.5  # letters between columns
LONGEST_WORD = 24
SYMBOLS = str.maketrans({"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "−": "$-$"})


def _as_text(values: pd.Series, percent: bool) -> pd.Series:
    if values.dtype.kind == "b":
        return values.map({True: "yes", False: "no"})
    if values.dtype.kind not in "iuf":
        return values.astype(object).fillna("").map(str)
    typical, whole = values.abs().median(), (values.dropna() % 1 == 0).all()
    decimals = 0 if whole or typical >= 200 else 1 if typical >= 2 else 3
    form = "{:.1%}" if percent else f"{{:.{decimals}f}}"
    texts = values.map(
        lambda value: (form if abs(value) < 1e9 else "{:.0e}").format(value), na_action="ignore"
    )
    return texts.astype(object).fillna("").map(lambda text: text.replace("-", "−"))


def for_people(table: pd.DataFrame, glossary: dict[str, list[str]]) -> dict[str, Any]:
    """glossary: each column's heading, then its explanation, then "%" if it holds shares."""
    columns, texts = [], []
    for name, values in table.infer_objects().items():
        heading, meaning, unit, *_ = *glossary.get(str(name), [str(name).replace("_", " ")]), "", ""
        columns.append(
            {"name": str(name), "heading": heading, "meaning": meaning, "number": values.dtype.kind in "iuf"}
        )
        texts.append(_as_text(values, unit == "%"))
    return {"columns": columns, "data": [list(row) for row in zip(*texts, strict=True)], "rows": len(table)}


def latex(shown: dict[str, Any]) -> str:
    """Tabulars that need only booktabs. Text wraps; a table too wide or too long goes on in another."""
    table = pd.DataFrame([[column["heading"] for column in shown["columns"]], *shown["data"]])
    text = "\n\n\\medskip\n".join(_tabulars(table, [column["number"] for column in shown["columns"]]))
    return text.translate(SYMBOLS) + "\n"


def _tabulars(table: pd.DataFrame, numeric: list[bool]) -> Iterator[str]:
    """table: the headings, then the rows."""
    lengths = table.map(len)
    words = table.map(lambda text: max(map(len, [*text.split(), ""]))).max().clip(upper=LONGEST_WORD)
    full = np.maximum(lengths.iloc[1:].max(), words) + 1.5  # capitals and digits are wide
    least = np.maximum(np.minimum(full, 2.4 * np.sqrt(full)), words + 1.5)
    needed = (least + GAP).sum() - GAP
    size = next((size for size, (letters, _) in SIZES.items() if needed <= letters), None)
    naming = next((n for n in (1, 2, 3) if not table.iloc[:, :n].duplicated().any()), 1)  # columns to repeat
    if size is None and table.shape[1] > naming + 1:
        for half in np.array_split(table.columns[naming:], 2):
            yield from _tabulars(table[[*table.columns[:naming], *half]], numeric)
        return
    letters, lines = SIZES[size or "scriptsize"]
    widths = least + (full - least) * np.clip((letters - needed) / max((full - least).sum(), 1), 0, 1)

    def box(column: int) -> Callable[[str], str]:
        opening = rf"\parbox[t]{{{widths[column] / (max(letters, needed) + 1):.3f}\linewidth}}"
        side = "raggedleft" if numeric[column] else "raggedright"
        return lambda text: rf"{opening}{{\{side}\strut {text}\strut}}"

    height = np.ceil(lengths / widths).clip(lower=1).max(axis=1)
    for _, rows in table.iloc[1:].groupby((height + 0.3 * (height > 1)).iloc[1:].cumsum() // (lines - 4)):
        style = pd.concat([table.head(1), rows]).style.hide().hide(axis=1)
        style.format({column: box(column) for column in table}, escape="latex")
        top, head, *body, end = style.to_latex(column_format=f"@{{}}{'l' * table.shape[1]}@{{}}").splitlines()
        spacing = rf"\setlength{{\tabcolsep}}{{{GAP / letters / 2:.4f}\linewidth}}"
        parts = [rf"{{\{size or 'scriptsize'}{spacing}\noindent{top}", r"\toprule", head, r"\midrule", *body]
        yield "\n".join([*parts, r"\bottomrule", rf"{end}\par}}"])

"""Tables as people save them. Cells become text, blanks are missing, and the index is the row number."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from ..errors import InputError
from .files import MAX_BYTES, decode
from .text import normalise

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLES = (".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".json", ".parquet", *SPREADSHEETS)

TEXT_COLUMNS = ("text", "body", "content", "fulltext", "inhalt", "volltext", "teksti")

_DIALECTS = [(separator, quote) for quote in ('"', "'") for separator in "\t;,|"] + [("\t", None)]
_SAMPLE_ROWS = 200
_LONGEST_HEADING = 60


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def simplified(name: object) -> str:
    """A column name or value without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", normalise(str(name)).casefold())


def find_column(table: pd.DataFrame, names: Iterable[str]) -> str | None:
    """The column with the first of these names that occurs."""
    columns = {simplified(column): column for column in reversed(table.columns)}
    return next((columns[key] for key in map(simplified, names) if key in columns), None)


def named_column(table: pd.DataFrame, name: str, setting: str, source: str) -> str:
    if (column := name if name in table else find_column(table, [name])) is None:
        raise InputError(f"{source} has no column {name!r} for {setting}. Its columns: {', '.join(table)}.")
    return column


def _cell(value: Any) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    elif pd.api.types.is_list_like(value):
        value = " ".join(map(str, value.values() if isinstance(value, dict) else value))
    if pd.isna(value):
        return None
    return normalise(str(value)).strip().removesuffix(" 00:00:00") or None


def as_text_table(table: pd.DataFrame, source: str) -> pd.DataFrame:
    names = [normalise(str(column)).strip() for column in table.columns]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{source} has two columns named {repeated[0]!r}. Rename one.")
    return table.set_axis(names, axis=1).astype(object).map(_cell).astype("str")


def read_table(name: str, data: bytes, legacy: str = "windows-1252", heading: str = "text") -> pd.DataFrame:
    """heading: of a workbook's sheets, one with this column is read; otherwise the largest."""
    suffix = suffix_of(name)
    if suffix in SPREADSHEETS:
        return _from_workbook(name, data, heading)
    if suffix == ".parquet":
        try:
            table = pd.read_parquet(io.BytesIO(data))
        except (OSError, ValueError) as error:
            raise InputError(f"{name} is not a Parquet file: {error}") from None
        return from_frame(table, name)
    text = decode(name, data, legacy)
    if suffix in (".jsonl", ".ndjson", ".json"):
        return _from_json(name, text)
    return _from_rows(name, _split(name, text))


def from_frame(table: pd.DataFrame, source: str) -> pd.DataFrame:
    if table.index.name not in (None, *table.columns):
        table = table.reset_index()
    elif not pd.api.types.is_integer_dtype(table.index) and find_column(table, ["id"]) is None:
        table = table.reset_index(names="id")
    return as_text_table(table.set_axis(range(1, len(table) + 1)), source)


def _from_workbook(name: str, data: bytes, heading: str) -> pd.DataFrame:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=False).to_python(skip_empty_area=False)
            for title in book.sheet_names
        }
    except CalamineError as error:
        raise InputError(f"{name} is not a spreadsheet: {error}") from None
    headed = {
        title: rows
        for title, rows in sheets.items()
        if any(simplified(cell) == simplified(heading) for row in rows[:20] for cell in row)
    }
    sheets = headed or sheets
    sizes = Counter(
        {title: sum(len(str(cell)) for row in rows for cell in row) for title, rows in sheets.items()}
    )
    (largest, size), *others = sizes.most_common()
    # Notes beside the data are common. A second table with the same headings is more data.
    table = _from_rows(name, sheets[largest])
    for title, other_size in others:
        headings = any(set(table) <= set(map(_cell, row)) for row in sheets[title][:20])
        if headings or (other_size > size / 2 and len(sheets[title]) > len(table) / 2 > 10):
            raise InputError(f"{name} has data on sheets {largest!r} and {title!r}. Put it on one sheet.")
    return table


def _from_json(name: str, text: str) -> pd.DataFrame:
    decoder, blank = json.JSONDecoder(strict=False), re.compile(r"[\s,]*")
    records, position = [], 0
    try:
        while (position := blank.match(text, position).end()) < len(text):  # type: ignore[union-attr]
            value, position = decoder.raw_decode(text, position)
            records += value if isinstance(value, list) else [value]
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    except RecursionError:
        raise InputError(f"{name}: the JSON is nested too deeply.") from None
    if not records or not all(isinstance(record, dict) for record in records):
        raise InputError(f'{name} must hold one object for each document, such as {{"text": "…"}}.')
    spelling: dict[str, str] = {}
    records = [
        {spelling.setdefault(simplified(key), key): value for key, value in r.items()} for r in records
    ]
    return from_frame(pd.json_normalize(records), name)


def _split(name: str, text: str) -> list[list[str]]:
    """Rows under the dialect that gives the most even table. csv.Sniffer is misled by the commas of prose."""
    csv.field_size_limit(MAX_BYTES - 1)
    text = normalise(text)
    stream = io.StringIO(text[6:] if re.match(r"sep=.\n", text) else text)

    def parse(dialect: tuple[str, str | None], limit: int | None = None) -> tuple[list[list[str]], bool]:
        stream.seek(0)
        rows: list[list[str]] = []
        quoting: Any = csv.QUOTE_MINIMAL if dialect[1] else csv.QUOTE_NONE
        spaces = dialect[0] != "\t"
        try:
            for row in csv.reader(
                stream,
                delimiter=dialect[0],
                quotechar=dialect[1],
                quoting=quoting,
                skipinitialspace=spaces,
                strict=True,
            ):
                rows.append(row)
                if len(rows) == limit:
                    break
        except csv.Error:
            return rows, False
        return rows, True

    def evenness(dialect: tuple[str, str | None]) -> tuple[float, bool]:
        rows, complete = parse(dialect, _SAMPLE_ROWS)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        even = max(widths.values(), default=0) / max(sum(map(bool, rows)) + (not complete), 1)
        return (even if even >= 0.5 else 0), complete

    dialects = (d for d in _DIALECTS if d[1] != "'" or f"{d[0]}'" in text)
    best = max(dialects, key=evenness)
    one_column = not evenness(best)[0] or simplified(text.lstrip().split("\n", 1)[0]) == "text"
    rows, complete = parse(("\0", '"') if one_column else best)
    if (
        best[0] == "\t" and not one_column
    ):  # many TSV files quote nothing, and a stray mark would swallow rows
        literal, _ = parse(("\t", None))
        if not complete or (len(literal) > len(rows) and len({len(row) for row in literal if row}) == 1):
            rows, complete = literal, True
    if not complete:
        raise InputError(f"{name}, row {len(rows) + 1}: a quotation mark is out of place or never closed.")
    return rows


def _from_rows(name: str, rows: Sequence[Sequence[Any]]) -> pd.DataFrame:
    """Skip titles and blank rows, and take the first full row as the header unless it looks like data."""
    columns = dict(enumerate(zip_longest(*rows)))
    cells = pd.DataFrame(columns, index=range(1, len(rows) + 1), dtype=object).map(_cell)
    cells = cells.dropna(how="all").dropna(how="all", axis=1)
    if cells.empty:
        raise InputError(f"{name} is empty.")
    filled = cells.notna().sum(axis=1)
    full = filled.index[filled >= max(int(filled.median()) - 1, min(filled.head(20).max(), 2))]
    named = cells.loc[full[:20]].map(simplified).isin({*TEXT_COLUMNS, "id"}).any(axis=1)
    start = named.idxmax()
    header, body = cells.loc[start], cells.loc[start:].iloc[1:]
    body = body[~(body.fillna("") == header.fillna("")).all(axis=1)]  # files pasted together repeat it
    is_data = header.dropna().str.len().max() > _LONGEST_HEADING or (body == header).any(axis=None)
    if is_data and not named.any():
        header, body = pd.Series([str(n + 1) for n in range(len(header))], header.index), cells.loc[start:]
    beyond = body.loc[:, header.last_valid_index() :].iloc[:, 1:].notna().any(axis=1)
    if beyond.any():
        raise InputError(
            f"{name}, row {beyond.idxmax()}: more cells than the header in row {start} has. "
            "Name every column, and put text that contains the separator in quotation marks."
        )
    names = [heading if pd.notna(heading) else f"column {n + 1}" for n, heading in enumerate(header)]
    return as_text_table(body.set_axis(names, axis=1), name)

"""Tables as people save them. Cells become text, blanks are missing, and the index is the row number."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from ..errors import InputError
from .files import MAX_BYTES, check_unpacked_size, decode
from .headers import SAMPLE_ROWS, TEXT_COLUMNS, TITLE_ROWS, TOP_ROWS, find_header, simplified
from .text import normalise

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLES = (".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".json", ".parquet", *SPREADSHEETS)

UNNAMED = "column "  # followed by its number

LeftOut = list[tuple[str, str]]  # what, and why

_DIALECTS = [(separator, quote) for quote in ('"', "'") for separator in "\t;,|"] + [("\t", None)]
_LONGEST_REMARK = 200  # characters; a longer string in a JSON object is a text
_FEWEST_TABS = 3  # MALLET's lines have two


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def find_column(table: pd.DataFrame, names: Iterable[str]) -> str | None:
    """The column with the first of these names that occurs."""
    columns = {simplified(column): column for column in reversed(table.columns)}
    return next((columns[key] for key in map(simplified, names) if key in columns), None)


def named_column(table: pd.DataFrame, name: str, setting: str, source: str) -> str:
    if (column := name if name in table else find_column(table, [name])) is None:
        raise InputError(f"{source} has no column {name!r} for {setting}. Its columns: {', '.join(table)}.")
    return column


def stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """One table below the other, with the first one's spelling of the columns."""
    first, *rest = tables.values()
    if not rest:
        return first
    return pd.concat(
        table.rename(
            index=lambda row, file=file: f"{file}:{row}",
            columns=lambda name: find_column(first, [name]) or name,
        )
        for file, table in tables.items()
    )


def _cell(value: Any) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    elif pd.api.types.is_list_like(value):
        value = " ".join(map(str, value.values() if isinstance(value, dict) else value))
    if not isinstance(value, str) and pd.isna(value):
        return None
    return normalise(str(value)).strip().removesuffix(" 00:00:00") or None


def _named(table: pd.DataFrame, names: list[str], source: str) -> pd.DataFrame:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{source} has two columns named {repeated[0]!r}. Rename one.")
    return table.set_axis(names, axis=1)


def is_delimited(name: str, data: bytes, legacy: str, heading: str | None) -> bool:
    """Excel and databases save tables as .txt too. An early line names the texts, or all lines have tabs."""
    lines = [line.strip() for line in decode(name, data, legacy).strip().split("\n", TOP_ROWS)[:TOP_ROWS]]
    rows = [set(map(simplified, re.split(r"\t|[;,|](?! )", line))) for line in lines[: TITLE_ROWS + 1]]
    if heading is not None and not heading.isdigit():
        return any(simplified(heading) in row for row in rows)
    is_headed = any(len(row) > 1 and row.intersection(TEXT_COLUMNS) for row in rows)
    return is_headed or all(line.count("\t") >= (1 if heading else _FEWEST_TABS) for line in lines)


def read_table(
    name: str,
    data: bytes,
    legacy: str = "windows-1252",
    heading: str | None = None,
    left_out: LeftOut | None = None,
) -> pd.DataFrame:
    """heading: a column to find the sheet and the header by. left_out gains the rows that are not data."""
    left_out = [] if left_out is None else left_out
    suffix = suffix_of(name)
    if suffix in SPREADSHEETS:
        return _from_workbook(name, data, heading, left_out)
    if suffix == ".parquet":
        try:
            table = pd.read_parquet(io.BytesIO(data))
        except (OSError, ValueError) as error:
            raise InputError(f"{name} is not a Parquet file: {error}") from None
        return from_frame(table, name)
    text = decode(name, data, legacy)
    if text.startswith("```"):  # copied from a chat
        text = re.sub(r"(?m)^```.*", "", text)
    if suffix in (".jsonl", ".ndjson", ".json"):
        return _from_json(name, text)
    return _from_rows(name, _split(name, text, heading), heading, left_out)


def from_frame(table: pd.DataFrame, source: str) -> pd.DataFrame:
    if table.index.name not in (None, *table.columns):
        table = table.reset_index()
    elif not pd.api.types.is_integer_dtype(table.index) and find_column(table, ["id"]) is None:
        table = table.reset_index(names="id")
    table = _named(table, [normalise(str(column)).strip() for column in table.columns], source)
    return table.set_axis(range(1, len(table) + 1)).astype(object).map(_cell).astype("str")


def _from_workbook(name: str, data: bytes, heading: str | None, left_out: LeftOut) -> pd.DataFrame:
    from python_calamine import CalamineError, CalamineWorkbook

    check_unpacked_size(name, data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=False).to_python(skip_empty_area=False)
            for title in book.sheet_names
        }
    except CalamineError as error:
        raise InputError(f"{name} is not a spreadsheet: {error}") from None
    tops = {title: [set(map(simplified, row)) for row in rows[:TOP_ROWS]] for title, rows in sheets.items()}
    headed = [
        title for title, top in tops.items() if any(simplified(heading or "text") in row for row in top)
    ]
    sizes = {title: sum(len(str(cell)) for row in rows for cell in row) for title, rows in sheets.items()}
    chosen = max(headed or sheets, key=sizes.__getitem__)
    table = _from_rows(name, sheets[chosen], heading, left_out)
    for title in (title for title in sheets if title != chosen and sizes[title]):
        # Notes beside the data are common. A second table with the same headings is more data.
        has_headings = any(set(map(simplified, table)) <= row for row in tops[title])
        is_rival = sizes[title] > sizes[chosen] / 2 and len(sheets[title]) > len(table) / 2 > 10
        if has_headings or (is_rival and title in (headed or sheets)):
            raise InputError(f"{name} has data on sheets {chosen!r} and {title!r}. Put it on one sheet.")
        left_out.append((f"{name}, sheet {title!r}", f"only the sheet {chosen!r} is read"))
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
    if len(records) == 1 and isinstance(records[0], dict):
        records = _unwrapped(records[0])
    records = [{"text": record} if isinstance(record, str) else record for record in records]
    if not records or not all(isinstance(record, dict) for record in records):
        raise InputError(f'{name} must hold one object for each document, such as {{"text": "…"}}.')
    spelling: dict[str, str] = {}
    records = [
        {spelling.setdefault(simplified(key), key): value for key, value in r.items()} for r in records
    ]
    return from_frame(pd.json_normalize(records), name)


def _unwrapped(whole: dict[str, Any]) -> list[Any]:
    """A lone object is a document, or an export's wrapping around them. One of columns gives none."""
    texts = {simplified(key): value for key, value in whole.items() if isinstance(value, str)}
    if any(key in TEXT_COLUMNS or len(value) > _LONGEST_REMARK for key, value in texts.items()):
        return [whole]
    lists = [
        value for value in whole.values() if value and isinstance(value, list) and isinstance(value[0], dict)
    ]
    return lists[0] if len(lists) == 1 else [whole] if texts else []


def _split(name: str, text: str, heading: str | None) -> list[list[str]]:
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
        rows, complete = parse(dialect, SAMPLE_ROWS)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        even = max(widths.values(), default=0) / max(sum(map(bool, rows)) + (not complete), 1)
        return (even if even >= 0.5 else 0), complete

    dialects = (d for d in _DIALECTS if d[1] != "'" or f"{d[0]}'" in text)
    best = max(dialects, key=evenness)
    opening = next(filter(None, parse(best, TOP_ROWS)[0]), [""])
    # Below a first line of one cell, commas that are always followed by a space are the prose's own.
    is_punctuation = best[0] in ",;" and not re.search(rf"(?m)^[^{best[0]}\n]*{best[0]}[^\s\d]", text)
    is_only_heading = simplified(",".join(opening)) == simplified(heading or "text") and all(opening)
    one_column = not evenness(best)[0] or is_only_heading or (len(opening) == 1 and is_punctuation)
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


def _from_rows(
    name: str, rows: Sequence[Sequence[Any]], heading: str | None, left_out: LeftOut
) -> pd.DataFrame:
    """Each row that is not blank becomes the header, a row of the table, or an entry of ``left_out``."""
    columns = dict(enumerate(zip_longest(*rows)))
    cells = pd.DataFrame(columns, index=range(1, len(rows) + 1), dtype=object).map(_cell)
    cells = cells.dropna(how="all").dropna(how="all", axis=1)
    if cells.empty:
        raise InputError(f"{name} is empty.")
    start, header_rows = find_header(name, cells, heading)
    header, body = cells.loc[start], cells.loc[start:].iloc[header_rows:]
    skipped = dict.fromkeys(cells.index[cells.index < start], "above the table")
    if header_rows:
        repeats = (body.fillna("") == header.fillna("")).all(axis=1)  # as in files that were pasted together
        skipped |= dict.fromkeys(cells.loc[start:].index[1:header_rows], "a further row of the header")
        skipped |= dict.fromkeys(body.index[repeats], "repeats the header")
        body = body[~repeats]
    else:
        header = pd.Series([str(n + 1) for n in range(len(header))], header.index)
    beyond = body.loc[:, header.last_valid_index() :].iloc[:, 1:].notna().any(axis=1)
    if beyond.any():
        raise InputError(
            f"{name}, row {beyond.idxmax()}: more cells than the header in row {start} has. "
            "Name every column, and put text that contains the separator in quotation marks."
        )
    left_out += [(f"{name}, row {row}", reason) for row, reason in skipped.items()]
    names = [heading if pd.notna(heading) else f"{UNNAMED}{n + 1}" for n, heading in enumerate(header)]
    return _named(body, names, name).astype("str")

"""Whatever a user has, as one table of documents: an id, a text and metadata for each."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import pandas as pd

from ..errors import InputError, suggestion
from .files import decode, is_collection, read_files
from .tables import (
    TABLES,
    TEXT_COLUMNS,
    find_column,
    from_frame,
    named_column,
    read_table,
    simplified,
    suffix_of,
)
from .tei import read_tei
from .text import normalise

ID_COLUMNS = ("id", "doc_id", "document_id")
LABEL_COLUMNS = ("label", "class", "category")
LINE_FORMATS = ("whole", "documents", "mallet")

_NOT_TEXT = re.compile(
    r"\.(pdf|docx?|odt|rtf|html?|epub|pptx?|jpe?g|png|gif|tiff?|svg|mp[34]|wav|zip|gz|bz2|xz|tar|tgz"
    r"|py|ipynb|r|sh|ya?ml|rng|xsd|dtd|xslt?|css|js)$|(^|/)(readme|licen[cs]e)(\.\w+)?$",
    re.IGNORECASE,
)


class Documents(NamedTuple):
    texts: pd.Series  # indexed by id
    metadata: pd.DataFrame  # the same index
    label: str | None
    dropped: list[tuple[str, str]]


def read_documents(
    source: str | Path | pd.DataFrame,
    *,
    text: str | None = None,
    label: str | None = None,
    id: str | None = None,
    metadata: str | Path | None = None,
    lines: str | None = None,
    encoding: str = "windows-1252",
) -> Documents:
    dropped: list[tuple[str, str]] = []
    tables: dict[str, pd.DataFrame] = {}
    if isinstance(source, pd.DataFrame):
        name, table = "The table", from_frame(source, "The table")
    else:
        path = Path(source).expanduser()
        name, files = path.name, read_files(path)
        alone = len(files) == 1 and lines is None
        tables = {
            file: read_table(file, files.pop(file), encoding)
            for file in list(files)
            if suffix_of(file) in TABLES or (alone and _is_tab_separated(file, files[file], encoding))
        }
        table = _from_files(files, encoding, dropped)
        if not table.empty:
            text, id = "text", "id"
            if not is_collection(path) and suffix_of(name) not in (".xml", ".tei"):
                table = _from_lines(name, table, lines)
        elif tables:
            beside = {
                file: tables.pop(file)
                for file in list(tables)
                if "metadata" in file.lower() and len(tables) > 1
            }
            table, tables = _stacked(tables), beside
        else:
            raise InputError(
                f"{path} holds no text, TEI or table file"
                + (f" ({dropped[0][0]}: {dropped[0][1]})." if dropped else ".")
            )

    text_column = named_column(table, text, "text", name) if text else _obvious_text_column(table, name)
    id_column = named_column(table, id, "id", name) if id else find_column(table, ID_COLUMNS)
    table = table.set_axis(_ids(table, id_column, name)).drop(columns=[id_column] if id_column else [])
    texts, table = table[text_column].fillna(""), table.drop(columns=text_column)
    if metadata is not None:
        tables = {file: read_table(file, data, encoding) for file, data in read_files(Path(metadata)).items()}
    for file, extra in tables.items():
        table = _joined(table, extra, file, dropped)
    if (date := find_column(table, ["date", "datum"])) and not find_column(table, ["year"]):
        table["year"] = _years(table[date].astype("str"))
    label = named_column(table, label, "label", name) if label else find_column(table, LABEL_COLUMNS)
    if label:
        table[label] = one_spelling(table[label])
    return Documents(texts, table, label, dropped)


def _is_tab_separated(name: str, data: bytes, encoding: str) -> bool:
    """Excel saves tables as .txt too. Their first line names a text column."""
    if suffix_of(name) != ".txt":
        return False
    headings = decode(name, data, encoding).partition("\n")[0].split("\t")
    return len(headings) > 1 and any(simplified(heading) in TEXT_COLUMNS for heading in headings)


def _years(dates: pd.Series) -> pd.Series:
    """Four digits are the year in any spelling of a date. Five alone are Excel's count of days."""
    days = pd.to_numeric(dates.where(dates.str.fullmatch(r"\d{5}(\.\d+)?")))
    counted = pd.to_datetime(days, unit="D", origin="1899-12-30").dt.strftime("%Y")
    return dates.str.extract(r"(?<!\d)([12]\d{3})(?:[01]\d[0-3]\d)?(?!\d)")[0].where(days.isna(), counted)


def one_spelling(values: pd.Series) -> pd.Series:
    """Values that differ only in letter case take their commonest spelling."""
    commonest = {str(value).casefold(): value for value in reversed(values.value_counts().index)}
    return values.map(lambda value: commonest[str(value).casefold()], na_action="ignore")


def _from_files(files: Mapping[str, bytes], encoding: str, dropped: list[tuple[str, str]]) -> pd.DataFrame:
    records: list[dict[str, str | None]] = []
    for name, data in files.items():
        folder = PurePosixPath(name).parent.name or None
        if _NOT_TEXT.search(name):
            dropped.append((name, "not a plain text of the corpus; save it as .txt to include it"))
        elif suffix_of(name) in (".xml", ".tei"):
            works = read_tei(name, data)
            for number, work in enumerate(works, 1):
                records.append({"id": f"{name}:{number}" if len(works) > 1 else name, "label": folder} | work)
        else:
            try:
                records.append(
                    {"id": name, "label": folder, "text": normalise(decode(name, data, encoding)).strip()}
                )
            except InputError as error:
                if len(files) == 1 or suffix_of(name) == ".txt":
                    raise
                dropped.append((name, str(error)))
    table = pd.DataFrame(records, dtype="str")
    return table.drop(columns="label") if records and table["label"].nunique() < 2 else table


def _from_lines(name: str, table: pd.DataFrame, lines: str | None) -> pd.DataFrame:
    """A single text file: one work, a document on each line, or MALLET's ``id label text``."""
    if lines not in (None, *LINE_FORMATS):
        raise InputError(f"lines cannot be {lines!r}. {suggestion(str(lines), LINE_FORMATS)}")
    rows = pd.Series(table["text"].iloc[0].split("\n"), dtype="str").rename(lambda row: row + 1).str.strip()
    rows = rows[rows != ""]
    pattern = (
        r"^([^\t]+)\t([^\t]*)\t?(.*)"
        if rows.str.contains("\t").all()
        else r"^([^\s,]+)[\s,]+([^\s,]+)[\s,]*(.*)"
    )
    fields = rows.str.extract(pattern).set_axis(["id", "label", "text"], axis=1)
    named = (
        fields["id"].str.contains(r"\d|[/_]").all() and fields["id"].is_unique and fields["id"].notna().all()
    )
    if lines == "mallet" or (lines is None and named and fields["label"].nunique() <= len(rows) * 2 / 3):
        if fields["id"].isna().any():
            raise InputError(f"{name}, line {fields['id'].isna().idxmax()}: expected 'id label text'.")
        return fields if fields["label"].nunique() > 1 else fields.drop(columns="label")
    return pd.DataFrame({"id": rows.index.astype(str), "text": rows}) if lines == "documents" else table


def _stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    first, *rest = tables.values()
    if not rest:
        return first
    aligned = [
        table.rename(columns=lambda name: find_column(first, [name]) or name) for table in tables.values()
    ]
    return pd.concat(
        [table.rename(index=f"{file}:{{}}".format) for file, table in zip(tables, aligned, strict=True)]
    )


def _obvious_text_column(table: pd.DataFrame, name: str) -> str:
    if table.empty:
        raise InputError(f"{name} has a header but no rows.")
    if column := find_column(table, TEXT_COLUMNS):
        return column
    words = table.head(1000).apply(lambda cells: cells.fillna("").str.count(r"\S+").mean()).nlargest(2)
    if len(words) == 1 or words.iloc[0] >= max(3 * words.iloc[1], 4):
        return str(words.index[0])
    raise InputError(f"{name}: say which column holds the text (text=…). Its columns: {', '.join(table)}.")


def _ids(table: pd.DataFrame, column: str | None, name: str) -> pd.Index:
    """The id column, or else each row's position, which blank rows and titles do not shift."""
    if column is None:
        return pd.Index([str(number + 1) for number in range(len(table))], name="id", dtype="str")
    ids = table[column]
    if ids.isna().any():
        raise InputError(f"{name}, row {ids.isna().idxmax()}: the column {column!r} is empty.")
    if not ids.is_unique:
        row = ids.duplicated().idxmax()
        raise InputError(f"{name}, row {row}: the id {ids[row]!r} is used twice. Ids must differ.")
    return pd.Index(ids, name="id")


def _joined(
    table: pd.DataFrame, extra: pd.DataFrame, file: str, dropped: list[tuple[str, str]]
) -> pd.DataFrame:
    """Add metadata by the column that names the most documents: by id, file name or stem."""
    names = pd.Series(table.index.str.casefold(), table.index)
    files = names.str.replace(r".*/", "", regex=True)
    stems = [spelling.str.replace(r"\.\w{2,4}$", "", regex=True) for spelling in (names, files)]
    options = [
        (spelling, extra[column].str.casefold().str.replace("\\", "/").str.removeprefix("./"))
        for spelling in (names, files, *stems)
        if spelling.is_unique
        for column in extra
    ]
    spelling, keys = max(options, key=lambda option: option[0].isin(option[1]).sum())
    if not spelling.isin(keys).any():
        raise InputError(
            f"No column of {file} names the documents (such as {table.index[0]!r}), so it cannot serve as"
            " metadata."
        )
    if (repeated := keys.duplicated() & keys.notna()).any():
        raise InputError(f"{file}, row {repeated.idxmax()}: {keys[repeated.idxmax()]!r} is listed twice.")
    dropped += [
        (key, f"listed in {file}, but there is no such document")
        for key in keys[~keys.isin(spelling)].dropna()
    ]
    rows = (
        extra.drop(columns=keys.name)
        .set_axis(keys)[keys.notna().to_numpy()]
        .reindex(spelling)
        .set_axis(table.index)
    )
    rows = rows.rename(columns=lambda name: find_column(table, [name]) or name)
    return rows.combine_first(table).loc[table.index, list(dict.fromkeys([*table, *rows]))]

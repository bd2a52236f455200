"""Whatever a user has, as one table of documents: an id, a text and metadata for each."""

import re
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ..errors import InputError, suggestion
from .headers import LIKELY_TEXT_COLUMNS, SAMPLE_ROWS, TEXT_COLUMNS
from .metadata import ID_COLUMNS, NamesNoDocuments, joined, one_spelling, years
from .sources import Source, read_metadata, read_source, source_name
from .tables import LeftOut, find_column, named_column

LABEL_COLUMNS = ("label", "class", "category")
LINE_FORMATS = ("whole", "documents", "mallet")
CLEARLY_LONGER = 3  # times as many words as the next column has
OPENING_WORDS = 200
RIVAL_WORDS = 20  # a column with as many is prose, however long another one is

_GUTENBERG = re.compile(
    r"\*\*\* ?START OF TH\w+ PROJECT GUTENBERG[^*]*\*\*\*(.*?)"
    r"(?:\*\*\* ?END OF TH\w+ PROJECT GUTENBERG|^End of (?:the |this )?Project Gutenberg|\Z)",
    re.DOTALL | re.MULTILINE,
)


class Documents(NamedTuple):
    texts: pd.Series  # indexed by id
    metadata: pd.DataFrame  # the same index
    label: str | None
    dropped: LeftOut
    notes: list[str]  # which columns and tables were taken, in sentences


def read_documents(
    source: Source,
    *,
    text: str | None = None,
    label: str | None = None,
    id: str | None = None,
    metadata: str | Path | pd.DataFrame | None = None,
    lines: str | None = None,
    encoding: str = "windows-1252",
) -> Documents:
    if lines not in (None, *LINE_FORMATS):
        raise InputError(f"lines cannot be {lines!r}. {suggestion(str(lines), LINE_FORMATS)}")
    dropped: LeftOut = []
    name, text = source_name(source), None if text is None else str(text)
    table, beside, is_table = read_source(source, text, lines, encoding, dropped)
    if lines and is_table:
        raise InputError(f"lines applies to text files, but {name} is read as a table. Leave lines unset.")
    if table.empty:
        raise InputError(f"{name} has a header but no rows.")
    if metadata is not None:
        dropped += [(file, "not used, since metadata names another table") for file in beside]
        beside = read_metadata(metadata, encoding, dropped)

    text_column = named_column(table, text, "text", name) if text else _text_column(table, name)
    if is_table:
        id_column = named_column(table, id, "id", name) if id else find_column(table, ID_COLUMNS)
        ids_from = f"the column {id_column!r}" if id_column else "the rows' order"
        notes = [f"Texts come from the column {text_column!r}, and ids from {ids_from}."]
    elif id in (None, "id") or any(find_column(extra, [str(id)]) for extra in beside.values()):
        id_column, notes = "id", []
    else:
        raise InputError(
            f"{name} has no table with a column {id!r} for id. Its files are named by their paths."
        )
    table = table.set_axis(_ids(table, id_column, name))
    texts = table[text_column].fillna("").map(_without_licence)
    table = table.drop(columns=[column for column in (id_column, text_column) if column])

    for file, extra in beside.items():
        try:
            table, note = joined(table, extra, file, id_column if is_table else id, dropped)
            notes.append(note)
        except NamesNoDocuments:
            if metadata is not None or "metadata" in file.lower():
                raise
            if column := find_column(extra, TEXT_COLUMNS):
                raise InputError(
                    f"{name} holds text files and {file}. To read that table, set text to {column}."
                ) from None
            dropped.append((file, "a table that names none of the documents"))
    if (date := find_column(table, ["date", "datum"])) and not find_column(table, ["year"]):
        table["year"] = years(table[date].astype("str"))
        notes.append(f"Years come from {date!r}, for {table['year'].count():,} of {len(table):,} documents.")
    label = named_column(table, label, "label", name) if label else find_column(table, LABEL_COLUMNS)
    if label:
        table[label] = one_spelling(table[label])
        notes.append(f"Labels come from {label!r} ({table[label].nunique():,} different).")
    return Documents(texts, table, label, dropped, notes)


def _text_column(table: pd.DataFrame, name: str) -> str:
    """The column that is called text or the like, or else the only one with prose in it."""
    sample = table.head(SAMPLE_ROWS)
    words = sample.map(_words_in, na_action="ignore").astype(float).mean().fillna(0)
    longest, others = str(words.idxmax()), words.drop(words.idxmax())
    holds_codes = (words <= 1) & (sample.nunique() <= sample.count() / 2) & (len(words) > 1)
    if called := find_column(table, TEXT_COLUMNS):
        if not holds_codes[called] or words[longest] < CLEARLY_LONGER:
            return called
    elif not holds_codes[longest] and (others < RIVAL_WORDS).all():
        likely = find_column(table, LIKELY_TEXT_COLUMNS)
        if likely == longest or (likely is None and (others * CLEARLY_LONGER <= words[longest]).all()):
            return longest
    raise InputError(f"{name}: set text to the column that holds the texts. Its columns: {', '.join(table)}.")


def _words_in(cell: str) -> int:
    """Numbers, times and codes do not count, nor does more than the opening."""
    return sum(not re.search(r"\d", word) for word in cell.split(maxsplit=OPENING_WORDS)[:OPENING_WORDS])


def _without_licence(text: str) -> str:
    """What lies between the START and END lines of a Project Gutenberg file."""
    books = _GUTENBERG.findall(text) if "PROJECT GUTENBERG" in text else []
    return "\n\n".join(map(str.strip, books)) if books else text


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

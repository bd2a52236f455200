"""What is known about the documents: a second table's columns, years, and one spelling of each value."""

import unicodedata

import pandas as pd

from ..errors import InputError
from .tables import UNNAMED, LeftOut, find_column

ID_COLUMNS = ("id", "doc_id", "document_id")


class NamesNoDocuments(InputError):
    """A table is about something else."""


def years(dates: pd.Series) -> pd.Series:
    """Four digits are the year in any spelling of a date. Five alone are Excel's count of days."""
    days = pd.to_numeric(dates.where(dates.str.fullmatch(r"\d{5}(\.\d+)?")))
    counted = pd.to_datetime(days, unit="D", origin="1899-12-30").dt.strftime("%Y")
    return dates.str.extract(r"(?<!\d)([12]\d{3})(?:[01]\d[0-3]\d)?(?!\d)")[0].where(days.isna(), counted)


def one_spelling(values: pd.Series) -> pd.Series:
    """Values that differ only in letter case or a final full stop take their commonest spelling."""

    def key(value: object) -> str:
        return unicodedata.normalize("NFKC", str(value)).casefold().removesuffix(".")

    def rank(value: object) -> tuple[int, bool, bool]:
        is_plain = key(value) == str(value).casefold()
        return counts[value], is_plain, str(value).istitle()

    counts = values.value_counts().to_dict()
    commonest = {key(value): value for value in sorted(counts, key=rank)}
    return values.map(lambda value: commonest[key(value)], na_action="ignore")


def joined(
    table: pd.DataFrame, extra: pd.DataFrame, file: str, id_column: str | None, left_out: LeftOut
) -> tuple[pd.DataFrame, str]:
    """The table with the columns of ``extra``, and a sentence on how they were joined."""
    column, documents = _key_column(table.index, extra, file, id_column)
    if (repeated := documents.duplicated() & documents.notna()).any():
        row = repeated.idxmax()
        raise InputError(f"{file}, row {row}: {extra[column][row]!r} is listed twice.")
    for row, key in extra[column][documents.isna()].items():
        left_out.append(
            (key if pd.notna(key) else f"row {row}", f"listed in {file}, but there is no such document")
        )
    rows = extra.drop(columns=column).set_axis(documents)[documents.notna().to_numpy()]
    note = (
        f"{file} is joined by its column {column!r}, and describes {len(rows):,} of {len(table):,} documents."
    )
    rows = rows.reindex(table.index).rename(columns=lambda name: find_column(table, [name]) or name)
    return rows.combine_first(table).loc[table.index, list(dict.fromkeys([*table, *rows]))], note


def _key_column(
    ids: pd.Index, extra: pd.DataFrame, file: str, id_column: str | None
) -> tuple[str, pd.Series]:
    """The column that names the documents by id, file name or stem, and each row's document."""
    paths = ids.str.casefold()
    files = paths.str.replace(r".*/", "", regex=True)
    stems = [spelling.str.replace(r"\.[a-z]\w{1,4}$", "", regex=True) for spelling in (files, paths)]
    document: dict[str, str] = {}
    for spelling in (*stems, files, paths, ids):
        if spelling.is_unique:
            document |= zip(spelling, ids, strict=True)

    def documents_in(keys: pd.Series) -> pd.Series:
        tidy = keys.str.casefold().str.replace("\\", "/").str.removeprefix("./")
        return keys.map(document).astype("str").fillna(tidy.map(document).astype("str"))

    found = {column: documents_in(extra[column]) for column in extra}
    named = find_column(extra, [id_column]) if id_column else None
    called = named or find_column(extra, ID_COLUMNS)
    if called and found[called].count():
        return called, found[called]
    # Any column of numbers may name a few numbered documents by chance.
    enough = max(min(len(ids), len(extra)) / 2, 1) if ids.str.isdigit().all() else 1
    fitting = [column for column in found if found[column].nunique() >= enough]
    fitting = [column for column in fitting if found[column].dropna().is_unique] or fitting
    headed = [column for column in fitting if not column.startswith(UNNAMED)]
    fitting = headed if headed or called else fitting  # a column without a heading may be R's row numbers
    if named or not fitting:
        where = f"value in the column {named!r}" if named else "column"
        raise NamesNoDocuments(
            f"No {where} of {file} names the documents (such as {ids[0]!r}), so it cannot serve as metadata."
        )
    best = max(fitting, key=lambda column: found[column].count())
    for other in fitting:
        disagreeing = found[other].notna() & (found[other] != found[best])
        if disagreeing.any() and found[other].count() > found[best].count() / 2:
            raise InputError(f"In {file}, {best!r} and {other!r} could both name the documents. Call one id.")
    return best, found[best]

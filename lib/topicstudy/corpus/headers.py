"""Which row of a table is its header, if any. docs/reading.md states these rules."""

import re

import pandas as pd

from ..errors import InputError
from .text import normalise

TEXT_COLUMNS = ("text", "body", "content", "fulltext", "inhalt", "volltext", "teksti")
LIKELY_TEXT_COLUMNS = ("abstract", "ab", "message", "answer", "response", "comment", "speech", "antwort")

TOP_ROWS = 20  # where the header is looked for
TITLE_ROWS = 4
SAMPLE_ROWS = 200
MOST = 0.8  # of a column's cells
LONGEST_NAME, LONGEST_QUESTION = 60, 300  # characters
PROSE_WORDS = 6

_QUESTION = r"(?i)[?:](?:\s*[(\[].*)?$|(?:^|[.?,:] +)(?:please|describe|explain|bitte|kerro|kuvaile)\b"
_PERHAPS_QUESTION = r"(?i)\?|\byour?\b|^(?:what|how|why|which)\b"
_SURVEY_ROW = r'\{"ImportId"|Open-Ended Response$'  # below the header, from Qualtrics and SurveyMonkey
_EXPORT_DETAIL = r"#|[\w ]{1,20}:"
_NUMBER = r"-?\d[\d.,:/ -]*"


def simplified(name: object) -> str:
    """A column name or value without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", normalise(str(name)).casefold())


def find_header(name: str, cells: pd.DataFrame, heading: str | None) -> tuple[int, int]:
    """The table's first row and its number of header rows. heading: a column that the caller expects."""
    cells = cells.head(SAMPLE_ROWS).astype("str")
    names, filled = cells.map(simplified, na_action="ignore"), cells.count(axis=1)
    by_position = heading is not None and heading.isdigit()
    asked = set() if heading is None or by_position else {simplified(heading)}
    expected = names.head(TOP_ROWS).isin({*TEXT_COLUMNS, *LIKELY_TEXT_COLUMNS, "id", *asked})
    full = max(int(filled.median()) - 1, min(filled.head(TOP_ROWS).max(), 2))
    lacks_corner = cells.iloc[:, 0].isna() & (filled == cells.shape[1] - 1)  # as pandas and R write it
    first = int(((filled >= full) | lacks_corner).idxmax())

    for row in expected.index[expected.any(axis=1)]:
        above = cells.loc[: row - 1]
        are_titles = (above.count(axis=1) < filled[row]) | above.iloc[:, 0].str.match(_EXPORT_DETAIL)
        is_set_off = are_titles.all() or (row - 1 not in cells.index and len(above) <= TITLE_ROWS)
        is_named = expected.loc[row].sum() > 1 or (filled[row] > 1 and names.loc[row].isin(asked).any())
        is_value = (_recurrence(names.loc[row:])[expected.loc[row]] > 1 - MOST).all()
        is_asked = row == first and names.loc[row].isin(asked).any()
        if is_asked or (not is_value and (row == first or (row > first and (is_set_off or is_named)))):
            return row, 1 + _survey_rows(cells.loc[row:])
    cells = cells.loc[first:]
    if extra := _survey_rows(cells):
        return first, 1 + extra
    if by_position:  # pandas writes the columns' positions as their names
        return first, int(cells.iloc[0].dropna().tolist() == list(map(str, range(filled[first]))))
    return first, int(_is_header(name, cells))


def _recurrence(cells: pd.DataFrame) -> pd.Series:
    """For each column, the share of the rows that repeat its first cell without copying the whole row."""
    is_copy = (cells.fillna("") == cells.iloc[0].fillna("")).all(axis=1)
    return (cells[~is_copy] == cells.iloc[0]).mean()


def _survey_rows(cells: pd.DataFrame) -> int:
    """Survey tools put the questions' wording and their own codes into up to two rows below the header."""
    for count in (2, 1):
        if len(cells) > count and cells.iloc[count].str.match(_SURVEY_ROW).any():
            return count
    if len(cells) < 3:
        return 0
    repeated = cells.iloc[0].map(simplified) == cells.iloc[1].map(simplified)
    numeric = cells.iloc[2:].apply(lambda column: column.str.fullmatch(_NUMBER).all())
    return int((repeated & numeric & cells.iloc[0].str.match(r"\D")).any())


def _sign(top: str, below: pd.Series) -> str:
    """What a column's first cell says about the row: header or data, or by its wording alone."""
    # Numbers, dates and codes such as a17 have one shape once their digits are made alike.
    shapes = below.str.replace(_NUMBER, "0", regex=True)
    code = shapes.mode().get(0, "")
    if "0" in code and code.count(" ") <= 1 and (shapes == code).mean() >= MOST:
        return "data" if re.sub(_NUMBER, "0", top) == code else "header"
    words, is_short = len(top.split()), len(top) <= LONGEST_QUESTION
    if is_short and re.search(_QUESTION, top):
        return "unclear" if below.str.contains(_QUESTION).mean() > 1 - MOST else "question"
    if is_short and words >= PROSE_WORDS and re.search(_PERHAPS_QUESTION, top):
        return "unclear"
    if len(top) > LONGEST_NAME or (words > 2 and top.endswith((".", "!"))):
        return "statement"
    if words == 1 and below.str.count(r"\S+").median() >= PROSE_WORDS:
        return "header"
    return "unclear" if words >= PROSE_WORDS else "name"


def _is_header(name: str, cells: pd.DataFrame) -> bool:
    """A header differs from the rows below it, and a row of data resembles them."""
    signs = {_sign(top, cells[column].iloc[1:].dropna()) for column, top in cells.iloc[0].dropna().items()}
    if (_recurrence(cells) > 0).any():
        signs.add("data")
    if len(sure := signs & {"header", "data"}) == 1:
        return "header" in sure
    if not sure and ("question" in signs or "unclear" not in signs):
        return "question" in signs or "statement" not in signs
    opening = ", ".join(cells.iloc[0].dropna())[:LONGEST_QUESTION]
    raise InputError(
        f"{name}, row {cells.index[0]} may be a header or data: {opening!r}. If it is a header, set"
        " text to the heading of the texts; if not, set text to the number of their column. A header"
        " with a column called text or id also settles it."
    )

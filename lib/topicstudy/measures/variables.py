"""From a formula and columns of typed text to groups, numbers and times. Nothing is ever evaluated."""

import re
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline

from ..corpus.headers import simplified
from ..corpus.metadata import one_spelling, years
from ..corpus.tables import find_column
from ..errors import InputError

GROUP_NAMES = ("label", "party", "author")  # these name groups even when they hold numbers
TIME_NAME = re.compile(r"(?<![a-z])(year|date|decade|time|month|jahr|datum|vuosi)(?![a-z])", re.IGNORECASE)
YEARS = (1000, 2100)
MISSING = ("", "na", "n/a", "#n/a", "nan", "nat", "null", "-", "–", "?", ".")
MOST_GROUPS = 200
MOST_KNOTS, TIMES_A_KNOT = 5, 5

_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d\d?)?|[+-]?\d+,\d\d?"
_DAY_AND_MONTH = r"^(\d\d?)([./-]) ?(\d\d?)[./-] ?\d{4}"
_GRAMMAR = (
    "A formula joins columns with +, as in party + year. C(column) makes groups of numbers, s(column) adjusts"
    " for a curve, and `backticks` hold a name with a + in it."
)


class Variable(NamedTuple):
    name: str
    kind: Literal["groups", "number", "time"]
    values: pd.Series  # text for groups, otherwise floats, with dates in years; NaN where there is none
    smooth: bool = False

    @property
    def groups(self) -> list[str]:
        """In alphabetical order, with numbers by their size."""
        names = self.values.dropna().unique()
        return sorted(names, key=lambda name: (len(name) * name.isdigit(), name.casefold()))

    def columns(self, at: np.ndarray | None = None) -> np.ndarray:
        """Its part of a design with an intercept, for the documents or ``at`` other numbers."""
        if self.kind == "groups":
            return np.column_stack([self.values == group for group in self.groups[1:]]).astype(float)
        at = self.values.to_numpy() if at is None else at
        distinct = self.values.unique()
        knots = min(len(distinct) // TIMES_A_KNOT + 1, MOST_KNOTS)
        if not self.smooth or knots < 3:
            return (at - self.values.mean())[:, None]
        places = np.quantile(distinct, np.linspace(0, 1, knots))
        return CubicSpline(places, np.eye(knots)[:, 1:], bc_type="natural")(at)


def read_formula(formula: str, metadata: pd.DataFrame) -> list[Variable]:
    if not isinstance(formula, str):
        raise InputError(f"formula must be text; got {formula!r}. {_GRAMMAR}")
    terms = [formula] if formula in metadata else re.findall(r"(?:`[^`]*`|[^+])+", formula.lstrip(" ~"))
    variables = [_read_term(term.strip(), metadata) for term in terms]
    names = [variable.name for variable in variables]
    if not names or len(set(names)) < len(names):
        raise InputError(f"The formula {formula!r} must name at least one column, and each once. {_GRAMMAR}")
    return variables


def complete_cases(
    variables: list[Variable], usable: np.ndarray | bool = True
) -> tuple[list[Variable], np.ndarray]:
    """The variables of the documents that have a value for each, and which documents those are."""
    known = usable & np.all([variable.values.notna() for variable in variables], axis=0)
    kept = [variable._replace(values=variable.values[known].reset_index(drop=True)) for variable in variables]
    names = " and ".join(variable.name for variable in kept)
    for variable in kept:
        if variable.values.nunique() < 2:
            raise InputError(f"{variable.name} has fewer than two values in the documents that have {names}.")
    design = np.column_stack([np.ones(known.sum()), *(variable.columns() for variable in kept)])
    if np.linalg.matrix_rank(design / abs(design).max(axis=0)) < design.shape[1]:
        raise InputError(
            f"The effects of {names} cannot be told apart: one follows from the rest, as a party does from"
            " its members. Leave one out of the formula; members can be named under cluster."
        )
    return kept, known


def _read_term(term: str, metadata: pd.DataFrame) -> Variable:
    call = None if term in metadata else re.fullmatch(r"(C|factor|s)\((.+)\)", term, re.DOTALL)
    function, name = call.groups() if call else ("", term)
    name = name.strip().removeprefix("`").removesuffix("`")
    column = name if name in metadata else find_column(metadata, [name])
    if column is None:
        columns = f"Its columns: {', '.join(metadata)}." if len(metadata.columns) else "It has no metadata."
        raise InputError(f"The corpus has no column {name!r}. {columns} {_GRAMMAR}")
    as_groups = function in ("C", "factor") or (not function and simplified(column) in GROUP_NAMES)
    variable = read_column(metadata[column], as_groups)
    if function == "s" and variable.kind == "groups":
        raise InputError(f"{term} needs numbers or dates, but {column} holds {variable.groups[0]!r}.")
    return variable._replace(smooth=function == "s")


def tidy(column: pd.Series) -> pd.Series:
    """One spelling for each value, and NaN for the usual ways of writing that there is none."""
    text = column.astype("str").str.replace(r"\s+", " ", regex=True).str.strip().reset_index(drop=True)
    return one_spelling(text.mask(text.str.casefold().isin(MISSING))).astype("str")


def read_column(column: pd.Series, as_groups: bool = False) -> Variable:
    name, text = str(column.name), tidy(column)
    if text.nunique() < 2:
        raise InputError(f"The column {name!r} has fewer than two values, so there is nothing to compare.")
    numbers = text.where(text.str.fullmatch(_NUMBER)).str.replace(",", ".").astype(float)
    mostly = text.count() / 2
    named_time = bool(TIME_NAME.search(name))
    dated = text.str.contains(r"\d{4}-\d\d-\d\d|\d\d?[./-] ?\d\d?[./-] ?\d{4}")
    if named_time:
        dated = years(text).notna()

    if not as_groups and dated.sum() > mostly:
        return Variable(name, "time", _in_years(name, text.where(dated), numbers.where(numbers < YEARS[1])))
    if not as_groups and numbers.count() > mostly:
        doubtful = text[numbers.isna() & text.str.contains(r"\d")]
        if len(doubtful):
            raise InputError(
                f"The column {name!r} holds numbers, but also {doubtful.iloc[0]!r}. Write that as a plain"
                f" number, or compare the values as groups with C({name})."
            )
        like_years = numbers.dropna().between(*YEARS).all() and (numbers.dropna() % 1 == 0).all()
        return Variable(name, "time" if named_time or like_years else "number", numbers)
    if text.nunique() > MOST_GROUPS:
        raise InputError(
            f"The column {name!r} has {text.nunique():,} values, such as {text.dropna().iloc[0]!r}; at most"
            f" {MOST_GROUPS} groups can be compared."
        )
    return Variable(name, "groups", text)


def _in_years(name: str, text: pd.Series, numbers: pd.Series) -> pd.Series:
    """Dates as years with a fraction. Of anything else, such as "c. 1850", the year is taken."""
    text = text.mask(numbers.notna())
    parts = text.str.extract(_DAY_AND_MONTH).dropna()
    first, second = parts[0].astype(int), parts[2].astype(int)
    day_first = (first > 12).any() or (parts[1] == ".").any()
    if day_first == (second > 12).any() and (first != second).any():
        raise InputError(
            f"The column {name!r} does not show whether the day or the month comes first in"
            f" {text[(first != second).idxmax()]!r}. Write dates as 2024-01-31."
        )
    in_digits = text.index.isin(parts.index)
    dates = pd.to_datetime(text.mask(in_digits), format="ISO8601", errors="coerce", utc=True)
    rest = text[dates.isna() & text.notna()]
    dates[rest.index] = pd.to_datetime(rest, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
    exact = dates.dt.year + (dates.dt.day_of_year - 1) / (365 + dates.dt.is_leap_year)
    return numbers.fillna(exact.astype(float)).fillna(years(text).astype(float))

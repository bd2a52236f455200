"""How topic shares differ between groups and change over time."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from statsmodels.stats.multitest import multipletests

from ..corpus.corpus import Corpus
from ..corpus.tables import named_column
from ..errors import InputError
from ..models.core import run_shares
from ..models.model import TopicModel
from .evidence import Unit, Wholes, coarsest_unit, periods, unit_by, whole_documents
from .regression import LEVEL, TINY, Regression, most_cautious, summing
from .variables import Variable, complete_cases, read_formula

FEWEST_CLUSTERS = 5
FEWEST_IN_A_GROUP = 2
CALMEST = 0.25  # the least variance along a curve, as a part of the average
BLOCK = 4_000_000  # shares held in one regression
REST = "the rest"


class Term(NamedTuple):
    """Estimates that come from one design. Its first column is the intercept."""

    variable: Variable
    design: np.ndarray
    contrasts: np.ndarray
    units: list[Unit]  # the first is the one reported; the errors hold for each
    sides: tuple[np.ndarray, ...] = ()  # which documents are in the two groups

    @property
    def has_enough_clusters(self) -> bool:
        in_groups = [len(np.unique(unit.clusters[side])) for unit in self.units for side in self.sides]
        in_all = [unit.size for unit in self.units]
        return min(in_all) >= FEWEST_CLUSTERS and all(count >= FEWEST_IN_A_GROUP for count in in_groups)


class Sample:
    """The whole documents that have a value in every column of a formula."""

    def __init__(self, wholes: Wholes, formula: str, cluster: str | None) -> None:
        self.variables, known = complete_cases(read_formula(formula, wholes.metadata), wholes.lengths > 0)
        self.left_out, self.wholes = int((~known).sum()), wholes.only(known)
        self.cluster = cluster and named_column(wholes.metadata, cluster, "cluster", "The corpus")

    def beside(self, variable: Variable, columns: np.ndarray) -> np.ndarray:
        """The intercept, these columns, and those of the other variables."""
        others = [other.columns() for other in self.variables if other is not variable]
        return np.column_stack([np.ones(len(columns)), columns, *others])

    def units(self, variable: Variable) -> list[Unit]:
        named = [unit_by(self.cluster, self.wholes)] if self.cluster else []
        if variable.kind != "time":
            return named or [coarsest_unit(variable, self.wholes)]
        works = unit_by(None, self.wholes)
        several = FEWEST_CLUSTERS <= works.size < len(self.wholes.ids)
        return [*named, periods(variable), *([works] if several and not named else [])]

    def terms(self, variable: Variable, against: str) -> Iterator[tuple[str, str, Term]]:
        """A slope, or each group with what it is compared to."""
        units = self.units(variable)
        design = self.beside(variable, variable._replace(smooth=False).columns())
        if variable.kind != "groups":
            yield "", "", Term(variable, design, np.eye(design.shape[1])[[1]], units)
            return
        first, *others = variable.groups
        if against == "first" or len(others) == 1:
            for place, group in enumerate(others, 1):
                sides = (variable.values.eq(group).to_numpy(), variable.values.eq(first).to_numpy())
                yield group, first, Term(variable, design, np.eye(design.shape[1])[[place]], units, sides)
            return
        for group in variable.groups:
            inside = variable.values.eq(group).to_numpy()
            design = self.beside(variable, inside)
            yield group, REST, Term(variable, design, np.eye(design.shape[1])[[1]], units, (inside, ~inside))

    def estimate(self, term: Term, wobble: np.ndarray, *, ranks: bool = False) -> pd.DataFrame:
        """A row for each contrast and topic. wobble: (K,) the standard error of the topics themselves."""
        shares, tables = self.wholes.shares, []
        timed = term.variable.kind == "time"
        pooled = (periods(term.variable) if timed else term.units[0]).clusters
        times = term.variable.values.to_numpy() if timed else None
        blocks = min(shares.size // BLOCK + 1, shares.shape[1])
        for topics in np.array_split(np.arange(shares.shape[1]), blocks):
            values = rankdata(shares[:, topics], axis=0) / len(shares) if ranks else shares[:, topics]
            fit = Regression(term.design, values, self.wholes.lengths)
            mean = np.average(fit.shares, axis=0, weights=fit.weights) + TINY
            for number, modelled in enumerate(fit.random_effects(term.contrasts, pooled, times)):
                contrast = term.contrasts[number]
                estimate = fit.pull(contrast) @ fit.shares
                if modelled and len(term.contrasts) > 1:  # along a curve, a topic swings less where it is low
                    calm = np.sqrt((estimate / mean).clip(CALMEST, 1))
                    modelled = modelled._replace(scale=calm * modelled.scale)
                errors = [modelled, *(fit.jackknife(contrast, unit.clusters) for unit in term.units)]
                row = {"contrast": number, "topic": topics, "estimate": estimate}
                if all(errors) and term.has_enough_clusters:
                    wider = [e._replace(scale=np.hypot(e.scale, wobble[topics])) for e in errors if e]
                    row |= most_cautious(estimate, wider, fit.lean(contrast, pooled))
                tables.append(pd.DataFrame(row))
        table = pd.concat(tables).reindex(columns=["contrast", "topic", "estimate", "low", "high", "p"])
        return table.sort_values(["contrast", "topic"], ignore_index=True)


def effects(
    model: TopicModel,
    corpus: Corpus,
    formula: str,
    *,
    cluster: str | None = None,
    against: Literal["first", "rest"] = "first",
) -> pd.DataFrame:
    """Differences and slopes of every topic's share, each adjusted for the other columns of the formula.

    formula: metadata columns joined by +. ``C(x)`` makes groups of numbers; ``s(x)`` adjusts for a curve.
    cluster: the column whose values are independent of each other, such as the speaker. By default it is,
    for each term, the coarsest one within which the term's column does not change.
    against: compare each group with the first in the alphabet, or with all the rest.

    Estimates and 95% intervals are in shares (0 to 1); a slope's are for one unit, or for a date one year.
    ``p_adjusted`` allows for the number of topics and groups. Too few clusters give no interval and no p.
    For a time it corrects ``p_ranks``, which tests for a rise or fall of any shape.
    """
    if against not in ("first", "rest"):
        raise InputError(f"against must be 'first' or 'rest'; got {against!r}.")
    sample = Sample(whole_documents(model, corpus), formula, cluster)
    terms = [found for variable in sample.variables for found in sample.terms(variable, against)]
    tables = []
    for (group, other, term), runs in zip(terms, _in_runs(model, sample, terms), strict=True):
        present = np.isfinite(runs).sum(axis=0)
        wobble = pd.DataFrame(runs).sem().fillna(0).to_numpy()
        table = sample.estimate(term, wobble).drop(columns="contrast")
        table["p_ranks"] = np.nan
        if term.variable.kind == "time":
            # A rise is seldom straight, and its bend and its peaks would count as noise. Ranks have neither.
            ranked = sample.estimate(term, np.zeros(model.topics), ranks=True)
            table["p_ranks"] = ranked["p"].mask(
                ranked["p"].notna() & (ranked["estimate"] * table["estimate"] <= 0), 1
            )
        name, values = term.variable.name, term.variable.values
        table.insert(1, "term", f"{name}: {group} vs {other}" if group else name)
        if group:
            table[["low", "high"]] = table[["low", "high"]].clip(-1, 1)
        weights = sample.wholes.lengths * (term.sides[0] if group else 1)
        about = {
            "share": weights @ sample.wholes.shares / weights.sum(),
            "column": name,
            "kind": term.variable.kind,
            "group": group,
            "against": other,
            "start": np.nan if group else values.min(),
            "end": np.nan if group else values.max(),
            "unit": term.units[0].name,
            "clusters": term.units[0].size,
            "documents": len(values),
            "left_out": sample.left_out,
            "runs": present,
            "runs_same_sign": (runs * table["estimate"].to_numpy() > 0).sum(axis=0),
        }
        tables.append(table.assign(**about))
    table = pd.concat(tables, ignore_index=True)
    p = table["p_ranks"].fillna(table["p"])
    tested = p.dropna().groupby(table["column"])
    table.insert(6, "p_adjusted", tested.transform(lambda own: multipletests(own, method="fdr_bh")[1]))
    grades = {"too few": p.isna(), "clear": table["p_adjusted"] < LEVEL, "weak": p < LEVEL}
    table.insert(7, "evidence", np.select(list(grades.values()), list(grades), "none"))
    return table


def _in_runs(model: TopicModel, sample: Sample, terms: list[tuple[str, str, Term]]) -> np.ndarray:
    """(terms, runs, K): each estimate in each run that the model pools; NaN if a run lacks the topic."""
    wholes = sample.wholes
    if wholes.of_fitted is None:
        return np.empty((len(terms), 0, model.topics))
    fits = ((Regression(term.design, wholes.shares[:, :0], wholes.lengths), term) for *_, term in terms)
    pulls = np.array([fit.pull(term.contrasts[0]) for fit, term in fits]) @ wholes.of_fitted
    runs = [pulls @ shares for shares in run_shares(model)]
    return np.reshape(runs, (len(runs), len(terms), model.topics)).swapaxes(0, 1)


def curves(model: TopicModel, corpus: Corpus, formula: str, *, cluster: str | None = None) -> pd.DataFrame:
    """Each topic's smooth share along every time or number in the formula, with a 95% band for each point.

    The other columns are held at their mean. ``observed`` is the plain share at that value.
    """
    sample, tables = Sample(whole_documents(model, corpus), formula, cluster), []
    lengths = sample.wholes.lengths
    for variable in sample.variables:
        if variable.kind == "groups":
            continue
        add = summing(periods(variable).clusters) * lengths
        at = add @ variable.values / add.sum(axis=1)
        smooth = variable._replace(smooth=True)
        design, points = sample.beside(variable, smooth.columns()), smooth.columns(at)
        contrasts = np.tile(np.average(design, axis=0, weights=lengths), (len(at), 1))
        contrasts[:, 1 : 1 + points.shape[1]] = points
        table = sample.estimate(
            Term(variable, design, contrasts, sample.units(variable)), np.zeros(model.topics)
        )
        about = {"column": variable.name, "value": at[table["contrast"]], "topic": table["topic"]}
        observed = add @ sample.wholes.shares / add.sum(axis=1)[:, None]
        band = table[["estimate", "low", "high"]].clip(0, 1).rename(columns={"estimate": "share"})
        tables.append(pd.DataFrame(about).join(band).assign(observed=observed.ravel()))
    if not tables:
        raise InputError(f"A curve needs a time or a number, but {formula!r} has only groups.")
    return pd.concat(tables).sort_values(["column", "topic", "value"], ignore_index=True)

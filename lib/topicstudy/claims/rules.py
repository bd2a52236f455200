"""A paper's claims, each decided from the measured tables by a rule that was fixed beforehand."""

from collections.abc import Callable, Mapping, Sequence
from inspect import signature
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

Finding = tuple[str, Sequence[Any]]  # what was measured, and whether each part of the rule is met
Test = Callable[..., Finding]


class NotTested(Exception):
    """The study lacks what the claim needs."""


def need(condition: Any, what: str) -> None:
    if not condition:
        raise NotTested(f"needs {what}")


class Claims:
    """needs: for each table that a study may lack, what it would take to have it."""

    def __init__(self, needs: Mapping[str, str]) -> None:
        self.needs = needs
        self.tests: list[tuple[dict[str, str], Test]] = []

    def add(self, claim: str, statement: str, *, paper: str, rule: str) -> Callable[[Test], Test]:
        """Registers a test, whose parameters name the tables that it takes."""

        def register(test: Test) -> Test:
            self.tests.append(({"claim": claim, "statement": statement, "paper": paper, "rule": rule}, test))
            return test

        return register

    def decide(self, **tables: object) -> pd.DataFrame:
        """A claim holds if every part of its rule is met, fails if none is, and otherwise holds partly."""
        rows = []
        for words, test in self.tests:
            taken = {name: tables.get(name) for name in signature(test).parameters}
            try:
                for name, table in taken.items():
                    need(table is not None, self.needs.get(name, f"the table {name}"))
                measured, parts = test(**taken)
                verdict = "holds" if all(parts) else "partly" if any(parts) else "fails"
            except NotTested as reason:
                measured, verdict = str(reason), "not tested"
            rows.append(words | {"measured": measured, "verdict": verdict})
        return pd.DataFrame(rows, columns=["claim", "statement", "paper", "measured", "verdict", "rule"])


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        interval = f" [{self.low:{spec}}, {self.high:{spec}}]" if np.isfinite(self.low) else ""
        return f"{self.value:{spec}}{interval}"


def mean_of(runs: ArrayLike) -> Estimate:
    """Student's interval over seeds; none for a single run."""
    values = np.asarray(runs, float)
    half = (
        stats.t.ppf(0.975, len(values) - 1) * values.std(ddof=1) / np.sqrt(len(values))
        if len(values) > 1
        else np.nan
    )
    return Estimate(values.mean(), values.mean() - half, values.mean() + half)


def change(before: pd.Series, after: pd.Series) -> Estimate:
    """The difference between two sets of runs, both indexed by seed."""
    differences = (after - before).dropna()
    need(len(differences) > 1, "two seeds or more")
    return mean_of(differences)

"""A paper's claims, each decided from the measured tables by a rule that was fixed beforehand."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from inspect import signature

import pandas as pd

from ..measures.intervals import Estimate

# Smaller differences count as none. docs/claims.md gives the reasons.
MARGIN = 0.02  # in a score or share that runs up to 1
FACTOR = 1.05  # in a mean rank or a number of topics
SMALL_FACTOR = 1.01  # in perplexity, and where the claim itself is of a small gain


class Part(StrEnum):
    """What the evidence says about one part of a rule."""

    MET = "is met"
    CONTRADICTED = "is contradicted"
    TOO_WIDE = "is undecided, as its interval reaches across the limit"
    NO_INTERVAL = "has too few seeds or works for an interval"


Finding = tuple[str, Sequence[Part]]  # what was measured, and each part of the rule
Test = Callable[..., Finding]


class NotTested(Exception):
    """The study lacks what the claim needs."""


def need(condition: object, what: str) -> None:
    if not condition:
        raise NotTested(f"needs {what}")


def between(estimate: Estimate, lowest: float, highest: float) -> Part:
    """The whole interval must lie inside, or outside. So a wide one neither confirms nor refutes."""
    if not estimate.is_interval:
        return Part.NO_INTERVAL
    if lowest < estimate.low and estimate.high < highest:
        return Part.MET
    return Part.CONTRADICTED if estimate.high < lowest or highest < estimate.low else Part.TOO_WIDE


def over(estimate: Estimate, limit: float) -> Part:
    return between(estimate, limit, float("inf"))


def under(estimate: Estimate, limit: float) -> Part:
    return between(estimate, -float("inf"), limit)


def _verdict(measured: str, parts: Sequence[Part]) -> tuple[str, str]:
    if set(parts) <= {Part.MET, Part.CONTRADICTED}:
        return measured, "partly" if len(set(parts)) > 1 else "holds" if Part.MET in parts else "fails"
    if len(set(parts)) == 1:
        return f"{measured}. The rule {parts[0]}", "not tested"
    reasons = "; ".join(f"part {number} {part}" for number, part in enumerate(parts, 1))
    return f"{measured}. Of the rule, {reasons}", "not tested"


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
        """A row for each claim. It has a verdict only if the evidence decides every part of its rule."""
        rows = []
        for words, test in self.tests:
            taken = {name: tables.get(name) for name in signature(test).parameters}
            try:
                for name, table in taken.items():
                    need(table is not None, self.needs.get(name, f"the table {name}"))
                measured, verdict = _verdict(*test(**taken))
            except NotTested as reason:
                measured, verdict = str(reason), "not tested"
            rows.append(words | {"measured": measured, "verdict": verdict})
        return pd.DataFrame(rows, columns=["claim", "statement", "paper", "measured", "verdict", "rule"])

"""95% intervals that allow for seeds and for documents. docs/claims.md gives their coverage."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import fdtri, stdtrit

TAIL = 0.025
FEWEST_SEEDS = 3  # for an interval that rests on seeds alone
SHARE, CORRELATION, ANY = (0.0, 1.0), (-1.0, 1.0), (-np.inf, np.inf)


class Estimate(NamedTuple):
    """A value with its interval; or, where ``is_interval`` is false, with the mere range of its runs."""

    value: float
    low: float
    high: float
    is_interval: bool = True

    def __format__(self, spec: str) -> str:
        if self.is_interval:
            return f"{self.value:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"
        runs = f" (runs {self.low:{spec}} to {self.high:{spec}})" if self.low < self.high else ""
        return f"{self.value:{spec}}{runs}"

    def through(self, rising: Callable[[float], float]) -> "Estimate":
        return Estimate(rising(self.value), rising(self.low), rising(self.high), self.is_interval)

    def inverse(self) -> "Estimate":
        return Estimate(1 / self.value, 1 / self.high, 1 / self.low, self.is_interval)

    def within(self, lowest: float, highest: float) -> "Estimate":
        """Cut off what is impossible, which costs no coverage."""
        return self.through(lambda number: float(np.clip(number, lowest, highest)))

    def minus(self, other: "Estimate") -> "Estimate":
        """The difference from an independent estimate (Zou and Donner 2008)."""
        value = self.value - other.value
        if not (self.is_interval and other.is_interval):
            return Estimate(value, self.low - other.high, self.high - other.low, is_interval=False)
        below = np.hypot(self.value - self.low, other.high - other.value)
        above = np.hypot(self.high - self.value, other.value - other.low)
        return Estimate(value, value - below, value + above)


Estimator = Callable[..., Estimate]  # one of the functions below with its data filled in; it takes ``tail``


def _student(values: np.ndarray, tail: float, freedom: float | None = None) -> float:
    return -stdtrit(freedom or len(values) - 1, tail) * values.std(ddof=1) / np.sqrt(len(values))


def _unseen(step: float, count: int, tail: float) -> float:
    """What a rare outcome, ``step`` away from the others, could add although ``count`` draws lack it."""
    return step * (1 - tail ** (1 / count))


def _range(runs: np.ndarray) -> Estimate:
    return Estimate(runs.mean(), runs.min(), runs.max(), is_interval=False)


def over_seeds(runs: ArrayLike, *, step: float = 0.0, tail: float = TAIL) -> Estimate:
    """The mean of one value for each run. step: for counts, the least by which two runs can differ."""
    values = np.asarray(runs, float)
    if len(values) < FEWEST_SEEDS:
        return _range(values)
    half = np.hypot(_student(values, tail), _unseen(step, len(values), tail))
    return Estimate(values.mean(), values.mean() - half, values.mean() + half)


def over_items(values: ArrayLike, clusters: ArrayLike, *, step: float = 0.0, tail: float = TAIL) -> Estimate:
    """The mean of (seeds, items), or of (items,) from a method without chance.

    clusters: each item's document or work, whose items may be alike. step: how far a rare item may lie out.
    """
    table, cluster = np.atleast_2d(values).astype(float), np.unique(clusters, return_inverse=True)[1]
    runs, items, seeded = table.mean(axis=1), table.mean(axis=0), np.ndim(values) == 2
    if cluster.max() == 0 or (seeded and len(runs) == 1):
        return _range(runs)
    sizes = np.bincount(cluster)
    without_each = (items.sum() - np.bincount(cluster, items)) / (len(items) - sizes)
    as_many_as = sizes.sum() ** 2 / (sizes**2).sum()  # unequal clusters are worth fewer equal ones
    # Each source keeps its own t, since two seeds say little about their spread (Banerjee 1961).
    of_clusters = _student(without_each * (len(sizes) - 1), tail, max(as_many_as - 1, 1))  # the jackknife
    of_seeds = _student(runs, tail) if seeded else 0.0
    half = np.linalg.norm([of_clusters, of_seeds, _unseen(step, len(items), tail)])
    return Estimate(runs.mean(), runs.mean() - half, runs.mean() + half)


def ratio(above: ArrayLike, below: ArrayLike, mean: Estimator, *, tail: float = TAIL) -> Estimate:
    """The ratio of two positive means whose values are paired, with an interval on the log scale.

    mean: ``over_seeds``, or ``over_items`` with its clusters filled in. Its step is relative to the means.
    """
    a, b = np.asarray(above, float), np.asarray(below, float)
    return mean(np.log(a.mean() / b.mean()) + a / a.mean() - b / b.mean(), tail=tail).through(np.exp)


def spread_ratio(runs: ArrayLike, others: ArrayLike, *, tail: float = TAIL) -> Estimate:
    """The standard deviation of ``runs`` over that of ``others``, (seeds,) or pooled over (seeds, groups)."""
    own, rest = np.asarray(runs, float), np.asarray(others, float)
    freedom = len(own) - 1
    variances = own.var(ddof=1) / rest.var(axis=0, ddof=1).mean()
    limits = fdtri(freedom, freedom * rest[0].size, [1 - tail, tail])
    return Estimate(variances, *(variances / limits)).through(np.sqrt)


def largest(estimators: Sequence[Estimator]) -> Estimate:
    """The largest of several true values. Its lower limit allows for having picked the luckiest estimate."""
    plain = [estimator() for estimator in estimators]
    strict = [estimator(tail=TAIL / len(plain)) for estimator in estimators]
    value, high = max(one.value for one in plain), max(one.high for one in plain)
    return Estimate(value, max(one.low for one in strict), high, all(one.is_interval for one in plain))

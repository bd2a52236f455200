"""Weighted least squares for many topics at once, with errors that hold when clusters are few and unequal.

There are two estimates of an error, and the more cautious is taken. The jackknife believes each
cluster's own residual, so it allows for groups of unlike spread, but is fooled by a small group that happens
to agree. Random effects pool the spread of all clusters, and allow for neighbours in time being alike.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse, special

LEVEL = 0.05
HALVINGS = 18  # they find an interval's ends to five digits
TINY = 1e-9
SKEW_FACTOR = 0.74  # (2z² + 1) / 6z at z = 1.96: the first term of the Edgeworth expansion of t
MOST_LEVERAGE = 1 - 1e-6  # at 1, the estimate cannot be made without that cluster

# The random-effects model is averaged over these covariances.
SAMPLING_PARTS = (0.02, 0.5, 0.98)  # of a cluster's own variance, the part that more words would shrink
LASTING_PARTS = (0.2, 0.6, 0.9, 0.99)  # of the whole variance, the part that carries over in time
MEMORIES = (2, 5, 12)  # the number of periods over which that part fades to 1/e
SHORT_SERIES = 40  # with fewer periods the data hardly show how long swings last, so the memories are doubled


class Error(NamedTuple):
    """The law of an estimate's error in each topic: a mixture of M of Student's distributions."""

    scale: np.ndarray  # (M, K)
    belief: np.ndarray  # (M, K), adding up to 1
    freedom: float

    def beyond(self, size: np.ndarray) -> np.ndarray:
        """(K,): the chance of an error larger than this, either way."""
        return 2 * (self.belief * special.stdtr(self.freedom, -abs(size) / (self.scale + TINY))).sum(axis=0)

    def margin(self) -> np.ndarray:
        """(K,): half the width of the interval, by bisection between the components' own margins."""
        margins = special.stdtrit(self.freedom, 1 - LEVEL / 2) * (self.scale + TINY)
        low, high = margins.min(axis=0), margins.max(axis=0)
        for _ in range(HALVINGS if len(margins) > 1 else 0):
            middle = np.sqrt(low * high)
            too_small = self.beyond(middle) > LEVEL
            low, high = np.where(too_small, middle, low), np.where(too_small, high, middle)
        return high


def most_cautious(estimate: np.ndarray, errors: list[Error], lean: np.ndarray) -> dict[str, np.ndarray]:
    """The widest interval and the largest p, reaching further to the side that ``lean`` names."""
    up, down = 1 + lean.clip(min=0), 1 - lean.clip(max=0)
    margin = np.max([error.margin() for error in errors], axis=0)
    from_zero = estimate / np.where(estimate > 0, down, up)
    p = np.max([error.beyond(from_zero) for error in errors], axis=0).clip(max=1)
    return {"low": estimate - down * margin, "high": estimate + up * margin, "p": p}


def summing(groups: np.ndarray) -> sparse.csr_array:
    """The matrix that adds up the rows of each group. Groups are numbered from 0."""
    return sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))


class Regression:
    """design: (N, P), of full rank. shares: (N, K). A contrast is (P,) factors for the coefficients."""

    def __init__(self, design: np.ndarray, shares: np.ndarray, weights: np.ndarray) -> None:
        self.shares, self.weights = shares, weights / weights.mean()
        self.root = np.sqrt(self.weights)[:, None]
        self.basis, self.triangle = np.linalg.qr(self.root * design)
        self.residuals = self.root * shares - self.basis @ (self.basis.T @ (self.root * shares))

    def pull(self, contrast: np.ndarray) -> np.ndarray:
        """(N,): the estimate of the contrast is ``pull @ shares``."""
        return self.root[:, 0] * (self.basis @ np.linalg.solve(self.triangle.T, contrast))

    def jackknife(self, contrast: np.ndarray, clusters: np.ndarray) -> Error | None:
        """Leave out each cluster in turn. The scale and Satterthwaite's degrees of freedom are those that
        are right for independent words. None if the estimate rests on one cluster.
        """
        add, pull = summing(clusters), self.pull(contrast)[:, None] / self.root
        influence, overlap = add @ pull[:, 0] ** 2, add @ (pull * self.basis)
        leverage = (overlap**2).sum(axis=1) / (influence + TINY * influence.mean())
        if leverage.max() > MOST_LEVERAGE:
            return None
        stretch = 1 / (1 - leverage[:, None])
        moves = stretch * (add @ (pull * self.residuals))

        # With independent words, the moves would have the covariance diag(own) − shared @ shared.T.
        own, shared = stretch[:, 0] ** 2 * influence, stretch * overlap
        trace = (own * (1 - leverage)).sum()
        trace_of_square = (own**2 * (1 - 2 * leverage)).sum() + ((shared.T @ shared) ** 2).sum()
        variance = (moves**2).sum(axis=0) * influence.sum() / trace
        return Error(np.sqrt(variance)[None], np.ones(1), max(trace**2 / max(trace_of_square, TINY**3), 1))

    def random_effects(
        self, contrasts: np.ndarray, clusters: np.ndarray, times: np.ndarray | None = None
    ) -> list[Error | None]:
        """For each contrast, the error that the clusters' mean residuals imply, averaged over covariances
        by their restricted likelihood. times: each row's time, if the clusters are periods.
        """
        add = summing(clusters)
        sizes = add @ self.weights
        mean = sparse.diags_array(1 / sizes) @ add @ sparse.diags_array(self.weights)
        residuals = mean @ (self.residuals / self.root)
        # Only the directions of the design that lie mostly between the clusters use up their freedom.
        root_sizes = np.sqrt(sizes)[:, None]
        directions, between, _ = np.linalg.svd(root_sizes * (mean @ (self.basis / self.root)), False)
        fixed = directions[:, between**2 > 1 / 2] / root_sizes
        freedom = len(sizes) - fixed.shape[1]
        if freedom < 2:
            return [None] * len(contrasts)
        pulls = np.column_stack([add @ self.pull(contrast) for contrast in contrasts])

        likelihoods, variances = [], []
        for covariance in _covariances(sizes, None if times is None else mean @ times):
            if covariance.ndim == 1:
                diagonal, factors = np.sqrt(covariance), covariance @ pulls**2
                white = np.hstack([fixed, residuals]) / diagonal[:, None]
            else:
                lower = np.linalg.cholesky(covariance)
                diagonal, factors = lower.diagonal(), ((lower.T @ pulls) ** 2).sum(axis=0)
                white = linalg.solve_triangular(lower, np.hstack([fixed, residuals]), lower=True)
            white_fixed, rest = np.hsplit(white, [fixed.shape[1]])
            basis, triangle = np.linalg.qr(white_fixed)
            spread = ((rest - basis @ (basis.T @ rest)) ** 2).sum(axis=0) / freedom + TINY**3
            log_volume = np.log(diagonal).sum() + np.log(abs(triangle.diagonal())).sum()
            likelihoods.append(-log_volume - freedom / 2 * np.log(spread))
            variances.append(np.outer(factors, spread))

        belief = special.softmax(likelihoods, axis=0)
        return [Error(scale, belief, freedom) for scale in np.sqrt(variances).swapaxes(0, 1)]

    def lean(self, contrast: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        """(K,): the part by which an interval must reach further up, or if negative further down.

        Most clusters have little of a topic and a few have much. A small group often lacks those few, and
        then both its mean and its spread are too low.
        """
        add = summing(clusters)
        pulls, residuals = add @ self.pull(contrast), add @ (self.root * self.residuals)
        residuals /= (add @ self.weights)[:, None]
        skewness = (residuals**3).mean(axis=0) / ((residuals**2).mean(axis=0) + TINY**2) ** 1.5
        one_sidedness = (pulls**3).sum() / (pulls @ pulls + TINY**2) ** 1.5
        return np.clip(SKEW_FACTOR * skewness * one_sidedness, -1, 1)


def _covariances(sizes: np.ndarray, times: np.ndarray | None) -> Iterator[np.ndarray]:
    """Covariances of the clusters' means, up to a factor: (G,) if they are independent, or else (G, G)."""
    sampling = (1 / sizes) / (1 / sizes).mean()
    owns = [1 - part + part * sampling for part in SAMPLING_PARTS]
    yield from owns
    if times is not None:
        apart = abs(times - times[:, None]) / np.ptp(times) * (len(times) - 1)
        memories = np.array(MEMORIES) * (2 if len(times) < SHORT_SERIES else 1)
        for own, lasting, memory in itertools.product(owns, LASTING_PARTS, memories):
            yield np.diag((1 - lasting) * own) + lasting * np.exp(-apart / memory)

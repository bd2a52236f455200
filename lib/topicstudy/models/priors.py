"""Dirichlet priors fitted to counts by Minka's fixed-point iteration, as in MALLET."""

import numpy as np
from scipy import sparse
from scipy.special import digamma

STEPS = 10
FLOOR = 1e-8  # keeps the prior of an empty topic usable in float32


def fit_alpha(n_dk: sparse.csr_array, alpha: np.ndarray) -> np.ndarray:
    """One value for each topic."""
    pairs, times = np.unique(n_dk.data.astype(np.int64) * len(alpha) + n_dk.indices, return_counts=True)
    (count, topic), lengths = np.divmod(pairs, len(alpha)), n_dk.sum(axis=1)
    for _ in range(STEPS):
        gain = np.bincount(topic, times * (digamma(count + alpha[topic]) - digamma(alpha[topic])), len(alpha))
        alpha = np.maximum(
            alpha * gain / (digamma(lengths + alpha.sum()) - digamma(alpha.sum())).sum(), FLOOR
        )
    return alpha


def fit_beta(n_wk: sparse.csr_array, beta: float) -> float:
    """One value for all words."""
    (count, times), n_k, words = np.unique(n_wk.data, return_counts=True), n_wk.sum(axis=0), n_wk.shape[0]
    for _ in range(STEPS):
        gain = (times * (digamma(count + beta) - digamma(beta))).sum()
        beta = max(beta * gain / (words * (digamma(n_k + words * beta) - digamma(words * beta)).sum()), FLOOR)
    return float(beta)

"""Topic shares of documents while the topics are held fixed. Each document is solved alone, without chance.

``table`` is (words, K): each word's weight in each topic, up to a factor for the word.
"""

import numpy as np
from numba import njit
from scipy import sparse

vectorised = njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz", "arcp"}
)

MAX_STEPS = 50


def rows_of(counts: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A count matrix in the one form that kernels are compiled for."""
    return counts.indptr.astype(np.int64), counts.indices.astype(np.uint32), counts.data.astype(np.float32)


def dirichlet_shares(counts: sparse.csr_array, table: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    weights = _expected_counts(rows_of(counts), table, np.maximum(alpha, 1e-12).astype(np.float32))
    weights += alpha
    return weights / weights.sum(axis=1, keepdims=True)


@vectorised
def _expected_counts(rows: tuple[np.ndarray, ...], table: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """The Gibbs step with expected counts in place of drawn ones (CVB0; Asuncion et al. 2009)."""
    starts, words, counts = rows
    topics = len(alpha)
    result = np.zeros((len(starts) - 1, topics))
    belief = np.zeros((np.diff(starts).max() if len(result) else 0, topics), np.float32)
    n_k, fresh, weight = np.zeros((3, topics), np.float32)
    for d in range(len(result)):
        first, size = starts[d], starts[d + 1] - starts[d]
        belief[:size], n_k[:] = 0, 0
        length = counts[first : first + size].sum()
        for _ in range(MAX_STEPS):
            fresh[:] = 0
            for i in range(size):
                word, count, total = words[first + i], counts[first + i], np.float32(0)
                for k in range(topics):
                    weight[k] = table[word, k] * (alpha[k] + max(n_k[k] - belief[i, k], np.float32(0)))
                    total += weight[k]
                for k in range(topics):
                    belief[i, k] = weight[k] / total + np.float32(1e-15)  # clear of slow subnormal numbers
                    fresh[k] += count * belief[i, k]
            change = np.float32(0)
            for k in range(topics):
                change += abs(fresh[k] - n_k[k])
                n_k[k] = fresh[k]
            if change <= 0.005 * length:
                break
        result[d] = n_k
    return result


def logistic_normal_shares(
    counts: sparse.csr_array, table: np.ndarray, mean: np.ndarray, covariance: np.ndarray
) -> np.ndarray:
    eta = np.tile(mean, (counts.shape[0], 1))
    return laplace_step(rows_of(counts), table, (mean, np.linalg.inv(covariance)), eta, MAX_STEPS)[0]


@vectorised
def _log_posterior(
    document: tuple[np.ndarray, np.ndarray],
    prior: tuple[np.ndarray, np.ndarray],
    eta: np.ndarray,
    theta: np.ndarray,
    belief: np.ndarray,
) -> float:
    """log p(words, η) up to a constant. Fills θ and each word's belief over topics."""
    (weights, counts), (mean, precision) = document, prior
    theta[:] = np.exp(eta - eta.max())
    theta /= theta.sum()
    value = -0.5 * (eta - mean) @ (precision @ (eta - mean))
    for i in range(len(counts)):
        total = 0.0
        for k in range(len(eta)):
            belief[i, k] = weights[i, k] * theta[k]
            total += belief[i, k]
        for k in range(len(eta)):
            belief[i, k] /= total
        value += counts[i] * np.log(total)
    return value


@vectorised
def laplace_step(
    rows: tuple[np.ndarray, ...],
    table: np.ndarray,
    prior: tuple[np.ndarray, np.ndarray],
    eta: np.ndarray,
    steps: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Move each row of η, where θ = softmax(η), towards its posterior mode by damped Newton steps.

    prior: mean and precision of η. Returns θ (D, K), the expected counts (words, K), and the sum of
    the documents' posterior covariances (K, K).
    """
    starts, words, all_counts = rows
    mean, precision = prior
    topics = len(mean)
    shares, expected, spread = np.zeros_like(eta), np.zeros(table.shape), np.zeros((topics, topics))
    for d in range(len(eta)):
        own = words[starts[d] : starts[d + 1]]
        counts = all_counts[starts[d] : starts[d + 1]].astype(np.float64)
        document, theta, belief = (table[own], counts), shares[d], np.zeros((len(own), topics))
        length = counts.sum()
        value = _log_posterior(document, prior, eta[d], theta, belief)
        for _ in range(steps):
            curvature = precision + length * (np.diag(theta) - np.outer(theta, theta))
            gradient = counts @ belief - length * theta - precision @ (eta[d] - mean)
            covariance = np.linalg.inv(curvature)
            step, before = covariance @ gradient, value
            for _ in range(30):
                value = _log_posterior(document, prior, eta[d] + step, theta, belief)
                if value >= before - 1e-9:
                    break
                step /= 2
            eta[d] += step
            if value - before < 1e-3:
                break
        spread += covariance
        for i in range(len(own)):
            for k in range(topics):
                expected[own[i], k] += counts[i] * belief[i, k]
    return shares, expected, spread

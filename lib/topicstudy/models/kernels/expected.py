"""LDA by the Gibbs step with expected counts in place of drawn ones (CVB0; Asuncion et al. 2009).

It settles in dozens of sweeps where the sampler needs hundreds, and its topics carry no sampling noise.
Only the start is random.
"""

from typing import NamedTuple

import numpy as np
from numba import int64
from scipy import sparse
from scipy.special import digamma

from ...parallel import steps
from ..inference import rows_of
from .simd import WIDTH, aligned_zeros, at_most, fill, kernel, load, prefetch, store, summed

HEAD_START = 0.2  # of each document's weight goes to one random topic at first
STRIDE = 1.6  # each belief overshoots its new value (over-relaxation), which saves sweeps
REFIT_EVERY = 4  # sweeps between fits of the α
REFIT_DOCUMENTS = 1000  # about so many are enough for that
AHEAD = 8  # pairs whose words are prefetched
BELIEFS_AHEAD = 2048  # they outgrow every cache, and the processor fetches them too late by itself


class Beliefs(NamedTuple):
    """Flat tables with K numbers in a row. A pair is one word in one document."""

    of_pair: np.ndarray  # how likely each topic is for the pair's tokens
    n_dk: np.ndarray
    n_wk: np.ndarray


def expected_counts(
    counts: sparse.csr_array, topics: int, seed: int, *, alpha_sum: float, beta: float, sweeps: int
) -> tuple[np.ndarray, np.ndarray]:
    """θ (D, K), and each word's expected tokens in each topic (V, K).

    The α keep their sum but follow the topics' sizes. Equal ones would cut large topics into pieces.
    """
    documents, words = counts.shape
    padded = -(-topics // WIDTH) * WIDTH
    start = np.zeros((documents, padded), np.float32)
    start[:, :topics] = (1 - HEAD_START) / topics
    favoured = np.random.default_rng([seed, topics]).integers(topics, size=documents)
    start[np.arange(documents), favoured] += HEAD_START

    beliefs = Beliefs(*(aligned_zeros(rows * padded) for rows in (counts.nnz, documents, words)))
    of_pair, n_dk, n_wk = (table.reshape(-1, padded) for table in beliefs)
    owners = np.repeat(np.arange(documents), np.diff(counts.indptr))
    np.take(start, owners, axis=0, out=of_pair, mode="clip")  # any other mode would make a copy
    n_dk[:] = start * counts.sum(axis=1)[:, None]
    n_wk[:] = counts.T @ start

    pairs, alpha = rows_of(counts), np.full(padded, alpha_sum / topics, np.float32)
    some_documents = n_dk[:: max(documents // REFIT_DOCUMENTS, 1), :topics]
    for sweep in steps("Runs", sweeps):
        n_k = n_dk.sum(axis=0, dtype=float) + beta * words
        n_k[topics:] = np.inf  # so the padding gets no weight
        _sweep(pairs, beliefs, n_k, alpha, np.float32(beta))
        if sweep % REFIT_EVERY == REFIT_EVERY - 1:
            alpha[:topics] = alpha_sum * _prevalence(some_documents, alpha[:topics])
    theta = n_dk[:, :topics].clip(min=0) + alpha[:topics]
    return theta / theta.sum(axis=1, keepdims=True), n_wk[:, :topics].clip(min=0)


def _prevalence(n_dk: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Each topic's part of the α's sum, by a step of Minka's fixed point."""
    weights = alpha * (digamma(n_dk.clip(min=0) + alpha) - digamma(alpha)).sum(axis=0, dtype=float) + 1
    return weights / weights.sum()


@kernel
def _sweep(
    pairs: tuple[np.ndarray, ...], beliefs: Beliefs, n_k: np.ndarray, alpha: np.ndarray, beta: np.float32
) -> None:
    """n_k includes Vβ. One document moves it so little that it is brought up to date only between them."""
    starts, words, counts = pairs
    of_pair, n_dk, n_wk = beliefs
    topics = len(n_k)
    weights, inverse = np.empty(topics, np.float32), np.empty(topics, np.float32)
    for d in range(len(starts) - 1):
        document = d * topics
        for k in range(topics):
            inverse[k] = 1 / max(n_k[k], beta)
            n_k[k] -= n_dk[document + k]
        for i in range(starts[d], starts[d + 1]):
            pair, word, sums = i * topics, int64(words[i]) * topics, fill(0.0)
            coming = int64(words[min(i + AHEAD, len(words) - 1)]) * topics
            for k in range(0, topics, WIDTH):
                prefetch(n_wk, coming + k)
                prefetch(of_pair, pair + k + BELIEFS_AHEAD)
                # Both factors are negated, so that at_most can keep rounding from taking a count below zero.
                own = load(of_pair, pair + k)
                in_document = at_most(own - load(n_dk, document + k), 0.0) - load(alpha, k)
                in_word = at_most(own - load(n_wk, word + k), 0.0) - beta
                weight = in_document * (in_word * load(inverse, k))
                store(weights, k, weight)
                sums = sums + weight
            scale, count = fill(1.0) / summed(sums), fill(counts[i])
            for k in range(0, topics, WIDTH):
                own = load(of_pair, pair + k)
                step = (load(weights, k) * scale - own) * STRIDE
                change = step * count
                store(of_pair, pair + k, own + step)
                store(n_dk, document + k, load(n_dk, document + k) + change)
                store(n_wk, word + k, load(n_wk, word + k) + change)
        for k in range(topics):
            n_k[k] += n_dk[document + k]

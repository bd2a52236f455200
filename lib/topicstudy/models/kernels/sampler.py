"""Markov chains over the topic of every token: p(z=k) ∝ (n_dk + α_k)(n_kw + β) / (n_k + Vβ).

Written by hand because gensim has no Gibbs sampler, and MALLET and tomotopy are slower and only
approximate it across threads. LDA and HDP both run on it. The number of topics alone picks the kernel.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from ...corpus.corpus import Corpus
from .gibbs_dense import from_lanes, sweep_dense, tables, to_lanes
from .gibbs_sparse import padded_size, sweep_sparse, word_lists
from .simd import WIDTH, kernel

DENSE_UP_TO = 40  # beyond it, the dense kernel is slower for one seed, and without AVX for any number
RELIST_EVERY = 40  # sweeps; more often at first, when words shed topics fast


def token_rows(counts: sparse.sparray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each token's major and minor index in a compressed count matrix, and where each major index starts."""
    starts = np.r_[0, np.cumsum(counts.data, dtype=np.int64)][counts.indptr]
    major = np.repeat(np.arange(len(starts) - 1, dtype=np.uint32), np.diff(starts))
    return major, np.repeat(counts.indices.astype(np.uint32), counts.data), starts


@kernel
def _tally(
    rows: np.ndarray, z: np.ndarray, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    ends = np.zeros(shape[0] + 1, np.int64)
    for row in rows:
        ends[row + 1] += 1
    ends = ends.cumsum()
    grouped = np.empty_like(z)
    for t, row in enumerate(rows):
        grouped[ends[row]] = z[t]
        ends[row] += 1
    counts, topics = np.empty(len(z) + 1, np.int32), np.empty(len(z) + 1, np.int32)
    starts, n_k, size, start = np.zeros(shape[0] + 1, np.int32), np.zeros(shape[1], np.int32), 0, 0
    for row in range(shape[0]):
        for t in range(start, ends[row]):
            topics[size] = grouped[t]
            size += n_k[grouped[t]] == 0
            n_k[grouped[t]] += 1
        for entry in range(starts[row], size):
            counts[entry], n_k[topics[entry]] = n_k[topics[entry]], 0
        starts[row + 1], start = size, ends[row]
    return counts[:size].copy(), topics[:size].copy(), starts


def tally(rows: np.ndarray, z: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each topic occurs in each row (a document or a word)."""
    return sparse.csr_array(_tally(rows, np.ascontiguousarray(z), shape), shape)


class Chains:
    """One chain for each seed. ``alpha`` (C, K) and ``beta`` (C,) may be changed between sweeps."""

    def __init__(
        self,
        corpus: Corpus,
        seeds: Sequence[int],
        alpha: np.ndarray,
        beta: float,
        start_in: int | None = None,
    ) -> None:
        self.corpus, self.topics, self.sweeps = corpus, len(alpha), 0
        self.alpha, self.beta = np.tile(alpha, (len(seeds), 1)), np.full(len(seeds), beta)
        self.dense = self.topics <= DENSE_UP_TO
        if self.dense:
            self.words, self.documents, self.starts = token_rows(corpus.counts.tocsc())
        else:
            self.documents, self.words, self.starts = token_rows(corpus.counts)
        self.random = [np.random.default_rng([seed, self.topics]) for seed in seeds]
        self.keys = tuple(random.integers(2**64, dtype=np.uint64) for random in self.random)
        size, choices = len(self.words), start_in or self.topics
        self.assign(
            np.array([random.integers(choices, size=size, dtype=np.uint16) for random in self.random])
        )

    def start_from(self, word_weights: Iterable[np.ndarray]) -> None:
        """Draw each token's topic by its word's weights, which are (V, K) for each chain."""
        z = []
        for weights, random in zip(word_weights, self.random, strict=True):
            ladder = np.cumsum(weights / weights.sum(axis=1, keepdims=True), dtype=float)
            place = np.searchsorted(ladder, self.words + random.random(len(self.words)))
            z.append(np.clip(place - self.words.astype(int) * self.topics, 0, self.topics - 1))
        self.assign(np.array(z))

    def assign(self, z: np.ndarray) -> None:
        """Set every token's topic, (C, N), and recount."""
        padded = -(-self.topics // WIDTH) * WIDTH if self.dense else padded_size(self.topics)
        self.z = np.asarray(z, np.uint16, order="F")
        self.n_k = np.array([np.bincount(own, minlength=padded) for own in z], float)
        if self.dense:
            n_dk = np.zeros((len(self.corpus), len(z), padded), np.float32)
            for chain in range(len(z)):
                n_dk[:, chain, : self.topics] = self.doc_counts(chain).toarray()
            self.n_dk = to_lanes(n_dk)
        else:
            self.lists = word_lists(self.words, self.z.T, self.topics, len(self.corpus.vocabulary))

    def sweep(self) -> None:
        alpha, beta = self.alpha.astype(np.float32), self.beta.astype(np.float32)
        if self.dense:
            counts = tables(self.n_k, alpha, self.beta * len(self.corpus.vocabulary))
            state = (self.z.ravel("F"), self.n_dk, counts)
            settings = (self.topics, beta, (0,) * (self.n_k.shape[1] // WIDTH))
            sweep_dense((self.documents, self.starts), state, settings, self.keys, self.sweeps)
            self.n_k += from_lanes(counts.change, self.n_k.shape)
        else:
            own = (self.z.ravel("F"), self.lists, self.n_k)
            sweep_sparse((self.words, self.starts), own, (alpha, beta), self.keys, self.sweeps)
        self.sweeps += 1
        if not self.dense and (self.sweeps % RELIST_EVERY == 0 or self.sweeps in (2, 5, 10, 20)):
            self.assign(self.z)

    def doc_counts(self, chain: int) -> sparse.csr_array:
        """n_dk, (D, K)."""
        return tally(self.documents, self.z[chain], (len(self.corpus), self.topics))

    def word_counts(self, chain: int) -> sparse.csr_array:
        """n_kw transposed, (V, K)."""
        return tally(self.words, self.z[chain], (len(self.corpus.vocabulary), self.topics))

    def log_likelihoods(self, chain: int) -> tuple[float, float]:
        return log_likelihoods(
            self.doc_counts(chain), self.word_counts(chain), self.alpha[chain], self.beta[chain]
        )


def log_likelihoods(
    n_dk: sparse.csr_array, n_wk: sparse.csr_array, alpha: np.ndarray, beta: float
) -> tuple[float, float]:
    """log p(w | z) and log p(z)."""
    v_beta, histogram = beta * n_wk.shape[0], np.bincount(n_wk.data)
    words = (histogram * (gammaln(np.arange(len(histogram)) + beta) - gammaln(beta))).sum()
    words -= (gammaln(n_dk.sum(axis=0) + v_beta) - gammaln(v_beta)).sum()
    topics = (gammaln(n_dk.data + alpha[n_dk.indices]) - gammaln(alpha)[n_dk.indices]).sum()
    topics -= (gammaln(n_dk.sum(axis=1) + alpha.sum()) - gammaln(alpha.sum())).sum()
    return float(words), float(topics)

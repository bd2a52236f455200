"""The many short LDA runs behind core topics, and the numbers of topics that suit a corpus."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from ..cache import Cache
from ..corpus.corpus import Corpus
from ..parallel import Jobs, run_tasks
from .kernels.expected import expected_counts

SWEEPS = 50
LONGEST_PASSAGE = 200  # tokens
# Runs agree far better under priors that are heavier than MALLET's.
ALPHA_PER_TOKEN = 0.2  # the α sum to this share of the mean passage's length
BETA = 0.1
TRACE = 0.3  # smaller expected counts are not kept
MOST_BELIEFS = 80_000_000  # pairs × topics; in a larger corpus each run reads its own sample of documents
BYTES_PER_BELIEF = 6
LINKING = 4  # words in fewer documents hardly link them, and stay out of the runs
DOCUMENTS_PER_LINK = 25  # a small corpus asks for fewer, down to two

TRIED = (2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64)
PASSAGES_PER_TOPIC = 8  # with fewer, topics predict well merely by learning single passages by heart
ALWAYS_TRIED = 6  # up to this K, however small the corpus
HIDDEN = 0.15  # of the tokens, which a trial must predict


class Cell(NamedTuple):
    topics: int
    seed: int


def passages(corpus: Corpus) -> Corpus:
    """The same words, with each long document cut into equal stretches.

    Words that merely share a long speech show who gave it. Words that share a paragraph show a theme.
    """
    tokens, starts = corpus.tokens, []
    for (start, end), distinct in zip(pairwise(tokens.offsets), np.diff(corpus.counts.indptr), strict=True):
        # A document made from word counts has all copies of a word side by side, and no order to cut by.
        in_order = np.count_nonzero(np.diff(tokens.ids[start:end])) >= max(distinct, 1)
        parts = ceil((end - start) / LONGEST_PASSAGE) if in_order else 1
        starts += [start + ceil((end - start) * part / parts) for part in range(parts)]
    return Corpus.numbered(tokens._replace(offsets=np.array([*starts, len(tokens.ids)])), [""] * len(starts))


@lru_cache(maxsize=1)  # every head start of a grid asks for them
def linking_counts(corpus: Corpus) -> tuple[np.ndarray, sparse.csr_array]:
    """Which words link documents, and their counts in each passage."""
    linking = corpus.spread.to_numpy() >= np.clip(len(corpus) // DOCUMENTS_PER_LINK, 2, LINKING)
    return linking, passages(corpus).counts_in(corpus.vocabulary)[:, linking]


def rough_topics(corpus: Corpus, topics: int, seed: int) -> np.ndarray:
    """One run's weight for each word in each topic, (V, K), as a head start for the sampler."""
    linking, counts = linking_counts(corpus)
    weights, cell = np.full((len(linking), topics), 1e-6), Cell(topics, seed)
    if counts.nnz:
        weights[linking] += _fit(_sample(counts, cell), cell)[1]
    return weights


def fit_runs(
    counts: sparse.csr_array, cells: Sequence[Cell], jobs: Jobs, cache: Cache | None
) -> sparse.csr_array:
    """The word counts of all the runs' topics, one run below the other."""
    runs = _each(core_run, counts, cells, "Core topics", jobs, cache)
    shapes = [(cell.topics, counts.shape[1]) for cell in cells]
    blocks = [
        sparse.csr_array((run["data"], run["indices"], run["indptr"]), shape)
        for run, shape in zip(runs, shapes, strict=True)
    ]
    return sparse.vstack(blocks, format="csr")


def try_topic_counts(counts: sparse.csr_array, jobs: Jobs, cache: Cache | None) -> pd.DataFrame:
    """For each K, how much better than word frequencies it predicts hidden tokens, with a standard error.

    The trials take no seed, so that everyone who has the corpus goes on with the same numbers of topics.
    """
    most = max(counts.shape[0] // PASSAGES_PER_TOPIC, ALWAYS_TRIED)
    cells = [Cell(topics, 0) for topics in TRIED if topics <= most]
    trials = _each(core_trial, counts, cells, "Trying numbers of topics", jobs, cache)
    return pd.DataFrame(trials, [cell.topics for cell in cells])


def core_run(counts: sparse.csr_array, cell: Cell) -> dict[str, np.ndarray]:
    n_wk = _fit(_sample(counts, cell), cell)[1]
    kept = sparse.csr_array(np.where(n_wk >= TRACE, n_wk, 0).T)
    return {"data": kept.data, "indices": kept.indices, "indptr": kept.indptr}


def core_trial(counts: sparse.csr_array, cell: Cell) -> dict[str, float]:
    counts = _sample(counts, Cell(TRIED[-1], cell.seed))  # the same documents for every K
    hidden = counts.copy()
    hidden.data = np.random.default_rng(cell.seed).binomial(counts.data, HIDDEN)
    hidden.eliminate_zeros()
    if not hidden.nnz:
        return {"gain": 0.0, "error": 0.0}
    seen = counts - hidden
    theta, n_wk = _fit(seen, cell)
    phi = normalize(n_wk + BETA, "l1", axis=0)
    usual = (seen.sum(axis=0) + BETA) / (seen.sum() + BETA * seen.shape[1])
    documents, words = hidden.nonzero()
    gains = np.repeat(np.log(np.einsum("ik,ik->i", theta[documents], phi[words]) / usual[words]), hidden.data)
    return {"gain": float(gains.mean()), "error": float(gains.std() / np.sqrt(len(gains)))}


def _fit(counts: sparse.csr_array, cell: Cell) -> tuple[np.ndarray, np.ndarray]:
    alpha_sum = ALPHA_PER_TOKEN * max(counts.sum() / counts.shape[0], 1)
    return expected_counts(counts, *cell, alpha_sum=alpha_sum, beta=BETA, sweeps=SWEEPS)


def _sample(counts: sparse.csr_array, cell: Cell) -> sparse.csr_array:
    """The documents in a random order, and as many of them as memory allows."""
    order = np.random.default_rng(cell).permutation(counts.shape[0])
    beliefs = np.cumsum(np.diff(counts.indptr)[order], dtype=np.int64) * cell.topics
    return counts[order[: max(int(np.searchsorted(beliefs, MOST_BELIEFS)), 1)]]


def _each(
    function: Callable[[sparse.csr_array, Cell], Any],
    counts: sparse.csr_array,
    cells: Sequence[Cell],
    description: str,
    jobs: Jobs,
    cache: Cache | None,
) -> list[Any]:
    memory = BYTES_PER_BELIEF * min(counts.nnz * max(cells).topics, MOST_BELIEFS)
    if cache:
        return cache.map(function, counts, cells, jobs=jobs, description=description, task_bytes=memory)
    done = dict(run_tasks(function, counts, cells, jobs=jobs, description=description, task_bytes=memory))
    return [done[index] for index in range(len(cells))]

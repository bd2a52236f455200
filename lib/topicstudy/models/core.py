"""Core topics: fit many runs over seeds and numbers of topics, and keep the topics that come back."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ..cache import Cache
from ..corpus.corpus import Corpus
from ..errors import InputError, suggestion
from ..keys import key_of
from ..parallel import Jobs, run_tasks
from .core_runs import SWEEPS, Cell, fit_runs, linking_counts, try_topic_counts
from .inference import dirichlet_shares
from .model import TopicModel, check_fit
from .pooling import Pool, members, pool

KIND = "core topics"
GRANULARITIES = {"broad": 0.4, "medium": 1.0, "fine": 2.0}  # multiples of the K that suits the corpus
RUNGS = (2 / 3, 5 / 6, 1, 4 / 3)  # the runs take these multiples of that K in turn
RUNS = 128  # in a batch
# A small corpus has few topics, so each close call counts. It gets further batches until none is close.
CHEAP_PAIRS, MOST_BATCHES, SAFE = 50_000, 3, 0.5
SEEDS = 2**32  # the batches of two seeds below this never share a run
RECURRING = 1 / 3  # of the runs; more than one rung has, so that no topic depends on a single K
ENOUGH = 0.98  # of the best gain in prediction; the smallest K that reaches it suits the corpus
CLEAR = 3  # standard errors by which topics must predict better than word frequencies

ALPHA_SUM, BETA = 5.0, 0.005  # the priors of the finished model
TRACE = 0.02  # smaller expected counts are not kept
PAIRS_AT_A_TIME = 50_000
KEPT_RUNS = 32  # the model remembers the documents' shares in this many runs
SHARE_STEPS = 255  # and holds each share in one byte


class NoCoreTopics(InputError):
    """The corpus has no topics that a second researcher would find too."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"There are no core topics: {reason}. The texts may be too few, too short or too much alike."
        )


def fit_core_topics(
    corpus: Corpus,
    *,
    seed: int = 0,
    jobs: Jobs = None,
    granularity: str = "medium",
    cache: Cache | None = None,
) -> TopicModel:
    """The topics that recur in many LDA runs, largest first. Raises NoCoreTopics if there are none.

    granularity: "broad", "medium" or "fine". With a cache, a stopped fit resumes.
    The model's ``details`` give each topic's ``recurrence`` (the share of the runs that had it) and the
    range of K in which it was usual (``fewest_topics``, ``most_topics``). ``uncovered`` is the share of
    the tokens that an average run put into topics unlike any core topic or blend of them.
    """
    check_fit(corpus, 1, seed, 1)
    if not isinstance(granularity, str) or granularity not in GRANULARITIES:
        raise InputError(
            f"granularity cannot be {granularity!r}. {suggestion(str(granularity), GRANULARITIES)}"
        )
    key = key_of(fit_core_topics, corpus.fingerprint, seed, granularity)
    if cache and (model := cache.read("core", key)):
        return model.tied_to(corpus)

    linking, counts = linking_counts(corpus)
    middle = GRANULARITIES[granularity] * _suitable_topics(counts, jobs, cache)
    ladder = [max(round(middle * rung), 2) for rung in RUNGS]
    batches = []
    for batch in range(np.clip(CHEAP_PAIRS // counts.nnz, 1, MOST_BATCHES)):
        first_seed = (int(seed) + batch * SEEDS) * RUNS
        cells = [Cell(ladder[run % len(ladder)], first_seed + run) for run in range(RUNS)]
        batches.append(fit_runs(counts, cells, jobs, cache))
        topics, sizes = sparse.vstack(batches, format="csr"), np.resize(ladder, RUNS * len(batches))
        pooled = pool(topics, np.repeat(np.arange(len(sizes)), sizes), counts, RECURRING)
        if pooled is None:
            raise NoCoreTopics(f"no topic came back in {RECURRING:.0%} of {len(sizes)} runs")
        if pooled.present.mean(axis=1).min() >= SAFE:
            break

    assert pooled is not None
    model = _as_model(corpus, linking, pooled, topics, sizes, jobs)
    settings = {"seed": int(seed), "granularity": granularity, "topic_counts": sorted(set(ladder))}
    model = replace(model, settings=settings | {"topics": model.topics, "runs": len(sizes), "sweeps": SWEEPS})
    return (cache.write("core", key, model) if cache else model).tied_to(corpus)


def run_shares(model: TopicModel) -> Iterator[np.ndarray]:
    """For some of the pooled runs, the share of each document that the run gave to each core topic, (D, K).

    A column is NaN where the run lacked the topic. A model of another kind has no runs.
    """
    if model.kind == KIND:
        for shares, present in zip(model.details["run_shares"], model.details["in_run"], strict=True):
            yield np.where(present, shares / SHARE_STEPS, np.nan)


def _suitable_topics(counts: sparse.csr_array, jobs: Jobs, cache: Cache | None) -> int:
    if not counts.nnz:
        raise NoCoreTopics("the documents have hardly a word in common")
    trials = try_topic_counts(counts, jobs, cache)
    gain = trials["gain"]
    if not (gain > CLEAR * trials["error"]).any():
        raise NoCoreTopics("no number of topics predicts the words clearly better than their frequencies do")
    return int((gain >= ENOUGH * gain.max()).idxmax())


def _as_model(
    corpus: Corpus, linking: np.ndarray, pooled: Pool, topics: sparse.csr_array, sizes: np.ndarray, jobs: Jobs
) -> TopicModel:
    """topics: those of all runs, over the linking words. sizes: each run's number of topics."""
    counts, run = corpus.counts[:, linking], np.repeat(np.arange(len(sizes)), sizes)
    word_weights = _nearer_the_texts(corpus.counts, _all_words(corpus, linking, pooled.word_counts))
    doc_weights = _tokens(corpus.counts, word_weights)
    order = np.argsort(-doc_weights.sum(axis=0), kind="stable")
    present, found = pooled.present[order], len(order)

    shares = np.zeros((KEPT_RUNS, len(corpus), found), np.uint8)
    kept = [topics[run == number] for number in range(KEPT_RUNS)]
    for number, own in run_tasks(_shares_in_run, counts, kept, jobs=jobs, description="Topic shares"):
        shares[number] = np.rint(SHARE_STEPS * own @ members(pooled.group[run == number], found)[order].T)
    of_runs = {"run_shares": shares, "in_run": present[:, :KEPT_RUNS].T}
    return TopicModel(
        kind=KIND,
        vocabulary=corpus.vocabulary,
        ids=corpus.ids,
        word_weights=_without_traces(word_weights[order]),
        doc_weights=_without_traces(doc_weights[:, order]),
        alpha=_alpha(word_weights[order]),
        beta=BETA,
        details=_recurrence(present, sizes) | of_runs | {"uncovered": np.array(pooled.uncovered)},
    )


def _shares_in_run(counts: sparse.csr_array, topics: sparse.csr_array) -> np.ndarray:
    return normalize(_tokens(counts, topics.toarray()), "l1")


def _all_words(corpus: Corpus, linking: np.ndarray, means: np.ndarray) -> np.ndarray:
    """The averaged topics over the whole vocabulary. A rare word follows the documents that it stands in."""
    tokens = _tokens(corpus.counts[:, linking], means)
    weights = np.zeros((len(means), len(linking)), np.float32)
    weights[:, linking] = normalize(means, "l1") * tokens.sum(axis=0)[:, None]
    weights[:, ~linking] = (corpus.counts[:, ~linking].T @ normalize(tokens, "l1")).T
    return weights


def _nearer_the_texts(counts: sparse.csr_array, word_weights: np.ndarray) -> np.ndarray:
    """Half a step of EM, so that words of the topics left out find a place. A whole one costs replication."""
    theta, phi = normalize(_tokens(counts, word_weights), "l1"), normalize(word_weights + BETA, "l1").T.copy()
    documents, words = counts.nonzero()
    blocks = np.array_split(np.arange(len(words)), len(words) // PAIRS_AT_A_TIME + 1)
    chance = np.concatenate([np.einsum("ik,ik->i", theta[documents[b]], phi[words[b]]) for b in blocks])
    surprise = sparse.csr_array((counts.data / np.maximum(chance, 1e-30), (documents, words)), counts.shape)
    return (word_weights + (phi * (surprise.T @ theta)).T) / 2


def _alpha(word_weights: np.ndarray) -> np.ndarray:
    sizes = word_weights.sum(axis=1, dtype=float) + 1
    return ALPHA_SUM * sizes / sizes.sum()


def _tokens(counts: sparse.csr_array, word_weights: np.ndarray) -> np.ndarray:
    """Each document's expected tokens in each of these topics, (D, K)."""
    alpha = _alpha(word_weights)
    table = np.ascontiguousarray(normalize(word_weights + BETA, "l1").T, np.float32)
    theta = dirichlet_shares(counts, table, alpha)
    tokens = theta * (counts.sum(axis=1) + ALPHA_SUM)[:, None] - alpha
    return np.where(tokens >= TRACE, tokens, 0)


def _without_traces(weights: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array(np.where(weights >= TRACE, weights, 0), dtype=np.float32)


def _recurrence(present: np.ndarray, sizes: np.ndarray) -> dict[str, np.ndarray]:
    ladder = np.unique(sizes)
    usual = np.column_stack([present[:, sizes == size].mean(axis=1) >= RECURRING for size in ladder])
    return {
        "recurrence": present.mean(axis=1),
        "fewest_topics": np.array([ladder[rungs].min() for rungs in usual]),
        "most_topics": np.array([ladder[rungs].max() for rungs in usual]),
    }

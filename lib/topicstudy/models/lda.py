"""Latent Dirichlet allocation by exact collapsed Gibbs sampling, with MALLET's defaults."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

import numpy as np

from ..cache import Cache
from ..corpus.corpus import Corpus
from ..errors import InputError, whole_number
from ..keys import key_of
from ..parallel import Jobs, run_tasks, steps, worker_count
from .core_runs import rough_topics
from .kernels.sampler import DENSE_UP_TO, Chains
from .model import TopicModel, check_fit
from .priors import fit_alpha, fit_beta

BURN_IN = 200  # sweeps from a random start before the priors are first optimised
HEAD_START_FROM = 50_000  # tokens
AFTER_HEAD_START = 200  # sweeps
CHAINS_SIDE_BY_SIDE = 8
TRACE_POINTS = 20


@dataclass(frozen=True)
class LdaSettings:
    sweeps: int = 1000
    head_start: bool = False
    alpha_sum: float = 5.0
    beta: float = 0.01
    optimise_every: int = 0

    def __post_init__(self) -> None:
        whole_number("optimise_every", self.optimise_every, 0)
        for name, value in (("alpha_sum", self.alpha_sum), ("beta", self.beta)):
            if not isinstance(value, Real) or not 1e-6 <= value <= 1e6:
                raise InputError(f"{name} must be a number from 1e-6 to 1e6; got {value!r}.")


def sampler_for(corpus: Corpus, sweeps: int | None = None) -> dict[str, Any]:
    """Keywords for ``fit_lda``. Unless ``sweeps`` is given, a large corpus gets a head start and fewer."""
    if sweeps is None and corpus.lengths.sum() > HEAD_START_FROM:
        return {"sweeps": AFTER_HEAD_START, "head_start": True}
    return {"sweeps": sweeps or LdaSettings.sweeps, "head_start": False}


def fit_lda(corpus: Corpus, *, topics: int, seed: int = 0, sweeps: int = 1000, **priors: Any) -> TopicModel:
    """Fit one model.

    priors: ``alpha_sum=5.0`` (shared equally by the topics), ``beta=0.01``, and ``optimise_every=0``
    (refit an asymmetric α and a symmetric β every so many sweeps after the 200th). With ``head_start=True``
    the sampler starts from a quick approximate fit, not from chance, and refits the priors from the start.
    """
    check_fit(corpus, topics, seed, sweeps)
    (model,) = _fit_batch((corpus, LdaSettings(sweeps, **priors)), (int(topics), [int(seed)]))
    return model.tied_to(corpus)


def fit_lda_grid(
    corpus: Corpus,
    *,
    topics: Iterable[int],
    seeds: Iterable[int] = range(10),
    sweeps: int = 1000,
    jobs: Jobs = None,
    cache: Cache | None = None,
    **priors: Any,
) -> list[TopicModel]:
    """One model for each number of topics and each seed, ordered by topics first.

    Each equals ``fit_lda``'s. With a cache, each is kept as it finishes, so a stopped run resumes.
    """
    for name, values in (("topics", topics), ("seeds", seeds)):
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InputError(f"{name} must be a list of whole numbers, such as [10, 20]; got {values!r}.")
    starts = list(seeds)
    cells = [(count, seed) for count in topics for seed in starts]
    return fit_cells(corpus, cells, sweeps=sweeps, jobs=jobs, cache=cache, **priors)


def fit_cells(
    corpus: Corpus,
    cells: Sequence[tuple[int, int]],
    *,
    jobs: Jobs = None,
    cache: Cache | None = None,
    **options: Any,
) -> list[TopicModel]:
    """A model for each (topics, seed). options: ``sweeps`` and the priors of ``fit_lda``."""
    settings = LdaSettings(**options)
    for topics, seed in cells:
        check_fit(corpus, topics, seed, settings.sweeps)
    common = key_of(_fit_batch, corpus.fingerprint, asdict(settings))
    keys = {(int(topics), int(seed)): key_of(common, topics, seed) for topics, seed in cells}
    models = {
        cell: model.tied_to(corpus)
        for cell, key in keys.items()
        if cache and (model := cache.read("lda", key))
    }
    for cell, model in _fit_missing(corpus, [cell for cell in keys if cell not in models], settings, jobs):
        models[cell] = (cache.write("lda", keys[cell], model) if cache else model).tied_to(corpus)
    return [models[cell] for cell in cells]


def _fit_missing(
    corpus: Corpus, cells: Sequence[tuple[int, int]], settings: LdaSettings, jobs: Jobs
) -> Iterator[tuple[tuple[int, int], TopicModel]]:
    """Yield each (topics, seed) with its model, as soon as it is finished."""
    seeds_of: dict[int, list[int]] = {}
    for topics, seed in cells:
        seeds_of.setdefault(topics, []).append(seed)
    side_by_side = int(np.clip(len(cells) // worker_count(jobs), 1, CHAINS_SIDE_BY_SIDE))
    batches = []
    for topics, seeds in sorted(seeds_of.items(), reverse=True):
        while seeds:
            size = 2 ** int(np.log2(min(len(seeds), side_by_side)))  # each size is compiled on its own
            batches.append((topics, seeds[:size]))
            del seeds[:size]
    shared, memory = (corpus.without_texts(), settings), fit_bytes(corpus)
    finished = run_tasks(_fit_batch, shared, batches, jobs=jobs, description="LDA", task_bytes=memory)
    for index, results in finished:
        topics, seeds = batches[index]
        for seed, model in zip(seeds, results, strict=True):
            yield (topics, seed), model


def fit_bytes(corpus: Corpus) -> int:
    """An upper estimate of one task's memory."""
    return 120 * len(corpus.sequence) + 8 * CHAINS_SIDE_BY_SIDE * DENSE_UP_TO * len(corpus)


def _fit_batch(shared: tuple[Corpus, LdaSettings], batch: tuple[int, list[int]]) -> list[TopicModel]:
    (corpus, settings), (topics, seeds) = shared, batch
    chains = Chains(corpus, seeds, np.full(topics, settings.alpha_sum / topics), settings.beta)
    if settings.head_start:
        chains.start_from(rough_topics(corpus, topics, seed) for seed in seeds)
    burn_in = 0 if settings.head_start else BURN_IN
    tokens, every = len(chains.words), max(settings.sweeps // TRACE_POINTS, 25)
    traces: list[list[tuple[float, ...]]] = [[] for _ in seeds]
    for _ in steps("LDA", settings.sweeps):
        chains.sweep()
        sweep = chains.sweeps
        for c, trace in enumerate(traces):
            if settings.optimise_every and sweep > burn_in and sweep % settings.optimise_every == 0:
                chains.alpha[c] = fit_alpha(chains.doc_counts(c), chains.alpha[c])
                chains.beta[c] = fit_beta(chains.word_counts(c), chains.beta[c])
            if sweep % every == 0 or sweep in (10, settings.sweeps):
                of_words, of_topics = chains.log_likelihoods(c)
                trace.append((sweep, (of_words + of_topics) / tokens, of_words))
    return [
        TopicModel(
            kind="LDA",
            vocabulary=corpus.vocabulary,
            ids=corpus.ids,
            word_weights=chains.word_counts(c).T.tocsr(),
            doc_weights=chains.doc_counts(c),
            alpha=chains.alpha[c],
            beta=float(chains.beta[c]),
            log_likelihood=trace[-1][1],
            settings={"topics": topics, "seed": seed} | asdict(settings),
            details=dict(zip(("sweep", "log_likelihood", "log_words"), np.array(trace).T, strict=True)),
        )
        for c, (seed, trace) in enumerate(zip(seeds, traces, strict=True))
    ]

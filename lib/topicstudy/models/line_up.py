"""Fit every model of a comparison from several seeds, in parallel and through the cache."""

import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ..cache import Cache
from ..corpus.corpus import Corpus
from ..parallel import Jobs
from .model import TopicModel

Fitter = Callable[..., TopicModel | dict[str, Any]]  # called as fitter(corpus, seed=…)


class Fit(NamedTuple):
    method: str
    seed: int
    model: Any  # a TopicModel, or the dict of arrays that the fitter returned
    seconds: float


def _fit(corpus: Corpus, task: tuple[Fitter, int]) -> dict[str, Any]:
    fitter, seed = task
    start = time.process_time()
    result = fitter(corpus, seed=seed)
    seconds = time.process_time() - start
    is_model = isinstance(result, TopicModel)
    return (result.to_parts() if isinstance(result, TopicModel) else result) | {"_fit": [is_model, seconds]}


def fit_all(
    fitters: Mapping[str, Fitter], corpus: Corpus, seeds: int, *, cache: Cache, jobs: Jobs = None
) -> list[Fit]:
    """A ``Fit(method, seed, model, seconds)`` for each named fitter and each seed."""
    cells = [(method, seed) for method in fitters for seed in range(seeds)]
    tasks = [(fitters[method], seed) for method, seed in cells]
    found = cache.map(_fit, corpus.without_texts(), tasks, jobs=jobs, description="Fitting", holds_gil=True)
    fits = []
    for cell, parts in zip(cells, map(dict, found), strict=True):
        is_model, seconds = parts.pop("_fit")
        fits.append(Fit(*cell, TopicModel.from_parts(parts).tied_to(corpus) if is_model else parts, seconds))
    return fits

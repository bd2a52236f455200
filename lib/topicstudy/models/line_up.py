"""Fit every model of a comparison from several seeds, in parallel and through the cache."""

import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from numba.core.event import install_timer

from ..cache import Cache
from ..corpus.corpus import Corpus
from ..errors import InputError
from ..parallel import Jobs
from .model import TopicModel

Fitter = Callable[..., TopicModel | dict[str, Any]]  # called as fitter(corpus, seed=…)


class Fit(NamedTuple):
    method: str
    seed: int
    model: Any  # a TopicModel, or the dict of arrays that the fitter returned
    seconds: float  # of the processor, without compiling


def _fit(corpus: Corpus, task: tuple[Fitter, int]) -> dict[str, Any]:
    fitter, seed = task
    compiling: list[float] = []
    start, start_on_clock = time.process_time(), time.perf_counter()
    try:
        with install_timer("numba:compiler_lock", compiling.append):
            result = fitter(corpus, seed=seed)
    except InputError as error:
        return {"_refusal": str(error)}
    fitting = 1 - sum(compiling) / (time.perf_counter() - start_on_clock)
    seconds = fitting * (time.process_time() - start)
    is_model = isinstance(result, TopicModel)
    return (result.to_parts() if isinstance(result, TopicModel) else result) | {"_fit": [is_model, seconds]}


def fit_all(
    fitters: Mapping[str, Fitter],
    corpus: Corpus,
    seeds: int,
    *,
    refused: Callable[[str, str], None],
    cache: Cache,
    jobs: Jobs = None,
) -> list[Fit]:
    """A ``Fit(method, seed, model, seconds)`` for each named fitter and each seed.

    refused: is given the name of a fitter that cannot work on this corpus, and its reason.
    """
    cells = [(method, seed) for method in fitters for seed in range(seeds)]
    tasks = [(fitters[method], seed) for method, seed in cells]
    found = cache.map(_fit, corpus.without_texts(), tasks, jobs=jobs, description="Fitting", holds_gil=True)
    fits = []
    for cell, parts in zip(cells, map(dict, found), strict=True):
        if "_refusal" in parts:
            refused(cell[0], parts["_refusal"])
            continue
        is_model, seconds = parts.pop("_fit")
        fits.append(Fit(*cell, TopicModel.from_parts(parts).tied_to(corpus) if is_model else parts, seconds))
    return fits

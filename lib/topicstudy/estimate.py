"""How long a run will take on this machine, from the work that its notebooks announce."""

from collections.abc import Sequence
from timeit import repeat
from typing import NamedTuple

import numpy as np

from .corpus.corpus import Corpus
from .models.embeddings import has_bfloat16
from .models.lda import fit_bytes
from .parallel import Jobs, worker_count

# Seconds of one core, on a machine that takes PROBE seconds for the probe below.
PROBE = 1.35e-3
PER_DRAW = 28e-9
PER_QUICKLY_FITTED_PAIR, MOST_PAIRS = 1.9e-6, 1_500_000
PER_EMBEDDED_WORD, WITHOUT_BFLOAT16 = 6.8e-4, 2.4
PER_CLUSTERED_DOCUMENT = 0.02
PER_COMPARED_TOKEN = 1.3e-3  # all models, one seed
# These go no faster with more cores.
PER_NOTEBOOK, PER_TOKEN = 28, 1e-5

BYTES_OF_LIBRARIES, BYTES_OF_LANGUAGE_MODEL = 0.8e9, 1.7e9
BYTES_PER_TOKEN, BYTES_PER_WORKER, BYTES_PER_SHARE = 300, 2e8, 18


class Effort(NamedTuple):
    """The work that a notebook has before it, for the estimate that a run starts with."""

    draws: float = 0
    quick_fits: float = 0  # runs for core topics, and head starts
    embedded_words: float = 0
    clustered: float = 0
    compared_tokens: float = 0
    shares: float = 0  # documents × topics of its largest model


def _slowness() -> float:
    """Shuffling is plain arithmetic and memory access, like most of the work."""
    numbers, random = np.arange(100_000), np.random.default_rng(0)
    return float(np.median(repeat(lambda: random.shuffle(numbers), number=1, repeat=100))) / PROBE


def in_words(efforts: Sequence[Effort], notebooks: int, corpus: Corpus, jobs: Jobs) -> str:
    total, tokens = Effort(*map(sum, zip(Effort(), *efforts, strict=True))), len(corpus.sequence)
    shared = (
        total.draws * PER_DRAW
        + total.quick_fits * min(corpus.counts.nnz, MOST_PAIRS) * PER_QUICKLY_FITTED_PAIR
        + total.embedded_words * PER_EMBEDDED_WORD * (1 if has_bfloat16() else WITHOUT_BFLOAT16)
        + total.clustered * PER_CLUSTERED_DOCUMENT
        + total.compared_tokens * PER_COMPARED_TOKEN
    )
    cores = worker_count(jobs, fit_bytes(corpus))
    seconds = _slowness() * (shared / cores + notebooks * (PER_NOTEBOOK + tokens * PER_TOKEN))

    fitting = cores * fit_bytes(corpus) + total.shares * BYTES_PER_SHARE
    embedding = BYTES_OF_LANGUAGE_MODEL if total.embedded_words or total.clustered else 0
    memory = (
        BYTES_OF_LIBRARIES + tokens * BYTES_PER_TOKEN + cores * BYTES_PER_WORKER + max(fitting, embedding)
    )
    return (
        f"Expect about {max(seconds / 60, 1):.0f} minute(s) on {cores} core(s)"
        f" and {memory / 1e9:.1f} GB of memory; less time where results are cached."
    )

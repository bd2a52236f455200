"""How long a run will take, from the work that its notebooks announce."""

from collections.abc import Sequence
from typing import NamedTuple

from .corpus.corpus import Corpus
from .models.lda import fit_bytes
from .parallel import Jobs, worker_count

# Measured on a CPU without AVX-512 or bfloat16; one with them takes about two thirds as long.
SECONDS_PER_DRAW = 35e-9
SECONDS_PER_EMBEDDED_WORD = 1.1e-3
SECONDS_PER_COMPARED_TOKEN = 1.5e-3  # all models, one seed
SECONDS_PER_NOTEBOOK = 40
BYTES_OF_LIBRARIES = 1.5e9
BYTES_PER_SHARE = 18


class Effort(NamedTuple):
    """The work that a notebook has before it, for the estimate that a run starts with."""

    draws: float = 0
    embedded_words: float = 0
    compared_tokens: float = 0
    shares: float = 0  # documents × topics of its largest model


def in_words(efforts: Sequence[Effort], corpus: Corpus, jobs: Jobs) -> str:
    work = sum(
        one.draws * SECONDS_PER_DRAW
        + one.embedded_words * SECONDS_PER_EMBEDDED_WORD
        + one.compared_tokens * SECONDS_PER_COMPARED_TOKEN
        for one in efforts
    )
    cores = worker_count(jobs, fit_bytes(corpus))
    minutes = (work / cores + SECONDS_PER_NOTEBOOK * len(efforts)) / 60
    shares = BYTES_PER_SHARE * max((one.shares for one in efforts), default=0)
    fits = cores * (3e8 + fit_bytes(corpus))
    gigabytes = (BYTES_OF_LIBRARIES + 300 * len(corpus.sequence) + fits + shares) / 1e9
    return (
        f"Expect about {max(minutes, 2):.0f} minutes on {cores} core(s) and {gigabytes:.1f} GB of memory;"
        " less time where results are cached."
    )

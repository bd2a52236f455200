"""Time and peak memory at ten times the usual size, each job in a process of its own, on invented text."""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import topicstudy as ts
from common import Rows, timed
from topicstudy.corpus.corpus import Corpus
from topicstudy.corpus.text import Tokens


def invented(documents: int, length: int, words: int = 190_000, seed: int = 0) -> Corpus:
    """Word frequencies follow Zipf's law."""
    random = np.random.default_rng(seed)
    ids = np.concatenate([(words ** random.random(length)).astype(np.int32) - 1 for _ in range(documents)])
    return Corpus.numbered(
        Tokens([f"w{w}" for w in range(words)], ids, np.arange(documents + 1) * length), [""] * documents
    )


def dbcv() -> Callable[[], Any]:
    points, labels = np.random.default_rng(0).normal(size=(40_000, 5)), np.arange(40_000) % 2
    return lambda: ts.dbcv(points + 8 * labels[:, None], labels)


def coherence() -> Callable[[], Any]:
    reference = invented(100_000, 350)
    topics = [words[:10] for words in invented(3150, 20, seed=1).tokens.as_lists()]
    return lambda: ts.coherence(topics, reference)


def lda() -> Callable[[], Any]:
    corpus = invented(100_000, 350)
    return lambda: ts.fit_lda(corpus, topics=100, sweeps=3)


def ranking() -> Callable[[], Any]:
    from topicstudy.measures.ranking import by_bm25, by_likelihood, by_topics, ranks

    corpus, questions = invented(100_000, 60), invented(10_000, 6, seed=1)
    model = ts.fit_lda(corpus, topics=40, sweeps=3)
    rankers = (by_topics(model), by_bm25(corpus), by_likelihood(corpus, 100, model, 0.3))
    return lambda: [ranks(ranker, questions, np.arange(10_000), len(corpus)) for ranker in rankers]


JOBS = {
    "dbcv": "DBCV of two clusters of 20,000 points",
    "coherence": "NPMI of 3,150 topics; 35 million tokens, 190,000 words",
    "lda": "LDA, K=100, set-up and three sweeps; 100,000 documents, 35 million tokens",
    "ranking": "Ranking 100,000 documents for 10,000 questions by LDA, BM25 and the mixed ranker",
}


def scale() -> Rows:
    return [
        {"job": job} | json.loads(subprocess.check_output([sys.executable, __file__, name]))
        for name, job in JOBS.items()
    ]


if __name__ == "__main__":
    seconds, _ = timed(globals()[sys.argv[1]]())
    peak = next(
        line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM")
    )
    print(json.dumps({"seconds": seconds, "peak MB": int(peak.split()[1]) // 1000}))

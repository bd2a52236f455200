"""Time and peak memory at the usual size and at ten times that, each job in a process of its own."""

import itertools
import json
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import topicstudy as ts
from common import ROOT, Rows, timed
from topicstudy.corpus.corpus import Corpus
from topicstudy.corpus.text import Tokens

USUAL = 10_000  # documents
WORDS = ["".join(letters) for letters in itertools.product("bcdfghklmnprstvwzaeio", repeat=4)][:190_000]

Job = Callable[[], Any]


def invented(documents: int, length: int = 350, seed: int = 0) -> Corpus:
    """Word frequencies follow Zipf's law."""
    random = np.random.default_rng(seed)
    ids = [(len(WORDS) ** random.random(length)).astype(np.int32) - 1 for _ in range(documents)]
    tokens = Tokens(WORDS, np.concatenate(ids), np.arange(documents + 1) * length)
    return Corpus.numbered(tokens, [""] * documents)


def crowds(size: int, dimensions: int) -> np.ndarray:
    random = np.random.default_rng(0)
    centres = random.normal(size=(50, dimensions)).astype(np.float32)
    return 4 * centres[random.integers(50, size=size)] + random.standard_normal((size, dimensions), "f")


def reading(size: int) -> Job:
    path = ROOT / "build" / "benchmarks" / "invented.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame({"text": map(" ".join, invented(size).tokens.as_lists())}).to_csv(path)
    return partial(ts.read_corpus, path, language="en")


def dense_lda(size: int) -> Job:
    return partial(ts.fit_lda_grid, invented(size), topics=[20], seeds=range(4), sweeps=3, jobs=1)


def sparse_lda(size: int) -> Job:
    return partial(ts.fit_lda, invented(size), topics=100, sweeps=3)


def hdp(size: int) -> Job:
    return partial(ts.fit_hdp, invented(size), sweeps=2)


def ctm(size: int) -> Job:
    return partial(ts.fit_ctm, invented(size), topics=20, sweeps=1, iterations=1)


def gaussian_lda(size: int) -> Job:
    corpus = invented(size)
    return partial(
        ts.fit_gaussian_lda, corpus, topics=20, sweeps=2, vectors=crowds(len(corpus.vocabulary), 50)
    )


def perplexity(size: int) -> Job:
    return partial(
        ts.perplexity, ts.fit_lda(invented(size), topics=100, sweeps=1), invented(size // 10, seed=1)
    )


def coherence(size: int) -> Job:
    topics = [words[:10] for words in invented(3150, 20, seed=1).tokens.as_lists()]
    return partial(ts.coherence, topics, invented(size))


def viewer(size: int) -> Job:
    corpus = invented(size)
    model = ts.fit_lda(corpus, topics=100, sweeps=3)
    return partial(ts.write_viewer, model, corpus, ROOT / "build" / "benchmarks" / "viewer.html")


def umap(size: int) -> Job:
    from topicstudy.models.clusters import Neighbours, Space, fit_umap

    def one_map(embeddings: np.ndarray) -> Any:
        return fit_umap(Neighbours(embeddings, 15), Space(15, 5, 0))

    one_map(crowds(200, 384))  # UMAP compiles in every process
    return partial(one_map, crowds(size, 384))


def search(size: int) -> Job:
    from topicstudy.measures.cluster_search import search_points
    from topicstudy.models.clusters import Cut

    sizes = np.geomspace(size / 200, size / 20, 6).round().astype(int).tolist()
    cuts = [Cut(*cut) for cut in itertools.product(sizes, [1, 5, 10, 20], ["eom", "leaf"])]
    return partial(search_points, crowds(size, 5), cuts)


def dbcv(size: int) -> Job:
    labels = np.arange(size * 2 // 5) % 2
    return partial(
        ts.dbcv, np.random.default_rng(0).normal(size=(len(labels), 5)) + 8 * labels[:, None], labels
    )


def ranking(size: int) -> Job:
    from topicstudy.measures.ranking import by_bm25, by_likelihood, by_topics, ranks

    corpus, questions = invented(size, 60), invented(10_000, 6, seed=1)
    model = ts.fit_lda(corpus, topics=40, sweeps=3)
    rankers = (by_topics(model), by_bm25(corpus), by_likelihood(corpus, 100, model, 0.3))
    return lambda: [ranks(ranker, questions, np.arange(10_000), len(corpus)) for ranker in rankers]


JOBS = {
    reading: "Reading and lemmatising a CSV file",
    dense_lda: "LDA, K=20, four seeds, three sweeps",
    sparse_lda: "LDA, K=100, three sweeps",
    hdp: "HDP, two sweeps",
    ctm: "CTM, K=20, one round",
    gaussian_lda: "Gaussian LDA, K=20, two sweeps",
    perplexity: "Perplexity of a further tenth, K=100",
    coherence: "NPMI of 3,150 topics",
    viewer: "The viewer, K=100",
    umap: "Neighbours and one UMAP map, 384 dimensions",
    search: "48 HDBSCAN cells with DBCV",
    dbcv: "DBCV of two clusters of 2,000 or 20,000 points",
    ranking: "Ranking documents of 60 tokens for 10,000 questions by LDA, BM25 and the mixed ranker",
}


def scale() -> Rows:
    def measure(job: Callable[[int], Job], size: int) -> list[float]:
        return json.loads(subprocess.check_output([sys.executable, __file__, job.__name__, str(size)]))

    columns = ["job", "seconds, usual", "MB, usual", "seconds, tenfold", "MB, tenfold"]
    rows = ([about, *measure(job, USUAL), *measure(job, 10 * USUAL)] for job, about in JOBS.items())
    return [dict(zip(columns, row, strict=True)) for row in rows]


if __name__ == "__main__":
    seconds, _ = timed(globals()[sys.argv[1]](int(sys.argv[2])))
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    print(json.dumps([seconds, int(status["VmHWM"].split()[0]) // 1000]))

"""Coherence, the cluster search and embedding beside their peers."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.datasets import make_blobs
from threadpoolctl import threadpool_limits

import topicstudy as ts
from common import STUDY, Rows, corpus, timed
from lda import PAPER_GRID
from topicstudy.measures.cluster_search import search_points
from topicstudy.measures.coherence import coverage
from topicstudy.models.clusters import Cut, by_size
from topicstudy.models.embeddings import DEFAULT_MODEL, cut_into_pieces, encode_pieces, load_encoder


def _row(stage: str, peer: str, ours: float, theirs: float, quality: str) -> dict[str, Any]:
    return {
        "stage": stage,
        "peer": peer,
        "ours": ours,
        "theirs": theirs,
        "speed-up": theirs / ours,
        "same result?": quality,
    }


def coherence() -> Rows:
    import topica

    news = corpus("10kGNAD")
    reference = STUDY.reference(news)
    models = STUDY.lda(news, [(k, 0) for k in PAPER_GRID])
    topics = [words for model in models for words in model.top_words(10)]
    built = topica.Corpus.from_documents(list(reference.tokens.as_lists()))
    ts.coherence(topics[:1], reference)
    ours, scores = timed(ts.coherence, topics, reference)
    theirs, expected = timed(topica.coherence, topics, built, coherence_type="c_npmi")
    gap = np.abs(scores - expected)[coverage(topics, reference) == 1].max()
    return [
        _row(
            f"NPMI of {len(topics):,} topics in 7 million tokens",
            "topica",
            ours,
            theirs,
            f"within {gap:.0e} where all words are known",
        )
    ]


def clusters() -> Rows:
    from DBCV import DBCV_score
    from hdbscan import HDBSCAN, validity_index

    random = np.random.default_rng(0)
    sizes = random.multinomial(9500, random.dirichlet(np.full(30, 2)))
    points = np.r_[
        make_blobs(sizes, 5, cluster_std=random.uniform(0.4, 1.6, 30), random_state=0)[0],
        random.uniform(-10, 10, (500, 5)),
    ]
    cuts = [
        Cut(*cut) for cut in itertools.product([10, 20, 40, 80, 150, 300], [1, 5, 10, 20], ["eom", "leaf"])
    ]
    search_points(points[:500], cuts[:1])
    ours, found = timed(search_points, points, cuts)
    fitting, labels = timed(
        lambda: [
            HDBSCAN(*cut[:2], cluster_selection_method=cut.method, core_dist_n_jobs=1).fit_predict(points)
            for cut in cuts
        ]
    )
    same = sum(np.array_equal(by_size(a), b) for a, b in zip(labels, found["labels"], strict=True))
    scorers: dict[str, Callable[..., Any]] = {"dbcv-revisit": DBCV_score, "validity_index": validity_index}
    rows = []
    for name, scorer in scorers.items():
        scoring, scores = timed(lambda scorer=scorer: [scorer(points, own) for own in labels])
        quality = (
            f"{same} of 48 clusterings equal; DBCV within"
            f" {np.abs(np.array(scores) - found['dbcv']).max():.0e}"
        )
        rows.append(
            _row("48 cells, 10,000 points in 5-D", f"hdbscan + {name}", ours, fitting + scoring, quality)
        )
    return rows


def embedding() -> Rows:
    from sentence_transformers import SentenceTransformer

    with threadpool_limits(2):
        encoder, default = load_encoder(DEFAULT_MODEL), SentenceTransformer(DEFAULT_MODEL)
        pieces = [piece for _, piece, _ in cut_into_pieces(corpus("10kGNAD").texts[:50], encoder)]
        encoder.encode(pieces[:8]), default.encode(pieces[:8])
        (ours, a), (theirs, b) = timed(encode_pieces, pieces, encoder), timed(default.encode, pieces)
    cosine = ((a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)).min()
    return [
        _row(
            f"Embedding {len(pieces)} pieces, two threads",
            "sentence-transformers",
            ours,
            theirs,
            f"cosine at least {cosine:.4f}",
        )
    ]


def stages() -> Rows:
    return coherence() + clusters() + embedding()

"""The models of the comparison: how each is fitted, and how it ranks documents."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata
from sklearn.cluster import KMeans

from ..corpus.corpus import Corpus
from ..measures.ranking import Ranker, by_cosine, by_topics
from ..models.ctm import fit_ctm
from ..models.exchange import fit_gensim_hdp, fit_gensim_lda
from ..models.gaussian_lda import fit_gaussian_lda
from ..models.hdp import fit_hdp
from ..models.lda import fit_lda
from ..models.model import TopicModel
from ..models.vectors import doc2vec_encoder, fit_doc2vec
from ..storage import file_stamp
from .study import Study


class Contender(NamedTuple):
    family: str
    topics: int | None = None
    sweeps: int | None = None
    vectors: Path | None = None

    @property
    def name(self) -> str:
        return self.family if self.topics is None else f"{self.family}, K={self.topics}"


class Fit(NamedTuple):
    contender: Contender
    seed: int
    key: list[Any]
    parts: dict[str, Any]

    def model(self, corpus: Corpus) -> TopicModel | None:
        """None for Doc2Vec, which has no topics."""
        return TopicModel.from_parts(self.parts).tied_to(corpus) if "about" in self.parts else None


def line_up(lda_topics: Sequence[int], sweeps: int, vectors: Path | None = None) -> list[Contender]:
    """LDA at every K. The other models that need a K get the one nearest to the report's 20; CTM also 40."""
    near_20, near_40 = (min(lda_topics, key=lambda count: abs(count - best)) for best in (20, 40))
    return [
        *(Contender("LDA", count, sweeps) for count in sorted(set(lda_topics))),
        Contender("HDP", sweeps=-(-sweeps // 2)),
        *(Contender("CTM", count) for count in sorted({near_20, near_40})),
        Contender("Gaussian LDA", near_20, vectors=vectors),
        Contender("gensim LDA", near_20),
        Contender("gensim HDP"),
        Contender("Doc2Vec DM"),
        Contender("Doc2Vec DBOW"),
        Contender("Doc2Vec DBOW + clusters", near_20),
    ]


def _fit(corpus: Corpus, task: tuple[Contender, int]) -> dict[str, Any]:
    contender, seed = task
    functions: dict[str, Any] = {
        "LDA": fit_lda,
        "HDP": fit_hdp,
        "CTM": fit_ctm,
        "Gaussian LDA": fit_gaussian_lda,
        "gensim LDA": fit_gensim_lda,
        "gensim HDP": fit_gensim_hdp,
    }
    start = time.process_time()
    if contender.family in functions:
        options = {name: value for name, value in contender._asdict().items() if value and name != "family"}
        parts = functions[contender.family](corpus, seed=seed, **options).to_parts()
    else:
        parts = fit_doc2vec(corpus, memory=contender.family.endswith("DM"), seed=seed)
    return parts | {"seconds": time.process_time() - start}


def fit_all(study: Study, corpus: Corpus, contenders: Sequence[Contender], seeds: int) -> list[Fit]:
    def trained(contender: Contender) -> Contender:  # the clusters are laid over DBOW's vectors afterwards
        return Contender("Doc2Vec DBOW") if contender.family.endswith("clusters") else contender

    tasks = list(
        dict.fromkeys((trained(contender), seed) for contender in contenders for seed in range(seeds))
    )
    keys = [[corpus.fingerprint, c[:3], seed, c.vectors and file_stamp(c.vectors)] for c, seed in tasks]
    parts = study.cache.map(
        "fits",
        keys,
        _fit,
        corpus.without_texts(),
        tasks,
        jobs=study.jobs,
        description="Fitting",
        holds_gil=True,
    )
    found = dict(zip(tasks, zip(keys, parts, strict=True), strict=True))
    return [
        Fit(contender, seed, *found[trained(contender), seed])
        for contender in contenders
        for seed in range(seeds)
    ]


def ranker_of(fit: Fit, corpus: Corpus) -> Ranker:
    if model := fit.model(corpus):
        return by_topics(model)
    vectors, encode = fit.parts["documents"], doc2vec_encoder(corpus, fit.parts)
    if fit.contender.topics is None:
        return by_cosine(vectors, encode)

    # The report does not describe its clustering. Our reading: k-means on the vectors; a searcher opens the
    # clusters in order of their centres' nearness to the question, and each cluster's documents likewise.
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    clusters = KMeans(min(fit.contender.topics, len(units)), n_init=3, random_state=fit.seed).fit(units)
    cosines = by_cosine(np.vstack([units, clusters.cluster_centers_]), encode)

    def score(questions: Corpus) -> np.ndarray:
        documents, centres = np.split(cosines(questions), [len(units)], axis=1)
        return 3 * rankdata(centres, axis=1)[:, clusters.labels_] + documents

    return score

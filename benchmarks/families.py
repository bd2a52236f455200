"""Each model family beside its peers on SQuAD dev: fit time, inference time and mean rank."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import tomotopy
import topica

import topicstudy as ts
from common import STUDY, Rows, timed
from lda import fit_tomotopy, fit_topica, trained
from topicstudy.corpus.questions import Collection
from topicstudy.measures.ranking import by_cosine, by_topics, ranks
from topicstudy.models.vectors import word_vectors

GAUSSIAN_SWEEPS = 10


@cache
def squad() -> Collection:
    STUDY.read()
    return STUDY.collection("squad-dev")


def shares(model: Any, questions: Any) -> np.ndarray:
    """Each library's own inference, at its default effort."""
    if isinstance(model, ts.TopicModel):
        return model.infer(questions)
    known = set(squad().corpus.vocabulary)
    lists = [[word for word in words if word in known] for words in questions.tokens.as_lists()]
    asked = [words for words in lists if words]
    if hasattr(model, "make_doc"):
        found = np.array(model.infer([model.make_doc(words) for words in asked], workers=1)[0])
    else:
        found = np.asarray(model.transform(asked))
    result = np.zeros((len(lists), found.shape[1]))
    result[[bool(words) for words in lists]] = np.nan_to_num(found)
    return result


def mean_rank(model: Any) -> float:
    asked = squad().part(np.arange(len(squad().answers)) % 10 == 3)
    if isinstance(model, ts.TopicModel):
        ranker = by_topics(model)
    else:
        documents = (
            [doc.get_topic_dist() for doc in model.docs] if hasattr(model, "docs") else model.doc_topic
        )
        ranker = by_cosine(np.array(documents), lambda questions: shares(model, questions))
    return float(ranks(ranker, asked.questions, asked.answers, len(asked.corpus)).mean())


def _fitted(model: Any, *arguments: Any, **options: Any) -> Any:
    model.fit(*arguments, **options)
    return model


def families() -> Rows:
    texts = squad().corpus
    documents, vectors = list(texts.tokens.as_lists()), word_vectors(texts)
    vectors = (vectors - vectors.mean(axis=0)) / vectors.std()  # on unit vectors topica collapses
    fits: dict[tuple[str, str], Callable[[], Any]] = {}
    for k in (20, 40):
        fits[f"LDA, K={k}", "ours"] = lambda k=k: ts.fit_lda(texts, topics=k, sweeps=500)
        fits[f"LDA, K={k}", "tomotopy"] = lambda k=k: fit_tomotopy(documents, k, 500)
        fits[f"LDA, K={k}", "topica"] = lambda k=k: fit_topica(documents, k, 500)
    fits |= {
        ("HDP", "ours"): lambda: ts.fit_hdp(texts),
        ("HDP", "tomotopy"): lambda: trained(tomotopy.HDPModel(seed=1), documents, 500),
        ("HDP", "topica"): lambda: _fitted(topica.HDP(), documents, keep_theta_draws=False),
        ("CTM, K=20", "ours"): lambda: ts.fit_ctm(texts, topics=20),
        ("CTM, K=20", "tomotopy"): lambda: trained(tomotopy.CTModel(k=20, seed=1), documents, 201),
        ("CTM, K=20", "topica"): lambda: _fitted(topica.CTM(20), documents, num_threads=1),
        ("Gaussian LDA, K=20", "ours"): lambda: ts.fit_gaussian_lda(
            texts, topics=20, sweeps=GAUSSIAN_SWEEPS, vectors=vectors
        ),
        ("Gaussian LDA, K=20", "topica"): lambda: _fitted(
            topica.GaussianLDA(20), documents, vectors, texts.vocabulary, iters=GAUSSIAN_SWEEPS
        ),
    }
    few = texts.subset(range(20))  # compiles the kernels outside the timings
    for model in (
        ts.fit_hdp(few, sweeps=2),
        ts.fit_ctm(few, topics=20),
        ts.fit_lda(few, topics=40),
        ts.fit_gaussian_lda(few, topics=2, sweeps=1, vectors=vectors),
    ):
        model.infer(few)
    rows = []
    for (family, library), fit in fits.items():
        seconds, model = timed(fit)
        inference = timed(shares, model, squad().questions)[0] if family.startswith("LDA") else ""
        rows.append(
            {
                "model": family,
                "library": library,
                "fit": seconds,
                "mean rank": mean_rank(model),
                "inferring 10,570 questions": inference,
            }
        )
        print(rows[-1], flush=True)
    return rows

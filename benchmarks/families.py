"""Each model family beside its peers on SQuAD dev and German XQuAD: fit time and mean rank."""

import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import tomotopy
import topica
from gensim.models import HdpModel

import topicstudy as ts
from common import STUDY, Rows
from lda import fit_tomotopy, fit_topica, trained
from topicstudy.corpus.questions import Collection
from topicstudy.measures.ranking import by_cosine, by_topics, ranks
from topicstudy.models.exchange import bags
from topicstudy.models.vectors import word_vectors

COLLECTIONS = {"squad-dev": 10, "xquad-de": 1}  # one reported question in so many is asked
GAUSSIAN_SWEEPS = 10  # topica's default of 100 would take six minutes a seed
Fitters = dict[tuple[str, str], Callable[..., Any]]  # by family and library; each takes the seed


@cache
def collection(name: str) -> Collection:
    STUDY.read()
    return STUDY.collection(name)


def shares(model: Any, known: set[str], questions: ts.Corpus) -> np.ndarray:
    """A peer's own inference, at its default effort."""
    lists = [[word for word in words if word in known] for words in questions.tokens.as_lists()]
    asked = [words for words in lists if words]
    if hasattr(model, "make_doc"):
        found = np.array(model.infer([model.make_doc(words) for words in asked], workers=1)[0])
    else:
        found = np.asarray(model.transform(asked))
    result = np.zeros((len(lists), found.shape[1]))
    result[[bool(words) for words in lists]] = np.nan_to_num(found)
    return result


def mean_rank(model: Any, name: str) -> float:
    """On questions that took no part in choosing any setting."""
    reported = collection(name).split()[1]
    asked = reported.part(np.arange(len(reported.answers)) % COLLECTIONS[name] == 0)
    if isinstance(model, ts.TopicModel):
        ranker = by_topics(model)
    else:
        documents = (
            [doc.get_topic_dist() for doc in model.docs] if hasattr(model, "docs") else model.doc_topic
        )
        ranker = by_cosine(np.array(documents), partial(shares, model, set(asked.corpus.vocabulary)))
    return float(ranks(ranker, asked.questions, asked.answers, len(asked.corpus)).mean())


def _fitted(model: Any, *arguments: Any, **options: Any) -> Any:
    model.fit(*arguments, **options)
    return model


def _gensim_hdp(texts: ts.Corpus, seed: int) -> ts.TopicModel:
    """As in the third notebook."""
    batch = {"chunksize": len(texts), "max_chunks": 5, "kappa": 0.6, "tau": 1}
    words = dict(enumerate(texts.vocabulary))
    return ts.from_gensim(HdpModel(bags(texts), words, random_state=seed, **batch), texts)


def fitters(texts: ts.Corpus) -> Fitters:
    documents, vectors = list(texts.tokens.as_lists()), np.nan_to_num(word_vectors(texts))
    vectors = (vectors - vectors.mean(axis=0)) / vectors.std()  # on unit vectors topica collapses
    gaussian = partial(ts.fit_gaussian_lda, texts, topics=20, vectors=vectors)
    return {
        ("LDA, K=20", "ours"): partial(ts.fit_lda, texts, topics=20, sweeps=500),
        ("LDA, K=20", "tomotopy"): partial(fit_tomotopy, documents, 20, 500),
        ("LDA, K=20", "topica"): partial(fit_topica, documents, 20, 500),
        ("HDP", "ours"): partial(ts.fit_hdp, texts),
        ("HDP", "tomotopy"): lambda seed: trained(tomotopy.HDPModel(seed=seed), documents, 500),
        ("HDP", "topica"): lambda seed: _fitted(topica.HDP(seed=seed), documents, keep_theta_draws=False),
        ("HDP", "gensim"): partial(_gensim_hdp, texts),
        ("CTM, K=20", "ours"): partial(ts.fit_ctm, texts, topics=20),
        ("CTM, K=20", "tomotopy"): lambda seed: trained(tomotopy.CTModel(k=20, seed=seed), documents, 201),
        ("CTM, K=20", "topica"): lambda seed: _fitted(topica.CTM(20, seed=seed), documents, num_threads=1),
        ("Gaussian LDA, K=20", "ours"): partial(gaussian, sweeps=GAUSSIAN_SWEEPS),
        ("Gaussian LDA, K=20", "topica"): lambda seed: _fitted(
            topica.GaussianLDA(20, seed=seed), documents, vectors, texts.vocabulary, iters=GAUSSIAN_SWEEPS
        ),
    }


def measure(name: str, fit: Callable[..., Any], seed: int) -> tuple[float, float]:
    """Processor seconds and mean rank."""
    start = time.process_time()
    model = fit(seed=seed)
    return time.process_time() - start, mean_rank(model, name)


def _table(seeds: range) -> Rows:
    for (_, library), fit in fitters(collection("xquad-de").corpus.subset(range(20))).items():
        if library == "ours":
            fit(seed=0)  # compiles the kernels outside the timings
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    for name in COLLECTIONS:
        texts = collection(name).corpus
        for (family, library), fit in fitters(texts).items():
            seconds, rank = np.mean([measure(name, fit, seed) for seed in seeds], axis=0)
            row = rows.setdefault((family, library), {"model": family, "library": library})
            row |= {f"{texts.name}: fit": seconds, f"{texts.name}: mean rank": rank}
            print(row, flush=True)
    return list(rows.values())


def families() -> Rows:
    """Fit times, of one seed."""
    return [{name: cell for name, cell in row.items() if "rank" not in name} for row in _table(range(1, 2))]


def family_ranks() -> Rows:
    """Mean ranks over three seeds. It takes about a quarter of an hour."""
    return [{name: cell for name, cell in row.items() if ": fit" not in name} for row in _table(range(1, 4))]

"""The parts of a real BERTopic object for a chosen clustering, and any fitted BERTopic as a TopicModel."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from ..corpus.corpus import Corpus
from ..errors import InputError
from . import word_space
from .clusters import Neighbours, Space, cluster_model, fit_umap, load_umap
from .embeddings import embed
from .model import TopicModel

load_umap()
with warnings.catch_warnings():  # importing BERTopic would silence warnings for the whole process
    from bertopic import BERTopic
    from bertopic.backend import BaseEmbedder


class DocumentEmbedder(BaseEmbedder):
    """Embeds new texts as the corpus was embedded, and loads the model only then."""

    def __init__(self, model: str | Path, whole: bool) -> None:
        super().__init__()
        self._hf_model, self.whole = str(model), whole  # BERTopic.save records this name

    def embed(self, documents: list[str], verbose: bool = False) -> np.ndarray:
        return embed(list(documents), model=self._hf_model, whole=self.whole)


class WordEmbedder(BaseEmbedder):
    """Embeds new texts by their words, as the corpus was."""

    def __init__(self, space: dict[str, Any], corpus: Corpus) -> None:
        super().__init__()
        self.space, self.like = space, _without_documents(corpus)

    def embed(self, documents: list[str], verbose: bool = False) -> np.ndarray:
        return word_space.embed(self.like.prepare(documents), self.space)


def _without_documents(corpus: Corpus) -> Corpus:
    return replace(corpus.subset([]), vocabulary=[], summary="")


@dataclass
class Lemmatiser:
    like: Corpus

    def __call__(self, text: str) -> list[str]:
        return next(iter(self.like.prepare([text]).tokens.as_lists()))


@dataclass
class Placed:
    """Stands in for UMAP, so that HDBSCAN sees the very points that were searched."""

    points: np.ndarray
    space: Space

    def fit_transform(self, embeddings: np.ndarray, y: object = None) -> np.ndarray:
        self.embeddings = embeddings
        return self.points

    @cached_property
    def umap(self) -> Any:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            reducer = fit_umap(Neighbours(self.embeddings, self.space.n_neighbors), self.space)
        reducer.embedding_ = self.points
        return reducer

    def transform(self, embeddings: np.ndarray) -> np.ndarray:
        return self.umap.transform(embeddings)


def word_counter(corpus: Corpus, lemmatised: bool = False) -> CountVectorizer:
    """Counts the corpus's own lemmas, without its stop words. lemmatised: it will be given just those."""
    return CountVectorizer(
        tokenizer=str.split if lemmatised else Lemmatiser(_without_documents(corpus)),
        token_pattern=None,
        lowercase=False,
        vocabulary=[word for word, count in corpus.frequencies.items() if count],
    )


def reassign_outliers(model: BERTopic, documents: list[str], embeddings: np.ndarray) -> np.ndarray:
    """Give each outlier to the nearest topic and recompute the keywords. Returns which documents moved."""
    moved = np.array(model.topics_) < 0
    if moved.any():
        # reduce_outliers would let the outliers' own centre compete, and leave some unassigned.
        nearest = cosine_similarity(embeddings, model.topic_embeddings_[1:]).argmax(axis=1)
        topics = np.where(moved, nearest, model.topics_).tolist()
        model.update_topics(documents, topics=topics, vectorizer_model=model.vectorizer_model)
    return moved


def from_bertopic(model: BERTopic, corpus: Corpus) -> TopicModel:
    """corpus: the documents that the model was fitted to, in the same order. Topic numbers are kept."""
    if model.topics_ is None or model.c_tf_idf_ is None or len(model.topics_) != len(corpus):
        raise InputError(
            f"from_bertopic needs a model fitted to these {len(corpus)} documents, with its c-TF-IDF."
        )
    labels = np.array(model.topics_)
    weights = sparse.csr_array(model.c_tf_idf_)[int(labels.min() < 0) :].sorted_indices()
    return cluster_model(corpus, labels, weights, model.vectorizer_model.get_feature_names_out().tolist())

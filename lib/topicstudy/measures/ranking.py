"""Order all documents for each question, and find the right one's place.

A ranker maps questions to a (questions, documents) array of scores, and sees a few questions at a time.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from ..corpus.corpus import Corpus
from ..models.model import TopicModel

Ranker = Callable[[Corpus], np.ndarray]

BLOCK = 8_000_000  # scores held at a time


def places(ranker: Ranker, questions: Corpus, answers: np.ndarray, documents: int) -> np.ndarray:
    """(2, questions): the first and the last place, from 1, of the documents that tie with the right one."""
    found = []
    for rows in np.array_split(
        np.arange(len(questions)), min(len(questions) * documents // BLOCK + 1, len(questions))
    ):
        scores = ranker(questions.subset(rows))
        right = scores[np.arange(len(rows)), answers[rows], None]
        rounding = 1e-12 * np.abs(right)
        found.append([(scores > right + rounding).sum(axis=1) + 1, (scores >= right - rounding).sum(axis=1)])
    return np.concatenate(found, axis=1)


def ranks(ranker: Ranker, questions: Corpus, answers: np.ndarray, documents: int) -> np.ndarray:
    """1-based. Ties take the mid-rank, so a ranker that cannot tell documents apart scores chance."""
    return places(ranker, questions, answers, documents).mean(axis=0)


def by_cosine(documents: Any, encode: Callable[[Corpus], Any]) -> Ranker:
    units = normalize(documents.astype(float)).T
    units = units.tocsr() if sparse.issparse(units) else units

    def score(questions: Corpus) -> np.ndarray:
        cosines = normalize(encode(questions).astype(float)) @ units
        return cosines.toarray() if sparse.issparse(cosines) else cosines

    return score


def by_topics(model: TopicModel) -> Ranker:
    """The cosine of topic shares, under a flat prior of the model's own strength."""
    # A learnt prior would draw every short question towards the same few general topics.
    model = replace(model, alpha=np.full(model.topics, model.alpha.mean()))

    def encode(questions: Corpus) -> np.ndarray:
        counts = questions.counts_in(model.vocabulary)
        return model.infer_counts(counts) * (counts.sum(axis=1) > 0)[:, None]  # no known word, no opinion

    return by_cosine(model.doc_topic, encode)


def by_tfidf(corpus: Corpus) -> Ranker:
    weigh = TfidfTransformer().fit(corpus.counts).transform
    return by_cosine(weigh(corpus.counts), lambda questions: weigh(questions.counts_in(corpus.vocabulary)))


def by_vectors(documents: np.ndarray, questions: np.ndarray, ids: list[str]) -> Ranker:
    """For questions whose vectors are known beforehand, in the order of ``ids``."""
    return by_cosine(documents, lambda asked: questions[pd.Index(ids).get_indexer(asked.ids)])


def by_bm25(corpus: Corpus, k1: float = 1.2, b: float = 0.75) -> Ranker:
    weights = corpus.counts.T.tocsr().astype(float)
    spread = np.diff(weights.indptr)
    rarity = np.log1p((len(corpus) - spread + 0.5) / (spread + 0.5))
    damping = k1 * (1 - b + b * corpus.lengths / corpus.lengths.mean())[weights.indices]
    weights.data = np.repeat(rarity, spread) * weights.data * (k1 + 1) / (weights.data + damping)
    return lambda questions: (questions.counts_in(corpus.vocabulary) @ weights).toarray()


def by_likelihood(
    corpus: Corpus, smoothing: float, model: TopicModel | None = None, weight: float = 0.0
) -> Ranker:
    """The question's log probability under each document's words and topics (Wei and Croft 2006)."""
    by_word, scale = corpus.counts.T.tocsr(), (1 - weight) / (corpus.lengths + smoothing)
    background = smoothing * corpus.frequencies.to_numpy() / corpus.lengths.sum()
    theta = None if model is None else weight * model.doc_topic.T

    def score(questions: Corpus) -> np.ndarray:
        counts = questions.counts_in(corpus.vocabulary)
        asked, scores = np.unique(counts.indices), np.zeros((len(questions), len(corpus)))
        for words in np.array_split(asked, len(asked) * len(corpus) // BLOCK + 1):
            probability = (by_word[words].toarray() + background[words, None]) * scale
            if model is not None:
                probability += model.word_probabilities(words).T @ theta
            scores += counts[:, words] @ np.log(probability, out=probability)
        return scores

    return score

"""Which topics of models on one corpus are the same topic."""

import itertools
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

from ..models.model import TopicModel
from .regression import summing

MAJORITY = 0.5
SAME = 0.75  # cosine of word counts; a topic and its even blend with another reach only 0.71
REPLICATES = 0.9  # cosine from which a reader would hardly tell two topics apart


def similarity(a: TopicModel, b: TopicModel) -> np.ndarray:
    return cosine_similarity(a.word_weights, b.word_weights)


def recurrence(models: Sequence[TopicModel]) -> tuple[np.ndarray, np.ndarray]:
    """Match every two runs of one K one-to-one, optimally. Both results are (runs, K), NaN for a single run.

    Returns the share of the other runs in which each topic recurs, and its mean cosine with its matches.
    """
    matched = np.full((len(models), len(models), models[0].topics), np.nan)
    for i, j in itertools.combinations(range(len(models)), 2):
        cosines = similarity(models[i], models[j])
        rows, columns = linear_sum_assignment(cosines, maximize=True)
        matched[i, j, rows] = matched[j, i, columns] = cosines[rows, columns]
    others = len(models) - 1 or np.nan
    return (matched >= SAME).sum(axis=1) / others, np.nansum(matched, axis=1) / others


def partners(a: TopicModel, b: TopicModel) -> tuple[np.ndarray, np.ndarray]:
    """Each of a's topics' partner in b, one to one, and the cosine of their φ; -1 and 0 if none is left."""
    cosines = cosine_similarity(a.topic_word, b.topic_word)
    rows, columns = linear_sum_assignment(cosines, maximize=True)
    partner = np.full(a.topics, -1)
    partner[rows] = columns
    return partner, np.where(partner >= 0, cosines[np.arange(a.topics), partner], 0)


def copy_of(model: TopicModel) -> np.ndarray:
    """For each topic, a larger topic of the same model that it repeats, or -1."""
    rank = np.argsort(np.argsort(-model.topic_shares, kind="stable"))
    cosines = similarity(model, model) * (rank[None, :] < rank[:, None])
    return np.where(cosines.max(axis=1) >= SAME, cosines.argmax(axis=1), -1)


def sources(model: TopicModel, names: Sequence[str] | np.ndarray) -> tuple[np.ndarray, sparse.csr_array]:
    """The distinct sources (documents, works), and the share of each topic's tokens that each supplies."""
    distinct, number = np.unique(names, return_inverse=True)
    mass = summing(number) @ model.doc_weights
    return distinct, normalize(mass, "l1", axis=0)


def largest_source(model: TopicModel, names: Sequence[str] | np.ndarray) -> np.ndarray:
    """The share of each topic's tokens that its main source supplies."""
    return sources(model, names)[1].max(axis=0).toarray()


def shared_tokens(a: TopicModel, b: TopicModel) -> np.ndarray:
    """(K_a, K_b): each word's tokens in a topic of ``a``, dealt out as ``b`` deals out that word."""
    per_word = sparse.diags_array(1 / np.maximum(b.word_weights.sum(axis=0), 1))
    return (a.word_weights @ per_word @ b.word_weights.T).toarray()

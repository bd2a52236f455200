"""Embeddings for more text than the language model has time to read: it embeds each common word once.

A document's vector has two halves. One is the mean of its words' vectors, weighted by TF-IDF. The other
comes from the company that the words keep in this corpus (latent semantic analysis), which the model
cannot know from single words.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ..corpus.corpus import Corpus

EMBEDDED_WORDS = 5000
COUNTED_WORDS = 20_000
DIMENSIONS = 100
HALVES = {"meaning": 0.6, "company": 1.0}  # their weights


def widespread_words(corpus: Corpus, most: int = EMBEDDED_WORDS) -> list[str]:
    """The words that the language model embeds: those in the most documents."""
    spread = corpus.spread[corpus.spread >= min(2, corpus.spread.max())]
    return spread.sort_values(ascending=False, kind="stable").index[:most].tolist()


def fit(corpus: Corpus, vectors: np.ndarray) -> dict[str, Any]:
    """What ``embed`` needs. vectors: the language model's, of ``widespread_words(corpus)``."""
    words = widespread_words(corpus, COUNTED_WORDS)
    rarity = 1 + np.log((1 + len(corpus)) / (1 + corpus.spread[words].to_numpy()))
    space: dict[str, Any] = {"words": words, "rarity": rarity, "meaning": vectors - vectors.mean(axis=0)}
    weights = _tf_idf(corpus, space)
    space["company"] = randomized_svd(weights, min(DIMENSIONS, *weights.shape), random_state=0)[2].T
    return space | {f"mean {half}": _pooled(weights, space[half]).mean(axis=0) for half in HALVES}


def embed(corpus: Corpus, space: Mapping[str, Any]) -> np.ndarray:
    """A unit vector for each document, from its words."""
    weights = _tf_idf(corpus, space)
    halves = [
        weight * normalize(_pooled(weights, space[half]) - space[f"mean {half}"])
        for half, weight in HALVES.items()
    ]
    return normalize(np.hstack(halves)).astype(np.float32)


def _tf_idf(corpus: Corpus, space: Mapping[str, Any]) -> sparse.csr_array:
    weights = corpus.counts_in(space["words"]).astype(np.float32)
    weights.data = (1 + np.log(weights.data)) * space["rarity"][weights.indices].astype(np.float32)
    return normalize(weights)


def _pooled(weights: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
    return normalize(weights[:, : len(vectors)] @ vectors)

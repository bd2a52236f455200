"""Coherence without reference texts: how near a topic's words lie in an embedding model's space."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from sklearn.preprocessing import normalize

from ..errors import InputError
from ..models.embeddings import DEFAULT_MODEL, embed, load_encoder

CENTRE_WORDS = 400
SHORTEST_WORD = 4  # shorter entries of a tokenizer are mostly fragments
PIECE_MARKS = "▁Ġ#"


def embedding_coherence(word_lists: Iterable[Sequence[str]], *, model: str = DEFAULT_MODEL) -> np.ndarray:
    """For each list, the mean cosine of every two of its words; NaN if it has fewer than two.

    Unrelated English words score about 0.07, and topics that people rate highly about 0.3.
    """
    given = list(word_lists)
    if any(isinstance(words, str) for words in given):
        raise InputError(
            "embedding_coherence takes a list of words for each topic, as model.keywords() gives."
        )
    lists = [list(dict.fromkeys(word.replace("_", " ") for word in words)) for words in given]
    row = {word: number for number, word in enumerate({word for words in lists for word in words})}
    scores = np.full(len(lists), np.nan)
    if row:
        vectors = normalize(embed(list(row), model=model, whole=False) - _centre(model))
        for number, words in enumerate(lists):
            if len(words) > 1:
                own = vectors[[row[word] for word in words]]
                scores[number] = (own @ own.T)[np.triu_indices(len(words), 1)].mean()
    return scores


@lru_cache(maxsize=1)
def _centre(model: str) -> np.ndarray:
    """What all single words have in common.

    It comes from the model's own vocabulary, so that a topic's score does not depend on the other topics.
    """
    numbers = load_encoder(model).tokenizer.get_vocab()
    pieces = (piece.lstrip(PIECE_MARKS) for piece in sorted(numbers, key=numbers.get))
    words = [piece for piece in pieces if piece.isalpha() and len(piece) >= SHORTEST_WORD]
    return embed(words[:: max(len(words) // CENTRE_WORDS, 1)], model=model, whole=False).mean(axis=0)

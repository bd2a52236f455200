"""Automatic guesses at a topic's class, for the analyst. Coders never see them."""

import itertools

import numpy as np
import pandas as pd

from ..corpus.corpus import Corpus
from ..measures.coherence import coherence
from ..measures.matching import copy_of
from ..models.model import TopicModel
from .sheets import model_id, model_name

SKEWED = 0.1
COMMON_WORDS = 100
INTRUDER_GAP = 0.25  # how far a word's mean NPMI lies below that among the others


def intruders(words: list[str], scores: np.ndarray) -> list[str]:
    """scores: NPMI of every two words. An intruder avoids the other words, while they attract each other."""
    table = np.full((len(words), len(words)), np.nan)
    table[np.triu_indices(len(words), 1)] = scores
    pairs = np.ma.masked_invalid(np.fmax(table, table.T))
    found = []
    for n, word in enumerate(words if len(words) > 3 else []):
        own, others = pairs[n].mean(), pairs[np.arange(len(words)) != n][:, np.arange(len(words)) != n].mean()
        if own < 0 < others and others - own > INTRUDER_GAP:
            found.append(word)
    return found


def hints(model: TopicModel, corpus: Corpus, reference: Corpus, null_npmi: float) -> pd.DataFrame:
    """Each topic's NPMI and likely faults.

    null_npmi: what topics of this K score without having learnt anything.
    """
    words, copies = model.top_words(10), copy_of(model)
    npmi = coherence(words, reference)
    pairs = [list(itertools.combinations(own, 2)) for own in words]
    pair_scores = np.split(
        coherence(itertools.chain(*pairs), reference), np.cumsum([len(own) for own in pairs])
    )

    common = set(corpus.spread.nlargest(min(COMMON_WORDS, len(corpus.vocabulary) // 50)).index)
    largest, notes = model.topic_word.max(axis=1), []
    for k, own in enumerate(words):
        odd = intruders(own, pair_scores[k])
        found = {
            "skewed": largest[k] > SKEWED,
            "general words": len(common.intersection(own)) >= 8,
            "random": not npmi[k] > null_npmi,
            f"near-duplicate of {copies[k]}": copies[k] >= 0,
            f"intruders: {' '.join(odd)}": odd,
        }
        notes.append("; ".join(note for note, applies in found.items() if applies))
    about = {
        "model": model_id(model),
        "model_name": model_name(model),
        "topic": range(model.topics),
        "npmi": npmi,
    }
    keywords = [" ".join(own) for own in model.keywords(10)]
    return pd.DataFrame(about | {"keywords": keywords, "automatic_hint": notes})

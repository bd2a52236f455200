"""Which documents of a corpus are those that a model was fitted to. Row numbers and ids may have changed."""

from hashlib import blake2b
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ..corpus.corpus import Corpus

if TYPE_CHECKING:
    from .model import TopicModel

ABSENT = -1
BLOCK = 4_000_000  # numbers held at a time
LENGTH_SLACK = (0.3, 4)  # the share, and the further tokens, by which other word rules may change a length
MOST_MISFITS = 0.25  # with more, the ids are taken to mean other documents, and the rest to fit by luck

_contents: WeakKeyDictionary[Corpus, np.ndarray] = WeakKeyDictionary()


def contents_of(corpus: Corpus) -> np.ndarray:
    """A 64-bit hash of each document's text, whatever its spacing."""
    if corpus not in _contents:
        letters = ("".join(text.split()).encode(errors="replace") for text in corpus.texts)
        hashes = b"".join(blake2b(text, digest_size=8).digest() for text in letters)
        _contents[corpus] = np.frombuffer(hashes, "<u8")
    return _contents[corpus]


def rows_by_content(contents: np.ndarray, ids: list[str], corpus: Corpus) -> np.ndarray:
    """Among copies of one text, a document keeps its id if it can, or else takes a free copy."""
    theirs = contents_of(corpus)
    rows = pd.Index(corpus.ids).get_indexer(ids)
    rows[theirs[rows] != contents] = ABSENT
    free: dict[int, list[int]] = {}
    for row in np.setdiff1d(np.arange(len(corpus)), rows)[::-1]:
        free.setdefault(theirs[row], []).append(row)
    for document in np.flatnonzero(rows == ABSENT):
        if copies := free.get(contents[document]):
            rows[document] = copies.pop()
    return rows


def rows_by_id(model: "TopicModel", corpus: Corpus) -> np.ndarray:
    """For a model without hashes: an id counts only if its document has the length and topics on record."""
    rows = pd.Index(corpus.ids).get_indexer(model.ids)
    recorded = model.doc_weights.sum(axis=1)
    tested = np.flatnonzero((rows != ABSENT) & (recorded > 0))
    if not len(tested):
        return np.full(len(rows), ABSENT)
    lengths, recorded = corpus.lengths[rows[tested]], recorded[tested]
    expected = recorded * np.median(lengths / recorded)
    fits = abs(lengths - expected) <= LENGTH_SLACK[0] * expected + LENGTH_SLACK[1]

    counts = corpus.counts_in(model.vocabulary)[rows[tested]].tocoo()
    theta, phi, gain = model.doc_topic[tested], model.topic_word.T, np.zeros(len(tested))
    anywhere = np.maximum(phi @ model.topic_shares, 1e-300)
    for part in np.array_split(np.arange(counts.nnz), counts.nnz * model.topics // BLOCK + 1):
        documents, words = counts.row[part], counts.col[part]
        here = np.einsum("ij,ij->i", theta[documents], phi[words])
        better = np.log((1 + here / anywhere[words]) / 2)  # above 0 if the recorded topics suit the word
        gain += np.bincount(documents, counts.data[part] * better, len(gain))
    fits &= gain > -1e-6

    rows[tested[~fits]] = ABSENT
    return rows if 1 - fits.mean() <= MOST_MISFITS else np.full(len(rows), ABSENT)

"""Documents as numbered words, with their texts and metadata."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..errors import InputError
from ..storage import digest
from .text import TextSettings, Tokens, join_phrases, normalise, number_words, tokenise

CUT = -1  # a word that a frequency cut removed; it keeps its place in coherence windows


def drop_list(rows: Iterable[tuple[str, str]] = ()) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=["id", "reason"], dtype=str)


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    vocabulary: list[str]  # most frequent first
    sequence: np.ndarray  # (tokens,) index into the vocabulary, or CUT
    offsets: np.ndarray  # (D + 1,) where each document starts in the sequence
    ids: list[str]
    texts: list[str]
    works: list[str]  # the id of the whole that each document is a part of
    metadata: pd.DataFrame  # one row a document, indexed by id
    label: str | None = None  # the metadata column that holds the classes
    name: str = "corpus"
    settings: TextSettings | None = None
    dropped: pd.DataFrame = field(default_factory=drop_list)
    steps: Mapping[str, int] = field(default_factory=dict)  # tokens left after each step
    summary: str = field(default="", compare=False)  # what was read, in a few lines that quote the texts

    @classmethod
    def from_tokens(
        cls,
        documents: Iterable[Iterable[str]],
        *,
        ids: Sequence[str] | None = None,
        labels: Sequence[str] | None = None,
    ) -> "Corpus":
        """A corpus of exactly these words; empty documents stay."""
        given = list(documents)
        if any(isinstance(document, str) for document in given):
            raise InputError(
                "from_tokens takes a list of words for each document; for texts, use read_corpus."
            )
        lists = [list(map(str, document)) for document in given]
        corpus = cls.numbered(number_words(lists), [" ".join(words) for words in lists], ids)
        if labels is None:
            return corpus
        return replace(corpus, metadata=corpus.metadata.assign(label=list(labels)), label="label")

    @classmethod
    def numbered(cls, tokens: Tokens, texts: Sequence[str], ids: Sequence[str] | None = None) -> "Corpus":
        names = [str(name) for name in (range(len(texts)) if ids is None else ids)]
        if len(set(names)) != len(names) or len(names) != len(texts):
            raise InputError(f"ids must name each of the {len(texts)} documents once.")
        metadata = pd.DataFrame(index=pd.Index(names, name="id", dtype=str))
        corpus = cls(tokens.words, tokens.ids, tokens.offsets, names, list(texts), names, metadata)
        return corpus.keep_words(np.ones(len(tokens.words), bool))

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        sizes = f"{len(self):,} documents, {len(self.tokens.ids):,} tokens, {len(self.vocabulary):,} words"
        return f"<Corpus {self.name}: {sizes}>"

    @cached_property
    def tokens(self) -> Tokens:
        """The tokens that models see."""
        everything, kept = Tokens(self.vocabulary, self.sequence, self.offsets), self.sequence != CUT
        return everything if kept.all() else everything.keep(kept)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.tokens.offsets)

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Documents × words."""
        _, ids, offsets = self.tokens
        shape = (len(self), len(self.vocabulary))
        counts = sparse.csr_array((np.ones(len(ids), np.int32), ids.copy(), offsets.astype(np.int32)), shape)
        counts.sum_duplicates()
        return counts

    @cached_property
    def frequencies(self) -> pd.Series:
        """Each word's count, indexed by the word."""
        return pd.Series(np.bincount(self.tokens.ids, minlength=len(self.vocabulary)), self.vocabulary)

    @cached_property
    def spread(self) -> pd.Series:
        """The number of documents that contain each word, indexed by the word."""
        return pd.Series(np.bincount(self.counts.indices, minlength=len(self.vocabulary)), self.vocabulary)

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.vocabulary, self.sequence, self.offsets)

    @property
    def labels(self) -> pd.Series | None:
        return None if self.label is None else self.metadata[self.label]

    @cached_property
    def _first_copy(self) -> np.ndarray:
        seen: dict[bytes, int] = {}
        bounds = itertools.pairwise(self.offsets)
        return np.array([seen.setdefault(self.sequence[a:b].tobytes(), d) for d, (a, b) in enumerate(bounds)])

    @property
    def duplicates(self) -> pd.DataFrame:
        """Documents with the same words as an earlier one. They stay in the corpus."""
        pairs = [(self.ids[d], self.ids[first]) for d, first in enumerate(self._first_copy) if first != d]
        return pd.DataFrame(pairs, columns=["id", "same_as"], dtype=str)

    @cached_property
    def groups(self) -> np.ndarray:
        """A number for each document, shared by parts of one work and by duplicates, to split by."""
        _, first, work = np.unique(self.works, return_index=True, return_inverse=True)
        linked = (np.tile(np.arange(len(self)), 2), np.r_[first[work], self._first_copy])
        links = sparse.coo_array((np.ones(2 * len(self)), linked), shape=(len(self), len(self)))
        return connected_components(links, directed=False)[1]

    def counts_in(self, vocabulary: Sequence[str]) -> sparse.csr_array:
        """Documents × another vocabulary, with words matched by spelling."""
        if vocabulary is self.vocabulary:
            return self.counts
        target = pd.Index(vocabulary).get_indexer(self.vocabulary)
        known = np.flatnonzero(target >= 0)
        entries = (np.ones(len(known), np.int32), (known, target[known]))
        counts = self.counts @ sparse.csr_array(entries, shape=(len(target), len(vocabulary)))
        return counts.sorted_indices()

    def keep_words(self, wanted: np.ndarray) -> "Corpus":
        """Only the wanted words that occur, renumbered by frequency."""
        frequency = self.frequencies.to_numpy()
        by_spelling = sorted(
            np.flatnonzero(wanted & (frequency > 0)).tolist(), key=self.vocabulary.__getitem__
        )
        order = np.array(by_spelling, int)[np.argsort(-frequency[by_spelling], kind="stable")]
        renumbered = np.full(len(self.vocabulary) + 1, CUT, np.int32)
        renumbered[order] = np.arange(len(order))
        return replace(
            self, vocabulary=[self.vocabulary[w] for w in order], sequence=renumbered[self.sequence]
        )

    def subset(self, rows: Sequence[int] | np.ndarray) -> "Corpus":
        """These documents, with the same vocabulary."""
        parts = [self.sequence[self.offsets[d] : self.offsets[d + 1]] for d in rows]
        return replace(
            self,
            sequence=np.concatenate([self.sequence[:0], *parts]),
            offsets=np.cumsum([0, *map(len, parts)]),
            ids=[self.ids[d] for d in rows],
            texts=[self.texts[d] for d in rows],
            works=[self.works[d] for d in rows],
            metadata=self.metadata.iloc[list(rows)],
        )

    def without_texts(self) -> "Corpus":
        """All that a fit needs, which is less to store or to send to a worker."""
        blank = [""] * len(self)
        return replace(self, texts=blank, works=self.ids, metadata=self.metadata[[]], label=None, summary="")

    def sample(self, sizes: np.ndarray, budget: int | None, at_least: int) -> "Corpus":
        """A seeded sample of the documents, in their order, whose sizes add up to at most ``budget``."""
        order = np.random.default_rng(0).permutation(len(self))
        fitting = int((np.cumsum(sizes[order]) <= (budget or np.inf)).sum())
        return self.subset(np.sort(order[: max(fitting, at_least)]))

    def prepare(self, texts: Iterable[str] | str, ids: Sequence[str] | None = None) -> "Corpus":
        """Other texts, treated as this corpus was but without frequency cuts. None is dropped."""
        texts = [texts] if isinstance(texts, str) else list(texts)
        for number, text in enumerate(texts, 1):
            if not isinstance(text, str):
                raise InputError(f"Each text must be a string, but number {number} is {text!r:.60}.")
        if self.settings is None:
            return Corpus.from_tokens([normalise(text).split() for text in texts], ids=ids)
        tokens, steps = tokenise(texts, self.settings)
        if self.settings.phrases:
            tokens = join_phrases(tokens, self.settings.phrases)
        return replace(Corpus.numbered(tokens, texts, ids), settings=self.settings, steps=steps)

    def to_parts(self) -> dict[str, Any]:
        parts = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return parts | {"settings": self.settings and asdict(self.settings)}

    @classmethod
    def from_parts(cls, parts: dict[str, Any]) -> "Corpus":
        return replace(cls(**parts), settings=parts["settings"] and TextSettings(**parts["settings"]))

"""The one result type of every model. It keeps sparse counts, and makes dense matrices only when asked."""

import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ..corpus.corpus import Corpus
from ..corpus.text import TextSettings
from ..errors import InputError, whole_number
from ..storage import digest, read_bundle, write_bundle
from .documents import contents_of, rows_by_content, rows_by_id
from .inference import dirichlet_shares, logistic_normal_shares

FORMAT_VERSION = 2
MAX_TOPICS = 10_000
RELEVANCE = 0.6  # the weight of a word's likelihood against its being particular (Sievert and Shirley 2014)
DOUBT = 2  # tokens imagined outside each topic, so that a word seen once cannot look telling


@dataclass(frozen=True, eq=False, repr=False)
class TopicModel:
    """K topics over V words, fitted to D documents. Topics are numbered from 0 everywhere."""

    kind: str
    vocabulary: list[str]
    ids: list[str]
    word_weights: sparse.csr_array  # (K, V) counts or weights, before smoothing by beta
    doc_weights: sparse.csr_array  # (D, K) tokens in each topic, before smoothing by alpha
    alpha: np.ndarray  # (K,) zeros if the prior is no Dirichlet
    beta: float = 0.0
    log_likelihood: float = float("nan")  # per token
    settings: Mapping[str, Any] = field(default_factory=dict)
    details: Mapping[str, np.ndarray] = field(default_factory=dict)  # what is particular to a kind
    contents: np.ndarray | None = None  # (D,) a hash of each document's text
    text_settings: TextSettings | None = None  # what turns a text into this model's words

    def tied_to(self, corpus: Corpus) -> "TopicModel":
        """The same model, knowing the texts and the preprocessing of the corpus that it was fitted to."""
        same_words = self.vocabulary == corpus.vocabulary  # then one list serves all models
        return replace(
            self,
            vocabulary=corpus.vocabulary if same_words else self.vocabulary,
            ids=corpus.ids,
            contents=contents_of(corpus),
            text_settings=corpus.settings,
        )

    def rows_in(self, corpus: Corpus) -> np.ndarray:
        """Each of the model's documents' row in ``corpus``, found by its content; -1 if it is not there."""
        if self.contents is None:
            return rows_by_id(self, corpus)
        return rows_by_content(self.contents, self.ids, corpus)

    def __repr__(self) -> str:
        return f"<TopicModel {self.kind}: {self.topics} topics, {len(self.ids):,} documents>"

    @property
    def topics(self) -> int:
        return self.word_weights.shape[0]

    @property
    def topic_word(self) -> np.ndarray:
        """φ, (K, V). Rows sum to 1."""
        return self.word_probabilities(slice(None))

    def word_probabilities(self, words: np.ndarray | slice) -> np.ndarray:
        """Some columns of φ."""
        totals = self.word_weights.sum(axis=1, dtype=float) + self.beta * len(self.vocabulary)
        return (self.word_weights[:, words].toarray() + np.float64(self.beta)) / totals[:, None]

    @property
    def doc_topic(self) -> np.ndarray:
        """θ, (D, K). Rows sum to 1, except that a clustering's outliers are all zero."""
        weights = self.doc_weights.toarray() + self.alpha
        return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)

    @property
    def topic_shares(self) -> np.ndarray:
        """Each topic's share of the tokens."""
        mass = self.doc_weights.sum(axis=0, dtype=float)
        return mass / mass.sum()

    def top_words(self, n: int = 10) -> list[list[str]]:
        """Up to n words for each topic, likeliest first. A word that the topic never drew is not listed."""
        return self._best_words(self.word_weights.data, n)

    def keywords(self, n: int = 10) -> list[list[str]]:
        """Up to n telling words for each topic: likely in it, and not as likely elsewhere."""
        weights = self.word_weights
        scale = self.doc_weights.sum(axis=0) / np.maximum(weights.sum(axis=1), 1e-300)
        tokens = weights.data * np.repeat(scale, np.diff(weights.indptr))
        overall = np.bincount(weights.indices, tokens)[weights.indices] + DOUBT
        return self._best_words(weights.data / overall ** (1 - RELEVANCE), n)

    def _best_words(self, scores: np.ndarray, n: int) -> list[list[str]]:
        whole_number("n", n, 1)
        weights, lists = self.word_weights, []
        for start, end in zip(weights.indptr[:-1], weights.indptr[1:], strict=True):
            best = np.argsort(-scores[start:end], kind="stable")[:n]
            lists.append([self.vocabulary[word] for word in weights.indices[start + best]])
        return lists

    def prepare(self, texts: Corpus | Sequence[str] | str) -> Corpus:
        """Other texts in this model's words. A Corpus is split anew, since its own cuts would lose words."""
        if isinstance(texts, Corpus):
            if not (self.text_settings and texts.settings and any(texts.texts)):
                return texts
        elif self.contents is None:
            raise InputError(
                "This model does not record how its texts were prepared. Pass it corpus.prepare(texts)."
            )
        like = replace(Corpus.from_tokens([]), settings=self.text_settings)
        if isinstance(texts, Corpus):
            return like.prepare(texts.texts, texts.ids)
        return like.prepare([texts] if isinstance(texts, str) else list(texts))

    def infer(self, texts: Corpus | Sequence[str] | str) -> np.ndarray:
        """Topic shares of other documents, (documents, K). Unknown words are skipped."""
        return self.infer_counts(self.prepare(texts).counts_in(self.vocabulary))

    def infer_counts(self, counts: sparse.csr_array) -> np.ndarray:
        if self.kind == "BERTopic":
            raise InputError("c-TF-IDF weights are not probabilities. Use the BERTopic object's transform().")
        words = np.unique(counts.indices)
        weights = self.word_probabilities(words)
        if "log_scale" in self.details:  # Gaussian LDA draws words by density, not by share of the vocabulary
            weights *= np.exp(self.details["log_scale"] - self.details["log_scale"].max())[:, None]
        weights = np.maximum(weights / np.maximum(weights.max(axis=0, initial=0), 1e-300), 1e-20)
        table = np.ascontiguousarray(weights.T, np.float32)
        if "covariance" in self.details:
            return logistic_normal_shares(
                counts[:, words], table, self.details["mean"], self.details["covariance"]
            )
        return dirichlet_shares(counts[:, words], table, self.alpha)

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the topics, so that a coding sheet cannot be attached to other ones."""
        weights = self.word_weights
        structure = (weights.indptr.astype(np.int64), weights.indices.astype(np.int64))
        return digest(self.vocabulary, *structure, weights.data.astype(np.float32))[:12]

    def to_parts(self) -> dict[str, Any]:
        about = {"kind": self.kind, "beta": self.beta, "settings": dict(self.settings)}
        parts = {
            "about": about,
            "vocabulary": self.vocabulary,
            "ids": self.ids,
            "contents": self.contents,
            "text_settings": self.text_settings and asdict(self.text_settings),
            "alpha": self.alpha,
            "log_likelihood": np.array(self.log_likelihood),
        }
        for name, matrix in (("word", self.word_weights), ("doc", self.doc_weights)):
            parts |= {f"{name}_{array}": getattr(matrix, array) for array in ("data", "indices", "indptr")}
        return parts | {f"detail_{name}": array for name, array in self.details.items()}

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any]) -> "TopicModel":
        def matrix(name: str, shape: tuple[int, int]) -> sparse.csr_array:
            result = sparse.csr_array(
                tuple(parts[f"{name}_{a}"] for a in ("data", "indices", "indptr")), shape
            )
            result.check_format()
            return result

        topics, vocabulary, ids = len(parts["alpha"]), parts["vocabulary"], parts["ids"]
        preparation = parts.get("text_settings")  # format 1 has neither this nor the contents
        return cls(
            vocabulary=vocabulary,
            ids=ids,
            word_weights=matrix("word", (topics, len(vocabulary))),
            doc_weights=matrix("doc", (len(ids), topics)),
            alpha=parts["alpha"],
            log_likelihood=float(parts["log_likelihood"]),
            details={name[7:]: part for name, part in parts.items() if name.startswith("detail_")},
            contents=parts.get("contents"),
            text_settings=TextSettings(**preparation) if preparation else None,
            **parts["about"],
        )

    def save(self, path: str | Path) -> None:
        write_bundle(Path(path), {"format_version": FORMAT_VERSION} | self.to_parts())


def load_model(path: str | Path) -> TopicModel:
    """Open what ``TopicModel.save`` wrote."""
    try:
        parts = read_bundle(Path(path))
        if parts["format_version"] <= FORMAT_VERSION:
            return TopicModel.from_parts(parts)
    except (OSError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is not a saved topic model, or is damaged ({error}).") from None
    raise InputError(
        f"{path} was saved by a newer topicstudy (format {parts['format_version']}). Upgrade to open it."
    )


def check_fit(corpus: Corpus, topics: int, seed: int, sweeps: int) -> None:
    if not isinstance(corpus, Corpus):
        raise InputError(
            f"corpus must come from read_corpus or Corpus.from_tokens; got {type(corpus).__name__}."
        )
    if not corpus.lengths.any():
        raise InputError("The corpus has no words.")
    if max(corpus.lengths.max(), corpus.frequencies.max()) > 2**24:
        raise InputError(f"One document or word has more than the limit of {2**24:,} tokens.")
    whole_number("topics", topics, 1, MAX_TOPICS)
    whole_number("seed", seed, 0)
    whole_number("sweeps", sweeps, 1)

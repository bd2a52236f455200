"""The one result type of every model. It keeps sparse counts, and makes dense matrices only when asked."""

import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ..corpus.corpus import Corpus
from ..errors import InputError, whole_number
from ..storage import digest, read_bundle, write_bundle
from .inference import dirichlet_shares, logistic_normal_shares

FORMAT_VERSION = 1
MAX_TOPICS = 10_000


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
    details: Mapping[str, np.ndarray] = field(
        default_factory=dict
    )  # traces, and what is particular to a kind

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
        whole_number("n", n, 1)
        weights, lists = self.word_weights, []
        for start, end in zip(weights.indptr[:-1], weights.indptr[1:], strict=True):
            best = np.argsort(-weights.data[start:end], kind="stable")[:n]
            lists.append([self.vocabulary[word] for word in weights.indices[start + best]])
        return lists

    def infer(self, corpus: Corpus) -> np.ndarray:
        """Topic shares of other documents, (documents, K).

        Words are matched by spelling; unknown ones are skipped.
        """
        return self.infer_counts(corpus.counts_in(self.vocabulary))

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
        """Everything but the vocabulary and the ids, which the corpus has."""
        about = {"kind": self.kind, "beta": self.beta, "settings": dict(self.settings)}
        parts = {"about": about, "alpha": self.alpha, "log_likelihood": np.array(self.log_likelihood)}
        for name, matrix in (("word", self.word_weights), ("doc", self.doc_weights)):
            parts |= {f"{name}_{array}": getattr(matrix, array) for array in ("data", "indices", "indptr")}
        return parts | {f"detail_{name}": array for name, array in self.details.items()}

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any], vocabulary: list[str], ids: list[str]) -> "TopicModel":
        def matrix(name: str, shape: tuple[int, int]) -> sparse.csr_array:
            result = sparse.csr_array(
                tuple(parts[f"{name}_{a}"] for a in ("data", "indices", "indptr")), shape
            )
            result.check_format()
            return result

        topics = len(parts["alpha"])
        return cls(
            vocabulary=vocabulary,
            ids=ids,
            word_weights=matrix("word", (topics, len(vocabulary))),
            doc_weights=matrix("doc", (len(ids), topics)),
            alpha=parts["alpha"],
            log_likelihood=float(parts["log_likelihood"]),
            details={name[7:]: part for name, part in parts.items() if name.startswith("detail_")},
            **parts["about"],
        )

    def save(self, path: str | Path) -> None:
        names = {"format_version": FORMAT_VERSION, "vocabulary": self.vocabulary, "ids": self.ids}
        write_bundle(Path(path), names | self.to_parts())


def load_model(path: str | Path) -> TopicModel:
    """Open what ``TopicModel.save`` wrote."""
    try:
        parts = read_bundle(Path(path))
        if parts["format_version"] <= FORMAT_VERSION:
            return TopicModel.from_parts(parts, parts["vocabulary"], parts["ids"])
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

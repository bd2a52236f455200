"""Document-completion perplexity: guess half of a new document from its other half."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from ..corpus.corpus import Corpus
from ..errors import InputError
from ..models.model import TopicModel

BLOCK = 4_000_000  # numbers held at a time


def hold_out(corpus: Corpus, share: float = 0.1, seed: int = 0) -> tuple[Corpus, Corpus]:
    """Training and test documents.

    Works and duplicates stay together; the vocabulary is the training part's.
    """
    groups = np.random.default_rng(seed).permutation(corpus.groups.max() + 1)
    if len(groups) < 2:  # a single work can only be split between its parts
        test = np.random.default_rng(seed).permutation(len(corpus)) < max(share * len(corpus), 1)
    else:
        test = np.isin(corpus.groups, groups[: max(round(share * len(groups)), 1)])
    training = corpus.subset(np.flatnonzero(~test))
    return training.keep_words(training.frequencies.to_numpy() > 0), corpus.subset(np.flatnonzero(test))


def halves(test: Corpus, vocabulary: list[str], seed: int = 0) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Each document's known tokens, dealt at random into two equal halves."""
    counts = test.counts_in(vocabulary)
    first, random = counts.copy(), np.random.default_rng(seed)
    for start, end in zip(counts.indptr[:-1], counts.indptr[1:], strict=True):
        own = counts.data[start:end]
        first.data[start:end] = random.multivariate_hypergeometric(own, own.sum() // 2)
    second = counts - first
    first.eliminate_zeros()
    if not second.nnz:
        raise InputError("The test documents share no word with the model, so they have no perplexity.")
    return first, second


def perplexity(model: TopicModel, test: Corpus, *, seed: int = 0) -> float:
    """Lower is better; a uniform model scores V. Words outside the model's vocabulary are skipped."""
    return float(np.exp(surprises(model, test, seed=seed).mean()))


def surprises(model: TopicModel, test: Corpus, *, seed: int = 0) -> np.ndarray:
    """Each test document's log loss, scaled so that their mean is the log of the perplexity."""
    first, second = halves(test, model.vocabulary, seed)
    normalised = replace(
        model, details={name: part for name, part in model.details.items() if name != "log_scale"}
    )
    theta, hidden = normalised.infer_counts(first), second.tocoo()
    words, column = np.unique(hidden.col, return_inverse=True)
    phi, total = model.word_probabilities(words).T.copy(), np.zeros(len(test))
    for part in np.array_split(np.arange(hidden.nnz), hidden.nnz * model.topics // BLOCK + 1):
        chance = np.einsum("ij,ij->i", theta[hidden.row[part]], phi[column[part]])
        total += np.bincount(hidden.row[part], hidden.data[part] * np.log(chance), len(test))
    return -total * len(test) / hidden.sum()


def unigram_perplexity(training: Corpus, test: Corpus, *, seed: int = 0) -> float:
    """The baseline that knows only how common each word is."""
    hidden = halves(test, training.vocabulary, seed)[1].sum(axis=0)
    smoothed = training.frequencies.to_numpy() + 0.01
    return float(np.exp(-hidden @ np.log(smoothed / smoothed.sum()) / hidden.sum()))

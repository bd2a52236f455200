"""The four classic measures for choosing K, as R's ldatuning defines them, and topic diversity."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from ..models.model import TopicModel


def classic_criteria(model: TopicModel) -> dict[str, float]:
    """φ is sparse counts plus a constant, so sums over the vocabulary never need it dense."""
    counts, beta, topics, words = (
        model.word_weights.astype(float),
        model.beta,
        model.topics,
        len(model.vocabulary),
    )
    n_k = counts.sum(axis=1)
    totals = n_k + beta * words
    gram = ((counts @ counts.T).toarray() + beta * (n_k[:, None] + n_k) + words * beta**2) / np.outer(
        totals, totals
    )
    norms, pairs = np.sqrt(np.diag(gram)), topics * (topics - 1) or np.nan

    # log φ_kw = log(β / total_k) + lift_kw, and the first term cancels in a symmetric divergence.
    lift = sparse.csr_array((np.log1p(counts.data / beta), counts.indices, counts.indptr), counts.shape)
    own = ((counts * lift).sum(axis=1) + beta * lift.sum(axis=1)) / totals
    across = ((1 / totals) @ counts + beta * (1 / totals).sum()) @ lift.sum(axis=0)

    # ldatuning leaves the masses unsorted, which makes its value depend on the order of the topics.
    singular = np.sqrt(np.maximum(np.linalg.eigvalsh(gram), 1e-300))
    lengths = model.doc_weights.sum(axis=1)
    masses = np.sort(lengths @ model.doc_topic) / lengths.max()

    samples = model.details["log_words"][model.details["sweep"] > model.details["sweep"][-1] / 2]
    return {
        "Griffiths": float(np.log(len(samples)) - logsumexp(-samples)),
        "Cao": float(((gram / np.outer(norms, norms)).sum() - topics) / pairs),
        "Arun": float((singular - masses) @ np.log(singular / masses)),
        "Deveaud": float((topics * own.sum() - across) / 2 / pairs),
    }


def diversity(word_lists: Sequence[Sequence[str]]) -> float:
    """The share of the listed words that are distinct."""
    words = [word for words in word_lists for word in words]
    return len(set(words)) / max(len(words), 1)

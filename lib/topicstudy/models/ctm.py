"""The correlated topic model (Blei and Lafferty 2007): θ = softmax(η) with η ~ N(μ, Σ).

Fitted by variational EM with a Laplace approximation for each document, from an LDA start.
Written by hand because gensim has none, and tomotopy's is slow and ranks documents poorly.
"""

import numpy as np
from scipy import sparse

from ..corpus.corpus import Corpus
from ..errors import whole_number
from ..parallel import steps
from .inference import laplace_step, rows_of
from .lda import fit_lda
from .model import TopicModel

MAX_TOPICS = 300  # each document costs K³


def fit_ctm(
    corpus: Corpus, *, topics: int, seed: int = 0, sweeps: int = 300, iterations: int = 30
) -> TopicModel:
    """sweeps: of the LDA start. iterations: of EM.

    ``details`` holds the prior's ``mean`` and ``covariance``, and the topics' ``correlation``.
    """
    whole_number("topics", topics, 2, MAX_TOPICS)
    whole_number("iterations", iterations, 1)
    start = fit_lda(corpus, topics=topics, seed=seed, sweeps=sweeps)
    rows, beta = rows_of(corpus.counts), start.beta
    eta, expected = np.log(start.doc_topic), start.word_weights.toarray().T
    eta -= eta.mean(axis=1, keepdims=True)
    spread = np.eye(topics) * len(eta)
    for _ in steps("CTM", iterations):
        mean = eta.mean(axis=0)
        # K imagined documents of unit variance keep the covariance of a tiny corpus invertible.
        covariance = ((eta - mean).T @ (eta - mean) + spread + topics * np.eye(topics)) / (len(eta) + topics)
        table = ((expected + beta) / (expected + beta).sum(axis=0)).astype(np.float32, order="C")
        theta, expected, spread = laplace_step(rows, table, (mean, np.linalg.inv(covariance)), eta, 3)

    # A shift of all of η leaves θ alone, so only centred η has meaningful correlations.
    centre = np.eye(topics) - 1 / topics
    centred = centre @ covariance @ centre
    scale = np.sqrt(np.diag(centred))
    return TopicModel(
        kind="CTM",
        vocabulary=corpus.vocabulary,
        ids=corpus.ids,
        word_weights=sparse.csr_array(np.where(expected > beta / 100, expected, 0).T.astype(np.float32)),
        doc_weights=sparse.csr_array(theta * np.maximum(corpus.lengths, 1e-9)[:, None]),
        alpha=np.zeros(topics),
        beta=beta,
        settings={
            "topics": int(topics),
            "seed": int(seed),
            "sweeps": int(sweeps),
            "iterations": int(iterations),
        },
        details={
            "mean": mean,
            "covariance": (covariance + covariance.T) / 2,
            "correlation": centred / np.outer(scale, scale),
        },
    ).tied_to(corpus)

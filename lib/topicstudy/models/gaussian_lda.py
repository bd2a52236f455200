"""Gaussian LDA (Das et al. 2015): each topic is a Gaussian over word vectors.

The collapsed sampler costs K·D² a token. This one draws each topic's mean and covariance once a
sweep and tabulates the densities by word type, which samples the same posterior for K·V·D² + N·K.
"""

import numpy as np
from scipy import sparse, stats
from scipy.special import logsumexp, softmax

from ..corpus.corpus import Corpus
from ..parallel import steps
from .inference import vectorised
from .kernels.sampler import tally, token_rows
from .model import TopicModel, check_fit
from .vectors import Vectors, word_vectors

# The authors' prior, κ = 0.1 and Ψ = 3D·I, applied to vectors scaled to unit variance.
KAPPA, SCATTER = 0.1, 3
ALPHA_SUM = 1.0  # with LDA's 5, the prior outweighs a short question's own words


def fit_gaussian_lda(
    corpus: Corpus, *, topics: int, seed: int = 0, sweeps: int = 50, vectors: Vectors = None
) -> TopicModel:
    """``details["means"]`` holds the topics' centres. Words without a vector are left out.

    vectors: a word2vec or GloVe file, a mapping, or an array in the vocabulary's order; None learns them.
    """
    check_fit(corpus, topics, seed, sweeps)
    points = word_vectors(corpus, vectors, seed=seed)
    known = np.flatnonzero(np.isfinite(points).all(axis=1))
    centre, unit = points[known].mean(axis=0), points[known].std() or 1.0
    points = (points[known] - centre) / unit  # so that the prior's scale is the data's
    single = points.astype(np.float32)  # exact enough for densities, and twice as fast
    documents, words, _ = token_rows(corpus.counts[:, known])
    random = np.random.default_rng(seed)
    alpha = np.full(topics, ALPHA_SUM / topics)

    z = _start(points, words, topics, random)
    n_dk = tally(documents, z, (len(corpus), topics)).toarray() + alpha
    averaged, summed = range(sweeps // 2, sweeps), np.zeros_like(n_dk)
    for sweep in steps("Gaussian LDA", sweeps + 1):
        n_kw = tally(words, z, (len(known), topics)).T.tocsr()
        # The result is the posterior mean given the last assignments, not one more draw.
        gaussians = [_gaussian(points, n_kw[[k]], random if sweep < sweeps else None) for k in range(topics)]
        log_density = np.array([_log_density(single, *gaussian) for gaussian in gaussians], float)
        if sweep < sweeps:
            table = np.exp(log_density - log_density.max(axis=0)).T.copy()
            _resample((documents, words), z, n_dk, table, random.random(len(z)))
        if sweep in averaged:
            summed += np.rint(n_dk - alpha)

    weights = np.zeros((topics, len(corpus.vocabulary)))
    weights[:, known] = softmax(log_density, axis=1)
    return TopicModel(
        kind="Gaussian LDA",
        vocabulary=corpus.vocabulary,
        ids=corpus.ids,
        word_weights=sparse.csr_array(weights),
        doc_weights=sparse.csr_array(summed / len(averaged)),
        alpha=alpha,
        beta=1e-300,
        settings={
            "topics": int(topics),
            "seed": int(seed),
            "sweeps": int(sweeps),
            "words_with_vectors": len(known),
        },
        details={
            "means": np.array([mean for mean, _ in gaussians]) * unit + centre,
            "log_scale": logsumexp(log_density, axis=1),
        },
    ).tied_to(corpus)


def _start(points: np.ndarray, words: np.ndarray, topics: int, random: np.random.Generator) -> np.ndarray:
    """k-means on the tokens. From a uniform start all the Gaussians coincide, and separate very slowly."""
    from sklearn.cluster import KMeans

    clusters = KMeans(min(topics, len(points)), n_init=3, random_state=random.integers(2**31))
    return clusters.fit_predict(points, sample_weight=np.bincount(words, minlength=len(points)))[
        words
    ].astype(np.uint16)


def _gaussian(
    points: np.ndarray, counts: sparse.csr_array, random: np.random.Generator | None
) -> tuple[np.ndarray, np.ndarray]:
    """A topic's mean and its precision's Cholesky factor, under the prior NIW(0, κ, ν = D + 2, Ψ)."""
    own, dimensions = points[counts.indices], points.shape[1]
    kappa, freedom = KAPPA + counts.data.sum(), dimensions + 2 + counts.data.sum()
    mean = counts.data @ own / kappa
    scatter = (
        SCATTER * dimensions * np.eye(dimensions) + (own.T * counts.data) @ own - kappa * np.outer(mean, mean)
    )
    if random is None:
        return mean, np.linalg.cholesky(freedom * np.linalg.inv(scatter))
    factor = np.linalg.cholesky(
        np.atleast_2d(stats.wishart.rvs(freedom, np.linalg.inv(scatter), random_state=random))
    )
    return mean + np.linalg.solve(factor.T, random.standard_normal(dimensions)) / np.sqrt(kappa), factor


def _log_density(points: np.ndarray, mean: np.ndarray, factor: np.ndarray) -> np.ndarray:
    whitened = points @ factor.astype(points.dtype)
    whitened -= (mean @ factor).astype(points.dtype)
    return np.log(np.diag(factor)).sum() - 0.5 * np.einsum("ij,ij->i", whitened, whitened)


@vectorised
def _resample(
    tokens: tuple[np.ndarray, np.ndarray],
    z: np.ndarray,
    n_dk: np.ndarray,
    table: np.ndarray,
    uniform: np.ndarray,
) -> None:
    """One Gibbs sweep with fixed topics. ``n_dk`` includes α."""
    documents, words = tokens
    running = np.zeros(table.shape[1])
    for t, d in enumerate(documents):
        n_dk[d, z[t]] -= 1
        total = 0.0
        for k in range(len(running)):
            total += n_dk[d, k] * table[words[t], k]
            running[k] = total
        z[t] = min(np.searchsorted(running, uniform[t] * total, side="right"), len(running) - 1)
        n_dk[d, z[t]] += 1

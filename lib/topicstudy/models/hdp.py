"""The hierarchical Dirichlet process by direct assignment (Teh et al. 2006).

Given the global topic weights b, the sampler is LDA's with α_k = α·b_k. Written by hand because
gensim's HdpModel always returns its truncation level, and tomotopy's leaves a term out.
"""

import warnings

import numpy as np
from scipy import sparse
from scipy.special import gammaln
from scipy.stats import rankdata
from sklearn.metrics.pairwise import cosine_similarity

from ..corpus.corpus import Corpus
from ..errors import whole_number
from ..parallel import steps
from .kernels.sampler import Chains
from .lda import LdaSettings
from .model import TopicModel, check_fit
from .priors import fit_beta

PRIOR_SHAPE, PRIOR_RATE = 1.0, 0.1  # a vague gamma prior for both concentrations
START = 2.5  # topics for each √token. The sampler sheds spare topics far sooner than it opens missing ones
EVERY = 10  # sweeps between merges, between fits of β, and between the samples that are averaged
MERGING, BURN_IN = 0.3, 0.5  # the shares of the sweeps after which these end
SAMPLES = 25  # at most; over a longer stretch, small topics that come and go blur into one another
SIMILAR = 0.5  # cosine of two topics' words or documents from which they may be copies
PARTNERS = 5  # the most similar topics that each one is tried with
IN_USE = 25  # tokens that a topic needs to count as in use; 1% of a corpus too small for that
FEW = 20  # topics; among fewer, one that comes or goes is no sign of drift
COVERED = 0.9  # smaller topics are kept too until the model holds this share of the tokens


def fit_hdp(corpus: Corpus, *, seed: int = 0, sweeps: int = 500, max_topics: int = 2000) -> TopicModel:
    """Infer the topics and their number, largest first. The last samples are averaged.

    Both concentrations are sampled and β is fitted, since any fixed value would dictate the number.
    ``details["topics_in_use"]`` counts the topics in use after each sweep, and ``details["drift"]``
    is their relative change from the third quarter of the sweeps to the last.

    max_topics: the truncation level. A warning and ``settings["truncated"]`` say when it is reached.
    """
    check_fit(corpus, whole_number("max_topics", max_topics, 2), seed, sweeps)
    tokens = int(corpus.lengths.sum())
    start = int(np.clip(START * np.sqrt(tokens), 1, max_topics // 2))
    chains = Chains(
        corpus, [seed], np.where(np.arange(max_topics) < start, 1 / start, 1e-12), LdaSettings.beta, start
    )
    random = chains.random[0]
    alpha, gamma, threshold = 1.0, 1.0, min(IN_USE, tokens / 100)
    lengths, in_use, truncated = corpus.lengths[corpus.lengths > 0], [], False

    # In one sample a short document sits in a few of its plausible topics; the average has them all.
    averaged = range(sweeps - 1, int(BURN_IN * sweeps) - 1, -EVERY)[:SAMPLES]
    n_dk = sparse.csr_array((len(corpus), max_topics), dtype=np.int32)
    n_wk = sparse.csr_array((len(corpus.vocabulary), max_topics), dtype=np.int32)
    prior = np.zeros(max_topics)
    for sweep in steps("HDP", sweeps):
        if 0 < sweep <= MERGING * sweeps and sweep % EVERY == 0:
            _merge_copies(chains)
        chains.sweep()
        n_k, documents = chains.n_k[0, :max_topics], chains.doc_counts(0)
        tables = _count_tables(documents, chains.alpha[0], random)
        alpha = _redraw_concentration(alpha, tables.sum(), lengths, random)
        gamma = _redraw_concentration(gamma, int(np.count_nonzero(tables)), tables.sum(keepdims=True), random)
        chains.alpha[0] = np.maximum(alpha * _draw_weights(tables, gamma, random), 1e-12)
        if (sweep + 1) % EVERY == 0:
            chains.beta[0] = fit_beta(chains.word_counts(0), chains.beta[0])
        if sweep in averaged:
            n_dk += documents
            n_wk += chains.word_counts(0)
            prior += chains.alpha[0]
        in_use.append(int((n_k >= threshold).sum()))
        truncated |= bool(n_k.all())
    if truncated:
        warnings.warn(f"HDP reached max_topics={max_topics}. Raise it to let the data decide.", stacklevel=2)
    kept = _worth_keeping(n_dk.sum(axis=0) / len(averaged), threshold)
    return TopicModel(
        kind="HDP",
        vocabulary=corpus.vocabulary,
        ids=corpus.ids,
        word_weights=n_wk.T.tocsr()[kept] / len(averaged),
        doc_weights=n_dk[:, kept] / len(averaged),
        alpha=prior[kept] / len(averaged),
        beta=float(chains.beta[0]),
        log_likelihood=sum(chains.log_likelihoods(0)) / tokens,
        settings={
            "seed": int(seed),
            "sweeps": int(sweeps),
            "max_topics": int(max_topics),
            "truncated": truncated,
        },
        details={
            "topics_in_use": np.array(in_use),
            "drift": _drift(in_use),
            "concentrations": np.array([alpha, gamma]),
        },
    ).tied_to(corpus)


def _drift(in_use: list[int]) -> np.ndarray:
    quarter = len(in_use) // 4
    if not quarter:
        return np.array(np.nan)
    earlier, later = np.reshape(in_use[-2 * quarter :], (2, quarter)).mean(axis=1)
    return np.array((later - earlier) / max(later, FEW))


def _worth_keeping(n_k: np.ndarray, threshold: float) -> np.ndarray:
    """The topics in use, largest first. In a small corpus the rest may hold a quarter of all tokens."""
    order = np.argsort(-n_k, kind="stable")
    covered_before = np.cumsum(n_k[order]) - n_k[order]
    return order[(n_k[order] >= threshold) | (covered_before < COVERED * n_k.sum())]


def _merge_copies(chains: Chains) -> None:
    """Join similar topics wherever that raises p(w, z). Single-token moves take very long to do so.

    This only runs during burn-in: it chooses where the exact sampler starts from.
    """
    live = np.flatnonzero(chains.n_k[0])
    n_kd, n_kw = (
        counts(0).T.tocsr()[live].astype(float) for counts in (chains.doc_counts, chains.word_counts)
    )
    alpha, beta = chains.alpha[0], chains.beta[0]

    def evidence(documents: sparse.csr_array, words: sparse.csr_array, prior: np.ndarray) -> np.ndarray:
        total = gammaln(beta * words.shape[1]) - gammaln(words.sum(axis=1) + beta * words.shape[1])
        for counts, priors in ((documents, prior), (words, np.full(len(prior), beta))):
            row = np.repeat(np.arange(len(prior)), np.diff(counts.indptr))
            total += np.bincount(row, gammaln(counts.data + priors[row]) - gammaln(priors)[row], len(prior))
        return total

    similarity = np.maximum(cosine_similarity(n_kd), cosine_similarity(n_kw))
    np.fill_diagonal(similarity, 0)
    nearest = rankdata(-similarity, "ordinal", axis=1) <= PARTNERS
    a, b = np.nonzero(np.triu(nearest | nearest.T) & (similarity >= SIMILAR))
    apart = evidence(n_kd, n_kw, alpha[live])
    gain = (
        evidence(n_kd[a] + n_kd[b], n_kw[a] + n_kw[b], alpha[live[a]] + alpha[live[b]]) - apart[a] - apart[b]
    )
    target = np.arange(chains.topics)
    touched: set[int] = set()
    for pair in np.argsort(-gain, kind="stable")[: (gain > 0).sum()]:
        kept, merged = live[a[pair]], live[b[pair]]
        if touched.isdisjoint((kept, merged)):
            touched |= {kept, merged}
            target[merged] = kept
    chains.assign(target[chains.z])
    chains.alpha[0] = np.maximum(np.bincount(target, alpha, len(alpha)), 1e-12)


def _count_tables(n_dk: sparse.csr_array, prior: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each topic's tables in the Chinese restaurants: customer j opens one with chance α_k / (α_k + j)."""
    topic = np.repeat(n_dk.indices, n_dk.data)
    earlier = np.arange(len(topic)) - np.repeat(np.cumsum(n_dk.data) - n_dk.data, n_dk.data)
    weight = prior[topic]
    return np.bincount(topic[random.random(len(topic)) * (weight + earlier) < weight], minlength=len(prior))


def _redraw_concentration(
    value: float, tables: int, customers: np.ndarray, random: np.random.Generator
) -> float:
    """The auxiliary-variable step of Teh et al., appendix A."""
    shape = PRIOR_SHAPE + tables - (random.random(len(customers)) < customers / (customers + value)).sum()
    return random.gamma(shape) / (PRIOR_RATE - np.log(random.beta(value + 1, customers)).sum())


def _draw_weights(tables: np.ndarray, gamma: float, random: np.random.Generator) -> np.ndarray:
    """b ~ Dirichlet(tables, γ), with γ's part broken like a stick among the empty topics."""
    weights, empty = random.gamma(tables), tables == 0
    breaks = random.beta(1, gamma, empty.sum())
    weights[empty] = random.gamma(gamma) * breaks * np.cumprod(np.r_[1, 1 - breaks])[:-1]
    return weights / weights.sum()

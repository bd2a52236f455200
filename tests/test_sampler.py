import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy import sparse
from scipy.special import gammaln

import topicstudy as ts
from planted import match, planted
from topicstudy.models.kernels import sampler
from topicstudy.models.kernels.gibbs_dense import from_lanes
from topicstudy.models.priors import fit_alpha, fit_beta
from topicstudy.parallel import run_tasks, steps


@pytest.fixture(params=["dense", "sparse"])
def kernel(request, monkeypatch):
    monkeypatch.setattr(sampler, "DENSE_UP_TO", 1000 if request.param == "dense" else 0)


def log_joint(documents, words, z, alpha, beta, vocabulary_size):
    """log p(w, z) by the chain rule, one token at a time."""
    seen, total = Counter(), 0.0
    for d, w, k in zip(documents, words, z, strict=True):
        total += math.log((seen["dk", d, k] + alpha[k]) / (seen["d", d] + sum(alpha)))
        total += math.log((seen["kw", k, w] + beta) / (seen["k", k] + vocabulary_size * beta))
        seen.update([("dk", d, k), ("d", d), ("kw", k, w), ("k", k)])
    return total


@pytest.mark.parametrize(
    ("documents", "alpha", "beta"),
    [
        ([["a", "a", "b"], ["b", "c"]], [0.2, 0.5, 1.1], 0.3),
        ([["a", "b"], [], ["a"]], np.linspace(0.05, 0.6, 10), 0.1),
    ],
)
def test_chain_visits_states_as_the_enumerated_posterior(kernel, documents, alpha, beta):
    corpus = ts.Corpus.from_tokens(documents)
    chains = sampler.Chains(corpus, [0, 1], np.array(alpha), beta)
    states = list(itertools.product(range(len(alpha)), repeat=len(chains.words)))
    size = len(corpus.vocabulary)
    exact = np.exp([log_joint(chains.documents, chains.words, z, alpha, beta, size) for z in states])
    visits = Counter()
    for sweep in range(150_000):
        chains.sweep()
        if sweep % 5 == 0:
            visits.update(map(tuple, chains.z.tolist()))
    expected = exact / exact.sum() * visits.total()
    chi_square = (([visits[z] for z in states] - expected) ** 2 / expected).sum()
    assert chi_square < len(states) + 5 * math.sqrt(2 * len(states))


def test_one_word_in_many_topics_follows_the_polya_urn(kernel):
    # With one word type the likelihood is flat. Its list spans several blocks, and the topics several groups.
    alpha, length = np.linspace(0.05, 1.0, 70), 40
    chains = sampler.Chains(ts.Corpus.from_tokens([["a"] * length]), [0], alpha, 0.5)
    counts = []
    for _ in range(30_000):
        chains.sweep()
        counts.append(chains.n_k[0, :70].copy())
    rest = alpha.sum() - alpha
    empty = np.exp(
        gammaln(rest + length) - gammaln(rest) - gammaln(alpha.sum() + length) + gammaln(alpha.sum())
    )
    np.testing.assert_allclose(np.mean(counts, axis=0), length * alpha / alpha.sum(), atol=0.05)
    np.testing.assert_allclose(np.mean(np.equal(counts, 0), axis=0), empty, atol=0.02)


@pytest.mark.parametrize("topics", [1, 3, 8, 9, 40, 41, 64, 96, 300])
def test_running_counts_equal_a_recount(topics):
    corpus, _ = planted(5, documents=30, length=300, seed=topics)
    chains = sampler.Chains(corpus, [0], np.full(topics, 0.1), 0.01)
    for _ in range(17):
        chains.sweep()
    np.testing.assert_array_equal(chains.n_k[0, :topics], np.bincount(chains.z[0], minlength=topics))
    if chains.dense:
        n_dk = from_lanes(chains.n_dk, (len(corpus), *chains.n_k.shape))
        np.testing.assert_array_equal(n_dk[:, 0, :topics], chains.doc_counts(0).toarray())
    else:
        extent, topic, count, slot = chains.lists
        places = extent[chains.words, 0] + slot
        np.testing.assert_array_equal(topic[places], chains.z[0])
        np.testing.assert_array_equal(
            count[places + 8], chains.word_counts(0).toarray()[chains.words, chains.z[0]]
        )
    truth = log_joint(
        chains.documents, chains.words, chains.z[0], [0.1] * topics, 0.01, len(corpus.vocabulary)
    )
    assert sum(chains.log_likelihoods(0)) == pytest.approx(truth)


def test_planted_topics_are_recovered(kernel):
    corpus, phi = planted(6)
    model = ts.fit_lda(corpus, topics=6, sweeps=300, alpha_sum=0.6)
    assert match(phi, model.topic_word)[1].max() < 0.1


@pytest.mark.parametrize("topics", [6, 45])
def test_a_head_start_comes_near_the_planted_topics_in_few_sweeps(topics):
    corpus, phi = planted(topics, documents=40 * topics, words=40 * topics)
    ahead, cold = (ts.fit_lda(corpus, topics=topics, sweeps=5, head_start=on) for on in (True, False))
    distances = [np.median(match(phi, model.topic_word)[1]) for model in (ahead, cold)]
    assert distances[0] < 0.25 and distances[1] > 2 * distances[0]


def test_priors_are_recovered_from_their_counts():
    random, alpha = np.random.default_rng(0), [0.8, 0.2, 0.1, 0.1]
    n_dk = sparse.csr_array(random.multinomial(50, random.dirichlet(alpha, 4000)))
    n_wk = sparse.csr_array(random.multinomial(2000, random.dirichlet(np.full(500, 0.05), 40)).T)
    found, beta = np.ones(4), 0.01
    for _ in range(20):
        found, beta = fit_alpha(n_dk, found), fit_beta(n_wk, beta)
    np.testing.assert_allclose([*found, beta], [*alpha, 0.05], rtol=0.1)


def test_optimising_the_priors_raises_the_likelihood():
    corpus, _ = planted(6)
    fixed, optimised = (ts.fit_lda(corpus, topics=6, sweeps=400, optimise_every=n) for n in (0, 10))
    assert optimised.log_likelihood > fixed.log_likelihood
    assert optimised.alpha.sum() == pytest.approx(0.6, rel=0.3)


@pytest.mark.parametrize("head_start", [False, True])
def test_a_fit_depends_on_neither_jobs_nor_neighbours(head_start):
    corpus, _ = planted(4, documents=60)
    options = {"topics": [12, 70], "seeds": range(15), "sweeps": 30, "head_start": head_start}
    one, two = ts.fit_lda_grid(corpus, jobs=1, **options), ts.fit_lda_grid(corpus, jobs=2, **options)
    alone = [
        ts.fit_lda(corpus, topics=k, seed=s, sweeps=30, head_start=head_start)
        for k in (12, 70)
        for s in range(15)
    ]
    assert [m.fingerprint for m in one] == [m.fingerprint for m in two] == [m.fingerprint for m in alone]
    assert len({m.fingerprint for m in one}) == 30


def test_an_empty_document_gets_the_prior_with_several_jobs():
    corpus = ts.Corpus.from_tokens([["a", "b"], [], ["b", "c"], []])
    for model in ts.fit_lda_grid(corpus, topics=[2, 70], seeds=range(4), sweeps=5, jobs=2):
        np.testing.assert_allclose(model.doc_topic[[1, 3]], 1 / model.topics)


@pytest.mark.parametrize("topics", [2, 70])
def test_counts_above_65535(topics):
    corpus = ts.Corpus.from_tokens([["a"] * 70_000 + ["b"], ["b", "c"], []])
    model = ts.fit_lda(corpus, topics=topics, sweeps=20)
    assert model.word_weights.sum(axis=0).tolist() == [70_000, 2, 1]
    assert model.doc_weights.sum(axis=1).tolist() == [70_001, 2, 0]


def test_an_error_in_a_worker_is_shown_and_stops_the_others():
    def task(_, fails):
        if fails:
            raise ZeroDivisionError("from the worker")
        for _ in steps("endless", 10**12):
            pass

    with pytest.raises(ZeroDivisionError, match="from the worker"):
        list(run_tasks(task, None, [False, True], jobs=2, description="test"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"topics": 0}, "topics"),
        ({"topics": "10"}, "'10'"),
        ({"topics": 10**6}, "10,000"),
        ({"topics": 2, "beta": 0}, "beta"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ts.InputError, match=message):
        ts.fit_lda(ts.Corpus.from_tokens([["a"]]), **settings)

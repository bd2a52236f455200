"""Core topics against planted truth, and their kernel against the formula."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

import topicstudy as ts
from planted import match, planted
from topicstudy.cache import Cache
from topicstudy.models import core_runs
from topicstudy.models.kernels.expected import expected_counts
from topicstudy.models.pooling import NO_GROUP, pool


@pytest.fixture(scope="module")
def six():
    corpus, truth = planted(6, documents=150, length=50, words=300)
    return corpus, truth, ts.fit_core_topics(corpus, jobs=1)


def assert_finds_exactly(model, truth):
    assert model.topics == len(truth)
    assert cosine_similarity(truth, model.topic_word).max(axis=1).min() > 0.9


@pytest.mark.parametrize("topics", [2, 5, 11])
def test_planted_topics_are_found_and_none_invented(topics):
    corpus, truth = planted(topics, documents=20 * topics + 40, length=50, seed=topics)
    assert_finds_exactly(ts.fit_core_topics(corpus, jobs=1), truth)


def test_a_very_large_topic_stays_whole():
    sizes = np.array([12, 2, 2, 1, 1, 1])
    theta = np.random.default_rng(0).dirichlet(1.5 * sizes / sizes.sum(), 200)
    corpus, truth = planted(6, length=60, theta=theta)
    assert_finds_exactly(ts.fit_core_topics(corpus, jobs=1), truth)


@pytest.mark.parametrize("seed", range(4))
def test_shuffled_words_have_no_core_topics(seed):
    corpus, _ = planted(5, documents=20 * 2**seed, length=40, seed=seed)
    shuffled = replace(corpus, sequence=np.random.default_rng(seed).permutation(corpus.sequence))
    with pytest.raises(ts.core.NoCoreTopics, match="no core topics"):
        ts.fit_core_topics(shuffled, jobs=1)


@pytest.mark.parametrize(
    "documents", [[["a", "b"]], [["a"], ["b"], []], [["a"]] * 30, [["a", "b", "c"]] * 30]
)
def test_degenerate_corpora_get_the_message(documents):
    with pytest.raises(ts.core.NoCoreTopics):
        ts.fit_core_topics(ts.Corpus.from_tokens(documents), jobs=1)


@pytest.mark.parametrize(
    "options", [{"granularity": "coarse"}, {"granularity": [2]}, {"seed": -1}, {"jobs": 0}]
)
def test_bad_settings_are_named(six, options):
    with pytest.raises(ts.InputError, match=next(iter(options))):
        ts.fit_core_topics(six[0], **options)


def test_another_seed_uses_other_runs_and_gets_the_same_topics(six):
    corpus, _, model = six
    other = ts.fit_core_topics(corpus, seed=1, jobs=1)
    assert other.fingerprint != model.fingerprint
    assert other.topics == model.topics and ts.runs.two_teams(model, other)["cosine"].min() > 0.99


def test_it_is_an_ordinary_model(six, tmp_path):
    corpus, _, model = six
    assert (np.diff(model.topic_shares) <= 0).all()
    assert np.allclose(model.doc_weights.sum(axis=1), corpus.lengths, atol=0.2)
    assert np.allclose(
        model.word_weights.sum(axis=0)[corpus.spread == 1], corpus.frequencies[corpus.spread == 1], rtol=0.1
    )
    model.save(tmp_path / "model.zip")
    loaded = ts.load_model(tmp_path / "model.zip")
    assert np.allclose(loaded.infer(corpus), model.doc_topic, atol=0.01)
    assert np.array_equal(list(ts.core.run_shares(loaded)), list(ts.core.run_shares(model)), equal_nan=True)


def test_each_run_gives_the_documents_the_planted_shares():
    theta = np.random.default_rng(0).dirichlet(np.full(4, 0.1), 120)
    corpus, truth = planted(4, length=60, theta=theta)
    model = ts.fit_core_topics(corpus, jobs=1)
    runs = np.array(list(ts.core.run_shares(model)))
    assert np.abs(np.nanmedian(runs, axis=0)[:, match(truth, model.topic_word)[0]] - theta).mean() < 0.04
    lacking = np.isnan(runs).all(axis=1)
    assert lacking.any() and np.allclose(1 - lacking.mean(axis=0), model.details["recurrence"], atol=0.2)
    assert (model.details["most_topics"] == max(model.settings["topic_counts"])).all()
    assert not list(ts.core.run_shares(ts.fit_lda(corpus, topics=2, sweeps=1)))


def test_granularity_moves_between_themes_and_their_parts():
    """Four themes of three parts each. A document is about one part, and touches on its two siblings."""
    part = np.arange(240) % 12
    theta = 0.6 * np.eye(12)[part] + 0.4 / 3 * np.kron(np.eye(4), np.ones((3, 3)))[part]
    corpus, truth = planted(12, length=60, words=600, theta=theta)
    assert_finds_exactly(ts.fit_core_topics(corpus, jobs=1), truth)
    broad = ts.fit_core_topics(corpus, jobs=1, granularity="broad")
    assert_finds_exactly(broad, truth.reshape(4, 3, -1).mean(axis=1))


def test_jobs_and_a_resumed_cache_change_nothing(six, tmp_path):
    corpus, _, model = six
    assert ts.fit_core_topics(corpus, jobs=2, cache=Cache(tmp_path)).fingerprint == model.fingerprint
    lost, *kept = sorted((tmp_path / "core_run").iterdir())
    stamps = [path.stat().st_mtime_ns for path in kept]
    for path in [lost, *(tmp_path / "core").iterdir()]:
        path.unlink()
    assert ts.fit_core_topics(corpus, jobs=1, cache=Cache(tmp_path)).fingerprint == model.fingerprint
    assert lost.exists() and stamps == [path.stat().st_mtime_ns for path in kept]


def test_a_corpus_too_large_for_one_run_is_sampled_and_still_described_whole(six, monkeypatch):
    corpus, truth, _ = six
    monkeypatch.setattr(core_runs, "MOST_BELIEFS", corpus.counts.nnz * 4)
    monkeypatch.setattr(core_runs, "TRIED", (2, 4, 6, 8))
    assert core_runs.core_run(corpus.counts, core_runs.Cell(8, 0))["data"].sum() < 0.6 * corpus.lengths.sum()
    model = ts.fit_core_topics(corpus, jobs=1)
    assert_finds_exactly(model, truth)
    assert np.allclose(model.doc_weights.sum(axis=1), corpus.lengths, atol=0.2)


def test_pooling_counts_runs_and_what_is_left_uncovered():
    """Ten runs of four topics: three in all, one in half of them, and five that occur once."""
    corpus, truth = planted(9, words=2000, overlap=0.01, documents=100)
    taken = [k for run in range(10) for k in (0, 1, 2, 3 if run < 5 else run - 1)]
    pooled = pool(sparse.csr_array(100 * truth[taken]), np.repeat(range(10), 4), corpus.counts, 1 / 3)
    assert sorted(pooled.present.mean(axis=1)) == [0.5, 1, 1, 1]
    assert (pooled.group == NO_GROUP).tolist() == [k > 3 for k in taken]
    assert pooled.uncovered == pytest.approx(5 / 40, abs=0.005)
    assert pool(sparse.csr_array(100 * truth), np.arange(9), corpus.counts, 1 / 3) is None


@pytest.mark.parametrize("topics", [3, 8, 10])
def test_the_kernel_settles_on_a_fixed_point_of_the_formula(topics):
    corpus, _ = planted(topics, documents=30, length=40, words=60)
    counts, alpha_sum, beta = corpus.counts.toarray(), 4.0, 0.1
    theta, n_wk = expected_counts(corpus.counts, topics, 0, alpha_sum=alpha_sum, beta=beta, sweeps=3000)
    assert np.allclose(n_wk.sum(axis=1), counts.sum(axis=0), rtol=1e-2)
    with_prior = theta * (counts.sum(axis=1, keepdims=True) + alpha_sum)
    belief = np.zeros((*counts.shape, topics))
    for _ in range(300):
        weight = (with_prior[:, None] - belief).clip(1e-9) * (n_wk - belief + beta).clip(1e-9)
        weight /= n_wk.sum(axis=0) + beta * counts.shape[1]
        belief = (belief + weight / weight.sum(axis=2, keepdims=True)) / 2
    assert np.abs(np.einsum("dw,dwk->wk", counts, belief) - n_wk).sum() < 0.01 * counts.sum()


def test_a_few_long_texts_give_their_themes_and_not_their_own_mixtures():
    """Every text has all five themes, one after the other."""
    parts, truth = planted(5, length=200, theta=np.tile(np.eye(5), (12, 1)))
    words = [word for part in parts.tokens.as_lists() for word in part]
    corpus = ts.Corpus.from_tokens(words[start : start + 1000] for start in range(0, len(words), 1000))
    assert corpus.vocabulary == parts.vocabulary
    assert_finds_exactly(ts.fit_core_topics(corpus, jobs=1), truth)


def test_passages_lose_no_word_and_leave_word_counts_whole():
    prose = np.random.default_rng(0).integers(50, size=450).astype(str).tolist()
    corpus = ts.Corpus.from_tokens([prose, [], sorted(prose), prose[:200]])
    passages = core_runs.passages(corpus)
    assert passages.lengths.tolist() == [150, 150, 150, 0, 450, 200]
    assert np.array_equal(passages.sequence, corpus.sequence)


def test_close_calls_in_a_small_corpus_get_further_runs(six, monkeypatch):
    corpus, truth, model = six
    assert model.settings["runs"] == ts.core.RUNS
    monkeypatch.setattr(ts.core, "SAFE", 1.1)
    longer = ts.fit_core_topics(corpus, jobs=1)
    assert longer.settings["runs"] == 3 * ts.core.RUNS and longer.fingerprint != model.fingerprint
    assert_finds_exactly(longer, truth)

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import topicstudy as ts
from planted import planted
from topicstudy.measures import ranking
from topicstudy.measures.classification import make_folds
from topicstudy.measures.criteria import classic_criteria
from topicstudy.measures.matching import copy_of, recurrence
from topicstudy.measures.perplexity import halves, hold_out, unigram_perplexity


def test_perplexity_improves_up_to_the_true_k():
    training, test = hold_out(planted(8, documents=500)[0])
    scores = [ts.perplexity(ts.fit_lda(training, topics=k, sweeps=200), test) for k in (2, 4, 8)]
    assert unigram_perplexity(training, test) > scores[0] > scores[1] > scores[2]
    first, second = halves(test, training.vocabulary)
    assert (first + second != test.counts_in(training.vocabulary)).nnz == 0
    assert set(second.sum(axis=1) - first.sum(axis=1)) <= {0, 1}


def test_classic_criteria_equal_their_dense_definitions():
    corpus, _ = planted(4, documents=60)
    model = ts.fit_lda(corpus, topics=5, sweeps=100)
    phi, pairs = model.topic_word, list(itertools.combinations(model.topic_word, 2))
    singular, masses = (
        np.linalg.svd(phi)[1],
        np.sort(corpus.lengths @ model.doc_topic)[::-1] / corpus.lengths.max(),
    )
    samples = model.details["log_words"][-2:]  # sweeps 75 and 100
    assert classic_criteria(model) == pytest.approx(
        {
            "Griffiths": np.log(stats.hmean(np.exp(samples - samples.min()))) + samples.min(),
            "Cao": np.mean([a @ b / np.linalg.norm(a) / np.linalg.norm(b) for a, b in pairs]),
            "Arun": (singular * np.log(singular / masses) + masses * np.log(masses / singular)).sum(),
            "Deveaud": sum(stats.entropy(a, b) + stats.entropy(b, a) for a, b in pairs) / 2 / (5 * 4),
        }
    )


def test_topics_recur_in_any_order_but_only_once():
    model = ts.fit_lda(planted(4)[0], topics=4, sweeps=100)
    shuffled, doubled = (
        replace(model, word_weights=model.word_weights[order]) for order in ([2, 0, 3, 1], [0, 1, 2, 2])
    )
    np.testing.assert_array_equal(recurrence([model, shuffled, doubled])[0][0], [1, 1, 1, 0.5])
    assert sorted(copy_of(doubled)) in ([-1, -1, -1, 2], [-1, -1, -1, 3])


def test_folds_keep_works_and_duplicates_together_and_leave_out_small_classes():
    documents = (
        [[f"own{d}", f"class{d % 2}"] for d in range(80)]
        + [["own0", "class0"]] * 3
        + [["rare"], ["odd"], ["x"]]
    )
    corpus = ts.Corpus.from_tokens(documents, labels=[*"ab" * 40, *"aaa", "rare", "rare", None])
    corpus = replace(corpus, works=[f"{d % 40}" for d in range(80)] + list("uvwxyz"))
    folds = make_folds(corpus)
    assert folds.left_out == ["rare"]
    assert folds.rows.tolist() == list(range(83))
    assert (pd.Series(folds.fold[:80]).groupby(corpus.works[:80]).nunique() == 1).all()
    assert set(folds.fold[80:]) == {folds.fold[0]}
    assert sorted(np.concatenate([test for _, test in folds.splits()])) == list(range(83))
    assert not any({*folds.fold[train]} & {*folds.fold[test]} for train, test in folds.splits())
    assert make_folds(replace(corpus, works=corpus.labels.fillna("").tolist())) is None


def test_ranks_equal_scipys_mid_ranks_in_blocks(monkeypatch):
    monkeypatch.setattr(ranking, "BLOCK", 50)
    random = np.random.default_rng(0)
    scores, answers = random.integers(-2, 3, (30, 11)).astype(float), random.integers(11, size=30)
    questions = ts.Corpus.from_tokens([["q"]] * 30)
    found = ranking.ranks(lambda part: scores[list(map(int, part.ids))], questions, answers, 11)
    np.testing.assert_array_equal(found, stats.rankdata(-scores, axis=1)[range(30), answers])


def test_a_question_of_unknown_words_scores_chance_everywhere():
    corpus, _ = planted(3, documents=41)
    model, unknown = ts.fit_lda(corpus, topics=3, sweeps=20), ts.Corpus.from_tokens([["unheard"]])
    rankers = [
        ranking.by_topics(model),
        ranking.by_tfidf(corpus),
        ranking.by_bm25(corpus),
        ranking.by_likelihood(corpus, 10, model, 0.3),
    ]
    assert [ranking.ranks(ranker, unknown, np.array([0]), 41)[0] for ranker in rankers] == [21] * 4


def test_bm25_and_mixed_likelihood_match_worked_examples():
    corpus, question = (
        ts.Corpus.from_tokens([["a", "a", "b"], ["b"]]),
        ts.Corpus.from_tokens([["a", "new", "a"]]),
    )
    np.testing.assert_allclose(
        ranking.by_bm25(corpus)(question), [[2 * np.log(2) * 2 * 2.2 / (2 + 1.2 * (0.25 + 0.75 * 1.5)), 0]]
    )
    model = ts.fit_lda(corpus, topics=2, sweeps=5)
    topical = (model.doc_topic @ model.topic_word)[:, corpus.vocabulary.index("a")]
    expected = 2 * np.log(0.7 * np.array([(2 + 5) / 13, 5 / 11]) + 0.3 * topical)
    np.testing.assert_allclose(ranking.by_likelihood(corpus, 10, model, 0.3)(question)[0], expected)

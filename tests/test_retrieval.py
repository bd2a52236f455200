"""The comparison's tables, against what can be counted by hand."""

import itertools
import time
from functools import partial

import numba
import numpy as np
import pandas as pd
import pytest

import topicstudy as ts
from planted import as_text, planted
from topicstudy.cache import Cache
from topicstudy.corpus.questions import Collection, collect, take_out_queries
from topicstudy.measures import retrieval
from topicstudy.measures.ranking import by_bm25
from topicstudy.models import line_up


def by_scores(scores):
    return lambda questions: np.tile(scores, (len(questions), 1))


def rank(tmp_path, collection, **rankers):
    entries = [retrieval.Entry(name, "yardstick", name, one, seeded=False) for name, one in rankers.items()]
    return retrieval.rank_all(entries, collection, cache=Cache(tmp_path), jobs=1)


def one_question_each(documents):
    corpus = ts.Corpus.from_tokens([[f"w{d}"] for d in range(documents)])
    return Collection(corpus, corpus, np.arange(documents))


def test_chance_has_the_recall_and_mrr_of_a_random_order(tmp_path):
    ranked = rank(tmp_path, one_question_each(474), chance=partial(by_scores, np.zeros(474)))
    row = retrieval.mean_ranks(ranked, ["method"]).iloc[0]
    np.testing.assert_allclose(row[["mean_rank", "low", "high"]].tolist(), 237.5)
    assert row["recall_at_5"] == pytest.approx(5 / 474)
    assert row["mrr"] == pytest.approx(np.mean(1 / np.arange(1, 475)))


def test_ties_score_the_mean_of_every_way_to_break_them(tmp_path):
    scores, answers = np.array([3.0, 2, 2, 2, 2, 2, 1]), np.array([1, 4, 6])
    everything = one_question_each(7)
    collection = Collection(everything.corpus, everything.questions.subset(range(3)), answers)
    row = retrieval.mean_ranks(rank(tmp_path, collection, tied=partial(by_scores, scores)), ["method"]).iloc[
        0
    ]
    orders = np.array([[1, *order, 7] for order in itertools.permutations(range(2, 7))])[:, answers]
    expected = [orders.mean(), (1 / orders).mean(), (orders <= 5).mean()]
    np.testing.assert_allclose(row[["mean_rank", "mrr", "recall_at_5"]].tolist(), expected)
    assert 1 <= row["low"] < row["mean_rank"] < row["high"] <= 7


def test_a_lead_within_chance_is_not_a_win(tmp_path):
    collection = one_question_each(200)
    ranked = rank(
        tmp_path,
        collection,
        words=partial(by_bm25, collection.corpus),
        same=partial(by_bm25, collection.corpus, 2),
        chance=partial(by_scores, np.zeros(200)),
    )
    assert set(retrieval.leaders(ranked)) == {"words", "same"}


@pytest.fixture
def copies():
    texts = as_text(planted(5, documents=5, length=60, mixing=0.01, words=2000)[0])
    table = pd.DataFrame({"id": [f"d{n}" for n in range(60)], "text": texts * 12})
    return ts.read_corpus(table, language="en")


def test_copies_are_one_answer_to_a_sentence_taken_out(copies, tmp_path):
    collection = take_out_queries(copies)
    assert collection.corpus.ids == ["d0", "d1", "d2", "d3", "d4"]
    assert collection.corpus.dropped.set_index("id")["reason"]["d7"] == "a copy of d2"
    assert not any(query in text for query in collection.questions.texts for text in collection.corpus.texts)


def test_a_question_about_a_copy_is_about_the_original(copies, tmp_path):
    table = pd.DataFrame({"question": [copies.texts[2], copies.texts[4]], "document": ["d57", "d4"]})
    collection = collect(copies, table, "questions.csv")
    assert collection.answers.tolist() == [2, 4]
    assert rank(tmp_path, collection, words=partial(by_bm25, collection.corpus))["rank"].tolist() == [1, 1]


def test_a_sentence_that_many_documents_share_is_no_query():
    footer = "Please do write to the editors if you have enjoyed reading this."
    texts = [f"{text} {footer}" for text in as_text(planted(3, documents=30, length=20)[0])]
    collection = take_out_queries(ts.read_corpus(pd.DataFrame({"text": texts}), language="en"))
    assert footer not in collection.questions.texts


def test_a_model_that_cannot_work_is_named_and_not_scored(tmp_path):
    fitters = {
        "LDA": partial(ts.fit_lda, topics=2, sweeps=2),
        "Gaussian": partial(ts.fit_gaussian_lda, topics=2),
    }
    refusals = {}
    corpus = one_question_each(10).corpus
    fits = line_up.fit_all(fitters, corpus, 2, refused=refusals.__setitem__, cache=Cache(tmp_path), jobs=1)
    assert [(fit.method, fit.seed) for fit in fits] == [("LDA", 0), ("LDA", 1)]
    assert "cannot be learnt" in refusals["Gaussian"]


def test_compiling_is_not_part_of_a_fits_time(monkeypatch):
    """On a made-up clock, which advances by 50 while Numba compiles and by 2 while the model is fitted."""
    now = [0.0]
    for module, clock in ((time, "process_time"), (time, "perf_counter"), (numba.core.event, "timer")):
        monkeypatch.setattr(module, clock, lambda: now[0])

    def fitter(corpus, seed):
        with numba.core.compiler_lock.global_compiler_lock:
            now[0] += 50
        now[0] += 2
        return {}

    assert line_up._fit(None, (fitter, 0))["_fit"][1] == pytest.approx(2)

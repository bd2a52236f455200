"""Verdicts on topics whose nature is planted, and embedding coherence against people's ratings."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import spearmanr

import topicstudy as ts
from topicstudy.models.embeddings import DEFAULT_MODEL, embeddings_installed, is_local

KINDS = ("farm", "court", "school", "army", "filler", "novel", "scatter")


@pytest.fixture(scope="module")
def made():
    """Four subjects, filler in every text, one work's names, and words that share a topic but no text."""
    random, documents = np.random.default_rng(0), []
    for d in range(200):
        sizes = {KINDS[d % 4]: 30, "filler": 15, "novel": 20 * (d < 10)}
        words = [f"{kind}{w}" for kind, size in sizes.items() for w in random.integers(12, size=size)]
        documents.append([*words, f"scatter{d % 12}"])
    corpus = replace(ts.Corpus.from_tokens(documents), works=[f"work {d // 10}" for d in range(200)])
    owner = np.array([[word.startswith(kind) for word in corpus.vocabulary] for kind in KINDS])
    weights = (owner * corpus.frequencies.to_numpy(), corpus.counts @ owner.T)
    model = ts.TopicModel("LDA", corpus.vocabulary, corpus.ids, *map(sparse.csr_array, weights), np.ones(7))
    return model.tied_to(corpus), corpus


def test_each_kind_of_topic_gets_its_verdict_in_any_row_order(made):
    model, corpus = made
    table = ts.verdicts.judge(model, corpus)
    assert table["verdict"].tolist() == [*["theme"] * 4, "general words", "one work's vocabulary", "unclear"]
    assert "100%" in table["reason"][5] and "work 0" in table["reason"][5]
    assert table.equals(ts.verdicts.judge(model, corpus.subset(np.arange(200)[::-1])))
    with pytest.raises(ts.InputError, match="100 of the model's documents"):
        ts.verdicts.judge(model, corpus.subset(np.arange(100)))


def test_a_single_work_is_not_held_against_its_topics(made):
    model, corpus = made
    table = ts.verdicts.judge(model, replace(corpus, works=["the novel"] * 200))
    assert "one work's vocabulary" not in set(table["verdict"])


def test_a_copy_and_a_topic_that_does_not_come_back_are_no_themes(made):
    model, corpus = made
    rows, size = [*range(7), 0], np.array([*[1] * 7, 0.1])
    doubled = replace(
        model,
        word_weights=sparse.csr_array(model.word_weights[rows].toarray() * size[:, None]),
        doc_weights=sparse.csr_array(model.doc_weights[:, rows].toarray() * size),
        alpha=np.ones(8),
    )
    verdicts = ts.verdicts.judge(doubled, corpus, np.array([1, 0.25, *[1] * 6]))["verdict"]
    assert verdicts[[0, 1, 7]].tolist() == ["theme", "unclear", "repeat"]


def test_only_filler_is_suggested_as_stop_words(made):
    assert sorted(ts.verdicts.stop_words(*made)) == sorted(f"filler{w}" for w in range(12))


def test_one_topic_gives_no_ground_for_stop_words(made):
    corpus = made[1]
    assert ts.verdicts.stop_words(ts.fit_lda(corpus, topics=1, sweeps=1), corpus) == []


def test_embedding_coherence_wants_lists_of_words():
    with pytest.raises(ts.InputError, match="list of words"):
        ts.embedding_coherence(["cat dog"])


@pytest.fixture
def encoder():
    if not (embeddings_installed() and is_local(DEFAULT_MODEL)):
        pytest.skip("needs the default embedding model")


def test_a_topic_scores_the_same_alone_and_among_others(encoder):
    animals, jumble = ["cat", "dog", "horse", "cow", "sheep"], ["cat", "tax", "window", "violin", "nitrogen"]
    scores = ts.embedding_coherence([animals, jumble, ["alone"], [], [*animals, "cat"]])
    assert scores[0] > scores[1] + 0.1 and np.isnan(scores[2:4]).all() and scores[4] == scores[0]
    assert ts.embedding_coherence([animals])[0] == pytest.approx(scores[0], abs=0.01)


def test_embedding_coherence_agrees_with_people(encoder, data_file):
    rated = pd.read_csv(data_file("ratings/lau-baldwin-2016.tsv"), sep="\t")[::10]
    scores = ts.embedding_coherence(topic.split()[:10] for topic in rated["topic"])
    assert spearmanr(scores, rated["top-10"]).statistic > 0.45

import os
import subprocess
import sys
import unicodedata

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from threadpoolctl import ThreadpoolController

import topicstudy as ts
from planted import blobs
from topicstudy.models.clusters import Cut, Space, by_size, cluster_all, cluster_model
from topicstudy.models.embeddings import DEFAULT_MODEL, cut_into_pieces, load_encoder
from topicstudy.studies import cluster_search
from topicstudy.studies.cluster_tables import compare_spaces, final_tables, grid_slice

hdbscan = pytest.importorskip("hdbscan", reason="needs the embeddings extra")

THEMES = ["Fußball Tor Stadion", "Österreich Wien Alpen", "päivähoito Kind Schule"]


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    embeddings, classes = blobs([60, 40, 30], dimensions=16, spread=0.3)
    embeddings = np.r_[embeddings, np.random.default_rng(1).normal(size=(10, 16))].astype(np.float32)
    texts = [unicodedata.normalize("NFD", f"{THEMES[k]} Zeitung") for k in classes] + ["Wetter Zeitung"] * 10
    corpus = ts.read_corpus(pd.DataFrame({"text": texts, "label": [*classes, *[None] * 10]}), language="de")
    study = ts.Study("test", root=tmp_path_factory.mktemp("root"), jobs=1)
    grid = cluster_search.plan(
        len(corpus),
        n_neighbors=[10, 15],
        n_components=[2],
        min_cluster_sizes=[5, 15, 100],
        min_samples=[3, 8],
        seeds=2,
    )
    return study, corpus, embeddings, cluster_search.search(study, corpus, embeddings, grid, corpus)


def test_shared_trees_give_hdbscans_own_labels():
    points, _ = blobs([200, 120, 60, 30], dimensions=5, spread=0.5)
    cuts = cluster_search.plan(len(points)).cuts
    for cut, labels in zip(cuts, cluster_all(points, cuts), strict=True):
        np.testing.assert_array_equal(
            labels, hdbscan.HDBSCAN(*cut[:2], cluster_selection_method=cut.method).fit_predict(points)
        )


def test_grid_search_cv_agrees_with_the_search():
    points, _ = blobs([80, 60, 30], spread=0.2)
    grid, rows = {"min_cluster_size": [100, 5, 20], "min_samples": [2, 8]}, np.arange(len(points))
    theirs = GridSearchCV(ts.Clusterer(), grid, scoring=ts.dbcv_scorer, cv=[(rows, rows)]).fit(points)
    ours = cluster_search.search_points(
        points, [Cut(**cell, method="eom") for cell in theirs.cv_results_["params"]]
    )
    np.testing.assert_allclose(theirs.cv_results_["mean_test_score"], np.nan_to_num(ours["dbcv"], nan=-1))
    np.testing.assert_array_equal(theirs.best_estimator_.labels_, ours["labels"][np.nanargmax(ours["dbcv"])])
    assert theirs.best_index_ > 1


def test_degenerate_cells_are_ineligible_and_the_choice_ignores_labels(searched):
    runs = searched[3]
    cells = cluster_search.summarise(runs)
    assert set(cells.loc[cells["min_cluster_size"] == 100, "ineligible"]) == {"only outliers in some run"}
    chosen = cluster_search.choose(cells, runs).loc["chosen"]
    assert (chosen["topics"], chosen["ami"]) == (3, pytest.approx(1))
    blind = runs.assign(ami=np.nan)
    np.testing.assert_array_equal(
        cluster_search.choose(cluster_search.summarise(blind), blind).loc["chosen", "labels"],
        chosen["labels"],
    )
    with pytest.raises(ts.InputError, match="50 to 60 topics"):
        cluster_search.choose(cells, runs, [50, 60])
    hopeless = runs[runs["min_cluster_size"] == 100]
    with pytest.raises(ts.InputError, match=r"No cell.*only outliers"):
        cluster_search.choose(cluster_search.summarise(hopeless), hopeless)


def test_outliers_stand_beside_every_score_and_one_cluster_is_ineligible(searched):
    runs = searched[3].copy()
    cells = cluster_search.summarise(runs)
    solutions = cluster_search.choose(cells, runs)
    for table in (runs, cells, solutions, compare_spaces(cells), grid_slice(cells, solutions.loc["chosen"])):
        assert table.loc[table["dbcv"].notna(), "outliers"].between(0, 1).all()
    runs.loc[0, "topics"] = 1
    runs.loc[runs["min_cluster_size"] == 15, "outliers"] = 0.7
    assert set(cluster_search.summarise(runs)["ineligible"]) >= {
        "a single cluster in some run",
        "over 60% outliers",
    }


def test_row_order_and_the_rest_of_the_grid_do_not_change_the_clusters(searched, tmp_path):
    _, corpus, embeddings, runs = searched
    shuffled = cluster_search.in_fixed_order(
        corpus.subset(np.random.default_rng(0).permutation(len(corpus))), None
    )
    rows = [corpus.ids.index(name) for name in shuffled.ids]
    grid = cluster_search.Grid([Space(10, 2, 0)], [Cut(5, 3, "eom")])
    again = cluster_search.search(ts.Study("again", root=tmp_path), shuffled, embeddings[rows], grid, corpus)
    np.testing.assert_array_equal(again["labels"][0], runs["labels"][0])


def bertopic_of(run, study, corpus, embeddings):
    from topicstudy.models.bertopic_model import DocumentEmbedder, fit_bertopic

    space, cut = cluster_search.settings_of(run)
    points = cluster_search.reduce(study, embeddings, [space])[space]
    return fit_bertopic(corpus, embeddings, points, space, cut, DocumentEmbedder(DEFAULT_MODEL, True))


def test_the_bertopic_object_places_documents_in_their_clusters(searched):
    study, corpus, embeddings, runs = searched
    bertopic = bertopic_of(runs.loc[runs["ami"].idxmax()], study, corpus, embeddings)
    predicted, _ = bertopic.transform(corpus.texts[:130:5], embeddings[:130:5])
    assert list(predicted) == bertopic.topics_[:130:5]
    assert set(predicted) == {0, 1, 2}


def test_the_bertopic_object_has_the_chosen_clusters_and_works(searched, tmp_path):
    from topicstudy.models.bertopic_model import BERTopic, reassign_outliers

    study, corpus, embeddings, runs = searched
    run = runs.loc[runs["outliers"].where(runs["topics"] > 2).idxmax()]
    bertopic = bertopic_of(run, study, corpus, embeddings)
    labels = np.array(bertopic.topics_)
    assert len(set(zip(labels, run["labels"], strict=True))) == len(set(labels)) == run["topics"] + 1
    model = ts.from_bertopic(bertopic, corpus)
    np.testing.assert_allclose(model.topic_word, cluster_model(corpus, labels).topic_word)
    assert {"fußball", "österreich", "päivähoito"} <= {word for words in model.top_words(3) for word in words}

    assert bertopic.visualize_barchart().data
    for name, how in (("folder", "safetensors"), ("file", "pickle")):
        bertopic.save(
            str(tmp_path / name), serialization=how, save_ctfidf=True, save_embedding_model=how == "pickle"
        )
        assert BERTopic.load(str(tmp_path / name)).topics_ == bertopic.topics_

    moved = reassign_outliers(bertopic, corpus, embeddings)
    after = ts.from_bertopic(bertopic, corpus)
    topics, documents = final_tables(after, bertopic.topics_, moved, study.names(after), corpus)
    np.testing.assert_array_equal(documents["reassigned"], labels < 0)
    np.testing.assert_array_equal(documents["topic"], after.doc_topic.argmax(axis=1))
    assert topics["documents"].tolist() == [bertopic.topic_sizes_[k] for k in range(after.topics)]


def test_importing_bertopic_silences_no_warnings():
    code = "import warnings, topicstudy.models.bertopic_model; warnings.warn('still heard')"
    assert (
        "still heard"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env=os.environ).stderr
    )


def test_clusters_are_numbered_by_size():
    assert by_size(np.array([0, 2, -1, 2, 1, 2, 1])).tolist() == [2, 0, -1, 0, 1, 0, 1]


def test_long_texts_with_the_same_opening_get_different_embeddings():
    try:
        encoder = load_encoder(DEFAULT_MODEL)
    except ts.InputError as error:
        pytest.skip(str(error))
    texts = [
        "Es war einmal ein Land. " * 40 + end * 80
        for end in ("Der Stürmer traf das Tor. ", "Die Bank hob den Zins. ")
    ]
    openmp = [one.dynlib for one in ThreadpoolController().select(user_api="openmp").lib_controllers]
    for library in openmp:
        library.omp_set_max_active_levels(2)
    whole, opening = ts.embed(texts), ts.embed(texts, whole=False)
    assert whole[0] @ whole[1] < 0.8 < 0.999 < opening[0] @ opening[1]
    assert {library.omp_get_max_active_levels() for library in openmp} == {1}
    np.testing.assert_array_equal(ts.embed(texts[::-1]), whole[::-1])
    pieces = [piece for _, piece, _ in cut_into_pieces(texts[:1], encoder)]
    assert "".join(pieces) == texts[0]
    assert max(len(encoder.tokenizer(piece)["input_ids"]) for piece in pieces) <= encoder.max_seq_length

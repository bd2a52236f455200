import itertools
import os
import re
import subprocess
import sys
import unicodedata

import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import normalize
from threadpoolctl import ThreadpoolController

import topicstudy as ts
from planted import blobs, planted
from projects import Lab, code_cells
from topicstudy.measures import cluster_search
from topicstudy.models.clusters import Cut, by_size, cluster_all, cluster_model
from topicstudy.models.embeddings import DEFAULT_MODEL, cut_into_pieces, load_encoder

hdbscan = pytest.importorskip("hdbscan", reason="needs the embeddings extra")

THEMES = ["Fußball Tor Stadion", "Österreich Wien Alpen", "päivähoito Kind Schule"]


GRID = """n_neighbors = [10, 15]
n_components = [2]
min_cluster_sizes = [5, 15, 100]
min_samples = [3, 8]
jobs = 1"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("project"))
        patch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
        yield
    InteractiveShell.clear_instance()


def notebook(settings="", *, labels=True, shuffle=False, most_clustered=5000, until="report.model("):
    """Notebook 2 on planted embeddings, without the cells that need a language model or only teach."""
    points, classes = blobs([60, 40, 30], dimensions=16, spread=0.3)
    points = np.r_[points, np.random.default_rng(1).normal(size=(10, 16))].astype(np.float32)
    texts = [unicodedata.normalize("NFD", f"{THEMES[k]} Zeitung") for k in classes] + ["Wetter Zeitung"] * 10
    table = pd.DataFrame(
        {"id": range(140), "text": texts} | ({"label": [*classes, *[None] * 10]} if labels else {})
    )
    (table.sample(frac=1, random_state=0) if shuffle else table).to_csv("texts.csv", index=False)
    parameters, imports, *cells = code_cells(2)
    lab = Lab().run(
        f'{parameters}\nstudy = "s"\ncorpus = "texts.csv"\nlanguage = "de"\n{GRID}\n{settings}', imports
    )
    lab["run"].embedding_model = lambda: DEFAULT_MODEL
    lab["run"].embed = lambda texts, whole=None: (
        np.eye(len(texts)) if lab["by_words"] else points[list(map(int, lab["texts"].ids))]
    )
    for cell in (cell.replace("np.inf, 5000", f"np.inf, {most_clustered}") for cell in cells):
        if not re.search(r"plain_bertopic|flat\b|trees", cell):
            lab.run(cell)
        if until in cell:
            return lab


def test_shared_trees_give_hdbscans_own_labels():
    points, _ = blobs([200, 120, 60, 30], dimensions=5, spread=0.5)
    cuts = [Cut(*cut) for cut in itertools.product([5, 9, 20], [1, 5, 20], ["eom", "leaf"])]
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


def test_degenerate_cells_are_ineligible_and_the_choice_ignores_labels_and_row_order(folder):
    lab = notebook(until="chosen = ")
    cells, chosen = lab["cells"], lab["chosen"]
    assert set(cells.loc[cells["min_cluster_size"] == 100, "ineligible"]) == {"only outliers in some run"}
    assert (chosen["topics"], chosen["ami"]) == (3, pytest.approx(1))
    assert lab["runs"]["outliers"].tolist() == [list(row).count(-1) / 140 for row in lab["runs"]["labels"]]
    blind = notebook(labels=False, shuffle=True, until="chosen = ")["chosen"]
    np.testing.assert_array_equal(blind["labels"], chosen["labels"])
    for impossible in ("wanted_topics = [50, 60]", "min_cluster_sizes = [100]"):
        with pytest.raises(ts.InputError, match="No cell is usable"):
            notebook(impossible)


def test_the_bertopic_object_has_the_chosen_clusters_and_works(folder, tmp_path):
    from topicstudy.models.bertopic_model import BERTopic

    lab = notebook()
    bertopic, corpus = lab["chosen_bertopic"](), lab["texts"]
    labels = np.array(bertopic.topics_)
    assert len(set(zip(labels, lab["chosen"]["labels"], strict=True))) == len(set(labels))
    np.testing.assert_array_equal(lab["documents"]["topic"], labels)
    np.testing.assert_allclose(lab["model"].topic_word, cluster_model(corpus, labels).topic_word)
    assert {"fußball", "österreich", "päivähoito"} <= {
        word for words in lab["model"].top_words(3) for word in words
    }
    predicted, _ = bertopic.transform(corpus.texts[:130:5], lab["embeddings"][:130:5])
    assert list(predicted) == bertopic.topics_[:130:5]
    assert bertopic.visualize_barchart().data
    for name, how in (("folder", "safetensors"), ("file", "pickle")):
        bertopic.save(
            str(tmp_path / name), serialization=how, save_ctfidf=True, save_embedding_model=how == "pickle"
        )
        assert BERTopic.load(str(tmp_path / name)).topics_ == bertopic.topics_


def test_tables_agree_after_outliers_are_reassigned(folder):
    lab = notebook('reassign_outliers = True\nwanted_topics = [6, 30]\nselection_methods = ["leaf"]')
    documents, outliers = lab["documents"], lab["chosen"]["labels"] < 0
    assert outliers.any() and documents["topic"].min() == 0
    np.testing.assert_array_equal(documents["reassigned"], outliers)
    assert lab["topics"]["documents"].tolist() == np.bincount(documents["topic"]).tolist()


def test_documents_outside_the_sample_get_their_topics_too(folder):
    lab = notebook("embedding_words = 320", most_clustered=80)
    documents = lab["documents"].head(130)
    assert (
        len(lab["texts"]) < 90,
        len(lab["model"].ids),
        lab["documents"]["placed_by_words"].sum() > 50,
    ) == (True, 140, True)
    assert (
        len(set(zip(documents["topic"], lab["ordered"].labels, strict=False)))
        == documents["topic"].nunique()
        == 3
    )


def test_long_texts_are_embedded_by_their_words_and_new_ones_likewise(folder):
    lab = notebook("embedding_words = 320")
    assert lab["by_words"] and len(lab["texts"]) == 140
    pairs = set(zip(lab["documents"]["topic"][:130], lab["ordered"].labels, strict=False))
    assert len({topic for topic, _ in pairs}) == len(pairs) == 3
    embedder = lab["chosen_bertopic"]().embedding_model
    np.testing.assert_allclose(embedder.embed(lab["texts"].texts[::20]), lab["embeddings"][::20], atol=1e-5)


def test_either_half_of_the_word_space_finds_planted_topics():
    corpus, phi = planted(5, mixing=0.02)
    classes, words = corpus.labels.to_numpy(), ts.word_space.widespread_words(corpus)
    meanings = normalize(phi.T[[corpus.vocabulary.index(word) for word in words]])
    vectors = ts.word_space.embed(corpus, ts.word_space.fit(corpus, meanings))
    for half in (vectors[:, :5], vectors[:, 5:]):
        cosines = normalize(half) @ normalize(half).T - 2 * np.eye(len(half))
        assert (classes[cosines.argmax(axis=1)] == classes).mean() > 0.95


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


def test_maps_are_the_same_where_numba_has_no_thread_safe_layer(tmp_path):
    script = """
import sys, numpy as np, topicstudy as ts
from topicstudy.cache import Cache
from topicstudy.storage import digest

points = np.random.default_rng(0).random((300, 20), np.float32)
spaces = [ts.clusters.Space(k, 2, seed) for k in (5, 15) for seed in range(6)]
print(digest(*ts.clusters.umap_maps(points, spaces, Cache(sys.argv[1]), jobs=2).values()))
"""
    usual, without = (
        subprocess.check_output(
            [sys.executable, "-c", script, tmp_path / layer],
            env=os.environ | {"NUMBA_THREADING_LAYER": layer},
        )
        for layer in ("default", "workqueue")
    )
    assert len(usual) > 60 and without == usual

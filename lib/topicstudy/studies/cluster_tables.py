"""Tables that explain HDBSCAN and c-TF-IDF, and that describe a clustering."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import dendrogram
from scipy.spatial import distance_matrix

from ..corpus.corpus import Corpus
from ..measures.coherence import coherence
from ..models.clusters import Cut, Space, c_tf_idf, cluster_counts, cluster_model, make_hdbscan
from ..models.model import TopicModel
from .cluster_search import CELL

TEACHING_POINTS = 80
TEACHING_CUT = Cut(min_cluster_size=5, min_samples=3, method="eom")


def explain_hdbscan(points: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The spanning tree, the dendrogram and the condensed tree of a small sample of a 2-D map."""
    sample = np.random.default_rng(0).permutation(points)[:TEACHING_POINTS].astype(float)
    fitted = make_hdbscan(TEACHING_CUT, gen_min_span_tree=True, algorithm="generic").fit(sample)
    core = np.sort(distance_matrix(sample, sample))[:, TEACHING_CUT.min_samples]
    edges = fitted.minimum_spanning_tree_.to_numpy()
    a, b = edges[:, :2].T.astype(int)
    spanning = pd.DataFrame(np.c_[sample[a], sample[b]], columns=["x", "y", "to_x", "to_y"])
    spanning = spanning.assign(reachability=edges[:, 2], core=core[b])

    drawn = dendrogram(fitted.single_linkage_tree_.to_numpy(), no_plot=True)
    x, y = np.array(drawn["icoord"]) / 10, np.array(drawn["dcoord"])
    joins = pd.DataFrame(
        {"left": x[:, 0], "right": x[:, 3], "left_from": y[:, 0], "right_from": y[:, 3], "distance": y[:, 1]}
    )

    tree = fitted.condensed_tree_.to_pandas()
    tree["lambda_val"] = tree["lambda_val"].clip(
        upper=tree["lambda_val"][np.isfinite(tree["lambda_val"])].max()
    )
    selected, rows = set(fitted.condensed_tree_._select_clusters()), []

    def walk(cluster: int, born: float, size: int, left: float, parent_centre: float) -> None:
        own, centre = tree[tree["parent"] == cluster], left + size / 2
        for density, leaving in own.groupby("lambda_val")["child_size"].sum().items():
            rows.append((cluster, cluster in selected, centre, parent_centre, born, density, size))
            born, size = density, size - leaving
        for child in own[own["child_size"] > 1].itertuples():
            walk(child.child, child.lambda_val, child.child_size, left, centre)
            left += child.child_size

    walk(len(sample), 0.0, len(sample), 0.0, len(sample) / 2)
    condensed = pd.DataFrame(
        rows, columns=["cluster", "selected", "centre", "parent_centre", "from", "to", "documents"]
    )
    return spanning, joins.assign(cut=joins["distance"].quantile(0.9)), condensed


def explain_c_tf_idf(corpus: Corpus, labels: np.ndarray) -> pd.DataFrame:
    """The largest cluster's four best keywords, and four of its frequent words that are common everywhere."""
    shares, rarity = c_tf_idf(cluster_counts(corpus, labels))
    share = shares[[int(labels.min() < 0)]].toarray()[0]
    table = pd.DataFrame(
        {"word": corpus.vocabulary, "share": share, "rarity": rarity, "weight": share * rarity}
    )
    best = table.nlargest(4, "weight")
    return pd.concat([best, table.drop(best.index).nlargest(30, "share").nsmallest(4, "rarity")])


def map_table(maps: Mapping[Space, np.ndarray], corpus: Corpus) -> pd.DataFrame:
    group = (
        np.full(len(corpus), "document")
        if corpus.labels is None
        else corpus.labels.fillna("(missing)").to_numpy()
    )
    return pd.concat(
        pd.DataFrame(
            {
                "n_neighbors": space.n_neighbors,
                "id": corpus.ids,
                "x": points[:, 0],
                "y": points[:, 1],
                "group": group,
            }
        )
        for space, points in maps.items()
    )


def document_map(points: np.ndarray, corpus: Corpus, labels: np.ndarray, names: list[str]) -> pd.DataFrame:
    columns = {"id": corpus.ids, "x": points[:, 0], "y": points[:, 1], "topic": labels}
    return pd.DataFrame(columns | {"name": np.array([*names, "outliers"])[labels]})


def keywords(corpus: Corpus, labels: np.ndarray, count: int = 8) -> pd.DataFrame:
    """Each cluster's size and c-TF-IDF keywords, largest first."""
    words = cluster_model(corpus, labels).top_words(count) if labels.max() >= 0 else []
    return pd.DataFrame(
        {"documents": np.bincount(labels[labels >= 0]), "keywords": [" ".join(own) for own in words]}
    )


def grid_slice(cells: pd.DataFrame, chosen: pd.Series) -> pd.DataFrame:
    """The cells that share the chosen one's map and selection method."""
    same = (cells[CELL] == chosen[CELL]).drop(columns=["min_cluster_size", "min_samples"]).all(axis=1)
    return cells[same].assign(chosen=(cells[CELL] == chosen[CELL]).all(axis=1))


def compare_spaces(cells: pd.DataFrame) -> pd.DataFrame:
    """The same HDBSCAN settings in each UMAP space, to see what DBCV owes to the space alone."""
    usable = cells[
        cells.groupby(list(Cut._fields))["dbcv"].transform(lambda scores: scores.notna().all()).astype(bool)
    ]
    return usable.groupby(CELL[:2], as_index=False)[["dbcv", "outliers", "npmi", "stability", "ami"]].mean()


def marked_runs(runs: pd.DataFrame, solutions: pd.DataFrame) -> pd.DataFrame:
    """Every run, followed by the solutions that a figure should point out."""
    marked = solutions.loc[["chosen", "plain DBCV maximum", "BERTopic's defaults"]].reset_index()
    table = pd.concat([runs.assign(solution="one run"), marked], ignore_index=True)
    return table[["solution", *CELL, "seed", "topics", "outliers", "dbcv", "ami"]].infer_objects()


def final_tables(
    model: TopicModel,
    labels: Sequence[int],
    reassigned: np.ndarray | bool,
    names: list[str],
    reference: Corpus,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each topic, and one for each document."""
    documents = pd.DataFrame({"id": model.ids, "topic": labels, "reassigned": reassigned})
    members, words = documents[documents["topic"] >= 0].groupby("topic")["reassigned"], model.top_words(10)
    topics = members.agg(documents="size", reassigned="sum").reset_index()
    return topics.assign(
        name=names, keywords=[" ".join(own) for own in words], npmi=coherence(words, reference)
    ), documents

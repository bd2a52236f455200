"""Tables that explain HDBSCAN and c-TF-IDF."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import dendrogram
from scipy.spatial import distance_matrix

from ..corpus.corpus import Corpus
from ..models.clusters import Cut, c_tf_idf, cluster_counts, make_hdbscan

TEACHING_POINTS = 80
TEACHING_CUT = Cut(min_cluster_size=5, min_samples=3, method="eom")


def explain_hdbscan(points: np.ndarray) -> dict[str, pd.DataFrame]:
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
    joins["cut"] = joins["distance"].quantile(0.9)
    return {"spanning": spanning, "dendrogram": joins, "condensed": condensed}


def explain_c_tf_idf(corpus: Corpus, labels: np.ndarray) -> pd.DataFrame:
    """The largest cluster's four best keywords, and four of its frequent words that are common everywhere."""
    shares, rarity = c_tf_idf(cluster_counts(corpus, labels))
    share = shares[[int(labels.min() < 0)]].toarray()[0]
    table = pd.DataFrame(
        {"word": corpus.vocabulary, "share": share, "rarity": rarity, "weight": share * rarity}
    )
    best = table.nlargest(4, "weight")
    return pd.concat([best, table.drop(best.index).nlargest(30, "share").nsmallest(4, "rarity")])

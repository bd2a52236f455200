"""BERTopic's stages, taken apart so that a search can share them: UMAP, HDBSCAN and c-TF-IDF."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from ..cache import Cache
from ..corpus.corpus import Corpus
from ..keys import key_of
from ..parallel import steps
from .model import TopicModel


class Space(NamedTuple):
    """UMAP's settings: n_neighbors, n_components and the seed."""

    n_neighbors: int
    n_components: int
    seed: int


class Cut(NamedTuple):
    """HDBSCAN's settings: min_cluster_size, min_samples and the selection method."""

    min_cluster_size: int
    min_samples: int
    method: str


class Neighbours:
    """Exact cosine neighbours, found once for all maps.

    It also serves UMAP as its index for new documents.
    """

    _angular_trees = True  # UMAP reads this of its index

    def __init__(self, embeddings: np.ndarray, most: int) -> None:
        self.embeddings = embeddings
        self.index = NearestNeighbors(metric="cosine", algorithm="brute").fit(embeddings)
        self.rows, self.distances = self.query(embeddings, most)

    def query(self, points: np.ndarray, k: int, epsilon: float = 0) -> tuple[np.ndarray, np.ndarray]:
        rows, distances = [], []
        for block in np.array_split(points, len(points) * len(self.embeddings) // 10_000_000 + 1):
            with threadpool_limits(1):
                cosines = self.index.kneighbors(block, k)
            order = np.lexsort(cosines[::-1])  # ties by row, so that k does not change the nearer ones' order
            distances.append(np.take_along_axis(cosines[0], order, 1))
            rows.append(np.take_along_axis(cosines[1], order, 1))
        return np.concatenate(rows).astype(np.int32), np.concatenate(distances).astype(np.float32)


def fit_umap(neighbours: Neighbours, space: Space) -> Any:
    from umap import UMAP

    k = space.n_neighbors
    graph = (neighbours.rows[:, :k].copy(), neighbours.distances[:, :k].copy(), neighbours)
    reducer = UMAP(
        k,
        space.n_components,
        metric="cosine",
        min_dist=0.0,
        # With few neighbours the graph crumbles, and its spectral layout differs from run to run.
        init="spectral" if k >= 10 else "pca",
        random_state=space.seed,
        n_jobs=1,
        precomputed_knn=graph,
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning), threadpool_limits(1):
        return reducer.fit(neighbours.embeddings)


def umap_maps(embeddings: np.ndarray, spaces: Sequence[Space], cache: Cache) -> dict[Space, np.ndarray]:
    """The UMAP map of each space, all from one neighbour graph."""
    common, neighbours, maps = key_of(fit_umap, embeddings), None, {}
    for number in steps("UMAP", len(spaces)):
        space, key = spaces[number], key_of(common, spaces[number])
        if (points := cache.read("umap", key)) is None:
            neighbours = neighbours or Neighbours(embeddings, max(one.n_neighbors for one in spaces))
            points = cache.write("umap", key, fit_umap(neighbours, space).embedding_)
        maps[space] = points
    return maps


def make_hdbscan(cut: Cut, **options: Any) -> Any:
    from hdbscan import HDBSCAN

    return HDBSCAN(
        cut.min_cluster_size,
        cut.min_samples,
        cluster_selection_method=cut.method,
        core_dist_n_jobs=1,
        **options,
    )


def cluster_all(points: np.ndarray, cuts: Sequence[Cut]) -> Iterator[np.ndarray]:
    """hdbscan's labels for each cut.

    A spanning tree depends on ``min_samples`` alone, so it is built once.
    """
    from hdbscan._hdbscan_tree import compute_stability, condense_tree, get_clusters

    trees: dict[int, np.ndarray] = {}
    condensed: dict[tuple[int, int], tuple[np.ndarray, dict[int, float]]] = {}
    for cut in cuts:
        if cut.min_samples not in trees:
            trees[cut.min_samples] = make_hdbscan(cut).fit(points).single_linkage_tree_.to_numpy()
        if cut[:2] not in condensed:
            tree = condense_tree(trees[cut.min_samples], cut.min_cluster_size)
            condensed = {cut[:2]: (tree, compute_stability(tree))}
        tree, stability = condensed[cut[:2]]
        yield get_clusters(tree, dict(stability), cut.method)[0]


def by_size(labels: np.ndarray) -> np.ndarray:
    """Clusters renumbered from the largest; outliers stay -1."""
    order = np.argsort(-np.bincount(labels[labels >= 0]), kind="stable")
    return np.r_[np.argsort(order), -1][labels]


def cluster_counts(corpus: Corpus, labels: np.ndarray) -> sparse.csr_array:
    """Clusters × words. Outliers, if there are any, come first."""
    row = labels + (labels.min() < 0)
    return sparse.csr_array((np.ones(len(row)), (row, np.arange(len(row))))) @ corpus.counts


def c_tf_idf(counts: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    """As BERTopic has it: each word's share of a cluster, and the rarity that multiplies it."""
    rarity = np.log1p(int(counts.sum(axis=1).mean()) / np.maximum(counts.sum(axis=0), 1))
    return sparse.csr_array(normalize(counts, "l1")), rarity


def cluster_model(
    corpus: Corpus,
    labels: np.ndarray,
    weights: sparse.csr_array | None = None,
    vocabulary: list[str] | None = None,
) -> TopicModel:
    """A clustering as a TopicModel, with c-TF-IDF weights unless others are given."""
    if weights is None:
        shares, rarity = c_tf_idf(cluster_counts(corpus, labels))
        weights = (shares @ sparse.diags_array(rarity))[int(labels.min() < 0) :].sorted_indices()
    inside = np.flatnonzero(labels >= 0)
    members = sparse.csr_array(
        (corpus.lengths[inside], (inside, labels[inside])), (len(corpus), weights.shape[0])
    )
    return TopicModel(
        "BERTopic", vocabulary or corpus.vocabulary, corpus.ids, weights, members, np.zeros(weights.shape[0])
    ).tied_to(corpus)

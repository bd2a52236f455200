"""BERTopic's stages, taken apart so that a search can share them: UMAP, HDBSCAN and c-TF-IDF."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple
from unittest.mock import patch

import numba
import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from ..cache import Cache
from ..corpus.corpus import Corpus
from ..keys import key_of
from ..parallel import Jobs, run_tasks
from .model import TopicModel

FEWER_EPOCHS_ABOVE = 1500  # documents. UMAP itself goes from 500 epochs to 200 only above 10,000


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


def load_umap() -> None:
    """Import UMAP so that it keeps its compiled code between runs, and lets several threads draw maps."""
    njit: Callable[..., Any] = numba.njit

    def kept(*arguments: Any, **options: Any) -> Any:
        if not options.get("parallel"):
            return njit(*arguments, **{"cache": True, "nogil": True} | options)
        # One function is compiled both ways, which Numba's cache cannot tell apart.
        compiled_both_ways = arguments and callable(arguments[0])
        return njit(*arguments, **{"cache": not compiled_both_ways} | options)

    with patch.object(numba, "njit", kept):
        import umap  # noqa: F401


def fit_umap(neighbours: Neighbours, space: Space) -> Any:
    from umap import UMAP

    k = space.n_neighbors
    graph = (neighbours.rows[:, :k].copy(), neighbours.distances[:, :k].copy(), neighbours)
    reducer = UMAP(
        k,
        space.n_components,
        metric="cosine",
        min_dist=0.0,
        n_epochs=None if len(neighbours.rows) <= FEWER_EPOCHS_ABOVE else 200,
        # With few neighbours the graph crumbles, and its spectral layout differs from run to run.
        init="spectral" if k >= 10 else "pca",
        random_state=space.seed,
        n_jobs=1,
        precomputed_knn=graph,
        compatibility_layout=True,  # the published algorithm, which will not stay UMAP's default
    )
    return reducer.fit(neighbours.embeddings)


def _draw_map(neighbours: Neighbours, space: Space) -> np.ndarray:
    return fit_umap(neighbours, space).embedding_


def _maps_at_once(jobs: Jobs) -> int | None:
    """Without OpenMP or TBB, Numba ends the process if two threads enter UMAP's parallel loops."""
    numba.get_num_threads()  # makes it choose its threading layer
    if numba.threading_layer() == "workqueue":
        return 1
    return None if isinstance(jobs, str) else jobs


def umap_maps(
    embeddings: np.ndarray, spaces: Sequence[Space], cache: Cache, jobs: Jobs = None
) -> dict[Space, np.ndarray]:
    """The UMAP map of each space, all from one neighbour graph."""
    common = key_of(fit_umap, embeddings)
    maps = {space: cache.read("umap", key_of(common, space)) for space in spaces}
    if missing := sorted((space for space in maps if maps[space] is None), reverse=True):
        load_umap()
        neighbours, cores = Neighbours(embeddings, missing[0].n_neighbors), _maps_at_once(jobs)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            for index, points in run_tasks(_draw_map, neighbours, missing, jobs=cores, description="UMAP"):
                maps[missing[index]] = cache.write("umap", key_of(common, missing[index]), points)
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

"""Search BERTopic's settings over several UMAP seeds, and choose among them without looking at labels."""

import itertools
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from ..corpus.corpus import Corpus
from ..errors import InputError
from ..measures.coherence import coherence
from ..measures.criteria import diversity
from ..measures.dbcv import Cluster, dbcv
from ..models.clusters import (
    Cut,
    Neighbours,
    Space,
    by_size,
    cluster_all,
    cluster_model,
    fit_umap,
    make_hdbscan,
)
from ..parallel import steps
from ..storage import digest
from .study import Study

CELL = ["n_neighbors", "n_components", *Cut._fields]
MOST_OUTLIERS = 0.6
FEWEST_DOCUMENTS = 40


class Grid(NamedTuple):
    spaces: list[Space]
    cuts: list[Cut]


BERTOPIC_DEFAULTS = Grid([Space(15, 5, 0)], [Cut(10, 10, "eom")])


def in_fixed_order(corpus: Corpus, most_words: int | None) -> Corpus:
    """The documents sorted by id, since UMAP depends on their order; a seeded sample if they are too many."""
    ordered = corpus.subset(sorted(range(len(corpus)), key=lambda d: (len(corpus.ids[d]), corpus.ids[d])))
    return ordered.sample(
        np.array([len(text.split()) for text in ordered.texts]), most_words, FEWEST_DOCUMENTS
    )


def plan(
    documents: int,
    *,
    n_neighbors: Sequence[int] | None = None,
    n_components: Sequence[int] | None = None,
    min_cluster_sizes: Sequence[int] | None = None,
    min_samples: Sequence[int] | None = None,
    methods: Sequence[str] = ("eom", "leaf"),
    seeds: int = 3,
) -> Grid:
    """The grid as given; cluster sizes that are not given run from about 0.5% to 5% of the documents."""
    sizes = (
        min_cluster_sizes
        or np.geomspace(max(documents / 200, 5), max(documents / 20, 10), 6).round().astype(int).tolist()
    )
    neighbours, dimensions, samples = (
        n_neighbors or [15, 30],
        n_components or [2, 5],
        min_samples or [1, 5, 10, 20],
    )
    for name, values in (("n_neighbors", neighbours), ("n_components", dimensions), ("min_samples", samples)):
        if max(values) >= documents - 1:
            raise InputError(f"{name} goes up to {max(values)}, but there are only {documents} documents.")
    spaces = itertools.product(sorted(set(neighbours)), sorted(set(dimensions)), range(seeds))
    cuts = itertools.product(sorted(set(sizes)), sorted(set(samples)), sorted(set(methods)))
    return Grid([Space(*space) for space in spaces], [Cut(*cut) for cut in cuts])


def reduce(study: Study, embeddings: np.ndarray, spaces: Sequence[Space]) -> dict[Space, np.ndarray]:
    """The UMAP map of each space, all from one neighbour graph."""
    neighbours = cache(lambda: Neighbours(embeddings, max(space.n_neighbors for space in spaces)))
    source = digest(embeddings)

    def points(space: Space) -> np.ndarray:
        return study.cache.get(
            "umap", [source, space], lambda: {"points": fit_umap(neighbours(), space).embedding_}
        )["points"]

    return {spaces[number]: points(spaces[number]) for number in steps("UMAP", len(spaces))}


def search_points(points: np.ndarray, cuts: Sequence[Cut]) -> dict[str, np.ndarray]:
    """The labels and DBCV of every cut of one map."""
    known: dict[bytes, Cluster] = {}
    labels = np.array([by_size(found) for found in cluster_all(points, cuts)], np.int32)
    return {"labels": labels, "dbcv": np.array([dbcv(points, row, known=known) for row in labels])}


def _agreement_with(classes: np.ndarray, clusters: np.ndarray) -> float:
    """Adjusted mutual information. Outliers count as one more cluster, so shedding documents does not pay."""
    known = classes >= 0
    return float(adjusted_mutual_info_score(classes[known], clusters[known])) if known.any() else np.nan


def _search_map(shared: tuple[Corpus, np.ndarray, Sequence[Cut]], points: np.ndarray) -> dict[str, Any]:
    corpus, classes, cuts = shared
    found = search_points(points, cuts)
    words = [cluster_model(corpus, row).top_words(10) if row.max() >= 0 else [] for row in found["labels"]]
    return found | {
        "words": words,
        "ami": np.array([_agreement_with(classes, row) for row in found["labels"]]),
    }


def search(
    study: Study, corpus: Corpus, embeddings: np.ndarray, grid: Grid, reference: Corpus
) -> pd.DataFrame:
    """A row for each cell and seed. Its column ``labels`` holds the clustering."""
    maps = reduce(study, embeddings, grid.spaces)
    classes = np.full(len(corpus), -1) if corpus.labels is None else pd.factorize(corpus.labels)[0]
    keys = [[digest(points), grid.cuts, corpus.fingerprint, classes] for points in maps.values()]
    found = study.cache.map(
        "clusters",
        keys,
        _search_map,
        (corpus.without_texts(), classes, grid.cuts),
        list(maps.values()),
        jobs=study.jobs,
        description="HDBSCAN",
    )
    runs = pd.concat(
        [
            pd.DataFrame(grid.cuts).assign(
                **space._asdict(), **{name: list(part) for name, part in parts.items()}
            )
            for space, parts in zip(maps, found, strict=True)
        ],
        ignore_index=True,
    )
    words = runs.pop("words")
    topics = words.explode().dropna()
    keywords = topics.explode()
    return runs[[*CELL, "seed", "dbcv", "ami", "labels"]].assign(
        topics=words.map(len),
        outliers=[(labels < 0).mean() for labels in runs["labels"]],
        npmi=pd.Series(coherence(topics, reference), topics.index).groupby(level=0).mean(),
        diversity=words.map(diversity),
        keyword_frequency=np.log10(keywords.map(corpus.frequencies).astype(float)).groupby(level=0).mean(),
    )


def _agreement_between(labels: pd.Series) -> np.ndarray:
    """Each run's mean adjusted Rand index with the others."""
    scores = np.zeros((len(labels), len(labels)))
    for i, j in itertools.combinations(range(len(labels)), 2):
        scores[i, j] = scores[j, i] = adjusted_rand_score(labels.iloc[i], labels.iloc[j])
    return scores.sum(axis=1) / (len(labels) - 1 or np.nan)


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each cell: means over seeds, stability, the typical seed, and any reason to rule it out."""
    by_cell = runs.groupby(CELL)
    cells = by_cell[["dbcv", "topics", "outliers", "npmi", "diversity", "ami"]].mean()
    agreement = [_agreement_between(labels) for _, labels in by_cell["labels"]]
    fewest = by_cell["topics"].min()
    reasons = {
        "only outliers in some run": fewest == 0,
        "a single cluster in some run": fewest == 1,
        f"over {MOST_OUTLIERS:.0%} outliers": cells["outliers"] > MOST_OUTLIERS,
    }
    cells = cells.assign(
        stability=[scores.mean() for scores in agreement],
        seed=[int(np.nan_to_num(scores).argmax()) for scores in agreement],
        ineligible=np.select(list(reasons.values()), list(reasons), ""),
    )
    return cells.reset_index()


def granularities(documents: int) -> dict[str, tuple[int, int]]:
    """Ranges of topics.

    They grow with the root of the corpus's size, as the rule of thumb for clusters does.
    """
    low = max(round(np.sqrt(documents) / 4), 3)
    return {"coarse": (2, low - 1), "medium": (low, 3 * low), "fine": (3 * low + 1, documents)}


def choose(cells: pd.DataFrame, runs: pd.DataFrame, wanted: Sequence[int] | None = None) -> pd.DataFrame:
    """The best run of each granularity, the chosen one, and the plain DBCV maximum, indexed by those names.

    Within a range of topics, the best cell has the highest DBCV × stability, and its most typical seed
    is taken.
    """
    scores = cells[[*CELL, "seed", "stability", "ineligible"]].assign(
        score=(cells["dbcv"] + 1) / 2 * cells["stability"].fillna(1).clip(0)
    )
    typical = runs.merge(scores, on=[*CELL, "seed"])
    eligible = typical[typical["ineligible"] == ""]
    if eligible.empty:
        reasons = "; ".join(
            f"{count} with {reason}" for reason, count in cells["ineligible"].value_counts().items()
        )
        raise InputError(
            f"No cell of the grid gives usable clusters ({reasons}). Try smaller min_cluster_sizes and"
            " min_samples."
        )
    ranges = granularities(len(runs["labels"].iloc[0])) | (
        {"wanted": (min(wanted), max(wanted))} if wanted else {}
    )
    within = {name: eligible[eligible["topics"].between(*span)] for name, span in ranges.items()}
    best = {name: rows.loc[rows["score"].idxmax()] for name, rows in within.items() if len(rows)}
    if wanted and "wanted" not in best:
        found = ", ".join(map(str, sorted(eligible["topics"].unique())))
        raise InputError(
            f"No usable cell has {min(wanted)} to {max(wanted)} topics; they have {found}. Change"
            " wanted_topics or the grid."
        )
    chosen = next(best[name] for name in ("wanted", "medium", "fine", "coarse") if name in best)
    top = runs.loc[[runs["dbcv"].idxmax()]].merge(scores.drop(columns="seed"), on=CELL).iloc[0]
    table = pd.DataFrame(best | {"chosen": chosen, "plain DBCV maximum": top}).T.infer_objects()
    return table.drop(columns=["score", "ineligible", "keyword_frequency"]).rename_axis("solution")


def settings_of(row: Any) -> tuple[Space, Cut]:
    space = Space(int(row["n_neighbors"]), int(row["n_components"]), int(row["seed"]))
    return space, Cut(int(row["min_cluster_size"]), int(row["min_samples"]), str(row["method"]))


class Clusterer(ClusterMixin, BaseEstimator):
    """HDBSCAN on reduced points, for ``GridSearchCV`` with ``dbcv_scorer`` and ``cv=[(rows, rows)]``."""

    def __init__(
        self, min_cluster_size: int = 10, min_samples: int | None = None, method: str = "eom"
    ) -> None:
        self.min_cluster_size, self.min_samples, self.method = min_cluster_size, min_samples, method

    def fit(self, X: np.ndarray, y: Any = None) -> "Clusterer":
        cut = Cut(self.min_cluster_size, self.min_samples or self.min_cluster_size, self.method)
        self.points_ = np.array(X)
        self.labels_ = by_size(make_hdbscan(cut).fit_predict(self.points_))
        return self


def dbcv_scorer(estimator: Clusterer, X: np.ndarray, y: Any = None) -> float:
    """DBCV judges the points that were clustered, so other points are clustered first.

    No clusters score -1, not NaN.
    """
    fitted = estimator if np.array_equal(estimator.points_, X) else clone(estimator).fit(X)
    return float(np.nan_to_num(dbcv(X, fitted.labels_), nan=-1))

"""Tables about many clusterings of one corpus: a row for each run, and one for each cell of the grid."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from ..cache import Cache
from ..corpus.corpus import Corpus
from ..models.clusters import Cut, Space, by_size, cluster_all, cluster_model
from ..parallel import Jobs
from .coherence import coherence
from .criteria import diversity
from .dbcv import Cluster, dbcv

CELL = ["n_neighbors", "n_components", *Cut._fields]


def search_points(points: np.ndarray, cuts: Sequence[Cut]) -> dict[str, np.ndarray]:
    """The ``labels`` and ``dbcv`` of every cut of one map."""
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


def score_runs(
    maps: Mapping[Space, np.ndarray],
    cuts: Sequence[Cut],
    corpus: Corpus,
    reference: Corpus,
    *,
    cache: Cache,
    jobs: Jobs = None,
) -> pd.DataFrame:
    """A row of scores for each cut of each map. Its column ``labels`` holds the clustering."""
    classes = np.full(len(corpus), -1) if corpus.labels is None else pd.factorize(corpus.labels)[0]
    shared = (corpus.without_texts(), classes, cuts)
    found = cache.map(_search_map, shared, list(maps.values()), jobs=jobs, description="HDBSCAN")
    runs = pd.concat(
        [
            pd.DataFrame(cuts).assign(**space._asdict(), **{name: list(part) for name, part in parts.items()})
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
    """A row for each cell: means over seeds, their stability, the typical seed, and the fewest topics."""
    by_cell = runs.groupby(CELL)
    agreement = [_agreement_between(labels) for _, labels in by_cell["labels"]]
    cells = by_cell[["dbcv", "topics", "outliers", "npmi", "diversity", "ami"]].mean()
    return cells.assign(
        stability=[scores.mean() for scores in agreement],
        seed=[int(np.nan_to_num(scores).argmax()) for scores in agreement],
        fewest_topics=by_cell["topics"].min(),
    ).reset_index()


def settings_of(row: pd.Series) -> tuple[Space, Cut]:
    """The map and the cut of a row of these tables."""
    space = Space(int(row["n_neighbors"]), int(row["n_components"]), int(row["seed"]))
    return space, Cut(int(row["min_cluster_size"]), int(row["min_samples"]), str(row["method"]))


def keywords(corpus: Corpus, labels: np.ndarray, count: int = 8) -> pd.DataFrame:
    """Each cluster's size and keywords, largest first."""
    words = cluster_model(corpus, labels).keywords(count) if labels.max() >= 0 else []
    return pd.DataFrame(
        {"documents": np.bincount(labels[labels >= 0]), "keywords": [" ".join(own) for own in words]}
    )

"""Folds for cross-validation, which all models share, and each document's part in a score."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import StratifiedGroupKFold

from ..corpus.corpus import Corpus

MAX_DOCUMENTS = 3000  # a seeded sample of this size ranks models as well as more would


class Folds(NamedTuple):
    rows: np.ndarray  # the documents that take part
    classes: np.ndarray
    fold: np.ndarray
    left_out: list[str]  # classes too small to stand in every fold
    works: np.ndarray  # a number that parts of one work, and copies, share

    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For scikit-learn's ``cv``: positions among ``rows`` to train on, and to test on."""
        return [
            (np.flatnonzero(self.fold != n), np.flatnonzero(self.fold == n)) for n in np.unique(self.fold)
        ]


def make_folds(corpus: Corpus, count: int = 10) -> Folds | None:
    """Stratified folds that keep works and duplicates together; None if there are no two usable classes.

    A class needs as many separate works as there are folds. If fewer than two have that, there are
    fewer folds.
    """
    if corpus.labels is None:
        return None
    table = pd.DataFrame({"label": corpus.labels.to_numpy(), "group": corpus.groups}).dropna()
    table = table.sample(min(len(table), MAX_DOCUMENTS), random_state=0).sort_index()
    sizes = table.groupby("label")["group"].nunique()
    count = min(count, int(sizes.nlargest(2).min())) if len(sizes) > 1 else 0
    if count < 2:
        return None
    table = table[table["label"].map(sizes) >= count]
    classes, fold = pd.factorize(table["label"], sort=True)[0], np.zeros(len(table), int)
    splits = StratifiedGroupKFold(count, shuffle=True, random_state=0).split(table, classes, table["group"])
    for number, (_, test) in enumerate(splits):
        fold[test] = number
    if any(len(set(classes[fold != number])) < 2 for number in range(count)):
        return None
    left_out = sizes.index[sizes < count].tolist()
    return Folds(table.index.to_numpy(), classes, fold, left_out, table["group"].to_numpy())


def by_document(folds: Folds, predicted: np.ndarray) -> dict[str, np.ndarray]:
    """Macro F1 plus each document's influence on it, and the works, so that runs can be compared in pairs."""
    true, given = (own[:, None] == np.unique(folds.classes) for own in (folds.classes, predicted))
    hits, mentions = 2.0 * (true & given), 1.0 * true + given
    f1 = hits.sum(axis=0) / mentions.sum(axis=0)
    influence = ((hits - f1 * mentions) / mentions.mean(axis=0)).mean(axis=1)
    return {"by_document": f1.mean() + influence, "works": folds.works}


def ami_by_document(classes: ArrayLike, clusters: ArrayLike, ami: float) -> np.ndarray:
    """The given AMI plus each document's influence on it, taken from normalised mutual information."""
    table = pd.DataFrame({"class": np.asarray(classes), "cluster": clusters})
    of_class, of_cluster, of_both = (
        -np.log(table.groupby(by).transform("size").to_numpy() / len(table))
        for by in ("class", "cluster", ["class", "cluster"])
    )
    mutual, entropy = of_class + of_cluster - of_both, (of_class + of_cluster) / 2
    return ami + (mutual - entropy * mutual.mean() / entropy.mean()) / entropy.mean()

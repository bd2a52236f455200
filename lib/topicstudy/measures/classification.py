"""Folds for cross-validation, which all models share."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold

from ..corpus.corpus import Corpus

MAX_DOCUMENTS = 3000  # a seeded sample of this size ranks models as well as more would


class Folds(NamedTuple):
    rows: np.ndarray  # the documents that take part
    classes: np.ndarray
    fold: np.ndarray
    left_out: list[str]  # classes too small to stand in every fold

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
    return Folds(table.index.to_numpy(), classes, fold, sizes.index[sizes < count].tolist())

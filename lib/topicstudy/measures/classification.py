"""How well a linear SVM recovers the known classes from features, on folds that all models share."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.svm import LinearSVC

from ..corpus.corpus import Corpus

MAX_DOCUMENTS = 3000  # a seeded sample of this size ranks models as well as more would


class Folds(NamedTuple):
    rows: np.ndarray  # the documents that take part
    classes: np.ndarray
    fold: np.ndarray
    left_out: list[str]  # classes too small to stand in every fold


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
    return Folds(table.index.to_numpy(), classes, fold, sizes.index[sizes < count].tolist())


def classify(features: Any, folds: Folds) -> dict[str, float]:
    """Accuracy and macro F1 of the predictions of all folds together."""
    features, predicted = features[folds.rows], np.zeros_like(folds.classes)
    if sparse.issparse(features):
        features = sparse.csr_matrix(features, dtype=float)
    for number in np.unique(folds.fold):
        test = folds.fold == number
        if len(set(folds.classes[~test])) < 2:
            predicted[test] = folds.classes[~test][0]
            continue
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            machine = LinearSVC(dual=True, random_state=0).fit(features[~test], folds.classes[~test])
        predicted[test] = machine.predict(features[test])
    return {
        "accuracy": float(accuracy_score(folds.classes, predicted)),
        "f1": float(f1_score(folds.classes, predicted, average="macro")),
    }

"""HDBSCAN and DBCV in the form that scikit-learn's GridSearchCV takes."""

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin, clone

from ..models.clusters import Cut, by_size, make_hdbscan
from .dbcv import dbcv


class Clusterer(ClusterMixin, BaseEstimator):
    """HDBSCAN on reduced points, for ``GridSearchCV`` with ``dbcv_scorer`` and ``cv=[(rows, rows)]``."""

    def __init__(
        self, min_cluster_size: int = 10, min_samples: int | None = None, method: str = "eom"
    ) -> None:
        self.min_cluster_size, self.min_samples, self.method = min_cluster_size, min_samples, method

    def fit(self, X: np.ndarray, y: object = None) -> "Clusterer":
        cut = Cut(self.min_cluster_size, self.min_samples or self.min_cluster_size, self.method)
        self.points_ = np.array(X)
        self.labels_ = by_size(make_hdbscan(cut).fit_predict(self.points_))
        return self


def dbcv_scorer(estimator: Clusterer, X: np.ndarray, y: object = None) -> float:
    """DBCV judges the points that were clustered, so other points are clustered first.

    No clusters score -1, not NaN.
    """
    fitted = estimator if np.array_equal(estimator.points_, X) else clone(estimator).fit(X)
    return float(np.nan_to_num(dbcv(X, fitted.labels_), nan=-1))

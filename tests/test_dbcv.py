import numpy as np
import pytest
from scipy.spatial.distance import cdist

import topicstudy as ts
from planted import blobs


def by_definition(points, labels):
    distance, trees = cdist(points, points, "sqeuclidean"), {}
    d, core = points.shape[1], np.zeros(len(points))
    for name in set(labels) - {-1}:
        rows = np.flatnonzero(labels == name)
        if len(rows) < 2:
            continue
        for i in rows:
            core[i] = (sum(x**-d for x in distance[i, rows] if x > 0) / (len(rows) - 1)) ** (-1 / d)
        joined, edges = [rows[0]], []
        while len(joined) < len(rows):
            options = (
                (max(distance[i, j], core[i], core[j]), j, n)
                for n, i in enumerate(joined)
                for j in rows
                if j not in joined
            )
            weight, j, n = min(options)
            edges.append((joined[n], j, weight))
            joined.append(j)
        inner = [i for i in rows if sum(i in edge[:2] for edge in edges) > 1] or list(rows)
        trees[name] = (
            inner,
            max([w for i, j, w in edges if i in inner and j in inner] or [w for *_, w in edges]),
        )
    reach, total = np.maximum(distance, np.maximum.outer(core, core)), 0
    for name, (inner, sparseness) in trees.items():
        separation = min(
            reach[np.ix_(inner, other)].min() for key, (other, _) in trees.items() if key != name
        )
        total += (labels == name).mean() * (separation - sparseness) / max(separation, sparseness)
    return total


@pytest.mark.parametrize("seed", range(12))
def test_equals_the_definition(seed):
    points, labels = blobs([25, 12, 3, 2, 1, 18], dimensions=1 + seed % 7, spread=0.1 + seed / 20, seed=seed)
    labels[-3:] = -1
    order = np.random.default_rng(seed).permutation(len(labels))
    assert ts.dbcv(points[order], labels[order]) == pytest.approx(
        by_definition(points[order], labels[order]), abs=1e-10
    )


@pytest.mark.parametrize(("number", "published"), [(1, 0.857574140050071), (2, 0.810334358909311)])
def test_equals_the_authors_values(data_file, number, published):
    rows = np.loadtxt(data_file(f"dbcv/dataset_{number}.txt"))
    assert ts.dbcv(rows[:, :2], rows[:, 2]) == pytest.approx(published, abs=1e-9)


@pytest.mark.parametrize("dimensions", [2, 384])
def test_float32_duplicates_and_scale(dimensions):
    points, labels = blobs([40, 40, 30], dimensions)
    points[1:5] = points[0]
    points[-30:] = points[-1]
    score = ts.dbcv(points, labels)
    assert 0 < score <= 1
    assert ts.dbcv(points * 1e-6, labels) == pytest.approx(score, abs=1e-9)
    assert ts.dbcv(points.astype(np.float32), labels) == pytest.approx(score, abs=1e-4)


@pytest.mark.parametrize("labels", [[0, 0, 0, 0], [-1, -1, -1, -1], [0, 0, 0, 1]])
def test_fewer_than_two_clusters_have_no_score(labels):
    assert np.isnan(ts.dbcv(np.eye(4), labels))

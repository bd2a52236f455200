"""Density-based clustering validation (Moulavi et al. 2014) as its authors compute it, in linear memory.

Written by hand because hdbscan's ``validity_index`` gives other values than the authors' code, and
dbcv-revisit needs memory for every pair of points. Distances are squared throughout.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..models.inference import vectorised


class Cluster(NamedTuple):
    sparseness: float
    internal: np.ndarray  # rows of the spanning tree's internal nodes
    core: np.ndarray  # their core distances


def dbcv(points: ArrayLike, labels: ArrayLike, *, known: dict[bytes, Cluster] | None = None) -> float:
    """From -1 to 1; NaN with fewer than two clusters. Label -1, and a cluster of one point, is noise.

    known: pass the same empty dict for several clusterings of the same points to span shared clusters once.
    """
    coordinates, names = np.asarray(points, float), np.asarray(labels)
    if coordinates.ndim != 2 or names.shape != coordinates.shape[:1] or not np.isfinite(coordinates).all():
        raise InputError(
            f"dbcv needs finite points in rows, and a label for each; got {coordinates.shape} and"
            f" {names.shape}."
        )
    known = {} if known is None else known
    order = np.argsort(names, kind="stable")
    groups = np.split(order, np.unique(names[order], return_index=True)[1][1:])
    groups = [rows for rows in groups if len(rows) > 1 and names[rows[0]] != -1]
    if len(groups) < 2:
        return float("nan")
    for rows in groups:
        if rows.tobytes() not in known:
            known[rows.tobytes()] = _span(coordinates, rows)
    clusters = [known[rows.tobytes()] for rows in groups]
    sparseness = np.array([cluster.sparseness for cluster in clusters])
    separation = _separations(
        coordinates[np.concatenate([cluster.internal for cluster in clusters])].T.copy(),
        np.concatenate([cluster.core for cluster in clusters]),
        np.cumsum([0, *(len(cluster.core) for cluster in clusters)]),
    )
    validity = (separation - sparseness) / np.maximum(
        np.maximum(separation, sparseness), np.finfo(float).tiny
    )
    return float(validity @ [len(rows) for rows in groups] / len(names))


def _span(coordinates: np.ndarray, rows: np.ndarray) -> Cluster:
    columns = coordinates[rows].T.copy()
    core = _core_distances(columns)
    parent, weight = _prim(columns.copy(), core.copy())
    degree = np.bincount(parent[1:], minlength=len(rows)) + (np.arange(len(rows)) > 0)
    internal = degree > 1 if (degree > 1).any() else degree > 0
    inner_edges = weight[1:][internal[1:] & internal[parent[1:]]]
    return Cluster((inner_edges if len(inner_edges) else weight[1:]).max(), rows[internal], core[internal])


@vectorised
def _distances(columns: np.ndarray, point: np.ndarray, start: int, out: np.ndarray) -> None:
    """From one point to the ``len(out)`` points from ``start`` on. ``columns`` is (dimensions, points)."""
    out[:] = 0
    for axis in range(len(columns)):
        values, own = columns[axis, start : start + len(out)], point[axis]
        for j in range(len(out)):
            out[j] += (values[j] - own) ** 2


@vectorised
def _least(values: np.ndarray) -> float:
    """The minimum of non-negative numbers. Their bits sort as they do, and integers vectorise."""
    bits, least = values.view(np.int64), np.full(1, np.inf)
    found = least.view(np.int64)[0]
    for j in range(len(bits)):
        found = min(found, bits[j])
    least.view(np.int64)[0] = found
    return least[0]


@vectorised
def _core_distances(columns: np.ndarray) -> np.ndarray:
    """(mean of δ^-d)^(-1/d), taken relative to the nearest neighbour so that no power overflows."""
    dimensions, size = columns.shape
    core, ratio, power = np.zeros((3, size))
    negligible = np.exp(-50 / dimensions)
    for i in range(size):
        _distances(columns, columns[:, i], 0, ratio)
        for j in range(size):
            ratio[j] = ratio[j] if ratio[j] > 0 else np.inf
        nearest = _least(ratio)
        if nearest == np.inf:
            continue
        for j in range(size):
            relative = nearest / ratio[j]
            ratio[j] = power[j] = relative if relative > negligible else 0.0
        for bit in range(int(np.log2(dimensions)) - 1, -1, -1):
            odd = dimensions >> bit & 1
            for j in range(size):
                power[j] *= power[j] * (ratio[j] if odd else 1.0)
        total = 0.0
        for j in range(size):
            total += power[j]
        core[i] = nearest * (total / (size - 1)) ** (-1 / dimensions)
    return core


@vectorised
def _prim(columns: np.ndarray, core: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's parent and edge weight under mutual reachability. Both arguments are used up.

    Ties are routine and change the score, so the authors' order is kept: start from the first row,
    change a parent only on strict improvement, and take the lowest row among equals.
    """
    size = len(core)
    parent, weight = np.zeros(size, np.int64), np.zeros(size)
    # Points outside the tree stay packed at the front of these arrays.
    row, source, best, distance = (
        np.arange(size),
        np.zeros(size, np.int64),
        np.full(size, np.inf),
        np.zeros(size),
    )
    point, joining = np.zeros(len(columns)), 0
    for left in range(size - 1, -1, -1):
        joined, own_core = row[joining], core[joining]
        parent[joined], weight[joined] = source[joining], best[joining]
        for axis in range(len(columns)):
            point[axis], columns[axis, joining] = columns[axis, joining], columns[axis, left]
        row[joining], source[joining], best[joining], core[joining] = (
            row[left],
            source[left],
            best[left],
            core[left],
        )
        _distances(columns, point, 0, distance[:left])
        for j in range(left):
            reach = max(distance[j], core[j], own_core)
            source[j] = joined if reach < best[j] else source[j]
            best[j] = min(reach, best[j])
        least, chosen = _least(best[:left]), size * size
        for j in range(left):
            chosen = min(chosen, row[j] * size + j if best[j] == least else size * size)
        joining = chosen % size
    return parent, weight


@vectorised
def _separations(columns: np.ndarray, core: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each cluster's least mutual reachability to another. Bounding boxes rule most pairs out."""
    count, dimensions = len(starts) - 1, len(columns)
    low, high = np.zeros((2, dimensions, count))
    for c in range(count):
        for axis in range(dimensions):
            values = columns[axis, starts[c] : starts[c + 1]]
            low[axis, c], high[axis, c] = values.min(), values.max()
    best, gap, distance = np.full(count, np.inf), np.zeros(count), np.zeros(len(core))
    for c in range(count):
        for i in range(starts[c], starts[c + 1]):
            if core[i] >= best[c]:
                continue
            gap[:] = 0
            for axis in range(dimensions):
                for other in range(count):
                    gap[other] += (
                        max(low[axis, other] - columns[axis, i], columns[axis, i] - high[axis, other], 0.0)
                        ** 2
                    )
            for other in range(count):
                if other != c and gap[other] < best[c]:
                    reach, cores = distance[: starts[other + 1] - starts[other]], core[starts[other] :]
                    _distances(columns, columns[:, i], starts[other], reach)
                    for j in range(len(reach)):
                        reach[j] = max(reach[j], cores[j], core[i])
                    least = _least(reach)
                    best[c], best[other] = min(best[c], least), min(best[other], least)
    return best

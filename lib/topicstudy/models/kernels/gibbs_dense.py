"""Exact collapsed Gibbs sweep for few topics: all K weights of a token at once, word by word.

C chains advance together in the lanes of the same vectors. Each does the arithmetic that it would
do alone, so its result never depends on its neighbours.
"""

from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from .simd import (
    WIDTH,
    add_one_up_to,
    add_where_equal,
    aligned_zeros,
    all_negative,
    at_most,
    cumulative,
    fill,
    kernel,
    load,
    load_each,
    prefetch,
    shifted,
    store,
    store_each,
    summed,
    uniform,
    where_equal,
)

AHEAD = 3  # tokens to prefetch
DRAWS = 256  # tokens whose random numbers are made together


class Tables(NamedTuple):
    """One number for each topic and chain, laid out by ``to_lanes``."""

    topic: np.ndarray
    alpha: np.ndarray
    start: np.ndarray  # n_k + Vβ before the sweep
    change: np.ndarray  # of n_k since; kept apart, because float32 cannot count past 2**24
    n_kw: np.ndarray  # of the word in hand
    running: np.ndarray  # each lane's running sum of the token's weights


def to_lanes(values: np.ndarray) -> np.ndarray:
    """(..., C, P) as flat (..., P / 8, 8, C). Topics run down each lane in turn, as a draw walks them."""
    moved = values.reshape(*values.shape[:-1], WIDTH, -1).swapaxes(-1, -3)
    lanes = aligned_zeros(values.size)
    lanes.reshape(moved.shape)[:] = moved
    return lanes


def from_lanes(lanes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return lanes.reshape(*shape[:-2], -1, WIDTH, shape[-2]).swapaxes(-1, -3).reshape(shape)


def tables(n_k: np.ndarray, alpha: np.ndarray, v_beta: np.ndarray) -> Tables:
    """n_k (C, P), α (C, K) and Vβ (C,). The padding from K to P has no weight."""
    values = np.zeros((len(Tables._fields), *n_k.shape))
    values[0], values[1, :, : alpha.shape[1]], values[2] = range(n_k.shape[1]), alpha, n_k + v_beta[:, None]
    return Tables(*to_lanes(values).reshape(len(values), -1))


@kernel
def sweep_dense(
    tokens: tuple[np.ndarray, np.ndarray],
    state: tuple[np.ndarray, np.ndarray, Tables],
    settings: tuple[int, np.ndarray, tuple[int, ...]],
    keys: tuple[np.uint64, ...],
    sweep: int,
) -> None:
    """Resample every token of C = ``len(keys)`` chains. It is fast where C is a power of two.

    tokens: each token's document (N,), and where each word's tokens start (V + 1,).
    state: z (N, C), n_dk in lanes, the tables. settings: K, β (C,), and a tuple as long as a table has
    rows, which lets the compiler unroll the loops over topics.
    """
    documents, word_starts = tokens
    z, n_dk, (topic, alpha, start, change, n_kw, running) = state
    size, chains = len(documents), len(keys)
    row, block = WIDTH * chains, WIDTH * chains * len(settings[2])
    last_topic, beta, zero = np.float32(settings[0] - 1), load_each(settings[1], 0, keys), fill(0.0, keys)
    draws = np.empty(DRAWS * chains, np.float32)

    for word in range(len(word_starts) - 1):
        first, end = word_starts[word], word_starts[word + 1]
        for at in range(0, block, row):
            counts, k = zero, load(topic, at, keys)
            for t in range(first, end):
                counts = add_where_equal(counts, 1.0, k, load_each(z, t * chains, keys))
            store(n_kw, at, counts)

        for t in range(first, end):
            if t & (DRAWS - 1) == 0:
                for i in range(DRAWS):
                    for c in range(chains):
                        draws[uint64(i * chains + c)] = uniform(keys[c], sweep * size + t + i)
            here = int64(documents[uint64(t)]) * block
            coming = int64(documents[uint64(min(t + AHEAD, size - 1))]) * block

            old, own, sums = load_each(z, t * chains, keys), zero, zero
            for at in range(0, block, row):
                for line in range(0, row, 16):
                    prefetch(n_dk, coming + at + line)
                k = load(topic, at, keys)
                in_document = add_where_equal(load(n_dk, here + at, keys), -1.0, k, old)
                in_word = add_where_equal(load(n_kw, at, keys), -1.0, k, old)
                overall = add_where_equal(load(change, at, keys), -1.0, k, old) + load(start, at, keys)
                weight = (in_document + load(alpha, at, keys)) * (in_word + beta) / overall
                own, sums = where_equal(k, old, weight, own), where_equal(k, old, sums, sums + weight)
                store(running, at, sums)

            # Most tokens stay, so the token's own topic comes first in the draw and is decided at once.
            beyond = summed((sums + own) * load_each(draws, (t & (DRAWS - 1)) * chains, keys) - own)
            if all_negative(beyond):
                continue
            limit, passed = beyond - shifted(cumulative(sums)), zero
            for at in range(0, block, row):
                passed = add_one_up_to(passed, load(running, at, keys), limit)
            new = where_equal(at_most(beyond, 0.0), zero, at_most(summed(passed), last_topic), old)

            store_each(z, t * chains, new)
            for at in range(0, block, row):
                k = load(topic, at, keys)
                step = add_where_equal(add_where_equal(zero, -1.0, k, old), 1.0, k, new)
                store(n_dk, here + at, load(n_dk, here + at, keys) + step)
                store(n_kw, at, load(n_kw, at, keys) + step)
                store(change, at, load(change, at, keys) + step)

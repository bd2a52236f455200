"""Exact collapsed Gibbs sweep for many topics, document by document.

With c_k = (n_dk + α_k) / (n_k + Vβ), a token's mass splits into Σ n_kw c_k over the word's few
topics and β Σ c_k, which is seldom drawn from (Yao, Mimno and McCallum 2009).
"""

from typing import NamedTuple

import numpy as np
from numba import uint64

from .simd import (
    WIDTH,
    count_up_to,
    cumulative,
    fill,
    first_equal,
    gather,
    inlined,
    kernel,
    last,
    load,
    ones_where,
    prefetch,
    store,
    uniform,
)

GROUP = 32  # topics that share one running sum of c_k
REFRESH = 256  # tokens after which those sums are recomputed, so that rounding cannot build up
AHEAD = 4  # tokens to prefetch
BLOCK = 2 * WIDTH
ONE = np.float32(1)


class WordLists(NamedTuple):
    """Each word's topics, in blocks of one cache line: eight topic numbers, then their counts."""

    extent: np.ndarray  # (V, 2) where the word's blocks start, and where those in use end
    topic: np.ndarray  # uint32; K marks a slot that was never used
    count: np.ndarray  # the same memory as float32


def word_lists(words: np.ndarray, z: np.ndarray, topics: int, vocabulary_size: int) -> WordLists:
    slots = np.clip(np.bincount(words, minlength=vocabulary_size), 1, topics)
    ends = np.cumsum(-(-slots // WIDTH) * BLOCK)
    memory = np.zeros(ends[-1] + BLOCK, np.uint32)
    topic = memory[-memory.ctypes.data % 64 // 4 :][: ends[-1]]
    topic.reshape(-1, BLOCK)[:, :WIDTH] = topics
    starts = np.r_[0, ends[:-1]]
    lists = WordLists(np.column_stack([starts, starts + BLOCK]), topic, topic.view(np.float32))
    _count_words(lists, words, z)
    return lists


@inlined
def _slot_for(topic: np.ndarray, count: np.ndarray, first: int, end: int, k: int) -> int:
    """Where topic k stands in a word's list, else its first free slot, else the start of a new block."""
    free, at = end, first
    while at < end:
        lane = first_equal(ones_where(topic, at, k), 1.0)
        if lane < WIDTH:
            return at + lane
        lane = first_equal(load(count, at + WIDTH), 0.0)
        free = min(free, at + lane if lane < WIDTH else free)
        at += BLOCK
    return free


@kernel
def _count_words(lists: WordLists, words: np.ndarray, z: np.ndarray) -> None:
    extent, topic, count = lists
    for t, word in enumerate(words):
        slot = _slot_for(topic, count, extent[word, 0], extent[word, 1], z[t])
        extent[word, 1] += BLOCK * (slot == extent[word, 1])
        topic[slot] = z[t]
        count[slot + WIDTH] += ONE


@kernel
def close_gaps(lists: WordLists, topics: int) -> None:
    """Move each word's topics to the front of its list, and let go of the blocks that this empties."""
    extent, topic, count = lists
    for word in range(len(extent)):
        first, end = extent[word, 0], extent[word, 1]
        if end == first + BLOCK:
            continue
        kept = 0
        for slot in range((end - first) // 2):
            source, target = first + slot + (slot & -WIDTH), first + kept + (kept & -WIDTH)
            k, n = topic[uint64(source)], count[uint64(source + WIDTH)]
            topic[uint64(source)], count[uint64(source + WIDTH)] = topics, 0
            topic[uint64(target)], count[uint64(target + WIDTH)] = (k if n else topics), n
            kept += n > 0
        extent[word, 1] = first + (kept + WIDTH - 1) // WIDTH * BLOCK


@inlined
def _draw(weights: np.ndarray, offset: int, size: int, u: np.float32, running: np.ndarray) -> int:
    """An index into ``weights[offset : offset + size]``, drawn in proportion to them."""
    total, index = np.float32(0), 0
    for row in range(0, size, WIDTH):
        sums = cumulative(load(weights, offset + row)) + total
        store(running, row, sums)
        total = last(sums)
    for row in range(0, size, WIDTH):
        index += count_up_to(load(running, row), total * u)
    return index


@kernel
def sweep_sparse(
    tokens: tuple[np.ndarray, np.ndarray],
    state: tuple[np.ndarray, WordLists, np.ndarray],
    priors: tuple[np.ndarray, np.float32],
    key: np.uint64,
    sweep: int,
) -> None:
    """Resample every token of one chain.

    tokens: each token's word (N,), and where each document's tokens start (D + 1,).
    state: z (N,), the word lists, n_k (K,). priors: α (K,), β.
    """
    words, document_starts = tokens
    z, (extent, topic, count), n_k = state
    alpha, beta = priors
    size, topics = len(z), len(alpha)
    groups = topics // GROUP + 1
    v_beta = np.float64(beta) * len(extent)
    n_dk = np.zeros(topics, np.float32)
    coefficient = np.zeros(groups * GROUP, np.float32)
    without_one = np.zeros(topics, np.float32)  # c_k with one of the document's tokens taken out
    group_sum = np.zeros(-(-groups // WIDTH) * WIDTH, np.float32)
    running = np.zeros(groups * GROUP, np.float32)

    for d in range(len(document_starts) - 1):
        n_dk[:] = 0
        for t in range(uint64(document_starts[d]), uint64(document_starts[d + 1])):
            n_dk[z[t]] += ONE
        for stretch in range(document_starts[d], document_starts[d + 1], REFRESH):
            for k in range(topics):
                coefficient[k] = (n_dk[k] + alpha[k]) / np.float32(n_k[k] + v_beta)
                without_one[k] = (n_dk[k] - ONE + alpha[k]) / np.float32(n_k[k] - 1 + v_beta)
            total = np.float32(0)
            for group in range(groups):
                sums = fill(0.0)
                for row in range(0, GROUP, WIDTH):
                    sums = sums + load(coefficient, group * GROUP + row)
                group_sum[group] = last(cumulative(sums))
                total += group_sum[group]

            for t in range(stretch, min(stretch + REFRESH, document_starts[d + 1])):
                prefetch(topic, extent[words[uint64(min(t + AHEAD, size - 1))], 0])
                prefetch(extent, 2 * np.int64(words[uint64(min(t + 2 * AHEAD, size - 1))]))
                word, old = words[uint64(t)], z[uint64(t)]
                first, end = extent[word, 0], extent[word, 1]
                before = coefficient[old]
                coefficient[old] = without_one[old]
                shrink = without_one[old] - before

                mass, at, row = np.float32(0), first, 0
                while True:
                    n_kw = load(count, at + WIDTH) - ones_where(topic, at, old)
                    sums = cumulative(n_kw * gather(coefficient, topic, at)) + mass
                    store(running, row, sums)
                    mass, at, row = last(sums), at + BLOCK, row + WIDTH
                    if at == end:
                        break
                counter = 3 * (sweep * size + t)
                limit = (mass + beta * (total + shrink)) * uniform(key, counter)
                new, slot = topics, 0
                if limit < mass:
                    index = count_up_to(sums, limit)
                    while row > WIDTH:
                        row -= WIDTH
                        index += count_up_to(load(running, row - WIDTH), limit)
                    slot = first + index + (index & -WIDTH)
                    new = np.int64(topic[uint64(slot)])
                    if new == old:
                        coefficient[old] = before
                        continue

                at = first
                while True:
                    store(count, at + WIDTH, load(count, at + WIDTH) - ones_where(topic, at, old))
                    at += BLOCK
                    if at == end:
                        break
                n_dk[old] -= ONE
                n_k[old] -= 1
                without_one[old] = (n_dk[old] - ONE + alpha[old]) / np.float32(n_k[old] - 1 + v_beta)
                group_sum[old // GROUP] += shrink
                if new == topics:
                    group = _draw(group_sum, 0, len(group_sum), uniform(key, counter + 1), running)
                    group = min(group, (topics - 1) // GROUP) * GROUP
                    new = min(group + _draw(coefficient, group, GROUP, uniform(key, counter + 2), running), topics - 1)
                    slot = _slot_for(topic, count, first, end, new)
                    extent[word, 1] = end + BLOCK * (slot == end)
                    topic[uint64(slot)] = new
                chosen = uint64(new)
                count[uint64(slot + WIDTH)] += ONE
                z[uint64(t)] = chosen
                n_dk[chosen] += ONE
                n_k[chosen] += 1
                without_one[chosen] = coefficient[chosen]
                coefficient[chosen] = (n_dk[chosen] + alpha[chosen]) / np.float32(n_k[chosen] + v_beta)
                growth = coefficient[chosen] - without_one[chosen]
                group_sum[uint64(new // GROUP)] += growth
                total += shrink + growth

"""Exact collapsed Gibbs sweep for many topics, document by document.

With c_k = (n_dk + α_k) / (n_k + Vβ), a token's mass splits into Σ n_kw c_k over the word's few
topics and β Σ c_k, which is seldom drawn from (Yao, Mimno and McCallum 2009).
"""

from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from .simd import (
    WIDTH,
    aligned_zeros,
    count_up_to,
    cumulative,
    fill,
    find,
    gather,
    inlined,
    kernel,
    last,
    load,
    prefetch,
    store,
    total,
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
    n_kw: np.ndarray  # the same memory as float32
    slot: np.ndarray  # (N,) where in its word's list each token is counted


def word_lists(words: np.ndarray, z: np.ndarray, topics: int, vocabulary_size: int) -> WordLists:
    """Lists without gaps. Sweeps leave gaps behind, so it pays to build them anew now and then."""
    slots = np.clip(np.bincount(words, minlength=vocabulary_size), 1, topics)
    ends = np.cumsum(-(-slots // WIDTH) * BLOCK)
    topic = aligned_zeros(ends[-1], np.uint32)
    topic.reshape(-1, BLOCK)[:, :WIDTH] = topics
    starts = np.r_[0, ends[:-1]]
    lists = WordLists(
        np.column_stack([starts, starts + BLOCK]), topic, topic.view(np.float32), np.empty_like(z)
    )
    _count_words(lists, words, z)
    return lists


@inlined
def _slot_for(topic: np.ndarray, first: int, end: int, k: int) -> int:
    """Where topic k stands in a word's list, else its first free slot, else the start of a new block."""
    free, at = end, first
    while at < end:
        lane = find(topic, at, k)
        if lane < WIDTH:
            return at + lane
        lane = find(topic, at + WIDTH, 0)  # a count of 0.0 has the bits of 0
        free = min(free, at + lane if lane < WIDTH else free)
        at += BLOCK
    return free


@kernel
def _count_words(lists: WordLists, words: np.ndarray, z: np.ndarray) -> None:
    extent, topic, count, slots = lists
    for t, word in enumerate(words):
        slot = _slot_for(topic, extent[word, 0], extent[word, 1], z[t])
        extent[word, 1] += BLOCK * (slot == extent[word, 1])
        topic[slot], slots[t] = z[t], slot - extent[word, 0]
        count[slot + WIDTH] += ONE


@inlined
def _accumulate(weights: np.ndarray, offset: int, size: int, running: np.ndarray) -> np.float32:
    """Write the running sums of ``weights[offset : offset + size]``; return the last."""
    carried, row = np.float32(0), 0
    while True:
        sums = cumulative(load(weights, offset + row)) + carried
        store(running, row, sums)
        carried, row = last(sums), row + WIDTH
        if row >= size:
            return carried


@inlined
def _search(running: np.ndarray, size: int, limit: np.float32) -> int:
    index, row = 0, 0
    while True:
        index += count_up_to(load(running, row), limit)
        row += WIDTH
        if row >= size:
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
    z, (extent, topic, count, slots), n_k = state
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
            overall = np.float32(0)
            for group in range(groups):
                sums = fill(0.0)
                for row in range(0, GROUP, WIDTH):
                    sums = sums + load(coefficient, group * GROUP + row)
                group_sum[group] = total(sums)
                overall += group_sum[group]

            for t in range(stretch, min(stretch + REFRESH, document_starts[d + 1])):
                prefetch(topic, extent[words[uint64(min(t + AHEAD, size - 1))], 0])
                word, old = words[uint64(t)], z[uint64(t)]
                first, end = extent[word, 0], extent[word, 1]
                own_count = uint64(first + slots[uint64(t)] + WIDTH)
                before, coefficient[old] = coefficient[old], 0
                sums, at, row = fill(0.0), first, 0
                while True:
                    weights = load(count, at + WIDTH) * gather(coefficient, topic, at)
                    store(running, row, weights)
                    sums, at, row = sums + weights, at + BLOCK, row + WIDTH
                    if at == end:
                        break
                # The token stays, or moves to one of the word's other topics, or to any other topic.
                stay, listed = (count[own_count] - ONE + beta) * without_one[old], total(sums)
                counter = 2 * (sweep * size + t)
                limit = (stay + beta * (overall - before) + listed) * uniform(key, counter) - stay
                if limit < 0:
                    coefficient[old] = before
                    continue

                count[own_count] -= ONE
                new, slot = topics, 0
                if limit < listed:
                    _accumulate(running, 0, row, running)
                    index = min(_search(running, row, limit), row - 1)
                    slot = first + index + (index & -WIDTH)
                    new = int64(topic[uint64(slot)])
                group_sum[old // GROUP] -= before
                if new == topics:
                    limit = _accumulate(group_sum, 0, len(group_sum), running) * uniform(key, counter + 1)
                    group = min(_search(running, len(group_sum), limit), (topics - 1) // GROUP) * GROUP
                    limit = _accumulate(coefficient, group, GROUP, running) * uniform(~key, counter)
                    new = min(group + _search(running, GROUP, limit), topics - 1)
                    slot = _slot_for(topic, first, end, new)
                    extent[word, 1] = end + BLOCK * (slot == end)
                    topic[uint64(slot)] = new

                n_dk[old] -= ONE
                n_k[old] -= 1
                coefficient[old] = without_one[old]
                without_one[old] = (n_dk[old] - ONE + alpha[old]) / np.float32(n_k[old] - 1 + v_beta)
                group_sum[old // GROUP] += coefficient[old]
                overall += coefficient[old] - before

                chosen = uint64(new)
                z[uint64(t)], slots[uint64(t)] = chosen, slot - first
                count[uint64(slot + WIDTH)] += ONE
                n_dk[chosen] += ONE
                n_k[chosen] += 1
                without_one[chosen] = coefficient[chosen]
                coefficient[chosen] = (n_dk[chosen] + alpha[chosen]) / np.float32(n_k[chosen] + v_beta)
                group_sum[uint64(new // GROUP)] += coefficient[chosen] - without_one[chosen]
                overall += coefficient[chosen] - without_one[chosen]

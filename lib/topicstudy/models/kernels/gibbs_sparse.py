"""Exact collapsed Gibbs sweep for many topics, document by document.

With c_k = (n_dk + α_k) / (n_k + Vβ), a token's mass splits into Σ n_kw c_k over the word's few
topics and β Σ c_k, which is seldom drawn from (Yao, Mimno and McCallum 2009).

Several chains take each token in step: first all decide whether it stays, without a branch, and then
the movers move. Each does the arithmetic that it would do alone.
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
    lowest_bit,
    prefetch,
    store,
    total,
    uniform,
)

GROUP = 32  # topics that share one running sum of c_k
REFRESH = 256  # tokens after which those sums are recomputed, so that rounding cannot build up
AHEAD = 10  # tokens to prefetch
BLOCK = 2 * WIDTH
ONE = np.float32(1)


class WordLists(NamedTuple):
    """A word's topics in a chain, in blocks of one cache line: eight topic numbers, then their counts."""

    extent: np.ndarray  # (V × C, 2) where a list's blocks start, and where those in use end
    topic: np.ndarray  # uint32; topic k of chain c is c × P + k, and k = K marks a slot that was never used
    n_kw: np.ndarray  # the same memory as float32
    slot: np.ndarray  # (N × C,) where in its word's list each token is counted


def padded_size(topics: int) -> int:
    """P: whole groups, with room for the mark of an unused slot."""
    return (topics // GROUP + 1) * GROUP


def word_lists(words: np.ndarray, z: np.ndarray, topics: int, vocabulary_size: int) -> WordLists:
    """Lists without gaps for z (N, C). Sweeps leave gaps, so it pays to build them anew now and then."""
    slots = np.clip(np.bincount(words, minlength=vocabulary_size), 1, topics)
    blocks = np.repeat(-(-slots // WIDTH), z.shape[1])
    unused = np.tile(np.arange(z.shape[1], dtype=np.uint32) * padded_size(topics) + topics, vocabulary_size)
    topic = aligned_zeros(int(blocks.sum()) * BLOCK, np.uint32)
    topic.reshape(-1, BLOCK)[:, :WIDTH] = np.repeat(unused, blocks)[:, None]
    starts = (np.cumsum(blocks) - blocks) * BLOCK
    lists = WordLists(
        np.column_stack([starts, starts + BLOCK]), topic, topic.view(np.float32), np.empty(z.size, z.dtype)
    )
    _count_words(lists, words, z, padded_size(topics))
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
def _count_words(lists: WordLists, words: np.ndarray, z: np.ndarray, padded: int) -> None:
    extent, topic, count, slots = lists
    chains = z.shape[1]
    for t, word in enumerate(words):
        for c in range(chains):
            own_list, k = word * chains + c, c * padded + z[t, c]
            slot = _slot_for(topic, extent[own_list, 0], extent[own_list, 1], k)
            extent[own_list, 1] += BLOCK * (slot == extent[own_list, 1])
            topic[slot], slots[t * chains + c] = k, slot - extent[own_list, 0]
            count[slot + WIDTH] += ONE


@inlined
def _zeros(like: np.ndarray) -> np.ndarray:
    return np.zeros(len(like), np.float32)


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
    priors: tuple[np.ndarray, np.ndarray],
    keys: tuple[np.uint64, ...],
    sweep: int,
) -> None:
    """Resample every token of C = ``len(keys)`` chains.

    tokens: each token's word (N,), and where each document's tokens start (D + 1,).
    state: z (N, C), the word lists, n_k (C, P). priors: α (C, K), β (C,).
    """
    words, document_starts = tokens
    z, (extent, topic, count, slots), totals = state
    size, chains, topics, padded = len(words), len(keys), priors[0].shape[1], totals.shape[1]
    n_k, betas, groups = totals.ravel(), priors[1], padded // GROUP
    v_betas = betas.astype(np.float64) * (len(extent) // chains)
    streams = np.array(keys)
    alpha, n_dk, coefficient, running = _zeros(n_k), _zeros(n_k), _zeros(n_k), _zeros(n_k)
    without_one = _zeros(n_k)  # c_k with one of the document's tokens taken out
    alpha.reshape(chains, padded)[:, :topics] = priors[0]
    group_row = -(-groups // WIDTH) * WIDTH
    group_sum = np.zeros(chains * group_row, np.float32)
    overall, limits, listed = _zeros(betas), _zeros(betas), _zeros(betas)

    for d in range(len(document_starts) - 1):
        n_dk[:] = 0
        for t in range(document_starts[d], document_starts[d + 1]):
            for chain in range(chains):
                n_dk[uint64(chain * padded + z[uint64(t * chains + chain)])] += ONE
        for stretch in range(document_starts[d], document_starts[d + 1], REFRESH):
            for chain in range(chains):
                v_beta, overall[chain] = v_betas[chain], 0
                for k in range(uint64(chain * padded), uint64(chain * padded + topics)):
                    coefficient[k] = (n_dk[k] + alpha[k]) / np.float32(n_k[k] + v_beta)
                    without_one[k] = (n_dk[k] - ONE + alpha[k]) / np.float32(n_k[k] - 1 + v_beta)
                for group in range(groups):
                    sums = fill(0.0)
                    for row in range(0, GROUP, WIDTH):
                        sums = sums + load(coefficient, chain * padded + group * GROUP + row)
                    group_sum[chain * group_row + group] = total(sums)
                    overall[chain] += total(sums)

            for t in range(stretch, min(stretch + REFRESH, document_starts[d + 1])):
                word, counter, moving = int64(words[uint64(t)]), 2 * (sweep * size + t), 0
                coming = int64(words[uint64(min(t + AHEAD, size - 1))])
                later = int64(words[uint64(min(t + 2 * AHEAD, size - 1))])
                # In each chain the token stays, or moves to another of the word's topics, or to any other.
                for chain in range(chains):
                    c, at_token = uint64(chain), uint64(t * chains + chain)
                    own_list = uint64(word * chains + chain)
                    prefetch(extent, 2 * (later * chains + chain))
                    prefetch(topic, extent[uint64(coming * chains + chain), 0])
                    prefetch(topic, extent[uint64(coming * chains + chain), 1] - BLOCK)
                    old = uint64(chain * padded + z[at_token])
                    first, end = extent[own_list, 0], extent[own_list, 1]
                    sums, at, row = fill(0.0), first, chain * padded
                    while True:
                        weights = load(count, at + WIDTH) * gather(coefficient, topic, at, old)
                        store(running, row, weights)
                        sums, at, row = sums + weights, at + BLOCK, row + WIDTH
                        if at == end:
                            break
                    before, listed[c] = coefficient[old], total(sums)
                    own_count = count[uint64(first + slots[at_token] + WIDTH)]
                    stay = (own_count - ONE + betas[c]) * without_one[old]
                    mass = stay + betas[c] * (overall[c] - before) + listed[c]
                    limits[c] = mass * uniform(streams[c], counter) - stay
                    moving |= int64(limits[c] >= 0) << chain  # a bit each: a list would make chains wait

                while moving:
                    chain = lowest_bit(moving)
                    moving &= moving - 1
                    c, at_token = uint64(chain), uint64(t * chains + chain)
                    own_list = uint64(word * chains + chain)
                    base, group_base = chain * padded, chain * group_row
                    old, first, end = uint64(base + z[at_token]), extent[own_list, 0], extent[own_list, 1]
                    old_group = uint64(group_base + z[at_token] // GROUP)
                    before, coefficient[old] = coefficient[old], 0
                    count[uint64(first + slots[at_token] + WIDTH)] -= ONE
                    new, slot = topics, 0
                    if limits[c] < listed[c]:
                        length = (end - first) >> 1
                        _accumulate(running, base, length, running)
                        index = min(_search(running, length, limits[c]), length - 1)
                        slot = first + index + (index & -WIDTH)
                        new = int64(topic[uint64(slot)]) - base
                    group_sum[old_group] -= before
                    if new == topics:
                        limit = _accumulate(group_sum, group_base, group_row, running) * uniform(
                            streams[c], counter + 1
                        )
                        group = min(_search(running, group_row, limit), (topics - 1) // GROUP) * GROUP
                        limit = _accumulate(coefficient, base + group, GROUP, running) * uniform(
                            ~streams[c], counter
                        )
                        new = min(group + _search(running, GROUP, limit), topics - 1)
                        slot = _slot_for(topic, first, end, base + new)
                        extent[own_list, 1] = end + BLOCK * (slot == end)
                        topic[uint64(slot)] = base + new

                    n_dk[old] -= ONE
                    n_k[old] -= 1
                    coefficient[old] = without_one[old]
                    without_one[old] = (n_dk[old] - ONE + alpha[old]) / np.float32(n_k[old] - 1 + v_betas[c])
                    group_sum[old_group] += coefficient[old]
                    overall[c] += coefficient[old] - before

                    chosen = uint64(base + new)
                    z[at_token], slots[at_token] = new, slot - first
                    count[uint64(slot + WIDTH)] += ONE
                    n_dk[chosen] += ONE
                    n_k[chosen] += 1
                    without_one[chosen] = coefficient[chosen]
                    coefficient[chosen] = (n_dk[chosen] + alpha[chosen]) / np.float32(
                        n_k[chosen] + v_betas[c]
                    )
                    gained = coefficient[chosen] - without_one[chosen]
                    group_sum[uint64(group_base) + uint64(new) // uint64(GROUP)] += gained  # type: ignore
                    overall[c] += gained

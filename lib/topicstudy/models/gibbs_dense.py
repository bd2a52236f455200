"""Exact collapsed Gibbs sweep for few topics: all K weights of a token at once, word by word.

Most tokens keep their topic, which one dot product decides. Several chains advance side by side,
so that this test needs no branch; a chain's result never depends on its neighbours.
"""

import numpy as np
from numba import int64, uint64

from .simd import (
    WIDTH,
    count_up_to,
    cumulative,
    fill,
    kernel,
    load,
    prefetch,
    shifted,
    store,
    total,
    uniform,
)

AHEAD = 3  # tokens to prefetch
ONE = np.float32(1)


@kernel
def sweep_dense(
    tokens: tuple[np.ndarray, np.ndarray],
    state: tuple[np.ndarray, np.ndarray, np.ndarray],
    priors: tuple[np.ndarray, np.ndarray],
    keys: np.ndarray,
    sweep: int,
    rows: tuple[int, ...],
) -> None:
    """Resample every token of C chains, whose K topics are padded to P = 8 × ``len(rows)``.

    tokens: each token's document (N,), and where each word's tokens start (V + 1,).
    state: z (N, C), n_dk (D, C, P), n_k (C, P). priors: α (C, K), β (C,).
    ``rows`` matters only by its length, which lets the compiler unroll the loops over topics.
    """
    documents, word_starts = tokens
    z, n_dk, n_k = state[0].reshape(-1), state[1].reshape(-1), state[2]
    alpha, beta = priors
    size, (chains, topics) = len(documents), alpha.shape
    padded = len(rows) * WIDTH

    # Each chain has one block of scratch, which keeps address arithmetic out of the inner loop.
    # WORD is (n_kw + β) / (n_k + Vβ), and WITHOUT the same with one token taken out. n_k + Vβ is
    # held as START plus CHANGE during the sweep, because float32 cannot count past 2**24.
    WORD, WITHOUT, ALPHA, N_KW = 0, padded, 2 * padded, 3 * padded
    START, CHANGE, BETA, LIMIT = 4 * padded, 5 * padded, 6 * padded, 6 * padded + 1
    block = 6 * padded + WIDTH
    scratch = np.zeros(chains * block, np.float32)
    for c in range(chains):
        scratch[c * block + BETA] = beta[c]
        for k in range(padded):
            scratch[c * block + START + k] = n_k[c, k] + np.float64(beta[c]) * (len(word_starts) - 1)
            scratch[c * block + ALPHA + k] = alpha[c, k] if k < topics else 0
    others = np.ones(2 * padded, np.float32)  # read from `padded - k`, it is 0 at topic k alone
    others[padded] = 0
    # A draw walks down each lane in turn; a step into the padding counts as the topic before it.
    topic_at = np.zeros(padded + 1, np.uint16)
    for step in range(1, padded + 1):
        k = step % len(rows) * WIDTH + step // len(rows)
        topic_at[step] = k if k < topics and step < padded else topic_at[step - 1]
    movers, running = np.zeros(chains + 1, np.uint32), np.zeros(chains * padded, np.float32)

    for word in range(len(word_starts) - 1):
        first, end = word_starts[word], word_starts[word + 1]
        for t in range(first, end):
            c = 0
            while c < chains:
                scratch[uint64(c * block + N_KW + z[uint64(t * chains + c)])] += ONE
                c += 1
        for c in range(chains):
            for row in range(0, padded, WIDTH):
                at = c * block + row
                n_kw, smoothing = load(scratch, at + N_KW), scratch[uint64(c * block + BETA)]
                start, change = load(scratch, at + START), load(scratch, at + CHANGE)
                store(scratch, at + WORD, (n_kw + smoothing) / (change + start))
                store(scratch, at + WITHOUT, (n_kw - ONE + smoothing) / (change - ONE + start))

        for t in range(first, end):
            here = int64(documents[uint64(t)]) * chains * padded
            coming = int64(documents[uint64(min(t + AHEAD, size - 1))]) * chains * padded
            moving = 0
            for c in range(chains):
                own, counts, old = c * block, here + c * padded, int64(z[uint64(t * chains + c)])
                for line in range(0, padded, 2 * WIDTH):
                    prefetch(n_dk, coming + c * padded + line)
                sums = fill(0.0)
                for row in range(0, padded, WIDTH):
                    weight = load(n_dk, counts + row) + load(scratch, own + ALPHA + row)
                    weight = weight * (load(scratch, own + WORD + row) * load(others, padded - old + row))
                    sums = sums + weight if row else weight
                    store(running, c * padded + row, sums)
                stay = n_dk[uint64(counts + old)] - ONE + scratch[uint64(own + ALPHA + old)]
                stay *= scratch[uint64(own + WITHOUT + old)]
                limit = (total(sums) + stay) * uniform(keys[uint64(c)], sweep * size + t) - stay
                scratch[uint64(own + LIMIT)] = limit
                movers[uint64(moving)] = c
                moving += limit >= 0

            for mover in range(moving):
                c = int64(movers[uint64(mover)])
                own, counts = c * block, here + c * padded
                limits = fill(scratch[uint64(own + LIMIT)])
                limits = limits - shifted(cumulative(load(running, (c + 1) * padded - WIDTH)))
                step = 0
                for row in range(0, padded, WIDTH):
                    step += count_up_to(load(running, c * padded + row), limits)
                old, new = int64(z[uint64(t * chains + c)]), int64(topic_at[uint64(step)])
                z[uint64(t * chains + c)] = new
                smoothing = scratch[uint64(own + BETA)]

                at = own + old
                n_dk[uint64(counts + old)] -= ONE
                count, grown = scratch[uint64(at + N_KW)] - ONE, scratch[uint64(at + CHANGE)] - ONE
                scratch[uint64(at + N_KW)], scratch[uint64(at + CHANGE)] = count, grown
                scratch[uint64(at + WORD)] = scratch[uint64(at + WITHOUT)]
                scratch[uint64(at + WITHOUT)] = (count - ONE + smoothing) / (
                    grown - ONE + scratch[uint64(at + START)]
                )

                at = own + new
                n_dk[uint64(counts + new)] += ONE
                count, grown = scratch[uint64(at + N_KW)] + ONE, scratch[uint64(at + CHANGE)] + ONE
                scratch[uint64(at + N_KW)], scratch[uint64(at + CHANGE)] = count, grown
                scratch[uint64(at + WITHOUT)] = scratch[uint64(at + WORD)]
                scratch[uint64(at + WORD)] = (count + smoothing) / (grown + scratch[uint64(at + START)])

        for c in range(chains):
            for row in range(0, padded, WIDTH):
                store(scratch, c * block + N_KW + row, fill(0.0))

    for c in range(chains):
        for k in range(topics):
            n_k[c, k] += scratch[c * block + CHANGE + k]

"""Corpora whose topic shares are given, and shares with a known truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

import topicstudy as ts

TOPICS, BASE = 40, 0.005  # a further topic takes the remainder


def with_shares(shares, lengths, **columns):
    """A model and its corpus. Metadata are text, as the readers give them."""
    count, topics = len(lengths), shares.shape[1]
    ids = [f"d{number}" for number in range(count)]
    vocabulary = [f"w{number}" for number in range(count)]
    metadata = pd.DataFrame({name: list(values) for name, values in columns.items()}, ids).astype("str")
    offsets = np.r_[0, np.cumsum(lengths)]
    words = np.repeat(np.arange(count, dtype=np.int32), lengths)
    corpus = replace(
        ts.Corpus.from_tokens([]),
        vocabulary=vocabulary,
        sequence=words,
        offsets=offsets,
        ids=ids,
        texts=ids,
        works=ids,
        metadata=metadata,
    )
    weights = sparse.csr_array(shares * lengths[:, None])
    model = ts.TopicModel(
        "given", vocabulary, ids, sparse.eye_array(topics, count).tocsr(), weights, np.zeros(topics)
    )
    return model.tied_to(corpus), corpus


def skewed(random, logs, variance, factor):
    """Shares with the mean BASE × factor, from logs of that variance and each document's own noise."""
    noise = random.normal(0, 0.4, logs.shape)
    shares = BASE * factor[:, None] * np.exp(logs + noise - (variance + 0.4**2) / 2)
    return np.column_stack([shares, np.maximum(1 - shares.sum(axis=1), 0)])


def speakers(random, clusters, *, minority=0.5, spread=1.0, factor=1.0):
    """Speakers of very unequal output in two parties. Party b's shares are ``factor`` times a's."""
    speaker = np.repeat(np.arange(clusters), np.ceil(random.lognormal(0.7, 1, clusters)).astype(int))
    in_b = (random.permutation(clusters) < max(2, round(minority * clusters)))[speaker]
    logs = random.normal(0, spread, (clusters, TOPICS))[speaker]
    shares = skewed(random, logs, spread**2, np.where(in_b, factor, 1))
    lengths = np.ceil(random.lognormal(4, 0.6, len(speaker))).astype(int)
    return with_shares(shares, lengths, party=np.where(in_b, "b", "a"), speaker=[f"s{s}" for s in speaker])


def years(random, count, *, memory=0.0, spread=0.4, factor=1.0):
    """Years whose swings correlate by ``memory`` with the next. Shares grow evenly to ``factor`` times."""
    swings = random.normal(0, spread, (count, TOPICS))
    for year in range(1, count):
        swings[year] = memory * swings[year - 1] + np.sqrt(1 - memory**2) * swings[year]
    year = np.repeat(np.arange(count), random.integers(1, 9, count))
    shares = skewed(random, swings[year], spread**2, 1 + (factor - 1) * year / (count - 1))
    lengths = np.ceil(random.lognormal(4, 0.6, len(year))).astype(int)
    return with_shares(shares, lengths, year=1950 + year)

"""Corpora drawn from known topics."""

import numpy as np
from scipy.optimize import linear_sum_assignment

import topicstudy as ts


def planted(topics, *, documents=300, length=80, words=400, overlap=0.03, mixing=0.1, seed=0, theta=None):
    """A corpus from LDA's generative story, with the true φ in the corpus's word order."""
    random = np.random.default_rng(seed)
    phi = random.dirichlet(np.full(words, overlap), topics)
    theta = random.dirichlet(np.full(topics, mixing), documents) if theta is None else theta
    corpus = ts.Corpus.from_tokens(
        [[f"w{w}" for w in random.choice(words, length, p=row @ phi)] for row in theta],
        labels=[f"class {k}" for k in theta.argmax(axis=1)],
    )
    return corpus, phi[:, [int(word[1:]) for word in corpus.vocabulary]]


def match(truth, found):
    """The found topic for each true one, and their total variation distances."""
    distance = np.abs(truth[:, None] - found[None]).sum(axis=2) / 2
    rows, columns = linear_sum_assignment(distance)
    return columns, distance[rows, columns]

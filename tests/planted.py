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


def as_text(corpus):
    """The same documents as prose of invented words, in sentences of ten."""

    def spelled(word):
        return "zy" + word[1:].translate(str.maketrans("0123456789", "bcdfghjklm")) + "o"

    return [
        " ".join(
            " ".join(map(spelled, words[at : at + 10])).capitalize() + "." for at in range(0, len(words), 10)
        )
        for words in corpus.tokens.as_lists()
    ]


def blobs(sizes, dimensions=2, spread=0.05, seed=0):
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return random.normal(size=(len(sizes), dimensions))[labels] + random.normal(
        0, spread, (len(labels), dimensions)
    ), labels

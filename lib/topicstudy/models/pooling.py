"""Which topics of many runs are one and the same topic."""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.preprocessing import normalize

NO_GROUP = -1
PROFILE_SIZE = 1024  # words are folded into this many numbers, which moves a cosine by about 0.03
FOUNDING_RUNS = 48  # only these are clustered, since that takes time and memory by the square
LINKED = 0.5  # the mean cosine down to which their topics are joined
FOUNDED = 0.15  # the share of these runs that a cluster needs to found a group
NEAR = 0.65  # the cosine with a group's centre from which a topic belongs to it
ROUNDS = 5
SHARPNESS = 8  # at a cosine of 0.7 a topic weighs a tenth of one at 0.93


def profiles(word_counts: sparse.csr_array, frequencies: np.ndarray) -> np.ndarray:
    """A unit vector for each topic that says how its words differ from those of the whole corpus.

    Square roots keep a single frequent word from making two topics look alike.
    """
    words, random = len(frequencies), np.random.default_rng(0)
    signs, places = random.choice(np.float32([-1, 1]), words), random.permutation(words) % PROFILE_SIZE
    fold = sparse.csr_array((signs, (np.arange(words), places)), shape=(words, PROFILE_SIZE))
    roots, usual = word_counts.sqrt(), np.sqrt(frequencies / frequencies.sum(), dtype=np.float32)
    return normalize((roots @ fold).toarray() - np.outer(roots @ usual, usual @ fold))


def members(group: np.ndarray, groups: int) -> sparse.csr_array:
    """(groups, topics): one where the topic is in the group."""
    inside = np.flatnonzero(group != NO_GROUP)
    entries = (np.ones(len(inside), np.float32), (group[inside], inside))
    return sparse.csr_array(entries, shape=(groups, len(group)))


def presence(group: np.ndarray, groups: int, run: np.ndarray) -> np.ndarray:
    """(groups, runs): whether the run has a topic in the group."""
    return (members(group, groups) @ members(run, run.max() + 1).T).toarray() > 0


def recurring_groups(vectors: np.ndarray, run: np.ndarray, least: float) -> np.ndarray:
    """Each topic's group, numbered from 0, among the groups found in the share ``least`` of the runs.

    vectors: the topics' profiles. run: the run that each comes from, in rising order.
    """
    founders = vectors[run < FOUNDING_RUNS]
    distances = squareform(np.maximum(1 - founders @ founders.T, 0), checks=False)
    cluster = fcluster(linkage(distances, "average"), 1 - LINKED, "distance") - 1
    founded = presence(cluster, cluster.max() + 1, run[: len(founders)]).mean(axis=1) >= FOUNDED
    centres = (members(cluster, len(founded)) @ founders)[founded]
    if not len(centres):
        return np.full(len(vectors), NO_GROUP)

    # Where a tree is cut is partly luck. Centres that follow their nearest topics in all runs forget it.
    for _ in range(ROUNDS):
        cosines = vectors @ normalize(centres).T
        group = np.where(cosines.max(axis=1) >= NEAR, cosines.argmax(axis=1), NO_GROUP)
        centres = members(group, len(centres)) @ vectors
    recurring = np.flatnonzero(presence(group, len(centres), run).mean(axis=1) >= least)
    return np.where(np.isin(group, recurring), np.searchsorted(recurring, group), NO_GROUP)


def typicality(vectors: np.ndarray, group: np.ndarray) -> sparse.csr_array:
    """(groups, topics): weights for averaging each group. A blend with another topic counts for little."""
    inside = members(group, group.max() + 1)
    cosines = normalize(inside @ vectors) @ vectors.T
    return normalize(inside.multiply(cosines**SHARPNESS).tocsr(), "l1")


def strays(vectors: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Whether each topic is near neither a group's centre nor a blend of several."""
    span = np.linalg.qr((members(group, group.max() + 1) @ vectors).T).Q
    return (group == NO_GROUP) & (np.linalg.norm(vectors @ span, axis=1) < NEAR)

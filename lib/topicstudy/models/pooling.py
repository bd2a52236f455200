"""Which topics of many runs are one and the same topic."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

NO_GROUP = -1
PROFILE_SIZE = 1024  # words are folded into this many numbers, which moves a cosine by about 0.03
PANEL = 16  # runs whose topics are clustered together
LINKED, IN_RUNS = 0.5, 0.18  # a panel joins topics down to this mean cosine, and wants this share of its runs
AGREED, IN_PANELS = 0.85, 0.4  # likewise for the clusters of all panels
NEAR = 0.65  # the cosine with a group's centre from which a topic belongs to it
ROUNDS = 5
INSEPARABLE = 0.75  # the correlation over documents from which two topics are pieces of one
SHARPNESS = 8  # at a cosine of 0.7 a topic weighs a tenth of one at 0.93


class Pool(NamedTuple):
    word_counts: np.ndarray  # (groups, V) each group's averaged topic
    group: np.ndarray  # of each run's topic, or NO_GROUP
    present: np.ndarray  # (groups, runs) whether the run has a topic in the group
    uncovered: float  # the share of the tokens in topics unlike any group or blend of groups


def pool(topics: sparse.csr_array, run: np.ndarray, counts: sparse.csr_array, least: float) -> Pool | None:
    """The groups of like topics that the share ``least`` of the runs have; None if there are none.

    topics: the word counts of all the runs' topics. run: where each comes from, in rising order.
    counts: the corpus, (D, V).
    """
    vectors = _profiles(topics, counts.sum(axis=0))
    piece = _recurring_groups(vectors, run, least)
    if (piece == NO_GROUP).all():
        return None
    recurrence = _presence(piece, piece.max() + 1, run).mean(axis=1, keepdims=True)
    pieces = (_typicality(vectors, piece) @ topics).toarray()
    whole = _wholes(pieces, counts)
    group, groups = np.where(piece == NO_GROUP, NO_GROUP, whole[piece]), whole.max() + 1
    present = _presence(group, groups, run)
    averaged = members(whole, groups) @ (pieces * recurrence) / present.mean(axis=1, keepdims=True)
    return Pool(averaged, group, present, np.average(_strays(vectors, piece), weights=topics.sum(axis=1)))


def members(group: np.ndarray, groups: int) -> sparse.csr_array:
    """(groups, topics): one where the topic is in the group."""
    inside = np.flatnonzero(group != NO_GROUP)
    entries = (np.ones(len(inside), np.float32), (group[inside], inside))
    return sparse.csr_array(entries, shape=(groups, len(group)))


def _profiles(word_counts: sparse.csr_array, frequencies: np.ndarray) -> np.ndarray:
    """A unit vector for each topic that says how its words differ from those of the whole corpus.

    Square roots keep a single frequent word from making two topics look alike.
    """
    words, random = len(frequencies), np.random.default_rng(0)
    signs, places = (
        random.choice(np.array([-1, 1], np.float32), words),
        random.permutation(words) % PROFILE_SIZE,
    )
    fold = sparse.csr_array((signs, (np.arange(words), places)), shape=(words, PROFILE_SIZE))
    roots, usual = word_counts.sqrt(), np.sqrt(frequencies / frequencies.sum(), dtype=np.float32)
    return normalize((roots @ fold).toarray() - np.outer(roots @ usual, usual @ fold))


def _presence(group: np.ndarray, groups: int, run: np.ndarray) -> np.ndarray:
    """(groups, runs): whether the run has a topic in the group."""
    return (members(group, groups) @ members(run, run.max() + 1).T).toarray() > 0


def _centres(vectors: np.ndarray, source: np.ndarray, cosine: float, least: float) -> np.ndarray:
    """The centres of the clusters, by average linkage, to which the share ``least`` of the sources add."""
    if len(vectors) < 2:
        return vectors
    distances = squareform(np.maximum(1 - vectors @ vectors.T, 0), checks=False)
    cluster = fcluster(linkage(distances, "average"), 1 - cosine, "distance") - 1
    common = _presence(cluster, cluster.max() + 1, source).mean(axis=1) >= least
    return normalize(members(cluster, len(common)) @ vectors)[common]


def _recurring_groups(vectors: np.ndarray, run: np.ndarray, least: float) -> np.ndarray:
    """Each topic's group, numbered from 0, among the groups found in the share ``least`` of the runs."""
    # Where one tree is cut is partly luck, so several panels of runs propose centres and then vote on them.
    panel = run // PANEL
    proposed = [
        _centres(vectors[panel == own], run[panel == own] % PANEL, LINKED, IN_RUNS)
        for own in np.unique(panel)
    ]
    proposer = np.repeat(np.arange(len(proposed)), [len(own) for own in proposed])
    centres = _centres(np.vstack(proposed), proposer, AGREED, IN_PANELS)
    if not len(centres):
        return np.full(len(vectors), NO_GROUP)

    for _ in range(ROUNDS):
        cosines = vectors @ normalize(centres).T
        group = np.where(cosines.max(axis=1) >= NEAR, cosines.argmax(axis=1), NO_GROUP)
        centres = members(group, len(centres)) @ vectors
    recurring = np.flatnonzero(_presence(group, len(centres), run).mean(axis=1) >= least)
    return np.where(np.isin(group, recurring), np.searchsorted(recurring, group), NO_GROUP)


def _typicality(vectors: np.ndarray, group: np.ndarray) -> sparse.csr_array:
    """(groups, topics): weights for averaging each group. A blend with another topic counts for little."""
    inside = members(group, group.max() + 1)
    cosines = normalize(inside @ vectors) @ vectors.T
    return normalize(inside.multiply(cosines**SHARPNESS).tocsr(), "l1")


def _strays(vectors: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Whether each topic is near neither a group's centre nor a blend of several."""
    span = np.linalg.qr((members(group, group.max() + 1) @ vectors).T).Q
    return (group == NO_GROUP) & (np.linalg.norm(vectors @ span, axis=1) < NEAR)


def _wholes(word_counts: np.ndarray, counts: sparse.csr_array) -> np.ndarray:
    """A number for each topic, shared by topics whose words rise and fall together from text to text.

    Runs with topics to spare cut a very large one into such pieces, and may cut it alike every time.
    """
    lengths = np.maximum(counts.sum(axis=1), 1)[:, None]
    tokens = counts @ normalize(word_counts, "l1", axis=0).T
    surplus = (tokens - lengths * tokens.sum(axis=0) / lengths.sum()) / np.sqrt(lengths)
    return connected_components(cosine_similarity(surplus.T) >= INSEPARABLE, directed=False)[1]

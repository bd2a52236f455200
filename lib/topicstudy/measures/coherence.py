"""Topic coherence from sliding windows, for any number of topics in one pass over the reference.

Written by hand because gensim forgets a word when one of two copies leaves the window, and scores
missing words as infinite. Only the pairs that some topic asks for are counted.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numba import njit

from ..corpus.corpus import Corpus
from ..errors import InputError, suggestion, whole_number

EPSILON = 1e-12
WINDOWS = {"npmi": 10, "uci": 10, "c_v": 110, "umass": 2**30}

WordLists = Iterable[Sequence[str]]


def coherence(
    word_lists: WordLists, reference: Corpus, measure: str = "npmi", window: int | None = None
) -> np.ndarray:
    """One score for each list of words, likeliest word first.

    measure: "npmi" or "uci" (windows of 10 words), "c_v" (110) or "umass" (whole documents).
    Words that the reference lacks drop out. With fewer than half, or fewer than two, left the score is NaN.
    """
    measure = {"cv": "c_v", "u_mass": "umass", "c_npmi": "npmi", "c_uci": "uci"}.get(
        measure.lower(), measure.lower()
    )
    if measure not in WINDOWS:
        raise InputError(f"measure cannot be {measure!r}. {suggestion(measure, WINDOWS)}")
    width = WINDOWS[measure] if window is None or measure == "umass" else whole_number("window", window, 2)
    words, sizes = _look_up(word_lists, reference)
    known = words >= 0
    first, second = np.triu_indices(words.shape[1], 1)
    asked = known[:, first] & known[:, second]
    single, joint = np.ones(words.shape), np.zeros(asked.shape)
    of_word, joint[asked] = _probabilities(reference, words[:, first][asked], words[:, second][asked], width)
    single[known] = of_word[words[known]]

    joint += EPSILON
    pairs = np.log(joint / single[:, first] / (1 if measure == "umass" else single[:, second]))
    if measure in ("npmi", "c_v"):
        pairs /= -np.log(joint)
    pairs[~asked] = 0
    scorable = known.sum(axis=1) >= np.maximum(sizes / 2, 2)
    with np.errstate(invalid="ignore"):
        if measure != "c_v":
            return np.where(scorable, pairs.sum(axis=1) / asked.sum(axis=1), np.nan)
        vectors = np.zeros((*words.shape, words.shape[1]))
        vectors[:, first, second] = vectors[:, second, first] = pairs
        diagonal = np.arange(words.shape[1])
        vectors[:, diagonal, diagonal] = (
            known * np.log((single + EPSILON) / single**2) / -np.log(single + EPSILON)
        )
        summed = vectors.sum(axis=1, keepdims=True)
        cosines = (
            (vectors * summed).sum(axis=2) / np.linalg.norm(vectors, axis=2) / np.linalg.norm(summed, axis=2)
        )
        return np.where(scorable, np.where(known, cosines, 0).sum(axis=1) / known.sum(axis=1), np.nan)


def coverage(word_lists: WordLists, reference: Corpus) -> np.ndarray:
    """The share of each list's words that the reference contains."""
    words, sizes = _look_up(word_lists, reference)
    return (words >= 0).sum(axis=1) / np.maximum(sizes, 1)


def _look_up(word_lists: WordLists, reference: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """The lists as rows of word numbers, with -1 for what is unknown, and their lengths."""
    given = list(word_lists)
    if any(isinstance(words, str) for words in given):
        raise InputError("word_lists must be a list of lists of words, such as model.top_words(10).")
    lists = [[word for word in dict.fromkeys(words) if word] for words in given]
    sizes = np.array([len(words) for words in lists], int)
    found = reference.frequencies.index.get_indexer([word for words in lists for word in words])
    numbers = np.full((len(lists), sizes.max(initial=0)), -1)
    occurs = np.r_[reference.frequencies.to_numpy(), 0][found] > 0
    numbers[np.arange(numbers.shape[1]) < sizes[:, None]] = np.where(occurs, found, -1)
    return numbers, sizes


def _probabilities(
    reference: Corpus, a: np.ndarray, b: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """The share of windows with each word of the vocabulary that is asked for, and with each pair (a, b)."""
    size = len(reference.vocabulary)
    # Words are numbered by frequency, so the higher number is the one with fewer places to visit.
    pairs, pair_of = np.unique(np.maximum(a, b) * size + np.minimum(a, b), return_inverse=True)
    rare, common = np.divmod(pairs, max(size, 1))
    role = np.zeros(size + 1, np.uint8)
    role[common], role[rare] = 1, 2
    room = np.where(role[:-1] == 2, reference.frequencies.to_numpy(), 0)
    spans, places, starts, of_word, windows = _spans(reference.sequence, reference.offsets, role, room, width)
    of_pair = _overlaps(spans, (places, starts), rare, common)
    return np.maximum(of_word, 1) / windows, of_pair[pair_of] / windows


@njit(cache=True, nogil=True, error_model="numpy")
def _spans(
    sequence: np.ndarray, offsets: np.ndarray, role: np.ndarray, room: np.ndarray, width: int
) -> tuple:
    """For each token of a wanted word: the word, the first and last of its windows that hold no
    earlier copy, and its first window of all. The last two never decrease along the text.

    Also returns where the tokens of each word with role 2 stand, each word's windows, and all windows.
    """
    spans = np.empty((len(sequence), 4), np.int32)
    counted_to, of_word = np.full(len(role), -1, np.int32), np.zeros(len(room), np.int64)
    starts = np.zeros((len(room), 2), np.int64)
    starts[:, 0] = starts[:, 1] = room.cumsum() - room
    places, size, base = np.empty(room.sum(), np.int32), 0, 0
    for d in range(len(offsets) - 1):
        length = offsets[d + 1] - offsets[d]
        final = base + max(length - width, 0)
        for position in range(length):
            word = sequence[offsets[d] + position]
            if role[word] == 0:
                continue
            reach, high = max(base, base + position - width + 1), min(base + position, final)
            low = max(reach, counted_to[word] + 1)
            if low <= high:
                spans[size, 0], spans[size, 1], spans[size, 2], spans[size, 3] = word, low, high, reach
                counted_to[word] = high
                of_word[word] += high - low + 1
                if role[word] == 2:
                    places[starts[word, 1]] = size
                    starts[word, 1] += 1
                size += 1
        base = final + 1
    return spans[:size], places, starts, of_word, max(base, 1)


@njit(cache=True, nogil=True, error_model="numpy")
def _overlaps(
    spans: np.ndarray, index: tuple[np.ndarray, np.ndarray], rare: np.ndarray, common: np.ndarray
) -> np.ndarray:
    """The windows that each pair shares. Pairs are sorted by their rare word."""
    places, starts = index
    shared, result = np.zeros(len(starts), np.int64), np.zeros(len(rare), np.int64)
    first = 0
    while first < len(rare):
        end = np.searchsorted(rare, rare[first], side="right")
        shared[common[first:end]] = 0
        for place in places[starts[rare[first], 0] : starts[rare[first], 1]]:
            low, high = spans[place, 1], spans[place, 2]
            other = np.int64(place)
            while other > 0 and spans[other - 1, 2] >= low:
                other -= 1
            while other < len(spans) and spans[other, 3] <= high:
                shared[spans[other, 0]] += max(min(high, spans[other, 2]) - max(low, spans[other, 1]) + 1, 0)
                other += 1
        result[first:end] = shared[common[first:end]]
        first = end
    return result

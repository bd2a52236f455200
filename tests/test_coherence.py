import itertools
import math

import numpy as np
import pytest

import topicstudy as ts
from topicstudy.measures.coherence import coverage


def brute_force(words, documents, measure, width):
    width = 10**9 if measure == "umass" else width
    windows = [set(d[at : at + width]) for d in documents for at in range(max(1, len(d) - width + 1))]

    def p(*together):
        return sum(window.issuperset(together) for window in windows) / len(windows)

    def pmi(a, b):
        return math.log((p(a, b) + 1e-12) / p(a) / p(b))

    def npmi(a, b):
        return pmi(a, b) / -math.log(p(a, b) + 1e-12)

    known = [word for word in words if p(word)]
    if len(known) < max(len(words) / 2, 2):
        return math.nan
    if measure == "c_v":
        vectors = np.array([[npmi(a, b) for b in known] for a in known])
        return np.mean(
            [v @ vectors.sum(0) / np.linalg.norm(v) / np.linalg.norm(vectors.sum(0)) for v in vectors]
        )
    pair = {"npmi": npmi, "uci": pmi, "umass": lambda a, b: math.log((p(a, b) + 1e-12) / p(a))}[measure]
    return np.mean([pair(a, b) for a, b in itertools.combinations(known, 2)])


@pytest.mark.parametrize("measure", ["npmi", "uci", "c_v", "umass"])
@pytest.mark.parametrize("seed", range(8))
def test_equals_a_brute_force_counter(measure, seed):
    random = np.random.default_rng(seed)
    documents = [[f"w{w % 25}" for w in random.zipf(1.3, random.integers(0, 40))] for _ in range(15)] + [[]]
    topics = [[f"w{w}" for w in random.permutation(34)[: random.integers(1, 9)]] for _ in range(12)]
    width = int(random.integers(2, 15))
    expected = [brute_force(words, documents, measure, width) for words in topics]
    reference = ts.Corpus.from_tokens(documents)
    np.testing.assert_allclose(
        ts.coherence(topics, reference, measure, width), expected, rtol=1e-9, atol=1e-12
    )
    alone = [ts.coherence([words], reference, measure, width)[0] for words in topics]
    np.testing.assert_allclose(alone, expected, rtol=1e-9, atol=1e-12)


def test_a_word_stays_in_the_window_while_a_copy_remains():
    reference = ts.Corpus.from_tokens([["a", "x", "a", "b", "y", "y", "y"]])
    assert ts.coherence([["a", "b"]], reference, window=3)[0] == pytest.approx(0.115, abs=5e-4)


def test_missing_words_lower_coverage_and_invented_topics_are_unscorable():
    reference = ts.Corpus.from_tokens([["a", "b", "c"], ["c"]])
    topics = [["a", "b", "c", "gone"], [f"invented{n}" for n in range(10)], []]
    np.testing.assert_array_equal(np.isfinite(ts.coherence(topics, reference)), [True, False, False])
    np.testing.assert_array_equal(coverage(topics, reference), [0.75, 0, 0])
    assert len(ts.coherence([], reference)) == 0


def test_a_word_cut_from_the_vocabulary_keeps_its_place():
    whole = ts.Corpus.from_tokens([["a", "x", "y", "b"], ["a", "b"], ["z"]])
    cut = whole.keep_words(np.isin(whole.vocabulary, ["a", "b"]))
    assert ts.coherence([["a", "b"]], cut, window=2) == ts.coherence([["a", "b"]], whole, window=2)

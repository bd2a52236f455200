"""Each kind of interval against a known truth, at the numbers of seeds that the notebooks use."""

from functools import partial

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import adjusted_mutual_info_score, f1_score

from topicstudy.measures.classification import Folds, ami_by_document, by_document
from topicstudy.measures.intervals import SHARE, largest, over_items, over_seeds, ratio, spread_ratio

LEAST_COVERAGE = 0.93


def assert_covers(truth, estimate, rounds=600):
    random = np.random.default_rng(0)
    found = [estimate(random) for _ in range(rounds)]
    assert all(one.is_interval for one in found)
    coverage = np.mean([one.low <= truth <= one.high for one in found])
    print(f"coverage {coverage:.3f}")
    assert coverage >= LEAST_COVERAGE
    return np.median([one.high - one.low for one in found])


@pytest.mark.parametrize("seeds", [3, 5])
def test_seeds_alone_cover_scores_counts_ratios_and_differences(seeds):
    assert_covers(0.75, lambda random: over_seeds(random.beta(30, 10, seeds)).within(*SHARE), rounds=2000)
    assert_covers(9.8, lambda random: over_seeds(random.binomial(10, 0.98, seeds), step=1).within(0, 10))
    assert_covers(4, lambda random: ratio(*random.gamma(50, [[4], [1]], (2, seeds)), over_seeds), rounds=2000)
    assert_covers(
        1, lambda random: over_seeds(random.normal(1, 3, seeds)).minus(over_seeds(random.normal(0, 1, 24)))
    )
    assert_covers(
        2, lambda random: spread_ratio(random.normal(0, 2, seeds), random.normal(0, 1, (seeds, 4))), 2000
    )


def ranks(random, seeds, seed_spread, level):
    """Heavy-tailed ranks among 120 documents of four questions each, with whole seeds better or worse."""
    logs = level + np.repeat(random.normal(0, 0.8, 120), 4) + random.normal(0, 1, 480)
    logs = logs + random.normal(0, 0.7, (seeds, 480)) + random.normal(0, seed_spread, (seeds, 1))
    return np.minimum(1 + np.floor(np.exp(logs)), 120)


@pytest.mark.parametrize("seeds", [2, 3])
@pytest.mark.parametrize(("seed_spread", "level"), [(0, 1), (0.1, 1), (0.4, 1), (0, -3)])
def test_mean_ranks_and_their_ratios_are_covered(seeds, seed_spread, level):
    random, documents = np.random.default_rng(1), np.repeat(np.arange(120), 4)
    truth, rival = (np.mean([ranks(random, 20, seed_spread, at) for _ in range(200)]) for at in (level, 0))

    def estimate(random, paired):
        own, other = ranks(random, seeds, seed_spread, level), ranks(random, seeds, seed_spread, 0)
        step = 60 / min(own.mean(), other.mean()) - 1
        return ratio(own, other if paired else 1, partial(over_items, clusters=documents, step=step))

    assert_covers(truth, partial(estimate, paired=False), rounds=300)
    assert_covers(truth / rival, partial(estimate, paired=True), rounds=300)


def test_a_few_unequal_works_are_covered():
    works = np.repeat(np.arange(6), [5, 10, 10, 20, 25, 50])
    assert_covers(0, lambda random: over_items(random.normal(size=6)[works] + random.normal(size=120), works))


def guesses(random, classes, skill):
    return np.where(random.random(len(classes)) < skill, classes, random.integers(4, size=len(classes)))


@pytest.mark.parametrize("seeds", [3, 5])
def test_the_best_of_many_gains_in_f1_is_covered_and_its_plain_interval_is_not_too_wide(seeds):
    def gains(random, count):
        classes, works = random.choice(4, 400, p=[0.5, 0.3, 0.1, 0.1]), np.arange(400)
        folds = Folds(works, classes, works % 10, [], works)

        def score(skill):
            return by_document(folds, guesses(random, classes, skill))["by_document"]

        words = score(0.7)
        runs = [np.array([score(random.normal(0.7, 0.01)) for _ in range(seeds)]) for _ in range(count)]
        return largest([partial(over_items, own - words, works, step=1) for own in runs])

    assert assert_covers(0, partial(gains, count=1), rounds=300) < 0.2
    assert_covers(0, partial(gains, count=9), rounds=150)


@pytest.mark.parametrize("measure", ["f1", "ami"])
def test_each_documents_part_in_a_score_is_what_leaving_it_out_shows(measure):
    random, rows = np.random.default_rng(0), np.arange(600)
    classes = random.choice(4, 600, p=[0.5, 0.3, 0.1, 0.1])
    found = guesses(random, classes, 0.6)
    if measure == "f1":
        score = partial(f1_score, average="macro")
        parts = by_document(Folds(rows, classes, rows % 10, [], rows), found)["by_document"]
    else:
        score = adjusted_mutual_info_score
        parts = ami_by_document(classes, found - 1, score(classes, found))
    whole = score(classes, found)
    jackknife = [600 * whole - 599 * score(classes[rows != d], found[rows != d]) for d in range(40)]
    assert parts.mean() == pytest.approx(whole)
    np.testing.assert_allclose(parts[:40], jackknife, atol=0.15)


def test_without_seeds_or_clusters_the_interval_is_students():
    values = np.random.default_rng(0).normal(size=12)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    np.testing.assert_allclose(over_items(values, range(12))[1:3], expected)
    np.testing.assert_allclose(over_seeds(values)[1:3], expected)


def test_too_few_seeds_give_a_range_that_is_called_one():
    assert f"{over_seeds([0.9, 1.0]):.2f}" == "0.95 (runs 0.90 to 1.00)"
    assert f"{over_seeds([0.9]):.2f}" == "0.90"
    assert f"{over_seeds([0.9, 1.0, 1.0]).within(*SHARE):.2f}" == "0.97 [0.82, 1.00]"
    assert not over_items([[1, 2, 3]], [0, 1, 2]).is_interval
    assert not over_items([1, 2, 3], [0, 0, 0]).is_interval

"""Every rule on made-up tables: it holds where the claim is true, and fails where it is false."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score

import topicstudy as ts

COUNTS = [10, 20, 60, 80, 100, 150, 500]
DOCUMENTS = 600


def curve(points):
    """A function of K through the given points."""
    return lambda k: np.interp(k, list(points), list(points.values()))


def scored(column, mean, *, seeds=5, spread=lambda k: 0.002, noise=0.03, words=0.7):
    """Runs whose score is the mean of their documents' parts, and a row for bag-of-words."""
    random, works = np.random.default_rng(0), np.arange(DOCUMENTS)
    cells = [
        ("topics", k, seed, mean(k) + spread(k) * random.normal()) for k in COUNTS for seed in range(seeds)
    ]
    table = pd.DataFrame(
        [*cells, ("bag-of-words", None, None, words)], columns=["features", "topics", "seed", "at"]
    )
    parts = [at + random.normal(0, noise, DOCUMENTS) for at in table["at"]]
    means = np.mean(parts, axis=1)
    return table.assign(
        by_document=parts, works=[works] * len(table), **{column: means if column == "f1" else np.exp(means)}
    )


def classified(points, **options):
    return {"classified": scored("f1", curve(points), **options)}


def topics(median, width=lambda k: 0.1, seeds=5, counts=COUNTS):
    random = np.random.default_rng(0)
    return pd.concat(
        pd.DataFrame({"topics": k, "seed": seed, "baseline": 0.0, "npmi": npmi + random.normal(0, 0.002)})
        for k, seed in product(counts, range(seeds))
        for npmi in [median(k) + width(k) * np.linspace(-1, 1, k)]
    )


def control(points):
    return {"control": topics(curve(points), seeds=20, counts=[10, 100, 500])}


def above(points, seeds=10):
    rows = [(k, seed, round(curve(points)(k))) for k, seed in product(COUNTS, range(seeds))]
    return {"above": pd.DataFrame(rows, columns=["topics", "seed", "count"])}


def matches(count):
    rows = [(10, seed, topic < count + seed % 2) for seed, topic in product(range(10), range(10))]
    return {"matches": pd.DataFrame(rows, columns=["topics", "seed", "matches"])}


def survival(kept, offshoots):
    table = pd.DataFrame(product([10, 100, 500], range(5), range(10)), columns=["topics", "seed", "theme"])
    good = table["theme"] < 4  # the others do the opposite, and must not count
    others = {
        "words_kept": np.where(good, kept, 10 - kept),
        "offshoots": np.where(good, offshoots, 1 - offshoots),
    }
    return {"survival": table.assign(good=good, **others)}


def grid(*, topics=lambda size, samples: 400 / size, outliers=lambda size, samples: 0.2, dbcv=1, seeds=4):
    """Clusterings with the given share of outliers, in which DBCV rises or falls with AMI."""
    random, rows = np.random.default_rng(0), []
    for seed, size, samples in product(range(seeds), [5, 20, 50], [1, 20]):
        labels = -1 * (np.arange(DOCUMENTS) < DOCUMENTS * outliers(size, samples) + random.integers(3))
        count, ami = topics(size, samples) * random.normal(1, 0.005), size / 100 + samples / 1000
        rows.append(
            (seed, size, samples, labels, np.mean(labels < 0), count, 3 - np.log10(count), ami, dbcv * ami)
        )
    columns = "seed min_cluster_size min_samples labels outliers topics keyword_frequency ami dbcv"
    runs = pd.DataFrame(rows, columns=columns.split()).assign(n_neighbors=15, n_components=2, method="eom")
    return {"runs": runs, "documents": pd.DataFrame({"class": None, "work": range(DOCUMENTS)})}


def neighbourhoods(points, seeds=4):
    """Clusterings that have the given share of the documents in their class. The first ten have no class."""
    random, classes, rows = np.random.default_rng(0), np.arange(DOCUMENTS) % 4, []
    for k, seed, worse in product([2, 15, 20, 30, 250], range(seeds), [0, 0.3]):
        right = random.random(DOCUMENTS) < curve(points)(k) - worse
        labels = np.where(right, classes, random.integers(-1, 4, DOCUMENTS))
        rows.append((k, seed, labels, adjusted_mutual_info_score(classes[10:], labels[10:])))
    documents = pd.DataFrame(
        {"class": pd.Series(classes).where(lambda c: c.index >= 10), "work": range(DOCUMENTS)}
    )
    return {
        "across_neighbours": pd.DataFrame(rows, columns=["n_neighbors", "seed", "labels", "ami"]),
        "documents": documents,
    }


def ranked(means, seeds=3, spread=0.002, drift=0.0):
    """Ranks among 100 documents, with the given mean for each method."""
    random, parts, questions = np.random.default_rng(0), [], np.arange(DOCUMENTS)
    difficulty = random.uniform(0.5, 1.5, DOCUMENTS)
    for (method, mean), seed in product(means.items(), range(seeds)):
        family, _, count = method.partition(", K=")
        kind = "Doc2Vec" if family.startswith("Doc2Vec") else "topic model"
        about = {"method": method, "kind": kind, "family": family, "seed": seed, "topics": int(count or 0)}
        rank = mean * difficulty * random.normal(1, spread) + random.normal(0, 0.5, DOCUMENTS)
        parts.append(pd.DataFrame(about | {"question": questions, "document": questions // 6, "rank": rank}))
    return pd.concat(parts).assign(collection="made up", documents=100, seeded=True, drift=drift)


def contest(at_20=30, at_40=30, at_80=30, hdp=30, doc2vec=30, **options):
    means = {"LDA, K=20": at_20, "LDA, K=40": at_40, "LDA, K=80": at_80, "HDP": hdp}
    return {"ranked": ranked(means | {"Doc2Vec DM": doc2vec, "Doc2Vec DBOW": doc2vec}, **options)}


def stopped(none=(30, 30), domain=30):
    lists = {"none": none, "general": (30, 30), "general + domain": (domain, 30)}
    parts = [ranked({"LDA, K=20": a, "HDP": b}).assign(stop_words=name) for name, (a, b) in lists.items()]
    return {"stopped": pd.concat(parts)}


def quality(slope, seeds=3):
    rows = [
        (f"model {m}", seed, 1000 + 100 * m, slope * m + seed / 1000)
        for m, seed in product(range(5), range(seeds))
    ]
    return {
        "quality": pd.DataFrame(rows, columns=["method", "seed", "perplexity", "npmi"]).assign(
            collection="made up"
        )
    }


FLAT = {10: 0.7}
# For each claim, tables in which it is true, and tables in which it is false.
WORLDS = {
    "A1": lambda true: classified({10: 0.6, 80: 0.7} if true else FLAT),
    "A2": lambda true: classified({10: 0.6, 80: 0.7} if true else {80: 0.7, 100: 0.75}),
    "A3": lambda true: classified(FLAT if true else {60: 0.7, 80: 0.76, 100: 0.7}),
    "A4": lambda true: classified(
        FLAT, seeds=10, spread=curve({10: 0.05, 20: 0.003} if true else {10: 0.003, 20: 0.05})
    ),
    "A5": lambda true: {"scores": topics(curve({10: 0.1, 80: 0, 500: -0.1} if true else {10: 0.1}))},
    "A6": lambda true: {
        "scores": topics(lambda k: 0, curve({10: 0.1, 100: 0.3, 500: 0.1} if true else {10: 0.1}))
    },
    "A7": lambda true: above({10: 10, 80: 50, 500: 100} if true else {10: 10}),
    "A8": lambda true: above({10: 10, 500: 100} if true else {10: 5, 500: 250}),
    "A9": lambda true: control({10: 0.08, 100: 0, 500: -0.08} if true else {10: -0.08, 100: 0, 500: 0.08}),
    "A10": lambda true: matches(8 if true else 2),
    "A11": lambda true: survival(8, 1) if true else survival(3, 0),
    "A12": lambda true: {
        "perplexity": scored("perplexity", curve({10: 8, 80: 7.8, 500: 7.7} if true else {10: 8}))
    },
    "B1": lambda true: neighbourhoods(
        {2: 0.5, 15: 0.9, 20: 0.9, 30: 0.7} if true else {2: 0.9, 15: 0.6, 30: 0.6, 250: 0.9}
    ),
    "B2": lambda true: grid() if true else grid(topics=lambda size, samples: 10),
    "B3": lambda true: (
        grid(outliers=lambda size, samples: size / 100)
        if true
        else grid(topics=lambda size, samples: 50 / samples, outliers=lambda size, samples: samples / 50)
    ),
    "B4": lambda true: grid(outliers=lambda size, samples: 0.1 + true * samples / 100),
    "B5": lambda true: (
        grid(outliers=lambda size, samples: samples / 50) if true else grid(topics=lambda size, samples: size)
    ),
    "B6": lambda true: grid(dbcv=1 if true else -1, seeds=15),
    "C1": lambda true: contest(hdp=20 if true else 30),
    "C2": lambda true: contest(at_80=30 if true else 20),
    "C3": lambda true: contest(hdp=20, doc2vec=25 if true else 15),
    "C4": lambda true: stopped(none=(40, 33) if true else (30, 60)),
    "C5": lambda true: stopped(domain=28 if true else 30.5),
    "C6": lambda true: quality(0.02 if true else -0.02),
}
PAPERS = {"A": ts.claims.topic_count, "B": ts.claims.bertopic, "C": ts.claims.comparison}


def decide(claim, tables):
    return PAPERS[claim[0]].decide(**tables).set_index("claim").loc[claim]


def test_every_claim_has_its_worlds_and_is_not_tested_without_tables():
    table = pd.concat(paper.decide() for paper in PAPERS.values())
    assert table["claim"].tolist() == list(WORLDS)
    assert set(table["verdict"]) == {"not tested"}


@pytest.mark.parametrize("true", [True, False])
@pytest.mark.parametrize("claim", WORLDS)
def test_a_rule_holds_where_its_claim_is_true_and_fails_where_it_is_false(claim, true):
    found = decide(claim, WORLDS[claim](true))
    assert found["verdict"] == ("holds" if true else "fails"), found["measured"]
    assert not re.search(r"\b(nan|inf)\b", found["measured"])


@pytest.mark.parametrize(
    ("claim", "tables", "reason"),
    [
        ("A2", lambda: classified(FLAT, seeds=2, spread=lambda k: 0.02), "across the limit"),
        ("A3", lambda: classified(FLAT, noise=0.5), "across the limit"),
        ("A3", lambda: classified({10: 0.753}, words=0.741, noise=0.3, seeds=10), "across the limit"),
        ("A3", lambda: classified(FLAT, seeds=1), "too few seeds"),
        ("A4", lambda: classified(FLAT, spread=lambda k: 0.01), "across the limit"),
        ("A5", lambda: {"scores": topics(curve({10: 0.1, 500: -0.3}), seeds=2)}, r"\(runs .* too few seeds"),
        ("A8", lambda: above({10: 9, 500: 100}), "part 1 is undecided.*part 2 is met"),
        ("B4", lambda: grid(outliers=lambda size, samples: 0.1 + samples / 1000), "across the limit"),
        ("B4", lambda: grid(outliers=lambda size, samples: samples / 50, seeds=2), "too few seeds"),
        ("C1", lambda: contest(hdp=20, drift=0.07), "not settled"),
        ("C2", lambda: contest(seeds=2, spread=0.1), "across the limit"),
        ("C6", lambda: quality(0.02, seeds=1), "too few seeds"),
    ],
)
def test_weak_evidence_neither_confirms_nor_refutes(claim, tables, reason):
    found = decide(claim, tables())
    assert found["verdict"] == "not tested"
    assert re.search(reason, found["measured"])


def test_a_claim_that_is_true_in_one_part_holds_partly():
    assert decide("C1", contest(at_80=10, hdp=20))["verdict"] == "partly"


def test_the_first_collection_decides():
    second = contest(hdp=40, drift=0.2)["ranked"].assign(collection="another")
    found = decide("C1", {"ranked": pd.concat([contest(hdp=20)["ranked"], second])})
    assert found["verdict"] == "holds"
    assert "another: needs more sweeps" in found["measured"]


def test_intervals_stay_within_what_is_possible():
    tables = grid(seeds=3)
    tables["runs"]["dbcv"] *= np.where(tables["runs"]["seed"] == 0, -1, 1)
    assert re.search(r"\[-1.00, \+1.00\].*\[0%, 100%\]", decide("B6", tables)["measured"])
    assert (
        decide("A8", above({10: 10, 500: 0}))["measured"] == "100% [97%, 100%] at K=10; 0% [0%, 0%] at K=500"
    )

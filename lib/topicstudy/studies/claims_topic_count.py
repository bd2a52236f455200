"""Claims A1 to A12, on the number of LDA topics."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..corpus.corpus import Corpus
from ..models.model import TopicModel
from .claims import Claim, Finding, change, mean_of, need
from .themes import class_matches, follow_themes
from .topic_count import above_baseline, baseline


class Evidence(NamedTuple):
    corpus: Corpus
    models: Sequence[TopicModel]
    scores: pd.DataFrame
    null: pd.DataFrame
    outside_reference: bool
    classification: pd.DataFrame | None
    control: pd.DataFrame | None
    perplexity: pd.DataFrame | None


def _runs(values: pd.Series, *counts: int) -> pd.DataFrame:
    """Seeds × K from a series indexed by both, which must cover the given K, or else any three."""
    table = values.unstack("topics")
    need(set(counts) <= set(table), f"K = {', '.join(map(str, counts))} in the grid")
    need(counts or table.shape[1] >= 3, "three values of K")
    return table.rename(columns=int)


def _f1(e: Evidence, *counts: int) -> pd.DataFrame:
    need(e.classification is not None, "two classes with several separate works each")
    assert e.classification is not None
    return _runs(e.classification.dropna().set_index(["seed", "topics"])["f1"], *counts)


def _npmi(e: Evidence, statistic: Callable[[pd.Series], float], *counts: int) -> pd.DataFrame:
    need(e.outside_reference, "an outside coherence reference")
    return _runs(e.scores.groupby(["seed", "topics"])["npmi"].agg(statistic), *counts)


def _above(e: Evidence, column: str, *counts: int) -> pd.DataFrame:
    need(e.outside_reference, "an outside coherence reference")
    return _runs(above_baseline(e.scores, e.null).set_index(["seed", "topics"])[column], *counts)


def _trend(table: pd.DataFrame, sign: int, spec: str) -> Finding:
    """Whether values move in one direction, from the first K to the middle one and from there to the last."""
    first, middle, last = table.columns[[0, table.shape[1] // 2, -1]]
    steps = [change(sign * table[a], sign * table[b]).low > 0 for a, b in ((first, middle), (middle, last))]
    return "; ".join(f"K={k}: {mean_of(table[k]):{spec}}" for k in (first, middle, last)), steps


def _a1(e: Evidence) -> Finding:
    f1 = _f1(e, 10, 80)
    gain = change(f1[10], f1[80])
    return f"F1 {f1[10].mean():.3f} at K=10 and {f1[80].mean():.3f} at K=80; gain {gain:+.3f}", [gain.low > 0]


def _a2(e: Evidence) -> Finding:
    f1 = _f1(e, 80, 500)
    later, end = change(f1[80], f1.loc[:, 81:].mean(axis=1)), change(f1[80], f1[500])
    return f"against K=80, all larger K: {later:+.3f}; K=500: {end:+.3f}", [later.low <= 0, end.low <= 0]


def _a3(e: Evidence) -> Finding:
    f1 = _f1(e)
    assert e.classification is not None
    words, best = e.classification.groupby("features")["f1"].first(), f1.mean().idxmax()
    need(len(f1) > 1, "two seeds or more")
    top = mean_of(f1[best])
    text = (
        f"best mean F1 {top:.3f} at K={best}; bag-of-words {words['bag-of-words']:.3f}; TF-IDF"
        f" {words['TF-IDF']:.3f}"
    )
    return text, [top.low <= words["bag-of-words"]]


def _a4(e: Evidence) -> Finding:
    f1 = _f1(e, 10).loc[:, 10:]
    need(len(f1) > 2 and f1.shape[1] > 2, "three seeds and three values of K from 10")
    spread, rest = f1.std(), f1.std().drop(10)
    text = (
        f"standard deviation {spread[10]:.3f} at K=10; elsewhere median {rest.median():.3f}, at most"
        f" {rest.max():.3f} (K={rest.idxmax()})"
    )
    return text, [spread[10] > rest.max(), spread[10] > rest.median()]


def _a6(e: Evidence) -> Finding:
    full = _npmi(e, lambda npmi: npmi.max() - npmi.min(), 10, 60, 100, 150, 500)
    half = _npmi(e, lambda npmi: npmi.quantile(0.75) - npmi.quantile(0.25))
    a, b, c = change(full[10], full[60]), change(half[10], half[100]), change(half[150], half[500])
    return f"range, 10 to 60: {a:+.3f}; middle half, 10 to 100: {b:+.3f}, 150 to 500: {c:+.3f}", [
        a.low > 0,
        b.low > 0,
        c.high < 0,
    ]


def _a8(e: Evidence) -> Finding:
    share = _above(e, "percent", 10, 500)
    first, last = mean_of(share[10]), mean_of(share[500])
    return f"{first:.0f}% at K=10; {last:.0f}% at K=500", [first.value > 90, last.value < 30]


def _a9(e: Evidence) -> Finding:
    need(e.outside_reference, "an outside coherence reference")
    need(e.control is not None and e.control["topics"].nunique() == 3, "the control, with three values of K")
    assert e.control is not None
    runs = e.control.assign(above=100.0 * (e.control["npmi"] > baseline(e.null))).groupby(["topics", "seed"])
    medians, shares = runs["npmi"].median().groupby("topics"), runs["above"].mean().groupby("topics").mean()
    text = "; ".join(f"K={k}: median {mean_of(values):.3f}, {shares[k]:.0f}% above" for k, values in medians)
    return text, [(np.diff(medians.mean()) < 0).all(), (np.diff(shares) < 0).all()]


def _a10(e: Evidence) -> Finding:
    need(e.classification is not None, "two classes with several separate works each")
    counts = [class_matches(e.corpus, model)["matches"].sum() for model in e.models if model.topics == 10]
    need(counts, "K = 10 in the grid")
    return f"{mean_of(counts):.1f} of ten", [np.mean(counts) >= 7.5, np.mean(counts) >= 5]


def _a11(e: Evidence) -> Finding:
    runs = {(model.topics, model.settings["seed"]): model for model in e.models}
    need({(10, 0), (100, 0), (500, 0)} <= set(runs), "K = 10, 100, 500 in the grid")
    good = e.scores[(e.scores["topics"] == 10) & (e.scores["npmi"] > baseline(e.null))]
    need(len(good), "a topic above the baseline at K=10")
    shares = []
    for seed, topics in good.groupby("seed")["topic"]:
        themes = follow_themes([runs[count, seed] for count in (10, 100, 500)])
        at = dict(iter(themes[themes["theme"].isin(topics)].groupby("topics")))
        shares.append(
            [
                (at[100]["words_kept"] > 5).mean(),
                (at[500]["words_kept"] > 5).mean(),
                (at[100]["offshoots"] > 0).mean(),
            ]
        )
    a, b, c = (mean_of(100 * column) for column in np.array(shares).T)
    return f"keep most top words: {a:.0f}% at K=100, {b:.0f}% at K=500; have offshoots at K=100: {c:.0f}%", [
        x.value >= 50 for x in (a, b, c)
    ]


def _a12(e: Evidence) -> Finding:
    need(e.perplexity is not None, "held-out perplexity")
    assert e.perplexity is not None
    table = _runs(e.perplexity.set_index(["seed", "topics"])["perplexity"])
    means = table.mean().iloc[[0, table.shape[1] // 2, -1]]
    spans = {
        k: f" (runs {table[k].min():.0f} to {table[k].max():.0f})" * (len(table) > 1) for k in means.index
    }
    text = "; ".join(f"K={k}: {means[k]:.0f}{span}" for k, span in spans.items())
    return text, list(np.diff(means) < 0)


_TREND = "from the smallest K to the middle one; and from there to the largest (95% intervals exclude 0)"
CLAIMS = [
    Claim("A1", "F1 rises from K=10 to K=80", "rises", "The gain's 95% interval lies above 0", _a1),
    Claim(
        "A2",
        "No significant gain from K=80 to 500",
        "most F1 0.725 to 0.74; best 0.753",
        "No gain over K=80 with its 95% interval above 0: for all larger K together; and for K=500",
        _a2,
    ),
    Claim(
        "A3",
        "Topic features do not beat bag-of-words",
        "best 0.753 against 0.758",
        "The best K's 95% interval does not lie above bag-of-words",
        _a3,
    ),
    Claim(
        "A4",
        "F1 varies most between starts at K=10",
        "widest spread at K=10",
        "Its standard deviation exceeds that of every larger K; and their median",
        _a4,
    ),
    Claim(
        "A5",
        "Median NPMI falls as K grows",
        "falls",
        f"It falls {_TREND}",
        lambda e: _trend(_npmi(e, pd.Series.median), -1, ".3f"),
    ),
    Claim(
        "A6",
        "The NPMI range widens to K=60; its middle half widens to 100 and narrows from 150",
        "as stated",
        "Each of the three changes has its 95% interval on the stated side of 0",
        _a6,
    ),
    Claim(
        "A7",
        "The number of topics above the baseline keeps growing",
        "grows up to K=500",
        f"It rises {_TREND}",
        lambda e: _trend(_above(e, "count"), 1, ".1f"),
    ),
    Claim(
        "A8",
        "Their share falls from over 90% to under 30%",
        "over 90% at K=10; under 30% at K=500",
        "The mean is over 90% at K=10; and under 30% at K=500",
        _a8,
    ),
    Claim(
        "A9",
        "Groups of equally many topics show the same picture",
        "the same picture",
        "Across the three groups the median falls; and so does the share above the baseline",
        _a9,
    ),
    Claim(
        "A10",
        "At K=10, eight of ten topics match a class",
        "8 of 10, by reading",
        "One class holds over half of a topic for a mean of eight topics (rounded); and for at least five",
        _a10,
    ),
    Claim(
        "A11",
        "Good topics survive as K grows, and more specific ones appear beside them",
        "shown by examples",
        "Half of the K=10 topics above the baseline keep six top words at K=100; and at 500; and half have"
        " offshoots",
        _a11,
    ),
    Claim(
        "A12",
        "Perplexity falls as K grows",
        "cited, not measured",
        "The mean falls from the smallest K to the middle one; and from there to the largest",
        _a12,
    ),
]

"""Claims A1 to A12, on the number of LDA topics. Their tables have a row for each run or for each topic."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from .rules import Claims, Finding, change, mean_of, need

CLASSES = "two classes with several separate works each"
OUTSIDE = "an outside coherence reference"
CLAIMS = Claims(
    {
        "classified": CLASSES,
        "matches": CLASSES,
        "scores": OUTSIDE,
        "above": OUTSIDE,
        "control": f"the control, and {OUTSIDE}",
        "survival": "K = 10, 100, 500 in the grid",
        "perplexity": "held-out perplexity",
    }
)
_TREND = "from the smallest K to the middle one; and from there to the largest (95% intervals exclude 0)"


def _runs(table: pd.DataFrame, column: str, *counts: int, statistic: str | Callable = "mean") -> pd.DataFrame:
    """Seeds × K. It must cover the given K, or else any three."""
    wide = table.groupby(["seed", "topics"])[column].agg(statistic).unstack("topics")
    need(set(counts) <= set(wide), f"K = {', '.join(map(str, counts))} in the grid")
    need(counts or wide.shape[1] >= 3, "three values of K")
    return wide.rename(columns=int)


def _trend(table: pd.DataFrame, sign: int, spec: str) -> Finding:
    """Whether values move in one direction, from the first K to the middle one and from there to the last."""
    first, middle, last = table.columns[[0, table.shape[1] // 2, -1]]
    steps = [change(sign * table[a], sign * table[b]).low > 0 for a, b in ((first, middle), (middle, last))]
    return "; ".join(f"K={k}: {mean_of(table[k]):{spec}}" for k in (first, middle, last)), steps


@CLAIMS.add("A1", "F1 rises from K=10 to K=80", paper="rises", rule="The gain's 95% interval lies above 0")
def f1_rises(classified: pd.DataFrame) -> Finding:
    f1 = _runs(classified, "f1", 10, 80)
    gain = change(f1[10], f1[80])
    return f"F1 {f1[10].mean():.3f} at K=10 and {f1[80].mean():.3f} at K=80; gain {gain:+.3f}", [gain.low > 0]


@CLAIMS.add(
    "A2",
    "No significant gain from K=80 to 500",
    paper="most F1 0.725 to 0.74; best 0.753",
    rule="No gain over K=80 with its 95% interval above 0: for all larger K together; and for K=500",
)
def f1_levels_off(classified: pd.DataFrame) -> Finding:
    f1 = _runs(classified, "f1", 80, 500)
    later, end = change(f1[80], f1.loc[:, 81:].mean(axis=1)), change(f1[80], f1[500])
    return f"against K=80, all larger K: {later:+.3f}; K=500: {end:+.3f}", [later.low <= 0, end.low <= 0]


@CLAIMS.add(
    "A3",
    "Topic features do not beat bag-of-words",
    paper="best 0.753 against 0.758",
    rule="The best K's 95% interval does not lie above bag-of-words",
)
def words_classify_as_well(classified: pd.DataFrame) -> Finding:
    f1 = _runs(classified, "f1")
    words, best = classified.groupby("features")["f1"].first(), f1.mean().idxmax()
    need(len(f1) > 1, "two seeds or more")
    top = mean_of(f1[best])
    text = (
        f"best mean F1 {top:.3f} at K={best}; bag-of-words {words['bag-of-words']:.3f}; TF-IDF"
        f" {words['TF-IDF']:.3f}"
    )
    return text, [top.low <= words["bag-of-words"]]


@CLAIMS.add(
    "A4",
    "F1 varies most between starts at K=10",
    paper="widest spread at K=10",
    rule="Its standard deviation exceeds that of every larger K; and their median",
)
def small_models_vary_most(classified: pd.DataFrame) -> Finding:
    f1 = _runs(classified, "f1", 10).loc[:, 10:]
    need(len(f1) > 2 and f1.shape[1] > 2, "three seeds and three values of K from 10")
    spread, rest = f1.std(), f1.std().drop(10)
    text = (
        f"standard deviation {spread[10]:.3f} at K=10; elsewhere median {rest.median():.3f}, at most"
        f" {rest.max():.3f} (K={rest.idxmax()})"
    )
    return text, [spread[10] > rest.max(), spread[10] > rest.median()]


@CLAIMS.add("A5", "Median NPMI falls as K grows", paper="falls", rule=f"It falls {_TREND}")
def median_falls(scores: pd.DataFrame) -> Finding:
    return _trend(_runs(scores, "npmi", statistic="median"), -1, ".3f")


@CLAIMS.add(
    "A6",
    "The NPMI range widens to K=60; its middle half widens to 100 and narrows from 150",
    paper="as stated",
    rule="Each of the three changes has its 95% interval on the stated side of 0",
)
def spread_widens_and_narrows(scores: pd.DataFrame) -> Finding:
    full = _runs(scores, "npmi", 10, 60, 100, 150, 500, statistic=lambda npmi: npmi.max() - npmi.min())
    half = _runs(scores, "npmi", statistic=lambda npmi: npmi.quantile(0.75) - npmi.quantile(0.25))
    a, b, c = change(full[10], full[60]), change(half[10], half[100]), change(half[150], half[500])
    return f"range, 10 to 60: {a:+.3f}; middle half, 10 to 100: {b:+.3f}, 150 to 500: {c:+.3f}", [
        a.low > 0,
        b.low > 0,
        c.high < 0,
    ]


@CLAIMS.add(
    "A7",
    "The number of topics above the baseline keeps growing",
    paper="grows up to K=500",
    rule=f"It rises {_TREND}",
)
def good_topics_grow_in_number(above: pd.DataFrame) -> Finding:
    return _trend(_runs(above, "count"), 1, ".1f")


@CLAIMS.add(
    "A8",
    "Their share falls from over 90% to under 30%",
    paper="over 90% at K=10; under 30% at K=500",
    rule="The mean is over 90% at K=10; and under 30% at K=500",
)
def their_share_falls(above: pd.DataFrame) -> Finding:
    share = _runs(above, "percent", 10, 500)
    first, last = mean_of(share[10]), mean_of(share[500])
    return f"{first:.0f}% at K=10; {last:.0f}% at K=500", [first.value > 90, last.value < 30]


@CLAIMS.add(
    "A9",
    "Groups of equally many topics show the same picture",
    paper="the same picture",
    rule="Across the three groups the median falls; and so does the share above the baseline",
)
def control_agrees(control: pd.DataFrame) -> Finding:
    need(control["topics"].nunique() == 3, "the control, with three values of K")
    runs = control.assign(above=100.0 * (control["npmi"] > control["baseline"])).groupby(["topics", "seed"])
    medians, shares = runs["npmi"].median().groupby("topics"), runs["above"].mean().groupby("topics").mean()
    text = "; ".join(f"K={k}: median {mean_of(values):.3f}, {shares[k]:.0f}% above" for k, values in medians)
    return text, [(np.diff(medians.mean()) < 0).all(), (np.diff(shares) < 0).all()]


@CLAIMS.add(
    "A10",
    "At K=10, eight of ten topics match a class",
    paper="8 of 10, by reading",
    rule="One class holds over half of a topic for a mean of eight topics (rounded); and for at least five",
)
def topics_match_classes(matches: pd.DataFrame) -> Finding:
    counts = matches[matches["topics"] == 10].groupby("seed")["matches"].sum()
    need(len(counts), "K = 10 in the grid")
    return f"{mean_of(counts):.1f} of ten", [counts.mean() >= 7.5, counts.mean() >= 5]


@CLAIMS.add(
    "A11",
    "Good topics survive as K grows, and more specific ones appear beside them",
    paper="shown by examples",
    rule=(
        "Half of the K=10 topics above the baseline keep six top words at K=100; and at 500; and half have"
        " offshoots"
    ),
)
def good_topics_survive(survival: pd.DataFrame) -> Finding:
    good = survival[survival["good"]]
    need(len(good), "a topic above the baseline at K=10")
    good = good.assign(kept=100 * (good["words_kept"] > 5), branched=100 * (good["offshoots"] > 0))
    kept, branched = _runs(good, "kept", 100, 500), _runs(good, "branched", 100)
    a, b, c = mean_of(kept[100]), mean_of(kept[500]), mean_of(branched[100])
    text = f"keep most top words: {a:.0f}% at K=100, {b:.0f}% at K=500; have offshoots at K=100: {c:.0f}%"
    return text, [share.value >= 50 for share in (a, b, c)]


@CLAIMS.add(
    "A12",
    "Perplexity falls as K grows",
    paper="cited, not measured",
    rule="The mean falls from the smallest K to the middle one; and from there to the largest",
)
def perplexity_falls(perplexity: pd.DataFrame) -> Finding:
    table = _runs(perplexity, "perplexity")
    means = table.mean().iloc[[0, table.shape[1] // 2, -1]]
    spans = {
        k: f" (runs {table[k].min():.0f} to {table[k].max():.0f})" * (len(table) > 1) for k in means.index
    }
    text = "; ".join(f"K={k}: {means[k]:.0f}{span}" for k, span in spans.items())
    return text, list(np.diff(means) < 0)

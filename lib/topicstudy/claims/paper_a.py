"""Claims A1 to A12, on the number of LDA topics. Their tables have a row for each run or for each topic.

``classified`` and ``perplexity`` also hold arrays: ``by_document``, whose mean is the score, and ``works``.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from ..measures.intervals import CORRELATION, SHARE, Estimate, largest, over_items, over_seeds, spread_ratio
from .rules import MARGIN, SMALL_FACTOR, Claims, Finding, need, over, under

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
_TREND = "from the smallest K to the middle one; and from there to the largest"


def _runs(table: pd.DataFrame, column: str, *counts: int, statistic: str | Callable = "mean") -> pd.DataFrame:
    """Seeds × K. It must cover the given K, or else any three."""
    wide = table.groupby(["seed", "topics"])[column].agg(statistic).unstack("topics").dropna()
    need(len(wide), "a score in every run")
    need(set(counts) <= set(wide), f"K = {', '.join(map(str, counts))} in the grid")
    need(counts or wide.shape[1] >= 3, "three values of K")
    return wide.rename(columns=int)


def _landmarks(runs: pd.DataFrame) -> list[int]:
    return runs.columns[[0, runs.shape[1] // 2, -1]].tolist()


def _by_document(table: pd.DataFrame, count: int) -> np.ndarray:
    """Seeds × documents, for one K."""
    need("by_document" in table, "each document's part in the score")
    return np.stack(table[table["topics"] == count].sort_values("seed")["by_document"].tolist())


def _f1_gain(classified: pd.DataFrame, before: int, *after: int) -> Estimate:
    gains = np.mean([_by_document(classified, k) for k in after], axis=0) - _by_document(classified, before)
    return over_items(gains, classified["works"].iloc[0], step=1).within(-1, 1)


@CLAIMS.add("A1", "F1 rises from K=10 to K=80", paper="rises", rule=f"It gains more than {MARGIN}")
def f1_rises(classified: pd.DataFrame) -> Finding:
    f1, gain = _runs(classified, "f1", 10, 80).mean(), _f1_gain(classified, 10, 80)
    return f"F1 {f1[10]:.3f} at K=10 and {f1[80]:.3f} at K=80; gain {gain:+.3f}", [over(gain, MARGIN)]


@CLAIMS.add(
    "A2",
    "No significant gain from K=80 to 500",
    paper="most F1 0.725 to 0.74; best 0.753",
    rule=f"The gain over K=80 is under {MARGIN}: for all larger K together; and for K=500",
)
def f1_levels_off(classified: pd.DataFrame) -> Finding:
    larger = _runs(classified, "f1", 80, 500).loc[:, 81:500].columns
    later, end = _f1_gain(classified, 80, *larger), _f1_gain(classified, 80, 500)
    text = f"against K=80, all larger K: {later:+.3f}; K=500: {end:+.3f}"
    return text, [under(later, MARGIN), under(end, MARGIN)]


@CLAIMS.add(
    "A3",
    "Topic features do not beat bag-of-words",
    paper="best 0.753 against 0.758",
    rule=f"The best K gains less than {MARGIN} over bag-of-words, allowing for the choice of K",
)
def words_classify_as_well(classified: pd.DataFrame) -> Finding:
    f1, baselines = _runs(classified, "f1").mean(), classified.set_index("features")
    scores, words = [_by_document(classified, k) for k in f1.index], baselines.loc["bag-of-words"]
    gains = [partial(over_items, own - words["by_document"], words["works"], step=1) for own in scores]
    gain = largest(gains).within(-1, 1)
    text = f"best mean F1 {f1.max():.3f} at K={f1.idxmax()}; bag-of-words {words['f1']:.3f}; gain {gain:+.3f}"
    return text, [under(gain, MARGIN)]


@CLAIMS.add(
    "A4",
    "F1 varies most between starts at K=10",
    paper="widest spread at K=10",
    rule="Its standard deviation exceeds that of every larger K; and that of all of them pooled",
)
def small_models_vary_most(classified: pd.DataFrame) -> Finding:
    f1 = _runs(classified, "f1", 10).loc[:, 10:]
    need(len(f1) > 2 and f1.shape[1] > 2, "three seeds and three values of K from 10")
    rest = f1.drop(columns=10)
    need(f1[10].nunique() > 1 and rest.nunique().max() > 1, "F1 that differs between starts")
    widest = largest([partial(spread_ratio, rest[k], f1[10]) for k in rest]).inverse()
    pooled = spread_ratio(f1[10], rest)
    text = f"standard deviation {f1[10].std():.3f} at K=10: {widest:.1f} times the widest other"
    return f"{text}, {pooled:.1f} times the pooled one", [over(widest, 1), over(pooled, 1)]


@CLAIMS.add("A5", "Median NPMI falls as K grows", paper="falls", rule=f"It falls by over {MARGIN} {_TREND}")
def median_falls(scores: pd.DataFrame) -> Finding:
    runs = _runs(scores, "npmi", statistic="median")
    counts = _landmarks(runs)
    text = "; ".join(f"K={k}: {over_seeds(runs[k]).within(*CORRELATION):.3f}" for k in counts)
    return text, [over(over_seeds(runs[a] - runs[b]), MARGIN) for a, b in pairwise(counts)]


@CLAIMS.add(
    "A6",
    "The NPMI range widens to K=60; its middle half widens to 100 and narrows from 150",
    paper="as stated",
    rule=f"Each of the three changes exceeds {MARGIN} in the stated direction",
)
def spread_widens_and_narrows(scores: pd.DataFrame) -> Finding:
    full = _runs(scores, "npmi", 10, 60, 100, 150, 500, statistic=lambda npmi: npmi.max() - npmi.min())
    half = _runs(scores, "npmi", statistic=lambda npmi: npmi.quantile(0.75) - npmi.quantile(0.25))
    changes = (full[60] - full[10], half[100] - half[10], half[500] - half[150])
    a, b, c = (over_seeds(change).within(-2, 2) for change in changes)
    text = f"range, 10 to 60: {a:+.3f}; middle half, 10 to 100: {b:+.3f}, 150 to 500: {c:+.3f}"
    return text, [over(a, MARGIN), over(b, MARGIN), under(c, -MARGIN)]


@CLAIMS.add(
    "A7",
    "The number of topics above the baseline keeps growing",
    paper="grows up to K=500",
    rule=f"It rises by more than one topic {_TREND}",
)
def good_topics_grow_in_number(above: pd.DataFrame) -> Finding:
    runs = _runs(above, "count")
    counts = _landmarks(runs)
    text = "; ".join(f"K={k}: {over_seeds(runs[k], step=1).within(0, k):.1f}" for k in counts)
    return text, [over(over_seeds(runs[b] - runs[a], step=1), 1) for a, b in pairwise(counts)]


@CLAIMS.add(
    "A8",
    "Their share falls from over 90% to under 30%",
    paper="over 90% at K=10; under 30% at K=500",
    rule="The mean is over 90% at K=10; and under 30% at K=500",
)
def their_share_falls(above: pd.DataFrame) -> Finding:
    runs = _runs(above, "count", 10, 500)
    first, last = (over_seeds(runs[k] / k, step=1 / k).within(*SHARE) for k in (10, 500))
    return f"{first:.0%} at K=10; {last:.0%} at K=500", [over(first, 0.9), under(last, 0.3)]


@CLAIMS.add(
    "A9",
    "Groups of equally many topics show the same picture",
    paper="the same picture",
    rule=f"Both the median and the share above the baseline fall by over {MARGIN}, {_TREND}",
)
def control_agrees(control: pd.DataFrame) -> Finding:
    need(control["topics"].nunique() == 3, "the control, with three values of K")
    medians, shares = {}, {}
    for k, rows in control.groupby("topics"):
        need(rows["npmi"].notna().any(), "a score at every K")
        medians[k] = over_seeds(rows.groupby("seed")["npmi"].median().dropna()).within(*CORRELATION)
        good = (rows["npmi"] > rows["baseline"]).groupby(rows["seed"]).mean()
        shares[k] = over_seeds(good, step=1 / k).within(*SHARE)
    text = "; ".join(f"K={k}: median {medians[k]:.3f}, {shares[k]:.0%} above" for k in medians)
    falls = [a.minus(b) for groups in (medians, shares) for a, b in pairwise(groups.values())]
    return text, [over(fall, MARGIN) for fall in falls]


@CLAIMS.add(
    "A10",
    "At K=10, eight of ten topics match a class",
    paper="8 of 10, by reading",
    rule=(
        "A class's share of the topic is nearer to all of it than to the class's own share of the corpus:"
        " for a mean of over 7.5 topics; and of over five"
    ),
)
def topics_match_classes(matches: pd.DataFrame) -> Finding:
    count = over_seeds(_runs(matches, "matches", 10, statistic="sum")[10], step=1).within(0, 10)
    return f"{count:.1f} of ten", [over(count, 7.5), over(count, 5)]


@CLAIMS.add(
    "A11",
    "Good topics survive as K grows, and more specific ones appear beside them",
    paper="shown by examples",
    rule=(
        "Over half of the K=10 topics above the baseline keep six top words at K=100; and at 500; and over"
        " half have offshoots"
    ),
)
def good_topics_survive(survival: pd.DataFrame) -> Finding:
    good = survival[survival["good"]]
    need(len(good), "a topic above the baseline at K=10")
    good = good.assign(kept=good["words_kept"] > 5, branched=good["offshoots"] > 0)
    kept, branched = _runs(good, "kept", 100, 500), _runs(good, "branched", 100)
    one_topic = 1 / good.groupby("seed")["theme"].nunique().mean()
    a, b, c = (
        over_seeds(runs, step=one_topic).within(*SHARE) for runs in (kept[100], kept[500], branched[100])
    )
    text = f"keep most top words: {a:.0%} at K=100, {b:.0%} at K=500; have offshoots at K=100: {c:.0%}"
    return text, [over(share, 0.5) for share in (a, b, c)]


@CLAIMS.add(
    "A12",
    "Perplexity falls as K grows",
    paper="cited, not measured",
    rule=f"It falls by a factor of over {SMALL_FACTOR} {_TREND}",
)
def perplexity_falls(perplexity: pd.DataFrame) -> Finding:
    runs = _runs(perplexity, "perplexity")
    counts = _landmarks(runs)
    logs = [_by_document(perplexity, k) for k in counts]
    falls = [over_items(a - b, perplexity["works"].iloc[0]).through(np.exp) for a, b in pairwise(logs)]
    text = "; ".join(f"K={k}: {runs[k].mean():.0f}" for k in counts)
    return f"{text}; factors {falls[0]:.2f} and {falls[1]:.2f}", [over(fall, SMALL_FACTOR) for fall in falls]

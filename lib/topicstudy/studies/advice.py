"""Which range of K a corpus supports, in plain words.

A good K predicts unseen text and gives the same topics twice. Its support is the product of the two.
Neither needs labels or a coherence reference, so a corpus that is its own reference cannot mislead it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..measures.criteria import HIGH_IS_GOOD
from ..measures.matching import MAJORITY

WIDEST = 2  # the advised range's ends differ by at most this factor
NEARLY = 0.9  # of the best support
USEFUL_GAIN = 0.05  # in log perplexity; below it the gain is mostly noise and is left out


class Advice(NamedTuple):
    low: int
    best: int
    high: int
    runs: pd.DataFrame  # agreement, dependable topics, gain and support of each run
    basis: list[str]  # which of "agreement" and "gain" the support rests on


def advise(judged: pd.DataFrame, perplexity: pd.DataFrame | None) -> Advice:
    counted = judged["match"] * (~judged["copy"] & (judged["from_one_document"] <= MAJORITY))
    by_run = judged.assign(agreement=counted).groupby(["topics", "seed"], as_index=False)
    runs = by_run.agg(agreement=("agreement", "mean"), dependable=("dependable", "sum")).assign(gain=np.nan)
    if perplexity is not None:
        runs["gain"] = runs["topics"].map(
            np.log(perplexity["unigram"] / perplexity["perplexity"]).groupby(perplexity["topics"]).mean()
        )
    basis = ["agreement"] if runs["agreement"].notna().any() else []
    if runs["gain"].max() >= (USEFUL_GAIN if basis else 0):
        basis.append("gain")
    runs["support"] = runs[basis].clip(lower=0).prod(axis=1)

    support = runs.groupby("topics")["support"].mean()
    counts, values = support.index.to_numpy(), support.to_numpy()
    best = low = high = int(values.argmax()) if basis else len(counts) // 2
    # The peak may lie between two grid values, so the better neighbour always belongs to the range.
    while steps := [
        n
        for n in (low - 1, high + 1)
        if 0 <= n < len(counts)
        and counts[max(n, high)] <= WIDEST * counts[min(n, low)]
        and (low == high or values[n] >= NEARLY * values[best])
    ]:
        step = max(steps, key=values.__getitem__)
        low, high = min(low, step), max(high, step)
    runs["advised"] = runs["topics"].between(counts[low], counts[high])
    return Advice(int(counts[low]), int(counts[best]), int(counts[high]), runs, basis)


def favourites(
    criteria: pd.DataFrame, perplexity: pd.DataFrame | None, classified: pd.DataFrame | None
) -> pd.Series:
    """The K that each other criterion would pick."""
    means = criteria.groupby("topics").mean()
    picks = {
        name: (means[name] * (1 if high else -1)).fillna(-np.inf).idxmax()
        for name, high in HIGH_IS_GOOD.items()
    }
    if perplexity is not None:
        picks["perplexity"] = perplexity.groupby("topics")["perplexity"].mean().idxmin()
    if classified is not None:
        f1 = classified.groupby("topics")["f1"].mean()
        picks["classification (the first K within 0.02 of the best F1)"] = (f1 >= f1.max() - 0.02).idxmax()
    return pd.Series(picks).astype(int)


def in_words(advice: Advice, picks: pd.Series) -> Iterator[str]:
    means = advice.runs.groupby("topics").mean()
    counts, best = means.index, means.loc[advice.best]
    if len(counts) == 1:
        yield (
            f"Only K={advice.best} was fitted, so there is nothing to compare it with. List more values under"
            " topic_counts."
        )
        return
    if not advice.basis:
        yield (
            f"There is no basis for advice, so K={advice.best} is only the grid's middle. Set seeds to 3 or"
            " more."
        )
        return
    reasons = {
        "agreement": (
            f"runs from different random starts agree (mean cosine {best['agreement']:.2f}; about"
            f" {best['dependable']:.0f} topics are dependable)"
        ),
        "gain": (
            f"the topics predict unseen text with {1 - np.exp(-best['gain']):.0%} lower perplexity than word"
            " frequencies alone"
        ),
    }
    span = f"{advice.low} to {advice.high}" if advice.low < advice.high else f"about {advice.best}"
    yield (
        f"Use {span} topics. K={advice.best} has the most support: there,"
        f" {', and '.join(reasons[name] for name in advice.basis)}."
    )
    if "agreement" not in advice.basis:
        yield (
            "One seed cannot show which topics recur, so this rests on perplexity alone, which favours large"
            " K. Set seeds to 3 or more."
        )
    if "gain" not in advice.basis:
        why = "was not measured" if np.isnan(best["gain"]) else "gains too little on word frequencies"
        yield f"Perplexity {why}, so this rests on agreement alone, which favours small K."
    if advice.best in (counts[0], counts[-1]):
        yield (
            "The best value lies on the grid's edge. Add"
            f" {'smaller' if advice.best == counts[0] else 'larger'} values to topic_counts before you rely"
            " on it."
        )
    close = counts[means["support"] >= NEARLY * best["support"]]
    if close.min() < advice.low or close.max() > advice.high:
        yield (
            f"The peak is flat: values from {close.min()} to {close.max()} come within 10% of it, so your"
            " question may decide between broader and finer topics."
        )
    if "agreement" in advice.basis and best["dependable"] < advice.best / 2:
        yield (
            "Even there, fewer than half of the topics are dependable. Build an argument only on those that"
            " the table of topics marks so."
        )
    inside = picks.between(advice.low, advice.high)
    for group, opening in (
        (picks[inside], "These criteria agree"),
        (picks[~inside], "These criteria disagree, and a referee may ask about them"),
    ):
        if len(group):
            named = (
                f"{name} picks {k}{' (the edge of the grid)' * (k in (counts[0], counts[-1]))}"
                for name, k in group.items()
            )
            yield f"{opening}: {'; '.join(named)}."

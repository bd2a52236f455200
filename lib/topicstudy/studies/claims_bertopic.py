"""Claims B1 to B6, on tuning BERTopic."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .claims import Claim, Finding, change, mean_of, need
from .cluster_search import CELL


class Evidence(NamedTuple):
    runs: pd.DataFrame
    neighbour_runs: pd.DataFrame | None  # 2-D maps from n_neighbors=2 to a large value


def _ends(runs: pd.DataFrame, setting: str, measure: str) -> tuple[pd.Series, pd.Series]:
    """Each seed's mean at the setting's smallest value, and at its largest."""
    table = runs.groupby(["seed", setting])[measure].mean().unstack()
    need(table.shape[1] > 1, f"two values of {setting}")
    return table.iloc[:, 0], table.iloc[:, -1]


def _b1(e: Evidence) -> Finding:
    need(e.neighbour_runs is not None, "labels")
    assert e.neighbour_runs is not None
    best = e.neighbour_runs.groupby(["seed", "n_neighbors"])["ami"].max().unstack()
    need(best.columns[-1] > 30, "a corpus large enough for n_neighbors above 30")
    advised = best[[15, 20]].mean(axis=1)
    text = "best AMI at " + "; ".join(f"{k}: {mean_of(best[k]):.2f}" for k in best)
    return text, [
        change(best[2], advised).low > 0,
        change(best.iloc[:, -1], advised).low > 0,
        advised.mean() >= 0.95 * best.mean().max(),
    ]


def _b2(e: Evidence) -> Finding:
    topics, frequency = (
        change(*_ends(e.runs, "min_cluster_size", name)) for name in ("topics", "keyword_frequency")
    )
    text = (
        f"smallest to largest size: topics {topics:+.1f}; log10 corpus frequency of keywords {frequency:+.2f}"
    )
    return text, [topics.high < 0, frequency.low > 0]


def _b3(e: Evidence) -> Finding:
    need(
        all(e.runs[name].nunique() > 1 for name in ("min_cluster_size", "min_samples")),
        "a grid over both HDBSCAN sizes",
    )
    texts, parts = [], []
    for title, values in (("log topics", np.log1p(e.runs["topics"])), ("outlier share", e.runs["outliers"])):
        seed = e.runs["seed"]
        main = {
            name: values.groupby([seed, e.runs[name]]).transform("mean").groupby(seed).var() for name in CELL
        }
        explained = 100 * pd.DataFrame(main).div(values.groupby(seed).var(), axis=0)
        rival = explained.drop(columns="min_cluster_size").mean().idxmax()
        texts.append(
            f"variance of {title}: size {mean_of(explained['min_cluster_size']):.0f}%, {rival}"
            f" {mean_of(explained[rival]):.0f}%"
        )
        parts.append(explained["min_cluster_size"].mean() > explained[rival].mean())
    return "; ".join(texts), parts


def _b4(e: Evidence) -> Finding:
    few, many = _ends(e.runs, "min_samples", "outliers")
    return (
        (
            f"outliers {few.mean():.0%} at the smallest and {many.mean():.0%} at the largest; change"
            f" {change(few, many):+.0%}"
        ),
        [change(few, many).low > 0],
    )


def _b5(e: Evidence) -> Finding:
    need(e.runs["min_cluster_size"].nunique() > 1, "two values of min_cluster_size")
    large = e.runs[e.runs["min_cluster_size"] == e.runs["min_cluster_size"].max()]
    (kept, shed), topics = (
        _ends(large, "min_samples", "outliers"),
        _ends(large, "min_samples", "topics")[0].mean(),
    )
    text = (
        f"{topics:.1f} topics (grid mean {e.runs['topics'].mean():.1f}); outliers {mean_of(kept):.0%},"
        f" against {mean_of(shed):.0%} with large min_samples"
    )
    return text, [topics < e.runs["topics"].mean(), change(kept, shed).low > 0]


def _b6(e: Evidence) -> Finding:
    runs = e.runs.dropna(subset=["dbcv", "ami"])
    need(len(runs) > 4 * runs["seed"].nunique(), "labels and several usable cells")
    seeds = [rows for _, rows in runs.groupby("seed")]
    correlation = mean_of([rows["dbcv"].corr(rows["ami"], method="spearman") for rows in seeds])
    reached = mean_of([rows["ami"][rows["dbcv"].idxmax()] / rows["ami"].max() for rows in seeds])
    text = (
        f"rank correlation with AMI {correlation:+.2f}; the DBCV maximum reaches {reached:.0%} of the"
        " best AMI"
    )
    return text, [correlation.value >= 0.3, reached.value >= 0.85]


CLAIMS = [
    Claim(
        "B1",
        "Too low an n_neighbors leaves no clusters, too high blurs them; 15 to 20 is a good start",
        "shown by maps",
        "Best AMI at 15 and 20 beats that at 2; and that at the large value (95% intervals); and is within 5%"
        " of the best",
        _b1,
    ),
    Claim(
        "B2",
        "A larger min_cluster_size gives fewer, more general topics",
        "shown by keywords",
        "Topics fall; and keywords become commoner words (95% intervals exclude 0)",
        _b2,
    ),
    Claim(
        "B3",
        "min_cluster_size has the largest effect of the settings",
        "stated",
        "It explains more variance than any other setting: in the number of topics; and in the outlier share",
        _b3,
    ),
    Claim(
        "B4",
        "A larger min_samples marks more documents as outliers",
        "stated",
        "The change's 95% interval lies above 0",
        _b4,
    ),
    Claim(
        "B5",
        "Large min_cluster_size with small min_samples gives broad clusters that keep their members",
        "stated",
        "Fewer topics than the grid's mean; and fewer outliers than with large min_samples (95% interval)",
        _b5,
    ),
    Claim(
        "B6",
        "DBCV is a useful guide to the settings",
        "a starting point",
        "Its rank correlation with AMI is at least 0.3; and its maximum reaches 85% of the best AMI",
        _b6,
    ),
]

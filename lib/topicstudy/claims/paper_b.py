"""Claims B1 to B6, on tuning BERTopic. Their tables have a row for each cell of a grid and each seed."""

import numpy as np
import pandas as pd

from ..measures.cluster_search import CELL
from .rules import Claims, Finding, change, mean_of, need

CLAIMS = Claims({"across_neighbours": "labels"})


def _ends(runs: pd.DataFrame, setting: str, measure: str) -> tuple[pd.Series, pd.Series]:
    """Each seed's mean at the setting's smallest value, and at its largest."""
    table = runs.groupby(["seed", setting])[measure].mean().unstack()
    need(table.shape[1] > 1, f"two values of {setting}")
    return table.iloc[:, 0], table.iloc[:, -1]


@CLAIMS.add(
    "B1",
    "Too low an n_neighbors leaves no clusters, too high blurs them; 15 to 20 is a good start",
    paper="shown by maps",
    rule=(
        "Best AMI at 15 and 20 beats that at 2; and that at the large value (95% intervals); and is within 5%"
        " of the best"
    ),
)
def middling_neighbourhoods_are_best(across_neighbours: pd.DataFrame) -> Finding:
    best = across_neighbours.groupby(["seed", "n_neighbors"])["ami"].max().unstack()
    need(best.columns[-1] > 30, "a corpus large enough for n_neighbors above 30")
    advised = best[[15, 20]].mean(axis=1)
    text = "best AMI at " + "; ".join(f"{k}: {mean_of(best[k]):.2f}" for k in best)
    return text, [
        change(best[2], advised).low > 0,
        change(best.iloc[:, -1], advised).low > 0,
        advised.mean() >= 0.95 * best.mean().max(),
    ]


@CLAIMS.add(
    "B2",
    "A larger min_cluster_size gives fewer, more general topics",
    paper="shown by keywords",
    rule="Topics fall; and keywords become commoner words (95% intervals exclude 0)",
)
def large_clusters_are_general(runs: pd.DataFrame) -> Finding:
    topics, frequency = (
        change(*_ends(runs, "min_cluster_size", name)) for name in ("topics", "keyword_frequency")
    )
    text = (
        f"smallest to largest size: topics {topics:+.1f}; log10 corpus frequency of keywords {frequency:+.2f}"
    )
    return text, [topics.high < 0, frequency.low > 0]


@CLAIMS.add(
    "B3",
    "min_cluster_size has the largest effect of the settings",
    paper="stated",
    rule="It explains more variance than any other setting: in the topics' number; and in the outlier share",
)
def size_matters_most(runs: pd.DataFrame) -> Finding:
    need(
        all(runs[name].nunique() > 1 for name in ("min_cluster_size", "min_samples")),
        "a grid over both HDBSCAN sizes",
    )
    texts, parts = [], []
    for title, values in (("log topics", np.log1p(runs["topics"])), ("outlier share", runs["outliers"])):
        seed = runs["seed"]
        main = {
            name: values.groupby([seed, runs[name]]).transform("mean").groupby(seed).var() for name in CELL
        }
        explained = 100 * pd.DataFrame(main).div(values.groupby(seed).var(), axis=0)
        rival = explained.drop(columns="min_cluster_size").mean().idxmax()
        texts.append(
            f"variance of {title}: size {mean_of(explained['min_cluster_size']):.0f}%, {rival}"
            f" {mean_of(explained[rival]):.0f}%"
        )
        parts.append(explained["min_cluster_size"].mean() > explained[rival].mean())
    return "; ".join(texts), parts


@CLAIMS.add(
    "B4",
    "A larger min_samples marks more documents as outliers",
    paper="stated",
    rule="The change's 95% interval lies above 0",
)
def samples_make_outliers(runs: pd.DataFrame) -> Finding:
    few, many = _ends(runs, "min_samples", "outliers")
    return (
        (
            f"outliers {few.mean():.0%} at the smallest and {many.mean():.0%} at the largest; change"
            f" {change(few, many):+.0%}"
        ),
        [change(few, many).low > 0],
    )


@CLAIMS.add(
    "B5",
    "Large min_cluster_size with small min_samples gives broad clusters that keep their members",
    paper="stated",
    rule="Fewer topics than the grid's mean; and fewer outliers than with large min_samples (95% interval)",
)
def broad_clusters_keep_members(runs: pd.DataFrame) -> Finding:
    need(runs["min_cluster_size"].nunique() > 1, "two values of min_cluster_size")
    large = runs[runs["min_cluster_size"] == runs["min_cluster_size"].max()]
    (kept, shed), topics = (
        _ends(large, "min_samples", "outliers"),
        _ends(large, "min_samples", "topics")[0].mean(),
    )
    text = (
        f"{topics:.1f} topics (grid mean {runs['topics'].mean():.1f}); outliers {mean_of(kept):.0%},"
        f" against {mean_of(shed):.0%} with large min_samples"
    )
    return text, [topics < runs["topics"].mean(), change(kept, shed).low > 0]


@CLAIMS.add(
    "B6",
    "DBCV is a useful guide to the settings",
    paper="a starting point",
    rule="Its rank correlation with AMI is at least 0.3; and its maximum reaches 85% of the best AMI",
)
def dbcv_guides(runs: pd.DataFrame) -> Finding:
    runs = runs.dropna(subset=["dbcv", "ami"])
    need(len(runs) > 4 * runs["seed"].nunique(), "labels and several usable cells")
    seeds = [rows for _, rows in runs.groupby("seed")]
    correlation = mean_of([rows["dbcv"].corr(rows["ami"], method="spearman") for rows in seeds])
    reached = mean_of([rows["ami"][rows["dbcv"].idxmax()] / rows["ami"].max() for rows in seeds])
    text = (
        f"rank correlation with AMI {correlation:+.2f}; the DBCV maximum reaches {reached:.0%} of the"
        " best AMI"
    )
    return text, [correlation.value >= 0.3, reached.value >= 0.85]

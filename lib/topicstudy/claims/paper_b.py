"""Claims B1 to B6, on tuning BERTopic. Their tables have a row for each cell of a grid and each seed.

``documents`` has the ``class`` and the ``work`` of each document, in the order of the runs' ``labels``.
"""

from functools import partial

import numpy as np
import pandas as pd

from ..measures.classification import ami_by_document
from ..measures.cluster_search import CELL
from ..measures.intervals import (
    CORRELATION,
    FEWEST_SEEDS,
    SHARE,
    TAIL,
    Estimate,
    largest,
    over_items,
    over_seeds,
    ratio,
)
from .rules import FACTOR, MARGIN, Claims, Finding, need, over, under

CLAIMS = Claims({"across_neighbours": f"labels, and umap_seeds of {FEWEST_SEEDS} or more"})


def _ends(runs: pd.DataFrame, setting: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The runs at the setting's smallest value, and those at its largest."""
    need(runs[setting].nunique() > 1, f"two values of {setting}")
    return runs[runs[setting] == runs[setting].min()], runs[runs[setting] == runs[setting].max()]


def _by_seed(runs: pd.DataFrame, measure: str) -> pd.Series:
    means = runs.groupby("seed")[measure].mean()
    need(runs.groupby("seed")["topics"].max().all(), "a cluster at each end of the grid, in every seed")
    return means


def _mean(values: np.ndarray, works: pd.Series, tail: float = TAIL) -> Estimate:
    """Of seeds × documents. Clusterings jump, so two maps that happen to agree prove nothing."""
    if len(values) < FEWEST_SEEDS:
        return over_seeds(values.mean(axis=1))
    return over_items(values, works, step=1, tail=tail).within(-1, 1)


def _more_outliers(runs: pd.DataFrame, documents: pd.DataFrame) -> tuple[str, Estimate]:
    """From the smallest min_samples to the largest."""
    few, many = (
        np.array(
            [(np.stack(labels.tolist()) < 0).mean(axis=0) for _, labels in end.groupby("seed")["labels"]]
        )
        for end in _ends(runs, "min_samples")
    )
    change = _mean(many - few, documents["work"])
    return f"outliers {few.mean():.0%} with the smallest min_samples; with the largest {change:+.1%}", change


@CLAIMS.add(
    "B1",
    "Too low an n_neighbors leaves no clusters, too high blurs them; 15 to 20 is a good start",
    paper="shown by maps",
    rule=(
        f"The best AMI at 15 and 20 beats that at 2 by over {MARGIN}; likewise that at the large value;"
        f" and no other value beats it by {MARGIN}"
    ),
)
def middling_neighbourhoods_are_best(across_neighbours: pd.DataFrame, documents: pd.DataFrame) -> Finding:
    need(across_neighbours["n_neighbors"].max() > 30, "a corpus large enough for n_neighbors above 30")
    known = documents[documents["class"].notna()]
    best = across_neighbours.sort_values("ami").groupby(["n_neighbors", "seed"])[["ami", "labels"]].last()
    scores = {
        k: np.array(
            [ami_by_document(known["class"], labels[known.index], ami) for ami, labels in rows.values]
        )
        for k, rows in best.groupby("n_neighbors")
    }
    advised = (scores.pop(15) + scores.pop(20)) / 2
    low, high = (_mean(advised - scores[k], known["work"]) for k in (min(scores), max(scores)))
    rival = largest([partial(_mean, own - advised, known["work"]) for own in scores.values()])
    text = (
        f"best AMI {advised.mean():.2f} at 15 and 20; its lead over {min(scores)}: {low:+.2f}, over"
        f" {max(scores)}: {high:+.2f}; the best other value's lead: {rival:+.2f}"
    )
    return text, [over(low, MARGIN), over(high, MARGIN), under(rival, MARGIN)]


@CLAIMS.add(
    "B2",
    "A larger min_cluster_size gives fewer, more general topics",
    paper="shown by keywords",
    rule=f"Topics become fewer; and keywords commoner words, each by a factor of over {FACTOR}",
)
def large_clusters_are_general(runs: pd.DataFrame) -> Finding:
    small, large = _ends(runs, "min_cluster_size")
    fewer = ratio(_by_seed(small, "topics"), _by_seed(large, "topics"), over_seeds)
    logs = _by_seed(large, "keyword_frequency") - _by_seed(small, "keyword_frequency")
    commoner = over_seeds(logs).through(lambda log: 10**log)
    text = f"topics become {fewer:.1f} times fewer, and their keywords {commoner:.1f} times as common"
    return text, [over(fewer, FACTOR), over(commoner, FACTOR)]


@CLAIMS.add(
    "B3",
    "min_cluster_size has the largest effect of the settings",
    paper="stated",
    rule=(
        f"Its share of the variance exceeds every other setting's by over {MARGIN}: in the number of topics;"
        " and in the outlier share"
    ),
)
def size_matters_most(runs: pd.DataFrame) -> Finding:
    need(runs[["min_cluster_size", "min_samples"]].nunique().min() > 1, "a grid over both HDBSCAN sizes")
    texts, parts, seed = [], [], runs["seed"]
    for title, values in (("log topics", np.log1p(runs["topics"])), ("outlier share", runs["outliers"])):
        need(values.groupby(seed).nunique().min() > 1, f"a grid in which the {title} can change")
        main = {
            name: values.groupby([seed, runs[name]]).transform("mean").groupby(seed).var() for name in CELL
        }
        others = pd.DataFrame(main).div(values.groupby(seed).var(), axis=0)
        size = others.pop("min_cluster_size")
        rival = others.mean().idxmax()
        own, theirs = (over_seeds(share).within(*SHARE) for share in (size, others[rival]))
        texts.append(f"variance of {title}: size {own:.0%}, {rival} {theirs:.0%}")
        parts.append(under(largest([partial(over_seeds, others[name] - size) for name in others]), -MARGIN))
    return "; ".join(texts), parts


@CLAIMS.add(
    "B4",
    "A larger min_samples marks more documents as outliers",
    paper="stated",
    rule=f"Their share rises by over {MARGIN:.0%} of the documents",
)
def samples_make_outliers(runs: pd.DataFrame, documents: pd.DataFrame) -> Finding:
    text, change = _more_outliers(runs, documents)
    return text, [over(change, MARGIN)]


@CLAIMS.add(
    "B5",
    "Large min_cluster_size with small min_samples gives broad clusters that keep their members",
    paper="stated",
    rule=(
        f"The grid's mean has over {FACTOR} times its topics; and large min_samples raises the share of"
        f" outliers by over {MARGIN:.0%} of the documents"
    ),
)
def broad_clusters_keep_members(runs: pd.DataFrame, documents: pd.DataFrame) -> Finding:
    large = _ends(runs, "min_cluster_size")[1]
    fewer = ratio(_by_seed(runs, "topics"), _by_seed(_ends(large, "min_samples")[0], "topics"), over_seeds)
    text, change = _more_outliers(large, documents)
    return f"the grid has {fewer:.1f} times its topics; {text}", [over(fewer, FACTOR), over(change, MARGIN)]


@CLAIMS.add(
    "B6",
    "DBCV is a useful guide to the settings",
    paper="a starting point",
    rule="Its rank correlation with AMI is over 0.3; and its maximum reaches over 85% of the best AMI",
)
def dbcv_guides(runs: pd.DataFrame) -> Finding:
    seeds = [rows for _, rows in runs.dropna(subset=["dbcv", "ami"]).groupby("seed")]
    usable = [rows[["dbcv", "ami"]].nunique().min() > 2 and rows["ami"].max() > 0 for rows in seeds]
    need(usable and all(usable), "labels, and several cells that differ in both scores")
    correlations = [rows["dbcv"].corr(rows["ami"], method="spearman") for rows in seeds]
    shares = [rows["ami"].iloc[rows["dbcv"].argmax()] / rows["ami"].max() for rows in seeds]
    at_random = np.mean([rows["ami"].mean() / rows["ami"].max() for rows in seeds])
    correlation = over_seeds(correlations).within(*CORRELATION)
    reached = over_seeds(shares, step=abs(np.mean(shares) - at_random)).within(*SHARE)
    text = f"rank correlation with AMI {correlation:+.2f}; its maximum reaches {reached:.0%} of the best AMI"
    return text, [over(correlation, 0.3), over(reached, 0.85)]

"""Claims C1 to C6, on LDA and its rivals. The first collection decides; the others are reported beside it.

``ranked`` and ``stopped`` have a row for each method, seed and question, and ``quality`` one for each fit.
"""

from functools import partial, wraps

import numpy as np
import pandas as pd

from ..measures.intervals import CORRELATION, Estimate, largest, over_seeds
from ..measures.retrieval import rank_ratio
from .rules import FACTOR, MARGIN, SMALL_FACTOR, Claims, Finding, NotTested, Test, between, need, over, under

CLAIMS = Claims({})
MOST_DRIFT = 0.05  # of HDP's number of topics, from the third quarter of its sweeps to the last
SLIGHT = 1.25  # the most by which a mean rank may exceed a slightly better one


def _on_each(test: Test) -> Test:
    @wraps(test)
    def run(**tables: pd.DataFrame) -> Finding:
        ((name, table),) = tables.items()
        (first, rows), *others = table.groupby("collection", sort=False)
        text, parts = test(**{name: rows})
        texts = [f"{first}: {text}"]
        for title, rows in others:
            try:
                texts.append(f"{title}: {test(**{name: rows})[0]}")
            except NotTested as reason:
                texts.append(f"{title}: {reason}")
        return ". ".join(texts), parts

    return run


def _lda(rows: pd.DataFrame, *counts: int) -> pd.DataFrame:
    lda = rows[rows["family"] == "LDA"]
    need(set(counts) <= set(lda["topics"]), f"LDA with K = {' and '.join(map(str, counts))}")
    return lda[lda["topics"].isin(counts)] if counts else lda


def _hdp(rows: pd.DataFrame) -> pd.DataFrame:
    hdp = rows[rows["family"] == "HDP"]
    need(len(hdp), "HDP")
    need(abs(hdp["drift"].mean()) <= MOST_DRIFT, "more sweeps, since HDP's number of topics has not settled")
    return hdp[hdp["method"] == hdp["method"].iloc[0]]


def _against_best(own: pd.DataFrame, rivals: pd.DataFrame) -> tuple[str, Estimate]:
    """One method's mean rank as a multiple of the best rival's."""
    means = rivals.groupby("method")["rank"].mean()
    times = largest([partial(rank_ratio, own, rows) for _, rows in rivals.groupby("method")])
    return f"{times:.2f} times the mean rank of {means.idxmin()}", times


@CLAIMS.add(
    "C1",
    "HDP clearly beats LDA in mean rank",
    paper="on SQuAD",
    rule=f"It is better by a factor of over {FACTOR}: than both K=20 and K=40; and than every K",
)
@_on_each
def hdp_beats_lda(ranked: pd.DataFrame) -> Finding:
    hdp = _hdp(ranked)
    texts, times = zip(
        *(_against_best(hdp, lda) for lda in (_lda(ranked, 20, 40), _lda(ranked))), strict=True
    )
    text = f"HDP's {hdp['rank'].mean():.1f} is {', and '.join(dict.fromkeys(texts))}"
    return text, [under(one, 1 / FACTOR) for one in times]


@CLAIMS.add(
    "C2",
    "LDA is best at K=20 and K=40",
    paper="best at 20 and 40",
    rule=f"The mean rank is under {FACTOR} times that of every other K: at K=20; and at K=40",
)
@_on_each
def twenty_and_forty_are_best(ranked: pd.DataFrame) -> Finding:
    rivals = _lda(ranked).query("topics not in (20, 40)")
    need(len(rivals), "another K beside 20 and 40")
    texts, times = zip(*(_against_best(_lda(ranked, k), rivals) for k in (20, 40)), strict=True)
    return f"K=20 has {texts[0]}; K=40 has {texts[1]}", [under(one, FACTOR) for one in times]


@CLAIMS.add(
    "C3",
    "Topic models beat Doc2Vec, with or without clustering",
    paper="topic models ahead",
    rule=f"Each Doc2Vec variant's mean rank is over {FACTOR} times that of the best topic model",
)
@_on_each
def topics_beat_doc2vec(ranked: pd.DataFrame) -> Finding:
    models, variants = ranked[ranked["kind"] == "topic model"], ranked[ranked["kind"] == "Doc2Vec"]
    need(len(models) and len(variants), "a topic model and Doc2Vec")
    found = {name: _against_best(rows, models) for name, rows in variants.groupby("method", sort=False)}
    text = "; ".join(f"{name} has {words}" for name, (words, _) in found.items())
    return text, [over(times, FACTOR) for _, times in found.values()]


@CLAIMS.add(
    "C4",
    "Removing stop words helps; for HDP only slightly",
    paper="as stated, on SQuAD",
    rule=f"With them, the mean rank is over {FACTOR} times as high for LDA at K=20; 1 to {SLIGHT} for HDP",
)
@_on_each
def stop_words_help(stopped: pd.DataFrame) -> Finding:
    none, general = (stopped[stopped["stop_words"] == name] for name in ("none", "general"))
    lda, hdp = rank_ratio(_lda(none, 20), _lda(general, 20)), rank_ratio(_hdp(none), _hdp(general))
    text = f"keeping them multiplies the mean rank by {lda:.2f} for LDA, and by {hdp:.2f} for HDP"
    return text, [over(lda, FACTOR), between(hdp, 1, SLIGHT)]


@CLAIMS.add(
    "C5",
    "Domain stop words add a small gain for LDA with K=20",
    paper="on a private set",
    rule=f"Keeping them multiplies the mean rank by over {SMALL_FACTOR}",
)
@_on_each
def domain_words_help(stopped: pd.DataFrame) -> Finding:
    general, domain = (stopped[stopped["stop_words"] == name] for name in ("general", "general + domain"))
    times = rank_ratio(_lda(general, 20), _lda(domain, 20))
    return f"keeping them multiplies the mean rank by {times:.2f}", [over(times, SMALL_FACTOR)]


@CLAIMS.add(
    "C6",
    "Low perplexity need not mean interpretable topics",
    paper="stated",
    rule=(
        f"Another model's NPMI exceeds that of the one with the lowest perplexity by over {MARGIN}; and the"
        " two measures' rank correlation is over -0.5"
    ),
)
@_on_each
def perplexity_is_not_coherence(quality: pd.DataFrame) -> Finding:
    table = quality.dropna(subset=["perplexity", "npmi"])
    need(table["method"].nunique() > 3, "perplexity and coherence of four models")
    perplexity, npmi = (table.pivot(index="seed", columns="method", values=v) for v in ("perplexity", "npmi"))
    of_lowest = np.array([npmi.at[seed, method] for seed, method in perplexity.idxmin(axis=1).items()])
    lead = largest([partial(over_seeds, npmi[method] - of_lowest) for method in npmi.dropna(axis=1)])
    correlation = over_seeds(perplexity.corrwith(npmi, axis=1, method="spearman")).within(*CORRELATION)
    text = (
        f"lowest perplexity {perplexity.mean().idxmin()}; highest NPMI {npmi.mean().idxmax()}, with a lead of"
        f" {lead.within(0, 2):.3f}; rank correlation {correlation:+.2f}"
    )
    return text, [over(lead, MARGIN), over(correlation, -0.5)]

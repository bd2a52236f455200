"""Claims C1 to C6, on LDA and its rivals. The first collection decides; the others are reported beside it.

``ranked`` and ``stopped`` have a row for each method, seed and question, and ``quality`` one for each model.
"""

from functools import wraps

import pandas as pd

from ..measures.ranking import bootstrap_mean
from ..measures.retrieval import by_seed
from .rules import Claims, Estimate, Finding, Test, need

CLAIMS = Claims({})


def _on_each(test: Test) -> Test:
    @wraps(test)
    def run(**tables: pd.DataFrame) -> Finding:
        ((name, table),) = tables.items()
        findings = {title: test(**{name: rows}) for title, rows in table.groupby("collection", sort=False)}
        _, parts = next(iter(findings.values()))
        return ". ".join(f"{title}: {text}" for title, (text, _) in findings.items()), parts

    return run


def _best(rows: pd.DataFrame, what: str) -> pd.DataFrame:
    """The rows of the method with the lowest mean rank."""
    need(len(rows), what)
    return rows[rows["method"] == rows.groupby("method")["rank"].mean().idxmin()]


def _lda(rows: pd.DataFrame, *counts: int) -> pd.DataFrame:
    wanted = rows["topics"].isin(counts or rows["topics"])
    return _best(rows[(rows["family"] == "LDA") & wanted], "LDA with K = 20 and 40")


def _hdp(rows: pd.DataFrame) -> pd.DataFrame:
    return _best(rows[rows["family"] == "HDP"], "HDP")


def _name(rows: pd.DataFrame) -> str:
    return str(rows["method"].iloc[0])


def _gap(a: pd.DataFrame, b: pd.DataFrame) -> Estimate:
    """The mean of a - b, paired by question."""
    (first, documents), (second, _) = by_seed(a), by_seed(b)
    return Estimate(*bootstrap_mean(first - second, documents))


@CLAIMS.add(
    "C1",
    "HDP clearly beats LDA in mean rank",
    paper="on SQuAD",
    rule="The paired 95% interval lies below 0: against the better of K=20 and 40; and against the best K",
)
@_on_each
def hdp_beats_lda(ranked: pd.DataFrame) -> Finding:
    hdp, rivals = _hdp(ranked), [_lda(ranked, 20, 40), _lda(ranked)]
    gaps = {_name(rival): _gap(hdp, rival) for rival in rivals}
    against = "; ".join(f"minus {name} {gap:+.1f}" for name, gap in gaps.items())
    return f"HDP {hdp['rank'].mean():.1f}; {against}", [gap.high < 0 for gap in gaps.values()]


@CLAIMS.add(
    "C2",
    "LDA is best at K=20 and K=40",
    paper="best at 20 and 40",
    rule="No other K beats K=20 (paired 95% interval); and none beats K=40",
)
@_on_each
def twenty_and_forty_are_best(ranked: pd.DataFrame) -> Finding:
    rival = _best(ranked.query("family == 'LDA' and topics not in (20, 40)"), "another K beside 20 and 40")
    gaps = [_gap(_lda(ranked, count), rival) for count in (20, 40)]
    other = f"the best other is {_name(rival)} at {rival['rank'].mean():.1f}"
    return f"{other}; K=20 {gaps[0]:+.1f}, K=40 {gaps[1]:+.1f}", [gap.low <= 0 for gap in gaps]


@CLAIMS.add(
    "C3",
    "Topic models beat Doc2Vec, with or without clustering",
    paper="topic models ahead",
    rule="The best topic model beats each of the three Doc2Vec variants (paired 95% intervals)",
)
@_on_each
def topics_beat_doc2vec(ranked: pd.DataFrame) -> Finding:
    best = _best(ranked[ranked["family"].isin(["LDA", "HDP", "CTM", "Gaussian LDA"])], "a topic model")
    variants = ranked[ranked["kind"] == "Doc2Vec"].groupby("method", sort=False)
    need(len(variants), "Doc2Vec")
    gaps = {name: _gap(best, rows) for name, rows in variants}
    against = "; ".join(f"minus {name.split(',')[0]} {gap:+.1f}" for name, gap in gaps.items())
    return f"{_name(best)} {best['rank'].mean():.1f}; {against}", [gap.high < 0 for gap in gaps.values()]


@CLAIMS.add(
    "C4",
    "Removing stop words helps; for HDP only slightly",
    paper="as stated, on SQuAD",
    rule="LDA with K=20 gains (paired 95% interval); and HDP gains, but no more than 20%",
)
@_on_each
def stop_words_help(stopped: pd.DataFrame) -> Finding:
    none, general = (stopped[stopped["stop_words"] == name] for name in ("none", "general"))
    lda, hdp = _gap(_lda(general, 20), _lda(none, 20)), _gap(_hdp(general), _hdp(none))
    lda_before, hdp_before = _lda(none, 20)["rank"].mean(), _hdp(none)["rank"].mean()
    text = f"LDA, K=20 {lda:+.1f} from {lda_before:.1f}; HDP {hdp:+.1f} from {hdp_before:.1f}"
    return text, [lda.high < 0, -0.2 <= hdp.value / hdp_before < 0]


@CLAIMS.add(
    "C5",
    "Domain stop words add a small gain for LDA with K=20",
    paper="on a private set",
    rule="The paired 95% interval lies below 0",
)
@_on_each
def domain_words_help(stopped: pd.DataFrame) -> Finding:
    general, domain = (
        _lda(stopped[stopped["stop_words"] == name], 20) for name in ("general", "general + domain")
    )
    gap = _gap(domain, general)
    return f"{gap:+.1f} from {general['rank'].mean():.1f}", [gap.high < 0]


@CLAIMS.add(
    "C6",
    "Low perplexity need not mean interpretable topics",
    paper="stated",
    rule=(
        "The model with the lowest perplexity lacks the highest NPMI; and their rank correlation is above"
        " -0.5"
    ),
)
@_on_each
def perplexity_is_not_coherence(quality: pd.DataFrame) -> Finding:
    table = quality.dropna(subset=["perplexity", "npmi"]).set_index("method")
    need(len(table) > 3, "perplexity")
    lowest, clearest = table["perplexity"].idxmin(), table["npmi"].idxmax()
    correlation = table["perplexity"].corr(table["npmi"], method="spearman")
    text = f"lowest perplexity {lowest}; highest NPMI {clearest}; rank correlation {correlation:+.2f}"
    return text, [lowest != clearest, correlation > -0.5]

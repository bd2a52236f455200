"""Claims C1 to C6, on LDA and its rivals. The first collection decides; the others are reported beside it."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from .claims import Claim, Estimate, Finding, need
from .comparison import Comparison

LDA_20, LDA_40 = "LDA, K=20", "LDA, K=40"


class Evidence(NamedTuple):
    comparison: Comparison
    stop_words: Mapping[str, Mapping[str, np.ndarray]]
    quality: pd.DataFrame

    def gap(self, a: np.ndarray, b: np.ndarray) -> Estimate:
        return Estimate(*self.comparison.difference(a, b))

    def best(self, names: Sequence[str]) -> str:
        return min(names, key=lambda name: self.comparison.ranks[name].mean())

    def family(self, *families: str) -> list[str]:
        return [contender.name for contender in self.comparison.contenders if contender.family in families]


def _on_each(test: Callable[[Evidence], Finding]) -> Callable[[Sequence[Evidence]], Finding]:
    def run(evidence: Sequence[Evidence]) -> Finding:
        need({LDA_20, LDA_40} <= set(evidence[0].comparison.ranks), "LDA with K = 20 and 40")
        findings = [test(one) for one in evidence]
        texts = [
            f"{one.comparison.corpus.name}: {text}" for one, (text, _) in zip(evidence, findings, strict=True)
        ]
        return ". ".join(texts), findings[0][1]

    return run


def _c1(e: Evidence) -> Finding:
    ranks = e.comparison.ranks
    rivals = [e.best([LDA_20, LDA_40]), e.best(e.family("LDA"))]
    gaps = {name: e.gap(ranks["HDP"], ranks[name]) for name in rivals}
    text = f"HDP {ranks['HDP'].mean():.1f}; " + "; ".join(
        f"minus {name} {gap:+.1f}" for name, gap in gaps.items()
    )
    return text, [gaps[name].high < 0 for name in rivals]


def _c2(e: Evidence) -> Finding:
    ranks, others = e.comparison.ranks, [name for name in e.family("LDA") if name not in (LDA_20, LDA_40)]
    need(others, "another K beside 20 and 40")
    rival = e.best(others)
    gaps = [e.gap(ranks[name], ranks[rival]) for name in (LDA_20, LDA_40)]
    return (
        f"the best other is {rival} at {ranks[rival].mean():.1f}; K=20 {gaps[0]:+.1f}, K=40 {gaps[1]:+.1f}",
        [gap.low <= 0 for gap in gaps],
    )


def _c3(e: Evidence) -> Finding:
    ranks, best = e.comparison.ranks, e.best(e.family("LDA", "HDP", "CTM", "Gaussian LDA"))
    gaps = {name: e.gap(ranks[best], ranks[name]) for name in ranks if name.startswith("Doc2Vec")}
    text = f"{best} {ranks[best].mean():.1f}; " + "; ".join(
        f"minus {name.split(',')[0]} {gap:+.1f}" for name, gap in gaps.items()
    )
    return text, [gap.high < 0 for gap in gaps.values()]


def _c4(e: Evidence) -> Finding:
    none, general = e.stop_words["none"], e.stop_words["general"]
    lda, hdp = (e.gap(general[name], none[name]) for name in (LDA_20, "HDP"))
    text = f"{LDA_20} {lda:+.1f} from {none[LDA_20].mean():.1f}; HDP {hdp:+.1f} from {none['HDP'].mean():.1f}"
    return text, [lda.high < 0, -0.2 <= hdp.value / none["HDP"].mean() < 0]


def _c5(e: Evidence) -> Finding:
    general = e.stop_words["general"][LDA_20]
    gap = e.gap(e.stop_words["general + domain"][LDA_20], general)
    return f"{gap:+.1f} from {general.mean():.1f}", [gap.high < 0]


def _c6(e: Evidence) -> Finding:
    table = e.quality.dropna(subset=["perplexity", "npmi"]).set_index("method")
    need(len(table) > 3, "perplexity")
    lowest, clearest = table["perplexity"].idxmin(), table["npmi"].idxmax()
    correlation = table["perplexity"].corr(table["npmi"], method="spearman")
    text = f"lowest perplexity {lowest}; highest NPMI {clearest}; rank correlation {correlation:+.2f}"
    return text, [lowest != clearest, correlation > -0.5]


CLAIMS = [
    Claim(
        "C1",
        "HDP clearly beats LDA in mean rank",
        "on SQuAD",
        "The paired 95% interval lies below 0: against the better of K=20 and 40; and against the best K",
        _on_each(_c1),
    ),
    Claim(
        "C2",
        "LDA is best at K=20 and K=40",
        "best at 20 and 40",
        "No other K beats K=20 (paired 95% interval); and none beats K=40",
        _on_each(_c2),
    ),
    Claim(
        "C3",
        "Topic models beat Doc2Vec, with or without clustering",
        "topic models ahead",
        "The best topic model beats each of the three Doc2Vec variants (paired 95% intervals)",
        _on_each(_c3),
    ),
    Claim(
        "C4",
        "Removing stop words helps; for HDP only slightly",
        "as stated, on SQuAD",
        "LDA with K=20 gains (paired 95% interval); and HDP gains, but no more than 20%",
        _on_each(_c4),
    ),
    Claim(
        "C5",
        "Domain stop words add a small gain for LDA with K=20",
        "on a private set",
        "The paired 95% interval lies below 0",
        _on_each(_c5),
    ),
    Claim(
        "C6",
        "Low perplexity need not mean interpretable topics",
        "stated",
        "The model with the lowest perplexity lacks the highest NPMI; and their rank correlation is above"
        " -0.5",
        _on_each(_c6),
    ),
]

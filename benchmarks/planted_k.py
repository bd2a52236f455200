"""Does the advice find a planted number of topics? The rule was developed on other corpora than these."""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd

import topicstudy as ts
from common import ROOT, STUDY, Rows

sys.path.append(str(ROOT / "tests"))
from planted import planted
from projects import code_cells

GRID = [5, 7, 10, 15, 20, 30, 40, 60, 80, 120]
SEEDS = 3
# True K, documents, tokens in each, Dirichlet parameters of the topics' words and of the documents' topics.
CORPORA = [
    (8, 480, 40, 0.03, 0.15),
    (11, 480, 150, 0.15, 0.3),
    (14, 500, 70, 0.08, 0.1),
    (19, 500, 100, 0.01, 0.25),
    (24, 600, 60, 0.05, 0.08),
    (33, 600, 120, 0.1, 0.06),
    (42, 900, 50, 0.02, 0.04),
    (52, 700, 110, 0.04, 0.05),
    (66, 1000, 80, 0.03, 0.03),
    (80, 1100, 90, 0.015, 0.04),
]


def planted_corpora() -> Iterator[tuple[ts.Corpus, np.ndarray]]:
    for number, (truth, documents, length, overlap, mixing) in enumerate(CORPORA):
        shape = {"documents": documents, "length": length, "words": 2500}
        yield planted(truth, **shape, overlap=overlap, mixing=mixing, seed=100 + number)


def planted_k() -> Rows:
    notebook, rows = {"np": np, "pd": pd, "ts": ts}, []
    for cell in code_cells(1):
        if cell.startswith(("def judge(", "def weigh(")):
            exec(cell, notebook)
    for corpus, truth in planted_corpora():
        sampler = ts.sampler_for(corpus)
        models = STUDY.lda(corpus, [(k, seed) for k in GRID for seed in range(SEEDS)], **sampler)
        training, test = ts.hold_out(corpus)
        held_out = STUDY.lda(training, [(k, 0) for k in GRID], **sampler)
        perplexity = pd.DataFrame({"topics": GRID, "unigram": ts.unigram_perplexity(training, test)})
        perplexity["perplexity"] = [ts.perplexity(model, test) for model in held_out]
        support, _ = notebook["weigh"](notebook["judge"](models, corpus), perplexity)
        low, high = support.loc[support["advised"], "topics"].agg(["min", "max"])
        nearest = min(GRID, key=lambda count: abs(count - len(truth)))
        means = ts.runs.criteria(models).groupby("topics").mean()
        rows.append(
            {
                "true K": len(truth),
                "documents × tokens": f"{len(corpus)} × {corpus.lengths[0]}",
                "advised": f"{low}–{high}",
                "holds it": "yes" if low <= len(truth) <= high or low <= nearest <= high else "no",
                **means[["Griffiths", "Deveaud"]].idxmax(),
                **means[["Cao", "Arun"]].idxmin(),
                "perplexity": GRID[perplexity["perplexity"].argmin()],
            }
        )
    return rows

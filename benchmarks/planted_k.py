"""Does the advice find a planted number of topics? The rule was developed on other corpora than these."""

import sys

from common import ROOT, STUDY, Rows
from topicstudy.studies import advice, topic_count

sys.path.append(str(ROOT / "tests"))
from planted import planted

GRID = [5, 7, 10, 15, 20, 30, 40, 60, 80, 120]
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


def planted_k() -> Rows:
    rows = []
    for number, (truth, documents, length, overlap, mixing) in enumerate(CORPORA):
        corpus, _ = planted(
            truth,
            documents=documents,
            length=length,
            words=2500,
            overlap=overlap,
            mixing=mixing,
            seed=100 + number,
        )
        models = STUDY.lda_grid(corpus, GRID, 3, sweeps=500)
        scores = topic_count.score_topics(models, corpus)
        perplexity = topic_count.held_out_perplexity(STUDY, corpus, GRID, 1, sweeps=500)
        advised = advice.advise(topic_count.judge_topics(corpus, models, scores, scores), perplexity)
        nearest = min(GRID, key=lambda count: abs(count - truth))
        hit = any(advised.low <= count <= advised.high for count in (truth, nearest))
        about = {
            "true K": truth,
            "documents × tokens": f"{documents} × {length}",
            "word overlap": str(overlap),
        }
        picks = advice.favourites(topic_count.other_criteria(models), perplexity, None).to_dict()
        rows.append(
            about | {"advised": f"{advised.low}–{advised.high}", "holds it": "yes" if hit else "no"} | picks
        )
    return rows

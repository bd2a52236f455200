"""Tables that compare methods on the same documents and questions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import digamma

from ..cache import Cache
from ..corpus.corpus import Corpus
from ..corpus.questions import Collection
from ..models.line_up import Fit
from ..parallel import Jobs
from .coherence import coherence
from .intervals import TAIL, Estimate, over_items, ratio
from .ranking import Ranker, places


class Entry(NamedTuple):
    """One run of one method. ``ranker()`` builds its ranker; the other fields become columns."""

    method: str
    kind: str  # topic model, Doc2Vec or yardstick
    family: str
    ranker: Callable[[], Ranker]
    seed: int = 0
    topics: int = 0
    seeded: bool = True  # whether another seed would give other ranks
    drift: float = 0.0  # of HDP's number of topics


def _rank(asked: tuple[Corpus, np.ndarray, int], ranker: Callable[[], Ranker]) -> np.ndarray:
    return places(ranker(), *asked)


def rank_all(
    entries: Sequence[Entry], collection: Collection, *, cache: Cache, jobs: Jobs = None
) -> pd.DataFrame:
    """A row for each entry and question, with the right document, its rank and the places it ties for."""
    asked = (collection.questions.without_texts(), collection.answers, len(collection.corpus))
    rankers = [entry.ranker for entry in entries]
    found = cache.map(_rank, asked, rankers, jobs=jobs, description="Ranking", holds_gil=True)
    questions = {"question": range(len(collection.answers)), "document": collection.answers}
    parts = [
        pd.DataFrame(entry._asdict() | questions | {"ranker": 0, "first": first, "last": last})
        for entry, (first, last) in zip(entries, found, strict=True)
    ]
    table = pd.concat(parts, ignore_index=True).drop(columns="ranker")
    about = {"collection": collection.corpus.name, "documents": len(collection.corpus)}
    return table.assign(rank=(table["first"] + table["last"]) / 2, **about)


def _by_seed(rows: pd.DataFrame) -> np.ndarray:
    """One method's ranks as (seeds, questions), or as (questions,) if it has no seed."""
    table = rows.pivot(index="seed", columns="question", values="rank").to_numpy()
    return table if rows["seeded"].iloc[0] else table[0]


def rank_ratio(own: pd.DataFrame, other: pd.DataFrame | None = None, *, tail: float = TAIL) -> Estimate:
    """One method's mean rank, or its ratio to another's on the same questions."""
    documents, clusters = own["documents"].iloc[0], own.groupby("question")["document"].first()
    compared = [_by_seed(rows) for rows in (own, other) if rows is not None]
    at_chance = max(abs((documents + 1) / 2 / found.mean() - 1) for found in compared)
    mean = partial(over_items, clusters=clusters, step=at_chance)
    if other is None:
        return ratio(compared[0], 1, mean, tail=tail).within(1, documents)
    return ratio(compared[0], compared[1], mean, tail=tail).within(1 / documents, documents)


def recall(rows: pd.DataFrame, opened: float) -> float:
    """The share of questions answered within so many documents, if ties are opened in random order."""
    return ((opened - rows["first"] + 1) / (rows["last"] - rows["first"] + 1)).clip(0, 1).mean()


def mean_ranks(ranked: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """For each group, the mean rank with a 95% interval (none from one seed), median, MRR and recall."""
    table = []
    for group, rows in ranked.groupby(by, sort=False):
        mean, tied = rank_ratio(rows), rows["last"] - rows["first"] + 1
        low, high = (mean.low, mean.high) if mean.is_interval else (np.nan, np.nan)
        table.append(
            dict(zip(by, group, strict=True))
            | {"mean_rank": mean.value, "low": low, "high": high, "median_rank": rows["rank"].median()}
            | {"mrr": ((digamma(rows["last"] + 1) - digamma(rows["first"])) / tied).mean()}
            | {f"recall_at_{k}": recall(rows, k) for k in (1, 5, 10)}
        )
    return pd.DataFrame(table)


def leaders(ranked: pd.DataFrame) -> list[str]:
    """The method with the lowest mean rank in one collection, then those that are not clearly behind it."""
    first, *others = sorted((rows for _, rows in ranked.groupby("method")), key=lambda r: r["rank"].mean())
    gaps = [(rows, rank_ratio(rows, first)) for rows in others]
    close = [rows for rows, gap in gaps if gap.low <= 1 or not gap.is_interval]
    return [rows["method"].iloc[0] for rows in (first, *close)]


def topic_quality(fits: Sequence[Fit], reference: Corpus) -> pd.DataFrame:
    """Each fit's number of topics and mean NPMI."""
    words = pd.Series([fit.model.top_words(10) for fit in fits]).explode()
    npmi = pd.Series(coherence(words, reference), words.index).groupby(level=0).mean()
    table = pd.DataFrame(
        [(fit.method, fit.model.kind, fit.seed, fit.model.topics) for fit in fits],
        columns=["method", "family", "seed", "topics"],
    )
    return table.assign(npmi=npmi)

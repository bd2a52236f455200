"""Tables that compare methods on the same documents and questions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..cache import Cache
from ..corpus.corpus import Corpus
from ..corpus.questions import Collection
from ..models.line_up import Fit
from ..parallel import Jobs
from .coherence import coherence
from .ranking import Ranker, bootstrap_mean, rank_measures, ranks


class Entry(NamedTuple):
    """One run of one method. ``ranker()`` builds its ranker; the other fields become columns."""

    method: str
    kind: str  # topic model, Doc2Vec or yardstick
    family: str
    ranker: Callable[[], Ranker]
    seed: int = 0
    topics: int = 0


def _rank(asked: tuple[Corpus, np.ndarray, int], ranker: Callable[[], Ranker]) -> np.ndarray:
    return ranks(ranker(), *asked)


def rank_all(
    entries: Sequence[Entry], collection: Collection, *, cache: Cache, jobs: Jobs = None
) -> pd.DataFrame:
    """A row for each entry and question, with the right document and its rank."""
    asked = (collection.questions.without_texts(), collection.answers, len(collection.corpus))
    rankers = [entry.ranker for entry in entries]
    found = cache.map(_rank, asked, rankers, jobs=jobs, description="Ranking", holds_gil=True)
    questions = {"question": range(len(collection.answers)), "document": collection.answers}
    parts = [
        pd.DataFrame(entry._asdict() | questions | {"ranker": 0, "rank": own}).drop(columns="ranker")
        for entry, own in zip(entries, found, strict=True)
    ]
    return pd.concat(parts, ignore_index=True).assign(collection=collection.corpus.name)


def by_seed(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """One method's ranks as (seeds, questions), and each question's document."""
    table = rows.pivot(index="seed", columns=["question", "document"], values="rank")
    return table.to_numpy(), table.columns.get_level_values("document").to_numpy()


def mean_ranks(ranked: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """For each group of rows, the mean rank with a 95% interval, the median, MRR and recall."""
    table = []
    for group, rows in ranked.groupby(by, sort=False):
        found, documents = by_seed(rows)
        values = (*group, *bootstrap_mean(found, documents))
        table.append(dict(zip([*by, "mean_rank", "low", "high"], values, strict=True)) | rank_measures(found))
    return pd.DataFrame(table)


def topic_quality(fits: Sequence[Fit], reference: Corpus) -> pd.DataFrame:
    """Each topic model's number of topics and mean NPMI, averaged over seeds."""
    words = pd.Series([fit.model.top_words(10) for fit in fits]).explode()
    npmi = pd.Series(coherence(words, reference), words.index).groupby(level=0).mean()
    table = pd.DataFrame(
        [(fit.method, fit.model.kind, fit.model.topics) for fit in fits],
        columns=["method", "family", "topics"],
    )
    return table.assign(npmi=npmi).groupby(["method", "family"], sort=False, as_index=False).mean()

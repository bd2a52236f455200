"""Tables about many LDA runs on one corpus: their coherence, convergence and agreement."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ..corpus.corpus import Corpus
from ..models.model import TopicModel
from .coherence import coherence, coverage
from .criteria import classic_criteria, diversity
from .matching import REPLICATES, copy_of, largest_source, partners, recurrence


def account(corpus: Corpus) -> pd.DataFrame:
    """What each step of reading left."""
    counts = {f"tokens: {step}": count for step, count in corpus.steps.items()} | {
        "distinct words": len(corpus.vocabulary),
        "documents": len(corpus),
        "works": len(set(corpus.works)),
        "documents left out": len(corpus.dropped),
        "duplicates (kept, and never split across folds)": len(corpus.duplicates),
    }
    return pd.DataFrame(counts.items(), columns=["what", "count"])


def cell(model: TopicModel) -> dict[str, int]:
    """A run's number of topics and its seed."""
    return {"topics": model.topics, "seed": model.settings.get("seed", 0)}


def _by_count(models: Sequence[TopicModel]) -> Iterator[list[TopicModel]]:
    return (list(runs) for _, runs in itertools.groupby(models, key=lambda model: model.topics))


def landmarks(counts: Sequence[int]) -> list[int]:
    """The smallest K, the largest, and the one in the middle of the list."""
    return sorted({counts[0], counts[len(counts) // 2], counts[-1]})


def convergence(models: Sequence[TopicModel]) -> pd.DataFrame:
    """The log-likelihood along the sweeps, for the runs of three values of K."""
    shown = landmarks(sorted({model.topics for model in models}))
    traces = [
        pd.DataFrame(cell(model) | {name: model.details[name] for name in ("sweep", "log_likelihood")})
        for model in models
        if model.topics in shown
    ]
    return pd.concat(traces, ignore_index=True)


def score_topics(models: Sequence[TopicModel], reference: Corpus) -> pd.DataFrame:
    """A row for each topic: the NPMI of its top ten words, and the share of them that the reference has."""
    table = pd.DataFrame(
        cell(model) | {"topic": k, "words": words}
        for model in models
        for k, words in enumerate(model.top_words(10))
    )
    words = table["words"]
    return table.assign(
        npmi=coherence(words, reference), coverage=coverage(words, reference), words=words.str.join(" ")
    )


def criteria(models: Sequence[TopicModel]) -> pd.DataFrame:
    """The measures of Griffiths, Cao, Arun and Deveaud, and topic diversity, for each run."""
    return pd.DataFrame(
        cell(model) | classic_criteria(model) | {"diversity": diversity(model.top_words(10))}
        for model in models
    )


def match_topics(models: Sequence[TopicModel], corpus: Corpus) -> pd.DataFrame:
    """A row for each topic: its size, how it recurs in the other runs of its K, and its main source."""
    parts = []
    for runs in _by_count(models):
        for model, recurs, match in zip(runs, *recurrence(runs), strict=True):
            columns = {
                "topic": range(model.topics),
                "share": model.topic_shares,
                "recurs": recurs,
                "match": match,
                "copy": copy_of(model) >= 0,
                "from_one_document": largest_source(model, np.arange(len(corpus))),
                "from_one_work": largest_source(model, corpus.works),
            }
            parts.append(pd.DataFrame(cell(model) | columns))
    return pd.concat(parts, ignore_index=True)


def two_teams(first: TopicModel, second: TopicModel) -> pd.DataFrame:
    """Each topic of the first model beside its partner in the second, the most alike first."""
    partner, cosine = partners(first, second)
    ours, theirs = ([" ".join(words) for words in model.keywords(6)] for model in (first, second))
    columns = {
        "topic": range(first.topics),
        "keywords": ours,
        "partner": [theirs[k] if k >= 0 else "" for k in partner],
        "cosine": cosine,
        "replicates": cosine >= REPLICATES,
    }
    return pd.DataFrame(columns).sort_values("cosine", ascending=False, ignore_index=True)

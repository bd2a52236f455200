"""Tables that show what the number of LDA topics does to classification, coherence and stability."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfTransformer

from ..corpus.corpus import Corpus
from ..errors import InputError
from ..measures.classification import Folds, classify
from ..measures.coherence import coherence, coverage
from ..measures.criteria import classic_criteria, diversity
from ..measures.matching import MAJORITY, copy_of, largest_source, recurrence
from ..measures.perplexity import hold_out, perplexity, unigram_perplexity
from ..models.model import TopicModel
from ..storage import digest
from .study import Study

MEDIUM, LARGE = 300_000, 1_000_000  # tokens from which the defaults spend less on each
NULL_TOPICS = 200  # at least this many for each K's null distribution


def plan(corpus: Corpus, topic_counts: Sequence[int] | None, seeds: int | None) -> tuple[list[int], int]:
    """The grid as given, or one that suits the corpus's size."""
    tokens = int(corpus.lengths.sum())
    if topic_counts and max(topic_counts) > len(corpus):
        raise InputError(
            f"topic_counts goes up to {max(topic_counts)}, but {corpus.name} has only {len(corpus)}"
            " documents. Ask for fewer topics, or cut long works into parts with chunk_words."
        )
    ladder = [10, 20, 40, 80, 160] if tokens > LARGE else [2, 3, 5, 7, 10, 15, 20, 30, 40, 60, 80, 120]
    most = max(min(len(corpus) / 4, tokens / 400), 5)
    counts = topic_counts or [count for count in ladder if count <= most][-9:] or [2, 3, 5]
    return sorted(set(counts)), seeds or (3 if tokens > MEDIUM else 5)


def sweeps_for(corpus: Corpus, sweeps: int | None) -> int:
    return sweeps or (500 if corpus.lengths.sum() > LARGE else 1000)


def _cell(model: TopicModel) -> dict[str, int]:
    return {"topics": model.topics, "seed": model.settings.get("seed", 0)}


def by_count(models: Sequence[TopicModel]) -> Iterator[list[TopicModel]]:
    return (list(runs) for _, runs in itertools.groupby(models, key=lambda model: model.topics))


def score_topics(models: Sequence[TopicModel], reference: Corpus) -> pd.DataFrame:
    """A row for each topic: the NPMI of its top ten words, and the share of them that the reference has."""
    table = pd.DataFrame(
        [
            _cell(model) | {"topic": k, "words": words}
            for model in models
            for k, words in enumerate(model.top_words(10))
        ]
    )
    words = table["words"]
    return table.assign(
        npmi=coherence(words, reference), coverage=coverage(words, reference), words=words.str.join(" ")
    )


def null_models(study: Study, corpus: Corpus, counts: Sequence[int]) -> list[TopicModel]:
    """Models stopped after one sweep. Seed 0 of each K makes the paper's baseline."""
    return study.lda(
        corpus, [(count, seed) for count in counts for seed in range(-(-NULL_TOPICS // count))], sweeps=1
    )


def baseline(null: pd.DataFrame) -> float:
    return float(null.loc[null["seed"] == 0, "npmi"].mean())


def own_null(null: pd.DataFrame) -> pd.Series:
    """For each K, the NPMI that only one in twenty of its null topics exceeds."""
    return null.groupby("topics")["npmi"].quantile(0.95)


def above_baseline(scores: pd.DataFrame, null: pd.DataFrame) -> pd.DataFrame:
    """For each model, its topics above the pooled baseline, and above 95% of its own K's null topics."""
    flags = scores.assign(
        count=scores["npmi"] > baseline(null),
        above_own_null=scores["npmi"] > scores["topics"].map(own_null(null)),
    )
    table = flags.groupby(["topics", "seed"], as_index=False)[["count", "above_own_null"]].sum()
    return table.assign(percent=100 * table["count"] / table["topics"])


def control_models(
    study: Study, corpus: Corpus, counts: Sequence[int], topics: int, **settings: Any
) -> list[TopicModel]:
    """As many models of a small, a middle and a large K as give ``topics`` topics each."""
    cells = [(count, seed) for count in landmarks(counts) for seed in range(-(-topics // count))]
    return study.lda(corpus, cells, **settings)


def landmarks(counts: Sequence[int]) -> list[int]:
    """The smallest K, the largest, and the one in the middle of the list."""
    return sorted({counts[0], counts[len(counts) // 2], counts[-1]})


def _classify(folds: Folds, features: Any) -> dict[str, Any]:
    return classify(features.doc_topic if isinstance(features, TopicModel) else features, folds)


def classification(study: Study, corpus: Corpus, models: Sequence[TopicModel], folds: Folds) -> pd.DataFrame:
    """A row for each model, then one each for bag-of-words and TF-IDF."""
    rows = [{"features": "topics"} | _cell(model) for model in models]
    rows += [{"features": "bag-of-words"}, {"features": "TF-IDF"}]
    common = [corpus.fingerprint, digest(folds.rows, folds.classes, folds.fold)]
    keys = [[*common, name] for name in [*(model.fingerprint for model in models), "bag-of-words", "TF-IDF"]]
    features = [*models, corpus.counts, TfidfTransformer().fit_transform(corpus.counts)]
    # liblinear has one random generator for the whole process, so threads would disturb each other.
    scores = study.cache.map(
        "svm", keys, _classify, folds, features, jobs=study.jobs, description="SVM", holds_gil=True
    )
    return pd.DataFrame(rows).join(pd.DataFrame(scores))


def held_out_perplexity(
    study: Study, corpus: Corpus, counts: Sequence[int], seeds: int, **settings: Any
) -> pd.DataFrame:
    training, test = hold_out(corpus)
    rows = [
        _cell(model) | {"perplexity": perplexity(model, test)}
        for model in study.lda_grid(training, counts, seeds, **settings)
    ]
    return pd.DataFrame(rows, columns=["topics", "seed", "perplexity"]).assign(
        unigram=unigram_perplexity(training, test)
    )


def other_criteria(models: Sequence[TopicModel]) -> pd.DataFrame:
    return pd.DataFrame(
        [
            _cell(model) | classic_criteria(model) | {"diversity": diversity(model.top_words(10))}
            for model in models
        ]
    )


def convergence(models: Sequence[TopicModel]) -> pd.DataFrame:
    shown = landmarks([runs[0].topics for runs in by_count(models)])
    traces = [
        pd.DataFrame(_cell(model) | {name: model.details[name] for name in ("sweep", "log_likelihood")})
        for model in models
        if model.topics in shown
    ]
    return pd.concat(traces, ignore_index=True)


def judge_topics(
    corpus: Corpus, models: Sequence[TopicModel], scores: pd.DataFrame, null: pd.DataFrame
) -> pd.DataFrame:
    """``scores`` with each topic's size, recurrence and sources, and whether it is dependable.

    Dependable topics recur in at least half of the other runs, repeat no larger topic of their own
    run, and do not take most of their words from a single document. Coherence is shown beside that
    but does not enter, so a corpus that is its own reference cannot mislead the advice.
    """
    parts = []
    for runs in by_count(models):
        for model, recurs, match in zip(runs, *recurrence(runs), strict=True):
            columns = {
                "share": model.topic_shares,
                "recurs": recurs,
                "match": match,
                "copy": copy_of(model) >= 0,
                "from_one_document": largest_source(model, np.arange(len(corpus))),
                "from_one_work": largest_source(model, corpus.works),
            }
            parts.append(pd.DataFrame(columns))
    table = scores.join(pd.concat(parts, ignore_index=True))
    return table.assign(
        above_own_null=table["npmi"] > table["topics"].map(own_null(null)),
        dependable=(table["recurs"] >= MAJORITY) & ~table["copy"] & (table["from_one_document"] <= MAJORITY),
    )


def representative_runs(models: Sequence[TopicModel], judged: pd.DataFrame) -> Mapping[int, TopicModel]:
    """For each K, the run whose topics match those of the other runs best."""
    agreement = judged.groupby(["topics", "seed"])["match"].mean().fillna(0)
    return {
        runs[0].topics: max(runs, key=lambda model: round(agreement[model.topics, model.settings["seed"]], 9))
        for runs in by_count(models)
    }


def chosen_model(
    study: Study, corpus: Corpus, cell: tuple[int, int], seeds: int, reference: Corpus, **settings: Any
) -> tuple[TopicModel, pd.DataFrame]:
    """The model of one (topics, seed), which need not be in the grid, and a row for each of its topics."""
    count, seed = cell
    runs = study.lda(corpus, [(count, other) for other in dict.fromkeys([seed, *range(seeds)])], **settings)
    null = score_topics(null_models(study, corpus, [count]), reference)
    table = (
        judge_topics(corpus, runs, score_topics(runs, reference), null)
        .head(count)
        .assign(name=study.names(runs[0]))
    )
    columns = "topic name words share npmi coverage above_own_null recurs match from_one_work dependable"
    table = table[columns.split()]
    return runs[0], table if len(runs) > 1 else table.drop(columns=["recurs", "match", "dependable"])


def reference_effect(
    study: Study, corpus: Corpus, models: Sequence[TopicModel], outside: pd.DataFrame
) -> pd.DataFrame:
    """The share of topics above the baseline with the outside reference, and with the corpus as its own."""
    null = score_topics(null_models(study, corpus, sorted(outside["topics"].unique())), corpus)
    own = above_baseline(score_topics(models, corpus), null)
    both = pd.concat(
        [outside.assign(reference="outside reference"), own.assign(reference="the corpus itself")]
    )
    return both[["reference", "topics", "seed", "percent"]]

"""What topics are about: their classes, their fate as K grows, and their shares by metadata."""

import itertools
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from ..corpus.corpus import Corpus
from ..corpus.documents import one_spelling
from ..corpus.tables import named_column
from ..measures.matching import MAJORITY, SAME, shared_tokens, similarity
from ..models.model import TopicModel

Namer = Callable[[TopicModel], list[str]]

MISSING = "(missing)"
MOST_GROUPS = 30


def _unnamed(model: TopicModel) -> list[str]:
    return [""] * model.topics


def class_matches(corpus: Corpus, model: TopicModel, names: Namer = _unnamed) -> pd.DataFrame:
    """A topic matches the class that would hold most of it if all classes were equally large."""
    means = pd.DataFrame(model.doc_topic).groupby(np.asarray(corpus.labels)).mean()
    shares = means / means.sum()
    table = pd.DataFrame(
        {
            "topic": range(model.topics),
            "name": names(model),
            "class": shares.idxmax(),
            "class_share": shares.max(),
        }
    )
    return table.assign(
        matches=table["class_share"] > MAJORITY, words=[" ".join(w) for w in model.top_words(10)]
    )


def follow_themes(models: Sequence[TopicModel], names: Namer = _unnamed) -> pd.DataFrame:
    """Each topic of the first model, with its one-to-one match and largest offshoot in every model."""
    first, rows = models[0], []
    origins, labels = first.top_words(10), names(first)
    for model in models:
        cosines, tokens, words = similarity(first, model), shared_tokens(first, model), model.top_words(10)
        themes, matches = linear_sum_assignment(cosines, maximize=True)
        offshoots = tokens * (tokens > MAJORITY * tokens.sum(axis=0))
        offshoots[:, matches] = 0
        for theme, topic in zip(themes, matches, strict=True):
            rows.append(
                {
                    "theme": theme,
                    "name": labels[theme],
                    "topics": model.topics,
                    "topic": topic,
                    "words_kept": len(set(origins[theme]) & set(words[topic])),
                    "words": " ".join(words[topic]),
                    "offshoots": np.count_nonzero(offshoots[theme]),
                    "largest_offshoot": " ".join(words[offshoots[theme].argmax()][:5])
                    if offshoots[theme].any()
                    else "",
                }
            )
    return pd.DataFrame(rows).sort_values(["theme", "topics"], ignore_index=True)


def flow(runs: Mapping[int, TopicModel], names: Namer) -> pd.DataFrame:
    """Three models, each about twice as large as the one before, with every topic's parent and fate.

    A topic persists if it is its parent's closest successor and still the same topic. Otherwise it
    splits off if the parent gave it most of its tokens, and appears if no single topic did.
    """
    start = min(runs, key=lambda count: abs(count - 10))
    counts = sorted(
        {min(runs, key=lambda count: abs(np.log(count / start / factor))) for factor in (1, 2, 4)}
    )
    models = [runs[count] for count in counts]
    parts = [
        pd.DataFrame(
            {"topics": counts[0], "name": names(models[0]), "parent": -1, "cosine": 1.0, "fate": "start"}
        )
    ]
    for before, after in itertools.pairwise(models):
        cosines, tokens, own = (
            similarity(before, after),
            shared_tokens(before, after),
            np.arange(after.topics),
        )
        nearest = cosines.argmax(axis=0)
        persists = (cosines.max(axis=0) >= SAME) & (cosines.argmax(axis=1)[nearest] == own)
        parent = np.where(persists, nearest, tokens.argmax(axis=0))
        fate = np.select(
            [persists, tokens.max(axis=0) > MAJORITY * tokens.sum(axis=0)],
            ["persists", "splits off"],
            "appears",
        )
        columns = {"name": names(after), "parent": parent, "cosine": cosines[parent, own], "fate": fate}
        parts.append(pd.DataFrame({"topics": after.topics} | columns))
    return pd.concat(parts).reset_index(names="topic")


def document_shares(model: TopicModel, corpus: Corpus, by_work: bool = False) -> pd.DataFrame:
    """A row for each document, or for each work with its parts weighted by their length."""
    shares = pd.DataFrame(model.doc_topic, index=pd.Index(model.ids, name="id")).add_prefix("topic ")
    if by_work:
        mass = shares.mul(corpus.lengths, axis=0).groupby(np.array(corpus.works)).sum().rename_axis("work")
        shares = mass.div(mass.sum(axis=1), axis=0)
    return shares.reset_index()


def grouping_columns(corpus: Corpus, wanted: Sequence[str] | None) -> list[str]:
    """The wanted columns; by default the labels, the year and the author, where they form a few groups."""
    if wanted is not None:
        return [named_column(corpus.metadata, name, "group_by", corpus.name) for name in wanted]
    usual = [
        name
        for name in corpus.metadata
        if name == corpus.label or name.lower() in ("year", "author", "party")
    ]
    return [name for name in usual if 2 <= corpus.metadata[name].nunique() <= MOST_GROUPS]


def shares_by(
    column: str, model: TopicModel, corpus: Corpus, names: Namer, rounds: int = 500
) -> pd.DataFrame:
    """Each group's mean topic shares. The 95% intervals resample whole works, so one work alone has none."""
    theta, works, labels, parts = model.doc_topic, np.array(corpus.works), names(model), []
    values = one_spelling(corpus.metadata[column]).astype(object).fillna(MISSING).to_numpy()
    for group in sorted(
        set(values), key=lambda value: (value == MISSING, len(value) * value.isdigit(), value)
    ):
        rows, random = np.flatnonzero(values == group), np.random.default_rng(0)
        work = np.unique(works[rows], return_inverse=True)[1]
        sums, count = (
            sparse.csr_array((np.ones(len(rows)), (work, rows)), (work.max() + 1, len(theta))) @ theta,
            work.max() + 1,
        )
        draws = np.array(
            [np.bincount(random.integers(count, size=count), minlength=count) @ sums for _ in range(rounds)]
        )
        low, high = np.quantile(draws / draws.sum(axis=1, keepdims=True), [0.025, 0.975], axis=0) * (
            1 if count > 1 else np.nan
        )
        about = {
            "group": group,
            "documents": len(rows),
            "works": count,
            "topic": range(model.topics),
            "name": labels,
        }
        parts.append(pd.DataFrame(about | {"share": theta[rows].mean(axis=0), "low": low, "high": high}))
    return pd.concat(parts, ignore_index=True)


def top_documents(model: TopicModel, corpus: Corpus, topic: int, count: int = 5) -> pd.DataFrame:
    shares = model.doc_topic[:, topic]
    best = np.argsort(-shares, kind="stable")[:count]
    return pd.DataFrame(
        [(corpus.ids[d], shares[d], corpus.texts[d][:400]) for d in best], columns=["id", "share", "opening"]
    )

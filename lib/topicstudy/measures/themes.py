"""What topics are about: their classes, their fate as K grows, and their documents."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from ..corpus.corpus import Corpus
from ..models.model import TopicModel
from .matching import MAJORITY, SAME, shared_tokens, similarity

Namer = Callable[[TopicModel], list[str]]

PASSAGE_WORDS = 36
QUOTED_DOCUMENTS = 3  # to look for a passage in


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
    half_way = (1 + 1 / len(means)) / 2  # from a class's own share to the whole topic
    return table.assign(
        matches=table["class_share"] > half_way, words=[" ".join(w) for w in model.top_words(10)]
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


def passages(model: TopicModel, corpus: Corpus) -> pd.DataFrame:
    """For each topic, the stretch of one of its main documents that has most of its keywords."""
    rows, tokens, stretches = model.rows_in(corpus), model.doc_weights.tocsc(), []
    padded_lengths = tokens.sum(axis=1) + PASSAGE_WORDS  # so that a line of three words does not win
    for topic in range(model.topics):
        own = tokens[:, [topic]].toarray().ravel() * (rows >= 0)
        main = np.argsort(-own / padded_lengths, kind="stable")[:QUOTED_DOCUMENTS]
        for row in rows[main[own[main] > 0]]:
            stretches += [(topic, corpus.ids[row], text) for text in _stretches(corpus.texts[row])]
    table, keywords = pd.DataFrame(stretches, columns=["topic", "id", "passage"]), model.keywords(20)
    words = corpus.prepare(table["passage"].tolist()).tokens.as_lists()
    hits = pd.Series(
        [len({*keywords[topic]} & {*own}) for topic, own in zip(table["topic"], words, strict=True)]
    )
    return table.loc[hits.groupby(table["topic"]).idxmax()]


def _stretches(text: str) -> Iterator[str]:
    """Runs of words from the start of each sentence, or from anywhere in a text that has no sentences."""
    words = text.split()
    ends = [n + 1 for n, word in enumerate(words[: -PASSAGE_WORDS // 2]) if word.endswith((".", "!", "?"))]
    for start in [0, *(ends or range(PASSAGE_WORDS, len(words), PASSAGE_WORDS))]:
        yield " ".join(words[start : start + PASSAGE_WORDS]) + " …" * (start + PASSAGE_WORDS < len(words))


def top_documents(model: TopicModel, corpus: Corpus, topic: int, count: int = 5) -> pd.DataFrame:
    """The openings of the documents with most of a topic."""
    shares, rows = model.doc_topic[:, topic], model.rows_in(corpus)
    best = [d for d in np.argsort(-shares, kind="stable") if rows[d] >= 0][:count]
    return pd.DataFrame(
        [(corpus.ids[rows[d]], shares[d], corpus.texts[rows[d]][:400]) for d in best],
        columns=["id", "share", "opening"],
    )

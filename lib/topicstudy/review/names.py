"""What to call each topic in tables and figures. Names pass from one fit to the next; classes never do."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import cosine_similarity

from ..errors import InputError
from ..models.model import TopicModel, load_model
from .agreement import settled
from .pages import by_row
from .returned import Row, check_topics, merge_rows, read_sheet, sheet_files
from .sheets import CODES, model_id

INHERITED = " (inherited)"
CLEARLY_SAME = 0.85  # cosine of the weights, over the words that both models have
LEAST_SHARED = 0.6  # of each topic's weight lies on those words
KEYWORDS, LEAST_KEYWORDS = 10, 0.5  # the share of keywords in common, as one heavy word can carry a cosine


def same_topics(model: TopicModel, earlier: TopicModel) -> np.ndarray:
    """(K, earlier K): the cosine of topics that are clearly the same and each other's best match, else 0."""
    theirs = pd.Index(earlier.vocabulary).get_indexer(model.vocabulary)
    new, old = (
        by_row(model.word_weights)[:, theirs >= 0],
        by_row(earlier.word_weights)[:, theirs[theirs >= 0]],
    )
    same = np.zeros((model.topics, earlier.topics))
    if not new.shape[1]:
        return same
    cosines = cosine_similarity(new, old)
    keywords, earlier_keywords = model.keywords(KEYWORDS), earlier.keywords(KEYWORDS)
    for k, match in enumerate(cosines.argmax(axis=1)):
        mutual = cosines[:, match].argmax() == k
        comparable = min(new[[k]].sum(), old[[match]].sum()) >= LEAST_SHARED
        alike = len(set(keywords[k]) & set(earlier_keywords[match])) >= LEAST_KEYWORDS * len(keywords[k])
        if mutual and comparable and alike and cosines[k, match] >= CLEARLY_SAME:
            same[k, match] = cosines[k, match]
    return same


def _settled_names(folder: Path, models: dict[str, TopicModel], problems: list[str]) -> pd.DataFrame:
    """Adds the kept models that sheets are for to ``models``, and what cannot be used to ``problems``."""
    kept = {path.stem: path for path in folder.glob("models/*.zip")}
    rows: list[Row] = []
    for path in sheet_files(folder):
        own: list[Row] = []
        try:
            own = [row | {"class": ""} for row in read_sheet(path, CODES) if row["model"] in kept | models]
            models |= {key: load_model(kept[key]) for key in {row["model"] for row in own} - models.keys()}
            check_topics(own, list(models.values()))
            merge_rows([*rows, *own], CODES)
            rows += own
        except (InputError, OSError) as error:
            problems.append(str(error))
            # Its coder still counts, or another's lone answer would become a majority.
            rows += [row | {"topic": "0", "name": ""} for row in own]
    return settled(merge_rows(rows, CODES)).query("name != ''")


def names(model: TopicModel, folder: str | Path) -> list[str]:
    """Each topic's settled name; else that of the same topic in an earlier model; else three keywords.

    folder: the study's coding folder. A sheet that cannot be used is reported, and stops nothing.
    """
    models = {model_id(model): model}
    problems: list[str] = []
    named = _settled_names(Path(folder), models, problems)
    if problems:
        print(f"Topic names leave out {len(problems)} of the coding sheets. {problems[0]}", file=sys.stderr)

    chosen = [" ".join(words) for words in model.keywords(3)]
    closest = np.zeros(model.topics)
    for key, rows in named[named["model"] != model_id(model)].groupby("model"):
        same = same_topics(model, models[key])[:, rows["topic"]]
        for k in np.flatnonzero(same.max(axis=1) > closest):
            chosen[k], closest[k] = rows["name"].iloc[same[k].argmax()] + INHERITED, same[k].max()
    for topic, name in named.loc[named["model"] == model_id(model), ["topic", "name"]].to_numpy():
        chosen[topic] = name
    return chosen

"""Which models a study's review covers, and what it knows of them."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..corpus.corpus import Corpus
from ..errors import InputError
from ..models.exchange import read_mallet_state
from ..models.model import TopicModel, load_model
from ..review.hints import hints
from ..review.sheets import AGREED, model_id, model_name, read_sheets
from .study import Study
from .topic_count import null_models, score_topics

CHOSEN_LDA, CHOSEN_BERTOPIC, RUNS = "1-model.zip", "2-model.zip", "1-representative-runs.csv"


def returned_sheets(study: Study) -> pd.DataFrame:
    """The rows in the study's coding folder. Stops if someone has coded where a run would overwrite it."""
    misplaced = read_sheets(study.figures / "review")
    prefilled = (misplaced["coder"] == AGREED) & (misplaced["class"] + misplaced["name"] == "")
    for name in misplaced.loc[~prefilled, "file"].head(1):
        raise InputError(f"{study.figures / 'review' / name} has codes in it. Move it into {study.sheets}.")
    return read_sheets(study.sheets)


def _open(path: Path) -> TopicModel:
    return read_mallet_state(path) if path.suffix == ".gz" else load_model(path)


def models_to_review(
    study: Study,
    corpus: Corpus,
    counts: Sequence[int] | None,
    files: Sequence[str],
    coded: Sequence[str],
    **settings: int,
) -> list[TopicModel]:
    """The named files and values of K, or else the models that the other notebooks chose.

    Each is kept beside the sheets and, once coded, always comes too, so no coder's work is orphaned.
    """
    models = [_open(study.path(name)) for name in files]
    if not counts and not files:
        chosen = [
            load_model(path)
            for name in (CHOSEN_LDA, CHOSEN_BERTOPIC)
            if (path := study.figures / name).exists()
        ]
        models = [model for model in chosen if set(model.vocabulary) <= set(corpus.vocabulary)]
        counts = [] if models else [10, 20]
    seeds = (
        pd.read_csv(study.figures / RUNS).set_index("topics")["seed"]
        if (study.figures / RUNS).exists()
        else {}
    )
    models += study.lda(corpus, [(count, seeds.get(count, 0)) for count in counts or []], **settings)
    kept = {path.stem: path for path in (study.sheets / "models").glob("*.zip")}
    by_id = {model_id(model): model for model in models}
    for name in by_id.keys() - kept.keys():
        by_id[name].save(study.sheets / "models" / f"{name}.zip")
    earlier = sorted({name.lower() for name in coded} & kept.keys() - by_id.keys())
    return [*by_id.values(), *(load_model(kept[name]) for name in earlier)]


def file_stem(model: TopicModel) -> str:
    return f"{model_name(model)}-{model_id(model)}".lower().replace(" k=", "-").replace(" ", "-")


def all_hints(study: Study, models: Sequence[TopicModel], corpus: Corpus, reference: Corpus) -> pd.DataFrame:
    def null(model: TopicModel) -> float:
        return score_topics(null_models(study, corpus, [model.topics]), reference)["npmi"].mean()

    return pd.concat([hints(model, corpus, reference, null(model)) for model in models], ignore_index=True)

"""Which models a study's review covers."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from ..errors import InputError
from ..models.exchange import read_mallet_state
from ..models.model import TopicModel, load_model
from .sheets import AGREED, model_id, model_name, read_sheets


def returned_sheets(sheets: Path, figures: Path) -> pd.DataFrame:
    """The rows in the study's coding folder. Stops if someone has coded where a run would overwrite it."""
    misplaced = read_sheets(figures / "review")
    prefilled = (misplaced["coder"] == AGREED) & (misplaced["class"] + misplaced["name"] == "")
    for name in misplaced.loc[~prefilled, "file"].head(1):
        raise InputError(f"{figures / 'review' / name} has codes in it. Move it into {sheets}.")
    return read_sheets(sheets)


def open_model(path: Path) -> TopicModel:
    """A saved model, or a MALLET state."""
    return read_mallet_state(path) if path.suffix == ".gz" else load_model(path)


def with_coded(models: Sequence[TopicModel], coded: Iterable[str], sheets: Path) -> list[TopicModel]:
    """Keep each model beside the sheets, and add the earlier ones that were coded, so no work is orphaned."""
    kept = {path.stem: path for path in (sheets / "models").glob("*.zip")}
    by_id = {model_id(model): model for model in models}
    for name in by_id.keys() - kept.keys():
        by_id[name].save(sheets / "models" / f"{name}.zip")
    earlier = sorted({name.lower() for name in coded} & kept.keys() - by_id.keys())
    return [*by_id.values(), *(load_model(kept[name]) for name in earlier)]


def file_stem(model: TopicModel) -> str:
    """The name of its viewer and of its sheet."""
    return f"{model_name(model)}-{model_id(model)}".lower().replace(" k=", "-").replace(" ", "-")

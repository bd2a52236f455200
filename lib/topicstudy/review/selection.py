"""Which models a review covers. Each is kept beside the sheets, so that no coder's work is orphaned."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..models.exchange import read_mallet_state
from ..models.model import TopicModel, load_model
from .precision import read_answers
from .returned import read_sheet, read_sheets, sheet_files
from .sheets import AGREED, CHOICES, CODES, model_id


def open_model(path: Path) -> TopicModel:
    """A saved model, or a MALLET state."""
    return read_mallet_state(path) if path.suffix == ".gz" else load_model(path)


def keep_models(models: Sequence[TopicModel], folder: Path) -> list[TopicModel]:
    """Save the models in the coding folder, and return each once."""
    by_id = {model_id(model): model for model in models}
    for key, model in by_id.items():
        if not (folder / "models" / f"{key}.zip").exists():
            model.save(folder / "models" / f"{key}.zip")
    return list(by_id.values())


def earlier_models(folder: Path, current: Sequence[TopicModel]) -> list[TopicModel]:
    """The kept models, besides the current ones, that returned sheets or answers are about."""
    judged = {row["model"] for row in read_sheets(folder)} | set(read_answers(folder)["model"])
    judged -= {model_id(model) for model in current}
    return [load_model(path) for path in sorted(folder.glob("models/*.zip")) if path.stem in judged]


def check_no_work_in(outgoing: Path, folder: Path) -> None:
    """Stop if a sheet was filled in where a run overwrites it, unless the coding folder has a copy."""
    for path in sheet_files(outgoing):
        rows = read_sheet(path, CODES)
        # Version 0.1 wrote the coders' views, which end in a quoted name, into the notes of `agreed`.
        rows = [r for r in rows if r["class"] or r["name"] or r["coder"] != AGREED or r["notes"][-1] != "”"]
        copies = (other.read_bytes() for other in folder.rglob(f"*{path.suffix}"))
        if (rows or read_sheet(path, CHOICES)) and path.read_bytes() not in copies:
            raise InputError(f"{path} has answers in it. Move it into {folder}.")

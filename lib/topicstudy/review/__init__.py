"""Judging topics by reading them: the offline pages, the sheets, and agreement between coders."""

from pathlib import Path

from ..models.model import TopicModel
from . import agreement, hints, selection, sheets, viewer

__all__ = ["agreement", "hints", "names", "selection", "sheets", "viewer"]


def names(model: TopicModel, folder: Path) -> list[str]:
    """Each topic's name: the one that the coders agreed on, or else its top three words."""
    rows = sheets.read_sheets(folder)
    own = rows[rows["model"].str.lower() == sheets.model_id(model)].assign(**{"class": ""})
    agreed = agreement.settled(sheets.check_codes(own, [model], [])).set_index("topic")["name"]
    return [agreed.get(k) or " ".join(words) for k, words in enumerate(model.top_words(3))]

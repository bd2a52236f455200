"""The codebook, the columns of a sheet, and blank sheets for Excel.

Every row carries the format's version, the model's fingerprint and the topic's top words, so a code
cannot attach to the wrong topic, and a sheet can be understood without its model.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import yaml

from ..corpus.files import decode
from ..corpus.headers import simplified
from ..errors import InputError
from ..models.model import TopicModel
from ..storage import replacing

FORMAT_VERSION = 1
SHEET_WORDS = 10
AGREED = "agreed"  # the "coder" whose rows settle a disagreement
COLUMN_WIDTHS = {"topic": 7, "top_words": 60, "name": 26, "notes": 36, "views": 60, "meaning": 100}

Codebook = list[dict[str, str]]


class Layout(NamedTuple):
    """One kind of sheet."""

    owner: str  # the column that says which model or test a row is for
    item: str  # the column that numbers the rows
    answers: list[str]
    required: list[str]
    columns: list[str]


CODES = Layout(
    owner="model",
    item="topic",
    answers=["class", "name", "notes"],
    required=["topic", "top_words", "class", "model", "format"],
    columns=[
        "topic",
        "top_words",
        "class",
        "name",
        "notes",
        "coder",
        "model_name",
        "model",
        "format",
        "shown",
    ],
)
CHOICES = Layout(
    owner="test",
    item="question",
    answers=["choice"],
    required=["question", "choice", "test", "format"],
    columns=["question", "choice", "coder", "test", "format"],
)


def read_codebook(path: str | Path | None = None) -> Codebook:
    """The classes of a YAML file, or else Makkonen's."""
    path = Path(path or Path(__file__).with_name("codebook.yaml"))
    try:
        entries = yaml.load(decode(path.name, path.read_bytes()), yaml.BaseLoader)
        book = [
            {"class": e["class"], "finnish": e.get("finnish", ""), "meaning": e.get("meaning", "")}
            for e in entries
        ]
    except (OSError, yaml.YAMLError, TypeError, KeyError, AttributeError) as error:
        raise InputError(
            f"{path} is not a codebook, a list of entries with class and meaning ({error!r})."
        ) from None
    if len({simplified(entry["class"]) for entry in book}) != len(book) or len(book) < 2:
        raise InputError(f"{path} needs two or more classes, each named once.")
    return book


def model_id(model: TopicModel) -> str:
    """What the column ``model`` holds for this model."""
    return f"m{model.fingerprint}"  # the letter stops Excel from taking it for a number


def model_name(model: TopicModel) -> str:
    """Its kind and size, and enough of its fingerprint to tell it from others."""
    return f"{model.kind} K={model.topics} ({model_id(model)[:7]})"


def file_stem(model: TopicModel) -> str:
    """The name of a model's viewer and sheet. It must not change: Firefox ties stored work to the path."""
    return f"{model.kind}-{model.topics}-{model_id(model)}".lower().replace(" ", "-")


def sheet_words(model: TopicModel) -> list[str]:
    return [" ".join(words) for words in model.top_words(SHEET_WORDS)]


def blank_sheet(model: TopicModel) -> pd.DataFrame:
    """A row for each topic, in the shuffled order in which every coder sees them."""
    about = {"model_name": model_name(model), "model": model_id(model), "format": FORMAT_VERSION}
    sheet = pd.DataFrame({"topic": range(model.topics), "top_words": sheet_words(model)} | about)
    order = np.random.default_rng(int(model.fingerprint, 16)).permutation(model.topics)
    return sheet.reindex(columns=CODES.columns, fill_value="").iloc[order]


def write_workbook(path: Path, sheet: pd.DataFrame, codebook: Codebook) -> None:
    """The sheet with a drop-down of the classes, and the codebook on a second tab."""
    from openpyxl.styles import Alignment, Font
    from openpyxl.worksheet.datavalidation import DataValidation

    tabs = {"Coding": sheet.drop(columns="shown"), "Codebook": pd.DataFrame(codebook)}
    with replacing(path) as temporary, pd.ExcelWriter(temporary, engine="openpyxl") as book:
        for title, table in tabs.items():
            table.replace(r"[\x00-\x08\x0b-\x1f]", " ", regex=True).to_excel(
                book, sheet_name=title, index=False, freeze_panes=(1, 1)
            )
            for cells in book.sheets[title].columns:
                width = COLUMN_WIDTHS.get(cells[0].value, 18)
                book.sheets[title].column_dimensions[cells[0].column_letter].width = width
                cells[0].font = Font(bold=True)
                for cell in cells:
                    cell.alignment = Alignment(wrap_text=True, vertical="top")
                    if cell.data_type != "n":
                        cell.data_type, cell.number_format = "s", "@"  # text, even if it starts with =
        choices = DataValidation(
            "list", f"Codebook!$A$2:$A${len(codebook) + 1}", allow_blank=True, showErrorMessage=True
        )
        choices.add(f"C2:C{len(sheet) + 1}")
        book.sheets["Coding"].add_data_validation(choices)

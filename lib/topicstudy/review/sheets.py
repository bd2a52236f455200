"""Coding sheets: blank ones for Excel, and reading back what coders return.

Every row carries the format's version, the model's fingerprint and the topic's top words, so a code
cannot attach to the wrong topic, and a sheet can be understood without its model.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from ..corpus.files import decode
from ..corpus.tables import TABLES, find_column, read_table, simplified, suffix_of
from ..errors import InputError, suggestion
from ..models.model import TopicModel
from ..storage import replacing

FORMAT_VERSION = 1
COLUMNS = ["topic", "top_words", "class", "name", "notes", "coder", "model_name", "model", "format"]
AGREED = "agreed"  # the "coder" whose rows settle a disagreement

Codebook = list[dict[str, str]]


def read_codebook(path: str | Path | None = None) -> Codebook:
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
    return f"m{model.fingerprint}"  # the letter stops Excel from taking it for a number


def model_name(model: TopicModel) -> str:
    return f"{model.kind} K={model.topics}"


def blank_sheet(model: TopicModel) -> pd.DataFrame:
    """A row for each topic, in the shuffled order in which every coder sees them."""
    about = {"model_name": model_name(model), "model": model_id(model), "format": FORMAT_VERSION}
    sheet = pd.DataFrame(
        {"topic": range(model.topics), "top_words": [" ".join(words) for words in model.top_words(10)]}
        | about
    )
    order = np.random.default_rng(int(model.fingerprint, 16)).permutation(model.topics)
    return sheet.reindex(columns=COLUMNS, fill_value="").iloc[order]


def write_workbook(path: Path, sheet: pd.DataFrame, codebook: Codebook) -> None:
    """The sheet with a drop-down of the classes, and the codebook on a second tab."""
    from openpyxl.styles import Alignment, Font
    from openpyxl.worksheet.datavalidation import DataValidation

    tabs = {
        "Coding": (sheet, (7, 70, 16, 26, 40, 14, 16, 16, 8)),
        "Codebook": (pd.DataFrame(codebook), (16, 18, 100)),
    }
    with replacing(path) as temporary, pd.ExcelWriter(temporary, engine="openpyxl") as book:
        for title, (table, widths) in tabs.items():
            table.replace(r"[\x00-\x08\x0b-\x1f]", " ", regex=True).to_excel(
                book, sheet_name=title, index=False, freeze_panes=(1, 1)
            )
            for cells, width in zip(book.sheets[title].columns, widths, strict=True):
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


def _read_sheet(path: Path) -> pd.DataFrame:
    table = read_table(path.name, path.read_bytes(), heading="top_words")
    found = {name: find_column(table, [name]) for name in COLUMNS}
    if lacking := [name for name in ("topic", "top_words", "class", "model", "format") if not found[name]]:
        raise InputError(f"{path.name} is not a coding sheet: it has no column {', '.join(lacking)}.")
    sheet = pd.DataFrame({name: table[column] if column else "" for name, column in found.items()}).fillna("")
    sheet = sheet.replace(r"^'(?=[=+\-@])", "", regex=True)
    # People write their name once, or name the file after themselves.
    coders = (
        sheet["coder"].mask(sheet["coder"] == "").ffill().bfill().fillna(re.sub(r" \(\d+\)$", "", path.stem))
    )
    sheet = sheet.assign(coder=coders, file=path.name, row=sheet.index)
    return sheet[(sheet[["class", "name", "notes"]] != "").any(axis=1)]


def read_sheets(folder: Path) -> pd.DataFrame:
    """Every coded row of the sheets that lie directly in ``folder``, as written."""
    paths = sorted(
        path for path in folder.glob("*") if suffix_of(path.name) in TABLES and path.name[0] not in ".~"
    )
    return pd.concat(
        [pd.DataFrame(columns=[*COLUMNS, "file", "row"]), *map(_read_sheet, paths)], ignore_index=True
    )


def check_codes(rows: pd.DataFrame, models: Sequence[TopicModel], codebook: Codebook) -> pd.DataFrame:
    """One row for each model, topic and coder, with the codebook's spelling of the class."""
    words = {model_id(model): model.top_words(10) for model in models}
    classes = {
        simplified(entry[key]): entry["class"] for key in ("finnish", "class") for entry in codebook
    } | {"": ""}
    codes: dict[tuple[str, int, str], dict] = {}
    spelling: dict[str, str] = {AGREED: AGREED}
    for row in rows.to_dict("records"):
        place, model = f"{row['file']}, row {row['row']}", row["model"].lower()
        topic = _check_topic(place, row, words.get(model))
        if simplified(row["class"]) not in classes or (row["class"] and not simplified(row["class"])):
            hint = suggestion(row["class"], [entry["class"] for entry in codebook])
            raise InputError(f"{place}: {row['class']!r} is not a class of the codebook. {hint}")
        coder = spelling.setdefault(row["coder"].casefold(), row["coder"])
        code = row | {
            "model": model,
            "topic": topic,
            "coder": coder,
            "class": classes[simplified(row["class"])],
        }
        earlier = codes.setdefault((model, topic, coder), code)
        if any(earlier[key] != code[key] for key in ("class", "name")):
            raise InputError(
                f"{place}: {coder} coded topic {topic} differently in {earlier['file']}, row"
                f" {earlier['row']}. Move the older sheet into a subfolder."
            )
    return pd.DataFrame(list(codes.values()), columns=rows.columns).drop(columns=["format", "row"])


def _check_topic(place: str, row: Mapping[str, str], words: list[list[str]] | None) -> int:
    version, number = (re.sub(r"[.,]0+$", "", row[key]) for key in ("format", "topic"))
    if version != str(FORMAT_VERSION):
        raise InputError(
            f"{place}: format {row['format']!r} is not one that this topicstudy reads ({FORMAT_VERSION})."
        )
    if words is None:
        raise InputError(
            f"{place}: this row is for another model ({row['model_name']}, {row['model']}). "
            "List that model under review_models, or move the sheet into a subfolder."
        )
    if not number.isdecimal() or int(number) >= len(words):
        raise InputError(f"{place}: there is no topic {row['topic']!r}; they run from 0 to {len(words) - 1}.")
    # Letters beyond ASCII are left out of the comparison, since saving as CSV may have damaged them.
    written, true = (
        re.sub(r"[^a-z0-9]", "", text.lower()) for text in (row["top_words"], "".join(words[int(number)]))
    )
    if written != true:
        raise InputError(
            f"{place}: these are not the top words of topic {number}. Was one column sorted without the"
            " others?"
        )
    return int(number)

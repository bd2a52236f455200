"""Reading and checking the files that coders return. page/sheet.js checks an import in the same way."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from ..corpus.headers import simplified
from ..corpus.tables import TABLES, find_column, read_table, suffix_of
from ..corpus.text import normalise
from ..errors import InputError, suggestion
from ..models.model import TopicModel
from .sheets import (
    AGREED,
    CHOICES,
    CODES,
    FORMAT_VERSION,
    Codebook,
    Layout,
    model_id,
    model_name,
    sheet_words,
)

Row = dict[str, str]  # a sheet's cells by column, with the "file" and the "place" in it

# What we or a browser put into a file's name: the model, and the number of a second download.
_NOT_A_NAME = re.compile(r"(core-topics|gaussian-lda|[a-z]+)-\d+-m[0-9a-f]{12}| \(\d+\)$")


def sheet_files(folder: Path) -> list[Path]:
    return sorted(p for p in folder.glob("*") if suffix_of(p.name) in TABLES and p.name[0] not in ".~")


def read_sheet(path: Path, layout: Layout) -> list[Row]:
    """The rows that have an answer, as written; none if the file is a sheet of the other kind."""
    table = read_table(path.name, path.read_bytes(), heading="format")
    if layout != (
        CHOICES if find_column(table, [CHOICES.owner]) and find_column(table, ["choice"]) else CODES
    ):
        return []
    found = {name: find_column(table, [name]) for name in layout.columns}
    if lacking := [name for name in layout.required if not found[name]]:
        raise InputError(
            f"{path.name} is not a coding sheet: it has no column {', '.join(lacking)}. "
            "Move other files into a subfolder."
        )
    sheet = pd.DataFrame({name: table[column] if column else "" for name, column in found.items()}).fillna("")
    sheet = sheet.replace(r"^'(?=[=+\-@])", "", regex=True)
    if len(sheet) > 2 and sheet["coder"].is_unique and sheet[layout.item].is_unique and sheet["coder"].all():
        raise InputError(
            f"{path.name} has another coder on every row. Did the spreadsheet count the name up?"
        )
    # People write their name once, or name the file after themselves.
    from_file = _NOT_A_NAME.sub("", path.stem).strip(" -_") or path.stem.split(" (")[0]
    sheet["coder"] = sheet["coder"].mask(sheet["coder"] == "").ffill().bfill().fillna(from_file)
    sheet[layout.owner] = sheet[layout.owner].str.lower()
    for column in (layout.item, "format"):
        sheet[column] = sheet[column].str.replace(r"[.,]0+$", "", regex=True)
    sheet = sheet.assign(file=path.name, place=[f"{path.name}, row {number}" for number in sheet.index])
    rows = sheet[(sheet[layout.answers] != "").any(axis=1)].to_dict("records")
    for row in rows:
        if row["format"] != str(FORMAT_VERSION):
            raise InputError(
                f"{row['place']}: format {row['format']!r} is not one that this topicstudy reads."
            )
    return rows


def read_sheets(folder: Path, layout: Layout = CODES) -> list[Row]:
    """The answered rows of the sheets that lie directly in ``folder``."""
    return [row for path in sheet_files(folder) for row in read_sheet(path, layout)]


def item_number(row: Row, layout: Layout, numbers: range) -> int:
    written = row[layout.item]
    if not written.isdecimal() or int(written) not in numbers:
        raise InputError(
            f"{row['place']}: there is no {layout.item} {written!r}; "
            f"they run from {numbers[0]} to {numbers[-1]}."
        )
    return int(written)


def merge_rows(rows: Iterable[Row], layout: Layout) -> pd.DataFrame:
    """One row for each item and coder. One sheet may fill a gap in another, but not contradict it."""
    merged: dict[tuple[str, int, str], Row] = {}
    spelling = {AGREED: AGREED}
    for row in rows:
        coder = spelling.setdefault(simplified(row["coder"]) or row["coder"], row["coder"])
        own = merged.setdefault((row[layout.owner], int(row[layout.item]), coder), row | {"coder": coder})
        for field in layout.answers:
            if field == "notes" and row[field] not in own[field]:
                own[field] = row[field] if own[field] in row[field] else f"{own[field]} / {row[field]}"
            elif field != "notes" and own[field] and row[field] not in ("", own[field]):
                raise InputError(
                    f"{row['place']}: {coder} answered {layout.item} {row[layout.item]} differently in"
                    f" {own['place']}. Move the older sheet into a subfolder. If they are two people's,"
                    " write each one's name in the column coder."
                )
            own[field] = own[field] or row[field]
    return pd.DataFrame(list(merged.values()), columns=[*layout.columns, "file"]).astype({layout.item: int})


def check_topics(rows: Iterable[Row], models: Sequence[TopicModel]) -> None:
    words = {model_id(model): list(map(normalise, sheet_words(model))) for model in models}
    spelled = {model: set(map(simplified, lists)) for model, lists in words.items()}
    for row in rows:
        if row["model"] not in words:
            raise InputError(
                f"{row['place']}: this row is for another model ({row['model_name']}, {row['model']}). "
                "List that model under review_models, or move the sheet into a subfolder."
            )
        own = words[row["model"]][item_number(row, CODES, range(len(words[row["model"]])))]
        # Saving as CSV may damage the letters beyond ASCII, so they count only where they spell a topic.
        comparable = simplified if simplified(row["top_words"]) in spelled[row["model"]] else _ascii
        if comparable(row["top_words"]) != comparable(own):
            raise InputError(
                f"{row['place']}: these are not the top words of topic {row['topic']}. "
                "Was one column sorted without the others?"
            )


def _ascii(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


def _class_of(row: Row, classes: Mapping[str, str]) -> str:
    if row["class"] and simplified(row["class"]) not in classes:
        hint = suggestion(row["class"], dict.fromkeys(classes.values()))
        raise InputError(f"{row['place']}: {row['class']!r} is not a class of the codebook. {hint}")
    return classes.get(simplified(row["class"]), "")


def read_codes(folder: Path, models: Sequence[TopicModel], codebook: Codebook) -> pd.DataFrame:
    """One row for each model, topic and coder, with the codebook's spelling of the class."""
    rows = read_sheets(folder)
    check_topics(rows, models)
    classes = {simplified(e[key]): e["class"] for key in ("finnish", "class") for e in codebook if e[key]}
    shown_as = {model_id(model): model_name(model) for model in models}
    checked = [row | {"class": _class_of(row, classes), "model_name": shown_as[row["model"]]} for row in rows]
    return merge_rows(checked, CODES)

"""A file, folder, archive, DataFrame or list as a table with a row for each document."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ..errors import InputError
from .files import is_collection, read_files
from .folders import READABLE, XML, ending, read_texts, wanted_files
from .tables import TABLES, LeftOut, find_column, from_frame, is_delimited, read_table, stacked

type Source = str | Path | pd.DataFrame | Iterable[str] | Iterable[Path] | Iterable[Mapping[str, object]]

MOST_MALLET_LABELS = 2 / 3  # of the lines; in prose, nearly every line's second word differs


class Found(NamedTuple):
    table: pd.DataFrame
    beside: dict[str, pd.DataFrame]  # other tables, by file
    is_table: bool  # and not made from text files


def source_name(source: Source) -> str:
    return Path(source).expanduser().resolve().name if isinstance(source, str | Path) else "table"


def read_source(source: Source, text: str | None, lines: str | None, legacy: str, left_out: LeftOut) -> Found:
    if isinstance(source, str | Path):
        path = Path(source).expanduser()
        return _from_files(read_files(path), path, text, lines, legacy, left_out)
    if isinstance(source, pd.Series):
        source = source.to_frame(text or "text")
    if isinstance(source, pd.DataFrame):
        return Found(from_frame(source, "The table"), {}, True)
    items = list(source) if isinstance(source, Iterable) and not isinstance(source, Mapping) else []
    if not items or any(isinstance(item, list | tuple) for item in items):
        raise InputError(
            "Give a path, a table or a list of texts. For lists of words, use Corpus.from_tokens."
        )
    existing = [item for item in items if isinstance(item, str) and os.path.isfile(item)]
    if isinstance(items[0], Path) or len(existing) >= len(items) / 2:
        paths = [Path(str(item)) for item in items]
        files = {
            (path / name if is_collection(path) else path).as_posix(): data
            for path in paths
            for name, data in read_files(path).items()
        }
        return _from_files(files, paths[0].parent, text, lines, legacy, left_out)
    records = [item if isinstance(item, Mapping) else {"text": item} for item in items]
    return Found(from_frame(pd.DataFrame(records), "The list"), {}, True)


def _from_files(
    files: dict[str, bytes], path: Path, text: str | None, lines: str | None, legacy: str, left_out: LeftOut
) -> Found:
    files, tables = wanted_files(files, left_out), {}
    has_prose = any(ending(name) in READABLE for name in files)
    may_be_tables = lines is None and (text is not None or len(files) == 1)
    for name, data in list(files.items()):
        kind = ending(name)
        is_plain = kind == ".txt" or kind not in READABLE
        if kind in TABLES or (may_be_tables and is_plain and is_delimited(name, data, legacy, text)):
            try:
                tables[name] = read_table(name, files.pop(name), legacy, text, left_out)
            except InputError as error:
                if not (has_prose and kind == ".json"):  # beside texts, JSON is mostly some tool's settings
                    raise
                left_out.append((name, str(error)))

    with_texts = [name for name, table in tables.items() if text and find_column(table, [text])]
    if with_texts:
        left_out += [(name, f"not a table with the column {text!r}") for name in files]
    elif records := read_texts(files, legacy, path, left_out):
        table = pd.DataFrame(records, dtype="str")
        if lines or not (is_collection(path) or len(table) > 1 or ending(path.name) in XML):
            table = _from_lines(table, lines)
        folders = table.pop("file").str.extract(r"([^/]+)/[^/]+$")[0]
        if folders.nunique() > 1 and not {"label", "sitting"} & set(table):
            table.insert(0, "label", folders)
        return Found(table, _stacked_alike(tables), False)
    if not tables:
        causes = [f"{name}: {reason}" for name, reason in left_out[-1:]] or ["it holds no files"]
        raise InputError(f"No text can be read from {path.name} ({causes[0].rstrip('.')}).")
    with_texts = with_texts or [name for name in tables if "metadata" not in name.lower()] or list(tables)
    return Found(stacked({name: tables.pop(name) for name in with_texts}), _stacked_alike(tables), True)


def read_metadata(
    source: str | Path | pd.DataFrame, legacy: str, left_out: LeftOut
) -> dict[str, pd.DataFrame]:
    if isinstance(source, pd.DataFrame):
        return {"The metadata": from_frame(source, "The metadata")}
    files = read_files(Path(source).expanduser())
    return _stacked_alike({name: read_table(name, files[name], legacy, None, left_out) for name in files})


def _stacked_alike(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Tables with the same columns as one."""
    groups: dict[tuple[str, ...], dict[str, pd.DataFrame]] = {}
    for name, table in tables.items():
        groups.setdefault(tuple(table), {})[name] = table
    return {min(group) + " (with others)" * (len(group) > 1): stacked(group) for group in groups.values()}


def _from_lines(files: pd.DataFrame, lines: str | None) -> pd.DataFrame:
    """Each file as one work, a document on each line, or MALLET's ``id label text``."""
    if lines == "whole":
        return files
    if files["file"].map(ending).isin(XML).any():
        raise InputError("lines applies to text files, not to TEI. Leave lines unset.")
    rows = files.assign(text=files["text"].str.split("\n")).explode("text")
    rows["line"] = (rows.groupby(level=0).cumcount() + 1).astype("str")
    rows["text"] = rows["text"].astype("str").str.strip()
    rows = rows[rows["text"] != ""].reset_index(drop=True)
    if rows.empty:
        return files
    if lines == "documents":
        ids = rows["line"] if len(files) == 1 else rows["file"] + ":" + rows["line"]
        return rows[["file", "text"]].assign(id=ids)
    by_tabs, by_spaces = r"^([^\t]+)\t([^\t]*)\t?(.*)", r"^([^\s,]+)[\s,]+([^\s,]+)[\s,]*(.*)"
    fields = rows["text"].str.extract(by_tabs if rows["text"].str.contains("\t").all() else by_spaces)
    fields = fields.set_axis(["id", "label", "text"], axis=1).assign(file=rows["file"])
    has_ids = fields["id"].str.contains(r"\d|[/_]").all() and fields["id"].is_unique
    if lines is None and not (has_ids and fields["label"].nunique() <= len(rows) * MOST_MALLET_LABELS):
        return files
    for row in rows[fields["id"].isna()].itertuples():
        raise InputError(f"{row.file}, line {row.line}: expected 'id label text'.")
    return fields if fields["label"].nunique() > 1 else fields.drop(columns="label")

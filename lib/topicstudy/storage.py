"""Atomic writes, and the pickle-free bundle that holds cache entries and saved models.

A bundle is a zip file with one member per part: arrays as .npy, tables as .parquet, the rest as .json.
"""

import hashlib
import io
import json
import os
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that takes the place of ``path`` only if the block succeeds."""
    path = path.expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield temporary
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")


def keep_out_of_git(folder: Path) -> None:
    """Make a folder that git ignores, whatever the project's own rules are. It will hold the user's texts."""
    if not (folder / ".gitignore").exists():
        write_text(folder / ".gitignore", "*\n")


def as_plain_text(value: Any) -> Any:
    """Stop a spreadsheet from reading a cell as a formula."""
    return (
        f"'{value}"
        if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
        else value
    )


def write_csv(path: Path, table: pd.DataFrame) -> None:
    """Write a table that Excel opens with its umlauts intact and without running anything."""
    safe = table.rename(columns=as_plain_text)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map(as_plain_text)
    text = safe.to_csv(index=False, float_format="%.6g", lineterminator="\n")
    write_text(path, text if text.isascii() else "\ufeff" + text)


def _plain(value: np.generic | np.ndarray) -> object:
    """NumPy's numbers as Python's, for JSON."""
    return value.tolist()


def write_bundle(path: Path, parts: Mapping[str, Any]) -> None:
    with (
        replacing(path) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle,
    ):
        for name, part in parts.items():
            if isinstance(part, np.ndarray):
                # Fractions hardly shrink and take long to try, so they are stored as they are.
                entry = zipfile.ZipInfo(f"{name}.npy") if part.dtype.kind == "f" else f"{name}.npy"
                with bundle.open(entry, "w", force_zip64=True) as member:
                    np.save(member, part, allow_pickle=False)
            elif isinstance(part, pd.DataFrame):
                bundle.writestr(f"{name}.parquet", part.to_parquet(), zipfile.ZIP_STORED)
            else:
                bundle.writestr(f"{name}.json", json.dumps(part, ensure_ascii=False, default=_plain))


def read_bundle(path: Path) -> dict[str, Any]:
    """Read every part. Zip checksums turn any damage into an error."""
    readers: dict[str, Any] = {".npy": np.load, ".parquet": pd.read_parquet, ".json": json.load}
    with zipfile.ZipFile(path.expanduser()) as bundle:
        return {
            Path(name).stem: readers[Path(name).suffix](io.BytesIO(bundle.read(name)))
            for name in bundle.namelist()
        }


def digest(*parts: Any) -> str:
    """A hash of arrays and JSON-like values."""
    sha = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray) and part.dtype != object:
            sha.update(f"{part.dtype}{part.shape}".encode() + part.tobytes())
        else:
            sha.update(json.dumps(part, sort_keys=True, default=_plain).encode() + b"\0")
    return sha.hexdigest()


def file_stamp(path: Path) -> tuple[str, int, float]:
    """Stands in for the hash of a file that is too large to read on every run."""
    return path.name, path.stat().st_size, path.stat().st_mtime

"""The files under a path, as bytes. Archives are read in memory, so they cannot reach outside themselves."""

import re
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from bs4 import UnicodeDammit

from ..errors import InputError

MAX_BYTES = 2 * 1024**3
MAX_FILES = 1_000_000
ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")

_CLUTTER = re.compile(r"(^|/)(\.[^./]|__MACOSX/|~\$|thumbs\.db$|desktop\.ini$)", re.IGNORECASE)
_CODE_PAGES = {
    "windows-1250": "cs hbs hu pl ro sk sl sq",
    "windows-1251": "bg mk ru uk",
    "windows-1253": "el",
    "windows-1254": "tr",
    "windows-1257": "et lt lv",
}


def legacy_encoding(language: str) -> str:
    """What Windows saves this language's texts in, when not as Unicode."""
    return next((page for page, codes in _CODE_PAGES.items() if language in codes.split()), "windows-1252")


def decode(name: str, data: bytes, legacy: str = "windows-1252") -> str:
    text = UnicodeDammit(data, user_encodings=["utf-8", legacy, "latin-1"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(
            f"{name} is not plain text, or is UTF-16 without a byte-order mark. Save it as UTF-8."
        )
    return text.lstrip("\ufeff")


def is_collection(path: Path) -> bool:
    return path.is_dir() or path.name.lower().endswith(ARCHIVES)


def _members(path: Path) -> Iterator[tuple[str, int, Callable[[], IO[bytes] | Any]]]:
    if path.is_dir():
        for file in filter(Path.is_file, path.rglob("*")):
            yield file.relative_to(path).as_posix(), file.stat().st_size, partial(file.open, "rb")
    elif not is_collection(path):
        yield path.name.lstrip("."), path.stat().st_size, partial(path.open, "rb")
    elif path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    yield entry.filename.replace("\\", "/"), entry.file_size, partial(zipped.open, entry)
    else:
        with tarfile.open(path) as tar:
            for member in tar:
                if member.isfile():
                    yield member.name, member.size, partial(tar.extractfile, member)


def read_files(path: Path, within: str = "") -> dict[str, bytes]:
    """Every file by its relative name, sorted; only names that contain ``within``."""
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    found: dict[str, bytes] = {}
    size = 0
    try:
        for name, length, opened in _members(path):
            size += length
            if size > MAX_BYTES or len(found) >= MAX_FILES:
                raise InputError(f"{path} holds more than the limit of 2 GB or {MAX_FILES:,} files.")
            if within in name and not _CLUTTER.search(name):
                with opened() as file:
                    found[unicodedata.normalize("NFC", str(PurePosixPath(name)))] = file.read()
    except (OSError, EOFError, RuntimeError, tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {str(error).splitlines()[0]}") from None
    return dict(sorted(found.items()))

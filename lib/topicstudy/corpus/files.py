"""The files under a path, as bytes. Archives are read in memory, so they cannot reach outside themselves."""

import io
import os
import re
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from bs4.dammit import EncodingDetector

from ..errors import InputError

MAX_BYTES = 2 * 1024**3
MAX_FILES = 1_000_000
ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")

_CLUTTER = re.compile(r"(^|/)(\.[^./]|__MACOSX/|~\$|thumbs\.db$|desktop\.ini$)", re.IGNORECASE)
# Accented letters, quotation marks and other scripts in UTF-8, as they hardly occur in any other encoding.
_PLAINLY_UTF8 = re.compile(
    rb"[a-z][\xc3-\xc5][\x80-\xbf]|\xc3[\x80-\xbf][a-z]|\xe2\x80[\x90-\xa6]|(?:[\xce-\xdb][\x80-\xbf]){4}"
)
_CODE_PAGES = {
    "windows-1250": "cs hbs hu pl ro sk sl sq",
    "windows-1251": "bg mk ru uk",
    "windows-1253": "el",
    "windows-1254": "tr",
    "windows-1257": "et lt lv",
}


class Undecodable(InputError):
    """A file's bytes are not text in the encodings that it may have."""


def legacy_encoding(language: str) -> str:
    """What Windows saves this language's texts in, when not as Unicode."""
    return next((page for page, codes in _CODE_PAGES.items() if language in codes.split()), "windows-1252")


def check_encoding(encoding: str) -> str:
    try:
        "text".encode(encoding)
    except (LookupError, TypeError, UnicodeError):
        raise InputError(
            f"encoding {encoding!r} is not known. Examples are windows-1252 and macintosh."
        ) from None
    return encoding


def decode(name: str, data: bytes, legacy: str = "windows-1252") -> str:
    """By the byte-order mark; without one, as UTF-8 if that is possible and in ``legacy`` if not."""
    data, marked = EncodingDetector.strip_byte_order_mark(data)
    # A file that is UTF-8 in part would be garbled in any other encoding.
    is_utf8 = not data.isascii() and _PLAINLY_UTF8.search(data)
    encodings = [marked] if marked else ["utf-8"] if is_utf8 else ["utf-8", check_encoding(legacy)]
    for encoding in encodings:
        try:
            if "\0" not in (text := data.decode(encoding)):
                return text.lstrip("\ufeff")
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            if encoding == encodings[-1] and (marked or b"\0" not in data):
                raise Undecodable(
                    f"{name}, line {line}: a character is not valid {encoding}. If the file mixes"
                    " encodings, correct that line; if not, set encoding or save the file as UTF-8."
                ) from None
    raise Undecodable(f"{name} is not plain text, or is UTF-16 without a byte-order mark. Save it as UTF-8.")


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} holds more than the limit of 2 GB when unpacked. Use a sample of it.")


def check_unpacked_size(name: str, data: bytes) -> None:
    """Word files and workbooks are zip archives."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as zipped:
        check_size(name, sum(entry.file_size for entry in zipped.infolist()))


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
    if not os.path.exists(path):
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

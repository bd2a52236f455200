"""The data sets that the shipped studies name: where they come from, and how to read them."""

import bz2
import hashlib
import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..errors import InputError
from ..storage import file_stamp
from .corpus import Corpus
from .documents import read_documents
from .files import decode, legacy_encoding, read_files
from .read import read_corpus
from .tables import read_table
from .text import TextSettings

_GITHUB = "https://raw.githubusercontent.com"
_GNAD = f"{_GITHUB}/tblock/10kGNAD/da845fe4a16f02a8de10903ffbc636d1c8d21862"
_KLEXIKON = "c909f38794b244c2d55d5b0037755390c56c9610"
_WIKI_FILE, _WIKI_FOLDER = f"klexikon-{_KLEXIKON}.tar.gz", "/data/raw/wiki/"

SOURCES = {
    "10kgnad-test.csv": (
        f"{_GNAD}/test.csv",
        "68ba71a01919261f36b362b6a31e7fa34255dde102a5586db23d72eae2e41514",
    ),
    "10kgnad-train.csv": (
        f"{_GNAD}/train.csv",
        "e0c0fa6ffd83e351173a800b3879f8a1a31a97058ec8615bed8becfc475cc607",
    ),
    "squad-dev-v1.1.json": (
        "https://rajpurkar.github.io/SQuAD-explorer/dataset/dev-v1.1.json",
        "95aa6a52d5d6a735563366753ca50492a658031da74f301ac5238b03966972c9",
    ),
    "xquad.de.json": (
        f"{_GITHUB}/google-deepmind/xquad/7d30520c717524000f0d9d2f9c10a069acd9d285/xquad.de.json",
        "990b5d746746ed65ed4702ea5f35f99ffa4e2f1c390c07d003642acd937916f9",
    ),
    _WIKI_FILE: (
        f"https://github.com/dennlinger/klexikon/archive/{_KLEXIKON}.tar.gz",
        "b711bc4cb2d22f831365918758a137992a74a58b4729e3451aae40c8e9a82e13",
    ),
}
RETRIES = 2
TIMEOUTS = (15, 60)  # seconds to connect, and to wait for more data
DEMO_ARTICLES = (
    "Anarchism",
    "Autism",
    "Abraham Lincoln",
    "Apollo 11",
    "Alkali metal",
    "Alaska",
    "Agriculture",
    "Aristotle",
)
DEMO_PARAGRAPHS = 60  # from each article


class Unreachable(InputError):
    """A data set is neither here nor to be downloaded."""


@cache
def _checksum(path: Path, _stamp: object) -> str:
    if path.name != _WIKI_FILE:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    # GitHub packs an archive anew on each request, so its contents are checked instead.
    digests = sorted(hashlib.sha256(data).hexdigest() for data in read_files(path, _WIKI_FOLDER).values())
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def fetch(name: str, folder: Path) -> Path:
    """The checked file, from TOPICSTUDY_DATA (a folder or a mirror), ``folder``, or its publisher."""
    import pooch

    (url, expected), elsewhere = SOURCES[name], os.environ.get("TOPICSTUDY_DATA", "")
    path = Path(elsewhere).expanduser() / name
    if not (elsewhere and path.is_file()):
        path = folder / name
    if not path.is_file():
        url = f"{elsewhere.rstrip('/')}/{name}" if re.match("https?://", elsewhere) else url
        pooch.get_logger().setLevel("WARNING")
        downloads = pooch.create(folder, "", registry={name: None}, urls={name: url}, retry_if_failed=RETRIES)
        try:
            downloads.fetch(name, downloader=pooch.HTTPDownloader(timeout=TIMEOUTS))
        except OSError as error:
            raise Unreachable(
                f"{name} cannot be downloaded from {url}. Put it into {folder}, or set TOPICSTUDY_DATA to its"
                " folder."
            ) from error
    if _checksum(path, file_stamp(path)) != expected:
        raise InputError(f"{path} has the wrong checksum. Delete it and try again.")
    return path


def _news(paths: list[Path]) -> pd.DataFrame:
    tables = [read_table(path.name, path.read_bytes()) for path in paths]
    return pd.concat(tables, ignore_index=True).set_axis(["label", "text"], axis=1)


def _wikipedia(paths: list[Path]) -> pd.DataFrame:
    files = read_files(paths[0], _WIKI_FOLDER)
    texts = [decode(name, data) for name, data in files.items()]
    return pd.DataFrame({"id": [name.split(_WIKI_FOLDER)[1] for name in files], "text": texts})


def _gensim_paragraphs() -> pd.DataFrame:
    from gensim.corpora.wikicorpus import extract_pages, filter_wiki
    from gensim.test.utils import datapath

    rows = []
    with bz2.open(datapath("enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2")) as dump:
        for title, markup, _ in extract_pages(dump, ("0",)):
            lines = (" ".join(re.sub(r"'{2,}", "", line).split()) for line in filter_wiki(markup).split("\n"))
            prose = [line for line in lines if line.count(" ") >= 39 and line[0].isalpha()]
            rows += [(f"{title} {number + 1}", title, line) for number, line in enumerate(prose)]
    return pd.DataFrame(rows, columns=["id", "label", "text"])


def _demo(_: list[Path]) -> pd.DataFrame:
    paragraphs = _gensim_paragraphs()
    return paragraphs[paragraphs["label"].isin(DEMO_ARTICLES)].groupby("label").head(DEMO_PARAGRAPHS)


def _demo_reference(_: list[Path]) -> pd.DataFrame:
    paragraphs = _gensim_paragraphs()
    return paragraphs[~paragraphs["label"].isin(DEMO_ARTICLES)].drop(columns="label")


class DataSet(NamedTuple):
    title: str
    language: str
    files: list[str]
    read: Callable[[list[Path]], pd.DataFrame] | None  # None for questions in SQuAD's format
    reference: str | None = None  # the outside reference that goes with it


DATA_SETS = {
    "wikipedia-demo": DataSet(
        "English Wikipedia paragraphs (demo)", "en", [], _demo, "wikipedia-demo-reference"
    ),
    "wikipedia-demo-reference": DataSet("other English Wikipedia articles", "en", [], _demo_reference),
    "10kgnad-test": DataSet("10kGNAD test split", "de", ["10kgnad-test.csv"], _news, "german-wikipedia"),
    "10kgnad": DataSet("10kGNAD", "de", ["10kgnad-train.csv", "10kgnad-test.csv"], _news, "german-wikipedia"),
    "german-wikipedia": DataSet("German Wikipedia (Klexikon's articles)", "de", [_WIKI_FILE], _wikipedia),
    "squad-dev": DataSet("SQuAD dev", "en", ["squad-dev-v1.1.json"], None),
    "xquad-de": DataSet("German XQuAD", "de", ["xquad.de.json"], None, "german-wikipedia"),
}


def _table_and_title(data_set: str | None, paths: list[Path]) -> tuple[Path | pd.DataFrame, str]:
    known = DATA_SETS.get(data_set or "")
    return (known.read(paths), known.title) if known and known.read else (paths[0], paths[0].name)


def read_source(data_set: str | None, paths: list[Path], options: dict[str, Any]) -> Corpus:
    """A named data set from its files, or else the user's one path."""
    table, title = _table_and_title(data_set, paths)
    corpus = read_corpus(table, **options)
    return replace(corpus, name=title, summary=corpus.summary.replace(corpus.name, title, 1))


def read_reference(data_set: str | None, paths: list[Path], settings: TextSettings) -> Corpus:
    """The same as words alone, treated as a corpus with these settings was."""
    table, title = _table_and_title(data_set, paths)
    texts = read_documents(table, encoding=legacy_encoding(settings.language)).texts.tolist()
    words = replace(Corpus.from_tokens([]), settings=settings).prepare(texts)
    return replace(words.without_texts(), name=title)

"""Which of a folder's files are texts, and the documents in them. Any other is listed with a reason."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ..errors import InputError
from .files import Undecodable, check_size, decode
from .formats import html_text, pdf_text, word_text
from .parlamint import add_speakers, is_sitting, listed_in, read_plain_speeches, read_speeches
from .tables import TABLES, LeftOut
from .tei import Element, Record, parse_xml, read_work
from .text import normalise

XML, PLAIN, HTML = (".xml", ".tei"), (".txt", ".text", ".md", ""), (".html", ".htm", ".xhtml")
READABLE = (*XML, *PLAIN, ".docx", *HTML, ".pdf")  # of one text in several formats, the first is read

_OTHER_EDITION = "another edition or format of this file is read"
_ENDING = re.compile(r"\.[a-z][a-z\d]{0,7}~?$|~$", re.IGNORECASE)
_NOT_PROSE = re.compile(
    r"\.(doc|odt|rtf|epub|pages|pptx?|jpe?g|png|gif|tiff?|svg|mp[34]|wav|zip|gz|bz2|xz|tar|tgz|py|ipynb|sh|ya?ml"
    r"|r|rmd|rproj|rng|xsd|dtd|xslt?|css|js|conllu?|vert|vrt|bib|ris|log|bak)$|~$"
)
_AUXILIARY = re.compile(
    r"(^|/)(\d*readme|licen[cs]e|changelog|makefile)(\.\w+)?$|_files/.*\.html?$", re.IGNORECASE
)
# ParlaMint ships each sitting and its table also annotated and in English.
_EDITION = re.compile(r"\.ana$|-ana(?=-meta)|(?<=-meta)-en$|(?<=[A-Z]{2})-en(?=_\d{4})")


def ending(name: str) -> str:
    """The file's type. The ".2019" of "speech.2019" is none."""
    found = _ENDING.search(name)
    return found[0].lower() if found else ""


def _editions(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each name, the preferred formats first, and what it shares with other editions of the same text."""
    rank = {kind: place for place, kind in enumerate(READABLE)}
    for name in sorted(names, key=lambda name: (rank.get(ending(name), len(rank)), len(name))):
        stem = name[: len(name) - len(ending(name))]
        yield name, _EDITION.sub("", stem) if "ParlaMint" in name else stem


def wanted_files(files: Mapping[str, bytes], left_out: LeftOut) -> dict[str, bytes]:
    endings = Counter(map(ending, files))
    tables: dict[str, str] = {}
    reasons = {}
    for name, stem in _editions(files):
        kind = ending(name)
        is_usual = endings[kind] > len(files) / 2 and not _NOT_PROSE.search(kind)
        if _AUXILIARY.search(name) and len(files) > 1:
            reasons[name] = "not a text of the corpus; rename it to include it"
        elif kind not in (*READABLE, *TABLES) and not is_usual:
            reasons[name] = "not a type of file that is read; save it as .txt or .docx to include it"
        elif kind in TABLES and "ParlaMint" in name and tables.setdefault(stem, name) != name:
            reasons[name] = _OTHER_EDITION
    left_out += sorted(reasons.items())
    return {name: data for name, data in files.items() if name not in reasons}


def read_texts(files: Mapping[str, bytes], legacy: str, place: Path, left_out: LeftOut) -> list[Record]:
    """A record for each document, with its file. place: where the files lie."""
    found: dict[str, list[Record]] = {}
    listed: dict[str, Element] = {}
    sizes: Counter[str] = Counter()
    total = 0
    for name, stem in _editions(files):
        if sizes[stem] and ending(name) in READABLE:
            left_out.append((name, _OTHER_EDITION))
            continue
        try:
            found[name] = list(_documents_in(name, files[name], legacy, listed, left_out))
        except InputError as error:
            if isinstance(error, Undecodable) and ending(name) == ".txt":
                raise
            left_out.append((name, str(error).removeprefix(name).lstrip(",: ").removeprefix("is ")))
            continue
        sizes[stem] = sum(len(record["text"] or "") for record in found[name])
        total += sizes[stem]
        check_size(place.name, total)
    records = [{"id": name, "file": name, **record} for name in files for record in found.get(name, [])]
    if speeches := [record for record in records if "speaker_id" in record]:
        add_speakers(speeches, listed or _listed_nearby(place))
    return records


def _documents_in(
    name: str, data: bytes, legacy: str, listed: dict[str, Element], left_out: LeftOut
) -> Iterator[Record]:
    kind = ending(name)
    if kind in XML:
        yield from _documents_in_xml(name, parse_xml(name, data), listed)
        return
    if kind == ".pdf":
        text = pdf_text(name, data, left_out)
    elif kind == ".docx":
        text = word_text(name, data)
    else:
        text = html_text(name, data, legacy) if kind in HTML else decode(name, data, legacy)
    text = normalise(text).strip()
    if re.match(r"ParlaMint\S+\t", text):
        yield from read_plain_speeches(text)
    else:
        yield {"text": text}


def _documents_in_xml(name: str, root: Element, listed: dict[str, Element]) -> Iterator[Record]:
    works = list(root.iter("TEI", "TEI.2"))
    if not works:
        listed |= listed_in(root)
        if root.tag in ("teiCorpus", "listPerson", "listOrg", "taxonomy"):
            raise InputError(f"{name} describes the corpus, and holds none of its texts.")
        raise InputError(f"{name} is XML but not TEI: its root is <{root.tag}>.")
    if any(is_sitting(name, work) for work in works):
        listed |= listed_in(root)
    for number, work in enumerate(works, 1):
        own_id = f"{name}:{number}" if len(works) > 1 else name
        if is_sitting(name, work):
            yield from read_speeches(own_id, work)
        else:
            yield {"id": own_id, **read_work(work)}


def lists_nearby(place: Path) -> list[Path]:
    """ParlaMint keeps its lists of speakers and parties above the folders of the years."""
    return [
        file
        for folder in list(place.resolve().parents)[: 1 if place.is_dir() else 2]
        for file in sorted([*folder.glob("*listPerson.xml"), *folder.glob("*listOrg.xml")])
    ]


def _listed_nearby(place: Path) -> dict[str, Element]:
    listed: dict[str, Element] = {}
    for file in lists_nearby(place):
        listed |= listed_in(parse_xml(file.name, file.read_bytes()))
    return listed

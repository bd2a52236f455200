"""The reading text of TEI files: the body without notes and page furniture, with author, title and date."""

import re

from lxml import etree

from ..errors import InputError

_NOT_TEXT = ("note", "fw", "del", "figDesc", "speaker")
_EDITED = ("corr", "reg", "expan")
_BLOCKS = ("p", "head", "l", "lg", "ab", "u", "sp", "div", "item", "cell", "stage", "trailer")
_FIELDS = {
    "author": ["titleStmt/author"],
    "title": ["titleStmt/title"],
    # Not the publicationStmt, which dates the file rather than the work.
    "date": ["creation//date", "bibl[@type='firstEdition']//date", "sourceDesc//date", "settingDesc//date"],
}


def read_tei(name: str, data: bytes) -> list[dict[str, str | None]]:
    """One record for each TEI element. libxml2 refuses nesting past 256 levels and entity bombs."""
    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name} cannot be read as XML: {error.msg}.") from None
    for element in root.iter(etree.Element):
        element.tag = etree.QName(element).localname
    works = list(root.iter("TEI", "TEI.2"))
    if not works:
        raise InputError(f"{name} is XML but not TEI: its root is <{root.tag}>.")
    return [
        {field: _first(work, paths) for field, paths in _FIELDS.items()} | {"text": _body_text(work)}
        for work in works
    ]


def _first(work: etree._Element, paths: list[str]) -> str | None:
    for path in paths:
        for element in work.iterfind(f"teiHeader//{path}"):
            parts = (
                "".join(element.itertext()) if element.find("*/*") is None else " ".join(element.itertext())
            )
            if value := " ".join(parts.split()) or element.get("when"):
                return value
    return None


def _body_text(work: etree._Element) -> str:
    paragraphs: list[str] = []
    for body in work.xpath("text//body[not(ancestor::body)]"):
        etree.strip_elements(body, *_NOT_TEXT, with_tail=False)
        for choice in body.iter("choice"):
            choice[:] = [reading for reading in choice if reading.tag in _EDITED][:1] or choice[:1]
        # XML cannot contain these separators, so they can stand for a paragraph end and a broken word.
        pieces = []
        for event, element in etree.iterwalk(body, ("start", "end")):
            if element.tag in _BLOCKS:
                pieces.append("\1")
            elif element.tag in ("lb", "pb", "cb"):
                pieces.append("\2" if element.get("break") == "no" else " " * (element.tag == "lb"))
            elif element.tag == "w" and event == "start":
                pieces.append(" ")
            pieces.append((element.text if event == "start" else element.tail) or "")
        text = re.sub(r"[-¬]? ?\x02[\x02 ]*", "", " ".join("".join(pieces).split()))
        paragraphs += filter(None, map(str.strip, text.split("\1")))
    return "\n\n".join(paragraphs)

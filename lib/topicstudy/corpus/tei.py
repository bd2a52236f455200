"""The reading text of TEI files: the body without notes and page furniture, with author, title and date."""

import re
from collections.abc import Collection

from lxml import etree

from ..errors import InputError

type Element = etree._Element
Record = dict[str, str | None]

LATE_PUBLICATION = 10  # years after its writing, from which DraCor dates a play by the writing

_NOT_TEXT = ("note", "fw", "del", "figDesc", "speaker", "surplus", "index", "witDetail", "metamark")
_NOT_SPOKEN = ("kinesic", "vocal", "incident", "gap", "formula")
_PREFERRED = ("corr", "reg", "expan", "lem", "add")
_BLOCKS = (
    *("p", "head", "l", "lg", "ab", "u", "sp", "div", "item", "cell", "stage", "trailer", "label"),
    *("dateline", "salute", "signed", "opener", "closer", "byline", "addrLine", "castItem"),
)
_LINE_ENDS = ("lb", "br")
_DATES = (
    "creation//date",
    "correspAction[@type='sent']/date",
    "sourceDesc//date[@type='creation']",
    "sourceDesc//date[@type='firstPublication']",
    "bibl[@type='firstEdition']//date",
    "bibl[@type='firstEdition']",
    # Last comes the copy that was digitised. The file's own date and a DraCor play's reprint never count.
    "sourceDesc//date[not(parent::bibl[@type='digitalSource' or @type='originalSource'])]",
    "settingDesc//date",
)
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
# XML cannot contain these characters, so they can stand for the breaks while spaces are tidied.
_PARAGRAPH, _INSIDE_WORD, _AFTER_HYPHEN = "\1", "\2", "\3"


def parse_xml(name: str, data: bytes) -> Element:
    """Without namespaces. libxml2 refuses nesting past 256 levels and entity bombs."""
    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name} cannot be read as XML: {error.msg}.") from None
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
    return root


def read_work(work: Element) -> Record:
    authors = filter(None, map(person_name, work.iterfind("teiHeader/fileDesc/titleStmt/author")))
    title = work.find("teiHeader//titleStmt/title")
    bodies = map(reading_text, work.xpath("text//body[not(ancestor::body)]"))
    return {
        "author": "; ".join(authors) or None,
        "title": None if title is None else plain(title) or None,
        "date": _date_of_play(work) or date_of(work),
        "text": "\n\n".join(filter(None, bodies)),
    }


def plain(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def person_name(person: Element) -> str:
    """Forenames first, and without the identifiers and notes that stand beside the name."""
    name = next(person.iter("persName"), person)
    etree.strip_elements(name, "idno", "note", with_tail=False)
    if name.find("surname") is None:
        return plain(name)
    return " ".join(plain(part) for tag in ("forename", "nameLink", "surname") for part in name.iter(tag))


def date_of(work: Element) -> str | None:
    for date in (date for path in _DATES for date in work.xpath(f"teiHeader//{path}")):
        written = _YEAR.search(plain(date))
        if value := date.get("when") or (written and written[0]) or date.get("from") or date.get("notBefore"):
            return str(value)
    return None


def _date_of_play(work: Element) -> str | None:
    """As DraCor has it: the first printing or performance, unless the play was written long before."""
    years: dict[str, int] = {}
    for event in work.xpath("standOff//event | teiHeader//bibl[@type='originalSource']/date"):
        if year := re.match(
            r"-?\d+", event.get("when") or event.get("notAfter") or event.get("notBefore", "")
        ):
            years[event.get("type")] = int(year[0])
    public = min((years[kind] for kind in ("print", "premiere") if kind in years), default=None)
    if "written" in years and (public is None or public - years["written"] > LATE_PUBLICATION):
        return str(years["written"])
    return None if public is None else str(public)


def reading_text(passage: Element) -> str:
    etree.strip_elements(passage, *_NOT_TEXT, with_tail=False)
    for aside in list(passage.iter(*_NOT_SPOKEN)):
        aside.clear(keep_tail=True)
        aside.text = " "
    for choice in list(passage.iter("choice", "app", "rdgGrp", "subst")):
        preferred = [one for one in choice if one.tag in _PREFERRED or one.find("lem") is not None]
        choice[:] = (preferred or list(choice))[:1]
        for reading in choice:
            choice.text = reading.tail = None  # indentation, which may lie inside a word
    for paragraph in passage.xpath("descendant-or-self::u/seg[not(../text()[normalize-space()])]"):
        paragraph.tag = "p"
    return running_text(passage, _BLOCKS)


def running_text(passage: Element, blocks: Collection[str]) -> str:
    """Paragraphs with blank lines between them. A line's end stays only after a hyphen."""
    pieces = []
    for event, element in etree.iterwalk(passage, ("start", "end")):
        if element.tag in blocks:
            pieces.append(_PARAGRAPH)
        elif element.tag in ("lb", "pb", "cb") and element.get("break") == "no":
            pieces.append(_INSIDE_WORD)
        elif element.tag in _LINE_ENDS:
            pieces.append("\n")
        elif element.tag == "w" and event == "start":
            pieces.append(" ")
        if event == "start" or element is not passage:
            pieces.append((element.text if event == "start" else element.tail) or "")
    text = re.sub(rf"[-¬]? ?{_INSIDE_WORD}[{_INSIDE_WORD} ]*", "", _tidied("".join(pieces)))
    paragraphs = map(str.strip, text.replace(_AFTER_HYPHEN, "\n").split(_PARAGRAPH))
    return "\n\n".join(filter(None, paragraphs))


def _tidied(text: str) -> str:
    text = re.sub(r"([-‐¬⸗=\u00ad])(?<=\w.)[ \t]*\n\s*(?=\w)", rf"\g<1>{_AFTER_HYPHEN}", text)
    return " ".join(text.split())

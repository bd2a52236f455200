"""The running text of Word, PDF and HTML files."""

import io
import re
import zipfile
from collections import Counter

import lxml.html
from bs4.dammit import EncodingDetector
from lxml import etree

from ..errors import InputError
from .files import check_size, check_unpacked_size, decode
from .tei import running_text

EDGE_LINES, FEWEST_HEADED_PAGES = 2, 3

_WORD_PARAGRAPHS = ".//w:p[not(ancestor::*[local-name()='Fallback'])]"  # Word stores text boxes twice
_WORD_RUNS = "(./w:r | ./*/w:r | ./*/*/w:r)[not(parent::w:moveFrom or parent::w:del)]"
_AROUND_THE_TEXT = (
    "//head | //script | //style | //noscript | //template | //svg | //select | //button | //nav | //aside"
    " | //body//*[@hidden or @role='navigation']"
    " | (//header | //footer)[not(ancestor::article or ancestor::main)]"
)
_HTML_BLOCKS = {*lxml.html.defs.block_tags, "article", "section", "header", "footer", "figcaption", "summary"}


def word_text(name: str, data: bytes) -> str:
    """With its tables and as if all changes were accepted; without footnotes, comments and page headers."""
    import docx

    check_unpacked_size(name, data)
    try:
        body = docx.Document(io.BytesIO(data)).element.body
    except (zipfile.BadZipFile, KeyError, ValueError, etree.XMLSyntaxError):
        raise InputError(f"{name} is not a Word file, or is damaged or protected by a password.") from None
    paragraphs = ("".join(run.text for run in one.xpath(_WORD_RUNS)) for one in body.xpath(_WORD_PARAGRAPHS))
    return "\n\n".join(filter(str.strip, paragraphs))


def pdf_text(name: str, data: bytes, left_out: list[tuple[str, str]]) -> str:
    import pypdfium2

    pages, size = [], 0
    try:
        with pypdfium2.PdfDocument(data) as pdf:
            for page in pdf:
                # PDFium puts one of two marks in the place of a hyphen and the line's end after it.
                pages.append(re.sub("[\x02\ufffe]", "-\n", page.get_textpage().get_text_bounded()).strip())
                page.close()
                size += len(pages[-1])
                check_size(name, size)
    except pypdfium2.PdfiumError as error:
        raise InputError(f"{name} cannot be opened as a PDF: {error}") from None
    if not any(pages):
        raise InputError(f"{name} has no text layer. Run text recognition (OCR) on it first.")
    if blank := pages.count(""):
        left_out.append((f"{name}, pages", f"no text layer on {blank} of its {len(pages)} pages"))
    return "\n\n".join(_without_running_heads([page.splitlines() for page in pages if page]))


def _without_running_heads(pages: list[list[str]]) -> list[str]:
    """Without the lines at a page's edges that, numbers aside, stand there on a third of the pages."""

    def edges(lines: list[str]) -> dict[int, str]:
        places = [*range(len(lines))[:EDGE_LINES], *range(len(lines))[-EDGE_LINES:]]
        return {place: re.sub(r"\d+", "", lines[place]).strip() for place in places}

    counts = Counter(line for lines in pages for line in set(edges(lines).values()))
    often = max(FEWEST_HEADED_PAGES, len(pages) / 3)
    texts = []
    for lines in pages:
        heads = {place for place, line in edges(lines).items() if counts[line] >= often}
        texts.append("\n".join([line for place, line in enumerate(lines) if place not in heads] or lines))
    return texts


def html_text(name: str, data: bytes, legacy: str) -> str:
    """The page's main element or else its body, without menus, scripts and the site's header and footer."""
    declared = EncodingDetector.find_declared_encoding(data, is_html=True)
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    text = decode(name, data, {None: legacy, "iso-8859-1": "windows-1252"}.get(declared, declared or legacy))
    page = etree.fromstring(text.encode() + b"<p>", parser)  # lxml makes no tree of an empty file
    for error in parser.error_log.filter_from_fatals():
        raise InputError(f"{name} cannot be read as HTML: {error.message.strip()}.")
    for element in page.xpath(_AROUND_THE_TEXT):
        element.drop_tree()
    return running_text(next(page.iter("main"), page), _HTML_BLOCKS)

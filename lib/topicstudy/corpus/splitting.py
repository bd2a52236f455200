"""Split a text into its words as they are written, without markup, addresses and the marks of typesetting."""

import html
import re
import unicodedata
from collections.abc import Collection

import regex
from simplemma import is_known

WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*+(?:['’][tT]\b)?")

_CASE_WINDOW = 12  # characters on each side of a word that show whether the passage is all in capitals

_ASCII_WORD = re.compile(r"[A-Za-z]+(?:'[tT]\b)?")  # the same, and faster
_GIVEN_LEMMA = regex.compile(r"[\p{L}\p{N}]\S*(?<=[\p{L}\p{M}\p{N}])")
_ENTITY = regex.compile(r"&(?:amp;)*(#?\w+;)")
_ELEMENTS = (
    "a|b|big|blockquote|body|br|center|code|div|em|font|h[1-6]|head|hr|html|i|li|ol|p|pre|small|span|strong"
    "|sub|sup|table|tbody|td|th|thead|title|tr|u|ul"
)
# Angle brackets also hold quotations and editors' additions, so an unknown tag needs a slash or an attribute.
_MARKUP = regex.compile(
    r"<(script|style)\b[^<>]*>[^<]*</\1>|<!--[^<>]*-->|</\w+>|<\w+ ?/>|<\w+\s++[\w:-]+=[^<>]*>"
    rf"|<(?:{_ELEMENTS})>|<!doctype[^<>]*>|\x1b\[[\d;]*m"
    r"|\[/?(?:quote|url|img|size|color)(?:=[^\[\]]*)?\]",
    regex.IGNORECASE,
)
_RETWEET = regex.compile(r"\bRT(?=:? @)")
_MAY_HOLD_ADDRESS = re.compile(r"\.\w\w|@|[:u]/|doi:")  # a quick test, which most pieces fail
_ADDRESS = regex.compile(
    r"(?:https?://|ftp://|www\.|\bdoi:|(?<![^(/])u/)\S*"
    r"|(?<![\w.+-])(?:[\w.+-]*+@\w[\w.@-]*"
    r"|[\w-]++(?:\.[\w-]++)++(?:(?<=\.[a-z]{2,6})/\S*|(?<=(?i:\.(?:com|org|net|edu|gov|eu|uk|de|fr|fi)))))"
)
_BROKEN_WORD = regex.compile(r"([-‐¬⸗=])(?<=(\p{L}[\p{L}\p{M}]*).)[ \t]*+[\n\f]\s*+(?=([\p{L}\p{M}]+))")
# A hyphen before one of these stands for a shared part, as in "Ein- und Ausfuhr".
_CONJUNCTION = regex.compile(r"and|or|und|oder|bzw|sowie|bis|noch|och|og|eller|ja|tai|sekä|és|vagy")
_WRITE_COMPOUNDS_AS_ONE = ("da", "de", "et", "fi", "hu", "is", "lb", "nb", "nl", "nn", "sv")
_IN_MID_SENTENCE = regex.compile(r"(?<=\w[,;]? +|\p{Ll} *\n)")
_NEXT_WORD = regex.compile(r"\s+(\p{L}+)")

_OLD_LETTERS = {"aͤ": "ä", "oͤ": "ö", "uͤ": "ü", "Aͤ": "Ä", "Oͤ": "Ö", "Uͤ": "Ü", "ꝛ": "r"}
_OLD_LETTER = regex.compile("|".join(_OLD_LETTERS))
_DOTTED_CAPITALS = regex.compile(r"\b\p{Lu}(?:\.\p{Lu}\b)+")
_LATIN_LIGATURES = str.maketrans(
    {"æ": "ae", "œ": "oe", "Æ": "Ae", "Œ": "Oe"}
)  # letters of their own elsewhere
_RESPELLINGS = {
    "ar": {r"[\p{Mn}ـ]": ""},  # vowel signs and the stretching stroke
    "ca": {r"(?<=[lL])[·•](?=[lL])": "ꞏ"},  # col·legi is one word, and this dot counts as a letter
    "de": {
        r"(?<=\p{Ll})(?:[*:_·/(]-?[iI]|I)(?=nnen|n\b)": "i",  # Lehrer*innen, LehrerInnen
        r"(?<=\d)-?[sſ]?te[mnrs]?\b": "",  # 21sten
    },
    "fi": {r"(?<=\w):\p{Ll}+": ""},  # EU:ssa
    "fr": {r"(?<=\p{L})[·⋅•]\p{Ll}+": "", r"(?<=\d)(?:er|è?re|[eè]me)s?\b": "", "oe(?=u|il)": "œ"},
    "he": {r"\p{Mn}": ""},
    "ro": {"ş": "ș", "ţ": "ț", "Ş": "Ș", "Ţ": "Ț"},
    "sv": {r"(?<=\p{Lu}):\p{Ll}+": ""},
    "tr": {r"(?<=\w)['’]\p{L}+": ""},  # Türkiye'nin
    "uk": {r"(?<=\p{L})['’](?=[яюєї])": "ʼ"},  # об'єкт is one word, and this apostrophe counts as a letter
}
_AS_WRITTEN = str.maketrans("ꞏʼ", "·'")


def lower(word: str, language: str) -> str:
    if language == "tr":
        word = word.replace("I", "ı")
    return word.replace("İ", "i").lower()


def modern(word: str) -> str:
    """Without ligatures, the long s and the small e above a vowel."""
    if word.isascii():
        return word
    return _OLD_LETTER.sub(lambda old: _OLD_LETTERS[old[0]], unicodedata.normalize("NFKC", word))


def _without_markup(text: str) -> str:
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)
    if "<" in text or "[" in text:
        text = _MARKUP.sub(" ", text)
    return _RETWEET.sub("", text) if "RT" in text else text


def _rejoined(text: str, language: str) -> str:
    """Join the words that a line's end has broken, but not "well-known" or "EU-Kommission"."""

    def joint(found: regex.Match[str]) -> str:
        hyphen, head, tail = found[1], modern(found[2]), modern(found[3])
        if language not in _WRITE_COMPOUNDS_AS_ONE and is_known(f"{head}-{tail}", language):
            return " "
        if is_known(lower(head + tail, language), language):
            return "" if tail[0].islower() or head.isupper() else " "
        if tail[0].isupper() or _CONJUNCTION.fullmatch(tail):
            return " "
        if hyphen == "¬" or language in _WRITE_COMPOUNDS_AS_ONE:
            return " " if head.isupper() and len(head) > 1 else ""
        return " " if is_known(head, language) and is_known(tail, language) else ""

    return _BROKEN_WORD.sub(joint, text)


def _as_meant(found: regex.Match[str]) -> str:
    """Take a word's capitals away where they say nothing: among other capitals, or to open a sentence."""
    word, text, (start, end) = found[0], found.string, found.span()
    if word.isupper():
        around = text[max(start - _CASE_WINDOW, 0) : start] + text[end : end + _CASE_WINDOW]
        return word.lower() if around.isupper() else word
    following = _NEXT_WORD.match(text, end)
    stands_alone = not following or _CONJUNCTION.fullmatch(following[1])
    return word if stands_alone or _IN_MID_SENTENCE.match(text, start) else word.lower()


class Splitter:
    """Works in two steps, so that the piece between two spaces is split only when it is first met."""

    def __init__(self, language: str, capitalised: Collection[str], lemmatised: bool) -> None:
        """capitalised: words such as US, whose capitals change the sense."""
        self.language, self.capitalised, self.lemmatised = language, capitalised, lemmatised
        self.respellings = [(regex.compile(old), new) for old, new in _RESPELLINGS.get(language, {}).items()]
        self.ambiguous = regex.compile(r"\b\L<words>\b", words=capitalised)

    def pieces(self, text: str) -> list[str]:
        text = _without_markup(text)
        if not self.lemmatised:
            text = _rejoined(text, self.language)
            if any(word in text for word in self.capitalised):
                text = self.ambiguous.sub(_as_meant, text)
        return text.split()

    def words(self, piece: str) -> list[str]:
        if _MAY_HOLD_ADDRESS.search(piece):
            piece = _ADDRESS.sub(" ", piece)
        if "." in piece[:-1] and not piece.islower():
            piece = _DOTTED_CAPITALS.sub(lambda found: found[0].replace(".", ""), piece)
        if self.lemmatised:
            return list(map(modern, _GIVEN_LEMMA.findall(piece)))
        for old, new in self.respellings:
            piece = old.sub(new, piece)
        if piece.isascii():
            return _ASCII_WORD.findall(piece)
        if self.language in ("en", "la"):
            piece = piece.translate(_LATIN_LIGATURES)
        return [modern(word).translate(_AS_WRITTEN) for word in WORD.findall(piece)]

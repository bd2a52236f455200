"""Turn texts into words: tokenise, lemmatise, and remove stop words. Each word type is looked up once."""

import itertools
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import regex

from ..errors import InputError, suggestion
from ..parallel import progress
from .splitting import Splitter, lower, modern

MAX_TOKENS = 200_000_000

REMEMBERED_PIECES = 2**19
STOP_LISTS = files(__package__) / "stop_words"

_SOFT_HYPHEN = regex.compile(r"\u00ad(?:[ \t]*+\n\s*)?")
_LANGUAGE_NAMES = {"german": "de", "deutsch": "de", "english": "en", "finnish": "fi", "suomi": "fi"}


@dataclass(frozen=True)
class TextSettings:
    """What was done to a corpus, so that references and questions can be treated alike."""

    language: str
    stop_words: Sequence[str] = ()
    lemmatised: bool = False  # the texts already consist of lemmas
    phrases: Sequence[Sequence[str]] = ()  # pairs of words to join with an underscore
    # Forms that stay whatever the stop list says, with their lemmas. One with capitals is matched exactly.
    kept: Mapping[str, str] = field(default_factory=dict)
    uninflected: Sequence[str] = ()  # stop words that remove no other form, as "bij" must not remove "bijen"


class Tokens(NamedTuple):
    """Documents as one run of numbered words."""

    words: list[str]
    ids: np.ndarray  # (N,) int32
    offsets: np.ndarray  # (D + 1,)

    def keep(self, wanted: np.ndarray) -> "Tokens":
        """Only the tokens where ``wanted`` is true."""
        return Tokens(self.words, self.ids[wanted], np.r_[0, np.cumsum(wanted)][self.offsets])

    def as_lists(self) -> Iterable[list[str]]:
        words = np.array(self.words, dtype=object)
        return (words[self.ids[start:end]].tolist() for start, end in itertools.pairwise(self.offsets))


def normalise(text: str) -> str:
    text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")
    return _SOFT_HYPHEN.sub("", text) if "\u00ad" in text else text


def check_language(language: str) -> str:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = str(language).lower().replace("_", "-").split("-")[0]
    code = _LANGUAGE_NAMES.get(code, code)
    if code not in SUPPORTED_LANGUAGES:
        raise InputError(f"language {language!r} is not known. {suggestion('', sorted(SUPPORTED_LANGUAGES))}")
    return code


def _entries(text: str) -> list[str]:
    return regex.findall(r"[^\s,;]+", regex.sub(r"#.*", "", normalise(text)))


def parse_word_list(text: str, language: str) -> list[str]:
    """Words separated by spaces, commas or lines; ``#`` starts a comment."""
    return [lower(modern(entry), language).rstrip("*") for entry in _entries(text) if "=" not in entry]


def _own_list(language: str) -> str:
    file = STOP_LISTS / f"{language}.txt"
    return file.read_text(encoding="utf-8") if file.is_file() else ""


def general_stop_words(language: str) -> list[str]:
    """The language's function words. Published lists also delete subjects, such as "research" or "Estado"."""
    if not (words := parse_word_list(_own_list(language), language)):
        raise InputError(
            f"There is no list of function words for the language {language!r}. Set stop_words to a file with"
            " your own list, or to none."
        )
    return words


def text_settings(
    language: str, listed: set[str], extra: set[str], keep: set[str], lemmatised: bool
) -> TextSettings:
    """The words that the user names go before the exceptions in the language's own list."""
    entries = _entries(_own_list(language))
    named = extra | (listed - {entry.rstrip("*") for entry in entries})
    exceptions = [entry.split("=") for entry in entries if "=" in entry]
    kept = {form: lemma for form, lemma in exceptions if named.isdisjoint([form.lower(), lemma])}
    return TextSettings(
        language,
        stop_words=sorted((listed | extra) - keep),
        lemmatised=lemmatised,
        kept=kept | {word: word for word in sorted(keep)},
        uninflected=sorted(listed.intersection(entries) - extra - keep),
    )


def _gathered(documents: Iterable[bytes], numbers: Mapping[str, int]) -> Tokens:
    """documents: each one's word numbers as int32. numbers may grow while they are read."""
    ids, offsets = array("i"), [0]
    for document in documents:
        ids.frombytes(document)
        offsets.append(len(ids))
        if len(ids) > MAX_TOKENS:
            raise InputError(f"The corpus has more than {MAX_TOKENS:,} tokens. Use a sample of it.")
    return Tokens(list(numbers), np.array(ids, np.int32), np.array(offsets))


def number_words(documents: Iterable[Iterable[str]]) -> Tokens:
    numbers: dict[str, int] = defaultdict(itertools.count().__next__)
    return _gathered((array("i", map(numbers.__getitem__, words)).tobytes() for words in documents), numbers)


def _forms(texts: Sequence[str], settings: TextSettings) -> Tokens:
    """The words as they are written."""
    capitalised = [form for form in settings.kept if form != form.lower()]
    splitter = Splitter(settings.language, capitalised, settings.lemmatised)
    numbers: dict[str, int] = defaultdict(itertools.count().__next__)

    @lru_cache(REMEMBERED_PIECES)
    def numbers_in(piece: str) -> bytes:
        return array("i", map(numbers.__getitem__, splitter.words(piece))).tobytes()

    def numbered(text: str) -> bytes:
        bar.update()
        return b"".join(map(numbers_in, splitter.pieces(normalise(text))))

    with progress("Reading words", len(texts)) as bar:
        return _gathered(map(numbered, texts), numbers)


def tokenise(texts: Sequence[str], settings: TextSettings) -> tuple[Tokens, dict[str, int]]:
    """The texts' lemmas, and the number of tokens left after each step."""
    from .lemmas import lemma_of  # here, since workers need only a Corpus

    language, kept, stop_words = settings.language, settings.kept, set(settings.stop_words)
    uninflected = stop_words.intersection(settings.uninflected)
    forms = _forms(texts, settings)
    numbers: dict[str, int] = defaultdict(itertools.count().__next__)
    too_short, stopped = -2, -1

    def number_of(form: str) -> int:
        word = lower(form, language)
        if lemma := kept.get(form) or kept.get(word):
            return numbers[lemma]
        if len(word) < 2 or not any(map(str.isalpha, word)):
            return too_short
        if word in stop_words or (stop_words and word.endswith(("n't", "n’t"))):
            return stopped
        lemma = word if settings.lemmatised else lemma_of(form, language)
        if lemma in uninflected:
            return numbers[word]
        return stopped if lemma in stop_words else numbers[lemma]

    ids = np.fromiter(map(number_of, forms.words), np.int32)[forms.ids]
    steps = {"words read": len(ids), "without single letters": int((ids != too_short).sum())}
    tokens = Tokens([], ids, forms.offsets).keep(ids >= 0)
    for parts in (regex.split("[_-]", entry) for entry in settings.stop_words):
        if len(parts) > 1:
            run = [numbers[part] if part in numbers else number_of(part) for part in parts]
            tokens = _without_run(tokens, [number for number in run if number >= 0])
    return tokens._replace(words=list(numbers)), steps | {"without stop words": len(tokens.ids)}


def _without_run(tokens: Tokens, run: list[int]) -> Tokens:
    """Without the places where these words follow one another in a document."""
    if len(run) < 2:
        return tokens
    starts = np.flatnonzero(tokens.ids == run[0])
    document_ends = tokens.offsets[np.searchsorted(tokens.offsets, starts, side="right")]
    places = starts[starts + len(run) <= document_ends, None] + np.arange(len(run))
    wanted = np.ones(len(tokens.ids), bool)
    wanted[places[(tokens.ids[places] == run).all(axis=1)]] = False
    return tokens.keep(wanted)


def find_phrases(tokens: Tokens) -> list[list[str]]:
    """Pairs of words that stand together far more often than chance would have it."""
    from gensim.models.phrases import Phrases

    found = Phrases(tokens.as_lists(), min_count=10, threshold=0.6, scoring="npmi", delimiter=" ")
    return sorted(phrase.split(" ") for phrase in found.export_phrases())


def join_phrases(tokens: Tokens, phrases: Sequence[Sequence[str]]) -> Tokens:
    pairs = set(map(tuple, phrases))

    def joined(words: list[str]) -> list[str]:
        result: list[str] = []
        for word in words:
            if result and (result[-1], word) in pairs:
                result[-1] += f"_{word}"
            else:
                result.append(word)
        return result

    return number_words(map(joined, tokens.as_lists()))

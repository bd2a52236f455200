"""Turn texts into words: tokenise, lemmatise, and remove stop words. Each word type is looked up once."""

import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import regex

from ..errors import InputError, suggestion
from ..parallel import progress

MAX_TOKENS = 200_000_000

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*+(?:['’][tT]\b)?")
_GIVEN_LEMMA = regex.compile(r"[\p{L}\p{N}]\S*(?<=[\p{L}\p{M}\p{N}])")
_ADDRESS = regex.compile(r"(?<![\w.+-])(?:https?://|www\.|[\w.+-]++@\w)\S*")


@dataclass(frozen=True)
class TextSettings:
    """What was done to a corpus, so that references and questions can be treated alike."""

    language: str
    stop_words: Sequence[str] = ()
    lemmatised: bool = False  # the texts already consist of lemmas
    phrases: Sequence[Sequence[str]] = ()  # pairs of words to join with an underscore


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
    return unicodedata.normalize("NFC", text).replace("\u00ad", "").replace("\r\n", "\n").replace("\r", "\n")


def check_language(language: str) -> str:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = str(language).lower().replace("_", "-").split("-")[0]
    code = {"german": "de", "deutsch": "de", "english": "en", "finnish": "fi", "suomi": "fi"}.get(code, code)
    if code not in SUPPORTED_LANGUAGES:
        raise InputError(f"language {language!r} is not known. {suggestion('', sorted(SUPPORTED_LANGUAGES))}")
    return code


def parse_word_list(text: str) -> list[str]:
    """Words separated by spaces, commas or lines; ``#`` starts a comment."""
    return regex.findall(r"[^\s,;]+", regex.sub(r"#.*", "", normalise(text).lower()))


def general_stop_words(language: str) -> list[str]:
    """Our own lists hold function words only.

    The English one of stopwords-iso drops "research" and "world".
    """
    own = files(__package__) / "stop_words" / f"{language}.txt"
    if own.is_file():
        return parse_word_list(own.read_text(encoding="utf-8"))
    import stopwordsiso

    return sorted(stopwordsiso.stopwords({"nb": "no", "nn": "no", "hbs": "hr"}.get(language, language)))


def number_words(documents: Iterable[Iterable[str]]) -> Tokens:
    numbers: dict[str, int] = defaultdict(itertools.count().__next__)
    parts, offsets = [np.zeros(0, np.int32)], [0]
    for words in documents:
        parts.append(np.fromiter(map(numbers.__getitem__, words), np.int32))
        offsets.append(offsets[-1] + len(parts[-1]))
        if offsets[-1] > MAX_TOKENS:
            raise InputError(f"The corpus has more than {MAX_TOKENS:,} tokens. Use a sample of it.")
    return Tokens(list(numbers), np.concatenate(parts), np.array(offsets))


def tokenise(texts: Sequence[str], settings: TextSettings) -> tuple[Tokens, dict[str, int]]:
    """The texts' lemmas, and the number of tokens left after each step."""
    import simplemma

    def split(text: str) -> list[str]:
        bar.update()
        text = normalise(text)
        if "@" in text or "://" in text or "www." in text:
            text = _ADDRESS.sub(" ", text)
        return (_GIVEN_LEMMA if settings.lemmatised else _WORD).findall(text)

    with progress("Reading words", len(texts)) as bar:
        forms = number_words(map(split, texts))

    stop_words = set(settings.stop_words)
    lemmatise = simplemma.Lemmatizer(cache_max_size=0).lemmatize
    numbers: dict[str, int] = defaultdict(itertools.count().__next__)
    too_short, stopped = -2, -1

    def number_of(form: str) -> int:
        word = form.lower()
        if len(word) < 2 or not any(map(str.isalpha, word)):
            return too_short
        if word in stop_words or (stop_words and word.endswith(("n't", "n’t"))):
            return stopped
        if not settings.lemmatised and len(word) > 2:  # two letters are mostly an abbreviation
            lemma = lemmatise(form, settings.language).lower()
            word = lemma if len(lemma) > 1 and _WORD.fullmatch(lemma) else word
        return stopped if word in stop_words else numbers[word]

    ids = np.fromiter(map(number_of, forms.words), np.int32)[forms.ids]
    steps = {
        "words read": len(ids),
        "without single letters": int((ids != too_short).sum()),
        "without stop words": int((ids >= 0).sum()),
    }
    return Tokens(list(numbers), ids, forms.offsets).keep(ids >= 0), steps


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

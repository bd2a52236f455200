"""The dictionary form of a word."""

from lemminflect import getAllLemmas
from simplemma import lemmatize
from simplemma.strategies import DictionaryLookupStrategy

from .splitting import WORD, lower

LONGEST_ACRONYM = 4
SHORTEST_INFLECTED = 3

_look_up = DictionaryLookupStrategy().get_lemma


def lemma_of(form: str, language: str) -> str:
    """In lower case. Acronyms and the shortest words stay as they are."""
    word = lower(form, language)
    if len(word) < SHORTEST_INFLECTED or (form.isupper() and len(form) <= LONGEST_ACRONYM):
        return word
    # Capitals help to tell nouns from verbs, but simplemma does not know the Turkish ones.
    asked = word if language == "tr" else form.capitalize() if form.isupper() else form
    lemma = _english_lemma(asked) if language == "en" else lower(lemmatize(asked, language), language)
    return lemma if len(lemma) > 1 and WORD.fullmatch(lemma) else word


def _english_lemma(form: str) -> str:
    """simplemma's English holds obsolete words ("growe", "gan"), so a modern lexicon has the last say."""
    word, lemma = lower(form, "en"), lower(_look_up(form, "en") or form, "en")
    known = {part: lemmas[0] for part, lemmas in getAllLemmas(word).items()}
    if lemma in known.values() or (lemma == word and word.endswith("ing")):  # banking is not bank
        return lemma
    if known:
        return known.get("NOUN") or known.get("VERB") or next(iter(known.values()))
    is_regular = word.endswith(("s", "ed", "ing")) and word.startswith(lemma[:-1])
    return lemma if is_regular and len(lemma) >= SHORTEST_INFLECTED else word

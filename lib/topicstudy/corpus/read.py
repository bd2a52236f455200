"""From a user's files to a Corpus, with an account of everything left out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import InputError, whole_number
from .chunks import chunk
from .corpus import Corpus, drop_list
from .documents import one_spelling, read_documents
from .files import decode, legacy_encoding
from .tables import named_column
from .text import (
    TextSettings,
    check_language,
    find_phrases,
    general_stop_words,
    join_phrases,
    kept_forms,
    parse_word_list,
    tokenise,
)

WordList = str | Path | Sequence[str]


def word_list(words: WordList, language: str) -> list[str]:
    """The words of ``"general"``, ``"none"``, a file or a list."""
    if not isinstance(words, str | Path):
        return parse_word_list("\n".join(map(str, words)), language)
    if words in ("general", "none"):
        return general_stop_words(language) if words == "general" else []
    if not Path(words).is_file():
        raise InputError(
            f"The word list {words} does not exist. Give a file, a list of words, general or none."
        )
    return parse_word_list(decode(str(words), Path(words).read_bytes(), legacy_encoding(language)), language)


def _text_settings(
    language: str, stop_words: WordList, extra: WordList, keep: WordList, lemmatised: bool
) -> TextSettings:
    """What the user names goes before the language's own exceptions."""
    listed, unwanted, wanted = (set(word_list(words, language)) for words in (stop_words, extra, keep))
    kept = kept_forms(language)
    if kept:
        unwanted |= listed - set(general_stop_words(language))
    kept = {form: lemma for form, lemma in kept.items() if unwanted.isdisjoint([form.lower(), lemma])}
    kept |= {word: word for word in sorted(wanted)}
    return TextSettings(language, sorted((listed | unwanted) - wanted), lemmatised, kept=kept)


def read_corpus(
    source: str | Path | pd.DataFrame,
    *,
    language: str,
    text: str | None = None,
    label: str | None = None,
    id: str | None = None,
    work: str | None = None,
    metadata: str | Path | None = None,
    lines: str | None = None,
    encoding: str | None = None,
    chunk_words: int | None = None,
    lemmatised: bool = False,
    stop_words: WordList = "general",
    extra_stop_words: WordList = (),
    keep_words: WordList = (),
    min_documents: int = 1,
    max_share: float = 1.0,
    phrases: bool = False,
) -> Corpus:
    """Read a file, folder, archive or DataFrame, and lemmatise it.

    text, label, id: columns, in any letter case. An obvious one needs no naming.
    work: a column whose values mark documents that belong together, such as a speaker.
    metadata: a table joined to the documents by id or file name.
    lines: for a single text file, "whole", "documents" (one on each line) or "mallet".
    encoding: of files that are not Unicode; by default the language's Windows code page.
    chunk_words: cut works of over five times this length into parts of about this length.
    min_documents, max_share: keep words found in at least this many, and at most this share, of the
    documents.
    """
    language = check_language(language)
    whole_number("min_documents", min_documents, 1)
    if not 0 < max_share <= 1:
        raise InputError(f"max_share must be above 0 and at most 1; got {max_share!r}.")
    settings = _text_settings(language, stop_words, extra_stop_words, keep_words, lemmatised)
    encoding = encoding or legacy_encoding(language)
    texts, table, label, dropped = read_documents(
        source, text=text, label=label, id=id, metadata=metadata, lines=lines, encoding=encoding
    )
    name = "table" if isinstance(source, pd.DataFrame) else Path(source).resolve().name

    works = table.index.to_series()
    if work:
        works = one_spelling(table[named_column(table, work, "work", name)]).fillna(works)
    if chunk_words is not None:
        texts = texts.map(partial(chunk, words=whole_number("chunk_words", chunk_words, 20))).explode()
    table, works = table.loc[texts.index], works.loc[texts.index]
    numbers = texts.groupby(level=0).cumcount() + 1
    ids = np.where(
        texts.index.duplicated(keep=False),
        texts.index + "#" + numbers.map("{:04}".format).to_numpy(),
        texts.index,
    )

    tokens, steps = tokenise(texts.tolist(), settings)
    if phrases:
        settings = replace(settings, phrases=find_phrases(tokens))
        tokens = join_phrases(tokens, settings.phrases)
        steps["with phrases joined"] = len(tokens.ids)
    whole = Corpus.numbered(tokens, texts.tolist(), ids.tolist())
    whole = replace(whole, works=works.tolist(), metadata=table.set_axis(whole.metadata.index), label=label)
    corpus = whole
    if min_documents > 1 or max_share < 1:
        spread = whole.spread.to_numpy()
        corpus = whole.keep_words((spread >= min_documents) & (spread <= max_share * len(whole)))
        steps["after the frequency cuts"] = len(corpus.tokens.ids)

    for d in np.flatnonzero(corpus.lengths == 0):
        reason = (
            "only words that the frequency cuts removed"
            if whole.lengths[d]
            else "only stop words, numbers or signs"
        )
        dropped.append((corpus.ids[d], reason if corpus.texts[d] else "no text"))
    if not corpus.lengths.any():
        raise InputError(f"No document of {name} has any words left ({dropped[-1][0]}: {dropped[-1][1]}).")
    corpus = corpus.subset(np.flatnonzero(corpus.lengths))
    return replace(corpus, name=name, settings=settings, dropped=drop_list(dropped), steps=steps)

"""From a user's files to a Corpus, with an account of everything left out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from textwrap import shorten

import numpy as np
import pandas as pd

from ..errors import InputError, whole_number
from .chunks import chunk
from .corpus import Corpus, drop_list
from .documents import read_documents
from .files import check_encoding, decode, legacy_encoding
from .language import other_languages
from .metadata import one_spelling
from .sources import Source, source_name
from .tables import named_column
from .text import (
    check_language,
    find_phrases,
    general_stop_words,
    join_phrases,
    parse_word_list,
    text_settings,
    tokenise,
)

WordList = str | Path | Sequence[str]

OPENING_CHARACTERS, WORDS_SHOWN, REASONS_SHOWN = 120, 12, 4  # in the summary


def word_list(words: WordList, language: str) -> list[str]:
    """The words of ``"general"``, ``"none"``, a file or a list."""
    if not isinstance(words, str | Path):
        return parse_word_list("\n".join(map(str, words)), language)
    if words in ("general", "none"):
        return general_stop_words(language) if words == "general" else []
    words = Path(words).expanduser()
    if not words.is_file():
        raise InputError(
            f"The word list {words} does not exist. Give a file, a list of words, general or none."
        )
    return parse_word_list(decode(str(words), words.read_bytes(), legacy_encoding(language)), language)


def read_corpus(
    source: Source,
    *,
    language: str,
    text: str | None = None,
    label: str | None = None,
    id: str | None = None,
    work: str | None = None,
    metadata: str | Path | pd.DataFrame | None = None,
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
    """Read a file, folder, archive, DataFrame or list of texts, and lemmatise it.

    text, label, id: columns, in any letter case. An obvious one needs no naming.
    work: a column whose values mark documents that belong together, such as a speaker.
    metadata: a table joined to the documents by id or file name.
    lines: for text files, "whole", "documents" (one on each line) or "mallet".
    encoding: of files that are not Unicode; by default the language's Windows code page.
    chunk_words: cut works of over five times this length into parts of about this length.
    min_documents, max_share: keep words found in at least this many, and at most this share, of the
    documents.
    """
    language = check_language(language)
    whole_number("min_documents", min_documents, 1)
    if not 0 < max_share <= 1:
        raise InputError(f"max_share must be above 0 and at most 1; got {max_share!r}.")
    listed, extra, keep = (
        set(word_list(words, language)) for words in (stop_words, extra_stop_words, keep_words)
    )
    settings = text_settings(language, listed, extra, keep, lemmatised)
    encoding = check_encoding(encoding or legacy_encoding(language))
    texts, table, label, dropped, notes = read_documents(
        source, text=text, label=label, id=id, metadata=metadata, lines=lines, encoding=encoding
    )
    name = source_name(source)
    uses_language = settings.stop_words or not lemmatised
    foreign = other_languages(texts.tolist(), language, name) if uses_language else {}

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
    corpus = replace(corpus, name=name, settings=settings, dropped=drop_list(dropped), steps=steps)
    return replace(corpus, summary=_summary(corpus, notes, foreign))


def _summary(corpus: Corpus, notes: list[str], foreign: dict[str, float]) -> str:
    opening = shorten(corpus.texts[0][: 2 * OPENING_CHARACTERS], OPENING_CHARACTERS, placeholder=" …")
    lines = [
        f"Read {corpus.name}: {len(corpus):,} documents and {corpus.lengths.sum():,} tokens.",
        *notes,
        f"The first, {corpus.ids[0]}, begins: {opening}",
        f"The commonest words: {', '.join(corpus.vocabulary[:WORDS_SHOWN])}.",
    ]
    if foreign:
        share, commonest = sum(foreign.values()), next(iter(foreign))
        lines.append(f"About {share:.1%} of the texts are in another language, mostly {commonest}.")
    reasons = Counter(corpus.dropped["reason"]).most_common()
    for reason, count in reasons[:REASONS_SHOWN]:
        example = corpus.dropped["id"][corpus.dropped["reason"] == reason].iloc[0]
        lines.append(f"Left out: {example}{f' and {count - 1:,} more' * (count > 1)} ({reason.rstrip('.')}).")
    if rest := sum(count for _, count in reasons[REASONS_SHOWN:]):
        lines.append(f"Left out for other reasons: {rest:,}.")
    return "\n".join(lines)

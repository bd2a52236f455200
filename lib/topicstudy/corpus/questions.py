"""Questions, each with the document that answers it."""

import json
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import InputError
from .corpus import Corpus, drop_list
from .files import decode
from .tables import find_column, read_table, suffix_of
from .text import normalise

MOST_SENTENCES = 1000
TUNING = 5  # one question in so many chooses settings, and is not reported
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{3}[.!?])\s+(?=[^\Wa-z\d])")


@dataclass(frozen=True)
class Collection:
    corpus: Corpus
    questions: Corpus
    answers: np.ndarray  # each question's row in the corpus
    made_up: bool = False  # the questions are sentences taken out of the documents

    def part(self, wanted: np.ndarray) -> "Collection":
        rows = np.flatnonzero(wanted)
        return replace(self, questions=self.questions.subset(rows), answers=self.answers[rows])

    def split(self) -> tuple["Collection", "Collection"]:
        """The questions on which settings may be chosen, and those that are reported."""
        tunes = np.arange(len(self.answers)) % TUNING == 0
        return self.part(tunes), self.part(~tunes)

    def with_stop_words(self, words: list[str]) -> "Collection":
        """The same documents and questions under another stop list. Words that were cut stay cut."""
        assert self.corpus.settings is not None
        cut = set(self.corpus.prepare(self.corpus.texts).vocabulary) - set(self.corpus.vocabulary)
        like = replace(self.corpus, settings=replace(self.corpus.settings, stop_words=sorted(set(words))))
        corpus = replace(like.prepare(like.texts, like.ids), name=like.name)
        corpus = corpus.keep_words(~corpus.frequencies.index.isin(cut))
        return replace(self, corpus=corpus, questions=like.prepare(self.questions.texts))


def read_questions(path: Path, legacy: str) -> tuple[pd.DataFrame | None, pd.DataFrame]:
    """The paragraphs of a file in SQuAD's format (else None), and a table of question and document."""
    data = path.read_bytes()
    if suffix_of(path.name) == ".json" and '"paragraphs"' in (text := decode(path.name, data, legacy)):
        try:
            found = [paragraph for article in json.loads(text)["data"] for paragraph in article["paragraphs"]]
            paragraphs = pd.DataFrame(
                {"id": [str(n + 1) for n in range(len(found))], "text": [p["context"] for p in found]}
            )
            pairs = [
                (qa["question"], str(n + 1))
                for n, p in enumerate(found)
                for qa in p["qas"]
                if not qa.get("is_impossible")
            ]
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path.name} is not in SQuAD's format ({error!r}).") from None
        return paragraphs, pd.DataFrame(pairs, columns=["question", "document"])
    table = read_table(path.name, data, legacy, heading="question")
    question = find_column(table, ["question", "query", "frage", "kysymys", "text"])
    document = find_column(table, ["document", "document_id", "doc_id", "doc", "file", "dokument", "id"])
    if not question or not document:
        raise InputError(
            f"{path.name} needs the columns question and document. Its columns: {', '.join(table)}."
        )
    return None, table[[question, document]].set_axis(["question", "document"], axis=1).dropna(
        subset="question"
    )


def _without_copies(corpus: Corpus) -> Corpus:
    """Copies are one answer, however often they occur. All but the first are listed as dropped."""
    copies = corpus.duplicates
    dropped = drop_list((copy, f"a copy of {first}") for copy, first in copies.itertuples(index=False))
    distinct = corpus.subset(np.flatnonzero(~pd.Index(corpus.ids).isin(copies["id"])))
    return replace(distinct, dropped=pd.concat([corpus.dropped, dropped], ignore_index=True))


def collect(corpus: Corpus, table: pd.DataFrame, source: str) -> Collection:
    """Questions about a dropped document cannot be answered, so they are listed as dropped too."""
    lost = table["document"].isin(corpus.dropped["id"]).to_numpy()
    first_copy = dict(corpus.duplicates.itertuples(index=False))
    originals = [first_copy.get(document, document) for document in table["document"]]
    corpus = _without_copies(corpus)
    answers = pd.Index(corpus.ids).get_indexer(originals)
    for row, document in table["document"][(answers < 0) & ~lost].head(1).items():
        cut = f"{document}#0001" in corpus.ids
        hint = (
            "It was cut into parts; set chunk_words: null under reading."
            if cut
            else f"Ids look like {corpus.ids[0]!r}."
        )
        raise InputError(f"{source}, row {row}: the corpus has no document {document!r}. {hint}")
    questions = corpus.prepare([normalise(text) for text in table["question"][~lost]])
    dropped = drop_list((str(row), "its document was dropped") for row in table.index[lost])
    return Collection(corpus, replace(questions, dropped=dropped), answers[~lost])


def _take_out(text: str, seen: Counter[str], random: np.random.Generator) -> tuple[str, str]:
    """A sentence of 8 to 40 words that occurs nowhere else, and the rest.

    A text without such sentences gives a run of words instead.
    """
    parts = _SENTENCE_END.split(text)
    usable = [
        n for n, sentence in enumerate(parts) if 8 <= len(sentence.split()) <= 40 and seen[sentence] == 1
    ]
    if len(parts) < 3 or not usable:
        words = text.split()
        length = min(max(len(words) // 3, 1), 12)
        parts = [" ".join(words[start : start + length]) for start in range(0, len(words), length)]
        usable = list(range(len(words) // length))
    return parts.pop(random.choice(usable)), " ".join(parts)


def take_out_queries(corpus: Corpus, most_tokens: int | None = None) -> Collection:
    """Remove a sentence from each document to serve as its query; of a large corpus, use a seeded sample."""
    random = np.random.default_rng(0)
    corpus = _without_copies(corpus)
    corpus = corpus.sample(corpus.lengths, most_tokens, at_least=100)
    seen = Counter(sentence for text in corpus.texts for sentence in _SENTENCE_END.split(text))
    texts, queries = list(corpus.texts), {}
    for d in random.permutation(len(texts))[:MOST_SENTENCES]:
        queries[d], texts[d] = _take_out(texts[d], seen, random)
    shortened = corpus.prepare(texts, corpus.ids)
    shortened = shortened.keep_words(shortened.frequencies.index.isin(corpus.vocabulary))
    corpus = replace(
        corpus,
        texts=texts,
        vocabulary=shortened.vocabulary,
        sequence=shortened.sequence,
        offsets=shortened.offsets,
    )
    return Collection(
        corpus, corpus.prepare(list(queries.values())), np.array(list(queries), int), made_up=True
    )

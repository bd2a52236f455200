"""Topic shares of new texts, from a saved model alone."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from .corpus.read import read_corpus
from .corpus.text import check_language
from .errors import InputError, suggestion
from .measures.findings import share_table
from .models.model import load_model
from .storage import write_csv

FILE_OPTIONS = ("text", "label", "id", "work", "metadata", "lines", "encoding", "chunk_words")
NO_KNOWN_WORD = "none of its words is in the model"


def apply(
    model_zip: str | Path,
    texts: str | Path | pd.DataFrame,
    out: str | Path,
    *,
    language: str | None = None,
    **reading: str | int | None,
) -> str:
    """Write a row of shares for each text to the new file ``out``, and return an account of it.

    language: only for a model that does not record how its texts were prepared.
    reading: those options of ``read_corpus`` that say where the texts are. The model decides about words.
    """
    out = Path(out).expanduser()
    if out.exists() or out.suffix.lower() != ".csv":
        raise InputError(f"{out} must be a .csv file that does not exist yet. Choose another name.")
    model = load_model(Path(model_zip).expanduser())
    if model.kind == "BERTopic":
        raise InputError(f"{model_zip} holds BERTopic's clusters, which give no shares for new texts.")
    own, language = model.text_settings, language and check_language(language)
    allowed = FILE_OPTIONS if own else (*FILE_OPTIONS, "lemmatised")
    for option in reading.keys() - allowed:
        raise InputError(f"A saved model cannot be applied with {option}. {suggestion(option, allowed)}")
    if own and language not in (None, own.language):
        raise InputError(f"{model_zip} is a model of texts in {own.language!r}, not {language!r}.")
    if not (language := own.language if own else language):
        raise InputError(f"{model_zip} does not record its language. Give it, as in --language en.")

    # Stop words are the model's business: the general list may hold some that it kept.
    options: dict = {"lemmatised": bool(own and own.lemmatised), "stop_words": "none", **reading}
    corpus = read_corpus(texts, language=language, **options)
    if own is None and corpus.settings:
        phrases = [word.rsplit("_", 1) for word in model.vocabulary if "_" in word]
        model = replace(model, text_settings=replace(corpus.settings, phrases=phrases))
    counts = model.prepare(corpus).counts_in(model.vocabulary)
    known = counts.sum(axis=1)
    if not known.any():
        raise InputError(f"None of the words of {corpus.name} is in the model.")

    shares = np.where(known[:, None] > 0, model.infer_counts(counts), np.nan)
    about = {"id": corpus.ids, "work": corpus.works, "length": known}
    table = share_table(
        pd.DataFrame(about).assign(note=np.where(known, "", NO_KNOWN_WORD)), corpus.metadata, shares
    )
    table = pd.concat([table, corpus.dropped.rename(columns={"reason": "note"}).assign(length=0)])
    write_csv(out, table)

    account = f"Wrote the shares of {np.count_nonzero(known):,} documents to {out}."
    if blank := len(table) - np.count_nonzero(known):
        account += f" Rows without shares: {blank:,}; the column note says why."
    if own is None:
        account += (
            " The model does not record its preprocessing, so today's was used; a few words may differ."
        )
    return account

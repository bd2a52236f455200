"""One plain verdict a topic, from the corpus alone. It says where to start reading; it replaces no reader."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from ..corpus.corpus import Corpus
from ..errors import InputError, whole_number
from ..models.core_runs import passages
from ..models.model import TopicModel
from .coherence import coherence
from .matching import MAJORITY, copy_of, sources

THEME, BACKGROUND, ONE_WORK, REPEAT, UNCLEAR = (
    "theme",
    "general words",
    "one work's vocabulary",
    "repeat",
    "unclear",
)
KEYWORDS = 10
GENERAL = 0.03  # the focus below which a word marks no subject
MOSTLY_GENERAL = 7  # keywords
LOOSE = 0.1  # the NPMI of the keywords over whole passages; 0 is chance
WHOLE_PASSAGE = 2**30  # a window that no passage exceeds
WIDESPREAD = 0.1  # of the documents; a rarer word does too little harm to be stopped
STOP_FOCUS = 0.01


def judge(model: TopicModel, corpus: Corpus, recurrence: np.ndarray | None = None) -> pd.DataFrame:
    """A row for each topic, with its verdict and the reason. General words are the corpus's background.

    recurrence: for a single run, the share of the other runs that have each topic.
    """
    corpus, keywords = _own_documents(model, corpus), model.keywords(KEYWORDS)
    general = set(_focus(model, corpus).loc[lambda focus: focus < GENERAL].index)
    together, copies = coherence(keywords, passages(corpus), window=WHOLE_PASSAGE), copy_of(model)
    works, from_work = sources(model, corpus.works)
    work_sizes = np.bincount(np.unique(corpus.works, return_inverse=True)[1], corpus.lengths)
    main_work, from_main = from_work.argmax(axis=0), from_work.max(axis=0).toarray()
    # A large work supplies much of every topic, so it must reach half-way from its own size to the whole.
    dominated = from_main.round(6) > (1 + work_sizes[main_work] / work_sizes.sum()) / 2

    def verdict(k: int) -> tuple[str, str]:
        everywhere = len(general.intersection(keywords[k]))
        if dominated[k]:
            return ONE_WORK, f"{from_main[k]:.0%} of its words come from “{works[main_work[k]]}”."
        if everywhere >= MOSTLY_GENERAL:
            return BACKGROUND, f"Background: {everywhere} of its keywords occur whatever a text is about."
        shared = len(set(keywords[k]) & set(keywords[copies[k]])) if copies[k] >= 0 else 0
        if shared >= MAJORITY * KEYWORDS:
            return REPEAT, f"It shares {shared} of its keywords with the larger topic {copies[k]}."
        if recurrence is not None and recurrence[k] < MAJORITY:
            return UNCLEAR, f"It came back in {recurrence[k]:.0%} of the other runs."
        if not together[k] >= LOOSE:
            return UNCLEAR, "Its keywords share a passage little more often than by chance."
        return THEME, "Its keywords mark a subject and occur together."

    table = pd.DataFrame(map(verdict, range(model.topics)), columns=["verdict", "reason"])
    return table.rename_axis("topic").reset_index()


def stop_words(model: TopicModel, corpus: Corpus, n: int = 20) -> list[str]:
    """Up to n widespread words that occur whatever a text is about, commonest first. Read before using."""
    corpus = _own_documents(model, corpus)
    focus = _focus(model, corpus)
    widespread = corpus.spread.reindex(focus.index) >= WIDESPREAD * len(corpus)
    frequencies = corpus.frequencies[focus.index[widespread & (focus < STOP_FOCUS)]]
    return frequencies.nlargest(whole_number("n", n, 1)).index.tolist()


def _own_documents(model: TopicModel, corpus: Corpus) -> Corpus:
    rows = model.rows_in(corpus)
    if (rows < 0).any():
        raise InputError(f"{(rows < 0).sum()} of the model's documents are not in {corpus.name}.")
    return corpus.subset(rows)


def _focus(model: TopicModel, corpus: Corpus) -> pd.Series:
    """For each word, how alike two passages that contain it are in their topics; 0 for any two passages.

    It is NaN for a word of one passage, and for a model of one topic.
    """
    if model.kind == "BERTopic":  # it can place only its own documents
        counts, shares = corpus.counts_in(model.vocabulary), normalize(model.doc_weights, "l1").toarray()
    else:
        counts = passages(corpus).counts_in(model.vocabulary)
        shares = model.infer_counts(counts)
    occurs = sparse.csr_array(counts > 0, dtype=np.float32)
    usual = np.average(shares, axis=0, weights=occurs.sum(axis=1))
    unusual = normalize((shares - usual) / np.sqrt(np.maximum(usual, 1e-9)))
    spread = occurs.sum(axis=0)
    cosines = ((occurs.T @ unusual) ** 2).sum(axis=1) - spread  # summed over the pairs of passages
    pairs = np.where((spread > 1) & (model.topics > 1), spread * (spread - 1), np.nan)
    return pd.Series(cosines / pairs, model.vocabulary)

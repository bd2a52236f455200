"""What the viewer and the intrusion test share: the offline page, and a model's words in a corpus."""

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader
from scipy import sparse

from ..corpus.corpus import Corpus
from ..models.model import TopicModel
from .sheets import FORMAT_VERSION, Layout

OCCURS = 0.05  # a topic occurs in a document that it has this share of
EXCERPT = 2000  # characters of a document


def render(template: str, title: str, layout: Layout, sheet: pd.DataFrame, **data: object) -> str:
    """sheet: the blank rows that the page fills in and exports, in the order in which it shows them."""
    data |= {
        "sheet": sheet.to_dict("records"),
        "columns": layout.columns,
        "requiredColumns": layout.required,
        "ownerColumn": layout.owner,
        "itemColumn": layout.item,
        "storageKey": f"topicstudy {FORMAT_VERSION} {sheet[layout.owner].iloc[0]}",
    }
    templates = Environment(loader=PackageLoader(__package__, "page"), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return templates.get_template(template).render(data=data, title=title)


def excerpt(text: str, longest: int = EXCERPT) -> str:
    return text if len(text) <= longest else text[:longest] + "…"


def by_row(matrix: sparse.sparray) -> sparse.csr_array:
    """Each row as shares of its sum."""
    return sparse.csr_array(sparse.diags_array(1 / np.maximum(matrix.sum(axis=1), 1e-300)) @ matrix)


def topics_of_words(model: TopicModel) -> sparse.csr_array:
    """(V, K): how each word divides among the topics. A word's IDF cancels, so this suits c-TF-IDF too."""
    return by_row(by_row(model.word_weights).T @ sparse.diags_array(model.topic_shares))


def document_words(model: TopicModel, corpus: Corpus, words: list[str]) -> sparse.csr_array:
    """(K, words): their counts in each topic's documents, as far as the corpus has those."""
    rows = model.rows_in(corpus)
    return by_row(model.doc_weights[rows >= 0]).T.tocsr() @ corpus.counts_in(words)[rows[rows >= 0]]


def word_counts(model: TopicModel, corpus: Corpus) -> pd.Series:
    """Each of the model's words' count in the corpus, or by the model's account if the corpus lacks it."""
    modelled = model.doc_weights.sum(axis=0) @ by_row(model.word_weights)
    counted = corpus.frequencies.reindex(model.vocabulary)
    return counted.where(counted > 0, modelled).round().clip(lower=1)

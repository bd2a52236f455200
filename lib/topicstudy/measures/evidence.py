"""What counts as a piece of evidence: whole documents, and the clusters that they fall into."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..corpus.corpus import Corpus
from ..errors import InputError
from ..models.model import TopicModel
from .regression import summing
from .variables import Variable, tidy

NESTED = 0.75  # of a typical group, the part that must lie in unmixed units: some speakers do change party
MOST_PERIODS = 100


class Wholes(NamedTuple):
    """N documents as they were before cutting, in the order of the corpus."""

    ids: pd.Series
    works: pd.Series  # copies of a text count as one work
    metadata: pd.DataFrame
    lengths: np.ndarray  # tokens that the model accounts for; 0 if it cannot tell this document's shares
    shares: np.ndarray  # (N, K)
    of_fitted: sparse.csr_array | None  # (N, D) averages the model's own documents, if these are among them

    def only(self, wanted: np.ndarray) -> "Wholes":
        tables = (table[wanted].reset_index(drop=True) for table in (self.ids, self.works, self.metadata))
        ids, works, metadata = tables
        of_fitted = None if self.of_fitted is None else self.of_fitted[wanted]
        return Wholes(ids, works, metadata, self.lengths[wanted], self.shares[wanted], of_fitted)


class Unit(NamedTuple):
    name: str
    clusters: np.ndarray  # (N,) numbered from 0

    @property
    def size(self) -> int:
        return int(self.clusters.max()) + 1


def whole_documents(model: TopicModel, corpus: Corpus) -> Wholes:
    """Parts are put together again and inferred as one, because shares inferred part by part depend on the
    parts' length: a short part is drawn towards fewer topics.
    """
    if not isinstance(model, TopicModel) or not isinstance(corpus, Corpus):
        got = f"{type(model).__name__} and {type(corpus).__name__}"
        raise InputError(f"The first two arguments must be a TopicModel and a Corpus; got {got}.")
    ids = pd.Series(corpus.ids).str.replace(r"#\d{4,}$", "", regex=True)
    keys = pd.concat([ids, pd.Series(corpus.works), corpus.metadata.reset_index(drop=True)], axis=1)
    whole = pd.factorize(pd.util.hash_pandas_object(keys, index=False))[0]
    join, first = summing(whole), np.unique(whole, return_index=True)[1]

    rows = model.rows_in(corpus)
    fitted = np.flatnonzero(rows >= 0)
    own = sparse.csr_array((np.ones(len(fitted)), (rows[fitted], fitted)), (len(corpus), len(rows)))
    all_fitted = len(fitted) == len(corpus)
    lengths = join @ (own.sum(axis=1) * corpus.lengths)
    of_fitted = sparse.diags_array(1 / np.maximum(lengths, 1)) @ (join * corpus.lengths) @ own
    if model.kind == "BERTopic" or (all_fitted and len(first) == len(corpus)):
        shares = of_fitted @ model.doc_topic
    else:
        counts = join @ (corpus if all_fitted else model.prepare(corpus)).counts_in(model.vocabulary)
        shares, lengths = model.infer_counts(counts), counts.sum(axis=1)
    if not lengths.any():
        raise InputError(f"This model knows none of the documents or words of {corpus.name}.")

    works = pd.Series(corpus.works).iloc[first].reset_index(drop=True)
    copies = works.groupby(corpus.groups[first]).transform("first")
    works = works.where(works.duplicated(keep=False), copies)  # a stock phrase must not tie speakers together
    metadata = corpus.metadata.iloc[first].reset_index(drop=True)
    return Wholes(
        ids.iloc[first].reset_index(drop=True),
        works,
        metadata,
        lengths,
        shares,
        of_fitted if all_fitted else None,
    )


def unit_by(column: str | None, wholes: Wholes) -> Unit:
    """The clusters of a column, or the works. Where the column is blank, each work stands alone."""
    clusters = pd.factorize(wholes.works)[0]
    if column is not None:
        named = pd.factorize(tidy(wholes.metadata[column]))[0]
        clusters = pd.factorize(np.where(named < 0, -1 - clusters, named))[0]
    return Unit(column or "work", clusters)


def coarsest_unit(variable: Variable, wholes: Wholes) -> Unit:
    """Of the works and the other columns, the one with the fewest values within which the variable stays."""
    values = pd.Series(pd.factorize(variable.values)[0])
    units = []
    for column in wholes.metadata.columns.drop(variable.name):
        unit = unit_by(column, wholes)
        unmixed = values.groupby(unit.clusters).transform("nunique") == 1
        named = tidy(wholes.metadata[column]).notna()
        # A column that only spells the groups another way is no unit; a speaker with one age is.
        finer = unit.clusters[named].size and len(set(unit.clusters[named])) > values[named].nunique()
        speaker_like = variable.kind == "number" and values.nunique() > 2 and unit.size == values.nunique()
        if (finer or speaker_like) and unmixed.groupby(values).mean().mean() >= NESTED:
            units.append(unit)
    return min([unit_by(None, wholes), *units], key=lambda unit: unit.size)


def periods(variable: Variable) -> Unit:
    """Each point in time, or equal stretches if there are very many."""
    times = variable.values
    if times.nunique() <= MOST_PERIODS:
        return Unit(variable.name, pd.factorize(times)[0])
    return Unit(f"stretch of {variable.name}", pd.factorize(pd.cut(times, MOST_PERIODS))[0])

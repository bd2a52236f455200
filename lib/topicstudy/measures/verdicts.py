"""One plain verdict a topic, from the corpus alone. It says where to start reading, and replaces no reader."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from ..corpus.corpus import Corpus
from ..errors import InputError
from ..models.model import TopicModel

def focus(model, corpus):
    shares = normalize(model.doc_weights.astype(float), "l1")
    occurs = sparse.csr_array(corpus.counts_in(model.vocabulary) > 0, dtype=float)
    types = occurs.sum(axis=1)
    usual = types @ shares / types.sum()
    unusual = normalize((shares.toarray() - usual) / np.sqrt(usual))
    spread = occurs.sum(axis=0)
    summed = occurs.T @ unusual
    return ((summed**2).sum(axis=1) - spread) / np.maximum(spread * (spread - 1), 1)

"""Models from MALLET and gensim as TopicModels, and MALLET's two result files from ours."""

import copy
import csv
import gzip
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..corpus.corpus import Corpus
from ..errors import InputError
from ..storage import write_text
from .kernels.sampler import log_likelihoods, tally
from .model import TopicModel


def read_mallet_state(path: str | Path, *, ids: Sequence[str] | None = None) -> TopicModel:
    """Read the file that ``--output-state`` writes.

    It does not name the documents; ``ids`` does, in MALLET's order.
    """
    try:
        with gzip.open(path, "rt", encoding="utf-8") as state:
            _, alpha_line, beta_line = (state.readline() for _ in range(3))
            alpha, beta = np.array(alpha_line.split(":")[1].split(), float), float(beta_line.split(":")[1])
            # The source field may contain spaces, so the fields are counted from both ends.
            words: dict[int, str] = {}
            rows: np.ndarray = np.fromiter(_tokens(state, words), np.dtype((np.uint32, 3)))
        documents, types, z = rows.T
        if z.max() >= len(alpha):
            raise ValueError(f"topic {z.max()} has no alpha")
    except (OSError, ValueError, IndexError, EOFError) as error:
        raise InputError(f"{path} is not a MALLET state file ({error}).") from None
    names = [f"mallet-{d}" for d in range(documents.max() + 1)] if ids is None else list(map(str, ids))
    if len(names) <= documents.max():
        raise InputError(f"{path} has {documents.max() + 1} documents, but ids names {len(names)}.")
    vocabulary = [words.get(number, f"(unused {number})") for number in range(max(words) + 1)]
    n_dk = tally(documents.copy(), z.astype(np.uint16), (len(names), len(alpha)))
    n_wk = tally(types.copy(), z.astype(np.uint16), (len(vocabulary), len(alpha)))
    per_token = sum(log_likelihoods(n_dk, n_wk, alpha, beta)) / len(z)
    return TopicModel("MALLET LDA", vocabulary, names, n_wk.T.tocsr(), n_dk, alpha, beta, per_token)


def _tokens(lines: Iterable[str], words: dict[int, str]) -> Iterator[tuple[int, int, int]]:
    for line in lines:
        head, number, word, topic = line.rsplit(" ", 3)
        words[int(number)] = word
        yield int(head.partition(" ")[0]), int(number), int(topic)


def write_mallet_files(model: TopicModel, folder: str | Path) -> None:
    """doc-topics.txt and topic-keys.txt, as MALLET 2.0.8 writes them."""
    names = ["_".join(name.split()) for name in model.ids]
    shares = pd.DataFrame(model.doc_topic, index=pd.MultiIndex.from_arrays([range(len(names)), names]))
    write_text(
        Path(folder) / "doc-topics.txt",
        shares.to_csv(sep="\t", header=False, quoting=csv.QUOTE_NONE, lineterminator="\n"),
    )
    keys = (f"{k}\t{model.alpha[k]:.5g}\t{' '.join(words)} \n" for k, words in enumerate(model.top_words(20)))
    write_text(Path(folder) / "topic-keys.txt", "".join(keys))


def bags(corpus: Corpus, vocabulary: list[str] | None = None) -> list[list[tuple[int, int]]]:
    """Each document as gensim takes it: pairs of a word's number and its count."""
    counts = corpus.counts_in(vocabulary or corpus.vocabulary)
    rows = (slice(*bounds) for bounds in itertools.pairwise(counts.indptr))
    return [list(zip(counts.indices[row].tolist(), counts.data[row].tolist(), strict=True)) for row in rows]


def from_gensim(model: Any, corpus: Corpus) -> TopicModel:
    """A gensim ``LdaModel`` or ``HdpModel``, with the shares that it infers for ``corpus``, none dropped."""
    if hasattr(model, "m_lambda"):
        vocabulary = [model.id2word[number] for number in range(model.m_W)]
        alpha, gamma = np.maximum(model.lda_alpha, 1e-10), model.inference(bags(corpus, vocabulary))
        return _variational("gensim HDP", corpus, vocabulary, (model.m_lambda, model.m_eta), alpha, gamma)
    vocabulary = [model.id2word[number] for number in range(model.num_terms)]
    weights = model.state.get_lambda()
    floor = float(weights.min())
    return _variational(
        "gensim LDA",
        corpus,
        vocabulary,
        (weights - floor, floor),
        model.alpha,
        copy.deepcopy(model).inference(bags(corpus, vocabulary))[0],
    )


def _variational(
    kind: str,
    corpus: Corpus,
    vocabulary: list[str],
    topics: tuple[np.ndarray, float],
    alpha: np.ndarray,
    gamma: np.ndarray,
) -> TopicModel:
    weights, beta = topics
    words, documents = (
        sparse.csr_array(np.where(weights > beta * 1e-4, weights, 0), dtype=np.float32),
        np.maximum(gamma - alpha, 0),
    )
    return TopicModel(
        kind, vocabulary, corpus.ids, words, sparse.csr_array(documents), np.asarray(alpha, float), beta
    ).tied_to(corpus)

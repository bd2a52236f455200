"""Word vectors, and gensim's document vectors on one thread so that a seed gives one result."""

import io
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, redirect_stderr
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ..corpus.corpus import Corpus
from ..errors import InputError

Vectors = str | Path | Mapping[str, np.ndarray] | np.ndarray | None

DIMENSIONS = 50
WINDOW = 10  # words to either side; fewer in a corpus that would give more than MOST_PAIRS
MOST_PAIRS = 10_000_000
SMOOTHING = 0.75  # word2vec's power of a context's count, which keeps rare contexts from dominating

_LONGEST = 10_000  # gensim silently ignores a document's later tokens
_INFERENCE_PASSES = 50


def _quietly() -> AbstractContextManager:
    """gensim 4.4 prints "Exception ignored" whenever a dot product happens to be exactly -1."""
    return redirect_stderr(io.StringIO())


def word_vectors(corpus: Corpus, source: Vectors = None, *, seed: int = 0) -> np.ndarray:
    """(V, dimensions), with NaN for a word that the source lacks. Without a source they are learnt."""
    if source is None:
        return _learn_vectors(corpus, seed)
    if isinstance(source, np.ndarray):
        if source.ndim != 2 or len(source) != len(corpus.vocabulary):
            raise InputError(
                f"vectors needs a row for each of the {len(corpus.vocabulary)} words; got {source.shape}."
            )
        return source.astype(float)
    keyed = _read_vectors(Path(source).expanduser()) if isinstance(source, str | Path) else source
    spellings = [
        next((s for s in (w, w.capitalize(), w.upper()) if s in keyed), None) for w in corpus.vocabulary
    ]
    if not any(spellings):
        raise InputError("The word vectors contain none of the corpus's words.")
    missing = np.full(len(keyed[next(filter(None, spellings))]), np.nan)
    return np.array([missing if spelling is None else keyed[spelling] for spelling in spellings], float)


def _read_vectors(path: Path) -> Mapping[str, np.ndarray]:
    from gensim.models import KeyedVectors

    try:
        with path.open("rb") as file:
            bare = len(file.readline().split()) > 2 and path.suffix not in (".gz", ".bz2")
        return KeyedVectors.load_word2vec_format(path, binary=".bin" in path.suffixes, no_header=bare)
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{path} is not a word2vec or GloVe vector file ({error}).") from None


def _learn_vectors(corpus: Corpus, seed: int) -> np.ndarray:
    """The SVD of positive pointwise mutual information, skip-gram's counterpart (Levy and Goldberg 2014).

    Word2Vec itself leaves the words of a small corpus all pointing one way, and takes ten times as long.
    """
    words, size = corpus.tokens.ids.astype(np.int32), len(corpus.vocabulary)
    document = np.repeat(np.arange(len(corpus), dtype=np.int32), corpus.lengths)
    together = sparse.csr_array((size, size), dtype=np.float32)
    for gap in range(1, int(np.clip(MOST_PAIRS // len(words), 1, WINDOW)) + 1):
        near = document[gap:] == document[:-gap]
        pairs = (words[gap:][near], words[:-gap][near])
        together += sparse.csr_array((np.ones(near.sum(), np.float32), pairs), together.shape)
    together += together.T
    as_word = together.sum(axis=1)
    as_context = as_word**SMOOTHING / ((as_word**SMOOTHING).sum() or 1)
    by_chance = np.repeat(as_word, np.diff(together.indptr)) * as_context[together.indices]
    together.data = np.maximum(np.log(together.data / by_chance), 0)
    together.eliminate_zeros()
    if not together.nnz:
        raise InputError(
            "No words keep company in these documents, so word vectors cannot be learnt from them."
        )
    directions, strengths, _ = randomized_svd(together, min(DIMENSIONS, size), random_state=seed)
    vectors = normalize(directions * np.sqrt(strengths)).astype(float)
    vectors[np.diff(together.indptr) == 0] = np.nan
    return vectors


def _doc2vec_model(corpus: Corpus, settings: Mapping[str, float]) -> tuple[Any, list[Any]]:
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    documents = list(corpus.tokens.as_lists())
    # A corpus is often sorted by subject, which training must not follow.
    order = np.random.default_rng(int(settings["seed"])).permutation(len(documents)).tolist()
    tagged = [
        TaggedDocument(documents[d][at : at + _LONGEST], [d])
        for d in order
        for at in range(0, len(documents[d]) + 1, _LONGEST)
    ]
    model = Doc2Vec(**{"min_count": 1, **settings, "workers": 1})
    model.build_vocab(tagged)
    return model, tagged


def fit_doc2vec(corpus: Corpus, *, memory: bool, seed: int, **settings: float) -> dict[str, Any]:
    """The weights of gensim's ``Doc2Vec(**settings)``; ``memory`` picks distributed memory over DBOW."""
    settings |= {"dm": int(memory), "seed": int(seed)}
    model, tagged = _doc2vec_model(corpus, settings)
    with _quietly():
        model.train(tagged, total_examples=len(tagged), epochs=model.epochs)
    weights = {"documents": model.dv.vectors, "output": model.syn1neg, "settings": settings}
    return weights | ({"words": model.wv.vectors} if memory else {})


def doc2vec_encoder(corpus: Corpus, weights: Mapping[str, Any]) -> Callable[[Corpus], np.ndarray]:
    """gensim's ``infer_vector``, but with a seeded start: Python's hash differs in every process."""
    from gensim.models.doc2vec_inner import train_document_dbow, train_document_dm

    model, _ = _doc2vec_model(corpus, weights["settings"])
    model.syn1neg, model.wv.vectors = weights["output"], weights.get("words", model.wv.vectors)
    train = train_document_dm if model.dm else train_document_dbow
    frozen = {"learn_words": False, "learn_hidden": False, "doctags_lockf": np.ones(1, np.float32)}

    def encode(questions: Corpus) -> np.ndarray:
        vectors = np.zeros((len(questions), model.vector_size), np.float32)
        for row, words in zip(vectors[:, None], questions.tokens.as_lists(), strict=True):
            if any(word in model.wv for word in words):
                model.random = np.random.RandomState(crc32(" ".join(words).encode()))
                row += (model.random.random(model.vector_size) - 0.5) / model.vector_size
                with _quietly():
                    for rate in np.linspace(model.alpha, model.min_alpha, _INFERENCE_PASSES):
                        train(model, words, [0], rate, doctag_vectors=row, **frozen)
        return vectors

    return encode

"""Sentence embeddings of whole documents. A model alone reads only a text's first hundred words or so."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from ..errors import InputError
from ..parallel import progress

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
HOW_TO_INSTALL = "Add it with: pip install bertopic (the extra topicstudy[embeddings])."
BLOCK = 256  # pieces between updates of the progress bar


def embeddings_installed() -> bool:
    return all(find_spec(name) for name in ("sentence_transformers", "bertopic"))


def is_local(model: str) -> bool:
    """Whether it is a folder, or a hub model that was downloaded before."""
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # no hub name
        return Path(model).is_dir() or isinstance(try_to_load_from_cache(model, "modules.json"), str)
    return False


@lru_cache(maxsize=1)
def load_encoder(model: str) -> Any:
    """A hub model or local folder, on a GPU and in 16-bit numbers where the hardware has them."""
    if not embeddings_installed():
        raise InputError(f"The embedding stack is not installed. {HOW_TO_INSTALL}")
    import torch
    from sentence_transformers import SentenceTransformer

    # A model that is already here needs no network, unless its download was cut short.
    for local in (True, False) if is_local(model) else (False,):
        try:
            encoder = SentenceTransformer(model, local_files_only=local)
            break
        except (OSError, ValueError, TypeError) as error:
            if not local:
                raise InputError(
                    f"embedding_model {model!r} is no folder and could not be downloaded."
                ) from error
    if encoder.device.type == "cuda":
        return encoder.half()
    if encoder.device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return encoder.bfloat16()
    return encoder


def cut_into_pieces(texts: Sequence[str], encoder: Any) -> list[tuple[int, str, int]]:
    """(text number, piece, tokens): equal pieces that each fit into the model."""
    room, pieces = encoder.max_seq_length - 4, []  # the model's own marks, and slack for a cut inside a word
    for number, text in enumerate(texts):
        spans = encoder.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        starts = [start for start, _ in spans["offset_mapping"]]
        count = max(-(-len(starts) // room), 1)
        cuts = [0, *(starts[part * len(starts) // count] for part in range(1, count)), len(text)]
        pieces += [(number, text[a:b], len(starts) // count) for a, b in itertools.pairwise(cuts)]
    return pieces


def _forbid_nested_threads() -> None:
    """Numba allows them once UMAP is imported, which makes pip's PyTorch thirty times slower."""
    for library in ThreadpoolController().select(user_api="openmp").lib_controllers:
        if hasattr(library.dynlib, "omp_set_max_active_levels"):  # not in Microsoft's OpenMP
            library.dynlib.omp_set_max_active_levels(1)


def encode_pieces(pieces: Sequence[str], encoder: Any) -> np.ndarray:
    _forbid_nested_threads()
    batch = 8 if encoder.device.type == "cpu" else 128  # small batches stay in a CPU's cache
    vectors = []
    with progress("Embedding", len(pieces)) as bar:
        for start in range(0, len(pieces), BLOCK):
            vectors.append(
                encoder.encode(list(pieces[start : start + BLOCK]), batch_size=batch, show_progress_bar=False)
            )
            bar.update(len(vectors[-1]))
    return np.concatenate(vectors).astype(np.float32)


def embed(texts: Sequence[str], *, model: str = DEFAULT_MODEL, whole: bool = True) -> np.ndarray:
    """A unit vector for each text: the mean of its pieces, or with ``whole=False`` its opening alone."""
    encoder = load_encoder(model)
    # Sorted, so that the order of the rows cannot change the batches and with them the last digits.
    distinct = sorted(set(texts))
    pieces = (
        cut_into_pieces(distinct, encoder) if whole else [(n, text, 1) for n, text in enumerate(distinct)]
    )
    owners, parts, _ = zip(*sorted(pieces, key=lambda piece: -piece[2]), strict=True)
    vectors = encode_pieces(parts, encoder)
    pooled = np.zeros((len(distinct), vectors.shape[1]), np.float32)
    np.add.at(pooled, list(owners), vectors)
    row = {text: number for number, text in enumerate(distinct)}
    return (pooled / np.linalg.norm(pooled, axis=1, keepdims=True))[[row[text] for text in texts]]

"""Sentence embeddings of whole documents. A model alone reads only a text's first hundred words or so."""

import itertools
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from llvmlite.binding import get_host_cpu_features
from sklearn.preprocessing import normalize
from threadpoolctl import ThreadpoolController

from ..errors import InputError
from ..parallel import progress

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

Role = Literal["document", "query"]

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
HOW_TO_INSTALL = "Add it with: pip install bertopic (the extra topicstudy[embeddings])."
BLOCK = 256  # pieces between updates of the progress bar
BATCH_CHARACTERS = 8000  # small batches stay in a CPU's cache
MARKS = 4  # tokens for the model's own marks, and slack for a cut inside a word
PROMPT_NAMES = {"document": ("document", "passage", "corpus"), "query": ("query",)}


def embeddings_installed() -> bool:
    return all(find_spec(name) for name in ("sentence_transformers", "bertopic"))


def has_bfloat16() -> bool:
    return bool(get_host_cpu_features().get("avx512bf16"))


def is_local(model: str | Path) -> bool:
    """Whether it is a folder, or a hub model that was downloaded before."""
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # no hub name
        return Path(model).is_dir() or isinstance(try_to_load_from_cache(str(model), "modules.json"), str)
    return False


@lru_cache(maxsize=1)
def load_encoder(model: str | Path) -> "SentenceTransformer":
    """A hub model or local folder, on a GPU and in 16-bit numbers where the hardware has them.

    The environment variable TOPICSTUDY_DEVICE, such as ``cpu``, overrides the choice of the device.
    """
    if not embeddings_installed():
        raise InputError(f"The embedding stack is not installed. {HOW_TO_INSTALL}")
    import torch
    from sentence_transformers import SentenceTransformer

    device = os.environ.get("TOPICSTUDY_DEVICE") or None
    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError):
        raise InputError(
            f"TOPICSTUDY_DEVICE is {device!r}, which PyTorch cannot use here. Try cpu."
        ) from None

    # A model that is already here needs no network, unless its download was cut short.
    for local in (True, False) if is_local(model) else (False,):
        try:
            encoder = SentenceTransformer(str(model), device=device, local_files_only=local)
            break
        except (OSError, ValueError, TypeError) as error:
            if not local:
                raise InputError(
                    f"embedding_model {str(model)!r} is no folder and could not be downloaded."
                ) from error
    if encoder.transformers_model is None:  # a static model sums thousands of vectors, too many for 16 bits
        return encoder
    if encoder.device.type == "cuda":
        return encoder.half()
    if encoder.device.type == "cpu" and has_bfloat16():
        return encoder.bfloat16()
    return encoder


def _prompt(encoder: "SentenceTransformer", role: Role) -> str:
    """The library would prefer an empty "document" prompt to the model's "passage" or default one."""
    names = [*PROMPT_NAMES[role], encoder.default_prompt_name or ""]
    return next(filter(None, map(encoder.prompts.get, names)), "")


def cut_into_pieces(
    texts: Sequence[str], encoder: "SentenceTransformer", role: Role = "document"
) -> list[tuple[int, str, int]]:
    """(text number, piece, tokens): equal pieces that each fit into the model beside its prompt."""
    assert encoder.max_seq_length, "only a static model has no limit, and its texts are not cut"
    room = encoder.max_seq_length - MARKS - len(encoder.tokenizer.tokenize(_prompt(encoder, role)))
    pieces = []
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


def encode_pieces(
    pieces: Sequence[str], encoder: "SentenceTransformer", role: Role = "document"
) -> np.ndarray:
    _forbid_nested_threads()
    encode = encoder.encode_query if role == "query" else encoder.encode_document
    prompt, vectors = _prompt(encoder, role) or None, []
    with progress("Embedding", len(pieces)) as bar:
        for start in range(0, len(pieces), BLOCK):
            block = list(pieces[start : start + BLOCK])
            on_cpu = int(np.clip(BATCH_CHARACTERS // max(1, *map(len, block)), 8, 128))
            batch = on_cpu if encoder.device.type == "cpu" else 128
            vectors.append(
                np.asarray(encode(block, prompt=prompt, batch_size=batch, show_progress_bar=False))
            )
            bar.update(len(block))
    return np.concatenate(vectors).astype(np.float32)


def embed(
    texts: Sequence[str], *, model: str | Path = DEFAULT_MODEL, whole: bool = True, role: Role = "document"
) -> np.ndarray:
    """A unit vector for each text: the mean of its pieces, or with ``whole=False`` its opening alone.

    role: ``"query"`` for questions. A model that has a prompt for the role gets it before every piece.
    """
    if role not in PROMPT_NAMES:
        raise InputError(f'role must be "document" or "query"; got {role!r}.')
    encoder = load_encoder(model)
    # Sorted, so that the order of the rows cannot change the batches and with them the last digits.
    distinct = sorted(set(texts))
    if whole and encoder.transformers_model is not None:  # a static model reads any length at once
        pieces = cut_into_pieces(distinct, encoder, role)
    else:
        pieces = [(number, text, 1) for number, text in enumerate(distinct)]
    owners, parts, _ = zip(*sorted(pieces, key=lambda piece: -piece[2]), strict=True)
    vectors = encode_pieces(parts, encoder, role)
    pooled = np.zeros((len(distinct), vectors.shape[1]), np.float32)
    np.add.at(pooled, list(owners), vectors)
    row = {text: number for number, text in enumerate(distinct)}
    return normalize(pooled)[[row[text] for text in texts]]

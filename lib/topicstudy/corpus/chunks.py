"""Cut long works into parts of similar length, at paragraph ends where there are any."""

import re

import numpy as np

LONG = 5  # a work is cut if it would give more parts than this

_BREAKS = (r"\n\s*\n", r"(?<![-¬⸗])\n", r"(?<=[.!?…])\s+", r"\s+")


def _pieces(text: str, words: int, level: int = 0) -> list[str]:
    """Paragraphs; one that is far too long falls into lines, then sentences, then words."""
    if len(text.split()) <= 2 * words:
        return [text]
    cuts = [0, *(match.end() for match in re.finditer(_BREAKS[level], text))]
    parts = (text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True))
    return [piece for part in parts for piece in _pieces(part, words, level + 1)]


def chunk(text: str, words: int) -> list[str]:
    if len(text) <= LONG * words or len(text.split()) <= LONG * words:
        return [text]
    pieces = _pieces(text, words)
    sizes = np.array([len(piece.split()) for piece in pieces])
    # Each piece goes to the part that its middle falls in, so the last part is no stub.
    part = (np.cumsum(sizes) - sizes / 2) * round(sizes.sum() / words) // sizes.sum()
    part = np.minimum(part, round(sizes.sum() / words) - 1)
    starts = np.flatnonzero(np.diff(part, prepend=-1))
    return ["".join(pieces[a:b]).strip() for a, b in zip(starts, [*starts[1:], len(pieces)], strict=True)]

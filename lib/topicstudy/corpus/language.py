"""Whether texts are in the language that was named, judged by their function words."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from ..errors import InputError
from .splitting import WORD, lower, modern
from .text import STOP_LISTS, general_stop_words

SAMPLE_TEXTS, SAMPLE_CHARACTERS = 1000, 1000
# Another language is plain if words that only its list has are this many, this common, and this far ahead.
FEWEST_WORDS, LEAST_SHARE, LEAD = 4, 0.1, 3


@cache
def _function_words() -> pd.DataFrame:
    """Words × languages."""
    languages = sorted(file.name[:-4] for file in STOP_LISTS.iterdir() if file.name.endswith(".txt"))
    lists = {code: dict.fromkeys(general_stop_words(code), 1) for code in languages}
    return pd.DataFrame(lists).fillna(0).astype(bool)


def other_languages(texts: Sequence[str], language: str, source: str) -> dict[str, float]:
    """The share of a sample of the texts that is in each other language. Stops if they plainly all are."""
    table = _function_words()
    if language not in table:
        return {}
    listed, row_of = table.to_numpy(), {word: row for row, word in enumerate(table.index)}
    own = table[[language]].to_numpy()
    only_theirs, only_ours = listed & ~own, own & ~listed

    def likely(words: list[str]) -> str | None:
        rows, counts = np.unique([row_of[word] for word in words if word in row_of], return_counts=True)
        if len(rows) < FEWEST_WORDS:
            return None
        theirs, ours = counts @ only_theirs[rows], counts @ only_ours[rows]
        best = (theirs - ours).argmax()
        is_plain = theirs[best] >= max(LEAD * ours[best], LEAST_SHARE * len(words))
        return (
            str(table.columns[best]) if is_plain and only_theirs[rows, best].sum() >= FEWEST_WORDS else None
        )

    chosen = np.random.default_rng(0).permutation(len(texts))[:SAMPLE_TEXTS]
    passages = [WORD.findall(lower(modern(_middle(texts[d])), language)) for d in chosen]
    if other := likely([word for words in passages for word in words]):
        raise InputError(
            f"The texts of {source} seem to be in the language {other!r}, not {language!r}."
            f" Set language to {other}."
        )
    shares = pd.Series(map(likely, passages)).value_counts() / len(passages)
    return {str(code): float(share) for code, share in shares.items()}


def _middle(text: str) -> str:
    start = max(len(text) - SAMPLE_CHARACTERS, 0) // 2
    return text[start : start + SAMPLE_CHARACTERS]

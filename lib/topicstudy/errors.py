"""The errors that users are meant to read, and the checks that raise them."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral


class InputError(ValueError):
    """A file or setting cannot be used. The message says which, and what would work."""

    def _render_traceback_(self) -> list[str]:
        """What Jupyter shows in place of a traceback."""
        return [f"{type(self).__name__}: {self}"]


class Skip(InputError):
    """A notebook cannot run here. A run says why, keeps the notebook's earlier results, and goes on."""


def whole_number(name: str, value: object, least: int, most: int | None = None) -> int:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    number = int(value) if isinstance(value, Integral) else 0
    if not whole or number < least or (most is not None and number > most):
        allowed = f"of at least {least}" if most is None else f"from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number {allowed}; got {value!r}.")
    return number


def suggestion(word: str, allowed: Iterable[str]) -> str:
    """A sentence that names the nearest allowed word, or all of them."""
    choices = list(allowed)
    nearest = get_close_matches(word.lower(), choices, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(choices)}."

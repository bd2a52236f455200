"""A notebook's parameters, told apart from its other variables."""

import ast
from collections.abc import Mapping
from copy import deepcopy
from difflib import get_close_matches
from typing import Any

from .settings import READING, SETTINGS, check_settings

PLAIN = str | int | float | list | dict | None
MISSPELT = 0.8  # a name this like a setting's is taken for a slip, and not for a parameter of the user's own
FEWEST_SETTINGS = 3  # in a parameter cell


def literals(source: str) -> dict[str, Any]:
    """The values of a cell that does nothing but assign literals; otherwise nothing."""
    found = {}
    try:
        for statement in ast.parse(source).body:
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=value):
                    found[name] = ast.literal_eval(value)
                case _:
                    return {}
    except (SyntaxError, ValueError):
        return {}
    return found


def _declared(variables: Mapping[str, Any]) -> list[str]:
    """The names in the parameter cell that ran last, and in the cell after it, where papermill puts its own.

    Jupyter keeps the cells that have run in ``In``.
    """
    cells = [literals(source) for source in variables.get("In", [])]
    for number in reversed(range(len(cells))):
        if len(cells[number].keys() & SETTINGS.keys()) >= FEWEST_SETTINGS:
            injected = variables["In"][number].startswith("# Parameters") and number > 0
            return [name for cell in cells[number - injected : number + 2] for name in cell]
    return [
        name for name, value in variables.items() if name in SETTINGS or name in READING or _slip(name, value)
    ]


def _slip(name: str, value: object) -> bool:
    return isinstance(value, PLAIN) and bool(get_close_matches(name.lower(), SETTINGS, cutoff=MISSPELT))


def parameters_of(variables: Mapping[str, Any]) -> dict[str, Any]:
    """A checked copy of the parameters among a notebook's variables."""
    values = {name: variables[name] for name in _declared(variables) if name in variables}
    ours = {n: value for n, value in values.items() if n in SETTINGS or n in READING or _slip(n, value)}
    check_settings(ours, "The parameters")
    return deepcopy(values)

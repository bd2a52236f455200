"""A notebook's parameters, told apart from its other variables."""

import ast
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from difflib import get_close_matches
from typing import Any

from .settings import READING, SETTINGS, check_settings

PLAIN = str | int | float | list | dict | None
MISSPELT = 0.8  # a name this like a setting's is taken for a slip, and not for a parameter of the user's own
FEWEST_SETTINGS = 3  # in a parameter cell


def assignments(source: str) -> dict[str, ast.expr]:
    """What a cell assigns to plain names."""
    with suppress(SyntaxError):
        return {
            statement.targets[0].id: statement.value
            for statement in ast.parse(source).body
            if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name)
        }
    return {}


def _declared(variables: Mapping[str, Any]) -> list[str]:
    """The names in the parameter cell that ran last, and in the one that papermill puts after it.

    Jupyter keeps the cells that have run in ``In``.
    """
    names: list[str] = []
    for source in reversed(variables.get("In", [])):
        assigned, injected = assignments(source), source.startswith("# Parameters\n")
        if injected or len(assigned.keys() & SETTINGS.keys()) >= FEWEST_SETTINGS:
            names = [*assigned, *names]
            if not injected:
                break
    return names or [name for name, value in variables.items() if _is_ours(name, value)]


def _is_ours(name: str, value: object) -> bool:
    """Whether it is a setting, or was meant to be one."""
    alike = get_close_matches(name.lower(), SETTINGS, cutoff=MISSPELT)
    return name in SETTINGS or name in READING or (isinstance(value, PLAIN) and bool(alike))


def parameters_of(variables: Mapping[str, Any]) -> dict[str, Any]:
    """A checked copy of the parameters among a notebook's variables."""
    values = {name: variables[name] for name in _declared(variables) if name in variables}
    ours = {name: value for name, value in values.items() if _is_ours(name, value)}
    check_settings(ours, "The parameters")
    return deepcopy(values)

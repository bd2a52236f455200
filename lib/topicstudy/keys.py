"""A key for a function and its arguments, which changes whenever their result could.

Data counts by its content, this package's code by its source, and other libraries by their versions.
A function written in a notebook counts by its own code and by every variable that it uses.
"""

import ast
import dis
import hashlib
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache, partial
from importlib.metadata import PackageNotFoundError, version
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import joblib
import numpy as np
import pandas as pd
from scipy import sparse

from .storage import digest

PACKAGE = __name__.partition(".")[0]
DISTRIBUTIONS = {"sklearn": "scikit-learn", "umap": "umap-learn", "yaml": "pyyaml", "bs4": "beautifulsoup4"}
CARRIERS = {"errors", "parallel", "storage", "cache", "keys"}  # modules that shape no result


def key_of(*values: object) -> str:
    return digest(_describe(values, ()))[:32]


def _describe(value: object, callers: tuple[object, ...]) -> object:
    """``value`` in JSON's terms. callers: the functions being described, so that recursion ends."""
    describe = partial(_describe, callers=callers)
    match value:
        case None | bool() | int() | float() | str():
            return value
        case np.generic():
            return value.item()
        case np.ndarray() if value.dtype != object:
            return digest(value)
        case list() | tuple() | range() | np.ndarray():
            words = all(type(item) is str for item in value)
            return digest(list(value)) if words else [describe(item) for item in value]
        case Mapping():
            return describe(list(value.items()))
        case set() | frozenset():
            return sorted(map(key_of, value))
        case pd.DataFrame() | pd.Series():
            return digest(value.to_csv())
        case sparse.sparray() | sparse.spmatrix():
            rows = sparse.csr_array(value).sorted_indices()
            return digest(rows.shape, rows.data, rows.indices.astype(int), rows.indptr.astype(int))
        case Path():
            files = (path for path in [value, *sorted(value.rglob("*"))] if path.is_file())
            return [(path.relative_to(value.parent).as_posix(), _file_hash(path)) for path in files]
        case partial():
            return describe([value.func, value.args, value.keywords])
        case ModuleType():
            return value.__name__ == PACKAGE or [value.__name__, _stamp(value.__name__)]
        case FunctionType():
            return None if value in callers else _describe(_makings(value), (*callers, value))
        case type():
            methods = [one for one in vars(value).values() if isinstance(one, FunctionType)]
            return [value.__qualname__, _stamp(value.__module__) or describe(methods)]
    if is_dataclass(value):
        return describe([type(value), *(getattr(value, one.name) for one in fields(value) if one.compare)])
    return [describe(type(value)), joblib.hash(value)]


def _file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _makings(function: FunctionType) -> list[object]:
    """All that decides what a function does."""
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    if stamp := _stamp(function.__module__):
        return [function.__qualname__, stamp, enclosed]
    codes = list(_nested(function.__code__))
    names = sorted({name for code in codes for name in code.co_names})
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    for module in (value for value in list(used) if isinstance(value, ModuleType)):
        if module.__name__ == PACKAGE:  # by their sources, since importing some of them takes many seconds
            used += [_stamp(f"{PACKAGE}.{module.HOMES[name]}") for name in names if name in module.HOMES]
        elif not _stamp(module.__name__):  # the user's own
            used += [vars(module)[name] for name in names if name in vars(module)]
    constants = [one for code in codes for one in code.co_consts if not isinstance(one, CodeType)]
    instructions = [[code.co_code.hex(), code.co_names] for code in codes]
    imported = [
        one.argval for code in codes for one in dis.get_instructions(code) if one.opname == "IMPORT_NAME"
    ]
    return [
        instructions,
        constants,
        [_stamp(name) for name in imported],
        function.__defaults__,
        function.__kwdefaults__,
        enclosed,
        used,
    ]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


@cache
def library_version(name: str) -> str | None:
    with suppress(PackageNotFoundError):
        return version(DISTRIBUTIONS.get(name, name))
    return None


@cache
def _stamp(module: str | None) -> str | None:
    """A library's version, or a hash of a module of ours and of all that it imports. None for a notebook."""
    top = (module or "__main__").partition(".")[0]
    if top != PACKAGE:
        return "standard" if top in sys.stdlib_module_names else library_version(top)
    found: dict[str, str | None] = {}
    waiting = [str(module)]
    while waiting:
        name = waiting.pop()
        if name not in found and name.partition(".")[0] != PACKAGE:
            found[name] = _stamp(name)
        elif name not in found:
            found[name], imported = _source(name)
            waiting += [other for other in imported if other.removeprefix(f"{PACKAGE}.") not in CARRIERS]
    return digest(found, library_version(PACKAGE))


@cache
def _source(module: str) -> tuple[str | None, list[str]]:
    """A hash of a module of ours, without comments and docstrings, and the modules that it imports."""
    path = Path(__file__).parents[1].joinpath(*module.split(".")).with_suffix(".py")
    if not path.is_file():  # a folder stands for all that is in it
        return None, [f"{module}.{one.stem}" for one in path.with_suffix("").glob("[!_]*.py")]
    tree, imported = ast.parse(path.read_bytes()), []
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = None  # a docstring
        elif isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            home = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            imported += [home] if node.module else [f"{home}.{alias.name}" for alias in node.names]
    word_lists = [_file_hash(one) for one in sorted(path.parent.glob("*/*.txt"))]
    return digest(ast.dump(tree), word_lists), imported

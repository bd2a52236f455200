"""A plotly figure from a table. Each file here serves one notebook, as in ``ts.plots.clusters.maps``."""

from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType


def __getattr__(name: str) -> ModuleType:
    if name not in __dir__():
        raise AttributeError(f"There is no ts.plots.{name}. Choose from: {', '.join(__dir__())}.")
    return import_module(f".{name}", __name__)


def __dir__() -> list[str]:
    return [module.name for module in iter_modules(__path__)]

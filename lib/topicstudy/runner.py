"""Check a study, then run its notebooks in order with papermill.

A notebook's cells tagged "check" read and check its inputs. The runner runs those of all notebooks first.
"""

import io
import os
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import nbformat

from .errors import InputError, Skip
from .parameters import assignments
from .project import find_notebooks, load_study, project_root
from .settings import SETTINGS, beside, check_settings

if TYPE_CHECKING:
    from .estimate import Effort
    from .study import Study


def tagged(notebook: Path, tag: str) -> list[str]:
    cells = nbformat.read(notebook, 4).cells
    return [cell.source for cell in cells if tag in cell.metadata.get("tags", [])]


def declared(notebook: Path) -> dict[str, Any]:
    """A notebook's parameters with their defaults."""
    cells = tagged(notebook, "parameters")
    if len(cells) != 1:
        raise InputError(f'{notebook.name} needs one cell tagged "parameters", with lines such as: seeds = 5')
    variables: dict[str, Any] = {}
    exec(compile(cells[0], notebook.name, "exec"), variables)
    return {name: variables[name] for name in assignments(cells[0])}


def settings_for(study: str | None, overrides: Mapping[str, Any], own_parameters: set[str]) -> dict[str, Any]:
    check_settings(overrides, "The command line")
    settings: dict[str, Any] = {"reading": {}}
    if study:
        settings, path = load_study(study)
        check_settings(
            {name: value for name, value in settings.items() if name not in own_parameters}, path.name
        )
        settings = beside(settings, path.resolve().parent)
    settings |= dict(overrides) | {"reading": settings["reading"] | overrides.get("reading", {})}
    if "corpus" not in settings:
        raise InputError(f"{study} names no corpus. Add a line such as 'corpus: texts.csv'.")
    return settings


def run(
    study: str | None,
    overrides: Mapping[str, Any],
    *,
    fallback: str | None = None,
    only: Sequence[int] | None = None,
    rename: bool = False,
) -> None:
    """rename: if the study's folder holds the results of other texts, take the next free name."""
    notebooks = find_notebooks()
    if unknown := set(only or ()) - notebooks.keys():
        raise InputError(
            f"There is no notebook {min(unknown)}. Choose from: {', '.join(map(str, notebooks))}."
        )
    defaults = {path: declared(path) for path in notebooks.values()}
    settings = settings_for(study, overrides, set().union(*defaults.values()) - SETTINGS.keys())
    if not sys.stderr.isatty():
        os.environ.setdefault("TQDM_DISABLE", "1")  # bars would only fill a log

    from .corpus.datasets import Unreachable
    from .estimate import in_words
    from .keys import key_of
    from .unchanged import LastRun

    if rename:
        settings["study"] = _free_study(settings)
    parameters = {
        path: {name: settings.get(name, default) for name, default in defaults[path].items()}
        for number, path in notebooks.items()
        if number in (only or notebooks)
    }
    try:
        skipped, studies, efforts = _check(parameters)
    except Unreachable as error:
        if not fallback:
            raise
        notice = (
            f"NOTE: the {study} study's data cannot be reached. {error}\nThe {fallback} study takes its"
            f" place; figures/{study}/ is left as it is."
        )
        print(notice, flush=True)
        run(fallback, overrides, only=only)
        print(notice)
        return
    if not studies:
        _run_all(parameters, skipped)
        return

    sources = {notebook.name: [notebook, values] for notebook, values in parameters.items()}
    key = key_of(sources, list(skipped.values()), [study.inputs for study in studies])
    last_run = LastRun(project_root(), studies[0].name, key)
    if not only and last_run.still_stands():
        print("Nothing has changed since the last run, so no notebook was started.")
        _point_to_report(studies[0].name)
        return
    if texts := next((study.texts for study in studies if study.texts), None):
        print(in_words(efforts, len(parameters) - len(skipped), texts, studies[0].jobs), flush=True)
    last_run.forget()
    _run_all(parameters, skipped)
    last_run.remember()


def _free_study(settings: Mapping[str, Any]) -> str:
    from .study import Study

    source, wanted = Study(settings).source(), settings["study"]
    names = (f"{wanted}-{number}" if number > 1 else wanted for number in count(1))
    name = next(name for name in names if not Study({**settings, "study": name}).other_owner(source))
    if name != wanted:
        print(f"figures/{wanted}/ holds the results of other texts, so these go to figures/{name}/.")
    return name


def _check(
    parameters: Mapping[Path, Mapping[str, Any]],
) -> tuple[dict[Path, str], list["Study"], list["Effort"]]:
    """Run every notebook's checks, and say what was read.

    Returns why some notebooks cannot run here, and the studies and efforts that the checks made.
    """
    from .estimate import Effort
    from .study import Study

    skipped, studies, efforts, texts = {}, [], [], None
    for notebook, values in parameters.items():
        variables: dict[str, Any] = {**values, "__name__": "__main__"}
        variables["In"] = ["\n".join(f"{name} = {value!r}" for name, value in values.items())]
        try:
            with redirect_stdout(io.StringIO()):
                for source in tagged(notebook, "check"):
                    exec(compile(source, notebook.name, "exec"), variables)
        except Skip as reason:
            skipped[notebook] = str(reason)
        efforts += [value for value in variables.values() if isinstance(value, Effort)]
        for study in (value for value in variables.values() if isinstance(value, Study)):
            studies.append(study)
            if texts is None and (texts := study.texts):
                print(texts.summary, flush=True)
    return skipped, studies, efforts


def _run_all(parameters: Mapping[Path, Mapping[str, Any]], skipped: Mapping[Path, str]) -> None:
    """A notebook that fails stops only itself. The first failure is raised at the end."""
    from .execution import execute
    from .report.section import note_skipped

    failures = []
    for notebook, values in parameters.items():
        name, start = values.get("study", SETTINGS["study"].default), time.monotonic()
        try:
            if notebook in skipped:
                raise Skip(skipped[notebook])
            print(f"Running {notebook.name}", flush=True)
            execute(notebook, project_root() / "build" / name / notebook.name, values)
            print(f"  done in {time.monotonic() - start:.0f} s", flush=True)
        except Skip as reason:
            print(f"Skipping {notebook.name}. {reason}", flush=True)
            note_skipped(project_root() / "figures" / name, notebook.stem, str(reason))
        except InputError as error:
            print(f"  stopped: {error}", flush=True)
            failures.append(error)
    _point_to_report(name)
    if failures:
        raise failures[0]


def _point_to_report(study: str) -> None:
    page = Path("figures", study, "index.html")
    if (project_root() / page).exists():
        print(f"The report is in {page}")

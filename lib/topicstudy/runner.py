"""Check a study, then run its notebooks in order with papermill."""

import ast
import logging
import os
import shutil
import sys
import time
from collections import ChainMap
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from .corpus.files import decode
from .errors import InputError, suggestion
from .studies.settings import check_settings, locate_files
from .workspace import project_root, shipped_notebooks


def init(folder: Path) -> None:
    shipped = shipped_notebooks()
    files = {folder / "notebooks" / path.name: path for path in sorted(shipped.glob("*.ipynb"))}
    files[folder / "study.yaml"] = Path(__file__).with_name("study.yaml")
    files[folder / "codebook.yaml"] = Path(__file__).parent / "review" / "codebook.yaml"
    for target, source in files.items():
        print(f"kept     {target}" if target.exists() else f"created  {target}")
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
    print(f"Edit {folder / 'study.yaml'}. Then, in that folder, run: topicstudy run study.yaml")


def _find(pattern: str) -> list[Path]:
    """The project's own copies, which may have been edited, or else the shipped ones."""
    return sorted((project_root() / "notebooks").glob(pattern)) or sorted(shipped_notebooks().glob(pattern))


def load_study(study: str) -> dict[str, Any]:
    named = {
        path.stem: path for path in [*shipped_notebooks().glob("studies/*.yaml"), *_find("studies/*.yaml")]
    }
    path = named.get(study, Path(study))
    if not path.is_file():
        raise InputError(
            f"There is no study {study!r}. {suggestion(study, sorted(named))} For your own texts, use"
            " --corpus."
        )
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"{path.name} is not a study file (.yaml). For texts, use --corpus {study}.")
    text = decode(path.name, path.read_bytes())
    try:
        values, tree = yaml.safe_load(text), yaml.compose(text)
    except yaml.YAMLError as error:
        raise InputError(f"{path.name} is not valid YAML: {error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path.name} must consist of lines such as 'corpus: texts.csv'.")
    if len(keys := [key.value for key, _ in tree.value]) > len(values):
        raise InputError(f"{path.name} sets {max(keys, key=keys.count)!r} twice.")
    values = {"study": path.stem} | values | {"reading": values.get("reading") or {}}
    check_settings(values, path.name)
    return locate_files(values, path.resolve().parent)


def notebook_defaults(notebook: Path) -> dict[str, Any]:
    import papermill

    return {
        name: ast.literal_eval(about["default"])
        for name, about in papermill.inspect_notebook(notebook).items()
    }


def run(
    study: str | None,
    overrides: Mapping[str, Any],
    *,
    fallback: str | None = None,
    only: Sequence[int] | None = None,
) -> None:
    check_settings(overrides, "The command line")
    settings = load_study(study) if study else {"reading": {}}
    settings |= dict(overrides) | {"reading": settings["reading"] | overrides.get("reading", {})}
    if "corpus" not in settings:
        raise InputError(f"{study} names no corpus. Add a line such as 'corpus: texts.csv'.")
    if not sys.stderr.isatty():
        os.environ.setdefault("TQDM_DISABLE", "1")  # bars would only fill a log
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")  # this environment's kernel, not another "python3"

    from .corpus.datasets import Unreachable
    from .studies.preflight import preflight, record_skipped_bertopic

    notebooks = {number: _find(f"{number:02}_*.ipynb")[0] for number in range(1, 5)}
    defaults = {number: notebook_defaults(path) for number, path in notebooks.items()}
    wanted = sorted(set(only or notebooks))
    try:
        no_embeddings = preflight(dict(ChainMap(settings, *defaults.values())), wanted)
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

    for number in wanted:
        parameters = {name: value for name, value in settings.items() if name in defaults[number]}
        if no_embeddings and number == 2:
            record_skipped_bertopic(settings["study"], no_embeddings)
            continue
        if no_embeddings and "embedding_model" in defaults[number]:
            parameters["embedding_model"] = None
        _execute(notebooks[number], parameters)
    print(f"The report is in {Path('figures', settings['study'], 'index.html')}")


def _execute(notebook: Path, parameters: Mapping[str, Any]) -> None:
    import papermill
    from traitlets.config import Config

    root, start = project_root(), time.monotonic()
    executed = root / "build" / parameters["study"] / notebook.name
    executed.parent.mkdir(parents=True, exist_ok=True)
    print(f"Running {notebook.name}", flush=True)
    logging.getLogger("papermill").setLevel(logging.ERROR)
    try:
        with TemporaryDirectory() as private:
            # Over TCP, other users of the machine could listen to the notebook's output.
            sockets = {"transport": "ipc", "ip": f"{private}/kernel"} if os.name == "posix" else {}
            papermill.execute_notebook(
                notebook,
                executed,
                parameters,
                kernel_name="python3",
                cwd=root,
                progress_bar=False,
                stderr_file=sys.stderr,
                request_save_on_cell_execute=False,
                config=Config({"KernelManager": sockets}),
            )
    except papermill.PapermillExecutionError as error:
        reason = error.evalue if error.ename == "InputError" else f"{error.ename}: {error.evalue}"
        raise InputError(f"{notebook.name}: {reason}") from error
    print(f"  done in {time.monotonic() - start:.0f} s", flush=True)

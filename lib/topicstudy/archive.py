"""One zip file from which someone who has the texts can repeat a study."""

import io
import json
import platform
import re
import shutil
from collections.abc import Mapping
from contextlib import redirect_stdout
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import yaml

from .corpus.datasets import DATA_SETS
from .errors import InputError
from .project import NUMBERED, STUDY_FORMAT, find_notebooks, load_study, project_root
from .record import Record, disagree, read_record
from .report.pages import write_pages
from .settings import map_files
from .storage import replacing, write_text
from .study import Study

# Kinds of result that never hold a passage. The report's pages are made again without any.
WITHOUT_PASSAGES = (".csv", ".tex", ".png", ".svg", ".pdf", ".zip", ".xlsx")
QUOTED_FOLDERS = re.compile(r"""(?<=["'])(?:/|~|[A-Za-z]:\\)[^"'\n]*[/\\](?=[^"'\n])""")
README = """\
# Replication archive of the study {name}

1. Install topicstudy. versions.txt lists the packages that were installed when this archive was made.
2. {inputs}
3. In this folder, run: `topicstudy run study.yaml --only {numbers}`
4. Compare the tables in figures/{name}/ with those in results/, whose report is results/index.html.

study.yaml holds every setting and word list. results/run.json has a hash of every input.
"""


def archive(study: str, out: str | Path | None = None, *, with_texts: bool = False) -> str:
    """Write the archive, and return an account of it. study: a study's name, or its file.

    Without ``with_texts`` it holds no text and no quoted passage, but it does hold words and metadata.
    """
    run = Study({"study": _name(study)})
    record = read_record(run.figures)
    settings = _settings_used(record)
    target = Path(out).expanduser() if out else run.root / f"{run.name}-archive.zip"
    if target.exists():
        raise InputError(f"{target} exists already. Move it, or choose another name with --out.")
    places = _places(settings, run)
    _check_unchanged(settings, places, record)
    models = [name for name in settings.get("review_models", []) if name.endswith(".zip")]
    not_texts = {settings["reading"].get("metadata"), settings.get("codebook"), *models}
    packed = [
        name
        for name in places
        if (with_texts or name in not_texts) and name != settings.get("embedding_model")
    ]
    lacking = ", ".join(name for name in places if name not in packed)

    with TemporaryDirectory() as temporary:
        folder = Path(temporary, "archive")
        for name in packed:
            _copy(places[name], folder / name)
        if run.sheets.is_dir():
            _copy(run.sheets, folder / run.sheets.relative_to(run.root))
        _add_notebooks(folder / "notebooks")
        _add_results(record, run.figures, folder / "results", with_texts)
        study_file = {"format": STUDY_FORMAT} | settings
        write_text(folder / "study.yaml", yaml.safe_dump(study_file, allow_unicode=True, sort_keys=False))
        packages = sorted(
            {f"{package.name}=={package.version}\n" for package in distributions()}, key=str.lower
        )
        write_text(folder / "versions.txt", f"# Python {platform.python_version()}\n{''.join(packages)}")
        inputs = (
            f"Put these into the unpacked folder: {lacking}." if lacking else "No further file is needed."
        )
        numbers = " ".join(number for number, section in record["sections"].items() if "settings" in section)
        write_text(folder / "README.md", README.format(name=run.name, inputs=inputs, numbers=numbers))
        with replacing(target) as partial:
            shutil.move(shutil.make_archive(str(folder), "zip", folder), partial)
    account = f"Wrote {target}, {'with the texts' if with_texts else 'without texts or passages'}."
    return f"{account} To repeat the study, one also needs {lacking}." if lacking else account


def _name(study: str) -> str:
    """A run with --corpus, or in JupyterLab, has results but no study file."""
    has_results = (project_root() / "figures" / study / "run.json").is_file()
    return study if has_results else load_study(study)[0]["study"]


def _settings_used(record: Record) -> dict[str, Any]:
    """What the notebooks ran with, which the study file may no longer say."""
    sections = [section for section in record["sections"].values() if "settings" in section]
    if not sections or any(section.get("unfinished") for section in sections):
        raise InputError(
            f"The study {record['study']} has no finished results of this release. Run it first."
        )
    settings: dict[str, Any] = {"reading": sections[0]["settings"].get("reading", {})}
    for section in sections:
        for name, value in section["settings"].items():
            if settings.setdefault(name, value) != value:
                raise InputError(
                    f"The notebooks ran with different values of {name}. Run the whole study again."
                )
    return settings


def _file_names(settings: Mapping[str, Any]) -> list[str]:
    names: list[str] = []
    map_files(settings, lambda _, name: names.append(name))
    return [name for name in names if name not in DATA_SETS]


def _places(settings: Mapping[str, Any], run: Study) -> dict[str, Path]:
    """Where the input files lie. Of one outside the project, only the executed notebooks know the folder."""
    executed = (nbformat.read(path, 4) for path in (run.root / "build" / run.name).glob(NUMBERED))
    given = [name for notebook in executed for name in _file_names(notebook.metadata.papermill.parameters)]
    outside = {
        Path(name).name: name for name in given if not run.path(name).resolve().is_relative_to(run.root)
    }
    places = {name: run.path(outside.get(name, name)) for name in _file_names(settings)}
    on_the_hub = settings.get("embedding_model")
    return {name: place for name, place in places.items() if name != on_the_hub or place.exists()}


def _check_unchanged(settings: Mapping[str, Any], places: Mapping[str, Path], record: Record) -> None:
    if not places.get(settings["corpus"], Path()).exists():
        return
    again = Study(map_files(settings, lambda _, name: str(places.get(name, name))))
    with redirect_stdout(io.StringIO()):
        again.read()
    if any(disagree({"inputs": again.inputs}, section) for section in record["sections"].values()):
        raise InputError(
            f"{settings['corpus']} or its metadata have changed since the study ran. Run it again."
        )


def _copy(source: Path, target: Path) -> None:
    if not source.exists():
        raise InputError(f"The archive needs {source}, which is not there.")
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
    else:
        shutil.copyfile(source, target)


def _add_notebooks(folder: Path) -> None:
    """Without their outputs, which quote the texts, and without the folders that their parameters name."""
    for path in find_notebooks().values():
        notebook = nbformat.read(path, 4)
        notebook.metadata.pop("widgets", None)
        for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
            cell.outputs, cell.execution_count = [], None
            if "parameters" in cell.metadata.get("tags", []):
                cell.source = QUOTED_FOLDERS.sub("", cell.source)
        write_text(folder / path.name, nbformat.writes(notebook))


def _add_results(record: Record, figures: Path, folder: Path, with_texts: bool) -> None:
    sections = {}
    for name in (name for section in record["sections"].values() for name in section["files"]):
        if not (figures / name).resolve().is_relative_to(figures.resolve()):
            raise InputError(f"run.json lists {name}, which is not among the study's results.")
    for number, section in record["sections"].items():
        files = [name for name in section["files"] if with_texts or name.endswith(WITHOUT_PASSAGES)]
        for name in files:
            _copy(figures / name, folder / name)
        drawn = [
            item
            for item in section["items"]
            if item["kind"] != "figure" or with_texts or f"{item['stem']}.png" in files
        ]
        items = [item for item in drawn if "path" not in item or item["path"] in files]
        sections[number] = section | {"files": files, "items": items}
    if with_texts and (figures / "plotly.min.js").exists():
        _copy(figures / "plotly.min.js", folder / "plotly.min.js")
    kept = record | {"sections": sections, "outdated": {}}
    write_text(folder / "run.json", json.dumps(kept, indent=1, ensure_ascii=False))
    write_pages(kept, folder)

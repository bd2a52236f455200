"""One zip file from which someone who has the texts can repeat a study."""

import json
import platform
import re
import shutil
from collections.abc import Iterator, Mapping
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import yaml

from .corpus.datasets import DATA_SETS
from .errors import InputError
from .project import STUDY_FORMAT, find_notebooks, free_name, load_study, project_root
from .record import Record, read_record
from .report.pages import write_pages
from .settings import NOT_FILES, READING, SETTINGS, beside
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
    root, given = project_root(), {"study": study}
    try:
        values, path = load_study(study)
        given = beside(values, path.resolve().parent)
    except InputError:  # a run with --corpus, or in JupyterLab, has no study file
        if not (root / "figures" / study / "run.json").is_file():
            raise
    run = Study({name: value for name, value in given.items() if name in SETTINGS})
    record = read_record(run.figures)
    settings = _settings_used(record, {name: value for name, value in given.items() if name not in SETTINGS})
    default = root / f"{run.name}-archive.zip"
    target = Path(out).expanduser() if out else default
    if target.exists():
        if out:
            raise InputError(f"{target} exists already. Choose another name.")
        target = free_name(default, f"{run.name}-archive-{{number}}.zip")

    with TemporaryDirectory() as temporary:
        folder, lacking = Path(temporary, "archive"), []
        for setting, name, source in _inputs(settings, given, run):
            is_text = setting not in ("metadata", "codebook") and (setting, source.suffix) != (
                "review_models",
                ".zip",
            )
            if setting == "embedding_model" or (is_text and not with_texts):
                lacking.append(name)
            elif not source.exists():
                raise InputError(f"The archive needs {name}. Put it into {root}, or name it in a study file.")
            else:
                _copy(source, folder / name)
        if with_texts and Study(settings, root=folder).source()["contents"] != record["source"]["contents"]:
            raise InputError(f"{settings['corpus']} has changed since the study ran. Run it again first.")
        if run.sheets.is_dir():
            _copy(run.sheets, folder / run.sheets.relative_to(run.root))
        _add_notebooks(folder / "notebooks")
        _add_results(record, run.figures, folder / "results", with_texts)

        write_text(folder / "study.yaml", yaml.safe_dump(settings, allow_unicode=True, sort_keys=False))
        packages = sorted(
            {f"{package.name}=={package.version}" for package in distributions()}, key=str.lower
        )
        write_text(
            folder / "versions.txt", "\n".join([f"# Python {platform.python_version()}", *packages, ""])
        )
        inputs = (
            f"Put these into the unpacked folder: {', '.join(lacking)}."
            if lacking
            else "No further file is needed."
        )
        numbers = " ".join(number for number, section in record["sections"].items() if "settings" in section)
        write_text(folder / "README.md", README.format(name=run.name, inputs=inputs, numbers=numbers))
        with replacing(target) as partial:
            shutil.move(shutil.make_archive(str(folder), "zip", folder), partial)
    held = "with the texts" if with_texts else "without texts or passages"
    return f"Wrote {target}, {held}." + (
        f" To repeat the study, one also needs {', '.join(lacking)}." if lacking else ""
    )


def _settings_used(record: Record, own_parameters: Mapping[str, Any]) -> dict[str, Any]:
    """What the notebooks ran with, which the study file may no longer say."""
    sections = [section for section in record["sections"].values() if "settings" in section]
    if not sections or any(section.get("unfinished") for section in sections):
        raise InputError(
            f"The study {record['study']} has no finished results of this release. Run it first."
        )
    settings = {"format": STUDY_FORMAT, **own_parameters}
    for section in sections:
        for name, value in section["settings"].items():
            if settings.setdefault(name, value) != value:
                raise InputError(
                    f"The notebooks ran with different values of {name}. Run the whole study again."
                )
    return settings


def _inputs(
    settings: Mapping[str, Any], given: Mapping[str, Any], run: Study
) -> Iterator[tuple[str, str, Path]]:
    """Each setting that names a file, with the file's name in the archive and its place here."""
    for known, used, asked in (
        (SETTINGS, settings, given),
        (READING, settings["reading"], given.get("reading", {})),
    ):
        for setting in (name for name in used if name in known and known[name].form.names_file):
            if setting.endswith("_words"):  # these are recorded word by word
                continue
            names, places = (
                [value] if isinstance(value, str) else value or []
                for value in (used[setting], asked.get(setting))
            )
            for name in names:
                source = run.path(
                    next((place for place in places if Path(place).name == Path(name).name), name)
                )
                on_the_hub = setting == "embedding_model" and not source.exists()
                if not (name in DATA_SETS or name in NOT_FILES or on_the_hub):
                    yield setting, name, source


def _copy(source: Path, target: Path) -> None:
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
    for number, section in record["sections"].items():
        files = [name for name in section["files"] if with_texts or name.endswith(WITHOUT_PASSAGES)]
        for name in files:
            if not (figures / name).is_file() or not (figures / name).resolve().is_relative_to(
                figures.resolve()
            ):
                raise InputError(f"{name} is missing from {figures}. Run the study again.")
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

"""A project's folder: its notebooks and study files, and what ``topicstudy init`` puts there."""

import json
import re
import shutil
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from .errors import InputError, suggestion
from .settings import GROUPS, READING, Setting

STUDY_FORMAT = 1
WHOLE_RUN = "TOPICSTUDY_NOTEBOOK"  # set by the runner: where the notebook lies whose cells all run in order
NUMBERED = "[0-9][0-9]_*.ipynb"
NEEDED = {"study": "my-study", "corpus": "texts", "language": "en"}
GITIGNORE = """\
# Git keeps only what is listed here, because your texts, the cache and many results hold passages.
/*
!/.gitignore
!/*.yaml
!/README.md
!/notebooks/
/notebooks/*
!/notebooks/*.ipynb
!/data/
/data/*
!/data/coding/
!/figures/
/figures/**/*.*
!/figures/*/*.csv
!/figures/*/*.png
!/figures/*/*.tex
!/figures/*/*.bib
!/figures/*/run.json
!/figures/*/README.md
"""


def project_root() -> Path:
    """The working folder, or its parent for a notebook, which JupyterLab starts in its own folder."""
    here = Path.cwd()
    if here.name == "notebooks":
        return here.parent
    return here.parents[1] if here.parent.name == "build" and (here.parents[1] / "figures").is_dir() else here


def shipped_notebooks() -> Path:
    in_wheel = Path(__file__).parent / "notebooks"
    return in_wheel if in_wheel.is_dir() else Path(__file__).parents[2] / "notebooks"


def is_from_first_release(notebook: Path) -> bool:
    return b"ts.Section(" in notebook.read_bytes()


def find_notebooks() -> dict[int, Path]:
    """By number: the project's own notebooks, and the shipped ones that it has no copy of."""
    own: dict[int, Path] = {}
    for path in sorted((project_root() / "notebooks").glob(NUMBERED)):
        if b"topicstudy" not in path.read_bytes() or re.search(r"-Copy\d+$", path.stem):
            continue
        if is_from_first_release(path):
            raise InputError(
                f"notebooks/{path.name} is from an earlier topicstudy. To get the new notebooks and keep"
                " yours beside them, run: topicstudy init . --upgrade"
            )
        if (twin := own.setdefault(int(path.name[:2]), path)) != path:
            raise InputError(f"notebooks/{twin.name} and {path.name} have the same number. Rename one.")
    shipped = {int(path.name[:2]): path for path in shipped_notebooks().glob(NUMBERED)}
    return dict(sorted((shipped | own).items()))


def load_study(study: str) -> tuple[dict[str, Any], Path]:
    """The unchecked values of a study file, given by its name or its path, and that path."""
    from .corpus.files import decode

    folders = (shipped_notebooks(), project_root() / "notebooks")
    named = {path.stem: path for folder in folders for path in folder.glob("studies/*.yaml")}
    path = named.get(study, Path(study))
    if not path.is_file():
        hint = suggestion(study, sorted(named))
        raise InputError(f"There is no study {study!r}. {hint} For your own texts, use --corpus.")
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
    if values.pop("format", 1) != STUDY_FORMAT:
        raise InputError(f"{path.name} is not in format {STUDY_FORMAT}. It may need a newer topicstudy.")
    return {"study": path.stem} | values | {"reading": values.get("reading") or {}}, path


def commented_study_file() -> str:
    def line(name: str, setting: Setting, indent: str = "") -> str:
        entry = f"{name}: {NEEDED[name]}" if name in NEEDED else f"# {name}: {json.dumps(setting.default)}"
        return f"{indent + entry:<36}  # {setting.help}"

    lines = [
        "# Run this with: topicstudy run study.yaml",
        "# Only corpus and language are needed. The other lines show the defaults; remove a # to change one.",
        f"format: {STUDY_FORMAT}",
    ]
    for title, group in GROUPS.items():
        lines += ["", f"# {title}"]
        for name, setting in group.items():
            options = ["reading:", *(line(*option, "  ") for option in READING.items())]
            lines += options if name == "reading" else [line(name, setting)]
    return "\n".join(lines) + "\n"


def free_name(path: Path, pattern: str) -> Path:
    """The first path that does not exist, with 1, 2, … in the pattern's ``{number}``."""
    paths = (path.with_name(pattern.format(number=number, name=path.name)) for number in count(1))
    return next(other for other in paths if not other.exists())


def init(folder: Path, *, upgrade: bool = False) -> None:
    """upgrade: bring the shipped notebooks in, and keep each copy that differs under another name."""
    notebooks = {
        folder / "notebooks" / path.name: path.read_bytes() for path in shipped_notebooks().glob(NUMBERED)
    }
    for own in sorted((folder / "notebooks").glob(NUMBERED)) if upgrade else ():
        if is_from_first_release(own) or own.read_bytes() != notebooks.get(own, own.read_bytes()):
            print(f"moved    {own} to {shutil.move(own, free_name(own, 'old{number}-{name}'))}")
    files = dict(sorted(notebooks.items())) | {
        folder / "study.yaml": commented_study_file().encode(),
        folder / "codebook.yaml": (Path(__file__).parent / "review" / "codebook.yaml").read_bytes(),
        folder / ".gitignore": GITIGNORE.encode(),
    }
    for target, contents in files.items():
        print(f"kept     {target}" if target.exists() else f"created  {target}")
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(contents)
    print("The .gitignore file says what git may see. Ours hides everything that can hold your texts.")
    print(f"Edit {folder / 'study.yaml'}. Then, in that folder, run: topicstudy run study.yaml")

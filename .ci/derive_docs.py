"""Write what follows from the package's declarations: the notebooks' parameter cells and the manual's tables.

With --check it writes nothing, and fails if any of them is out of date.
"""

import inspect
import json
import re
import sys
from pathlib import Path

import nbformat

import topicstudy as ts
from topicstudy.parameters import assignments
from topicstudy.settings import GROUPS, READING, SETTINGS

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
LINE_LENGTH = 110


def parameter_line(name: str) -> str:
    line = f"{name} = {SETTINGS[name].default!r}".replace("'", '"')
    comment = f"# {SETTINGS[name].help}"
    return f"{line}  {comment}" if len(line + comment) + 2 <= LINE_LENGTH else f"{comment}\n{line}"


def with_parameters(path: Path) -> str:
    notebook = nbformat.read(path, 4)
    (cell,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    cell.source = "\n".join(map(parameter_line, assignments(cell.source)))
    return nbformat.writes(notebook) + "\n"


def settings_tables() -> str:
    text = ""
    for title, group in (GROUPS | {"Under `reading`": READING}).items():
        text += f"\n## {title}\n\n| Key | Default | Meaning |\n|---|---|---|\n"
        for name, setting in group.items():
            default = (
                "" if setting.default is None or name == "corpus" else f"`{json.dumps(setting.default)}`"
            )
            default = "the file's name" if name == "study" else default
            text += f"| `{name}` | {default} | {setting.help.replace('<', '&lt;')} |\n"
    return text


def names_table() -> str:
    """Every name of the package that a notebook uses, with the first sentence of its docstring."""
    cells = [cell for path in NOTEBOOKS for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    names = set(
        re.findall(
            r"(?<![\w.])(?:ts|run|report)(?:\.\w+)+(?=\()|(?<![\w.])ts(?:\.\w+)+",
            "\n".join(cell.source for cell in cells),
        )
    )
    text = "\n| Name | |\n|---|---|\n"
    for name in sorted(names, key=str.lower):
        start, *steps = name.split(".")
        found = {"ts": ts, "run": ts.Study, "report": ts.Report}[start]
        for step in steps:
            found = getattr(found, step, None)
        if callable(found):
            about = " ".join((inspect.getdoc(found) or "").split("\n\n")[0].split()).replace("``", "`")
            arguments = (
                ", ".join(one for one in inspect.signature(found).parameters if one != "self")
                if inspect.isfunction(found)
                else "…"
            )
            text += f"| `{name}({arguments})` | {about} |\n"
        elif found is not None:
            text += f"| `{name}` | |\n"
    return text


def with_table(page: Path, table: str) -> str:
    return re.sub(r"(?s)(?<=<!-- derived -->\n).*?(?=<!-- end -->)", lambda _: table, page.read_text("utf-8"))


if __name__ == "__main__":
    derived = {path: with_parameters(path) for path in NOTEBOOKS}
    for name, table in (("settings.md", settings_tables()), ("names.md", names_table())):
        derived[ROOT / "docs" / name] = with_table(ROOT / "docs" / name, table)
    stale = [path for path, text in derived.items() if path.read_text("utf-8") != text]
    if stale and "--check" in sys.argv:
        sys.exit(f"Out of date: {', '.join(path.name for path in stale)}. Run: make docs")
    for path in stale:
        path.write_text(derived[path], "utf-8")

"""One notebook's part of a study's report: named items, shown in the notebook and saved together."""

import json
import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd
import plotly.graph_objects as go
from IPython.display import HTML, Markdown, display

from ..errors import InputError
from ..keys import key_of, library_version
from ..models.model import TopicModel
from ..parameters import parameters_of
from ..plots.style import CONFIG, titled
from ..project import WHOLE_RUN
from ..record import Record, read_record
from ..storage import digest, write_csv, write_text
from ..study import Study
from .folder import Writer, save_section
from .pages import item_html
from .tables import SHOWN_ROWS, for_people, latex
from .wording import fill, listed, section_wording

LIBRARIES = (
    "topicstudy numpy scipy numba scikit-learn statsmodels simplemma gensim sentence-transformers umap-learn"
    " hdbscan bertopic"
)
RUN_AGAIN = "Choose Run ▸ Run All Cells; finished fits are cached."


@dataclass
class Item:
    entry: Record
    contents: str = ""  # a key of what it shows
    files: dict[str, Writer] = field(default_factory=dict)
    figure: go.Figure | None = None


class Report:
    """notebook: its file's name without .ipynb, which gives the section's number and its wording.

    Every method takes the item's name, and facts for its sentences. A notebook may also give the
    sentences themselves, as ``title``, ``caption``, ``text`` or ``method``.
    """

    def __init__(self, study: Study, notebook: str) -> None:
        if not re.fullmatch(r"\d\d_.+", notebook):
            raise InputError(
                f'A report is named after its notebook, as in "06_my_question"; got {notebook!r}.'
            )
        self.study, self.notebook, self.number = study, notebook, int(notebook[:2])
        self.wording, self.reading = section_wording(notebook), study.readings
        self._items: dict[str, Item] = {}
        # The cell that made each item so far. It lives with the notebook's variables, which may be as old.
        self.makers: dict[str, str] = {}
        if isinstance(study.parameters, dict) and "In" in study.parameters:
            self.makers = study.parameters.setdefault("_report_cells", {})

    @property
    def items(self) -> dict[str, Item]:
        """Those made since the texts were last read, with the parameters as they still are."""
        now, then = parameters_of(self.study.parameters), self.study.given
        if changed := [name for name in now | then if now.get(name) != then.get(name)]:
            raise InputError(f"{listed(changed)} changed after the texts were read. {RUN_AGAIN}")
        if self.reading != self.study.readings:
            self.reading, self._items = self.study.readings, {}
        return self._items

    def _cells_run(self) -> list[str]:
        return [digest(source)[:12] for source in self.study.cells_run()]

    def _entry(self, name: str, kind: str, facts: dict[str, Any]) -> Record:
        texts, outside = self.study.texts, self.study.outside
        known = self.study.settings | self.study.shareable_settings() | {"texts": texts, "outside": outside}
        reference = fill(self.wording, "reference", known | facts)["text"] if outside else ""
        words = fill(self.wording, name, known | {"reference_note": reference} | facts, kind == "skipped")
        stem = f"{self.number}-" + re.sub(r"\W+", "-", name.lower()).strip("-")
        return {
            "name": name,
            "kind": kind,
            "stem": stem,
            "title": name.replace("-", " ").capitalize(),
        } | words

    def _keep(self, item: Item, show: bool = True) -> None:
        items, name = self.items, item.entry["name"]
        if name in items and items[name].contents != item.contents:
            for later in list(items)[list(items).index(name) + 1 :]:  # they may rest on what has changed
                del items[later]
            self.study.count_cells_from_here()
        items[name], self.makers[name] = item, self._cells_run()[-1]
        item.entry["cell"] = self.makers[name]
        if show:
            display(HTML(item_html(item.entry)))

    def figure(self, name: str, table: pd.DataFrame, plot: go.Figure | Callable, **facts: Any) -> None:
        """A plotly figure, or a function that draws one from the table, which is kept beside it."""
        entry = self._entry(name, "figure", {"table": table} | facts)
        about = facts.get("subtitle", self.study.texts.name if self.study.texts else "")
        figure = titled(plot if isinstance(plot, go.Figure) else plot(table), entry["title"], about)
        entry |= {"height": figure.layout.height, "drawing": digest(figure.to_json())[:12]}
        files: dict[str, Writer] = {f"{entry['stem']}.csv": partial(write_csv, table=table.copy())}
        as_wide_as_the_notebook = go.Figure(figure).update_layout(width=None)
        as_wide_as_the_notebook.show(renderer="plotly_mimetype", config=CONFIG)
        self._keep(Item(entry, key_of(table), files, figure))

    def table(self, name: str, table: pd.DataFrame, *, show: bool = True, **facts: Any) -> None:
        """A table as CSV. One that is shown also stands in the report, and is written as LaTeX."""
        entry = self._entry(name, "table", {"table": table} | facts)
        files: dict[str, Writer] = {f"{entry['stem']}.csv": partial(write_csv, table=table.copy())}
        if show and len(table):
            shown = for_people(
                table[[c for c in entry.get("shown", table) if c in table]], self.wording["columns"]
            )
            files[f"{entry['stem']}.tex"] = lambda path: write_text(path, latex(shown))
            entry |= shown | {"data": shown["data"][: None if entry.get("cards") else SHOWN_ROWS]}
        self._keep(Item(entry, key_of(table) if show else "", files), show)

    def text(self, name: str, **facts: Any) -> None:
        """Paragraphs of advice, or sentences for the methods section."""
        entry = self._entry(name, "text", facts)
        self._keep(Item(entry, key_of(entry)), "text" in entry)

    def skip(self, name: str, **facts: Any) -> None:
        """Say why an item is missing."""
        self._keep(Item(self._entry(name, "skipped", facts)))

    def file(self, name: str, path: str, write: Writer, **facts: Any) -> None:
        """Any other file, by its path in the study's folder and a function that writes to a given path."""
        self._keep(Item(self._entry(name, "file", facts) | {"path": path}, files={path: write}), show=False)

    def model(self, model: TopicModel, **facts: Any) -> None:
        """The notebook's chosen model, which later notebooks get from ``run.model``."""
        path = f"{self.number}-model.zip"
        entry = self._entry("model", "file", {"model": model} | facts) | {"path": path}
        self._keep(Item(entry, model.fingerprint, {path: model.save}), show=False)
        self.study.inputs[path] = model.fingerprint

    def passages(self, table: pd.DataFrame) -> None:
        """A passage for each topic's card. They go into one file and one page, and nowhere else."""
        if self.study.settings["include_texts"]:
            text = json.dumps(table.to_dict("records"), ensure_ascii=False)
            self.file("passages", f"{self.number}-passages.json", partial(write_text, text=text))

    def claims(self, table: pd.DataFrame) -> None:
        """A paper's verdicts, as ``decide`` returns them."""
        entry = self._entry("claims", "claims", {}) | {"claims": table.to_dict("records")}
        self._keep(Item(entry, key_of(table)))

    def _section(self) -> Record:
        settings = self.study.shareable_settings()
        return {
            "notebook": self.notebook,
            "title": self.wording["title"],
            "settings": settings,
            "image_formats": self.study.settings["image_formats"],
            "first_page": self.study.settings["first_page"],
            "inputs": dict(self.study.inputs),
            "versions": {name: library_version(name) for name in LIBRARIES.split() if library_version(name)},
            "items": [item.entry for item in self.items.values()],
        }

    def _saved(self) -> Record:
        return read_record(self.study.figures)["sections"].get(str(self.number), {"items": []})

    def _save(self, section: Record) -> None:
        self.makers |= {entry["name"]: entry["cell"] for entry in self._saved()["items"]} | self.makers
        save_section(
            self.study.figures,
            str(self.number),
            section,
            writers={path: write for item in self.items.values() for path, write in item.files.items()},
            figures={item.entry["stem"]: item.figure for item in self.items.values() if item.figure},
            source=self.study.origin if self.study.texts else None,
        )

    def publish(self) -> None:
        """Write the report as far as it goes, so that it can be read while the notebook goes on."""
        section, saved = self._section(), self._saved()
        if any(saved.get(part) != section[part] for part in ("settings", "inputs")):
            self._save(section | {"unfinished": True, "image_formats": []})
        if WHOLE_RUN in os.environ:
            print(
                f"  The topics are ready to read: {Path('figures', self.study.name, 'index.html')}",
                file=sys.stderr,
            )
        self._link()

    def finish(self, *, without_missing: bool = False) -> None:
        """Write this section, and rebuild the report. without_missing: cells were removed on purpose."""
        earlier = {entry["name"]: entry["cell"] for entry in self._saved()["items"]} | self.makers
        made, run = self.items, self._cells_run()
        missing = [name for name, cell in earlier.items() if name not in made and cell not in run]
        if missing and not (without_missing or WHOLE_RUN in os.environ or "In" not in self.study.parameters):
            raise InputError(
                f"Nothing was written, because these results were not made again: {listed(missing)}."
                f" {RUN_AGAIN} If you removed them on purpose, call report.finish(without_missing=True)."
            )
        self._save(self._section())
        for name in earlier.keys() - made.keys():
            self.makers.pop(name, None)
        self._link()

    def _link(self) -> None:
        here = Path(os.environ[WHOLE_RUN]).parent if WHOLE_RUN in os.environ else Path.cwd()
        page = Path(os.path.relpath(self.study.figures / "index.html", here)).as_posix()
        display(Markdown(f"[Open the report]({quote(page)}), in `figures/{self.study.name}/`."))


def note_skipped(folder: Path, notebook: str, reason: str) -> None:
    """Say in the report that a notebook did not run, unless it has results from when it did."""
    record, number = read_record(folder), str(int(notebook[:2]))
    if not any(record[part].get(number, {}).get("files") for part in ("sections", "outdated")):
        title = section_wording(notebook)["title"]
        item = {
            "name": notebook,
            "kind": "skipped",
            "place": "trust",
            "cell": "",
            "skipped": f"Skipped. {reason}",
        }
        save_section(folder, number, {"notebook": notebook, "title": title, "inputs": {}, "items": [item]})

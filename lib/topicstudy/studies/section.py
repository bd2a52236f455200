"""One notebook's part of a study's report: what it shows, and what it leaves in figures/<study>/."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from IPython.display import HTML, display

from ..corpus.corpus import Corpus
from ..plots.export import write_figures
from ..plots.style import CONFIG, plain
from ..storage import write_csv, write_text
from .report import latex_table, paragraphs_html, table_html, write_report
from .settings import SETTINGS, check_settings
from .study import Study

LIBRARIES = (
    "topicstudy numpy scipy numba scikit-learn simplemma gensim sentence-transformers umap-learn hdbscan"
    " bertopic"
)
SHOWN_ROWS = 40


class Section:
    """parameters: the notebook's variables, of which the settings are checked and recorded.

    Nothing is written before ``finish``, so a run that fails leaves the last good results as they were.
    """

    def __init__(self, number: int, title: str, parameters: Mapping[str, Any]) -> None:
        settings = {name: parameters[name] for name in SETTINGS if name in parameters}
        check_settings(settings, "The parameters")
        self.study = Study(settings["study"], jobs=settings.pop("jobs", None))
        self.number, self.corpus_name = number, ""
        self.record: dict[str, Any] = {
            "title": title,
            "settings": settings,
            "advice": [],
            "skipped": [],
            "methods": [],
            "items": [],
            "claims": [],
        }
        self.figures: dict[str, go.Figure] = {}
        self.tables: dict[str, pd.DataFrame] = {}
        self.writers: dict[str, Callable[[Path], None]] = {}

    def read(self) -> Corpus:
        """The corpus that the parameters name."""
        settings = self.record["settings"]
        corpus = self.study.corpus(settings["corpus"], settings["language"], settings["reading"])
        self.corpus_name = corpus.name
        return corpus

    def figure(
        self,
        name: str,
        plot: Callable[[pd.DataFrame], go.Figure],
        table: pd.DataFrame,
        title: str,
        caption: str,
    ) -> None:
        """Draw and show a figure, and keep it with the table that it was drawn from."""
        subtitle = {"text": plain(self.corpus_name, 120), "font": {"size": 13, "color": "#555555"}}
        figure = plot(table).update_layout(title={"text": plain(title), "subtitle": subtitle})
        self.figures[self._add(name, table, title, caption, figure=True, height=figure.layout.height)] = (
            figure
        )
        figure.show(renderer="plotly_mimetype", config=CONFIG)

    def table(
        self, name: str, table: pd.DataFrame, title: str, caption: str = "", *, show: bool = True
    ) -> None:
        """Keep a table. One that is shown also stands in the report, and is written as LaTeX."""
        if not show or table.empty:
            self._add(name, table, title, caption)
            return
        cells = json.loads(table.to_json(orient="split", index=False, double_precision=6))
        columns, rows = cells["columns"], cells["data"]
        name = self._add(name, table, title, caption, rows=len(rows), columns=columns, data=rows[:SHOWN_ROWS])
        self.writers[f"{name}.tex"] = partial(write_text, text=latex_table(columns, rows))
        display(HTML(table_html(title, columns, rows[:SHOWN_ROWS], len(rows))))

    def file(self, name: str, write: Callable[[Path], None], title: str) -> None:
        self.writers[name] = write
        self._replace_item({"file": name, "title": title})

    def _add(self, name: str, table: pd.DataFrame, title: str, caption: str, **more: Any) -> str:
        name = f"{self.number}-" + re.sub(r"\W+", "-", name.lower())
        self.tables[name] = table
        self._replace_item({"file": f"{name}.csv", "name": name, "title": title, "caption": caption} | more)
        return name

    def _replace_item(self, item: dict[str, Any]) -> None:
        self.record["items"] = [other for other in self.record["items"] if other["file"] != item["file"]] + [
            item
        ]

    def _say(self, kind: str, paragraphs: tuple[str, ...]) -> None:
        self.record[kind] += [text for text in paragraphs if text not in self.record[kind]]
        if kind != "methods":
            display(HTML(paragraphs_html(paragraphs)))

    def advise(self, *paragraphs: str) -> None:
        self._say("advice", paragraphs)

    def skip(self, step: str, reason: str) -> None:
        self._say("skipped", (f"Skipped {step}: {reason}.",))

    def method(self, *sentences: str) -> None:
        """Add to the report's methods paragraph."""
        self._say("methods", sentences)

    def claims(self, table: pd.DataFrame) -> None:
        self.record["claims"] = table.to_dict("records")
        display(HTML(table_html("Claims", list(table), table.to_numpy().tolist(), len(table))))

    def finish(self) -> None:
        """Write this section's files, remove those of its earlier runs, and rebuild the report."""
        folder = self.study.figures
        record_path = folder / "run.json"
        record = json.loads(record_path.read_text("utf-8")) if record_path.exists() else {"sections": {}}
        for name, table in self.tables.items():
            write_csv(folder / f"{name}.csv", table)
        for name, write in self.writers.items():
            write(folder / name)
        written = write_figures(self.figures, folder, self.record["settings"].get("image_formats", []))
        written += [*self.writers, *(f"{name}.csv" for name in self.tables)]
        for name in set(record["sections"].get(str(self.number), {}).get("files", [])) - set(written):
            if (folder / name).resolve().is_relative_to(folder.resolve()):
                (folder / name).unlink(missing_ok=True)
        self.record |= {"corpus": self.corpus_name, "inputs": self.study.inputs, "files": sorted(written)}
        sections = record["sections"] | {str(self.number): self.record}
        record = {
            "study": self.study.name,
            "versions": _versions(),
            "sections": dict(sorted(sections.items())),
        }
        write_text(record_path, json.dumps(record, indent=1, ensure_ascii=False) + "\n")
        write_report(record, folder)
        display(HTML(paragraphs_html([f"The report is in figures/{self.study.name}/index.html."])))


def _versions() -> dict[str, str]:
    found = {}
    for name in LIBRARIES.split():
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found

"""A small project with invented texts, and ways to run notebooks in it as people do."""

from pathlib import Path

import nbformat
import pandas as pd
from IPython.core.interactiveshell import InteractiveShell

from planted import as_text, planted

ROOT = Path(__file__).parents[1]
SMALL = """corpus: texts.csv
language: en
topic_counts: [2, 4, 8]
seeds: 2
sweeps: 40
control_topics: 16
lda_topics: [3, 6]
comparison_seeds: 2
image_formats: []
"""
PARAMETERS = """study = "s"
corpus = "texts.csv"
language = "en"
reading = {}
image_formats = []
chosen_topics = 4"""


def write_texts(path, seed=0):
    corpus, _ = planted(4, documents=80, length=40, seed=seed)
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame({"label": corpus.labels, "text": as_text(corpus)}).to_csv(path, index=False)


def cells_of(name):
    """The cells of a miniature notebook: parameters, imports, reading, a fit, two results and the end."""
    return [
        PARAMETERS,
        "import pandas as pd\nimport topicstudy as ts\n"
        f"run = ts.Study(globals())\nreport = ts.Report(run, {name!r})",
        'texts = run.read()\nreport.table("words", pd.DataFrame({"word": texts.vocabulary}))',
        "(model,) = run.lda(texts, [(chosen_topics, 0)], sweeps=20)\nreport.model(model)",
        'report.text("advice", text=f"Take {model.topics} topics of {len(texts.vocabulary)} words.")',
        'report.table("names", pd.DataFrame({"name": model.top_words(1)}))',
        "report.finish()",
    ]


def write_notebook(path, cells):
    tags = [["parameters"], ["check"], ["check"], *[[]] * len(cells)]
    made = [nbformat.v4.new_code_cell(cell, metadata={"tags": tags[n]}) for n, cell in enumerate(cells)]
    path.parent.mkdir(exist_ok=True)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(nbformat.v4.new_notebook(cells=made, metadata={"kernelspec": kernel}), path)


def code_cells(number):
    (path,) = ROOT.glob(f"notebooks/{number:02}_*.ipynb")
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


class Lab:
    """A fresh kernel, in which cells run in any order."""

    def __init__(self):
        from traitlets.config import Config

        InteractiveShell.clear_instance()
        self.shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))

    def run(self, *cells):
        for cell in cells:
            self.shell.run_cell(cell, store_history=True).raise_error()
        return self

    def __getitem__(self, name):
        return self.shell.user_ns[name]


def snapshot(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }

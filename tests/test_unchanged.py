"""A run starts no notebook if nothing has changed, and all of them if anything has."""

import pytest

from projects import cells_of, write_notebook, write_texts
from topicstudy import runner
from topicstudy.cli import main

OWN_CELL = """from pathlib import Path
import helper
extra = Path("../elsewhere/note.txt").read_text() + str(sorted(Path("../elsewhere").glob("*.csv")))
report.text("extra", text=extra + helper.WORD)"""


@pytest.fixture
def runs(tmp_path, monkeypatch, capsys):
    """Runs a study whose one notebook also reads files of its own, and tells whether it was started."""
    project, notebook = tmp_path / "project", tmp_path / "project/notebooks/06_mine.ipynb"
    write_texts(project / "texts.csv")
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/note.txt").write_text("first")
    (project / "helper.py").write_text("WORD = 'a'")
    (project / "s.yaml").write_text("corpus: texts.csv\n")
    cells = cells_of("06_mine")
    write_notebook(notebook, [*cells[:3], OWN_CELL, cells[-1]])
    monkeypatch.chdir(project)
    monkeypatch.setattr(runner, "find_notebooks", lambda: {6: notebook})

    def run(*arguments):
        assert main(["run", "s.yaml", *arguments]) == 0
        return "Running 06_mine" in capsys.readouterr().out

    assert (run(), run()) == (True, False)
    return run


def test_every_kind_of_change_starts_the_notebooks_once(runs, tmp_path):
    project = tmp_path / "project"
    notebook, sheets = project / "notebooks/06_mine.ipynb", project / "data/coding/s"
    changes = {
        "the texts": lambda: write_texts(project / "texts.csv", seed=1),
        "a setting": lambda: (project / "s.yaml").write_text("corpus: texts.csv\nchosen_topics: 3"),
        "the notebook": lambda: notebook.write_text(notebook.read_text().replace("extra +", "2 * extra +")),
        "a file that a cell reads": lambda: (tmp_path / "elsewhere/note.txt").write_text("second"),
        "a folder that a cell lists": (tmp_path / "elsewhere/new.csv").touch,
        "a module that a cell imports": lambda: (project / "helper.py").write_text("WORD = 'other'"),
        "a returned sheet": lambda: (sheets.mkdir(parents=True), (sheets / "anna.csv").touch()),
        "a deleted result": (project / "figures/s/6-words.csv").unlink,
    }
    for what, change in changes.items():
        change()
        assert (runs(), runs()) == (True, False), what
    assert (project / "figures/s/index.html").read_text().count("second[") == 2
    assert runs("--only", "6")


def test_a_file_that_changes_after_it_was_read_starts_the_next_run(runs, tmp_path):
    notebook, cells = tmp_path / "project/notebooks/06_mine.ipynb", cells_of("06_mine")
    edit = 'Path("../elsewhere/note.txt").write_text(extra)'
    write_notebook(notebook, [*cells[:3], OWN_CELL, edit, cells[-1]])
    assert (runs(), runs()) == (True, True)

"""Notebook 5 in a run, and the archive that repeats the run elsewhere."""

import shutil
import zipfile

import nbformat
import numpy as np
import pandas as pd
import pytest
import yaml

import topicstudy as ts
from planted import as_text, planted
from projects import Lab, cells_of, code_cells, write_notebook
from topicstudy.archive import archive
from topicstudy.cli import main

COUNT = 120
QUOTING = 'report.passages(pd.DataFrame({"topic": [0], "id": ["1"], "passage": texts.texts[:1]}))'
CARDS = 'report.table("cards", pd.DataFrame({"topic": [0], "name": ["a"]}), place="topics")'
VIEWER = 'report.file("viewer", "review/v.html", lambda path: ts.write_viewer(model, texts, path))'


def write_project(root, elsewhere):
    """A short first notebook stands in for the real one. One theme rises, and one is the Right's."""
    random, year, right = np.random.default_rng(0), 1980 + np.arange(COUNT) // 3, np.arange(COUNT) % 2
    weights = np.column_stack([(year - 1979) * 2, 10 + 50 * right, np.full((COUNT, 2), 30)])
    corpus, _ = planted(4, theta=np.array([random.dirichlet(row / 12) for row in weights]), length=60)
    ids = [f"d{number}" for number in range(COUNT)]
    elsewhere.mkdir(parents=True)
    pd.DataFrame({"id": ids, "text": as_text(corpus)}).to_csv(elsewhere / "texts.csv", index=False)
    about = {"id": ids, "year": year, "party": np.where(right, "Right", "Left")}
    pd.DataFrame(about).to_csv(elsewhere / "about.csv", index=False)
    (elsewhere / "stop.txt").write_text("zycbo\n")
    root.mkdir()
    *cells, finish = cells_of("01_short")
    cells[0] = cells[0].replace("texts.csv", (elsewhere / "texts.csv").as_posix())
    cells[3] = cells[3].replace("sweeps=20", "sweeps=200")
    write_notebook(root / "notebooks" / "01_short.ipynb", [*cells, QUOTING, CARDS, VIEWER, finish])
    reading = {"metadata": str(elsewhere / "about.csv"), "extra_stop_words": str(elsewhere / "stop.txt")}
    settings = {
        "corpus": str(elsewhere / "texts.csv"),
        "language": "en",
        "reading": reading,
        "image_formats": [],
    }
    (root / "s.yaml").write_text(yaml.safe_dump(settings))
    (root / "data" / "coding" / "s").mkdir(parents=True)
    (root / "data" / "coding" / "s" / ".keep").touch()


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    root = tmp_path_factory.mktemp("findings") / "project"
    write_project(root, root.parent / "my files")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        assert main(["run", "s.yaml", "--only", "1", "5"]) == 0
    return root


@pytest.fixture
def project(finished, monkeypatch):
    monkeypatch.chdir(finished)
    return finished


def members(path):
    with zipfile.ZipFile(path) as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}


def test_the_first_page_opens_with_the_findings(project):
    opening = (project / "figures/s/index.html").read_text("utf-8").split("<h2")[0]
    assert "From 1980 to 2019" in opening and "Clearly rising" in opening
    assert "More in Right than in Left" in opening
    assert "s(year) + party" in (project / "figures/s/methods.txt").read_text("utf-8")


def test_an_archive_has_no_text_or_path_and_repeats_the_tables(project, tmp_path, monkeypatch):
    texts = project.parent / "my files" / "texts.csv"
    assert "texts.csv" in archive("s.yaml", tmp_path / "a.zip")
    opening = pd.read_csv(texts)["text"][0][:40].encode()
    assert opening in (project / "figures/s/review/v.html").read_bytes()
    for name, contents in members(tmp_path / "a.zip").items():
        assert opening not in contents and project.parent.as_posix().encode() not in contents, name

    there = tmp_path / "there"
    shutil.unpack_archive(tmp_path / "a.zip", there)
    assert "zycbo" in (there / "study.yaml").read_text() and "numpy==" in (there / "versions.txt").read_text()
    assert nbformat.read(there / "notebooks/05_findings.ipynb", 4).cells
    shutil.copy(texts, there)
    monkeypatch.chdir(there)
    command = (there / "README.md").read_text().split("`")[1]
    assert main(command.split()[1:]) == 0
    tables = {path.name: path.read_bytes() for path in (project / "figures/s").glob("*.csv")}
    assert "5-effects.csv" in tables
    for folder in ("results", "figures/s"):
        assert {path.name: path.read_bytes() for path in (there / folder).glob("*.csv")} == tables


def test_texts_go_in_on_request_and_nothing_is_replaced(project, tmp_path):
    archive("s.yaml", tmp_path / "a.zip", with_texts=True)
    assert {"texts.csv", "results/review/v.html", "results/1-model.zip"} <= members(tmp_path / "a.zip").keys()
    with pytest.raises(ts.InputError, match="exists already"):
        archive("s.yaml", tmp_path / "a.zip")
    with pytest.raises(ts.InputError, match="Run it first"):
        archive("demo")


def test_inputs_that_changed_since_the_run_are_refused(project, tmp_path):
    about = project.parent / "my files" / "about.csv"
    before = about.read_text()
    about.write_text(before.replace("1980", "1970"))
    try:
        with pytest.raises(ts.InputError, match="changed since"):
            archive("s", tmp_path / "a.zip")
    finally:
        about.write_text(before)


def test_without_metadata_one_line_says_so(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"text": as_text(planted(3, documents=30)[0])}).to_csv("texts.csv", index=False)
    parameters, *cells = code_cells(5)
    Lab().run(parameters, 'corpus = "texts.csv"\nlanguage = "en"', *cells)
    assert "no metadata" in (tmp_path / "figures/demo/index.html").read_text("utf-8")
    assert not (tmp_path / "data/cache/core").exists()

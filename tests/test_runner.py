import json
import os
import runpy
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest

import topicstudy as ts
from planted import as_text, planted
from topicstudy import runner
from topicstudy.cli import main
from topicstudy.studies.settings import READING, SETTINGS, check_settings

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
SMALL = """corpus: texts.csv
language: en
topic_counts: [2, 4, 8]
seeds: 2
sweeps: 40
control_topics: 16
lda_topics: [3, 6]
comparison_seeds: 2
"""
HIDE_EMBEDDING_STACK = """from importlib.machinery import PathFinder
find, hidden = PathFinder.find_spec, {"torch", "bertopic", "umap", "hdbscan", "sentence_transformers"}
PathFinder.find_spec = lambda name, *rest: None if name in hidden else find(name, *rest)
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "Meine Studie ü"
    folder.mkdir()
    corpus, _ = planted(4, documents=80, length=40)
    pd.DataFrame({"label": corpus.labels, "text": as_text(corpus)}).to_csv(folder / "texts.csv", index=False)
    monkeypatch.chdir(folder)
    return folder


def test_notebooks_are_stored_clean_and_declare_every_setting():
    declared = {}
    for path in NOTEBOOKS:
        cells = nbformat.read(path, 4).cells
        assert not any(cell.get("outputs") for cell in cells)
        for name, default in runner.notebook_defaults(path).items():
            assert declared.setdefault(name, default) == default
    assert declared.keys() == SETTINGS.keys()
    check_settings(declared, "defaults")
    assert READING.keys() == ts.read_corpus.__kwdefaults__.keys()
    for name in ("demo", "paper", "paper-full"):
        assert runner.load_study(name)["study"] == name


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("topic_count: [10]", "Did you mean 'topic_counts'?"),
        ("topic_counts: 10, 20", "such as [10, 20]; got '10, 20'"),
        ("seeds: true", "seeds must be a whole number"),
        ("label: x", "under reading"),
        ("reading: {lable: x}", "Did you mean 'label'?"),
        ("reading: {label: section}", "Its columns: label"),
        ("study: ../up", "folder name"),
        ("language: de", "sets 'language' twice"),
        ("topic_counts: [500]", "only 80 documents"),
        ("questions: [missing.csv]\nembedding_model: null", "missing.csv does not exist"),
    ],
)
def test_a_bad_study_stops_before_anything_runs(project, capsys, line, message):
    (project / "s.yaml").write_text(f"corpus: texts.csv\nlanguage: en\n{line}\n")
    assert main(["run", "s.yaml"]) == 1
    said = capsys.readouterr().err
    assert message in said
    assert len(said.splitlines()) == 2
    assert "Traceback" in (project / "build/error.log").read_text()
    assert not (project / "figures").exists()


def test_results_are_not_written_among_the_texts(project, capsys):
    assert main(["run", "--corpus", ".", "--language", "en"]) == 1
    assert "another folder" in capsys.readouterr().err


def test_only_the_default_study_falls_back(project, monkeypatch, capsys):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("TOPICSTUDY_DATA", f"http://127.0.0.1:{closed.getsockname()[1]}")
        ran = []
        monkeypatch.setattr(runner, "_execute", lambda notebook, parameters: ran.append(parameters["study"]))
        assert (main(["run", "paper", "--only", "1"]), ran) == (1, [])
        assert (main(["run", "paper", "--only", "1", "--fallback", "demo"]), ran) == (0, ["demo"])
    assert capsys.readouterr().out.count("cannot be reached") == 2
    monkeypatch.setenv("TOPICSTUDY_DATA", str(project))
    (project / "10kgnad-test.csv").write_text("tampered")
    assert (main(["run", "paper", "--fallback", "demo"]), ran) == (1, ["demo"])
    assert "wrong checksum" in capsys.readouterr().err


def test_a_whole_study_gives_identical_tables_with_one_and_two_jobs(project):
    grid = (
        "n_neighbors: [15]\nn_components: [2]\nmin_cluster_sizes: [4, 8]\nmin_samples: [1, 3]\nimage_formats:"
        " []\n"
    )
    (project / "s.yaml").write_text(SMALL + grid)
    tables = []
    for jobs in "12":
        assert main(["run", "s.yaml", "--jobs", jobs]) == 0
        tables.append({path.name: path.read_bytes() for path in project.glob("figures/s/*.csv")})
        claims = pd.read_csv(project / "figures/s/claims.csv")
        shutil.rmtree(project / "data/cache")
        shutil.rmtree(project / "figures")
    assert tables[0] == tables[1]
    assert {"1-figure-6-control.csv", "3-mean-rank.csv", "4-hints.csv"} <= tables[0].keys()
    assert list(claims) == ["claim", "statement", "paper", "measured", "verdict"]
    assert claims["claim"].tolist() == [
        f"{paper}{n + 1}" for paper, count in (("A", 12), ("B", 6), ("C", 6)) for n in range(count)
    ]


def test_without_chrome_no_stale_image_remains(project, chromium, monkeypatch, capsys):
    import kaleido
    from kaleido.errors import ChromeNotFoundError

    from topicstudy.plots.topic_count import lengths

    def finish():
        section = ts.Section(1, "Title", {"study": "s", "image_formats": ["png", "pdf"]})
        section.figure("lengths", lengths, pd.DataFrame({"tokens": [1, 2]}), "Lengths", "")
        section.finish()
        return {path.suffix for path in project.glob("figures/s/1-lengths.*")}

    def missing(*_, **__):
        raise ChromeNotFoundError

    assert finish() == {".png", ".pdf", ".csv", ".html"}
    monkeypatch.setattr(kaleido, "write_fig_from_object_sync", missing)
    assert finish() == {".csv", ".html"}
    assert "plotly_get_chrome" in capsys.readouterr().err


def test_the_wheel_runs_from_an_empty_folder_without_the_embedding_stack(project, tmp_path):
    site = tmp_path / "site"
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), site, "zip")
    (site / "sitecustomize.py").write_text(HIDE_EMBEDDING_STACK)

    def topicstudy(*arguments):
        code = (
            f"import sys, topicstudy.cli as c; assert c.__file__.startswith({str(site)!r});"
            " sys.exit(c.main())"
        )
        done = subprocess.run(
            [sys.executable, "-c", code, *arguments],
            env=os.environ | {"PYTHONPATH": str(site)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    (project / "study.yaml").write_text(mine := SMALL + "image_formats: []\n")
    assert "topicstudy[embeddings]" in topicstudy("run", "study.yaml")
    sections = json.loads((project / "figures/study/run.json").read_text())["sections"]
    assert [len(section["items"]) > 0 for section in sections.values()] == [True, False, True, True]
    topicstudy("init", ".")
    assert (project / "study.yaml").read_text() == mine
    assert [path.name for path in sorted(project.glob("notebooks/*"))] == [path.name for path in NOTEBOOKS]
    topicstudy("init", "new")
    assert runner.load_study("new/study.yaml")["study"] == "my-study"


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, topicstudy, topicstudy.cli; print({'numpy', 'torch', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_binder_links_drop_credentials_and_refuse_local_paths(tmp_path):
    script = runpy.run_path(str(ROOT / ".ci/binder_links.py"))
    shutil.copy(ROOT / "README.md", tmp_path)
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    for address in ("git@github.com:OWNER/OLD.git", "https://user:secret@github.com/OWNER/REPO.git"):
        script["write_links"](address, tmp_path)
    readme = (tmp_path / "README.md").read_text()
    assert readme.count("https://mybinder.org/v2/gh/OWNER/REPO/HEAD?urlpath=lab/tree/notebooks/0") == 4
    assert "secret" not in readme and "OLD" not in readme
    for local in ("/srv/repo", "file:///srv/repo", "http://localhost/a/b", ""):
        with pytest.raises(SystemExit):
            script["binder_source"](local)

import json
import os
import re
import runpy
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pandas as pd
import pytest
import yaml

import topicstudy as ts
from projects import ROOT, SMALL, cells_of, code_cells, snapshot, write_notebook, write_texts
from topicstudy import execution, runner
from topicstudy.cli import main
from topicstudy.project import load_study
from topicstudy.settings import READING, SETTINGS, check_settings

NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
COMMAND = [sys.executable, "-c", "import sys, topicstudy.cli as c; sys.exit(c.main())"]
HIDE_EMBEDDING_STACK = """from importlib.machinery import PathFinder
find, hidden = PathFinder.find_spec, {"torch", "bertopic", "umap", "hdbscan", "sentence_transformers"}
PathFinder.find_spec = lambda name, *rest: None if name in hidden else find(name, *rest)
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "Meine Studie ü"
    write_texts(folder / "texts.csv")
    monkeypatch.chdir(folder)
    return folder


def test_notebooks_are_stored_clean_and_follow_the_declarations():
    assert not any(cell.get("outputs") for path in NOTEBOOKS for cell in nbformat.read(path, 4).cells)
    assert set().union(*map(runner.declared, NOTEBOOKS)) == SETTINGS.keys()
    assert READING.keys() == ts.read_corpus.__kwdefaults__.keys()
    subprocess.run([sys.executable, ROOT / ".ci/derive_docs.py", "--check"], check=True)
    for name in ("demo", "paper", "paper-full"):
        check_settings(load_study(name)[0], name)


def test_the_notebooks_defaults_are_the_demo():
    assert load_study("demo")[0].items() <= {name: one.default for name, one in SETTINGS.items()}.items()


def test_notebooks_import_no_module_of_the_package():
    code = "\n".join(cell for path in NOTEBOOKS for cell in code_cells(int(path.name[:2])))
    assert {line for line in code.splitlines() if "import" in line and "topicstudy" in line} == {
        "import topicstudy as ts"
    }


def test_every_line_of_the_commented_study_file_works(project):
    main(["init", "."])
    lines = (project / "study.yaml").read_text().splitlines()
    values = yaml.safe_load("\n".join(re.sub(r"^( *)# (?=\w+: )", r"\1", line) for line in lines))
    assert values.pop("format") == 1
    assert (values.keys(), values["reading"].keys()) == (SETTINGS.keys(), READING.keys())
    check_settings(values, "study.yaml")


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
        ("chosen_topics: 500", "only 80 documents"),
        ("lda_topics: null", "lda_topics must be a list"),
        ("group_by: [party]", "no column 'party'"),
        ("format: 2", "newer topicstudy"),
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
        monkeypatch.setattr(
            execution, "execute", lambda notebook, executed, parameters: ran.append(parameters["study"])
        )
        assert (main(["run", "paper", "--only", "1"]), ran) == (1, [])
        assert (main(["run", "paper", "--only", "1", "--fallback", "demo"]), ran) == (0, ["demo"])
    assert capsys.readouterr().out.count("cannot be reached") == 2
    monkeypatch.setenv("TOPICSTUDY_DATA", str(project))
    (project / "10kgnad-test.csv").write_text("tampered")
    assert (main(["run", "paper", "--fallback", "demo"]), ran) == (1, ["demo"])
    assert "wrong checksum" in capsys.readouterr().err


def test_a_whole_study_gives_identical_results_cold_and_warm_with_one_and_two_jobs(project):
    paragraphs = [
        {"context": text, "qas": [{"question": text[:60]}]} for text in pd.read_csv("texts.csv")["text"][:50]
    ]
    (project / "q.json").write_text(json.dumps({"data": [{"paragraphs": paragraphs}]}))
    write_texts(project / "outside.csv", seed=1)
    grid = "n_neighbors: [15]\nn_components: [2]\nmin_cluster_sizes: [4, 8]\nmin_samples: [1, 3]\n"
    (project / "s.yaml").write_text(f"{SMALL}{grid}reference: outside.csv\nquestions: [q.json]\n")

    def tables(*arguments):
        shutil.rmtree(project / "build", ignore_errors=True)  # or no notebook would start
        assert main(["run", "s.yaml", *arguments]) == 0
        return {path.name: path.read_bytes() for path in project.glob("figures/s/*.csv")}

    cold = tables("--jobs", "2")
    written = (project / "figures/s/run.json").stat().st_mtime_ns
    (project.parent / "unrelated.txt").touch()
    assert main(["run", "s.yaml", "--jobs", "2"]) == 0
    assert (project / "figures/s/run.json").stat().st_mtime_ns == written
    page, entries = (project / "figures/s/index.html").read_text(), snapshot(project / "data/cache").keys()
    assert tables() == cold
    assert (project / "figures/s/index.html").read_text() == page
    assert snapshot(project / "data/cache").keys() == entries
    items = json.loads((project / "figures/s/run.json").read_text())["sections"]["3"]["items"]
    assert "counted in outside.csv" in next(
        item["caption"] for item in items if item["name"] == "results: q.json"
    )
    assert {"1-figure-6-control.csv", "2-topics.csv", "3-mean-rank.csv", "4-hints.csv"} <= cold.keys()
    claims = [f"{paper}{n + 1}" for paper, count in (("A", 12), ("B", 6), ("C", 6)) for n in range(count)]
    assert pd.read_csv(project / "figures/s/claims.csv")["claim"].tolist() == claims
    for kind in (project / "data/cache").iterdir():
        if kind.is_dir() and kind.name not in (
            "embeddings",
            "plain_bertopic",
            "chosen_model",
        ):  # never parallel
            shutil.rmtree(kind)
    assert tables("--jobs", "1") == cold


def test_a_model_joins_the_comparison_by_one_line_in_the_notebook(project):
    main(["init", "."])
    (path,) = project.glob("notebooks/03_*")
    notebook, line = (
        nbformat.read(path, 4),
        '    "sharp LDA": partial(ts.fit_lda, topics=4, alpha_sum=0.1, sweeps=40),',
    )
    for cell in notebook.cells:
        cell.source = cell.source.replace("topic_models = {\n", f"topic_models = {{\n{line}\n")
    nbformat.write(notebook, path)
    (project / "s.yaml").write_text(SMALL.replace("seeds: 2", "seeds: 1") + "embedding_model: null")
    assert main(["run", "s.yaml", "--only", "3"]) == 0
    results = pd.read_csv(next(project.glob("figures/s/3-results*.csv"))).set_index("method")
    assert results.loc["sharp LDA", "mean_rank"] < results.loc["chance", "mean_rank"]
    assert results.loc["sharp LDA", ["npmi", "perplexity"]].notna().all()


def test_a_notebook_is_added_by_adding_a_file_and_edits_to_its_executed_copy_are_kept(project):
    cells = cells_of("06_mine")
    cells[0], cells[4] = f'{cells[0]}\ngreeting = ""', 'report.text("hello", text=greeting)'
    write_notebook(project / "notebooks/06_mine.ipynb", cells)
    (project / "s.yaml").write_text("corpus: texts.csv\ngreeting: Moin")
    assert main(["run", "s.yaml", "--only", "6"]) == 0
    assert "Moin" in (project / "figures/s/index.html").read_text()
    executed = project / "build/s/06_mine.ipynb"
    executed.write_text(edited := executed.read_text().replace("sweeps=20", "sweeps=21"))
    for _ in range(2):
        assert main(["run", "s.yaml", "--only", "6"]) == 0
    assert [path.read_text() for path in project.glob("build/s/edited*")] == [edited]


def test_corpora_of_one_name_get_a_folder_each(project):
    write_notebook(project / "notebooks/06_mine.ipynb", cells_of("06_mine"))
    for seed, folder in enumerate("ab"):
        write_texts(project / folder / "texts.csv", seed)
    found = []
    for folder in "aba":
        assert main(["run", "--corpus", f"{folder}/texts.csv", "--language", "en", "--only", "6"]) == 0
        found.append({path.parent.name: path.read_bytes() for path in project.glob("figures/*/6-names.csv")})
    assert found[0].items() < found[1].items() == found[2].items()


def test_sorted_rows_and_a_malformed_sheet_harm_nothing(project, capsys):
    (project / "s.yaml").write_text(SMALL)
    (project / "data/coding/s").mkdir(parents=True)
    (sheet := project / "data/coding/s/notes.csv").write_text("a,b\n1,2\n")
    assert main(["run", "s.yaml", "--only", "1", "4"]) == 1
    assert "04_topic_review.ipynb: notes.csv is not a coding sheet" in capsys.readouterr().err
    model, before = ts.load_model("figures/s/1-model.zip"), ts.read_corpus("texts.csv", language="en")

    sheet.unlink()
    pd.read_csv("texts.csv").sort_values("text").to_csv("texts.csv", index=False)
    (project / "s.yaml").write_text(f"{SMALL}review_models: [kept.zip]")
    model.save("kept.zip")
    assert main(["run", "s.yaml", "--only", "4"]) == 0
    viewer = next(project.glob(f"figures/s/review/*{model.fingerprint}.html")).read_text()
    assert all(before.texts[d] in viewer for d in model.doc_topic.argmax(axis=0))
    assert before.texts[model.doc_topic.max(axis=1).argmin()] not in viewer


def test_init_keeps_texts_and_caches_out_of_git(project):
    main(["init", "."])
    write_notebook(project / "notebooks/06_mine.ipynb", cells_of("06_mine"))
    for copy in (
        "notebooks/upload.csv",
        "data/texts.csv",
        "figures/s/review/viewer.html",
        "figures/s/1-passages.json",
    ):
        write_texts(project / copy)
    (project / "s.yaml").write_text("corpus: texts.csv")
    assert main(["run", "s.yaml", "--only", "6"]) == 0
    subprocess.run("git init -q && git add -A", shell=True, check=True)
    added = subprocess.check_output(["git", "ls-files"], text=True).splitlines()
    assert {"study.yaml", "notebooks/06_mine.ipynb", "figures/s/6-names.csv", "figures/s/run.json"} <= set(
        added
    )
    assert not [name for name in added if re.match(r"build|data|.*(texts|upload|html|passages)", name)]


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_a_run_and_ctrl_c_are_quiet(project):
    cells = cells_of("06_mine")
    write_notebook(project / "notebooks/06_mine.ipynb", cells)
    write_notebook(
        project / "notebooks/07_slow.ipynb",
        [*cells[:3], "import time\nopen('started', 'w')\ntime.sleep(600)"],
    )
    arguments = ["run", "--corpus", "texts.csv", "--only", "6", "7"]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as run:
        while not Path("started").exists() and run.poll() is None:
            time.sleep(0.1)
        run.send_signal(signal.SIGINT)
        said = run.communicate(timeout=120)[1]
    assert (run.returncode, said.strip()) == (
        130,
        "Stopped. Finished fits are kept; run the same command to go on.",
    )


def test_a_project_stored_by_the_first_release_opens_whole(project, capsys):
    """The archive is a project of invented texts that version 0.1.0 made, ran, and took two sheets into."""
    shutil.unpack_archive(ROOT / "tests/files/project-0.1.0.zip", project)
    old = snapshot(project)
    assert main(["run", "study.yaml"]) == 1
    (command,) = re.findall(r"run: topicstudy (init .*)", capsys.readouterr().err)
    assert main(command.split()) == 0
    kept = snapshot(project / "notebooks").values()
    assert all(data in kept for name, data in old.items() if name.startswith("notebooks/"))

    assert main(["run", "study.yaml", "--only", "4"]) == 0
    now = snapshot(project)
    assert all(
        now[name] == data for name, data in old.items() if name.startswith(("data/coding", "study.yaml"))
    )
    assert now["figures/study/outdated/1-model.zip"] == old["figures/study/1-model.zip"]
    agreement = pd.read_csv(project / "figures/study/4-agreement.csv").set_index("measure")["value"]
    assert agreement["Cohen's kappa"] == pytest.approx(0.5)
    model, table = ts.load_model("figures/study/outdated/1-model.zip"), pd.read_csv("texts.csv")
    viewer = next(project.glob(f"figures/study/review/*{model.fingerprint}.html")).read_text()
    assert all(table["text"][d] in viewer for d in model.doc_topic.argmax(axis=0))

    table.sort_values("text").to_csv("texts.csv", index=False)  # format 1 knows its documents by row
    assert (model.rows_in(ts.read_corpus("texts.csv", language="en")) == -1).all()
    assert main(["run", "study.yaml", "--only", "4"]) == 0
    assert next(project.glob(f"figures/study/review/*{model.fingerprint}.html")).read_text() == viewer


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

    (project / "study.yaml").write_text(mine := SMALL)
    assert "topicstudy[embeddings]" in topicstudy("run", "study.yaml")
    sections = json.loads((project / "figures/study/run.json").read_text())["sections"]
    assert [number for number, section in sections.items() if not section["files"]] == ["2"]
    topicstudy("init", ".")
    assert (project / "study.yaml").read_text() == mine
    assert [path.name for path in sorted(project.glob("notebooks/*"))] == [path.name for path in NOTEBOOKS]
    topicstudy("init", "new")
    assert load_study("new/study.yaml")[0]["study"] == "my-study"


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
    assert readme.count("https://mybinder.org/v2/gh/OWNER/REPO/HEAD?urlpath=lab/tree/notebooks/0") == len(
        NOTEBOOKS
    )
    assert "secret" not in readme and "OLD" not in readme
    for local in ("/srv/repo", "file:///srv/repo", "http://localhost/a/b", ""):
        with pytest.raises(SystemExit):
            script["binder_source"](local)

"""Notebook 1's own cells: which model is chosen, and what the advice says."""

import numpy as np
import pandas as pd
import pytest

import topicstudy as ts
from projects import Lab, code_cells, write_texts
from topicstudy.report.wording import fill, section_wording

SETTINGS = """study = "s"
corpus = "texts.csv"
language = "en"
image_formats = []
topic_counts = [2, 4, 8]
seeds = 2
sweeps = 40
control_topics = 0
"""
GRID = [10, 20, 40, 80, 200]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path)
    write_texts(tmp_path / "texts.csv")
    return tmp_path / "figures" / "s"


def run_notebook(settings="", until="report.finish()"):
    parameters, *cells = code_cells(1)
    last = next(number for number, cell in enumerate(cells) if until in cell)
    return Lab().run(f"{parameters}\n{SETTINGS}{settings}", *cells[: last + 1])


def test_the_core_topics_are_published_before_any_single_run(folder):
    lab = run_notebook(until="report.publish()")
    assert not (lab["run"].cache.folder / "lda").exists()
    assert "4 topics came back" in (folder / "index.html").read_text("utf-8")
    assert ts.load_model(folder / "1-model.zip").kind == "core topics"
    topics = pd.read_csv(folder / "1-topics.csv")
    assert set(topics["verdict"]) == {"theme"} and topics["recurrence"].between(0.5, 1).all()
    assert len(pd.read_csv(folder / "1-document-shares.csv")) == 80


def test_a_second_team_gets_the_planted_topics_too(folder):
    run_notebook()
    pairs = pd.read_csv(folder / "1-two-teams.csv").query("method == 'core topics'")
    assert len(pairs) == 4 and pairs["cosine"].min() > 0.95


@pytest.mark.parametrize(
    ("settings", "expected"),
    [("chosen_topics = 3\nchosen_seed = 7", {"topics": 3, "seed": 7}), ("chosen_seed = 0", {"seed": 0})],
)
def test_a_single_run_can_still_be_chosen(folder, settings, expected):
    run_notebook(settings)
    model = ts.load_model(folder / "1-model.zip")
    assert model.kind == "LDA" and expected.items() <= model.settings.items()


def test_without_core_topics_it_says_so_and_goes_on(folder):
    table = pd.read_csv("texts.csv")
    words = np.random.default_rng(0).permutation(" ".join(table["text"]).split()).reshape(len(table), -1)
    table.assign(text=[" ".join(row) for row in words]).to_csv("texts.csv", index=False)
    run_notebook("seeds = 1\nperplexity_seeds = 0")
    assert "There are no core topics" in (folder / "index.html").read_text("utf-8")
    assert ts.load_model(folder / "1-model.zip").kind == "LDA"


def advised(agreements, spread=0.0):
    scope = {"np": np, "pd": pd}
    exec(next(cell for cell in code_cells(1) if cell.startswith("def weigh(")), scope)
    judged = pd.DataFrame(
        {"topics": k, "seed": seed, "agreement": mean + spread * (seed - 1), "dependable": 1}
        for k, mean in zip(GRID, agreements, strict=True)
        for seed in range(3)
    )
    support, _ = scope["weigh"](judged, None)
    return sorted(set(support.query("advised")["topics"]))


def test_the_advice_is_as_wide_as_the_evidence():
    assert advised([0.2, 0.274, 0.275, 0.27, 0.265]) == [20, 40, 80, 200]
    assert advised([0.2, 0.5, 0.8, 0.6, 0.3]) == [40, 80]
    assert advised([0.2, 0.5, 0.8, 0.6, 0.3], spread=0.16) == [20, 40, 80]


def test_a_criterion_at_the_edge_of_the_grid_agrees_with_nothing():
    facts = {"counts": [15, 20, 30], "low": 15, "high": 20, "basis": ["agreement", "gain"]}
    picks = {"Cao": 15, "Arun": 30, "Deveaud": 20}
    text = fill(section_wording("01_topic_count"), "advice", facts | {"picks": picks})["text"]
    assert "Cao and Arun are best at an edge" in text and "Deveaud picks K=20, inside" in text
    assert "Cao picks" not in text and "may go on beyond" in text

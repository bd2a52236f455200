"""Notebook 4, from the pages that it writes to the report on what comes back."""

import json
import shutil

import pandas as pd
import pytest

import topicstudy as ts
from coders import BOOK, FIRST_RELEASE, coded, export, fitted, hand_in
from planted import as_text, planted
from projects import Lab, code_cells
from topicstudy import review
from topicstudy.cli import main

SETTINGS = """corpus: texts.csv
language: en
review_topics: [6]
intrusion_passages: 3
sweeps: 50
embedding_model: null
image_formats: []
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    corpus, _ = planted(6, documents=120, words=1500)
    pd.DataFrame({"text": as_text(corpus)}).to_csv(tmp_path / "texts.csv", index=False)
    (tmp_path / "s.yaml").write_text(SETTINGS)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run_notebook(changes=""):
    parameters, *cells = code_cells(4)
    own = (
        "study, corpus, language, image_formats = 's', 'texts.csv', 'en', []\nsweeps, review_topics = 50, [6]"
    )
    return Lab().run(f"{parameters}\n{own}\n{changes}", *cells)


def sentences(project, name, part):
    items = json.loads((project / "figures/s/run.json").read_text("utf-8"))["sections"]["4"]["items"]
    return next(item[part] for item in items if item["name"] == name)


def test_both_pages_reach_the_report(page, project):
    assert main(["run", "s.yaml", "--only", "4", "--jobs", "1"]) == 0
    assert "No coding sheets yet" in sentences(project, "advice", "text")
    folder, figures = project / "data/coding/s", project / "figures/s"
    page.on("dialog", lambda dialog: dialog.accept())

    def work_as(coder, keys):
        page.fill("#coder", coder)
        page.keyboard.type(f"\n{keys}")
        export(page, folder)
        page.click("#clear")

    key = json.loads(next(folder.glob("keys/*.json")).read_text("utf-8"))
    page.goto(next(figures.glob("review/*intrusion*.html")).as_uri())
    right = [question["options"].index(question["stranger"]) + 1 for question in key]
    work_as("one", "".join(f"{number}\n" for number in right))
    work_as("two", "".join(f"{number}\n" for number in [right[0] % 6 + 1, *right[1:]]))
    page.goto(next(figures.glob("review/lda*.html")).as_uri())
    work_as("one", "".join(f"{number}n=Sää\n" for number in "111555"))
    work_as("two", "".join(f"{number}n=sää\n" for number in "115555"))
    assert main(["run", "s.yaml", "--only", "4", "--jobs", "1"]) == 0

    found = pd.read_csv(figures / "4-intrusion-models.csv")
    assert found["precision"].tolist() == pytest.approx([11 / 12, 1], abs=1e-5)
    by_topic = pd.read_csv(figures / "4-intrusion-topics.csv").query("precision < 1")
    assert by_topic["topic"].tolist() == [key[0]["topic"]]
    measured = pd.read_csv(figures / "4-agreement.csv").set_index("measure")["value"]
    assert measured["Cohen's kappa"] == pytest.approx((5 / 6 - 1 / 2) / (1 / 2), abs=1e-5)
    assert set(pd.read_csv(figures / "4-codes.csv")["name"]) == {"'=Sää"}
    assert "2 coders who saw each topic's top 50 words and" in sentences(project, "advice", "method")
    page.goto((figures / "index.html").as_uri())
    assert f"For {key[0]['model_name']}, 2 people found 92%" in page.text_content("body")
    page.goto((figures / "4-intrusion-precision.html").as_uri())
    page.wait_for_selector(".errorbar", state="attached")


def test_the_report_says_which_model_was_coded_how_and_that_one_class_has_no_alpha(project):
    lab = run_notebook()
    model, folder = lab["models"][0], project / "data/coding/s"
    for coder in ("one", "two"):
        review.write_workbook(folder / f"{coder}.xlsx", coded(model, "good", name=list("ABCDEF")), BOOK)
    lab = run_notebook(f"reading = {{'extra_stop_words': [{model.vocabulary[0]!r}]}}")
    old, new = review.model_name(model), review.model_name(lab["models"][0])
    advice, method = (sentences(project, "advice", part) for part in ("text", "method"))
    assert f"{old} is an earlier model" in advice
    assert f"No coding sheets yet for {new}" in advice
    assert "used only one class" in advice
    assert f"{old}, an earlier model" in method
    assert "top 10 words or more" in method
    assert "nan" not in advice + method
    assert "A (inherited)" in lab["run"].names(lab["models"][0])


def test_by_default_core_topics_meet_a_single_run_and_without_texts_no_page_has_any(project):
    lab = run_notebook("include_texts, review_topics, jobs = False, None, 1")
    assert lab["about"]["role"].tolist() == ["chosen", "yardstick"]
    assert [model.kind for model in lab["models"]] == ["core topics", "LDA"]
    assert {question.model for question in lab["test"].questions} == set(lab["about"]["model"])
    pages = [path.read_text("utf-8") for path in project.glob("figures/s/review/*.html")]
    assert len(pages) == 2
    assert not any(text[:40] in page for text in lab["texts"].texts for page in pages)


def test_the_first_releases_coding_folder_reaches_the_report(project):
    shutil.copytree(FIRST_RELEASE, project / "data/coding/s")
    run_notebook()
    codes = pd.read_csv(project / "figures/s/4-codes.csv")
    assert codes["class"].tolist() == ["general words", "related", "good", "unsettled"]
    assert (project / "figures/s/review/disagreements-2.xlsx").exists()


def test_a_sheet_filled_in_where_it_was_written_is_not_overwritten(tmp_path):
    model, outgoing, folder = fitted()[0], tmp_path / "review", tmp_path / "coding"
    review.write_workbook(outgoing / "blank.xlsx", coded(model, ""), BOOK)
    hand_in(outgoing, model, "disagreements", "", coder="agreed", notes="one: good, “A”; two: random, “”")
    review.check_no_work_in(outgoing, folder)
    review.write_workbook(outgoing / "blank.xlsx", coded(model, "", coder="agreed", notes="Ask again"), BOOK)
    with pytest.raises(ts.InputError, match="has answers in it"):
        review.check_no_work_in(outgoing, folder)
    shutil.copytree(outgoing, folder)
    review.check_no_work_in(outgoing, folder)

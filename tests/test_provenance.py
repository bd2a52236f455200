"""No ordinary action in JupyterLab loses, mixes or mismatches results."""

import json
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell

import topicstudy as ts
from planted import as_text, planted
from projects import PARAMETERS, Lab, cells_of, snapshot, write_texts
from topicstudy.report.section import note_skipped

FIRST, SECOND = cells_of("06_first"), cells_of("07_second")
WORD = as_text(planted(4, documents=80, length=40)[0])[0].split()[1]
FIGURES = Path("figures/s")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    write_texts(tmp_path / "texts.csv")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
    yield tmp_path
    InteractiveShell.clear_instance()


def record():
    return json.loads((FIGURES / "run.json").read_text("utf-8"))


def page():
    return (FIGURES / "index.html").read_text("utf-8")


def stopping(word):
    return PARAMETERS.replace("reading = {}", f'reading = {{"extra_stop_words": ["{word}"]}}')


def test_editing_the_parameters_and_running_from_the_middle_gives_the_new_result_only():
    lab = Lab().run(*FIRST)
    word = lab["texts"].vocabulary[0]
    lab.run(stopping(word).replace("= 4", "= 3"), *FIRST[2:])
    assert re.findall(r"Take (\d) topics", page()) == ["3"]
    assert word not in pd.read_csv(FIGURES / "6-words.csv")["word"].tolist()
    assert record()["sections"]["6"]["settings"]["reading"] == {"extra_stop_words": [word]}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([PARAMETERS.replace("= 4", "= 3"), *FIRST[4:]], "chosen_topics changed"),
        ([FIRST[1], *FIRST[-2:]], "not made again: words, model and advice"),
        ([stopping(WORD), FIRST[2], *FIRST[4:]], "not made again: model"),
        ([FIRST[3].replace("20", "30"), FIRST[-1]], "not made again: advice and names"),
    ],
    ids=["no new reading", "imports and last cells", "the fit is skipped", "an edited cell alone"],
)
def test_cells_out_of_order_stop_and_change_nothing(cells, message):
    lab = Lab().run(*FIRST)
    before = snapshot(FIGURES)
    with pytest.raises(ts.InputError, match=message):
        lab.run(*cells)
    assert snapshot(FIGURES) == before
    lab.run(*FIRST)
    assert snapshot(FIGURES).keys() == before.keys()


def test_a_new_kernel_cannot_finish_with_half_of_the_results():
    Lab().run(*FIRST)
    lab = Lab()
    with pytest.raises(ts.InputError, match="not made again"):
        lab.run(*FIRST[:3], FIRST[-1])
    assert (FIGURES / "6-names.csv").exists()
    lab.run("report.finish(without_missing=True)")
    assert not (FIGURES / "6-names.csv").exists()


def test_a_result_that_its_cell_no_longer_makes_goes():
    optional = 'if chosen_topics == 4:\n    report.table("four", pd.DataFrame({"a": [1]}))'
    lab = Lab().run(*FIRST[:-1], optional, FIRST[-1])
    assert (FIGURES / "6-four.csv").exists()
    lab.run(PARAMETERS.replace("= 4", "= 3"), *FIRST[1:-1], optional, FIRST[-1])
    assert not (FIGURES / "6-four.csv").exists()


def test_parts_made_from_other_words_are_set_apart_until_they_are_rebuilt():
    Lab().run(*FIRST)
    word = Lab().run(*SECOND)["texts"].vocabulary[0]
    before = snapshot(FIGURES)
    Lab().run(stopping(word), *FIRST[1:])
    assert len(re.findall("Take 4 topics", page())) == 1
    assert "“Second” is outdated" in page()
    assert snapshot(FIGURES / "outdated") == {name: data for name, data in before.items() if name[0] == "7"}
    Lab().run(stopping(word), *SECOND[1:])
    assert "outdated" not in page()
    assert snapshot(FIGURES).keys() == before.keys()


def test_a_part_that_used_a_model_is_outdated_with_it():
    using = [*SECOND[:3], "model = run.model(6)", *SECOND[4:]]
    Lab().run(*FIRST)
    Lab().run(*using)
    Lab().run(*FIRST)
    assert list(record()["sections"]) == ["6", "7"]
    Lab().run(PARAMETERS.replace("= 4", "= 3"), *FIRST[1:])
    assert (list(record()["sections"]), list(record()["outdated"])) == (["6"], ["7"])
    assert Lab().run(stopping(WORD), *using[1:4])["model"] is None


def test_an_early_page_keeps_the_last_whole_results_until_the_notebook_ends():
    Lab().run(*FIRST)
    names = (FIGURES / "6-names.csv").read_bytes()
    lab = Lab().run(PARAMETERS.replace("= 4", "= 3"), *FIRST[1:5], "report.publish()")
    assert "Take 3 topics" in page() and "has not finished" in page()
    assert (FIGURES / "outdated/6-names.csv").read_bytes() == names
    lab.run(*FIRST[5:])
    assert "has not finished" not in page() and not (FIGURES / "outdated").exists()


def test_other_texts_cannot_take_a_studys_folder_but_edited_or_moved_ones_can(project):
    Lab().run(*FIRST)
    before = snapshot(FIGURES)
    write_texts(project / "b/texts.csv", seed=1)
    with pytest.raises(ts.InputError, match="results of other texts"):
        Lab().run(PARAMETERS.replace("texts.csv", "b/texts.csv"), *FIRST[1:])
    assert snapshot(FIGURES) == before
    write_texts(project / "texts.csv", seed=2)
    Lab().run(*FIRST)
    (project / "texts.csv").replace(project / "b/texts.csv")
    Lab().run(PARAMETERS.replace("texts.csv", "b/texts.csv"), *FIRST[1:])
    assert record()["sections"]["6"]["settings"]["corpus"] == "b/texts.csv"


def test_a_notebook_that_cannot_run_keeps_its_results():
    Lab().run(*FIRST)
    before = snapshot(FIGURES)
    note_skipped(FIGURES, "06_first", "The model is missing.")
    assert snapshot(FIGURES) == before
    note_skipped(FIGURES, "07_second", "The model is missing.")
    assert "The model is missing." in page()


def test_shared_files_have_a_word_lists_words_and_no_absolute_path(project, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("private")
    write_texts(elsewhere / "texts.csv")
    (elsewhere / "stop.txt").write_text("zybo\nzyco")
    reading = {"extra_stop_words": str(elsewhere / "stop.txt")}
    where = f"corpus = {str(elsewhere / 'texts.csv')!r}\nreading = {reading!r}"
    Lab().run(f"{PARAMETERS}\n{where}", *FIRST[1:])
    assert record()["sections"]["6"]["settings"]["reading"] == {"extra_stop_words": ["zybo", "zyco"]}
    for name, data in snapshot(FIGURES).items():
        assert str(project.parent).encode() not in data, name


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("topic_count = [5]", "Did you mean 'topic_counts'"),
        ('Study = "x"', "Did you mean 'study'"),
        ('corpsu = "texts.csv"', "Did you mean 'corpus'"),
        ('extra_stop_words = ["a"]', "belongs under reading"),
        ('group_by = "party"', r'such as \["party", "year"\]'),
        ("language = None", 'set language to a code such as "de"'),
        ('corpus = "data"', "among the texts"),
    ],
)
def test_a_slip_in_the_parameter_cell_gets_one_line(project, line, message):
    write_texts(project / "data/texts.csv")
    lab = Lab()
    with pytest.raises(ts.InputError, match=message) as error:
        lab.run(f"{PARAMETERS}\n{line}", *FIRST[1:3])
    assert len(error.value._render_traceback_()) == 1
    lab.run(PARAMETERS, *FIRST[1:3])  # the misspelt variable is still there, and no longer matters


def test_a_parameter_may_be_computed_and_other_variables_are_no_parameters():
    Lab().run("references = []", PARAMETERS.replace("= 4", "= len(range(3))"), "seed = 1", *FIRST[1:])
    assert record()["sections"]["6"]["settings"]["chosen_topics"] == 3


def test_an_upload_beside_the_notebooks_is_found_and_the_report_is_linked(project, monkeypatch, capsys):
    write_texts(project / "notebooks/news.csv")
    monkeypatch.chdir(project / "notebooks")
    lab = Lab().run(PARAMETERS.replace("texts.csv", "news.csv"), *FIRST[1:-1])
    shown = []
    monkeypatch.setattr("topicstudy.report.section.display", shown.append)
    lab.run(FIRST[-1])
    (link,) = re.findall(r"\]\((.*?)\)", shown[-1].data)
    assert Path(link).resolve() == project / "figures/s/index.html"


def test_a_folder_that_cannot_be_written_stops_before_the_fits(project):
    (project / "figures").write_text("a file in the folder's place, since root may write anywhere")
    with pytest.raises(ts.InputError, match="Nothing can be written"):
        Lab().run(*FIRST[:3])


def test_a_file_that_is_open_in_excel_stops_before_any_is_replaced(monkeypatch):
    Lab().run(*FIRST)
    before, real_open = snapshot(FIGURES), Path.open

    def locked(path, mode="r", *rest, **options):
        if path.name == "6-names.csv" and "+" in mode:
            raise PermissionError
        return real_open(path, mode, *rest, **options)

    monkeypatch.setattr(Path, "open", locked)
    with pytest.raises(ts.InputError, match=r"6-names\.csv .* Close that file"):
        Lab().run(PARAMETERS.replace("= 4", "= 3"), *FIRST[1:])
    assert snapshot(FIGURES) == before


def test_a_browser_that_does_not_start_is_like_none(chromium, monkeypatch, capsys):
    def suffixes(height):
        figure = f'import plotly.express as px\nreport.figure("bars", pd.DataFrame(), px.bar(y=[{height}]))'
        Lab().run(PARAMETERS.replace("[]", '["png", "pdf"]'), *FIRST[1:3], figure, FIRST[-1])
        return {path.suffix for path in FIGURES.glob("6-bars.*")}

    assert suffixes(1) == {".png", ".pdf", ".csv", ".html"}
    monkeypatch.setenv("BROWSER_PATH", sys.executable)
    assert suffixes(1) == {".png", ".pdf", ".csv", ".html"}  # unchanged, so not drawn again
    assert suffixes(2) == {".csv", ".html"}
    assert "plotly_get_chrome" in capsys.readouterr().err


def test_a_cached_function_is_computed_again_when_its_code_or_a_variable_changes():
    lab = Lab().run(*FIRST[:2], "import numpy as np\nscale = 1")
    helper = "def helper(x):\n    return x * scale"
    main = "def main(x):\n    return [helper(x), np.random.random()]"

    def result(*cells):
        return lab.run(*cells, "found = run.cached(main, 2)")["found"]

    first = result(helper, main)
    assert result(helper, f"# a comment\n{main}") == first
    assert result("scale = 3")[0] == 6
    assert result(helper.replace("*", "+"))[0] == 5


def test_a_model_finds_its_documents_after_the_rows_are_sorted(project):
    table = pd.read_csv("texts.csv")
    table = pd.concat([table, table.head(2)], ignore_index=True)
    corpus = ts.read_corpus(table, language="en")
    ts.fit_lda(corpus, topics=4, sweeps=50).save("m.zip")
    model, other = ts.load_model("m.zip"), ts.read_corpus(table.sort_values("text").iloc[:-1], language="en")
    rows = model.rows_in(other)
    assert [other.texts[row] for row in rows if row >= 0] == [
        corpus.texts[d] for d in np.flatnonzero(rows >= 0)
    ]
    assert sorted(rows) == [-1, *range(len(other))]


def test_saving_takes_a_home_path_and_numpys_numbers(project, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(project / "home"))
    corpus = ts.read_corpus("texts.csv", language="en")
    ts.fit_lda(corpus, topics=np.int64(2), sweeps=2, beta=np.float32(0.1)).save("~/m.zip")
    assert (project / "home/m.zip").exists()
    assert ts.load_model("~/m.zip").beta == pytest.approx(0.1)


def test_a_saved_model_prepares_new_texts_as_its_own_were():
    table = pd.read_csv("texts.csv")
    options = {"language": "en", "min_documents": 3, "phrases": True}
    corpus = ts.read_corpus(table.iloc[5:], **options)
    ts.fit_lda(corpus, topics=4, sweeps=50).save("m.zip")
    model, new = ts.load_model("m.zip"), table["text"].head(5).tolist()
    expected = model.infer_counts(corpus.prepare(new).counts_in(model.vocabulary))
    np.testing.assert_array_equal(model.infer(new), expected)
    np.testing.assert_array_equal(model.infer(ts.read_corpus(table.head(5), **options)), expected)
    np.testing.assert_array_equal(model.infer(new[0]), expected[:1])

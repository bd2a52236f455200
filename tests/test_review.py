from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import jensenshannon, pdist

import topicstudy as ts
from planted import planted
from topicstudy.cli import main
from topicstudy.review import agreement, hints, sheets, viewer
from topicstudy.review.selection import returned_sheets

BOOK = sheets.read_codebook()
HOSTILE = ["</script><img src=x onerror=alert(1)>", "=cmd|calc", "<!--<script>"]


@pytest.fixture(scope="module")
def fitted():
    corpus, _ = planted(6, documents=120)
    return ts.fit_lda(corpus, topics=6, sweeps=100), corpus


def by_hand(counts, words):
    """A model with one document for each topic."""
    corpus = ts.Corpus.from_tokens([np.repeat(words, row) for row in counts])
    documents = sparse.csr_array(np.diag(np.sum(counts, axis=1)))
    return (
        ts.TopicModel(
            "LDA", words, corpus.ids, sparse.csr_array(counts), documents, np.full(len(counts), 0.1), 0.01
        ),
        corpus,
    )


def coded(model, classes, **columns):
    return sheets.blank_sheet(model).sort_values("topic").assign(**{"class": classes}, **columns)


def codes_in(folder, model):
    return sheets.check_codes(sheets.read_sheets(folder), [model], BOOK)


def measure(model, ratings):
    rows = [
        (sheets.model_id(model), topic, f"coder {n}", str(value))
        for n, own in enumerate(ratings)
        for topic, value in enumerate(own)
        if value
    ]
    table = agreement.agreement(pd.DataFrame(rows, columns=["model", "topic", "coder", "class"]), [model])
    assert (table["low"] < table["value"]).all() and (table["value"] < table["high"]).all()
    return dict(zip(table["measure"], table["value"], strict=True))


def test_agreement_matches_worked_examples(fitted):
    # 35 of 50 agree and chance gives half, so kappa is (0.7 - 0.5) / 0.5.
    two = measure(fitted[0], ["y" * 25 + "n" * 25, "y" * 20 + "n" * 5 + "y" * 10 + "n" * 15])
    assert two == pytest.approx({"Cohen's kappa": 0.4, "Krippendorff's alpha": 1 - 99 * 15 / (55 * 45)})
    # Pairs agree in 7 of 9 cases on average, and both classes are equally common.
    assert measure(fitted[0], ["aaabbb" * 3, "aaabbb" * 3, "aabbba" * 3])["Fleiss's kappa"] == pytest.approx(
        5 / 9
    )
    # Krippendorff's own example with missing values ("Computing Krippendorff's alpha-reliability", 2011).
    gaps = [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, 0, 0, 0],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, 0, 3],
        [0, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, 0],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, 0],
    ]
    assert measure(fitted[0], gaps)["Krippendorff's alpha"] == pytest.approx(0.743, abs=5e-4)


def test_sheets_come_back_as_people_save_them_and_are_settled(fitted, tmp_path):
    model = fitted[0]
    study = ts.Study({"study": "s"}, root=tmp_path)
    first = coded(
        model, ["good", "good", "random", "skewed", "", "general words"], name=["Sää", "=x", "", "", "", ""]
    )
    sheets.write_workbook(study.sheets / "first.xlsx", first, BOOK)
    second = coded(
        model,
        [" Good", "laadukas", "RELATED", "skewed", "good", "General-words"],
        name=["sää", "other", *[""] * 4],
    )
    second.assign(coder=["second", *[""] * 5]).iloc[::-1].rename(columns=str.title).to_csv(
        study.sheets / "x.csv", sep=";", encoding="cp1252", index=False
    )
    codes = codes_in(study.sheets, model)
    assert set(codes["coder"]) == {"first", "second"}
    assert agreement.settled(codes)["class"].tolist() == [
        "good",
        "good",
        "unsettled",
        "skewed",
        "good",
        "general words",
    ]
    assert agreement.confusion(codes).set_index("class").loc["random", "related"] == 1
    disputed, before = agreement.disagreements(codes, [model]), agreement.agreement(codes, [model])
    assert disputed["topic"].tolist() == [1, 2]

    sheets.write_workbook(
        study.sheets / "settled.xlsx",
        disputed.assign(**{"class": ["", "related"], "name": ["Both", ""]}),
        BOOK,
    )
    codes = codes_in(study.sheets, model)
    assert agreement.disagreements(codes, [model]).empty
    pd.testing.assert_frame_equal(agreement.agreement(codes, [model]), before)
    assert study.names(model)[:3] == ["Sää", "Both", " ".join(model.top_words(3)[2])]
    assert (
        agreement.class_shares(agreement.settled(codes), [model]).set_index("class")["share"]["good"] == 0.5
    )


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("class", "god", "Did you mean 'good'"),
        ("model", "m0", "another model"),
        ("topic", 0, "not the top words"),
        ("topic", 9, "no topic"),
        ("format", 2, "format"),
    ],
)
def test_a_bad_row_is_named(fitted, tmp_path, column, value, message):
    sheet = coded(fitted[0], "good")
    sheet.loc[2, column] = value
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    with pytest.raises(ts.InputError, match=rf"sheet\.csv, row 4: .*{message}"):
        codes_in(tmp_path, fitted[0])


def test_a_sheet_filled_in_where_it_was_written_is_not_overwritten(fitted, tmp_path):
    study = ts.Study({"study": "s"}, root=tmp_path)
    sheets.write_workbook(study.figures / "review/blank.xlsx", coded(fitted[0], ""), BOOK)
    assert returned_sheets(study.sheets, study.figures).empty
    sheets.write_workbook(study.figures / "review/blank.xlsx", coded(fitted[0], "good"), BOOK)
    with pytest.raises(ts.InputError, match="has codes in it"):
        returned_sheets(study.sheets, study.figures)


def test_two_versions_of_a_sheet_must_not_contradict_each_other(fitted, tmp_path):
    for name in ("x.csv", "x (1).csv"):
        coded(fitted[0], "good").to_csv(tmp_path / name, index=False)
    assert len(codes_in(tmp_path, fitted[0])) == 6
    coded(fitted[0], "random").to_csv(tmp_path / "x (2).csv", index=False)
    with pytest.raises(ts.InputError, match="differently"):
        codes_in(tmp_path, fitted[0])


def test_the_workbook_has_a_drop_down_and_no_formulas(tmp_path):
    model, _ = by_hand([[1, 5, 0], [0, 0, 9]], HOSTILE)
    sheets.write_workbook(tmp_path / "blank.xlsx", sheets.blank_sheet(model), BOOK)
    tab = openpyxl.load_workbook(tmp_path / "blank.xlsx")["Coding"]
    assert {cell.data_type for cell in tab["B"]} == {"s"}
    assert any(cell.value.startswith("=cmd") for cell in tab["B"])
    assert tab.data_validations.dataValidation[0].formula1 == "Codebook!$A$2:$A$10"


def test_map_distances_are_jensen_shannon_divergences():
    model, _ = by_hand([[9, 1, 0, 0, 1], [0, 0, 5, 5, 0], [1, 6, 0, 3, 0]], list("abcde"))
    np.testing.assert_allclose(
        pdist(viewer.topic_map(model)), pdist(model.topic_word, jensenshannon) ** 2, rtol=1e-5
    )


def test_hints_name_planted_faults():
    themes = [[f"{theme}{n}" for n in range(12)] for theme in "abcdefghijkl"]
    reference = ts.Corpus.from_tokens(
        [np.random.default_rng(n).permutation(themes[n % 12]) for n in range(120)]
    )
    words = [word for theme in themes for word in theme]
    lists = [
        themes[0],
        [*themes[1][:11], "c0"],
        [theme[5] for theme in themes],
        themes[0],
        [*themes[3], *["d0"] * 5],
    ]
    model, corpus = by_hand([[own.count(w) * (9 if w == "c0" else 8) for w in words] for own in lists], words)
    found = hints.hints(model, corpus, reference, null_npmi=-0.5)["automatic_hint"].tolist()
    assert found == ["", "intruders: c0", "random", "near-duplicate of 0", "skewed"]


def shown_words(page):
    return page.locator("#words tbody td:first-child").all_inner_texts()


def open_viewer(page, model, corpus, path, **options):
    ts.write_viewer(model, corpus, path, **options)
    page.goto(path.as_uri())
    return int(page.inner_text("#topic").split()[1])


def export(page, folder):
    with page.expect_download() as download:
        page.click("#export")
    download.value.save_as(folder / download.value.suggested_filename)
    return folder / download.value.suggested_filename


def test_coding_in_the_browser_reaches_the_notebook(page, tmp_path, monkeypatch):
    corpus, _ = planted(6, documents=120)
    pd.DataFrame({"text": corpus.texts}).to_csv(tmp_path / "texts.csv", index=False)
    (tmp_path / "s.yaml").write_text(
        "corpus: texts.csv\nlanguage: en\nreading: {lemmatised: true}\nreview_topics: [6]\nsweeps:"
        " 50\nimage_formats: []"
    )
    monkeypatch.chdir(tmp_path)
    assert main(["run", "s.yaml", "--only", "4"]) == 0
    assert "No coding sheets yet" in (tmp_path / "figures/s/README.md").read_text()
    folder = tmp_path / "data/coding/s"
    model = ts.load_model(next(folder.glob("models/*.zip")))
    page.goto(next(tmp_path.glob("figures/s/review/*.html")).as_uri())
    page.on("dialog", lambda dialog: dialog.accept())

    topic = int(page.inner_text("#topic").split()[1])
    phi, share = model.topic_word[topic], model.word_weights.sum(axis=0) / model.word_weights.sum()
    assert page.input_value("#lambda") == "0.6"
    for weight in (0.6, 0, 1):
        page.fill("#lambda", str(weight))
        relevance = weight * np.log(phi) + (1 - weight) * np.log(phi / share)
        listed = [relevance[model.vocabulary.index(word)] for word in shown_words(page)]
        np.testing.assert_allclose(listed[:20], np.sort(relevance)[::-1][:20], atol=1e-3)

    for coder, keys in (("first", "111555"), ("second", "115555")):
        page.fill("#coder", coder)
        page.keyboard.press("Escape")
        for key in keys[:3]:
            page.keyboard.type(f'{key}n=Sää, "1"\n')
        page.reload()
        assert page.inner_text("#done") == "3 of 6 coded"
        for key in keys[3:]:
            page.keyboard.type(f"{key}\n")
        exported = export(page, folder)
        page.click("#clear")
        assert page.inner_text("#done") == "0 of 6 coded"
    page.set_input_files("#file", exported)
    page.wait_for_selector("text=6 of 6 coded")
    assert page.input_value("#name") == '=Sää, "1"'
    assert "\"'=Sää" in exported.read_text("utf-8")
    (tmp_path / "other.csv").write_bytes(exported.read_bytes().replace(model.fingerprint.encode(), b"0"))
    page.set_input_files("#file", tmp_path / "other.csv")
    page.wait_for_selector("text=other.csv, row 2")

    # The study has moved on to another model; the coded one is still read.
    (tmp_path / "s.yaml").write_text((tmp_path / "s.yaml").read_text().replace("[6]", "[4]"))
    assert main(["run", "s.yaml", "--only", "4"]) == 0
    measured = pd.read_csv(tmp_path / "figures/s/4-agreement.csv").set_index("measure")["value"]
    assert measured["Cohen's kappa"] == pytest.approx((5 / 6 - 1 / 2) / (1 / 2), abs=1e-5)
    assert pd.read_csv(tmp_path / "figures/s/4-codes.csv").set_index("topic")["name"][topic] == '\'=Sää, "1"'
    page.goto((tmp_path / "figures/s/index.html").as_uri())
    page.locator("iframe").first.scroll_into_view_if_needed()
    page.frame_locator("iframe").first.locator(".barlayer .point").first.wait_for()
    assert (
        page.frame_locator("iframe")
        .first.locator(".modebar-btn[data-title*=hare i], .modebar-btn[data-title*=cloud i]")
        .count()
        == 0
    )


@pytest.mark.parametrize(
    "counts",
    [[[1, 2, 0], [0, 1, 30]], [[1, 2, 3], [1, 2, 3]], [[1, 2, 3]]],
    ids=["last is largest", "identical", "one"],
)
def test_the_page_draws_any_model_and_keeps_text_as_text(page, tmp_path, counts):
    model, corpus = by_hand(counts, HOSTILE)
    topic = open_viewer(page, model, replace(corpus, name=HOSTILE[0]), tmp_path / "v.html")
    page.fill("#lambda", "1")
    assert shown_words(page) == model.top_words(3)[topic]
    assert topic == sheets.blank_sheet(model)["topic"].iloc[0]
    assert page.locator("img").count() == 0
    assert corpus.texts[topic] in page.text_content("#documents")
    assert page.locator("#map circle").count() == len(counts)
    assert "NaN" not in page.inner_html("#map")
    page.fill("#search", "=CMD")
    page.hover("#found p")
    assert f"occurs {np.sum(counts, axis=0)[1]} times" in page.inner_text("#map-note")


def test_texts_can_be_left_out(fitted):
    model, corpus = fitted
    secret = replace(corpus, texts=["confidential"] * len(corpus))
    assert "confidential" in viewer.viewer_html(model, secret)
    assert "confidential" not in viewer.viewer_html(model, secret, include_texts=False)

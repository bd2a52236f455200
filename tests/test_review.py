"""Sheets, agreement, settling and names."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.spatial.distance import jensenshannon, pdist

import topicstudy as ts
from coders import BOOK, FIRST_RELEASE, HOSTILE, by_hand, coded, codes_in, fitted, hand_in
from topicstudy import review
from topicstudy.review import sheets, viewer
from topicstudy.review.names import names


@pytest.fixture
def model():
    return fitted()[0]


def test_sheets_come_back_as_people_save_them(model, tmp_path):
    first = coded(
        model, ["good", "good", "random", "skewed", "", "general words"], name=["Sää", "=x", *[""] * 4]
    )
    sheets.write_workbook(tmp_path / "first.xlsx", first, BOOK)
    typed = [" Good", "laadukas", "RELATED", "skewed", "good", "General-words"]
    second = coded(model, typed, name=["sää", "other", *[""] * 4], coder=["second", *[""] * 5])
    second.iloc[::-1].rename(columns=str.title).to_csv(
        tmp_path / "x.csv", sep=";", encoding="cp1252", index=False
    )
    codes = codes_in(tmp_path, model)
    assert set(codes["coder"]) == {"first", "second"}
    assert "=x" in set(codes["name"])
    final = review.settled(codes)
    assert final["class"].tolist() == ["good", "good", "unsettled", "skewed", "unsettled", "general words"]
    assert final["name"].tolist() == ["Sää", *[""] * 5]
    assert review.confusion(codes).set_index("class").loc["random", "related"] == 1
    assert review.class_shares(final, [model]).set_index("class")["share"]["good"] == 2 / 6


@pytest.mark.parametrize("kind", ["xlsx", "ods", "csv"])
def test_a_sheet_that_libreoffice_saved_reads_back_whole(tmp_path, kind):
    office = shutil.which("soffice") or pytest.skip("needs LibreOffice on the PATH")
    model, _ = by_hand([[1, 5, 0], [0, 0, 9], [7, 0, 0]], ["Fußball", "=päivä", "1990"])
    given = {"name": ["=Sää; 1", "007", "1/2"], "notes": ["two\nlines", '"quoted"', ""]}
    sheets.write_workbook(tmp_path / "one.xlsx", coded(model, "good", **given), BOOK)
    command = [office, f"-env:UserInstallation={(tmp_path.parent / 'office').as_uri()}", "--headless"]
    subprocess.run(
        [*command, "--convert-to", kind, "--outdir", "saved", "one.xlsx"], cwd=tmp_path, check=True
    )
    assert codes_in(tmp_path / "saved", model)[list(given)].to_dict("list") == given


def test_a_sorted_column_is_noticed_in_any_script(tmp_path):
    model, _ = by_hand([[5, 1, 0, 0], [0, 0, 5, 1]], ["война", "мир", "школа", "дети"])
    hand_in(tmp_path, model, "one", "good", topic=[1, 0])
    with pytest.raises(ts.InputError, match="sorted without"):
        codes_in(tmp_path, model)


def test_two_versions_of_a_sheet_may_add_to_each_other_but_not_contradict(model, tmp_path):
    hand_in(tmp_path, model, "x", "good", notes="first thought")
    hand_in(tmp_path, model, "x (1)", "good", name="Later", notes="second thought")
    codes = codes_in(tmp_path, model)
    assert codes["name"].tolist() == ["Later"] * 6
    assert codes["notes"].str.count("thought").eq(2).all()
    hand_in(tmp_path, model, "x (2)", "random")
    with pytest.raises(ts.InputError, match="differently"):
        codes_in(tmp_path, model)


def settle(folder, model, **answers):
    """One round, as the manual describes it. Returns what was open before."""
    sheet = review.disagreements(codes_in(folder, model), [model])
    filled = {field: sheet["topic"].map(own).fillna("") for field, own in answers.items()}
    sheets.write_workbook(folder / review.next_round(folder), sheet.assign(**filled), BOOK)
    return sheet.set_index("topic")


def test_settling_takes_rounds_and_half_an_answer_leaves_the_other_half_open(model, tmp_path):
    hand_in(tmp_path, model, "one", "good", name=["A", "B", "C", "D", "", ""], notes=["odd word", *[""] * 5])
    hand_in(tmp_path, model, "two", ["random"] * 2 + ["good"] * 4, name=["a2", "b2", "", "d", "", ""])
    before = review.agreement(codes_in(tmp_path, model), [model])

    first = settle(tmp_path, model, **{"class": {0: "related"}, "name": {1: "Both"}})
    assert first["to_settle"].to_dict() == {0: "class and name", 1: "class and name", 2: "name"}
    assert "one: good “A” (odd word)" in first["views"][0]
    assert names(model, tmp_path)[1:4] == ["Both", " ".join(model.keywords(3)[2]), "D"]

    second = settle(tmp_path, model, **{"class": {1: "good"}, "name": {0: "First"}})
    assert second["to_settle"].to_dict() == {0: "name", 1: "class", 2: "name"}
    assert "agreed: related" in second["views"][0]
    assert settle(tmp_path, model, name={2: "C"}).index.tolist() == [2]

    codes = codes_in(tmp_path, model)
    final = review.settled(codes)
    assert final["class"].tolist() == ["related", *["good"] * 5]
    assert final["name"].tolist() == ["First", "Both", "C", "D", "", ""]
    assert final["notes"][0] == "one: odd word"
    assert review.disagreements(codes, [model]).empty
    pd.testing.assert_frame_equal(review.agreement(codes, [model]), before)


@pytest.mark.parametrize("coders", [1, 2, 3, 4])
def test_only_most_of_a_models_coders_settle(model, tmp_path, coders):
    given = np.random.default_rng(coders).choice(["good", "good", "random", ""], (coders, 6))
    for n, classes in enumerate(given):
        hand_in(tmp_path, model, ["model", "topic", "class", "name"][n], classes, notes="read")
    expected = [
        next((c for c in own if c and own.count(c) > coders / 2), "unsettled" if any(own) else "")
        for own in given.T.tolist()
    ]
    codes = codes_in(tmp_path, model)
    assert review.settled(codes)["class"].tolist() == expected
    assert set(review.agreement(codes, [model])["coders"]) == {coders} - {1}


@pytest.mark.parametrize("file_name", ["{coder} {stem}", "{stem}_{coder}", "{coder}, model {topics}"])
def test_two_people_with_two_models_are_two_coders(tmp_path, file_name):
    models = [fitted(6)[0], fitted(4)[0]]
    for model in models:
        for n, coder in enumerate(["one", "two"]):
            classes = ["random"] * (n + 1) + ["good"] * (model.topics - n - 1)
            name = file_name.format(coder=coder, stem=sheets.file_stem(model), topics=model.topics)
            hand_in(tmp_path, model, name, classes)
    measured = review.agreement(codes_in(tmp_path, *models), models)
    assert set(measured["coders"]) == {2}
    assert measured.iloc[-1][["model", "topics"]].tolist() == ["all models", 10]


def test_two_models_of_one_size_have_different_names():
    assert sheets.model_name(fitted(seed=0)[0]) != sheets.model_name(fitted(seed=1)[0])


def test_the_first_releases_sheets_open_whole():
    model = ts.load_model(next(FIRST_RELEASE.glob("models/*.zip")))
    codes = codes_in(FIRST_RELEASE, model)
    assert codes.groupby("coder").size().to_dict() == {"Coder Ä": 3, "agreed": 1, "second": 4}
    assert "two\nlines" in set(codes["notes"])
    assert review.settled(codes)["class"].tolist() == ["general words", "related", "good", "unsettled"]
    assert names(model, FIRST_RELEASE)[:3:2] == ["common words", '=Sää, "1"']
    assert sheets.file_stem(model) == "lda-4-mbacbec528785"


def keep(folder, model, labels):
    model.save(folder / "models" / f"{sheets.model_id(model)}.zip")
    hand_in(folder, model, f"one {sheets.file_stem(model)}", "good", name=labels)


def test_a_name_passes_to_the_same_topic_after_a_change_of_stop_words(tmp_path):
    earlier, corpus = fitted()
    keep(tmp_path, earlier, list("ABCDEF"))
    stopped = [words[0] for words in earlier.top_words(1)]
    model = ts.fit_lda(corpus.keep_words(~np.isin(corpus.vocabulary, stopped)), topics=6, sweeps=100, seed=3)
    same = np.corrcoef(model.doc_topic.T, earlier.doc_topic.T)[:6, 6:].argmax(axis=1)
    assert names(model, tmp_path) == [f"{'ABCDEF'[k]} (inherited)" for k in same]
    assert set(codes_in(tmp_path, model, earlier)["model"]) == {sheets.model_id(earlier)}
    keep(tmp_path, model, ["Own", *[""] * 5])
    assert names(model, tmp_path)[:2] == ["Own", f"{'ABCDEF'[same[1]]} (inherited)"]


def test_no_name_passes_to_a_blend_a_half_or_a_topic_that_shares_one_heavy_word(tmp_path):
    theme = np.kron(np.eye(7, dtype=int), np.full(10, 20))
    heavy = np.eye(70, dtype=int)[69] * 900
    words = [f"w{n}" for n in range(70)]
    keep(
        tmp_path, by_hand([theme[0], theme[1], theme[2] + theme[3], theme[4] + heavy], words)[0], list("ABCD")
    )
    model, _ = by_hand([theme[0] + theme[1], theme[2], theme[3], theme[5] + heavy], words)
    assert names(model, tmp_path) == [" ".join(own) for own in model.keywords(3)]
    strange = replace(model, vocabulary=[f"other{n}" for n in range(70)])
    assert names(strange, tmp_path) == [" ".join(own) for own in strange.keywords(3)]


def test_a_malformed_sheet_costs_the_names_one_line_and_makes_no_majority(model, tmp_path, capsys):
    hand_in(tmp_path, model, "one", "a class of their own", name=list("ABCDEF"))
    hand_in(tmp_path, model, "two", "good", name=["A", *[""] * 5])
    hand_in(tmp_path, model, "three", "good", name="X", topic=range(5, -1, -1))
    (tmp_path / "empty.csv").write_text("")
    (tmp_path / "broken.xlsx").write_text("not a workbook")
    assert names(model, tmp_path)[:2] == ["A", " ".join(model.keywords(3)[1])]
    (tmp_path / "two.csv").unlink()
    assert capsys.readouterr().err.count("\n") == 1
    assert "A" not in names(model, tmp_path)


def measure(model, ratings):
    rows = [
        (sheets.model_id(model), topic, f"coder {n}", str(value))
        for n, own in enumerate(ratings)
        for topic, value in enumerate(own)
        if value
    ]
    table = review.agreement(pd.DataFrame(rows, columns=["model", "topic", "coder", "class"]), [model])
    assert (table["low"] < table["value"]).all() and (table["value"] < table["high"]).all()
    return dict(zip(table["measure"], table["value"], strict=True))


def test_agreement_matches_worked_examples(model):
    # 35 of 50 agree and chance gives half, so kappa is (0.7 - 0.5) / 0.5.
    two = measure(model, ["y" * 25 + "n" * 25, "y" * 20 + "n" * 5 + "y" * 10 + "n" * 15])
    assert two == pytest.approx({"Cohen's kappa": 0.4, "Krippendorff's alpha": 1 - 99 * 15 / (55 * 45)})
    # Pairs agree in 7 of 9 cases on average, and both classes are equally common.
    assert measure(model, ["aaabbb" * 3, "aaabbb" * 3, "aabbba" * 3])["Fleiss's kappa"] == pytest.approx(
        5 / 9
    )
    # Krippendorff's own example with missing values ("Computing Krippendorff's alpha-reliability", 2011).
    gaps = [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, 0, 0, 0],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, 0, 3],
        [0, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, 0],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, 0],
    ]
    assert measure(model, gaps)["Krippendorff's alpha"] == pytest.approx(0.743, abs=5e-4)


@pytest.mark.parametrize("true", [0.4, 0.9])
def test_the_interval_of_agreement_covers_with_few_topics(model, true):
    random, covered = np.random.default_rng(0), []
    topics, coders = np.repeat(range(12), 2), ["one", "two"] * 12
    for _ in range(60):
        right, guessed = random.choice(list("aaabcd"), (2, 24))
        classes = np.where(random.random(24) < true**0.5, right[topics], guessed)
        codes = pd.DataFrame(
            {"model": sheets.model_id(model), "topic": topics, "coder": coders, "class": classes}
        )
        measured = review.agreement(codes, [model])
        assert measured["high"].max() <= 1
        covered += list((measured["low"] <= true) & (true <= measured["high"]))
    assert np.mean(covered) >= 0.93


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
def test_a_bad_row_is_named(model, tmp_path, column, value, message):
    sheet = coded(model, "good")
    sheet.loc[2, column] = value
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    with pytest.raises(ts.InputError, match=rf"sheet\.csv, row 4: .*{message}"):
        codes_in(tmp_path, model)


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
    found = review.hints(model, corpus, reference, null_npmi=-0.5)["automatic_hint"].tolist()
    assert found == ["", "intruders: c0", "random", "near-duplicate of 0", "skewed"]

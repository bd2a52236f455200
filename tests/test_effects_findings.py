"""Metadata as people type them, the default questions, and how the answers are told."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import topicstudy as ts
from planted import planted
from planted_shares import with_shares
from topicstudy.measures import findings
from topicstudy.measures.effects import effects
from topicstudy.measures.variables import read_column
from topicstudy.models.clusters import cluster_model
from topicstudy.plots import findings as plots

COUNT = 60
YEAR, PARTY = 1990 + np.arange(COUNT) // 2, np.array(["Left", "Right"] * 30)


def study(**columns):
    """Topic 0 rises, topic 1 is the Right's, topic 2 is flat, and topic 3 takes the remainder."""
    noise = np.random.default_rng(0).normal(0, 0.004, (COUNT, 3))
    shares = 0.1 + noise + np.column_stack([(YEAR - 1990) / 290, (PARTY == "Right") / 5, np.zeros(COUNT)])
    return with_shares(np.column_stack([shares, 1 - shares.sum(axis=1)]), np.full(COUNT, 40), **columns)


def test_untidy_metadata_give_the_tidy_result():
    typed = [" left", "RIGHT ", *PARTY[2:-2], "NA", None]
    untidy = study(**{"Political Party": typed, "year (+1)": [f"{year}.0" for year in YEAR]})
    model, corpus = study(party=PARTY, year=YEAR)
    found = effects(*untidy, "~ political party + `year (+1)`")
    expected = effects(model, corpus.subset(range(COUNT - 2)), "party + year")
    assert np.allclose(found[["estimate", "low", "p"]], expected[["estimate", "low", "p"]])
    assert found.loc[0, ["term", "left_out"]].tolist() == ["Political Party: Right vs Left", 2]


@pytest.mark.parametrize(
    ("name", "typed", "years"),
    [
        ("sent", ["2021-01-01", "2021-07-02T12:00:00Z", "?"], [2021, 2021.5, np.nan]),
        ("sent", ["1.1.2021", "02.07.2021"], [2021, 2021.5]),
        ("date", ["07/02/2021", "12/31/2021"], [2021.5, 2022]),
        ("date", ["02/07/2021", "31/12/2021"], [2021.5, 2022]),
        ("date", ["July 2, 1605", "2 July 2021", "2. März 1799"], [1605.5, 2021.5, 1799]),
        ("date", ["20210101", "20210702"], [2021, 2021.5]),
        ("date", ["44197", "44600"], [2021, 2022]),
        ("Year", ["c. 1850", "1851", "n.d.", "1852?", "980"], [1850, 1851, np.nan, 1852, 980]),
        ("published", ["1850", "1851", "unknown"], [1850, 1851, np.nan]),
    ],
)
def test_dates_become_years(name, typed, years):
    variable = read_column(pd.Series(typed, name=name))
    assert variable.kind == "time" and np.allclose(variable.values, years, atol=0.005, equal_nan=True)


def test_numbers_are_numbers_unless_they_name_groups():
    assert read_column(pd.Series(["3,5", "-1", "10"], name="score")).values.tolist() == [3.5, -1, 10]
    pair = study(wave=np.resize([10, 2, 9], COUNT), party=np.resize([100, 200], COUNT))
    assert list(effects(*pair, "C(wave) + party")["term"].unique()) == [
        "wave: 9 vs 2",
        "wave: 10 vs 2",
        "party: 200 vs 100",
    ]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("partie", "no column 'partie'.*party, year"),
        ("party * year", "joins columns with"),
        ("party + Party", "each once"),
        ("", "at least one"),
        (["party"], "must be text"),
        ("s(party)", "needs numbers or dates"),
        ("party + member", "cannot be told apart"),
        ("same", "fewer than two values"),
        ("day", "day or the month"),
        ("pages", "'1,234'"),
    ],
)
def test_a_formula_that_cannot_work_says_why(formula, message):
    columns = {
        "member": [f"m{n % 6}" for n in range(COUNT)],
        "same": ["x"] * COUNT,
        "pages": ["1,234", *range(59)],
    }
    pair = study(party=PARTY, year=YEAR, day=["01/02/2024", "01/03/2024"] * 30, **columns)
    with pytest.raises(ts.InputError, match=message):
        effects(*pair, formula)


def test_names_and_values_that_look_like_code_are_text(capsys):
    table = effects(*study(**{"print(1)": np.where(PARTY == "Left", "print(2)", "=1+1")}), "print(1)")
    assert table["term"][0] == "print(1): print(2) vs =1+1"
    with pytest.raises(ts.InputError, match="no column"):
        effects(*study(party=PARTY), "party + print(3)")
    assert not capsys.readouterr().out


def test_the_default_formulas():
    member = [f"m{n % 6}" for n in range(COUNT)]
    _, corpus = study(Year=YEAR, party=PARTY, author=member, pages=range(COUNT))
    assert findings.formulas(corpus) == ["s(Year) + party", "author"]
    assert findings.formulas(corpus, group_by=["author", "year"]) == ["author + s(Year)"]
    assert findings.formulas(corpus, formula="pages") == ["pages"]
    assert findings.formulas(corpus, formula="pages", group_by=["party"]) == ["pages", "party"]
    assert findings.formulas(study(pages=range(COUNT))[1]) == []
    days = pd.date_range("2020-12-01", periods=COUNT)
    assert findings.formulas(study(year=days.year, date=days)[1]) == ["s(date)"]
    assert findings.formulas(study(year=days.year, date=[f"01/02/{y}" for y in days.year])[1]) == ["C(year)"]
    for wrong in ({"group_by": ["part"]}, {"cluster": "part"}, {"formula": "party + author"}):
        with pytest.raises(ts.InputError):
            findings.formulas(corpus, **wrong)


def test_the_summary_says_what_rises_and_who_differs():
    chance = np.resize(["x", "y", "y", "x"], COUNT)
    pair = study(year=YEAR, party=PARTY, coin=chance, rare=["yes"] + ["no"] * 59)
    table = effects(*pair, "year + party + coin + rare")
    year, party, coin, rare = findings.summary(table, ["jobs", "tax", "farms", "other"]).values()
    assert (
        "From 1990 to 2019" in year
        and "Clearly rising: “jobs” (+10." in year
        and "Clearly falling: “other” (−" in year
    )
    assert "More in Right than in Left: “tax” (+" in party and "farms" not in party
    assert "could explain it: “tax”" in year
    assert "no clear difference" in coin and "cannot be ruled out" in coin
    assert rare.startswith("The evidence cannot tell whether rare matters.")


def test_a_clustering_has_the_themes_that_it_did_not_leave_out():
    corpus, _ = planted(4, mixing=0.02)
    model = ts.fit_lda(corpus, topics=4, sweeps=100)
    clusters = cluster_model(corpus, model.doc_topic.argmax(axis=1) - 1).tied_to(corpus)
    assert findings.in_other_model(model, clusters).fillna(-1).tolist() == [-1, 0, 1, 2]
    table = effects(clusters, corpus, "label", against="rest")
    assert table.query("evidence == 'clear' and estimate > 0.8")["topic"].sort_values().tolist() == [0, 1, 2]


def test_document_shares_have_headings_that_r_and_stata_accept(monkeypatch):
    columns = {
        "Work": PARTY,
        "2nd vote (%)": [-3, "NA"] * 30,
        "topic 0": ["007"] * COUNT,
        "A note" * 9: ["a\nb"] * COUNT,
    }
    model, corpus = study(**columns)
    table = findings.document_shares(model, corpus.subset(range(COUNT)[::-1]))
    assert table.columns.is_unique and table.columns.str.fullmatch(r"[a-z]\w{0,31}").all()
    assert table.iloc[0, :7].tolist() == ["d0", "d0", 40, "Left", -3, "007", "a b"]
    assert np.allclose(table.iloc[:, 7:], model.doc_topic)
    monkeypatch.setattr(findings, "MOST_CELLS", 10)
    large = findings.document_shares(model, corpus)
    assert np.allclose(large["share_1"], model.doc_topic.max(axis=1)) and large["topic_ranked_1"][0] == 3
    with pytest.raises(ts.InputError, match="not in"):
        findings.document_shares(model, replace(corpus, texts=["other"] * COUNT))


def test_the_plots_show_the_tables_and_keep_names_as_text():
    pair, names = study(year=YEAR, party=np.where(PARTY == "Left", "<b>", "a=b")), ["<i>", "b", "c", "d"]
    table = effects(*pair, "year + party")
    forest = plots.forest(table.query("column == 'party'"), names)
    assert sorted(x for trace in forest.data for x in trace.x) == pytest.approx(
        sorted(100 * table["estimate"][4:])
    )
    trends = plots.trends(findings.curves(*pair, "year + party"), table.query("column == 'year'"), names)
    assert trends.layout.annotations[0].text == "0 &lt;i&gt;"
    assert forest.layout.annotations[0].text == "party: a=b vs &lt;b&gt;"

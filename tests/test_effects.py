"""The estimates against statsmodels, and the intervals against planted truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import topicstudy as ts
from planted import as_text, planted
from planted_shares import BASE, TOPICS, speakers, with_shares, years
from topicstudy.measures import effects as module
from topicstudy.measures.effects import curves, effects
from topicstudy.measures.regression import Error, Regression


def repeated(draw, formula, rounds):
    random = np.random.default_rng(7)
    return pd.concat(effects(*draw(random), formula)[:TOPICS] for _ in range(rounds))


def test_independent_documents_give_weighted_least_squares():
    random = np.random.default_rng(0)
    corpus, _ = planted(4, documents=120)
    corpus = ts.Corpus.from_tokens(words[: random.integers(10, 80)] for words in corpus.tokens.as_lists())
    group, year = random.choice(list("abc"), 120), random.integers(1990, 2010, 120)
    corpus = replace(corpus, metadata=corpus.metadata.assign(group=group, year=year.astype(str)))
    model = ts.fit_lda(corpus, topics=4, sweeps=30)
    table = effects(model, corpus, "group + year").pivot(index="term", columns="topic", values="estimate")
    design = np.column_stack([np.ones(120), group == "b", group == "c", year])
    assert list(table.index) == ["group: b vs a", "group: c vs a", "year"]
    assert np.allclose(table, sm.WLS(model.doc_topic, design, corpus.lengths).fit().params[1:])

    rest = effects(model, corpus, "group", against="rest").query("group == 'a'")
    inside, outside = (
        np.average(model.doc_topic[s], 0, corpus.lengths[s]) for s in (group == "a", group != "a")
    )
    assert np.allclose(rest["estimate"], inside - outside) and np.allclose(rest["share"], inside)


def test_the_jackknife_equals_refitting_without_each_cluster():
    random = np.random.default_rng(1)
    clusters = np.repeat(np.arange(9), random.integers(1, 6, 9))
    design = np.column_stack([np.ones(9), np.arange(9) < 3, random.normal(size=9)])[clusters]
    weights, contrast = random.uniform(1, 9, len(clusters)), np.array([0, 1.0, 0])

    def pull(rows):
        return np.linalg.pinv(design * np.sqrt(weights * rows)[:, None])[1] * np.sqrt(weights * rows)

    moves = np.array([pull(clusters >= 0) - pull(clusters != left_out) for left_out in range(9)])
    covariance, truth = moves / weights @ moves.T, pull(clusters >= 0) ** 2 @ (1 / weights)
    shares = random.uniform(size=(len(clusters), 3))
    error = Regression(design, shares, weights).jackknife(contrast, clusters)
    assert np.allclose(error.scale**2, ((moves @ shares) ** 2).sum(axis=0) * truth / covariance.trace())
    assert error.freedom == pytest.approx(covariance.trace() ** 2 / (covariance**2).sum())


def test_equal_clusters_give_students_error():
    shares, inside = np.random.default_rng(2).uniform(size=(10, 3)), np.arange(10) < 4
    fit, contrast = (
        Regression(np.column_stack([np.ones(10), inside]), shares, np.ones(10)),
        np.array([0, 1.0]),
    )
    (error,) = fit.random_effects(contrast[None], np.arange(10))
    expected = stats.ttest_ind(shares[inside], shares[~inside]).pvalue
    assert np.allclose(error.beyond(fit.pull(contrast) @ shares), expected)


def test_a_mixtures_margin_leaves_five_percent():
    error = Error(np.array([[1.0, 3.0], [4.0, 3.0]]), np.array([[0.9, 0.5], [0.1, 0.5]]), 6)
    assert np.allclose(error.beyond(error.margin()), 0.05, atol=1e-4)


@pytest.mark.parametrize(("clusters", "minority"), [(6, 0.5), (14, 0.2), (200, 0.1)])
def test_level_and_coverage_hold_with_unequal_clusters_and_skewed_shares(clusters, minority):
    null = repeated(lambda random: speakers(random, clusters, minority=minority), "party", 20)
    assert set(null["unit"]) <= {"speaker"} and null["p"].notna().all()
    assert (null["p"] < 0.05).mean() <= 0.06
    assert ((null["p"] < 0.05) == (null["low"] * null["high"] > 0)).mean() > 0.998
    doubled = repeated(lambda random: speakers(random, clusters, minority=minority, factor=2), "party", 30)
    assert ((doubled["low"] < BASE) & (doubled["high"] > BASE)).mean() >= 0.93


@pytest.mark.parametrize("count", [12, 60])
def test_lasting_swings_are_not_taken_for_trends(count):
    table = repeated(lambda random: years(random, count, memory=0.8), "year", 20)
    assert table["p"].notna().all() and (table["p"] < 0.05).mean() <= 0.06
    assert table["p_ranks"].notna().all() and (table["p_ranks"] < 0.05).mean() <= 0.06


def test_a_late_steep_rise_is_clear_although_no_straight_line_fits_it():
    year = np.arange(75)
    share = 0.3 * np.exp((year - 75) / 8 + np.random.default_rng(0).normal(0, 0.3, 75))
    model, corpus = with_shares(np.column_stack([share, 1 - share]), np.full(75, 10**4), year=1946 + year)
    rising = effects(model, corpus, "year").iloc[0]
    assert (rising["evidence"], rising["estimate"] > 0, rising["p_ranks"] < rising["p"] / 10) == (
        "clear",
        True,
        True,
    )


def test_planted_effects_are_found_and_each_is_adjusted_for_the_other():
    random = np.random.default_rng(3)
    speaker = random.integers(30, size=600)
    year, in_b = (
        1960 + speaker * 2 + random.integers(4, size=600),
        (random.uniform(size=30) < np.arange(30) / 30)[speaker],
    )
    shares = 0.05 + random.normal(0, 0.005, (30, 9))[speaker] + random.normal(0, 0.01, (600, 9))
    shares[:, 0] += 0.03 * in_b
    shares[:, 1] += 0.002 * (year - 1960)
    shares = np.column_stack([shares, 1 - shares.sum(axis=1)])
    model, corpus = with_shares(shares, np.full(600, 50), party=in_b, year=year, speaker=speaker)
    for formula in ("party + year", "party + s(year)"):
        table = effects(model, corpus, formula).query("topic < 9 and evidence == 'clear'")
        assert list(zip(table["column"], table["topic"], strict=True)) == [("party", 0), ("year", 1)]
        assert np.allclose(table["estimate"], [0.03, 0.002], rtol=0.2)
    assert effects(model, corpus, "party")["p"][1] < 0.05  # party b spoke later


def test_a_curve_follows_a_rise_and_fall():
    random, year = np.random.default_rng(4), np.repeat(np.arange(1950, 2010), 4)
    truth = 0.2 + 0.15 * np.sin((np.arange(60)) / 59 * np.pi)
    share = truth[year - 1950] + random.normal(0, 0.04, 240)
    table = curves(*with_shares(np.column_stack([share, 1 - share]), np.full(240, 30), year=year), "year")[
        :60
    ]
    assert np.allclose(table["value"], np.arange(1950, 2010))
    assert np.allclose(table["observed"], share.reshape(60, 4).mean(axis=1))
    assert abs(table["share"] - truth).max() < 0.02
    assert ((table["low"] < truth) & (truth < table["high"]) & (table["high"] - table["low"] < 0.1)).all()


def test_p_is_adjusted_over_the_topics_of_a_column():
    table = effects(*speakers(np.random.default_rng(0), 30, spread=0.3, factor=1.4), "party")
    assert np.allclose(table["p_adjusted"], stats.false_discovery_control(table["p"]))
    assert {"clear", "none"} <= set(table["evidence"])


def test_row_order_and_blocks_of_topics_change_nothing(monkeypatch):
    model, corpus = speakers(np.random.default_rng(0), 12)
    before = effects(model, corpus, "party")
    monkeypatch.setattr(module, "BLOCK", 100)
    shuffled = corpus.subset(np.random.default_rng(0).permutation(len(corpus)))
    pd.testing.assert_frame_equal(effects(model, shuffled, "party"), before)


@pytest.mark.parametrize("parties", ["aabb", "abbbbbbb"])
def test_too_few_clusters_is_an_answer(parties):
    speaker = np.repeat(np.arange(len(parties)), 30)
    shares = np.random.default_rng(0).dirichlet([1, 1], len(speaker))
    columns = {"party": np.array(list(parties))[speaker], "speaker": speaker}
    table = effects(*with_shares(shares, np.full(len(speaker), 20), **columns), "party")
    assert set(table["evidence"]) == {"too few"}
    assert table["estimate"].notna().all() and table[["low", "high", "p"]].isna().all(axis=None)


def test_the_unit_survives_a_change_of_party_and_can_be_named():
    speaker = np.repeat(np.arange(20), 6)
    party = np.where(speaker < 10, "left", "right")
    party[:3] = "right"
    columns = {"party": party, "code": party == "left", "speaker": speaker, "sitting": np.arange(120) // 3}
    pair = with_shares(np.random.default_rng(0).dirichlet([1, 1], 120), np.full(120, 20), **columns)
    assert effects(*pair, "party").loc[0, ["unit", "clusters"]].tolist() == ["speaker", 20]
    assert effects(*pair, "party", cluster="Sitting").loc[0, ["unit", "clusters"]].tolist() == ["sitting", 40]


def test_copies_of_a_text_count_once():
    corpus, _ = planted(3, documents=4)
    copies = ts.Corpus.from_tokens(list(corpus.tokens.as_lists()) * 12, labels=list("aabb") * 12)
    table = effects(ts.fit_lda(copies, topics=3, sweeps=20), copies, "label")
    assert set(table["clusters"]) == {4} and set(table["evidence"]) == {"too few"}


def test_the_cutting_changes_nothing():
    texts = as_text(planted(5, documents=60, length=200)[0])
    works = [
        " ".join(texts[start:end])
        for start, end in zip([0, 1, 3, 9, 20, 24, 40], [1, 3, 9, 20, 24, 40, 60], strict=True)
    ]
    table = pd.DataFrame({"text": works, "party": list("abababa")})
    fine, coarse = (ts.read_corpus(table, language="en", chunk_words=words) for words in (30, 300))
    model = ts.fit_lda(coarse, topics=5, sweeps=30)
    first, second = (
        effects(model, corpus, "party")[["estimate", "low", "high", "clusters"]] for corpus in (fine, coarse)
    )
    assert np.allclose(first, second, atol=1e-5) and set(first["clusters"]) == {7}


def test_pooled_runs_are_counted_and_their_spread_widens_the_interval(monkeypatch):
    model, corpus = speakers(np.random.default_rng(0), 40, spread=0.1, factor=2)
    alone, lacking = effects(model, corpus, "party"), model.doc_topic
    lacking[:, 0] = np.nan
    monkeypatch.setattr(module, "run_shares", lambda _: [model.doc_topic, lacking, 1 - model.doc_topic])
    pooled = effects(model, corpus, "party")
    assert pooled.loc[:1, ["runs", "runs_same_sign"]].to_numpy().tolist() == [[2, 1], [3, 2]]
    assert (pooled["estimate"] == alone["estimate"]).all() and (pooled["high"] > alone["high"]).all()


def test_made_up_parties_on_the_addresses(data_file):
    corpus = ts.read_corpus(data_file("samples/state-of-the-union.csv"), language="en")
    model, random = ts.fit_lda(corpus, topics=20, sweeps=100), np.random.default_rng(0)
    president, tables = pd.factorize(corpus.metadata["president"])[0], []
    for _ in range(200):
        metadata = corpus.metadata.assign(party=np.where(random.permutation(14)[president] < 7, "a", "b"))
        tables.append(effects(model, replace(corpus, metadata=metadata), "party"))
    table = pd.concat(tables)
    assert set(table["unit"]) == {"president"}
    false_findings = (
        (table["p"] < 0.05).to_numpy().reshape(200, -1).mean(axis=1)
    )  # a deal's topics go together
    assert false_findings.mean() <= 0.05 + 3 * false_findings.std() / np.sqrt(200) < 0.08

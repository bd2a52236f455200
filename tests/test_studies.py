import functools
import hashlib
import threading
import unicodedata
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest

import topicstudy as ts
from planted import as_text, planted
from topicstudy.corpus import datasets
from topicstudy.plots import topic_count as plots
from topicstudy.plots.style import label_sides
from topicstudy.review.sheets import blank_sheet
from topicstudy.review.viewer import viewer_data
from topicstudy.storage import write_csv
from topicstudy.studies import advice, claims, claims_topic_count, themes, topic_count
from topicstudy.studies.report import latex_table, table_html


def advice_for(study, corpus, counts, seeds, perplexity_seeds=1):
    models = study.lda_grid(corpus, counts, seeds, sweeps=200)
    scores = topic_count.score_topics(models, corpus)
    perplexity = (
        topic_count.held_out_perplexity(study, corpus, counts, 1, sweeps=200) if perplexity_seeds else None
    )
    advised = advice.advise(topic_count.judge_topics(corpus, models, scores, scores), perplexity)
    picks = advice.favourites(topic_count.other_criteria(models), perplexity, None)
    return advised, " ".join(advice.in_words(advised, picks))


@pytest.fixture
def study(tmp_path):
    return ts.Study("test", root=tmp_path)


@pytest.mark.parametrize("truth", [6, 12])
def test_the_advised_range_holds_the_planted_k(study, truth):
    advised, words = advice_for(study, planted(truth, seed=truth)[0], [3, 4, 6, 9, 12, 18, 27], 3)
    assert advised.low <= truth <= advised.high <= 2 * advised.low
    assert "lies on the grid's edge" not in words


@pytest.mark.parametrize(
    ("counts", "seeds", "perplexity", "said"),
    [
        ([5], 2, 1, "Only K=5"),
        ([1, 3, 6], 1, 1, "perplexity alone"),
        ([3, 6], 1, 0, "no basis"),
        ([2, 3, 6], 2, 1, "Add larger values"),
    ],
)
def test_thin_grids_say_what_they_cannot_show(study, counts, seeds, perplexity, said):
    assert said in advice_for(study, planted(6, documents=150)[0], counts, seeds, perplexity)[1]


def test_more_topics_than_documents_is_refused():
    with pytest.raises(ts.InputError, match="only 20 documents"):
        topic_count.plan(planted(2, documents=20)[0], [10, 50], None)


@pytest.mark.parametrize(
    ("medians", "outside", "verdict"),
    [
        ([0.3, 0.2, 0.1], True, "holds"),
        ([0.3, 0.1, 0.2], True, "partly"),
        ([0.1, 0.1, 0.1], True, "fails"),
        ([0.3, 0.2, 0.1], False, "not tested"),
    ],
)
def test_a_claim_follows_the_tables(medians, outside, verdict):
    noise = np.random.default_rng(0).normal(0, 0.01, 15)
    scores = pd.DataFrame(
        {
            "topics": np.repeat([5, 10, 20], 5),
            "seed": np.tile(range(5), 3),
            "npmi": np.repeat(medians, 5) + noise,
        }
    )
    evidence = claims_topic_count.Evidence(None, [], scores, scores, outside, None, None, None)
    verdicts = claims.decide(claims_topic_count.CLAIMS, evidence).set_index("claim")["verdict"]
    assert (verdicts["A5"], verdicts["A1"], len(verdicts)) == (verdict, "not tested", 12)


def test_themes_are_followed_and_matched_to_their_classes(study):
    corpus, _ = planted(4, mixing=0.02)
    small, again = study.lda_grid(corpus, [4], 2, sweeps=200)
    assert themes.class_matches(corpus, small).query("matches")["class"].nunique() == 4
    assert themes.follow_themes([small, again])["words_kept"].min() >= 9


def test_a_topic_has_one_number_and_intact_words_in_every_output(study, tmp_path):
    texts = [unicodedata.normalize("NFD", text) for text in ["Fußball Österreich"] * 10 + ["päivähoito"] * 40]
    corpus = ts.read_corpus(pd.DataFrame({"text": texts, "label": "all"}), language="de")
    largest_last = next(
        model.settings["seed"]
        for model in study.lda_grid(corpus, [2], 10, alpha_sum=0.01)
        if model.top_words(1)[1] == ["päivähoito"] != model.top_words(1)[0]
    )
    model, table = topic_count.chosen_model(study, corpus, (2, largest_last), 2, corpus, alpha_sum=0.01)
    write_csv(tmp_path / "t.csv", table)
    page, shares = viewer_data(model, corpus, True), themes.shares_by("label", model, corpus, study.names)
    expected = ["fußball österreich", "päivähoito"]
    assert pd.read_csv(tmp_path / "t.csv").set_index("topic")["words"].to_dict() == dict(enumerate(expected))
    assert blank_sheet(model).sort_values("topic")["top_words"].tolist() == expected
    assert [" ".join(page["words"][w][0] for w, *_ in topic["words"]) for topic in page["topics"]] == expected
    assert plots.shares_by_group(shares).data[0].y == ("0 fußball österreich", "1 päivähoito")


def test_labels_that_have_no_room_are_left_out():
    sides = label_sides([0, 1, 0.5, 0.5, 0.5], [0, 1, 0.5, 0.5, 0.5], [10] * 5)
    assert sides == ["top center", "top center", "top center", "bottom center", None]


def test_group_intervals_resample_works_and_count_missing_values(study):
    corpus, _ = planted(3, documents=90)
    table = pd.DataFrame(
        {
            "text": as_text(corpus),
            "Party": ["a"] * 40 + ["b"] * 45 + [None] * 5,
            "speaker": [*range(40), *["one"] * 50],
        }
    )
    corpus = ts.read_corpus(table, language="en", work="SPEAKER")
    model = ts.fit_lda(corpus, topics=3, sweeps=20)
    shares = themes.shares_by(*themes.grouping_columns(corpus, ["party"]), model, corpus, study.names).query(
        "topic == 0"
    )
    assert shares[["group", "documents", "works"]].to_numpy().tolist() == [
        ["a", 40, 40],
        ["b", 45, 1],
        ["(missing)", 5, 1],
    ]
    own = model.doc_topic[:40, 0]
    assert shares["share"].iloc[0] == pytest.approx(own.mean())
    assert (shares["high"] - shares["low"]).iloc[0] == pytest.approx(
        2 * 1.96 * own.std() / np.sqrt(40), rel=0.15
    )
    assert shares["low"].iloc[1:].isna().all()


def test_users_text_stays_text(tmp_path):
    hostile = '<a href="x">=1&2_%</a>'
    assert "<a href" not in table_html(hostile, [hostile], [[hostile]], 1)
    assert r"=1\&2\_\%\textless{}" in latex_table(["a"], [[hostile]])
    table = pd.DataFrame(
        {"group": [hostile], "documents": 1, "topic": 0, "name": hostile, "share": 1, "low": 1, "high": 1}
    )
    trace = plots.shares_by_group(table).data[0]
    assert "<" not in trace.x[0] + trace.y[0]
    write_csv(tmp_path / "t.csv", pd.DataFrame({"id": ["=A1", "ä"], "value": [-1.5, 2]}))
    assert (tmp_path / "t.csv").read_text("utf-8") == "\ufeffid,value\n'=A1,-1.5\nä,2\n"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    (served := tmp_path / "served").mkdir()
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=served)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.delenv("TOPICSTUDY_DATA", raising=False)
    monkeypatch.setitem(
        datasets.SOURCES,
        "x.csv",
        (f"http://127.0.0.1:{server.server_port}/x.csv", hashlib.sha256(b"right").hexdigest()),
    )
    yield served / "x.csv"
    server.shutdown()


def test_downloads_are_checked_and_kept(mirror, tmp_path):
    with pytest.raises(datasets.Unreachable):
        datasets.fetch("x.csv", tmp_path / "raw")
    mirror.write_bytes(b"wrong")
    with pytest.raises(ts.InputError, match="wrong checksum") as error:
        datasets.fetch("x.csv", tmp_path / "bad")
    assert not isinstance(error.value, datasets.Unreachable)
    mirror.write_bytes(b"right")
    datasets.fetch("x.csv", tmp_path / "raw")
    mirror.unlink()
    assert datasets.fetch("x.csv", tmp_path / "raw").read_bytes() == b"right"


def test_the_news_corpus_is_read_whole(data_file, study):
    data_file("10kgnad-test.csv")
    corpus = study.corpus("10kgnad-test")
    assert (len(corpus), corpus.labels.nunique()) == (1028, 9)

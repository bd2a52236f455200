import functools
import hashlib
import shutil
import subprocess
import threading
import unicodedata
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest

import topicstudy as ts
from planted import planted
from topicstudy.corpus import datasets
from topicstudy.measures import themes
from topicstudy.models.clusters import cluster_counts, cluster_model
from topicstudy.plots.clusters import maps
from topicstudy.report.pages import item_html
from topicstudy.report.tables import for_people, latex
from topicstudy.review.sheets import blank_sheet
from topicstudy.review.viewer import viewer_html
from topicstudy.storage import write_csv


@pytest.fixture
def study(tmp_path):
    return ts.Study({"study": "test"}, root=tmp_path)


def test_themes_are_followed_and_matched_to_their_classes(study):
    corpus, _ = planted(4, mixing=0.02)
    small, again = ts.fit_lda_grid(corpus, topics=[4], seeds=range(2), sweeps=200)
    assert themes.class_matches(corpus, small).query("matches")["class"].nunique() == 4
    assert themes.follow_themes([small, again])["words_kept"].min() >= 9


def test_a_topic_has_one_number_and_intact_words_in_every_output(study, tmp_path):
    texts = [unicodedata.normalize("NFD", text) for text in ["Fußball Österreich"] * 10 + ["päivähoito"] * 40]
    corpus = ts.read_corpus(pd.DataFrame({"text": texts, "label": "all"}), language="de")
    runs = ts.fit_lda_grid(corpus, topics=[2], alpha_sum=0.01)
    model = next(run for run in runs if run.top_words(1)[1] == ["päivähoito"] != run.top_words(1)[0])
    write_csv(tmp_path / "t.csv", ts.runs.score_topics([model], corpus))
    expected = ["fußball österreich", "päivähoito"]
    assert pd.read_csv(tmp_path / "t.csv").set_index("topic")["words"].to_dict() == dict(enumerate(expected))
    assert blank_sheet(model).sort_values("topic")["top_words"].tolist() == study.names(model) == expected
    assert themes.passages(model, corpus)["passage"].str.lower().tolist() == expected
    assert all(words in viewer_html(model, corpus) for words in expected)


def test_keywords_put_a_topics_own_words_before_common_ones_and_those_seen_once():
    documents = [["said"] * 12 + [f"own{d % 4}"] * 9 + [f"once{d}"] for d in range(40)]
    corpus = ts.Corpus.from_tokens(documents)
    model = cluster_model(corpus, np.arange(40) % 4, cluster_counts(corpus, np.arange(40) % 4))
    assert model.top_words(2) == [["said", f"own{k}"] for k in range(4)]
    assert model.keywords(2) == [[f"own{k}", "said"] for k in range(4)]


def test_a_passage_is_the_stretch_with_the_topics_words():
    texts = [
        "It was so. " * 30 + f"{theme}. " * 3 + "And it is. " * 30
        for theme in ("Dog cat cow", "Tax bank loan")
    ]
    corpus = ts.read_corpus(pd.DataFrame({"text": texts}), language="en")
    first, second = themes.passages(cluster_model(corpus, np.arange(2)), corpus)["passage"]
    assert (
        "Dog cat cow" in first
        and "Tax bank loan" in second
        and len(first.split()) <= themes.PASSAGE_WORDS + 1
    )


def test_controls_open_on_the_chosen_values_and_offer_only_what_exists():
    seen = []

    def view(K, topic):
        seen.append((K, topic))
        return {}

    count, topic, _ = ts.explore(view, {"K": 50}, K=[3, 50], topic=lambda K: range(K)).children
    topic.value = 47
    count.value = 3
    assert seen[:2] == [(50, 0), (50, 47)]
    assert (topic.options, seen[-1]) == ((0, 1, 2), (3, topic.value))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_wide_and_long_table_fits_a4_and_keeps_every_cell(tmp_path):
    numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 12))).add_prefix("a_score_")
    table = numbers.assign(words="Fußball & 50% " * 6).reset_index(names="topic")
    shown = for_people(table, {})
    assert all(cell.replace("−", "$-$") in latex(shown) for row in shown["data"] for cell in row[:-1])
    start = r"\documentclass[a4paper]{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "t.tex").write_text(start + latex(shown) + r"\end{document}", "utf-8")
    log = subprocess.check_output(
        ["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, stdin=subprocess.DEVNULL
    )
    assert b"Overfull" not in log


def test_the_report_fits_a_phone_and_its_methods_can_be_pasted(page, study):
    report, texts = ts.Report(study, "01_topic_count"), study.read()
    report.table("corpus", ts.runs.account(texts))
    report.claims(ts.claims.topic_count.decide())
    report.table("wide", pd.DataFrame([["a long sentence " * 9] * 9]), method="We counted.")
    report.finish()
    page.set_viewport_size({"width": 360, "height": 700})
    for name in ("index.html", "papers.html"):
        page.goto((study.figures / name).as_uri())
        assert (
            page.evaluate(
                "Math.max(...[...document.querySelectorAll('td')].map(c => c.getBoundingClientRect().right))"
            )
            <= 360
        )
    methods = (study.figures / "methods.txt").read_text("utf-8")
    assert "language code en" in methods and "474 documents" in methods and "We counted." in methods


def test_users_text_stays_text(tmp_path):
    hostile = '<a href="x">=1&2_%</a>'
    shown = for_people(pd.DataFrame({hostile: [hostile]}), {})
    assert "<a href" not in item_html({"kind": "table", "title": hostile, "caption": hostile} | shown)
    assert r"=1\&2\_\%\textless{}" in latex(shown)
    figure = maps(pd.DataFrame({"n_neighbors": 2, "id": [hostile], "x": 0, "y": 0, "group": hostile}))
    assert "<a" not in str(figure.data[0].to_plotly_json())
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

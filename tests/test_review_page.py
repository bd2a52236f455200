"""The viewer, in a real browser."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import topicstudy as ts
from coders import BOOK, FIRST_RELEASE, HOSTILE, by_hand, coded, codes_in, export, fitted, import_file
from planted import planted
from topicstudy.models.model import DOUBT
from topicstudy.review import sheets, viewer


def open_viewer(page, model, corpus, folder, **options):
    ts.write_viewer(model, corpus, folder / "viewer.html", **options)
    page.goto((folder / "viewer.html").as_uri())
    return topic_on(page)


@pytest.fixture
def model(page, tmp_path):
    """The model whose viewer is open."""
    open_viewer(page, *fitted(), tmp_path)
    return fitted()[0]


def topic_on(page):
    return int(page.inner_text("#topic").split()[1])


def shown_words(page):
    return page.locator("#words td:first-child").all_inner_texts()


def stored(page):
    return page.evaluate("JSON.parse(Object.values(localStorage)[0])")


def form(page):
    chosen = page.locator("#classes label:has(:checked) b").all_inner_texts()
    fields = {
        "class": "+".join(chosen),
        "name": page.input_value("#name"),
        "notes": page.input_value("#notes"),
    }
    return {field: value for field, value in fields.items() if value}


def sign(page, coder):
    page.fill("#coder", coder)
    page.keyboard.press("Escape")


def in_view(page, selector):
    inside = "n => { const b = n.getBoundingClientRect(); return b.top >= 0 && b.bottom <= innerHeight }"
    return page.locator(selector).evaluate_all(f"nodes => nodes.length > 0 && nodes.every({inside})")


@pytest.mark.parametrize("leave", ["back", "reload"])
def test_the_form_shows_what_is_stored_after_a_return(page, model, leave):
    page.keyboard.type("5nOne\n\n3mA note")
    page.keyboard.press("Escape")
    if leave == "back":
        page.goto("data:text/html,elsewhere")
        page.go_back()
    else:
        page.reload()
    assert (
        form(page) == {"class": "separate", "notes": "A note"} == stored(page)["codes"][str(topic_on(page))]
    )
    page.keyboard.press("ArrowLeft")
    assert form(page) == {}
    page.click("#classes label:nth-child(3)")
    assert stored(page)["codes"][str(topic_on(page))] == {"class": "separate"}


def test_a_restored_tab_shows_what_another_tab_has_stored_since(page, model):
    url, first = page.url, topic_on(page)
    page.keyboard.type("5mOld")
    page.goto("data:text/html,asleep")
    other = page.context.new_page()
    other.goto(url)
    other.keyboard.type("1nNew\n")
    page.go_back()
    assert topic_on(page) != first
    assert form(page) == {}
    page.keyboard.type("5")
    other.wait_for_selector("#classes label:nth-child(5) :checked")
    assert stored(page)["codes"][str(first)] == {"class": "good", "name": "New", "notes": "Old"}


@pytest.mark.parametrize(
    "clicked", ["#classes label:nth-child(2)", "#classes label:nth-child(2) input", "#lambda", "#next"]
)
@pytest.mark.parametrize("key", ["ArrowDown", "Space"])
def test_reading_on_after_a_click_scrolls_and_changes_nothing(page, model, clicked, key):
    page.click(clicked)
    before = stored(page), page.input_value("#lambda")
    page.keyboard.press(key)
    page.wait_for_function("() => scrollY > 0")
    assert (stored(page), page.input_value("#lambda")) == before


def test_a_tick_that_the_browser_restores_by_itself_is_taken_back(page, model):
    """Firefox does this to a reopened tab, after the page has loaded."""
    restore = "radio => { radio.checked = true; radio.dispatchEvent(new Event('input', {bubbles: true})) }"
    page.eval_on_selector("#classes input", restore)
    assert form(page) == {} == stored(page)["codes"]


def test_arrows_on_a_class_that_was_tabbed_to_choose_nothing(page, model):
    page.focus("#classes input")
    page.keyboard.press("ArrowDown")
    assert form(page) == {}
    page.focus("#classes input")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert form(page) == {"class": "related"}


def test_the_end_lists_the_gaps_and_overwrites_nothing(page, model):
    order = sheets.blank_sheet(model)["topic"].tolist()
    page.keyboard.type("1nOne\n" + "2\n" + "1nThree\n" + "nFour\n" + "\n" + "1nSix\n")
    assert page.inner_text("#done") == "3 of 6 coded"
    assert page.locator("#gaps li").all_text_contents() == [
        f"topic {order[1]} has no name",
        f"topic {order[3]} has no class",
        f"topic {order[4]} has no class and no name",
    ]
    before = stored(page)
    page.keyboard.type("5nX\n")
    assert stored(page) == before
    for place in (1, 3, 4):
        page.keyboard.press("u")
        assert topic_on(page) == order[place]
    page.click("#previous")
    page.keyboard.press("Enter")
    assert topic_on(page) == order[4]
    page.keyboard.press("u")
    assert page.is_visible("#end")


def test_a_laptop_has_words_map_and_form_in_view(page, tmp_path):
    counts = np.random.default_rng(0).integers(20, 60, (3, 80)) * np.r_[500, np.ones(79, int)]
    open_viewer(page, *by_hand(counts, [f"word{n}" for n in range(80)]), tmp_path)
    page.keyboard.press("d")
    assert page.evaluate("scrollY") > 0
    assert in_view(page, "#map, #map-note, #coding > *, #export")
    page.keyboard.press("Enter")
    assert in_view(page, "#topic, #words tr")
    page.hover("#words tr:last-child")
    assert shown_words(page)[49] in page.inner_text("#map-note")
    widths = page.locator("#words td > :first-child").evaluate_all(
        "bars => bars.map(b => parseFloat(b.style.width))"
    )
    assert shown_words(page)[0] == "word0"
    assert np.median(widths) > 50


def test_the_slider_ranks_by_relevance_and_never_by_words_seen_once(page, tmp_path):
    rare = [f"a{n:02}" for n in range(60)]
    own = [f"z{n:02}" for n in range(50)]
    counts = np.array([[1] * 60 + list(range(30, 80)) + [400], [0] * 60 + [2] * 50 + [900]])
    model, corpus = by_hand(counts, [*rare, *own, "common"])
    if open_viewer(page, model, corpus, tmp_path) != 0:
        page.keyboard.press("Enter")
    assert shown_words(page)[:10] == model.keywords(10)[0]
    page.keyboard.press("l")
    assert shown_words(page) == own[::-1]
    for weight in (0.3, 1):
        page.fill("#lambda", str(weight))
        relevance = np.log(model.topic_word[0]) - (1 - weight) * np.log(counts.sum(axis=0) + DOUBT)
        assert shown_words(page) == [model.vocabulary[word] for word in np.argsort(-relevance)[:50]]


def test_search_finds_a_word_by_its_form_in_the_texts(page, tmp_path):
    texts = [
        "The children went to the schools with their teachers.",
        "Women and men were farming the fields.",
    ]
    corpus = ts.read_corpus(
        pd.DataFrame({"text": [f"{text} {n}" for n, text in enumerate(texts * 10)]}), language="en"
    )
    model = ts.fit_lda(corpus, topics=2, sweeps=50)
    open_viewer(page, model, corpus, tmp_path)
    for typed, word in (("children", "child"), ("Women", "woman"), ("scho", "school")):
        page.keyboard.type(f"/{typed}\n")
        assert page.inner_text("#found b") == word
        assert topic_on(page) == model.topic_word[:, model.vocabulary.index(word)].argmax()


def test_work_goes_out_and_comes_back_whole(page, model, tmp_path):
    page.on("dialog", lambda dialog: dialog.accept())
    page.keyboard.type('2n=Sää, "1"\nmtwo\nlines; -1')
    page.click("#export")
    assert "your name first" in page.inner_text("#message")
    sign(page, "Öne")
    before, path = codes_in(export(page, tmp_path).parent, model), next(tmp_path.glob("Öne*.csv"))
    assert {'=Sää, "1"', "two\nlines; -1", "50 words and top documents"} <= set(before.to_numpy().ravel())
    assert "\"'=Sää" in path.read_text("utf-8")
    page.click("#clear")
    assert stored(page)["codes"] == {}
    assert import_file(page, path).startswith("Imported")
    pd.testing.assert_frame_equal(codes_in(export(page, tmp_path).parent, model), before)


def test_anothers_sheet_is_asked_about_and_never_merged(page, model, tmp_path):
    sign(page, "one")
    page.keyboard.type("1nMine\n")
    mine, asked = stored(page), []
    free = topic_on(page)
    coded(model, np.where(np.arange(6) == free, "random", ""), coder="two").to_csv(
        tmp_path / "two.csv", index=False
    )
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    assert import_file(page, tmp_path / "two.csv").startswith("Nothing")
    assert "by two" in asked[0]
    assert stored(page) == mine
    page.once("dialog", lambda dialog: dialog.accept())
    import_file(page, tmp_path / "two.csv")
    assert stored(page) == {
        "coder": "two",
        "codes": {str(free): {"class": "random", "name": "", "notes": ""}},
    }


def test_an_own_older_sheet_fills_gaps_and_erases_nothing(page, model, tmp_path):
    sign(page, "one")
    page.keyboard.type("1nMine")
    coded(model, "good", coder="One").to_csv(tmp_path / "older.csv", index=False)
    assert import_file(page, tmp_path / "older.csv").startswith("Imported")
    assert form(page) == {"class": "good", "name": "Mine"}
    coded(model, "random", coder="one").to_csv(tmp_path / "other.csv", index=False)
    assert import_file(page, tmp_path / "other.csv").startswith("Nothing")  # the question is dismissed
    assert [code["class"] for code in stored(page)["codes"].values()] == ["good"] * 6


def test_the_page_and_the_notebook_accept_and_refuse_the_same_files(page, model, tmp_path):
    sheet = sheets.blank_sheet(model).assign(**{"class": "General-Words", "name": "Sää", "coder": "one"})

    def csv(table=sheet, **options):
        return table.to_csv(index=False, **options).encode()

    good = [
        csv(sheet.iloc[::-1, ::-1].rename(columns=str.upper)),
        csv(sep=";").decode().encode("cp1252"),
        b"Coding of topics\r\n\r\n" + csv(sep="\t", lineterminator="\r\n"),
        b"sep=;\n" + csv(sheet.astype({"topic": float}), sep=";", decimal=","),
        csv(pd.concat([sheet, sheet]).assign(**{"class": "yleissanoja"})),
    ]
    bad = [
        b"",
        b"just,some\nother,file\n",
        csv(sheet.assign(topic=range(6))),
        csv(sheet.assign(top_words=sorted(sheet["top_words"]))),
        csv(sheet.drop(columns="top_words")),
        csv(sheet.assign(topic=6)),
        csv(sheet.assign(coder=[f"coder {n}" for n in range(6)])),
        csv(sheet.assign(model="m0")),
        csv(sheet.assign(format=2)),
        csv(sheet.assign(**{"class": "?"})),
        csv(pd.concat([sheet, sheet.assign(name="Another")])),
    ]
    for content in [*bad, *good]:
        (tmp_path / "sheet.csv").write_bytes(content)
        said = import_file(page, tmp_path / "sheet.csv")
        if content in good:
            assert said.startswith("Imported"), content
            assert form(page) == {"class": "general words", "name": "Sää"}
            assert codes_in(tmp_path, model)["class"].tolist() == ["general words"] * 6
        else:
            assert said.startswith("Nothing was imported"), content
            assert stored(page)["codes"] == {}
            with pytest.raises(ts.InputError):
                codes_in(tmp_path, model)


def test_work_that_the_first_release_stored_opens_whole(page, tmp_path):
    model = ts.load_model(next(FIRST_RELEASE.glob("models/*.zip")))
    open_viewer(page, model, planted(4, documents=40, length=40, words=100)[0], tmp_path)
    storage = json.loads((FIRST_RELEASE / "browser.storage").read_text("utf-8"))
    page.evaluate("storage => Object.assign(localStorage, storage)", storage)
    page.reload()
    assert form(page) == {"class": "random", "notes": "two\nlines"}
    now, then = pd.read_csv(export(page, tmp_path)), pd.read_csv(FIRST_RELEASE / "exported.csv")
    pd.testing.assert_frame_equal(now.drop(columns=["shown", "model_name"]), then.drop(columns="model_name"))
    assert import_file(page, FIRST_RELEASE / "exported.csv").startswith("Imported")


def test_a_class_that_left_the_codebook_is_shown_and_counts_as_a_gap(page, model, tmp_path):
    page.keyboard.type("1nOne")
    open_viewer(page, *fitted(), tmp_path, codebook=BOOK[1:])
    assert "“good”" in page.inner_text("#former-class")
    assert page.inner_text("#done") == "0 of 6 coded"


def test_without_storage_the_page_warns_and_still_exports(page, tmp_path):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    open_viewer(page, *fitted(), tmp_path)
    sign(page, "one")
    page.keyboard.type("1\n2\n")
    assert len(codes_in(export(page, tmp_path).parent, fitted()[0])) == 2
    assert "keeps nothing" in page.inner_text("#message")


@pytest.mark.parametrize(
    "counts",
    [[[1, 2, 0], [0, 1, 30]], [[1, 2, 3], [1, 2, 3]], [[1, 2, 3]]],
    ids=["last is largest", "identical", "one"],
)
def test_the_page_draws_any_model_and_keeps_text_as_text(page, tmp_path, counts):
    model, corpus = by_hand(counts, HOSTILE)
    topic = open_viewer(page, model, replace(corpus, name=HOSTILE[0]), tmp_path)
    page.fill("#lambda", "1")
    assert shown_words(page) == model.top_words(3)[topic]
    assert topic == sheets.blank_sheet(model)["topic"].iloc[0]
    assert page.locator("img").count() == 0
    assert corpus.texts[topic] in page.text_content("#documents")
    assert page.locator("#map circle").count() == len(counts)
    assert "NaN" not in page.inner_html("main")
    page.fill("#search", "=CMD")
    page.hover("#found p")
    assert f"occurs {np.sum(counts, axis=0)[1]} times" in page.inner_text("#map-note")


def test_documents_are_found_by_their_content(page, tmp_path):
    model, corpus = fitted()
    topic = open_viewer(page, model, corpus, tmp_path)
    own = page.locator("#documents p").all_text_contents()
    assert model.doc_topic[corpus.texts.index(own[0]), topic] == model.doc_topic[:, topic].max()
    sorted_without_first = ts.Corpus.from_tokens(
        text.split() for text in sorted(set(corpus.texts) - {own[0]})
    )
    open_viewer(page, model, sorted_without_first, tmp_path)
    assert page.locator("#documents p").all_text_contents()[1:] == own[1:]
    assert "not in this corpus" in page.inner_text("#documents summary")


def test_texts_can_be_left_out():
    model, corpus = fitted()
    assert any(text in viewer.viewer_html(model, corpus) for text in corpus.texts[:20])
    page = viewer.viewer_html(model, corpus, include_texts=False)
    assert not any(text in page for text in corpus.texts)

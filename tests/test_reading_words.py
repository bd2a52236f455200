import json
import random
import textwrap
from dataclasses import asdict
from pathlib import Path

import pytest

import topicstudy as ts
from reading_help import read, words
from topicstudy.corpus.tables import read_table
from topicstudy.corpus.text import STOP_LISTS, TextSettings, general_stop_words, tokenise
from topicstudy.review.sheets import blank_sheet

WORDS = [
    (
        "de",
        "Regie-\nrung Verfas¬\nsung Bundes\u00ad\ntag Ge⸗\r\n  setz",
        "regierung verfassung bundestag gesetz",
    ),
    ("de", "Ein-\nund Ausfuhr, Bildungs-\noder Geld, EU-\nKommission", "ausfuhr bildung geld eu kommission"),
    ("de", "Grünstein-\n\n\fporphyr VERFAS-\nSUNG", "grünsteinporphyr verfassung"),
    ("en", "govern-\nment well-\nknown coal-\nblack", "government well know coal black"),
    ("de", "Am 21ſten iſt es ſo fuͤr die Geſellſchaft, die Buͤrger und HÄUSER", "gesellschaft bürger haus"),
    ("en", "ofﬁce ﬂags Cæsar Windows™", "office flag caesar window"),
    ("es", "El Estado garantiza el trabajo, el empleo y el poder.", "estado garantizar trabajo empleo poder"),
    ("fr", "L’État, la droite, les valeurs et l’école", "état droite valeur école"),
    ("en", "The US and the WHO closed the coal mines.", "us who close coal mine"),
    ("en", "Who told us? It was the U.S. and IT in May. May I? Human beings", "tell us it may human being"),
    ("en", "THOSE WHO HELP US DO IT WELL", "help well"),
    ("de", "Die Würde des Menschen und der Preis der Waren", "würde mensch preis ware"),
    ("de", "Würde er kommen? Waren sie da? Sein Hund würde. Würde und Recht", "kommen hund würde recht"),
    ("fi", "Työ ja aika ovat mustaa EU:hun", "työ aika musta eu"),
    ("en", "developed growing fixed gone thinking wives labelled", "develop grow fix go think wife label"),
    ("en", "unarmed Galen AIDS banking social media", "unarmed galen aids banking social media"),
    (
        "en",
        "RT @anna_muster: Schools &amp; hospitals<br /> #ClimateAction pic.twitter.com/Xy12abQ",
        "school hospital climateaction",
    ),
    (
        "en",
        '<a href="x y">Rain</a>&lt;p&gt;caf&eacute;&amp;nbsp;[quote=bob]t.co/abc (example.org)',
        "rain café",
    ),
    ("en", "Peace <freedom> and R&D, war.Then rain/snow u/someone", "peace freedom war rain snow"),
    (
        "de",
        "Lehrer*innen, Kund:innen, Kolleg/-innen, LehrerInnen, Ärzt_in",
        "lehrerin kundin kollegin lehrerin ärztin",
    ),
    ("tr", "İstanbul istanbul Işık ışık Türkiye'nin", "istanbul istanbul ışık ışık türkiye"),
    ("fr", "lorsqu’on puisqu'il aujourd'hui les citoyen·ne·s", "citoyen"),
    ("nl", "De bijen en de meren", "bijen meren"),
    ("it", "Lo Stato dell'economia", "stato economia"),
    ("uk", "Цей об'єкт", "об'єкт"),
    ("ca", "El col·legi", "col·legi"),
]


@pytest.mark.parametrize(("language", "text", "expected"), WORDS)
def test_words(language, text, expected):
    assert words(text, language) == expected


# State, work, power, world, year, time, people, right, life and country.
SUBJECTS = {
    "en": "state work power world year time people right life country",
    "de": "Staat Arbeit Macht Welt Jahr Zeit Menschen Recht Leben Land",
    "es": "estado trabajo poder mundo año tiempo gente derecho vida país",
    "fr": "état travail pouvoir monde année temps gens droit vie pays",
    "it": "stato lavoro potere mondo anno tempo gente diritto vita paese",
    "pt": "estado trabalho poder mundo ano tempo povo direito vida país",
    "nl": "staat werk macht wereld jaar tijd mensen recht leven land",
    "sv": "stat arbete makt värld år tid folk rätt liv land",
    "ru": "государство работа власть мир год время люди право жизнь страна",
}


@pytest.mark.parametrize("language", SUBJECTS)
def test_no_list_deletes_a_subject(language):
    assert len(words(SUBJECTS[language], language).split()) == 10


def test_every_list_is_well_formed_and_a_missing_one_is_said():
    for file in STOP_LISTS.iterdir():
        listed = general_stop_words(file.name.removesuffix(".txt"))
        assert len(listed) == len(set(listed)) > 60, file.name
    with pytest.raises(ts.InputError, match="no list of function words for the language 'cy'"):
        read(["Mae hi'n bwrw glaw"], "cy")
    assert read(["glaw"], "cy", stop_words="none").vocabulary == ["glaw"]


def test_named_words_are_obeyed():
    text = "The United States of America and the US was a state"
    assert words(text, extra_stop_words=["united_states", "US"], phrases=True) == "america state"
    assert words(text, extra_stop_words=["united_state"]) == "america us state"
    assert words("They were in vitamin C", keep_words=["were", "c"]) == "were vitamin c"
    assert words("Işık ve ses", "tr", extra_stop_words=["IŞIK"]) == "ses"
    assert read(["new", "york", "new york rain"], extra_stop_words=["new_york"]).lengths.tolist() == [1, 1, 1]


def test_settings_alone_give_the_same_tokens():
    texts = [text for language, text, _ in WORDS if language == "de"]
    corpus = read(texts, "de", extra_stop_words=["bürger_haus"])
    stored = TextSettings(**json.loads(json.dumps(asdict(corpus.settings))))
    alone = [next(iter(tokenise([text], stored)[0].as_lists())) for text in texts]
    assert alone == list(corpus.tokens.as_lists())


def test_typesetting_changes_no_token():
    chance = random.Random(0)
    nouns = ["Gesellschaft", "Verfassung", "Bürgermeister", "Wissenschaften", "Auflage", "Quarzporphyr"]
    for _ in range(20):
        plain = " ".join(chance.choices([*nouns, "und", "ist", "für"], k=30))
        set_words = []
        for word in plain.split():
            cut = chance.randrange(2, 5)
            hyphen = chance.choice(["-\n", "¬\n", "\u00ad\n", "- \n  ", "\u00ad"])
            set_words.append(word[:cut] + hyphen + word[cut:] if word in nouns else word)
        old = " ".join(set_words).replace("s", "ſ").replace("ü", "uͤ").replace("fl", "ﬂ")
        assert words(old, "de") == words(textwrap.fill(plain), "de")


ENGLISH = "The farmers of the valley say that they have to wait for rain, and it is late."
GERMAN = "Die Bauern im Tal sagen, dass sie auf den Regen warten und er nicht kommt."


def test_texts_in_another_language_stop_the_reading():
    with pytest.raises(ts.InputError, match="Set language to en"):
        read([ENGLISH] * 20, "de")
    with pytest.raises(ts.InputError, match="Set language to es"):
        read(
            ["Los campesinos del valle dicen que hay que esperar, pero la lluvia es muy escasa y no llega."],
            "pt",
        )
    assert (
        "25.0% of the texts are in another language, mostly en"
        in read([GERMAN] * 3 + [ENGLISH], "de").summary
    )
    assert "another language" not in read(["war man die son rain farmer valley"] * 20, "en").summary


def test_a_string_or_a_list_means_what_it_says(tmp_path):
    corpus = read(["Farmers need rain", "Dogs bark"])
    assert (corpus.ids, len(corpus.prepare("one string"))) == (["1", "2"], 1)
    assert read([{"id": "a", "text": "Rain"}]).ids == ["a"]
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(f"Rain {name}")
    assert read(sorted(tmp_path.glob("*.txt"))).texts == ["Rain a", "Rain b"]
    for wrong in ([], [["rain"]], 3, [str(tmp_path / "a.txt"), str(tmp_path / "missing.txt")]):
        with pytest.raises(ts.InputError):
            read(wrong)
    with pytest.raises(ts.InputError, match="number 2"):
        corpus.prepare(["rain", None])


def test_a_model_coded_with_the_first_release_shows_its_documents(tmp_path):
    stored = Path(__file__).parent / "files"
    model, corpus = ts.load_model(stored / "coded-0.1.0-model.zip"), read(stored / "coded-0.1.0-texts.csv")
    assert {"develope", "growe", "ming"} <= set(model.vocabulary) - set(corpus.vocabulary)
    sheet = read_table("sheet.csv", (stored / "coded-0.1.0-sheet.csv").read_bytes())
    about = ["topic", "top_words", "model"]
    assert sheet[about].to_numpy().tolist() == blank_sheet(model)[about].astype(str).to_numpy().tolist()
    # Each topic was named after the label of the documents that it stands for.
    names = dict(zip(sheet["topic"].astype(int), sheet["name"], strict=True))
    rows = model.rows_in(corpus)
    assert rows.tolist() == list(range(len(corpus)))
    assert corpus.labels.iloc[rows].tolist() == [names[topic] for topic in model.doc_topic.argmax(axis=1)]
    ts.write_viewer(model, corpus, tmp_path / "viewer.html")
    assert corpus.texts[1][:30] in (tmp_path / "viewer.html").read_text(encoding="utf-8")

import csv
import io
import json
import shutil
import tarfile
import unicodedata
import zipfile

import pandas as pd
import pytest

import reading_help
import topicstudy as ts
from reading_help import write
from topicstudy.corpus import files
from topicstudy.corpus.chunks import chunk
from topicstudy.corpus.questions import collect, read_questions, take_out_queries

ROWS = [
    ["a1", "Sport", 'Der Fußball rollt; die Spieler rufen "Tor", laut und lange, in Österreich.'],
    ["a2", "Politik", "Die EU plant neue Gesetze,\nund die Häuser werden teurer."],
    ["a3", "Sport", "Bei der WM gewannen die Läuferinnen, trotz Regen, viele Medaillen."],
]
HEADER = ["id", "label", "text"]
TABLE = pd.DataFrame(ROWS, columns=HEADER)


def read(source, **options):
    return ts.read_corpus(source, **{"language": "de"} | options)


def content(corpus):
    return corpus.ids, corpus.labels.tolist(), corpus.texts, list(corpus.tokens.as_lists())


def delimited(rows=(HEADER, *ROWS), **dialect):
    return reading_help.delimited(rows, **dialect)


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("de", "Die Häuser der EU, der Fußball und die WM in Österreich.", "haus eu fußball wm österreich"),
        (
            "en",
            "The world's researchers don't use computers. See https://a.example/b or x@y.example",
            "world researcher use computer see",
        ),
        ("FI", "Ja päivähoidon maksut ovat EU:ssa", "päivähoito maksu eu"),
        ("fr", "Les chevaux et les maisons", "cheval maison"),
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_lemmas_and_stop_words(language, text, words, form):
    corpus = read(pd.DataFrame({"text": [unicodedata.normalize(form, text)]}), language=language)
    assert list(corpus.tokens.as_lists()) == [words.split()]


VARIANTS = {
    "plain.csv": delimited(),
    "semicolon.CSV": delimited(delimiter=";").encode("cp1252"),
    "bom.csv": delimited(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "unicode.txt": delimited(delimiter="\t").encode("utf-16"),
    "tabs.tsv": delimited(delimiter="\t", lineterminator="\n"),
    "apostrophes.csv": delimited(delimiter=";", quotechar="'"),
    "hint.csv": "sep=;\r\n" + delimited(delimiter=";"),
    "title.csv": delimited(
        [["My corpus, 2024"], [], [" ID", "Label ", "TEXT"], ROWS[0], ["", "", ""], *ROWS[1:], []]
    ),
    "padded title.csv": delimited([["Export", "", "", ""], *([*row, ""] for row in (HEADER, *ROWS))]),
    "case.csv": delimited([HEADER, *ROWS[:2], ["a3", "sport ", ROWS[2][2]]]),
    "lines.jsonl": "\n\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS),
    "array.json": TABLE.to_json(orient="records", indent=2),
    "table.parquet": TABLE.to_parquet(),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_table_reads_the_same_however_it_was_saved(name, tmp_path):
    assert content(read(write(tmp_path / "Über uns", {name: VARIANTS[name]}))) == content(read(TABLE))


def test_a_header_is_told_from_data(tmp_path):
    bare = write(tmp_path, {"bare.csv": "Tier;Der Hund bellt laut im Hof\nTier;Die Katze schläft im Korb\n"})
    assert read(bare, label="1").labels.tolist() == ["Tier", "Tier"]
    survey = write(
        tmp_path, {"survey.csv": f"id;{'Was meinen Sie dazu? ' * 5}\nx;Der Hund bellt laut im Hof\n"}
    )
    assert read(survey).ids == ["x"]


def test_stray_quotation_marks_in_a_tsv_swallow_no_rows(tmp_path):
    path = write(tmp_path, {"t.tsv": 'id\ttext\n1\t"Hunde bellen\n2\tKatzen\n3\tIgel schlafen"\n'})
    assert read(path).ids == ["1", "2", "3"]


def test_excel_with_a_title_notes_and_dates(tmp_path):
    dated = TABLE.assign(Date=[pd.Timestamp("2019-03-04"), "4.3.2020", 44200])
    with pd.ExcelWriter(tmp_path / "texts.xlsx") as book:
        pd.DataFrame({"About": ["Collected in spring"]}).to_excel(book, sheet_name="Notes", index=False)
        dated.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=1)
        book.sheets["Data"]["A1"] = "My corpus"
    corpus = read(tmp_path / "texts.xlsx")
    assert content(corpus) == content(read(TABLE))
    assert corpus.metadata["year"].fillna("?").tolist() == ["2019", "2020", "2021"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("packed", [None, "zip", "gztar"])
def test_folders_and_archives(encoding, packed, tmp_path):
    folder = tmp_path / "Meine Bücher"
    write(folder, {f"{label}/{name}.txt": text.encode(encoding) for name, label, text in ROWS})
    write(
        folder,
        {"Metadata.csv": "File;Year\na3;2003\nA1;2001\nlost;1999\n", ".DS_Store": b"\0", "scan.pdf": "%PDF"},
    )
    corpus = read(shutil.make_archive(tmp_path / "packed", packed, folder) if packed else folder)
    assert corpus.texts == [ROWS[1][2], ROWS[0][2], ROWS[2][2]]
    assert corpus.labels.tolist() == ["Politik", "Sport", "Sport"]
    assert corpus.metadata["Year"].fillna("?").tolist() == ["?", "2001", "2003"]
    assert corpus.dropped["id"].tolist() == ["scan.pdf", "lost"]


def test_a_dropped_document_is_listed_and_shifts_no_metadata(tmp_path):
    texts = ["Hunde bellen", "und der die das", "Katzen schlafen", "", "Hunde bellen"]
    metadata = write(tmp_path, {"m.csv": "id,year\n5,e\n3,c\n1,a\n2,b\n4,d\n"})
    corpus = read(pd.DataFrame({"Body": texts}), metadata=metadata)
    assert dict(corpus.metadata["year"]) == {"1": "a", "3": "c", "5": "e"}
    assert corpus.dropped.to_numpy().tolist() == [
        ["2", "only stop words, numbers or signs"],
        ["4", "no text"],
    ]
    assert corpus.duplicates.to_numpy().tolist() == [["5", "1"]]
    assert (corpus.steps["words read"], corpus.steps["without stop words"]) == (10, 6)


TEI = """<?xml version="1.0" encoding="ISO-8859-1"?><TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><fileDesc>
<titleStmt><title>Das Tal</title><author>Unbekannt</author></titleStmt>
<publicationStmt><date when="2021"/></publicationStmt>
<sourceDesc><bibl><date when="1850-02-01"/></bibl></sourceDesc></fileDesc></teiHeader>
<text><front><p>Widmung</p></front><body><head>Anfang</head><p>Die <hi>M</hi>ühle<note>Fußnote</note> am
Wasser<lb break="no"/>
fall <choice><sic>stnad</sic><corr>stand</corr></choice><!-- no --> <fw>12</fw>still.</p>
<l>Berg</l><l>Wald</l></body></text></TEI>"""


def test_tei_keeps_the_body_and_the_source_date(tmp_path):
    corpus = read(write(tmp_path, {"tal.xml": TEI.encode("latin-1")}))
    assert corpus.texts == ["Anfang\n\nDie Mühle am Wasserfall stand still.\n\nBerg\n\nWald"]
    assert corpus.metadata.iloc[0].to_dict() == {
        "author": "Unbekannt",
        "title": "Das Tal",
        "date": "1850-02-01",
        "year": "1850",
    }
    undated = TEI.replace('<date when="1850-02-01"/>', "").encode("latin-1")
    assert read(write(tmp_path, {"tal.xml": undated})).metadata["year"].isna().all()


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_mallet_lines(separator, tmp_path):
    path = write(tmp_path, {"in.txt": "".join(separator.join(row).replace("\n", " ") + "\n" for row in ROWS)})
    assert content(read(path))[:2] == content(read(TABLE))[:2]
    assert list(read(path).tokens.as_lists()) == list(read(TABLE).tokens.as_lists())
    assert (len(read(path, lines="whole")), read(path, lines="documents").labels) == (1, None)


def test_text_settings(tmp_path):
    table = pd.DataFrame(
        {"text": [f"New York {a}x{b} houses the_end" for a in "abcd" for b in "efgh"] + ["rare houses"] * 40}
    )
    assert set(read(table.head(1), language="en", lemmatised=True).vocabulary) == {
        "new",
        "york",
        "axe",
        "houses",
        "the_end",
    }
    stop = write(tmp_path, {"stop.txt": "# mine\r\nYork, END\r\n".encode("utf-16")})
    assert set(
        read(
            table, language="en", extra_stop_words=stop, keep_words=["the"], min_documents=2, max_share=0.9
        ).vocabulary
    ) == {"new", "the", "rare"}
    joined = read(table, language="en", phrases=True)
    assert "new_york" in joined.vocabulary
    assert list(joined.prepare(["In New York"]).tokens.as_lists()) == [["new_york"]]


def test_a_novel_is_read_whole_or_cut_at_paragraph_ends(tmp_path):
    novel = "\n\n".join(f"Kapitel {'Wald Wiese Fluss ' * 30}Ende." for _ in range(2100))
    path = write(tmp_path, {"novels.csv": delimited([HEADER, ["n", "Roman", novel], ROWS[0]])})
    assert len(novel) > 10**6
    assert read(path).texts[0] == novel
    parts = read(path, chunk_words=1000)
    assert "\n\n".join(parts.texts[:-1]) == novel
    assert (parts.ids[0], parts.ids[-1], set(parts.works), len(set(parts.groups))) == (
        "n#0001",
        "a1",
        {"n", "a1"},
        2,
    )
    assert 900 < parts.lengths[:-1].min() <= parts.lengths.max() < 1100
    assert [len(part.split()) for part in chunk("wort " * 600, 100)] == [100] * 6


BAD = {
    "two.csv": ("a,b\nein langer Satz hier,noch ein langer Satz\n", "Its columns: a, b"),
    "ragged.csv": ("id,text\n1,Hund\n2,Katze, Maus\n3,Igel\n", "row 3"),
    "open.csv": ('id,text\n1,Hund\n2,"Katze\n3,Igel\n', "row 3"),
    "ids.csv": ("id,text\n1,Hund\n1,Katze\n", "row 3: the id '1'"),
    "empty.csv": ("", "empty"),
    "stop.csv": ("text\nund\n", "any words left"),
    "broken.jsonl": ('{"text": "Hund"}\n{"text": \n', "line 3"),
    "deep.json": ("[" * 100_000, "too deeply"),
    "not.xlsx": ("text", "not a spreadsheet"),
    "not.zip": ("text", "cannot be read"),
    "page.xml": ("<html/>", "not TEI"),
    "deep.xml": ("<TEI>" + "<div>" * 5000 + "</div>" * 5000 + "</TEI>", "depth"),
    "bare.txt": ("Hunde".encode("utf-16-le"), "UTF-8"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_files_name_themselves_and_the_cause(name, tmp_path):
    with pytest.raises(ts.InputError, match=BAD[name][1]) as error:
        read(write(tmp_path, {name: BAD[name][0]}))
    assert name in str(error.value)


def test_xml_and_archives_cannot_reach_outside(tmp_path):
    secret = write(tmp_path, {"secret.txt": "Geheimnis"})
    entity = (
        f'<!DOCTYPE TEI [<!ENTITY s SYSTEM "{secret.as_uri()}">]><TEI><text><body>Hund'
        " &s;</body></text></TEI>"
    )
    with pytest.raises(ts.InputError, match="Entity 's'"):
        read(write(tmp_path, {"entity.xml": entity}))
    (tmp_path / "inner").mkdir()
    with tarfile.open(tmp_path / "inner" / "links.tar", "w") as tar:
        link, file = tarfile.TarInfo("link.txt"), tarfile.TarInfo("../escaped.txt")
        link.type, link.linkname, file.size = tarfile.SYMTYPE, str(secret), 4
        tar.addfile(link)
        tar.addfile(file, io.BytesIO(b"Hund"))
    assert read(tmp_path / "inner" / "links.tar").texts == ["Hund"]
    assert not (tmp_path / "escaped.txt").exists()


def test_an_archive_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", "a" * 2000)
    with pytest.raises(ts.InputError, match="limit"):
        read(tmp_path / "big.zip")


def test_questions_from_a_table_and_from_sentences(tmp_path):
    corpus = read(TABLE)
    _, table = read_questions(
        write(tmp_path, {"q.csv": "Question;Document\nWer gewann?;a3\nWas rollt?;a1\n"}), "cp1252"
    )
    assert collect(corpus, table, "q.csv").answers.tolist() == [2, 0]
    with pytest.raises(ts.InputError, match=r"q\.csv, row 3.*'a1'"):
        collect(corpus.subset([1, 2]), table, "q.csv")
    made = take_out_queries(corpus)
    for question, row in zip(made.questions.texts, made.answers, strict=True):
        assert sorted(f"{question} {made.corpus.texts[row]}".split()) == sorted(corpus.texts[row].split())


def test_another_stop_list_keeps_the_frequency_cuts():
    texts = ["the dog and the cat", "the dog and a rare bird", "the cat and a dog"]
    corpus = read(pd.DataFrame({"text": texts}), language="en", min_documents=2)
    collection = collect(corpus, pd.DataFrame({"question": ["dog"], "document": ["1"]}), "q")
    assert collection.with_stop_words([]).corpus.vocabulary == ["the", "and", "dog", "cat"]
    assert collection.with_stop_words(corpus.settings.stop_words).corpus.fingerprint == corpus.fingerprint

import io
import shutil

import docx
import pytest
from docx.oxml import parse_xml
from simplemma import is_known

import topicstudy as ts
from reading_help import left_out, read, write
from topicstudy.corpus import files


def tei(body="<p>Haus</p>", source="", title="", after_header=""):
    header = f"<fileDesc><titleStmt>{title}</titleStmt><sourceDesc>{source}</sourceDesc></fileDesc>"
    parts = f"<teiHeader>{header}</teiHeader>{after_header}<text><body>{body}</body></text>"
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0">{parts}</TEI>'


def play(**years):
    events = "".join(f'<event type="{kind}" when="{year}"/>' for kind, year in years.items())
    reprint = '<bibl type="digitalSource"><bibl type="originalSource"><date>1971</date></bibl></bibl>'
    return tei(source=reprint, after_header=f"<standOff><listEvent>{events}</listEvent></standOff>")


@pytest.mark.parametrize(
    ("xml", "year"),
    [
        (play(print=1774, premiere="1772-03-13", written=1770), "1772"),
        (play(print=1837, written=1812), "1812"),
        (play(), "none"),
        (tei(source='<date type="publication">1970</date><date type="firstPublication">1832</date>'), "1832"),
        (tei(source='<bibl><date when="1799-03-02">2. März</date></bibl>'), "1799"),
        (tei(source='<bibl><date>o. J.</date><date notBefore="1801"/></bibl>'), "1801"),
        (tei(source='<bibl><date>1959</date></bibl><bibl type="firstEdition">Wien 1841</bibl>'), "1841"),
    ],
)
def test_the_year_is_that_of_the_work(xml, year, tmp_path):
    assert read(write(tmp_path, {"a.xml": xml}), "de").metadata["year"].fillna("none").tolist() == [year]


def test_authors_are_names(tmp_path):
    authors = """<author><persName><surname>Tal</surname><forename>Eva</forename></persName>
        <idno>Q1</idno></author><author>Berg, Jo <idno>118</idno></author>"""
    corpus = read(write(tmp_path, {"a.xml": tei(title=authors)}), "de")
    assert corpus.metadata["author"].tolist() == ["Eva Tal; Berg, Jo"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "<p>Regie-<lb/>\n rung Ver¬<lb/><fw>Kopf</fw><pb/>\nfassung Ein-<lb/>und Ausfuhr</p>",
            "regierung verfassung ausfuhr",
        ),
        ("<p><hi>Regie\u00ad</hi>\n<lb/>rung</p>", "regierung"),
        (
            "<p>Haus<kinesic><desc>Beifall</desc></kinesic>Hof <vocal><desc>Ruf</desc></vocal>"
            "<gap><desc>Lücke</desc></gap><formula>sin alpha</formula></p>",
            "haus hof",
        ),
        (
            "<p><app><rdg>Hauß</rdg><lem>Haus</lem></app> <app>\n<rdg>Hof</rdg><rdg>Hoff</rdg></app></p>",
            "haus hof",
        ),
        (
            "<closer><dateline>Jena</dateline><salute>Gruß</salute><signed>Eva</signed></closer>",
            "jena gruß eva",
        ),
        (
            "<p>Ha<choice>\n <sic>n</sic>\n <corr>u</corr>\n</choice>s "
            "Ho<subst> <del>s</del> <add>f</add> </subst></p>",
            "haus hof",
        ),
    ],
)
def test_the_reading_text(body, expected, tmp_path):
    assert list(read(write(tmp_path, {"a.xml": tei(body)}), "de").tokens.as_lists()) == [expected.split()]


def test_real_tei(data_file):
    corpus = read(data_file("samples/tei-as-published.tar.gz"), "de")
    assert sorted(zip(corpus.metadata["year"], corpus.metadata["author"], strict=True)) == [
        ("1759", "Gotthold Ephraim Lessing"),
        ("1772", "Gotthold Ephraim Lessing"),
        ("1812", "Johann Wolfgang Goethe"),
        ("1832", "Georg Wilhelm Friedrich Hegel"),
        ("1837", "Gustav Rose"),
        ("1917", "Franz Kafka"),
    ]
    assert [name.split("/")[-1] for name in left_out(corpus)] == ["corpus.xml"]
    # A fragment occurs mostly beside a line-end hyphen, and a word mostly elsewhere.
    book = corpus.texts[-1]
    unbroken = corpus.prepare(
        " ".join(piece for piece in book.replace("-\n", "\0").split() if "\0" not in piece)
    )
    commonest = corpus.prepare(book).frequencies.head(300)
    assert (unbroken.frequencies.reindex(commonest.index).fillna(0) > commonest / 2).all()
    assert not {"ge", "ten", "sten", "gen", "ver", "be"} & set(commonest.index)
    assert sum(is_known(word, "de") for word in commonest.index) > 240


SITTING = """<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="ParlaMint-XX_{day}" ana="#parla.sitting">
<teiHeader><settingDesc><setting><date when="{day}"/></setting></settingDesc></teiHeader>
<text><body><div><note type="speaker">The Speaker</note>
<u who="#Tal" ana="#chair" xml:id="ParlaMint-XX_{day}.u1"><seg>Order.</seg></u>
<u who="#Berg" ana="#regular" xml:id="ParlaMint-XX_{day}.u2">
  <seg>Farmers need rain. <kinesic><desc>Applause</desc></kinesic></seg><seg>Cities need buses.</seg>
</u></div></body></text></TEI>"""
PARLAMINT = {
    "2019/ParlaMint-XX_2019-05-01.xml": SITTING.format(day="2019-05-01"),
    "2020/ParlaMint-XX_2020-05-01.xml": SITTING.format(day="2020-05-01"),
    "2020/ParlaMint-XX_2020-05-01.ana.xml": SITTING.format(day="2020-05-01"),
    "2020/ParlaMint-XX-en_2020-05-01.ana.xml": SITTING.format(day="2020-05-01"),
    "2020/ParlaMint-XX_2020-05-01.txt": "ParlaMint-XX_2020-05-01.u2\tFarmers need rain. [[Applause]]",
    "2020/ParlaMint-XX_2020-05-01-meta.tsv": "ID\tParty_status\nParlaMint-XX_2020-05-01.u2\tOpposition",
    "2020/ParlaMint-XX_2020-05-01-meta-en.tsv": "ID\tParty_status\nParlaMint-XX_2020-05-01.u2\tOpposition",
    "ParlaMint-XX.xml": "<teiCorpus/>",
    "ParlaMint-XX-listPerson.xml": """<listPerson>
        <person xml:id="Tal"><persName><surname>Tal</surname><forename>Eva</forename></persName>
          <affiliation ref="#house" role="member"/></person>
        <person xml:id="Berg"><persName><surname>Berg</surname><forename>Jo</forename></persName>
          <affiliation ref="#red" role="member" from="2015" to="2019"/>
          <affiliation ref="#blue" role="member" from="2020-05-01"/></person></listPerson>""",
    "ParlaMint-XX-listOrg.xml": """<listOrg><org xml:id="house" role="parliament"/>
        <org xml:id="red" role="politicalParty"><orgName>Red</orgName><orgName full="abb">R</orgName></org>
        <org xml:id="blue" role="parliamentaryGroup"><orgName full="abb">B</orgName></org></listOrg>""",
}


def test_parlamint_gives_each_speech_its_speaker_party_and_date(tmp_path):
    sitting = write(tmp_path, PARLAMINT)
    corpus = read(tmp_path)
    assert corpus.texts == ["Order.", "Farmers need rain.\n\nCities need buses."] * 2
    assert corpus.metadata[["speaker", "party", "date", "role", "Party_status"]].fillna(
        ""
    ).to_numpy().tolist() == [
        ["Eva Tal", "", "2019-05-01", "chair", ""],
        ["Jo Berg", "R", "2019-05-01", "regular", ""],
        ["Eva Tal", "", "2020-05-01", "chair", ""],
        ["Jo Berg", "B", "2020-05-01", "regular", "Opposition"],
    ]
    assert len(left_out(corpus)) == len(PARLAMINT) - 3
    for part in (sitting, sitting.parent):
        assert read(part).metadata["party"]["ParlaMint-XX_2019-05-01.u2"] == "R"
    assert read(tmp_path / "2020" / "ParlaMint-XX_2020-05-01.txt").texts == ["Farmers need rain."]


def test_an_edited_list_of_parties_above_the_folder_is_read_again(tmp_path):
    sitting, parties = write(tmp_path / "texts", PARLAMINT), tmp_path / "texts/ParlaMint-XX-listOrg.xml"
    study = ts.Study({}, root=tmp_path)
    assert "R" in set(study.corpus(str(sitting.parent), "en").metadata["party"])
    parties.write_text(parties.read_text().replace(">R<", ">Q<"))
    assert "Q" in set(study.corpus(str(sitting.parent), "en").metadata["party"])


def test_an_interview_stays_whole(tmp_path):
    assert len(read(write(tmp_path, {"a.xml": tei('<u who="#a">Rain?</u><u who="#b">Snow.</u>')}))) == 1


def word_file():
    document, saved = docx.Document(), io.BytesIO()
    document.sections[0].header.paragraphs[0].text = "Draft"
    changed = document.add_paragraph("Farmers\nneed ")._p
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    changed.append(parse_xml(f"<w:del {namespace}><w:r><w:delText>snow</w:delText></w:r></w:del>"))
    changed.append(parse_xml(f"<w:ins {namespace}><w:r><w:t>rain</w:t></w:r></w:ins>"))
    document.add_table(1, 2).cell(0, 1).text = "Café"
    document.save(saved)
    return saved.getvalue()


def pdf_file(*pages):
    """A PDF with these lines on each page."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for lines in pages:
        drawn = "BT /F 12 Tf 14 TL 50 700 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources{font}"
            f"/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream")
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF"


PAGE = """<html><head><meta charset="iso-8859-1"><title>Site</title><style>p {}</style></head><body>
<header>Logo</header><nav>Home</nav>
<article><header><h1>Farmers</h1></header><p>need<br>r<b>ain</b><!-- no -->
<script>track()</script></p><table><tr><td>“Caf&eacute;”</td><td>!</td></tr></table></article>
<footer>Imprint</footer>"""
FILES = {
    "a.docx": word_file(),
    "b.pdf": pdf_file(["Farmers need govern-", "ment"]),
    "c.HTML": PAGE.encode("cp1252"),
}
TOKENS = [
    ["farmer", "need", last, *more] for last, *more in (["rain", "café"], ["government"], ["rain", "café"])
]


@pytest.mark.parametrize("packed", [False, True])
def test_word_pdf_and_html_in_a_folder(packed, tmp_path):
    unread = {
        "scan.pdf": pdf_file([]),
        "bad.docx": "text",
        "bad.doc": "text",
        "a.pdf": FILES["b.pdf"],
        "b.xml": "<a/>",
    }
    write(tmp_path / "texts", FILES | unread)
    corpus = read(
        shutil.make_archive(tmp_path / "t", "zip", tmp_path / "texts") if packed else tmp_path / "texts"
    )
    assert (corpus.ids, list(corpus.tokens.as_lists())) == (list(FILES), TOKENS)
    assert set(left_out(corpus)) == set(unread)
    assert "no text layer" in left_out(corpus)["scan.pdf"]


def test_word_pdf_and_html_alone(tmp_path):
    assert [
        next(iter(read(write(tmp_path, {name: FILES[name]})).tokens.as_lists())) for name in FILES
    ] == TOKENS
    with pytest.raises(ts.InputError, match=r"scan\.pdf: has no text layer"):
        read(write(tmp_path, {"scan.pdf": pdf_file([])}))
    with pytest.raises(ts.InputError, match=r"deep\.html"):
        read(write(tmp_path, {"deep.html": "<div>Rain" * 5000}))


def test_a_pdf_loses_its_running_heads_and_lists_its_scanned_pages(tmp_path):
    pages = [["Annual Report", f"{noun} matters", str(n)] for n, noun in enumerate(["Rain", "Snow", "Wind"])]
    corpus = read(write(tmp_path, {"r.pdf": pdf_file(*pages, [])}))
    assert corpus.texts == ["Rain matters\n\nSnow matters\n\nWind matters"]
    assert left_out(corpus) == {"r.pdf, pages": "no text layer on 1 of its 4 pages"}


def test_the_size_limit_counts_what_a_word_file_unpacks_to(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 2 * len(FILES["a.docx"]))
    with pytest.raises(ts.InputError, match="limit"):
        read(write(tmp_path, {"a.docx": FILES["a.docx"]}))

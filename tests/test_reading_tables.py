import json
import random

import pandas as pd
import pytest

import topicstudy as ts
from reading_help import delimited, left_out, read, write
from topicstudy.corpus.corpus import Corpus
from topicstudy.corpus.documents import read_documents

ANSWERS = [f"Farmers in valley {n} need more rain this summer" for n in range(40)]
QUESTION = "What should change in your neighbourhood over the next ten years, and why?"


def table(tmp_path, rows, name="t.csv", **options):
    return read(
        write(tmp_path, {name: delimited(rows, delimiter="," if name == "t.csv" else "\t")}), **options
    )


@pytest.mark.parametrize("cell", ["Content", "text", "ID"])
def test_a_cell_is_not_taken_for_the_header(cell, tmp_path):
    answers = [*ANSWERS[:14], cell, *ANSWERS[15:]]
    assert table(tmp_path, [["answer"], *zip(answers)]).texts == answers


def test_a_value_is_not_taken_for_a_heading(tmp_path):
    rows = [["sender", "type", "message"], *(["Ann", "text", answer] for answer in ANSWERS)]
    assert table(tmp_path, rows).texts == table(tmp_path, rows[1:]).texts == ANSWERS


@pytest.mark.parametrize("name", ["t.csv", "t.txt"])
def test_titles_are_listed(name, tmp_path):
    for rows in ([["answer"], *zip(ANSWERS)], [["n", "text"], *enumerate(ANSWERS)]):
        text = rows[0][-1] if name == "t.txt" else None
        corpus = table(tmp_path, [["My survey"], ["Exported in May"], [], *rows], name, text=text)
        assert (corpus.texts, list(left_out(corpus))) == (ANSWERS, [f"{name}, row 1", f"{name}, row 2"])


@pytest.mark.parametrize(
    "rows",
    [
        [[QUESTION], *zip(ANSWERS)],
        [["Please describe what should change in your neighbourhood in the years ahead."], *zip(ANSWERS)],
        [
            ["Age", "In my view the following things ought to change in the neighbourhood"],
            *enumerate(ANSWERS),
        ],
        [["Town", QUESTION], *(["Ulm", answer] for answer in ANSWERS)],
    ],
)
def test_a_survey_question_is_a_heading(rows, tmp_path):
    assert table(tmp_path, rows).texts == ANSWERS


@pytest.mark.parametrize("heading", ["text", "answer", 0])
def test_what_pandas_writes(heading, tmp_path):
    path = write(tmp_path, {"t.csv": pd.DataFrame({heading: ANSWERS}).to_csv()})
    assert read(path).texts == ANSWERS


def test_a_table_without_a_header_loses_no_row(tmp_path):
    assert table(tmp_path, enumerate(ANSWERS)).texts == ANSWERS
    assert table(tmp_path, [["Farmers need rain."], *zip(ANSWERS)]).texts[1:] == ANSWERS
    assert table(tmp_path, zip(ANSWERS), text=1).texts == ANSWERS


def test_an_ambiguous_first_row_is_a_question_that_text_answers(tmp_path):
    rows = [["TX", "SI"], *([answer, "SI"] for answer in ANSWERS)]
    with pytest.raises(ts.InputError, match="may be a header or data"):
        table(tmp_path, rows, "t.tsv")
    for first in (
        "Things that ought to change in the town",
        "Tell the council in your own words about the town.",
    ):
        with pytest.raises(ts.InputError, match="may be a header or data"):
            table(tmp_path, [[first], *zip(ANSWERS)])
    assert table(tmp_path, rows, "t.tsv", text="TX").texts == ANSWERS
    assert table(tmp_path, rows, "t.tsv", text="1").texts == ["TX", *ANSWERS]
    assert table(tmp_path, [["AB", "SI"], ["Farmers need rain.", "SI"]], "t.tsv", text="AB").ids == ["1"]


def test_commas_in_a_single_unquoted_column_are_prose(tmp_path):
    answers = [f"Yes, {answer}" for answer in ANSWERS]
    assert read(write(tmp_path, {"t.csv": "\n".join(["answer", *answers])})).texts == answers


@pytest.mark.parametrize("text", [None, "Q1"])
@pytest.mark.parametrize("extra", [1, 2])
def test_qualtrics(text, extra, tmp_path):
    head = [["Progress", "Q1"], ["Progress", "What should change?"], ['{"ImportId":"p"}', '{"ImportId":"Q"}']]
    corpus = table(tmp_path, head[: 1 + extra] + [[100, answer] for answer in ANSWERS], text=text)
    assert corpus.texts == ANSWERS
    assert list(left_out(corpus)) == ["t.csv, row 2", "t.csv, row 3"][:extra]


@pytest.mark.parametrize("headings", [["Title", "Year", "Abstract", "References"], ["T", "Y", "A", "R"]])
def test_two_columns_of_prose_are_a_question(headings, tmp_path):
    rows = [headings, *(["Rain", 2001, answer * 3, "Smith, J., A book; " * 90] for answer in ANSWERS)]
    with pytest.raises(ts.InputError, match="set text to the column"):
        table(tmp_path, rows)


def test_options_are_obeyed_or_refused(tmp_path):
    records = [["PT", "TI", "AB", "PY"], *(["J", "Rain", answer, 2001] for answer in ANSWERS)]
    assert table(tmp_path / "wos", records, "savedrecs.txt", text="AB").texts == ANSWERS
    assert read(tmp_path / "wos" / "savedrecs.txt").texts == ANSWERS
    table(tmp_path / "wos", records, "savedrecs(1).txt")
    assert read(tmp_path / "wos", text="AB").texts == ANSWERS * 2
    write(tmp_path / "lines", {"x/a.txt": "Dogs bark\n\nCats sleep", "y/b.txt": "Rain falls"})
    by_line = read(tmp_path / "lines", lines="documents")
    assert dict(by_line.labels) == {"x/a.txt:1": "x", "x/a.txt:3": "x", "y/b.txt:1": "y"}
    for option in (
        {"text": "AB"},
        {"id": "file"},
        {"label": "party"},
        {"lines": "rows"},
        {"encoding": "nonsense"},
    ):
        with pytest.raises(ts.InputError, match=next(iter(option.values()))):
            read(tmp_path / "lines", **option)
    with pytest.raises(ts.InputError, match="lines applies to text files"):
        table(tmp_path, records, lines="documents")


@pytest.mark.parametrize(("key", "options"), [("id", {"id": "id"}), ("id", {}), ("speech", {})])
def test_metadata_is_not_joined_on_row_numbers(key, options, tmp_path):
    order = random.Random(0).sample(range(1, 13), 12)
    rows = [["", key, "label"], *([row, n, f"class {n}"] for row, n in enumerate(order, 1))]
    texts = pd.DataFrame({"id": range(1, 13), "text": ANSWERS[:12]})
    corpus = read(texts, metadata=write(tmp_path, {"m.csv": delimited(rows)}), **options)
    assert corpus.labels.tolist() == [f"class {n}" for n in range(1, 13)]


def test_metadata_with_two_possible_keys_or_none_is_refused():
    for columns, message in [
        ({"a": [1, 2, 3], "b": [3, 1, 2]}, "could both"),
        ({"age": [1, 50, 60]}, "No column"),
    ]:
        with pytest.raises(ts.InputError, match=message):
            read(ANSWERS[:3], metadata=pd.DataFrame(columns))


@pytest.mark.parametrize("encoding", [None, "utf-8", "windows-1252"])
def test_mixed_encodings_name_the_row(encoding, tmp_path):
    data = ("text\n" + "Die Bürger wählen\n" * 40).encode() + "Die Bürger\n".encode("cp1252")
    with pytest.raises(ts.InputError, match="line 42"):
        read(write(tmp_path, {"t.csv": data}), "de", encoding=encoding)


def test_a_named_encoding_is_obeyed(tmp_path):
    for encoding in ("utf-16-le", "macintosh", "cp850"):
        path = write(tmp_path, {"t.txt": "Die Bürger".encode(encoding)})
        assert read(path, "de", encoding=encoding).texts == ["Die Bürger"]
    with pytest.raises(ts.InputError, match="line 1"):
        read(path, "de", encoding="utf-8")
    assert read(write(tmp_path, {"t.txt": "„groß“".encode("cp1252")}), "de").texts == ["„groß“"]


def test_what_is_no_text_is_listed(tmp_path):
    others = ["a.conllu", "proj.Rproj", "a.txt~", "README.md", "data.xyz", "package.json", "words.csv"]
    write(tmp_path, dict.fromkeys(others, "Rain\nSnow") | {"a.txt": "Rain", "speech.2019": "Snow"})
    corpus = read(tmp_path)
    assert (corpus.ids, set(left_out(corpus))) == (["a.txt", "speech.2019"], set(others))


def test_a_table_of_texts_beside_a_text_file_is_a_question(tmp_path):
    write(tmp_path, {"notes.txt": "Rain", "t.csv": delimited([["text"], *zip(ANSWERS)])})
    with pytest.raises(ts.InputError, match="set text to text"):
        read(tmp_path)
    corpus = read(tmp_path, text="text")
    assert (corpus.texts, list(left_out(corpus))) == (ANSWERS, ["notes.txt"])


def test_project_gutenberg(tmp_path):
    marks = [f"*** {mark} OF THE PROJECT GUTENBERG EBOOK A LONG\nTITLE ***" for mark in ("START", "END")]
    book = f"This eBook is for anyone\n{marks[0]}\n\nRain fell.\n\n{marks[1]}\nLicence"
    assert read(write(tmp_path, {"pg1.txt": book})).texts == ["Rain fell."]


def test_json_in_other_shapes(tmp_path):
    wrapped = {"meta": {"count": 40}, "data": [{"text": answer} for answer in ANSWERS]}
    for shape in (wrapped, ANSWERS):
        assert read(write(tmp_path, {"t.json": json.dumps(shape)})).texts == ANSWERS
    with pytest.raises(ts.InputError, match="one object for each document"):
        read(write(tmp_path, {"t.json": pd.DataFrame({"text": ANSWERS}).to_json()}))


def test_the_summary_says_what_was_read(tmp_path):
    corpus = table(
        tmp_path,
        [
            ["Export"],
            ["id", "body", "class"],
            ["a", "Rain, rain\nand snow", "x"],
            ["b", "", "x"],
            ["c", "Rain", "y"],
        ],
    )
    assert Corpus.from_parts(corpus.to_parts()).summary.splitlines() == [
        "Read t.csv: 2 documents and 4 tokens.",
        "Texts come from the column 'body', and ids from the column 'id'.",
        "Labels come from 'class' (2 different).",
        "The first, a, begins: Rain, rain and snow",
        "The commonest words: rain, snow.",
        "Left out: t.csv, row 1 (above the table).",
        "Left out: b (no text).",
    ]
    assert corpus.without_texts().summary == ""


def random_table(chance):
    """The rows of a file with traps in it, its texts, and the number of other rows besides the header."""
    traps = ["Content", "text", "id", "42", "Why not?", 'He said "no", twice', "a;b", "One line\nand more"]
    texts = [chance.choice(traps) if chance.random() < 0.15 else chance.choice(ANSWERS) for _ in range(25)]
    columns = {chance.choice(["text", "Body", "answer", "Q7", QUESTION]): texts}
    others = {"id": range(25), "type": ["text"] * 25, "year": chance.choices([1999, 2000], k=25)}
    columns |= chance.sample(list(others.items()), chance.randrange(4))
    header = chance.sample(list(columns), len(columns))
    rows = [list(row) for row in zip(*(columns[name] for name in header), strict=True)]
    titles = [["My survey"], []] * (len(header) > 1 and chance.random() < 0.3)
    repeats = [header] * (chance.random() < 0.3)
    rows[20:20] = [*repeats, []]
    return [*titles, header, *rows], texts, len(titles) // 2 + len(repeats)


def test_no_table_loses_a_row_unlisted(tmp_path):
    refused = 0
    for seed in range(100):
        chance = random.Random(seed)
        rows, texts, others = random_table(chance)
        path = tmp_path / ("t.csv" if seed % 10 else "t.xlsx")
        if seed % 10:
            path.write_text(delimited(rows, delimiter=chance.choice(",;\t")), newline="")
        else:
            cells = [dict(enumerate(row)) for row in rows]  # rows differ in length
            pd.DataFrame(cells, dtype=object).to_excel(path, header=False, index=False)
        try:
            found = read_documents(path)
        except ts.InputError:
            refused += 1
            continue
        twins = texts.count(rows[0][0]) if len(rows[0]) == 1 else 0  # an answer that equals the only heading
        assert found.texts.tolist() == [text for text in texts if not twins or text != rows[0][0]], seed
        assert len(found.dropped) == others + twins, seed
    assert refused < 10

"""What the tests of reading share."""

import csv
import io

import topicstudy as ts


def read(source, language="en", **options):
    return ts.read_corpus(source, language=language, **options)


def words(text, language="en", **options):
    """The tokens of one text, as a string."""
    like = read([text, "xyzzy"], language, **options)
    return " ".join(next(iter(like.prepare(text).tokens.as_lists())))


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def write(folder, contents):
    """Write these files, and return the first one's path."""
    for name, data in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder / next(iter(contents))


def left_out(corpus):
    return dict(corpus.dropped.to_numpy())

"""Shares of new texts from a saved model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import topicstudy as ts
from topicstudy.apply import apply
from topicstudy.storage import read_bundle, write_bundle

FARM, CITY = "The farmers harvested wheat and barley.", "New York banks raised their rates."


@pytest.fixture
def saved(tmp_path):
    corpus = ts.read_corpus(pd.DataFrame({"text": [FARM * 3, CITY * 3] * 20}), language="en")
    words = replace(corpus.settings, phrases=[["new", "york"]])
    model = ts.fit_lda(replace(corpus, settings=words).prepare(corpus.texts), topics=2, sweeps=50)
    assert "new_york" in model.vocabulary
    model.save(tmp_path / "model.zip")
    rows = {"id": list("abcd"), "Year": [1990, 1991, 1992, 1993], "text": [FARM, CITY, "Purple zebras.", ""]}
    pd.DataFrame(rows).to_csv(tmp_path / "new.csv", index=False)
    return model, tmp_path / "model.zip", tmp_path / "new.csv", tmp_path / "shares.csv"


def test_every_text_gets_its_shares_or_a_reason(saved):
    model, *paths = saved
    account = apply(*paths)
    table = pd.read_csv(paths[-1], index_col="id")
    assert np.allclose(table.loc[["a", "b"], ["topic_0", "topic_1"]], model.infer([FARM, CITY]), atol=1e-5)
    assert table.loc["a", "year"] == 1990 and table["length"].tolist() == [4, 4, 0, 0]
    assert table["note"].notna().tolist() == table["topic_0"].isna().tolist() == [False, False, True, True]
    assert "of 2 documents" in account and "without shares: 2" in account


def test_format_1_needs_only_a_language(saved):
    model, path, texts, out = saved
    parts = {
        name: part for name, part in read_bundle(path).items() if name not in ("contents", "text_settings")
    }
    write_bundle(path, parts | {"format_version": 1})
    with pytest.raises(ts.InputError, match="--language"):
        apply(path, texts, out)
    assert "does not record" in apply(path, texts, out, language="en")
    assert np.allclose(pd.read_csv(out).filter(like="topic_")[:2], model.infer([FARM, CITY]), atol=1e-5)


@pytest.mark.parametrize(
    ("options", "message"), [({"language": "de"}, "in 'en'"), ({"stop_words": "none"}, "cannot be applied")]
)
def test_options_that_contradict_the_model_are_refused(saved, options, message):
    with pytest.raises(ts.InputError, match=message):
        apply(*saved[1:], **options)
    assert not saved[-1].exists()


def test_nothing_is_overwritten(saved):
    _, model, texts, _ = saved
    before = texts.read_bytes()
    with pytest.raises(ts.InputError, match="does not exist yet"):
        apply(model, texts, texts)
    assert texts.read_bytes() == before

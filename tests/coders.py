"""Models to review, and scripted coders for them."""

from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse

import topicstudy as ts
from planted import planted
from topicstudy.review import returned, sheets

BOOK = sheets.read_codebook()
HOSTILE = ["</script><img src=x onerror=alert(1)>", "=cmd|calc", "<!--<script>"]
FIRST_RELEASE = Path(__file__).parent / "files" / "coding-0.1"  # as version 0.1.0 wrote and stored them


@cache
def fitted(topics=6, seed=0):
    corpus, _ = planted(6, documents=120)
    return ts.fit_lda(corpus, topics=topics, sweeps=100, seed=seed), corpus


def by_hand(counts, words):
    """A model with one document for each topic."""
    corpus = ts.Corpus.from_tokens([np.repeat(words, row) for row in counts])
    documents = sparse.csr_array(np.diag(np.sum(counts, axis=1)))
    alpha = np.full(len(counts), 0.1)
    model = ts.TopicModel("LDA", list(words), corpus.ids, sparse.csr_array(counts), documents, alpha, 0.01)
    return model.tied_to(corpus), corpus


def coded(model, classes, **columns):
    return sheets.blank_sheet(model).sort_values("topic").assign(**{"class": classes}, **columns)


def hand_in(folder, model, stem, classes, **columns):
    coded(model, classes, **columns).to_csv(folder / f"{stem}.csv", index=False)


def codes_in(folder, *models):
    return returned.read_codes(folder, models, BOOK)


def export(page, folder):
    with page.expect_download() as download:
        page.click("#export")
    download.value.save_as(folder / download.value.suggested_filename)
    return folder / download.value.suggested_filename


def import_file(page, path):
    """What the page says to it."""
    page.evaluate("say('')")
    page.set_input_files("#file", path)
    return page.wait_for_selector("#message").inner_text()

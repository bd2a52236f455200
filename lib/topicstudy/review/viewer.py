"""A topic viewer and coding form in one offline HTML file, after LDAvis (Sievert and Shirley 2014).

pyLDAvis renumbers topics, loads scripts from the internet, and cannot record codes.
"""

from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader
from scipy import sparse
from scipy.linalg import eigh

from ..corpus.corpus import Corpus
from ..models.inference import rows_of
from ..models.kernels.simd import kernel
from ..models.model import TopicModel
from ..storage import write_text
from .sheets import COLUMNS, Codebook, blank_sheet, model_name, read_codebook

SHOWN_WORDS = 50
SLIDER = np.linspace(0, 1, 11)
SEARCHABLE_WORDS = 20_000  # the commonest, besides those that some topic shows
OCCURS = 0.05  # a topic occurs in a document that it has this share of
TOP_DOCUMENTS = 6
EXCERPT = 2000  # characters; less where a large model would otherwise pass TEXT_BUDGET
TEXT_BUDGET = 4_000_000


def relevance(phi: np.ndarray, word_share: np.ndarray, weight: float) -> np.ndarray:
    return np.log(phi) - (1 - weight) * np.log(word_share)


@kernel
def _divergences(rows: tuple[np.ndarray, ...], floor: np.ndarray, words: int) -> np.ndarray:
    """Jensen-Shannon divergences between rows of φ, given as sparse values above each row's floor."""

    def term(p: float, q: float) -> float:
        return (p * np.log(2 * p / (p + q)) if p > 0 else 0.0) + (
            q * np.log(2 * q / (p + q)) if q > 0 else 0.0
        )

    starts, columns, values = rows
    result = np.zeros((len(floor), len(floor)))
    for a in range(len(floor)):
        for b in range(a):
            i, j, total, unseen = starts[a], starts[b], 0.0, words
            while i < starts[a + 1] or j < starts[b + 1]:
                left = columns[i] if i < starts[a + 1] else words
                right = columns[j] if j < starts[b + 1] else words
                total += term(
                    floor[a] + (values[i] if left <= right else 0.0),
                    floor[b] + (values[j] if right <= left else 0.0),
                )
                i, j, unseen = i + (left <= right), j + (right <= left), unseen - 1
            result[a, b] = result[b, a] = (total + unseen * term(floor[a], floor[b])) / 2
    return result


def topic_map(model: TopicModel) -> np.ndarray:
    """(K, 2), by classical scaling of the divergences."""
    totals = model.word_weights.sum(axis=1) + model.beta * len(model.vocabulary)
    above = (sparse.diags_array(1 / totals) @ model.word_weights).sorted_indices()
    squared = _divergences(rows_of(above), model.beta / totals, len(model.vocabulary)) ** 2
    values, vectors = eigh(
        -(squared - squared.mean(axis=0) - squared.mean(axis=1)[:, None] + squared.mean()) / 2
    )
    points = (vectors * np.sqrt(np.maximum(values, 0)))[:, :-3:-1]
    return np.pad(points, ((0, 0), (0, 2 - points.shape[1])))


def _short(values: Any) -> list[float]:
    return [float(f"{value:.5g}") for value in values]


def viewer_data(model: TopicModel, corpus: Corpus, include_texts: bool) -> dict[str, Any]:
    weights, theta = model.word_weights.astype(float), model.doc_topic
    mass = sparse.diags_array(model.topic_shares / np.maximum(weights.sum(axis=1), 1e-300)) @ weights
    frequency = corpus.frequencies.reindex(model.vocabulary).to_numpy()
    frequency = np.maximum(
        np.where(np.isnan(frequency), mass.sum(axis=0) * model.doc_weights.sum(), frequency), 1
    )
    in_topic = (mass @ sparse.diags_array(frequency / np.maximum(mass.sum(axis=0), 1e-300))).tocsc()

    # The page ranks the words itself; it is sent all that reach the top at some stop of the slider.
    candidates = []
    for k in range(model.topics):
        own = weights[[k]]
        phi = (own.data + model.beta) / (own.data.sum() + model.beta * len(frequency))
        share = frequency[own.indices] / frequency.sum()
        best = np.unique(
            [np.argsort(-relevance(phi, share, stop), kind="stable")[:SHOWN_WORDS] for stop in SLIDER]
        )
        candidates.append((own.indices[best], phi[best], in_topic[[k]].toarray()[0, own.indices[best]]))
    sent = np.union1d(
        np.concatenate([own for own, _, _ in candidates]),
        np.argsort(-frequency, kind="stable")[:SEARCHABLE_WORDS],
    )

    words = []
    for w in sent:
        entries = slice(in_topic.indptr[w], in_topic.indptr[w + 1])
        best = np.argsort(-in_topic.data[entries], kind="stable")[:20]
        counts, topics = in_topic.data[entries][best], in_topic.indices[entries][best]
        kept = counts >= 0.005 * frequency[w]
        words.append([model.vocabulary[w], round(frequency[w]), topics[kept].tolist(), _short(counts[kept])])

    sizes, points, topics = model.doc_weights.sum(axis=1) @ theta, topic_map(model), []
    leader = np.where(theta.any(axis=1), theta.argmax(axis=1), -1)
    for k, (own, phi, counts) in enumerate(candidates):
        best = np.lexsort((-model.doc_weights[:, [k]].toarray().ravel(), -theta[:, k]))[:TOP_DOCUMENTS]
        topics.append(
            {
                "words": list(
                    zip(np.searchsorted(sent, own).tolist(), _short(phi), _short(counts), strict=True)
                ),
                "share": sizes[k] / sizes.sum(),
                "occurs": (theta[:, k] >= OCCURS).mean(),
                "leads": (leader == k).mean(),
                "point": _short(points[k]),
                "documents": [(model.ids[d], round(theta[d, k], 3)) for d in best if theta[d, k]],
            }
        )
    shown = {name for topic in topics for name, _ in topic["documents"]} if include_texts else set()
    room = min(EXCERPT, TEXT_BUDGET // max(len(shown), 1))
    texts = [
        (name, text[:room] + "…" * (len(text) > room))
        for name, text in zip(corpus.ids, corpus.texts, strict=True)
        if name in shown
    ]
    return {
        "words": words,
        "topics": topics,
        "texts": texts,
        "tokens": frequency.sum(),
        "occurs": OCCURS,
        "shownWords": SHOWN_WORDS,
    }


def viewer_html(
    model: TopicModel, corpus: Corpus, *, include_texts: bool = True, codebook: Codebook | None = None
) -> str:
    data = viewer_data(model, corpus, include_texts) | {
        "codebook": codebook or read_codebook(),
        "columns": COLUMNS,
    }
    data["sheet"] = blank_sheet(model).to_dict("records")
    templates = Environment(loader=PackageLoader(__package__, "page"), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return templates.get_template("viewer.html").render(
        data=data, title=f"{model_name(model)}, {corpus.name}"
    )


def write_viewer(model: TopicModel, corpus: Corpus, path: str | Path, **options: Any) -> None:
    """``include_texts=False`` leaves the documents' texts out, for a corpus that may not be shared."""
    write_text(Path(path), viewer_html(model, corpus, **options))

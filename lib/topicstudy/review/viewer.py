"""A topic viewer and coding form in one offline HTML file, after LDAvis (Sievert and Shirley 2014).

pyLDAvis renumbers topics, loads scripts from the internet, and cannot record codes.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numba
import numpy as np
import regex
from scipy import sparse
from scipy.linalg import eigh

from ..corpus.corpus import Corpus
from ..models.model import DOUBT, TopicModel
from ..storage import write_text
from .pages import EXCERPT, OCCURS, document_words, excerpt, render, topics_of_words, word_counts
from .sheets import CODES, Codebook, blank_sheet, file_stem, model_name, read_codebook

SHOWN_WORDS = 50
RANKED_WORDS = 200  # a topic's likeliest, among which the slider chooses; rarer ones say little about it
LEAST_COUNT = 4  # a rarer word is ranked only if it is among those shown anyway
SEARCHABLE_WORDS = 20_000  # the commonest, besides those that some topic shows
SEARCHABLE_FORMS = 60_000  # the commonest spellings in a sample of the texts
SAMPLED_TOKENS = 1_000_000
LEAST_WORD_SHARE = 0.01  # a topic with less of a word is not shown for it
TOP_DOCUMENTS = 6
TEXT_BUDGET = 4_000_000  # characters; a large model gets shorter excerpts


@numba.njit(cache=True)
def _divergences(above: tuple[np.ndarray, ...], floor: np.ndarray, words: int) -> np.ndarray:
    """Jensen-Shannon divergences between rows of φ, given as sparse values above each row's floor."""

    def term(p: float, q: float) -> float:
        return (p * np.log(2 * p / (p + q)) if p > 0 else 0.0) + (
            q * np.log(2 * q / (p + q)) if q > 0 else 0.0
        )

    starts, columns, values = above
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


def _totals(model: TopicModel) -> np.ndarray:
    return np.maximum(
        model.word_weights.sum(axis=1, dtype=float) + model.beta * len(model.vocabulary), 1e-300
    )


def topic_map(model: TopicModel) -> np.ndarray:
    """(K, 2), by classical scaling of the divergences."""
    totals = _totals(model)
    above = (sparse.diags_array(1 / totals) @ model.word_weights).sorted_indices()
    parts = (above.indptr, above.indices, above.data)
    squared = _divergences(parts, model.beta / totals, len(model.vocabulary)) ** 2
    centred = squared - squared.mean(axis=0) - squared.mean(axis=1)[:, None] + squared.mean()
    values, vectors = eigh(-centred / 2)
    points = (vectors * np.sqrt(np.maximum(values, 0)))[:, :-3:-1]
    return np.pad(points, ((0, 0), (0, 2 - points.shape[1])))


def _short(values: Iterable[float], digits: int = 5) -> list[float]:
    return [float(f"{value:.{digits}g}") for value in values]


def _is_clustering(model: TopicModel) -> bool:
    return not model.alpha.any() and np.diff(model.doc_weights.indptr).max() == 1


def _slider_words(weights: sparse.csr_array, counts: np.ndarray) -> np.ndarray:
    """The words of a topic's row that are shown at some stop of the slider. The page ranks them itself."""
    likeliest = np.argsort(-weights.data, kind="stable")[:RANKED_WORDS]
    too_rare = counts[weights.indices[likeliest]] < LEAST_COUNT
    too_rare[:SHOWN_WORDS] = False
    likeliest = likeliest[~too_rare]
    words = weights.indices[likeliest]
    relevance = weights.data[likeliest] / (counts[words] + DOUBT) ** np.linspace(0, 1, 11)[:, None]
    return words[np.unique(np.argsort(-relevance, kind="stable")[:, :SHOWN_WORDS])]


@lru_cache(maxsize=1)  # the viewers of all models share them
def _forms(corpus: Corpus) -> dict[str, set[str]]:
    """For each word, its other spellings in the texts, such as "children" for "child"."""
    seen: Counter[str] = Counter()
    for text in corpus.sample(corpus.lengths, SAMPLED_TOKENS, 1).texts:
        seen.update(regex.findall(r"\p{L}[\p{L}\p{M}]*", text))
    spellings = [spelling for spelling, _ in seen.most_common(SEARCHABLE_FORMS)]
    forms = defaultdict(set)
    for spelling, words in zip(spellings, corpus.prepare(spellings).tokens.as_lists(), strict=True):
        if len(words) == 1 and words[0].lower() != spelling.lower():
            forms[words[0]].add(spelling.lower())
    return forms


def _word_data(model: TopicModel, corpus: Corpus) -> tuple[list[dict], list[dict]]:
    """The page's list of words, and for each topic its words as places in that list."""
    counts, shares = word_counts(model, corpus).to_numpy(), topics_of_words(model)
    if _is_clustering(model) and (model.rows_in(corpus) >= 0).all():  # the outliers have words too
        counted = document_words(model, corpus, model.vocabulary).T
        shares = sparse.csr_array(sparse.diags_array(1 / counts) @ counted)
    shown = [_slider_words(model.word_weights[[k]], counts) for k in range(model.topics)]
    sent = np.union1d(np.concatenate(shown), np.argsort(-counts, kind="stable")[:SEARCHABLE_WORDS])

    words, forms = [], _forms(corpus)
    for word in sent:
        row = slice(shares.indptr[word], shares.indptr[word + 1])
        large = shares.data[row] >= LEAST_WORD_SHARE
        of_topics = zip(shares.indices[row][large].tolist(), _short(shares.data[row][large], 3), strict=True)
        text = model.vocabulary[word]
        spelled = {"forms": sorted(forms[text])} if text in forms else {}
        words.append({"text": text, "count": int(counts[word]), "shares": dict(of_topics)} | spelled)

    totals, by_topic = _totals(model), shares.T.tocsr()
    topics = [
        {
            "places": np.searchsorted(sent, own).tolist(),
            "probabilities": _short((model.word_weights[[k]].toarray()[0, own] + model.beta) / totals[k]),
            "counts": _short(by_topic[[k]].toarray()[0, own] * counts[own], 4),
        }
        for k, own in enumerate(shown)
    ]
    return words, topics


def _document_data(model: TopicModel, corpus: Corpus) -> list[dict]:
    """For each topic, how widely it is used, and its top documents as rows of the corpus."""
    theta, tokens, rows = model.doc_topic, model.doc_weights.tocsc(), model.rows_in(corpus)
    leader = np.where(tokens.sum(axis=1) > 0, theta.argmax(axis=1), -1)
    topics = []
    for k in range(model.topics):
        own = tokens[:, [k]]
        best = own.indices[np.lexsort((-own.data, -theta[own.indices, k]))[:TOP_DOCUMENTS]]
        documents = [{"row": int(rows[d]), "share": round(float(theta[d, k]), 3)} for d in best]
        occurs = (theta[:, k] >= OCCURS).mean()
        topics.append({"occurs": occurs, "leads": (leader == k).mean(), "documents": documents})
    return topics


def viewer_html(
    model: TopicModel, corpus: Corpus, *, include_texts: bool = True, codebook: Codebook | None = None
) -> str:
    """The viewer's page. ``include_texts=False`` leaves out the texts of a corpus that may not be shared."""
    words, topics = _word_data(model, corpus)
    parts = zip(topics, _document_data(model, corpus), model.topic_shares, topic_map(model), strict=True)
    topics = [own | uses | {"share": share, "point": _short(point)} for own, uses, share, point in parts]
    rows = sorted({document["row"] for topic in topics for document in topic["documents"]} - {-1})
    longest = min(EXCERPT, TEXT_BUDGET // max(len(rows), 1))
    documents = {
        row: {"name": corpus.ids[row], "text": excerpt(corpus.texts[row], longest) if include_texts else ""}
        for row in rows
    }
    shown = f"{SHOWN_WORDS} words and top documents" if include_texts and rows else f"{SHOWN_WORDS} words"
    return render(
        "viewer.html",
        f"{model_name(model)}, {corpus.name}",
        CODES,
        blank_sheet(model).assign(shown=shown),
        fileStem=file_stem(model),
        codebook=codebook or read_codebook(),
        words=words,
        topics=topics,
        documents=documents,
        isClustering=bool(_is_clustering(model)),
        occurs=OCCURS,
        doubt=DOUBT,
        shownWords=SHOWN_WORDS,
    )


def write_viewer(
    model: TopicModel,
    corpus: Corpus,
    path: str | Path,
    *,
    include_texts: bool = True,
    codebook: Codebook | None = None,
) -> None:
    """Write the viewer as one offline HTML file. ``include_texts=False`` leaves the documents' texts out."""
    write_text(Path(path), viewer_html(model, corpus, include_texts=include_texts, codebook=codebook))

"""Word and topic intrusion tests (Chang et al. 2009), built so that only meaning gives a stranger away."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from ..corpus.corpus import Corpus
from ..errors import whole_number
from ..models.model import TopicModel
from ..storage import digest, write_text
from .pages import OCCURS, by_row, document_words, excerpt, render, topics_of_words, word_counts
from .sheets import CHOICES, FORMAT_VERSION, model_id, model_name

WORDS, PASSAGES = "word intrusion", "topic intrusion"
TOP_WORDS, OWN_WORDS = 10, 5  # a question shows five of a topic's ten keywords
STRANGER_WORDS = 30  # a stranger is among this many keywords of another topic
MOST_LIFT = 0.7  # and at most this common in the question's topic, against the corpus
MOST_KINSHIP = 1.5  # its own topics share at most this many times more words with that topic than by chance
ENOUGH_ALIKE = 10  # possible strangers that are as common as a keyword, and as many that are as rare
LABEL_WORDS, LABEL_DEPTH = 8, 60  # a topic's label, and the keywords to draw it from
OWN_TOPICS = 3
PASSAGE_TOKENS = 20  # a shorter text is not asked about, unless most are shorter
PASSAGE_CHARACTERS = 1500
ROWS_A_PASSAGE = 6  # documents drawn for each question, as not all find a stranger
BARRED = 1e6  # the cost of a pairing that must not be made


@dataclass(frozen=True)
class Question:
    task: str
    model: str
    model_name: str
    topic: int  # of a passage, its leading topic
    options: list[str]
    stranger: str
    passage: str = ""


@dataclass(frozen=True)
class IntrusionTest:
    title: str
    questions: list[Question]

    @property
    def name(self) -> str:
        return f"t{digest([asdict(question) for question in self.questions])[:12]}"

    def html(self) -> str:
        """The page. It has each question's options and passage, and nothing else about it."""
        blank = {"question": range(1, len(self.questions) + 1), "test": self.name, "format": FORMAT_VERSION}
        sheet = pd.DataFrame(blank).reindex(columns=CHOICES.columns, fill_value="")
        shown = [{"options": question.options, "passage": question.passage} for question in self.questions]
        return render(
            "intrusion.html", self.title, CHOICES, sheet, fileStem=f"intrusion-{self.name}", questions=shown
        )

    def write(self, path: Path) -> None:
        write_text(path, self.html())

    def keep_key(self, folder: Path) -> None:
        """Store the right answers, without the passages, where ``read_answers`` will look for them."""
        key = [asdict(question) | {"passage": ""} for question in self.questions]
        write_text(folder / "keys" / f"{self.name}.json", json.dumps(key, ensure_ascii=False, indent=1))


def _question(
    task: str,
    model: TopicModel,
    topic: int,
    options: list[str],
    random: np.random.Generator,
    passage: str = "",
) -> Question:
    """options: the stranger first."""
    shuffled = [options[n] for n in random.permutation(len(options))]
    return Question(task, model_id(model), model_name(model), int(topic), shuffled, options[0], passage)


def _pair_off(costs: np.ndarray) -> dict[int, int]:
    """A column of its own for as many rows as can have one."""
    pairs = zip(*linear_sum_assignment(costs), strict=True)
    return {row: column for row, column in pairs if costs[row, column] < BARRED}


def _looks(counts: pd.Series, corpus: Corpus, shown: Counter[str]) -> pd.DataFrame:
    """What one could go by without knowing the words, weighted by how closely a stranger should match it."""
    words = counts.index
    looks = {
        "frequency": 10 * np.log(counts),
        "documents": 4 * np.log1p(corpus.spread.reindex(words, fill_value=0)),
        "other questions": [20 * np.log1p(shown[word]) for word in words],
        "length": words.str.len(),
        "digit or joint": 10 * ~words.str.isalpha(),
        "capital": 10 * (words != words.str.lower()),
        "accent or script": 3 * words.str.isascii(),
    }
    return pd.DataFrame(looks)


def _belongs(model: TopicModel, topics: np.ndarray, corpus: Corpus, words: list[str]) -> np.ndarray:
    """(topics, words): whether the word has a place in the topic, in its documents or in its kin."""
    known = pd.Index(model.vocabulary).get_indexer(words)
    in_topic = topics_of_words(model)[known][:, topics].toarray().T * (known >= 0)
    counted = document_words(model, corpus, words)
    homes = by_row(counted.T)
    in_documents = homes[:, topics].toarray().T
    # A word from a kindred topic would be no stranger to a reader, and fine models have more such kin.
    in_kin = (homes @ (by_row(counted) @ in_documents.T)).T
    size = model.topic_shares[topics, None]
    return (np.maximum(in_topic, in_documents) > MOST_LIFT * size) | (in_kin > MOST_KINSHIP * size)


def _matchable(keywords: list[str], counts: pd.Series, foreign: np.ndarray) -> list[str]:
    """The keywords, but last those so common or rare that few ``foreign`` words are like them."""
    own = counts[keywords].to_numpy()[:, None]
    alike = np.minimum((foreign >= own).sum(axis=1), (foreign <= own).sum(axis=1))
    return [keywords[n] for n in np.argsort(-np.minimum(alike, ENOUGH_ALIKE), kind="stable")]


def _word_questions(
    models: Sequence[TopicModel], corpus: Corpus, most: int, random: np.random.Generator
) -> list[Question]:
    """Six of a topic's keywords are drawn, and one gives way to a stranger of its frequency and spelling.

    A word has one lot, and as far as possible one fate, in all questions. So the same topic in two models
    gets much the same question, and the two cannot be solved by laying them side by side.
    """
    keywords = [model.keywords(STRANGER_WORDS) for model in models]
    candidates = sorted({word for lists in keywords for words in lists for word in words})
    counts = pd.concat([word_counts(model, corpus) for model in models]).groupby(level=0).max()[candidates]
    lot = dict(zip(candidates, random.random(len(candidates)), strict=True))
    shown: Counter[str] = Counter()
    asked = defaultdict(list)  # by the word that gives way
    barred: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(candidates), bool))
    for model, lists in zip(models, keywords, strict=True):
        topics = random.permutation(np.flatnonzero([len(words) > OWN_WORDS for words in lists]))[:most]
        for topic, belongs in zip(topics, _belongs(model, topics, corpus, candidates), strict=True):
            belongs |= counts.index.isin(lists[topic])
            best = _matchable(lists[topic], counts, counts.to_numpy()[~belongs])[:TOP_WORDS]
            drawn = random.permutation(sorted(best, key=lot.__getitem__)[: OWN_WORDS + 1]).tolist()
            replaced, *own = sorted(drawn, key=lambda word: (word not in asked, word in shown))
            shown.update(own)
            asked[replaced].append((model, topic, own))
            barred[replaced] |= belongs
    if not asked:
        return []

    groups = list(asked.values())
    looks = _looks(counts, corpus, shown)
    costs = cdist(looks.loc[list(asked)], looks, "sqeuclidean")
    costs[np.array(list(barred.values()))] = BARRED
    return [
        _question(WORDS, model, topic, [candidates[column], *own], random)
        for row, column in _pair_off(costs).items()
        for model, topic, own in groups[row]
    ]


def _rank_topics(model: TopicModel, documents: np.ndarray, passages: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """For each document its three leading topics, and (documents, K) which topics are foreign to it.

    Where the model gives fewer than three, as a clustering always does, the passage's words decide.
    """
    shares = by_row(model.doc_weights[documents]).toarray()
    used = (passages.counts_in(model.vocabulary) @ topics_of_words(model)).toarray()
    expected = used.sum(axis=1, keepdims=True) * model.topic_shares
    excess = (used - expected) / np.sqrt(np.maximum(expected, 1e-12))
    own = np.lexsort((-excess, -shares * (shares >= OCCURS)))[:, :OWN_TOPICS]
    foreign = (shares < OCCURS) & (excess < 0)
    np.put_along_axis(foreign, own, False, axis=1)
    return own, foreign


def _passage_questions(
    model: TopicModel, corpus: Corpus, rows: np.ndarray, taken: set[str], random: np.random.Generator
) -> list[Question]:
    """Half of the rows are asked about, and the others each lend one of their topics as a stranger.

    So a large or vague topic is the stranger as often as its size would lead one to expect.
    Labels avoid the ``taken`` words, since a topic's label would otherwise solve its word question.
    """
    lists = [[w for w in words if w not in taken][:LABEL_WORDS] for words in model.keywords(LABEL_DEPTH)]
    passages = [excerpt(corpus.texts[row], PASSAGE_CHARACTERS) for row in rows]
    documents = pd.Series(range(len(model.ids)), model.rows_in(corpus))[rows].to_numpy()
    own, foreign = _rank_topics(model, documents, corpus.prepare(passages))
    half = len(rows) // 2
    lent = own[np.arange(half, len(rows)), random.integers(OWN_TOPICS, size=len(rows) - half)]
    questions = []
    for row, lender in _pair_off(BARRED * ~foreign[:half, lent]).items():
        topics = [lent[lender], *own[row]]
        labels = [", ".join(lists[k]) for k in topics if len(lists[k]) == LABEL_WORDS]
        if len(set(labels)) == len(topics):
            questions.append(_question(PASSAGES, model, own[row, 0], labels, random, passages[row]))
    return questions


def _passage_rows(models: Sequence[TopicModel], corpus: Corpus) -> np.ndarray:
    """The texts that every model gives a topic to, each once, so that none is tested on easier ones."""
    usable = corpus.lengths >= min(PASSAGE_TOKENS, np.median(corpus.lengths))
    usable &= ~pd.Series(corpus.texts).duplicated().to_numpy()
    for model in models:
        usable &= np.isin(np.arange(len(corpus)), model.rows_in(corpus)[model.doc_weights.sum(axis=1) > 0])
    return np.flatnonzero(usable)


def intrusion_test(
    models: Sequence[TopicModel],
    corpus: Corpus,
    *,
    topics: int = 50,
    passages: int = 15,
    include_texts: bool = True,
    seed: int = 0,
) -> IntrusionTest:
    """One blind test of all the models, with up to this many ``topics`` and ``passages`` for each."""
    random = np.random.default_rng(whole_number("seed", seed, 0))
    models = sorted({model_id(model): model for model in models}.values(), key=model_id)
    on_words = _word_questions(models, corpus, whole_number("topics", topics, 0), random)
    taken = {word for question in on_words for word in question.options}

    on_passages = []
    if whole_number("passages", passages, 0) and include_texts:
        placed = [model for model in models if model.topics > OWN_TOPICS and model.rows_in(corpus).max() >= 0]
        rows = random.permutation(_passage_rows(placed, corpus))
        for n, model in enumerate(placed):
            own_rows = rows[n :: len(placed)][: ROWS_A_PASSAGE * passages]
            on_passages += _passage_questions(model, corpus, own_rows, taken, random)[:passages]
    shuffled = [part[n] for part in (on_words, on_passages) for n in random.permutation(len(part))]
    return IntrusionTest(corpus.name, shuffled)

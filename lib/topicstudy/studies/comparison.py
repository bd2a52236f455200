"""Tables that compare models on the same documents, vocabulary and questions."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..corpus.corpus import Corpus
from ..corpus.datasets import DATA_SETS
from ..corpus.files import legacy_encoding
from ..corpus.questions import Collection, collect, read_questions, take_out_queries
from ..corpus.read import read_corpus, word_list
from ..corpus.text import general_stop_words
from ..errors import InputError
from ..measures.coherence import coherence
from ..measures.perplexity import hold_out, perplexity, unigram_perplexity
from ..measures.ranking import (
    Ranker,
    bootstrap_mean,
    by_bm25,
    by_cosine,
    by_likelihood,
    by_tfidf,
    rank_measures,
    ranks,
)
from ..storage import digest
from .contenders import Contender, Fit, fit_all, ranker_of
from .study import Study

FEWEST_QUESTIONS = 5
DOMAIN_WORDS = 30
SMOOTHINGS = (10, 30, 100, 300, 1000, 3000)
WEIGHTS = (0.1, 0.3, 0.5, 0.7, 0.9)
MIXED, EMBEDDINGS = "word likelihood + LDA", "sentence embeddings"
TEXT_OPTIONS = (
    "lemmatised",
    "stop_words",
    "extra_stop_words",
    "keep_words",
    "min_documents",
    "max_share",
    "phrases",
)


def load_collection(study: Study, source: str, corpus: Corpus, reading: Mapping[str, Any]) -> Collection:
    """A SQuAD-format file brings its own paragraphs; a table of questions refers to ``corpus``."""
    assert corpus.settings is not None
    known, ((path,), _) = DATA_SETS.get(source), study.files(source)
    language = known.language if known else corpus.settings.language
    paragraphs, questions = read_questions(path, legacy_encoding(language))
    if paragraphs is not None:
        about_words = {name: value for name, value in reading.items() if name in TEXT_OPTIONS}
        options = study.reading_options(language, about_words if language == corpus.settings.language else {})
        corpus = replace(read_corpus(paragraphs, **options), name=known.title if known else path.name)
    return collect(corpus, questions, path.name)


def load_collections(
    study: Study, sources: Sequence[str], corpus: Corpus, reading: Mapping[str, Any], most_tokens: int | None
) -> list[Collection]:
    """Without sources, queries are taken out of the corpus."""
    found = [load_collection(study, source, corpus, reading) for source in sources]
    for source, collection in zip(sources, found, strict=True):
        if len(collection.answers) < FEWEST_QUESTIONS:
            raise InputError(
                f"{source} has {len(collection.answers)} questions; the comparison needs {FEWEST_QUESTIONS}."
            )
    return found or [take_out_queries(corpus, most_tokens)]


def _ranks(ranker: Ranker, collection: Collection) -> np.ndarray:
    return ranks(ranker, collection.questions, collection.answers, len(collection.corpus))


def _rank_fit(collection: Collection, fit: Fit) -> dict[str, Any]:
    return {"ranks": _ranks(ranker_of(fit, collection.corpus), collection)}


def rank_fits(study: Study, collection: Collection, fits: Sequence[Fit]) -> dict[str, np.ndarray]:
    """Each contender's ranks, (seeds, questions)."""
    asked = [collection.questions.fingerprint, digest(collection.answers)]
    keys = [[*asked, fit.key, fit.contender.name] for fit in fits]
    bare = Collection(
        collection.corpus.without_texts(), collection.questions.without_texts(), collection.answers
    )
    found = study.cache.map(
        "ranks", keys, _rank_fit, bare, fits, jobs=study.jobs, description="Ranking", holds_gil=True
    )
    by_name = itertools.groupby(zip(fits, found, strict=True), key=lambda pair: pair[0].contender.name)
    return {name: np.array([parts["ranks"] for _, parts in pairs]) for name, pairs in by_name}


@dataclass
class Comparison:
    """All contenders and yardsticks on one collection.

    Every fifth question tunes weights and is not reported.
    """

    study: Study
    collection: Collection
    contenders: Sequence[Contender]
    seeds: int
    embedding_model: str | None

    def __post_init__(self) -> None:
        self.corpus, tunes = self.collection.corpus, np.arange(len(self.collection.answers)) % 5 == 0
        self.tuning, self.reported = self.collection.part(tunes), self.collection.part(~tunes)
        self.fits = fit_all(self.study, self.corpus, self.contenders, self.seeds)
        largest = max((c for c in self.contenders if c.family == "LDA"), key=lambda c: c.topics or 0)
        self.mixed_in = [fit for fit in self.fits if fit.contender == largest]

    @cached_property
    def weights(self) -> dict[str, Any]:
        """Word likelihood's smoothing alone, and its smoothing and weight when mixed with LDA."""
        model = self.mixed_in[0].model(self.corpus)

        def cost(smoothing: float, weight: float = 0.0) -> float:
            return _ranks(
                by_likelihood(self.corpus, smoothing, model if weight else None, weight), self.tuning
            ).mean()

        def tune() -> dict[str, Any]:
            pairs = itertools.product(SMOOTHINGS, WEIGHTS)
            return {
                "alone": min(SMOOTHINGS, key=cost),
                "mixed": list(min(pairs, key=lambda pair: cost(*pair))),
            }

        return self.study.cache.get(
            "weights", [self.mixed_in[0].key, self.tuning.questions.fingerprint, self.tuning.answers], tune
        )

    def yardsticks(self, embeddings: bool = True) -> dict[str, list[Ranker]]:
        smoothing, weight = self.weights["mixed"]
        found: dict[str, list[Ranker]] = {
            "chance": [lambda questions: np.zeros((len(questions), len(self.corpus)))],
            "TF-IDF": [by_tfidf(self.corpus)],
            "BM25": [by_bm25(self.corpus)],
            "word likelihood": [by_likelihood(self.corpus, self.weights["alone"])],
            MIXED: [
                by_likelihood(self.corpus, smoothing, fit.model(self.corpus), weight) for fit in self.mixed_in
            ],
        }
        if embeddings and (model := self.embedding_model):
            vectors = self.study.embeddings(self.corpus.texts, model)
            found[EMBEDDINGS] = [
                by_cosine(vectors, lambda questions: self.study.embeddings(questions.texts, model))
            ]
        return found

    @cached_property
    def ranks(self) -> dict[str, np.ndarray]:
        """(seeds, reported questions) for each method."""
        others = {
            name: np.array([_ranks(one, self.reported) for one in rankers])
            for name, rankers in self.yardsticks().items()
        }
        return rank_fits(self.study, self.reported, self.fits) | others

    def difference(self, a: np.ndarray, b: np.ndarray) -> tuple[float, float, float]:
        """The mean of a - b, paired by question, with an interval that resamples documents and seeds."""
        return bootstrap_mean(a - b, self.reported.answers)

    def retrieval(self) -> pd.DataFrame:
        families = {contender.name: contender.family for contender in self.contenders}
        rows = []
        for name, found in self.ranks.items():
            kind = (
                "yardstick"
                if name not in families
                else "Doc2Vec"
                if name.startswith("Doc2Vec")
                else "topic model"
            )
            mean = dict(
                zip(("mean_rank", "low", "high"), bootstrap_mean(found, self.reported.answers), strict=True)
            )
            rows.append(
                {"collection": self.corpus.name, "method": name, "kind": kind, **mean, **rank_measures(found)}
            )
        return pd.DataFrame(rows)

    def topic_quality(self, reference: Corpus, perplexity_seeds: int) -> pd.DataFrame:
        """Each topic model's size, NPMI and perplexity, averaged over seeds.

        Perplexity needs fits without the test documents.
        """
        models = [(fit.contender, model) for fit in self.fits if (model := fit.model(self.corpus))]
        words = pd.Series([model.top_words(10) for _, model in models]).explode()
        npmi = pd.Series(coherence(words, reference), words.index).groupby(level=0).mean()
        table = pd.DataFrame(
            {
                "method": [c.name for c, _ in models],
                "topics": [model.topics for _, model in models],
                "npmi": npmi,
            }
        )
        training, test = hold_out(self.corpus)
        refits = fit_all(self.study, training, list(dict(models)), perplexity_seeds)
        scores = [
            (fit.contender.name, perplexity(model, test)) for fit in refits if (model := fit.model(training))
        ]
        held_out = (
            pd.DataFrame(scores, columns=["method", "perplexity"]).groupby("method").mean().astype(float)
        )
        table = table.groupby("method", sort=False).mean().join(held_out).reset_index()
        return table.assign(collection=self.corpus.name, unigram=unigram_perplexity(training, test))

    def seconds(self) -> pd.Series:
        times = pd.DataFrame(
            [(fit.contender.name, fit.parts["seconds"]) for fit in self.fits], columns=["method", "seconds"]
        )
        return times.groupby("method", sort=False)["seconds"].median()

    def rank_distribution(self) -> pd.DataFrame:
        """The share of questions answered within so many documents, for the best member of each family."""
        places, table = np.unique(np.geomspace(1, len(self.corpus), 40).round()), self.retrieval()
        best = table.sort_values("mean_rank")["method"]
        best = best[~best.str.replace(r",.*|(?<=Doc2Vec).*", "", regex=True).duplicated()]
        shown = [
            name
            for name in best
            if not name.startswith("gensim") and name not in ("chance", "TF-IDF", "word likelihood")
        ]
        return pd.DataFrame(
            [(name, place, (self.ranks[name] <= place).mean()) for name in shown for place in places],
            columns=["method", "rank", "share"],
        )

    def hdp_trace(self) -> pd.DataFrame:
        traces = {
            fit.seed: pd.Series(fit.parts["detail_topics_in_use"])
            for fit in self.fits
            if fit.contender.family == "HDP"
        }
        table = pd.concat(traces, names=["seed", "sweep"]).reset_index(name="topics")
        return table.assign(sweep=table["sweep"] + 1).query("sweep % 5 == 0 or sweep == 1")

    def correlations(self) -> pd.DataFrame:
        """Those of the smallest CTM, first seed."""
        model = next(fit for fit in self.fits if fit.contender.family == "CTM").model(self.corpus)
        assert model is not None
        table = pd.DataFrame(model.details["correlation"]).rename(columns=str)
        return table.assign(name=self.study.names(model)).reset_index(names="topic")

    def stop_word_ranks(self, domain_words: Sequence[str]) -> dict[str, dict[str, np.ndarray]]:
        """The ranks of HDP and of LDA near K=20 and 40, under each of the three stop lists."""
        assert self.corpus.settings is not None
        counts = {contender.topics for contender in self.contenders if contender.family == "CTM"}
        contenders = [
            c for c in self.contenders if c.family == "HDP" or (c.family == "LDA" and c.topics in counts)
        ]
        general = list(self.corpus.settings.stop_words) or general_stop_words(self.corpus.settings.language)
        found, lists = {}, {"none": [], "general": general, "general + domain": [*general, *domain_words]}
        for name, words in lists.items():
            variant = self.reported.with_stop_words(words)
            found[name] = rank_fits(
                self.study, variant, fit_all(self.study, variant.corpus, contenders, self.seeds)
            )
        return found

    def stop_word_table(self, found: Mapping[str, Mapping[str, np.ndarray]]) -> pd.DataFrame:
        rows = [
            (name, stop, *bootstrap_mean(own, self.reported.answers))
            for stop in found
            for name, own in found[stop].items()
        ]
        table = pd.DataFrame(rows, columns=["method", "stop_words", "mean_rank", "low", "high"])
        return table.assign(collection=self.corpus.name)

    def searcher(self, embeddings: bool) -> Callable[[str], pd.DataFrame]:
        """A function from a question to each method's three best documents."""
        rankers = {fit.contender.name: ranker_of(fit, self.corpus) for fit in self.fits if fit.seed == 0}
        rankers |= {name: own[0] for name, own in self.yardsticks(embeddings).items() if name != "chance"}

        def best_documents(question: str) -> pd.DataFrame:
            asked, rows = self.corpus.prepare([question]), {}
            for name, ranker in rankers.items():
                scores = ranker(asked)[0]
                best = [
                    f"[{self.corpus.ids[d]}] {self.corpus.texts[d][:110]}…"
                    for d in np.argsort(-scores, kind="stable")[:3]
                ]
                rows[name] = best if np.ptp(scores) else ["none of these words is known", "", ""]
            return pd.DataFrame(rows, index=["first", "second", "third"]).T.reset_index(names="method")

        return best_documents


def one_table(retrieval: pd.DataFrame, quality: pd.DataFrame) -> pd.DataFrame:
    """Every measure on the collection that ``quality`` describes, best mean rank first."""
    own = retrieval[retrieval["collection"] == quality["collection"].iloc[0]].merge(quality, how="left")
    return own.sort_values("mean_rank").drop(columns=["collection", "kind", "unigram"])


def domain_stop_words(study: Study, corpus: Corpus, given: str | Sequence[str] | None) -> pd.DataFrame:
    """The given words, or else the thirty that the most documents contain, with that share."""
    assert corpus.settings is not None
    spread = corpus.spread / len(corpus)
    if given is None:
        chosen = spread.nlargest(DOMAIN_WORDS)
    else:
        chosen = spread.reindex(
            word_list(study.path(given) if isinstance(given, str) else given, corpus.settings.language),
            fill_value=0,
        )
    return chosen.rename_axis("word").reset_index(name="share_of_documents")

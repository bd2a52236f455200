"""Do core topics come back for a second team, are they the true ones, and what do they cost?"""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.stats import spearmanr
from sklearn.metrics.pairwise import cosine_similarity

import topicstudy as ts
from common import STUDY, Rows, corpus, timed
from planted_k import planted_corpora
from topicstudy.measures.matching import SAME

DATA = Path(os.environ.get("TOPICSTUDY_DATA", "data/raw")).resolve()
OTHERS = {
    "addresses": ("state-of-the-union.csv", "en"),
    "Finnish speeches": ("eduskunta-speeches.jsonl", "fi"),
}
TEAMS = (0, 1)
PEER_RUNS, PEER_TOPICS = 24, 40
GENSIM_RUNS, GENSIM_PASSES = 4, 5


def _corpus(name: str) -> ts.Corpus:
    if name in OTHERS:
        file, language = OTHERS[name]
        return STUDY.corpus(str(DATA / "samples" / file), language)
    return STUDY.corpus("wikipedia-demo") if name == "demo" else corpus(name)


def _two_teams(models: list[ts.TopicModel], test: ts.Corpus) -> dict[str, Any]:
    replicated = ts.runs.two_teams(*models)["replicates"].sum()
    return {
        "topics": " and ".join(str(model.topics) for model in models),
        "replicate": f"{replicated} ({replicated / np.mean([model.topics for model in models]):.0%})",
        "perplexity": f"{ts.perplexity(models[0], test):,.0f}",
    }


def _replication_row(name: str) -> dict[str, Any]:
    training, test = ts.hold_out(_corpus(name))
    teams = [ts.fit_core_topics(training, seed=team, jobs=STUDY.jobs, cache=STUDY.cache) for team in TEAMS]
    (single,) = STUDY.lda(training, [(teams[0].topics, 0)])
    about = {"corpus": name, "tokens": f"{training.lengths.sum():,}"}
    return (
        about
        | _two_teams(teams, test)
        | {
            "one LDA's": f"{ts.perplexity(single, test):,.0f}",
            "uncovered": f"{teams[0].details['uncovered']:.0%}",
        }
    )


def core_replication() -> Rows:
    names = ("addresses", "10kGNAD", "demo", "Finnish speeches", "ten novels", "20 Newsgroups")
    return [_replication_row(name) for name in names]


def _count(texts: ts.Corpus) -> int:
    try:
        return ts.fit_core_topics(texts, jobs=STUDY.jobs).topics
    except ts.core.NoCoreTopics:
        return 0


def core_planted() -> Rows:
    rows = []
    for texts, truth in planted_corpora():
        model = ts.fit_core_topics(texts, jobs=STUDY.jobs, cache=STUDY.cache)
        cosines = cosine_similarity(truth, model.topic_word)
        matched = cosines[linear_sum_assignment(cosines, maximize=True)]
        found = int((matched >= SAME).sum())
        shuffled = replace(texts, sequence=np.random.default_rng(0).permutation(texts.sequence))
        rows.append(
            {
                "true K": len(truth),
                "found": found,
                "invented": model.topics - found,
                "mean cosine": matched.mean(),
                "least cosine": matched.min(),
                "topics when shuffled": _count(shuffled),
            }
        )
    return rows


def core_ratings() -> Rows:
    rated = pd.read_csv(DATA / "ratings" / "lau-baldwin-2016.tsv", sep="\t")
    words, reference = [topic.split()[:10] for topic in rated["topic"]], corpus("20 Newsgroups")
    lemmas = reference.prepare([" ".join(own) for own in words]).tokens.as_lists()
    scores = {
        "NPMI in 20 Newsgroups": ts.coherence(lemmas, reference),
        "embedding coherence": ts.embedding_coherence(words),
    }
    domains = {"news topics": rated["domain"] == "news", "Wikipedia topics": rated["domain"] == "wiki"}
    return [
        {"score": name}
        | {
            domain: f"{spearmanr(score[rows], rated['top-10'][rows], nan_policy='omit').statistic:.2f}"
            for domain, rows in domains.items()
        }
        for name, score in scores.items()
    ]


def _as_model(topic_word: np.ndarray, vocabulary: list[str], tokens: int) -> ts.TopicModel:
    """A peer's topics with our priors, so that perplexity is measured alike. Smoothing replaces its zeros."""
    topics = len(topic_word)
    counts = sparse.csr_array(topic_word * tokens / topics)
    beta = 0.0 if (topic_word > 0).all() else 0.01
    return ts.TopicModel(
        "peer", vocabulary, [], counts, sparse.csr_array((0, topics)), np.full(topics, 5 / topics), beta
    )


def _contenders(training: ts.Corpus, team: int) -> Iterator[tuple[str, float, ts.TopicModel | None]]:
    import topica
    from gensim.matutils import Sparse2Corpus
    from gensim.models import EnsembleLda

    documents, tokens = [list(words) for words in training.tokens.as_lists()], training.lengths.sum()
    ts.fit_core_topics(next(planted_corpora())[0].subset(range(100)), jobs=1)  # so that it is compiled
    yield "core topics", *timed(ts.fit_core_topics, training, seed=team, jobs=1)

    runs = [topica.LDA(PEER_TOPICS, seed=PEER_RUNS * team + run) for run in range(PEER_RUNS)]
    fitting = sum(timed(run.fit, documents)[0] for run in runs)
    order = pd.Index(runs[0].vocabulary).get_indexer(training.vocabulary)
    yield (
        f"the first of {PEER_RUNS} topica fits",
        fitting,
        _as_model(np.asarray(runs[0].topic_word)[:, order], training.vocabulary, tokens),
    )
    for options in ({"method": "cluster"}, {"method": "align", "reference": "first"}):
        seconds, pooled = timed(topica.ensemble, runs, **options)
        model = _as_model(np.asarray(pooled.topic_word)[:, order], training.vocabulary, tokens)
        yield f"`topica.ensemble` of them, `{options['method']}`", fitting + seconds, model

    seconds, pooled = timed(
        EnsembleLda,
        corpus=list(Sparse2Corpus(sparse.csr_matrix(training.counts), documents_columns=False)),
        id2word=dict(enumerate(training.vocabulary)),
        topic_model_class="lda",
        num_topics=PEER_TOPICS,
        num_models=GENSIM_RUNS,
        passes=GENSIM_PASSES,
        random_state=team,
    )
    stable = pooled.get_topics()
    yield (
        "gensim's `EnsembleLda`",
        seconds,
        _as_model(stable, training.vocabulary, tokens) if len(stable) else None,
    )


def _team(training: ts.Corpus, team: int) -> list[tuple[str, float, ts.TopicModel | None]]:
    return list(_contenders(training, team))


def core_peers() -> Rows:
    """Each team works in a process of its own, on one thread."""
    training, test = ts.hold_out(corpus("10kGNAD"))
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        teams = joblib.Parallel(STUDY.jobs or len(TEAMS))(
            joblib.delayed(_team)(training, team) for team in TEAMS
        )
    rows, ours = [], np.mean([team[0][1] for team in teams])
    for results in zip(*teams, strict=True):
        names, seconds, models = zip(*results, strict=True)
        nothing = {"topics": "none for a team", "replicate": "", "perplexity": ""}
        cost = {"seconds": np.mean(seconds), "times ours": np.mean(seconds) / ours}
        rows.append(
            {"method": names[0]} | (_two_teams(list(models), test) if all(models) else nothing) | cost
        )
    return rows

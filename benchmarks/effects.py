"""How often do tests find what is not there, do intervals hold the truth, and is a planted effect found?"""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import topica

import topicstudy as ts
from common import ROOT, Rows
from topicstudy.measures.effects import effects
from topicstudy.measures.findings import curves

sys.path.append(str(ROOT / "tests"))
from planted_shares import BASE, TOPICS, speakers, years

ROUNDS = 100
ADDRESSES = Path(os.environ.get("TOPICSTUDY_DATA", "data/raw"), "samples", "state-of-the-union.csv")
Draw = Callable[..., tuple[ts.TopicModel, ts.Corpus]]


def percent(hits: list[np.ndarray]) -> str:
    return f"{np.mean(hits):.1%}"


def peer(model: ts.TopicModel, corpus: ts.Corpus, column: str, cluster: str | None) -> pd.DataFrame:
    """topica's intervals for one column, with its cluster-robust errors if a cluster is named."""
    values = corpus.metadata[column]
    x = values.astype(float) if column == "year" else values == values.max()
    clusters = None if cluster is None else pd.factorize(corpus.metadata[cluster])[0]
    found = topica.estimate_effect(model.doc_topic, x.to_numpy(float)[:, None], cluster=clusters)
    return pd.DataFrame([(topic.ci_low[1], topic.ci_high[1]) for topic in found], columns=["low", "high"])


def holds(table: pd.DataFrame, truth: float | np.ndarray) -> np.ndarray:
    return ((table["low"] <= truth) & (truth <= table["high"])).to_numpy()


def significant(table: pd.DataFrame) -> pd.Series:
    return table["evidence"].isin(["clear", "weak"])


def simulated(draw: Draw, column: str, cluster: str, factor: float, truth: float) -> dict[str, str]:
    random, results = np.random.default_rng(0), []
    for _ in range(ROUNDS):
        null, planted = draw(random), draw(random, factor=factor)
        ours = effects(*planted, column)[:TOPICS]
        results.append(
            {
                "false findings": significant(effects(*null, column))[:TOPICS],
                "topica's": ~holds(peer(*null, column, cluster)[:TOPICS], 0),
                "coverage": holds(ours, truth),
                "topica's coverage": holds(peer(*planted, column, cluster)[:TOPICS], truth),
                "planted effect found": significant(ours) & (ours["estimate"] > 0),
            }
        )
    return {name: percent([result[name] for result in results]) for name in results[0]}


def effects_groups() -> Rows:
    return [
        {
            "speakers": clusters,
            "in the smaller party": max(2, round(minority * clusters)),
            "spread": str(spread),
        }
        | simulated(
            partial(speakers, clusters=clusters, minority=minority, spread=spread),
            "party",
            "speaker",
            2,
            BASE,
        )
        for clusters, minority in [
            (6, 0.5),
            (6, 0.3),
            (14, 0.5),
            (14, 0.2),
            (50, 0.5),
            (200, 0.5),
            (200, 0.1),
        ]
        for spread in (0.2, 1.0)
    ]


def effects_trends() -> Rows:
    rows = []
    for count, memory in [(10, 0), (10, 0.8), (25, 0.5), (25, 0.8), (25, 0.9), (75, 0), (75, 0.8), (75, 0.9)]:
        draw, random, covered = partial(years, count=count, memory=memory), np.random.default_rng(1), []
        for _ in range(ROUNDS // 10):
            band = curves(*draw(random, factor=4), "year").query("topic < @TOPICS")
            covered.append(holds(band, BASE * (1 + 3 * (band["value"] - 1950) / (count - 1))))
        scores = simulated(draw, "year", "year", 4, 3 * BASE / (count - 1))
        rows.append(
            {"years": count, "correlation": str(memory)} | scores | {"band's coverage": percent(covered)}
        )
    return rows


def effects_addresses() -> Rows:
    """Presidents are dealt at random into two made-up parties, or their terms put in a random order."""
    everything = ts.read_corpus(ADDRESSES, language="en", chunk_words=1000)
    rows, random = [], np.random.default_rng(0)
    for since in (1974, 1946):
        corpus = everything.subset(
            np.flatnonzero(everything.metadata["year"].astype(int).between(since, 2020))
        )
        model, table = ts.fit_lda(corpus, topics=20), corpus.metadata
        president, names = pd.factorize(table["president"])
        for column in ("party", "year"):
            results = []
            for _ in range(ROUNDS):
                place = random.permutation(len(names))[president]
                order = pd.Series(place * 10_000 + table["year"].astype(int)).rank(method="dense")
                values = np.where(place < len(names) // 2, "a", "b") if column == "party" else since + order
                made_up = replace(corpus, metadata=table.assign(**{column: values}).astype("str"))
                ours = effects(model, made_up, column)
                results.append(
                    {
                        "false findings": significant(ours),
                        "any after correction": (ours["evidence"] == "clear").any(),
                        "topica's": ~holds(peer(model, made_up, column, None), 0),
                        "topica's by president": ~holds(peer(model, made_up, column, "president"), 0),
                    }
                )
            about = {"addresses": f"{since}–2020", "presidents": len(names), "made up": column}
            rows.append(about | {name: percent([result[name] for result in results]) for name in results[0]})
    return rows

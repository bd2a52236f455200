"""LDA beside MALLET, tomotopy and topica: one thread, MALLET's priors, no optimisation."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import tomotopy
import topica

import topicstudy as ts
from common import ROOT, Rows, corpus, last_log_likelihood, mallet, timed

PAPER_GRID = [*range(10, 101, 10), *range(150, 501, 50)]


def trained(model: Any, documents: Sequence[list[str]], sweeps: int) -> Any:
    for words in documents:
        model.add_doc(words)
    model.train(sweeps, workers=1)
    return model


def fit_tomotopy(documents: Sequence[list[str]], topics: int, sweeps: int, seed: int = 1) -> Any:
    model = tomotopy.LDAModel(k=topics, alpha=5 / topics, eta=0.01, seed=seed)
    model.optim_interval = 0
    return trained(model, documents, sweeps)


def fit_topica(documents: Sequence[list[str]], topics: int, sweeps: int, seed: int = 1) -> Any:
    model = topica.LDA(topics, alpha_sum=5.0, optimize_interval=0, seed=seed)
    model.fit(
        documents, iters=sweeps, num_samples=1, sample_interval=1, keep_theta_draws=False, check_every=0
    )
    return model


@cache
def peers(name: str) -> dict[str, Callable[[int, int], Any]]:
    documents, folder = list(corpus(name).tokens.as_lists()), ROOT / "build" / "benchmarks"
    folder.mkdir(parents=True, exist_ok=True)
    lines, instances = folder / f"{name.replace(' ', '-')}.txt", folder / f"{name.replace(' ', '-')}.mallet"
    lines.write_text("".join(f"{n} x {' '.join(words)}\n" for n, words in enumerate(documents)), "utf-8")
    mallet("import-file", "--input", lines, "--output", instances, "--keep-sequence", "--token-regex", r"\S+")

    def fit_mallet(topics: int, sweeps: int) -> float:
        options = [
            "--num-topics",
            topics,
            "--num-iterations",
            sweeps,
            "--show-topics-interval",
            0,
            "--random-seed",
            1,
        ]
        return last_log_likelihood(mallet("train-topics", "--input", instances, *options))

    return {
        "MALLET": fit_mallet,
        "tomotopy": lambda topics, sweeps: fit_tomotopy(documents, topics, sweeps),
        "topica": lambda topics, sweeps: fit_topica(documents, topics, sweeps),
    }


def one_fit(name: str, counts: Sequence[int], sweeps: int) -> Rows:
    rows = []
    for topics in counts:
        ts.fit_lda(corpus(name), topics=topics, sweeps=1)
        ours, model = timed(ts.fit_lda, corpus(name), topics=topics, sweeps=sweeps)
        theirs = {peer: timed(fit, topics, sweeps) for peer, fit in peers(name).items()}
        seconds = {peer: result[0] for peer, result in theirs.items()}
        quality = {
            "our log-likelihood": f"{model.log_likelihood:.3f}",
            "MALLET's": f"{theirs['MALLET'][1]:.3f}",
        }
        rows.append(
            {"corpus": name, "sweeps": sweeps, "K": topics, "ours": ours}
            | seconds
            | {"speed-up": min(seconds.values()) / ours}
            | quality
        )
    return rows


def lda() -> Rows:
    return one_fit("10kGNAD", [10, 50, 100, 500], 500)


def lda_large() -> Rows:
    return one_fit("ten novels", [20, 200], 200) + one_fit("20 Newsgroups", [20, 200], 100)


def grid() -> Rows:
    """Five seeds of ours against one fit of the fastest peer at each K, whose seeds cost the same each."""
    news, ours, theirs = corpus("10kGNAD"), [], []
    for topics in PAPER_GRID:
        seeds = 5 if topics <= 64 else 1  # larger K share nothing between seeds
        ts.fit_lda(news, topics=topics, sweeps=1)
        ours.append(
            timed(ts.fit_lda_grid, news, topics=[topics], seeds=range(seeds), sweeps=300, jobs=1)[0] / seeds
        )
        rivals = ["MALLET", "tomotopy"] if topics <= 100 else ["MALLET"]
        theirs.append(min(timed(peers("10kGNAD")[peer], topics, 300)[0] for peer in rivals))
    one, two = (timed(ts.fit_lda_grid, news, topics=[20, 200], sweeps=100, jobs=jobs)[0] for jobs in (1, 2))
    return [
        {
            "what": "18 values of K, for each seed, 300 sweeps",
            "ours": np.sum(ours),
            "against": np.sum(theirs),
            "speed-up": np.sum(theirs) / np.sum(ours),
        },
        {"what": "two jobs against one, 20 fits", "ours": two, "against": one, "speed-up": one / two},
    ]

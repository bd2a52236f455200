"""LDA beside MALLET, tomotopy and topica: one thread, MALLET's priors, no optimisation."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import tomotopy
import topica

import topicstudy as ts
from common import ROOT, Rows, corpus, last_log_likelihood, mallet, timed

PAPER_GRID = [*range(10, 101, 10), *range(150, 501, 50)]
TOMOTOPY_UP_TO = 150  # its time grows with K, and beyond this it is far behind MALLET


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


def our_fit(name: str, topics: int, sweeps: int) -> tuple[float, Any]:
    ts.fit_lda(corpus(name), topics=topics, sweeps=1)
    return timed(ts.fit_lda, corpus(name), topics=topics, sweeps=sweeps)


def lda_large() -> Rows:
    rows = []
    for name, sweeps, topics in [
        (*one, k) for one in (("ten novels", 200), ("20 Newsgroups", 50)) for k in (20, 200)
    ]:
        ours, model = our_fit(name, topics, sweeps)
        theirs = {peer: timed(fit, topics, sweeps) for peer, fit in peers(name).items()}
        seconds = {peer: result[0] for peer, result in theirs.items()}
        rows.append(
            {"corpus": name, "sweeps": sweeps, "K": topics, "ours": ours}
            | seconds
            | {"speed-up": min(seconds.values()) / ours}
            | {"our log-likelihood": f"{model.log_likelihood:.3f}", "MALLET's": f"{theirs['MALLET'][1]:.3f}"}
        )
    return rows


def grid(name: str = "500 articles", sweeps: int = 500, seeds: int = 10) -> Rows:
    """The peers' seeds share nothing, so one is timed. MALLET is not charged for starting Java."""
    rows, (mallet_fit, tomotopy_fit, _) = [], peers(name).values()
    java = timed(mallet_fit, 10, 10)[0]
    for topics in PAPER_GRID:
        together = partial(ts.fit_lda_grid, corpus(name), topics=[topics], seeds=range(seeds), jobs=1)
        together(sweeps=1)
        theirs = {"MALLET": timed(mallet_fit, topics, sweeps + 10)[0] - java}
        if topics <= TOMOTOPY_UP_TO:
            theirs["tomotopy"] = timed(tomotopy_fit, topics, sweeps)[0]
        peer = min(theirs, key=theirs.__getitem__)
        rows.append(
            {"K": topics, "faster peer": peer, "its fit": theirs[peer]}
            | {
                "our fit": our_fit(name, topics, sweeps)[0],
                "ours in the grid": timed(together, sweeps=sweeps)[0] / seeds,
            }
        )
    sums = {column: sum(row[column] for row in rows) for column in list(rows[0])[2:]}
    return [
        row
        | {
            "speed-up, one fit": row["its fit"] / row["our fit"],
            "in the grid": row["its fit"] / row["ours in the grid"],
        }
        for row in [*rows, {"K": "all", "faster peer": ""} | sums]
    ]

"""LDA beside MALLET, tomotopy and topica: one thread, MALLET's priors, no optimisation."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import tomotopy
import topica

import topicstudy as ts
from common import ROOT, Rows, corpus, last_log_likelihood, mallet, timed
from topicstudy.models.kernels.sampler import DENSE_UP_TO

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


def our_fit(name: str, topics: int, sweeps: int) -> tuple[float, Any]:
    ts.fit_lda(corpus(name), topics=topics, sweeps=1)
    return timed(ts.fit_lda, corpus(name), topics=topics, sweeps=sweeps)


def compiled_for(cpu: str, *fit: Any) -> float:
    environment = os.environ | {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": ""}
    return float(subprocess.check_output([sys.executable, __file__, *map(str, fit)], env=environment))


def one_fit(name: str, counts: Sequence[int], sweeps: int, cpus: Sequence[str] = ()) -> Rows:
    rows = []
    for topics in counts:
        ours, model = our_fit(name, topics, sweeps)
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
            | {f"ours, {cpu}": compiled_for(cpu, name, topics, sweeps) for cpu in cpus}
        )
    return rows


def lda() -> Rows:
    return one_fit("10kGNAD", [10, 40, 50, 100, 500], 500, ["haswell", "generic"])


def lda_large() -> Rows:
    return one_fit("ten novels", [20, 200], 200) + one_fit("20 Newsgroups", [20, 200], 100)


def grid() -> Rows:
    """Seeds that share nothing cost the same each, so one is timed: the peers' always, ours for large K."""
    news, ours, theirs = corpus("10kGNAD"), 0.0, 0.0
    for topics in PAPER_GRID:
        seeds = 10 if topics <= DENSE_UP_TO else 1
        fit = partial(ts.fit_lda_grid, news, topics=[topics], seeds=range(seeds), jobs=1)
        fit(sweeps=1)
        ours += timed(fit, sweeps=500)[0] * 10 / seeds
        rivals = ["MALLET", "tomotopy"] if topics <= 100 else ["MALLET"]
        theirs += 10 * min(timed(peers("10kGNAD")[peer], topics, 500)[0] for peer in rivals)
    fit = partial(ts.fit_lda_grid, news, topics=[20, 200], seeds=range(16), sweeps=200)
    one, two = (timed(fit, jobs=jobs)[0] for jobs in (1, 2))
    rows = {
        "18 values of K × 10 seeds, 500 sweeps": (ours, theirs),
        "two jobs against one, 32 fits": (two, one),
    }
    return [{"what": what, "ours": a, "against": b, "speed-up": b / a} for what, (a, b) in rows.items()]


if __name__ == "__main__":
    print(our_fit(sys.argv[1], *map(int, sys.argv[2:]))[0])

"""Whole default runs through the command, and notebook 2 beside plain BERTopic."""

import json
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
from sklearn.metrics import adjusted_mutual_info_score
from threadpoolctl import threadpool_limits

from common import ROOT, Rows, articles, corpus, timed
from topicstudy.models.embeddings import DEFAULT_MODEL

COMMAND = [sys.executable, "-c", "import sys, topicstudy.cli as c; sys.exit(c.main())", "run"]
FOLDER = ROOT / "build" / "benchmarks"


def memory_of(process: psutil.Process) -> int:
    """The proportional set size of it and all its children."""
    with suppress(psutil.Error):
        return sum(one.memory_full_info().pss for one in [process, *process.children(recursive=True)])
    return 0


def watched(folder: Path, *arguments: str) -> dict[str, Any]:
    """Run the command in a project's folder."""
    start, peak, first_page = time.perf_counter(), 0, None
    with psutil.Popen([*COMMAND, *arguments], cwd=folder, stdout=subprocess.PIPE, text=True) as run:
        while run.poll() is None:
            peak = max(peak, memory_of(run))
            if not first_page and (folder / "figures/texts/index.html").exists():
                first_page = time.perf_counter() - start
            with suppress(psutil.TimeoutExpired):
                run.wait(1)
        said = run.stdout.read()
    assert "The report is in" in said, said
    return {"seconds": time.perf_counter() - start, "first page": first_page, "GB": peak / 1e9, "said": said}


def new_project(name: str, table: pd.DataFrame) -> Path:
    folder = FOLDER / re.sub(r"\W+", "-", name)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    table.to_csv(folder / "texts.csv", index=False)
    return folder


def posts() -> pd.DataFrame:
    news = corpus("20 Newsgroups")
    return pd.DataFrame({"id": news.ids, "label": news.labels.to_numpy(), "text": news.texts})


def default_run(name: str, table: pd.DataFrame, language: str) -> dict[str, Any]:
    folder, arguments = new_project(name, table), ["--corpus", "texts.csv", "--language", language]
    cold = watched(folder, *arguments)
    notebooks = [json.loads(path.read_bytes()) for path in sorted(folder.glob("build/texts/*.ipynb"))]
    each = {
        f"notebook {n}": round(one["metadata"]["papermill"]["duration"]) for n, one in enumerate(notebooks, 1)
    }
    minutes, gigabytes = re.findall(r"about (\d+) minute.* ([\d.]+) GB", cold["said"])[0]
    return (
        {"corpus": name, "first page": round(cold["first page"])}
        | each
        | {
            "all": round(cold["seconds"]),
            "estimate": 60 * int(minutes),
            "again": round(watched(folder, *arguments)["seconds"]),
            "GB": round(cold["GB"], 1),
            "GB, estimate": gigabytes,
        }
    )


def whole() -> Rows:
    return [
        default_run("2,225 articles", articles(2225), "de"),
        default_run("A tenth of 20 Newsgroups", posts()[::10], "en"),
        default_run("20 Newsgroups", posts(), "en"),
    ]


def plain_labels(texts: list[str]) -> list[int]:
    from bertopic import BERTopic

    return BERTopic(embedding_model=DEFAULT_MODEL).fit_transform(texts)[0]


def bertopic() -> Rows:
    table = posts()
    folder = new_project("BERTopic", table)
    ours = watched(folder, "--corpus", "texts.csv", "--language", "en", "--only", "2")["seconds"]
    found = pd.read_csv(folder / "figures/texts/2-documents.csv", index_col="id")["topic"][table["id"]]
    with threadpool_limits(psutil.cpu_count()):
        results = {"Notebook 2": (ours, found), "Plain BERTopic": timed(plain_labels, table["text"].tolist())}
    return [
        {
            "method": method,
            "seconds": round(seconds),
            "topics": max(labels) + 1,
            "outliers": f"{(pd.Series(labels) < 0).mean():.0%}",
            "AMI": adjusted_mutual_info_score(table["label"], labels),
        }
        for method, (seconds, labels) in results.items()
    ]

"""What the benchmarks share: the corpora, a stopwatch, and MALLET."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

import topicstudy as ts
from topicstudy.corpus.corpus import Corpus
from topicstudy.corpus.datasets import DATA_SETS

ROOT = Path(__file__).parents[1]
STUDY = ts.Study({"study": "benchmarks"}, root=ROOT)
SAMPLES = {"20 Newsgroups": ("20news-bydate.tar.gz", "en"), "ten novels": ("eltec-deu-10.tar.gz", "de")}

Rows = list[dict[str, Any]]


@cache
def corpus(name: str) -> Corpus:
    if name == "10kGNAD":
        return STUDY.corpus("10kgnad-test")
    if name == "500 articles":
        return ts.read_corpus(articles(500), language="de")
    file, language = SAMPLES[name]
    return STUDY.corpus(
        str(Path(os.environ.get("TOPICSTUDY_DATA", "data/raw"), "samples", file).resolve()), language
    )


def articles(count: int) -> pd.DataFrame:
    """The first 390 words of articles from the German Wikipedia, about as long as news."""
    known = DATA_SETS["german-wikipedia"]
    assert known.read
    texts = known.read(STUDY.files("german-wikipedia"))["text"][:count]
    return pd.DataFrame({"text": [" ".join(text.split()[:390]) for text in texts]})


def timed(action: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = action(*arguments, **options)
    return time.perf_counter() - start, result


def mallet(*arguments: Any) -> str:
    folder = Path(sys.prefix, "mallet", "bin")
    environment = os.environ | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(
        [folder / "mallet", *map(str, arguments)], env=environment, check=True, capture_output=True, text=True
    ).stderr


def last_log_likelihood(log: str) -> float:
    return float(re.findall(r"LL/token: (\S+)", log)[-1])

"""The ``topicstudy`` command. It imports the rest only once it knows what to do."""

import argparse
import re
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from .errors import InputError

LOG = Path("build", "error.log")
READING_FLAGS = {
    "text": "the column with the texts, if it is not obvious",
    "label": "the column with each document's class",
    "work": "a column that marks documents which belong together, such as the speaker",
    "metadata": "a table to join to the files by name",
    "lines": "for a single text file: whole, documents (one on each line) or mallet",
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="topicstudy", description="Choose a topic model and defend it.")
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser(
        "init", help="put the notebooks and a study file into a folder; overwrites nothing"
    )
    init.add_argument("folder", type=Path)
    run = commands.add_parser("run", help="run a study and write its report to figures/")
    run.add_argument("study", nargs="?", help="demo, paper, paper-full, or the path of a study file")
    run.add_argument("--corpus", help="your texts: a file, a folder or an archive")
    run.add_argument("--language", help="their language, such as de, en or fi")
    for name, description in READING_FLAGS.items():
        run.add_argument(f"--{name}", help=description)
    run.add_argument("--reference", help="other texts in the same language, to count coherence in")
    run.add_argument("--name", help="the folder under figures/ (default: the corpus's name)")
    run.add_argument("--jobs", help="cores to use, or a Dask scheduler's address (default: all cores)")
    run.add_argument(
        "--only",
        type=int,
        nargs="+",
        choices=range(1, 5),
        metavar="N",
        help="run only these notebooks (1 to 4)",
    )
    run.add_argument(
        "--fallback", metavar="STUDY", help="a study to run if the first one's data cannot be downloaded"
    )
    return parser


def _overrides(arguments: argparse.Namespace) -> dict[str, Any]:
    jobs = int(arguments.jobs) if (arguments.jobs or "").isdecimal() else arguments.jobs
    name = arguments.name
    if arguments.corpus and not name:  # the results of other texts never replace a study's own
        stem = re.sub(r"(\.tar)?\.\w{1,7}$", "", Path(arguments.corpus).resolve().name)
        name = re.sub(r"\W+", "-", stem).strip("-") or "corpus"
        name = f"my-{name}" if name.lower() in ("demo", "paper", "paper-full") else name
    reading = {flag: getattr(arguments, flag) for flag in READING_FLAGS if getattr(arguments, flag)}
    given = {
        "study": name,
        "corpus": arguments.corpus,
        "language": arguments.language,
        "reading": reading or None,
    }
    return {
        key: value
        for key, value in (given | {"reference": arguments.reference, "jobs": jobs}).items()
        if value is not None
    }


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments = parser.parse_args(argv)
    if arguments.command == "run" and not (arguments.study or arguments.corpus):
        parser.error("name a study, or give --corpus PATH --language CODE")
    try:
        from . import runner

        if arguments.command == "init":
            runner.init(arguments.folder)
        else:
            runner.run(
                arguments.study, _overrides(arguments), fallback=arguments.fallback, only=arguments.only
            )
    except KeyboardInterrupt:
        print("\nStopped. Finished fits are kept; run the same command to go on.", file=sys.stderr)
        return 130
    except Exception as error:
        reason = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        print(f"topicstudy: {' '.join(reason.split())}", file=sys.stderr)
        with suppress(OSError):  # the disk may be what failed
            LOG.parent.mkdir(exist_ok=True)
            LOG.write_text(re.sub(r"\x1b\[[\d;]*m", "", traceback.format_exc()), encoding="utf-8")
            print(f"The traceback is in {LOG}.", file=sys.stderr)
        return 1
    return 0

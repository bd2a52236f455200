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
from .settings import READING, SETTINGS

LOG = Path("build", "error.log")
READING_FLAGS = ("text", "label", "id", "work", "metadata", "lines", "encoding")


def _add_settings(command: argparse.ArgumentParser, *names: str) -> None:
    for name in names:
        command.add_argument(f"--{name}", help=(SETTINGS | READING)[name].help.replace("%", "%%"))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="topicstudy", description="Choose a topic model and defend it.")
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser("init", help="put the notebooks and a study file into a folder")
    init.add_argument("folder", type=Path)
    init.add_argument(
        "--upgrade", action="store_true", help="bring new notebooks, and keep yours beside them"
    )

    run = commands.add_parser("run", help="run a study and write its report to figures/")
    run.add_argument("study", nargs="?", help="demo, paper, paper-full, or the path of a study file")
    _add_settings(run, "corpus", "language", *READING_FLAGS, "reference", "jobs")
    run.add_argument("--name", help="the folder under figures/ (default: the corpus's name)")
    run.add_argument("--only", type=int, nargs="+", metavar="N", help="run only these notebooks")
    run.add_argument(
        "--fallback", metavar="STUDY", help="a study to run if the first one's data cannot be downloaded"
    )

    apply = commands.add_parser("apply", help="give the topic shares of new texts, from a saved model")
    apply.add_argument("model", type=Path, help="a saved model, such as figures/STUDY/1-model.zip")
    apply.add_argument("texts", type=Path, help="a file, folder or archive")
    apply.add_argument("--out", type=Path, required=True, help="the CSV file to write")
    apply.add_argument("--language", help="only for a model that topicstudy 0.1.0 saved")
    _add_settings(apply, *READING_FLAGS)

    archive = commands.add_parser("archive", help="pack what others need to repeat a study into one zip file")
    archive.add_argument("study", help="the study's name, or the path of its study file")
    archive.add_argument("--out", type=Path, help="the zip file to write")
    archive.add_argument("--with-texts", action="store_true", help="put your texts in too")
    return parser


def _reading(arguments: argparse.Namespace) -> dict[str, Any]:
    return {flag: getattr(arguments, flag) for flag in READING_FLAGS if getattr(arguments, flag)}


def _overrides(arguments: argparse.Namespace) -> dict[str, Any]:
    jobs = int(arguments.jobs) if (arguments.jobs or "").isdecimal() else arguments.jobs
    name = arguments.name
    if arguments.corpus and not name:  # the results of other texts never replace a study's own
        stem = re.sub(r"(\.tar)?\.\w{1,7}$", "", Path(arguments.corpus).resolve().name)
        name = re.sub(r"\W+", "-", stem).strip("-") or "corpus"
        name = f"my-{name}" if name.lower() in ("demo", "paper", "paper-full") else name
    given = {
        "study": name,
        "corpus": arguments.corpus,
        "language": arguments.language,
        "reading": _reading(arguments) or None,
    }
    return {
        key: value
        for key, value in (given | {"reference": arguments.reference, "jobs": jobs}).items()
        if value is not None
    }


def _carry_out(arguments: argparse.Namespace) -> None:
    if arguments.command == "init":
        from .project import init

        init(arguments.folder, upgrade=arguments.upgrade)
    elif arguments.command == "apply":
        from .apply import apply

        print(
            apply(
                arguments.model,
                arguments.texts,
                arguments.out,
                language=arguments.language,
                **_reading(arguments),
            )
        )
    elif arguments.command == "archive":
        from .archive import archive

        print(archive(arguments.study, out=arguments.out, with_texts=arguments.with_texts))
    else:
        from .runner import run

        rename = bool(arguments.corpus and not arguments.name)
        run(
            arguments.study,
            _overrides(arguments),
            fallback=arguments.fallback,
            only=arguments.only,
            rename=rename,
        )


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments = parser.parse_args(argv)
    if arguments.command == "run" and not (arguments.study or arguments.corpus):
        parser.error("name a study, or give --corpus PATH --language CODE")
    try:
        _carry_out(arguments)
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

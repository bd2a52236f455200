"""Run one notebook with papermill, in a kernel that only this process can reach."""

import logging
import os
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
import psutil
from jupyter_client import AsyncKernelManager
from traitlets.config import Config

from .errors import InputError, Skip
from .project import WHOLE_RUN, free_name, project_root
from .storage import digest, keep_out_of_git

NOTE_READS = "__import__('topicstudy.unchanged').unchanged.note_reads()"  # and leave no name behind


def _sources(notebook: Path) -> str:
    return digest([cell.source for cell in nbformat.read(notebook, 4).cells])


def execute(notebook: Path, executed: Path, parameters: Mapping[str, Any]) -> None:
    """The executed copy replaces the last one, unless someone has edited that."""
    keep_out_of_git(executed.parent)
    as_written = executed.with_name(f".{executed.stem}")
    if executed.exists() and not (as_written.exists() and as_written.read_text() == _sources(executed)):
        kept = executed.rename(free_name(executed, "edited{number}-{name}"))
        print(f"  Your edited copy is kept as {kept.relative_to(project_root())}", flush=True)
    try:
        _run_in_kernel(notebook, executed, parameters)
    except papermill.PapermillExecutionError as error:
        if error.ename == Skip.__name__:
            raise Skip(error.evalue) from error
        reason = error.evalue if error.ename == InputError.__name__ else f"{error.ename}: {error.evalue}"
        raise InputError(f"{notebook.name}: {reason}") from error
    finally:
        if executed.exists():
            as_written.write_text(_sources(executed))


def _run_in_kernel(notebook: Path, executed: Path, parameters: Mapping[str, Any]) -> None:
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")  # this environment's kernel, not another "python3"
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    started: list[AsyncKernelManager] = []

    class Manager(AsyncKernelManager):
        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            started.append(self)
            await super().start_kernel(**options, env=os.environ | {WHOLE_RUN: str(executed)})

    # In the main thread, the notebook client would answer Ctrl-C itself, with a traceback.
    with TemporaryDirectory() as private, ThreadPoolExecutor(1) as thread:
        # Over TCP, other users of the machine could listen to the notebook's output.
        sockets = {"transport": "ipc", "ip": f"{private}/kernel"} if os.name == "posix" else {}
        running = thread.submit(
            papermill.execute_notebook,
            notebook,
            executed,
            dict(parameters),
            kernel_name="python3",
            cwd=project_root(),
            progress_bar=False,
            stderr_file=sys.stderr,
            request_save_on_cell_execute=False,
            kernel_manager_class=Manager,
            extra_arguments=["--log-level=CRITICAL", f"--IPKernelApp.code_to_run={NOTE_READS}"],
            shutdown_kernel="immediate",
            config=Config({"KernelManager": sockets}),
        )
        try:
            running.result()
        except KeyboardInterrupt:
            while not wait([running], timeout=0.1).done:
                for manager in started:
                    _kill(manager)
            raise


def _kill(manager: AsyncKernelManager) -> None:
    """The kernel and its workers."""
    with suppress(psutil.NoSuchProcess):
        if pid := getattr(manager.provisioner, "pid", None):
            for process in [*psutil.Process(pid).children(recursive=True), psutil.Process(pid)]:
                process.kill()

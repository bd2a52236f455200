"""Run independent tasks on this machine's cores or on a Dask cluster, with one progress bar."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

import joblib
import psutil
from threadpoolctl import ThreadpoolController, threadpool_limits
from tqdm import tqdm

from .errors import InputError, whole_number

Jobs = int | str | None  # a number of cores, a Dask scheduler's address, or None for every core

_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_current = threading.local()


def available_memory() -> int:
    """Bytes that may still be used, container limits included."""
    limits = [Path(name).read_text().strip() for name in _MEMORY_LIMITS if Path(name).exists()]
    used = psutil.Process().memory_info().rss
    return min(
        [psutil.virtual_memory().available, *(int(limit) - used for limit in limits if limit.isdigit())]
    )


def worker_count(jobs: Jobs, task_bytes: int = 0) -> int:
    if isinstance(jobs, int):
        return whole_number("jobs", jobs, 1)
    return max(1, min(joblib.cpu_count(), available_memory() // max(task_bytes, 1)))


def progress(description: str, total: float, hidden: bool = False) -> tqdm:
    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    options = {"disable": True} if hidden else {}  # otherwise TQDM_DISABLE decides
    return tqdm(
        desc=description, total=total, delay=1, mininterval=0.5, leave=False, bar_format=layout, **options
    )


def steps(description: str, count: int) -> Iterator[int]:
    """``range(count)`` with progress. Inside a task it moves that task's bar, and can be cancelled."""
    report = getattr(_current, "report", None)
    with progress(description, count, hidden=report is not None) as bar:
        for step in range(count):
            yield step
            bar.update()
            if report:
                report(1 / count)


def run_tasks(
    function: Callable[[Any, Any], Any],
    shared: Any,
    tasks: Sequence[Any],
    *,
    jobs: Jobs,
    description: str,
    task_bytes: int = 0,
    holds_gil: bool = False,
) -> Iterator[tuple[int, Any]]:
    """Yield ``(index, function(shared, task))`` as tasks finish.

    Local tasks run in threads, so that nothing is copied or imported twice, unless they hold the GIL.
    """
    if not tasks:
        return
    cancelled, libraries = threading.Event(), ThreadpoolController()

    def run(index: int) -> tuple[int, Any]:
        left = 1.0

        def report(share: float) -> None:
            nonlocal left
            if cancelled.is_set():
                raise CancelledError
            step = min(share, left)
            left -= step
            bar.update(step * 0.999999)  # rounding must not carry the bar past its total

        outer, _current.report = getattr(_current, "report", None), report
        try:
            with libraries.limit(limits=1):  # MKL and OpenMP keep a limit for each thread
                result = function(shared, tasks[index])
            report(left)
        finally:
            _current.report = outer
        return index, result

    workers = min(worker_count(jobs, task_bytes), len(tasks))
    with progress(description, len(tasks)) as bar, libraries.limit(limits=1):
        if isinstance(jobs, str) or (holds_gil and workers > 1):
            elsewhere = _run_on_cluster if isinstance(jobs, str) else _run_in_processes
            for finished in elsewhere(function, shared, tasks, jobs if isinstance(jobs, str) else workers):
                bar.update()
                yield finished
            return
        pool = joblib.Parallel(workers, backend="threading", return_as="generator_unordered")
        try:
            yield from pool(joblib.delayed(run)(index) for index in range(len(tasks)))
        finally:
            cancelled.set()


def _run_alone(function: Callable[[Any, Any], Any], shared: Any, index: int, task: Any) -> tuple[int, Any]:
    threadpool_limits(1)  # as in a thread, so that sums are taken in the same order
    _current.report = lambda share: None
    return index, function(shared, task)


def _run_in_processes(
    function: Callable[[Any, Any], Any], shared: Any, tasks: Sequence[Any], workers: Any
) -> Iterator[tuple[int, Any]]:
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        pool = joblib.Parallel(workers, return_as="generator_unordered", max_nbytes=None, batch_size=1)
        yield from pool(
            joblib.delayed(_run_alone)(function, shared, *numbered) for numbered in enumerate(tasks)
        )


def _run_on_cluster(
    function: Callable[[Any, Any], Any], shared: Any, tasks: Sequence[Any], address: Any
) -> Iterator[tuple[int, Any]]:
    try:
        import dask
        from distributed import Client, as_completed

        client = Client(address, set_as_default=False, timeout=10)
    except ImportError:
        raise InputError("A scheduler address needs Dask: pip install distributed.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"jobs: no Dask scheduler answers at {address} ({error}).") from None
    with client:
        # As a task's result, it reaches each worker once and, unlike scattered data, survives a lost one.
        held = client.compute(dask.delayed(lambda: shared, pure=False)())
        futures = (
            client.submit(_run_alone, function, held, *numbered, pure=False) for numbered in enumerate(tasks)
        )
        for future in as_completed(futures, loop=client.loop):
            yield future.result()

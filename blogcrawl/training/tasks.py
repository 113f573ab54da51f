"""Runs the tasks of each stage of training in worker processes, and shows their progress."""

import os
import warnings
from collections.abc import Callable, Iterable, Sized
from dataclasses import dataclass
from typing import Any

from joblib import Parallel, cpu_count, delayed
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from threadpoolctl import threadpool_limits

WORKER_MEMORY_BYTES = 3 << 30  # Enough to fit the region model to the corpora of the shipped models.


@dataclass(frozen=True)
class TaskRunner:
    """A `process_count` of 1 runs tasks in this process. None uses each core that memory allows."""

    process_count: int | None = None

    def run[T](self, stage: str, function: Callable[..., T], arguments: Iterable[tuple[Any, ...]]) -> list[T]:
        """Return `function(*each)` for each of `arguments`, in order. Progress goes to standard error."""
        # Joblib mistakes a worker's examples for a memory leak and restarts it, which loses no task.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        process_count = self.process_count or _compute_process_count()
        parallel = Parallel(process_count, return_as="generator", batch_size=1, max_nbytes=None)
        console = Console(stderr=True, markup=False, highlight=False)
        if not console.is_terminal:
            console.print(f"{stage}...")
        columns = (stage, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
            results = parallel(delayed(_run_task)(function, each) for each in arguments)
            return list(progress.track(results, len(arguments) if isinstance(arguments, Sized) else None))


def _run_task[T](function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    with threadpool_limits(1):  # Floating-point sums are then independent of the number of cores.
        return function(*arguments)


def _compute_process_count() -> int:
    if not hasattr(os, "sysconf"):
        return int(cpu_count())
    memory_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(int(cpu_count()), memory_bytes // WORKER_MEMORY_BYTES))

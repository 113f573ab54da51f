"""Executors for extraction tasks: inline, a pool of processes, or a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from importlib import import_module
from typing import override

# The matrices are small, so further threads would only busy-wait.
SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
PARENT_POLL_SECONDS = 0.5
CONNECT_TIMEOUT_SECONDS = 10


class ClusterError(Exception):
    """A Dask cluster is unavailable, or failed during a job."""


class InlineExecutor(Executor):
    """Runs each task in the caller's thread, and returns a future that is already done."""

    @override
    def submit[**P, T](self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future = Future[T]()
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


@contextmanager
def open_local_executor(worker_count: int) -> Iterator[Executor]:
    """Yield a pool of `worker_count` processes, or an inline executor if `worker_count` is 0.

    Workers ignore SIGINT, and exit when this process does, even if it is killed.
    """
    if not worker_count:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1):
            yield InlineExecutor()
        return
    # Unlike the standard pool, loky's does not run the caller's main module again.
    from joblib.externals.loky import ProcessPoolExecutor

    # loky replaces a worker whose memory has grown, which loses no task.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    pool = ProcessPoolExecutor(
        worker_count, initializer=_initialize_worker, initargs=[os.getpid()], env=SINGLE_THREAD_ENVIRONMENT
    )
    try:
        pool.submit(int)  # Starts the workers, so that their imports overlap with the caller's start.
        yield pool
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    pool.shutdown()


@contextmanager
def open_dask_executor(scheduler_address: str) -> Iterator[Executor]:
    """Yield an executor on a Dask cluster, which reruns the tasks of a worker that dies."""
    from concurrent.futures import CancelledError

    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise ClusterError("--dask requires Dask. Install it with: pip install 'dask[distributed]'") from None
    try:
        client = Client(scheduler_address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(f"Cannot connect to a Dask scheduler at {scheduler_address}: {error}") from None
    with client:
        try:
            yield client.get_executor(pure=False)
        except (KilledWorker, CancelledError, ImportError) as error:
            raise ClusterError(f"The Dask cluster failed: {error!r}") from None


def _initialize_worker(parent_pid: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches workers too, but the parent handles it.
    if os.name == "posix":
        threading.Thread(target=_exit_with_parent, args=[parent_pid], daemon=True).start()
    import_module("blogcrawl.processing.blog")


def _exit_with_parent(parent_pid: int) -> None:
    while os.getppid() == parent_pid:
        time.sleep(PARENT_POLL_SECONDS)
    os._exit(1)

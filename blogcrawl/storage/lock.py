"""The lock that gives a state one writer at a time."""

from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from blogcrawl.storage.database import StorageError


class StateLockedError(StorageError):
    """Another process holds the state's lock."""


def lock_state(state_path: Path) -> BaseFileLock:
    """Acquire the lock of `state_path` without waiting. It is also released when the process ends."""
    state_path = state_path.resolve()
    lock = FileLock(state_path.with_name(state_path.name + ".lock"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise StateLockedError(f"Another crawl is already running with the state {state_path}.") from None
    except OSError as error:
        raise StorageError(f"Cannot write the state {state_path}: {error.strerror}.") from None
    return lock

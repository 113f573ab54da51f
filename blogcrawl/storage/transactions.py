"""Lets concurrent tasks share one SQLite transaction, which is committed only when none of them is active."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

# A commit writes the evidence of every blog that has changed. One that takes more CPU time than this
# lengthens the next interval in proportion, up to a limit.
COMMIT_BUDGET_SECONDS = 0.005
MAX_INTERVAL_FACTOR = 10


class GroupCommit:
    """When a commit is due, new transactions wait until the active ones have ended and it has been made."""

    def __init__(self, commit: Callable[[], None], interval: float) -> None:
        """`interval` is the minimum time between commits, in seconds."""
        self.active_count = 0
        self._commit = commit
        self._interval = interval
        self._next_commit_time = time.monotonic() + interval
        self._is_draining = False
        self._drained = asyncio.Event()
        self._accepting = asyncio.Event()
        self._accepting.set()

    @asynccontextmanager
    async def join(self) -> AsyncIterator[None]:
        """Run the block as one transaction of the group. Transactions must not be nested."""
        while not self._accepting.is_set():
            await self._accepting.wait()
        self.active_count += 1
        try:
            yield
            if time.monotonic() >= self._next_commit_time:
                self._accepting.clear()
            if self.active_count == 1 and not self._accepting.is_set() and not self._is_draining:
                self._commit_and_schedule()
                self._accepting.set()
        finally:
            self.active_count -= 1
            if self._is_draining and not self.active_count:
                self._drained.set()

    async def drain(self) -> None:
        """Wait for the active transactions to end, and let no other start."""
        self._is_draining = True
        self._accepting.clear()
        if self.active_count:
            await self._drained.wait()

    def _commit_and_schedule(self) -> None:
        start_time = time.thread_time()
        self._commit()
        factor = min(max((time.thread_time() - start_time) / COMMIT_BUDGET_SECONDS, 1), MAX_INTERVAL_FACTOR)
        self._next_commit_time = time.monotonic() + factor * self._interval

"""Per-host caches, whose size is bounded however many hosts a crawl visits."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic

from cachetools import LRUCache

HOST_CACHE_SIZE = 3_000  # Several hosts for each blog that is being crawled.
FILE_TTL = 24 * 3600  # seconds (RFC 9309, section 2.4)
FAILURE_TTL = 300


class SiteFileCache[Value]:
    """Caches a site-wide file, such as robots.txt, by URL. Concurrent callers share one download."""

    def __init__(self, fetch: Callable[[str], Awaitable[tuple[Value, float]]]) -> None:
        """`fetch` returns the value for a URL, and the number of seconds for which it is valid."""
        self._fetch = fetch
        self._tasks: LRUCache[str, asyncio.Task[tuple[Value, float]]] = LRUCache(HOST_CACHE_SIZE)

    async def get(self, url: str) -> Value:
        """Return the value for `url`, which is fetched if it is absent or has expired."""
        task = self._tasks.get(url)
        if task is None or (task.done() and task.result()[1] < monotonic()):
            task = self._tasks[url] = asyncio.create_task(self._fetch_with_expiry_time(url))
        return (task.result() if task.done() else await asyncio.shield(task))[0]

    async def _fetch_with_expiry_time(self, url: str) -> tuple[Value, float]:
        value, ttl = await self._fetch(url)
        return value, monotonic() + ttl

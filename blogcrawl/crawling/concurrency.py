"""Crawls many blogs at once, in bounded memory, without letting one host occupy every worker."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Iterable

from blogcrawl.sources.seeds import Seed
from blogcrawl.urls import compute_host_key

MIN_BLOGS_PER_HOST = 4


async def crawl_concurrently(
    seeds: Iterable[Seed], crawl_blog: Callable[[Seed], Awaitable[None]], *, max_open: int, max_per_host: int
) -> None:
    """Await `crawl_blog` for each seed, with at most `max_open` calls in progress."""
    queues: dict[str, deque[Seed]] = defaultdict(deque)
    for seed in seeds:
        queues[compute_host_key(seed.url)].append(seed)
    # A worker takes a slot and empties its host's queue. A host with many blogs has several slots.
    slot_count = max(max_per_host, MIN_BLOGS_PER_HOST)
    slots = deque(queue for queue in queues.values() for _ in range(min(slot_count, len(queue))))

    async def run_worker() -> None:
        while slots:
            queue = slots.popleft()
            while queue:
                await crawl_blog(queue.popleft())

    async with asyncio.TaskGroup() as group:
        for _ in range(min(max_open, len(slots))):
            group.create_task(run_worker())

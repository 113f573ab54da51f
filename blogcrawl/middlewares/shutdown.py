"""Makes a crawl stop promptly. By default, Scrapy waits for every download in progress."""

import asyncio
from typing import Self

from scrapy import Request, signals
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler

from blogcrawl._compat import cancel_downloads
from blogcrawl.middlewares.failures import INTERRUPTED, RequestError

POLL_INTERVAL = 0.25  # seconds. Scrapy sends no signal when the spider starts to close.


class ShutdownMiddleware:
    """Cancels the downloads when the spider starts to close, and reports them as interrupted."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._task: asyncio.Task[None] | None = None
        crawler.signals.connect(self.spider_opened, signals.spider_opened)
        crawler.signals.connect(self.spider_closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def spider_opened(self) -> None:
        self._task = asyncio.create_task(self._cancel_downloads_when_closing())

    def spider_closed(self) -> None:
        if self._task:
            self._task.cancel()

    def process_exception(self, request: Request, exception: Exception) -> None:
        # Scrapy raises the same exception for a cancelled download and for one that is too large.
        raise_if_closing(self._crawler)

    async def _cancel_downloads_when_closing(self) -> None:
        while not is_closing(self._crawler):
            await asyncio.sleep(POLL_INTERVAL)
        await cancel_downloads(self._crawler)


def is_closing(crawler: Crawler) -> bool:
    """Return whether the spider has started to close."""
    return crawler.engine.state in (EngineState.SPIDER_CLOSING, EngineState.STOPPING, EngineState.STOPPED)


def raise_if_closing(crawler: Crawler) -> None:
    """Raise RequestError with the reason INTERRUPTED if the spider has started to close."""
    if is_closing(crawler):
        raise RequestError(*INTERRUPTED)


async def sleep_briefly(crawler: Crawler, max_seconds: float) -> None:
    """Sleep for one iteration of a wait loop. Raises RequestError if the spider is closing."""
    raise_if_closing(crawler)
    await asyncio.sleep(min(max_seconds, POLL_INTERVAL))

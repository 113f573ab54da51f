"""Sends items through the item pipelines, and reads the result from Scrapy's signals."""

import sqlite3
from enum import Enum, auto

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from blogcrawl._compat import process_item
from blogcrawl.items import PageItem, PostItem
from blogcrawl.storage.database import StorageError


class ItemResult(Enum):
    """The signal with which an item left the pipelines."""

    SCRAPED = auto()
    DROPPED = auto()
    ERROR = auto()


class Publisher:
    """Identifies the signals about an item by its response, because a pipeline may replace the item."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self._results: dict[Response | None, tuple[ItemResult, BaseException | None]] = {}
        crawler.signals.connect(self._record_scraped, signals.item_scraped)
        crawler.signals.connect(self._record_dropped, signals.item_dropped)
        crawler.signals.connect(self._record_error, signals.item_error)

    async def submit(self, item: PageItem | PostItem, url: str) -> ItemResult:
        """Return when `item` has left the pipelines. Raise an error that our pipelines had with the state."""
        response = Response(url)
        await process_item(self.crawler, item, response)
        result, error = self._results.pop(response)
        is_in_own_pipeline = isinstance(item, PageItem) and not item.disposition
        if is_in_own_pipeline and isinstance(error, sqlite3.Error | StorageError):
            raise error
        return result

    def _record_scraped(self, response: Response | None) -> None:
        self._results[response] = ItemResult.SCRAPED, None

    def _record_dropped(self, response: Response | None) -> None:
        self._results[response] = ItemResult.DROPPED, None

    def _record_error(self, response: Response | None, failure: Failure) -> None:
        self._results[response] = ItemResult.ERROR, failure.value

"""The base class and the shared resources of the item pipelines."""

import asyncio
from collections.abc import Callable, Container
from concurrent.futures import Executor
from sqlite3 import Connection
from typing import Any, NoReturn, Protocol, Self, cast

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from blogcrawl.items import INTERIM_DISPOSITIONS, Disposition, PageItem
from blogcrawl.spider_arguments import Arguments


class PipelineResources(Protocol):
    """The resources for a PageItem. The `blogs` spider has them as its attribute `context`."""

    @property
    def arguments(self) -> Arguments:
        """The spider's `-a` arguments."""

    @property
    def database(self) -> Connection:
        """The open state."""

    @property
    def executor(self) -> Executor:
        """The executor that extracts pages."""

    @property
    def excluded_post_ids(self) -> Container[str]:
        """The IDs of the posts that `blogcrawl remove` has excluded."""


async def run_task[*Ts, T](executor: Executor, function: Callable[[*Ts], T], *arguments: *Ts) -> T:
    """Return `function(*arguments)`, computed by `executor`. An inline executor does not suspend."""
    future = executor.submit(function, *arguments)
    return future.result() if future.done() else await asyncio.wrap_future(future)


class BasePipeline:
    """Access to the resources, and the counting of dropped items."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def resources(self) -> PipelineResources:
        """The `context` of the running spider."""
        return cast("Any", self.crawler.spider).context

    def _drop_page(self, item: PageItem, disposition: Disposition) -> NoReturn:
        item.disposition = disposition
        if disposition in INTERIM_DISPOSITIONS:
            raise DropItem(disposition, log_level="DEBUG")
        rejection = item.decision.rejection if item.decision and disposition == Disposition.REJECTED else None
        self._count_and_drop(rejection or disposition)

    def _count_and_drop(self, reason: str) -> NoReturn:
        self.crawler.stats.inc_value(f"blogcrawl/dropped/{reason}")
        raise DropItem(reason, log_level="DEBUG")

"""Every use of a private or undocumented Scrapy API. tests/test_compat.py checks each of them."""

from collections.abc import Set
from typing import Any, NamedTuple

from scrapy import Request
from scrapy.commands import BaseRunSpiderCommand, ScrapyCommand
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import apply_uri_params
from scrapy.http import Response
from scrapy.utils.conf import feed_complete_default_values_from_settings as complete_feed_options

__all__ = ["apply_uri_params", "complete_feed_options"]


class DownloadSlotState(NamedTuple):
    concurrency: int
    next_start_time: float  # On the clock of time.monotonic().
    has_queued_requests: bool


async def process_item(crawler: Crawler, item: Any, response: Response | None = None) -> None:
    """Send `item` through the item pipelines.

    Returns after the handlers of `item_scraped`, `item_dropped` or `item_error` have run.
    """
    await crawler.engine.scraper.start_itemproc_async(item, response=response)


def wake_engine(crawler: Crawler) -> None:
    """Make the engine poll the scheduler now. An idle engine polls it only every 5 seconds."""
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()


def get_active_requests(crawler: Crawler) -> Set[Request]:
    """Return the requests that are in the downloader or in its middlewares."""
    return crawler.engine.downloader.active


def get_download_slot_state(crawler: Crawler, request: Request) -> DownloadSlotState | None:
    """Return the state of the downloader slot of `request`, or None if the slot does not exist yet."""
    downloader = crawler.engine.downloader
    if (slot := downloader.slots.get(downloader.get_slot_key(request))) is None:
        return None
    next_start_time = slot.lastseen + slot.delay * (1 - slot.jitter)
    return DownloadSlotState(slot.concurrency, next_start_time, bool(slot.queue))


async def cancel_downloads(crawler: Crawler) -> None:
    """Cancel all queued and running downloads, and reject later ones."""
    await crawler.engine.downloader.stop()


def create_crawler(command: BaseRunSpiderCommand, spider_name: str) -> Crawler:
    """Create the crawler as Scrapy's own `crawl` command does."""
    return command._create_crawler(spider_name)


def get_spider_names(command: ScrapyCommand) -> list[str]:
    """Return the sorted names of the project's spiders."""
    return command._spider_names()

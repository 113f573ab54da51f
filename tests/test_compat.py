"""Each private Scrapy API in blogcrawl/_compat.py still behaves as we assume."""

import asyncio
import time

import pytest
from mock_server import OK, provide_servers
from scrapy import Request, Spider, signals
from scrapy.commands.crawl import Command
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.exceptions import DownloadCancelledError, DropItem
from scrapy.settings import Settings
from scrapy.utils.defer import deferred_f_from_coro_f

from blogcrawl import _compat

BASE_SETTINGS = {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}


@pytest.fixture
def serve(monkeypatch):
    yield from provide_servers(monkeypatch)


class DroppingPipeline:
    async def process_item(self, item):
        await asyncio.sleep(0)
        if item["drop"]:
            raise DropItem("dropped")
        return item


async def run_in_crawl(function, **settings):
    """Return the result of `function(crawler)`, which is called while the engine runs."""
    results = []

    class CallingSpider(Spider):
        name = "calling"

        async def start(self):
            results.append(await function(self.crawler))
            return
            yield

    await AsyncCrawlerRunner(BASE_SETTINGS | settings).crawl(CallingSpider)
    [result] = results
    return result


def record_signal(crawler, signal, events):
    crawler.signals.connect(lambda: events.append(signal), signal, weak=False)


@deferred_f_from_coro_f
async def test_process_item_returns_after_the_item_signal():
    async def process_items(crawler):
        events = []
        for signal, drop in ((signals.item_scraped, False), (signals.item_dropped, True)):
            record_signal(crawler, signal, events)
            await _compat.process_item(crawler, {"drop": drop})
        return list(events)

    events = await run_in_crawl(process_items, ITEM_PIPELINES={DroppingPipeline: 1})
    assert events == [signals.item_scraped, signals.item_dropped]


@deferred_f_from_coro_f
async def test_wake_engine_polls_the_scheduler():
    async def count_polls(crawler):
        await asyncio.sleep(0.05)
        record_signal(crawler, signals.scheduler_empty, events := [])
        for _ in range(3):
            _compat.wake_engine(crawler)
            await asyncio.sleep(0.05)
        return len(events)

    assert await run_in_crawl(count_polls) >= 3


@deferred_f_from_coro_f
async def test_queued_download_is_visible_and_can_be_cancelled(serve):
    server = serve({"*": OK})

    async def inspect_downloader(crawler):
        request = Request(server.url)
        assert _compat.get_download_slot_state(crawler, request) is None
        await crawler.engine.download_async(request.copy())
        download = asyncio.create_task(crawler.engine.download_async(request))
        while not (slot := _compat.get_download_slot_state(crawler, request)).has_queued_requests:
            await asyncio.sleep(0.01)
        assert request in _compat.get_active_requests(crawler)
        await _compat.cancel_downloads(crawler)
        with pytest.raises(DownloadCancelledError):
            await download
        return slot

    settings = {"DOWNLOAD_DELAY": 1000, "DOWNLOAD_DELAY_JITTER": 0, "CONCURRENT_REQUESTS_PER_DOMAIN": 3}
    slot = await run_in_crawl(inspect_downloader, **settings)
    assert slot.concurrency == 3
    assert 900 < slot.next_start_time - time.monotonic() <= 1000


def test_command_lists_and_creates_spiders():
    command = Command()
    command.settings = Settings({"SPIDER_MODULES": ["blogcrawl.spiders"]})
    command.crawler_process = AsyncCrawlerRunner(command.settings)
    assert _compat.get_spider_names(command) == ["blogs"]
    assert _compat.create_crawler(command, "blogs").spidercls.name == "blogs"


def test_feed_uri_and_options_are_completed():
    assert _compat.apply_uri_params("50%-%(name)s.csv", {"name": "a"}) == "50%-a.csv"
    options = _compat.complete_feed_options(
        {"mode": "append"}, Settings({"FEED_EXPORT_FIELDS": "id"}), "a.csv"
    )
    assert (options["format"], options["fields"], options["item_export_kwargs"]) == ("csv", ["id"], {})

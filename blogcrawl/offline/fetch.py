"""Fetches given URLs without a crawl, through the same middlewares."""

import signal
from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import HtmlResponse, Response
from scrapy.settings import Settings

from blogcrawl.middlewares.failures import INTERRUPTED, DownloadFailure, FailureReason, classify_exception
from blogcrawl.middlewares.headers import convert_headers
from blogcrawl.middlewares.optouts import get_site_opt_outs
from blogcrawl.middlewares.settings import SETTINGS
from blogcrawl.processing.document import Document
from blogcrawl.sources.seeds import Seed, SeedList
from blogcrawl.timestamps import format_timestamp

type FetchResults = dict[str, Document | DownloadFailure]

# After these failures over HTTPS, a URL that was given without a scheme is tried over HTTP.
_HTTP_FALLBACK_REASONS = (
    FailureReason.CONNECTION,
    FailureReason.TIMEOUT,
    FailureReason.TLS,
    FailureReason.PROXY,
)


def fetch_documents(seeds: list[Seed], settings: Settings) -> FetchResults:
    """Return the HTML page at each seed's URL, or why there is none, keyed by that URL.

    It runs Twisted's reactor, so a process can call it only once. Raises KeyboardInterrupt after a signal.
    """
    results: FetchResults = dict.fromkeys((seed.url for seed in seeds), INTERRUPTED)
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    process = AsyncCrawlerProcess(settings)
    process.crawl(PagesSpider, seed_list=SeedList(seeds, []), results=results)
    process.start()
    for number, handler in handlers.items():
        signal.signal(number, handler)
    if INTERRUPTED in results.values():
        raise KeyboardInterrupt
    return results


class PagesSpider(Spider):
    """Stores the result for each of `seed_list.seeds` in `results`."""

    name = "pages"
    custom_settings = SETTINGS
    seed_list: SeedList
    results: FetchResults

    async def start(self) -> AsyncIterator[Request]:
        for seed in self.seed_list.seeds:
            yield self._build_request(seed.url, seed, can_fall_back=seed.is_scheme_guessed)

    def _build_request(self, url: str, seed: Seed, *, can_fall_back: bool) -> Request:
        meta = {"seed": seed, "can_fall_back": can_fall_back}
        return Request(url, self._store_document, errback=self._store_failure, meta=meta, dont_filter=True)

    async def _store_document(self, response: Response) -> None:
        result: Document | DownloadFailure = DownloadFailure(FailureReason.MEDIA_TYPE, "not an HTML page")
        if isinstance(response, HtmlResponse):
            opt_outs = await get_site_opt_outs(self.crawler, response.url)
            headers = convert_headers(response.headers)
            result = Document(
                response.url, format_timestamp(), response.body, headers, site_opt_outs=opt_outs
            )
        self.results[response.meta["seed"].url] = result

    def _store_failure(self, twisted_failure: Any) -> Iterator[Request]:
        meta = twisted_failure.request.meta
        seed, failure = meta["seed"], classify_exception(twisted_failure.value)
        self.results[seed.url] = failure
        if meta["can_fall_back"] and failure.reason in _HTTP_FALLBACK_REASONS:
            yield self._build_request(seed.url.replace("https", "http", 1), seed, can_fall_back=False)

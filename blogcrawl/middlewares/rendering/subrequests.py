"""Makes a rendered page's requests through Scrapy, so that every downloader middleware applies to them."""

import asyncio
from collections import Counter
from contextlib import suppress
from urllib.parse import urlsplit

from cachetools import LRUCache
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page, Route
from playwright.async_api import Request as BrowserRequest
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from blogcrawl.middlewares.failures import FailureReason, RequestError, classify_exception
from blogcrawl.middlewares.headers import convert_headers
from blogcrawl.middlewares.network import INITIATOR_KEY
from blogcrawl.middlewares.robotstxt import build_site_url

MAX_REQUESTS_PER_PAGE = 200
MAX_REQUESTS_PER_PATH = 10  # A page that polls a URL would never be complete.
_DOWNLOADED_TYPES = ("script", "xhr", "fetch")
_DOWNLOADED_METHODS = ("GET", "HEAD", "POST")
_OMITTED_REQUEST_HEADERS = ("user-agent", "accept-encoding", "accept-language", "referer", "cookie", "sec-")
_OMITTED_RESPONSE_HEADERS = ("content-length", "transfer-encoding", "set-cookie", "refresh")

type ResponseCache = LRUCache[tuple[str, str], Response]  # By the page's origin and the URL.


class SubrequestRouter:
    """Handles the requests of one browser page. Images, media, fonts and frames are never downloaded."""

    def __init__(self, crawler: Crawler, page_response: Response, cache: ResponseCache) -> None:
        self.pending_count = 0
        self.error: RequestError | None = None  # Set if the page may be incomplete until a later attempt.
        self._crawler = crawler
        self._page_response = page_response
        self._origin = build_site_url(page_response.url, "/")
        self._cache = cache
        self._page: Page | None = None
        self._has_navigated = False
        self.request_counts: Counter[str] = Counter()
        self._download_lock = asyncio.Lock()  # Retry-After cannot delay requests that are already queued.

    async def attach(self, page: Page, _request: Request) -> None:
        """Route all requests of `page`. This is the `playwright_page_init_callback`."""
        self._page, self._has_navigated = page, False
        page.on("popup", _close_popup)
        await page.route("**", self._handle_route)

    async def close_page(self) -> None:
        """Close the browser page, if it is still open."""
        page, self._page = self._page, None
        if page:
            await page.close()

    async def _handle_route(self, route: Route, request: BrowserRequest) -> None:
        with suppress(PlaywrightError):  # The page can be closed at any time.
            if request.is_navigation_request() and not self._has_navigated:
                self._has_navigated = True
                await _fulfill_route(route, self._page_response)
            elif request.is_navigation_request():
                await route.fulfill(status=204)  # The frame keeps its document.
            elif request.resource_type == "stylesheet":
                await route.fulfill(content_type="text/css", body="")  # Bundlers stop if a preload fails.
            elif response := await self._get_response(request):
                await _fulfill_route(route, response)
            else:
                await route.abort()

    async def _get_response(self, request: BrowserRequest) -> Response | None:
        if request.resource_type not in _DOWNLOADED_TYPES or request.method not in _DOWNLOADED_METHODS:
            return None
        cache_key = self._origin, request.url
        path = request.url.partition("?")[0]
        if (
            self.request_counts[path] >= MAX_REQUESTS_PER_PATH
            or self.request_counts.total() >= MAX_REQUESTS_PER_PAGE
        ):
            return None
        self.request_counts[path] += 1
        if request.method == "GET" and (cached_response := self._cache.get(cache_key)):
            return cached_response
        self.pending_count += 1
        try:
            async with self._download_lock:
                response = await self._download(request) if self._page else None
        finally:
            self.pending_count -= 1
        if response and request.method == "GET" and response.status in (200, 404):
            with suppress(ValueError):  # It is larger than the cache.
                self._cache[cache_key] = Response(
                    response.url, response.status, response.headers, response.body
                )
        return response

    async def _download(self, request: BrowserRequest) -> Response | None:
        headers = {
            name: value
            for name, value in request.headers.items()
            if not name.startswith(_OMITTED_REQUEST_HEADERS)
        }
        meta = {INITIATOR_KEY: self._origin}
        try:
            scrapy_request = Request(
                request.url, NO_CALLBACK, request.method, headers, request.post_data_buffer, meta=meta
            )
            response = await self._crawler.engine.download_async(scrapy_request)
        except Exception as error:
            if not (failure := classify_exception(error)).reason.is_permanent:
                self._record_failure(request.url, failure.message)
            return None
        if response.status >= 500 or response.status == 429:
            self._record_failure(request.url, f"HTTP {response.status}")
        return response

    def _record_failure(self, url: str, message: str) -> None:
        """Record a failure on the page's own host. Old pages often use third-party services that are gone."""
        if urlsplit(url).hostname == urlsplit(self._origin).hostname:
            self.error = RequestError(
                FailureReason.RENDERING, f"a script or its data failed to load: {message}"
            )


async def _fulfill_route(route: Route, response: Response) -> None:
    headers = convert_headers(response.headers)
    headers = {name: value for name, value in headers.items() if name not in _OMITTED_RESPONSE_HEADERS}
    await route.fulfill(status=response.status, headers=headers, body=response.body)


async def _close_popup(popup: Page) -> None:
    with suppress(PlaywrightError):
        await popup.close()

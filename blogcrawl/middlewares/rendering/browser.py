"""Opens a page in Chromium, through scrapy-playwright, and waits until its content is complete."""

import asyncio
import logging
from contextlib import suppress

from cachetools import LRUCache
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.page import PageMethod

from blogcrawl.middlewares.failures import FailureReason, RequestError
from blogcrawl.middlewares.rendering.subrequests import ResponseCache, SubrequestRouter
from blogcrawl.middlewares.shutdown import raise_if_closing, sleep_briefly

MAX_OPEN_PAGES = 4
CACHE_SIZE = 32 * 2**20  # bytes
POLL_INTERVAL = 0.1  # seconds
STABLE_POLL_COUNT = 5  # The page is complete when this many consecutive polls see no change.
MAX_POLL_COUNT = 100  # An animated page is never stable. Polls during a subrequest do not count.
_GET_PAGE_STATE = "[document.readyState, document.documentElement?.textContent.length]"
# Extraction takes an href that starts with "#" for a link within the page. With hash routes, "#/post" is
# another page, and "#/post?id=heading" on that page is a link within it.
_REWRITE_ROUTE_LINKS = """() => {
    const route = location.hash.split("?")[0];
    for (const link of document.querySelectorAll('a[href^="#/"], a[href^="#!/"]')) {
        const [linkRoute, query] = link.getAttribute("href").split("?");
        const id = new URLSearchParams(query).get("id");
        const isWithinPage = linkRoute === route && id && document.getElementById(id);
        link.setAttribute("href", isWithinPage ? `#${id}` : link.href);
    }
}"""

logger = logging.getLogger(__name__)


class Browser:
    """Chromium starts at the first call of `render_page`.

    scrapy-playwright's handler is called directly. As a download handler, it would hold the host's downloader
    slot, which the page's subrequests need.
    """

    def __init__(self, crawler: Crawler) -> None:
        if crawler.settings["LOG_LEVEL"] not in ("DEBUG", logging.DEBUG):
            logging.getLogger("scrapy-playwright").setLevel(logging.WARNING)
        self._crawler = crawler
        self._handler = ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
        self._cache: ResponseCache = LRUCache(
            CACHE_SIZE, getsizeof=lambda response: len(response.body) + 1024
        )
        self._page_slots = asyncio.Semaphore(MAX_OPEN_PAGES)
        self._script_timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._has_logged_error = False

    async def render_page(self, url: str, response: Response) -> str:
        """Return the HTML of `response`, opened at `url`, after its scripts have run. Raises RequestError."""
        router = SubrequestRouter(self._crawler, response, self._cache)
        meta = {
            "playwright": True,
            "playwright_include_page": True,
            "playwright_context_kwargs": {"service_workers": "block", "accept_downloads": False},
            "playwright_page_init_callback": router.attach,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
        }
        async with self._page_slots:
            raise_if_closing(self._crawler)
            try:
                async with asyncio.timeout(self._script_timeout) as timeout:
                    wait = PageMethod(self._wait_until_stable, router, timeout)
                    methods = [wait, PageMethod("evaluate", _REWRITE_ROUTE_LINKS)]
                    request = Request(url, meta=meta | {"playwright_page_methods": methods})
                    return (await self._handler.download_request(request)).text
            except TimeoutError:
                raise RequestError(FailureReason.RENDERING, "rendering timed out") from None
            except PlaywrightError as error:
                # A signal to the process group can end Chromium before the crawl has handled it.
                await asyncio.sleep(POLL_INTERVAL)
                raise_if_closing(self._crawler)
                logger.log(
                    logging.DEBUG if self._has_logged_error else logging.WARNING, "Chromium failed: %s", error
                )
                self._has_logged_error = True
                raise RequestError(FailureReason.RENDERING, "the browser failed") from None
            finally:
                with suppress(PlaywrightError):
                    await router.close_page()

    async def close(self) -> None:
        """Stop the browser."""
        with suppress(Exception):  # Ctrl-C also ends Playwright's driver, which then raises a bare Exception.
            await self._handler.close()

    async def _wait_until_stable(
        self, page: Page, router: SubrequestRouter, timeout: asyncio.Timeout
    ) -> None:
        previous_state, stable_count, poll_count = None, 0, 0
        while stable_count < STABLE_POLL_COUNT and poll_count < MAX_POLL_COUNT:
            await sleep_briefly(self._crawler, POLL_INTERVAL)
            # The timeout is for scripts that block the page, and not for the host's request delay.
            timeout.reschedule(asyncio.get_running_loop().time() + self._script_timeout)
            evaluation = asyncio.ensure_future(page.evaluate(_GET_PAGE_STATE))
            try:
                while not (await asyncio.wait([evaluation], timeout=POLL_INTERVAL))[0]:
                    raise_if_closing(self._crawler)
            finally:
                evaluation.cancel()
            if router.error:
                raise router.error
            state = [*evaluation.result(), router.request_counts.total()]
            is_stable = not router.pending_count and state == previous_state and state[0] == "complete"
            previous_state, stable_count = state, stable_count + 1 if is_stable else 0
            poll_count += not router.pending_count

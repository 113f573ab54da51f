"""Obeys robots.txt as RFC 9309 specifies. Scrapy's middleware allows everything after a 5xx or a timeout."""

from typing import Self
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from blogcrawl.middlewares.caches import FAILURE_TTL, FILE_TTL, SiteFileCache
from blogcrawl.middlewares.failures import DownloadFailure, FailureReason, RequestError, classify_exception
from blogcrawl.middlewares.robotsparser import RobotsFile, parse_product_token
from blogcrawl.middlewares.throttle import get_host_delay_middleware
from blogcrawl.sources.values import resolve_http_url


class RobotsTxtMiddleware:
    """Rejects a request that robots.txt disallows, and every request while the file is unreachable."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self.product_token = parse_product_token(
            settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "*"
        )
        self._crawler = crawler
        self._is_enforced = settings.getbool("ROBOTSTXT_OBEY")
        self._files = SiteFileCache(self._fetch_file)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if not request.meta.get("dont_obey_robotstxt") and (failure := await self.check_url(request.url)):
            raise RequestError(*failure)

    async def check_url(self, url: str) -> DownloadFailure | None:
        """Return why `url` must not be fetched, or None if it may be."""
        if not self._is_enforced:
            return None
        file = await self.get_file(url)
        if isinstance(file, DownloadFailure):
            return file
        if not file.is_allowed(url, self.product_token):
            return DownloadFailure(FailureReason.ROBOTS_DISALLOWED, "blocked by robots.txt")
        return None

    async def get_file(self, url: str) -> RobotsFile | DownloadFailure:
        """Return the robots.txt that governs `url`, or why it is unreachable."""
        return await self._files.get(build_site_url(url, "/robots.txt"))

    async def _fetch_file(self, url: str) -> tuple[RobotsFile | DownloadFailure, float]:
        request = Request(url, NO_CALLBACK, meta={"dont_obey_robotstxt": True, "max_retry_times": 1})
        host = get_host_delay_middleware(self._crawler).get_host_state(request)
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception as error:
            failure = classify_exception(error)
            if failure.reason in (FailureReason.TOO_MANY_REDIRECTS, FailureReason.MEDIA_TYPE):
                return RobotsFile(b""), FILE_TTL  # Section 2.3.1.2: the file is unavailable.
            if failure.reason.is_permanent:  # It is not permanent for the URLs that the file governs.
                failure = DownloadFailure(FailureReason.ROBOTS_UNAVAILABLE, f"robots.txt: {failure.message}")
            return failure, FAILURE_TTL
        if response.status >= 500 or response.status == 429:
            message = f"robots.txt returned HTTP {response.status}"
            return DownloadFailure(
                FailureReason.ROBOTS_UNAVAILABLE, message, host.get_remaining_delay()
            ), FAILURE_TTL
        file = RobotsFile(response.body if response.status < 300 else b"")
        if self._is_enforced and (delay := file.get_crawl_delay(self.product_token)):
            host.set_crawl_delay(delay)
        return file, FILE_TTL


def build_site_url(url: str, path: str) -> str:
    """Return the URL of the absolute `path` at the origin of `url`."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def get_robots_middleware(crawler: Crawler) -> RobotsTxtMiddleware:
    """Return the crawler's RobotsTxtMiddleware, which must be enabled."""
    middleware = crawler.get_downloader_middleware(RobotsTxtMiddleware)
    assert middleware
    return middleware


async def check_robots_txt(crawler: Crawler, url: str) -> DownloadFailure | None:
    """Return the failure that robots.txt would cause for a request to `url`, or None if it is allowed."""
    return await get_robots_middleware(crawler).check_url(url)


async def get_robots_sitemaps(crawler: Crawler, url: str) -> list[str]:
    """Return the URLs in the Sitemap records of the robots.txt that governs `url`."""
    file = await get_robots_middleware(crawler).get_file(url)
    values = file.sitemaps if isinstance(file, RobotsFile) else []
    return [
        sitemap_url for value in values if (sitemap_url := resolve_http_url(build_site_url(url, "/"), value))
    ]

"""The delays that a host requests with Crawl-delay and Retry-After. They apply on top of Scrapy's own."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from time import monotonic
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.httpobj import urlparse_cached

from blogcrawl.middlewares.failures import DownloadFailure, FailureReason, RequestError
from blogcrawl.middlewares.headers import get_header
from blogcrawl.middlewares.shutdown import sleep_briefly
from blogcrawl.sources.values import parse_datetime

DEFAULT_RETRY_AFTER = 5  # seconds, after HTTP 429 without the header
MAX_RETRY_AFTER = 30 * 86_400
MAX_CONSECUTIVE_FAILURES = 10


@dataclass(slots=True)
class HostState:
    resume_time: float = 0  # On the clock of time.monotonic().
    crawl_delay: float = 0
    consecutive_failures: int = 0  # Timeouts, and responses that request a delay.

    def get_remaining_delay(self) -> float:
        """Return the number of seconds before the host accepts a request."""
        return max(self.resume_time - monotonic(), 0)

    def pause(self, seconds: float) -> None:
        """Send no request for at least `seconds` from now."""
        self.resume_time = max(self.resume_time, monotonic() + min(seconds, MAX_RETRY_AFTER))

    def set_crawl_delay(self, seconds: float) -> None:
        """Apply the Crawl-delay of robots.txt, unless a longer one applies already."""
        self.crawl_delay = max(self.crawl_delay, seconds)
        self.pause(seconds)


class HostDelayMiddleware:
    """Enforces the delays. HostPriorityQueue holds requests until they have passed, so few wait here."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._max_wait = crawler.settings.getfloat("BLOGCRAWL_MAX_WAIT")
        self._hosts: dict[str, HostState] = defaultdict(HostState)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def get_host_state(self, request: Request) -> HostState:
        """Return the delays of the request's host."""
        return self._hosts[get_host_key(request)]

    def get_failure(self, host: HostState) -> DownloadFailure | None:
        """Return the failure of every request to `host`, if the host is postponed to a later run."""
        delay = host.get_remaining_delay()
        if host.crawl_delay > self._max_wait:
            message = f"Crawl-delay of {host.crawl_delay:g} s in robots.txt exceeds BLOGCRAWL_MAX_WAIT"
            return DownloadFailure(FailureReason.RATE_LIMITED, message)
        if delay > self._max_wait:
            return DownloadFailure(
                FailureReason.RATE_LIMITED, "Retry-After exceeds BLOGCRAWL_MAX_WAIT", delay
            )
        if host.consecutive_failures >= MAX_CONSECUTIVE_FAILURES:
            message = f"{MAX_CONSECUTIVE_FAILURES} consecutive timeouts or rate-limit responses"
            return DownloadFailure(FailureReason.RATE_LIMITED, message, delay)
        return None

    async def process_request(self, request: Request) -> Request | None:
        host = self.get_host_state(request)
        while not (failure := self.get_failure(host)) and (delay := host.get_remaining_delay()):
            if request.callback is not NO_CALLBACK:  # In the scheduler, it waits without a downloader slot.
                return request.replace(dont_filter=True)
            await sleep_briefly(self._crawler, delay)
        if failure:
            raise RequestError(*failure)
        if host.crawl_delay:
            host.pause(host.crawl_delay)
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        host = self.get_host_state(request)
        retry_after = parse_retry_after(response)
        host.consecutive_failures = 0 if retry_after is None else host.consecutive_failures + 1
        host.pause(max(retry_after or 0, host.crawl_delay))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, DownloadTimeoutError):
            self.get_host_state(request).consecutive_failures += 1


def get_host_delay_middleware(crawler: Crawler) -> HostDelayMiddleware:
    """Return the crawler's HostDelayMiddleware, which must be enabled."""
    middleware = crawler.get_downloader_middleware(HostDelayMiddleware)
    assert middleware
    return middleware


def get_host_key(request: Request) -> str:
    """Return the host and port of `request`, in lower case."""
    return urlparse_cached(request).netloc.lower()


def parse_retry_after(response: Response) -> float | None:
    """Return the requested delay in seconds (RFC 9110, section 10.2.3), or None if there is none."""
    if response.status not in (429, 503):
        return None
    value = get_header(response.headers, "Retry-After")
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    if retry_time := parse_datetime(value):
        server_time = parse_datetime(get_header(response.headers, "Date")) or datetime.now(UTC)
        return (retry_time - server_time).total_seconds()
    return DEFAULT_RETRY_AFTER if response.status == 429 else None

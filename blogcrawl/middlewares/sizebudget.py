"""Limits the total size of the large responses in memory. Small responses never wait.

Scrapy's RESPONSE_MAX_ACTIVE_SIZE is not used, because it stops all downloads, and because it counts a
response only when it is complete.
"""

import asyncio
import weakref
from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured, StopDownload
from scrapy.http import Response

from blogcrawl.middlewares.throttle import get_host_delay_middleware, get_host_key

LARGE_RESPONSE_SIZE = 2**20
MAX_HOLD_TIME = 60  # seconds. A response that is never garbage-collected must not block the others.
RETRY_INTERVAL = 0.5
_EXPECTED_SIZE_KEY = "blogcrawl_expected_size"


class SizeBudget:
    """Bytes reserved by host. To ensure progress, the oldest host can exceed the limit."""

    def __init__(self, max_size: int) -> None:
        self._max_size = max_size
        self._sizes: Counter[str] = Counter()

    def can_reserve(self, host: str, size: int) -> bool:
        """Return whether `host` may reserve `size` more bytes."""
        return self._sizes.total() + size <= self._max_size or next(iter(self._sizes), host) == host

    def reserve(self, host: str, size: int) -> None:
        """Add `size` bytes to the reservation of `host`."""
        self._sizes[host] += size

    def release(self, host: str, size: int) -> None:
        """Remove `size` bytes from the reservation of `host`."""
        self._sizes[host] -= size
        if not self._sizes[host]:
            del self._sizes[host]


@dataclass(slots=True)
class _Download:
    received_size: int = 0
    reserved_size: int = 0


class SizeBudgetMiddleware:
    """Discards a response that would exceed BLOGCRAWL_SIZE_BUDGET, and requests it again when it fits."""

    def __init__(self, crawler: Crawler, max_size: int) -> None:
        self._crawler = crawler
        self._budget = SizeBudget(max_size)
        self._max_response_size = crawler.settings.getint("DOWNLOAD_MAXSIZE") or float("inf")
        self._downloads: dict[Request, _Download] = {}
        crawler.signals.connect(self.request_reached_downloader, signals.request_reached_downloader)
        crawler.signals.connect(self.headers_received, signals.headers_received)
        crawler.signals.connect(self.bytes_received, signals.bytes_received)
        crawler.signals.connect(self.request_left_downloader, signals.request_left_downloader)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (max_size := crawler.settings.getint("BLOGCRAWL_SIZE_BUDGET")):
            raise NotConfigured
        return cls(crawler, max_size)

    def process_request(self, request: Request) -> None:
        size = request.meta.get(_EXPECTED_SIZE_KEY)
        if size and not self._budget.can_reserve(get_host_key(request), size):
            raise StopDownload

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if (size := len(response.body)) <= LARGE_RESPONSE_SIZE:
            return response
        if not self._budget.can_reserve(host := get_host_key(request), size):
            request.meta[_EXPECTED_SIZE_KEY] = size
            return self._postpone_request(request)
        self._budget.reserve(host, size)
        release = weakref.finalize(response, self._budget.release, host, size)
        asyncio.get_running_loop().call_later(MAX_HOLD_TIME, release)
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        is_postponed = isinstance(exception, StopDownload) and _EXPECTED_SIZE_KEY in request.meta
        return self._postpone_request(request) if is_postponed else None

    def request_reached_downloader(self, request: Request) -> None:
        download = self._downloads[request] = _Download(reserved_size=request.meta.get(_EXPECTED_SIZE_KEY, 0))
        if download.reserved_size:
            self._budget.reserve(get_host_key(request), download.reserved_size)

    def headers_received(self, body_length: Any, request: Request) -> None:
        if isinstance(body_length, int) and LARGE_RESPONSE_SIZE < body_length <= self._max_response_size:
            self._extend_reservation(request, body_length)

    def bytes_received(self, data: bytes, request: Request) -> None:
        if download := self._downloads.get(request):
            download.received_size += len(data)
            if download.received_size > max(LARGE_RESPONSE_SIZE, download.reserved_size):
                self._extend_reservation(request, 2 * download.received_size)

    def request_left_downloader(self, request: Request) -> None:
        if (download := self._downloads.pop(request, None)) and download.reserved_size:
            self._budget.release(get_host_key(request), download.reserved_size)

    def _extend_reservation(self, request: Request, size: int) -> None:
        download, host = self._downloads[request], get_host_key(request)
        if (extra_size := size - download.reserved_size) <= 0:
            return
        if not self._budget.can_reserve(host, extra_size):
            request.meta[_EXPECTED_SIZE_KEY] = size
            raise StopDownload
        self._budget.reserve(host, extra_size)
        download.reserved_size = size

    def _postpone_request(self, request: Request) -> Request:
        get_host_delay_middleware(self._crawler).get_host_state(request).pause(RETRY_INTERVAL)
        return request.replace(dont_filter=True)

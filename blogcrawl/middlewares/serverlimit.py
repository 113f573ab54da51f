"""A request rate limit for each server, which can have thousands of hosts."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from time import monotonic
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from blogcrawl.middlewares.caches import HOST_CACHE_SIZE
from blogcrawl.middlewares.network import IP_ADDRESS_KEY
from blogcrawl.middlewares.shutdown import sleep_briefly
from blogcrawl.sources.seed_urls import load_domain_splitter

MAX_INTERVAL = 2.0  # seconds
RECOVERY_FACTOR = 0.98  # 35 successful responses undo one doubling of the interval.
MIN_RETRIES_WHEN_SHARED = 5
_START_TIME_KEY = "blogcrawl_start_time"


@dataclass(slots=True)
class _ServerState:
    interval: float
    last_start_time: float = 0
    last_backoff_time: float = 0
    hosts: set[str] = field(default_factory=set)
    rate_limited_hosts: set[str] = field(default_factory=set)  # Their last response was HTTP 429.
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class ServerLimitMiddleware:
    """Limits a server to BLOGCRAWL_SERVER_RATE_FACTOR times the rate of one host, or less after HTTP 429.

    A server is an IP address. If only the proxy knows that address, it is the registrable domain.
    """

    def __init__(self, crawler: Crawler, min_interval: float) -> None:
        self._crawler = crawler
        self._min_interval = min_interval
        self._servers: dict[str, _ServerState] = defaultdict(lambda: _ServerState(min_interval))
        self._ip_addresses: dict[str, str] = {}  # By host.

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        delay = crawler.settings.getfloat("DOWNLOAD_DELAY")
        factor = crawler.settings.getfloat("BLOGCRAWL_SERVER_RATE_FACTOR")
        if not delay or not factor:
            raise NotConfigured
        return cls(crawler, delay / factor)

    def get_server_key(self, request: Request) -> str:
        """Return the IP address of the request's host if it is known, or else its registrable domain."""
        host = urlparse_cached(request).hostname or ""
        return self._ip_addresses.get(host) or _get_registrable_domain(host)

    async def process_request(self, request: Request) -> None:
        host = urlparse_cached(request).hostname or ""
        if ip := request.meta.get(IP_ADDRESS_KEY):
            self._ip_addresses[host] = ip
        server = self._servers[self.get_server_key(request)]
        server.hosts.add(host)
        async with server.lock:
            while (delay := server.last_start_time + server.interval - monotonic()) > 0:
                await sleep_briefly(self._crawler, delay)
            server.last_start_time = request.meta[_START_TIME_KEY] = monotonic()

    def process_response(self, request: Request, response: Response) -> Response:
        if _START_TIME_KEY not in request.meta:  # An earlier middleware created the response.
            return response
        host, server = urlparse_cached(request).hostname or "", self._servers[self.get_server_key(request)]
        if response.status != 429:
            server.rate_limited_hosts.discard(host)
            server.interval = max(server.interval * RECOVERY_FACTOR, self._min_interval)
            return response
        # A request sent before the last backoff, or a host's repeated 429, does not lower the rate again.
        if request.meta[_START_TIME_KEY] > server.last_backoff_time and host not in server.rate_limited_hosts:
            server.interval = max(min(server.interval * 2, MAX_INTERVAL), self._min_interval)
            server.last_backoff_time = monotonic()
        server.rate_limited_hosts.add(host)
        if len(server.hosts) > 1:  # Requests to the other hosts can have caused this response.
            retry_limit = self._crawler.settings.getint("RETRY_TIMES")
            request.meta["max_retry_times"] = max(retry_limit, MIN_RETRIES_WHEN_SHARED)
        return response


@lru_cache(HOST_CACHE_SIZE)
def _get_registrable_domain(host: str) -> str:
    """Return blogspot.com for a.blogspot.com, and an IP address unchanged."""
    parts = load_domain_splitter()(host)
    return parts.top_domain_under_public_suffix or parts.ipv4 or ".".join(host.split(".")[-2:])

"""The scheduler's priority queue: one queue for each host, served in round-robin order.

A request is dequeued only when its host can accept it. Scrapy's own queues pass it to the downloader at
once, where it counts towards CONCURRENT_REQUESTS while it waits.
"""

import asyncio
from collections import defaultdict, deque
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from math import inf
from time import monotonic
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler

from blogcrawl._compat import get_active_requests, get_download_slot_state, wake_engine
from blogcrawl.middlewares.serverlimit import ServerLimitMiddleware
from blogcrawl.middlewares.throttle import get_host_delay_middleware, get_host_key

# Requests wait for their server's rate limit inside the downloader, so one server must not fill it.
MAX_ACTIVE_REQUESTS_PER_SERVER = 32


@dataclass(slots=True)
class _HostQueue:
    key: str
    requests: list[tuple[int, int, Request]] = field(default_factory=list)  # A heap: priority, then FIFO.
    active_count: int = 0
    is_scheduled: bool = False  # It is ready, or it becomes ready when a timer or its server allows.


@dataclass(slots=True)
class _ServerQueue:
    waiting_hosts: deque[_HostQueue] = field(default_factory=deque)
    active_count: int = 0


class HostPriorityQueue:
    """The SCHEDULER_PRIORITY_QUEUE. `pop` returns None while no host can accept a request."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._host_delays = get_host_delay_middleware(crawler)
        self._server_limit = crawler.get_downloader_middleware(ServerLimitMiddleware)
        self._hosts: dict[str, _HostQueue] = {}
        self._servers: dict[str, _ServerQueue] = defaultdict(_ServerQueue)
        self._ready_hosts: deque[_HostQueue] = deque()
        self._active_requests: dict[Request, tuple[_HostQueue, _ServerQueue]] = {}
        self._sequence_numbers = count()
        self._size = 0

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, **__: Any) -> Self:
        return cls(crawler)

    def __len__(self) -> int:
        return self._size

    def push(self, request: Request) -> None:
        """Add `request` to the queue of its host."""
        key = get_host_key(request)
        host = self._hosts.setdefault(key, _HostQueue(key))
        heappush(host.requests, (-request.priority, next(self._sequence_numbers), request))
        self._size += 1
        self._schedule_host(host)

    def pop(self) -> Request | None:
        """Return a request whose host can accept it now, or None."""
        self._collect_finished_requests()
        while self._ready_hosts:
            host = self._ready_hosts.popleft()
            request = host.requests[0][2]
            concurrency, delay = self._get_host_limits(request)
            server = self._servers[self._server_limit.get_server_key(request) if self._server_limit else ""]
            if delay > 0:
                asyncio.get_running_loop().call_later(delay, self._resume_host, host)
            elif host.active_count >= concurrency:
                host.is_scheduled = False
            elif self._server_limit and server.active_count >= MAX_ACTIVE_REQUESTS_PER_SERVER:
                server.waiting_hosts.append(host)
            else:
                return self._dequeue_request(host, server)
        return None

    def close(self) -> list[int]:
        """Return no priorities to persist, because a later run resumes from the crawl state."""
        return []

    def _get_host_limits(self, request: Request) -> tuple[int, float]:
        """Return the maximum concurrency of the request's host, and the delay before its next request."""
        host = self._host_delays.get_host_state(request)
        if self._host_delays.get_failure(host):
            return 1, 0  # The middleware rejects the request at once.
        if (slot := get_download_slot_state(self._crawler, request)) is None:
            return 1, host.get_remaining_delay()
        # Retry-After cannot delay a request that is already in the slot's queue, so no more are added.
        concurrency = 1 if host.crawl_delay or slot.has_queued_requests else slot.concurrency
        return concurrency, max(host.resume_time, slot.next_start_time) - monotonic()

    def _dequeue_request(self, host: _HostQueue, server: _ServerQueue) -> Request:
        request = heappop(host.requests)[2]
        self._size -= 1
        self._active_requests[request] = host, server
        host.active_count += 1
        server.active_count += 1
        host.is_scheduled = False
        self._schedule_host(host)
        return request

    def _collect_finished_requests(self) -> None:
        for request in self._active_requests.keys() - get_active_requests(self._crawler):
            host, server = self._active_requests.pop(request)
            host.active_count -= 1
            server.active_count -= 1
            # A resumed host may be unable to use the free capacity, so the last request resumes all hosts.
            capacity = MAX_ACTIVE_REQUESTS_PER_SERVER - server.active_count if server.active_count else inf
            for _ in range(int(min(capacity, len(server.waiting_hosts)))):
                self._ready_hosts.append(server.waiting_hosts.popleft())
            self._schedule_host(host)
            if not host.requests and not host.active_count:
                del self._hosts[host.key]

    def _schedule_host(self, host: _HostQueue) -> None:
        if host.requests and not host.is_scheduled:
            host.is_scheduled = True
            self._ready_hosts.append(host)

    def _resume_host(self, host: _HostQueue) -> None:
        self._ready_hosts.append(host)
        wake_engine(self._crawler)

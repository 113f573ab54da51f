import asyncio
import threading
import time
from collections import deque
from email.utils import formatdate

import pytest
from mock_server import OK, build_robots_route, fetch_urls
from scrapy.utils.defer import deferred_f_from_coro_f

from blogcrawl.middlewares.failures import FailureReason
from blogcrawl.middlewares.throttle import MAX_CONSECUTIVE_FAILURES


@deferred_f_from_coro_f
async def test_download_delay_separates_requests(serve):
    server = serve()
    assert await fetch_urls(*server.build_urls(4), DOWNLOAD_DELAY=0.2) == [200] * 4
    assert sum(server.intervals) > 0.6


@deferred_f_from_coro_f
async def test_concurrent_requests_per_domain_allows_parallel_requests(serve):
    barrier = threading.Barrier(3)
    server = serve({f"/{index}": lambda _: (barrier.wait(10), OK)[1] for index in (1, 2, 3)})
    assert await fetch_urls(*server.build_urls(4), CONCURRENT_REQUESTS_PER_DOMAIN=3) == [200] * 4


@pytest.mark.parametrize("autothrottle", [False, True])
@deferred_f_from_coro_f
async def test_crawl_delay_overrides_faster_settings(serve, autothrottle):
    server = serve(build_robots_route("User-agent: *\nCrawl-delay: 0.2"))
    settings = {"AUTOTHROTTLE_ENABLED": autothrottle, "AUTOTHROTTLE_START_DELAY": 0}
    assert await fetch_urls(*server.build_urls(3), CONCURRENT_REQUESTS_PER_DOMAIN=8, **settings) == [200] * 3
    assert min(server.intervals) >= 0.2


@pytest.mark.parametrize(("path", "status"), [("/0", 429), ("/0", 503), ("/robots.txt", 503)])
@deferred_f_from_coro_f
async def test_retry_after_pauses_the_whole_host(serve, path, status):
    server = serve({path: [(status, {"Retry-After": "1"}, b"")]})
    assert await fetch_urls(*server.build_urls(2)) == [200, 200]
    assert server.intervals[server.paths.index(path)] >= 1


@pytest.mark.parametrize("value", ["3600", "9" * 400, formatdate(time.time() + 86_400, usegmt=True)], ids=len)
@deferred_f_from_coro_f
async def test_retry_after_above_max_wait_postpones_the_host(serve, value):
    server = serve({"/0": (429, {"Retry-After": value}, b"")})
    assert await fetch_urls(*server.build_urls(2)) == [FailureReason.RATE_LIMITED] * 2
    assert server.paths == ["/robots.txt", "/0"]


@deferred_f_from_coro_f
async def test_consecutive_429_responses_postpone_the_host(serve):
    server = serve({"/robots.txt": OK, "*": (429, {"Retry-After": "0"}, b"")})
    assert set(await fetch_urls(*server.build_urls(30))) == {FailureReason.RATE_LIMITED}
    assert len(server.paths) == 1 + MAX_CONSECUTIVE_FAILURES


@deferred_f_from_coro_f
async def test_paused_hosts_do_not_use_concurrency_or_delay_shutdown(serve):
    routes = build_robots_route("User-agent: *\nCrawl-delay: 100")
    servers = [*(serve(routes, f"127.0.0.{index}") for index in (2, 3, 4)), serve()]
    urls = [url for server in servers for url in server.build_urls(5)]
    results = await fetch_urls(*urls, CONCURRENT_REQUESTS=2, CLOSESPIDER_PAGECOUNT=9)
    assert results == [None] * 15 + [200] * 5


@pytest.mark.parametrize("uses_proxy", [False, True])
@deferred_f_from_coro_f
async def test_hosts_of_one_server_share_a_rate_limit(serve, loopback_dns, monkeypatch, uses_proxy):
    server = serve()
    if uses_proxy:
        monkeypatch.setenv("http_proxy", server.url)
    domains = [f"blog{index}.platform.test" if uses_proxy else f"blog{index}.test" for index in range(50)]
    start_time = time.monotonic()
    results = await fetch_urls(
        *(f"http://{name}:{server.server_port}/" for name in domains), DOWNLOAD_DELAY=0.15
    )
    assert results == [200] * 50
    assert server.requests[-1].time - start_time >= 99 * 0.015


@deferred_f_from_coro_f
async def test_429_lowers_the_rate_until_every_host_of_the_server_succeeds(serve, loopback_dns):
    accepted_times, statuses = deque([0] * 5, maxlen=5), []

    def limit_to_50_per_second(_):
        is_accepted = time.monotonic() - accepted_times[0] > 0.1
        if is_accepted:
            accepted_times.append(time.monotonic())
        statuses.append(200 if is_accepted else 429)
        return statuses[-1], {"Retry-After": "0"}, b""

    server = serve({"*": limit_to_50_per_second})
    urls = [f"http://blog{index}.test:{server.server_port}/" for index in range(40)]
    assert await fetch_urls(*urls, DOWNLOAD_DELAY=0.02, RETRY_TIMES=0) == [200] * 40
    assert statuses.count(429) < statuses.count(200) / 2


@deferred_f_from_coro_f
async def test_rate_limited_server_does_not_delay_other_servers(serve, loopback_dns):
    platform, other = serve(), serve(ip_address="127.0.0.2")
    urls = [f"http://blog{index}.platform.test:{platform.server_port}/" for index in range(100)]
    settings = {"DOWNLOAD_DELAY": 0.1, "BLOGCRAWL_SERVER_RATE_FACTOR": 1, "CONCURRENT_REQUESTS": 70}

    async def close_after_other_server(crawler, response):
        if response.url.startswith(other.url):
            crawler.spider.close_task = asyncio.create_task(crawler.stop_async())
        return response.status

    results = await fetch_urls(*urls, other.url + "/", inspect=close_after_other_server, **settings)
    assert results[-1] == 200
    assert len(platform.requests) < 40

"""A scriptable HTTP server on loopback, and a spider that requests URLs through our middlewares."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from typing import ClassVar, NamedTuple

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerRunner

from blogcrawl.middlewares.failures import classify_exception
from blogcrawl.middlewares.settings import SETTINGS
from blogcrawl.sources.seed_urls import parse_seed
from blogcrawl.sources.seeds import SeedList

OK = (200, {}, b"fine")


class LoggedRequest(NamedTuple):
    path: str
    time: float
    headers: object


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(LoggedRequest(self.path, time.monotonic(), self.headers))
        response = self.server.routes.get(self.path) or self.server.routes.get("*", OK)
        if isinstance(response, list):
            response = response.pop(0)
        status, headers, body = response(self) if callable(response) else response
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [body] if isinstance(body, bytes) else body:
            self.wfile.write(chunk)

    def log_message(self, *_):
        pass


class MockServer(ThreadingHTTPServer):
    """`routes` maps a path, or "*", to (status, headers, body), to a function, or to a list of those.

    A list is consumed one response at a time. A body is bytes, or an iterable of chunks.
    """

    request_queue_size = 128

    def __init__(self, routes, ip_address, tls_context):
        super().__init__((ip_address, 0), Handler)
        self.routes, self.requests = routes, []
        self.url = f"http{'s' if tls_context else ''}://{ip_address}:{self.server_port}"
        if tls_context:
            self.socket = tls_context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, *_):
        pass  # The crawler closes some connections on purpose.

    @property
    def paths(self):
        return [request.path for request in self.requests]

    @property
    def intervals(self):
        return [later.time - earlier.time for earlier, later in pairwise(self.requests)]

    def build_urls(self, count):
        return [f"{self.url}/{index}" for index in range(count)]


def provide_servers(monkeypatch):
    """The body of a fixture that yields a function which starts a MockServer."""
    for variable in ("http_proxy", "https_proxy", "no_proxy"):
        monkeypatch.delenv(variable, raising=False)
        monkeypatch.delenv(variable.upper(), raising=False)
    servers = []

    def start_server(routes=None, ip_address="127.0.0.1", tls_context=None):
        servers.append(MockServer(routes or {}, ip_address, tls_context))
        return servers[-1]

    yield start_server
    for server in servers:
        server.shutdown()
        server.server_close()


class FetchSpider(Spider):
    name = "fetch"
    meta: ClassVar = {}

    async def start(self):
        for url in self.urls:
            yield Request(url, errback=self.store_failure, dont_filter=True, meta=self.meta | {"url": url})

    async def parse(self, response):
        result = await self.inspect(self.crawler, response) if self.inspect else response.status
        self.results[response.meta["url"]] = result

    def store_failure(self, failure):
        self.results[failure.request.meta["url"]] = classify_exception(failure.value).reason


async def fetch_urls(*urls, seeds=None, inspect=None, **settings):
    """Return for each URL its FailureReason, or its status, or the result of `inspect(crawler, response)`."""
    results = {}
    seed_list = SeedList([seed for url in seeds or urls if (seed := parse_seed(url))], [])
    runner = AsyncCrawlerRunner(SETTINGS | {"DOWNLOAD_DELAY": 0} | settings)
    await runner.crawl(FetchSpider, urls=urls, seed_list=seed_list, results=results, inspect=inspect)
    return [results.get(url) for url in urls]


async def get_body(_crawler, response):
    return response.body


def build_robots_route(text):
    return {"/robots.txt": (200, {}, text.encode())}


def build_redirect(url):
    return 302, {"Location": url}, b""

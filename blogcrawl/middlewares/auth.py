"""HTTP Basic authentication for seeds whose URL has a user name and a password."""

from collections import defaultdict
from typing import Any, Self
from urllib.parse import urljoin

from scrapy import Request, signals
from scrapy.crawler import Crawler
from w3lib.http import basic_auth_header

from blogcrawl.middlewares.network import INITIATOR_KEY


class SeedAuthMiddleware:
    """Sends a seed's credentials to the seed's own origin only, and never for another origin's scripts."""

    def __init__(self) -> None:
        self._headers: dict[str, dict[str, bytes]] = defaultdict(dict)  # origin -> seed URL -> header value

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls()
        crawler.signals.connect(middleware.spider_opened, signals.spider_opened)
        return middleware

    def spider_opened(self, spider: Any) -> None:
        for seed in spider.seed_list.seeds:
            if seed.credentials:
                user, password = seed.credentials
                self._headers[urljoin(seed.url, "/")][seed.url] = basic_auth_header(user, password, "utf-8")

    def process_request(self, request: Request) -> None:
        # Scrapy's RedirectMiddleware removes the header when the origin changes.
        if not self._headers:
            return
        origin = urljoin(request.url, "/")
        if (headers := self._headers.get(origin)) and request.meta.get(INITIATOR_KEY, origin) == origin:
            seed_url = max(headers, key=lambda url: (request.url.startswith(url), len(url)))
            request.headers["Authorization"] = headers[seed_url]

"""Cookies for sites that redirect a client until it returns one.

Scrapy's CookiesMiddleware is not used, because its jar grows with every host, and because it downloads the
public suffix list on first use.
"""

from cachetools import LRUCache
from scrapy import Request
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from blogcrawl.middlewares.caches import HOST_CACHE_SIZE

MAX_COOKIES_PER_ORIGIN = 20


class RedirectCookiesMiddleware:
    """Stores only the cookies that a redirect sets, and returns them to the same origin."""

    def __init__(self) -> None:
        self._jars: LRUCache[tuple[str, str], dict[bytes, bytes]] = LRUCache(HOST_CACHE_SIZE)

    def process_request(self, request: Request) -> None:
        if jar := self._jars.get(urlparse_cached(request)[:2]):
            request.headers["Cookie"] = b"; ".join(jar.values())

    def process_response(self, request: Request, response: Response) -> Response:
        if 300 <= response.status < 400 and (headers := response.headers.getlist("Set-Cookie")):
            origin = urlparse_cached(request)[:2]
            pairs = (header.partition(b";")[0].strip() for header in headers)
            jar = self._jars.get(origin, {}) | {pair.partition(b"=")[0]: pair for pair in pairs}
            self._jars[origin] = dict(list(jar.items())[-MAX_COOKIES_PER_ORIGIN:])
        return response

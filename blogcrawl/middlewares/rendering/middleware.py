"""The downloader middleware that replaces a page with its rendered DOM."""

from collections.abc import Awaitable, Callable
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response

RENDER_KEY = "render"  # In Request.meta.
RENDERED_FLAG = "rendered"  # In Response.flags.
# These describe the page as it was served. Its validators do not change when its rendered content does.
_STALE_HEADERS = ("Content-Length", "ETag", "Last-Modified")

type RenderingPredicate = Callable[[Response], Awaitable[bool]]


class RenderingMiddleware:
    """Renders an HTML response if the request's `meta["render"]`, a RenderingPredicate, is true for it.

    The browser opens the request's URL with its fragment, so that a hash route selects the content.
    """

    def __init__(self, crawler: Crawler) -> None:
        from blogcrawl.middlewares.rendering.browser import Browser  # It needs the `render` extra.

        self._browser = Browser(crawler)
        crawler.signals.connect(self._browser.close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("BLOGCRAWL_RENDERING_ENABLED"):
            raise NotConfigured
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        needs_rendering = request.meta.get(RENDER_KEY)
        is_page = response.status == 200 and isinstance(response, HtmlResponse)
        if not (needs_rendering and is_page and await needs_rendering(response)):
            return response
        html = await self._browser.render_page(request.url, response)
        headers = response.headers.copy()
        headers["Content-Type"] = "text/html; charset=utf-8"
        for name in _STALE_HEADERS:
            headers.pop(name, None)
        body = html.encode(errors="replace")
        return HtmlResponse(request.url, headers=headers, body=body, flags=[RENDERED_FLAG])

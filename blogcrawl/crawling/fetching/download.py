"""Sends a request through Scrapy's scheduler, follows its redirects, and awaits the response."""

import asyncio
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntFlag
from string import punctuation
from typing import Any
from urllib.parse import quote_from_bytes

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response, XmlResponse
from scrapy.utils.url import strip_url

from blogcrawl.extraction.page import join_url
from blogcrawl.middlewares.failures import DownloadFailure, FailureReason, classify_exception
from blogcrawl.middlewares.rendering.middleware import RENDER_KEY, RenderingPredicate
from blogcrawl.processing.document import Document
from blogcrawl.processing.tasks import ExtractionConfig, PageResult
from blogcrawl.urls import compute_url_key, normalize_url

PERMANENT_REDIRECT_STATUSES = (301, 308)
TEMPORARY_REDIRECT_STATUSES = (302, 303, 307)
XHTML = re.compile(rb"(?i)[^<]{0,99}(<[?!][^>]{0,999}>\s*){0,9}<html\b")  # A page that is served as XML.
VALIDATOR_HEADERS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class FetchFlag(IntFlag):
    """How a response was obtained. The values are stored with a document."""

    TEMPORARY_REDIRECT = 1  # At least one redirect was temporary.
    UNFOLLOWED_REDIRECT = 2  # The response is a redirect out of the blog.
    UNFRAMED = 4  # Only the closing of the connection marked the end of the body.
    FOLLOWED_UP = 8  # Its frame, rendering or further pages have been requested.
    MISSING_PART = 16  # The server did not have a later page of the post.


@dataclass(slots=True)
class Fetch:
    """The input of a handler: a response, a failure, or a document that needed no download."""

    response: Response | None = None
    failure: DownloadFailure | None = None
    flags: FetchFlag = FetchFlag(0)  # noqa: RUF009
    document: Document | None = None  # Set if a page was requested, and HTML arrived with a status of 2xx.
    result: PageResult | None = None  # Set if `document` has already been extracted, with `config`.
    config: ExtractionConfig | None = None
    framed_document: Document | None = None  # Of a seed whose page has nothing but one frame.

    @property
    def is_successful(self) -> bool:
        """Whether a response has the content that was requested."""
        return bool(
            self.response and self.response.status < 300 and FetchFlag.UNFOLLOWED_REDIRECT not in self.flags
        )


async def download(
    crawler: Crawler,
    url: str,
    may_follow: Callable[[str, bool], bool] = lambda url, is_temporary: True,
    *,
    validators: str | None = None,
    needs_rendering: RenderingPredicate | None = None,
) -> Fetch:
    """Download `url`, following each redirect for which `may_follow(target_url, is_temporary)` is true.

    `validators` is from `serialize_validators`. Download errors are returned, not raised.
    """
    headers, flags = json.loads(validators) if validators else {}, FetchFlag(0)
    for _ in range(crawler.settings.getint("REDIRECT_MAX_TIMES") + 1):
        response = await _send_request(crawler, url, headers, needs_rendering)
        if isinstance(response, DownloadFailure):
            return Fetch(failure=response)
        if response.body[-5:].lower() == b"<meta":  # w3lib panics on such a body.
            return Fetch(failure=DownloadFailure(FailureReason.TRUNCATED, "response is truncated"))
        if isinstance(response, XmlResponse) and XHTML.match(response.body):
            response = response.replace(cls=HtmlResponse)
        if not (target_url := _get_redirect_url(crawler, response)):
            return Fetch(response, flags=flags | FetchFlag.UNFRAMED if "partial" in response.flags else flags)
        if is_temporary := response.status in TEMPORARY_REDIRECT_STATUSES:
            flags |= FetchFlag.TEMPORARY_REDIRECT
        if not normalize_url(target_url) or not may_follow(target_url, is_temporary):
            return Fetch(response, flags=flags | FetchFlag.UNFOLLOWED_REDIRECT)
        url = strip_url(target_url)  # Removes any credentials.
    return Fetch(failure=DownloadFailure(FailureReason.TOO_MANY_REDIRECTS, "too many redirects"))


def serialize_validators(response: Response) -> str | None:
    """Return, as JSON, the headers that request `response` again only if it has changed."""
    values = {request_name: response.headers.get(name) for name, request_name in VALIDATOR_HEADERS.items()}
    headers = {name: value.decode("latin-1") for name, value in values.items() if value}
    return json.dumps(headers) if headers else None


def _get_redirect_url(crawler: Crawler, response: Response) -> str | None:
    if response.status in PERMANENT_REDIRECT_STATUSES + TEMPORARY_REDIRECT_STATUSES:
        location = response.headers.get("Location")
        return join_url(response.url, quote_from_bytes(location, safe=punctuation)) if location else None
    if (
        response.status == 200
        and isinstance(response, HtmlResponse)
        and b"refresh" in response.body[:4096].lower()
    ):
        refresh = response.meta_refresh
        is_immediate = refresh and refresh.delay <= crawler.settings.getint("METAREFRESH_MAXDELAY")
        if refresh and is_immediate and compute_url_key(refresh.url) != compute_url_key(response.url):
            return refresh.url
    return None


async def _send_request(
    crawler: Crawler, url: str, headers: dict[str, str], needs_rendering: RenderingPredicate | None
) -> Response | DownloadFailure:
    futures = [future := asyncio.get_running_loop().create_future()]

    def set_result(result: Any) -> None:
        # The response refers to this callback. Emptying the list avoids a cycle, which would keep its body.
        if not (pending := futures.pop()).done():
            pending.set_result(result if isinstance(result, Response) else classify_exception(result.value))

    meta = {"dont_redirect": True, "handle_httpstatus_all": True, RENDER_KEY: needs_rendering}
    try:
        request = Request(url, set_result, headers=headers, meta=meta, errback=set_result, dont_filter=True)
    except ValueError:
        return DownloadFailure(FailureReason.INVALID_URL, "invalid URL")
    if crawler.engine.running:  # Otherwise the crawl is closing, and this task is about to be cancelled.
        crawler.engine.crawl(request)
    return await future

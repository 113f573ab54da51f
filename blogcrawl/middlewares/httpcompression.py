"""Decodes compressed responses. Scrapy's middleware accepts a truncated stream as a shorter body."""

import sys
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DecompressionError, NotConfigured, ResponseDataLossError
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from blogcrawl.decompression import CONTENT_CODINGS, CorruptStreamError, TruncatedStreamError, decompress
from blogcrawl.middlewares.failures import TOO_LARGE, FailureReason, RequestError


class StrictCompressionMiddleware:
    """Raises the exceptions that RetryMiddleware retries for a truncated or corrupt stream."""

    def __init__(self, max_size: int) -> None:
        self._max_size = max_size or sys.maxsize - 1

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COMPRESSION_ENABLED"):
            raise NotConfigured
        return cls(crawler.settings.getint("DOWNLOAD_MAXSIZE"))

    def process_request(self, request: Request) -> None:
        request.headers.setdefault("Accept-Encoding", b"gzip, deflate, br, zstd")

    def process_response(self, request: Request, response: Response) -> Response:
        names = b",".join(response.headers.getlist("Content-Encoding")).decode("latin-1").lower().split(",")
        codings = [name for name in map(str.strip, names) if name in CONTENT_CODINGS]
        if (
            not codings
            or "download_stopped" in response.flags
            or not (response.body or response.status == 200)
        ):
            return response
        if len(codings) > 1:
            raise RequestError(FailureReason.CONTENT_ENCODING, "response has more than one content coding")
        try:
            body = decompress(response.body, codings[0], self._max_size)
        except TruncatedStreamError as error:
            raise ResponseDataLossError(error) from None
        except CorruptStreamError as error:
            raise DecompressionError(error) from None
        if len(body) > self._max_size:
            raise RequestError(*TOO_LARGE)
        del response.headers["Content-Encoding"]
        response_class = responsetypes.from_args(headers=response.headers, url=response.url, body=body)
        # A complete stream proves that a body without a declared length is not partial.
        flags = [flag for flag in response.flags if flag != "partial"]
        attributes = {name: getattr(response, name) for name in Response.attributes}
        attributes.update(body=body, flags=flags)
        return response_class(**attributes)

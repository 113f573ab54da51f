"""Stops the download of a response that cannot be a page, a feed or a sitemap."""

import re
from typing import Self
from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response

from blogcrawl.decompression import GZIP_MAGIC
from blogcrawl.middlewares.failures import FailureReason, RequestError
from blogcrawl.middlewares.headers import get_header

_MEDIA_TYPE = re.compile(r"(?i)(audio|video|image|font|model)/|application/(pdf|zip|ogg|mp4|epub|msword)")
_DOCUMENT_TYPE = re.compile(r"(?i)text/|application/[\w.+-]*(xml|json|script|wasm)\b")
_DOCUMENT_MAGICS = (GZIP_MAGIC, b"\xff\xfe", b"\xfe\xff")  # A compressed sitemap, and UTF-16.
_BINARY_DATA_BYTE = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")  # WHATWG MIME Sniffing, section 3.
_SNIFFED_SIZE = 512


class MediaTypeMiddleware:
    """Decides at the headers, or at the first bytes if the type is vague, as application/octet-stream is."""

    def __init__(self) -> None:
        # True if the download was stopped, and False while its first bytes are yet to be examined.
        self._is_media: WeakKeyDictionary[Request, bool] = WeakKeyDictionary()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls()
        crawler.signals.connect(middleware.headers_received, signals.headers_received)
        crawler.signals.connect(middleware.bytes_received, signals.bytes_received)
        return middleware

    def headers_received(self, headers: Headers, request: Request) -> None:
        content_type = get_header(headers, "Content-Type")
        if _MEDIA_TYPE.match(content_type):
            self._stop_download(request)
        if not _DOCUMENT_TYPE.match(content_type) and "Content-Encoding" not in headers:
            self._is_media[request] = False

    def bytes_received(self, data: bytes, request: Request) -> None:
        is_first_chunk = self._is_media.pop(request, None) is False
        if (
            is_first_chunk
            and not data.startswith(_DOCUMENT_MAGICS)
            and _BINARY_DATA_BYTE.search(data, 0, _SNIFFED_SIZE)
        ):
            self._stop_download(request)

    def process_response(self, request: Request, response: Response) -> Response:
        # The status is unknown when the download is stopped. A redirect or an error remains one.
        if self._is_media.pop(request, False) and response.status < 300:
            raise RequestError(FailureReason.MEDIA_TYPE, "response is a media or binary file")
        return response

    def _stop_download(self, request: Request) -> None:
        self._is_media[request] = True
        raise StopDownload(fail=False)

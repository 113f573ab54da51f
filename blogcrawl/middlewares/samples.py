"""Serves the bundled sample blogs from disk, so that a first crawl needs no network."""

from scrapy import Request
from scrapy.http import Response
from scrapy.responsetypes import responsetypes
from scrapy.utils.httpobj import urlparse_cached

from blogcrawl.resources import SAMPLES, get_sample_hosts

CONTENT_TYPES = {".html": "text/html", ".xml": "application/xml", ".txt": "text/plain"}


class SampleBlogsMiddleware:
    """Responds to every request for a sample host, so that none reaches the downloader."""

    def process_request(self, request: Request) -> Response | None:
        url = urlparse_cached(request)
        if url.hostname not in get_sample_hosts():
            return None
        directory = SAMPLES / url.hostname
        files = {f"/{path.relative_to(directory).as_posix()}": path for path in directory.rglob("*.*")}
        path = files.get(url.path) or files.get(url.path.rstrip("/") + "/index.html")
        if not path:
            return Response(request.url, status=404)
        content_type = f"{CONTENT_TYPES[path.suffix]}; charset=utf-8"
        response_class = responsetypes.from_content_type(content_type)
        return response_class(request.url, body=path.read_bytes(), headers={"Content-Type": content_type})

"""Parses the formats of the sitemaps.org protocol: URL sets, indexes, feeds and text, optionally gzipped."""

import re
from collections.abc import Iterator
from datetime import datetime
from io import StringIO
from typing import NamedTuple

from blogcrawl.sources.feeds.xml_feed import parse_xml_feed
from blogcrawl.sources.values import parse_datetime, resolve_http_url
from blogcrawl.sources.xml import decode_xml, decompress, find_document, iterate_elements
from blogcrawl.sources.xml_repair import ROOT_NAMES, has_root_end_tag
from blogcrawl.urls import compute_host_key


class SitemapEntry(NamedTuple):
    url: str
    lastmod: datetime | None = None
    is_sitemap: bool = False


def parse_sitemap(body: bytes, url: str, content_type: str | None = None) -> Iterator[SitemapEntry]:
    """Yield the entries in the response from `url`, or nothing if `body` is not a sitemap.

    Raises DocumentLimitError if `body` exceeds a limit.
    """
    text = decode_xml(body, content_type)
    if document := find_document(text, "urlset|sitemapindex"):
        yield from _parse_xml_sitemap(document, url)
    elif feed := parse_xml_feed(text, url):
        yield from (SitemapEntry(entry.url, entry.modified or entry.published) for entry in feed.entries)
        if feed.next_url:
            yield SitemapEntry(feed.next_url, is_sitemap=True)
    else:
        yield from _parse_text_sitemap(text, url)


def is_truncated(body: bytes) -> bool:
    """Return whether `body` is a sitemap or a feed that lacks its end, and so perhaps some entries."""
    body, is_complete = decompress(body)
    if not (document := find_document(decode_xml(body), ROOT_NAMES)):
        return not is_complete
    return not has_root_end_tag(document) and not re.match(r"<[^<>]*/>", document)


def _parse_xml_sitemap(document: str, sitemap_url: str) -> Iterator[SitemapEntry]:
    for element in iterate_elements(document, ["{*}url", "{*}sitemap"]):
        # Only children in the entry's own namespace count, which excludes <image:loc>.
        namespace, brace, name = str(element.tag).rpartition("}")
        values = {child.tag: child.text for child in element}
        if url := resolve_http_url(sitemap_url, values.get(f"{namespace}{brace}loc")):
            yield SitemapEntry(
                url, parse_datetime(values.get(f"{namespace}{brace}lastmod")), name == "sitemap"
            )
        if (parent := element.getparent()) is not None:
            del parent[: parent.index(element)]  # Keeps the size of the tree constant.


def _parse_text_sitemap(text: str, sitemap_url: str) -> Iterator[SitemapEntry]:
    url_start = re.compile(rf"\s*(https?://|(www\.)?{re.escape(compute_host_key(sitemap_url))}/)")
    if url_start.match(text):
        lines = filter(url_start.match, StringIO(text, newline=None))
        yield from (SitemapEntry(url) for line in lines if (url := resolve_http_url(sitemap_url, line)))

"""Builds a Document from a response, and converts it to and from its stored form."""

from dataclasses import replace

from scrapy.http import Response

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.fetching.download import Fetch, FetchFlag
from blogcrawl.middlewares.headers import convert_headers
from blogcrawl.middlewares.rendering.middleware import RENDERED_FLAG
from blogcrawl.processing.document import Document, Source
from blogcrawl.storage.documents import StoredPage
from blogcrawl.storage.frontier_entry import FrontierEntry
from blogcrawl.timestamps import format_timestamp
from blogcrawl.warc.metadata import select_stored_headers


def build_document(response: Response) -> Document:
    """Return the document of a response that has just arrived."""
    source = Source.BROWSER if RENDERED_FLAG in response.flags else Source.PAGE
    return Document(
        response.url, format_timestamp(), response.body, convert_headers(response.headers), source
    )


def attach_entry(document: Document, entry: FrontierEntry) -> Document:
    """Return `document` with the feed entry and the sitemap membership of `entry`."""
    return replace(document, entry=entry.load_source_entry(), in_sitemap=entry.sitemap_lastmod is not None)


def store_document(blog: Blog, entry: FrontierEntry, fetch: Fetch, *, is_sampled: bool = False) -> None:
    """Store `fetch.document` and `fetch.flags`, without headers that could contain a cookie or a token."""
    assert fetch.document
    if fetch.document.source in (Source.FEED, Source.API):
        return  # The frontier entry still has the record.
    pages = [
        StoredPage(
            int(fetch.flags),
            page.url,
            page.fetched_at,
            page.source.value,
            select_stored_headers(page),
            page.site_opt_outs,
            page.body,
        )
        for page in (fetch.document, *fetch.document.continuations)
    ]
    blog.documents.save(entry.key, pages, is_sampled=is_sampled)


def load_document(blog: Blog, entry: FrontierEntry) -> Fetch:
    """Return what `store_document` stored for `entry`."""
    pages = blog.documents.load(entry.key)
    first, *others = (
        Document(
            page.url,
            page.fetched_at,
            page.body,
            page.headers,
            Source(page.source),
            site_opt_outs=tuple(page.site_opt_outs),
        )
        for page in pages
    )
    document = attach_entry(replace(first, continuations=tuple(others)), entry)
    return Fetch(flags=FetchFlag(pages[0].flags), document=document)

"""Completes a document with further requests: the frame that holds its content, or its later pages."""

import re
from dataclasses import replace
from html import escape
from itertools import combinations

from scrapy.http import HtmlResponse

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.discovery.links import build_page_entry
from blogcrawl.crawling.discovery.traps import POST_PATTERN
from blogcrawl.crawling.fetching.documents import build_document
from blogcrawl.crawling.fetching.download import Fetch, FetchFlag, download
from blogcrawl.middlewares.failures import DownloadFailure, FailureReason
from blogcrawl.processing.document import Document
from blogcrawl.processing.tasks import PageResult, extract_links
from blogcrawl.sources.links import find_continuation_url
from blogcrawl.storage.frontier_entry import FrontierEntry, Outcome, UrlKind, UrlStatus
from blogcrawl.urls import compute_url_key

MAX_PAGE_COUNT = 100
MAX_FRAME_DEPTH = 3
MAX_COMPARED_PARAMETER_COUNT = 8
PAGE_NUMBER_SUFFIX = re.compile(r"(/page)?/[1-9]\d{0,2}$|[?&](page|paged|pg)=\d+$|[_-]\d\d?(?=\.s?html?$)")
# The response for a part must not be mistaken for that of the post, which could then count as deleted.
PART_FAILURE = DownloadFailure(FailureReason.HTTP_ERROR, "a frame or a later page of the post failed")


async def fetch_follow_ups(blog: Blog, fetch: Fetch, result: PageResult) -> Fetch:
    """Return `fetch` with a complete document, or a failed fetch. `result` is from its present document."""
    assert fetch.document
    if result.frame_url:
        return await _fetch_frame(blog, fetch, fetch.document, result.frame_url)
    return await _fetch_continuations(blog, fetch, fetch.document, result.continuation_url)


async def fetch_only_frame(blog: Blog, document: Document) -> Document | None:
    """Return `document` with the content of its frame, if it has no other content and no other link."""
    links = extract_links(document)
    if not links.frame_url or len(links.link_texts) > 1:
        return None
    return (await _fetch_frame(blog, Fetch(), document, links.frame_url)).document


def record_parts(blog: Blog, document: Document, result: PageResult) -> None:
    """Close the URLs of the pages that are part of a post, and queue those that proved not to be."""
    for index, page in enumerate(document.continuations, 1):
        if index < result.page_count:
            close_part(blog, page.url)
        elif blog.scope.contains(key := blog.scope.compute_key(page.url)):
            blog.frontier.add(build_page_entry(blog, key, page.url, POST_PATTERN))


def close_part(blog: Blog, url: str) -> None:
    """Record that `url` is part of another page, so that it gives no item of its own."""
    key = blog.scope.compute_key(url)
    entry = blog.frontier.get(key) or FrontierEntry(key, url, UrlKind.PAGE)
    if not entry.post_id and not entry.source_entry:
        entry.set_result(UrlStatus.DONE, Outcome.PART)
        blog.documents.discard(key)
        blog.frontier.save(entry)


def extends_pending_url(blog: Blog, entry: FrontierEntry) -> bool:
    """Return whether `entry` adds a page number or a parameter to the URL of an undecided possible post."""
    if entry.source_entry:
        return False
    shorter_keys = {PAGE_NUMBER_SUFFIX.sub("", entry.key)}
    path, _, query = entry.key.partition("?")
    if 2 <= len(parameters := query.split("&")) <= MAX_COMPARED_PARAMETER_COUNT:
        subsets = combinations(parameters, len(parameters) - 1)
        shorter_keys.update(f"{path}?{'&'.join(subset)}" for subset in subsets)
    return any(
        other and other.kind == UrlKind.PAGE and other.status in (UrlStatus.PENDING, UrlStatus.SAMPLED)
        for other in map(blog.frontier.get, shorter_keys - {entry.key})
    )


async def _fetch_frame(blog: Blog, fetch: Fetch, document: Document, url: str, depth: int = 1) -> Fetch:
    frame = await _download_part(blog, url)
    if not frame.response or not frame.is_successful:
        return frame if not frame.response else Fetch(failure=PART_FAILURE)
    content = build_document(frame.response)
    may_be_shell = depth < MAX_FRAME_DEPTH and extract_links(content).frame_url
    if may_be_shell and (inner_url := (await blog.extract(content)).frame_url):
        return await _fetch_frame(blog, fetch, document, inner_url, depth + 1)
    # The post keeps the URL that readers use, but its relative links belong to the frame.
    body = content.body + f'<base href="{escape(content.url)}">'.encode()
    headers = document.headers | content.headers
    flags = fetch.flags | frame.flags & FetchFlag.UNFRAMED | FetchFlag.FOLLOWED_UP
    return Fetch(frame.response, flags=flags, document=replace(document, body=body, headers=headers))


async def _fetch_continuations(blog: Blog, fetch: Fetch, document: Document, url: str | None) -> Fetch:
    pages, flags = list[Document](), fetch.flags | FetchFlag.FOLLOWED_UP
    while url and len(pages) + 1 < MAX_PAGE_COUNT:
        part = await _download_part(blog, url)
        if not part.response or not part.is_successful:
            is_missing = part.response and part.response.status in (301, 308, 404, 410)
            if not is_missing and not (part.failure and part.failure.reason.is_permanent):
                return part if not part.response else Fetch(failure=PART_FAILURE)
            flags |= FetchFlag.MISSING_PART
            break
        pages.append(build_document(part.response))
        url = find_continuation_url(document.url, extract_links(pages[-1]), len(pages) + 2)
    return Fetch(flags=flags, document=replace(document, continuations=tuple(pages)))


async def _download_part(blog: Blog, url: str) -> Fetch:
    fetch = await download(
        blog.context.crawler, url, lambda target, _: compute_url_key(target) == compute_url_key(url)
    )
    if fetch.is_successful and not isinstance(fetch.response, HtmlResponse):
        return Fetch(failure=PART_FAILURE)
    return fetch

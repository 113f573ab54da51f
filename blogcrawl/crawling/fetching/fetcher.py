"""Fetches or prefetches the input of each handler. Nothing here writes to the state."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial

from scrapy.http import HtmlResponse, Response

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.bulk.sources import BulkSources
from blogcrawl.crawling.context import is_large
from blogcrawl.crawling.discovery.scope import Scope
from blogcrawl.crawling.fetching.documents import attach_entry, build_document, load_document
from blogcrawl.crawling.fetching.download import Fetch, FetchFlag, download
from blogcrawl.crawling.fetching.follow_ups import fetch_follow_ups, fetch_only_frame
from blogcrawl.extraction.rejection import Rejection
from blogcrawl.middlewares.failures import FailureReason
from blogcrawl.middlewares.optouts import get_site_opt_outs
from blogcrawl.processing.document import Document
from blogcrawl.storage.frontier_entry import HOME_KINDS, PAGE_KINDS, FrontierEntry, Outcome, Priority, UrlKind
from blogcrawl.storage.posts import find_post
from blogcrawl.urls import compute_url_key

MAX_PREFETCH_COUNT = 32
LACKS_TRAILING_SLASH = re.compile(r"^[^?]*/[^/.?]+$")
# With these, the host may still serve plain HTTP.
TLS_FAILURES = {
    FailureReason.TLS,
    FailureReason.CONNECTION,
    FailureReason.TIMEOUT,
    FailureReason.PROXY,
    FailureReason.UNKNOWN,
}


class Fetcher:
    """Downloads, or loads from the state, the URLs of one blog."""

    def __init__(self, blog: Blog, bulk: BulkSources) -> None:
        self.blog = blog
        self.records = bulk.records
        self.crawler = blog.context.crawler
        concurrency = max(self.crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"), blog.arguments.jobs)
        self.window_size = 1 + min(concurrency, MAX_PREFETCH_COUNT)
        self._tasks: dict[str, asyncio.Task[Fetch]] = {}
        self._adds_trailing_slash = False  # Knowing that the host does saves a redirect for each post.

    def prefetch(self, entry: FrontierEntry, *, extract: bool) -> None:
        """Start to fetch `entry`, and then to extract it if `extract` is true."""
        # The limit applies when entries of a higher priority keep delaying the prefetched ones.
        can_start = entry.key not in self._tasks and len(self._tasks) < 2 * self.window_size
        if can_start and not self.records.may_replace_page(entry):
            self._tasks[entry.key] = asyncio.create_task(self._fetch(entry, extract=extract))

    async def fetch(self, entry: FrontierEntry, *, extract: bool) -> Fetch:
        """Return the fetch of `entry`. With `extract`, a worker process also extracts its document."""
        if entry.key not in self.blog.documents.keys and (fetch := await self.records.fetch_record(entry)):
            self.cancel(entry.key)
            return fetch
        if task := self._tasks.pop(entry.key, None):
            return await task
        return await self._fetch(entry, extract=extract)

    def has_started(self, key: str) -> bool:
        """Return whether this key is being prefetched."""
        return key in self._tasks

    def cancel(self, key: str) -> None:
        """Cancel the prefetch of this key, if there is one."""
        if task := self._tasks.pop(key, None):
            task.cancel()

    def close(self) -> None:
        """Cancel every prefetch."""
        for key in list(self._tasks):
            self.cancel(key)

    async def _fetch(self, entry: FrontierEntry, *, extract: bool) -> Fetch:
        blog = self.blog
        if entry.key in blog.documents.keys:
            fetch = load_document(blog, entry)
            fetch.result, fetch.config = blog.results.pop(entry.key, None), blog.config
            if incomplete_result := blog.incomplete_results.pop(entry.key, None):
                fetch = await fetch_follow_ups(blog, fetch, incomplete_result)
        elif document := self._load_archived_document(entry):
            fetch = Fetch(
                flags=FetchFlag.FOLLOWED_UP if document.continuations else FetchFlag(0), document=document
            )
        elif entry.kind == UrlKind.SEED:
            fetch = await self._download_seed(entry)
            # A new seed with a path may be the frame shell of one post.
            may_be_post = not entry.listed_count and compute_url_key(entry.url).partition("/")[2]
            if may_be_post and fetch.is_successful and isinstance(fetch.response, HtmlResponse):
                fetch.framed_document = await fetch_only_frame(blog, build_document(fetch.response))
        else:
            fetch = await self._download(entry)
            if entry.kind in PAGE_KINDS and fetch.is_successful and isinstance(fetch.response, HtmlResponse):
                fetch.document = attach_entry(build_document(fetch.response), entry)
        if fetch.document:
            if fetch.response and not fetch.document.site_opt_outs and entry.outcome != Outcome.NOT_A_POST:
                opt_outs = await get_site_opt_outs(self.crawler, fetch.document.url)
                fetch.document = replace(fetch.document, site_opt_outs=opt_outs)
            # Inside the transaction, a slow extraction would delay the next commit, and so every blog.
            is_sampled_first = fetch.response and not blog.config.templates and entry.kind == UrlKind.PAGE
            if (extract or (is_large(fetch.document) and not is_sampled_first)) and not fetch.result:
                fetch.config = blog.config
                with suppress(Exception):  # PostPipeline repeats the extraction, and reports the error.
                    fetch.result = await blog.extract(fetch.document)
        return fetch

    def _load_archived_document(self, entry: FrontierEntry) -> Document | None:
        blog = self.blog
        if entry.priority != Priority.REEXTRACTION or not blog.context.warc_index:
            return None
        post = find_post(blog.database, entry.post_id)
        archived = post and blog.context.warc_index.find_post(post.id)
        if not (post and archived and archived.metadata and archived.metadata.revision == post.revision):
            return None
        document = archived.document
        if blog.is_corrected and not document.body:  # Corrections need the page, not a feed's record.
            return None
        is_at_entry = blog.scope.compute_key(document.url) == entry.key
        return replace(document, in_sitemap=entry.sitemap_lastmod is not None) if is_at_entry else None

    async def _download(self, entry: FrontierEntry) -> Fetch:
        url = self.blog.scope.replace_origin(entry.url) if entry.key.startswith("/") else entry.url
        lacks_slash = entry.kind in PAGE_KINDS and bool(LACKS_TRAILING_SLASH.search(url))
        if lacks_slash and self._adds_trailing_slash:
            fetch = await self._download_url(entry, url + "/")
            if fetch.response and fetch.response.status < 400:
                return fetch
            self._adds_trailing_slash = False
        fetch = await self._download_url(entry, url)
        self._adds_trailing_slash |= bool(lacks_slash and fetch.response and fetch.response.url == url + "/")
        return fetch

    async def _download_seed(self, entry: FrontierEntry) -> Fetch:
        blog = self.blog
        fetch = await self._download_url(entry, entry.url)
        if blog.seed.is_scheme_guessed and fetch.failure and fetch.failure.reason in TLS_FAILURES:
            http_url = entry.url.replace("https", "http", 1)
            if (http_fetch := await self._download_url(entry, http_url)).response:
                blog.record.url, blog.config = http_url, replace(blog.config, blog_url=http_url)
                return http_fetch
        has_moved = blog.scope.host != Scope(blog.seed.url).host
        if has_moved and (not fetch.response or fetch.response.status >= 400):
            return await self._download_url(entry, blog.scope.home_url)  # The seed no longer redirects there.
        return fetch

    async def _download_url(self, entry: FrontierEntry, url: str) -> Fetch:
        may_render = self.blog.arguments.render and (entry.kind in PAGE_KINDS or entry.kind in HOME_KINDS)
        return await download(
            self.crawler,
            url,
            partial(self._may_follow, entry),
            validators=entry.validators,
            needs_rendering=partial(self._needs_rendering, url) if may_render else None,
        )

    async def _needs_rendering(self, url: str, response: Response) -> bool:
        if "#" in url:  # A hash route.
            return True
        return (await self.blog.extract(build_document(response))).rejection == Rejection.NEEDS_JAVASCRIPT

    def _may_follow(self, entry: FrontierEntry, target_url: str, is_temporary: bool) -> bool:
        blog = self.blog
        key = blog.scope.compute_key(target_url)
        if entry.kind in HOME_KINDS and blog.record.succeeded_at and is_temporary:
            # A temporary redirect to a status page or a parking service does not move a known blog.
            return key.startswith("/") or Scope(target_url).host == Scope(blog.seed.url).host
        if entry.source_entry:  # A feed may wrap its links in another site's redirects.
            return key.startswith("/") or not entry.key.startswith("/")
        return entry.kind not in PAGE_KINDS or key == entry.key or blog.scope.contains(key)

"""Passes each fetch to the handler for its kind of URL, which sets the result that the loop then saves."""

from scrapy.http import Response

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.bulk.sources import BulkSources
from blogcrawl.crawling.discovery.feeds import queue_feed_entries
from blogcrawl.crawling.discovery.home_page import detect_bot_challenge, handle_home
from blogcrawl.crawling.discovery.sitemaps import queue_sitemap_entries, queue_unlisted_entries
from blogcrawl.crawling.fetching.download import Fetch, serialize_validators
from blogcrawl.crawling.pages.handler import PageHandler
from blogcrawl.crawling.verification.failures import record_absence, record_failed_fetch
from blogcrawl.middlewares.headers import get_header
from blogcrawl.sources.feeds import parse_feed
from blogcrawl.sources.sitemaps import is_truncated, parse_sitemap
from blogcrawl.sources.xml import DocumentLimitError
from blogcrawl.storage.frontier_entry import (
    HOME_KINDS,
    PAGE_KINDS,
    SITEMAP_KINDS,
    FrontierEntry,
    Outcome,
    UrlKind,
    UrlStatus,
)
from blogcrawl.storage.requeue import requeue_skipped_feeds
from blogcrawl.urls import normalize_url

MISSING_FEED_OUTCOMES = (Outcome.NOT_FOUND, Outcome.GONE, Outcome.WRONG_FORMAT)


class Dispatcher:
    """Holds the handlers of one blog."""

    def __init__(self, blog: Blog, page_handler: PageHandler, bulk: BulkSources) -> None:
        self.blog = blog
        self.page_handler = page_handler
        self.bulk = bulk

    async def dispatch(self, entry: FrontierEntry, fetch: Fetch) -> None:
        """Act on `fetch`, and set the status and outcome of `entry`."""
        blog, response = self.blog, fetch.response
        try:
            if entry.kind in (UrlKind.API, UrlKind.API_PAGE):
                await self.bulk.handle_fetch(entry, fetch)
            elif fetch.document:
                await self.page_handler.handle(entry, fetch)
            elif response and fetch.is_successful:
                await self._dispatch_response(entry, fetch, response)
            elif response and response.status == 304 and entry.validators:
                entry.status = UrlStatus.DONE
                if entry.outcome == Outcome.HOME:
                    blog.set_home(normalize_url(response.url) or entry.url)
            else:
                record_failed_fetch(blog, entry, fetch)
                self.bulk.records.review_failure(entry)
                if entry.kind in HOME_KINDS:
                    await detect_bot_challenge(blog, entry, response)
        except DocumentLimitError as error:
            entry.set_result(UrlStatus.REJECTED, Outcome.TOO_LARGE, str(error))
        if entry.kind in SITEMAP_KINDS:
            queue_unlisted_entries(blog, entry)
        if entry.key == blog.record.feed_key and entry.outcome in MISSING_FEED_OUTCOMES:
            blog.record.feed_key = None
            requeue_skipped_feeds(blog.frontier)

    async def _dispatch_response(self, entry: FrontierEntry, fetch: Fetch, response: Response) -> None:
        entry.validators = None if entry.kind in PAGE_KINDS else serialize_validators(response)
        if entry.kind in PAGE_KINDS:  # An HTML response would have had a document.
            record_absence(self.blog, entry, Outcome.WRONG_FORMAT, "not HTML")
        elif entry.kind in HOME_KINDS:
            await handle_home(self.blog, self.bulk, entry, fetch)
        elif entry.kind in SITEMAP_KINDS:
            _handle_sitemap(self.blog, entry, response)
        else:
            _handle_feed(self.blog, entry, response)


def _handle_feed(blog: Blog, entry: FrontierEntry, response: Response) -> None:
    blog.traps.record_miss(entry)  # Until one of its entries proves to be a post.
    if not (feed := parse_feed(response.body, response.url, get_header(response.headers, "Content-Type"))):
        record_absence(blog, entry, Outcome.WRONG_FORMAT, "not a feed")
        return
    if entry.kind != UrlKind.FEED_PAGE and feed.entries:
        entry.set_kind(UrlKind.FEED)
        blog.record.feed_key = entry.key
    queue_feed_entries(blog, entry, feed)
    _set_xml_result(entry, Outcome.FEED, is_complete=not is_truncated(response.body))


def _handle_sitemap(blog: Blog, entry: FrontierEntry, response: Response) -> None:
    entries = list(parse_sitemap(response.body, response.url, get_header(response.headers, "Content-Type")))
    if not entries and b"urlset" not in response.body[:1024]:
        record_absence(blog, entry, Outcome.WRONG_FORMAT, "not a sitemap")
        blog.traps.record_miss(entry)
        return
    is_complete = not is_truncated(response.body)
    if queue_sitemap_entries(blog, entry, entries, is_complete=is_complete):
        blog.traps.record_hit(entry)
    else:
        blog.traps.record_miss(entry)
    if entry.kind == UrlKind.SITEMAP_GUESS:
        entry.set_kind(UrlKind.SITEMAP)
    _set_xml_result(entry, Outcome.SITEMAP, is_complete=is_complete)


def _set_xml_result(entry: FrontierEntry, outcome: Outcome, *, is_complete: bool) -> None:
    if is_complete:
        entry.set_result(UrlStatus.DONE, outcome)
    else:
        entry.set_result(UrlStatus.FAILED, Outcome.TRUNCATED, f"{outcome} is truncated")

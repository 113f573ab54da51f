"""The crawl loop's interface to one blog's bulk sources."""

import time
from functools import cached_property

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.bulk.api_reader import API_KEY, ApiReader
from blogcrawl.crawling.bulk.multipage import MultipageSearch
from blogcrawl.crawling.bulk.record_selector import RecordSelector
from blogcrawl.crawling.fetching.download import Fetch
from blogcrawl.sources.links import PageLinks, find_api_url
from blogcrawl.spider_arguments import SourceSelection
from blogcrawl.storage.bulk import BulkStore
from blogcrawl.storage.frontier_entry import SITEMAP_KINDS, FrontierEntry, UrlKind

SITEMAP_CHECK_INTERVAL_SECONDS = 7 * 24 * 3600
FEED_KINDS = (UrlKind.FEED, UrlKind.FEED_GUESS, UrlKind.FEED_PAGE)


class BulkSources:
    """`records` decides whether a post's record replaces its page."""

    def __init__(self, blog: Blog) -> None:
        self.blog = blog
        self._store = BulkStore(blog.database, blog.record.id)
        self._api = ApiReader(blog, self._store)
        self._search = MultipageSearch(blog, self._store)
        self.records = RecordSelector(blog, self._store, self._api, self._search)
        self._uses_api = blog.arguments.sources == SourceSelection.AUTO

    def start_run(self) -> None:
        """Queue this run's first API request. Call it before the blog's record is updated for this run."""
        self.records.start_run()
        if self._uses_api:
            self._api.start_run()

    def discover_api(self, home_links: PageLinks) -> None:
        """Queue the API that the home page advertises, if it is new."""
        if self._uses_api and (root_url := find_api_url(home_links)):
            self._api.set_root_url(root_url)

    async def handle_fetch(self, entry: FrontierEntry, fetch: Fetch) -> None:
        """Handle the fetch of an entry of the kind API or API_PAGE."""
        (self._api if entry.key == API_KEY else self._search).handle_fetch(entry, fetch)

    def is_redundant(self, entry: FrontierEntry) -> bool:
        """Return whether this run can postpone `entry`, because the API provides the same posts."""
        cursor = self._api.cursor
        if not self._uses_api:
            return entry.kind in (UrlKind.API, UrlKind.API_PAGE)
        if not cursor or cursor.has_failed:
            return False
        if entry.kind == UrlKind.PAGE:
            api_post = self._store.find_api_post(entry.key)
            return bool(api_post and api_post.is_protected and not entry.post_id)
        if entry.kind in SITEMAP_KINDS:
            is_recent = 0 <= time.time() - entry.downloaded_at < SITEMAP_CHECK_INTERVAL_SECONDS
            is_due = self._api.has_found_changes or self.blog.arguments.full or entry.failure_count
            return is_recent and not is_due and not cursor.listing and self._lists_every_post
        if entry.kind in (UrlKind.PAGINATION, UrlKind.LISTING):
            return not cursor.listing and self._lists_every_post
        return entry.kind in FEED_KINDS

    @cached_property
    def _lists_every_post(self) -> bool:
        """Whether the API has listed every post that it counts, and every post found so far."""
        cursor = self._api.cursor
        return bool(cursor and cursor.hidden_count == 0 and not self._store.has_posts_outside_api())

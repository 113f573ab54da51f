"""Reads a blog's API one response at a time, and queues the new, edited and removed posts."""

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.bulk.cursor import ApiCursor
from blogcrawl.crawling.bulk.requeue import requeue_as_page
from blogcrawl.crawling.discovery.feeds import queue_feed_entry
from blogcrawl.crawling.fetching.download import Fetch
from blogcrawl.crawling.verification.failures import record_failed_fetch
from blogcrawl.middlewares.failures import FailureReason
from blogcrawl.middlewares.headers import convert_headers
from blogcrawl.processing.document import Source
from blogcrawl.sources.apis import Api, ApiPage, ApiPost, Listing, create_api, is_blogger_feed
from blogcrawl.sources.feeds import FeedEntry
from blogcrawl.storage.bulk import ApiPostRecord, BulkStore
from blogcrawl.storage.frontier_entry import FrontierEntry, Outcome, Priority, UrlKind, UrlStatus

API_KEY = "api"  # Of the one frontier entry whose URL is the cursor's next request, and of the stored cursor.
# The errors of a server that cannot produce so large a response.
OVERLOAD_STATUSES = (400, 500, 502, 504)
OVERLOAD_REASONS = (FailureReason.TIMEOUT, FailureReason.TOO_LARGE, FailureReason.TRUNCATED)


class ApiReader:
    """`cursor` is None unless the blog has advertised an API."""

    def __init__(self, blog: Blog, store: BulkStore) -> None:
        self.blog = blog
        self.store = store
        self.cursor = store.load_state(API_KEY, ApiCursor.from_json)
        self.has_found_changes = False  # In this run.
        self._has_failed_before = bool(self.cursor and self.cursor.has_failed)
        self._has_skipped_page = False  # Since the last valid response.
        # Such a run has queued every post, so each needs its record before it is dequeued.
        self._rereads_all_posts = blog.arguments.full or blog.arguments.reextract

    @property
    def source(self) -> Source:
        """The `source` field of the items that come from this API."""
        return Source.FEED if self.cursor and is_blogger_feed(self.cursor.root_url) else Source.API

    def set_root_url(self, root_url: str) -> None:
        """Use the API at `root_url`, which the home page advertises."""
        if not self.cursor:
            self.cursor = ApiCursor(root_url, create_api(root_url).max_page_size)
        elif self.cursor.root_url == root_url:
            return
        self.cursor.root_url = root_url
        self._queue_request(self.cursor)

    def start_run(self) -> None:
        """Queue the first request of a run. After a failure, the frontier's backoff decides instead."""
        if cursor := self.cursor:
            if self._rereads_all_posts:
                cursor.start(Listing.ALL)
            if self._rereads_all_posts or not cursor.has_failed:
                self._queue_request(cursor)

    def handle_fetch(self, entry: FrontierEntry, fetch: Fetch) -> None:
        """Act on the response to the cursor's request, and point `entry` to the next request, if any."""
        cursor = self.cursor
        assert cursor
        response, page = fetch.response, None
        if response and fetch.is_successful:
            headers = convert_headers(response.headers)
            page = self._create_api(cursor).parse_page(
                response.body, headers, cursor.offset, cursor.page_size
            )
        if page and self._is_valid(cursor, page):
            cursor.has_failed, entry.failure_count = False, 0
            self._has_skipped_page = False
            self._read_page(cursor, page)
        elif page:
            cursor.has_failed = True
            cursor.start(Listing.ALL)  # The stored offset may be the cause.
        else:
            can_continue = _indicates_overload(fetch) and (
                cursor.reduce_page_size() or self._skip_page(cursor)
            )
            cursor.has_failed = not can_continue
        if cursor.has_failed or not cursor.listing:
            cursor.max_page_size = self._create_api(cursor).max_page_size
        self._update_entry(cursor, entry)
        if cursor.has_failed:
            entry.set_result(UrlStatus.UNCONFIRMED, Outcome.WRONG_FORMAT, "not a listing of the blog's posts")
            if not fetch.is_successful:
                record_failed_fetch(self.blog, entry, fetch)
            entry.status = UrlStatus.UNCONFIRMED  # It is retried, but the pages still provide every post.

    def _skip_page(self, cursor: ApiCursor) -> bool:
        """Skip a page if the last run failed too, as it does on a post that the server cannot render."""
        if self._has_skipped_page or not self._has_failed_before or not cursor.skip_page():
            return False
        self._has_skipped_page = True
        cursor.max_page_size = self._create_api(cursor).max_page_size
        return True

    def _is_valid(self, cursor: ApiCursor, page: ApiPage) -> bool:
        keys = [self.blog.scope.compute_key(post.url) for post in page.posts]
        if not cursor.offset:  # A large site's API is too costly for a blog in one of its directories.
            return 2 * sum(map(self.blog.scope.contains, keys)) > len(keys)
        if cursor.listing != Listing.ALL or (page.total_count is None and not keys):
            return True
        if page.total_count and page.total_count <= cursor.offset + cursor.page_size:
            return True  # The last page may have nothing new, if a plugin hides posts that the total counts.
        # Any other page has a new post, unless it is an error or a cache has ignored the query.
        records = map(self.store.find_api_post, keys)
        return any(not record or record.listing_number != cursor.listing_number for record in records)

    def _read_page(self, cursor: ApiCursor, page: ApiPage) -> None:
        are_changed = [self._read_post(post, cursor.listing_number) for post in page.posts]
        self.has_found_changes |= any(are_changed)
        if cursor.listing != Listing.ALL:
            cursor.advance_changes(
                page, self.store.count_api_posts(), is_last_post_changed=any(are_changed[-1:])
            )
            return
        if not page.next_offset:
            for key in self.store.pop_unlisted_keys(cursor.listing_number):
                requeue_as_page(self.blog, key, Priority.REMOVED_POST)
        cursor.advance_full_listing(page, 0 if page.next_offset else self.store.count_api_posts())

    def _read_post(self, post: ApiPost, listing_number: int) -> bool:
        """Queue `post` if it is new or modified, and return whether it is."""
        blog = self.blog
        key = blog.scope.compute_key(post.url)
        previous = self.store.find_api_post(key)
        current = ApiPostRecord(post.entry.modified or "", post.is_protected, listing_number)
        self.store.save_api_post(key, current)
        is_changed = not previous or (previous.modified, previous.is_protected) != current[:2]
        if (is_changed or self._rereads_all_posts) and blog.scope.contains(key):
            entry = blog.frontier.get(key)
            if entry and (not previous or not is_changed):
                entry.feed_version = None  # A difference from a feed's entry does not indicate an edit.
                blog.frontier.save(entry)
            queue_feed_entry(blog, FeedEntry(post.url, post.entry), API_KEY)
            was_reextraction = entry and entry.priority == Priority.REEXTRACTION
            if was_reextraction and not is_changed and (entry := blog.frontier.get(key)):
                entry.priority = Priority.REEXTRACTION  # With any other, its WARC record would be ignored.
                blog.frontier.save(entry)
        return is_changed

    def _queue_request(self, cursor: ApiCursor) -> None:
        if not cursor.listing:
            cursor.start(Listing.MODIFIED)
        entry = self.blog.frontier.get(API_KEY) or FrontierEntry(API_KEY, cursor.root_url, UrlKind.API)
        self._update_entry(cursor, entry)
        entry.kind, entry.priority = UrlKind.API, Priority.API
        self.blog.frontier.save(entry)

    def _update_entry(self, cursor: ApiCursor, entry: FrontierEntry) -> None:
        """Save `cursor`, and make `entry` its next request."""
        self.store.save_state(API_KEY, cursor.to_json())
        if not cursor.listing:
            entry.set_result(UrlStatus.DONE, Outcome.FEED)
            return
        entry.url = self._create_api(cursor).build_url(cursor.listing, cursor.offset, cursor.page_size)
        # A later page waits for the posts of the earlier ones, which bounds the HTML in the state.
        entry.kind = UrlKind.API_PAGE if cursor.offset and not self._rereads_all_posts else UrlKind.API
        entry.status, entry.priority = UrlStatus.PENDING, entry.get_default_priority()

    def _create_api(self, cursor: ApiCursor) -> Api:
        return create_api(cursor.root_url, include_comments="comments" in self.blog.arguments.optional_fields)


def _indicates_overload(fetch: Fetch) -> bool:
    if fetch.failure:
        return fetch.failure.reason in OVERLOAD_REASONS
    return bool(fetch.response and fetch.response.status in OVERLOAD_STATUSES)

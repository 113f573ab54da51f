"""Fills a blog's frontier from its feed, and queues the posts that have changed."""

import json
import zlib
from dataclasses import replace
from datetime import datetime

from blogcrawl.crawling.blog import Blog
from blogcrawl.sources.feeds import Feed, FeedEntry
from blogcrawl.storage.frontier_entry import (
    PAGE_KINDS,
    TEMPORARY_PRIORITIES,
    FrontierEntry,
    Outcome,
    Priority,
    UrlKind,
    UrlStatus,
)
from blogcrawl.storage.posts import set_post_guid
from blogcrawl.storage.requeue import requeue_listings
from blogcrawl.timestamps import format_timestamp
from blogcrawl.urls import compute_host_key, normalize_url

MAX_TRACKED_FEED_ENTRY_COUNT = 50
TIMESTAMP_TOLERANCE_SECONDS = 36 * 3600  # A timestamp may be a date alone, in any time zone.


def queue_feed_entries(blog: Blog, feed_page: FrontierEntry, feed: Feed) -> None:
    """Queue the new and changed entries of one page of a feed, and the next page if any were new."""
    record, pattern = blog.record, blog.compute_pattern(feed_page.key)
    entries = _select_own_entries(blog, feed_page, feed)
    are_new = [queue_feed_entry(blog, entry, pattern) for entry in entries]
    if feed_page.key == record.feed_key and feed.entries and not entries:
        record.feed_key = None  # Another candidate may be the blog's feed.
    elif feed_page.key == record.feed_key:
        keys = [blog.scope.compute_key(entry.url) for entry in entries]
        _queue_removed_entries(blog, keys)
        _record_outside_patterns(blog, keys)
        if record.completed_at and all(are_new) and not (record.has_sitemap or record.has_pagination):
            requeue_listings(blog.frontier)  # Only they show the posts that no longer fit in the feed.
    if any(are_new) and feed.next_url and (url := normalize_url(feed.next_url)):
        key = blog.scope.compute_key(url)
        next_page = blog.frontier.get(key) or FrontierEntry(key, url, UrlKind.FEED_PAGE)
        if not blog.is_visited(next_page) and key != feed_page.key:
            next_page.kind, next_page.priority = UrlKind.FEED_PAGE, Priority.FEED_PAGE
            next_page.status = UrlStatus.PENDING
            blog.frontier.save(next_page)


def queue_feed_entry(blog: Blog, feed_entry: FeedEntry, referrer_pattern: str) -> bool:
    """Queue a post if its entry is new or has changed. Return whether the entry is new."""
    url, source_entry = normalize_url(feed_entry.url), feed_entry.entry
    if (
        not url
        or blog.context.is_excluded(url)
        or not blog.scope.get_relative_path(key := blog.scope.compute_key(url))
    ):
        return False
    entry = blog.frontier.get(key) or FrontierEntry(key, url, UrlKind.PAGE, referrer_pattern=referrer_pattern)
    modified = format_optional_time(feed_entry.modified or feed_entry.published)
    content = repr((source_entry.title, source_entry.html, source_entry.author, sorted(source_entry.tags)))
    version = f"{modified} {zlib.crc32(content.encode(errors='replace')):x}"
    if version == entry.feed_version or entry.kind not in PAGE_KINDS:
        return False
    is_new = entry.feed_version is None
    # An entry is evidence for a post, also at a URL that was rejected or missing.
    was_rejected = entry.status != UrlStatus.SAMPLED and entry.outcome not in (Outcome.POST, Outcome.COPY)
    if not is_new or was_rejected or may_be_modified(blog, entry, format_optional_time(feed_entry.modified)):
        requeue_entry(blog, entry)
    if entry.post_id and source_entry.guid:
        set_post_guid(blog.database, entry.post_id, source_entry.guid)
    entry.source_entry, entry.feed_version = json.dumps(source_entry.to_json()), version
    if entry.status == UrlStatus.DONE:
        entry.discard_source_html()
    entry.kind, entry.priority = UrlKind.PAGE, Priority.FEED_ENTRY
    entry.published = source_entry.published or entry.published
    entry.recency = format_optional_time(feed_entry.published) or modified
    blog.frontier.save(entry)
    return is_new


def is_foreign_feed_entry(blog: Blog, entry: FrontierEntry, final_url: str) -> bool:
    """Return whether a feed's link to another host has not redirected to the blog."""
    return bool(entry.source_entry) and not entry.post_id and not _is_own_url(blog, final_url)


def _select_own_entries(blog: Blog, feed_page: FrontierEntry, feed: Feed) -> list[FeedEntry]:
    """Return the entries that may lead to the blog's posts, unlike a link blog's links to other sites."""
    own_entries = [entry for entry in feed.entries if _is_own_url(blog, entry.url)]
    hosts = {compute_host_key(entry.url) for entry in feed.entries}
    if own_entries or len(hosts) != 1:
        return own_entries
    if hosts != {compute_host_key(feed.home_url or "")}:
        return feed.entries  # The host may be a redirector.
    if not feed_page.key.startswith("/"):
        return []  # It is another site's feed.
    # The blog is configured with another name of its host.
    urls = ((normalize_url(entry.url), entry) for entry in feed.entries)
    return [replace(entry, url=blog.scope.replace_origin(url)) for url, entry in urls if url]


def _is_own_url(blog: Blog, url: str) -> bool:
    """Return whether `url` is on the blog's host or a subdomain, or on the host of the seed's feed."""
    host = compute_host_key(url)
    return f".{host}".endswith(f".{blog.scope.host}") or host == compute_host_key(blog.seed.feed_url or "")


def _queue_removed_entries(blog: Blog, keys: list[str]) -> None:
    """Queue the posts that have left the feed although an older one remains."""
    previous_keys, current_keys = blog.record.feed_entry_keys, set(keys)
    end = max((index for index, key in enumerate(previous_keys) if key in current_keys), default=0)
    for key in previous_keys[:end]:
        if key not in current_keys and (entry := blog.frontier.get(key)) and entry.post_id:
            entry.priority = Priority.REMOVED_POST
            requeue_entry(blog, entry)
    blog.record.feed_entry_keys = keys[:MAX_TRACKED_FEED_ENTRY_COUNT]


def _record_outside_patterns(blog: Blog, keys: list[str]) -> None:
    if blog.record.outside_patterns or any(map(blog.scope.contains, keys)):
        return
    blog.record.outside_patterns = sorted({blog.compute_pattern(key) for key in keys if key.startswith("/")})
    if blog.record.outside_patterns and (home := blog.frontier.get("home") or blog.frontier.get("seed")):
        requeue_entry(blog, home)  # Its links to such URLs were ignored.


def requeue_entry(blog: Blog, entry: FrontierEntry, status: UrlStatus = UrlStatus.PENDING) -> None:
    """Save `entry` with `status`, and discard what is stored of its outdated page."""
    entry.status, entry.validators = status, None
    if entry.priority in TEMPORARY_PRIORITIES - {Priority.REMOVED_POST}:
        entry.priority = entry.get_default_priority()
    blog.documents.discard(entry.key)
    blog.results.pop(entry.key, None)
    blog.frontier.save(entry)


def may_be_modified(blog: Blog, entry: FrontierEntry, modified: str) -> bool:
    """Return whether an earlier run downloaded `entry`, perhaps before `modified`, which may be empty."""
    earliest = format_timestamp(entry.downloaded_at - TIMESTAMP_TOLERANCE_SECONDS)
    return blog.is_outdated(entry) and (not modified or modified > earliest)


def format_optional_time(value: datetime | None) -> str:
    """Return the timestamp of `value`, or "" for None."""
    return format_timestamp(value) if value else ""

"""Fills a blog's frontier from its sitemaps, and queues the posts that they show as changed or removed.

The invariant is that every post was downloaded after the latest change in what the sitemaps say about it. A
sitemap that could not be read says nothing, so the posts that were downloaded meanwhile are compared with it
when it can be read again.
"""

import re
import time
from collections.abc import Iterator

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.discovery import url_conventions
from blogcrawl.crawling.discovery.feeds import (
    TIMESTAMP_TOLERANCE_SECONDS,
    format_optional_time,
    may_be_modified,
    requeue_entry,
)
from blogcrawl.crawling.discovery.links import build_page_entry
from blogcrawl.sources.sitemaps import SitemapEntry
from blogcrawl.storage.frontier_entry import PAGE_KINDS, FrontierEntry, Outcome, Priority, UrlKind, UrlStatus
from blogcrawl.urls import normalize_url

SITEMAP_OF_LISTINGS = re.compile(
    r"(?i)(?<![a-z])(tags?|categor(y|ies)|authors?|users|taxonomies|attachment)(?![a-z])"
)
SITEMAP_OF_POSTS = re.compile(r"(?i)post|blog|article")
SITEMAP_OF_PAGES = re.compile(
    r"(?i)(^page-sitemap\d*|^sitemap-pages|posts-page-\d+)\.xml|sitemap-subtype=page\b"
)
# When a sitemap starts to list a URL, it is requested again unless it had one of these outcomes.
EXPECTED_OUTCOMES = {None, Outcome.POST, Outcome.HOME, Outcome.SITEMAP}
# If nearly every lastmod changes, the site was probably rebuilt, so only a few posts are checked.
MIN_REBUILD_PAGE_COUNT = 10
MIN_REBUILD_SHARE = 0.9
REBUILD_CHECK_COUNT = 2
# If every lastmod is always current, it says nothing about edits, so the posts are checked in rotation.
MIN_ROTATION_COUNT = 100
ROTATION_RUN_COUNT = 10


def queue_sitemap_entries(
    blog: Blog, sitemap: FrontierEntry, entries: list[SitemapEntry], *, is_complete: bool
) -> bool:
    """Queue the new and changed URLs of a sitemap. Return whether any page was in no sitemap before.

    `sitemap` must still have the result of its previous visit. If `is_complete`, the URLs that it omits are
    marked for `queue_unlisted_entries`.
    """
    pattern, listed_keys = blog.compute_pattern(sitemap.key), set()
    for part in _select_parts(blog, [entry for entry in entries if entry.is_sitemap], pattern):
        listed_keys.add(part.key)
        if changed_part := _merge_entry(blog, sitemap, part, blog.frontier.get(part.key)):
            requeue_entry(blog, changed_part)
    has_new_page, page_count, changed_pages = False, 0, []
    for page in _select_pages(blog, [entry for entry in entries if not entry.is_sitemap], pattern):
        listed_keys.add(page.key)
        page_count += 1
        existing = blog.frontier.get(page.key)
        has_new_page |= not existing or existing.sitemap_lastmod is None
        if changed_page := _merge_entry(blog, sitemap, page, existing):
            changed_pages.append(changed_page)
    if page_count:
        blog.record.has_sitemap = True
        _queue_changed_pages(blog, sitemap, changed_pages, page_count, _is_always_current(blog, entries))
    if is_complete and sitemap.visited_run:
        blog.frontier.mark_removed_from_sitemap(sitemap.key, listed_keys)
    is_new_part = sitemap.kind == UrlKind.SITEMAP_PART and not sitemap.visited_run
    if is_complete and sitemap.outcome != Outcome.SITEMAP and not is_new_part:
        # A post may have been added to it and removed again while it could not be read.
        blog.frontier.mark_unlisted(downloaded_before=blog.record.started_at)
    return has_new_page


def queue_unlisted_entries(blog: Blog, sitemap: FrontierEntry) -> None:
    """Queue the marked posts and stored pages, unless a sitemap after `sitemap` may still list them."""
    upcoming = blog.frontier.get_pending(2)
    if any(other.priority < Priority.SITEMAP_GUESS and other.key != sitemap.key for other in upcoming):
        return
    for entry in blog.frontier.pop_unlisted():
        entry.discard_source_html()  # Only its page can show that the post still exists.
        if entry.post_id:
            entry.priority = Priority.REMOVED_POST
        if entry.post_id or entry.key in blog.documents.keys:
            requeue_entry(blog, entry)
        else:
            blog.frontier.save(entry)


def _merge_entry(
    blog: Blog, sitemap: FrontierEntry, listed: FrontierEntry, existing: FrontierEntry | None
) -> FrontierEntry | None:
    """Store that `sitemap` lists `listed`. Return `existing` if its lastmod changed after its download."""
    lastmod = listed.sitemap_lastmod
    if existing and (existing.sitemap_lastmod, existing.sitemap_key) == (lastmod, sitemap.key):
        return None
    previous_lastmod = existing.sitemap_lastmod if existing else None
    if listed.kind == UrlKind.PAGE and previous_lastmod is None and not (existing and existing.source_entry):
        min_priority = listed.priority
        listed = build_page_entry(blog, listed.key, listed.url, listed.referrer_pattern, "", lastmod)
        listed.priority = max(min_priority, listed.priority)
    if not existing:
        listed.sitemap_key = sitemap.key
        blog.frontier.add(listed)
        return None
    is_promoted = previous_lastmod is None and Priority.DEFERRED > existing.priority > listed.priority
    if is_promoted and existing.kind in PAGE_KINDS and not existing.source_entry:
        existing.kind, existing.priority, existing.recency = listed.kind, listed.priority, listed.recency
    was_missed = existing.sitemap_key is None and (
        existing.status == UrlStatus.SKIPPED
        or (existing.outcome not in EXPECTED_OUTCOMES and blog.is_outdated(existing))
    )
    existing.sitemap_lastmod, existing.sitemap_key = lastmod, sitemap.key
    blog.frontier.save(existing)
    if existing.kind in (UrlKind.PAGINATION, UrlKind.LISTING) and not existing.post_id:
        return None
    if was_missed or (previous_lastmod is None and lastmod and may_be_modified(blog, existing, lastmod)):
        requeue_entry(blog, existing)
        return None
    return existing if previous_lastmod not in (None, lastmod) and blog.is_outdated(existing) else None


def _queue_changed_pages(
    blog: Blog, sitemap: FrontierEntry, pages: list[FrontierEntry], page_count: int, is_always_current: bool
) -> None:
    was_rebuilt = page_count >= MIN_REBUILD_PAGE_COUNT and len(pages) >= MIN_REBUILD_SHARE * page_count
    check_count = REBUILD_CHECK_COUNT if was_rebuilt else len(pages)
    if is_always_current:
        check_count = max(MIN_ROTATION_COUNT, page_count // ROTATION_RUN_COUNT)
    # The posts that were visited longest ago come first, so that every post is checked in some run.
    for index, page in enumerate(sorted(pages, key=lambda page: (not page.post_id, page.visited_run))):
        if index < check_count or page.status != UrlStatus.DONE:
            requeue_entry(blog, page)
        elif is_always_current:  # The next run sees it as changed again.
            page.sitemap_lastmod, sitemap.validators = "", None
            blog.frontier.save(page)
        else:
            requeue_entry(blog, page, UrlStatus.UNVERIFIED)
            blog.record.has_unverified_urls = True


def _is_always_current(blog: Blog, entries: list[SitemapEntry]) -> bool:
    """Return whether nearly every lastmod is the present day, as it also was in an earlier run."""
    record, earliest = blog.record, time.time() - TIMESTAMP_TOLERANCE_SECONDS
    current_count = sum(bool(entry.lastmod and entry.lastmod.timestamp() > earliest) for entry in entries)
    is_current = current_count >= MIN_REBUILD_SHARE * len(entries)
    record.current_lastmod_run = (record.current_lastmod_run or record.run_number) if is_current else 0
    return 0 < record.current_lastmod_run < record.run_number


def _select_parts(blog: Blog, entries: list[SitemapEntry], pattern: str) -> Iterator[FrontierEntry]:
    """Yield the parts of an index that may list posts, the most likely first."""
    names = {entry: entry.url.rpartition("/")[2].replace("_", "-") for entry in entries}
    of_pages = {entry for entry, name in names.items() if SITEMAP_OF_PAGES.search(name)}
    of_posts = {entry for entry, name in names.items() if SITEMAP_OF_POSTS.search(name)} - of_pages
    for entry in sorted(entries, key=lambda entry: entry not in of_posts):
        has_no_posts = SITEMAP_OF_LISTINGS.search(names[entry]) or (of_posts and entry in of_pages)
        if not has_no_posts and (url := normalize_url(entry.url)):
            part = FrontierEntry(
                blog.scope.compute_key(url), url, UrlKind.SITEMAP_PART, referrer_pattern=pattern
            )
            part.sitemap_lastmod = format_optional_time(entry.lastmod)
            yield part


def _select_pages(blog: Blog, entries: list[SitemapEntry], pattern: str) -> Iterator[FrontierEntry]:
    scope = blog.scope
    # The sitemap may use another name of the host. Its paths are then tried with the limits of plain links.
    is_for_other_host = not any(scope.compute_key(entry.url).startswith("/") for entry in entries)
    for entry in entries:
        if not (url := normalize_url(entry.url)):
            continue
        key = scope.compute_key(url := scope.replace_origin(url) if is_for_other_host else url)
        if scope.contains(key) and not url_conventions.is_file(url):
            lastmod = format_optional_time(entry.lastmod)
            page = FrontierEntry(key, url, UrlKind.PAGE, referrer_pattern=pattern, sitemap_lastmod=lastmod)
            page.priority = Priority.PAGE if is_for_other_host else page.priority
            yield page

"""Fills a blog's frontier from the links of its home page, its listings and its posts."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.discovery import url_conventions
from blogcrawl.crawling.discovery.feed_and_sitemap_urls import queue_feeds
from blogcrawl.crawling.discovery.traps import HOME_PATTERN, POST_PATTERN
from blogcrawl.extraction.page_type.url_features import compute_url_features
from blogcrawl.processing.sampling import compute_sample_order
from blogcrawl.sources.links import (
    PageLinks,
    find_continuation_url,
    get_page_number,
    is_rooted,
)
from blogcrawl.storage.frontier_entry import FrontierEntry, Outcome, Priority, UrlKind, UrlStatus


class Link(NamedTuple):
    url: str
    text: str


def queue_home_links(blog: Blog, links: PageLinks) -> int:
    """Queue the feeds and pages that the home page links to. Return the number of pages."""
    scope = blog.scope
    queue_feeds(blog, links)
    for url in (scope.home_url, scope.build_url("")):
        home = FrontierEntry(scope.compute_key(url), url, UrlKind.LISTING, is_listed=True)
        home.set_result(UrlStatus.DONE, Outcome.HOME)
        blog.frontier.add(home)
    if links.frame_url:
        links = replace(links, link_texts={links.frame_url: ""} | links.link_texts)
    page_links = _resolve_links(blog, links, links.link_texts, allows_outside=True)
    _queue_listed(blog, page_links, HOME_PATTERN, referrer_key=None)
    if (
        scope.path_prefix
        and not _has_post_candidate(blog, page_links)
        and (patterns := _find_outside_patterns(blog, links))
    ):
        blog.record.outside_patterns = sorted({*patterns, *blog.record.outside_patterns})
        page_links = _resolve_links(blog, links, links.link_texts, allows_outside=True)
        _queue_listed(blog, page_links, HOME_PATTERN, referrer_key=None)
    return len(page_links)


def queue_listing_links(blog: Blog, listing: FrontierEntry, links: PageLinks) -> list[FrontierEntry]:
    """Queue the links of any page that is not a post. Return the possible posts that it is first to list."""
    pattern, is_inside = blog.compute_pattern(listing.key), blog.scope.contains(listing.key)
    page_links = _resolve_links(blog, links, links.link_texts, allows_outside=is_inside)
    newly_listed = _queue_listed(blog, page_links, pattern, listing.key)
    listing.listed_count += len(newly_listed)
    blog.record.has_pagination |= listing.kind == UrlKind.PAGINATION and bool(newly_listed)
    return newly_listed


class PostLinkFollower:
    """Queues the links of posts. Most repeat from one post to the next, and those are not resolved again."""

    def __init__(self, blog: Blog) -> None:
        self.blog = blog
        self.previous_links: set[tuple[str, str]] = set()

    def follow(self, links: PageLinks) -> None:
        """Queue the links of a post that the previous post did not have."""
        qualified_links = _qualify_hrefs(links)
        hrefs = [link[1] for link in qualified_links if link not in self.previous_links or link[1][0] == "?"]
        self.previous_links = set(qualified_links)
        if links.numbered_hrefs and find_continuation_url(links.url, links, 2):  # See follow_ups.py.
            hrefs = [href for href in hrefs if not get_page_number(links.url, links.resolve(href) or "")]
        new_entries = [
            build_page_entry(self.blog, key, url, POST_PATTERN, text)
            for key, (url, text) in _resolve_links(self.blog, links, hrefs).items()
            if not self.blog.frontier.contains(key)
        ]
        for entry in _shuffle_listings(new_entries):
            if entry.kind == UrlKind.PAGE:
                entry.priority = Priority.POST_LINK
            self.blog.frontier.add(entry)

    def has_own_links(self, links: PageLinks) -> bool:
        """Return whether a post has been seen, and `links` has a link that the latest one did not have."""
        return bool(self.previous_links) and not self.previous_links.issuperset(_qualify_hrefs(links))


def build_page_entry(
    blog: Blog,
    key: str,
    url: str,
    referrer_pattern: str,
    link_text: str = "",
    sitemap_lastmod: str | None = None,
) -> FrontierEntry:
    """Return a new entry for a page, with the kind and date that its URL suggests."""
    link_text = "" if blog.context.is_excluded(url) else link_text
    entry = FrontierEntry(key, url, UrlKind.PAGE, referrer_pattern=referrer_pattern, link_text=link_text)
    entry.sitemap_lastmod = sitemap_lastmod
    entry.published = url_conventions.parse_date(blog.scope.get_relative_path(key))
    kind = blog.estimate_kind(entry)
    entry.set_kind(kind or UrlKind.LISTING)
    if kind == UrlKind.PAGE:  # For listings, "newest first" would follow an endless calendar into the future.
        entry.recency = entry.published or sitemap_lastmod or ""
    elif not kind:
        entry.status = UrlStatus.DONE  # It is never requested.
    return entry


def _qualify_hrefs(links: PageLinks) -> list[tuple[str, str]]:
    """Return each href with the part of the base URL that it depends on."""
    host = links.base_url.split("/", 3)[2] if "//" in links.base_url else ""
    directory = links.base_url.partition("?")[0].rpartition("/")[0]
    return [(host if is_rooted(href) else directory, href) for href in links.link_texts]


def _has_post_candidate(blog: Blog, links: dict[str, Link]) -> bool:
    entries = map(blog.frontier.get, filter(blog.scope.get_relative_path, links))
    return any(
        entry and entry.kind == UrlKind.PAGE and not compute_url_features(entry.url).is_listing_url
        for entry in entries
    )


def _find_outside_patterns(blog: Blog, links: PageLinks) -> set[str]:
    """Return the URL patterns of posts outside the scope. A site builder's /blog lists /post/spring."""
    keys = (blog.scope.compute_key(url) for href in links.link_texts if (url := links.resolve(href)))
    return {
        blog.compute_pattern(key)
        for key in keys
        if url_conventions.is_in_post_directory(key) and not blog.scope.contains(key)
    }


def _resolve_links(
    blog: Blog, links: PageLinks, hrefs: Iterable[str], *, allows_outside: bool = False
) -> dict[str, Link]:
    """Return the links among `hrefs` that lead to pages of the blog, by key."""
    scope, resolved = blog.scope, dict[str, Link]()
    for href in hrefs:
        if href.startswith(("http://", "https://")) and scope.host not in href.lower() and href.isascii():
            continue  # Normalising a URL on another host would be slower.
        url = links.resolve(href)
        if not url or (key := scope.compute_key(url)) in resolved:
            continue
        if (
            scope.contains(key) or (allows_outside and blog.may_have_post_at(key))
        ) and not url_conventions.is_file(url):
            resolved[key] = Link(url, links.link_texts[href])
    return resolved


def _queue_listed(
    blog: Blog, links: dict[str, Link], pattern: str, referrer_key: str | None
) -> list[FrontierEntry]:
    listed_keys, unlisted = blog.frontier.select_listed_keys(links), []
    for key, (url, text) in links.items():
        if key not in listed_keys:
            unlisted.append(
                entry := blog.frontier.get(key) or build_page_entry(blog, key, url, pattern, text)
            )
            if not blog.context.is_excluded(url):
                entry.link_text = max(entry.link_text, text, key=len)
    for entry in _shuffle_listings(unlisted):
        entry.is_listed, entry.referrer_pattern, entry.referrer_key = True, pattern, referrer_key
        if entry.priority == Priority.POST_LINK:
            entry.priority = entry.get_default_priority()
        if entry.kind == UrlKind.PAGE and entry.status == UrlStatus.SKIPPED:
            entry.status = UrlStatus.PENDING
        blog.frontier.save(entry)
    newly_listed = [entry for entry in unlisted if entry.kind == UrlKind.PAGE]
    if newly_listed and blog.record.run_number > 1:  # New posts push others on to the following pages.
        blog.frontier.requeue_archive_pages(links, before_run=blog.record.run_number)
    return newly_listed


def _shuffle_listings(entries: list[FrontierEntry]) -> list[FrontierEntry]:
    """Shuffle the listings, so that the first few are an unbiased sample of the whole archive."""
    return sorted(
        entries, key=lambda entry: compute_sample_order(entry.key) if entry.kind == UrlKind.LISTING else 0
    )

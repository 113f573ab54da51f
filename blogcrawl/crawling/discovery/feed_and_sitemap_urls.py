"""Queues the feeds and sitemaps that a blog names, and those at the usual URLs."""

from blogcrawl.crawling.blog import Blog
from blogcrawl.sources.links import (
    PageLinks,
    find_advertised_feeds,
    find_linked_feeds,
)
from blogcrawl.storage.frontier_entry import FrontierEntry, Priority, UrlKind, UrlStatus
from blogcrawl.urls import normalize_url

FEED_GUESSES = ("feed/", "feed.xml")
SITEMAP_GUESSES = ("sitemap.xml",)
# These are tried last, and in the same run only if the blog has neither a sitemap nor pagination.
LATE_FEED_GUESSES = ("index.xml", "atom.xml", "rss.xml", "rss/")
LATE_SITEMAP_GUESSES = ("sitemap_index.xml", "wp-sitemap.xml")
MAX_FEED_CANDIDATE_COUNT = 3


def queue_feed_or_sitemap(blog: Blog, url: str, kind: UrlKind, priority: int = 0) -> None:
    """Queue a feed or a sitemap, which may be on any host."""
    if not (normalized_url := normalize_url(url)):
        return
    # A feed has its own key, because the guess /posts/rss/ may be the URL of a post.
    key = blog.scope.compute_key(normalized_url) + "#feed" * (kind in (UrlKind.FEED, UrlKind.FEED_GUESS))
    entry = FrontierEntry(key, normalized_url, kind, priority)
    if not blog.frontier.add(entry) and (existing := blog.frontier.get(key)):
        is_confirmed_guess = (existing.kind, kind) in (
            (UrlKind.FEED_GUESS, UrlKind.FEED),
            (UrlKind.SITEMAP_GUESS, UrlKind.SITEMAP),
        )
        if is_confirmed_guess and existing.status != UrlStatus.SKIPPED:
            blog.frontier.save(entry)


def queue_sitemaps(blog: Blog, urls_in_robots: list[str]) -> None:
    """Queue the sitemaps that robots.txt names, and those at the usual URLs."""
    for url in urls_in_robots:
        queue_feed_or_sitemap(blog, url, UrlKind.SITEMAP)
    for url in (*map(blog.scope.build_url, SITEMAP_GUESSES), f"{blog.scope.origin}/sitemap.xml"):
        queue_feed_or_sitemap(blog, url, UrlKind.SITEMAP_GUESS)
    for name in LATE_SITEMAP_GUESSES:
        queue_feed_or_sitemap(blog, blog.scope.build_url(name), UrlKind.SITEMAP_GUESS, Priority.LATE_GUESS)


def queue_feeds(blog: Blog, links: PageLinks) -> None:
    """Queue the best candidates first. The first that proves to be a feed becomes the blog's feed."""
    scope = blog.scope

    def is_outside(url: str) -> bool:
        return not scope.contains(scope.compute_key(url))

    advertised = find_advertised_feeds(links)
    if scope.path_prefix:  # The blog's own feed precedes that of the whole site.
        advertised.sort(key=is_outside)
    linked = [url for url in find_linked_feeds(links) if not is_outside(url) or "feedburner" in url]
    for url in [url for url in (blog.seed.feed_url, *advertised, *linked) if url][:MAX_FEED_CANDIDATE_COUNT]:
        queue_feed_or_sitemap(blog, url, UrlKind.FEED)
        if "?feed=" in url:  # WordPress with plain permalinks has no robots.txt to name its sitemap.
            queue_feed_or_sitemap(blog, scope.build_url("?sitemap=index"), UrlKind.SITEMAP_GUESS)
    for name in FEED_GUESSES:
        queue_feed_or_sitemap(blog, scope.build_url(name), UrlKind.FEED_GUESS)
    for name in LATE_FEED_GUESSES:
        queue_feed_or_sitemap(blog, scope.build_url(name), UrlKind.FEED_GUESS, Priority.LATE_GUESS)

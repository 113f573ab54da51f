"""Finds a blog's feeds, its API and its home page in the links of one of its pages."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from blogcrawl.sources.apis import is_blogger_feed
from blogcrawl.sources.links.continuations import remove_page_number
from blogcrawl.sources.links.page_links import PageLinks
from blogcrawl.urls import compute_host_key, compute_url_key

_FEED_HREF = re.compile(
    r"(?i)(^|[/.])(feed|rss|atom)(/|/index\.\w+|\.xml)?$|\.(rss|atom)$|//feeds\d?\.feedburner\."
)
_COMMENT_FEED_HREF = re.compile(r"(^|[/=])comments\b")
# What follows a blog's directory in the URL of its feed or its API.
_ENDPOINT_SUFFIX = re.compile(
    r"(?i)(?<=/)((index\.php)?\?(rest_route|feed)=.*|(index\.php/)?(wp-json|feed|rss|atom)/?"
    r"|(feed|rss|atom|index)\.(xml|json|rss)|feeds/posts/default.*)$"
)
_BLOG_DIRECTORY = re.compile(r"(?i)/((we)?blogs?|[@~][^/]+)/$")
_DATE_DIRECTORY = re.compile(r"/\d+/$")


def find_advertised_feeds(links: PageLinks) -> list[str]:
    """Return the URLs of the feeds in the page's head, except feeds of comments."""
    return _resolve_feed_hrefs(links, links.feed_hrefs)


def find_linked_feeds(links: PageLinks) -> list[str]:
    """Return the URLs of the page's ordinary links that look like feeds, except feeds of comments."""
    return _resolve_feed_hrefs(links, filter(_FEED_HREF.search, links.link_texts))


def find_api_url(links: PageLinks) -> str | None:
    """Return the root of the API that lists the posts of the page's blog, if it is on the blog's own host."""
    urls = [links.resolve(links.api_href), *filter(is_blogger_feed, find_advertised_feeds(links))]
    return next((url for url in urls if url and compute_host_key(url) == compute_host_key(links.url)), None)


def find_home_url(links: PageLinks) -> str:
    """Return the home page of the blog that has a post at `links.url`. It is a directory above that URL."""
    parts = urlsplit(remove_page_number(links.url))
    path = parts.path if parts.query else parts.path.rstrip("/")
    origin = f"{parts.scheme}://{parts.netloc}"
    ancestors = [origin + path[: slash.end()] for slash in re.finditer("/", path)][::-1]

    def select_ancestors(urls: Iterable[str | None]) -> list[str]:
        keys = {compute_url_key(url) for url in urls if url}
        return [ancestor for ancestor in ancestors if compute_url_key(ancestor) in keys]

    endpoint_urls = [find_api_url(links), *find_advertised_feeds(links)]
    directories = select_ancestors(_ENDPOINT_SUFFIX.sub("", url) for url in endpoint_urls if url)
    linked_ancestors = select_ancestors(map(links.resolve, links.link_texts))
    candidates = [
        *filter(_BLOG_DIRECTORY.search, linked_ancestors),
        *directories,
        *select_ancestors([links.resolve(links.home_href)]),
        # The innermost directory, because on a shared host the outer ones belong to other blogs too.
        *(ancestor for ancestor in linked_ancestors if not _DATE_DIRECTORY.search(ancestor)),
        *filter(_BLOG_DIRECTORY.search, ancestors),
    ]
    return candidates[0] if candidates else f"{origin}/"


def _resolve_feed_hrefs(links: PageLinks, hrefs: Iterable[str]) -> list[str]:
    return [url for href in hrefs if not _COMMENT_FEED_HREF.search(href) and (url := links.resolve(href))]

"""Resolves the `href` of a link to the URL that a crawl requests."""

import re
from functools import lru_cache
from urllib.parse import urlsplit

from blogcrawl.extraction.page import join_url
from blogcrawl.urls import normalize_url

MAX_URL_LENGTH = 2000
# A last path segment that selects another rendering of the same page.
_VARIANT_SEGMENT = re.compile(r"(?i)(?<=/)(amp|embed|print|comment-page-\d+)/?$")
_RELATIVE_PATH = re.compile(r"[\w.%-]+(/|$)")
_PLAIN_PATH = re.compile(r"(?:/[\w%-][\w.%-]*+)*+/?")  # Rooted, and without dot segments.
_DIRECTORY_URL = re.compile(r"https?://[^/?#]+/([^?#]*/)?")
_SLUG = re.compile(r"[^\W\d][-_]\w")
_SCRIPT_SUFFIX = re.compile(r"(?i)\.(php|aspx?|jsp|cgi)$")


def resolve_href(base_url: str, href: str) -> str | None:
    """Return the normalised URL of `href`, such as /my-post/ for /my-post/amp/, or None if it is not HTTP."""
    if len(href) > MAX_URL_LENGTH:
        return None
    # With only the origin or the directory in the key, the pages of a blog share the cache.
    if is_rooted(href):
        base_url = "/".join(base_url.split("/", 3)[:3])
    elif _RELATIVE_PATH.match(href) and (directory := _DIRECTORY_URL.match(base_url)):
        base_url = directory[0]
    return _resolve_cached(base_url, href)


def is_rooted(href: str) -> bool:
    """Return whether `href` resolves to the same URL on every page of a host."""
    return href.startswith(("/", "http://", "https://"))


def has_slug(url: str) -> bool:
    """Return whether the path of `url` has joined words, as in /my-post/, and does not name a script."""
    path = urlsplit(url).path
    return bool(_SLUG.search(path)) and not _SCRIPT_SUFFIX.search(path)


@lru_cache(maxsize=8192)
def _resolve_cached(base_url: str, href: str) -> str | None:
    if href.startswith("/") and _PLAIN_PATH.fullmatch(href):  # `join_url` gives the same, but is slow.
        href = base_url + href
    is_absolute = href.startswith(("http://", "https://"))
    if not (url := normalize_url(href if is_absolute else join_url(base_url, href))):
        return None
    original_url = _VARIANT_SEGMENT.sub("", url)
    # Only a slug has variants: /2020/amp/ may be a post about AMP.
    return original_url if original_url != url and has_slug(original_url) else url

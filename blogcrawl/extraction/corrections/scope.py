"""Decides whether a page belongs to the blog that was annotated."""

import re
from typing import Any, NamedTuple, Self

from blogcrawl.extraction.fields.title import find_site_names
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.template.paths import collect_class_names
from blogcrawl.urls import compute_url_key, normalize_url

_MIN_SHARED_NAME_SHARE = 0.7
_HOST_AND_USER = re.compile(r"[^/]*(/[~@][^/?]+)?")


class Scope(NamedTuple):
    """A blog is identified by its URL or, if either URL is unknown, by its theme and its name."""

    prefix: str  # The start of each page's URL key, without a trailing slash. Empty if it is unknown.
    class_names: frozenset[str]
    site_names: frozenset[str]

    def to_json(self) -> dict[str, Any]:
        """Return the stored form."""
        names = {"class_names": sorted(self.class_names), "site_names": sorted(self.site_names)}
        return {"prefix": self.prefix} | names

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        """Read the result of `to_json`. Raise LookupError or TypeError if it is malformed."""
        return cls(str(values["prefix"]), frozenset(values["class_names"]), frozenset(values["site_names"]))

    def contains(self, page: Page, url: str | None) -> bool:
        """Return whether `page`, for which `get_page_url` gives `url`, is of this blog."""
        if self.prefix and url:
            return _has_prefix(compute_url_key(url), self.prefix)
        return has_class_names(page, self.class_names) and self.has_site_name(page)

    def has_site_name(self, page: Page) -> bool:
        """Return whether `page` shows one of `site_names`, or shows no name if there is none."""
        site_names = find_site_names(page)
        return bool(site_names & self.site_names) or not (site_names or self.site_names)

    def overlaps(self, blog_url: str) -> bool:
        """Return whether the blog at `blog_url` is in this scope, or contains it."""
        key = compute_url_key(blog_url).rstrip("/")
        return bool(self.prefix) and (_has_prefix(key, self.prefix) or _has_prefix(self.prefix, key))


def get_page_url(page: Page) -> str | None:
    """Return the URL of `page`, or else its canonical URL if that is absolute."""
    return normalize_url(page.url or "") or normalize_url(page.structured_data.canonical or "")


def compute_scope_prefix(url: str | None, blog_url: str | None) -> str:
    """Return the prefix of `blog_url` if `url` is below it, or else the host with any /~user or /@user."""
    if not url:
        return ""
    key, blog_key = compute_url_key(url), compute_url_key(blog_url or "").rstrip("/")
    site_key = _HOST_AND_USER.match(key)[0]  # type: ignore[index]
    return max(site_key, blog_key, key=len) if _has_prefix(key, blog_key) else site_key


def has_class_names(page: Page, names: frozenset[str]) -> bool:
    """Return whether `page` uses most of `names`, of which there is at least one."""
    return len(names & collect_class_names(page.table)) >= _MIN_SHARED_NAME_SHARE * len(names) > 0


def _has_prefix(key: str, prefix: str) -> bool:
    return key == prefix or key.startswith((f"{prefix}/", f"{prefix}?"))

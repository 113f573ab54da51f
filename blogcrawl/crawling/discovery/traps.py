"""Ends crawler traps and saves requests, by skipping the URLs of a pattern that keeps yielding no post.

A visit that yields a post is a hit, and any other is a miss. `BlogRecord.miss_counts` counts consecutive
misses by URL pattern. For a pattern that posts have, it counts them by the referrer's pattern too. A second
count, by kind, ends traps whose URLs have no fixed pattern. url_conventions.py recognises calendar URLs.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from blogcrawl.storage.blogs import BlogRecord
from blogcrawl.storage.frontier_entry import FrontierEntry, Priority, UrlKind


class MissLimits(NamedTuple):
    """The numbers of consecutive misses after which the remaining URLs of a pattern are skipped."""

    post_pattern: int  # For possible posts that have the pattern of a known post.
    post_link: int  # The same, if only posts link to them.
    top_directory: int  # For possible posts that have another pattern, in the top directory.
    other_pattern: int  # The same, in a subdirectory or with a query.
    announced_pattern: int  # The same, if a sitemap or the home page lists them.
    pagination: int
    listing: int
    all_pages: int  # This limit and the next two are for all patterns of a kind together.
    all_pagination: int
    all_listings: int


# The more complete the known list of a blog's posts, the fewer misses show that a pattern adds nothing to it.
LIMITS_WITH_LINKS_ONLY = MissLimits(50, 15, 15, 4, 10, 10, 15, 200, 20, 40)
LIMITS_WITH_PAGINATION = MissLimits(50, 6, 8, 3, 6, 10, 2, 200, 20, 8)
LIMITS_WITH_COMPLETE_SITEMAP = MissLimits(6, 3, 3, 2, 5, 2, 1, 8, 4, 3)
FEED_AND_SITEMAP_MISS_LIMIT = 25
PRODUCTIVE_PATTERN_EXTRA_MISSES = 8  # For listings of a pattern that has led to a post.
MISSES_PER_LISTING = 2  # Even after `all_pages` misses, this many of a listing's links are tried.
MAX_COUNTER_COUNT = 200
MAX_POST_PATTERN_COUNT = 100
LISTING_KINDS = frozenset({UrlKind.PAGINATION, UrlKind.LISTING})
COUNTED_KINDS = frozenset(
    {*LISTING_KINDS, UrlKind.PAGE, UrlKind.SITEMAP, UrlKind.SITEMAP_PART, UrlKind.FEED_PAGE}
)
# It marks a source file, or a broken link: one that lacks "https://" or ends in a space. All URLs with the
# same match count as one pattern.
UNUSUAL_EXTENSION = re.compile(r"(?i)(\.(?!s?html?$|php$|aspx?$|jsp$|cgi$)[a-z]{2,4}|/ )$")
HOME_PATTERN = "home"  # The `referrer_pattern` of the links on the home page.
POST_PATTERN = "post"  # The `referrer_pattern` of the links on posts.


class TrapDetector:
    """Counts the hits and misses of one blog in its record."""

    def __init__(self, blog: BlogRecord, compute_pattern: Callable[[str], str]) -> None:
        self.blog = blog
        self.compute_pattern = compute_pattern
        self._had_sitemap_gaps = blog.has_sitemap_gaps

    def is_exhausted(self, entry: FrontierEntry) -> bool:
        """Return whether URLs like that of `entry` have reached their miss limit."""
        if not (counts := self.blog.miss_counts) or not (limit := self._get_pattern_limit(entry)):
            return False
        if counts.get(self._get_counter_name(entry), 0) >= limit:
            return True
        if _is_in_finite_list(entry) or (entry.kind == UrlKind.LISTING and entry.is_announced):
            return False  # Each of their patterns is tried, because the estimate of the kind can be wrong.
        return counts.get(entry.kind, 0) >= self._get_kind_limit(entry)

    def record_miss(self, entry: FrontierEntry) -> None:
        """Count a first visit that yielded no post."""
        if self._get_pattern_limit(entry):
            counts = self.blog.miss_counts
            if entry.kind in LISTING_KINDS and UrlKind.PAGE in counts:
                counts[UrlKind.PAGE] = min(counts[UrlKind.PAGE], self._limits.all_pages - MISSES_PER_LISTING)
            for name in (self._get_counter_name(entry), entry.kind.value):
                counts[name] = counts.pop(name, 0) + 1
            while len(counts) > MAX_COUNTER_COUNT:
                del counts[next(name for name in counts if name not in COUNTED_KINDS)]

    def record_hit(self, entry: FrontierEntry) -> None:
        """Reset the counts of the entry's pattern, of its referrer's pattern, and of every kind."""
        if self.blog.miss_counts:
            own_name, referrer_prefix = self._get_counter_name(entry), f"{entry.referrer_pattern} "
            self.blog.miss_counts = {
                name: count
                for name, count in self.blog.miss_counts.items()
                if name != own_name and name not in COUNTED_KINDS and not name.startswith(referrer_prefix)
            }

    def reset_feed_pages(self) -> None:
        """Reset the counts of the feed's pages, which save requests while their records replace pages."""
        counts = self.blog.miss_counts
        self.blog.miss_counts = {
            name: counts[name] for name in counts if not name.endswith(UrlKind.FEED_PAGE)
        }

    def record_post_pattern(self, entry: FrontierEntry) -> bool:
        """Record the patterns of a post and of its referrer. Return whether to requeue skipped URLs.

        That is so if no other post has that pattern, or if the post is the first that the sitemap lacks.
        """
        productive = self.blog.productive_patterns
        if not entry.is_announced and entry.referrer_pattern not in productive:
            productive[:] = [*productive, entry.referrer_pattern][-MAX_POST_PATTERN_COUNT:]
        patterns, pattern = self.blog.post_patterns, self.compute_pattern(entry.key)
        if is_new := pattern not in patterns and len(patterns) < MAX_POST_PATTERN_COUNT:
            patterns.append(pattern)
        has_first_gap = self.blog.has_sitemap and self.blog.has_sitemap_gaps and not self._had_sitemap_gaps
        self._had_sitemap_gaps = self.blog.has_sitemap_gaps
        return is_new or has_first_gap

    def has_post_pattern(self, entry: FrontierEntry) -> bool:
        """Return whether a known post has the URL pattern of `entry`."""
        return self.compute_pattern(entry.key) in self.blog.post_patterns

    @property
    def _limits(self) -> MissLimits:
        blog = self.blog
        if blog.has_sitemap and not blog.has_sitemap_gaps and blog.post_patterns:
            return LIMITS_WITH_COMPLETE_SITEMAP
        return (
            LIMITS_WITH_PAGINATION if blog.has_pagination and blog.post_patterns else LIMITS_WITH_LINKS_ONLY
        )

    def _get_pattern_limit(self, entry: FrontierEntry) -> int | None:
        """Return None for an entry that is neither counted nor skipped."""
        limits, post_patterns = self._limits, self.blog.post_patterns
        if entry.visited_run or entry.source_entry or entry.post_id or entry.priority == Priority.DEFERRED:
            return None
        if entry.kind in LISTING_KINDS:
            limit = limits.listing if entry.kind == UrlKind.LISTING else limits.pagination
            return limit + self._get_extra_miss_limit(entry)
        if entry.kind != UrlKind.PAGE:
            return FEED_AND_SITEMAP_MISS_LIMIT if entry.kind in COUNTED_KINDS else None
        if UNUSUAL_EXTENSION.search(entry.key) and not entry.is_announced:
            return limits.other_pattern
        pattern = self.compute_pattern(entry.key)
        if pattern in post_patterns or not post_patterns:
            is_post_link = post_patterns and entry.referrer_pattern == POST_PATTERN
            limit = limits.post_link if is_post_link else limits.post_pattern
            return None if _is_in_finite_list(entry) else limit
        if _is_in_finite_list(entry):  # The top directory mixes posts with other pages.
            return limits.announced_pattern if pattern.count("/") > 1 else None
        return limits.other_pattern if pattern.count("/") > 1 or "?" in pattern else limits.top_directory

    def _get_kind_limit(self, entry: FrontierEntry) -> int:
        limits = self._limits
        if entry.kind not in LISTING_KINDS:
            return limits.all_pages if entry.kind == UrlKind.PAGE else LIMITS_WITH_LINKS_ONLY.all_pages
        limit = limits.all_listings if entry.kind == UrlKind.LISTING else limits.all_pagination
        return limit + 2 * self._get_extra_miss_limit(entry)

    def _get_extra_miss_limit(self, entry: FrontierEntry) -> int:
        if self._limits is LIMITS_WITH_COMPLETE_SITEMAP:
            return 0
        return PRODUCTIVE_PATTERN_EXTRA_MISSES * (
            self.compute_pattern(entry.key) in self.blog.productive_patterns
        )

    def _get_counter_name(self, entry: FrontierEntry) -> str:
        if extension := UNUSUAL_EXTENSION.search(entry.key):
            return f"*{extension[0]} {entry.kind}"
        pattern = self.compute_pattern(entry.key)
        is_post_like = entry.kind == UrlKind.PAGE and pattern in self.blog.post_patterns
        return f"{pattern} {entry.referrer_pattern if is_post_like else entry.kind}"


def _is_in_finite_list(entry: FrontierEntry) -> bool:
    """Return whether a sitemap for this host, or the home page, suggests that `entry` is a post."""
    is_in_sitemap = entry.priority == Priority.SITEMAP_ENTRY
    return entry.kind == UrlKind.PAGE and (is_in_sitemap or entry.referrer_pattern == HOME_PATTERN)

"""One row of a blog's frontier. The values of these enums are stored, so they must not change."""

import json
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from functools import lru_cache
from typing import Any, Self

from blogcrawl.extraction.entry import SourceEntry


class UrlKind(StrEnum):
    """What a URL is expected to serve, which selects its handler."""

    SEED = "seed"
    HOME = "home"  # The home page of a seed that is a feed or a post.
    API = "api"
    API_PAGE = "api_page"
    FEED = "feed"
    FEED_GUESS = "feed_guess"
    FEED_PAGE = "feed_page"
    SITEMAP = "sitemap"
    SITEMAP_PART = "sitemap_part"  # Named by a sitemap index.
    SITEMAP_GUESS = "sitemap_guess"
    PAGE = "page"  # Possibly a post.
    PAGINATION = "pagination"
    LISTING = "listing"  # By tag, category, author or date.


class Priority(IntEnum):
    """The order of the queue, lowest first."""

    SEED = 10
    HOME = 20
    API = 30
    FEED = 40
    FEED_GUESS = 50
    SITEMAP = 60
    SITEMAP_PART = 70
    SITEMAP_GUESS = 80
    REMOVED_POST = 90  # It left its feed or sitemap, and may redirect to a URL that looks new.
    RELEASED_SAMPLE = 95  # Its extraction result is in memory.
    CANONICAL_PAGE = 97  # A deferred page names it as its own URL.
    FEED_ENTRY = 100
    API_PAGE = 110
    FEED_PAGE = 120
    SITEMAP_ENTRY = 130
    REEXTRACTION = 135  # Nothing suggests a change, so an archived copy of the page may be used.
    PAGE = 140
    PAGINATION = 150
    POST_LINK = 155  # A possible post that only posts link to. Numbered pages usually list the real ones.
    LISTING = 160
    LATE_GUESS = 165
    DEFERRED = 170  # Fetched and stored; the decision needs the rest of the blog.


class UrlStatus(StrEnum):
    """Whether, and when, a URL is visited again."""

    PENDING = "pending"
    SAMPLED = "sampled"  # Fetched and stored until a template has been fitted.
    POSTPONED = "postponed"  # Pending again in the next run.
    FAILED = "failed"  # Retried in later runs with backoff, and reported.
    UNCONFIRMED = "unconfirmed"  # Retried like FAILED, but the outcome is probably right.
    UNVERIFIED = "unverified"  # Its lastmod changed, but so did that of every other URL.
    REJECTED = "rejected"  # Reported, and not retried.
    SKIPPED = "skipped"
    DONE = "done"


class Outcome(StrEnum):
    """The result of the last visit to a URL."""

    HOME = "home"
    FEED = "feed"
    SITEMAP = "sitemap"
    SEED_IS_POST = "seed_is_post"
    POST = "post"
    COPY = "copy"  # It shows, or redirects to, a post that has another URL.
    SHARED = "shared"  # The page has several posts.
    PART = "part"  # A frame or a later page of another URL.
    NOT_A_POST = "not_a_post"
    OUTSIDE_DATE_RANGE = "outside_date_range"
    EXCLUDED = "excluded"
    WRONG_FORMAT = "wrong_format"
    MEDIA = "media"  # A media or binary file, whose download was stopped.
    NOT_FOUND = "not_found"
    GONE = "gone"  # HTTP 410.
    FORBIDDEN = "forbidden"  # HTTP 401 or 403.
    LOGIN = "login"
    PERMANENT_REDIRECT = "permanent_redirect"  # Out of the blog, or to a page that is not its post.
    TEMPORARY_REDIRECT = "temporary_redirect"
    DISALLOWED = "disallowed"  # By robots.txt, or by a robots directive that names this crawler.
    HTTP_ERROR = "http_error"
    DOWNLOAD_ERROR = "download_error"
    ERROR_PAGE = "error_page"  # An error message with HTTP status 200.
    BOT_CHALLENGE = "bot_challenge"
    NEEDS_JAVASCRIPT = "needs_javascript"
    TRUNCATED = "truncated"
    TOO_LARGE = "too_large"
    INTERNAL_ERROR = "internal_error"


# After a visit, an entry with one of these returns to its default priority.
TEMPORARY_PRIORITIES = frozenset(
    {
        Priority.REMOVED_POST,
        Priority.RELEASED_SAMPLE,
        Priority.CANONICAL_PAGE,
        Priority.REEXTRACTION,
        Priority.DEFERRED,
    }
)
HOME_KINDS = frozenset({UrlKind.SEED, UrlKind.HOME})
SITEMAP_KINDS = frozenset({UrlKind.SITEMAP, UrlKind.SITEMAP_PART, UrlKind.SITEMAP_GUESS})
PAGE_KINDS = frozenset({UrlKind.PAGE, UrlKind.PAGINATION, UrlKind.LISTING})

COLUMNS = (
    "key url kind priority status outcome message referrer_pattern referrer_key link_text is_listed "
    "listed_count published recency feed_version source_entry sitemap_key sitemap_lastmod validators post_id "
    "checksum downloaded_at visited_run failure_count missing_count"
).split()


@dataclass(slots=True)
class FrontierEntry:
    """A URL of a blog, and what is known about it. `key` is from `Scope.compute_key`."""

    key: str
    url: str
    kind: UrlKind
    priority: int = 0  # By default, that of `get_default_priority`.
    status: UrlStatus = UrlStatus.PENDING
    outcome: Outcome | None = None
    message: str | None = None  # The outcome in words, for reports only.
    referrer_pattern: str = ""  # The URL pattern of the page that led here.
    referrer_key: str | None = None  # The first listing that linked here, unless that was the home page.
    link_text: str = ""
    is_listed: bool = False  # A page that is not a post links here.
    listed_count: int = 0  # The number of possible posts that this page was the first to list.
    published: str = ""  # As much of an ISO 8601 date as is known.
    recency: str = ""  # Within a priority, the highest value is visited first.
    feed_version: str | None = None  # Changes when the feed shows an edit.
    source_entry: str | None = None  # The feed's SourceEntry, as JSON.
    sitemap_key: str | None = None  # The sitemap that lists it, or "" until every sitemap has been read.
    sitemap_lastmod: str | None = None  # "" if the sitemap gives none; None if no sitemap has listed it.
    validators: str | None = None  # The headers of a conditional request, as JSON.
    post_id: str | None = None  # The post that was last seen here, unless it has moved.
    checksum: str | None = None  # Of a response that may be an error page.
    # The Unix time of the last download. A stored page may be visited in a later run.
    downloaded_at: float = 0
    visited_run: int = 0  # The blog's `run_number` at the last visit, or 0.
    failure_count: int = 0  # Consecutive visits that ended as FAILED or UNCONFIRMED.
    missing_count: int = 0  # Runs in which its post was missing while other posts were served.

    def __post_init__(self) -> None:
        self.priority = self.priority or self.get_default_priority()

    @property
    def is_announced(self) -> bool:
        """Whether a feed or a sitemap has listed this URL."""
        return self.source_entry is not None or self.sitemap_lastmod is not None

    @property
    def expects_post(self) -> bool:
        """Whether a post has been seen here, or a feed or sitemap suggests that there is one."""
        return bool(self.post_id) or (self.kind == UrlKind.PAGE and self.is_announced)

    def get_default_priority(self) -> Priority:
        """Return the priority that follows from the kind, and from where the URL was found."""
        if self.kind == UrlKind.PAGE and self.is_announced:
            return Priority.FEED_ENTRY if self.source_entry else Priority.SITEMAP_ENTRY
        return Priority[self.kind.name]

    def load_source_entry(self) -> SourceEntry | None:
        """Return `source_entry` decoded."""
        return _decode_source_entry(self.source_entry) if self.source_entry else None

    def discard_source_html(self) -> None:
        """Remove the post's HTML from `source_entry`. It would be most of a state's size."""
        if (source_entry := self.load_source_entry()) and source_entry.html:
            self.source_entry = json.dumps(replace(source_entry, html="").to_json())

    def set_kind(self, kind: UrlKind) -> None:
        """Change the kind, and with it the priority."""
        self.kind = kind
        self.priority = self.get_default_priority()

    def set_result(self, status: UrlStatus, outcome: Outcome, message: str | None = None) -> None:
        """Record the result of a visit."""
        self.status, self.outcome, self.message = status, outcome, message

    def to_row(self) -> tuple[Any, ...]:
        """Return the values of COLUMNS."""
        return (
            self.key, self.url, self.kind.value, int(self.priority), self.status.value,
            self.outcome and self.outcome.value, self.message, self.referrer_pattern, self.referrer_key,
            self.link_text, int(self.is_listed), self.listed_count, self.published, self.recency,
            self.feed_version, self.source_entry, self.sitemap_key, self.sitemap_lastmod, self.validators,
            self.post_id, self.checksum, self.downloaded_at, self.visited_run, self.failure_count,
            self.missing_count,
        )  # fmt: skip

    @classmethod
    def from_row(cls, row: tuple[Any, ...]) -> Self:
        """Read the result of `to_row`. Raise ValueError for an unknown enum value."""
        key, url, kind, priority, status, outcome, *rest = row
        return cls(key, url, UrlKind(kind), priority, UrlStatus(status), outcome and Outcome(outcome), *rest)


@lru_cache(maxsize=64)  # Each entry is examined several times as it nears the head of the queue.
def _decode_source_entry(text: str) -> SourceEntry:
    return SourceEntry.from_json(json.loads(text))

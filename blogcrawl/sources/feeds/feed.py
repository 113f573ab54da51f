"""The result of parsing a feed of any format."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.sources.values import parse_datetime
from blogcrawl.urls import compute_host_key


@dataclass(frozen=True, slots=True)
class FeedEntry:
    """A post's URL, and the description of the post by a feed or an API."""

    url: str
    entry: SourceEntry

    @property
    def published(self) -> datetime | None:
        """The time of publication, if the entry gives one."""
        return parse_datetime(self.entry.published)

    @property
    def modified(self) -> datetime | None:
        """The time of the last edit, if the entry gives one."""
        return parse_datetime(self.entry.modified)


@dataclass(frozen=True, slots=True)
class Feed:
    """One page of a feed."""

    home_url: str | None
    next_url: str | None  # The page of older entries.
    entries: list[FeedEntry]
    total_count: int | None = None  # The entries on all pages, if the feed states their number.


def select_post_url(candidate_urls: Iterable[str | None], blog_urls: Iterable[str | None]) -> str | None:
    """Return the first of `candidate_urls` on a host of `blog_urls`, or else the first on any host.

    The main link of a link blog's entry names the article that it discusses, and another names the post.
    """
    hosts = {compute_host_key(url) for url in blog_urls if url}
    urls = [url for url in candidate_urls if url]
    return next((url for url in urls if compute_host_key(url) in hosts), urls[0] if urls else None)

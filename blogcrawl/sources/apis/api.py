"""The interface of a blog platform's API for listing posts."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple, Protocol

from blogcrawl.extraction.entry import SourceEntry


class Listing(StrEnum):
    """The order in which an API lists the posts. Each starts with the latest. The values are stored."""

    ALL = auto()  # An order that edits do not change.
    MODIFIED = auto()
    PUBLISHED = auto()


class ApiPost(NamedTuple):
    url: str
    entry: SourceEntry  # Its `html` is empty if the API's description of the post is incomplete.
    is_protected: bool = False  # The post needs a password.


@dataclass(frozen=True, slots=True)
class ApiPage:
    """One response of a listing."""

    posts: list[ApiPost]
    next_offset: int | None  # None on the last page.
    total_count: int | None


class Api(Protocol):
    """Builds the requests and parses the responses of one blog's API."""

    max_page_size: int

    def build_url(self, listing: Listing, offset: int, page_size: int) -> str:
        """Return the URL of up to `page_size` posts, from the zero-based index `offset` in `listing`."""

    def parse_page(
        self, body: bytes, headers: Mapping[str, str], offset: int, page_size: int
    ) -> ApiPage | None:
        """Return the posts in a response, or None if it is no listing. `headers` has lower-case keys."""

"""The sequence of API requests that finds every new, edited and deleted post of a blog.

The first run lists all posts. A later run reads the most recently modified posts, and then the most recently
published, because a scheduled post keeps an old modification time. Each of those listings ends at a post that
is unchanged, so no clock is involved. If the API's total then differs from the number of known posts, a post
has been deleted or backdated, and all posts are listed again.
"""

from dataclasses import dataclass
from typing import Any, Self

from blogcrawl.sources.apis import ApiPage, Listing

FIRST_CHANGES_PAGE_SIZE = 10
MIN_PAGE_SIZE = 10
PAGE_SIZE_DIVISOR = 4
# The stored keys, each of which names the attribute that holds its value.
STORED_KEYS = (
    "root_url max_page_size listing offset listing_number initial_total hidden_count has_failed".split()
)


@dataclass
class ApiCursor:
    """The next request to the API at `root_url`. There is none if `listing` is None."""

    root_url: str
    max_page_size: int
    listing: Listing | None = Listing.ALL
    offset: int = 0
    listing_number: int = 1  # Of the present or the last listing of all posts.
    initial_total: int | None = None  # The API's total at the start of that listing.
    # The API's total minus the number of posts that it lists. None if a post may have been skipped.
    hidden_count: int | None = None
    has_failed: bool = False  # The last request failed.

    @property
    def page_size(self) -> int:
        """The number of posts to request next."""
        is_first_changes_page = self.listing != Listing.ALL and not self.offset
        return FIRST_CHANGES_PAGE_SIZE if is_first_changes_page else self.max_page_size

    def start(self, listing: Listing) -> None:
        """Move to the first page of `listing`."""
        self.listing, self.offset = listing, 0
        self.listing_number += listing == Listing.ALL

    def reduce_page_size(self) -> bool:
        """Reduce `page_size`, unless it is at its minimum. Return whether it was reduced."""
        if self.page_size <= MIN_PAGE_SIZE:
            return False
        self.max_page_size = max(MIN_PAGE_SIZE, self.max_page_size // PAGE_SIZE_DIVISOR)
        return True

    def skip_page(self) -> bool:
        """Move past a page of the listing of all posts, unless it is the first. Return whether it moved."""
        if self.listing != Listing.ALL or not self.offset:
            return False
        self.offset += self.page_size
        return True

    def advance_full_listing(self, page: ApiPage, known_count: int) -> None:
        """Move past `page` of the listing of all posts. `known_count` posts have been listed so far."""
        if not self.offset:
            self.initial_total = page.total_count
        elif (page.total_count or 0) < (self.initial_total or 0):
            self.initial_total = None  # A deletion has moved a later post to a page that was already read.
        if page.next_offset:
            self.offset = page.next_offset
        else:
            self.listing = None
            self.hidden_count = None if self.initial_total is None else self.initial_total - known_count

    def advance_changes(self, page: ApiPage, known_count: int, *, is_last_post_changed: bool) -> None:
        """Move past `page` of a listing by date. The API is known to list `known_count` posts."""
        if page.next_offset and is_last_post_changed:
            self.offset = page.next_offset
        elif self.listing == Listing.MODIFIED:
            self.start(Listing.PUBLISHED)
        elif page.total_count is not None and page.total_count - known_count != self.hidden_count:
            self.start(Listing.ALL)
        else:
            self.listing = None

    def to_json(self) -> dict[str, Any]:
        """Return the stored form."""
        return {key: getattr(self, key) for key in STORED_KEYS}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        """Read the result of `to_json`."""
        cursor = cls(**values)
        cursor.listing = Listing(cursor.listing) if cursor.listing else None
        return cursor

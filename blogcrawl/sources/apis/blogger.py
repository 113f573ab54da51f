"""Lists posts through Blogger's Atom feed, which takes parameters for paging and order."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from urllib.parse import urlencode

from blogcrawl.sources.apis.api import ApiPage, ApiPost, Listing
from blogcrawl.sources.feeds import parse_feed


@dataclass
class BloggerApi:
    """`root_url` ends in `feeds/posts/default`."""

    root_url: str
    max_page_size: int = 150

    def build_url(self, listing: Listing, offset: int, page_size: int) -> str:
        """Implement `Api.build_url`."""
        # The feed's own rel="next" link is not used, because it can name www.blogger.com.
        parameters = {
            "orderby": "updated" if listing == Listing.MODIFIED else "published",
            "start-index": offset + 1,
            "max-results": page_size,
            "redirect": "false",  # Not to FeedBurner, which ignores the other parameters.
        }
        return f"{self.root_url}?{urlencode(parameters)}"

    def parse_page(
        self, body: bytes, headers: Mapping[str, str], offset: int, page_size: int
    ) -> ApiPage | None:
        """Implement `Api.parse_page`."""
        feed = parse_feed(body, self.root_url, headers.get("content-type"))
        if not feed or feed.total_count is None:
            return None
        posts = [ApiPost(each.url, replace(each.entry, is_from_api=True)) for each in feed.entries]
        next_offset = offset + len(posts)  # Blogger returns fewer than `page_size` posts if they are long.
        return ApiPage(
            posts, next_offset if posts and next_offset < feed.total_count else None, feed.total_count
        )

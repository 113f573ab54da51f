"""The links of a page, and the feeds, APIs and other pages that they reveal."""

from blogcrawl.sources.links.continuations import find_continuation_url, get_page_number
from blogcrawl.sources.links.discovery import (
    find_advertised_feeds,
    find_api_url,
    find_home_url,
    find_linked_feeds,
)
from blogcrawl.sources.links.hrefs import is_rooted, resolve_href
from blogcrawl.sources.links.page_links import PageLinks, collect_links

__all__ = [
    "PageLinks",
    "collect_links",
    "find_advertised_feeds",
    "find_api_url",
    "find_continuation_url",
    "find_home_url",
    "find_linked_feeds",
    "get_page_number",
    "is_rooted",
    "resolve_href",
]

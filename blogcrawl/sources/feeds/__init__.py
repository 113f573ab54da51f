"""Parses RSS 0.9 to 2.0, Atom and JSON Feed.

feedparser is not used, because it takes several times the CPU, decodes legacy encodings unlike a browser,
and corrupts URLs that contain a bare `&copy=`.
"""

import re

from blogcrawl.sources.feeds.feed import Feed, FeedEntry
from blogcrawl.sources.feeds.json_feed import parse_json_feed
from blogcrawl.sources.feeds.xml_feed import is_wordpress_feed_url, parse_xml_feed
from blogcrawl.sources.xml import decode_xml

__all__ = ["Feed", "FeedEntry", "is_wordpress_feed_url", "parse_feed"]

_JSON_OBJECT_START = re.compile(rb"(\xef\xbb\xbf)?\s*\{")


def parse_feed(body: bytes, url: str, content_type: str | None = None) -> Feed | None:
    """Return the feed in the response from `url`, or None if `body` is not a feed.

    Raises DocumentLimitError if `body` exceeds a limit.
    """
    if _JSON_OBJECT_START.match(body):
        return parse_json_feed(body, url)
    return parse_xml_feed(decode_xml(body, content_type), url)

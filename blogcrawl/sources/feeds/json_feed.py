"""Parses JSON Feed 1.0 and 1.1."""

from html import escape
from typing import Any

from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.html.whitespace import normalize_line
from blogcrawl.sources.feeds.feed import Feed, FeedEntry, select_post_url
from blogcrawl.sources.values import (
    get_list,
    get_string,
    get_value,
    normalize_author,
    normalize_timestamp,
    parse_json,
    resolve_http_url,
)


def parse_json_feed(body: bytes, url: str) -> Feed | None:
    """Return the feed in `body`, or None if `body` is not a JSON Feed."""
    feed = parse_json(body)
    if "jsonfeed.org" not in get_string(feed, "version") or not isinstance(feed.get("items"), list):
        return None
    home_url = resolve_http_url(url, get_string(feed, "home_page_url"))
    entries = []
    for item in feed["items"]:
        urls = resolve_http_url(url, get_string(item, "url")), resolve_http_url("", get_string(item, "id"))
        if post_url := select_post_url(urls, [home_url, url]):
            entries.append(FeedEntry(post_url, _parse_item(item, _get_author(feed))))
    return Feed(home_url, resolve_http_url(url, get_string(feed, "next_url")), entries)


def _parse_item(item: Any, feed_author: str | None) -> SourceEntry:
    return SourceEntry(
        title=normalize_line(get_string(item, "title")),
        html=get_string(item, "content_html") or escape(get_string(item, "content_text")),
        author=_get_author(item) or feed_author,
        published=normalize_timestamp(str(get_value(item, "date_published") or "")),
        modified=normalize_timestamp(str(get_value(item, "date_modified") or "")),
        tags=tuple(filter(None, (normalize_line(get_string(tag)) for tag in get_list(item, "tags")))),
        guid=get_string(item, "id") or None,
    )


def _get_author(feed_or_item: Any) -> str | None:
    authors = get_list(feed_or_item, "authors") or [get_value(feed_or_item, "author")]
    return normalize_author(get_string(authors[0], "name"))

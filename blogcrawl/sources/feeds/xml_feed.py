"""Parses RSS and Atom."""

import re

from w3lib.url import add_or_replace_parameter, url_query_parameter

from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.html.whitespace import normalize_line
from blogcrawl.sources.feeds.elements import ChildElements, get_element_text
from blogcrawl.sources.feeds.feed import Feed, FeedEntry, select_post_url
from blogcrawl.sources.values import normalize_author, normalize_timestamp, parse_count, resolve_http_url
from blogcrawl.sources.xml import find_document, iterate_elements

_WORDPRESS_FEED_URL = re.compile(r"/feed/|[?&]feed=")


def parse_xml_feed(text: str, url: str) -> Feed | None:
    """Return the feed in `text`, or None if `text` is neither RSS nor Atom."""
    document = find_document(text, "rss|feed|RDF")
    roots = list(iterate_elements(document, ["{*}rss", "{*}feed", "{*}RDF"])) if document else []
    if not roots:
        return None
    root, is_atom = roots[-1], str(roots[-1].tag).endswith("feed")
    if (channel_element := root if is_atom else root.find("{*}channel")) is None:
        return None
    channel = ChildElements(channel_element)
    home_url = channel.get_link("alternate", url)
    feed_author = _get_author(channel) if is_atom else None
    items = [ChildElements(element) for element in root.iter("{*}item", "{*}entry")]
    entries = [
        FeedEntry(post_url, _parse_item(item, feed_author))
        for item in items
        if (post_url := _get_post_url(item, url, home_url))
    ]
    next_url = (
        channel.get_link("next", url)
        or channel.get_link("prev-archive", url)
        or _infer_next_url(channel.get_text("generator").lower(), url, len(items))
    )
    return Feed(home_url, next_url, entries, parse_count(channel.get_text("totalResults")))


def is_wordpress_feed_url(url: str) -> bool:
    """Return whether `url` has the form that WordPress gives its feeds."""
    return bool(_WORDPRESS_FEED_URL.search(url))


def _infer_next_url(generator: str, url: str, item_count: int) -> str | None:
    """Return the next page of a WordPress or Blogger feed, which need not link to it."""
    if not item_count:
        return None
    if "blogger" in generator:
        parameter, step = "start-index", item_count
    elif "wordpress" in generator or (not generator and is_wordpress_feed_url(url)):
        parameter, step = "paged", 1
    else:
        return None
    current_value = parse_count(url_query_parameter(url, parameter)) or 1
    return add_or_replace_parameter(url, parameter, str(current_value + step))


def _get_post_url(item: ChildElements, feed_url: str, home_url: str | None) -> str | None:
    link = resolve_http_url(feed_url, item.get_text("origLink")) or item.get_link("alternate", feed_url)
    # An identifier that is declared not to be a permalink is used only instead of a link to another site.
    identifiers = [each for each in item.get_all("guid", "id") if link or each.get("isPermaLink") != "false"]
    identifier = (identifiers[0].text or "").strip() if identifiers else ""
    identifier_url = resolve_http_url(feed_url if identifier.startswith("/") else "", identifier)
    other_urls = [*item.iterate_links("alternate", feed_url), *item.iterate_links("related", feed_url)]
    return select_post_url([link, *(other_urls if link else ()), identifier_url], [home_url, feed_url])


def _parse_item(item: ChildElements, feed_author: str | None) -> SourceEntry:
    content = item.get_html("encoded", "content")
    tags = (
        each.get("label") or each.get("term") or get_element_text(each)
        for each in item.get_all("category", "subject")
    )
    return SourceEntry(
        title=item.get_title(),
        html=content or item.get_html("description", "summary"),
        author=_get_author(item) or feed_author,
        published=normalize_timestamp(item.get_text("published", "pubDate", "issued", "date")),
        modified=normalize_timestamp(item.get_text("updated", "modified")),
        # Blogger adds a category whose term is the URL of the entry's type.
        tags=tuple(dict.fromkeys(normalize_line(tag) for tag in tags if tag and "://" not in tag)),
        guid=item.get_text("guid", "id") or None,
        is_summary=not content,
        comments=() if _has_zero_comments(item) else None,
    )


def _get_author(item: ChildElements) -> str | None:
    authors = item.get_all("creator", "author") or [
        author for source in item.get_all("source") for author in source.iterchildren("{*}author")
    ]
    names = (each.findtext("{*}name") or each.text or "" for each in authors)
    return next(filter(None, map(normalize_author, names)), None)


def _has_zero_comments(item: ChildElements) -> bool:
    """Read `slash:comments` and `thr:total`. RSS's own `comments` element holds a URL."""
    return any(get_element_text(element) == "0" for element in item.get_all("comments", "total"))

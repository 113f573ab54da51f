"""The URLs of a post: its links, its media and its lead image."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from turbohtml import Element

from blogcrawl.extraction.fields.structured_data import to_list
from blogcrawl.extraction.html.images import find_image_reference
from blogcrawl.extraction.html.table import IntArray
from blogcrawl.extraction.html.tags import MEDIA_TAGS
from blogcrawl.extraction.page import Page, join_url

_HTTP_URL = re.compile(r"(?i)https?://[^/?#\s]")
_UNSAFE_CHARACTER = re.compile('[\\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff<>"]')
_PLAIN_PATH = re.compile(r"(?:/[\w%-][\w%.-]*)+/?")
_ORIGIN = re.compile(r"[^/]*//[^/?#]*")
_SOURCE_ATTRIBUTES = ("data-src", "data-lazy-src", "src", "data")
_IMAGE_META_NAMES = ("og:image", "og:image:secure_url", "og:image:url", "twitter:image", "twitter:image:src")
_VIDEO_META_NAMES = ("og:video", "og:video:secure_url", "og:video:url", "og:audio")
_ICON_CLASS = re.compile(r"emoji|smil(?:ey|ie)|avatar|\blatex\b")


def resolve_url(page: Page, reference: object) -> str | None:
    """Return `reference` as an absolute URL, or None unless it is a string that resolves to HTTP(S)."""
    if not isinstance(reference, str) or not (url := reference.strip()):
        return None
    if not _HTTP_URL.match(url):
        base_url = _get_base_url(page)
        # The first branch is ten times as fast as the second.
        if _PLAIN_PATH.fullmatch(url) and (origin := _ORIGIN.match(base_url)):
            url = origin[0] + url
        elif (url := join_url(base_url, url)) == base_url:
            return None
        if not _HTTP_URL.match(url):
            return None
    return _UNSAFE_CHARACTER.sub(_quote_match, url)


def find_links(page: Page, body_rows: IntArray) -> list[str]:
    """Return the distinct targets of the body's links in document order, except for the page itself."""
    references = (link.attr("href") or "#" for link in _iter_links(page, body_rows))
    urls = _remove_duplicates(resolve_url(page, each) for each in dict.fromkeys(references) if each[0] != "#")
    return [url for url in urls if url.partition("#")[0] != page.url]


def find_media(page: Page, body_rows: IntArray) -> list[str]:
    """Return the distinct URLs of the body's images, video, audio and embeds, in document order.

    If the body has neither text nor media, the result is the video or audio in the page's metadata.
    """
    urls = _remove_duplicates(find_media_url(page, element) for element in _iter_media(page, body_rows))
    if urls or page.table.char_counts[body_rows].any():
        return urls
    meta = page.structured_data.meta
    return _remove_duplicates(resolve_url(page, meta.get(name)) for name in _VIDEO_META_NAMES)[:1]


def find_lead_image(page: Page, body_rows: IntArray) -> str | None:
    """Return the image that the page's metadata declares, or else the body's first image or video poster."""
    urls = (resolve_url(page, reference) for reference in _iter_lead_images(page, body_rows))
    return next(filter(None, urls), None)


def find_media_url(page: Page, element: Element) -> str | None:
    """Return the URL that an element in MEDIA_TAGS displays or plays, or None."""
    if element.tag == "img":
        return resolve_url(page, find_image_reference(element))
    sources = (element, *element.iter_elements(("source", "embed")))
    urls = (resolve_url(page, source.attr(name)) for source in sources for name in _SOURCE_ATTRIBUTES)
    return next(filter(None, urls), None)


def _iter_lead_images(page: Page, body_rows: IntArray) -> Iterator[object]:
    data = page.structured_data
    yield from map(data.meta.get, _IMAGE_META_NAMES)
    for post in data.posts[:1]:
        for image in data.resolve_values(post.get("image")):
            yield from to_list(image.get("url") if isinstance(image, dict) else image)
    yield page.entry and page.entry.image
    for element in _iter_media(page, body_rows):
        yield find_media_url(page, element) if element.tag == "img" else element.attr("poster")


def _iter_links(page: Page, body_rows: IntArray) -> Iterator[Element]:
    table = page.table
    rows = body_rows[(table.link_counts[body_rows] > 0) | (table.link_char_counts[body_rows] > 0)]
    for row in rows.tolist():
        links = [element for element, _, _ in table.inline_spans[row] if element.tag == "a"]
        # A link that wraps blocks, such as a bookmark card, is in no row's spans.
        yield from links or filter(None, [table.get_node(row).closest("a")])


def _iter_media(page: Page, body_rows: IntArray) -> Iterator[Element]:
    """Yield the body's media elements, except for emoji, avatars, formulas and tracking pixels."""
    for element in _iter_inlines(page, body_rows[page.table.media_counts[body_rows] > 0]):
        if (
            element.tag in MEDIA_TAGS
            and element.attr("width") not in ("0", "1")
            and not _ICON_CLASS.search(element.attr("class") or "")
        ):
            yield element


def _iter_inlines(page: Page, rows: IntArray) -> Iterator[Element]:
    inline_spans = page.table.inline_spans
    return (span[0] for row in rows.tolist() for span in inline_spans[row])


def _quote_match(match: re.Match[str]) -> str:
    return quote(match[0], errors="replace")


def _get_base_url(page: Page) -> str:
    return page.base_url or page.structured_data.canonical


def _remove_duplicates(urls: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, urls)))

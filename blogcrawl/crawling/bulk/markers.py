"""Describes a record by markers: the properties that could make its text differ from that of its page."""

import re
import unicodedata
from urllib.parse import urlsplit
from zlib import crc32

from turbohtml import Element, Text

from blogcrawl.extraction.html.parsing import parse_html
from blogcrawl.sources.links import resolve_href
from blogcrawl.urls import compute_url_key

# A record that has one of these may be an excerpt or unrendered, whatever other records have shown.
DEFECT_MARKERS = frozenset({"#empty", "#ellipsis", "#link-to-post", "#shortcode", "#password"})
MAX_READ_MORE_OFFSET = 100  # The number of characters at the end of a record that can hold "Read more".
# A marker with this prefix requires a comparison, but explains no difference: it is only a hint of an excerpt
# or a notice, so other records may have the same defect without it.
HINT_PREFIX = "?"
MAX_NOTICE_LENGTH = 200
_LENGTH_LIMITS = (100, 200, 400, 800, 1600)
_LINE_SELECTOR = "p, li, pre, div, br"

_SHORTCODE = re.compile(r"\[(/[a-z][\w-]*\]|[a-z][\w-]*+ +[\w-]++=|[a-z]++[_-][\w-]++\])")
_BARE_SHORTCODE = re.compile(r"(?<!\S)\[([a-z][a-z\d]{2,20})(?: [^\]\s]{1,200}| ?/)?\]")
_ELLIPSIS = re.compile(r"(…|\.\.\.)\W*$")
_FORMULA = re.compile(r"\$\$|\\[(\[]|\$latex")
_DIRECTIVE = re.compile(r"<!--[a-z]{1,20}-->")  # Such as <!--nextpage-->.
_DIGITS = re.compile(r"\d+")


def compute_markers(url: str, title: str, html: str, body: Element | None = None) -> tuple[set[str], int]:
    """Return a record's tags, class names and truncation markers, and the length of its text.

    `body` is the result of `parse_body(html)`, if the caller has it.
    """
    body = body or parse_body(html)
    text = body.text.strip()
    markers = {_DIGITS.sub("0", marker) for marker in _list_markup(body)}
    markers.update(_DIRECTIVE.findall(html))
    markers.update(f"{HINT_PREFIX}shorter-than {limit}" for limit in _LENGTH_LIMITS if len(text) < limit)
    markers.update(_list_bracketed_names(body, text))
    parts = urlsplit(url)
    markers.add(f"#url {parts.scheme} {parts.netloc} {parts.path.endswith('/')} {bool(parts.query)}")
    conditions = {
        "#empty": not text,
        "#untitled": not title,
        "#starts-with-title": title and text.startswith(title),
        "#ellipsis": _ELLIPSIS.search(text[-8:]),
        "#unpunctuated": text and not unicodedata.category(text[-1]).startswith("P"),
        "#link-to-post": _ends_with_link_to(body, text, url),
        "#shortcode": _SHORTCODE.search(text),
        "#formula": _FORMULA.search(text),
        f"{HINT_PREFIX}late-ellipsis": any(dots in text[-MAX_READ_MORE_OFFSET:] for dots in ("…", "...")),
        f"{HINT_PREFIX}one-line": len(body.select(_LINE_SELECTOR)) < 2,
        "#password": body.select_one("input[type=password]"),
    }
    return markers | {marker for marker, is_present in conditions.items() if is_present}, len(text)


def hash_last_line(body: Element) -> int | None:
    """Return a hash of the last child of `body` that has text, or None if no notice is so long."""
    texts = (node.text.strip() for node in body if isinstance(node, Element | Text))
    line = next(filter(None, reversed(list(texts))), "")
    return crc32(line.encode(errors="replace")) if len(line) <= MAX_NOTICE_LENGTH else None


def count_paragraphs(html: str) -> int:
    """Return the number of paragraphs, list items, code blocks and line breaks in the fragment `html`."""
    return len(parse_body(html).select("p, li, pre, br"))


def parse_body(html: str) -> Element:
    """Return a new <body> element that contains the fragment `html`."""
    return next(parse_html(f"<body>{html}").iter_elements("body"))


def _list_markup(body: Element) -> set[str]:
    markup = {element.tag for element in body.iter_elements()}
    # The classes of images and of highlighted tokens are numerous, and do not affect the text.
    for element in body.select("[class]:not(img, pre span, code span, svg *, math *)"):
        markup.update(f".{name}" for name in (element.attr("class") or "").split())
    return markup


def _list_bracketed_names(body: Element, text: str) -> set[str]:
    """Return a marker for each possible shortcode, such as [gallery], which only a comparison can confirm."""
    if "[" not in text:
        return set()
    prose = "\n".join(paragraph.text for paragraph in body.select("p:not(:has(code))")) or text
    return {f"#bracket {name}" for name in _BARE_SHORTCODE.findall(prose)}


def _ends_with_link_to(body: Element, text: str, url: str) -> bool:
    for anchor in body.select("a[href]:not([href^='#'])")[-2:]:
        link_text, target_url = anchor.text.strip(), resolve_href(url, anchor.attr("href") or "")
        is_at_end = link_text and link_text in text[-MAX_READ_MORE_OFFSET - len(link_text) :]
        if is_at_end and target_url and compute_url_key(target_url) == compute_url_key(url):
            return True
    return False

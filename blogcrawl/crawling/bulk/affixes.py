"""Finds and removes the header and the footer that a feed adds to each post."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from turbohtml import Element, Node, Text

from blogcrawl.crawling.bulk.markers import parse_body
from blogcrawl.sequences import find_common_prefix
from blogcrawl.sources.feeds import FeedEntry
from blogcrawl.sources.links import resolve_href
from blogcrawl.urls import compute_url_key

MAX_AFFIX_NODE_COUNT = 8
MIN_COMPARED_ENTRY_COUNT = 3


class Affixes(NamedTuple):
    """A hash of each top-level node of the header and of the footer, from the outside inward."""

    header: tuple[int, ...] = ()
    footer: tuple[int, ...] = ()


def find_affixes(html: str, title: str, page_text: str) -> Affixes:
    """Return the leading and trailing nodes of `html` that are not part of `page_text`."""
    nodes = _list_text_nodes(parse_body(html))
    texts, page_text = [_remove_whitespace(node.text) for node in nodes], _remove_whitespace(page_text)
    for header_size in range(min(MAX_AFFIX_NODE_COUNT + 1, len(nodes))):
        for footer_size in range(min(MAX_AFFIX_NODE_COUNT + 1, len(nodes) - header_size)):
            end = len(nodes) - footer_size
            body_text = "".join(texts[header_size:end])
            if page_text.startswith(texts[header_size]) and page_text.endswith(body_text[-100:]):
                return Affixes(_hash_nodes(nodes[:header_size], title), _hash_nodes(nodes[end:][::-1], title))
    return Affixes()


def find_common_affixes(entries: Sequence[FeedEntry]) -> Affixes:
    """Return the leading and trailing nodes that all of `entries` have, given a large enough sample."""
    if len(entries) < MIN_COMPARED_ENTRY_COUNT:
        return Affixes()
    headers, footers = [], []
    for entry in entries:
        nodes = _list_text_nodes(parse_body(entry.entry.html))
        end = max(min(MAX_AFFIX_NODE_COUNT, len(nodes) - 1), 0)
        headers.append(_hash_nodes(nodes[:end], entry.entry.title))
        footer = nodes[::-1][:end]
        size = next((index for index, node in enumerate(footer) if _may_end_excerpt(node, entry)), end)
        footers.append(_hash_nodes(footer[:size], entry.entry.title))
    return Affixes(find_common_prefix(headers), find_common_prefix(footers))


def strip_affixes(html: str, title: str, affixes: Affixes) -> str | None:
    """Return `html` without `affixes`, or None if it does not have them."""
    if affixes == Affixes():
        return html
    body = parse_body(html)
    nodes = _list_text_nodes(body)
    header, footer = nodes[: len(affixes.header)], nodes[::-1][: len(affixes.footer)]
    if Affixes(_hash_nodes(header, title), _hash_nodes(footer, title)) != affixes:
        return None
    for node in header + footer:
        node.extract()
    return body.inner_html


def _may_end_excerpt(node: Node, entry: FeedEntry) -> bool:
    """Return whether `node` has an ellipsis, or a link to the post other than its title in mid-sentence."""
    anchors = [node, *node.iter_elements("a")] if isinstance(node, Element) else []
    for anchor in anchors:
        url, link_text = resolve_href(entry.url, anchor.attr("href") or ""), anchor.text.strip()
        if anchor.tag == "a" and link_text and compute_url_key(url or "") == compute_url_key(entry.url):
            return link_text != entry.entry.title or len(node.text.partition(link_text)[2].split()) < 2
    return "…" in node.text or "..." in node.text


def _list_text_nodes(body: Element) -> list[Node]:
    """Return the children of `body` that contain text."""
    return [node for node in body if isinstance(node, Element | Text) and node.text.strip()]


def _hash_nodes(nodes: list[Node], title: str) -> tuple[int, ...]:
    """Hash the text of each node without the parts that vary by post, as in "TITLE has 3 comments"."""
    texts = (_remove_whitespace(node.text).replace(_remove_whitespace(title), "") for node in nodes)
    return tuple(crc32(re.sub(r"\d+", "0", text).encode(errors="replace")) for text in texts)


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())

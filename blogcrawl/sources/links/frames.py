"""Finds the frame that holds the content of a page."""

import re

from turbohtml import Element

from blogcrawl.extraction.page import Page
from blogcrawl.sources.links.hrefs import resolve_href
from blogcrawl.urls import compute_host_key

MAX_FRAME_PARENT_TEXT_LENGTH = 300
VIEWPORT_PIXELS = 1000  # The assumed width and height, to compare pixels with percentages.
_CONTENT_FRAME_NAME = re.compile(r"(?i)main|content|body|post")
_LENGTH = re.compile(r"\s*(\d{1,6})(%|px)?\s*")


def find_frame_url(page: Page, frames: list[Element]) -> str | None:
    """Return the URL of the main frame on the same host, if `page` has hardly any text of its own."""
    candidates: list[tuple[bool, float, int, str]] = []
    for frame in frames:
        source = (frame.attr("src") or "").strip()
        url = resolve_href(page.base_url, source) if source else None
        is_visible = frame.attr("hidden") is None and frame.attr("height") not in ("0", "1")
        if (
            url
            and url != page.url
            and is_visible
            and compute_host_key(url) == compute_host_key(page.url or "")
        ):
            name = f"{frame.attr('name')} {frame.attr('id')}"
            is_named = bool(_CONTENT_FRAME_NAME.search(name))
            candidates.append((is_named, _estimate_area(frame), len(candidates), url))
    if not candidates or len(page.document.to_text()) > MAX_FRAME_PARENT_TEXT_LENGTH:
        return None
    return max(candidates)[-1]  # In a frameset, the navigation usually precedes the content.


def _estimate_area(frame: Element) -> float:
    """Return the share of the viewport that the attributes of `frame` and of its framesets give it."""
    area = _parse_length(frame.attr("width") or "") * _parse_length(frame.attr("height") or "")
    while isinstance(frameset := frame.parent, Element) and frameset.tag == "frameset":
        lengths = (frameset.attr("cols") or frameset.attr("rows") or "").split(",")
        index = sum(isinstance(node, Element) for node in frame.previous_siblings)
        if any(lengths):  # A browser does not show the frames that have no length.
            area *= _parse_length(lengths[index]) if index < len(lengths) else 0
        frame = frameset
    return area


def _parse_length(length: str) -> float:
    """Return `length` as a share of the viewport. One that is missing or relative counts as all of it."""
    match = _LENGTH.fullmatch(length)
    return int(match[1]) / (100 if match[2] == "%" else VIEWPORT_PIXELS) if match else 1

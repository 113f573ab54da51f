"""Serialises a post's body as sanitised HTML."""

import re
from collections.abc import Iterator
from functools import cache
from html import escape
from itertools import takewhile
from typing import TYPE_CHECKING

from turbohtml import Element, Node, Text

from blogcrawl.extraction.fields.links import find_media_url, resolve_url
from blogcrawl.extraction.html.table import IntArray, NodeTable
from blogcrawl.extraction.html.tags import BLOCK_TAGS, CELL_TAGS, MEDIA_TAGS
from blogcrawl.extraction.html.whitespace import LINE_BREAK
from blogcrawl.extraction.page import Page

if TYPE_CHECKING:
    from turbohtml.clean import Sanitizer

_ALLOWED_TAGS = frozenset(
    """
    a abbr audio b blockquote br caption cite code dd del details dfn div dl dt em figcaption figure h1 h2 h3
    h4 h5 h6 hr i img ins kbd li mark ol p pre q s samp small strong sub summary sup table tbody td tfoot th
    thead time tr u ul var video
    """.split()
)
_COPIED_ATTRIBUTES = frozenset(["alt", "title", "colspan", "rowspan", "start", "datetime", "lang", "dir"])
_WRAPPER_TAGS = frozenset(["html", "body", "main", "article", "section", "div"])
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def serialize_body(page: Page, body_rows: IntArray) -> str:
    """Return the content of `body_rows` as an HTML fragment without scripts, styles, classes or IDs.

    URLs are absolute. An embed becomes a link, because a frame can run scripts.
    """
    table = page.table
    if not len(body_rows):
        return ""
    ancestor_rows = [
        row for row in table.iter_path(int(body_rows[0])) if table.subtree_ends[row] > body_rows[-1]
    ]
    container = next(table.elements[row] for row in ancestor_rows if _is_container(table, row))
    parts: list[str] = []
    # Each open element and its end tag, outermost first.
    open_elements: dict[Node, str] = dict.fromkeys([*reversed([*container.ancestors]), container], "")
    previous_row = -1
    for row in body_rows.tolist():
        for index, (node, content) in enumerate(_iter_content(page, row)):
            new_elements = list(takewhile(lambda each: each not in open_elements, node.ancestors))
            parent = (new_elements[-1] if new_elements else node).parent
            closed_element = None
            while parent in open_elements and next(reversed(open_elements)) is not parent:
                closed_element, end_tag = open_elements.popitem()
                parts.append(end_tag)
            if not index and row != previous_row and table.newline_counts[row] and parts:
                parts.append("<br>" * int(table.newline_counts[row]))
            for element in reversed(new_elements):
                if isinstance(element, Element):
                    tag = _get_output_tag(element)
                    parts += _iter_empty_siblings(element, closed_element) if parts else ()
                    parts.append(_format_start_tag(page, element, tag))
                    open_elements[element] = f"</{tag}>"
            parts.append(content)
        previous_row = row
    parts += reversed(open_elements.values())
    return _build_sanitizer().sanitize(_CONTROL_CHARACTER.sub("", "".join(parts))).strip()


def _is_container(table: NodeTable, row: int) -> bool:
    """Return whether the row's own tag can be omitted without changing the meaning of its content."""
    is_layout_cell = table.tags[row] in CELL_TAGS
    return not row or is_layout_cell or (table.tags[row] in _WRAPPER_TAGS and not table.is_preformatted[row])


def _iter_content(page: Page, row: int) -> Iterator[tuple[Node, str]]:
    """Yield the row's text nodes, line breaks and media in document order, each with its HTML."""
    table = page.table
    contents = [
        (index, 1, node, _format_segment(node, segment))
        for index, (node, segment) in enumerate(
            zip(table.segment_nodes[row], table.segments[row], strict=True)
        )
    ]
    contents += [
        (start, 0, element, _format_media(page, element))
        for element, start, end in table.inline_spans[row]
        if element.tag in MEDIA_TAGS and start == end
    ]
    return ((node, html) for *_, node, html in sorted(contents, key=lambda content: content[:2]))


def _format_segment(node: Node, segment: str) -> str:
    if isinstance(node, Element) and node.tag in ("sup", "sub"):  # The table has rewritten it as plain text.
        return f"<{node.tag}>{escape(node.text)}</{node.tag}>"
    return escape(node.data if isinstance(node, Text) else segment, quote=False).replace(LINE_BREAK, "<br>")


def _format_media(page: Page, element: Element) -> str:
    if not (url := escape(find_media_url(page, element) or "")):
        return ""
    if element.tag == "img":
        return f'<img src="{url}"{_format_attributes(element)}>'
    if element.tag in ("video", "audio"):
        return f'<{element.tag} src="{url}" controls></{element.tag}>'
    return f'<a href="{url}">{url}</a>'


def _get_output_tag(element: Element) -> str:
    return element.tag if element.tag in _ALLOWED_TAGS else "div" if element.tag in BLOCK_TAGS else "span"


def _format_start_tag(page: Page, element: Element, tag: str) -> str:
    url = resolve_url(page, element.attr("href")) if tag == "a" else None
    return f"<{tag}{f' href="{escape(url)}"' if url else ''}{_format_attributes(element)}>"


def _format_attributes(element: Element) -> str:
    names = [name for name in element.attrs if name in _COPIED_ATTRIBUTES]
    return "".join([f' {name}="{escape(value)}"' for name in names if (value := element.attr(name))])


def _iter_empty_siblings(element: Element, previous_element: Node | None) -> Iterator[str]:
    """Yield the empty cells, or the rule, between `previous_element` and `element`. Neither has a row."""
    for sibling in takewhile(lambda node: node is not previous_element, element.previous_siblings):
        if isinstance(sibling, Element):
            if sibling.tag not in CELL_TAGS:
                yield "<hr>" * (sibling.tag == "hr")
                return
            yield f"<{sibling.tag}{_format_attributes(sibling)}></{sibling.tag}>"


@cache
def _build_sanitizer() -> Sanitizer:
    from turbohtml.clean import OnDisallowed, Policy, Sanitizer

    policy = Policy(
        tags=_ALLOWED_TAGS,
        attributes={"*": frozenset([*_COPIED_ATTRIBUTES, "href", "src", "controls"])},
        url_schemes=frozenset(["http", "https"]),
        allow_relative_urls=False,
        on_disallowed_tag=OnDisallowed.STRIP,
    )
    return Sanitizer(policy)

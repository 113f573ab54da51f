"""The rules that decide how an element enters the node table."""

import re
from collections.abc import Iterable

from turbohtml import Document, Element, Node, Text

from blogcrawl.extraction.html.markup import Hint, get_hint
from blogcrawl.extraction.html.tags import HEADING_TAGS, PREFORMATTED_TAGS

_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_PREFORMATTING_STYLE = re.compile(
    r"white-space\s*:\s*pre\s*(?:;|$)|^(?=.*pre-wrap).*monospace", re.IGNORECASE
)
_LINE_PRESERVING_STYLE = re.compile(r"(?i)white-?space(?:-collapse)?(?:\s*:\s*|-)(?:pre|break-spaces)")
_MIN_PROSE_LENGTH = 200
_NONE, _COMMENTS, _BODY, _CODE_LINE = Hint.NONE, Hint.COMMENTS, Hint.BODY, Hint.CODE_LINE


def inspect_block(
    element: Element, tag: str, classes: str | None, element_id: str | None, has_rare_attributes: bool
) -> tuple[str, Hint, bool, bool]:
    """Return the block's class names, its hint, whether it is hidden, and whether it is preformatted."""
    names, hint, is_invisible, is_preformatted = "", _NONE, False, tag in PREFORMATTED_TAGS
    if classes:
        names, hint = classes + " ", get_hint(classes)
    if has_rare_attributes:
        for value in filter(None, (element.attr("role"), element.attr("itemprop"))):
            names, hint = f"{names}{value} ", max(hint, get_hint(value))
        is_invisible = is_hidden(element)
        is_preformatted |= _PREFORMATTING_STYLE.search(element.attr("style") or "") is not None
    if element_id and tag not in HEADING_TAGS:
        id_hint = get_hint(element_id)
        if not (_is_heading_slug(element, element_id) if id_hint else tag == "section"):
            names += f"#{element_id} "
            hint = id_hint if hint < id_hint <= _BODY else hint
    if hint:
        if tag == "body" or (tag == "details" and "dropdown" in names):
            hint = _NONE  # Its classes describe the layout.
        elif hint is _CODE_LINE:
            is_preformatted = True
        elif hint is _COMMENTS and tag in ("p", "td", "th"):
            hint = Hint.BOILERPLATE  # It may be the author's sidenote, so it must not be collapsed.
        elif hint is Hint.LINE_NUMBER:
            hint = _NONE  # `get_content` omits the element if it contains only digits.
    return names + "hidden" if is_invisible else names, hint, is_invisible, is_preformatted


def is_hidden(element: Element) -> bool:
    """Return whether the element's own attributes hide it."""
    # React streams parts of a page in hidden elements, which a script then moves into position.
    if element.attr("hidden") not in (None, "until-found"):
        return not (element.attr("id") or "").startswith("S:")
    return _HIDING_STYLE.search(element.attr("style") or "") is not None


def find_multiline_text_nodes(elements: Iterable[Element]) -> set[Node]:
    """Return the text nodes whose newlines are rendered because of the style of one of `elements`."""
    visited: set[Node] = set()
    for element in elements:
        styles = f"{element.attr('style', '')} {element.attr('class', '')}"
        if "space" in styles.lower() and _LINE_PRESERVING_STYLE.search(styles) and element not in visited:
            visited.update(element.descendants)
    return {node for node in visited if type(node) is Text and "\n" in node.data}


def find_possible_titles(document: Document) -> list[Element]:
    """Return each <h1>, and each <h2> and <h3> whose text is in the page's <title>."""
    # turbohtml has an index for a selector of one tag, but traverses the document for a list of selectors.
    title_element = document.select_one("title")
    page_title = title_element.text[:500] if title_element else ""
    return document.select("h1") + [
        element
        for element in document.select("h2") + document.select("h3")
        if len(text := element.text.strip()) > 3 and text in page_title
    ]


def find_long_paragraphs(document: Document) -> list[Element]:
    """Return each <p> that starts with a long text node, and each <br> that precedes one."""
    return [
        element
        for element in document.select("p") + document.select("br")
        if type(node := element[0] if len(element) else element.next_sibling) is Text
        and len(node.data) > _MIN_PROSE_LENGTH
    ]


def collect_ancestors(nodes: Iterable[Node | None]) -> set[Node]:
    """Return `nodes` and their ancestors."""
    ancestors: set[Node] = set()
    for node in nodes:
        while node is not None and node not in ancestors:
            ancestors.add(node)
            node = node.parent
    return ancestors


def _get_leading_text(element: Element) -> str:
    first_child = next(iter(element), None)
    return first_child.data.strip() if type(first_child) is Text else ""


def _is_heading_slug(element: Element, element_id: str) -> bool:
    """Return whether the ID is generated from the element's heading, as `related-work` is."""
    children = [child for child in element if type(child) is Element][:2]
    words = next((_get_leading_text(child) for child in children if child.tag in HEADING_TAGS), "").split()
    # A comment section is also headed "Comments".
    return element_id != "comments" and bool(words) and element_id.lower().endswith("-".join(words).lower())

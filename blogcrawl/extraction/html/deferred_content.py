"""Moves content that a browser shows, but that the parser leaves inert or hidden, into its final position."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from turbohtml import Comment, Document, Element, Namespace, Node

_SCRIPT_NOTICE = re.compile(r"(?i)java\s?script|\bJS\b|browser")
_PLACEHOLDER_ID = re.compile(r"(.*)[BP]:([0-9a-f]+)")
_WHITE_SPACE_RULE = re.compile(r"(?<![^{}])([^{}]++)\{[^{}]*?white-space\s*:\s*pre-(?:wrap|line)")
_CLASS_SELECTOR = re.compile(r"(?!.*(?:pre|code|verse))(?=.*\.)[\w .#>-]+")
_MAX_MESSAGE_NODE_COUNT = 8
_MAX_SELECTOR_COUNT = 8
_MAX_STYLESHEET_LENGTH = 4000  # A longer stylesheet is a framework's, whose rules rarely match.
_MIN_BODY_LENGTH, _MAX_NOTICE_LENGTH = 150, 600
# The standard tag and the class that are equivalent to an element of AMP or Distill.
_EQUIVALENT_ELEMENTS = {
    "amp-img": ("img", ""),
    "d-math": ("span", "math"),
    "d-footnote": ("span", "sidenote"),
}


def reveal_deferred_content(document: Document) -> None:
    """Modify `document` so that its ordinary elements hold everything that a reader would see."""
    # Each selector has one tag, so that it uses the document's index instead of a scan.
    if document.select_one("template"):
        templates = list(document.iter_elements("template"))
        for template in reversed(templates):  # Inner shadow roots come first.
            if template.attr("shadowrootmode") or template.attr("shadowroot"):
                _flatten_shadow_root(template)
        _complete_streaming(document, templates)
    _apply_white_space_rules(document)
    _reveal_noscript_content(document)
    for element in list(document.iter_elements(_EQUIVALENT_ELEMENTS)):
        element.tag, element.attrs["class"] = _EQUIVALENT_ELEMENTS[element.tag]
    for formula in document.select("object[class*=math]"):
        formula.tag = "span"  # Its fallback content is the TeX source.


def _reveal_noscript_content(document: Document) -> None:
    visible_lines = None
    for noscript in document.select("noscript"):
        if _is_sole_image(noscript):
            noscript.tag = "span"
        elif _is_content(noscript):
            visible_lines = visible_lines or _collect_visible_lines(document)
            if max(map(str.strip, noscript.strings), key=len) not in visible_lines:
                noscript.tag = "div"


def _apply_white_space_rules(document: Document) -> None:
    """Copy the page's rules that preserve newlines into `style` attributes, which the node table reads."""
    sheets = (style.text for style in document.select('style:not([id$="inline-css"], [data-styled])'))
    css = "}".join(sheet for sheet in sheets if len(sheet) < _MAX_STYLESHEET_LENGTH and "pre-" in sheet)
    selectors = (each.strip() for group in _WHITE_SPACE_RULE.findall(css) for each in group.split(","))
    for selector in islice(filter(_CLASS_SELECTOR.fullmatch, selectors), _MAX_SELECTOR_COUNT):
        with suppress(ValueError):  # The selector is invalid.
            for element in document.select(selector):
                element.attrs["style"] = f"white-space: pre-line; {element.attr('style', '')}"


def _flatten_shadow_root(template: Element) -> None:
    """Replace the host's children with the shadow tree, and each <slot> with the children assigned to it."""
    if not isinstance(host := template.parent, Element) or template.namespace is not Namespace.HTML:
        return
    assigned: dict[str, list[Node]] = {}
    for child in list(host):
        if child is not template:
            assigned.setdefault((isinstance(child, Element) and child.attr("slot")) or "", []).append(child)
    for slot in list(template.iter_elements("slot")):
        if children := assigned.pop(slot.attr("name") or "", None):
            slot.replace_with(*children)
    shadow_children = list(template[0])
    host.clear()
    host.extend(shadow_children)


def _complete_streaming(document: Document, templates: list[Element]) -> None:
    """Emulate React's inline scripts: replace each placeholder and its fallback with the streamed part."""
    parts: dict[str | None, Element] | None = None
    for placeholder in templates:
        part = None
        if match := _PLACEHOLDER_ID.fullmatch(placeholder.attr("id") or ""):
            if parts is None:
                parts = {each.attr("id"): each for each in document.select('[hidden][id*="S:"]')}
            part = parts.pop(f"{match[1]}S:{match[2]}", None)
        if placeholder.parent is None or (part and part in placeholder.ancestors):
            continue  # It was in a removed fallback.
        # If the part never arrives, a long fallback is the content and a short one is a loading message.
        fallback = list(islice(_iter_fallback(placeholder), None if part else _MAX_MESSAGE_NODE_COUNT))
        if part or (
            len(fallback) < _MAX_MESSAGE_NODE_COUNT
            and sum(len(node.text) for node in fallback) < _MIN_BODY_LENGTH
        ):
            for node in fallback:
                node.extract()
        if part:
            placeholder.replace_with(*part)


def _iter_fallback(placeholder: Element) -> Iterator[Node]:
    """Yield the start marker and the fallback of the Suspense boundary that `placeholder` is in, if any."""
    if not isinstance(marker := placeholder.previous_sibling, Comment) or marker.data not in ("$?", "$!"):
        return
    yield marker
    depth = 1  # Comments that start with "$" open a boundary, and "/$" closes one.
    for node in placeholder.next_siblings:
        if isinstance(node, Comment):
            depth += node.data.startswith("$") - (node.data == "/$")
        if not depth:
            return
        yield node


def _is_sole_image(noscript: Element) -> bool:
    """Return whether `noscript` has the only copy of a post's image, as opposed to a tracking pixel."""
    image, parent = next(noscript.iter_elements("img"), None), noscript.parent
    if image is None or parent is None or len(parent) > 8 or image.attr("width") in ("0", "1"):
        return False
    is_content = bool(image.attr("alt") and image.attr("width")) or noscript.closest("figure, p") is not None
    return is_content and len(parent.find_all("img", limit=2)) == 1 and not noscript.text.strip()


def _is_content(noscript: Element) -> bool:
    """Return whether `noscript` has prose or code, as opposed to a request to enable JavaScript."""
    length = len(text := noscript.text.strip())
    if length < _MIN_BODY_LENGTH or (length < _MAX_NOTICE_LENGTH and _SCRIPT_NOTICE.search(text)):
        return bool(text) and noscript.select_one("pre") is not None
    return noscript.select_one("p, br") is not None or noscript.select_one("style, script") is None


def _collect_visible_lines(document: Document) -> set[str]:
    query = "//body//text()[not(ancestor::noscript or parent::script)]"
    return {str(getattr(node, "text", node)).strip() for node in document.xpath(query)}  # type: ignore[union-attr]

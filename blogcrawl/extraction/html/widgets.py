"""Recognises the interface elements that themes place among the author's text."""

import re
from enum import Enum, auto
from functools import lru_cache
from itertools import islice

from turbohtml import Element, Node, Text

from blogcrawl.extraction.html.formulas import is_formula_class
from blogcrawl.extraction.html.markup import DESCRIPTOR_CLASS, LEADING_WORDS, Hint, get_hint
from blogcrawl.extraction.html.tags import BLOCK_TAGS, HEADING_TAGS


class Widget(Enum):
    """What a class name suggests. The element's context has to confirm it."""

    GENERATED = auto()
    LINE_NUMBER = auto()
    TOOLTIP = auto()
    NOTE = auto()
    FORMULA = auto()
    CODE_LABEL = auto()
    IMAGE_LABEL = auto()
    TOGGLE = auto()
    SUPERSCRIPT = auto()
    SIDENOTE = auto()  # Possibly a sidenote.


_WIDGET_PATTERNS = {
    # "tooltip" alone names the term that has one.
    Widget.TOOLTIP: r".*(?:tooltip|popover|hover(?:card)?)[-_]*(?:text|content|body|box|inner|bubble|popup)"
    r"|.*popup-(?:container|docs|code)|footnote[-_]tooltip",
    # "fn" alone is a person's name in microformats, or a function in code.
    Widget.NOTE: rf"{LEADING_WORDS}(?:(?:side|margin|foot|inline)-?note|fn(?=.))"
    r"(?:[-_]*(?:content|text|body|note)(?:__.*)?)?",
    Widget.SUPERSCRIPT: r"sup|(?:.*-|)super(?:script)?|footnote[-_]anchor",
    Widget.TOGGLE: r".*toggle-icon|(?:read|show|)[-_]?more[-_]*(?:toggle|trigger|btn|button|link)",
    Widget.CODE_LABEL: rf"{LEADING_WORDS}(?:copy(?:button|btn|code)?|clipboard|toolbar)(?:[-_].*)?"
    r"|(?:code[-_]?(?:block)?[-_]*)?lang(?:uage)?|.*lang(?:uage)?[-_]?(?:label|name|id|tag|badge)",
    Widget.IMAGE_LABEL: r"(?!.*caption).*(?:zoom|enlarge|magnif|full-?screen"
    r"|(?:image|lightbox)[-_]*(?:hint|expand|label)).*|overlay|(?:.*-to-|)expand(?:[-_].*)?",
    Widget.SIDENOTE: rf"{LEADING_WORDS}(?:note|aside|margin|annotation|sn)(?:[-_](?:text|content|body))?",
}
_WIDGET_PATTERN = re.compile("|".join(f"({pattern})" for pattern in _WIDGET_PATTERNS.values()))
_WIDGET_BY_GROUP = (None, *_WIDGET_PATTERNS)
_WIDGET_BY_HINT = {Hint.GENERATED: Widget.GENERATED, Hint.LINE_NUMBER: Widget.LINE_NUMBER}
# Every class of a widget contains one of these. The search rejects most classes quickly,
# and a third faster when the keywords are grouped by their first letter.
_KEYWORD = re.compile(
    r"t(?:ool|ex\b|ex_)|e(?:nlarge|xpand|quation)|n(?:ote|um[bs])|l(?:ang|n|inen[or])|s(?:creen|r-only)"
    r"|c(?:opy|lipboard)|p(?:opup|opover|rompt)|ma(?:gnif|t[he])|h(?:over|int)|f(?:n|ormula)"
    r"|gutter|visually|zoom|aside|margin|annot|sn|sup|more|toggle|overlay|lightbox"
)
_ACCORDION_CLASS = re.compile(r"(?i)accordion|collapsible|faq|spoiler")
_IMAGE_BUTTON_CLASS = re.compile(r"(?i)lightbox|zoom|enlarge|image|gallery|photo")
_ICON_URL = re.compile(r"(?i)icon|logo|avatar|\.svg")
_TERM_TAGS = HEADING_TAGS | {"dt"}
_MAX_LABEL_LENGTH = 40
_DISCLOSURE_ATTRIBUTES = ("aria-controls", "data-bs-target", "data-target")


@lru_cache(maxsize=8192)
def get_widget(classes: str) -> Widget | None:
    """Return the widget that the whitespace-separated `classes` suggest, or None."""
    if not _KEYWORD.search(classes.lower()):
        return None
    widgets = filter(None, map(_get_class_widget, classes.split()))
    return _WIDGET_BY_HINT.get(get_hint(classes)) or next(widgets, None)


@lru_cache(maxsize=32768)
def _get_class_widget(name: str) -> Widget | None:
    if len(name) > 80 or DESCRIPTOR_CLASS.match(name):
        return None
    if match := _WIDGET_PATTERN.fullmatch(name.lower()):
        return _WIDGET_BY_GROUP[match.lastindex or 0]
    return Widget.FORMULA if is_formula_class(name) else None


def is_label(element: Element, widget: Widget) -> bool:
    """Return whether `element` is a short label of the code block or image next to it."""
    target = "pre" if widget is Widget.CODE_LABEL else "img"
    if element.tag in ("pre", "code", "p", "figcaption") or contains_tag(element, target):
        return False
    if not _is_short(element):
        return False
    if widget is Widget.CODE_LABEL and element.closest("pre"):
        return element.closest("code") is None or "lang" not in (element.attr("class") or "")
    # The label may be in a header, which is then the sibling of the target.
    parent = element.parent
    nodes = [element, parent] if parent and len(parent) <= 7 and _is_short(parent) else [element]
    siblings = (
        sibling
        for node in nodes
        for axis in (node.previous_siblings, node.next_siblings)
        for sibling in islice(axis, 2)
    )
    return any(contains_tag(sibling, target) for sibling in siblings)


def is_toggle(element: Element) -> bool:
    """Return whether `element` is a short label that unfolds content, and not a link to another page."""
    return _is_short(element) and element.closest('a[href]:not([href^="#"], [href^="javascript"])') is None


def is_inline_button(button: Element) -> bool:
    """Return whether a <button> is part of a sentence, is an accordion's heading, or wraps a post's image."""
    if not (text := button.text.strip()) or contains_tag(button, "img"):
        image = next(button.iter_elements("img"), None)
        return image is not None and not _is_icon(image) and (not text or is_image_button(button))
    return _is_in_sentence(button) or _is_accordion_heading(button, text)


def is_image_button(button: Element) -> bool:
    """Return whether a button may enlarge an image that it contains. Its text is then only a label."""
    is_named = (
        _IMAGE_BUTTON_CLASS.search(button.attr("class") or "") or button.attr("aria-haspopup") == "dialog"
    )
    return bool(is_named or button.closest("figure"))


def _is_icon(image: Element) -> bool:
    width = image.attr("width") or ""
    return len(width) < 3 if width.isdecimal() else bool(_ICON_URL.search((image.attr("src") or "")[-100:]))


def _is_in_sentence(button: Element) -> bool:
    for node in (button, *islice(button.ancestors, 2)):
        if node is not button and (type(node) is not Element or node.tag in BLOCK_TAGS):
            return False
        if any(
            type(each) is Text and each.data.strip() for each in (node.previous_sibling, node.next_sibling)
        ):
            return True
    return False


def _is_accordion_heading(button: Element, text: str) -> bool:
    parent = button.parent
    if type(parent) is Element and (parent.tag in _TERM_TAGS or parent.attr("role") == "heading"):
        return parent.text.strip() == text
    if text.endswith(("?", "？")) or next(button.iter_elements(HEADING_TAGS), None):
        return True
    if _ACCORDION_CLASS.search(button.attr("class") or ""):
        return True
    if " " not in text or not any(map(button.attr, _DISCLOSURE_ATTRIBUTES)):
        return False
    # A heading opens its wrapper, whereas "Show more" follows the text that it continues.
    is_first = all(not node.text.strip() for node in islice(button.previous_siblings, 4))
    return is_first and button.closest("nav, header, li, form") is None


def contains_tag(node: Node, tag: str) -> bool:
    """Return whether `node` or one of its descendants has `tag`."""
    return next(node.iter_elements(tag, include_self=True), None) is not None


def _is_short(node: Node) -> bool:
    return len(" ".join(islice(node.stripped_strings, _MAX_LABEL_LENGTH))) <= _MAX_LABEL_LENGTH

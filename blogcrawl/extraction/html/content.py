"""The content of the elements whose text is not simply that of their children."""

import re
from collections.abc import Iterable
from itertools import islice

from turbohtml import Element, Node

from blogcrawl.extraction.embedded.json_values import decode_json_string
from blogcrawl.extraction.html.elements import is_hidden
from blogcrawl.extraction.html.formulas import SOURCE_ATTRIBUTES, find_tex, linearize_mathml
from blogcrawl.extraction.html.superscripts import to_subscript, to_superscript
from blogcrawl.extraction.html.tags import BLOCK_TAGS
from blogcrawl.extraction.html.widgets import Widget, contains_tag, is_image_button, is_label, is_toggle

# Child nodes and replacement strings, or None if the element is omitted.
type Content = Iterable[Node | str] | None

SPECIAL_TAGS = frozenset(["button", "img", "label", "math", "script", "sub", "sup"])
# Few elements match, so the traversal reads these attributes only from those that do.
RARE_ATTRIBUTES_SELECTOR = ",".join(
    [f"[{name}]" for name in ("hidden", "role", "itemprop", "data-attrs", *SOURCE_ATTRIBUTES)]
    + ['[style]:is([style*="none" i], [style*="pre" i], [style*="break-spaces" i], [style*="super" i])']
    + ['[class*="whitespace-pre"]']
)

_SUPERSCRIPT_STYLE = re.compile(r"(?i)vertical-align\s*:\s*super")
# Two or more letters are an ordinal suffix or an abbreviation (1st, Mme), and brackets mark a citation.
_EXPONENT = re.compile(r"(?![^\W\d]{2}|\d+[,)]|\(\d+\)$)[\w\s.()/+*=\u2212\u2013-]{1,16}")
_EMBEDDED_TEXT = re.compile(r'"(?:full_)?text"\s*:\s*"((?:[^"\\]|\\.)+)"')
_EMBED_CLASS = re.compile(r"(?i)tweet|embed")
# KaTeX's rendering of these, read as text, is a different number.
_MERGING_NUMBERS = ":is(msup, mfrac) > mn + mn, msup > mn + mrow"
_SENTENCE = re.compile(r"(?s).{30,}[.!?。！？]")
_NOTE_ATTRIBUTES = ("data-footnote", "data-note", "data-content", "title")
_NOTE_REFERENCE = re.compile(r"\s*+\S{0,8}\s*")
_EMOJI_CLASS = re.compile(r"(?i)emoji|smiley")


def get_content(element: Element, tag: str, widget: Widget | None, is_inline: bool) -> Content:
    """Return what `element` contributes to the text. `widget` is the result of `get_widget`."""
    if tag == "script":
        return [tex] if element.attr("type") and (tex := find_tex(element)) else None
    if tag == "img":
        return None if widget is Widget.GENERATED or is_hidden(element) else _get_image_content(element)
    is_note = is_inline and (widget is Widget.NOTE or element.attr("role") == "note")
    if is_note and (note := _get_note_content(element)):
        return note
    if _is_interface(element, widget, is_inline):
        return None
    if tag == "math":
        return [linearize_mathml(element, keeps_structure=False) or element.text]
    if (tag == "button" or element.attr("role") == "button") and is_image_button(element):
        has_image = contains_tag(element, "img")
        return [child for child in element if not _is_button_label(child)] if has_image else element
    if widget is Widget.SIDENOTE and is_inline and element.text[:1].isupper() and " " in element.text:
        return [" ", *element]  # The source has no space before a note that is shown in the margin.
    if tag == "label":  # Adjacent labels, such as those of tabs, are separated only by their margins.
        return [*element, " "] if len(element) and type(element.next_sibling) is Element else element
    is_raised = widget is Widget.SUPERSCRIPT or _SUPERSCRIPT_STYLE.search(element.attr("style") or "")
    if tag in ("sub", "sup") or (is_inline and is_raised):
        return _get_script_content(element)
    if widget is Widget.FORMULA:
        return _get_formula_content(element)
    if text := _find_embedded_text(element) or (not len(element) and find_tex(element)):
        return [text]
    return element


def _is_interface(element: Element, widget: Widget | None, is_inline: bool) -> bool:
    """Return whether the element's text belongs to the theme's interface rather than to the author."""
    if widget is Widget.GENERATED or widget is Widget.TOOLTIP or element.attr("role") == "tooltip":
        return element.tag != "body"
    if (widget is Widget.CODE_LABEL or widget is Widget.IMAGE_LABEL) and is_label(element, widget):
        return True
    if widget is Widget.TOGGLE and is_toggle(element):
        return True
    if is_inline and is_hidden(element) and not _is_folded_text(element):
        return True
    if widget is Widget.LINE_NUMBER or (is_inline and "user-select" in (element.attr("style") or "")):
        return all("".join(text.split()).rstrip(":.").isdigit() for text in element.stripped_strings)
    return False


def _get_image_content(image: Element) -> Content:
    """Return the character of an emoji, the TeX of a formula, or else the image itself."""
    alt = image.attr("alt") or ""
    is_emoji = alt and not alt[0].isalnum() and _EMOJI_CLASS.search(image.attr("class") or "")
    return [text] if (text := alt if is_emoji else find_tex(image)) else image


def _is_button_label(node: Node) -> bool:
    """Return whether a child of the button that enlarges an image is neither the image nor its caption."""
    is_caption = type(node) is Element and "caption" in f"{node.tag} {node.attr('class')}"
    return not is_caption and not contains_tag(node, "img")


def _is_folded_text(element: Element) -> bool:
    """Return whether a hidden element is the rest of a paragraph or post, which "Read more" reveals."""
    previous = element.previous_sibling
    if previous is None or element.attr("itemprop") or not isinstance(parent := element.parent, Element):
        return False
    is_prose = parent.tag == "p" or next(element.iter_elements(("p", "br")), None) is not None
    return is_prose and _SENTENCE.fullmatch(element.text.strip()) is not None


def _get_note_content(element: Element) -> Content:
    """Return a sidenote between spaces, which its source omits because it is shown in the margin."""
    content: list[Node | str] = [" ", *element]
    text = next(filter(None, map(element.attr, _NOTE_ATTRIBUTES)), "")
    # A title repeats the note if the reference links to one.
    is_linked = len(element.attr("href") or "") > 1 or element.select_one("a[href]") is not None
    if " " in text and not (is_linked and text == element.attr("title")):
        content.append(f" {text}")
    elif element.tag in ("a", "sup") or _NOTE_REFERENCE.fullmatch(element.text):
        return None
    following = element.next_sibling
    return [*content, " " if following and following.text[:1].isalnum() else ""]


def _get_formula_content(element: Element) -> Content:
    classes = element.attr("class") or ""
    if classes.startswith("MathJax"):  # MathJax 2 keeps the source in a <script> after the rendering.
        siblings = (node for node in islice(element.next_siblings, 2) if type(node) is Element)
        if any(node.tag == "script" and find_tex(node) for node in siblings):
            return None
    if classes == "katex" and (math := element.select_one("math")) and math.select_one(_MERGING_NUMBERS):
        return [linearize_mathml(math, keeps_structure=False)]
    is_drawing = len(element) == 1 and type(child := element[0]) is Element and child.tag == "svg"
    is_rendered = not is_drawing and next(element.stripped_strings, None) is not None
    return [tex] if not is_rendered and (tex := find_tex(element)) else element


def _get_script_content(element: Element) -> Content:
    """Convert a <sup> or <sub> whose text would otherwise merge with the adjacent number or symbol."""
    following, text = element.next_sibling, element.text.strip()
    base = _get_preceding_character(element)
    is_merging = base.isdigit() and text[:1].isdigit() and _NOTE_REFERENCE.fullmatch(text)
    if not is_merging and not ((base.isalnum() or base == ")") and _EXPONENT.fullmatch(text)):
        return element
    if element.tag == "sub":
        is_ambiguous = base.isdigit() or (following and following.text[:1].isdigit())
        return [to_subscript(element.text)] if is_ambiguous else element
    if contains_tag(element, "a"):  # A footnote reference keeps its link.
        return [" ", *element] if base.isdigit() else element
    if element.select_one("sup"):  # 2<sup>2<sup>3</sup></sup> is not 2²³.
        return ["^(", *element, ")"]
    return [element.text.replace(text, to_superscript(text))]


def _get_preceding_character(element: Element) -> str:
    for node in (element, *islice(element.ancestors, 3)):
        if type(node) is not Element or node.tag in BLOCK_TAGS:
            break
        if previous := node.previous_sibling:
            return previous.text[-1:]
    return ""


def _find_embedded_text(element: Element) -> str | None:
    """Return the text of an embedded post that a script renders from JSON in an attribute."""
    match = _EMBEDDED_TEXT.search(element.attr("data-attrs") or "")
    is_embed = match and _EMBED_CLASS.search(f"{element.attr('class')} {element.attr('data-component-name')}")
    return decode_json_string(match[1]) if match and is_embed and not element.text.strip() else None

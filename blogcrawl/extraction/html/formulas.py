"""Reads formulas: their TeX source for Markdown, and a linear form of MathML for plain text."""

import re
from functools import lru_cache
from itertools import islice, pairwise
from urllib.parse import unquote, unquote_plus

from turbohtml import Element, Node, Text

from blogcrawl.extraction.embedded.json_values import decode_json_string
from blogcrawl.extraction.html.superscripts import to_subscript, to_superscript

_FORMULA_CLASS = re.compile(r"(?i)(?<![a-z])(?:(?:la|ka)?tex|math(?:jax)?|formula|equation)(?![a-z])")
SOURCE_ATTRIBUTES = (
    "data-tex",
    "data-latex",
    "data-math",
    "data-formula",
    "data-equation",
    "data-katex",
    "data-expr",
)

_SOURCE_ATTRIBUTE = re.compile(r"data-(?:expr(?:ession)?|value|source|content)")
_JSON_SOURCE = re.compile(r'(?i)"\w{0,20}(?:expression|tex|formula)"\s*:\s*"((?:[^"\\]|\\.)+)"')
_RENDERER_URL = re.compile(
    r"[?&](?:(?:la)?tex|math|formula|cht=tx&(?:.*&)?chl)=(?P<parameter>[^&]+)"
    r"|(?:[/.](?:la|math|mime)?tex(?:\.cgi)?|\.image)\?(?!\w{2,8}=)(?P<query>.+)"
    r"|/(?:svg|png)/(?P<path>[^/?]*%5C[a-z].*)"
)
_TEX_CHARACTERS = frozenset("\\$^{=")
_EQUATION = re.compile(r"(?!.*[^\W\d]{5})[^=]{1,40} = .{1,80}")  # It has symbols rather than words.
_TEX_TEXT = re.compile(r"(?s)\$.+\$|\\[(\[].+|(?![A-Z]:).*(?:\\[a-zA-Z]{2,20}\b(?![\\.])|\w\^[\w{]|_\{).*")
_OPERATOR = re.compile(r"\\[a-z]|\^| = ")
_PROSE = re.compile(r"(?: [a-z]{2,20}){4} ")
_RENDERER_KEYWORDS = ("tex", "math", "formula", "cht=", ".image", "%5C")
_CODE_CLASS = re.compile(r"lang(?:uage)?-(?:la)?tex")
_DELIMITED = re.compile(r"(?s)\$\$(.+)\$\$|\$(.+)\$|\\\((.+)\\\)|\\\[(.+)\\\]")
_DISPLAY = re.compile(r"(?i)display|block")
_MAX_MATHML_DEPTH = 32


def find_tex(element: Element) -> str | None:
    """Return the TeX source, without delimiters, of the formula that `element` represents, or None."""
    if not (source := (_find_source(element) or "").strip()):
        return None
    if match := _DELIMITED.fullmatch(source):
        return match[match.lastindex or 0].strip()
    return source


@lru_cache(maxsize=4096)
def is_formula_class(classes: str) -> bool:
    """Return whether one of `classes` names a formula."""
    return _FORMULA_CLASS.search(classes) is not None


def is_display_formula(element: Element) -> bool:
    """Return whether the formula is set on its own line."""
    names = [element.attr(name) or "" for name in ("class", "type", "display")]
    names += [
        "block" if ancestor.tag == "div" and not ancestor.text.strip() else classes
        for ancestor in islice(element.ancestors, 2)
        if isinstance(ancestor, Element) and is_formula_class(classes := ancestor.attr("class") or "")
    ]
    return element.tag in ("div", "p", "figure") or _DISPLAY.search(" ".join(names)) is not None


def linearize_mathml(node: Node, *, keeps_structure: bool, depth: int = 0) -> str:
    """Return MathML as one line.

    If `keeps_structure` is false, the line has the rendered symbols, and notation is added only where two
    numbers would merge. If it is true, every fraction, root and exponent is marked.
    """
    if type(node) is not Element or depth > _MAX_MATHML_DEPTH:
        return node.text if isinstance(node, Element | Text) else ""
    if node.tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if node.tag in ("mi", "mn", "mo", "mtext", "ms"):
        return node.text
    children = (child for child in node if type(child) is Element)
    parts = [linearize_mathml(child, keeps_structure=keeps_structure, depth=depth + 1) for child in children]
    is_marked = keeps_structure or any(
        left.lstrip("-\u2212").isdigit() and right.lstrip("-\u2212")[:1].isdigit()
        for left, right in pairwise(parts)
    )
    match node.tag, parts:
        case "msup", [base, exponent] if is_marked or exponent.isdigit():
            return base + to_superscript(exponent)
        case "msub", [base, index] if is_marked:
            return base + to_subscript(index)
        case "msubsup", [base, index, exponent] if is_marked:
            return base + to_subscript(index) + to_superscript(exponent)
        case "mfrac", [numerator, denominator] if is_marked:
            return f"{_parenthesize_term(numerator)}/{_parenthesize_term(denominator)}"
        case "msqrt", _ if keeps_structure or "".join(parts).isdigit():
            return "√" + _parenthesize_term("".join(parts))
        case "mtable" | "mtr", _ if is_marked:
            return " ".join(parts)
    return "".join(parts)


def _parenthesize_term(term: str) -> str:
    return term if term.isalnum() else f"({term})"


def _find_source(element: Element) -> str | None:
    tag, classes = element.tag, element.attr("class") or ""
    if not classes and tag != "math" and not element.attrs:
        return None
    if tag == "script":
        return element.text if (element.attr("type") or "").startswith("math/tex") else None
    if source := next(filter(None, map(element.attr, SOURCE_ATTRIBUTES)), None):
        return source
    has_formula_class = is_formula_class(classes)
    if tag == "img":
        return _find_image_source(element, has_formula_class)
    if tag == "math" or classes.partition(" ")[0] == "katex":
        annotations = element.iter_elements("annotation")
        texts = (node.text for node in annotations if (node.attr("encoding") or "").lower().endswith("tex"))
        if source := next(texts, None) or element.attr("alttext"):
            return source
    if not has_formula_class:
        return None
    return _find_attribute_source(element) or _find_content_source(element, classes)


def _find_image_source(image: Element, has_formula_class: bool) -> str | None:
    label = image.attr("alt") or image.attr("title") or ""
    url = (image.attr("data-src") or image.attr("src") or "")[:2000]
    if (
        ("?" in url or "%5C" in url)
        and any(map(url.__contains__, _RENDERER_KEYWORDS))
        and (match := _RENDERER_URL.search(url))
    ):
        # A parameter is form-encoded, but elsewhere a plus sign is itself.
        source = (unquote_plus if match["parameter"] else unquote)(match[match.lastindex or 0])
        is_placeholder = label.startswith("[") and label not in source
        return source if is_placeholder or not label else label
    if not label or has_formula_class:
        return label
    may_be_tex = not _TEX_CHARACTERS.isdisjoint(label) and not _PROSE.search(label)
    return label if may_be_tex and (_TEX_TEXT.fullmatch(label[:1000]) or _EQUATION.fullmatch(label)) else None


def _find_attribute_source(element: Element) -> str | None:
    for name in islice(element.attrs, 32):
        if _SOURCE_ATTRIBUTE.fullmatch(name):
            return element.attr(name)
        if name.startswith("data-") and (match := _JSON_SOURCE.search(element.attr(name) or "")):
            return decode_json_string(match[1])
        if name.startswith("data-") and not len(element) and _OPERATOR.search(element.attr(name) or ""):
            return element.attr(name)
    return element.attr("aria-label") if element.attr("role") == "math" else None


def _find_content_source(element: Element, classes: str) -> str | None:
    """Return the source that is the element's only text, or that its SVG rendering records."""
    if len(element) != 1:
        return None
    if type(child := element[0]) is Text:
        is_marked = classes in ("math", "math inline", "math display")  # Pandoc's and Discourse's classes.
        is_tex = _TEX_TEXT.fullmatch(child.data.strip()[:1000]) and not _CODE_CLASS.search(classes)
        return child.data if is_marked or is_tex else None
    if type(child) is Element and child.tag == "svg" and (node := child.select_one("title, [data-latex]")):
        return node.attr("data-latex") or node.text
    return None

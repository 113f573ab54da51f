"""Repairs the usual faults of generated XML, which libxml2's recovery mode would turn into lost text."""

import re
from functools import lru_cache
from html import unescape
from html.entities import html5

PROLOG_LENGTH = 65_536
ROOT_NAMES = "rss|feed|RDF|urlset|sitemapindex"

_CDATA_OR_COMMENT = r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
_TAG_AFTER_BRACKET = r"""/?[^\W\d][\w:.-]*+(?:\s++[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'))*+\s*+/?>"""
_REFERENCE_OR_BARE_BRACKET = re.compile(
    rf"{_CDATA_OR_COMMENT}|\]\]>|<(?!{_TAG_AFTER_BRACKET}|![A-Z]|\?\w)"
    r"|&(?:(?P<name>\w{1,32});|#(?:\d{1,8}|[xX][\da-fA-F]{1,8});)?",
    re.DOTALL,
)
_TEXT_ELEMENT = re.compile(
    rf"{_CDATA_OR_COMMENT}|(?P<start_tag><(?P<name>title|description|summary|content|content:encoded)"
    r"(?:\s[^<>]*+)?(?<!/)>)(?P<content>.*?)(?P<end_tag></(?P=name)>|\Z)",
    re.DOTALL,
)
_HTML_TAG = re.compile(r"<[a-zA-Z][^<>]*>")
_SURROGATE_PAIR = re.compile(r"(?i)&#(5[56]\d{3}|xd[89ab][\da-f]{2});&#(5[67]\d{3}|xd[c-f][\da-f]{2});")
_ILLEGAL_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_START_TAG = re.compile(rf"{_CDATA_OR_COMMENT}|<(?:\w++:)?(?P<name>\w[\w.-]*+)[^<>]*+(?<!/)>", re.DOTALL)
_END_TAG_NAME = re.compile(r"</(?:\w++:)?([\w.-]+)")
_ROOT_END_TAG = re.compile(rf"</(\w+:)?({ROOT_NAMES})\s*>")
_CONTAINER_NAMES = {"channel", *ROOT_NAMES.split("|")}  # A truncated document lacks their end tags.
_RECORD_END_TAG = re.compile(r"</(\w+:)?(item|entry|url|sitemap)>")


def repair_xml(document: str) -> str:
    """Return `document` with unescaped text escaped, and without illegal characters or a truncated record."""
    if not has_root_end_tag(document):
        document = document[: max((tag.end() for tag in _RECORD_END_TAG.finditer(document)), default=None)]
    document = _escape_unterminated_markup(document)
    declared_entities = set(re.findall(r"<!ENTITY\s+(\w+)", document[:PROLOG_LENGTH]))

    def repair_match(match: re.Match[str]) -> str:
        if match[0].startswith("<!") or match["name"] in declared_entities:
            return match[0]
        return "]]&#62;" if match[0] == "]]>" else _convert_to_numeric_references(match[0])

    document = _SURROGATE_PAIR.sub(_join_surrogates, _ILLEGAL_CHARACTER.sub("", document))
    document = _close_void_elements(_TEXT_ELEMENT.sub(_escape_markup, document))
    return _REFERENCE_OR_BARE_BRACKET.sub(repair_match, document)


def _escape_unterminated_markup(document: str) -> str:
    """Escape each start delimiter that follows the last end delimiter, as it would hide all later records."""
    for start, end in (("<![CDATA[", "]]>"), ("<!--", "-->"), ("<?", "?>")):
        terminated, separator, rest = document.rpartition(end)
        document = terminated + separator + rest.replace(start, f"&lt;{start[1:]}")
    return document


def has_root_end_tag(document: str) -> bool:
    """Return whether a feed or a sitemap is complete, as opposed to truncated."""
    return bool(_ROOT_END_TAG.search(document, max(0, len(document) - PROLOG_LENGTH)))


def _escape_markup(match: re.Match[str]) -> str:
    """Make the content of a title or a body a text node, because unbalanced tags would corrupt the tree."""
    content = match["content"]
    if not match["end_tag"] or "<" not in content or "<![CDATA[" in content or "xhtml" in match["start_tag"]:
        return match[0]
    if match["name"] != "title" and _HTML_TAG.search(content):
        content = content.replace("&", "&amp;")
    return match["start_tag"] + content.replace("<", "&lt;") + match["end_tag"]


def _close_void_elements(document: str) -> str:
    """Close each element, such as `<br>`, whose name has no end tag anywhere in `document`."""
    closed_names = _CONTAINER_NAMES.union(_END_TAG_NAME.findall(document))
    return _START_TAG.sub(
        lambda tag: tag[0] if not tag["name"] or tag["name"] in closed_names else f"{tag[0][:-1]}/>", document
    )


@lru_cache(maxsize=1024)
def _convert_to_numeric_references(text: str) -> str:
    """Convert a reference or a bare `&` or `<`. After any error, libxml2 drops even `&amp;` and `&lt;`."""
    if text.startswith("&#") or text[1:] in html5:
        return "".join(f"&#{ord(character)};" for character in _ILLEGAL_CHARACTER.sub("", unescape(text)))
    return f"&#{ord(text[0])};{text[1:]}"


def _join_surrogates(match: re.Match[str]) -> str:
    """Return the character that a generator wrote as references to its two UTF-16 code units."""
    code_units = [int(number[1:], 16) if number[0] in "xX" else int(number) for number in match.groups()]
    return b"".join(code_unit.to_bytes(2) for code_unit in code_units).decode("utf-16-be", "replace")

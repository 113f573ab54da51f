"""Writes the inline content of one row as CommonMark: emphasis, code, links, images and formulas."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from turbohtml import Element

from blogcrawl.extraction.html.formulas import find_tex, is_display_formula, linearize_mathml
from blogcrawl.extraction.html.images import find_image_reference
from blogcrawl.extraction.html.table import TEXT_RUN
from blogcrawl.extraction.html.whitespace import LINE_BREAK, normalize_line, normalize_whitespace
from blogcrawl.extraction.markdown.math import TEX_IN_TEXT, convert_match, loads_math_renderer, write_formula
from blogcrawl.extraction.page import Page, join_url

_TEXT, _MARKDOWN, _CODE = "text", "markdown", "`"
_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*", "del": "~~", "s": "~~", "strike": "~~"}
_CODE_TAGS = frozenset(["code", "kbd", "samp", "tt"])
# "&" is special only in an entity, "_" only at the edge of a word, and "!" only before a possible link.
# A pattern that starts with a character class is several times as fast as an alternation.
_SPECIAL_CHARACTER = re.compile(r"[\\`*\[\]<>|~&_!](?<!&(?!#?\w+;))(?<!\w_(?=\w))(?<!!(?!$))")
_BLOCK_START = re.compile(r"^( *+(?:\d+(?=[.)](?:\s|$))|(?=[#+=-])))", re.MULTILINE)
_SINGLE_NEWLINE = re.compile(r"(?<!\n)\n(?!\n)")
_PLAIN_URL = re.compile(r"https?://\w[\w./%?=&#-]*")
_UNSAFE_SCHEME = re.compile(r"(?!https?:|mailto:)[^/?#]*:", re.IGNORECASE)
_UNSAFE_URL_CHARACTER = re.compile(r"[\x00-\x20()<>\\|`]")
_MOVABLE_PUNCTUATION = ":,.;?：，。；？！、"


class _Part(NamedTuple):
    """Adjacent parts of one kind are merged before they are written, because `**a****b**` is not bold."""

    kind: str  # _TEXT (not yet escaped), _MARKDOWN, _CODE or an emphasis delimiter.
    text: str


class _ConvertedSpan(NamedTuple):
    element: Element
    start: int
    end: int
    parts: list[_Part]


class InlineWriter:
    """Converts rows of `page.table`. No text of the page becomes active Markdown or HTML."""

    def __init__(self, page: Page) -> None:
        self._page = page

    def write_row(self, row: int) -> str:
        """Return the row's content, with a backslash before each hard line break."""
        table = self._page.table
        segments, block = table.segments[row], table.elements[row]
        if len(segments) == 1 and table.tags[row] != TEXT_RUN and (tex := find_tex(block)):
            return write_formula(tex, is_display=True)
        # Spans are in the order of their end tags, so an element's children are on top of the stack.
        stack: list[_ConvertedSpan] = []
        for element, start, end in table.inline_spans[row]:
            first_child = len(stack)
            while first_child and stack[first_child - 1].element.parent is element:
                first_child -= 1
            is_code = element.tag in _CODE_TAGS and not find_tex(element)
            if is_code and (code := "".join(segments[start:end])).strip():
                parts = [_Part(_CODE, code)]
            else:
                parts = self._convert_element(
                    element, _interleave_parts(segments, start, end, stack[first_child:])
                )
            stack[first_child:] = [_ConvertedSpan(element, start, end, parts)]
        text = normalize_whitespace(self._join_parts(_interleave_parts(segments, 0, len(segments), stack)))
        if "\n" not in text and not _BLOCK_START.match(text):
            return text
        return _SINGLE_NEWLINE.sub("\\\\\n", _BLOCK_START.sub(r"\1\\", text))

    @cached_property
    def _has_math_renderer(self) -> bool:
        return loads_math_renderer(self._page.document)

    def _convert_element(self, element: Element, parts: list[_Part]) -> list[_Part]:
        tag = element.tag
        if delimiter := _EMPHASIS.get(tag):
            parts = [_Part(_MARKDOWN, part.text) if part.kind == delimiter else part for part in parts]
            return [_Part(delimiter, self._join_parts(parts))]
        if tag == "a" and (url := self._resolve_url(element.attr("href"))):
            return [_Part(_MARKDOWN, _add_delimiters("[", self._join_parts(parts), f"]({url})"))]
        if tex := find_tex(element):
            return [_Part(_MARKDOWN, write_formula(tex, is_display=is_display_formula(element)))]
        if tag == "math":
            return [_Part(_TEXT, linearize_mathml(element, keeps_structure=True))]
        if tag == "img" and not parts and (url := self._resolve_url(find_image_reference(element))):
            return [_Part(_MARKDOWN, f"![{_escape_text(normalize_line(element.attr('alt') or ''))}]({url})")]
        return parts

    def _resolve_url(self, reference: str | None) -> str:
        """Return `reference` as a link destination, or "" if it is missing or its scheme could run code."""
        if not reference:
            return ""
        url = reference if _PLAIN_URL.fullmatch(reference) else join_url(self._page.base_url, reference)
        if _UNSAFE_SCHEME.match(url):
            return ""
        return _UNSAFE_URL_CHARACTER.sub(lambda match: f"%{ord(match[0]):02X}", url)

    def _join_parts(self, parts: list[_Part]) -> str:
        groups = [
            _Part(kind, "".join(part.text for part in group))
            for kind, group in groupby(parts, lambda part: part.kind)
        ]
        texts = []
        for index, (kind, text) in enumerate(groups):
            if kind == _TEXT:
                text = self._escape_around_formulas(text)
            elif kind == _CODE:
                fence, padding = build_fence(text), " " * ("`" in text)
                text = _add_delimiters(fence + padding, text.replace(LINE_BREAK, " "), padding + fence)
            elif kind != _MARKDOWN:
                before = groups[index - 1].text[-1] if index else ""
                after = groups[index + 1].text[0] if index + 1 < len(groups) else ""
                text = _add_emphasis(kind, text, before.isalnum(), after.isalnum())
            texts.append(text)
        return "".join(texts)

    def _escape_around_formulas(self, text: str) -> str:
        texts: list[str] = []
        start = position = 0
        while ("$" in text or "\\" in text) and (match := TEX_IN_TEXT.search(text, position)):
            if (formula := convert_match(match, self._has_math_renderer)) is None:
                position = match.end() - 1  # The second dollar sign may open a formula.
            else:
                texts += _escape_text(text[start : match.start()]), formula
                start = position = match.end()
        return "".join(texts) + _escape_text(text[start:])


def build_fence(code: str) -> str:
    """Return a run of backticks that is longer than any in `code`."""
    return "`" * (max(map(len, re.findall("`+", code)), default=0) + 1)


def _interleave_parts(
    segments: Sequence[str], start: int, end: int, children: list[_ConvertedSpan]
) -> list[_Part]:
    """Return the parts of `children`, and the text of `segments[start:end]` between them."""
    parts: list[_Part] = []
    for child in children:
        parts += _Part(_TEXT, "".join(segments[start : child.start])), *child.parts
        start = child.end
    return [part for part in (*parts, _Part(_TEXT, "".join(segments[start:end]))) if part.text]


def _add_emphasis(delimiter: str, text: str, follows_word: bool, precedes_word: bool) -> str:
    """CommonMark ignores a delimiter that has punctuation on its inner side and a letter on its outer."""
    core = text.rstrip(_MOVABLE_PUNCTUATION) if precedes_word else text
    ends = (core[:1] if follows_word else "") + (core[-1:] if precedes_word and core == text else "")
    if not all(character.isalnum() or character.isspace() for character in ends):
        return text
    lines = (_add_delimiters(delimiter, line, delimiter) for line in core.split(LINE_BREAK))
    return LINE_BREAK.join(lines) + text[len(core) :]


def _add_delimiters(opening: str, text: str, closing: str) -> str:
    """Leading and trailing whitespace stays outside, because a delimiter must touch the text."""
    core = text.strip().strip(LINE_BREAK).strip()
    return text.replace(core, opening + core + closing, 1) if core else text


def _escape_text(text: str) -> str:
    return _SPECIAL_CHARACTER.sub(r"\\\g<0>", text)

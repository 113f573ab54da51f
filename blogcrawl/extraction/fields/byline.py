"""Finds the short lines around a post in which blogs show its author and date."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

from turbohtml import Element

from blogcrawl.extraction.html.markup import Hint
from blogcrawl.extraction.html.table import IntArray, NodeTable
from blogcrawl.extraction.html.tags import HEADING_TAGS
from blogcrawl.extraction.html.whitespace import LINE_BREAK

MAX_LINE_LENGTH = 200
MAX_LABEL_LENGTH = 16
MAX_INLINE_PARTS = 40
MAX_SEARCHED_ROWS = 60

_NAME_ATTRIBUTES = frozenset(["class", "id", "itemprop", "rel", "property", "aria-label"])
_IDENTIFIER = re.compile(r"[A-Za-z_-]{4,40}")
_UNRELATED_CLASS = re.compile(
    r"comment(?!ary|s?-(?:open|closed))|respon(?:d|ses)\b|replies|webmention"
    r"|related|recent|popular|pag(?:er|ination)|top-?bar|(?:current|today)s?[-_]?date"
    r"|(?<![a-z])(?:nav|prev(?!iew)|next)|site-(?:foot|head)er|colophon|contentinfo|masthead"
)
_HEADER_AND_FOOTER = frozenset(["header", "footer"])
_BYLINE_HEADING = re.compile(r"(?i)author|^publi\w+(?: date| on)?\W*$")
_KEY_VALUE_LINE = re.compile(r"[^\W\d]+(?: [^\W\d]+)?: ")


@dataclass(frozen=True, slots=True)
class Line:
    """A row with a short text."""

    table: NodeTable
    row: int
    text: str
    is_in_body: bool  # Such a line may be prose, so it needs stronger evidence of being a byline.

    @property
    def label(self) -> str:
        """The previous row's text if it is a short label such as "Updated", or else ""."""
        text = self.table.texts[self.row - 1 - bool(self.table.is_collapsed[self.row - 1])]
        return text if len(text) <= MAX_LABEL_LENGTH and not any(map(str.isdigit, text)) else ""

    def iter_parts(self) -> Iterator[tuple[Element, str, str]]:
        """Yield each inline element, innermost first, and then the block: (element, names, text).

        `names` holds the element's classes, ID and similar attributes in lower case.
        """
        segments = self.table.segments[self.row]
        for element, start, end in self.table.inline_spans[self.row][:MAX_INLINE_PARTS]:
            text = " ".join("".join(segments[start:end]).replace(LINE_BREAK, " ").split())
            yield element, _get_names(element), text
        block = self.table.elements[self.row]
        yield block, _get_names(block), self.text


class BylineFinder:
    """Selects the lines that can describe a post, omitting comments, other posts and the site's periphery."""

    def __init__(self, table: NodeTable, title_row: int | None, body_rows: IntArray) -> None:
        self.table, self.title_row = table, title_row
        self.body_rows: list[int] = body_rows.tolist()
        self.first_row = title_row if title_row is not None else next(iter(self.body_rows), len(table))
        self._last_row = self.body_rows[-1] if self.body_rows else self.first_row
        self.has_post = self.first_row < len(table)

    @cached_property
    def byline_rows(self) -> list[int]:
        """The short rows that may be bylines, the most likely first."""
        if not self.has_post:
            return []
        title_row, body_row = self.first_row, next(iter(self.body_rows), self.first_row)
        rows = (
            *self._take_text_rows(range(title_row, body_row), 14),
            *self._take_text_rows(range(body_row - 1, title_row, -1), 5),
            *self._take_text_rows(range(title_row - 1, 0, -1), 5),
            *self._take_text_rows(range(body_row - 1, 0, -1), 2),
            *self._take_text_rows(range(body_row, self._last_row), 10),
            *self._take_text_rows(range(self._last_row, len(self.table)), 10),
        )
        texts = self.table.texts
        return [
            row for row in dict.fromkeys(rows) if len(texts[row]) <= MAX_LINE_LENGTH and row != self.title_row
        ]

    def iter_rows_below_title(self) -> Iterator[int]:
        """Yield the title's row and the next few rows with text."""
        return self._take_text_rows(range(self.first_row, len(self.table)), 8 * (self.title_row is not None))

    def iter_lines(self, rows: Iterable[int]) -> Iterator[Line]:
        """Yield a line for each of `rows` that is short and can describe the post."""
        for row in rows:
            text = self.table.texts[row]
            if len(text) <= MAX_LINE_LENGTH and row != self.title_row and self._describes_post(row):
                yield Line(self.table, row, text, row in self._body_row_set)

    def iter_opening_lines(self) -> Iterator[str]:
        """Yield the first lines of the body's first paragraphs."""
        for row in islice(filter(self.table.texts.__getitem__, self.body_rows), 6):
            if self._describes_post(row):
                yield from self.table.texts[row][:MAX_LINE_LENGTH].splitlines()[:3]

    def _take_text_rows(self, rows: range, count: int) -> Iterator[int]:
        return islice(filter(self.table.texts.__getitem__, rows[:MAX_SEARCHED_ROWS]), count)

    def _describes_post(self, row: int) -> bool:
        return not self._is_unrelated(row) and not self._is_key_value_line(row)

    def _is_key_value_line(self, row: int) -> bool:
        """Inside the body, "Author: ..." and "Published: ..." describe a reviewed work, not the post."""
        table = self.table
        if row not in self._body_row_set or table.class_names[row] or "published" in table.inline_names[row]:
            return False
        return bool(_KEY_VALUE_LINE.match(table.texts[row])) and any(
            table.hints[ancestor] == Hint.BODY and ancestor > self.first_row
            for ancestor in table.iter_path(row)
        )

    def _is_unrelated(self, row: int) -> bool:
        """Return whether the row is in a quotation, a comment, another post or the site's periphery."""
        table, body_row = self.table, self.body_rows[0] if self.body_rows else self.first_row
        for ancestor in table.iter_path(row):
            tag, end = table.tags[ancestor], int(table.subtree_ends[ancestor])
            if (
                ancestor <= self.first_row < end or ancestor <= body_row < end
            ):  # It contains the post's start.
                if end > self._last_row:
                    break
                if tag == "blockquote":
                    return True
            elif (
                tag in ("blockquote", "figcaption")
                or _is_unrelated_class(table.class_names[ancestor])
                or self._is_periphery(ancestor)
                or (ancestor > self._last_row and self._is_later_section(ancestor))
            ):
                return True
        return False

    def _is_periphery(self, row: int) -> bool:
        """Return whether the row is a header, footer or sidebar of the site, as opposed to the post's."""
        table = self.table
        names = table.class_names[row].lower()
        if "sidebar" in names:
            return not self.first_row < row < self._last_row
        if table.tags[row] not in _HEADER_AND_FOOTER and _HEADER_AND_FOOTER.isdisjoint(names.split()):
            return False
        is_in_container = self._container_row <= row < table.subtree_ends[self._container_row]
        return table.tags[table.parents[row]] == "body" or not is_in_container

    def _is_later_section(self, row: int) -> bool:
        """Return whether the row follows the post and starts with a heading that is no byline label."""
        table = self.table
        if row < table.subtree_ends[self._container_row] or "author" in table.class_names[row].lower():
            return False
        first_row = next(filter(table.texts.__getitem__, range(row + 1, table.subtree_ends[row])), 0)
        return table.tags[first_row] in HEADING_TAGS and not _BYLINE_HEADING.search(table.texts[first_row])

    @cached_property
    def _body_row_set(self) -> set[int]:
        return set(self.body_rows)

    @cached_property
    def _container_row(self) -> int:
        table = self.table
        rows = [row for row in table.iter_path(self.first_row) if table.subtree_ends[row] > self._last_row]
        return next((row for row in rows[:4] if table.tags[row] == "article"), rows[0])


@lru_cache(maxsize=4096)
def _is_unrelated_class(names: str) -> bool:
    return _UNRELATED_CLASS.search(names.lower()) is not None


def _get_names(element: Element) -> str:
    names = ""
    for name in element.attrs:
        value = element.attr(name) or ""
        # Sites with generated class names identify elements by attributes such as `data-testid`.
        if name in _NAME_ATTRIBUTES or (name.startswith("data-") and _IDENTIFIER.fullmatch(value)):
            names += value + " "
        if name.startswith("data-author") and element.tag in ("a", "span"):
            names += "author "
    return names.lower()

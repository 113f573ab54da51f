"""Finds the readers' comments on a post."""

import re
from collections.abc import Iterable, Iterator
from typing import TypedDict

from blogcrawl.extraction.fields.byline import MAX_LINE_LENGTH, Line
from blogcrawl.extraction.fields.comment_rows import (
    CLOCK_TIME,
    CommentRows,
    group_comment_rows,
    may_have_comments,
)
from blogcrawl.extraction.fields.dates import iter_dates, parse_date
from blogcrawl.extraction.fields.names import find_text_after_by, parse_name
from blogcrawl.extraction.html.table import IntArray, NodeTable
from blogcrawl.extraction.html.whitespace import normalize_line
from blogcrawl.extraction.page import Page

_NAME_CLASS = re.compile(r"\bfn\b|author|name\b|\buser\b|poster")
_CONTROL_CLASS = re.compile(r"repl|like|vote|edit|delete|date|time|permalink")
_DIGIT = re.compile(r"\d")
_LINKBACK_EXCERPT = re.compile(r"\[(?:…|\.{3})\].*\[(?:…|\.{3})\]", re.DOTALL)
_SAYS_SUFFIX = re.compile(r"\s(?:(?:said|says|wrote)\W*|[a-zà-ÿа-я]+\s?:)$")


class Comment(TypedDict):
    """One reader's comment. `published` is ISO 8601."""

    author: str | None
    published: str | None
    text: str


def find_comments(page: Page, body_rows: IntArray) -> list[Comment]:
    """Return the comments on the page in document order, else those of its entry.

    Pingbacks and trackbacks are omitted.
    """
    if (
        not page.is_fragment
        and may_have_comments(page.document)
        and (comments := list(_iter_page_comments(page, body_rows)))
    ):
        return comments
    return [
        Comment(
            author=normalize_line(comment.author or "") or None,
            published=comment.published,
            text=_join_paragraphs(Page(comment.html, is_fragment=True).table.texts),
        )
        for comment in (page.entry and page.entry.comments) or ()
    ]


def _iter_page_comments(page: Page, body_rows: IntArray) -> Iterator[Comment]:
    first_body_elements = {page.table.elements[row] for row in body_rows[:1]}
    # Users' `junk` selectors usually name the comment section, so `excluded` must not apply.
    table = page.with_table_options(excluded=None, expanded="html").table
    first_row = next((row for row, each in enumerate(table.elements) if each in first_body_elements), 0)
    language = page.structured_data.language
    for rows in group_comment_rows(table, first_row):
        lines = [Line(table, row, table.texts[row], is_in_body=False) for row in rows.metadata_rows[:10]]
        text = _join_paragraphs(table.texts[row] for row in rows.text_rows)
        if not text or _LINKBACK_EXCERPT.fullmatch(text) or not _is_comment(table, rows, lines):
            continue
        author = next(filter(None, _iter_names(lines)), None)
        published = next(filter(None, _iter_dates(lines, language)), None)
        if author or published:
            yield Comment(author=author, published=published, text=text)


def _join_paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, texts))


def _is_comment(table: NodeTable, rows: CommentRows, lines: list[Line]) -> bool:
    """Return whether the metadata is that of a comment, as opposed to a form or an unrelated box."""
    if "comment" not in table.class_names[rows.start].lower():
        # Some engines give every block an ID such as "c12".
        return any(CLOCK_TIME.search(line.text) for line in lines)
    return any(
        _DIGIT.search(text) or element.tag in ("cite", "time") or _NAME_CLASS.search(names)
        for line in lines
        for element, names, text in line.iter_parts()
    )


def _iter_names(lines: list[Line]) -> Iterator[str | None]:
    """Yield candidates for the commenter's name, the most reliable first."""
    parts = [part for line in lines for part in line.iter_parts() if part[2]]
    for element, names, text in parts:
        if (element.tag == "cite" or _NAME_CLASS.search(names)) and not CLOCK_TIME.search(text):
            link = element.select_one("a:not(:has(img))")
            yield _SAYS_SUFFIX.sub("", (normalize_line(link.text) if link else "") or text)
    for line in lines:
        yield parse_name(find_text_after_by(line.text, is_in_body=False) or "")
    for element, names, text in parts:
        if element.tag in ("a", "b", "strong") and not _CONTROL_CLASS.search(names):
            yield parse_name(text)
    for line in lines[:1]:
        yield parse_name(_SAYS_SUFFIX.sub("", line.text))


def _iter_dates(lines: list[Line], language: str) -> Iterator[str | None]:
    for line in lines:
        for element, _, _ in line.iter_parts():
            yield parse_date(element.attr("datetime") or element.attr("title"), language)
    for line in lines:
        # The inline elements come first, because the line's text may join the date to the name.
        for _, _, text in line.iter_parts():
            yield from (date for _, date in iter_dates(text[:MAX_LINE_LENGTH], language))

"""Finds the name of a post's author."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import unescape

from turbohtml import Element

from blogcrawl.extraction.fields.byline import MAX_INLINE_PARTS, BylineFinder, Line
from blogcrawl.extraction.fields.names import (
    find_text_after_by,
    may_introduce_name,
    parse_declared_name,
    parse_marked_name,
    parse_name,
)
from blogcrawl.extraction.fields.structured_data import StructuredData, get_post_itemprop, to_list
from blogcrawl.extraction.html.table import TEXT_RUN, IntArray, NodeTable
from blogcrawl.extraction.html.whitespace import normalize_line
from blogcrawl.extraction.page import Page

MAX_AUTHORS = 50

_AUTHOR_META_NAMES = (
    "article:author",
    "author",
    "parsely-author",
    "sailthru.author",
    "dc.creator",
    "dcterms.creator",
)
_AUTHOR_CLASS = re.compile(
    r"author(?!it|iz)|auteur|\bautor\b|byline|\bwriter|\bfn(?![\w:-])|\buser-?name|dc:creator|g-profile|nickname"
)
_NON_NAME_CLASS = re.compile(
    r"bio|desc|avatar|date|time|label|role|job|position|social|follow|title|-heading|prep|sep"
)
_AUTHOR_URL = re.compile(r"/(?:authors?|autor(?:en|es)?|auteurs?)/[^/]|[?&]author=|^/(?:@|users?/)[\w.-]+/?$")
# The markup of a line that names an author has one of these.
_AUTHOR_KEYWORDS = ("aut", "byline", "writer", "fn", "user", "creator", "profile", "nick", '"/@')
_BLOG_OWNER = re.compile(r"(?i:\b(?:blog|weblog|website) (?:by|von|par|door)) ([^\W\da-z][^|:–—]{2,60})$")


def find_author(page: Page, title_row: int | None, body_rows: IntArray) -> str | None:
    """Return the author according to the page, else its entry. Several names are joined by commas.

    The name of the site or of its publisher is returned only if the page names no person.
    """
    entry_author = normalize_line((page.entry and page.entry.author) or "") or None
    if page.is_fragment and entry_author:
        return entry_author
    site_name = None
    for names in _iter_candidates(page, title_row, body_rows):
        if author := ", ".join(dict.fromkeys(filter(None, names))):
            if author.casefold() not in _get_site_names(page.structured_data):
                return author
            site_name = site_name or author
    return site_name or entry_author or _find_blog_owner(page.structured_data)


def _iter_candidates(
    page: Page, title_row: int | None, body_rows: IntArray
) -> Iterator[Iterable[str | None]]:
    """Yield the names according to each source, the most reliable first."""
    data = page.structured_data
    for work in (data.posts + data.web_pages)[:3]:
        yield map(parse_declared_name, _iter_json_ld_names(data, work.get("author") or work.get("creator")))
    yield from ([parse_declared_name(data.meta[name])] for name in _AUTHOR_META_NAMES if name in data.meta)
    finder = BylineFinder(page.table, title_row, body_rows)
    rows = (row for row in finder.byline_rows if _may_name_author(finder.table, row))
    for line in finder.iter_lines(rows):
        yield from _iter_line_candidates(line, data.language)
    for meta in page.document.select('meta[itemprop="name"]')[:MAX_AUTHORS]:
        if isinstance(person := meta.parent, Element) and get_post_itemprop(person) == "author":
            yield [parse_name(meta.attr("content") or "")]
    # SEO plug-ins write a label such as "Written by" and its value for link previews.
    preview = " ".join(data.meta.get(name, "")[:100] for name in ("twitter:label1", "twitter:data1"))
    if name := find_text_after_by(preview, is_in_body=False):
        yield [parse_name(name)]


def _iter_json_ld_names(data: StructuredData, persons: object) -> Iterator[str]:
    for person in data.resolve_values(persons)[:MAX_AUTHORS]:
        if isinstance(person, dict):
            parts = (person.get(key) for key in ("givenName", "additionalName", "familyName"))
            full_name = " ".join(part for part in parts if isinstance(part, str))
            person = person.get("name") or full_name or person.get("alternateName")
        yield from (unescape(name) for name in data.resolve_values(person) if isinstance(name, str))


def _may_name_author(table: NodeTable, row: int) -> bool:
    """Return whether `_iter_line_candidates` may find a name. This test is several times as fast."""
    if table.tags[row] == TEXT_RUN:
        markup = "".join([span[0].html for span in table.inline_spans[row][-MAX_INLINE_PARTS:]])
    else:
        markup = table.elements[row].html
    markup = (markup + table.class_names[table.parents[row]]).lower()
    return any(map(markup.__contains__, _AUTHOR_KEYWORDS)) or may_introduce_name(table.texts[row])


def _iter_line_candidates(line: Line, language: str) -> Iterator[Iterable[str | None]]:
    parse = parse_marked_name if language[:2] in ("de", "") else parse_declared_name
    parts = list(line.iter_parts())
    marked_texts: list[str] = []
    for element, names, text in parts:
        is_author = _is_author_class(names) or _AUTHOR_URL.search(element.attr("href") or "")
        if is_author and not any(each in text for each in marked_texts) and parse_name(text):
            marked_texts.append(text)
    yield map(parse, marked_texts)
    if remainder := find_text_after_by(line.text, line.is_in_body):
        link_texts = (text for element, _, text in parts if element.tag == "a" and text)
        link_text = next(filter(remainder.startswith, link_texts), None)
        yield [parse(link_text) if link_text else parse_name(remainder)]
    class_names = line.table.class_names
    if (
        _is_author_class(class_names[line.table.parents[line.row]].lower())
        and "," not in line.text
        and not _NON_NAME_CLASS.search(class_names[line.row].lower())
    ):
        yield [parse_name(line.text)]


def _get_site_names(data: StructuredData) -> set[str]:
    """Return the lower-case names that identify the site. A personal blog's publisher is its author."""
    names = [data.meta.get("og:site_name", ""), "admin"]
    for post in data.posts[:1]:
        publishers = data.resolve_values(post.get("publisher"))
        if all(isinstance(each, dict) and "Person" not in to_list(each.get("@type")) for each in publishers):
            names += _iter_json_ld_names(data, publishers)
    return set(map(str.casefold, names))


def _find_blog_owner(data: StructuredData) -> str | None:
    """Return the name in a site title such as "A blog by NAME"."""
    matches = (_BLOG_OWNER.search(title[-100:]) for title in (data.meta.get("og:site_name", ""), data.title))
    return next((parse_name(match[1]) for match in matches if match), None)


@lru_cache(maxsize=4096)
def _is_author_class(names: str) -> bool:
    return bool(_AUTHOR_CLASS.search(names)) and not _NON_NAME_CLASS.search(names)

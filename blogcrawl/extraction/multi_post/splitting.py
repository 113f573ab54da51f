"""Extracts each post of a page that has several, as Blosxom's pages and hand-written diaries do."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote, urldefrag, urlsplit

import numpy as np
from turbohtml import Element

from blogcrawl.extraction.extractor import build_post
from blogcrawl.extraction.fields.author import find_author
from blogcrawl.extraction.html.tags import HEADING_TAGS
from blogcrawl.extraction.model import Model
from blogcrawl.extraction.multi_post.entries import EDGE_ROW_COUNT, Entry, find_dates, find_entries
from blogcrawl.extraction.page import Page, join_url
from blogcrawl.extraction.post import Post
from blogcrawl.extraction.regions.block_names import BlockName, get_block_names
from blogcrawl.extraction.regions.body import Body
from blogcrawl.extraction.regions.conventions import apply_conventions
from blogcrawl.extraction.regions.region import PostRegion
from blogcrawl.extraction.regions.suspects import find_junk_suspects
from blogcrawl.extraction.regions.text_patterns import LABEL_PATTERN
from blogcrawl.extraction.text import join_rows

CONFIDENCE = 0.75  # No labelled pages of this kind exist to calibrate it.
_MAX_LINE_LENGTH = 120
_MIN_PROSE_LENGTH = 200
_EXCERPT_SUFFIXES = ("…", "...", "…]", "...]")
_FORUM_PATH = re.compile(r"/(?:forums?|threads?|showthread|viewtopic)\b")
_TITLE_INLINE_TAGS = re.compile(r"(?:a\s+)?(?:b|strong)\b")


class SplitPost(NamedTuple):
    """`url` is the permalink or the page's URL, with the post's anchor, or None if it has no anchor."""

    url: str | None
    post: Post


def split_posts(page: Page, model: Model, *, is_expected: bool = False) -> list[SplitPost]:
    """Return the posts of `page` in order, if it has several that are whole and have no page of their own.

    Return [] for a listing whose entries link to their pages or are excerpts, and for a single post.
    `is_expected` means that other pages of the blog were split, so that this one may have only one entry.
    """
    if page.is_fragment or _declares_other_type(page) or _has_linked_headings(page):
        return []
    table = page.table
    page, _ = page.split_lines(row for row in table.text_rows.tolist() if "\n" in table.texts[row])
    dates = find_dates(page.table, page.structured_data.language)
    has_entries = is_expected or len(dates) > 1 or page.table.tags.count("article") > 1
    entries = find_entries(page.table, dates, is_expected=is_expected) if has_entries else []
    if not entries or _is_one_post(page, entries, dates) or _is_listing(page, entries):
        return []
    if not all(_has_heading(page, entry, dates) for entry in entries):
        return []
    body = Body(page.table, [int(page.table.parents[entry.start]) for entry in entries])
    is_junk = apply_conventions(body, find_junk_suspects(body, model.region.suspect))
    page_region = PostRegion(page, "", None, np.array(entries[0].text_rows), CONFIDENCE, True)
    page_post = replace(build_post(page_region, model), rejection=None, confidence=CONFIDENCE)
    posts = []
    for entry in entries:
        title_row = _find_title_row(page, entry, dates)
        omitted = {
            title_row,
            *(row for row in _get_edge_rows(entry) if row in dates or _is_byline(page, entry, row)),
        }
        rows = [
            row
            for row in range(entry.start, entry.end)
            if page.table.has_content[row] and not is_junk[row] and row not in omitted
            if row <= entry.text_rows[-1] or not page.table.texts[row]
        ]
        title = "" if title_row is None else " ".join(page.table.texts[title_row].split())
        body_rows = np.array(rows, np.int64)
        post = replace(
            page_post,
            title=title,
            text=join_rows(page.table, body_rows),
            author=find_author(page, title_row, body_rows),
            published=entry.date,
            title_row=title_row,
            body_rows=body_rows,
        )
        posts.append(SplitPost(_find_anchor_url(page, entry), post))
    return posts


def _declares_other_type(page: Page) -> bool:
    data = page.structured_data
    is_forum = _FORUM_PATH.search(page.url or "") is not None
    return is_forum or page.entry is not None or len(data.posts) == 1 or "article:published_time" in data.meta


def _has_linked_headings(page: Page) -> bool:
    """Return whether several headings link to other pages, which identifies most listings quickly."""
    hrefs = {link.attr("href") or "" for link in page.document.select(":is(h2, h3) > a[href]")}
    return sum("#" not in href and _is_other_page(page, href) for href in hrefs) > 2


def _is_other_page(page: Page, href: str) -> bool:
    base_url = page.base_url or "https://unknown.invalid/"
    url = urldefrag(join_url(base_url, href)).url
    return url != page.url and url != base_url and urlsplit(url).hostname == urlsplit(base_url).hostname


def _has_heading(page: Page, entry: Entry, dates: dict[int, str]) -> bool:
    """Return whether the entry starts with a title or a date. A comment starts with a name instead."""
    first_row = entry.text_rows[0]
    is_dated = first_row in dates or page.table.adjacent_text_rows[0][first_row] in dates
    return is_dated or _find_title_row(page, entry, dates) is not None


def _is_one_post(page: Page, entries: list[Entry], dates: dict[int, str]) -> bool:
    """Return whether a byline or several paragraphs precede `entries`, which are then parts of one post."""
    table, start = page.table, entries[0].start
    rows = table.text_rows[table.text_rows < start].tolist()
    has_byline = any(
        row in dates and table.tags[row] not in HEADING_TAGS and not table.link_counts[row]
        for row in rows[-4:]
    )
    return has_byline or (table.char_counts - table.link_char_counts)[rows].sum() > 2 * _MIN_PROSE_LENGTH


def _is_listing(page: Page, entries: list[Entry]) -> bool:
    table = page.table
    excerpt_count = sum(
        any(table.texts[row].endswith(_EXCERPT_SUFFIXES) for row in entry.text_rows[-2:]) for entry in entries
    )
    targets = [_collect_link_targets(page, entry) for entry in entries]
    # Entries share the links to their author and their categories.
    counts = Counter(url for urls in targets for url in urls)
    linked_count = sum(any(counts[url] == 1 for url in urls) for urls in targets)
    return 2 * max(excerpt_count, linked_count) >= len(entries)


def _collect_link_targets(page: Page, entry: Entry) -> set[str]:
    """Return the pages of the same site that the entry's heading, byline or "Read more" link to."""
    table = page.table
    rows = [
        row
        for row in _get_edge_rows(entry)
        if table.char_counts[row] < _MAX_LINE_LENGTH or row == entry.text_rows[-1]
    ]
    # Where the permalink is an anchor in an archive page, the other links in its byline are categories.
    if _find_permalink(page, entry):
        rows = [row for row in rows if table.tags[row] in HEADING_TAGS]
    links = [element for row in rows for element, _, _ in table.inline_spans[row]]
    links += filter(None, (table.elements[row].closest("a") for row in rows[:1]))
    # A card's link may be an empty element that is stretched over it.
    links += table.elements[entry.start].select("a[href]:empty")
    hrefs = {link.attr("href") or "" for link in links if link.tag == "a"}
    anchors = _collect_anchors(page, entry)
    return {
        urldefrag(href).url
        for href in hrefs
        if _is_other_page(page, href) and href.partition("#")[2] not in anchors
    }


def _get_edge_rows(entry: Entry) -> list[int]:
    return sorted({*entry.text_rows[:EDGE_ROW_COUNT], *entry.text_rows[-EDGE_ROW_COUNT:]})


def _find_title_row(page: Page, entry: Entry, dates: dict[int, str]) -> int | None:
    """Return the row of the entry's heading. One that is a date is the title only if there is no other."""
    table = page.table
    rows = [
        row
        for row in entry.text_rows[:2]
        if table.char_counts[row] < _MAX_LINE_LENGTH and row != entry.text_rows[-1]
        if table.tags[row] in HEADING_TAGS | {"dt"}
        or "title" in table.class_names[row] + table.inline_names[row]
        or (_TITLE_INLINE_TAGS.match(table.inline_names[row]) and not table.texts[row].endswith("."))
    ]
    return min(rows, key=dates.__contains__, default=None)


def _is_byline(page: Page, entry: Entry, row: int) -> bool:
    table = page.table
    if table.char_counts[row] >= _MAX_LINE_LENGTH:
        return False
    names = get_block_names(table.class_names[row] + table.inline_names[row])
    is_permalink = (
        row == entry.text_rows[-1]
        and (link := _find_permalink(page, entry)) is not None
        and any(span[0] == link for span in table.inline_spans[row])
    )
    return bool(names & BlockName.BYLINE or LABEL_PATTERN.match(table.texts[row]) or is_permalink)


def _collect_anchors(page: Page, entry: Entry) -> list[str]:
    """Return the IDs and anchor names at the start of the entry, outermost first."""
    table = page.table
    rows = range(entry.start, entry.text_rows[:2][-1] + 1)
    elements = [table.elements[row] for row in rows if table.tags[row] != "#text" or row == entry.start + 1]
    elements += [span[0] for row in rows for span in table.inline_spans[row][:3]]
    # An empty anchor has no row.
    for element in (table.elements[entry.start], table.elements[entry.text_rows[0]]):
        sibling = next((node for node in element.previous_siblings if isinstance(node, Element)), None)
        elements += (
            [sibling] if sibling is not None and sibling.tag == "a" and not sibling.text.strip() else []
        )
    return [
        name
        for element in elements
        if (name := element.attr("id") or (element.tag == "a" and element.attr("name")))
    ]


def _find_permalink(page: Page, entry: Entry) -> Element | None:
    anchors = _collect_anchors(page, entry)
    links = (span[0] for row in _get_edge_rows(entry) for span in page.table.inline_spans[row])
    return next((link for link in links if (link.attr("href") or "").partition("#")[2] in anchors), None)


def _find_anchor_url(page: Page, entry: Entry) -> str | None:
    if (link := _find_permalink(page, entry)) is not None:
        return join_url(page.base_url, link.attr("href") or "")
    anchors = _collect_anchors(page, entry)
    return f"{urldefrag(page.url or '').url}#{quote(anchors[0])}" if anchors else None

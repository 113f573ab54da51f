"""The features of a single page that indicate whether it is a post."""

import math
import re
from typing import NamedTuple

from blogcrawl.extraction.html.table import IntArray
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.page_type import vocabulary
from blogcrawl.extraction.page_type.links import links_elsewhere
from blogcrawl.extraction.page_type.url_features import compute_url_features
from blogcrawl.extraction.page_type.vocabulary import split_terms

_YEAR = re.compile(r"(?:19|20)\d\d(?!\d)")
_PAGE_NUMBER = re.compile(r"\b(\w+) ?\d|第 ?\d+ ?[页頁]")
_TITLE_SEPARATOR = re.compile(r"\s[-–—|·‹›»•/]+\s|\s?[|｜:：]\s?")
_STATIC_TITLES = vocabulary.STATIC_PAGE_WORDS | vocabulary.SECTION_WORDS | vocabulary.POST_WORDS
_HEADING_TAGS = frozenset(["h1", "h2", "h3", "h4"])
_CONTAINER_TAGS = frozenset(["div", "article", "section", "li"])
_FORUM_CLASS_WORDS = ("user", "avatar", "badge", "vote", "message")
_MAX_DATE_ROW_LENGTH = 100
_MAX_COUNT = 8  # Counts are clipped to this value.


class PageContent(NamedTuple):
    """The extracted title, body and date of a page, whether or not it is a post."""

    title: str
    title_row: int | None
    body_rows: IntArray
    is_dated: bool  # The page itself, not only its URL or its feed entry, gives a publication date.


def compute_page_features(page: Page, content: PageContent) -> dict[str, float]:
    """Return the value of each feature by name. Every page has the same names, in the same order."""
    return {
        **compute_url_features(page.url)._asdict(),
        **_compute_metadata_features(page),
        **_compute_class_features(page, content),
        **_compute_title_features(page, content),
        **_compute_byline_features(page, content),
        **_compute_body_features(page, content),
    }


def get_body_classes(page: Page) -> list[str]:
    """Return the class names of <body>, in which many engines state the type of the page."""
    table = page.table
    return table.class_names[table.tags.index("body")].split() if "body" in table.tags[:3] else []


def _compute_metadata_features(page: Page) -> dict[str, float]:
    types = page.structured_data.types
    return {
        "og_is_article": page.structured_data.meta.get("og:type", "").lower() == "article",
        "has_post_schema": not vocabulary.POST_SCHEMAS.isdisjoint(types),
        "has_other_schema": not vocabulary.NON_POST_SCHEMAS.isdisjoint(types),
    }


def _compute_class_features(page: Page, content: PageContent) -> dict[str, float]:
    table = page.table
    class_names, body_classes = table.class_names, get_body_classes(page)
    first_row = int(content.body_rows[0]) if len(content.body_rows) else content.title_row or 0
    path = list(table.iter_path(first_row))
    path_classes = " ".join([*body_classes, *[class_names[row] for row in path]]).split()
    all_classes = " ".join(class_names)
    # A listing repeats one element, with a body of its own, for each post.
    containers = [class_names[row] for row in path[1:4] if table.tags[row] in _CONTAINER_TAGS]
    repeat_count = max(map(class_names.count, filter(None, containers)), default=1)
    return {
        "has_post_class": not vocabulary.POST_CLASSES.isdisjoint(path_classes),
        "has_static_page_class": "page" in body_classes
        or not vocabulary.STATIC_PAGE_CLASSES.isdisjoint(path_classes),
        "has_listing_class": not vocabulary.LISTING_CLASSES.isdisjoint(body_classes),
        "has_comment_class": "comment" in all_classes or "disqus" in all_classes,
        # On a page that is written by hand, the absence of any marker is no evidence.
        "markup_size": min(math.log2(len(all_classes) - len(class_names) + 2), 10),
        "container_repeat_count": min(repeat_count, _MAX_COUNT),
    }


def _compute_title_features(page: Page, content: PageContent) -> dict[str, float]:
    table, row = page.table, content.title_row
    document_title = page.structured_data.title[:200]
    parts = [split_terms(content.title[:200]), *map(split_terms, _TITLE_SEPARATOR.split(document_title))]
    title, *document_titles = map("".join, parts)
    is_in_document_title = bool(title) and title[:20] in "".join(document_titles)
    is_link = table.link_char_counts > 0.7 * table.char_counts
    heading_link_count = sum([table.tags[index] in _HEADING_TAGS for index in is_link.nonzero()[0].tolist()])
    has_listing_word = any(len(part) < 5 and not vocabulary.LISTING_WORDS.isdisjoint(part) for part in parts)
    has_page_number = any(
        not word or word.lower() in vocabulary.PAGINATION_WORDS
        for word in _PAGE_NUMBER.findall(document_title)
    )
    return {
        "title_length": min(len(content.title.encode(errors="replace")), 60),
        "title_is_in_document_title": is_in_document_title,
        "title_links_elsewhere": row is not None
        and not is_in_document_title
        and bool(is_link[row])
        and links_elsewhere(page, table.elements[row]),
        "heading_link_count": min(heading_link_count, _MAX_COUNT),
        "has_static_page_title": title in _STATIC_TITLES or document_titles[0] in _STATIC_TITLES,
        "has_listing_title": has_listing_word or has_page_number,
    }


def _compute_byline_features(page: Page, content: PageContent) -> dict[str, float]:
    """Return features of the rows around the title, where a post has its date and author."""
    table = page.table
    center = content.title_row or (int(content.body_rows[0]) if len(content.body_rows) else 0)
    start, end = max(center - 4, 0), center + 12
    texts = [text for row, text in enumerate(table.texts[start:end], start) if row != content.title_row]
    # On a page without paragraph elements, the date starts the row of the text.
    short_text = " ".join([text if len(text) < _MAX_DATE_ROW_LENGTH else text[:20] for text in texts])
    names = " ".join([*table.class_names[start:end], *table.inline_names[start:end]]).lower()
    return {
        "is_dated": content.is_dated,
        "has_year_near_title": _YEAR.search(short_text) is not None,
        "has_article_class": "article" in names,
        "has_forum_class": any(map(names.__contains__, _FORUM_CLASS_WORDS)),
    }


def _compute_body_features(page: Page, content: PageContent) -> dict[str, float]:
    table, rows = page.table, content.body_rows
    length = sum(table.char_counts[rows].tolist())
    return {
        "body_size": math.log2(length + 1),
        "body_share": length / (int(table.char_counts.sum()) + 1),
        "body_row_length": math.log2(length / (len(rows) + 1) + 1),
        "body_link_share": sum(table.link_char_counts[rows].tolist()) / (length + 1),
        "body_media_count": min(sum(table.media_counts[rows].tolist()), _MAX_COUNT),
        # A post's paragraphs are siblings, but each text of a landing page has its own container.
        "body_parent_share": max(len(set(table.parents[rows].tolist())) - 1, 0) / (len(rows) + 1),
    }

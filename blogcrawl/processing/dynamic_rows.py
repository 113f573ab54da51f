"""Finds the rows of a body that a blog's engine may generate anew for each request, such as a view counter.

Each such row gets a pattern: a hash of its constant part. Two rows with one pattern can replace each other
without an edit, which change_detection.py decides.
"""

import re
from collections.abc import Iterator
from zlib import crc32

from blogcrawl.extraction.post import Post
from blogcrawl.urls import compute_host_key

# A view counter or a link to a related post is a short row at the start or the end of a body.
MAX_MARGIN_ROW_LENGTH = 120
MAX_MARGIN_TEXT_ROWS = 4
DIGIT = re.compile(r"\d")
MAX_LABELED_ROW_LENGTH = 40
LABELED_ROW = re.compile(r"([^\W\d]{4,}):? .*\w")  # Such as "Updated yesterday". It is not a sentence.
MAX_EXCERPT_LENGTH = 400
EXCERPT_END = re.compile(r"(…|\.\.\.)]?$")  # Of a related post.
RELATED_POST_PATTERN = crc32(b"related post")
SENTENCE_ENDS = ".!?。"


def find_dynamic_rows(post: Post, body_rows: list[int]) -> dict[int, int]:
    """Return the pattern of each row at either end of `body_rows` that may be dynamic, by row."""
    return dict(_iterate_leading_rows(post, body_rows)) | dict(_iterate_leading_rows(post, body_rows[::-1]))


def _iterate_leading_rows(post: Post, rows: list[int]) -> Iterator[tuple[int, int]]:
    """Yield the leading short `rows` that may be dynamic, each with its pattern."""
    table, text_row_count, has_related_link = post.page.table, 0, False
    for row in rows:
        text, link_length = table.texts[row], int(table.link_char_counts[row])
        if len(text) <= MAX_EXCERPT_LENGTH and EXCERPT_END.search(text):
            yield row, crc32(b"excerpt")
            continue
        is_link = 2 * link_length >= len(text)
        text_row_count += not is_link
        if len(text) > MAX_MARGIN_ROW_LENGTH or text_row_count > MAX_MARGIN_TEXT_ROWS:
            return
        if link_length and _links_to_own_host(post, row) and (is_link or table.tags[row] == "li"):
            text_row_count, has_related_link = 0, True
            yield row, RELATED_POST_PATTERN
        elif has_related_link and len(text) <= MAX_LABELED_ROW_LENGTH and text[-1] not in SENTENCE_ENDS:
            yield row, RELATED_POST_PATTERN  # The heading of the list, or the date of a post in it.
        elif is_link:
            yield row, crc32(b"link")
        elif label := len(text) <= MAX_LABELED_ROW_LENGTH and LABELED_ROW.fullmatch(text):
            yield row, crc32(b"label " + label[1].encode(errors="replace"))
        elif digit := DIGIT.search(text):
            constant = text[: digit.start()] or DIGIT.sub("", text.split()[-1])
            yield row, crc32(b"number " + constant.encode(errors="replace"))
        elif link_length:
            yield row, crc32(b"link with %d characters" % (len(text) - link_length))


def _links_to_own_host(post: Post, row: int) -> bool:
    element = post.page.table.elements[row]
    anchor = element.closest("a[href]") or element.select_one("a[href]")
    href = (anchor.attr("href") or "") if anchor else ""
    return "//" not in href or compute_host_key(href) == compute_host_key(post.page.url or "")

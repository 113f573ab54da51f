"""Removes a date or a byline from the edges of a post, even if only <br> separates it from the text."""

import re
from dataclasses import replace

import numpy as np

from blogcrawl.extraction.html.table import IntArray, NodeTable
from blogcrawl.extraction.html.tags import CELL_TAGS, HEADING_TAGS
from blogcrawl.extraction.regions.region import PostRegion
from blogcrawl.extraction.regions.text_patterns import (
    LABEL_PATTERN,
    NUMBER_PATTERN,
    SENTENCE_ENDINGS,
    is_date_line,
)

_MAX_LINE_COUNT = 2  # At each edge of the text.
_MAX_BYLINE_LENGTH = 80
_UNLABELLED_TAGS = HEADING_TAGS | CELL_TAGS | {"pre"}
_MAX_MONTH_LENGTH = 10
_WORD = re.compile(r"[^\W\d]{2,}")  # Not the units of 2024年5月17日.


def get_edge_lines(region: PostRegion) -> list[list[str]]:
    """Return the first lines of the first row, and the last lines of the last row in reverse order.

    Neither list has all of its row's lines, and code has none.
    """
    table = region.page.table
    rows = region.body_rows[table.char_counts[region.body_rows] > 0]
    edges: list[list[str]] = [[], []]
    for lines, row, step in zip(edges, (rows[0], rows[-1]), (1, -1), strict=True) if len(rows) else ():
        if "\n" in (text := table.texts[row]) and not table.is_preformatted[row]:
            lines += [line.strip() for line in text.split("\n")[::step] if line][:-1][:_MAX_LINE_COUNT]
    return edges


def remove_edge_lines(region: PostRegion, first_count: int, last_count: int) -> PostRegion:
    """Return `region` without that many of the lines that `get_edge_lines` returns for each edge."""
    if not first_count and not last_count:
        return region
    text_rows = region.body_rows[region.page.table.char_counts[region.body_rows] > 0]
    page, source_rows = region.page.split_lines({text_rows[0], text_rows[-1]})
    rows = np.flatnonzero(np.isin(source_rows, region.body_rows) & page.table.has_content)
    line_rows = rows[page.table.char_counts[rows] > 0]
    junk_rows = [*line_rows[:first_count], *line_rows[len(line_rows) - last_count :]]
    title_row = None if region.title_row is None else int(np.searchsorted(source_rows, region.title_row))
    return replace(region, page=page, title_row=title_row, body_rows=np.setdiff1d(rows, junk_rows))


def remove_byline_lines(region: PostRegion) -> PostRegion:
    """Return `region` without a first or last line that is only a date, or that starts like a byline."""
    first_count, last_count = (int(any(map(_is_byline, lines[:1]))) for lines in get_edge_lines(region))
    return remove_edge_lines(region, first_count, last_count)


def remove_byline_rows(table: NodeTable, rows: IntArray) -> IntArray:
    """Return `rows` without a "Posted by" or "Tags:" line among the first or last rows that have text."""
    text_rows = rows[table.char_counts[rows] > 0].tolist()
    for row in {*text_rows[:_MAX_LINE_COUNT], *text_rows[-_MAX_LINE_COUNT:]} if len(text_rows) > 1 else ():
        text = table.texts[row]
        if LABEL_PATTERN.match(text) and table.tags[row] not in _UNLABELLED_TAGS:
            is_short = len(text) - table.link_char_counts[row] <= _MAX_BYLINE_LENGTH
            rows = rows[rows != row] if is_short and not text.endswith(SENTENCE_ENDINGS) else rows
    return rows


def _is_byline(line: str) -> bool:
    if len(line) > _MAX_BYLINE_LENGTH or line.endswith(SENTENCE_ENDINGS):
        return False
    if is_date_line(line) and len(NUMBER_PATTERN.findall(line)) > 1:
        month, *other_words = _WORD.findall(line) or [""]
        if len(month) <= _MAX_MONTH_LENGTH and not other_words:
            return True
    return LABEL_PATTERN.match(line) is not None

"""Divides a page into entries, at the headings or containers that it repeats."""

import re
from collections import defaultdict
from collections.abc import Iterator
from heapq import nlargest
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from blogcrawl.extraction.fields.dates import parse_date
from blogcrawl.extraction.html.table import NodeTable
from blogcrawl.extraction.html.tags import HEADING_TAGS
from blogcrawl.extraction.regions.text_patterns import NUMBER_PATTERN, is_date_line

_START_TAGS = HEADING_TAGS | {"article", "section", "div", "dt", "table"}
_SINGLE_START_TAGS = ("article", "h2", "h3", "a")  # In order of preference.
_WRAPPER_TAGS = frozenset(["article", "section", "div", "table"])
_ENTRY_NAME = re.compile(r"\b(?:post|entry|item|story|day)\b")
_MIN_UNDATED_COUNT = 3
_MAX_GROUP_COUNT = 24  # Each group costs a pass over the table.
_MIN_COVERED_SHARE = 0.6
_MIN_TEXT_LENGTH = 15
EDGE_ROW_COUNT = 3  # An entry's title, date and permalink are among this many of its first and last rows.


class Entry(NamedTuple):
    """A range of rows that has one post."""

    start: int
    end: int
    text_rows: list[int]
    date: str | None


def find_dates(table: NodeTable, language: str) -> dict[int, str]:
    """Return the date of each row that is a line with a date, except in lists and tables of links."""
    rows = (row for row in table.text_rows.tolist() if is_date_line(table.texts[row]))
    return {row: date for row in rows if (date := parse_date(table.texts[row], language))}


def find_entries(table: NodeTable, dates: dict[int, str], *, is_expected: bool) -> list[Entry]:
    """Return the finest division into entries that hold most of the page's text, or [] if there is none.

    Entries need different dates, or else markup as articles with IDs. If `is_expected`, because other pages
    of the blog have several posts, one entry or one date is sufficient.
    """
    prose_lengths = (table.char_counts - table.link_char_counts).clip(0)
    prose_lengths[list(dates)] = 0
    min_length = _MIN_COVERED_SHARE * prose_lengths.sum()
    best: list[Entry] = []
    for starts in _iter_start_groups(table, is_expected):
        if len(starts) <= len(best) or not (entries := _build_entries(table, starts, dates)):
            continue
        lengths = [prose_lengths[entry.text_rows].sum() for entry in entries]
        if np.median(lengths) < _MIN_TEXT_LENGTH or sum(lengths) < min_length:
            continue
        if all(entry.date for entry in entries):
            is_valid = is_expected or len({entry.date for entry in entries}) > 1
        else:
            is_marked = all(table.tags[row] == "article" and table.elements[row].attr("id") for row in starts)
            is_valid = is_marked and (is_expected or len(starts) >= _MIN_UNDATED_COUNT)
        best = entries if is_valid else best
    return best


def _iter_start_groups(table: NodeTable, allows_single: bool) -> Iterator[list[int]]:
    """Yield each set of rows that have the same markup, and could each start an entry."""
    groups = defaultdict(list)
    for row, (tag, depth) in enumerate(zip(table.tags, table.depths.tolist(), strict=True)):
        spans = table.inline_spans[row]
        if any(start == 0 and element.tag == "a" and element.attr("name") for element, start, _ in spans[:3]):
            groups["a", "", 0].append(row)
        if tag in _START_TAGS and not table.is_collapsed[row]:
            groups[tag, NUMBER_PATTERN.sub("", table.class_names[row].partition(" ")[0]), depth].append(row)
    repeated = (rows for rows in groups.values() if len(rows) > 1)
    yield from sorted(nlargest(_MAX_GROUP_COUNT, repeated, key=lambda rows: rows[-1] - rows[0]))
    for tag in _SINGLE_START_TAGS if allows_single else ():
        singles = (rows for key, rows in groups.items() if len(rows) == 1 and key[0] == tag)
        yield from islice(singles, _MAX_GROUP_COUNT)


def _build_entries(table: NodeTable, starts: list[int], dates: dict[int, str]) -> list[Entry]:
    """Return an entry for each of `starts`, dated by one of its edge rows or by a preceding heading."""
    ends, previous_rows = table.subtree_ends, table.adjacent_text_rows[0]
    # An entry is the largest element that contains its start and no other.
    limits = zip([-1, *starts], starts, [*starts[1:], len(table)], strict=False)
    roots = [
        min(row for row in table.iter_path(start) if row == start or (row > before and ends[row] <= after))
        for before, start, after in limits
    ]
    if len(starts) == 1:
        parent = int(table.parents[starts[0]])
        roots = [parent] if _ENTRY_NAME.search(table.class_names[parent]) else starts
    last_end = _find_last_end(table, roots)
    shared_date_rows = {
        row for row in previous_rows[roots].tolist() if row in dates and table.tags[row] in HEADING_TAGS
    }
    entries, shared_date = [], None
    for root, next_root in pairwise([*roots, last_end]):
        end = min(next_root, int(ends[table.parents[root]]))
        rows = [row for row in range(root, end) if table.texts[row] and row not in shared_date_rows]
        if previous_rows[root] in shared_date_rows:
            shared_date = dates[previous_rows[root]]
        edge_rows = rows[:EDGE_ROW_COUNT] + rows[-EDGE_ROW_COUNT:]
        if not rows:
            return []
        date = next((dates[row] for row in edge_rows if row in dates), shared_date)
        entries.append(Entry(root, end, rows, date))
    return entries


def _find_last_end(table: NodeTable, roots: list[int]) -> int:
    """Return the row after the last entry: navigation, or a kind of block that no other entry has."""
    kinds = {(table.tags[row], table.class_names[row]) for row in range(roots[0], roots[-1])}
    is_wrapped = table.tags[roots[0]] in _WRAPPER_TAGS and all(
        table.subtree_ends[root] >= next_root - 1 for root, next_root in pairwise(roots)
    )
    row, parent_end = int(table.subtree_ends[roots[-1]]), table.subtree_ends[table.parents[roots[-1]]]
    while row < parent_end and not is_wrapped:
        is_foreign = table.class_names[row] or table.tags[row] in ("div", "footer", "address", "nav", "form")
        is_link = (
            table.link_char_counts[row] > 0.8 * table.char_counts[row]
            and table.subtree_ends[row] == parent_end
        )
        if is_link or (is_foreign and (table.tags[row], table.class_names[row]) not in kinds):
            break
        row = int(table.subtree_ends[row])
    return row

"""Converts between a post's region and a label for every line of its page."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from turbohtml import Node

from blogcrawl.extraction.fields.title import find_metadata_title, get_heading_text, normalize_letters
from blogcrawl.extraction.html.table import JUNK, POST, TITLE, IntArray, NodeTable
from blogcrawl.extraction.html.tags import MEDIA_TAGS
from blogcrawl.extraction.html.whitespace import normalize_line
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.post import Post
from blogcrawl.extraction.regions.region import PostRegion
from blogcrawl.extraction.text import join_rows


def expand_page(page: Page) -> Page:
    """Return `page` with a table that collapses nothing, and that has a row for each <br>-separated line."""
    expanded = page.with_table_options(expanded="html")
    return expanded.split_lines(expanded.table.text_rows)[0]


def transfer_labels(source: NodeTable, labels: IntArray, target: NodeTable) -> IntArray:
    """Return the labels of `target`, another table of the same document.

    A row gets the label of most of its text. Content that `source` lacks is Junk.
    """
    if source is target:
        return labels * target.has_content
    node_labels = {
        node: int(labels[row])
        for row in np.flatnonzero((labels != JUNK) & source.has_content).tolist()
        for node, _ in _iter_content_nodes(source, row)
    }
    target_labels = np.full(len(target), JUNK)
    for row in np.flatnonzero(target.has_content).tolist():
        votes: dict[int, int] = Counter()
        for node, weight in _iter_content_nodes(target, row):
            votes[node_labels.get(node, JUNK)] += weight
        target_labels[row] = max(votes, key=votes.__getitem__, default=JUNK)
    return target_labels


def label_post(post: Post | PostRegion, expanded: Page) -> IntArray:
    """Return the label that `post` gives to each row of its `expanded` page."""
    table = post.page.table
    labels = np.full(len(table), JUNK)
    if post.title_row is not None:
        labels[table.mask_subtrees(post.title_row)] = TITLE
    labels[post.body_rows] = POST
    return transfer_labels(table, labels, expanded.table)


def build_text(page: Page, labels: IntArray) -> str:
    """Return the text of the Post rows."""
    return join_rows(page.table, np.flatnonzero(labels == POST))


def build_title(page: Page, labels: IntArray) -> str:
    """Return the text of the Title rows.

    Without such a row, the title is that of the metadata, unless the page shows it under another label.
    """
    table = page.table
    rows = np.flatnonzero((labels == TITLE) & (table.char_counts > 0))
    if len(rows):
        return get_heading_text(page, int(rows[0])) if len(rows) == 1 else _join_title(table, rows)
    title = find_metadata_title(page)
    letters = normalize_letters(title)
    is_visible = any(normalize_letters(text[: 2 * len(title)]).startswith(letters) for text in table.texts)
    return "" if is_visible else title


def relabel_region(region: PostRegion, page: Page, labels: IntArray) -> PostRegion:
    """Return `region` with the rows that `labels` give on `page`, which is its page expanded.

    The result keeps its table if that can represent the labels, because the models were fitted on it.
    """
    labels = labels * page.table.has_content
    title_rows, table = np.flatnonzero(labels == TITLE), region.page.table
    original_labels = transfer_labels(page.table, labels, table)
    if np.array_equal(transfer_labels(table, original_labels, page.table), labels):
        page, labels, title_rows = region.page, original_labels, np.flatnonzero(original_labels == TITLE)
    title_row = int(title_rows[0]) if len(title_rows) else None
    return replace(region, page=page, title_row=title_row, body_rows=np.flatnonzero(labels == POST))


def find_common_ancestor(table: NodeTable, rows: IntArray) -> int:
    """Return the deepest row whose subtree contains all of `rows`, which are in ascending order."""
    return next(row for row in table.iter_path(int(rows[0])) if table.subtree_ends[row] > rows[-1])


def _join_title(table: NodeTable, rows: IntArray) -> str:
    return normalize_line(" ".join(join_rows(table, rows).split()))


def _iter_content_nodes(table: NodeTable, row: int) -> Iterator[tuple[Node, int]]:
    """Yield each node that gives `row` its text or media, with the length of its text."""
    for segment, node in zip(table.segments[row], table.segment_nodes[row], strict=True):
        if length := len(segment.strip("\0").strip()):
            yield node, length
    if table.media_counts[row]:
        yield from ((element, 0) for element, _, _ in table.inline_spans[row] if element.tag in MEDIA_TAGS)

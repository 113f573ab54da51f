"""The node table: one row for each block of a page, in document order. See docs/node-table.md."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element, Node

type IntArray = NDArray[np.int64]
type FloatArray = NDArray[Any]  # Any dtype that arithmetic converts to float.
type BoolArray = NDArray[np.bool_]

JUNK, TITLE, POST = range(3)
LABEL_NAMES = ("Junk", "Title", "Post")
TEXT_RUN = "#text"  # The tag of a row for inline content that shares its block with other rows.

# An inline element, and the start and end indexes of the segments that it contains.
type InlineSpan = tuple[Element, int, int]


@dataclass(eq=False)
class NodeTable:
    """Columns of equal length. Row 0 is <html>, and a row's subtree is `range(row, subtree_ends[row])`.

    Only leaf rows have content. Inline content belongs to the row of its block, unless that block has
    child rows: then each run of it is a TEXT_RUN row, whose element is the block. A block with neither
    text nor media has no row, unless it is collapsed.
    """

    elements: list[Element]
    tags: list[str]
    class_names: list[str]  # The element's class, "#id", role and itemprop, and "hidden" if it is hidden.
    inline_names: list[str]  # The tags and classes of the first inline elements.
    texts: list[str]
    segments: list[Sequence[str]]  # The raw strings that were joined and normalised to give the text.
    segment_nodes: list[Sequence[Node]]  # The source of each segment: a Text, or an element such as <br>.
    inline_spans: list[Sequence[InlineSpan]]  # In the order of their end tags.
    hints: IntArray  # Values of `markup.Hint`.
    parents: IntArray  # The root is its own parent.
    subtree_ends: IntArray
    link_char_counts: IntArray
    link_counts: IntArray
    media_counts: IntArray
    newline_counts: IntArray  # For a row that continues a split run, the newlines before it. Otherwise 0.
    is_hidden: BoolArray  # Set on the hidden element's row only, not on its descendants.
    is_preformatted: BoolArray
    is_collapsed: BoolArray  # The element's content was not traversed. See `TableOptions.expanded`.

    def __len__(self) -> int:
        return len(self.tags)

    @cached_property
    def char_counts(self) -> IntArray:
        """The length of each row's text."""
        return np.fromiter(map(len, self.texts), np.int64, len(self))

    @cached_property
    def has_content(self) -> BoolArray:
        """Whether each row has text or media."""
        return (self.char_counts > 0) | (self.media_counts > 0)

    @cached_property
    def depths(self) -> IntArray:
        """The number of ancestors of each row."""
        return self.sum_paths(np.ones(len(self))).astype(np.int64) - 1

    @cached_property
    def text_rows(self) -> IntArray:
        """The indexes of the rows that have text."""
        return self.char_counts.nonzero()[0]

    @cached_property
    def adjacent_text_rows(self) -> tuple[IntArray, IntArray]:
        """For each row, the previous and the next row that has text, or 0 if there is none."""
        padded_rows = np.zeros(len(self.text_rows) + 2, np.int64)
        padded_rows[1:-1] = self.text_rows
        has_text = self.char_counts > 0
        text_row_counts = has_text.cumsum()
        return padded_rows[text_row_counts - has_text], padded_rows[text_row_counts + 1]

    def mask_tags(self, tags: frozenset[str]) -> BoolArray:
        """Return whether each row's tag is in `tags`."""
        return np.fromiter(map(tags.__contains__, self.tags), np.bool_, len(self))

    def mask_subtrees(self, *rows: int) -> BoolArray:
        """Return whether each row is one of `rows` or a descendant of one."""
        mask = np.zeros(len(self), np.bool_)
        for row in rows:
            mask[row : self.subtree_ends[row]] = True
        return mask

    def sum_subtrees(self, values: FloatArray) -> FloatArray:
        """Sum `values`, shaped (rows,) or (rows, k), over each row and its descendants."""
        prefix_sums = np.zeros((len(self.tags) + 1, *values.shape[1:]))
        values.cumsum(axis=0, out=prefix_sums[1:])
        return prefix_sums.take(self.subtree_ends, 0) - prefix_sums[:-1]

    def sum_paths(self, values: FloatArray) -> FloatArray:
        """Sum `values`, shaped (rows,), over each row and its ancestors."""
        return (values - np.bincount(self.subtree_ends, values, len(self.tags) + 1)[:-1]).cumsum()

    def iter_path(self, row: int) -> Iterator[int]:
        """Yield `row` and then its ancestors, ending with the root."""
        yield row
        while row:
            row = int(self.parents[row])
            yield row

    def iter_children(self, row: int) -> Iterator[int]:
        """Yield the child rows of `row`."""
        child = row + 1
        while child < self.subtree_ends[row]:
            yield child
            child = int(self.subtree_ends[child])

    def get_node(self, row: int) -> Node:
        """Return the node that identifies `row`: a block's element, or the first content of a text run."""
        if self.tags[row] != TEXT_RUN:
            return self.elements[row]
        pairs = zip(self.segments[row], self.segment_nodes[row], strict=True)
        text_nodes = (node for segment, node in pairs if segment.strip("\0").strip())
        return next(text_nodes, None) or self.inline_spans[row][0][0]

    def detach(self) -> NodeTable:
        """Return a picklable copy without references to the tree. Classifiers and `join_rows` accept it."""
        return replace(self, elements=[], segments=[], segment_nodes=[], inline_spans=[])

    def take_columns(self, rows: IntArray) -> dict[str, Any]:
        """Return each non-empty column at `rows`. `parents` and `subtree_ends` are not renumbered."""
        indexes = rows.tolist()
        return {
            field.name: [column[row] for row in indexes] if isinstance(column, list) else column[rows]
            for field in fields(self)
            if len(column := getattr(self, field.name))
        }

    def drop_rows(self, is_dropped: BoolArray) -> tuple[NodeTable, IntArray]:
        """Return a detached table without the given content rows, and each of its rows' index in this one."""
        is_kept = self.sum_subtrees((self.has_content | self.is_collapsed) & ~is_dropped) > 0
        is_kept[0] = True
        rows, new_indexes = np.flatnonzero(is_kept), np.concatenate([[0], is_kept.cumsum()])
        table = self.detach()
        columns = table.take_columns(rows)
        columns |= {name: new_indexes[columns[name]] for name in ("parents", "subtree_ends")}
        return replace(table, **columns), rows

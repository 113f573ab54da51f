"""Serialises rows of a node table as plain text."""

from turbohtml import Element

from blogcrawl.extraction.html.markup import Hint
from blogcrawl.extraction.html.table import TEXT_RUN, IntArray, NodeTable
from blogcrawl.extraction.html.tags import CELL_TAGS

_LIST_ITEM_TAGS = frozenset(["li", "dt", "dd"])
_ITEM_TAGS = _LIST_ITEM_TAGS | CELL_TAGS


def join_rows(table: NodeTable, rows: IntArray) -> str:
    """Return the text of `rows`, which must be in ascending order.

    A blank line separates paragraphs, a newline list items and table rows, and a tab cells.
    """
    tags, parents, is_code = table.tags, table.parents.tolist(), (table.hints == Hint.CODE_LINE).tolist()
    rows = rows[table.char_counts[rows] > 0]
    parts: list[str] = []
    previous_item = 0
    for row, newline_count in zip(rows.tolist(), table.newline_counts[rows].tolist(), strict=True):
        item = row if tags[row] in _ITEM_TAGS or is_code[row] else parents[row]
        if tags[row] == TEXT_RUN and tags[item] not in _ITEM_TAGS and _is_split_block(table, item):
            item = parents[item]
        if newline_count and item == previous_item:
            # A line that has only media is an empty line of the text.
            separator = "\n" * (newline_count if table.texts[row - 1] else 2)
        elif tags[item] in CELL_TAGS and tags[previous_item] in CELL_TAGS and item != previous_item:
            is_same_line = parents[item] == parents[previous_item]
            separator = "\t" * _count_columns_between(table, previous_item, item) if is_same_line else "\n"
        elif (tags[item] in _LIST_ITEM_TAGS and tags[previous_item] in _LIST_ITEM_TAGS) or (
            is_code[item] and is_code[previous_item]
        ):
            separator = "\n"
        else:
            separator = "\n\n"
        parts += separator, table.texts[row]
        previous_item = item
    return "".join(parts[1:])


def _is_split_block(table: NodeTable, row: int) -> bool:
    """Return whether the children of `row` are the lines that `split_lines` made of its text."""
    newline_counts = table.newline_counts[row + 2 : table.subtree_ends[row]]
    return bool(len(newline_counts) and newline_counts[0] and newline_counts.all())


def _count_columns_between(table: NodeTable, left_row: int, right_row: int) -> int:
    """Return the distance between two cells. An empty cell has no row, but it occupies a column."""
    if not table.elements:
        return 1
    left_cell, column_count = table.elements[left_row], 0
    for node in table.elements[right_row].previous_siblings:
        column_count += type(node) is Element
        if node == left_cell:
            break
    return column_count

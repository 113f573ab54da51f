"""Writes rows of a node table as CommonMark, with GitHub's tables."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from turbohtml import Element

from blogcrawl.extraction.html.markup import Hint
from blogcrawl.extraction.html.table import IntArray
from blogcrawl.extraction.html.tags import CELL_TAGS, HEADING_TAGS
from blogcrawl.extraction.markdown.inline import InlineWriter, build_fence
from blogcrawl.extraction.page import Page

_LIST_TAGS = frozenset(["ul", "ol"])
_STRUCTURE_TAGS = _LIST_TAGS | HEADING_TAGS | {"blockquote"}
_CONTAINER_TAGS = frozenset(["div", "article", "section", "main", "body", "html"])
_LANGUAGE_CLASS = re.compile(
    r"\b(?:(?:language|lang|highlight)[- ]|brush: ?|sourceCode (?!sourceCode))([\w+#]+)"
)
_LANGUAGE_ATTRIBUTES = ("data-language", "data-lang", "data-enlighter-language")
_UNESCAPED_PIPE = re.compile(r"(?<!\\)\|")
_MAX_NESTING_DEPTH = 16
_MAX_SPANNED_COLUMNS = 64


def to_markdown(page: Page, rows: IntArray) -> str:
    """Return Markdown for `rows`, which are content rows of `page.table` in ascending order."""
    table = page.table
    if not len(rows):
        return ""
    container = next(
        row
        for row in table.iter_path(int(rows[0]))
        if table.subtree_ends[row] > rows[-1] and table.tags[row] in _CONTAINER_TAGS
    )
    return _BlockWriter(page, rows).write_children(container, 0)


class _BlockWriter:
    def __init__(self, page: Page, rows: IntArray) -> None:
        self._table = table = page.table
        self._inline_writer = InlineWriter(page)
        is_selected = table.mask_subtrees()
        is_selected[rows] = True
        self._is_selected: list[bool] = (table.sum_subtrees(is_selected) > 0).tolist()  # With ancestors.
        self._subtree_ends: list[int] = table.subtree_ends.tolist()
        self._is_code_line: list[bool] = (table.hints == Hint.CODE_LINE).tolist()
        # Other tables lay out code, an image or a whole page.
        is_table = table.mask_tags(frozenset(["table"]))
        self._is_data_table: list[bool] = (
            is_table
            & (table.sum_subtrees(table.mask_tags(CELL_TAGS)) > 2)
            & (table.sum_subtrees(is_table | table.is_preformatted) == 1)
        ).tolist()

    def write_children(self, parent: int, depth: int) -> str:
        """Return the blocks in the subtree of `parent`. `depth` counts the enclosing lists and quotes."""
        table = self._table
        parts: list[str] = []
        for is_code, group in groupby(self._iter_block_rows(parent, depth), self._is_code_line.__getitem__):
            if is_code:
                parts += "\n\n", self._write_code(list(group))
                continue
            previous_row = None
            for row in group:
                if block := self._write_paragraph(row) if row == parent else self._write_block(row, depth):
                    is_next_line = table.newline_counts[row] == 1 and previous_row == row - 1
                    parts += "\\\n" if is_next_line else "\n\n", block
                    previous_row = row
        return "".join(parts[1:])

    def _iter_block_rows(self, parent: int, depth: int) -> Iterator[int]:
        """Yield the outermost rows that are written as one block each, or `parent` if it has content."""
        table, row = self._table, parent
        while row < self._subtree_ends[parent]:
            is_structure = table.tags[row] in _STRUCTURE_TAGS or self._is_data_table[row]
            if not self._is_selected[row]:
                row = self._subtree_ends[row]
            elif table.has_content[row] or (is_structure and row != parent and depth < _MAX_NESTING_DEPTH):
                yield row
                row = self._subtree_ends[row]
            else:
                row += 1

    def _iter_selected_rows(self, parent: int) -> Iterator[int]:
        return filter(self._is_selected.__getitem__, range(parent, self._subtree_ends[parent]))

    def _write_block(self, row: int, depth: int) -> str:
        tag = self._table.tags[row]
        if tag in _LIST_TAGS:
            return self._write_list(row, depth + 1)
        if tag == "blockquote":
            return _indent_lines(self.write_children(row, depth + 1), "> ", "> ")
        if tag in HEADING_TAGS:
            line = self._write_line(row)
            # A final "#" after a space would be read as the heading's closing sequence.
            return f"{'#' * int(tag[1])} {re.sub(r' (#+)$', r' \\\1', line)}" if line else ""
        return self._write_table(row) if self._is_data_table[row] else self._write_paragraph(row)

    def _write_paragraph(self, row: int) -> str:
        if self._table.is_preformatted[row] and self._table.texts[row]:
            return self._write_code([row])
        return self._inline_writer.write_row(row)

    def _write_list(self, row: int, depth: int) -> str:
        table = self._table
        items: list[list[str]] = []
        for child in list(filter(self._is_selected.__getitem__, table.iter_children(row))) or [row]:
            is_list = child != row and table.tags[child] in _LIST_TAGS and depth < _MAX_NESTING_DEPTH
            # Editors often put a nested list after its item instead of inside it.
            if not (is_list and items):
                items.append([])
            items[-1].append(
                self._write_list(child, depth + 1) if is_list else self.write_children(child, depth)
            )
        lines = []
        for number, blocks in enumerate(items, _read_integer(table.elements[row], "start")):
            marker = f"{number}. " if table.tags[row] == "ol" else "- "
            lines.append(_indent_lines("\n\n".join(blocks), marker, " " * len(marker)))
        return "\n".join(lines)

    def _write_table(self, table_row: int) -> str:
        table = self._table
        rows = list(self._iter_selected_rows(table_row))
        captions = [self._write_line(row) + "\n\n" for row in rows if table.tags[row] == "caption"]
        lines: list[list[str]] = []
        rowspan_ends: dict[int, int] = {}
        cell_rows = (row for row in rows if table.tags[row] in CELL_TAGS)
        for parent, group in groupby(cell_rows, table.parents.__getitem__):
            texts = {table.elements[row]: _UNESCAPED_PIPE.sub(r"\\|", self._write_line(row)) for row in group}
            # An empty cell has no row, so the columns come from the elements.
            cells = (
                node for node in table.elements[parent] if type(node) is Element and node.tag in CELL_TAGS
            )
            columns = _assign_columns(cells, len(lines), rowspan_ends)
            lines.append([texts.get(cell, "") if cell else "" for cell in columns])
        width = max(map(len, lines), default=0)
        lines[:1] = [line + [""] * (width - len(line)) for line in lines[:1]] + [["---"] * width] * bool(
            lines
        )
        return "".join(captions) + "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def _write_code(self, rows: list[int]) -> str:
        """Return one fenced block. Some highlighters give each line its own row."""
        table = self._table
        code = "\n".join(table.texts[row] for row in rows)
        names = [table.class_names[row] for row in islice(table.iter_path(rows[0]), 6)]
        values = filter(None, map(table.elements[rows[0]].attr, _LANGUAGE_ATTRIBUTES))
        names = [table.inline_names[rows[0]], *(f"language-{value}" for value in values), *names]
        language = _LANGUAGE_CLASS.search(" ".join(names))
        fence = build_fence(code).ljust(3, "`")
        return f"{fence}{language[1] if language else ''}\n{code}\n{fence}"

    def _write_line(self, parent: int) -> str:
        texts = map(self._inline_writer.write_row, self._iter_selected_rows(parent))
        return " ".join(" ".join(texts).replace("\\\n", " ").split())


def _assign_columns(
    cells: Iterable[Element], line: int, rowspan_ends: dict[int, int]
) -> list[Element | None]:
    """Return the cell that starts in each column of `line`, or None where another cell spans the column.

    `rowspan_ends` maps a column to the first line in which it is free again, and is updated.
    """
    columns: list[Element | None] = []
    for cell in cells:
        while rowspan_ends.get(len(columns), 0) > line:
            columns.append(None)
        spanned = range(
            len(columns), min(len(columns) + _read_integer(cell, "colspan"), _MAX_SPANNED_COLUMNS)
        )
        rowspan_ends |= dict.fromkeys(spanned, line + _read_integer(cell, "rowspan"))
        columns += [cell, *[None] * (len(spanned) - 1)]
    return columns


def _read_integer(element: Element, attribute: str) -> int:
    """Return the attribute's value, or 1 if it is missing or invalid."""
    value = element.attr(attribute) or ""
    return int(value) if value.isdecimal() and len(value) < 9 else 1


def _indent_lines(text: str, first_prefix: str, prefix: str) -> str:
    lines = enumerate(text.split("\n"))
    return "\n".join(((prefix if index else first_prefix) + line).rstrip() for index, line in lines)

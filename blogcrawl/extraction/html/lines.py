"""Splits rows at their <br> elements, so that a date or a signature can be labelled apart from the post."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from blogcrawl.extraction.html.table import TEXT_RUN, InlineSpan, IntArray, NodeTable
from blogcrawl.extraction.html.table_builder import INLINE_NAMES_LENGTH
from blogcrawl.extraction.html.tags import MEDIA_TAGS
from blogcrawl.extraction.html.whitespace import LINE_BREAK, normalize_whitespace

_EMPTY_CONTENT = {
    "texts": "",
    "segments": (),
    "segment_nodes": (),
    "inline_spans": (),
    "inline_names": "",
    "link_char_counts": 0,
    "link_counts": 0,
    "media_counts": 0,
}


def split_lines(table: NodeTable, rows: Iterable[int]) -> tuple[NodeTable, IntArray]:
    """Return a table with a TEXT_RUN row for each line of `rows`, and each new row's index in `table`.

    The lines of a block become its children, and those of a text run replace it. Preformatted rows and
    rows of one line are unchanged.
    """
    replacements: dict[int, list[dict[str, Any]]] = {}
    row_counts = np.ones(len(table), np.int64)
    for row in rows:
        if "\n" in table.texts[row] and not table.is_preformatted[row]:
            lines = list(_iter_lines(table, row))
            if len(lines) > 1:
                replacements[row] = lines if table.tags[row] == TEXT_RUN else [_EMPTY_CONTENT, *lines]
                row_counts[row] = len(replacements[row])
    source_rows = np.repeat(np.arange(len(table)), row_counts)
    if not replacements:
        return table, source_rows
    new_indexes = np.concatenate([[0], row_counts.cumsum()])
    columns = table.take_columns(source_rows)
    columns |= {name: new_indexes[columns[name]] for name in ("parents", "subtree_ends")}
    for row, new_rows in replacements.items():
        first_index = int(new_indexes[row])
        parent = columns["parents"][first_index] if table.tags[row] == TEXT_RUN else first_index
        for index, values in enumerate(new_rows, first_index):
            if values is not _EMPTY_CONTENT:
                values |= {"parents": parent, "subtree_ends": index + 1}
            for name, value in values.items():
                columns[name][index] = value
    return replace(table, **columns), source_rows


def _iter_lines(table: NodeTable, row: int) -> Iterator[dict[str, Any]]:
    """Yield the column values of each line of `row` that has text or media."""
    segments = table.segments[row]
    line_indexes = np.cumsum([0, *(segment == LINE_BREAK for segment in segments)]).tolist()
    starts = [0, *(index + 1 for index, segment in enumerate(segments) if segment == LINE_BREAK)]
    ends = [*(start - 1 for start in starts[1:]), len(segments)]
    spans_by_line: list[list[InlineSpan]] = [[] for _ in starts]
    for element, start, end in table.inline_spans[row]:
        for line in range(line_indexes[start], line_indexes[end] + 1):
            offset = starts[line]
            spans_by_line[line].append((element, max(start, offset) - offset, min(end, ends[line]) - offset))
    previous_line = None
    for line, (start, end, spans) in enumerate(zip(starts, ends, spans_by_line, strict=True)):
        line_segments = segments[start:end]
        newline_count = 0 if previous_line is None else min(line - previous_line, 2)
        # A preceding line keeps the indent that `normalize_whitespace` gives to a continuation line.
        prefix = "x" + LINE_BREAK if newline_count == 1 else ""
        text = normalize_whitespace(prefix + "".join(line_segments))[len(prefix) :]
        media_count = sum(element.tag in MEDIA_TAGS and i == j for element, i, j in spans)
        if not text and not media_count:
            continue
        previous_line = line
        links = [(i, j) for element, i, j in spans if element.tag == "a" and element.attr("href") is not None]
        inline_names = ""
        for element, _, _ in sorted(spans, key=lambda span: (span[1], -span[2])):
            if len(inline_names) < INLINE_NAMES_LENGTH:
                inline_names += f"{element.tag} {element.attr('class', '')} "
        yield {
            "tags": TEXT_RUN,
            "class_names": "",
            "hints": 0,
            "is_hidden": False,
            "texts": text,
            "segments": line_segments,
            "segment_nodes": table.segment_nodes[row][start:end],
            "inline_spans": spans,
            "inline_names": inline_names,
            "link_char_counts": sum(len(part.strip()) for i, j in links for part in line_segments[i:j]),
            "link_counts": len(links),
            "media_counts": media_count,
            "newline_counts": newline_count,
        }

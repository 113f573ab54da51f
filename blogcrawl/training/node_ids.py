"""Reads and writes the files that list an annotation's Title or Post nodes, and finds their rows.

An ID is a value of `Page.node_ids`. Parsers and node tables change between releases, so a written ID is
followed by the node's text, and that text decides where the two disagree.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from blogcrawl.extraction.corrections.keys import get_row_content
from blogcrawl.extraction.html.table import JUNK, IntArray
from blogcrawl.extraction.page import Page
from blogcrawl.training.files import TrainingError, read_text

VERSION = 2
_HEADER = "# blogcrawl node IDs, version "
_VERSION_LINE = re.compile(rf"{_HEADER}(\w*)")
_ID_WITH_TEXT = re.compile(r"\s*(\d{1,18})\s*=\s*(\S.*)")
_SEPARATORS = re.compile(r"""[\s,;|"'\[\]]+""")


class ListedNode(NamedTuple):
    """One ID of a file."""

    id: int
    label: int
    text: str  # Without whitespace. It is empty if the file has only the ID.
    location: str  # The file and the line.


def format_nodes(page: Page, rows: Iterable[int]) -> str:
    """Return the content of a file that lists `rows` of `page.table`."""
    ids, lines = get_row_ids(page), [f"{_HEADER}{VERSION}\n"]
    for row in rows:
        text = " ".join(get_row_content(page.table, row).split())
        lines.append(f"{ids[row]} = {text}\n" if text else f"{ids[row]}\n")
    return "".join(lines)


def read_nodes(path: Path, label: int) -> tuple[int, list[ListedNode]]:
    """Return the file's version and its nodes. Raise TrainingError if it is malformed."""
    version, nodes = 1, []
    for line_number, line in enumerate(read_text(path).splitlines(), 1):
        location = f"{path}, line {line_number}"
        if match := _ID_WITH_TEXT.fullmatch(line):
            version = VERSION
            nodes.append(ListedNode(int(match[1]), label, "".join(match[2].split()), location))
            continue
        if match := _VERSION_LINE.search(line):
            if match[1] not in ("1", "2"):
                raise TrainingError(f"{path} is in another version; this release reads 1 and {VERSION}.")
            version = int(match[1])
        for word in filter(None, _SEPARATORS.split(line.partition("#")[0])):
            if not re.fullmatch(r"\d{1,18}", word):
                raise TrainingError(f"{location}: {word[:40]!r} is not an ID; expected an integer from 0.")
            nodes.append(ListedNode(int(word), label, "", location))
    return version, nodes


def validate_ids(nodes: Iterable[ListedNode], id_count: int) -> None:
    """Raise TrainingError if a node has no text and its ID is not below `id_count`."""
    for node in nodes:
        if node.id >= id_count and not node.text:
            raise TrainingError(
                f"{node.location}: ID {node.id} is not in the page, whose last is {id_count - 1}."
            )


def get_row_ids(page: Page) -> list[int]:
    """Return the ID of the node that identifies each row of `page.table`."""
    return [page.node_ids[page.table.get_node(row)] for row in range(len(page.table))]


def label_listed_rows(page: Page, nodes: Sequence[ListedNode]) -> IntArray:
    """Return each row's label. If `nodes` has an ID twice, the later label is used.

    The bare ID of a block labels its text runs, but not the blocks within it.
    """
    row_ids, bare_ids = get_row_ids(page), {node.id: node.label for node in nodes if not node.text}
    block_labels = (bare_ids.get(page.node_ids[element], JUNK) for element in page.table.elements)
    labels = np.array(list(map(bare_ids.get, row_ids, block_labels)))
    nodes_with_text = sorted((node for node in nodes if node.text), key=lambda node: node.id)
    return np.where(labels == JUNK, _label_by_text(page, row_ids, nodes_with_text), labels)


def _label_by_text(page: Page, row_ids: Sequence[int], nodes: Sequence[ListedNode]) -> IntArray:
    """Label the occurrence of each node's text that is nearest to its ID. A row gets its majority label."""
    texts = ["".join(get_row_content(page.table, row).split()) for row in range(len(page.table))]
    page_text, starts = "".join(texts), np.cumsum([0, *map(len, texts)])
    rows_by_id, ordered_ids = {id_: row for row, id_ in enumerate(row_ids)}, np.maximum.accumulate(row_ids)
    char_labels = np.full(len(page_text), JUNK, np.int8)
    id_shift = previous_start = 0
    for node in nodes:
        exact_row = rows_by_id.get(node.id + id_shift)
        expected = int(starts[exact_row or np.searchsorted(ordered_ids, node.id + id_shift)])
        start = _find_nearest(page_text, node.text, expected, previous_start)
        if start is not None:
            char_labels[start : start + len(node.text)] = node.label
            id_shift = row_ids[int(np.searchsorted(starts, start, "right")) - 1] - node.id
            previous_start = start + 1
        elif exact_row is not None:  # This release writes the node's text differently.
            char_labels[expected : starts[exact_row + 1]] = node.label
    char_rows = np.repeat(np.arange(len(texts)), np.diff(starts))
    return np.bincount(3 * char_rows + char_labels, minlength=3 * len(texts)).reshape(-1, 3).argmax(axis=1)


def _find_nearest(text: str, part: str, index: int, min_index: int) -> int | None:
    """Return the start of the occurrence of `part` that is nearest to `index`, from `min_index` on."""
    if text.startswith(part, index):
        return index
    starts = text.find(part, max(index, min_index)), text.rfind(part, min_index, index + len(part))
    return min((start for start in starts if start >= 0), key=lambda start: abs(start - index), default=None)

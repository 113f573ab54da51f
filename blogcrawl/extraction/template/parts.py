"""Identifies the parts of a body by keys that are equal from page to page, and finds them again.

| key | part | where it is removed |
| --- | --- | --- |
| `div share` | a block with stable class names | anywhere in the body |
| `p>span posted:class` | a child of the container, by the class of its inline element | at the edges |
| `p>a:link`, `p>:date`, `p>*:posted` | a child of the container, by how its text starts | at the edges |
| `div>h3 ul:tags` | a child of the container, by the tags of its children | at the edges |
| `KEY ...`, `... KEY` | the part KEY and everything after it, or before it | |
"""

from collections.abc import Collection, Container, Iterator
from itertools import islice

import numpy as np

from blogcrawl.extraction.html.table import BoolArray, NodeTable
from blogcrawl.extraction.regions.body import Body
from blogcrawl.extraction.regions.text_patterns import NUMBER_PATTERN, is_date_line
from blogcrawl.extraction.template.paths import build_step
from blogcrawl.extraction.words import split_words

TITLE_KEY = "title"
_INTERNAL_RELATIONS = ("tag", "category tag", "prev", "next", "author")
_WRAPPER_TAGS = frozenset(["div", "section", "header", "footer", "aside", "center"])


def get_suffix_key(key: str) -> str:
    """Return the key of the part that runs from the part `key` to the end of the container."""
    return f"{key} ..."


def get_prefix_key(key: str) -> str:
    """Return the key of the part that runs from the start of the container through the part `key`."""
    return f"... {key}"


def iter_named_parts(body: Body, stable_names: Container[str]) -> Iterator[tuple[str, int]]:
    """Yield the key and the row of each block that has stable class names."""
    table = body.table
    for row in body.is_block.nonzero()[0].tolist():
        if table.class_names[row] and " " in (key := build_step(table, row, stable_names)):
            yield key, row


def get_child_keys(table: NodeTable, row: int, stable_names: Container[str]) -> list[str]:
    """Return the keys of a child of the container."""
    step = build_step(table, row, stable_names) if table.class_names[row] else table.tags[row]
    if step != table.tags[row]:
        return [step]
    first_row = next((index for index in range(row, table.subtree_ends[row]) if table.texts[index]), row)
    text, inline_names = table.texts[first_row], table.inline_names[first_row].split()
    first_word = NUMBER_PATTERN.sub("0", "".join(split_words(text[:30])[:1]))
    kind = "date" if is_date_line(text) else "link" if _is_internal_link(table, first_row) else first_word
    # Version 1 templates have only the first key.
    keys = [f"{step}>{''.join(inline_names[:1])}:{kind}", f"{step}>*:{first_word}"]
    if names := sorted(name for name in inline_names if name in stable_names):
        keys.append(f"{step}>{' '.join(names)}:class")
    if step in _WRAPPER_TAGS and first_row != row:
        child_tags = dict.fromkeys(table.tags[child] for child in islice(table.iter_children(row), 4))
        keys.append(f"{step}>{' '.join(child_tags)}:tags")
    return keys


def label_parts(
    body: Body,
    title_row: int | None,
    is_junk: BoolArray,
    junk_keys: Collection[str],
    stable_names: Container[str],
) -> None:
    """Set `is_junk` at the first row of each part that has one of `junk_keys`."""
    table = body.table
    for key, row in iter_named_parts(body, stable_names):
        is_junk[row] |= key in junk_keys
    if not any(">" in key or "..." in key for key in junk_keys):
        return
    for container in body.inner_containers:
        children = [row for row in table.iter_children(container) if body.subtree_lengths[row]]
        keys = {row: get_child_keys(table, row, stable_names) for row in children}
        start, end = _find_bounds(body, container, title_row, keys, junk_keys)
        is_junk[[row for row in table.iter_children(container) if not start <= row < end]] = True
        lengths = table.char_counts * (table.sum_paths(is_junk) == 0) * (np.arange(len(table)) != title_row)
        children = [row for row in children if lengths[row : table.subtree_ends[row]].any()]
        for edge in (children, children[::-1]):
            used_keys: set[str] = set()
            for row in edge:
                matches = {key for key in keys[row] if key in junk_keys}
                if not matches - used_keys:
                    break
                is_junk[row] = True
                used_keys |= matches


def _find_bounds(
    body: Body, container: int, title_row: int | None, keys: dict[int, list[str]], junk_keys: Collection[str]
) -> tuple[int, int]:
    """Return the range of rows between the container's junk prefix and its junk suffix."""
    ends = body.table.subtree_ends
    start, end = container, int(ends[container])
    if title_row and get_prefix_key(TITLE_KEY) in junk_keys:
        start = next((row for row in keys if row <= title_row < ends[row]), start)
    # A key that occurs twice may be the author's, so it marks no boundary.
    rows_by_key: dict[str, list[int]] = {}
    for row, row_keys in keys.items():
        for key in row_keys:
            rows_by_key.setdefault(key, []).append(row)
    for key, rows in rows_by_key.items():
        if len(rows) == 1 and get_prefix_key(key) in junk_keys:
            start = max(start, int(ends[rows[0]]))
        if len(rows) == 1 and get_suffix_key(key) in junk_keys:
            end = min(end, rows[0])
    return (start, end) if start <= end else (container, int(ends[container]))


def _is_internal_link(table: NodeTable, row: int) -> bool:
    """Return whether the row links within the site, as tags and adjacent posts do whatever their text."""
    return table.link_char_counts[row] > 0.6 * table.char_counts[row] and all(
        "//" not in (link.attr("href") or "") or link.attr("rel") in _INTERNAL_RELATIONS
        for link, _, _ in table.inline_spans[row]
    )

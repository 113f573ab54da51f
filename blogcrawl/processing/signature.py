"""A compact record of a page's text, from which a later visit detects what the blog has changed.

A signature holds the length and hash of each row of text, without whitespace, and marks the rows that were
extracted. A comparison searches for the old rows in the new page's text, so its result does not depend on
how either page was split into rows.
"""

import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from blogcrawl.extraction.post import Post
from blogcrawl.processing.dynamic_rows import find_dynamic_rows

VERSION = 2
MAX_ROW_BYTES = 2**24 - 1
MAX_SEARCH_BYTES = 200_000_000  # Rows times page size. Beyond it, a row that has no equal counts as changed.


class Signature(NamedTuple):
    """`search_keys` is empty in version 1, whose hashes include whitespace and follow lxml's rows."""

    version: int
    hashes: Sequence[int]  # Of each row of the page.
    search_keys: Sequence[int]  # Each row's length times 256, plus a check byte.
    selected_hashes: Sequence[int]  # The rows of the title and the body, in order.
    patterns: Sequence[int]  # Of each selected row: see dynamic_rows.py. 0 if the row is not dynamic.

    def to_bytes(self) -> bytes:
        """Return the stored form: little-endian 32-bit integers."""
        values = [
            self.version,
            len(self.hashes),
            *self.hashes,
            *self.search_keys,
            *self.selected_hashes,
            *self.patterns,
        ]
        return struct.pack(f"<{len(values)}I", *values)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read the result of `to_bytes`, or a migrated signature of version 1."""
        version, row_count, *values = struct.unpack(f"<{len(data) // 4}I", data)
        hashes, values = values[:row_count], values[row_count:]
        if version == 1:
            return cls(version, hashes, (), values, ())
        middle = (len(values) + row_count) // 2
        return cls(version, hashes, values[:row_count], values[row_count:middle], values[middle:])


@dataclass(frozen=True, slots=True)
class PageContent:
    """The text of a page that has just been extracted. Only its signature is stored."""

    rows: list[str]
    selected_rows: list[int]  # Indexes into `rows`: the title, then the body.
    signature: Signature
    has_media: bool

    @property
    def longest_row_hash(self) -> int | None:
        """The hash of the longest row of the body, which is likely to survive a small edit."""
        row = max(self.selected_rows[1:], key=self.signature.search_keys.__getitem__, default=None)
        return None if row is None else self.signature.hashes[row]


class Difference(NamedTuple):
    """The patterns of the selected rows that the blog has removed and added."""

    removed: list[int]
    added: list[int]
    is_reordered: bool


def compute_content(post: Post, *, is_page_shared: bool = False) -> PageContent:
    """Return the content of the page of `post`. If other posts share the page, that is only its own rows."""
    page, table = post.page, post.page.table
    texts = [*table.texts, page.structured_data.title or post.title]
    body_rows = [row for row in post.body_rows.tolist() if texts[row]]
    title_row = len(texts) - 1 if post.title_row is None else post.title_row
    if is_page_shared:
        texts[-1] = post.title
    page_rows = (
        [title_row, *body_rows]
        if is_page_shared
        else [r for r, text in enumerate(texts) if text or r == title_row]
    )
    indexes = {row: index for index, row in enumerate(dict.fromkeys(page_rows))}
    rows = [texts[row] for row in indexes]
    selected_rows = [indexes[row] for row in (title_row, *body_rows)]
    patterns = find_dynamic_rows(post, body_rows)
    encoded_rows = list(map(encode_row, rows))
    hashes = list(map(crc32, encoded_rows))
    signature = Signature(
        VERSION,
        hashes,
        [min(len(row), MAX_ROW_BYTES) << 8 | (row[0] + row[-1]) & 255 if row else 0 for row in encoded_rows],
        [hashes[row] for row in selected_rows],
        [0, *(patterns.get(row, 0) for row in body_rows)],
    )
    return PageContent(rows, selected_rows, signature, bool(table.media_counts[post.body_rows].any()))


def join_contents(contents: Sequence[PageContent]) -> PageContent:
    """Return the content of a post that has several pages. It keeps only the first page's title."""
    joined, *others = contents
    for other in others:
        first, second = joined.signature, other.signature
        signature = Signature(
            VERSION,
            [*first.hashes, *second.hashes],
            [*first.search_keys, *second.search_keys],
            [*first.selected_hashes, *second.selected_hashes[1:]],
            [*first.patterns, *second.patterns[1:]],
        )
        selected_rows = joined.selected_rows + [len(joined.rows) + row for row in other.selected_rows[1:]]
        joined = PageContent(
            joined.rows + other.rows, selected_rows, signature, joined.has_media or other.has_media
        )
    return joined


def encode_row(text: str) -> bytes:
    """Return the bytes of a row that are hashed."""
    return "".join(text.split()).encode(errors="replace")


def compare_content(old: Signature, content: PageContent) -> Difference:
    """Find the extracted text that has left the page, and the extracted text that is new to it."""
    new = content.signature
    old_counts, new_counts = Counter(old.hashes), Counter(new.hashes)
    rows = list(map(encode_row, content.rows))
    offsets = [0, *accumulate(map(len, rows))]
    text = b"".join(rows)
    is_new_byte = np.repeat([row_hash not in old_counts for row_hash in new.hashes], list(map(len, rows)))
    is_unexplained_byte, found_hashes = is_new_byte.copy(), set(new_counts)
    old_rows = zip(old.hashes, old.search_keys, strict=True)
    missing_rows = {(h, search_key) for h, search_key in old_rows if new_counts[h] < old_counts[h]}
    if len(missing_rows) * len(text) <= MAX_SEARCH_BYTES:
        for row_hash, search_key in missing_rows:
            for span in _search_row(text, row_hash, search_key):
                if is_new_byte[span].any():
                    is_unexplained_byte[span] = False
                    found_hashes.add(row_hash)
                    new_counts[row_hash] += 1
    old_selected, new_selected = Counter(old.selected_hashes), Counter(new.selected_hashes)
    removed = [
        pattern
        for h, pattern in zip(old.selected_hashes, old.patterns, strict=True)
        if h not in found_hashes or (new_counts[h] < old_counts[h] and 0 < new_selected[h] < old_selected[h])
    ]
    added = [
        pattern
        for row, h, pattern in zip(content.selected_rows, new.selected_hashes, new.patterns, strict=True)
        if is_unexplained_byte[offsets[row] : offsets[row + 1]].any()
        or (new_counts[h] > old_counts[h] and new_selected[h] > old_selected[h] > 0)
    ]
    return Difference(
        removed,
        added,
        old_selected == new_selected and list(old.selected_hashes) != list(new.selected_hashes),
    )


def shares_most_text(old: Signature, content: PageContent) -> bool:
    """Return whether most of the shorter of two bodies is also in the other."""
    body_rows, old_hashes = content.selected_rows[1:], set(old.selected_hashes)
    if old.version == 1:
        hashes = [crc32(content.rows[row].encode(errors="replace")) for row in body_rows]
    else:
        hashes = list(content.signature.selected_hashes[1:])
    old_row_count = len(old.selected_hashes) - (2 if old.version == 1 else 1)
    if not body_rows or old_row_count <= 0:
        return not body_rows and old_row_count <= 0
    lengths = [len(content.rows[row]) for row in body_rows]
    shared = [length for length, row_hash in zip(lengths, hashes, strict=True) if row_hash in old_hashes]
    return 2 * len(shared) > min(len(body_rows), old_row_count) or 2 * sum(shared) > sum(lengths)


def _search_row(text: bytes, row_hash: int, search_key: int) -> Iterator[slice]:
    length, check_byte = divmod(search_key, 256)
    if 0 < length <= len(text):
        values = np.frombuffer(text, np.uint8)
        for start in np.flatnonzero(
            values[: len(text) - length + 1] + values[length - 1 :] == check_byte
        ).tolist():
            if crc32(text[start : start + length]) == row_hash:
                yield slice(start, start + length)

"""The layout of a page: the set of tags, class names and metadata names in its structure, as a bit set."""

import re
from functools import lru_cache, reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from blogcrawl.extraction.html.table import IntArray
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.page_type.links import hash_string

type Layout = NDArray[np.uint64]

LAYOUT_WORD_COUNT = 16
_BIT_COUNT = 64 * LAYOUT_WORD_COUNT
_MAX_CLASS_COUNT = 12  # Per element.
_DIGITS = re.compile(r"\d+")
_TAXONOMY_CLASS = re.compile(r"(?:tag|category|author|series)-(?!template)")  # These vary between posts.


def compute_layout(page: Page, body_rows: IntArray) -> Layout:
    """Return the bit set, shaped (LAYOUT_WORD_COUNT,), of `page` without the markup inside its body."""
    table, metadata = page.table, page.structured_data
    start, end = (int(body_rows[0]), int(body_rows[-1]) + 1) if len(body_rows) else (0, 0)
    names = {f"og:{metadata.meta.get('og:type', '')[:20]}", *metadata.meta, *metadata.types}
    for column in (table.tags, table.class_names, table.inline_names):
        names.update(column[:start], column[end:])
    bits = reduce(or_, map(_compute_bits, names))
    return np.frombuffer(bits.to_bytes(_BIT_COUNT // 8, "little"), "<u8")


def compute_layout_distances(layouts: Layout, layout: Layout) -> NDArray[np.float64]:
    """Return the number of bits in which each of `layouts` differs from `layout`, relative to its size."""
    return np.bitwise_count(layouts ^ layout).sum(axis=1) / (int(np.bitwise_count(layout).sum()) + 8)


@lru_cache(maxsize=8192)
def _compute_bits(class_names: str) -> int:
    names = [name for name in _DIGITS.sub("", class_names).split() if not _TAXONOMY_CLASS.match(name)]
    return sum({1 << hash_string(name) % _BIT_COUNT for name in names[:_MAX_CLASS_COUNT]})

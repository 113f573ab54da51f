"""Hashes the byte n-grams of each row's markup and text, for the stacked classifier's linear stage.

N-grams need no tokeniser for each script and no vocabulary, and a few NumPy calls hash a whole page.
Stored models depend on every constant in this module.
"""

from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blogcrawl.extraction.html.table import FloatArray, IntArray, NodeTable

_HASH_BITS = 15
BUCKET_COUNT = 1 << _HASH_BITS
_MULTIPLIER = 0x9E3779B1  # Fibonacci hashing.
_SEPARATOR = " \0 "  # The parser emits no NUL. No n-gram of four bytes reaches across it.
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)


class Ngrams(NamedTuple):
    """The n-grams of several strings. Those of string `i` are `buckets[offsets[i] : offsets[i + 1]]`."""

    buckets: NDArray[np.uint32]
    offsets: IntArray

    def score(self, weights: FloatArray) -> FloatArray:
        """Return scores shaped (heads, strings), given `weights` shaped (BUCKET_COUNT, heads).

        A score is the sum of the string's weights, divided by the square root of their number.
        """
        starts = self.offsets[:-1]
        return np.add.reduceat(weights.take(self.buckets, 0), starts).T / np.sqrt(self.offsets[1:] - starts)


def group_markup(table: NodeTable) -> tuple[list[str], IntArray]:
    """Return each distinct markup (tag, class names and inline names), and each row's index in that list."""
    keys = list(zip(table.tags, table.class_names, table.inline_names, strict=True))
    indexes = dict(zip(dict.fromkeys(keys), count(), strict=False))
    strings = [f"<{tag} {names[:48]} {inline_names[:20]}" for tag, names, inline_names in indexes]
    return strings, np.fromiter(map(indexes.__getitem__, keys), np.int64, len(keys))


def abbreviate_texts(table: NodeTable) -> list[str]:
    """Return the start and the end of the text of each of `table.text_rows`."""
    return [text if len(text) <= 24 else text[:20] + text[-4:] for text in table.texts if text]


def hash_markup(strings: Iterable[str]) -> Ngrams:
    """Return the 4-grams of results of `group_markup`."""
    return _hash_ngrams(_join_strings(strings).lower(), 4)


def hash_texts(strings: Iterable[str]) -> Ngrams:
    """Return the 3-grams of results of `abbreviate_texts`, with every digit replaced by 0."""
    return _hash_ngrams(_join_strings(strings).translate(_DIGITS_TO_ZERO), 3)


def _join_strings(strings: Iterable[str]) -> bytes:
    return _SEPARATOR.join(["", *strings, ""]).encode(errors="replace")


def _hash_ngrams(data: bytes, size: int) -> Ngrams:
    offsets = (np.frombuffer(data, np.uint8, offset=1) == 0).nonzero()[0]
    # Overlapping 32-bit integers, one at each byte. The shift of the multiplier discards the extra bytes.
    windows: NDArray[np.uint32] = np.ndarray(offsets[-1], "<u4", data, strides=(1,))
    multiplier = np.uint32((_MULTIPLIER << 32 - 8 * size) & 0xFFFFFFFF)
    return Ngrams(windows * multiplier >> 32 - _HASH_BITS, offsets)

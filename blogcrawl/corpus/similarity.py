"""Converts texts of any script to shingles, and decides whether two posts are copies."""

import unicodedata
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from blogcrawl.corpus.records import Record

SHINGLE_LENGTH = 8  # Characters, at one byte each, so that a shingle is one 64-bit integer.

# docs/deduplication.md gives the measurements behind these thresholds. Lengths are in shingles.
MIN_CONTAINMENT = 0.8
VERBATIM_CONTAINMENT = 0.99
MIN_JACCARD = 0.65
MIN_JACCARD_WITHIN_BLOG = 0.85
MIN_DISTINCTIVE_LENGTH = 50
MAX_BOILERPLATE_LENGTH = 300


@cache
def _build_character_table() -> NDArray[np.uint8]:
    """Map each UTF-16 code unit to a byte: 0 for spaces and punctuation, else a hash of its folded form."""
    table = np.zeros(0x10000, np.uint8)
    for code_unit in range(0x10000):
        category = unicodedata.category(chr(code_unit))
        if category[0] not in "PZ" and category not in ("Cc", "Cf"):
            table[code_unit] = 1 + ord(unicodedata.normalize("NFKC", chr(code_unit)).casefold()[0]) % 255
    return table


def fold_text(text: str) -> bytes:
    """Return one byte for each character, ignoring case, width, spaces and punctuation."""
    encoded = unicodedata.normalize("NFC", text).encode("utf-16-le", "surrogatepass")
    return _build_character_table().take(np.frombuffer(encoded, "<u2")).tobytes().translate(None, b"\0")


def compute_shingles(folded_text: bytes) -> NDArray[np.uint64]:
    """Return every run of SHINGLE_LENGTH bytes, with repeats. A shorter text is padded to one shingle."""
    padded = folded_text.ljust(SHINGLE_LENGTH, b"\0")
    return np.ndarray(len(padded) - SHINGLE_LENGTH + 1, np.uint64, padded, strides=(1,))


class PostFeatures(NamedTuple):
    """The properties of a post that `compare_posts` uses."""

    shingles: NDArray[np.uint64]  # Sorted and distinct.
    title: bytes
    blog: str | None
    published: str | None

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Return the form of `record` that is compared, with its shingles sorted and distinct."""
        shingles = np.sort(compute_shingles(fold_text(record["text"])))
        is_first = np.concatenate(([True], shingles[1:] != shingles[:-1]))
        return cls(shingles[is_first], fold_text(record["title"]), record["blog"], record["published"])


def compare_posts(first: PostFeatures, second: PostFeatures) -> float | None:
    """Return the Jaccard similarity of the texts if the posts are copies, and None otherwise."""
    min_length, max_length = sorted((len(first.shingles), len(second.shingles)))
    merged = np.sort(np.concatenate((first.shingles, second.shingles)), kind="stable")
    shared_count = int(np.count_nonzero(merged[1:] == merged[:-1]))
    jaccard = shared_count / (len(merged) - shared_count)
    containment = shared_count / min_length
    is_same_blog = first.blog == second.blog
    is_distinctive = min_length >= MIN_DISTINCTIVE_LENGTH
    # A blog repeats short passages, such as a podcast's links, as the whole text of distinct posts.
    may_be_boilerplate = is_same_blog and min_length < MAX_BOILERPLATE_LENGTH
    has_same_date = first.published == second.published

    if first.title and first.title == second.title:
        is_copy = containment >= MIN_CONTAINMENT and max_length <= 2 * min_length + MAX_BOILERPLATE_LENGTH
        if may_be_boilerplate:
            is_copy = is_copy and has_same_date and (is_distinctive or jaccard >= MIN_JACCARD)
    else:
        differs_by_footer = containment >= VERBATIM_CONTAINMENT and max_length <= min_length + min(
            min_length, MAX_BOILERPLATE_LENGTH
        )
        is_similar = jaccard >= (MIN_JACCARD_WITHIN_BLOG if is_same_blog else MIN_JACCARD)
        is_copy = is_distinctive and not may_be_boilerplate and (is_similar or differs_by_footer)
    return jaccard if is_copy else None

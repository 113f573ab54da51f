"""Labels a page's rows by finding its known title and text among them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from blogcrawl.extraction.fields.title import normalize_letters
from blogcrawl.extraction.html.table import JUNK, POST, TITLE, BoolArray, IntArray, NodeTable
from blogcrawl.extraction.html.tags import HEADING_TAGS
from blogcrawl.extraction.regions.container import JUNK_COST, find_best_container
from blogcrawl.extraction.words import split_words

UNKNOWN = -1
MIN_MATCH_LENGTH = 4  # In consecutive words.
_MAX_OFFSET_COUNT = 8  # For an n-gram that the text repeats. It keeps the alignment linear.


def align_text(table: NodeTable, title: str | None, text: str) -> tuple[IntArray, float]:
    """Return each row's label, and the share of `text` that was found in the page."""
    row_words = [split_words(row_text) for row_text in table.texts]
    sizes = np.array([len(words) for words in row_words])
    expected = split_words(text)
    matched = _match_words([word for words in row_words for word in words], expected)
    match_counts = np.bincount(np.repeat(np.arange(len(table)), sizes), matched, len(table))
    labels = np.where(match_counts > sizes / 2, POST, JUNK)
    labels[sizes == 0] = UNKNOWN
    _label_title(table, labels, title)
    return labels, matched.sum() / len(expected) if expected else 1.0


def align_snippets(table: NodeTable, title: str | None, post: Sequence[str], junk: Sequence[str]) -> IntArray:
    """Return each row's label, which is UNKNOWN unless the `post` and `junk` snippets imply one."""
    labels = np.full(len(table), UNKNOWN)
    texts = [" ".join(text.split()) for text in table.texts]
    for label, snippets in ((JUNK, junk), (POST, post)):
        for snippet in (" ".join(snippet.split()) for snippet in snippets):
            rows = [row for row, text in enumerate(texts) if snippet and snippet in text]
            if label == JUNK or len(rows) == 1:
                labels[rows] = label
    if (labels == POST).any():
        _propagate_labels(table, labels)
    _label_title(table, labels, title)
    return labels


def find_labelled_container(table: NodeTable, labels: IntArray) -> int:
    """Return the row that best separates the post from the junk. An UNKNOWN row counts as neither."""
    return find_best_container(table, np.where(labels == UNKNOWN, JUNK_COST, labels == POST))


def ignore_captions(table: NodeTable, labels: IntArray) -> IntArray:
    """Return `labels` with each caption in the post's container UNKNOWN instead of JUNK.

    Many corpora leave captions out, but they are part of a blog post.
    """
    is_caption = table.mask_tags(frozenset(["figure"])) | ["caption" in names for names in table.class_names]
    in_post = table.mask_subtrees(find_best_container(table, labels == POST))
    return np.where(in_post & (table.sum_paths(is_caption & in_post) > 0) & (labels == JUNK), UNKNOWN, labels)


def _propagate_labels(table: NodeTable, labels: IntArray) -> None:
    """Label the paragraphs between the post's snippets POST, and the rows beyond the junk snippets JUNK."""
    post, junk = np.flatnonzero(labels == POST), np.flatnonzero(labels == JUNK)
    rows, unknown = np.arange(len(table)), labels == UNKNOWN
    between = (rows > post[0]) & (rows < post[-1]) & np.isin(table.parents, table.parents[post])
    labels[between & unknown] = POST
    container = next(
        row for row in table.iter_path(table.parents[post[0]]) if table.subtree_ends[row] > post[-1]
    )
    first = junk[junk < container].max(initial=0)
    last = junk[junk >= table.subtree_ends[container]].min(initial=len(table))
    labels[((rows < first) | (rows > last)) & unknown & ((table.char_counts < 80) | (rows > last))] = JUNK


def _match_words(page: list[str], expected: list[str]) -> BoolArray:
    """Match the longest runs first and each expected word once, so that a table of contents is unmatched."""
    size = min(MIN_MATCH_LENGTH, len(expected)) or MIN_MATCH_LENGTH
    offsets = defaultdict(list)
    for offset in range(len(expected) - size + 1):
        offsets[tuple(expected[offset : offset + size])].append(offset)
    matches = []
    match_ends: dict[int, int] = {}  # By offset between page and text: where the last match there ended.
    for start in range(len(page) - size + 1):
        for offset in offsets.get(tuple(page[start : start + size]), ())[:_MAX_OFFSET_COUNT]:
            if match_ends.get(start - offset, 0) <= start:
                length, max_length = size, min(len(page) - start, len(expected) - offset)
                while length < max_length and page[start + length] == expected[offset + length]:
                    length += 1
                match_ends[start - offset] = start + length
                matches.append((-length, start, offset))
    matched, used = np.zeros(len(page), np.bool_), np.zeros(len(expected), np.bool_)
    for negative_length, start, offset in sorted(matches):
        in_page, in_text = slice(start, start - negative_length), slice(offset, offset - negative_length)
        is_new = ~used[in_text] & ~matched[in_page]
        matched[in_page] |= is_new
        used[in_text] |= is_new
    return matched


def _label_title(table: NodeTable, labels: IntArray, title: str | None) -> None:
    """Among the rows whose text is the title, label the heading that is nearest to the post's start."""
    expected = normalize_letters(title or "")
    rows = [
        row
        for row, text in enumerate(table.texts)
        if len(text) < 400 and text and normalize_letters(text) == expected
    ]
    if expected and rows:
        start = int(np.argmax(labels == POST))
        heading = table.sum_paths(table.mask_tags(HEADING_TAGS)) > 0
        labels[min(rows, key=lambda row: (not heading[row], table.tags[row] != "h1", abs(row - start)))] = (
            TITLE
        )
    elif title != "":
        # The heading may be worded differently from the title given.
        labels[table.mask_tags(frozenset(["h1"])) & (labels == JUNK)] = UNKNOWN

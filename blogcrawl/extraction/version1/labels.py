"""Migration of version 1 annotations, whose IDs are positions among the elements of lxml's tree."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher

import numpy as np
from lxml import etree
from lxml.etree import _Element

from blogcrawl.extraction.html.table import JUNK, POST, TITLE, IntArray, NodeTable
from blogcrawl.extraction.version1.rows import Row, build_rows, parse_html
from blogcrawl.extraction.words import split_words


def count_elements(html: str | bytes) -> int:
    """Return the number of valid version 1 IDs of the page."""
    return sum(1 for _ in parse_html(html).iter(etree.Element))


def migrate_labels(html: str | bytes, ids: Mapping[int, Iterable[int]], table: NodeTable) -> IntArray:
    """Return a label for each row of `table`, so that the same text is labelled as in version 1.

    `table` must be built from `html`. `ids` maps POST and TITLE to IDs below `count_elements(html)`.
    """
    root = parse_html(html)
    elements, old_rows = list(root.iter(etree.Element)), build_rows(root)
    listed = {elements[index]: label for label in (POST, TITLE) for index in ids[label]}
    old_labels = _label_rows(root, old_rows, listed)
    rows = np.flatnonzero(table.has_content)
    old_keys = [_build_key(row.text, (span[0].get("src") for span in row.inline_spans)) for row in old_rows]
    keys = [
        _build_key(table.texts[row], (span[0].attr("src") for span in table.inline_spans[row]))
        for row in rows.tolist()
    ]
    labels = np.full(len(table), JUNK)
    labels[rows] = _transfer_labels(old_keys, old_labels, keys)
    if POST in listed.values() and POST not in labels:
        labels[0] = POST  # Only containers are listed, which differs from a page that is marked as no post.
    return labels


def _label_rows(root: _Element, rows: list[Row], listed: Mapping[_Element, int]) -> list[int]:
    """Apply version 1's rule: an element labels its text, except that of the blocks within it."""
    blocks = {root, *(row.element for row in rows)}
    in_one_row = blocks.union(span[0] for row in rows for span in row.inline_spans)
    # An inline element that contains blocks has no span, so its text is identified by value.
    wrapped_texts = {
        (next(ancestor for ancestor in element.iterancestors() if ancestor in blocks), text): label
        for element, label in listed.items()
        if element not in in_one_row
        for text in (element.text, *(child.tail for child in element))
    }
    labels = []
    for row in rows:
        block_label = listed.get(row.element, JUNK)
        segment_labels = [wrapped_texts.get((row.element, text), block_label) for text in row.segments]
        for label in (POST, TITLE) if block_label != TITLE else ():
            for element, start, end in row.inline_spans:
                if listed.get(element) == label:
                    segment_labels[start:end] = [label] * (end - start)
        votes = Counter({block_label: 0})
        for label, text in zip(segment_labels, row.segments, strict=True):
            votes[label] += len(text.strip())
        labels.append(votes.most_common(1)[0][0])
    return labels


def _build_key(text: str, media_urls: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(split_words(text) or text.split() or filter(None, media_urls)) or ("",)


def _transfer_labels(
    old_keys: Sequence[tuple[str, ...]], old_labels: Sequence[int], keys: Sequence[tuple[str, ...]]
) -> list[int]:
    """Align whole rows first, and then the words of the rows that the two parsers divide differently."""
    if old_keys == keys:  # This is the usual case, and alignment is quadratic in the number of equal rows.
        return list(old_labels)
    labels: dict[int, int] = {}
    unmatched_old = dict.fromkeys(range(len(old_keys)))
    for old_start, start, size in SequenceMatcher(None, old_keys, keys, False).get_matching_blocks():
        for offset in range(size):
            labels[start + offset] = old_labels[old_start + offset]
            del unmatched_old[old_start + offset]
    # A browser moves misplaced content out of a table, which changes the order of rows.
    moved = {old_keys[index]: old_labels[index] for index in unmatched_old}
    labels |= {index: moved[key] for index, key in enumerate(keys) if index not in labels and key in moved}
    old_words = [(word, old_labels[index]) for index in unmatched_old for word in old_keys[index]]
    words = [(word, index) for index, key in enumerate(keys) if index not in labels for word in key]
    votes = {index: Counter({JUNK: len(keys[index])}) for _, index in words}
    matcher = SequenceMatcher(None, [word for word, _ in old_words], [word for word, _ in words])
    for old_start, start, size in matcher.get_matching_blocks():
        for offset in range(size):
            row_votes = votes[words[start + offset][1]]
            row_votes[JUNK] -= 1
            row_votes[old_words[old_start + offset][1]] += 1
    labels |= {index: row_votes.most_common(1)[0][0] for index, row_votes in votes.items()}
    return [labels[index] for index in range(len(keys))]

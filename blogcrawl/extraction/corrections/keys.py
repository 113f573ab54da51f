"""Describes a row by keys that are equal for the same part of a blog's layout on other pages."""

import re
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from blogcrawl.extraction.html.table import NodeTable
from blogcrawl.extraction.regions.text_patterns import NUMBER_PATTERN, is_date_line
from blogcrawl.extraction.template.paths import get_layout_names
from blogcrawl.extraction.words import split_words

SERIAL_NUMBER = re.compile(r"\d{2,}")  # As in "post-1234", which is different on each page.
_LAYOUT_TAGS = frozenset(["header", "footer", "nav", "aside", "form", "address", "button", "dialog"])
_MAX_LABEL_LENGTH = 100
_SENTENCE_ENDS = (".", "!", "?", "。")


class RowKeys(NamedTuple):
    """The keys of one content row. Text is hashed, so that a model or a state quotes no post."""

    row: int
    names: tuple[str, ...]  # The named elements from the container down to the row's first inline element.
    tag_path: str  # All the elements on that path, and whether the text is a link.
    text: str  # Equal for texts that differ only in their numbers.
    phrase: str  # The first three words.
    word: str  # The first word, or "date" for a line with a date.
    is_label: bool  # The text is short and is not a sentence, like a byline.

    @property
    def is_plain(self) -> bool:
        """Whether the row is a paragraph whose markup does not distinguish it from any other."""
        return self.tag_path in ("p", "#text", "div", "p #text", "div #text")


def compute_row_keys(table: NodeTable, containers: Sequence[int]) -> list[RowKeys]:
    """Return the keys of the content rows in `containers`, in document order."""
    parents = table.parents.tolist()
    paths: dict[int, tuple[tuple[str, ...], str]] = dict.fromkeys(containers, ((), ""))
    keys = []
    for row in np.flatnonzero(table.mask_subtrees(*containers)).tolist():
        if row not in paths:
            names, tag_path = paths[parents[row]]
            step = build_named_step(table.tags[row], table.class_names[row])
            is_named = "." in step or step in _LAYOUT_TAGS
            paths[row] = (*names, step) if is_named else names, f"{tag_path} {step}".strip()[-200:]
        if table.has_content[row]:
            keys.append(_describe_row(table, row, *paths[row]))
    return keys


@lru_cache(maxsize=8192)
def build_named_step(tag: str, class_names: str) -> str:
    """Return `tag.name.name`, with the names that describe the layout."""
    return ".".join([tag, *sorted({SERIAL_NUMBER.sub("0", name) for name in get_layout_names(class_names)})])


def get_row_content(table: NodeTable, row: int) -> str:
    """Return the text of `row`, or else the URLs of its media."""
    return table.texts[row] or " ".join(span[0].attr("src") or "" for span in table.inline_spans[row])


def compute_text_key(table: NodeTable, row: int) -> str:
    """Return the value of `RowKeys.text`."""
    content = get_row_content(table, row)
    return hash_text(f"{table.tags[row]} {NUMBER_PATTERN.sub('0', content) if table.texts[row] else content}")


def hash_text(text: str) -> str:
    """Return 12 hexadecimal digits."""
    return blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()


def _describe_row(table: NodeTable, row: int, names: tuple[str, ...], tag_path: str) -> RowKeys:
    text, tag = table.texts[row], table.tags[row]
    # Spans are in the order of their end tags, so the last one that starts the row is the outermost.
    leading = [(element, end) for element, start, end in table.inline_spans[row] if start == 0 < end]
    if leading:
        element, end = leading[-1]
        if "." in (step := build_named_step(element.tag, element.attr("class") or "")):
            names, tag_path = (*names, f"{tag}>{step}"), f"{tag_path}>{step}"
        elif not "".join(table.segments[row][end:]).strip():
            tag_path = f"{tag_path}>{step}"
    if not text or table.link_char_counts[row] > 0.6 * len(text):
        tag_path += ":link" if text else ":media"
    words = split_words(NUMBER_PATTERN.sub("0", text[:80]))
    phrase, word = (hash_text(" ".join([tag, *words[:count]])) for count in (3, 1))
    is_label = 0 < len(text) < _MAX_LABEL_LENGTH and not text.endswith(_SENTENCE_ENDS)
    text_key = compute_text_key(table, row)
    if not words:
        phrase = word = text_key
    return RowKeys(row, names, tag_path, text_key, phrase, "date" if is_date_line(text) else word, is_label)

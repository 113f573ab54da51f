"""Tokenises the class names and the text of a whole table, for `Version1Stacked`."""

import re
from collections.abc import Mapping
from itertools import repeat
from typing import NamedTuple

import numpy as np

from blogcrawl.extraction.html.markup import DESCRIPTOR_CLASS
from blogcrawl.extraction.html.table import FloatArray, IntArray, NodeTable
from blogcrawl.extraction.words import UNSPACED

END = "\0"
# Only this many characters of each string are tokenised.
_CLASS_NAMES_LENGTH, _INLINE_NAMES_LENGTH, _TEXT_LENGTH = 72, 32, 28
_DESCRIPTOR = re.compile(f" {DESCRIPTOR_CLASS.pattern}")
_CAMEL_CASE = re.compile(r"[A-Z](?<=[a-z][A-Z])")
_UNSPACED = re.compile(f"([{UNSPACED}])")


def _build_translation(kept_symbols: str) -> bytes:
    """Return a table that maps each ASCII byte but letters and `kept_symbols` to a space."""
    return bytes(
        code if code > 127 or chr(code).isalpha() or chr(code) in kept_symbols else 32 for code in range(256)
    )


_NAME_TRANSLATION = _build_translation(END + "<")
_TEXT_TRANSLATION = _build_translation(END + "0:©@|").replace(b"0" + b" " * 9, b"0" * 10)


class Tokens(NamedTuple):
    """Rows with the same input form a group, which is tokenised once."""

    words: list[str]  # The tokens of each group, followed by END.
    row_groups: IntArray

    def encode(self, index: Mapping[str, int]) -> tuple[IntArray, IntArray, FloatArray]:
        """Return the groups, token IDs and values of a sparse matrix whose rows have unit length.

        `index` must map END to 0. Tokens that it lacks are ignored.
        """
        token_ids = np.fromiter(map(index.get, self.words, repeat(-1)), np.int64, len(self.words))
        is_known = token_ids > 0
        groups = (token_ids == 0).cumsum()[is_known]
        return groups, token_ids[is_known], np.bincount(groups)[groups] ** -0.5


def tokenize_names(table: NodeTable) -> Tokens:
    """Return each row's tag, and the words of its class names and inline names."""
    groups: dict[tuple[str, str, str], int] = {}
    keys = zip(table.tags, table.class_names, table.inline_names, strict=True)
    row_groups = np.array([groups.setdefault(key, len(groups)) for key in keys])
    joined = "".join(
        [
            f"<{tag} {class_names[:_CLASS_NAMES_LENGTH]} {inline_names[:_INLINE_NAMES_LENGTH]} {END} "
            for tag, class_names, inline_names in groups
        ]
    )
    joined = _CAMEL_CASE.sub(r" \g<0>", _DESCRIPTOR.sub("", joined)).replace("<h1", "<title")
    return Tokens(joined.encode().lower().translate(_NAME_TRANSLATION).decode().split(), row_groups)


def tokenize_texts(table: NodeTable) -> Tokens:
    """Return the first words of each row, with every digit replaced by 0."""
    joined = f" {END} ".join(["", *[text[:_TEXT_LENGTH] for text in table.texts if text], ""]).lower()
    if not joined.isascii():
        joined = " ".join(_UNSPACED.split(joined))
    has_text = table.char_counts > 0
    return Tokens(joined.encode().translate(_TEXT_TRANSLATION).decode().split(), has_text.cumsum() * has_text)

"""Splits text of any script into words."""

import re

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")


def split_words(text: str) -> list[str]:
    """Return the case-folded words of `text`, without punctuation."""
    return _WORD.findall(text.casefold())

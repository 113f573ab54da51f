"""Learns which of the <br>-separated lines at the edges of a blog's posts are dates, titles or signatures."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from blogcrawl.extraction.fields.title import normalize_letters
from blogcrawl.extraction.regions.edge_lines import get_edge_lines, remove_edge_lines
from blogcrawl.extraction.regions.region import PostRegion
from blogcrawl.extraction.regions.text_patterns import NUMBER_PATTERN, is_date_line

_MIN_PAGE_SHARE = 0.75
_MAX_SIGNATURE_LENGTH = 80
_MAX_DATE_WORD_COUNT = 6
_SIGNATURE = re.compile(r"(?:[-–—~]{1,2} ?|(?:posted |written )?by |投稿者)\S", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d]+")
_EDGES = ("first", "last")


def learn_junk_lines(regions: Sequence[PostRegion]) -> frozenset[str]:
    """Return the keys of the lines that most of `regions` start or end with."""
    counts = Counter(key for region in regions for keys in _get_line_keys(region) for key in set(keys) if key)
    return frozenset(key for key, count in counts.items() if count >= max(3, _MIN_PAGE_SHARE * len(regions)))


def remove_junk_lines(region: PostRegion, junk_keys: Collection[str]) -> PostRegion:
    """Return `region` without the leading and trailing lines that have one of `junk_keys`."""
    first_count, last_count = (_count_junk_lines(keys, junk_keys) for keys in _get_line_keys(region))
    return remove_edge_lines(region, first_count, last_count)


def _count_junk_lines(keys: list[str], junk_keys: Collection[str]) -> int:
    """Return the number of leading `keys` that are junk. A repeated key is the author's the second time."""
    return next(
        (index for index, key in enumerate(keys) if key not in junk_keys or key in keys[:index]), len(keys)
    )


def _get_line_keys(region: PostRegion) -> list[list[str]]:
    """Return the keys of the first lines, and of the last lines in reverse order."""
    edges = zip(_EDGES, get_edge_lines(region), strict=True)
    return [[_get_line_key(edge, line, region.title) for line in lines] for edge, lines in edges]


def _get_line_key(edge: str, line: str, title: str) -> str:
    """Return "" for a line that can only be the author's."""
    if len(line) > max(_MAX_SIGNATURE_LENGTH, len(title)):
        return ""
    if edge == "first" and title and normalize_letters(line) == normalize_letters(title):
        return "first title"
    if edge == "last" and _SIGNATURE.match(line):
        return f"last {NUMBER_PATTERN.sub('0', ' '.join(line.split()[:2]))}"
    return f"{edge} date" if is_date_line(line) and len(_WORD.findall(line)) <= _MAX_DATE_WORD_COUNT else ""

"""Marks the passages in which two texts differ, for the report."""

import re
from collections import Counter
from itertools import groupby
from typing import Any

from blogcrawl.extraction.post import Post
from blogcrawl.extraction.words import UNSPACED
from blogcrawl.training.corpus import CorpusPage
from blogcrawl.training.metrics import SHINGLE_SIZE, build_shingles, compute_text_f1, tokenize

type Segment = tuple[str, bool]  # A passage, and whether the other text lacks it.

MAX_SEGMENT_COUNT = 24
MAX_SHARED_LENGTH = 160
MAX_MARKED_LENGTH = 600
_TOKEN = re.compile(rf"\W*(?:[{UNSPACED}]|[^\W{UNSPACED}]+)\W*")


def compare_post(source: CorpusPage, post: Post) -> dict[str, Any]:
    """Return the report's comparison of `post` with the title and text that `source` expects."""
    expected_text = source.text or ""
    return {
        "page": source.name,
        "url": source.document.url or None,
        "text_f1": round(compute_text_f1(post.text, expected_text), 4),
        "title_right": source.title is None or tokenize(post.title) == tokenize(source.title),
        "title": post.title,
        "expected_title": source.title,
        "text": mark_differences(post.text, expected_text),
        "expected_text": mark_differences(expected_text, post.text),
    }


def mark_differences(text: str, other_text: str) -> list[Segment]:
    """Return `text` as segments, shortened for display. A word is marked if no shared shingle contains it."""
    tokens = _TOKEN.findall(text)
    words, other_words = (
        ["".join(tokenize(token)) for token in each] for each in (tokens, _TOKEN.findall(other_text))
    )
    unused_counts, is_marked = Counter(build_shingles(other_words)), [True] * len(tokens)
    for index, shingle in enumerate(build_shingles(words)):
        if unused_counts[shingle]:
            unused_counts[shingle] -= 1
            is_marked[index : index + SHINGLE_SIZE] = [False] * len(shingle)
    segments = [
        (_truncate_passage("".join(token for token, _ in pairs), key), key)
        for key, pairs in groupby(zip(tokens, is_marked, strict=True), lambda pair: pair[1])
    ]
    return (
        segments if len(segments) <= MAX_SEGMENT_COUNT else [*segments[:MAX_SEGMENT_COUNT], (" […]", False)]
    )


def _truncate_passage(text: str, is_marked: bool) -> str:
    max_length = MAX_MARKED_LENGTH if is_marked else MAX_SHARED_LENGTH
    return text if len(text) <= max_length else f"{text[: max_length // 2]} […] {text[-max_length // 2 :]}"

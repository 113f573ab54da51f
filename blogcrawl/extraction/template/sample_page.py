"""A page of a blog's sample, with each row's evidence from the classifier, the feed and the other pages."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from blogcrawl.extraction.fields.title import normalize_letters
from blogcrawl.extraction.html.table import TITLE, BoolArray, FloatArray, NodeTable
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.regions.classification import ClassifiedTable

_RECURRING_PAGE_SHARE = 0.6
_FULL_TEXT_SHARE = 0.8
_MATCHED_LENGTH = 30
_COMPARED_LENGTH = 200


@dataclass(eq=False)
class SamplePage:
    """One post of a blog's sample. Each array has a value for each row."""

    page: Page
    classified: ClassifiedTable
    post: FloatArray  # The probability of being post text, given all evidence.
    entry_title: str  # From the page's feed entry, or "".
    is_recurring: BoolArray  # Most pages of the sample have the same text, apart from numbers.
    in_feed: BoolArray | None  # None unless the page's feed entry has the full text.

    @property
    def table(self) -> NodeTable:
        """The page's node table."""
        return self.page.table


def build_sample(pages: Sequence[tuple[Page, ClassifiedTable]], *, use_feed: bool = True) -> list[SamplePage]:
    """Return the evidence for each page. Training clears `use_feed` to simulate a blog without a feed."""
    masked_texts = [[_mask_numbers(text) if text else b"" for text in page.table.texts] for page, _ in pages]
    counts = Counter(text for texts in masked_texts for text in set(texts))
    min_count = max(2, _RECURRING_PAGE_SHARE * len(pages))
    recurring_texts = {text for text, count in counts.items() if text and count >= min_count}
    return [
        _build_sample_page(*pair, np.array([text in recurring_texts for text in texts]), use_feed)
        for pair, texts in zip(pages, masked_texts, strict=True)
    ]


def _mask_numbers(text: str) -> bytes:
    """Return the start of `text` without digits: counters, dates and IDs vary within a theme's text."""
    return text[:_COMPARED_LENGTH].encode(errors="replace").translate(None, b"0123456789")


def _build_sample_page(
    page: Page, classified: ClassifiedTable, is_recurring: BoolArray, use_feed: bool
) -> SamplePage:
    table, entry = page.table, page.entry if use_feed else None
    post = classified.post * ~is_recurring
    in_feed = _find_feed_rows(table, entry.html, post) if entry and entry.html else None
    if in_feed is not None:
        post = in_feed * (1 - classified.probabilities[:, TITLE])
    return SamplePage(page, classified, post, entry.title if entry else "", is_recurring, in_feed)


def _find_feed_rows(table: NodeTable, entry_html: str, post: FloatArray) -> BoolArray | None:
    """Return whether the entry has each row's text, or None if the entry is only an excerpt."""
    expected_length = table.char_counts @ post
    if len(entry_html) < _FULL_TEXT_SHARE * expected_length:
        return None
    entry_texts = [text for text in Page(entry_html, is_fragment=True).table.texts if text]
    prefixes = set(map(_get_prefix, entry_texts)) - {""}
    in_feed = np.array([bool(text) and _get_prefix(text) in prefixes for text in table.texts])
    min_length = _FULL_TEXT_SHARE * max(sum(map(len, entry_texts)), expected_length)
    # An entry of one paragraph may be a summary that the page displays beside the post.
    return in_feed if table.char_counts @ in_feed > min_length and len(entry_texts) > 1 else None


def _get_prefix(text: str) -> str:
    return normalize_letters(text[: 2 * _MATCHED_LENGTH])[:_MATCHED_LENGTH]

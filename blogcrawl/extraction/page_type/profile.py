"""A compact description of a page, by which it is compared with the other pages of its blog."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from blogcrawl.extraction.page import Page
from blogcrawl.extraction.page_type.assessment import PageAssessment, get_rejection
from blogcrawl.extraction.page_type.layout import LAYOUT_WORD_COUNT, compute_layout
from blogcrawl.extraction.page_type.links import (
    LINK_FEATURES,
    collect_site_links,
    compute_link_features,
    hash_string,
    hash_url,
)
from blogcrawl.extraction.page_type.url_features import UrlGroups, compute_url_groups
from blogcrawl.extraction.rejection import Rejection

if TYPE_CHECKING:
    from blogcrawl.extraction.post import Post

type Records = NDArray[Any]  # Of dtype RECORD. A single record has shape ().

MAX_LINK_COUNT = 160
MAX_PARAGRAPH_COUNT = 40
MIN_PARAGRAPH_LENGTH = 30
HEADING_LINK, SHORT_LINK = 1, 2  # Flags in the low bits of `link_texts`.
LINK_TEXT_MASK = 0xFFFC
MAX_SHORT_LINK_BYTES = 14
# The page features that are compared across pages.
SHARED_FEATURES = (
    "is_listing_url",
    "has_taxonomy_prefix",
    "has_static_page_slug",
    "in_documentation_directory",
    "is_dated",
    "has_year_near_title",
    "og_is_article",
    "has_post_class",
    "has_static_page_class",
    "has_listing_class",
    "has_comment_class",
    "body_size",
    "body_link_share",
    "heading_link_count",
    "title_length",
    "title_is_in_document_title",
    "title_links_elsewhere",
    "has_static_page_title",
    "has_listing_title",
)
RECORD_FEATURES = SHARED_FEATURES + LINK_FEATURES
# Integers are hashes, with 0 for none. A change here needs a new `evidence.VERSION`.
RECORD = np.dtype(
    [
        ("url", "<u4"),
        ("url_groups", "<u4", len(UrlGroups._fields)),
        ("title", "<u4"),
        ("lead", "<u4"),  # The start of the body's first paragraph.
        ("body", "<u4"),  # The start of the body, without digits.
        ("sequence_number", "<u4"),  # `BlogEvidence` sets this field and the next three.
        ("probability", "<f4"),  # The latest P(post).
        ("page_count", "<f4"),  # This page, and those of its kind whose records were evicted.
        ("in_sitemap", "<f4"),
        ("in_feed", "<f4"),
        ("log_odds", "<f4"),
        ("features", "<f4", len(RECORD_FEATURES)),
        ("layout", "<u8", LAYOUT_WORD_COUNT),
        ("paragraphs", "<u4", MAX_PARAGRAPH_COUNT),  # The start of each paragraph on the page.
        ("links", "<u4", MAX_LINK_COUNT),
        ("link_texts", "<u2", MAX_LINK_COUNT),
        ("has_entry_date", "<f4"),  # The page's feed entry has a publication date.
    ]
)
_HASHED_TEXT_LENGTH = 24  # Listings shorten long titles and paragraphs.
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True, slots=True)
class PageProfile:
    """The input of `BlogEvidence` for one page. It contains hashes, and no text or URL."""

    record: bytes  # One RECORD.
    rejection: Rejection  # The reason to report if the page is no post.
    error: Rejection | None
    override: bool | None
    is_fragment: bool
    region_confidence: float  # P(title and text are perfect), if the page is a post.

    def get_record(self) -> Records:
        """Return `record` as a read-only array."""
        return np.frombuffer(self.record, RECORD).reshape(())


def profile_page(post: Post) -> PageProfile:
    """Return the profile of the page that `post` was extracted from."""
    page, assessment = post.page, post.assessment
    record = np.zeros((), RECORD)
    record["url"] = hash_url(page.url)
    record["url_groups"] = hash_url_groups(page.url)
    record["in_feed"] = page.entry is not None
    record["has_entry_date"] = bool(page.entry and page.entry.published)
    record["log_odds"] = assessment.log_odds
    site_links = collect_site_links(page)
    shared_values = [assessment.features[name] for name in SHARED_FEATURES]
    record["features"] = [*shared_values, *compute_link_features(page, site_links)]
    record["layout"] = compute_layout(page, assessment.content.body_rows)
    _hash_texts(record, page, assessment)
    links = list(site_links.texts.items())[:MAX_LINK_COUNT]
    record["links"][: len(links)] = [target.url_hash for target, _ in links]
    record["link_texts"][: len(links)] = [
        _hash_link_text(text) | HEADING_LINK * (target in site_links.heading_targets)
        for target, text in links
    ]
    return PageProfile(
        record.tobytes(),
        get_rejection(assessment.features),
        assessment.error,
        assessment.override,
        page.is_fragment,
        float(post.region_confidence),
    )


def hash_url_groups(url: str | None) -> list[int]:
    """Return a hash of each of the groups of `url`."""
    return list(map(hash_string, compute_url_groups(url)))


def _hash_texts(record: Records, page: Page, assessment: PageAssessment) -> None:
    table, body_rows = page.table, assessment.content.body_rows
    record["title"] = _hash_start(assessment.content.title)
    is_paragraph = table.char_counts - table.link_char_counts >= MIN_PARAGRAPH_LENGTH
    if len(lead_rows := body_rows[is_paragraph[body_rows]]):
        record["lead"] = _hash_start(table.texts[lead_rows[0]])
    body_start = "".join([table.texts[row][:100] for row in body_rows[:6].tolist()])
    record["body"] = hash_string(_DIGITS.sub("", body_start))
    rows = is_paragraph.nonzero()[0][:MAX_PARAGRAPH_COUNT].tolist()
    record["paragraphs"][: len(rows)] = [_hash_start(table.texts[row]) for row in rows]


def _hash_start(text: str) -> int:
    return hash_string(text[:_HASHED_TEXT_LENGTH].lower())


@lru_cache(maxsize=4096)
def _hash_link_text(text: str) -> int:
    is_short = len(text.encode(errors="replace")) <= MAX_SHORT_LINK_BYTES
    return _hash_start(text) & LINK_TEXT_MASK | SHORT_LINK * is_short

"""The evidence that a blog's pages give about each other, and the decisions that rest on it."""

import math
import zlib
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum, auto
from typing import NamedTuple, Self

import numpy as np

from blogcrawl.extraction.page_type.blog_features import (
    IS_DATED_COLUMN,
    MAX_LOG_ODDS,
    MENU_LINK_SHARE,
    compute_blog_features,
)
from blogcrawl.extraction.page_type.links import hash_url
from blogcrawl.extraction.page_type.model import PageTypeModel, compute_probability
from blogcrawl.extraction.page_type.profile import RECORD, PageProfile, Records
from blogcrawl.extraction.rejection import Rejection

VERSION = 2
MAX_RECORD_COUNT = 128
_MIN_COMMON_COUNT = 5
_MAX_PATTERN_ODDS = 10  # Posts can share their URL pattern with a few static pages.
_HEADER = bytes([VERSION]) + RECORD.itemsize.to_bytes(2)


class Verdict(StrEnum):
    """Whether a page is a post."""

    POST = auto()
    NOT_A_POST = auto()
    DEFER = auto()  # Classify the page again when more of the blog has been seen.


class Decision(NamedTuple):
    """The result of `BlogEvidence.classify`."""

    verdict: Verdict
    probability: float  # P(post).
    confidence: float  # P(post, with a perfect title and text), to two decimal places.
    rejection: Rejection | None  # Set if the verdict is NOT_A_POST.


class BlogEvidence:
    """The records of at most MAX_RECORD_COUNT pages of one blog.

    When it is full, a new record replaces the oldest one of the most common kind, so that rare kinds of page
    remain. The same calls in the same order give the same results.
    """

    def __init__(self) -> None:
        self.records: Records = np.zeros(0, RECORD)

    def __len__(self) -> int:
        return len(self.records)

    def add(self, profile: PageProfile, in_sitemap: bool = False) -> None:
        """Record a page, in place of any earlier record of its URL. Error pages and fragments are ignored."""
        if not profile.error and not profile.is_fragment:
            record = profile.get_record().copy()
            record["in_sitemap"] = in_sitemap
            # Hugo's feed also lists static pages, and those have no date.
            if not record["has_entry_date"] and self.records["has_entry_date"].any():
                record["in_feed"] = False
            if profile.override is not None:
                record["log_odds"] = MAX_LOG_ODDS if profile.override else -MAX_LOG_ODDS
            record["probability"] = compute_probability(float(record["log_odds"]))
            self.add_record(record)

    def add_record(self, record: Records) -> int:
        """Store `record`, and return its index in `records`."""
        sequence_number, page_count = int(self.records["sequence_number"].max(initial=0)) + 1, 1
        if (index := self.find_record(record)) is not None:
            sequence_number, page_count = (
                self.records[name][index] for name in ("sequence_number", "page_count")
            )
        elif len(self) < MAX_RECORD_COUNT:
            index = len(self)
            self.records = np.frombuffer(bytearray(self.records.data) + bytes(RECORD.itemsize), RECORD)
        else:
            index = self._evict_record()
        self.records[index] = record
        self.records["sequence_number"][index] = sequence_number
        self.records["page_count"][index] = page_count
        return index

    def find_record(self, record: Records) -> int | None:
        """Return the index of the stored record that has the URL of `record`, or None."""
        indexes = (self.records["url"] == record["url"]).nonzero()[0]
        return int(indexes[0]) if len(indexes) else None

    def classify(
        self, profile: PageProfile, model: PageTypeModel, in_sitemap: bool = False, final: bool = False
    ) -> Decision:
        """Add the page of `profile`, and decide whether it is a post. A `final` decision is never DEFER."""
        self.add(profile, in_sitemap)
        if profile.error:
            probability = 0.0
        elif profile.override is not None:
            probability = float(profile.override)
        else:
            probability = self._update_probability(profile.get_record(), model)
        confidence = round(probability * profile.region_confidence, 2)
        if not final and model.thresholds.defer_min < probability < model.thresholds.defer_max:
            return Decision(Verdict.DEFER, probability, confidence, None)
        if probability > model.thresholds.blog:
            return Decision(Verdict.POST, probability, confidence, None)
        return Decision(Verdict.NOT_A_POST, probability, confidence, profile.error or profile.rejection)

    def count_pattern_pages(self, pattern_hash: int) -> tuple[float, float]:
        """Return the expected number of posts with this URL pattern, and the number of pages with it."""
        page_counts = self.records["page_count"] * (self.records["url_groups"][:, 0] == pattern_hash)
        return float(page_counts @ self.records["probability"]), float(page_counts.sum())

    def estimate_false_share(self, post_urls: Iterable[str]) -> float:
        """Return the mean P(no post) of the recorded pages among `post_urls`, or 0 if there are none."""
        records = self.records[np.isin(self.records["url"], list(map(hash_url, post_urls)))]
        return (
            float(np.average(1 - records["probability"], weights=records["page_count"]))
            if len(records)
            else 0
        )

    def has_post_at(self, url: str) -> bool:
        """Return whether the page at `url` is recorded, and is probably a post."""
        return bool((self.records["probability"][self.records["url"] == hash_url(url)] > 0.5).any())

    def is_in_menu(self, url: str) -> bool:
        """Return whether most of the recorded pages link to `url`."""
        return int(np.count_nonzero(self.records["links"] == hash_url(url))) > MENU_LINK_SHARE * len(self)

    def to_bytes(self) -> bytes:
        """Return the form that is stored in a crawl state."""
        return _HEADER + zlib.compress(self.records.tobytes(), 1)

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        """Read the result of `to_bytes`. Evidence of another version reads as empty: a crawl rebuilds it."""
        evidence = cls()
        if stored.startswith(_HEADER):
            evidence.records = np.frombuffer(bytearray(zlib.decompress(stored[len(_HEADER) :])), RECORD)
        return evidence

    def _update_probability(self, record: Records, model: PageTypeModel) -> float:
        """Store and return P(post). A dated page that is clearly a post skips the blog classifier."""
        index = self.find_record(record) or 0
        post_count, page_count = self.count_pattern_pages(int(record["url_groups"][0]))
        log_odds = float(record["log_odds"])
        log_odds += math.log(min((post_count + 1) / (page_count - post_count + 1), _MAX_PATTERN_ODDS))
        if log_odds <= model.thresholds.certain_log_odds or not record["features"][IS_DATED_COLUMN]:
            log_odds = model.blog_classifier.predict(compute_blog_features(self.records, index))
        probability = self.records["probability"][index] = compute_probability(log_odds)
        return probability

    def _evict_record(self) -> int:
        """Return the index of the oldest record of the most common kind, or of all if no kind is common."""
        records = self.records
        kinds = records["url_groups"][:, 0] + 2 * (records["log_odds"] > 0) + (records["in_feed"] > 0)
        kind, count = Counter(kinds.tolist()).most_common(1)[0]
        if count < _MIN_COMMON_COUNT:
            return int(records["sequence_number"].argmin())
        indexes = (kinds == kind).nonzero()[0]
        index = int(indexes[records["sequence_number"][indexes].argmin()])
        page_counts = records["page_count"]
        page_counts[indexes] += page_counts[index] / (count - 1)
        return index

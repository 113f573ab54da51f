"""Decides from comparisons with pages which records of a bulk source can replace their pages."""

from collections.abc import Set
from dataclasses import dataclass, field
from typing import Any, Self

from blogcrawl.crawling.bulk.affixes import Affixes
from blogcrawl.crawling.bulk.markers import HINT_PREFIX

MIN_AGREEMENT_COUNT = 10
MIN_CHECK_INTERVAL = 50  # In records. It grows with the number of records that have been used.
CHECK_INTERVAL_FACTOR = 4
MAX_MARKER_COUNT = 2000
# The stored keys, each of which names the attribute that holds its value.
STORED_KEYS = (
    "agreement_count disagreement_count is_refuted verified_markers rejected_markers max_verified_length "
    "used_count next_check_count is_stale affixes are_records_compared are_summaries_complete opt_outs "
    "license authors"
).split()


@dataclass
class Trust:
    """The evidence about one source of one blog.

    A record agrees with its page if both give exactly the same item. `length` is that of a record's text,
    or 0 if the source cannot truncate records.
    """

    agreement_count: int = 0
    disagreement_count: int = 0
    is_refuted: bool = False
    verified_markers: set[str] = field(default_factory=set)
    rejected_markers: set[str] = field(default_factory=set)
    max_verified_length: int = 0
    used_count: int = 0  # The records that have replaced their pages.
    next_check_count: int = 0  # The `used_count` at which the next record is compared with its page.
    is_stale: bool = False  # No record has been compared in this run.
    affixes: Affixes = field(default_factory=Affixes)
    # What the blog's pages declare outside the post's body.
    opt_outs: tuple[str, ...] = ()
    license: str | None = None
    authors: dict[str, str | None] = field(default_factory=dict)  # By `author_id`.
    # For a blog whose pages need JavaScript: whether records were compared with each other, and the result.
    are_records_compared: bool = False
    are_summaries_complete: bool = False

    @property
    def is_established(self) -> bool:
        """Whether enough records have agreed with their pages for others to replace them."""
        return self.agreement_count >= MIN_AGREEMENT_COUNT and not self.is_refuted

    @property
    def needs_comparison(self) -> bool:
        """Whether the next record must be compared with its page, whatever its markers."""
        return not self.is_established or self.is_stale or self.used_count >= self.next_check_count

    def covers(self, markers: Set[str], length: int) -> bool:
        """Return whether records with each of `markers`, and one at least as long, have agreed."""
        return markers <= self.verified_markers and length <= self.max_verified_length

    def add_agreement(self, markers: Set[str], length: int) -> None:
        """Record that a record agreed with its page."""
        self.agreement_count += 1
        if len(self.verified_markers) < MAX_MARKER_COUNT:
            self.verified_markers |= markers - self.rejected_markers
        self.max_verified_length = max(self.max_verified_length, length)
        self.next_check_count = max(
            self.used_count + MIN_CHECK_INTERVAL, self.used_count * CHECK_INTERVAL_FACTOR
        )
        self.is_stale = False

    def add_disagreement(self, markers: Set[str]) -> None:
        """Record that a record differed from its page.

        That refutes the source, unless disagreements are rare and the record has markers that explain it.
        """
        self.disagreement_count += 1
        new_markers = {each for each in markers - self.verified_markers if not each.startswith(HINT_PREFIX)}
        if new_markers and self.agreement_count >= MIN_AGREEMENT_COUNT * self.disagreement_count:
            self.rejected_markers |= new_markers
        else:
            self.is_refuted = True

    def to_json(self) -> dict[str, Any]:
        """Return the stored form."""
        values = {key: getattr(self, key) for key in STORED_KEYS}
        return {key: sorted(value) if isinstance(value, set) else value for key, value in values.items()}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        """Read the result of `to_json`."""
        trust = cls(**values)
        trust.verified_markers = set(trust.verified_markers)
        trust.rejected_markers = set(trust.rejected_markers)
        trust.affixes, trust.opt_outs = Affixes(*map(tuple, trust.affixes)), tuple(trust.opt_outs)
        return trust

"""The filters of `blogcrawl export`."""

from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from blogcrawl.corpus.records import Record
from blogcrawl.extraction.words import split_words
from blogcrawl.urls import compute_url_key

# The words of a text are first counted in a prefix of this many characters per required word.
_PREFIX_LENGTH_PER_WORD = 10


class DropReason(Enum):
    """Why an item is not exported, in the order of evaluation. Each value is its label in the summary."""

    SUPERSEDED = "earlier or repeated revisions"
    DELETED = "deleted posts"
    BLOG = "--blog"
    LANGUAGE = "--language"
    UNDATED = "no date for --since or --until"
    SINCE = "--since"
    UNTIL = "--until"
    TAG = "--tag"
    CONFIDENCE = "--min-confidence"
    WORD_COUNT = "--min-words"
    OPT_OUT = "--exclude-opt-outs"
    DUPLICATE = "--dedupe"


@dataclass(frozen=True)
class Filters:
    """The conditions on a record. An empty set, zero or None accepts every record."""

    blog_keys: frozenset[str] = frozenset()  # Results of `compute_blog_key`.
    languages: frozenset[str] = frozenset()  # Lower-case ISO 639 codes.
    since: str | None = None  # YYYY-MM-DD, inclusive, as is `until`.
    until: str | None = None
    tags: frozenset[str] = frozenset()  # Case-folded.
    min_confidence: float = 0
    min_word_count: int = 0
    exclude_opt_outs: bool = False
    keep_deleted: bool = False

    def get_active_reasons(self) -> set[DropReason]:
        """Return the reasons of the filters that the user has set."""
        values = {
            DropReason.BLOG: self.blog_keys,
            DropReason.LANGUAGE: self.languages,
            DropReason.SINCE: self.since,
            DropReason.UNTIL: self.until,
            DropReason.TAG: self.tags,
            DropReason.CONFIDENCE: self.min_confidence,
            DropReason.WORD_COUNT: self.min_word_count,
            DropReason.OPT_OUT: self.exclude_opt_outs,
        }
        return {reason for reason, value in values.items() if value}

    def find_drop_reason(self, record: Record) -> DropReason | None:
        """Return the first condition that `record` fails, or None if it is to be exported."""
        if record["deleted"] and not self.keep_deleted:
            return DropReason.DELETED
        if self.blog_keys and compute_blog_key(record["blog"] or "") not in self.blog_keys:
            return DropReason.BLOG
        if self.languages and (record["language"] or "").lower() not in self.languages:
            return DropReason.LANGUAGE
        # The day is the one that the blog states, in the blog's time zone.
        day = (record["published"] or "")[:10]
        if (self.since or self.until) and not day:
            return DropReason.UNDATED
        if self.since and day < self.since[: len(day)]:
            return DropReason.SINCE
        if self.until and day > self.until:
            return DropReason.UNTIL
        if self.tags and self.tags.isdisjoint(tag.casefold() for tag in record.get("tags", ())):
            return DropReason.TAG
        if (record["confidence"] or 0) < self.min_confidence:
            return DropReason.CONFIDENCE
        if self.min_word_count and not _has_word_count(record["text"], self.min_word_count):
            return DropReason.WORD_COUNT
        if self.exclude_opt_outs and record.get("opt_outs"):
            return DropReason.OPT_OUT
        return None


@lru_cache(maxsize=4096)
def compute_blog_key(url: str) -> str:
    """Return the key of a blog's URL as a user types it, with or without the scheme."""
    url = url.strip()
    return compute_url_key(url if "://" in url else f"https://{url}")


def _has_word_count(text: str, word_count: int) -> bool:
    prefix = text[: word_count * _PREFIX_LENGTH_PER_WORD]
    return len(split_words(prefix)) >= word_count or len(split_words(text)) >= word_count

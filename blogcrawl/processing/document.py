"""The input of extraction as plain, picklable data, whichever route it arrived by."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

from blogcrawl.extraction.entry import SourceEntry


class Source(StrEnum):
    """The values of an item's `source` field."""

    PAGE = auto()
    FEED = auto()
    API = auto()
    BROWSER = auto()


@dataclass(frozen=True, slots=True)
class Document:
    """A fetched or saved page, or one record of a bulk source.

    If `source` is FEED or API, `body` is empty and `entry.html` is the post's body.
    """

    url: str
    fetched_at: str
    body: bytes = field(default=b"", repr=False)
    headers: dict[str, str] = field(default_factory=dict)  # Keyed by lower-case name.
    source: Source = Source.PAGE
    entry: SourceEntry | None = field(default=None, repr=False)
    in_sitemap: bool = False
    site_opt_outs: tuple[str, ...] = ()  # The signals in robots.txt and tdmrep.json that apply to `url`.
    continuations: tuple[Document, ...] = field(default=(), repr=False)  # Later pages of the same post.

"""What enters the item pipeline, and what leaves it. schema.py lists the fields of a post."""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum

from scrapy import Field, Item

from blogcrawl.extraction.page_type.evidence import BlogEvidence, Decision
from blogcrawl.processing.document import Document
from blogcrawl.processing.tasks import ExtractionConfig, PageResult
from blogcrawl.schema import ITEM_FIELDS
from blogcrawl.storage.posts import PostRecord


class PostItem(Item):
    """One revision of a post."""

    fields = {spec.name: Field() for spec in ITEM_FIELDS}  # noqa: RUF012


class Disposition(StrEnum):
    """What the pipelines decided about a PageItem. The values appear in the `blogcrawl/dropped/` stats."""

    NEW = "new"
    REVISED = "revised"
    UNCHANGED = "unchanged"
    COPY = "copy"
    REJECTED = "rejected"
    OUTSIDE_DATE_RANGE = "outside since and until"
    EXCLUDED = "excluded"
    FORBIDDEN = "robots directive"
    ERROR = "error"  # A pipeline raised an exception.
    # With these, the page is submitted again once the crawl has more information.
    MISFIT = "fits no template"
    DEFERRED = "deferred"
    SHARED = "several posts"  # Each of `result.parts` is submitted with `is_part`.
    INCOMPLETE = "incomplete"  # Its frame or its later pages have to be fetched.
    POSSIBLY_MOVED = "possibly moved"  # `related_post` may have moved here.
    IN_OTHER_BLOG = "in another blog"  # `related_post` is the same post, in a blog that is no longer a seed.


INTERIM_DISPOSITIONS = frozenset(
    {
        Disposition.MISFIT,
        Disposition.DEFERRED,
        Disposition.SHARED,
        Disposition.INCOMPLETE,
        Disposition.POSSIBLY_MOVED,
        Disposition.IN_OTHER_BLOG,
    }
)


@dataclass(slots=True, kw_only=True)
class PageItem:
    """A document, with its crawl metadata. The pipelines fill in the second group of fields."""

    document: Document
    config: ExtractionConfig = field(repr=False)
    blog_id: int
    evidence: BlogEvidence = field(repr=False)
    link_text: str = ""  # Of a link to this page.
    known_post_id: str | None = None  # The post that was last seen at this URL.
    redirected_post_id: str | None = None  # The post whose URL now redirects here.
    modified: str = ""  # The time of the last edit, according to the feed or sitemap.
    may_have_moved: bool = False  # A similar post at another URL makes it POSSIBLY_MOVED.
    unlisted_blog_ids: Collection[int] = field(default=(), repr=False)  # Blogs that may have moved here.
    is_sample: bool = False  # A template has been fitted to it, so the result is never MISFIT.
    is_final: bool = False  # The rest of the blog has been seen, so the result is never DEFERRED.
    is_complete: bool = False  # Further requests have been made, so the result is never INCOMPLETE.
    is_part: bool = False  # `result` is one of several posts on the page.
    is_revisit: bool = False  # This run has already read the post at this URL.
    must_defer: bool = False  # Unless `is_final`, a post is DEFERRED.

    result: PageResult | None = field(default=None, repr=False)  # May be given, to skip the extraction.
    disposition: Disposition | None = None
    decision: Decision | None = None  # Whether the page is a post.
    post: PostRecord | None = field(default=None, repr=False)  # As it is now stored.
    related_post: PostRecord | None = field(default=None, repr=False)  # For REVISED, the previous record.

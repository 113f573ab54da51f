"""The result of extraction: a post and its fields."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from blogcrawl.extraction.fields.body_html import serialize_body
from blogcrawl.extraction.fields.comments import Comment, find_comments
from blogcrawl.extraction.fields.fingerprint import compute_fingerprint
from blogcrawl.extraction.fields.language import detect_language
from blogcrawl.extraction.fields.license import find_license
from blogcrawl.extraction.fields.links import find_lead_image, find_links, find_media
from blogcrawl.extraction.fields.modified import find_modification_date
from blogcrawl.extraction.fields.opt_outs import find_opt_outs
from blogcrawl.extraction.fields.paywall import is_truncated
from blogcrawl.extraction.fields.tags import find_tags
from blogcrawl.extraction.html.table import IntArray
from blogcrawl.extraction.markdown.blocks import to_markdown
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.page_type.assessment import PageAssessment
from blogcrawl.extraction.rejection import Rejection


@dataclass
class Post:
    """The best title and text that a page gives, whether or not it is a post.

    docs/fields.md defines the fields. Those that are properties are computed on first use. A pickle holds
    the page's source but not its tree, which is rebuilt if such a property needs it.
    """

    title: str
    text: str
    author: str | None
    published: str | None
    confidence: float
    rejection: Rejection | None  # The reason why the page is not a post.
    fits_template: bool = field(repr=False)
    page: Page = field(repr=False, compare=False)
    title_row: int | None = field(repr=False, compare=False)
    body_rows: IntArray = field(repr=False, compare=False)  # Rows of `page.table` with text or media.
    assessment: PageAssessment = field(repr=False, compare=False)
    # The user's selectors that matched nothing, such as "body: CSS".
    unmatched_selectors: tuple[str, ...] = field(default=(), repr=False, compare=False)
    # The probability that `title` and `text` are perfect, given that the page is a post.
    region_confidence: float = field(default=1.0, repr=False, compare=False)

    @property
    def is_post(self) -> bool:
        """Whether the page is a post."""
        return self.rejection is None

    @property
    def rows(self) -> list[int]:
        """The rows of `page.table` that supply `title` and `text`."""
        text_rows = self.body_rows[self.page.table.char_counts[self.body_rows] > 0].tolist()
        return text_rows if self.title_row is None else [self.title_row, *text_rows]

    @cached_property
    def modified(self) -> str | None:
        """The date of the last edit, in ISO 8601."""
        return find_modification_date(self.page, self.title_row, self.body_rows)

    @cached_property
    def language(self) -> str | None:
        """The ISO 639-1 code of the language of `text`."""
        return detect_language(self.text)

    @cached_property
    def tags(self) -> list[str]:
        """The post's own tags and categories, sorted."""
        return find_tags(self.page, self.title_row, self.body_rows)

    @cached_property
    def image(self) -> str | None:
        """The URL of the lead image."""
        return find_lead_image(self.page, self.body_rows)

    @cached_property
    def links(self) -> list[str]:
        """The URLs that the body links to."""
        return find_links(self.page, self.body_rows)

    @cached_property
    def media(self) -> list[str]:
        """The URLs of the body's images, video, audio and embeds."""
        return find_media(self.page, self.body_rows)

    @cached_property
    def truncated(self) -> bool:
        """Whether `text` is only a teaser that precedes a paywall."""
        return is_truncated(self.page, self.body_rows)

    @cached_property
    def license(self) -> str | None:
        """The URL of the post's licence."""
        return find_license(self.page, self.body_rows)

    @cached_property
    def opt_outs(self) -> list[str]:
        """The publisher's restrictions on indexing, mining and AI use, sorted."""
        return find_opt_outs(self.page)

    @cached_property
    def content_hash(self) -> str:
        """The SHA-256 of `text`, in hexadecimal."""
        return hashlib.sha256(self.text.encode()).hexdigest()

    @cached_property
    def fingerprint(self) -> str:
        """The SimHash of `text`, in hexadecimal."""
        return compute_fingerprint(self.text)

    @cached_property
    def markdown(self) -> str:
        """The body as CommonMark."""
        return to_markdown(self.page, self.body_rows)

    @cached_property
    def html(self) -> str:
        """The body as a sanitised HTML fragment."""
        return serialize_body(self.page, self.body_rows)

    @cached_property
    def comments(self) -> list[Comment]:
        """The readers' comments, with each reply after its parent."""
        return find_comments(self.page, self.body_rows)

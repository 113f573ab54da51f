"""The location of a post's title and text in a page."""

from dataclasses import dataclass

from blogcrawl.extraction.html.table import IntArray
from blogcrawl.extraction.page import Page


@dataclass(frozen=True)
class PostRegion:
    """The result of the classifier, a template or selectors. Row numbers refer to `page.table`."""

    page: Page
    title: str
    title_row: int | None
    body_rows: IntArray  # The rows with text or media, in ascending order.
    confidence: float  # The probability that the title and the text are perfect.
    fits_template: bool = False  # Whether a template or a selector located the body.
    unmatched_selectors: tuple[str, ...] = ()  # Each as "NAME: CSS".

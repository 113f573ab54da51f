"""Classifies a single page as a post or not, with no evidence from its blog."""

from collections.abc import Sequence
from dataclasses import dataclass

from blogcrawl.extraction.html.table import IntArray
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.page_type.error_pages import detect_error_page
from blogcrawl.extraction.page_type.features import PageContent, compute_page_features
from blogcrawl.extraction.page_type.model import PageTypeModel, compute_probability
from blogcrawl.extraction.page_type.overrides import AnnotatedPage, find_override
from blogcrawl.extraction.rejection import Rejection

_NON_POST_FEATURES = (
    *("has_static_page_slug", "has_static_page_title", "has_static_page_class"),
    *("has_other_schema", "has_forum_class"),
)
# Base 2 logarithms of the length of the text, and of the total length of the page's class names.
_MIN_BODY_SIZE = 4
_MIN_THEME_MARKUP_SIZE = 6


@dataclass(frozen=True, slots=True)
class PageAssessment:
    """The result of `assess_page`. `probability` is P(post), and `rejection` is None for a post."""

    probability: float
    rejection: Rejection | None
    error: Rejection | None  # A rejection that no evidence from the blog can change.
    override: bool | None  # Whether annotations of the same site make the page a post.
    log_odds: float  # From the page alone, without its feed entry.
    content: PageContent
    features: dict[str, float]


def assess_page(
    page: Page,
    title: str,
    title_row: int | None,
    body_rows: IntArray,
    is_dated: bool,
    model: PageTypeModel,
    annotated_pages: Sequence[AnnotatedPage] = (),
) -> PageAssessment:
    """Classify `page`, given the title and body that extraction found on it.

    `is_dated` is whether the page itself, not only its URL or its feed entry, gives a publication date.
    `annotated_pages` are those of the page's own blog.
    """
    content = PageContent(title, title_row, body_rows, is_dated)
    features = compute_page_features(page, content)
    log_odds = model.page_classifier.predict(features)
    error = page.rejection or (None if page.is_fragment else detect_error_page(page, content))
    override = find_override(page, content, log_odds, annotated_pages)
    if override and any(each.is_post and each.error == error for each in annotated_pages):
        error = page.rejection  # The user has labelled a page with this error as a post.
    if page.is_fragment and override is None:
        # A fragment has no layout to assess. Some engines put the about page in the feed.
        override = not features["has_static_page_slug"] or features["directory_count"] > 1
    if error:
        probability = 0.0
    elif override is None:
        probability = compute_probability(log_odds + model.thresholds.feed_log_odds * bool(page.entry))
    else:
        probability = float(override)
    rejection = error or (None if probability > model.thresholds.page else get_rejection(features))
    if rejection is Rejection.NOT_A_POST and override is None and _follows_post_convention(features):
        rejection = None
    return PageAssessment(probability, rejection, error, override, log_odds, content, features)


def _follows_post_convention(features: dict[str, float]) -> bool:
    """Return whether a page counts as a post by convention, although it has few of a post's usual markers.

    The classifier is fitted to complete pages with URLs, and underestimates minimal ones.
    """
    if features["body_size"] < _MIN_BODY_SIZE or any(features[name] for name in _NON_POST_FEATURES):
        return False
    has_no_context = not features["has_url"] and features["markup_size"] < _MIN_THEME_MARKUP_SIZE
    return bool(features["has_date_and_slug"] or has_no_context)


def get_rejection(features: dict[str, float]) -> Rejection:
    """Return the reason to report if the page with these `features` is no post."""
    is_listing = (
        features["is_listing_url"]
        or features["has_listing_class"]
        or features["has_listing_title"]
        or features["title_links_elsewhere"]
        or features["heading_link_count"] > 2
        or features["body_link_share"] > 0.5
    )
    return Rejection.LISTING if is_listing else Rejection.NOT_A_POST

"""Estimates what a URL contains before it is fetched, from its form and the pages with the same pattern."""

from enum import StrEnum, auto
from functools import lru_cache

from blogcrawl.extraction.page_type.evidence import BlogEvidence
from blogcrawl.extraction.page_type.links import hash_string
from blogcrawl.extraction.page_type.model import FeatureClassifier, PageTypeModel, compute_probability
from blogcrawl.extraction.page_type.url_features import (
    compute_fetch_features,
    compute_url_features,
    compute_url_pattern,
    is_archive_url,
    is_non_content_url,
)

_PRIOR_WEIGHT = 2  # The estimate from a URL alone counts as this many fetched pages with its pattern.


class FetchKind(StrEnum):
    """What a URL is expected to contain."""

    POST = auto()  # The URL may be a post.
    PAGINATION = auto()  # It is no post, but lists all posts, on one page or on numbered pages.
    LISTING = auto()  # It is any other page that is no post.
    NON_CONTENT = auto()  # It neither is a post nor links to any.


def estimate_fetch_kind(
    evidence: BlogEvidence, url: str, link_text: str, model: PageTypeModel, in_sitemap: bool = False
) -> FetchKind:
    """Return what `url` probably contains. `link_text` may be empty."""
    if not in_sitemap and is_non_content_url(url):
        return FetchKind.NON_CONTENT
    features = compute_fetch_features(url, link_text, in_sitemap)
    prior = _predict_prior(model.fetch_classifier, tuple(features.items()))
    post_count, page_count = evidence.count_pattern_pages(hash_string(compute_url_pattern(url)))
    probability = (post_count + _PRIOR_WEIGHT * prior) / (page_count + _PRIOR_WEIGHT)
    # A URL with a conventional listing form must reach the probability below which a page is rejected.
    is_listing_url = features["is_listing_url"] and not in_sitemap
    threshold = model.thresholds.defer_min if is_listing_url else model.thresholds.fetch
    if probability > threshold and (in_sitemap or not _is_view_of_post(evidence, url)):
        return FetchKind.POST
    return FetchKind.PAGINATION if is_archive_url(url) else FetchKind.LISTING


@lru_cache(maxsize=4096)
def _predict_prior(classifier: FeatureClassifier, features: tuple[tuple[str, float], ...]) -> float:
    """Return P(post) of a URL. Many URLs have equal features, so the result is cached."""
    return compute_probability(classifier.predict(dict(features)))


def _is_view_of_post(evidence: BlogEvidence, url: str) -> bool:
    """Return whether `url` is that of a recorded post, followed by a query that names no post."""
    location, _, query = url.partition("?")
    if not query or compute_url_features(url).has_post_parameter:
        return False
    return evidence.has_post_at(location) and compute_url_features(location).slug_word_count > 0

"""Warnings about a blog whose result is probably wrong."""

from dataclasses import dataclass

LOW_CONFIDENCE = 0.5  # Below this, an item is more likely wrong than right.
MIN_PAGE_COUNT = 4  # The minimum sample size for a warning about a share.
MAX_DUPLICATE_SHARE = 0.25
# These two separate broken from clean blogs in crawls with weakened models: see benchmarks/confidence.py.
MAX_FALSE_SHARE = 0.02
MIN_FALSE_COUNT = 0.3


@dataclass(frozen=True, slots=True)
class BlogStatistics:
    """Counts over everything that a crawl state holds for one blog."""

    post_count: int = 0
    low_confidence_count: int = 0  # Posts whose confidence is below LOW_CONFIDENCE.
    mean_confidence: float = 1.0
    false_share: float = 0.0  # The expected share of the posts that are really other pages.
    duplicate_text_count: int = 0  # Posts whose text equals that of another post.
    sitemap_page_count: int = 0  # Sitemap URLs that were fetched as possible posts.
    sitemap_rejected_count: int = 0  # Those of them that were no post, except at a listing's URL.
    feed_entry_count: int = 0
    feed_failed_count: int = 0  # Those of them that gave no post, at their URL or at any other.
    unmatched_selectors: tuple[str, ...] = ()  # The seed's selectors that matched on no page.


def diagnose_blog(statistics: BlogStatistics) -> list[str]:
    """Return a message for each indication that the blog's posts are incomplete or wrong."""
    warnings = [f"the selector {selector!r} matched nothing" for selector in statistics.unmatched_selectors]
    count, total = statistics.sitemap_rejected_count, statistics.sitemap_page_count
    if count >= MIN_PAGE_COUNT and count > total / 2 and count > statistics.post_count:
        warnings.append(f"{count} of {total} likely posts in the sitemap were rejected")
    count, total = statistics.feed_failed_count, statistics.feed_entry_count
    if count >= MIN_PAGE_COUNT / 2 and count >= total / 2:
        warnings.append(f"{count} of {total} feed entries gave no post")
    count, total = statistics.duplicate_text_count, statistics.post_count
    if count >= MIN_PAGE_COUNT and count > MAX_DUPLICATE_SHARE * total:
        warnings.append(f"{count} of {total} posts have the same text as another post")
    if statistics.false_share > MAX_FALSE_SHARE and statistics.false_share * total > MIN_FALSE_COUNT:
        warnings.append(f"an estimated {statistics.false_share:.0%} of the {total} items are not posts")
    if total and statistics.mean_confidence < LOW_CONFIDENCE:
        warnings.append(
            f"mean confidence is {statistics.mean_confidence:.2f}, and "
            f"{statistics.low_confidence_count} of {total} posts are below {LOW_CONFIDENCE}"
        )
    return warnings

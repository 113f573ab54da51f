"""Selects the URLs that a later run visits again: a few, however large the blog is."""

from blogcrawl.storage.blogs import BlogRecord
from blogcrawl.storage.frontier import Frontier
from blogcrawl.storage.frontier_entry import Priority

# The first two failures, or eight for a known post, are retried by the next run. After that, the backoff is
# 2 runs, doubling from the ninth failure up to 32; or an hour, doubling up to five days, if that is sooner.
IS_RETRY_DUE = """status IN ('failed', 'unconfirmed') AND (
    failure_count <= iif(post_id IS NOT NULL AND status = 'failed', 8, 2)
    OR visited_run + (2 << min(max(failure_count - 8, 0), 4)) <= ?
    OR downloaded_at + (450 << min(failure_count, 10)) <= ?
)"""
# A blog may have hundreds of dead links. Each run retries a sample, and the rest if any failed URL recovers.
IS_MISSING_PAGE = "(kind = 'page' AND outcome IS 'not_found' AND post_id IS NULL)"
RETRIED_MISSING_PAGE_COUNT = 10
# The same holds for pages that need JavaScript, because an outage page may be such a page.
IS_UNRENDERED = "outcome = 'needs_javascript' AND status = 'rejected'"
RETRIED_UNRENDERED_PAGE_COUNT = 3
REVISITED_SITEMAP_COUNT = 3
REVISITED_LISTING_COUNT = 3
TRACED_POST_COUNT = 5
LEAST_RECENT = "ORDER BY visited_run, rowid LIMIT"


def requeue_for_new_run(frontier: Frontier, blog: BlogRecord) -> None:
    """Queue the home page, the feed, the sitemaps that may have changed, and the retries that are due."""
    now = (blog.run_number, blog.started_at)
    _requeue_entries(frontier, f"status = 'postponed' OR {IS_RETRY_DUE} AND NOT {IS_MISSING_PAGE}", *now)
    sample = f"ORDER BY failure_count, priority, rowid DESC LIMIT {RETRIED_MISSING_PAGE_COUNT}"
    _requeue_entries(frontier, f"{IS_RETRY_DUE} AND {IS_MISSING_PAGE}", *now, order=sample)
    _requeue_entries(frontier, IS_UNRENDERED, order=f"{LEAST_RECENT} {RETRIED_UNRENDERED_PAGE_COUNT}")
    _requeue_entries(frontier, "kind IN ('seed', 'home') OR key = ?", blog.feed_key)
    least_recent = f"{LEAST_RECENT} {REVISITED_SITEMAP_COUNT}"
    _requeue_entries(frontier, "kind = 'sitemap' AND outcome = 'sitemap'", order=least_recent)
    # An index's lastmod for a part shows a change, unless it is missing or within a day of the last visit.
    may_have_changed = """kind = 'sitemap_part' AND outcome = 'sitemap' AND sitemap_key IS NOT NULL
        AND (sitemap_lastmod = '' OR sitemap_lastmod >= date(downloaded_at - 86400, 'unixepoch'))"""
    _requeue_entries(frontier, may_have_changed, order=least_recent)
    _requeue_entries(frontier, may_have_changed, order="ORDER BY rowid DESC LIMIT 1")
    if not blog.has_sitemap:
        _requeue_entries(frontier, "kind = 'sitemap_guess' AND key GLOB '*/sitemap.xml'")


def requeue_post_sources(frontier: Frontier, blog: BlogRecord) -> None:
    """Queue the few other URLs at which a new post may appear."""
    guessed_kinds = ("feed_guess" * (not blog.feed_key), "sitemap_guess" * (not blog.has_sitemap))
    _requeue_entries(
        frontier, "kind IN (?, ?) AND status != 'pending'", *guessed_kinds, order=f"{LEAST_RECENT} 1"
    )
    if blog.has_shared_pages:
        _requeue_entries(
            frontier, "outcome = 'shared'", order=f"ORDER BY recency DESC LIMIT {REVISITED_LISTING_COUNT}"
        )
    if not blog.feed_key:
        is_productive_listing = (
            "kind IN ('page', 'pagination', 'listing') AND listed_count AND key NOT GLOB '*[0-9]*'"
        )
        _requeue_entries(
            frontier,
            is_productive_listing,
            order=f"ORDER BY listed_count DESC LIMIT {REVISITED_LISTING_COUNT}",
        )
    newest = frontier.select(f"outcome = 'post' ORDER BY published DESC, rowid LIMIT {TRACED_POST_COUNT}")
    keys = {post.referrer_key for post in newest}
    if newest and not newest[0].is_listed and not newest[0].is_announced:
        keys.add(newest[0].key)  # For its link to the next post.
    for key in keys - {None}:
        _requeue_entries(frontier, "key = ? AND status = 'done'", key)


def requeue_all(frontier: Frontier) -> None:
    """Queue every URL, without conditional requests."""
    frontier.update(
        "status = 'pending', validators = NULL, is_listed = 0",
        "kind NOT LIKE 'api%' AND outcome IS NOT 'part'",
    )


def requeue_listings(frontier: Frontier) -> None:
    """Queue the listings that have shown posts, and those that were skipped."""
    _requeue_entries(frontier, "kind = 'listing' AND (listed_count OR status = 'skipped')")


def requeue_skipped_pages(frontier: Frontier) -> None:
    """Queue the pages that were skipped as a trap."""
    _requeue_entries(frontier, "kind IN ('page', 'pagination', 'listing') AND status = 'skipped'")


def requeue_sampled_failures(frontier: Frontier, before_run: int) -> None:
    """Queue all the pages of which a run retries only a sample, unless visited since `before_run`."""
    condition = f"{IS_MISSING_PAGE} AND status IN ('failed', 'unconfirmed') OR {IS_UNRENDERED}"
    _requeue_entries(frontier, f"({condition}) AND visited_run < ?", before_run)


def requeue_unrendered_pages(frontier: Frontier) -> None:
    """Queue the pages that were rejected because they need JavaScript."""
    _requeue_entries(frontier, IS_UNRENDERED)


def requeue_announced_copies(frontier: Frontier, before_run: int) -> int:
    """Queue the copies that a feed or sitemap lists, unless visited since `before_run`. Count them."""
    is_listed = "(sitemap_key IS NOT NULL OR source_entry IS NOT NULL)"
    return _requeue_entries(frontier, f"outcome = 'copy' AND {is_listed} AND visited_run < ?", before_run)


def requeue_skipped_feeds(frontier: Frontier) -> None:
    """Queue the feeds that were skipped because another one worked."""
    _requeue_entries(frontier, "kind IN ('feed', 'feed_guess') AND status = 'skipped'")


def requeue_posts(frontier: Frontier, count: int, before_run: int = 2**62) -> int:
    """Queue the `count` newest posts that were last visited before `before_run`. Count them."""
    condition = "outcome = 'post' AND status != 'sampled' AND visited_run < ?"
    return _requeue_entries(
        frontier, condition, before_run, order=f"ORDER BY recency DESC, rowid LIMIT {count:d}"
    )


def requeue_for_reextraction(frontier: Frontier) -> None:
    """Queue every post that is not queued already."""
    assignments = f"status = 'pending', priority = {Priority.REEXTRACTION:d}"
    frontier.update(assignments, "outcome IN ('post', 'shared') AND status IN ('done', 'unverified')")


def requeue_for_corrections(frontier: Frontier) -> None:
    """Queue every post, and every page that new corrections may turn into one."""
    requeue_for_reextraction(frontier)
    frontier.update("status = 'pending', validators = NULL", "outcome = 'not_a_post'")
    requeue_skipped_pages(frontier)


def reset_future_downloads(frontier: Frontier, now: float) -> None:
    """Treat the downloads that are dated after `now`, by a clock that was wrong, as made long ago."""
    frontier.update("downloaded_at = 1", "downloaded_at > ?", now)


def _requeue_entries(frontier: Frontier, condition: str, *values: object, order: str = "") -> int:
    return frontier.update("status = 'pending'", condition, *values, order=order)

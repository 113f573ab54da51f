"""Records the result of a blog's run, for the log and for `blogcrawl status`."""

import time
from collections import Counter

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.discovery.scope import Scope
from blogcrawl.crawling.verification.failures import DEFINITE_OUTCOMES
from blogcrawl.extraction.page_type.diagnosis import BlogStatistics, diagnose_blog
from blogcrawl.extraction.page_type.url_features import compute_url_features
from blogcrawl.extraction.rejection import Rejection
from blogcrawl.middlewares.rendering.settings import INSTALL_COMMAND
from blogcrawl.storage.blogs import save_blog
from blogcrawl.storage.frontier_entry import Outcome, UrlStatus
from blogcrawl.storage.posts import count_posts
from blogcrawl.storage.status import (
    UrlGroup,
    count_relocated_entries,
    count_urls,
    list_page_urls,
    summarize_posts,
)

MAX_ERROR_COUNT = 5
MIN_REPORTED_UNCONFIRMED_COUNT = 3  # Fewer are usually links such as /random or /login.
UNCLASSIFIED_OUTCOMES = {
    None,
    Outcome.SHARED,
    Outcome.COPY,
    Outcome.PART,
    Outcome.EXCLUDED,
    Outcome.OUTSIDE_DATE_RANGE,
}
UNREPORTED_OUTCOMES = DEFINITE_OUTCOMES | {
    Outcome.MEDIA,
    Outcome.POST,
    Outcome.COPY,
    Outcome.NOT_A_POST,
    Outcome.FORBIDDEN,
}


def summarize_run(blog: Blog) -> None:
    """Set and save the record's errors and warnings, and whether the blog has failed."""
    record, groups = blog.record, count_urls(blog.database, blog.record.id)
    post_count = count_posts(blog.database, record.id) or sum(
        group.url_count
        for group in groups
        if group.outcome in (Outcome.POST, Outcome.EXCLUDED)
        or (group.is_post_candidate and group.status == UrlStatus.POSTPONED)
    )
    record.errors = [blog.abort_reason] if blog.abort_reason else []
    record.errors += _describe_failures(groups, post_count, blog.abort_reason)
    if not blog.arguments.render and any(_is_unrendered(group, post_count) for group in groups):
        record.errors.append(f"to render its pages, run {INSTALL_COMMAND} and add -a render=true")
    seed, prefix = blog.frontier.get("seed"), blog.scope.path_prefix
    if not post_count and not blog.abort_reason:
        record.errors.append("no posts found" + f" under {prefix}/: is that its home page?" * bool(prefix))
    if (
        record.outside_patterns
        and post_count
        and seed
        and seed.outcome == Outcome.HOME
        and not seed.listed_count
    ):
        record.errors.append(f"no posts under {prefix}/, so only those in its feed: is that its home page?")
    if seed and seed.outcome == Outcome.HOME and blog.scope.host != Scope(blog.seed.url).host:
        record.errors.append(f"moved to {record.home_url}")
    record.warnings = diagnose_blog(_collect_statistics(blog, groups))
    record.has_failed = bool(blog.abort_reason) or not post_count
    if not record.has_failed:
        record.succeeded_at = time.time()
    save_blog(blog.database, record)


def _collect_statistics(blog: Blog, groups: list[UrlGroup]) -> BlogStatistics:
    posts = summarize_posts(blog.database, blog.record.id)
    visited = [
        group for group in groups if group.is_post_candidate and group.outcome not in UNCLASSIFIED_OUTCOMES
    ]
    # Many sitemaps list every tag page, and some feeds list sections. Rejecting those is no error.
    in_feed = [group for group in visited if group.in_feed and group.message != Rejection.LISTING]
    failed_count = sum(group.url_count for group in in_feed if group.outcome != Outcome.POST)
    if failed_count:
        failed_count -= count_relocated_entries(blog.database, blog.record.id)
    is_listing_url = [
        compute_url_features(url).is_listing_url
        for url, in_sitemap in list_page_urls(blog.database, blog.record.id, Outcome.NOT_A_POST)
        if in_sitemap
    ]
    listing_count = sum(map(bool, is_listing_url))
    post_urls = (url for url, _ in list_page_urls(blog.database, blog.record.id, Outcome.POST))
    return BlogStatistics(
        post_count=posts.post_count,
        low_confidence_count=posts.low_confidence_count,
        mean_confidence=posts.mean_confidence,
        duplicate_text_count=posts.duplicate_text_count,
        false_share=blog.evidence.estimate_false_share(post_urls),
        sitemap_page_count=sum(group.url_count for group in visited if group.in_sitemap) - listing_count,
        sitemap_rejected_count=len(is_listing_url) - listing_count,
        feed_entry_count=sum(group.url_count for group in in_feed),
        feed_failed_count=failed_count,
        unmatched_selectors=tuple(blog.record.unmatched_selectors) if blog.seed.selectors else (),
    )


def _is_unrendered(group: UrlGroup, post_count: int) -> bool:
    # A few pages that need JavaScript are demonstrations or games.
    return group.outcome == Outcome.NEEDS_JAVASCRIPT and group.url_count >= post_count


def _describe_failures(groups: list[UrlGroup], post_count: int, abort_reason: str | None) -> list[str]:
    counts = Counter[str]()
    for group in groups:
        if group.status == UrlStatus.UNCONFIRMED:
            is_reported = (
                group.is_post_candidate
                and group.outcome not in UNREPORTED_OUTCOMES
                and group.url_count >= MIN_REPORTED_UNCONFIRMED_COUNT
            )
        else:
            is_reported = group.status in (UrlStatus.FAILED, UrlStatus.REJECTED)
        is_exception = group.outcome == Outcome.NEEDS_JAVASCRIPT and not _is_unrendered(group, post_count)
        if is_reported and not is_exception and group.message and group.message != abort_reason:
            counts[group.message] += group.url_count
    return [
        f"{message} ({count} page{'s' * (count > 1)})"
        for message, count in counts.most_common(MAX_ERROR_COUNT)
    ]

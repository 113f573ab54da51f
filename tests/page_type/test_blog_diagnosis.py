"""Warnings about blogs whose result is doubtful."""

import pytest
from blog_server import make_post

from blogcrawl.extraction.page_type.diagnosis import BlogStatistics, diagnose_blog


@pytest.mark.parametrize(
    ("counts", "expected_text"),
    [
        ({"sitemap_page_count": 90, "sitemap_rejected_count": 70}, "70 of 90"),
        ({"feed_entry_count": 10, "feed_failed_count": 5}, "5 of 10"),
        ({"false_share": 0.1}, "10% of the 20"),
        ({"duplicate_text_count": 8}, "8 of 20"),
        ({"unmatched_selectors": ("body: .text",)}, "body: .text"),
        ({"mean_confidence": 0.3, "low_confidence_count": 15}, "15 of 20"),
    ],
)
def test_each_fault_gives_one_warning_with_its_counts(counts, expected_text):
    (warning,) = diagnose_blog(BlogStatistics(post_count=20, **counts))
    assert expected_text in warning


@pytest.mark.parametrize(
    "statistics",
    [
        BlogStatistics(),
        BlogStatistics(post_count=2, false_share=0.1),
        BlogStatistics(post_count=200, false_share=0.01),
        BlogStatistics(post_count=2, sitemap_page_count=5, sitemap_rejected_count=3),
        BlogStatistics(post_count=20, sitemap_page_count=30, sitemap_rejected_count=10),
        BlogStatistics(post_count=20, feed_entry_count=10, feed_failed_count=4),
        BlogStatistics(post_count=20, duplicate_text_count=4),
        BlogStatistics(post_count=20, mean_confidence=0.93, low_confidence_count=1),
    ],
)
def test_ordinary_counts_give_no_warning(statistics):
    assert diagnose_blog(statistics) == []


def test_status_warns_about_missing_feed_entries_only_if_their_posts_were_not_found(blog, cli_runner):
    stale_links, missing_posts = blog(6), blog(6)
    for site, first_number in ((stale_links, 1), (missing_posts, 50)):
        entries = [make_post(number, f"/old/{number}/") for number in range(first_number, first_number + 5)]
        site.routes["/feed.xml"] = (200, {"Content-Type": "application/rss+xml"}, site.render_feed(entries))

    cli_runner.crawl([stale_links, missing_posts])

    statuses = cli_runner.read_status()
    assert statuses[stale_links.home]["warnings"] == []
    assert statuses[missing_posts.home]["warnings"] == ["5 of 5 feed entries gave no post"]

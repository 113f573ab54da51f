"""The text that `blogcrawl status` prints."""

from collections.abc import Sequence
from typing import NamedTuple

from blogcrawl.extraction.page_type.diagnosis import LOW_CONFIDENCE
from blogcrawl.storage.reports import PageError
from blogcrawl.storage.status import BlogStatus
from blogcrawl.terminal import sanitize_terminal_text

MAX_LISTED_BLOG_COUNT = 30
HEADINGS = ("Blog", "Posts", "New", "Unsure", "Last success", "Found by", "Trouble")
_NUMERIC_COLUMNS = (1, 2, 3)


class Totals(NamedTuple):
    blog_count: int
    failed_count: int
    doubtful_count: int
    post_count: int
    new_post_count: int
    low_confidence_count: int


def compute_totals(blogs: Sequence[BlogStatus]) -> Totals:
    """Return the counts of `blogs`, summed."""
    return Totals(
        blog_count=len(blogs),
        failed_count=sum(blog.has_failed for blog in blogs),
        doubtful_count=sum(bool(blog.warnings) for blog in blogs),
        post_count=sum(blog.post_count for blog in blogs),
        new_post_count=sum(blog.new_post_count for blog in blogs),
        low_confidence_count=sum(blog.low_confidence_count for blog in blogs),
    )


def compute_severity(blog: BlogStatus) -> int:
    """Return 3 for a failed blog, 2 for one with warnings, 1 for errors on some pages, and otherwise 0."""
    return 3 if blog.has_failed else 2 if blog.warnings else int(bool(blog.errors))


def format_discovery(blog: BlogStatus) -> str:
    """Return the number of posts that each route found, such as "feed 10, sitemap 32"."""
    return ", ".join(f"{route} {count:,}" for route, count in blog.discovered_by.items())


def format_overview(blogs: Sequence[BlogStatus], *, lists_all: bool = False) -> list[str]:
    """Return the totals and a table. Of many blogs, it has only the most severe, unless `lists_all`."""
    totals = compute_totals(blogs)
    lines = [
        f"Blogs: {totals.blog_count:,} ({totals.failed_count:,} failed, {totals.doubtful_count:,} doubtful)",
        f"Posts: {totals.post_count:,} ({totals.new_post_count:,} new in the last run, "
        f"{totals.low_confidence_count:,} with confidence below {LOW_CONFIDENCE})",
        "",
    ]
    if lists_all or len(blogs) <= MAX_LISTED_BLOG_COUNT:
        return lines + _format_table(blogs)
    flagged = sorted(filter(compute_severity, blogs), key=compute_severity, reverse=True)
    listed = flagged[:MAX_LISTED_BLOG_COUNT]
    return [
        *lines,
        *([*_format_table(listed), ""] if listed else []),
        f"Blogs that need attention: {len(flagged):,} ({len(listed)} listed). "
        "Use --all for every blog, or --blog URL for the pages of one.",
    ]


def format_blog(blog: BlogStatus, page_errors: Sequence[PageError]) -> list[str]:
    """Return the blog's row of the table, and a line for each page that gave no post."""
    lines = [*_format_table([blog]), "", f"Pages that failed or were rejected: {len(page_errors):,}"]
    return lines + [_sanitize_line(f"  {error.url}  {error.reason}") for error in page_errors]


def _format_table(blogs: Sequence[BlogStatus]) -> list[str]:
    rows = [HEADINGS, *([_sanitize_line(cell) for cell in _format_row(blog)] for blog in blogs)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.rjust(width) if index in _NUMERIC_COLUMNS else cell.ljust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]


def _format_row(blog: BlogStatus) -> list[str]:
    counts = (blog.post_count, blog.new_post_count, blog.low_confidence_count)
    last_success = blog.last_success[:16].replace("T", " ") if blog.last_success else "never"
    error_summary = "; ".join([*blog.errors, *(f"doubtful: {warning}" for warning in blog.warnings)])
    return [
        blog.url,
        *(f"{count:,}" for count in counts),
        last_success,
        format_discovery(blog),
        f"failed: {error_summary}" if blog.has_failed else error_summary,
    ]


def _sanitize_line(text: str) -> str:
    return sanitize_terminal_text(text).replace("\n", " ")

"""The summary of each blog that the crawl's log and `blogcrawl status` show."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any, NamedTuple

from blogcrawl.extraction.page_type.diagnosis import LOW_CONFIDENCE
from blogcrawl.storage.blogs import BlogRecord, load_all_blogs
from blogcrawl.storage.frontier_entry import Outcome, UrlStatus
from blogcrawl.timestamps import format_timestamp

COUNT_POSTS = f"""SELECT blog_id, discovered_by, count(), total(confidence < {LOW_CONFIDENCE}) FROM posts
    WHERE NOT is_deleted {{}} GROUP BY blog_id, discovered_by"""


@dataclass(frozen=True)
class BlogStatus:
    url: str
    post_count: int
    new_post_count: int  # Items written in the blog's last run, including revisions.
    low_confidence_count: int
    last_success: str | None
    discovered_by: dict[str, int]
    has_failed: bool
    errors: list[str]
    warnings: list[str]  # Indications that the written posts are wrong.

    def to_json(self) -> dict[str, Any]:
        """Return the object that `status --json` prints. Its keys are public."""
        return {
            "blog": self.url,
            "posts": self.post_count,
            "new_posts": self.new_post_count,
            "last_success": self.last_success,
            "discovered_by": self.discovered_by,
            "low_confidence": self.low_confidence_count,
            "failed": self.has_failed,
            "trouble": self.errors,
            "warnings": self.warnings,
        }


class UrlGroup(NamedTuple):
    """The number of a blog's URLs that have the same values in the other fields."""

    status: UrlStatus
    outcome: Outcome | None
    message: str | None
    is_post_candidate: bool
    in_feed: bool
    in_sitemap: bool
    url_count: int


class PostSummary(NamedTuple):
    post_count: int
    low_confidence_count: int
    mean_confidence: float
    duplicate_text_count: int  # Posts that have text, and share it with another post.


def summarize_posts(database: Connection, blog_id: int) -> PostSummary:
    """Return statistics of the blog's posts that are not deleted."""
    query = f"""SELECT count(), total(confidence < {LOW_CONFIDENCE}), coalesce(avg(confidence), 1),
        total(copy_count > 1 AND longest_row_hash IS NOT NULL) FROM (
            SELECT confidence, longest_row_hash, count() OVER (PARTITION BY text_hash) AS copy_count
            FROM posts WHERE blog_id = ? AND NOT is_deleted
        )"""
    post_count, low_count, mean_confidence, duplicate_count = database.execute(query, [blog_id]).fetchone()
    return PostSummary(post_count, int(low_count), mean_confidence, int(duplicate_count))


def load_blog_statuses(database: Connection) -> list[BlogStatus]:
    """Return the status of every blog, in the order of their keys."""
    rows_by_blog = defaultdict(list)
    for row in database.execute(COUNT_POSTS.format("")):
        rows_by_blog[row[0]].append(row)
    return [_build_status(blog, rows_by_blog[blog.id]) for blog in load_all_blogs(database).values()]


def load_blog_status(database: Connection, blog: BlogRecord) -> BlogStatus:
    """Return the status of one blog."""
    return _build_status(blog, database.execute(COUNT_POSTS.format("AND blog_id = ?"), [blog.id]).fetchall())


def count_urls(database: Connection, blog_id: int) -> list[UrlGroup]:
    """Return the blog's visited URLs, counted in groups."""
    query = """SELECT status, outcome, message, kind = 'page', source_entry IS NOT NULL,
        sitemap_lastmod IS NOT NULL, count() FROM urls WHERE blog_id = ? GROUP BY 1, 2, 3, 4, 5, 6"""
    return [
        UrlGroup(UrlStatus(status), outcome and Outcome(outcome), *rest)
        for status, outcome, *rest in database.execute(query, [blog_id])
    ]


def list_page_urls(database: Connection, blog_id: int, outcome: Outcome) -> list[tuple[str, bool]]:
    """Return each possible post's URL that has `outcome`, and whether it is in the sitemap."""
    query = """SELECT url, sitemap_lastmod IS NOT NULL FROM urls
        WHERE blog_id = ? AND kind = 'page' AND outcome = ?"""
    return database.execute(query, [blog_id, outcome]).fetchall()


def count_relocated_entries(database: Connection, blog_id: int) -> int:
    """Return the number of feed entries whose page is missing, but whose title is that of a post."""
    query = """SELECT count() FROM urls WHERE blog_id = :blog_id AND kind = 'page' AND outcome = :outcome
        AND json_extract(source_entry, '$.title') IN (SELECT title FROM posts WHERE blog_id = :blog_id)"""
    return int(database.execute(query, {"blog_id": blog_id, "outcome": Outcome.NOT_FOUND}).fetchone()[0])


def _build_status(blog: BlogRecord, rows: list[tuple[int, str | None, int, float]]) -> BlogStatus:
    counts = Counter({route: count for _, route, count, _ in rows})
    return BlogStatus(
        url=blog.url,
        post_count=counts.total(),
        new_post_count=blog.new_post_count,
        low_confidence_count=int(sum(row[3] for row in rows)),
        last_success=format_timestamp(blog.succeeded_at) if blog.succeeded_at else None,
        discovered_by={route: count for route, count in counts.items() if route},
        has_failed=blog.has_failed,
        errors=blog.errors,
        warnings=blog.warnings,
    )

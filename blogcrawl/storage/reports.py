"""Read-only queries on a state, for `blogcrawl status`."""

from collections import defaultdict
from sqlite3 import Connection
from typing import NamedTuple

from blogcrawl.storage.frontier_entry import Outcome, UrlStatus


class PageError(NamedTuple):
    url: str
    status: UrlStatus
    reason: str


class PostSummary(NamedTuple):
    url: str
    title: str
    confidence: float


def load_page_errors(database: Connection, blog_id: int) -> list[PageError]:
    """Return the blog's failed pages, then its rejected pages, then those classified as not a post."""
    query = """SELECT url, status, coalesce(message, replace(outcome, '_', ' '), '') FROM urls
        WHERE blog_id = :blog AND (status IN (:failed, :rejected, :unconfirmed)
            OR kind = 'page' AND status IN (:done, :skipped) AND outcome NOT IN (:post, :copy))
        ORDER BY status != :failed, status != :rejected, 3, url"""
    parameters = {member.name.lower(): member.value for member in (*UrlStatus, Outcome.POST, Outcome.COPY)}
    rows = database.execute(query, parameters | {"blog": blog_id})
    return [PageError(url, UrlStatus(status), reason) for url, status, reason in rows]


def count_posts_by_month(database: Connection) -> dict[str, int]:
    """Return the number of dated posts for each YYYY-MM, in order."""
    query = """SELECT substr(published, 1, 7), count() FROM posts
        WHERE NOT is_deleted AND published GLOB '[0-9][0-9][0-9][0-9]-[01][0-9]*' GROUP BY 1 ORDER BY 1"""
    return dict(database.execute(query))


def count_posts_by_language(database: Connection) -> dict[str | None, int]:
    """Return the number of posts for each language, most frequent first."""
    query = "SELECT language, count() FROM posts WHERE NOT is_deleted GROUP BY 1 ORDER BY 2 DESC, 1"
    return dict(database.execute(query))


def load_least_confident_posts(database: Connection, limit: int) -> dict[str, list[PostSummary]]:
    """Return up to `limit` posts for each blog key, least confident first."""
    query = """SELECT blogs.key, url, title, confidence FROM (
            SELECT blog_id, url, title, confidence,
                row_number() OVER (PARTITION BY blog_id ORDER BY confidence, url) AS rank
            FROM posts WHERE NOT is_deleted AND confidence IS NOT NULL AND url IS NOT NULL
        ) JOIN blogs ON blogs.id = blog_id WHERE rank <= ? ORDER BY rank"""
    posts = defaultdict(list)
    for blog_key, *values in database.execute(query, [limit]):
        posts[blog_key].append(PostSummary(*values))
    return posts


def load_rejected_candidates(database: Connection, blog_id: int) -> dict[str, str]:
    """Return the reason by URL for each page that looked like a post until it was fetched."""
    query = """SELECT url, coalesce(message, 'not a post') FROM urls
        WHERE blog_id = ? AND kind = 'page' AND outcome = ? ORDER BY source_entry IS NULL, length(url) DESC"""
    return dict(database.execute(query, [blog_id, Outcome.NOT_A_POST]))


def load_post_urls(database: Connection, blog_id: int) -> list[str]:
    """Return the URL of each post that has been written for the blog, including deleted ones."""
    return [
        url
        for [url] in database.execute(
            "SELECT url FROM posts WHERE blog_id = ? AND url IS NOT NULL", [blog_id]
        )
    ]

"""The table `blogs`: the stored record of each blog."""

import json
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import Any, Self

from blogcrawl.storage.database import CorruptStateError
from blogcrawl.storage.schema import TABLES_BY_BLOG
from blogcrawl.urls import compute_url_key

# The stored keys, each of which names the attribute that holds its value.
RECORD_KEYS = (
    "id url home_url feed_key feed_entry_keys outside_patterns has_sitemap has_sitemap_gaps has_pagination "
    "has_unverified_urls has_sampled is_sample_extended miss_counts error_page_checksums closing_tag_counts "
    "current_lastmod_run has_shared_pages post_patterns productive_patterns template_key corrections_key "
    "unmatched_selectors run_number started_at completed_at succeeded_at blocked_until new_post_count "
    "has_failed errors warnings"
).split()


@dataclass
class BlogRecord:
    """One row of the table `blogs`. Times are Unix times."""

    id: int
    url: str  # The seed.
    home_url: str | None = None  # The seed's URL after redirects.
    feed_key: str | None = None
    feed_entry_keys: list[str] = field(default_factory=list)  # The feed's first page, in order.
    outside_patterns: list[str] = field(default_factory=list)  # Of posts outside the blog's path prefix.
    has_sitemap: bool = False
    has_sitemap_gaps: bool = False  # A post has been found that a sitemap should list, but none does.
    has_pagination: bool = False
    has_unverified_urls: bool = False  # See UrlStatus.UNVERIFIED.
    has_shared_pages: bool = False  # See Outcome.SHARED.
    has_sampled: bool = False
    is_sample_extended: bool = False  # Known posts have been queued to complete the present sample.
    miss_counts: dict[str, int] = field(default_factory=dict)  # See crawling/discovery/traps.py.
    post_patterns: list[str] = field(default_factory=list)
    productive_patterns: list[str] = field(default_factory=list)  # Of pages that have led to a post.
    error_page_checksums: list[str] = field(default_factory=list)  # See crawling/verification/error_pages.py.
    closing_tag_counts: list[int] = field(default_factory=lambda: [0, 0])  # Pages without and with </html>.
    template_key: str | None = None  # The extractor key with which the templates were fitted.
    corrections_key: str = ""  # Identifies the corrections for which the pages were last queued.
    unmatched_selectors: list[str] = field(default_factory=list)
    current_lastmod_run: int = 0  # Since this run, nearly every lastmod has been the present day.
    run_number: int = 0
    started_at: float = 0
    completed_at: float = 0  # When a run last emptied the queue.
    succeeded_at: float | None = None
    blocked_until: float = 0  # From Retry-After.
    # The results of the latest run.
    new_post_count: int = 0
    has_failed: bool = False
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def to_json(self) -> str:
        """Return the stored form."""
        return json.dumps({key: getattr(self, key) for key in RECORD_KEYS})

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Read the result of `to_json`. Raise CorruptStateError if `text` is not one."""
        try:
            values: dict[str, Any] = json.loads(text)
            return cls(**{key: values[key] for key in RECORD_KEYS if key in values})
        except (ValueError, TypeError) as error:
            raise CorruptStateError("blogs", error) from None


def load_blog(database: Connection, key: str, url: str) -> BlogRecord:
    """Return the blog with this key, after adding it with the seed `url` if it is new."""
    if row := database.execute("SELECT record FROM blogs WHERE key = ?", [key]).fetchone():
        return BlogRecord.from_json(row[0])
    [blog_id] = database.execute("INSERT INTO blogs (key) VALUES (?) RETURNING id", [key]).fetchone()
    save_blog(database, blog := BlogRecord(blog_id, url))
    return blog


def load_all_blogs(database: Connection) -> dict[str, BlogRecord]:
    """Return every blog by its key, in the order of the keys."""
    rows = database.execute("SELECT key, record FROM blogs ORDER BY key")
    return {key: BlogRecord.from_json(record) for key, record in rows}


def save_blog(database: Connection, blog: BlogRecord) -> None:
    """Update the row of a blog that `load_blog` returned."""
    database.execute("UPDATE blogs SET record = ? WHERE id = ?", [blog.to_json(), blog.id])


def load_evidence(database: Connection, blog_id: int) -> bytes | None:
    """Return the blog's serialised page-type evidence, or None."""
    row = database.execute("SELECT data FROM evidence WHERE blog_id = ?", [blog_id]).fetchone()
    return row and row[0]


def save_evidence(database: Connection, blog_id: int, data: bytes) -> None:
    """Replace the blog's serialised page-type evidence."""
    database.execute("REPLACE INTO evidence VALUES (?, ?)", (blog_id, data))


def reassign_moved_blogs(database: Connection, seed_urls: dict[str, str]) -> dict[int, BlogRecord]:
    """Give each new seed the record of an unlisted blog that is known to have moved there.

    `seed_urls` maps the key of each seed to its URL. Return the blogs that remain unlisted, by ID.
    """
    blogs, unlisted_blogs = load_all_blogs(database), {}
    for key in sorted(blogs.keys() - seed_urls.keys()):
        blog = blogs[key]
        home_key = compute_url_key(blog.home_url or blog.url)
        if home_key in seed_urls and home_key not in blogs:
            blogs[home_key] = blog
            _change_seed(database, blog, seed_urls[home_key])
        else:
            unlisted_blogs[blog.id] = blog
    return unlisted_blogs


def merge_blogs(database: Connection, former: BlogRecord, current: BlogRecord) -> None:
    """Continue `former` under the seed of `current`, which is deleted after its posts and URLs are added."""
    database.execute("UPDATE posts SET blog_id = ? WHERE blog_id = ?", (former.id, current.id))
    update = "UPDATE OR IGNORE urls SET blog_id = ? WHERE blog_id = ? AND post_id IS NOT NULL"
    database.execute(update, (former.id, current.id))
    delete_blog(database, current.id)
    former.home_url = current.home_url
    _change_seed(database, former, current.url)


def delete_blog(database: Connection, blog_id: int) -> None:
    """Delete a blog's rows from every table."""
    for table in TABLES_BY_BLOG:
        database.execute(f"DELETE FROM {table} WHERE blog_id = ?", [blog_id])
    database.execute("DELETE FROM blogs WHERE id = ?", [blog_id])


def _change_seed(database: Connection, blog: BlogRecord, url: str) -> None:
    blog.url = url
    database.execute("UPDATE blogs SET key = ? WHERE id = ?", (compute_url_key(url), blog.id))
    save_blog(database, blog)

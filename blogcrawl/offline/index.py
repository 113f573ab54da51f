"""A temporary database that groups the input by blog, so that memory use is independent of its size."""

import math
import pickle
import re
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from blogcrawl.extraction.template.induction import SAMPLE_SIZE
from blogcrawl.offline.batches import ExtractedPost, PackedPage, convert_file_url, pack_document
from blogcrawl.offline.inputs import SavedDocument
from blogcrawl.processing.sampling import compute_sample_order
from blogcrawl.sources.feeds import Feed
from blogcrawl.urls import compute_host_key, compute_url_key, normalize_url

# A larger blog is split into batches, each of which is a random sample of it.
BATCH_PAGE_COUNT = 500
BATCH_BYTES = 48 << 20
_COMMENT_URL = re.compile(r"(?i)#comment|[?&]showComment=")
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE pages (blog_url, key, key_hash, size, is_variant, fetched_at, is_sample);
    CREATE INDEX pages_by_blog ON pages (blog_url);
    CREATE TABLE documents (data);  -- Has the row IDs of `pages`, which stays quick to sort.
    CREATE TABLE entries (key PRIMARY KEY, host, feed_depth, size, entry);
    CREATE TABLE feed_depths (host PRIMARY KEY, depth);
    CREATE TABLE posts (row_id, is_variant, post);
    CREATE INDEX posts_by_variant ON posts (is_variant);
    CREATE TABLE claimed_ids (id PRIMARY KEY);
"""
# Feeds below a site's main one, such as /tags/index.xml, may list pages that are no posts.
_JOIN_ENTRIES = """
    LEFT JOIN entries ON entries.key = pages.key
    AND feed_depth = (SELECT depth FROM feed_depths WHERE feed_depths.host = entries.host)
"""


class BlogPart(NamedTuple):
    """The pages of one batch. All captures of a URL are in the same part."""

    blog_url: str
    pages: list[PackedPage]
    sample: list[PackedPage]


class PageIndex:
    """Stores pages and feed entries until extraction, and posts until they are written.

    Nothing that it returns depends on the order in which pages were added.
    """

    def __init__(self) -> None:
        self._database = sqlite3.connect("")  # SQLite deletes the file however the process ends.
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        """Delete the database."""
        self._database.close()

    def add_page(self, saved: SavedDocument) -> None:
        """Store `saved` under its blog, keyed by its post ID or else by its URL."""
        document, metadata = saved.document, saved.metadata
        # The ID that a crawl gave follows its post to a new URL.
        key = metadata.post_id if metadata else compute_url_key(convert_file_url(document.url))
        is_variant = "?" in document.url and normalize_url(document.url) != document.url
        is_sample = bool(metadata and metadata.is_sample)
        values = (key, compute_sample_order(key), len(document.body), is_variant, document.fetched_at)
        self._database.execute("INSERT INTO documents VALUES (?)", [pack_document(saved)])
        self._database.execute(
            "INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)", (saved.blog_url, *values, is_sample)
        )

    def add_feed(self, feed: Feed, feed_url: str) -> None:
        """Record the entries of `feed` that are posts of its own site."""
        hosts = {compute_host_key(url) for url in (feed_url, feed.home_url or feed_url)}
        depth = compute_url_key(feed_url).partition("?")[0].count("/")
        for feed_entry in feed.entries:
            key, entry = compute_url_key(feed_entry.url), feed_entry.entry
            if (host := key.partition("/")[0]) not in hosts or _COMMENT_URL.search(feed_entry.url):
                continue
            self._database.execute(
                "INSERT INTO feed_depths VALUES (?1, ?2) ON CONFLICT DO UPDATE SET depth = min(depth, ?2)",
                (host, depth),
            )
            self._database.execute(
                "INSERT INTO entries VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE"
                " SET feed_depth = ?3, size = ?4, entry = ?5 WHERE (-?3, ?4) > (-feed_depth, size)",
                (key, host, depth, len(entry.html), pickle.dumps(entry)),
            )

    def iter_parts(self) -> Iterator[BlogPart]:
        """Yield the pages blog by blog, in parts of about BATCH_PAGE_COUNT pages or BATCH_BYTES at most."""
        totals = "SELECT blog_url, count(), total(size) FROM pages GROUP BY blog_url ORDER BY blog_url"
        for blog_url, page_count, size in self._database.execute(totals):
            part_count = math.ceil(max(page_count / BATCH_PAGE_COUNT, size / BATCH_BYTES))
            sample = self._database.execute(
                "SELECT rowid FROM pages WHERE blog_url = ? AND is_sample ORDER BY fetched_at, key LIMIT ?",
                (blog_url, SAMPLE_SIZE),
            )
            sample_pages = [self.load_page(row_id) for [row_id] in sample]
            parts = self._database.execute(
                "SELECT group_concat(rowid) FROM pages WHERE blog_url = ? GROUP BY key_hash % ?",
                (blog_url, part_count),
            )
            for [row_ids] in parts:
                ordered = f"SELECT rowid FROM pages WHERE rowid IN ({row_ids}) ORDER BY key, fetched_at"
                pages = [self.load_page(row_id) for [row_id] in self._database.execute(ordered)]
                yield BlogPart(blog_url, pages, sample_pages)

    def add_post(self, post: ExtractedPost) -> None:
        """Store `post` until `pop_posts` yields it."""
        values = (post.row_id, post.canonical_id is not None, pickle.dumps(post))
        self._database.execute("INSERT INTO posts VALUES (?, ?, ?)", values)

    def pop_posts(self, *, is_variant: bool) -> Iterator[ExtractedPost]:
        """Yield and remove the posts that name another page as canonical, or those that do not.

        The best copy of a post comes first: the one in a feed, at the shortest URL, and fetched last.
        """
        ordered = (
            f"SELECT posts.rowid FROM posts JOIN pages ON pages.rowid = row_id {_JOIN_ENTRIES}"
            " WHERE posts.is_variant = ? ORDER BY entry IS NULL, length(pages.key), pages.key,"
            " pages.is_variant, fetched_at DESC, row_id DESC, posts.rowid"
        )
        for [index] in self._database.execute(ordered, [is_variant]):
            [post] = self._database.execute("SELECT post FROM posts WHERE rowid = ?", [index]).fetchone()
            yield pickle.loads(post)
        self._database.execute("DELETE FROM posts WHERE is_variant = ?", [is_variant])

    def load_page(self, row_id: int) -> PackedPage:
        """Return the page with `row_id`, and its feed entry if it has one."""
        data, entry = self._database.execute(
            f"SELECT data, entry FROM pages JOIN documents ON documents.rowid = pages.rowid {_JOIN_ENTRIES}"
            " WHERE pages.rowid = ?",
            [row_id],
        ).fetchone()
        return PackedPage(row_id, data, entry)

    def claim_id(self, post_id: str) -> bool:
        """Return True the first time that it is called with `post_id`."""
        insert = "INSERT OR IGNORE INTO claimed_ids VALUES (?)"
        return bool(self._database.execute(insert, [post_id]).rowcount)

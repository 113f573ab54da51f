"""The queries and deletions on a state for `blogcrawl remove`."""

from collections.abc import Collection
from sqlite3 import Connection
from typing import NamedTuple

from blogcrawl.storage.blogs import delete_blog
from blogcrawl.storage.database import StorageError
from blogcrawl.storage.frontier_entry import UrlStatus
from blogcrawl.urls import compute_host_key, compute_post_id


class PostRows(NamedTuple):
    """The rows of one post in a state."""

    post_ids: set[str]  # Its ID, and the ID that each of its URLs would give.
    url_row_ids: set[int]
    blog_ids: set[int]


def find_post_rows(database: Connection, url: str, post_ids: Collection[str] = ()) -> PostRows:
    """Return the rows of the post that has or had the URL `url`, or has one of `post_ids`."""
    url_id = compute_post_id(url)
    # Every spelling of a URL contains its host, which is much cheaper to test than the ID.
    host = compute_host_key(url)
    query = """SELECT NULL, blog_id, url, id FROM posts WHERE {0}
        UNION ALL SELECT rowid, blog_id, url, post_id FROM urls WHERE {1}"""
    rows = [
        row
        for row in database.execute(query.format("instr(url, :host)", "instr(url, :host)"), {"host": host})
        if compute_post_id(row[2]) == url_id
    ]
    for post_id in {url_id, *post_ids, *(row[3] for row in rows if row[3])}:
        rows += database.execute(query.format("id = :id", "post_id = :id"), {"id": post_id})
    return PostRows(
        post_ids={row[3] for row in rows if row[3]}
        | {compute_post_id(row[2]) for row in rows if row[2] and row[3]},
        url_row_ids={row[0] for row in rows if row[0] is not None},
        blog_ids={row[1] for row in rows},
    )


def load_post_ids(database: Connection, blog_id: int) -> set[str]:
    """Return the ID of each of the blog's posts, including deleted ones."""
    return {post_id for [post_id] in database.execute("SELECT id FROM posts WHERE blog_id = ?", [blog_id])}


def delete_exclusions(database: Connection, keys: Collection[str]) -> int:
    """Delete the exclusions with one of `keys`, and their fingerprints. Return their number."""
    statement = "DELETE FROM exclusions WHERE ? IN (key, substr(key, instr(key, ' ') + 1))"
    return database.executemany(statement, [[key] for key in keys]).rowcount


def erase_rows(database: Connection, blog_ids: Collection[int], post: PostRows | None) -> None:
    """Delete the blogs and the post, commit, and leave none of their bytes in the state's files."""
    with database:
        for blog_id in blog_ids:
            delete = "DELETE FROM corrections WHERE blog_key = (SELECT key FROM blogs WHERE id = ?)"
            database.execute(delete, [blog_id])
            delete_blog(database, blog_id)
        if post:
            _delete_post(database, post)
    database.execute("VACUUM")  # Free pages also hold rows that were deleted or replaced in earlier runs.
    is_busy, *_ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy:
        raise StorageError("Another program is reading the state, so its log was not erased. Run this again.")


def _delete_post(database: Connection, post: PostRows) -> None:
    database.executemany("DELETE FROM posts WHERE id = ?", [[post_id] for post_id in post.post_ids])
    database.executemany("DELETE FROM urls WHERE rowid = ?", [[row_id] for row_id in post.url_row_ids])
    # An interrupted crawl leaves stored pages, and any listing among them can show the post.
    for blog_id in post.blog_ids:
        database.execute("DELETE FROM documents WHERE blog_id = ?", [blog_id])
        update = "UPDATE urls SET status = ? WHERE blog_id = ? AND status = ?"
        database.execute(update, (UrlStatus.PENDING.value, blog_id, UrlStatus.SAMPLED.value))

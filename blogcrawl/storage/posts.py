"""The latest revision of each post that has been written to the outputs."""

import json
from collections.abc import Mapping
from hashlib import blake2b
from sqlite3 import Connection
from typing import Any, NamedTuple

from blogcrawl.storage.blogs import load_blog
from blogcrawl.storage.exclusions import ExclusionKind, is_excluded
from blogcrawl.urls import compute_host_key, compute_post_id, compute_url_key, normalize_url

COLUMNS = (
    "id blog_id revision url title published fetched_at text_hash is_deleted language confidence "
    "discovered_by guid extractor_key metadata_hash item_hash longest_row_hash signature"
).split()
SELECT = f"SELECT {', '.join(COLUMNS)} FROM posts WHERE "
REPLACE = f"REPLACE INTO posts ({', '.join(COLUMNS)}) VALUES ({', '.join('?' * len(COLUMNS))})"
# The `extractor_key` of an item that an interrupted run wrote. It matches any other key.
ANY_EXTRACTOR = "*"
# A difference in these fields alone does not make two items differ.
UNHASHED_FIELDS = frozenset({"id", "blog", "revision", "fetched_at", "confidence", "source"})
MAX_CANDIDATE_COUNT = 8  # For each query, so that the time to match a post does not grow with its blog.
MAX_SCANNED_POST_COUNT = 500


class PostRecord(NamedTuple):
    """One row of the table `posts`, in the order of COLUMNS."""

    id: str
    blog_id: int
    revision: int
    url: str
    title: str
    published: str  # "" if unknown.
    fetched_at: str
    text_hash: str
    is_deleted: bool = False
    language: str | None = None
    confidence: float | None = None
    discovered_by: str | None = None
    guid: str | None = None
    extractor_key: str | None = None  # Identifies the release, model, selectors and source that were used.
    metadata_hash: str | None = None  # Of the date, author and tags.
    item_hash: str | None = None  # Of the item as it was written.
    longest_row_hash: int | None = None  # Of the longest paragraph.
    signature: bytes | None = None  # See processing/signature.py. None if it was restored from an output.


def convert_item(item: Mapping[str, Any], blog_id: int) -> PostRecord:
    """Return the record of `item`, with the values that can be computed from the item alone."""
    metadata = [
        item.get("published") or "",
        item.get("author") or "",
        sorted(map(str, item.get("tags") or ())),
    ]
    fields = {name: value for name, value in item.items() if value and name not in UNHASHED_FIELDS}
    text_hash = fields["text"] = compute_hash(str(item.get("text") or ""))
    url, revision = str(item.get("url") or ""), str(item.get("revision"))
    confidence = item.get("confidence")
    return PostRecord(
        id=str(item.get("id") or compute_post_id(url)),
        blog_id=blog_id,
        revision=int(revision) if revision.isdecimal() else 1,
        url=normalize_url(url) or url,
        title=str(item.get("title") or ""),
        published=str(item.get("published") or ""),
        fetched_at=str(item.get("fetched_at") or ""),
        text_hash=text_hash,
        is_deleted=item.get("deleted") is True,
        language=str(item["language"]) if item.get("language") else None,
        confidence=confidence if isinstance(confidence, int | float) else None,
        metadata_hash=compute_hash(repr(metadata)),
        item_hash=compute_hash(json.dumps(fields, sort_keys=True, default=str)),
    )


def compute_fingerprints(post: PostRecord) -> list[str]:
    """Return hashes of the post's text and of its GUID, each with its host and date. Neither reveals it."""
    host, has_text = compute_host_key(post.url), post.text_hash != compute_hash("")
    values = (post.text_hash if has_text else None, post.guid if post.published else None)
    return [compute_hash(f"{host} {post.published} {value}") for value in values if value]


def restore_post(
    database: Connection, item: Mapping[str, Any], *, is_from_interrupted_run: bool = False
) -> None:
    """Record an item that was found in an output, unless it is excluded or its revision is known."""
    if not item.get("id") and not item.get("url"):
        return
    post, blog_url = convert_item(item, 0), str(item.get("blog") or "")
    existing, blog_key = find_post(database, post.id), compute_url_key(blog_url)
    if existing and existing.revision >= post.revision:
        return
    if is_excluded(database, ExclusionKind.POST, post.id) or is_excluded(
        database, ExclusionKind.BLOG, blog_key
    ):
        return
    post = post._replace(
        blog_id=load_blog(database, blog_key, blog_url).id if blog_url else 0,
        discovered_by=existing and existing.discovered_by,
        # An item without `source` was written by version 1.
        extractor_key=ANY_EXTRACTOR if is_from_interrupted_run and "source" in item else None,
    )
    save_post(database, post)


def save_post(database: Connection, post: PostRecord) -> None:
    """Insert `post`, or replace the record with its ID."""
    database.execute(REPLACE, post)


def delete_post(database: Connection, post_id: str) -> None:
    """Delete the record with this ID, if there is one."""
    database.execute("DELETE FROM posts WHERE id = ?", [post_id])


def set_post_guid(database: Connection, post_id: str, guid: str) -> None:
    """Record the GUID that a feed gives to a known post."""
    database.execute("UPDATE posts SET guid = ? WHERE id = ?", (guid, post_id))


def find_post(database: Connection, post_id: str | None) -> PostRecord | None:
    """Return the record with this ID, or None."""
    return next(iter(_select_posts(database, "id = ?", post_id)), None) if post_id else None


def find_post_by_url(database: Connection, url: str) -> PostRecord | None:
    """Return the post whose latest revision has this URL, or None."""
    return next(iter(_select_posts(database, "url = ?", url)), None)


def find_duplicate(database: Connection, post: PostRecord) -> PostRecord | None:
    """Return a post of the same blog with the same title, date and text, or None."""
    condition = "text_hash = ? AND blog_id = ? AND +title = ? AND +published = ?"  # "+" selects the index.
    return next(
        iter(_select_posts(database, condition, post.text_hash, post.blog_id, post.title, post.published)),
        None,
    )


def find_posts_by_guid(database: Connection, post: PostRecord) -> list[PostRecord]:
    """Return posts of the same blog that have the GUID of `post`."""
    return _select_posts(database, "blog_id = ? AND guid = ?", post.blog_id, post.guid) if post.guid else []


def find_similar_posts(database: Connection, post: PostRecord, *, needs_same_title: bool) -> list[PostRecord]:
    """Return a few of the blog's posts that share a date, the text or the longest row with `post`."""
    conditions: dict[str, tuple[object, ...]] = {
        "published = ? AND title = ?": (post.published, post.title),
        "longest_row_hash = ?": (post.longest_row_hash,),
    }
    if not needs_same_title:
        conditions |= {
            "text_hash = ?": (post.text_hash,),
            "published = ? AND published != ''": (post.published,),
        }
    matches = {
        match.id: match
        for condition, values in conditions.items()
        for match in _select_posts(database, f"blog_id = ? AND {condition}", post.blog_id, *values)
    }
    return [match for match in matches.values() if match.title == post.title or not needs_same_title]


def find_posts_with_row(database: Connection, blog_id: int, row_hash: int) -> list[PostRecord]:
    """Return a few of the blog's undated posts whose signature contains `row_hash`. No index covers it."""
    undated = f"SELECT rowid FROM posts WHERE blog_id = ? AND published = '' LIMIT {MAX_SCANNED_POST_COUNT}"
    condition = f"rowid IN ({undated}) AND instr(signature, ?)"
    return _select_posts(database, condition, blog_id, row_hash.to_bytes(4, "little"))


def find_equal_posts(database: Connection, post: PostRecord) -> list[PostRecord]:
    """Return a few posts, of any blog, that have the title and text of `post`."""
    return _select_posts(database, "text_hash = ? AND title = ?", post.text_hash, post.title)


def find_posts_with_text(database: Connection, blog_id: int, text_hash: str) -> list[PostRecord]:
    """Return a few of the blog's posts that have this `text_hash` and are not deleted."""
    return _select_posts(database, "text_hash = ? AND blog_id = ? AND NOT is_deleted", text_hash, blog_id)


def sample_posts(database: Connection, blog_id: int) -> list[PostRecord]:
    """Return a few of the blog's posts, chosen without regard to their dates."""
    return _select_posts(database, "blog_id = ? ORDER BY longest_row_hash DESC", blog_id)


def load_posts_without_entry(database: Connection, blog_id: int) -> list[tuple[str, str]]:
    """Return the ID and URL of each post that was restored from an output and has not been seen since."""
    query = """SELECT id, url FROM posts WHERE blog_id = ? AND signature IS NULL AND NOT is_deleted
        AND url != '' AND NOT EXISTS (SELECT 1 FROM urls WHERE post_id = posts.id)"""
    return database.execute(query, [blog_id]).fetchall()


def count_posts(database: Connection, blog_id: int) -> int:
    """Return the number of the blog's posts that are not deleted."""
    return database.execute(
        "SELECT count() FROM posts WHERE blog_id = ? AND NOT is_deleted", [blog_id]
    ).fetchone()[0]


def _select_posts(database: Connection, condition: str, *values: object) -> list[PostRecord]:
    rows = database.execute(f"{SELECT}{condition} LIMIT {MAX_CANDIDATE_COUNT}", values)
    return list(map(PostRecord._make, rows))


def compute_hash(text: str) -> str:
    """Return the hash that records hold instead of `text`."""
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()

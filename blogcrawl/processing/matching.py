"""Finds the known post that a page shows, possibly at another URL."""

from collections.abc import Collection
from itertools import islice
from sqlite3 import Connection

from blogcrawl.processing.signature import PageContent, Signature, shares_most_text
from blogcrawl.storage.posts import (
    PostRecord,
    find_duplicate,
    find_equal_posts,
    find_post,
    find_post_by_url,
    find_posts_by_guid,
    find_posts_with_row,
    find_posts_with_text,
    find_similar_posts,
)
from blogcrawl.urls import compute_post_id, compute_url_key

MAX_SEARCHED_BLOG_COUNT = 10  # The search for an edited post takes two queries for each blog.


def is_duplicate(
    database: Connection, new: PostRecord, content: PageContent, canonical_id: str | None
) -> bool:
    """Return whether `new` equals a known post of its blog, or renders the post `canonical_id`."""
    is_equal = has_text(content) and bool(find_duplicate(database, new))
    return is_equal or is_alternate_rendering(find_post(database, canonical_id), new, content)


def is_alternate_rendering(original: PostRecord | None, new: PostRecord, content: PageContent) -> bool:
    """Return whether `new` has the title of `original` and most of its text."""
    return bool(
        original and original.title == new.title and has_similar_text(original, new.text_hash, content)
    )


def find_post_at(database: Connection, url: str | None) -> PostRecord | None:
    """Return the post whose latest revision has `url`, in any spelling that gives the same ID."""
    if not url:
        return None
    post = find_post(database, compute_post_id(url))
    is_at_url = post and (not post.url or compute_url_key(post.url) == compute_url_key(url))
    return post if is_at_url else find_post_by_url(database, url)


def is_near_duplicate(database: Connection, new: PostRecord, content: PageContent) -> bool:
    """Return whether a known post has the title and date of `new`, and most of its text."""
    candidates = find_similar_posts(database, new, needs_same_title=True) if new.title else []
    return any(
        old.published == new.published and has_similar_text(old, new.text_hash, content) for old in candidates
    )


def repeats_other_text(database: Connection, new: PostRecord, content: PageContent) -> bool:
    """Return whether a post of the blog has the text of `new` under another title."""
    posts = find_posts_with_text(database, new.blog_id, new.text_hash) if has_text(content) else []
    return any(post.title != new.title for post in posts)


def is_same_post(old: PostRecord, new: PostRecord, content: PageContent) -> bool:
    """Return whether the title or the text confirms that `new` is `old`, as other evidence suggests."""
    return bool(old.title and old.title == new.title) or has_similar_text(old, new.text_hash, content)


def find_by_guid(database: Connection, new: PostRecord, content: PageContent) -> PostRecord | None:
    """Return the post that has the feed GUID of `new`, unless the feed seems to reuse its GUIDs."""
    match find_posts_by_guid(database, new):
        case [old] if is_same_post(old, new, content) or old.published == new.published != "":
            return old
    return None


def find_predecessor(database: Connection, new: PostRecord, content: PageContent) -> PostRecord | None:
    """Return the known post that is most likely to have moved to the URL of `new`, or None."""
    similar_posts = find_similar_posts(database, new, needs_same_title=False)
    if not new.published:  # If its title and its longest row were edited, only another row identifies it.
        for row in sorted(content.selected_rows[1:], key=lambda row: len(content.rows[row]))[-3:]:
            similar_posts += find_posts_with_row(database, new.blog_id, content.signature.hashes[row])
    candidates = [
        old
        for old in similar_posts
        if (has_text(content) or old.title == new.title) and has_similar_text(old, new.text_hash, content)
    ]
    return max(
        candidates,
        key=lambda old: (old.title == new.title, old.published == new.published, old.fetched_at),
        default=None,
    )


def find_in_blogs(
    database: Connection, new: PostRecord, content: PageContent, blog_ids: Collection[int]
) -> PostRecord | None:
    """Return a post of one of the blogs `blog_ids` that equals `new`, or that `new` is an edit of."""
    candidates = [old for old in find_equal_posts(database, new) if old.blog_id in blog_ids]
    for blog_id in islice(blog_ids, MAX_SEARCHED_BLOG_COUNT):
        candidates += find_similar_posts(database, new._replace(blog_id=blog_id), needs_same_title=True)
    return next((old for old in candidates if has_similar_text(old, new.text_hash, content)), None)


def has_text(content: PageContent) -> bool:
    """Return whether the body has text. Posts without any cannot be compared by it."""
    return len(content.selected_rows) > 1


def has_similar_text(old: PostRecord, text_hash: str, content: PageContent) -> bool:
    """Return whether `old` has all or most of the text that has `text_hash` and `content`."""
    if old.text_hash == text_hash:
        return True
    return bool(old.signature and shares_most_text(Signature.from_bytes(old.signature), content))

"""Decides whether a known post has changed on its blog, or only in how it is extracted."""

from collections.abc import Mapping
from enum import Enum, auto
from sqlite3 import Connection
from typing import Any
from zlib import crc32

from blogcrawl.extraction.selectors import Selectors
from blogcrawl.processing.document import Document
from blogcrawl.processing.dynamic_rows import RELATED_POST_PATTERN
from blogcrawl.processing.signature import (
    PageContent,
    Signature,
    compare_content,
    encode_row,
)
from blogcrawl.storage.posts import ANY_EXTRACTOR, PostRecord, convert_item, sample_posts
from blogcrawl.timestamps import format_timestamp
from blogcrawl.urls import compute_url_key

MIN_RECURRENCE_COUNT = 2
MIN_EMBEDDED_ROW_BYTES = 20  # A shorter row may occur inside another by chance.


class Change(Enum):
    NONE = auto()
    TEXT = auto()  # The title or the text; or the post had been deleted.
    METADATA = auto()  # The URL, date, author or tags.


def build_post_record(
    item: Mapping[str, Any],
    content: PageContent,
    blog_id: int,
    *,
    extractor_key: str | None = None,
    discovered_by: str | None = None,
    guid: str | None = None,
) -> PostRecord:
    """Return the record to store for `item`. `extractor_key` is from `tasks.compute_extractor_key`."""
    return convert_item(item, blog_id)._replace(
        discovered_by=discovered_by,
        guid=guid,
        extractor_key=extractor_key,
        longest_row_hash=content.longest_row_hash,
        signature=content.signature.to_bytes(),
    )


def detect_change(
    database: Connection,
    old: PostRecord,
    new: PostRecord,
    content: PageContent,
    *,
    modified: str = "",
    document: Document | None = None,
    selectors: Selectors | None = None,
) -> Change:
    """Return how the blog has changed the post `old`, which is now extracted as `new` and `content`.

    `modified` is the time of the last edit according to the blog, which decides if `old` has no signature.
    `document` and `selectors` produced `content`; they are needed if `old` has a signature of version 1.
    """
    is_same_extractor = old.extractor_key in (new.extractor_key or "", ANY_EXTRACTOR)
    if old.is_deleted:
        return Change.TEXT
    if (old.title, old.text_hash) != (new.title, new.text_hash):
        signature = Signature.from_bytes(old.signature) if old.signature else None
        if signature and signature.version > 1:
            is_edited = _is_edited(database, old, signature, content, is_same_extractor=is_same_extractor)
        elif signature and document and document.body:
            is_edited = _is_edited_since_version1(signature, content, document, selectors)
        else:
            is_in_future = old.fetched_at > format_timestamp()  # The clock was wrong.
            is_edited = is_same_extractor or is_in_future or modified > old.fetched_at > ""
        if is_edited:
            return Change.TEXT
    has_moved = bool(old.url) and compute_url_key(old.url) != compute_url_key(new.url)
    has_new_metadata = is_same_extractor and old.metadata_hash != new.metadata_hash
    return Change.METADATA if has_moved or has_new_metadata else Change.NONE


def _is_edited(
    database: Connection,
    old: PostRecord,
    signature: Signature,
    content: PageContent,
    *,
    is_same_extractor: bool,
) -> bool:
    if list(signature.selected_hashes) == list(content.signature.selected_hashes):
        return is_same_extractor  # Only whitespace differs, as in the indentation of code.
    removed, added, is_reordered = compare_content(signature, content)
    # A dynamic row may equal another row of the page, such as a title, which misleads `compare_content`.
    has_same_patterns = list(signature.patterns) == list(content.signature.patterns)
    if is_reordered or (has_same_patterns and (removed or added)):
        pairs = zip(
            signature.selected_hashes, content.signature.selected_hashes, signature.patterns, strict=True
        )
        changed = [pattern for old_hash, new_hash, pattern in pairs if old_hash != new_hash]
        if is_reordered or 0 not in changed:
            removed = added = changed
    if not removed and not added:
        return False
    patterns = {*removed, *added}
    # A dynamic row is replaced by another with its pattern. Only a list of related posts varies in length.
    is_list = RELATED_POST_PATTERN in patterns
    if 0 in patterns or not (is_list or sorted(signature.patterns) == sorted(content.signature.patterns)):
        return True
    # Rows that other posts also have come from the blog's engine. A list may be empty in many of them.
    other_signatures = (
        Signature.from_bytes(post.signature)
        for post in sample_posts(database, old.blog_id)
        if post.signature and post.id != old.id
    )
    others = [set(other.patterns) for other in other_signatures if other.version > 1]
    min_count = max(MIN_RECURRENCE_COUNT, 0 if is_list else len(others) / 2)
    return any(sum(pattern in other for other in others) < min_count for pattern in patterns)


def _is_edited_since_version1(
    old: Signature, content: PageContent, document: Document, selectors: Selectors | None
) -> bool:
    from blogcrawl.extraction.version1.rows import read_row_texts  # Imports lxml's HTML parser.

    rows = read_row_texts(document.body, document.headers.get("content-type"), document.url, selectors)
    hashes = [crc32(row.encode(errors="replace")) for row in rows]
    if not set(old.selected_hashes) <= set(hashes):
        return True
    selected_rows = dict.fromkeys(encode_row(content.rows[row]) for row in content.selected_rows)
    selected_text, old_hashes = b"".join(selected_rows), set(old.hashes)
    new_rows = [
        encode_row(row) for row, row_hash in zip(rows, hashes, strict=True) if row_hash not in old_hashes
    ]
    if any(
        row in selected_rows or (len(row) >= MIN_EMBEDDED_ROW_BYTES and row in selected_text)
        for row in new_rows
    ):
        return True
    remaining_hashes = iter(hashes)  # The body, without the title rows, must still be in the same order.
    return not all(row_hash in remaining_hashes for row_hash in old.selected_hashes[1:-1])

"""Joins the pages of a post that is split over several URLs."""

import hashlib
from collections.abc import Sequence
from typing import Any

from blogcrawl.extraction.fields.fingerprint import compute_fingerprint
from blogcrawl.extraction.post import Post

SEPARATORS = {"text": "\n\n", "markdown": "\n\n", "html": "\n"}
MERGED_LISTS = ("links", "media")


def is_continuation(first: Post, other: Post) -> bool:
    """Return whether `other` has the title of `first`, to which some themes append the page number.

    Other themes show the title on the first page only.
    """
    return not other.assessment.error and (not other.title or other.title.startswith(first.title))


def is_repetition(posts: Sequence[Post], other: Post) -> bool:
    """Return whether `other` repeats the body of one of `posts`, as a further page of comments does."""
    return any((post.text, post.media) == (other.text, other.media) for post in posts)


def join_items(item: dict[str, Any], posts: Sequence[Post]) -> dict[str, Any]:
    """Return `item`, which is that of `posts[0]`, with the bodies of all `posts`."""
    item = item | {
        name: separator.join(filter(None, (getattr(post, name).strip("\n") for post in posts)))
        for name, separator in SEPARATORS.items()
        if name in item
    }
    for name in MERGED_LISTS:
        item[name] = list(dict.fromkeys(url for post in posts for url in getattr(post, name)))
    item["content_hash"] = hashlib.sha256(item["text"].encode()).hexdigest()
    item["fingerprint"] = compute_fingerprint(item["text"])
    return item

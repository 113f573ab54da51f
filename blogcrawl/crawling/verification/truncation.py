"""Detects a page that was truncated, given that the blog's other pages have a closing tag."""

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.fetching.download import FetchFlag
from blogcrawl.processing.document import Document
from blogcrawl.processing.tasks import has_closing_tag
from blogcrawl.storage.frontier_entry import FrontierEntry, Outcome

# If the transport marked the end of the body, the tag must be this many times more common than its absence.
MIN_CLOSED_RATIO = 10
# The number of runs after which a page without the tag is accepted, by whether its body was unframed.
MAX_FAILURE_COUNTS = {False: 1, True: 4}


def count_closing_tag(blog: Blog, document: Document, flags: FetchFlag) -> bool:
    """Add a new document to the blog's counts. Return False if it is unframed and not closed."""
    is_closed = has_closing_tag(document)
    if is_usable := is_closed or FetchFlag.UNFRAMED not in flags:
        blog.record.closing_tag_counts[is_closed] += 1
    return is_usable


def may_be_truncated(blog: Blog, document: Document) -> bool:
    """Return whether `document` lacks a closing tag that most of the blog's pages so far have."""
    unclosed_count, closed_count = blog.record.closing_tag_counts
    return closed_count >= max(unclosed_count, 1) and bool(document.body) and not has_closing_tag(document)


def is_truncated(blog: Blog, entry: FrontierEntry, flags: FetchFlag) -> bool:
    """Decide about a page for which `may_be_truncated` is true, once the rest of the blog has been seen."""
    unclosed_count, closed_count = blog.record.closing_tag_counts
    is_unframed = FetchFlag.UNFRAMED in flags
    if entry.outcome == Outcome.TRUNCATED and entry.failure_count >= MAX_FAILURE_COUNTS[is_unframed]:
        return False
    return is_unframed or closed_count >= MIN_CLOSED_RATIO * unclosed_count

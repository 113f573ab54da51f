"""Queues a post so that its page is fetched, even if a bulk source has a record of it."""

from blogcrawl.crawling.blog import Blog
from blogcrawl.storage.frontier_entry import Priority, UrlStatus


def requeue_as_page(blog: Blog, key: str, priority: Priority) -> None:
    """Discard the record of the frontier entry `key`, and queue the entry if it has given a post."""
    if not (entry := blog.frontier.get(key)):
        return
    entry.discard_source_html()
    if entry.post_id:
        entry.status, entry.priority, entry.validators = UrlStatus.PENDING, priority, None
        blog.documents.discard(key)
    blog.frontier.save(entry)

"""Writes a last revision for each post that its blog has deleted or made private."""

from typing import Any

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.publisher import ItemResult
from blogcrawl.crawling.verification.moves import MISSING_OUTCOMES
from blogcrawl.items import PostItem
from blogcrawl.processing.document import Source
from blogcrawl.schema import ITEM_FIELDS, FieldType
from blogcrawl.storage.frontier_entry import FrontierEntry, Outcome, UrlKind, UrlStatus
from blogcrawl.storage.posts import PostRecord, count_posts, find_post, load_posts_without_entry, save_post
from blogcrawl.storage.requeue import requeue_announced_copies, requeue_posts
from blogcrawl.timestamps import format_timestamp

UNAVAILABLE_OUTCOMES = MISSING_OUTCOMES | {Outcome.FORBIDDEN, Outcome.LOGIN}
EXPLICIT_OUTCOMES = frozenset({Outcome.GONE, Outcome.LOGIN})  # These need no second run.
REQUIRED_RUN_COUNT = 2
MAX_CONTROL_REQUEST_COUNT = 3
EMPTY_VALUES: dict[FieldType, Any] = {
    FieldType.STRING_LIST: list,
    FieldType.COMMENT_LIST: list,
    FieldType.BOOLEAN: bool,
}


class DeletionDetector:
    """Counts a post as missing only if its blog served another post afterwards, which rules out an outage."""

    def __init__(self, blog: Blog) -> None:
        self.blog = blog
        self.control_request_count = 0
        self.has_queued_restored_posts = False

    def queue_checks(self) -> bool:
        """Queue the requests that must precede `publish_deletions`. Return whether there are any."""
        blog = self.blog
        if not self.has_queued_restored_posts and self._queue_restored_posts():
            return True
        if not self._find_missing_posts():
            return False
        if requeue_announced_copies(blog.frontier, blog.record.run_number):  # One may now be the original.
            return True
        if blog.is_serving_posts or self.control_request_count == MAX_CONTROL_REQUEST_COUNT:
            return False
        self.control_request_count += 1
        return requeue_posts(blog.frontier, 1) > 0

    async def publish_deletions(self) -> None:
        """Count this run for each missing post, and write the deletions that are now confirmed."""
        blog = self.blog
        missing_posts = self._find_missing_posts()
        is_healthy = blog.is_serving_posts or (
            missing_posts and count_posts(blog.database, blog.record.id) == 1
        )
        for entry, post in missing_posts:
            entry.missing_count += bool(is_healthy)
            is_explicit = entry.outcome in EXPLICIT_OUTCOMES and (
                is_healthy or not self.control_request_count
            )
            if post.is_deleted or (
                (is_explicit or entry.missing_count >= REQUIRED_RUN_COUNT)
                and await publish_deletion(blog, post)
            ):
                # It is still retried, with backoff, in case it returns.
                entry.status, entry.feed_version = UrlStatus.UNCONFIRMED, None
            blog.frontier.save(entry)

    def _queue_restored_posts(self) -> bool:
        """Queue the posts that only an output has recorded, which may have been deleted since."""
        blog, has_queued, self.has_queued_restored_posts = self.blog, False, True
        if blog.had_posts and not blog.record.has_shared_pages:
            for post_id, url in load_posts_without_entry(blog.database, blog.record.id):
                key = blog.scope.compute_key(url)
                entry = blog.frontier.get(key) or FrontierEntry(key, url, UrlKind.PAGE)
                if key.startswith("/") and not entry.post_id and entry.outcome != Outcome.EXCLUDED:
                    entry.post_id, entry.status, has_queued = post_id, UrlStatus.PENDING, True
                    blog.frontier.save(entry)
        return has_queued

    def _find_missing_posts(self) -> list[tuple[FrontierEntry, PostRecord]]:
        blog = self.blog
        entries = blog.frontier.find_posts_with_outcome(UNAVAILABLE_OUTCOMES, blog.record.run_number)
        posts = ((entry, find_post(blog.database, entry.post_id)) for entry in entries)
        return [(entry, post) for entry, post in posts if post and not post.is_deleted]


async def publish_deletion(blog: Blog, post: PostRecord) -> bool:
    """Write the revision of `post` that marks it as deleted. Return False if a pipeline failed."""
    post = post._replace(
        revision=post.revision + 1, is_deleted=True, fetched_at=max(format_timestamp(), post.fetched_at)
    )
    item = PostItem(
        (spec.name, EMPTY_VALUES.get(spec.type, type(None))())
        for spec in ITEM_FIELDS
        if not spec.is_optional or spec.name in blog.arguments.optional_fields
    )
    item.update(id=post.id, url=post.url, blog=blog.record.url, title="", text="", revision=post.revision)
    item.update(published=post.published or None, language=post.language, fetched_at=post.fetched_at)
    item.update(source=Source.PAGE.value, deleted=True)
    if await blog.context.publisher.submit(item, post.url) == ItemResult.ERROR:
        return False
    save_post(blog.database, post)
    blog.record.new_post_count += 1
    return True

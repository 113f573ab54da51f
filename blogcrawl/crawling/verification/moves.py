"""Distinguishes a moved post or blog from a similar one, by requesting its former URL."""

from enum import Enum, auto

from scrapy.http import HtmlResponse

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.discovery.feeds import requeue_entry
from blogcrawl.crawling.discovery.links import build_page_entry
from blogcrawl.crawling.discovery.scope import Scope
from blogcrawl.crawling.fetching.documents import build_document
from blogcrawl.crawling.fetching.download import download
from blogcrawl.crawling.pages.visit import Visit
from blogcrawl.processing.matching import has_similar_text, has_text
from blogcrawl.processing.tasks import PageResult
from blogcrawl.storage.blogs import BlogRecord
from blogcrawl.storage.frontier_entry import PAGE_KINDS, FrontierEntry, Outcome, Priority, UrlKind, UrlStatus
from blogcrawl.storage.posts import PostRecord, compute_hash, find_post

# The outcomes that show that a post is no longer at its URL.
MISSING_OUTCOMES = frozenset({Outcome.NOT_FOUND, Outcome.GONE, Outcome.PERMANENT_REDIRECT})
MAX_UNKNOWN_COUNT = 4  # After this many runs without a response from the former URL, the posts are distinct.


class MoveVerdict(Enum):
    MOVED = auto()
    DISTINCT = auto()
    QUEUED = auto()  # The former URL has been queued, and is visited first.
    UNKNOWN = auto()  # The request for the former URL failed.


def check_post_move(blog: Blog, entry: FrontierEntry, post: PostRecord) -> MoveVerdict:
    """Decide whether `post` has moved to the URL of `entry`, whose page resembles it."""
    former = blog.frontier.find_by_post(post.id)
    if not former and post.url:  # The post was restored from an output.
        key = blog.scope.compute_key(post.url)
        former = blog.frontier.get(key) or FrontierEntry(key, post.url, UrlKind.PAGE)
        former.post_id = former.post_id or post.id
    if not former or former.post_id != post.id:
        return MoveVerdict.DISTINCT
    if former.key == entry.key or post.is_deleted:
        return MoveVerdict.MOVED
    if former.downloaded_at < blog.record.started_at:
        if former.status == UrlStatus.POSTPONED:  # It is outside the date range, and will not be requested.
            return MoveVerdict.DISTINCT
        if former.priority == Priority.REMOVED_POST and entry.priority == Priority.DEFERRED:
            return MoveVerdict.UNKNOWN  # With `max_posts`, a deferred page can precede the rest of the queue.
        former.priority = Priority.REMOVED_POST
        requeue_entry(blog, former)
        return MoveVerdict.QUEUED
    if not blog.is_visited(former):  # It has served a page in this run, which is stored.
        is_later = Priority.DEFERRED in (former.priority, entry.priority)
        return MoveVerdict.DISTINCT if is_later else MoveVerdict.QUEUED
    if former.outcome in MISSING_OUTCOMES:
        return MoveVerdict.MOVED
    is_unknown = former.status == UrlStatus.FAILED and entry.failure_count < MAX_UNKNOWN_COUNT
    return MoveVerdict.UNKNOWN if is_unknown else MoveVerdict.DISTINCT


def release_former_urls(blog: Blog, entry: FrontierEntry) -> None:
    """Make `entry`, which has not been saved yet, the only entry of its post."""
    for former in blog.frontier.find_all_by_post(entry.post_id or ""):
        if former.key != entry.key:
            former.post_id, former.failure_count = None, 0
            former.set_result(
                UrlStatus.PENDING if former.status == UrlStatus.PENDING else UrlStatus.DONE, Outcome.COPY
            )
            blog.frontier.save(former)


def queue_canonical_page(blog: Blog, visit: Visit, canonical_url: str | None) -> None:
    """Queue the URL that a deferred page names as its own, ahead of that page, which may be its copy."""
    key = blog.scope.compute_key(canonical_url or "")
    if not canonical_url or key == visit.target.key or not blog.scope.contains(key):
        return
    canonical = blog.frontier.get(key) or build_page_entry(
        blog, key, canonical_url, visit.entry.referrer_pattern
    )
    if (
        canonical.status == UrlStatus.PENDING
        and canonical.kind in PAGE_KINDS
        and key not in blog.documents.keys
    ):
        canonical.priority = Priority.CANONICAL_PAGE
    blog.frontier.save(canonical)
    blog.frontier.move_to_end(visit.entry)


def redirects_to_own_post(blog: Blog, visit: Visit, result: PageResult) -> bool:
    """Return whether the URL of a known post redirects to a new URL that has most of that post's text."""
    post = visit.is_redirected and not visit.target.post_id and find_post(blog.database, visit.entry.post_id)
    if not post or not has_text(result.content):
        return False
    return has_similar_text(post, compute_hash(result.item["text"]), result.content)


async def has_blog_moved(blog: Blog, former: BlogRecord, post: PostRecord) -> bool:
    """Return whether `former` redirects to the host of `blog`, or no longer serves its post `post`."""
    former_scope = Scope(former.home_url or former.url)
    url = former_scope.replace_origin(post.url) if post.url else former_scope.home_url
    fetch = await download(blog.context.crawler, url)
    if not fetch.is_successful or not isinstance(fetch.response, HtmlResponse):
        return True
    if Scope(fetch.response.url).host == blog.scope.host != former_scope.host:
        return True
    # A parked domain responds to every URL. The whole page is searched, as `former` had its own template.
    rows = (await blog.extract(build_document(fetch.response))).content.rows
    return not any(post.title in row for row in rows)

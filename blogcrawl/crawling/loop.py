"""The crawl loop of one blog. Each step awaits its input, and then changes the state in one transaction."""

import asyncio
import logging
import sqlite3
import time

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.blog_result import summarize_run
from blogcrawl.crawling.bulk.sources import BulkSources
from blogcrawl.crawling.context import CrawlContext
from blogcrawl.crawling.discovery.feed_and_sitemap_urls import queue_sitemaps
from blogcrawl.crawling.fetching.download import Fetch
from blogcrawl.crawling.fetching.fetcher import Fetcher
from blogcrawl.crawling.handlers import Dispatcher
from blogcrawl.crawling.next_step import Scheduler, Step
from blogcrawl.crawling.pages.handler import PageHandler
from blogcrawl.crawling.pages.sampling import Sampler
from blogcrawl.crawling.verification.deletions import UNAVAILABLE_OUTCOMES, DeletionDetector
from blogcrawl.crawling.verification.failures import DEFINITE_OUTCOMES
from blogcrawl.crawling.verification.moves import has_blog_moved
from blogcrawl.middlewares.failures import FailureReason
from blogcrawl.middlewares.robotstxt import get_robots_sitemaps
from blogcrawl.sources.seeds import Seed
from blogcrawl.storage.blogs import merge_blogs, save_blog
from blogcrawl.storage.database import StorageError
from blogcrawl.storage.frontier_entry import (
    HOME_KINDS,
    TEMPORARY_PRIORITIES,
    FrontierEntry,
    Outcome,
    UrlKind,
    UrlStatus,
)
from blogcrawl.storage.status import BlogStatus, load_blog_status

MAX_CONSECUTIVE_FAILURE_COUNT = 20
RETRIED_STATUSES = (UrlStatus.FAILED, UrlStatus.UNCONFIRMED)

logger = logging.getLogger(__name__)


async def crawl_blog(context: CrawlContext, seed: Seed) -> BlogStatus:
    """Crawl one blog until its queue is empty, it reaches `max_posts` or it fails."""
    while True:
        async with context.session.transaction():
            crawler = BlogCrawler(Blog(context, seed))
        if await crawler.run():
            return load_blog_status(context.database, crawler.blog.record)


class BlogCrawler:
    """One run of one blog: `scheduler` selects a URL, `fetcher` obtains it, and `dispatcher` handles it."""

    def __init__(self, blog: Blog) -> None:
        self.blog = blog
        self.transaction = blog.context.session.transaction
        self.sampler = Sampler(blog)
        self.bulk = BulkSources(blog)
        self.fetcher = Fetcher(blog, self.bulk)
        self.deletions = DeletionDetector(blog)
        self.scheduler = Scheduler(blog, self.sampler, self.fetcher, self.deletions, self.bulk)
        self.dispatcher = Dispatcher(blog, PageHandler(blog, self.sampler, self.bulk), self.bulk)
        self.consecutive_failure_count = 0

    async def run(self) -> bool:
        """Return False if the blog proves to be a known one that has moved. It must then be opened again."""
        blog = self.blog
        try:
            async with self.transaction():
                self.bulk.start_run()
                self.scheduler.start_run()
                step = self._select_next()
            while step not in (Step.COMPLETE, Step.STOP):
                if blog.possible_origin and await self._merge_if_moved():
                    return False
                step = await (
                    self._visit_entry(step) if isinstance(step, FrontierEntry) else self._fit_template()
                )
            async with self.transaction():
                if step == Step.COMPLETE:
                    await self._complete_run()
                blog.context.session.deferred_writes.pop(blog.record.id, None)
                blog.save_evidence()
                summarize_run(blog)
        finally:
            self.fetcher.close()
        return True

    def _select_next(self) -> FrontierEntry | Step:
        step = self.scheduler.select_next()
        save_blog(self.blog.database, self.blog.record)
        return step

    async def _visit_entry(self, entry: FrontierEntry) -> FrontierEntry | Step:
        blog, sitemap_urls = self.blog, None
        if entry.key not in blog.documents.keys:
            entry.downloaded_at = max(time.time(), blog.record.started_at)
        fetch = await self.fetcher.fetch(entry, extract=self.scheduler.should_extract_early())
        if entry.kind in HOME_KINDS and fetch.response:
            sitemap_urls = await get_robots_sitemaps(blog.context.crawler, fetch.response.url)
        if fetch.failure and fetch.failure.reason == FailureReason.INTERRUPTED:
            # The crawl is stopping, and will cancel this task. The entry stays pending.
            await asyncio.Future()
        async with self.transaction():
            await self._dispatch_fetch(entry, fetch)
            blog.context.session.deferred_writes[blog.record.id] = blog.save_evidence
            if (
                sitemap_urls is not None
                and entry.outcome not in (Outcome.FEED, Outcome.SEED_IS_POST)
                and not blog.abort_reason
            ):
                queue_sitemaps(blog, sitemap_urls)
            return self._select_next()

    async def _fit_template(self) -> FrontierEntry | Step:
        update, results = await self.sampler.fit()
        async with self.transaction():
            self.sampler.release(update, results)
            return self._select_next()

    async def _merge_if_moved(self) -> bool:
        blog, post = self.blog, self.blog.possible_origin
        assert post
        blog.possible_origin = None
        blog.distinct_blog_ids.add(post.blog_id)
        former = blog.context.unlisted_blogs.get(post.blog_id)
        if not (former and await has_blog_moved(blog, former, post)):
            return False
        if not blog.context.unlisted_blogs.pop(former.id, None):  # Another seed has continued it meanwhile.
            return False
        logger.info("%s continues %s, which has moved there.", blog.record.url, former.url)
        async with self.transaction():
            blog.context.session.deferred_writes.pop(blog.record.id, None)
            merge_blogs(blog.database, former, blog.record)
        return True

    async def _dispatch_fetch(self, entry: FrontierEntry, fetch: Fetch) -> None:
        blog = self.blog
        try:
            await self.dispatcher.dispatch(entry, fetch)
        except StorageError, sqlite3.Error:
            raise
        except Exception:
            logger.exception("Cannot process %s", entry.url)
            entry.set_result(UrlStatus.FAILED, Outcome.INTERNAL_ERROR, "internal error (see the log)")
        if entry.status not in (UrlStatus.SAMPLED, UrlStatus.PENDING):
            blog.documents.discard(entry.key)
            if entry.priority in TEMPORARY_PRIORITIES:
                entry.priority = entry.get_default_priority()
            if entry.status in RETRIED_STATUSES and blog.is_outdated(entry):
                entry.status = UrlStatus.PENDING  # The server may have recovered since it sent that document.
            else:
                self._record_visit(entry)
        blog.frontier.save(entry)

    def _record_visit(self, entry: FrontierEntry) -> None:
        blog = self.blog
        blog.mark_visited(entry)
        if entry.status != UrlStatus.DONE:
            entry.validators = None
        entry.failure_count = entry.failure_count + 1 if entry.status in RETRIED_STATUSES else 0
        if entry.post_id and entry.outcome in UNAVAILABLE_OUTCOMES:
            blog.is_serving_posts = False
        if entry.kind == UrlKind.SEED and (
            entry.status == UrlStatus.FAILED or entry.outcome == Outcome.TOO_LARGE
        ):
            blog.abort_reason = entry.message
        elif entry.status == UrlStatus.DONE:
            self.consecutive_failure_count = 0
        elif entry.status == UrlStatus.FAILED and entry.failure_count == 1:  # Not one that failed before.
            self.consecutive_failure_count += entry.outcome not in (*DEFINITE_OUTCOMES, Outcome.DISALLOWED)
            if self.consecutive_failure_count >= MAX_CONSECUTIVE_FAILURE_COUNT:
                blog.abort_reason = f"stopped after {MAX_CONSECUTIVE_FAILURE_COUNT} consecutive failures"

    async def _complete_run(self) -> None:
        await self.deletions.publish_deletions()
        record = self.blog.record
        if record.has_unverified_urls:
            self.blog.frontier.replace_status(UrlStatus.UNVERIFIED, UrlStatus.DONE)
        record.completed_at, record.miss_counts = time.time(), {}
        record.is_sample_extended = record.has_unverified_urls = False

"""The `blogs` spider, which validates its input and then runs the crawl loop of each blog."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING, Any, Self, override

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.settings import BaseSettings

from blogcrawl.crawling.command_line import describe_command
from blogcrawl.crawling.concurrency import crawl_concurrently
from blogcrawl.crawling.context import CrawlContext
from blogcrawl.crawling.loop import crawl_blog
from blogcrawl.crawling.publisher import Publisher
from blogcrawl.default_settings import apply_defaults, validate_settings
from blogcrawl.exit_codes import ExitCode
from blogcrawl.extensions.feed_settings import build_feeds_setting, parse_feeds
from blogcrawl.extensions.feedexport import CheckedFeedExporter, has_user_pipeline
from blogcrawl.extensions.progress import ProgressReporter
from blogcrawl.extraction.model import ModelError, load_model
from blogcrawl.middlewares.rendering.settings import build_rendering_settings
from blogcrawl.processing.executors import open_local_executor
from blogcrawl.resources import get_sample_hosts
from blogcrawl.signals import output_failed
from blogcrawl.sources.seeds import Seed, SeedError, SeedList, load_seeds
from blogcrawl.spider_arguments import ArgumentError, parse_arguments
from blogcrawl.storage.blogs import reassign_moved_blogs
from blogcrawl.storage.corrections import save_command
from blogcrawl.storage.database import StorageError, describe_database_error
from blogcrawl.storage.exclusions import ExclusionKind, load_exclusions
from blogcrawl.storage.files import make_writable_directory
from blogcrawl.storage.lock import StateLockedError
from blogcrawl.storage.session import Session
from blogcrawl.storage.warc_directories import add_warc_directory, load_warc_directories
from blogcrawl.urls import compute_url_key

if TYPE_CHECKING:
    from blogcrawl.warc.index import WarcIndex

MAX_CACHED_RESULT_COUNT = 4096  # For all open blogs together.
STORAGE_ERRORS = (StorageError, sqlite3.Error, OSError)

logger = logging.getLogger("blogcrawl")


class BlogsSpider(Spider):
    """Crawls the blogs in `-a seeds=`. docs/crawling.md describes the arguments."""

    name = "blogs"

    seed_list = SeedList([], [])
    context: CrawlContext | None = None  # None if the crawl could not start.
    progress: ProgressReporter | None = None
    exit_code = ExitCode.INTERRUPTED  # Until the crawl ends in another way.
    has_crawled_all = False
    _resources: ExitStack

    @classmethod
    @override
    def update_settings(cls, settings: BaseSettings) -> None:
        apply_defaults(settings)
        super().update_settings(settings)

    @classmethod
    @override
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider, feeds = super().from_crawler(crawler), {}
        spider._resources = ExitStack()
        try:
            spider.context = spider._open_context(kwargs)
            feeds = build_feeds_setting(spider.context.session.outputs)
        except (ArgumentError, SeedError, ModelError, *STORAGE_ERRORS) as error:
            logger.error("%s", _describe_error(error))
            is_locked = isinstance(error, StateLockedError)
            spider.context, spider.exit_code = (
                None,
                ExitCode.ALREADY_RUNNING if is_locked else ExitCode.NOT_STARTED,
            )
            spider._resources.close()
        crawler.settings.set("FEEDS", feeds, crawler.settings.getpriority("FEEDS") or 0)
        crawler.signals.connect(spider._close_context, signals.engine_stopped)
        return spider

    def _open_context(self, raw_arguments: dict[str, Any]) -> CrawlContext:
        """Validate the arguments, settings, seeds and model, and only then open the outputs and the state."""
        settings = self.settings
        arguments = parse_arguments(raw_arguments, " ".join(map(str, settings.getdict("FEEDS"))))
        vars(self).update((name, value) for name, value in raw_arguments.items() if not hasattr(self, name))
        validate_settings(settings)
        self.seed_list = load_seeds(arguments.seeds)
        for message in self.seed_list.errors:
            logger.warning("%s", message)
        model = load_model(settings.get("BLOGCRAWL_MODEL"))
        if arguments.annotations:
            from blogcrawl.annotation import crawl_corrections  # Imports the training code.

            annotations = crawl_corrections.load_annotations(arguments.annotations)
        if arguments.render:
            settings.setdict(build_rendering_settings(), "addon")
        if arguments.warc:
            make_writable_directory(arguments.warc)
            settings.set("BLOGCRAWL_WARC_DIR", str(arguments.warc), "cmdline")
        outputs = parse_feeds(settings, {"name": self.name} | raw_arguments)
        session = Session(outputs, arguments.state, has_user_pipeline=has_user_pipeline(settings))
        self._resources.callback(session.release)
        self.crawler.signals.connect(session.record_error, output_failed)
        if warning := session.get_warning():
            logger.warning("%s", warning)
        session.open({f"{host}/" for host in get_sample_hosts()} if self.seed_list.is_sample else None)
        if self.seed_list.is_sample:
            logger.info(
                "These are sample blogs. List your own in seeds/blogs.txt, or give -a seeds=FILE_OR_URL."
            )
        if arguments.warc and session.state_path:
            add_warc_directory(session.database, session.state_path, arguments.warc)
        if arguments.annotations:
            seeds = self.seed_list.seeds
            crawl_corrections.store_corrections(
                session.database, arguments.annotations, annotations, seeds, model
            )
        save_command(session.database, describe_command(raw_arguments, settings, outputs))
        seed_urls = {compute_url_key(seed.url): seed.url for seed in self.seed_list.seeds}
        return CrawlContext(
            self.crawler,
            arguments,
            session,
            self._resources.enter_context(open_local_executor(arguments.jobs if arguments.jobs > 1 else 0)),
            Publisher(self.crawler),
            load_exclusions(session.database, ExclusionKind.POST),
            reassign_moved_blogs(session.database, seed_urls),
            _open_warc_index(session) if arguments.reextract or arguments.annotations else None,
            cache(lambda: self._resources.enter_context(open_local_executor(1))),
            MAX_CACHED_RESULT_COUNT // max(min(len(seed_urls), settings.getint("BLOGCRAWL_OPEN_BLOGS")), 1),
        )

    @override
    async def start(self) -> AsyncIterator[Any]:
        if self.context:
            task = asyncio.create_task(self._crawl_blogs(self.context))
            try:
                await asyncio.shield(task)
            finally:  # Scrapy cancels this method to stop the crawl, which must not interrupt a transaction.
                await self.context.session.drain()
                task.cancel()
        if self.exit_code != ExitCode.FINISHED:
            raise CloseSpider(self.exit_code.name.lower(), error=True)
        return
        yield  # Requests and items go directly to the engine, so that each blog can await its own.

    async def _crawl_blogs(self, context: CrawlContext) -> None:
        if context.session.outputs and not self.crawler.get_extension(CheckedFeedExporter):
            self.exit_code = ExitCode.NOT_STARTED  # Scrapy has logged what is wrong with the output.
            return
        seeds = self._select_seeds(context)
        self.progress = progress = ProgressReporter(self.crawler, len(seeds))

        async def crawl_and_report(seed: Seed) -> None:
            progress.add(await crawl_blog(context, seed))

        try:
            await crawl_concurrently(
                seeds,
                crawl_and_report,
                max_open=self.settings.getint("BLOGCRAWL_OPEN_BLOGS"),
                max_per_host=self.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"),
            )
        except ExceptionGroup as errors:
            self._record_failure(errors.exceptions[0])
            return
        self.has_crawled_all = True
        self.exit_code = ExitCode.FAILED if 2 * progress.failed_count > len(seeds) else ExitCode.FINISHED

    def _select_seeds(self, context: CrawlContext) -> list[Seed]:
        excluded_keys, seeds = load_exclusions(context.database, ExclusionKind.BLOG), dict[str, Seed]()
        for seed in self.seed_list.seeds:
            if (key := compute_url_key(seed.url)) in excluded_keys:
                logger.info("Skipping %s, which `blogcrawl remove` has excluded.", seed.url)
            elif context.arguments.is_in_shard(seed.url):
                seeds.setdefault(key, seed)
        return list(seeds.values())

    def _close_context(self) -> None:
        """Make the last commit and report the result. Scrapy has closed the outputs by now."""
        with self._resources:
            try:
                if self.context:
                    self.context.session.close(is_finished=self.has_crawled_all)
            except STORAGE_ERRORS as error:
                self._record_failure(error)
        if self.progress:
            self.progress.close()
        if self.exit_code == ExitCode.INTERRUPTED:
            logger.warning("Stopped early. Run the same command to resume.")
        self.crawler.stats.set_value("finish_reason_error", self.exit_code != ExitCode.FINISHED)

    def _record_failure(self, error: Exception) -> None:
        self.exit_code = ExitCode.FAILED
        is_bug = not isinstance(error, STORAGE_ERRORS)
        logger.error(
            "%s Fix the error and rerun to resume.", _describe_error(error), exc_info=is_bug and error
        )


def _open_warc_index(session: Session) -> WarcIndex:
    from blogcrawl.warc.index import WarcIndex  # Slow to import.

    return WarcIndex(
        load_warc_directories(session.database, session.state_path) if session.state_path else []
    )


def _describe_error(error: Exception) -> str:
    if isinstance(error, sqlite3.Error):
        return describe_database_error(error)
    if isinstance(error, OSError):
        return f"Cannot write {error.filename or 'to disk'}: {error.strerror}."
    return str(error)

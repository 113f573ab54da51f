"""Defers a sample of a blog's pages until a template has been fitted, and then releases it."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.fetching.documents import load_document
from blogcrawl.extraction.template.induction import SAMPLE_SIZE
from blogcrawl.pipelines.base import run_task
from blogcrawl.processing.sampling import (
    FEED_SAMPLE_SIZE,
    STABLE_POST_COUNT,
    TemplateUpdate,
    compute_sample_order,
    fit_and_extract,
)
from blogcrawl.processing.tasks import PageResult, compute_extractor_key
from blogcrawl.storage.documents import StoredTemplate, delete_templates, load_templates, save_template
from blogcrawl.storage.frontier_entry import FrontierEntry, Priority, UrlStatus
from blogcrawl.storage.requeue import requeue_posts

# A fit keeps every page's tree in memory, at about 20 times the size of its source.
MAX_SAMPLE_BYTES = 6 * 2**20
# A sample with fewer posts among its pages grows to twice the size, since a larger sample gives better text.
MIN_SAMPLE_POST_COUNT = SAMPLE_SIZE * 7 // 8

logger = logging.getLogger(__name__)


class Sampler:
    """Chooses and holds the sample of one blog, and applies the template that is fitted to it."""

    def __init__(self, blog: Blog) -> None:
        self.blog = blog
        if blog.arguments.reextract and blog.record.template_key != compute_extractor_key(blog.config):
            # They were fitted with another model or other selectors.
            delete_templates(blog.database, blog.record.id)
            blog.set_templates(())
        templates = load_templates(blog.database, blog.record.id)
        self.primary_post_count = templates[0].post_count if templates else 0
        self._sitemap_entries = self._iterate_in_sample_order(Priority.SITEMAP_ENTRY)
        self._is_doubled = len(blog.documents.sampled_keys) > SAMPLE_SIZE  # True after an interruption.

    @property
    def needs_every_page(self) -> bool:
        """Whether the primary template is missing or provisional. Otherwise only misfits are sampled."""
        return self.primary_post_count < STABLE_POST_COUNT

    @property
    def is_full(self) -> bool:
        """Whether the sample has enough pages to fit a template."""
        return len(self.blog.documents.sampled_keys) >= SAMPLE_SIZE * (2 if self._is_doubled else 1)

    def choose_entry(self, entry: FrontierEntry) -> FrontierEntry:
        """Return `entry`, or for the first sample an older post, since the newest ones are not typical."""
        if self.blog.record.has_sampled:
            return entry
        is_from_feed = entry.priority in (Priority.FEED_ENTRY, Priority.FEED_PAGE)
        is_feed_quota_full = len(self.blog.documents.sampled_keys) >= FEED_SAMPLE_SIZE
        if is_feed_quota_full if is_from_feed else entry.priority == Priority.SITEMAP_ENTRY:
            return next(self._sitemap_entries, None) or next(
                self._iterate_in_sample_order(Priority.PAGE), entry
            )
        return entry

    def extend_sample(self) -> bool:
        """Queue known posts to complete a sample that is too small. Return whether any were queued."""
        blog = self.blog
        missing_count = STABLE_POST_COUNT - len(blog.documents.sampled_keys)
        if (
            blog.record.is_sample_extended
            or missing_count <= 0
            or (blog.config.templates and self.needs_every_page)
        ):
            return False
        blog.record.is_sample_extended = True
        return requeue_posts(blog.frontier, missing_count, before_run=blog.record.run_number) > 0

    async def fit(self) -> tuple[TemplateUpdate | None, dict[str, tuple[PageResult, bool]]]:
        """Fit a template and extract the sample with it. Return the arguments of `release`."""
        blog, documents, size = self.blog, {}, 0
        for entry in self._get_sampled_entries():
            document = load_document(blog, entry).document
            if document and size + len(document.body) <= MAX_SAMPLE_BYTES:
                documents[entry.key] = document
                size += len(document.body)
        try:
            arguments = list(documents.values()), blog.config, self.primary_post_count
            executor = blog.context.select_executor(*documents.values())
            update, results = await run_task(executor, fit_and_extract, *arguments)
        except Exception:  # Otherwise the same pages would stop every later run, for all blogs.
            logger.exception("Cannot fit a template for %s", blog.record.url)
            return None, {}
        pairs = zip(documents.items(), results, strict=True)
        return update, {key: (result, document.in_sitemap) for (key, document), result in pairs}

    def release(self, update: TemplateUpdate | None, results: dict[str, tuple[PageResult, bool]]) -> None:
        """Store the result of `fit` and return the sample to the queue, unless it needs more posts."""
        blog = self.blog
        has_few_posts = update and update.position == 0 and update.post_count < MIN_SAMPLE_POST_COUNT
        self._is_doubled = bool(has_few_posts and self.is_full and not self._is_doubled)
        if self._is_doubled:
            return
        # On a blog whose posts have pages of their own, a page with several dated sections is one page.
        shared_count = sum(bool(result.parts) for result, _ in results.values())
        post_count = sum(not result.parts and not result.rejection for result, _ in results.values())
        blog.record.has_shared_pages |= shared_count >= max(post_count, 1)
        if update:
            save_template(
                blog.database, blog.record.id, update.position, StoredTemplate(update.post_count, update.json)
            )
            blog.set_templates(update.apply(blog.config.templates))
            if update.position == 0:
                self.primary_post_count = update.post_count
                blog.record.template_key = compute_extractor_key(blog.config)
        for entry in self._get_sampled_entries():
            entry.status = UrlStatus.PENDING
            if entry.is_announced and not blog.arguments.max_posts and entry.priority != Priority.DEFERRED:
                entry.priority = Priority.RELEASED_SAMPLE
            blog.frontier.save(entry)
        for key, (result, in_sitemap) in results.items():
            blog.results[key] = result if blog.record.has_shared_pages else replace(result, parts=())
            blog.evidence.add(result.profile, in_sitemap)
        blog.save_evidence()
        blog.documents.release_sample()
        blog.record.has_sampled = True
        self._sitemap_entries = iter(())

    def _get_sampled_entries(self) -> list[FrontierEntry]:
        return list(filter(None, map(self.blog.frontier.get, sorted(self.blog.documents.sampled_keys))))

    def _iterate_in_sample_order(self, priority: Priority) -> Iterator[FrontierEntry]:
        frontier = self.blog.frontier
        for key in sorted(frontier.get_pending_keys(priority), key=compute_sample_order):
            if (entry := frontier.get(key)) and (entry.status, entry.priority) == (
                UrlStatus.PENDING,
                priority,
            ):
                yield entry

"""Selects a blog's next step, from its stored state alone."""

import time
from enum import Enum, auto

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.bulk.sources import BulkSources
from blogcrawl.crawling.discovery.corrections import queue_corrected_pages
from blogcrawl.crawling.discovery.feeds import requeue_entry
from blogcrawl.crawling.fetching.fetcher import Fetcher
from blogcrawl.crawling.pages.sampling import Sampler
from blogcrawl.crawling.verification.deletions import DeletionDetector
from blogcrawl.storage import requeue
from blogcrawl.storage.frontier_entry import PAGE_KINDS, FrontierEntry, Outcome, Priority, UrlKind, UrlStatus

CLOCK_TOLERANCE_SECONDS = 60
MIN_EVIDENCE_COUNT = 8  # Pages.


class Step(Enum):
    """A step other than visiting a URL."""

    FIT_TEMPLATE = auto()
    COMPLETE = auto()  # The queue is empty.
    STOP = auto()  # The rest of the queue is left to the next run.


class Scheduler:
    """Orders and skips the URLs of one blog. Scrapy's own scheduler only paces the resulting requests."""

    def __init__(
        self, blog: Blog, sampler: Sampler, fetcher: Fetcher, deletions: DeletionDetector, bulk: BulkSources
    ) -> None:
        self.blog = blog
        self.sampler = sampler
        self.fetcher = fetcher
        self.deletions = deletions
        self.bulk = bulk
        self._has_queued_evidence = False

    def start_run(self) -> None:
        """Queue what this run has to visit."""
        blog, record, now = self.blog, self.blog.record, time.time()
        if record.started_at > now + CLOCK_TOLERANCE_SECONDS:  # The clock was wrong in the previous run.
            record.blocked_until = 0
        requeue.reset_future_downloads(blog.frontier, now)
        # A feed or a sitemap announces an edit under the final URL, which would not discard these pages.
        for key, url in blog.documents.load_urls():
            if key != blog.scope.compute_key(url) and (entry := blog.frontier.get(key)):
                requeue_entry(blog, entry)
        record.run_number, record.started_at, record.new_post_count = record.run_number + 1, now, 0
        if blog.arguments.full:
            requeue.requeue_all(blog.frontier)
            for key in list(blog.documents.keys):
                blog.documents.discard(key)
        else:
            requeue.requeue_for_new_run(blog.frontier, record)
            if record.completed_at:  # An unfinished first crawl continues exactly as it would have.
                requeue.requeue_post_sources(blog.frontier, record)
        if blog.arguments.render:
            requeue.requeue_unrendered_pages(blog.frontier)
        if blog.arguments.reextract:
            requeue.requeue_for_reextraction(blog.frontier)
        queue_corrected_pages(blog)
        seed = blog.frontier.get("seed") or FrontierEntry("seed", blog.seed.url, UrlKind.SEED)
        if seed.url != blog.seed.url:
            seed.url, seed.validators = blog.seed.url, None
        elif seed.outcome == Outcome.SEED_IS_POST:  # The blog does not depend on that post any more.
            seed.status = UrlStatus.DONE
        blog.frontier.save(seed)

    def select_next(self) -> FrontierEntry | Step:
        """Return the next entry to visit, or another step. Entries that are skipped on the way are saved."""
        blog, sampler = self.blog, self.sampler
        if blog.record.blocked_until > time.time():
            blog.abort_reason = "rate limited until a later run (Retry-After)"
        while not blog.abort_reason and self._count_remaining_posts() != 0:
            has_sample = bool(blog.documents.sampled_keys)
            if sampler.is_full:
                return Step.FIT_TEMPLATE
            upcoming = blog.frontier.get_pending(self.fetcher.window_size)
            if not upcoming or upcoming[0].priority == Priority.DEFERRED:
                if has_sample and not sampler.extend_sample():
                    return Step.FIT_TEMPLATE
                if has_sample or (not upcoming and self.deletions.queue_checks()):
                    continue
                if not upcoming:
                    return Step.COMPLETE
                if self._queue_evidence():
                    continue
            elif deferred := self._get_deferred_within_limit():
                return deferred
            elif has_sample and upcoming[0].kind == UrlKind.LISTING and blog.has_complete_sitemap:
                return Step.FIT_TEMPLATE  # If the sample has the blog's posts, few listings are needed.
            entry = sampler.choose_entry(upcoming[0])
            status = self._get_skip_status(entry)
            if self._update_kind(entry, status):
                continue
            if not status:
                self._prefetch_entries(upcoming if entry is upcoming[0] else [])
                return entry
            if status == UrlStatus.SKIPPED and blog.traps.is_exhausted(entry):
                # A post among the stored pages would reset the miss count.
                if has_sample:
                    return Step.FIT_TEMPLATE
                if deferred := blog.frontier.get_first_deferred():
                    return deferred
            self._skip_entry(entry, status)
        return Step.STOP

    def should_extract_early(self) -> bool:
        """Return whether worker processes extract pages as they arrive, before they enter the pipelines."""
        return self.blog.arguments.jobs > 1 and not self.sampler.needs_every_page

    def _queue_evidence(self) -> bool:
        """Queue known posts to compare deferred pages with, which a migrated or rebuilt state lacks."""
        blog, missing_count = self.blog, MIN_EVIDENCE_COUNT - len(self.blog.evidence)
        if missing_count <= 0 or not blog.had_posts or self._has_queued_evidence:
            return False
        self._has_queued_evidence = True
        return requeue.requeue_posts(blog.frontier, missing_count, before_run=blog.record.run_number) > 0

    def _count_remaining_posts(self) -> int | None:
        max_posts = self.blog.arguments.max_posts
        return max_posts and max(max_posts - self.blog.record.new_post_count, 0)

    def _get_deferred_within_limit(self) -> FrontierEntry | None:
        """With `max_posts`, return a deferred entry if it could be needed to keep the newest posts first."""
        blog, remaining_count = self.blog, self._count_remaining_posts()
        if (
            remaining_count
            and not blog.documents.sampled_keys
            and blog.frontier.count_deferred() >= remaining_count
        ):
            return blog.frontier.get_first_deferred()
        return None

    def _get_skip_status(self, entry: FrontierEntry) -> UrlStatus | None:
        blog, kind = self.blog, entry.kind
        if kind in PAGE_KINDS:
            if blog.context.is_excluded(entry.url):
                return UrlStatus.DONE
            if blog.arguments.is_outside_date_range(entry.published, entry.sitemap_lastmod):
                return UrlStatus.POSTPONED
        if entry.key not in blog.documents.keys and self.bulk.is_redundant(entry):
            return UrlStatus.POSTPONED
        has_other_feed = blog.record.feed_key not in (None, entry.key)
        is_redundant_feed = kind in (UrlKind.FEED, UrlKind.FEED_GUESS) and has_other_feed
        is_redundant_guess = kind == UrlKind.SITEMAP_GUESS and blog.record.has_sitemap
        if entry.priority == Priority.LATE_GUESS and not blog.record.completed_at:
            is_redundant_guess |= blog.record.has_sitemap or blog.record.has_pagination
        is_trap = entry.key not in blog.documents.keys and blog.traps.is_exhausted(entry)
        return UrlStatus.SKIPPED if is_redundant_feed or is_redundant_guess or is_trap else None

    def _is_kind_settled(self, entry: FrontierEntry) -> bool:
        blog = self.blog
        if entry.source_entry or entry.visited_run or entry.post_id or entry.key in blog.documents.keys:
            return True
        return entry.kind == UrlKind.PAGE and "?" not in entry.key and blog.traps.has_post_pattern(entry)

    def _update_kind(self, entry: FrontierEntry, skip_status: UrlStatus | None) -> bool:
        """Estimate the kind again before requesting a post or skipping a listing. Return if it changed."""
        blog, is_candidate = self.blog, entry.kind == UrlKind.PAGE
        is_due = skip_status == (None if is_candidate else UrlStatus.SKIPPED)
        if entry.kind not in PAGE_KINDS or not is_due or self._is_kind_settled(entry):
            return False
        kind = blog.estimate_kind(entry) or UrlKind.LISTING
        if (kind == UrlKind.PAGE) == is_candidate:
            return False
        entry.set_kind(kind)
        entry.recency = entry.published if kind == UrlKind.PAGE else ""
        blog.frontier.save(entry)
        return True

    def _skip_entry(self, entry: FrontierEntry, status: UrlStatus) -> None:
        blog = self.blog
        if status == UrlStatus.SKIPPED and entry.kind == UrlKind.PAGINATION:
            # The pages that its predecessors listed may still prove to be posts.
            entry.kind, entry.priority = UrlKind.LISTING, Priority.LISTING
        elif status == UrlStatus.DONE:
            entry.set_result(status, Outcome.EXCLUDED)
            entry.source_entry, entry.link_text = None, ""
        else:
            entry.status = status
        blog.frontier.save(entry)
        self.fetcher.cancel(entry.key)
        if status != UrlStatus.SKIPPED and entry.kind == UrlKind.PAGE:
            blog.traps.record_hit(entry)  # Otherwise the route to the requested dates would look like a trap.

    def _prefetch_entries(self, upcoming: list[FrontierEntry]) -> None:
        extract = self.should_extract_early()
        for entry in upcoming[: self._count_remaining_posts()]:
            if entry.kind != UrlKind.PAGE or entry.priority != upcoming[0].priority:
                break
            if (
                entry.key in self.blog.documents.keys
                or self.fetcher.has_started(entry.key)
                or self._get_skip_status(entry)
            ):
                continue
            if (
                entry is upcoming[0]
                or self._is_kind_settled(entry)
                or self.blog.estimate_kind(entry) == UrlKind.PAGE
            ):
                self.fetcher.prefetch(entry, extract=extract)

"""Handles an HTML page: submits it to the item pipelines, or defers it until more of its blog is known."""

import re

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.bulk.sources import BulkSources
from blogcrawl.crawling.discovery import feeds
from blogcrawl.crawling.fetching import follow_ups
from blogcrawl.crawling.fetching.documents import store_document
from blogcrawl.crawling.fetching.download import Fetch, FetchFlag
from blogcrawl.crawling.pages.listings import ListingReader
from blogcrawl.crawling.pages.multi_post import submit_parts
from blogcrawl.crawling.pages.results import ResultRecorder
from blogcrawl.crawling.pages.sampling import Sampler
from blogcrawl.crawling.pages.visit import Visit
from blogcrawl.crawling.publisher import ItemResult
from blogcrawl.crawling.verification import checksums, error_pages, moves, truncation
from blogcrawl.crawling.verification.deletions import publish_deletion
from blogcrawl.crawling.verification.error_pages import PageVerdict
from blogcrawl.crawling.verification.failures import record_absence, record_redirect
from blogcrawl.crawling.verification.moves import MoveVerdict
from blogcrawl.extraction.page_type.evidence import Verdict
from blogcrawl.extraction.rejection import Rejection
from blogcrawl.items import Disposition, PageItem
from blogcrawl.processing.tasks import PageResult, extract_links
from blogcrawl.sources.links import PageLinks
from blogcrawl.storage.frontier_entry import PAGE_KINDS, FrontierEntry, Outcome, Priority, UrlKind, UrlStatus
from blogcrawl.storage.posts import find_post

FRAME_TAG = re.compile(rb"(?i)<i?frame")
MAX_FRAME_SHELL_SIZE = 20_000  # In bytes. A larger shell is recognised only after the sample has been fitted.
MIN_PENDING_PAGE_COUNT = 4
MAX_MISSING_PART_COUNT = 2  # After this many runs, a known post is accepted without its missing page.


class PageHandler:
    """Handles the HTML pages of one blog."""

    def __init__(self, blog: Blog, sampler: Sampler, bulk: BulkSources) -> None:
        self.blog = blog
        self.records = bulk.records
        self.sampler = sampler
        self.recorder = ResultRecorder(blog)
        self.listings = ListingReader(blog, self.recorder)

    async def handle(self, entry: FrontierEntry, fetch: Fetch) -> None:
        """Act on `fetch.document`, and set the status and outcome of `entry`."""
        blog, visit = self.blog, Visit.from_fetch(self.blog, entry, fetch)
        if visit.is_redirected and (
            visit.target.kind not in PAGE_KINDS or visit.target.outcome == Outcome.HOME
        ):
            record_redirect(blog, entry, fetch, "redirects to a page that is not a post")
        elif feeds.is_foreign_feed_entry(blog, visit.entry, visit.document.url):
            record_absence(blog, entry, Outcome.NOT_A_POST, "the feed entry is on another site")
        elif not (
            self._defer_if_truncated(visit)
            or self._sample_if_needed(visit)
            or self.listings.read_links(visit)
        ):
            item = self._build_item(visit)
            if not item.is_final or await self._screen_deferred(visit, item):
                await self._submit_item(visit, item)

    def _defer_if_truncated(self, visit: Visit) -> bool:
        """Defer or fail a page that may be truncated. Return whether it was one."""
        blog, entry, flags = self.blog, visit.entry, visit.fetch.flags
        if visit.fetch.response:
            truncation.count_closing_tag(blog, visit.document, flags)
        if FetchFlag.MISSING_PART in flags and entry.post_id and entry.failure_count < MAX_MISSING_PART_COUNT:
            entry.set_result(UrlStatus.FAILED, Outcome.TRUNCATED, "a later page of the post is missing")
        elif not truncation.may_be_truncated(blog, visit.document):
            return False
        elif entry.priority != Priority.DEFERRED:
            self._defer_page(visit, extract_links(visit.document))
        elif truncation.is_truncated(blog, entry, flags):
            entry.set_result(UrlStatus.FAILED, Outcome.TRUNCATED, "page is truncated")
        else:
            return False
        return True

    def _sample_if_needed(self, visit: Visit) -> bool:
        """Add a new page to the sample if the blog needs a template. Return whether it was added."""
        entry = visit.entry
        is_new = visit.fetch.response or entry.key not in self.blog.documents.keys
        if not (
            self.sampler.needs_every_page and is_new and visit.document.body and entry.kind == UrlKind.PAGE
        ):
            return False
        # The sample is parsed again when it is full, so its links are read now only if they are needed.
        body, pending_count = (
            visit.document.body,
            self.blog.frontier.count_pending_pages(MIN_PENDING_PAGE_COUNT),
        )
        may_be_shell = len(body) < MAX_FRAME_SHELL_SIZE and FRAME_TAG.search(body)
        links = (
            extract_links(visit.document) if may_be_shell or pending_count < MIN_PENDING_PAGE_COUNT else None
        )
        if links and links.frame_url and FetchFlag.FOLLOWED_UP not in visit.fetch.flags:
            return False
        self._add_to_sample(visit, links)
        return True

    def _build_item(self, visit: Visit) -> PageItem:
        blog, entry, fetch = self.blog, visit.entry, visit.fetch
        unlisted_blog_ids = set() if blog.had_posts else blog.context.unlisted_blogs.keys()
        return PageItem(
            document=visit.document,
            config=blog.config,
            blog_id=blog.record.id,
            evidence=blog.evidence,
            link_text=entry.link_text,
            known_post_id=visit.target.post_id,
            redirected_post_id=entry.post_id if visit.is_redirected else None,
            modified=max((entry.feed_version or "").partition(" ")[0], entry.sitemap_lastmod or ""),
            may_have_moved=blog.had_posts,
            is_revisit=bool(visit.target.post_id) and blog.is_visited(visit.target),
            unlisted_blog_ids=unlisted_blog_ids - blog.distinct_blog_ids
            if blog.distinct_blog_ids
            else unlisted_blog_ids,
            is_sample=entry.key in blog.documents.keys,
            is_final=entry.priority == Priority.DEFERRED,
            is_complete=FetchFlag.FOLLOWED_UP in fetch.flags,
            must_defer=visit.is_redirected_temporarily
            or error_pages.may_be_generated(entry)
            or follow_ups.extends_pending_url(blog, entry),
            result=fetch.result if fetch.config is blog.config and visit.document is fetch.document else None,
        )

    async def _submit_item(self, visit: Visit, item: PageItem) -> None:
        blog, entry = self.blog, visit.entry
        item.disposition = item.post = item.related_post = None
        item_result = await blog.context.publisher.submit(item, visit.document.url)
        if item_result == ItemResult.ERROR or not (result := item.result):
            entry.set_result(UrlStatus.FAILED, Outcome.INTERNAL_ERROR, "error in an item pipeline")
            return
        if record := await self.records.review_item(entry, item):  # It replaces a page that has no text.
            await self.handle(entry, Fetch(document=record))
            return
        match item.disposition:
            case Disposition.MISFIT:
                self._add_to_sample(visit, result.links)
            case Disposition.DEFERRED if not item.is_final and moves.redirects_to_own_post(
                blog, visit, result
            ):
                item.is_final = True
                await self._submit_item(visit, item)
            case Disposition.DEFERRED:
                self._screen_new(visit, item, result)
            case Disposition.INCOMPLETE:
                self._request_follow_ups(visit, result)
            case Disposition.SHARED:
                self.recorder.follow_listing(entry, result.links)
                await submit_parts(blog, visit, item, result)
            case Disposition.POSSIBLY_MOVED:
                await self._resolve_move(visit, item, result)
            case Disposition.IN_OTHER_BLOG if item.related_post:
                blog.possible_origin = item.related_post
                store_document(blog, entry, visit.fetch)
            case Disposition.EXCLUDED:
                entry.set_result(UrlStatus.DONE, Outcome.EXCLUDED)
                entry.source_entry, entry.link_text = None, ""
            case Disposition.FORBIDDEN:
                entry.set_result(UrlStatus.REJECTED, Outcome.DISALLOWED, "blocked by a robots directive")
                self.recorder.follow_listing(entry, result.links)
            case Disposition.REJECTED:
                if result.profile.override is False and not result.profile.error:
                    await self._retract_post(visit)
                rejection = item.decision and item.decision.rejection
                self.recorder.record_rejection(visit, result, rejection or Rejection.NOT_A_POST)
            case Disposition.COPY:
                self.recorder.record_copy(visit, result)
            case _:
                self.recorder.record_post(visit, item, result)
                blog.record.new_post_count += item_result == ItemResult.SCRAPED

    async def _retract_post(self, visit: Visit) -> None:
        """Delete the post that was written for a page which annotations now class as no post."""
        post = find_post(self.blog.database, visit.target.post_id)
        if post and (post.is_deleted or await publish_deletion(self.blog, post)):
            visit.target.post_id = None

    async def _resolve_move(self, visit: Visit, item: PageItem, result: PageResult) -> None:
        assert item.related_post
        verdict = moves.check_post_move(self.blog, visit.target, item.related_post)
        if verdict == MoveVerdict.QUEUED:
            self._defer_page(visit, result.links)
        elif verdict == MoveVerdict.UNKNOWN:
            visit.entry.set_result(UrlStatus.UNCONFIRMED, Outcome.COPY, "resembles a post whose URL failed")
        else:
            item.may_have_moved = False
            item.known_post_id = item.related_post.id if verdict == MoveVerdict.MOVED else None
            item.is_final |= verdict == MoveVerdict.MOVED
            await self._submit_item(visit, item)

    def _screen_new(self, visit: Visit, item: PageItem, result: PageResult) -> None:
        """Defer an uncertain page, unless other pages already show what it is."""
        blog = self.blog
        moves.queue_canonical_page(blog, visit, result.links.canonical_url)
        is_uncertain = item.decision and item.decision.verdict == Verdict.DEFER and not item.known_post_id
        verdict = PageVerdict.PLAUSIBLE
        if not is_uncertain or visit.entry.expects_post:  # Listings can have the same extracted text.
            verdict = error_pages.screen_post(blog, visit, result, item.related_post, is_final=False)
        elif error_pages.needs_checksum(
            visit, result, has_own_links=self.recorder.post_links.has_own_links(result.links)
        ):
            checksums.record_checksum(visit.entry, result, is_post=True)
        if verdict in (PageVerdict.ERROR, PageVerdict.GENERATED):
            error_pages.record_verdict(blog, visit.entry, verdict)
        else:
            self._defer_page(visit, result.links, may_be_listing=bool(is_uncertain))
            if len(blog.results) < blog.context.max_cached_result_count:
                blog.results[visit.entry.key] = result

    async def _screen_deferred(self, visit: Visit, item: PageItem) -> bool:
        """Return whether a deferred page may enter the pipelines. If not, its result has been recorded."""
        blog = self.blog
        result = item.result = item.result or await blog.extract(visit.document)
        known_post = find_post(blog.database, visit.entry.post_id)
        item.decision = blog.classify(result, visit.document)
        if result.profile.error or (not known_post and item.decision.rejection):
            return True  # The pipelines reject it.
        verdict = error_pages.screen_post(blog, visit, result, known_post, is_final=True)
        if verdict != PageVerdict.PLAUSIBLE:
            error_pages.record_verdict(blog, visit.entry, verdict)
        return verdict == PageVerdict.PLAUSIBLE

    def _request_follow_ups(self, visit: Visit, result: PageResult) -> None:
        """Leave the entry pending. Its next fetch completes the stored document."""
        self.blog.incomplete_results[visit.entry.key] = result
        store_document(self.blog, visit.entry, visit.fetch)
        if result.frame_url:
            follow_ups.close_part(self.blog, result.frame_url)

    def _add_to_sample(self, visit: Visit, links: PageLinks | None) -> None:
        visit.entry.status = UrlStatus.SAMPLED
        store_document(self.blog, visit.entry, visit.fetch, is_sampled=True)
        if links:
            self.recorder.post_links.follow(links)

    def _defer_page(self, visit: Visit, links: PageLinks, *, may_be_listing: bool = False) -> None:
        blog, entry = self.blog, visit.entry
        if may_be_listing:
            self.recorder.follow_listing(entry, links)
        else:
            blog.traps.record_miss(entry)  # Until it proves to be a post.
            self.recorder.post_links.follow(links)
        entry.status, entry.priority = UrlStatus.PENDING, Priority.DEFERRED
        store_document(blog, entry, visit.fetch)

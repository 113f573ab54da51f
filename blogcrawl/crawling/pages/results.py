"""Records in the frontier what the pipelines have decided about a page, and queues the page's links."""

import time

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.discovery.links import PostLinkFollower, queue_listing_links
from blogcrawl.crawling.fetching.download import FetchFlag, serialize_validators
from blogcrawl.crawling.fetching.follow_ups import record_parts
from blogcrawl.crawling.pages.visit import Visit
from blogcrawl.crawling.verification import checksums, error_pages, moves
from blogcrawl.crawling.verification.failures import record_absence, record_redirect
from blogcrawl.extraction.rejection import Rejection
from blogcrawl.items import Disposition, PageItem
from blogcrawl.processing.screening import has_expected_title, has_message_length
from blogcrawl.processing.tasks import PageResult
from blogcrawl.sources.links import PageLinks
from blogcrawl.storage.frontier_entry import FrontierEntry, Outcome, UrlKind, UrlStatus
from blogcrawl.storage.requeue import requeue_sampled_failures, requeue_skipped_pages
from blogcrawl.timestamps import format_timestamp

# The rejections that show that a response is not the page that was requested.
ABSENCE_OUTCOMES = {
    Rejection.NOT_FOUND: Outcome.NOT_FOUND,
    Rejection.LOGIN: Outcome.LOGIN,
    Rejection.EMPTY: Outcome.ERROR_PAGE,
}
FAILURE_RESULTS = {
    Rejection.BOT_CHALLENGE: (UrlStatus.FAILED, Outcome.BOT_CHALLENGE),
    Rejection.NEEDS_JAVASCRIPT: (UrlStatus.REJECTED, Outcome.NEEDS_JAVASCRIPT),
    Rejection.TOO_LARGE: (UrlStatus.REJECTED, Outcome.TOO_LARGE),
}
MAX_RECHECKED_POST_COUNT = 5  # The short posts of one run that the next run fetches again.
MAX_CONFIRMATION_COUNT = 2
MAX_SITEMAP_LAG_SECONDS = 7 * 24 * 3600


class ResultRecorder:
    def __init__(self, blog: Blog) -> None:
        self.blog = blog
        self.post_links = PostLinkFollower(blog)
        self._short_post_count = 0
        self._has_recovered = False

    def record_post(self, visit: Visit, item: PageItem, result: PageResult) -> None:
        """Record a post that is new, revised, unchanged or outside the date range."""
        blog, target = self.blog, visit.target
        has_failed = visit.entry.failure_count or visit.entry.outcome == Outcome.NEEDS_JAVASCRIPT
        if has_failed and visit.entry.outcome not in (Outcome.POST, Outcome.COPY):
            self._retry_after_outage()
        if visit.is_redirected:
            self._record_redirect_to_post(visit, item)
        target.kind, target.published = UrlKind.PAGE, result.item["published"] or target.published
        if item.post:
            has_moved = target.post_id != item.post.id and item.related_post
            target.post_id, target.missing_count = item.post.id, 0
            target.set_result(
                UrlStatus.UNCONFIRMED if self._needs_recheck(visit, item) else UrlStatus.DONE, Outcome.POST
            )
            if has_moved:
                moves.release_former_urls(blog, target)
            error_pages.reopen_repeated_text(blog, visit, result)
            self._verify_rebuild(item)
        else:
            target.set_result(UrlStatus.POSTPONED, Outcome.OUTSIDE_DATE_RANGE)
        if target.status == UrlStatus.DONE:
            target.discard_source_html()
        blog.is_serving_posts |= visit.document.fetched_at >= blog.started_at
        if target.sitemap_lastmod is None:  # A sitemap may lag behind the feed, by MAX_SITEMAP_LAG_SECONDS.
            exceeds_sitemap_lag = blog.record.has_sitemap and "" < target.published < format_timestamp(
                time.time() - MAX_SITEMAP_LAG_SECONDS
            )
            blog.record.has_sitemap_gaps |= exceeds_sitemap_lag or not target.source_entry
        if visit.document.body:
            blog.record_unmatched_selectors(result.unmatched_selectors)
        record_parts(blog, visit.document, result)
        self.post_links.follow(result.links)
        blog.traps.record_hit(visit.entry)
        if blog.traps.record_post_pattern(target) and not blog.record.completed_at:
            requeue_skipped_pages(blog.frontier)
        self._save_target(visit)

    def record_copy(self, visit: Visit, result: PageResult) -> None:
        """Record a page that shows a post that has another URL."""
        entry = visit.entry
        # An announced URL may show another post because of an outage, so a second run has to confirm it.
        needs_confirmation = entry.expects_post and entry.outcome != Outcome.COPY
        entry.set_result(UrlStatus.UNCONFIRMED if needs_confirmation else UrlStatus.DONE, Outcome.COPY)
        if not visit.is_redirected:
            error_pages.reopen_repeated_text(self.blog, visit, result)
        self.blog.traps.record_miss(entry)

    def record_rejection(self, visit: Visit, result: PageResult, rejection: Rejection) -> None:
        """Record a page that is not a post."""
        blog, entry, target = self.blog, visit.entry, visit.target
        if rejection in FAILURE_RESULTS:
            entry.set_result(*FAILURE_RESULTS[rejection], rejection.value)
            if entry.status == UrlStatus.REJECTED:
                blog.traps.record_miss(entry)
        elif rejection in ABSENCE_OUTCOMES:
            record_absence(blog, entry, ABSENCE_OUTCOMES[rejection], rejection.value)
        elif visit.is_redirected:
            if self.follow_listing(target, result.links) and not target.post_id:
                target.set_result(UrlStatus.DONE, Outcome.NOT_A_POST, rejection.value)
                self._save_target(visit)
            record_redirect(blog, entry, visit.fetch, "redirects to a page that is not a post")
        else:
            self._record_other_page(visit, result, rejection)

    def follow_listing(self, entry: FrontierEntry, links: PageLinks) -> bool:
        """Queue a listing's links and count a hit or a miss. Return whether it is first to list any page."""
        newly_listed = queue_listing_links(self.blog, entry, links)
        # Listing a known post leads on to older ones. A complete sitemap needs that check only of pagination.
        may_lead_on = entry.kind == UrlKind.PAGINATION or not self.blog.has_complete_sitemap
        if any(
            (listed.post_id and may_lead_on) or listed.status == UrlStatus.POSTPONED
            for listed in newly_listed
        ):
            self.blog.traps.record_hit(entry)
            if entry.failure_count:
                self._retry_after_outage()
        else:
            self.blog.traps.record_miss(entry)
        return bool(newly_listed)

    def is_archive_gap(self, entry: FrontierEntry) -> bool:
        """Return whether `entry` is a numbered page of the blog's main listing that has listed no post."""
        if (
            entry.listed_count
            or entry.failure_count >= MAX_CONFIRMATION_COUNT
            or self.blog.has_complete_sitemap
        ):
            return False
        return (
            entry.kind == UrlKind.PAGINATION and self.blog.scope.get_relative_path(entry.key).count("/") < 2
        )

    def _record_other_page(self, visit: Visit, result: PageResult, rejection: Rejection) -> None:
        """Close the URL, unless the response may be an outage's substitute for a post."""
        blog, entry = self.blog, visit.entry
        has_listed = self.follow_listing(entry, result.links)
        has_listed |= bool(entry.listed_count and not entry.visited_run)
        is_identified = rejection in (Rejection.ATTACHMENT, Rejection.PRODUCT)
        is_expected = is_identified or has_expected_title(visit.document, result, entry.link_text)
        # A server may respond to any URL with its home page, or with another page that has links.
        has_post_pattern = blog.traps.has_post_pattern(entry) or not blog.record.post_patterns
        may_be_substitute = entry.kind == UrlKind.PAGE and has_post_pattern and not is_expected
        may_be_substitute |= self.is_archive_gap(entry)
        if has_listed and not entry.post_id and not may_be_substitute:
            entry.checksum, is_confirmed = None, True
        else:
            is_confirmed = checksums.record_checksum(entry, result, is_post=False) and not may_be_substitute
            verdict = error_pages.compare_with_other_pages(blog, entry, result, is_post=False)
            if verdict == error_pages.PageVerdict.ERROR or entry.post_id:
                error_pages.record_verdict(blog, entry, error_pages.PageVerdict.ERROR)
                return
        has_own_text = is_expected and not has_message_length(result)
        has_own_content = has_own_text or self.post_links.has_own_links(result.links)
        if entry.expects_post or not blog.has_complete_sitemap:
            needs_confirmation = bool(entry.source_entry) or may_be_substitute or not has_own_content
        else:
            needs_confirmation = entry.is_listed and may_be_substitute
        is_open = needs_confirmation and not is_confirmed and entry.failure_count < MAX_CONFIRMATION_COUNT
        entry.set_result(
            UrlStatus.UNCONFIRMED if is_open else UrlStatus.DONE, Outcome.NOT_A_POST, rejection.value
        )
        response = None if FetchFlag.FOLLOWED_UP in visit.fetch.flags else visit.fetch.response
        entry.validators = serialize_validators(response) if response else None

    def _record_redirect_to_post(self, visit: Visit, item: PageItem) -> None:
        entry, target = visit.entry, visit.target
        if entry.post_id:
            is_alias = bool(item.post and entry.post_id == item.post.id)
        else:  # In an outage, every URL may redirect to one known post.
            is_alias = not (visit.is_redirected_temporarily and target.post_id and entry.expects_post)
        if not is_alias:
            record_redirect(self.blog, entry, visit.fetch, "redirects to another post")
            return
        entry.post_id = entry.checksum = None
        entry.set_result(UrlStatus.DONE, Outcome.COPY)
        target.source_entry = entry.source_entry or target.source_entry
        if entry.sitemap_key and not target.sitemap_key:  # It is listed for as long as its alias is.
            target.sitemap_key = entry.key
        if target.sitemap_lastmod is None:
            target.sitemap_lastmod = entry.sitemap_lastmod

    def _needs_recheck(self, visit: Visit, item: PageItem) -> bool:
        """Return whether the next run should confirm the post: it may lack a page, or is unusually short."""
        if not item.is_final:
            visit.target.checksum = None
        if item.disposition == Disposition.UNCHANGED:
            return False
        if FetchFlag.MISSING_PART in visit.fetch.flags or (item.result and item.result.has_foreign_page):
            return True
        self._short_post_count += bool(visit.target.checksum)
        is_rare = self._short_post_count <= MAX_RECHECKED_POST_COUNT
        return bool(visit.target.checksum and is_rare and self.blog.frontier.has_post_without_checksum())

    def _retry_after_outage(self) -> None:
        """Once in a run, queue the URLs that the outage may have made look like dead links or a trap."""
        if not self._has_recovered:
            self._has_recovered = True
            requeue_sampled_failures(self.blog.frontier, self.blog.record.run_number)
            requeue_skipped_pages(self.blog.frontier)

    def _verify_rebuild(self, item: PageItem) -> None:
        """Queue the unverified URLs of a rebuilt sitemap if one of the checked posts was edited."""
        blog, previous = self.blog, item.related_post
        # A record without a signature may be an edit that was written just before a kill.
        may_be_edited = previous and (item.disposition == Disposition.REVISED or not previous.signature)
        if blog.record.has_unverified_urls and may_be_edited:
            blog.record.has_unverified_urls = False
            blog.frontier.replace_status(UrlStatus.UNVERIFIED, UrlStatus.PENDING)

    def _save_target(self, visit: Visit) -> None:
        if visit.is_redirected:
            target = visit.target
            target.priority, target.failure_count = target.get_default_priority(), 0
            target.downloaded_at = visit.entry.downloaded_at
            self.blog.mark_visited(target)
            self.blog.documents.discard(target.key)
            self.blog.frontier.save(target)

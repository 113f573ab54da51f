"""Saves the extraction of listings, of which a crawl needs only the links."""

from collections import Counter

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.fetching.download import serialize_validators
from blogcrawl.crawling.pages.results import ResultRecorder
from blogcrawl.crawling.pages.visit import Visit
from blogcrawl.extraction.page_type.url_features import compute_url_features
from blogcrawl.extraction.rejection import Rejection
from blogcrawl.processing.tasks import extract_links
from blogcrawl.storage.frontier_entry import Outcome, UrlKind, UrlStatus

PROFILED_LISTING_COUNT = 4  # Of each URL pattern. They are evidence for the page type of other pages.


class ListingReader:
    """Counts the listings of one blog by URL pattern, and reads only the links of the later ones."""

    def __init__(self, blog: Blog, recorder: ResultRecorder) -> None:
        self.blog = blog
        self.recorder = recorder
        self._listing_counts = Counter[str]()  # By URL pattern.

    def read_links(self, visit: Visit) -> bool:
        """Handle a listing that is like several before it. Return False if the page needs extraction."""
        blog, entry = self.blog, visit.entry
        if (
            entry.kind == UrlKind.PAGE
            or entry.post_id
            or visit.is_redirected
            or visit.fetch.result
            or blog.config.splits_pages
        ):
            return False
        pattern = blog.compute_pattern(entry.key)
        self._listing_counts[pattern] += 1
        is_routine = (
            self._listing_counts[pattern] > PROFILED_LISTING_COUNT
            and pattern not in blog.record.post_patterns
        )
        if not is_routine or not compute_url_features(entry.url).is_listing_url:
            return False
        links = extract_links(visit.document)
        if not self.recorder.post_links.has_own_links(links):  # It may be an error page.
            return False
        blog.context.crawler.stats.inc_value(f"blogcrawl/dropped/{Rejection.LISTING}")
        self.recorder.follow_listing(entry, links)
        status = UrlStatus.UNCONFIRMED if self.recorder.is_archive_gap(entry) else UrlStatus.DONE
        entry.set_result(status, Outcome.NOT_A_POST, Rejection.LISTING.value)
        entry.validators = serialize_validators(visit.fetch.response) if visit.fetch.response else None
        return True

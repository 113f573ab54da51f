"""Uses a post's record instead of its page, where comparisons have shown the two to be equivalent."""

from dataclasses import replace

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.bulk.affixes import MIN_COMPARED_ENTRY_COUNT, find_common_affixes, strip_affixes
from blogcrawl.crawling.bulk.api_reader import ApiReader
from blogcrawl.crawling.bulk.markers import HINT_PREFIX, count_paragraphs
from blogcrawl.crawling.bulk.multipage import MultipageSearch
from blogcrawl.crawling.bulk.record import Record, build_record, is_equivalent, learn_from_page
from blogcrawl.crawling.bulk.requeue import requeue_as_page
from blogcrawl.crawling.bulk.trust import Trust
from blogcrawl.crawling.fetching.documents import attach_entry
from blogcrawl.crawling.fetching.download import Fetch
from blogcrawl.crawling.verification.deletions import UNAVAILABLE_OUTCOMES
from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.rejection import Rejection
from blogcrawl.items import INTERIM_DISPOSITIONS, Disposition, PageItem
from blogcrawl.middlewares.optouts import get_site_opt_outs
from blogcrawl.middlewares.robotstxt import check_robots_txt
from blogcrawl.processing.document import Document, Source
from blogcrawl.processing.tasks import PageResult
from blogcrawl.sources.feeds import FeedEntry
from blogcrawl.spider_arguments import SourceSelection
from blogcrawl.storage.bulk import BulkStore
from blogcrawl.storage.frontier_entry import FrontierEntry, Priority, UrlKind
from blogcrawl.storage.posts import convert_item, find_post
from blogcrawl.timestamps import format_timestamp

# The stored names of the trust in a blog's API and in its ordinary feed.
API_TRUST, FEED_TRUST = "api_trust", "feed_trust"
OUTAGE_REJECTIONS = (Rejection.NOT_FOUND, Rejection.BOT_CHALLENGE, Rejection.EMPTY)  # They refute no record.
RECORD_SAMPLE_SIZE = 10
MAX_LAST_LINE_COUNT = 1000


class RecordSelector:
    """Decides for each post of one blog whether its record replaces its page."""

    def __init__(self, blog: Blog, store: BulkStore, api: ApiReader, search: MultipageSearch) -> None:
        self.blog = blog
        self.store = store
        self.api = api
        self.search = search
        self.trusts = {
            name: store.load_state(name, Trust.from_json) or Trust() for name in (API_TRUST, FEED_TRUST)
        }
        self._keys_by_last_line: dict[int, str] = {}  # The first record of this run with each last line.
        self.is_enabled = (
            blog.arguments.sources == SourceSelection.AUTO
            and not blog.seed.selectors
            and not blog.is_corrected
        )

    def start_run(self) -> None:
        """Require a new comparison, because the source may have changed since the last completed run."""
        is_resumed = self.blog.record.completed_at < self.blog.record.started_at
        for name, trust in self.trusts.items():
            if trust.is_refuted and self.blog.arguments.full:
                self._save_trust(name, Trust())
            elif trust.is_established and not is_resumed:
                self._save_trust(name, replace(trust, is_stale=True))

    def may_replace_page(self, entry: FrontierEntry) -> bool:
        """Return whether the page of `entry` may prove unnecessary, and so must not be prefetched."""
        if not (source_entry := self._load_record(entry)):
            return False
        trust = self.trusts[_get_trust_name(source_entry)]
        return not trust.is_refuted and bool(trust.agreement_count or not self.blog.record.has_sampled)

    async def fetch_record(self, entry: FrontierEntry) -> Fetch | None:
        """Return the extracted record of `entry`, or None if its page is needed. This writes nothing."""
        blog = self.blog
        if not (source_entry := self._load_record(entry)):
            return None
        trust_name = _get_trust_name(source_entry)
        trust = self.trusts[trust_name]
        if trust_name == FEED_TRUST and blog.evidence.is_in_menu(entry.url):
            return None  # A feed may list static pages, and only the page shows whether this is one.
        if trust.needs_comparison or await check_robots_txt(blog.context.crawler, entry.url):
            return None
        opt_outs = await get_site_opt_outs(blog.context.crawler, entry.url)
        document = attach_entry(Document(entry.url, format_timestamp(), site_opt_outs=opt_outs), entry)
        record = self._build_record(entry, document, trust)
        if not record or not trust.covers(record.markers, record.length):
            return None
        result = await blog.extract(record.document)
        if result.rejection or self._may_write_false_revision(entry, result, trust_name):
            return None
        return Fetch(document=record.document, result=result, config=blog.config)

    async def review_item(self, entry: FrontierEntry, item: PageItem) -> Document | None:
        """Learn from an item that has left the pipelines. A page is compared with its record.

        If the page needs JavaScript, return the record to use instead, unless that may be an excerpt.
        """
        document, source_entry = item.document, item.document.entry
        if not self.is_enabled or not source_entry or item.disposition in INTERIM_DISPOSITIONS:
            return None
        trust_name = _get_trust_name(document.entry)
        trust, is_record = self.trusts[trust_name], document.source in (Source.FEED, Source.API)
        rejection = (
            item.decision.rejection if item.decision and item.disposition == Disposition.REJECTED else None
        )
        if is_record:
            self._save_trust(trust_name, replace(trust, used_count=trust.used_count + 1))
            self.blog.traps.reset_feed_pages()
        elif rejection == Rejection.NEEDS_JAVASCRIPT and item.result:
            return self._replace_unrendered_page(entry, document, item.result)
        elif source_entry.html and not trust.is_refuted and rejection not in OUTAGE_REJECTIONS:
            is_post = item.disposition not in (Disposition.REJECTED, Disposition.FORBIDDEN)
            await self._compare_with_page(entry, document, source_entry, item.result if is_post else None)
        self.store.set_record_used(entry.key, trust_name if is_record else None)
        return None

    def review_failure(self, entry: FrontierEntry) -> None:
        """Refute a source that has the text of a new post whose page is missing or forbidden."""
        is_unavailable = (
            entry.outcome in UNAVAILABLE_OUTCOMES and not entry.post_id and not entry.failure_count
        )
        if is_unavailable and (source_entry := self._load_record(replace(entry, outcome=None))):
            trust_name = _get_trust_name(source_entry)
            self._save_trust(trust_name, replace(self.trusts[trust_name], is_refuted=True))

    async def _compare_with_page(
        self, entry: FrontierEntry, page: Document, source_entry: SourceEntry, result: PageResult | None
    ) -> None:
        trust_name = _get_trust_name(page.entry)
        trust = self.trusts[trust_name]
        if result:
            learn_from_page(trust, source_entry, page, result.item)
        is_truncated = trust_name == FEED_TRUST and (page.continuations or entry.key in self.search.keys)
        if is_truncated or not (record := self._build_record(entry, replace(page, url=entry.url), trust)):
            return
        record_item = (await self.blog.extract(record.document)).item
        was_usable = trust.is_established and not trust.is_stale
        if result and is_equivalent(source_entry, record_item, result.item):
            trust.add_agreement(record.markers, record.length)
            if trust_name == FEED_TRUST and trust.is_established and not was_usable:
                self.search.queue_request()
        elif trust.is_stale:  # The source has changed since the last run, so its earlier records stay valid.
            trust = Trust()
        else:
            trust.add_disagreement(record.markers)
        self._save_trust(trust_name, trust)

    def _replace_unrendered_page(
        self, entry: FrontierEntry, page: Document, result: PageResult
    ) -> Document | None:
        """Return the record of a page that has no text, or None if the record may be an excerpt."""
        assert page.entry
        name = _get_trust_name(page.entry)
        trust = self.trusts[name]
        # No page can be compared, so the queued records are compared instead.
        if not trust.are_records_compared:
            records = {entry.key: FeedEntry(entry.url, page.entry)}
            for other in self.blog.frontier.get_pending_feed_entries(RECORD_SAMPLE_SIZE):
                if other_record := self._load_record(other):
                    records[other.key] = FeedEntry(other.url, other_record)
            trust.are_records_compared = len(records) >= MIN_COMPARED_ENTRY_COUNT
            trust.are_summaries_complete |= any(
                count_paragraphs(each.entry.html) > 1 for each in records.values()
            )
            if not trust.agreement_count:
                trust.affixes = find_common_affixes(list(records.values()))
            self._save_trust(name, trust)
        if page.entry.is_summary and not trust.are_summaries_complete:
            return None
        signals = Trust(opt_outs=tuple(result.item["opt_outs"]), license=result.item["license"])
        if strip_affixes(page.entry.html, page.entry.title, trust.affixes) is not None:
            signals.affixes = trust.affixes
        record = self._build_record(entry, page, signals)
        return record.document if record else None

    def _load_record(self, entry: FrontierEntry) -> SourceEntry | None:
        """Return the unverified record of `entry`, or None if its page is needed."""
        is_candidate = self.is_enabled and entry.kind == UrlKind.PAGE and entry.key.startswith("/")
        record = (
            entry.load_source_entry() if is_candidate and entry.outcome not in UNAVAILABLE_OUTCOMES else None
        )
        if not record or not record.html:
            return None
        lacks_comments = record.comments is None and "comments" in self.blog.arguments.optional_fields
        lacks_pages = not record.is_from_api and entry.key in self.search.keys
        return None if lacks_comments or lacks_pages else record

    def _build_record(self, entry: FrontierEntry, document: Document, trust: Trust) -> Record | None:
        source = self.api.source if _get_trust_name(document.entry) == API_TRUST else Source.FEED
        record = build_record(document, source, trust, self.blog.compute_pattern(entry.key))
        if record and (line_hash := record.last_line_hash):
            # A line that ends several records may be a notice in place of the remaining text.
            if self._keys_by_last_line.get(line_hash, entry.key) != entry.key:
                record.markers.add(f"{HINT_PREFIX}last-line {line_hash}")
            elif len(self._keys_by_last_line) < MAX_LAST_LINE_COUNT:
                self._keys_by_last_line[line_hash] = entry.key
        return record

    def _may_write_false_revision(self, entry: FrontierEntry, result: PageResult, trust_name: str) -> bool:
        """Return whether `result` would revise a known post, perhaps only because of its source."""
        if not (existing_post := find_post(self.blog.database, entry.post_id)):
            return False
        if self.blog.arguments.reextract:  # Any field counts, and some depend on the source.
            return not self.store.is_record_used(entry.key, trust_name)
        new = convert_item(result.item, existing_post.blog_id)
        return (existing_post.title, existing_post.text_hash) != (new.title, new.text_hash)

    def _save_trust(self, name: str, trust: Trust) -> None:
        self.trusts[name] = trust
        self.store.save_state(name, trust.to_json())
        if trust.is_refuted:
            for key in self.store.pop_used_keys(name):
                requeue_as_page(self.blog, key, Priority.FEED_ENTRY)


def _get_trust_name(source_entry: SourceEntry | None) -> str:
    return API_TRUST if source_entry and source_entry.is_from_api else FEED_TRUST

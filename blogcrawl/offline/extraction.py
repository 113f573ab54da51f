"""Turns saved documents into items, each post once."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from itertools import groupby
from sqlite3 import Connection
from typing import Any

from blogcrawl.offline.batches import Batch, ExtractedPost, convert_file_url, extract_batch, unpack_page
from blogcrawl.offline.index import BlogPart, PageIndex
from blogcrawl.offline.inputs import HTML_START_TAG, SNIFFED_BYTE_COUNT, SavedDocument
from blogcrawl.offline.progress import PageOutcome, Progress
from blogcrawl.processing.change_detection import Change, build_post_record, detect_change
from blogcrawl.processing.matching import is_duplicate
from blogcrawl.processing.tasks import ExtractionConfig
from blogcrawl.sources.feeds import parse_feed
from blogcrawl.sources.seed_urls import Seed
from blogcrawl.sources.xml import DocumentLimitError
from blogcrawl.spider_arguments import Arguments
from blogcrawl.storage.blogs import load_blog
from blogcrawl.storage.exclusions import ExclusionKind, is_excluded
from blogcrawl.storage.posts import find_post, save_post
from blogcrawl.urls import compute_url_key
from blogcrawl.warc.reader import ReadError


class Extraction:
    """One run over saved documents: call `add_documents`, and then `iter_items`."""

    def __init__(self, config: ExtractionConfig, arguments: Arguments, seeds: list[Seed]) -> None:
        """`config` applies to every blog, except that `seeds` give some blogs their URL and selectors."""
        self.progress = Progress()
        self._config = config
        self._arguments = arguments
        self._seeds = {compute_url_key(seed.url).rstrip("/"): seed for seed in seeds}
        self._index = PageIndex()

    def close(self) -> None:
        """Delete the temporary index."""
        self._index.close()

    def add_documents(self, documents: Iterable[SavedDocument | ReadError]) -> None:
        """Index the pages and feeds in `documents`, and report those that are unreadable."""
        for saved in documents:
            if error := saved if isinstance(saved, ReadError) else self._add_document(saved):
                self.progress.page_count += 1
                self.progress.report_error(error)

    def iter_items(
        self, executor: Executor, pending_limit: int, state: Connection
    ) -> Iterator[dict[str, Any]]:
        """Yield the items that `state` has no record of, and record them there.

        At most `pending_limit` batches are submitted to `executor` ahead of the consumer.
        """
        for post in self._extract_posts(executor, pending_limit):
            outcome = self._record_post(post, state)
            self.progress.outcomes[outcome] += 1
            if outcome == PageOutcome.WRITTEN:
                yield post.item

    def get_config(self, saved: SavedDocument) -> ExtractionConfig:
        """Return the configuration for the blog of `saved`."""
        if seed := self._find_seed(saved.blog_url if saved.metadata else saved.document.url):
            return replace(self._config, blog_url=saved.blog_url, selectors=seed.selectors)
        selectors = saved.metadata.selectors if saved.metadata else None
        return replace(self._config, blog_url=saved.blog_url, selectors=selectors)

    def _add_document(self, saved: SavedDocument) -> ReadError | None:
        document = saved.document
        is_html = saved.metadata or HTML_START_TAG.search(document.body, 0, SNIFFED_BYTE_COUNT)
        try:
            feed = not is_html and parse_feed(
                document.body, document.url, document.headers.get("content-type")
            )
        except DocumentLimitError as error:
            return ReadError(saved.location, str(error))
        if feed:
            self._index.add_feed(feed, document.url)
        elif is_html or saved.is_labelled_html:
            seed = None if saved.metadata else self._find_seed(document.url)
            self._index.add_page(replace(saved, blog_url=seed.url) if seed else saved)
            self.progress.page_count += 1
        return None

    def _find_seed(self, url: str) -> Seed | None:
        """Return the seed whose URL is the longest prefix of `url`."""
        key = compute_url_key(url).partition("?")[0] if self._seeds else ""
        while key and key not in self._seeds:
            key = key.rpartition("/")[0]
        return self._seeds.get(key)

    def _build_batch(self, part: BlogPart) -> Batch:
        latest_page = max(part.pages, key=lambda page: page.row_id)  # A crawl's selectors may have changed.
        return Batch(self.get_config(unpack_page(latest_page)), part.pages, part.sample)

    def _extract_posts(self, executor: Executor, pending_limit: int) -> Iterator[ExtractedPost]:
        batches = map(self._build_batch, self._index.iter_parts())
        # Unlike the standard method, the overrides of loky and Dask submit all tasks at once.
        results = Executor.map(executor, extract_batch, batches, buffersize=pending_limit)
        for _, blog_results in groupby(results, lambda result: result.blog_url):
            for result in blog_results:
                for outcome in result.outcomes:
                    if isinstance(outcome, ExtractedPost):
                        self._index.add_post(outcome)
                    elif isinstance(outcome, ReadError):
                        self.progress.report_error(outcome)
                    else:
                        self.progress.outcomes[outcome] += 1
            yield from self._index.pop_posts(is_variant=False)
        yield from self._index.pop_posts(is_variant=True)  # Their originals may be on any blog.

    def _record_post(self, post: ExtractedPost, state: Connection) -> PageOutcome:
        item, blog_key = post.item, compute_url_key(convert_file_url(post.item["blog"]))
        if not self._index.claim_id(item["id"]):
            return PageOutcome.DUPLICATE
        if self._arguments.is_outside_date_range(item["published"]):
            return PageOutcome.OUT_OF_RANGE
        if is_excluded(state, ExclusionKind.POST, item["id"]) or is_excluded(
            state, ExclusionKind.BLOG, blog_key
        ):
            return PageOutcome.EXCLUDED
        new = build_post_record(item, post.content, load_blog(state, blog_key, item["blog"]).id)
        if old := find_post(state, new.id):
            if new.fetched_at <= old.fetched_at:
                return PageOutcome.UNCHANGED
            document = unpack_page(self._index.load_page(post.row_id)).document
            change = detect_change(state, old, new, post.content, modified=new.fetched_at, document=document)
            if change == Change.NONE:
                return PageOutcome.UNCHANGED
            item["revision"] = max(new.revision, old.revision + 1)
        elif is_duplicate(state, new, post.content, post.canonical_id):
            return PageOutcome.DUPLICATE
        save_post(state, new._replace(revision=item["revision"]))
        return PageOutcome.WRITTEN

"""The resources that all blogs of one run share."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler

from blogcrawl.crawling.publisher import Publisher
from blogcrawl.middlewares.sizebudget import LARGE_RESPONSE_SIZE
from blogcrawl.processing.document import Document
from blogcrawl.spider_arguments import Arguments
from blogcrawl.storage.blogs import BlogRecord
from blogcrawl.storage.session import Session
from blogcrawl.urls import compute_post_id

if TYPE_CHECKING:
    from blogcrawl.warc.index import WarcIndex

# A worker process takes about 150 MB, so only a page beyond one of these limits starts one.
MAX_INLINE_SIZE = 4 * 2**20
MAX_INLINE_TAG_COUNT = 50_000


def is_large(document: Document) -> bool:
    """Return whether the extraction of `document` can take seconds. That depends mostly on its tags."""
    size = len(document.body)
    return size > LARGE_RESPONSE_SIZE and (
        size > MAX_INLINE_SIZE or document.body.count(b"<") > MAX_INLINE_TAG_COUNT
    )


@dataclass
class CrawlContext:
    """The resources of one run."""

    crawler: Crawler
    arguments: Arguments
    session: Session
    executor: Executor
    publisher: Publisher
    excluded_post_ids: frozenset[str] = frozenset()
    unlisted_blogs: dict[int, BlogRecord] = field(default_factory=dict)  # In the state, but not seeds.
    warc_index: WarcIndex | None = None  # With `reextract` or `annotations`.
    large_page_executor: Callable[[], Executor] | None = None  # Starts its process at the first call.
    max_cached_result_count: int = 0  # For each blog. A cached deferred page needs no second extraction.

    @property
    def database(self) -> Connection:
        """The open state."""
        return self.session.database

    def select_executor(self, *documents: Document) -> Executor:
        """Return the executor for `documents`. In this process, a large page would stall every blog."""
        if self.large_page_executor and any(map(is_large, documents)):
            return self.large_page_executor()
        return self.executor

    def is_excluded(self, url: str) -> bool:
        """Return whether `blogcrawl remove` has excluded the post at `url`."""
        return bool(self.excluded_post_ids) and compute_post_id(url) in self.excluded_post_ids

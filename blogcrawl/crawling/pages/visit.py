"""One HTML page while it is being handled."""

from dataclasses import dataclass
from typing import Self

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.discovery.links import build_page_entry
from blogcrawl.crawling.fetching.documents import attach_entry
from blogcrawl.crawling.fetching.download import Fetch, FetchFlag
from blogcrawl.processing.document import Document
from blogcrawl.storage.frontier_entry import FrontierEntry
from blogcrawl.urls import normalize_url


@dataclass(slots=True)
class Visit:
    """`entry` was requested. `target` is the entry of the document's URL, which a redirect can change."""

    entry: FrontierEntry
    target: FrontierEntry
    fetch: Fetch
    document: Document

    @classmethod
    def from_fetch(cls, blog: Blog, entry: FrontierEntry, fetch: Fetch) -> Self:
        """Return the visit of a fetch that has a document. A new `target` is not saved."""
        document = fetch.document
        assert document
        if (key := blog.scope.compute_key(document.url)) == entry.key:
            return cls(entry, entry, fetch, document)
        url = normalize_url(document.url) or entry.url
        target = blog.frontier.get(key) or build_page_entry(blog, key, url, entry.referrer_pattern)
        return cls(entry, target, fetch, document if entry.source_entry else attach_entry(document, target))

    @property
    def is_redirected(self) -> bool:
        """Whether the document has the URL of another entry."""
        return self.target is not self.entry

    @property
    def is_redirected_temporarily(self) -> bool:
        """Whether a temporary redirect led to the URL of another entry."""
        return self.is_redirected and FetchFlag.TEMPORARY_REDIRECT in self.fetch.flags

"""The extension that stores the document of each exported post in a WARC file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from blogcrawl.processing.document import Document
from blogcrawl.signals import output_failed, post_accepted
from blogcrawl.storage.database import StorageError
from blogcrawl.warc.metadata import CrawlMetadata


class WarcExtension:
    """Writes to the directory BLOGCRAWL_WARC_DIR, and sends `output_failed` if it cannot."""

    def __init__(self, crawler: Crawler, directory: Path) -> None:
        from blogcrawl.warc.writer import WarcWriter  # Slow to import.

        self._crawler = crawler
        self._writer = WarcWriter(directory)
        crawler.signals.connect(self.post_accepted, post_accepted)
        crawler.signals.connect(self.spider_closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (directory := crawler.settings.get("BLOGCRAWL_WARC_DIR")):
            raise NotConfigured
        return cls(crawler, Path(directory))

    def post_accepted(self, document: Document, metadata: CrawlMetadata) -> None:
        """Write the document of a post that is about to be exported."""
        with self._report_failure():
            self._writer.write_post(document, metadata)

    def spider_closed(self) -> None:
        with self._report_failure():
            self._writer.close()

    @contextmanager
    def _report_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as cause:
            error = StorageError(f"Cannot write the WARC file {self._writer.path}: {cause.strerror}.")
            self._crawler.signals.send_catch_log(output_failed, error=error)

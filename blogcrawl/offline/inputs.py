"""Reads the files, directories and archives that `scrapy extract` was given."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urljoin

from blogcrawl.extraction.page import MAX_PAGE_BYTES
from blogcrawl.offline.mirror import FileUrlResolver
from blogcrawl.processing.document import Document
from blogcrawl.timestamps import format_timestamp
from blogcrawl.urls import normalize_url
from blogcrawl.warc.metadata import CrawlMetadata
from blogcrawl.warc.payloads import MARKUP_START
from blogcrawl.warc.reader import ArchivedDocument, ReadError, is_archive, read_archive, resolve_revisits
from blogcrawl.warc.records import RECORD_MAGICS
from blogcrawl.warc.revisits import RevisitResolver

HTML_FILE_NAME = re.compile(r"(?i)\.[xs]?html?$")
HTML_START_TAG = re.compile(rb"(?i)<(!doctype\s+html|html|head|body)[\s>]")
SNIFFED_BYTE_COUNT = 2048
# Such a file may quote a page's markup without being a page.
_OTHER_FILE_NAME = re.compile(r"(?i)\.(css|csv|js|jsonl|map|md|orig|svg|txt)$")


@dataclass(frozen=True, slots=True)
class SavedDocument:
    """A page or a feed from the input. If its URL is unknown, the document has a file: URL."""

    document: Document
    location: str  # For messages.
    blog_url: str
    is_labelled_html: bool = True  # By its file name or content type, which a feed may have too.
    metadata: CrawlMetadata | None = None  # None unless a crawl stored it as a post.


def read_inputs(paths: list[Path]) -> Iterator[SavedDocument | ReadError]:
    """Yield each page and feed in `paths`, and an error for each part that cannot be read."""
    resolver = FileUrlResolver()
    with RevisitResolver() as revisits:
        for path in map(Path.resolve, paths):
            if not path.is_dir():
                yield from _read_file(path, None, resolver, revisits)
                continue
            errors: list[OSError] = []
            for directory, subdirectory_names, file_names in path.walk(on_error=errors.append):
                subdirectory_names.sort()
                for file in filter(Path.is_file, (directory / name for name in sorted(file_names))):
                    yield from _read_file(file, path, resolver, revisits)
            yield from (ReadError(error.filename, str(error.strerror)) for error in errors)
        yield from map(_convert_record, resolve_revisits(revisits))


def get_site_url(url: str) -> str:
    """Return the URL of the root of the site that `url` is on."""
    return urljoin(normalize_url(url) or url, "/")


def _read_file(
    path: Path, input_directory: Path | None, resolver: FileUrlResolver, revisits: RevisitResolver
) -> Iterator[SavedDocument | ReadError]:
    """`input_directory` is None if `path` itself was named on the command line."""
    is_named = input_directory is None
    try:
        with path.open("rb") as file:
            start = file.peek(SNIFFED_BYTE_COUNT)[:SNIFFED_BYTE_COUNT]
            has_html_name = bool(HTML_FILE_NAME.search(path.name))
            has_markup = MARKUP_START.match(start) or HTML_START_TAG.search(start) or b"jsonfeed.org" in start
            if is_archive(path.name, start) or (is_named and start.startswith(RECORD_MAGICS)):
                yield from map(_convert_record, read_archive(file, str(path), revisits))
            elif has_html_name or (has_markup and (is_named or not _OTHER_FILE_NAME.search(path.name))):
                if len(body := file.read(MAX_PAGE_BYTES + 1)) > MAX_PAGE_BYTES:
                    raise OSError(f"the file exceeds {MAX_PAGE_BYTES >> 20} MB, the limit for a page")
                url, blog_url = resolver.resolve_urls(path, input_directory or path.parent, body)
                modified_at = format_timestamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))
                document = Document(url, modified_at, body)
                yield SavedDocument(document, str(path), blog_url, has_html_name or is_named)
            elif is_named:
                yield ReadError(str(path), "the file is neither HTML nor WARC")
    except OSError as error:
        yield ReadError(str(path), error.strerror or str(error))


def _convert_record(record: ArchivedDocument | ReadError) -> SavedDocument | ReadError:
    if isinstance(record, ReadError):
        return record
    document, metadata = record.document, record.metadata
    blog_url = metadata.blog_url if metadata else get_site_url(document.url)
    is_labelled_html = "html" in document.headers.get("content-type", "").lower()
    return SavedDocument(document, record.location, blog_url, is_labelled_html, metadata)

"""The task that a worker process runs: extraction of a batch of one blog's saved pages."""

import pickle
import re
from compression import zstd
from dataclasses import dataclass, replace
from statistics import median
from typing import Any, NamedTuple

from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.rejection import Rejection
from blogcrawl.offline.inputs import SavedDocument
from blogcrawl.processing.blog import extract_blog
from blogcrawl.processing.document import Document
from blogcrawl.processing.signature import PageContent
from blogcrawl.processing.tasks import ExtractionConfig, PageResult, extract_page
from blogcrawl.urls import compute_post_id, compute_url_key
from blogcrawl.warc.reader import ReadError

MIN_SHARED_CLASS_SHARE = 0.4
_CLASS_ATTRIBUTE = re.compile(rb"""class=["']([^"']*)""")


class PackedPage(NamedTuple):
    """A compressed `SavedDocument`, and the pickled `SourceEntry` that a saved feed has for it."""

    row_id: int
    data: bytes
    entry: bytes | None


@dataclass(frozen=True, slots=True)
class Batch:
    config: ExtractionConfig
    pages: list[PackedPage]
    sample: list[PackedPage]  # The pages that a crawl fitted the blog's template to, if it stored them.


@dataclass(frozen=True, slots=True)
class ExtractedPost:
    row_id: int
    item: dict[str, Any]
    content: PageContent
    canonical_id: str | None  # The ID of another page that this one names as canonical.


class BatchResult(NamedTuple):
    blog_url: str
    outcomes: list[ExtractedPost | Rejection | ReadError]  # One for each page, or for each of its parts.


def pack_document(saved: SavedDocument) -> bytes:
    """Return the `data` of a `PackedPage`."""
    return zstd.compress(pickle.dumps(saved), level=-1)


def unpack_page(page: PackedPage) -> SavedDocument:
    """Return the document of `page`, with its feed entry."""
    saved: SavedDocument = pickle.loads(zstd.decompress(page.data))
    if not page.entry or saved.metadata:
        return saved
    entry: SourceEntry = pickle.loads(page.entry)
    return replace(saved, document=replace(saved.document, entry=entry))


def convert_file_url(url: str) -> str:
    """Return an HTTP URL in place of a file: URL, since keys and IDs are defined only for those."""
    return f"http://localhost{url.removeprefix('file://')}" if url.startswith("file:") else url


def extract_batch(batch: Batch) -> BatchResult:
    """Return the outcome of each page of `batch`."""
    pages = list(map(unpack_page, batch.pages))
    results = _extract_documents(pages, batch)
    outcomes = [
        outcome
        for packed, saved, result in zip(batch.pages, pages, results, strict=True)
        for outcome in _build_outcomes(packed.row_id, saved, result)
    ]
    return BatchResult(batch.config.blog_url, outcomes)


def _extract_documents(pages: list[SavedDocument], batch: Batch) -> list[PageResult | Exception]:
    documents = [saved.document for saved in pages]
    if batch.config.blog_url.startswith("file:") and not have_same_theme(documents):
        return [_extract_alone(document, batch.config) for document in documents]
    sample = [unpack_page(page).document for page in batch.sample]
    known_post_urls = frozenset(saved.document.url for saved in pages if saved.metadata)
    config = replace(batch.config, splits_pages=not known_post_urls)  # A crawl stores each part by itself.
    try:
        results = extract_blog(documents, config, sample, known_post_urls)
        if any(result.parts for result in results):  # Other pages may then have a single entry.
            results = extract_blog(documents, replace(config, has_shared_pages=True), sample)
        return list(results)
    except Exception:  # An exception on one page must not discard the batch's other results.
        return [_extract_alone(document, batch.config) for document in documents]


def _extract_alone(document: Document, config: ExtractionConfig) -> PageResult | Exception:
    try:
        return extract_page(document, config)
    except Exception as error:
        return error


def have_same_theme(documents: list[Document]) -> bool:
    """Return whether pages without URLs are of one blog. They may be from unrelated sites."""
    names = [set(b" ".join(_CLASS_ATTRIBUTE.findall(document.body)).split()) for document in documents]
    return len(set.intersection(*names)) >= MIN_SHARED_CLASS_SHARE * median(map(len, names))


def _build_outcomes(
    row_id: int, saved: SavedDocument, result: PageResult | Exception
) -> list[ExtractedPost | Rejection | ReadError]:
    if isinstance(result, PageResult) and result.parts:
        return [ExtractedPost(row_id, part.item, part.content, None) for part in result.parts]
    return [_build_outcome(row_id, saved, result)]


def _build_outcome(
    row_id: int, saved: SavedDocument, result: PageResult | Exception
) -> ExtractedPost | Rejection | ReadError:
    if isinstance(result, Exception):
        return ReadError(saved.location, f"extraction failed with {result!r}")
    if result.rejection:
        return result.rejection
    if metadata := saved.metadata:
        item = result.item | {"id": metadata.post_id, "revision": metadata.revision}
        if saved.document.entry and saved.document.entry.is_part:
            item["url"] = saved.document.url  # With its anchor.
        return ExtractedPost(row_id, item, result.content, None)
    url, canonical_url = saved.document.url, result.links.canonical_url
    item = result.item | {"id": compute_post_id(convert_file_url(url))}
    if canonical_url and not saved.document.entry and compute_url_key(canonical_url) != compute_url_key(url):
        return ExtractedPost(row_id, item, result.content, compute_post_id(canonical_url))
    return ExtractedPost(row_id, item, result.content, None)

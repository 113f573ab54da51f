"""Reads the pages and feeds in WARC and WACZ archives as documents."""

import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from blogcrawl.processing.document import Document
from blogcrawl.urls import normalize_url
from blogcrawl.warc.metadata import (
    METADATA_CONTENT_TYPE,
    CrawlMetadata,
    get_record_ids,
    parse_metadata,
    restore_document,
)
from blogcrawl.warc.payloads import decode_payload
from blogcrawl.warc.records import WARC_MAGIC, ReadError, Record, read_records
from blogcrawl.warc.revisits import RevisitResolver

__all__ = ["ArchivedDocument", "ReadError"]

MAX_WACZ_DEPTH = 4
_ARCHIVE_NAME = re.compile(r"(?i)\.(warc(\.gz|\.zst)?|wacz)$")
_ZIP_MAGIC = b"PK\x03\x04"
_RECORD_ERRORS = (OSError, ValueError, LookupError, TypeError, RecursionError)


@dataclass(frozen=True, slots=True)
class ArchivedDocument:
    document: Document
    location: str  # For messages.
    metadata: CrawlMetadata | None = None  # None unless a blogcrawl crawl wrote the archive.


@dataclass(slots=True)
class _PendingPost:
    """A post whose metadata record has been read, but not yet all of its pages."""

    location: str
    values: dict[str, Any]
    metadata: CrawlMetadata
    record_ids: list[str]
    pages: list[Document] = field(default_factory=list)


def is_archive(name: str, first_bytes: bytes) -> bool:
    """Whether a file has the name of a WARC or WACZ archive, or starts like an uncompressed WARC."""
    return bool(_ARCHIVE_NAME.search(name)) or first_bytes.startswith(WARC_MAGIC)


def read_archive(
    file: IO[bytes], name: str, revisits: RevisitResolver | None = None
) -> Iterator[ArchivedDocument | ReadError]:
    """Yield the pages and feeds in the seekable `file`, and an error for each part that is skipped.

    If several archives share `revisits`, a revisit record can refer to a response in any of them. The caller
    must then call `resolve_revisits` after the last archive.
    """
    if revisits:
        yield from _read_container(file, name, revisits, depth=0)
        return
    with RevisitResolver() as revisits:
        yield from _read_container(file, name, revisits, depth=0)
        yield from resolve_revisits(revisits)


def resolve_revisits(revisits: RevisitResolver) -> Iterator[ArchivedDocument | ReadError]:
    """Yield a document or an error for each revisit record that has been read."""
    for location, document in revisits.resolve_all():
        if document:
            yield ArchivedDocument(document, location)
        else:
            yield ReadError(location, "the response that this revisit record refers to is not in the input")


def read_warc(
    file: IO[bytes], name: str, revisits: RevisitResolver | None = None, offset: int = 0
) -> Iterator[ArchivedDocument | ReadError]:
    """Yield the documents of one WARC file from `offset` on. Revisit records are added to `revisits`."""
    post: _PendingPost | None = None
    for record in read_records(file, name, offset):
        if isinstance(record, ReadError):
            yield record
            continue
        url = record.warc_headers.get("WARC-Target-URI", "").strip("<>")
        if record.payload is None or not normalize_url(url):
            continue
        location = f"{name}, byte {record.offset} ({normalize_url(url)})"
        try:
            if record.headers.get("content-type") == METADATA_CONTENT_TYPE:
                yield from _report_incomplete_post(post)
                post = None
                post = _start_post(record, location)
            elif post and record.warc_headers.get("WARC-Record-ID") in post.record_ids:
                post.pages.append(_create_document(record, url))
                if len(post.pages) == len(post.record_ids):
                    yield ArchivedDocument(restore_document(post.values, post.pages), location, post.metadata)
                    post = None
            elif record.warc_headers.get("WARC-Type") != "revisit":
                document = _create_document(record, url)
                if revisits:
                    revisits.add_response(record, document)
                yield ArchivedDocument(document, location)
            elif revisits:
                revisits.add_revisit(record, Document(url, _parse_date(record)), location)
        except _RECORD_ERRORS as error:
            yield ReadError(location, str(error))
    yield from _report_incomplete_post(post)


def _read_container(
    file: IO[bytes], name: str, revisits: RevisitResolver, depth: int
) -> Iterator[ArchivedDocument | ReadError]:
    try:
        if file.read(len(_ZIP_MAGIC)) != _ZIP_MAGIC and not name.lower().endswith(".wacz"):
            yield from read_warc(file, name, revisits)
            return
        if depth == MAX_WACZ_DEPTH:
            raise BadZipFile(f"WACZ files are nested more than {MAX_WACZ_DEPTH} levels deep")
        with ZipFile(file) as package:
            for member_name in filter(_ARCHIVE_NAME.search, sorted(package.namelist())):
                with package.open(member_name) as member:
                    yield from _read_container(member, f"{name}/{member_name}", revisits, depth + 1)
    except (OSError, BadZipFile, EOFError, zlib.error, RuntimeError) as error:
        yield ReadError(name, getattr(error, "strerror", None) or str(error))


def _start_post(record: Record, location: str) -> _PendingPost:
    values = json.loads(record.payload or b"")
    metadata = parse_metadata(values)
    record_ids = get_record_ids(values, record.warc_headers.get("WARC-Concurrent-To"))
    return _PendingPost(location, values, metadata, record_ids)


def _report_incomplete_post(post: _PendingPost | None) -> Iterator[ReadError]:
    if post and post.pages:
        yield ReadError(
            post.location, f"{len(post.pages)} of the post's {len(post.record_ids)} pages are intact"
        )


def _create_document(record: Record, url: str) -> Document:
    return Document(url, _parse_date(record), decode_payload(record), record.headers)


def _parse_date(record: Record) -> str:
    """Return WARC-Date in the format of `fetched_at`, or the present time if it is not valid."""
    try:
        date = datetime.fromisoformat(record.warc_headers.get("WARC-Date", ""))
        date = date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except ValueError, OverflowError:
        date = datetime.now(UTC)
    return date.isoformat(timespec="seconds")

"""Writes a crawl's posts to WARC files: for each post, a `metadata` record and one record for each page."""

import gzip
import hashlib
import json
import os
import secrets
import zlib
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO, FileIO
from pathlib import Path
from typing import IO

from fastwarc.warc import ArchiveIterator, WarcRecord, WarcRecordType
from filelock import FileLock, Timeout

from blogcrawl.processing.document import Document, Source
from blogcrawl.storage.database import StorageError
from blogcrawl.storage.files import find_last_member_end, make_writable_directory, replace_atomically
from blogcrawl.warc.metadata import (
    METADATA_CONTENT_TYPE,
    CrawlMetadata,
    parse_metadata,
    select_stored_headers,
    serialize_metadata,
)

FILE_PATTERN = "blogcrawl-*.warc.gz"
_WARCINFO = b"software: blogcrawl\r\nformat: WARC File Format 1.1\r\n"


class WarcWriter:
    """Writes one new file in `directory`. A lock file exists beside it while it can be incomplete."""

    def __init__(self, directory: Path) -> None:
        make_writable_directory(directory)
        _repair_abandoned_files(directory)
        self.path = directory / f"blogcrawl-{datetime.now(UTC):%Y%m%d%H%M%S}-{secrets.token_hex(4)}.warc.gz"
        self._lock = FileLock(f"{self.path}.lock")
        self._file: FileIO | None = None

    def write_post(self, document: Document, metadata: CrawlMetadata) -> None:
        """Append all the records of a post, or none of them. Raises OSError."""
        documents = (document, *document.continuations)
        pages = [_create_page_record(page) for page in documents]
        record_ids = [record.headers["WARC-Record-ID"] for record, _ in pages]
        content = json.dumps(serialize_metadata(metadata, documents, record_ids)).encode()
        metadata_record = _create_record(WarcRecordType.metadata, METADATA_CONTENT_TYPE, content, document)
        metadata_record.headers["WARC-Concurrent-To"] = record_ids[0]
        self._append_bytes(b"".join(_compress_record(*pair) for pair in [(metadata_record, None), *pages]))

    def close(self) -> None:
        """Sync and close the file. Raises OSError."""
        if self._file:
            os.fsync(self._file.fileno())
            self._file.close()
            self._file = None
            self._lock.release()
            Path(self._lock.lock_file).unlink(missing_ok=True)

    def _append_bytes(self, data: bytes) -> None:
        if not self._file:
            self._lock.acquire()
            self._file = FileIO(self.path, "a")
        if not (size := self._file.seek(0, os.SEEK_END)):
            warcinfo = _create_record(WarcRecordType.warcinfo, "application/warc-fields", _WARCINFO)
            data = _compress_record(warcinfo) + data
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError:
            self._file.truncate(size)
            raise


def remove_posts(directory: Path, should_remove: Callable[[CrawlMetadata], bool]) -> int:
    """Remove the selected posts from the crawl's files in `directory`, and return the number of revisions.

    Each file is replaced atomically. Raises StorageError for a file that is damaged or being written.
    """
    _repair_abandoned_files(directory)
    removed_count = 0
    for path in sorted(directory.glob(FILE_PATTERN)):
        try:
            spans = _find_post_spans(path, should_remove)
            if spans and Path(f"{path}.lock").exists():
                raise OSError("a crawl is writing it")
            if spans:
                _remove_spans(path, spans)
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise StorageError(f"Cannot remove posts from {path}: {error}.") from None
        removed_count += len(spans)
    return removed_count


def _find_post_spans(path: Path, is_selected: Callable[[CrawlMetadata], bool]) -> list[tuple[int, int]]:
    """Return the start and end offsets of the selected posts."""
    with path.open("rb") as file:
        posts = [
            (record.stream_pos, is_selected(parse_metadata(json.loads(record.reader.read()))))
            for record in ArchiveIterator(file, WarcRecordType.metadata, parse_http=False)
        ]
    end_offsets = [offset for offset, _ in posts[1:]] + [path.stat().st_size]
    return [(start, end) for (start, selected), end in zip(posts, end_offsets, strict=False) if selected]


def _remove_spans(path: Path, spans: list[tuple[int, int]]) -> None:
    size = path.stat().st_size
    with replace_atomically(path) as new_path, path.open("rb") as source, new_path.open("wb") as target:
        for start, end in [*spans, (size, size)]:
            while chunk := source.read(min(start - source.tell(), 2**20)):
                target.write(chunk)
            source.seek(end)


def _create_page_record(document: Document) -> tuple[WarcRecord, bytes]:
    """Return the record of one page, and the digest of its payload."""
    body = document.body
    if document.source is Source.PAGE and not (document.entry and document.entry.is_part):
        lines = ["HTTP/1.1 200 OK", f"Content-Length: {len(body)}"]
        for name, values in select_stored_headers(document).items():
            lines += [f"{name.title()}: {value}" for value in values.splitlines()]
        message = "\r\n".join([*lines, "", ""]).encode("latin-1", "replace") + body
        record = _create_record(
            WarcRecordType.response, "application/http; msgtype=response", message, document
        )
    else:  # The HTML is derived from a response, so it has no HTTP message of its own.
        body = body or (document.entry.html.encode(errors="replace") if document.entry else b"")
        record = _create_record(WarcRecordType.resource, "text/html; charset=utf-8", body, document)
    return record, hashlib.sha1(body).digest()


def _create_record(
    record_type: WarcRecordType, content_type: str, content: bytes, target: Document | None = None
) -> WarcRecord:
    record = WarcRecord()
    record.init_headers(record_type)
    record.headers["Content-Type"] = content_type
    if target:
        record.headers["WARC-Target-URI"] = target.url
        record.headers["WARC-Date"] = target.fetched_at.replace("+00:00", "Z")
    record.set_bytes_content(content)
    return record


def _compress_record(record: WarcRecord, payload_digest: bytes | None = None) -> bytes:
    """Return `record` as one gzip member, so that damage to it does not affect other records."""
    record.write(buffer := BytesIO(), checksum_data=True, payload_digest=payload_digest)
    return gzip.compress(buffer.getvalue(), compresslevel=5)


def _repair_abandoned_files(directory: Path) -> None:
    """Remove the incomplete last record from each file whose writer was killed."""
    for lock_path in directory.glob(f"{FILE_PATTERN}.lock"):
        with suppress(Timeout, FileNotFoundError):
            with lock_path.with_suffix("").open("r+b") as file, FileLock(lock_path, blocking=False):
                file.seek(end_offset := find_last_member_end(file, ".gz"))
                if not _is_corrupt(file):  # A kill only truncates. Intact records can follow corruption.
                    file.truncate(end_offset)
            lock_path.unlink(missing_ok=True)


def _is_corrupt(file: IO[bytes]) -> bool:
    try:
        with suppress(EOFError), gzip.open(file) as stream:
            stream.seek(0, os.SEEK_END)
    except gzip.BadGzipFile, zlib.error:
        return True
    return False

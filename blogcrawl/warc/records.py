"""Iterates over the records of a WARC file, and continues after a damaged one."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

from fastwarc.warc import ArchiveIterator, WarcRecord

from blogcrawl.decompression import GZIP_MAGIC, ZSTD_MAGIC
from blogcrawl.extraction.page import MAX_PAGE_BYTES

WARC_MAGIC = b"WARC/"
_GZIP_MEMBER_START = GZIP_MAGIC + b"\x08"
RECORD_MAGICS = (_GZIP_MEMBER_START, ZSTD_MAGIC, WARC_MAGIC)
_RELEVANT_CONTENT_TYPE = re.compile(r"(?i)^$|html|rss|atom|rdf|/xml|feed\+json|blogcrawl-notes")
_CHUNK_SIZE = 65536


@dataclass(frozen=True, slots=True)
class ReadError:
    """A part of the input that was skipped."""

    location: str
    message: str


@dataclass(frozen=True, slots=True)
class Record:
    offset: int
    content_length: int
    warc_headers: Any
    headers: dict[str, str]  # Of the HTTP message if there is one, or else of the record. Lower-case names.
    status: int | None  # None if there is no HTTP message.
    payload: bytes | None  # None unless the record can be a page, a feed or crawl metadata.


def read_records(file: IO[bytes], name: str, offset: int = 0) -> Iterator[Record | ReadError]:
    """Yield the intact records from `offset` on, and an error for each damaged region."""
    file.seek(0)
    default_magic = _GZIP_MEMBER_START if name.lower().endswith(".gz") else WARC_MAGIC
    magic = next(filter(file.read(8).startswith, RECORD_MAGICS), default_magic)
    start_offset: int | None = offset
    is_reported = False
    while start_offset is not None:
        # A record's checksum and length are verified only when the next record starts.
        pending, offset = None, file.seek(start_offset)
        try:
            for warc_record in ArchiveIterator(file, parse_http=False, auto_decode="none"):
                if pending:
                    position = file.tell()
                    yield pending
                    file.seek(position)  # The caller may have read another part of the file.
                pending, offset, is_reported = None, max(warc_record.stream_pos, offset), False
                pending = _read_record(warc_record)
        except OSError as error:
            is_intact = pending is not None and _has_valid_end(file, pending, magic)
            if pending and is_intact:
                yield pending
            if not is_reported:
                yield ReadError(f"{name}, {'after ' * is_intact}byte {offset}", f"damaged record ({error})")
            start_offset, is_reported = _find_magic(file, magic, offset + 1), True
        else:
            if pending:
                yield pending
            return


def _read_record(record: WarcRecord) -> Record:
    content_length, record_type = record.content_length, record.headers.get("WARC-Type")
    if not record_type or record.headers.get("Content-Length") is None:
        raise OSError("WARC-Type or Content-Length is missing")
    is_http = record_type in ("response", "revisit") and record.is_http and content_length > 0
    if is_http:
        record.parse_http(auto_decode="none", quirks_mode=True)
    headers: dict[str, str] = {}
    for name, value in record.http_headers if is_http else record.headers:
        separator = "\n" if (key := name.lower()) == "x-robots-tag" else ", "
        headers[key] = f"{headers[key]}{separator}{value}" if key in headers else value
    status = record.http_headers.status_code if is_http else None
    has_content = status in (200, 206) if is_http else record_type in ("resource", "metadata", "revisit")
    content_type = headers.get("content-type", "") if is_http or record_type != "revisit" else ""
    is_relevant = has_content and _RELEVANT_CONTENT_TYPE.search(content_type)
    payload = record.reader.read(min(record.content_length, MAX_PAGE_BYTES + 1)) if is_relevant else None
    if len(payload or b"") + record.consume() < record.content_length:
        raise OSError("the record is truncated")
    return Record(record.stream_pos, content_length, record.headers, headers, status, payload)


def _has_valid_end(file: IO[bytes], record: Record, magic: bytes) -> bool:
    """Distinguish an intact record that is followed by damage from a damaged record."""
    max_size = min(record.content_length, MAX_PAGE_BYTES) + 2 * _CHUNK_SIZE
    file.seek(record.offset)
    data = file.read(max_size)
    if magic == _GZIP_MEMBER_START:
        try:
            data = zlib.decompressobj(wbits=31).decompress(data, max_size)
        except zlib.error:
            return False
    return data.partition(b"\r\n\r\n")[2].startswith(b"\r\n\r\n", record.content_length)


def _find_magic(file: IO[bytes], magic: bytes, offset: int) -> int | None:
    while file.seek(offset) and len(chunk := file.read(_CHUNK_SIZE)) >= len(magic):
        if (index := chunk.find(magic)) >= 0:
            return offset + index
        offset += len(chunk) - len(magic) + 1
    return None

"""Decodes the HTTP payload of a WARC record, and verifies that it is complete."""

import re
from io import BytesIO

from fastwarc.stream_io import ChunkedReader

from blogcrawl.decompression import decompress
from blogcrawl.extraction.page import MAX_PAGE_BYTES
from blogcrawl.warc.records import Record

_CODING = re.compile(r"chunked|gzip|deflate|zstd|\bbr\b")
_FIRST_CHUNK = re.compile(rb"[\da-fA-F]+ *(;.*)?\r\n")
_LAST_CHUNK = re.compile(rb"\r\n0+ *(;.*)?\r\n")
MARKUP_START = re.compile(rb"(\xef\xbb\xbf)?\s*<")
_RANGE_FROM_START = re.compile(r"(?i)bytes 0-(\d+)/(\d+)")


def decode_payload(record: Record) -> bytes:
    """Return the body in `record`. Raises ValueError if it is incomplete, corrupt or too large.

    Some archivers store the decoded body with the original headers, so a declared coding can be absent.
    """
    body, headers = record.payload or b"", record.headers
    if record.warc_headers.get("WARC-Truncated") or record.warc_headers.get("WARC-Segment-Number"):
        raise ValueError("the record contains only a part of the response")
    if record.status == 206:
        byte_range = _RANGE_FROM_START.match(headers.get("content-range", ""))
        if not byte_range or int(byte_range[1]) + 1 != int(byte_range[2]):
            raise ValueError("the response is partial (HTTP 206)")
    codings = _CODING.findall(f"{headers.get('content-encoding')} {headers.get('transfer-encoding')}".lower())
    declared_length = headers.get("content-length", "") if record.status and not codings else ""
    if declared_length.isdecimal() and len(body) < min(int(declared_length), MAX_PAGE_BYTES):
        raise ValueError(f"the body has {len(body)} bytes, but Content-Length is {declared_length}")
    for coding in reversed(codings):
        if len(body) <= MAX_PAGE_BYTES:
            body = _decode_chunks(body) if coding == "chunked" else _decompress_if_encoded(body, coding)
    if len(body) > MAX_PAGE_BYTES:
        raise ValueError(f"the page exceeds the limit of {MAX_PAGE_BYTES >> 20} MiB")
    return body


def _decode_chunks(body: bytes) -> bytes:
    if not _FIRST_CHUNK.match(body):
        return body
    if not _LAST_CHUNK.search(body[-1024:]):
        raise ValueError("the chunked body is truncated")
    return ChunkedReader(BytesIO(body)).read(MAX_PAGE_BYTES + 1)


def _decompress_if_encoded(body: bytes, coding: str) -> bytes:
    try:
        return decompress(body, coding, MAX_PAGE_BYTES)
    except ValueError:
        if MARKUP_START.match(body):
            return body
        raise

"""Strict decoding of HTTP content codings: a truncated stream is an error, not a shorter body."""

import zlib
from compression import zstd
from typing import Any

import brotli

CONTENT_CODINGS = ("gzip", "x-gzip", "deflate", "br", "zstd")
GZIP_MAGIC = b"\x1f\x8b"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_CHUNK_SIZE = 65536


class TruncatedStreamError(ValueError):
    """The data ends before the compressed stream does."""


class CorruptStreamError(ValueError):
    """The data is not valid in its content coding."""


def decompress(data: bytes, coding: str, max_size: int) -> bytes:
    """Decode `data`, which has one of the CONTENT_CODINGS, and return at most `max_size + 1` bytes.

    A result longer than `max_size` is incomplete. All gzip members and Zstandard frames are decoded.
    Raises TruncatedStreamError or CorruptStreamError.
    """
    try:
        if coding == "br":
            decompressor = brotli.Decompressor()
            body = decompressor.process(data, output_buffer_limit=max_size + 1)[: max_size + 1]
            is_complete = decompressor.is_finished()
        else:
            body, is_complete = _decompress_members(memoryview(data), coding, max_size + 1)
    except (zlib.error, zstd.ZstdError, brotli.error) as error:
        raise CorruptStreamError(f"the {coding} stream is corrupt") from error
    if not is_complete and len(body) <= max_size:
        raise TruncatedStreamError(f"the {coding} stream is truncated")
    return body


def _decompress_members(data: memoryview, coding: str, size_limit: int) -> tuple[bytes, bool]:
    """Return the decoded bytes, and whether the last member is complete."""
    parts, offset = [], 0
    decompressor = _create_decompressor(data, coding)
    # Chunks keep `unused_data`, which is a copy, small in a stream with many members.
    while size_limit and (chunk := data[offset : offset + _CHUNK_SIZE]):
        parts.append(decompressor.decompress(chunk, size_limit))
        size_limit -= len(parts[-1])
        offset += len(chunk) - len(decompressor.unused_data)
        if decompressor.eof:
            # Browsers ignore trailing bytes that start no member, such as a cache plugin's comment.
            if not _starts_member(bytes(data[offset : offset + 4])):
                break
            decompressor = _create_decompressor(data[offset:], coding)
    return b"".join(parts), decompressor.eof


def _starts_member(prefix: bytes) -> bool:
    is_skippable_frame = prefix[1:] == b"\x2a\x4d\x18"  # RFC 8878, section 3.1.2
    return prefix.startswith((GZIP_MAGIC, ZSTD_MAGIC)) or is_skippable_frame


def _create_decompressor(data: memoryview, coding: str) -> Any:
    if coding == "zstd":
        return zstd.ZstdDecompressor()
    # Some servers send "deflate" without the zlib header (RFC 9110, section 8.4.1.2).
    has_zlib_header = len(data) < 2 or (data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0)
    is_raw = coding == "deflate" and not has_zlib_header and data[:2] != GZIP_MAGIC
    return zlib.decompressobj(wbits=-15 if is_raw else 47)  # 47 accepts a gzip or a zlib header.

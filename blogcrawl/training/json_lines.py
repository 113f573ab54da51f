"""Reads the records of a JSON Lines file, which may be compressed."""

import bz2
import gzip
import json
import lzma
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from pathlib import Path
from typing import Any

from blogcrawl.extraction.page import MAX_PAGE_BYTES
from blogcrawl.training.files import TrainingError

MAX_LINE_BYTES = 4 * MAX_PAGE_BYTES  # JSON's escapes make a page longer.
OPENERS: dict[str, Callable[..., Any]] = {
    ".zst": zstd.open,
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


def is_json_lines(path: Path) -> bool:
    """Return whether the name of `path` is that of a JSON Lines file, compressed or not."""
    return not {".jsonl", ".ndjson"}.isdisjoint(suffix.lower() for suffix in path.suffixes[-2:])


def read_records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the location ("FILE, line N") and the object of each line. Raise TrainingError if invalid."""
    try:
        with OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            for line_number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), b""), 1):
                location = f"{path}, line {line_number}"
                if (record := _parse_line(line, location)) is not None:
                    yield location, record
    except (OSError, EOFError, zlib.error, zstd.ZstdError, lzma.LZMAError) as error:
        raise TrainingError(f"{path} cannot be read: {error}") from None


def _parse_line(line: bytes, location: str) -> dict[str, Any] | None:
    if len(line) == MAX_LINE_BYTES:
        raise TrainingError(f"{location} is longer than the limit of {MAX_LINE_BYTES >> 20} MB.")
    try:
        if not (source := line.decode("utf-8-sig").strip()):
            return None
        record = json.loads(source, strict=False)
    except UnicodeDecodeError:
        raise TrainingError(
            f"{location} is not UTF-8. The name of a compressed file must end in {', '.join(OPENERS)}."
        ) from None
    except ValueError, RecursionError:
        raise TrainingError(f"{location} is not JSON; expected one complete object on each line.") from None
    if not isinstance(record, dict):
        raise TrainingError(f"{location}: each line must be a JSON object.")
    return record

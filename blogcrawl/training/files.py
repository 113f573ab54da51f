"""Reads the small files that users write for training."""

from pathlib import Path
from urllib.parse import urlsplit

from blogcrawl.extraction.decoding import decode_text
from blogcrawl.extraction.page import MAX_PAGE_BYTES


class TrainingError(ValueError):
    """A corpus or another input of training is invalid. The message names the file."""


def parse_url(text: str, location: object) -> str | None:
    """Return the URL in `text`, with https as the default scheme, or None if `text` is blank.

    Raise a TrainingError that starts with `location` if the URL is malformed.
    """
    url = text.strip().strip('"')
    if url and "//" not in url:
        url = f"https://{url}"
    try:
        urlsplit(url)
    except ValueError:
        raise TrainingError(f"{location}: {url[:80]!r} is not a URL.") from None
    return url or None


def read_text(path: Path) -> str:
    """Return the decoded result of `read_bytes`."""
    return decode_text(read_bytes(path))


def read_bytes(path: Path) -> bytes:
    """Return the file's content. Raise TrainingError if it is unreadable or exceeds MAX_PAGE_BYTES."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_PAGE_BYTES + 1)
    except OSError as error:
        raise TrainingError(f"{path} cannot be read: {error.strerror}.") from None
    if len(content) > MAX_PAGE_BYTES:
        raise TrainingError(f"{path} is larger than the limit of {MAX_PAGE_BYTES >> 20} MB.")
    return content

"""The checksum by which a page that may be an error message is compared with other pages and later visits."""

import re
from textwrap import wrap
from typing import NamedTuple, Self
from zlib import crc32

from blogcrawl.processing.tasks import PageResult
from blogcrawl.storage.frontier_entry import FrontierEntry

# A number or an ID, with the adjacent words that may name a weekday or a month.
VARIABLE_TEXT = re.compile(
    r"(?:\b[^\W\d]{1,12}[,.]? ){0,2}(?<![A-Za-z])[A-Za-z]*\d[\dA-Za-z-]*(?:\.? [^\W\d]{1,12}\b)?"
)


class Checksum(NamedTuple):
    """Four hashes of a page, each as 8 hexadecimal digits. `FrontierEntry.checksum` joins them."""

    masked_text: str  # The text without numbers, dates and IDs.
    text: str
    title: str
    date: str

    @classmethod
    def from_entry(cls, entry: FrontierEntry) -> Self:
        """Split the checksum of `entry`, which must have one."""
        return cls(*wrap(entry.checksum or "", 8))


def record_checksum(entry: FrontierEntry, result: PageResult, *, is_post: bool) -> bool:
    """Set the entry's checksum. Return whether the previous visit gave the same one."""
    if is_post:
        text, date = result.item["text"], result.item["published"] if result.is_dated else ""
        parts = (VARIABLE_TEXT.sub("0", text), text, result.item["title"], date or "")
    else:  # The extracted text is arbitrary, so the whole page is compared.
        parts = (repr((result.content.signature.hashes, result.links.hrefs)),) * 4
    checksum = "".join(map(compute_crc, parts))
    if not (is_same := checksum == entry.checksum):
        entry.checksum, entry.failure_count = checksum, 0
    return is_same


def compute_crc(text: str) -> str:
    """Return one part of a checksum."""
    return f"{crc32(text.encode(errors='replace')):08x}"

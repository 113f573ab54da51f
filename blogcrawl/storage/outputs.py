"""The `Output` record: the properties of one Scrapy feed that decide which guarantees it can have."""

import re
from dataclasses import dataclass
from glob import escape, glob
from pathlib import Path
from typing import Any

from blogcrawl.storage.output_reader import JSON_LINES_FORMATS

DOCUMENT_FORMATS = ("json", "xml")  # A file is a single document, so nothing can be appended to it.
BATCH_ID_PLACEHOLDER = re.compile(r"%\(batch_id\)\d*[ds]")


@dataclass(frozen=True, slots=True)
class Output:
    uri: str
    options: dict[str, Any]  # The feed options as the user gave them.
    format: str
    path: Path | None  # None unless the output is one regular local file.
    batch_template: Path | None  # A local path with a BATCH_ID_PLACEHOLDER, if batches are numbered.
    compression: str | None  # The suffix of the compression that we apply, such as ".gz".
    has_default_layout: bool  # The user has not chosen the fields, the encoding or exporter options.
    overwrite: bool
    has_unique_name: bool  # Each run writes to other file names.

    @property
    def is_postprocessed(self) -> bool:
        """Whether the user's `postprocessing` plugins write the file, so that we cannot read it."""
        return "postprocessing" in self.options

    @property
    def is_readable(self) -> bool:
        """Whether `read_items` can read the files."""
        return self.format in (*JSON_LINES_FORMATS, "csv", *DOCUMENT_FORMATS) and not self.is_postprocessed

    @property
    def is_durable_per_item(self) -> bool:
        """Whether an item is stored once it is written, and not only when the output is closed."""
        is_appendable = self.format in (*JSON_LINES_FORMATS, "csv")
        return self.path is not None and is_appendable and not self.is_postprocessed

    @property
    def is_replaced_by_rerun(self) -> bool:
        """Whether the next run replaces the content, instead of adding to it."""
        is_remote = self.path is None and "://" in self.uri
        return not self.has_unique_name and (self.overwrite or is_remote or self.format in DOCUMENT_FORMATS)

    def get_size(self) -> int:
        """Return the size of `path` in bytes, or 0 if there is no such file."""
        return self.path.stat().st_size if self.path and self.path.exists() else 0


def find_batch_files(batch_template: Path) -> dict[int, Path]:
    """Return the existing files that match `batch_template`, by batch ID."""
    parts = BATCH_ID_PLACEHOLDER.split(str(batch_template))
    pattern = re.compile(r" *(\d+)".join(map(re.escape, parts)))
    names = glob("*".join(map(escape, parts)))  # noqa: PTH207 (the pattern is absolute)
    return {int(match[1]): Path(name) for name in names if (match := pattern.fullmatch(name))}


def find_last_batch_id(batch_template: Path) -> int:
    """Return the highest batch ID among the existing files, or 0."""
    return max(find_batch_files(batch_template), default=0)

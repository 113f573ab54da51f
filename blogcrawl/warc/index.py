"""Finds a post in the WARC files of earlier crawls."""

import json
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from blogcrawl.warc.metadata import METADATA_CONTENT_TYPE, parse_metadata
from blogcrawl.warc.reader import ArchivedDocument, read_warc
from blogcrawl.warc.records import Record, read_records
from blogcrawl.warc.writer import FILE_PATTERN


class WarcIndex:
    """An index of the files that exist in `directories` now. They are scanned at the first lookup."""

    def __init__(self, directories: Iterable[Path]) -> None:
        paths = (path for directory in directories for path in directory.glob(FILE_PATTERN))
        self._paths = sorted(paths, key=lambda path: path.name)  # A name starts with the time of its crawl.

    def find_post(self, post_id: str) -> ArchivedDocument | None:
        """Return the latest stored revision of the post, or None if it is missing or damaged."""
        if post_id not in self._locations:
            return None
        _, path, offset = self._locations[post_id]
        with suppress(OSError), path.open("rb") as file:
            result = next(read_warc(file, str(path), offset=offset), None)
            if (
                isinstance(result, ArchivedDocument)
                and result.metadata
                and result.metadata.post_id == post_id
            ):
                return result
        return None

    @cached_property
    def _locations(self) -> dict[str, tuple[int, Path, int]]:
        """The revision, file and offset of each post, by ID."""
        locations: dict[str, tuple[int, Path, int]] = {}
        for path in self._paths:
            with suppress(OSError), path.open("rb") as file:
                for record in read_records(file, str(path)):
                    if (
                        isinstance(record, Record)
                        and record.headers.get("content-type") == METADATA_CONTENT_TYPE
                    ):
                        with suppress(ValueError, LookupError, TypeError):
                            metadata = parse_metadata(json.loads(record.payload or b""))
                            if metadata.revision >= locations.get(metadata.post_id, (0,))[0]:
                                locations[metadata.post_id] = metadata.revision, path, record.offset
        return locations

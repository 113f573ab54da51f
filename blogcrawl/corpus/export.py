"""`blogcrawl export`: writes the latest revision of each post in crawl outputs as one corpus.

Records pass through a temporary file, so memory holds only a few numbers for each post.
"""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from rich.progress import Progress

from blogcrawl.corpus.deduplication import Duplicate, MinHashIndex
from blogcrawl.corpus.destination import validate_destination, write_atomically
from blogcrawl.corpus.filters import DropReason, Filters
from blogcrawl.corpus.records import Record, RecordStore, build_record, parse_timestamp
from blogcrawl.corpus.writers import JSON_LINES_SUFFIXES, select_writer
from blogcrawl.corpus.writers.markdown import FILE_NAME_PATTERN, write_markdown
from blogcrawl.storage.database import StorageError
from blogcrawl.storage.output_reader import read_items


@dataclass(frozen=True)
class ExportConfig:
    input_paths: Sequence[Path]
    output_path: Path
    is_directory: bool = False  # Write Markdown files even if `output_path` has an extension.
    filters: Filters = field(default_factory=Filters)
    dedupe: bool = False
    duplicates_path: Path | None = None


@dataclass
class ExportSummary:
    """`item_count` equals `post_count` plus the sum of `drop_counts`."""

    item_count: int = 0
    post_count: int = 0
    opt_out_count: int = 0  # Among the exported posts.
    drop_counts: Counter[DropReason] = field(default_factory=Counter)


class _Revision(NamedTuple):
    fetched_at: float
    number: int
    published: float
    location: int | DropReason  # The offset in the RecordStore, or why the record is not in it.


def export_corpus(config: ExportConfig, progress: Progress) -> ExportSummary:
    """Write the corpus, in input order. After a StorageError or an OSError, no file has changed."""
    write_records = select_writer(config.output_path, is_directory=config.is_directory)
    _validate_paths(config, is_directory=write_records is write_markdown)
    summary = ExportSummary()
    with ExitStack() as stack:
        output_path = stack.enter_context(write_atomically(config.output_path))
        duplicates_path = config.duplicates_path and stack.enter_context(
            write_atomically(config.duplicates_path)
        )
        # The system's temporary directory may be in memory.
        store = RecordStore(stack.enter_context(TemporaryFile(dir=output_path.parent)))
        offsets, published = _store_latest_revisions(config, store, summary, progress)

        if config.dedupe:

            def read_record(position: int) -> Record:
                return store.read(offsets[position])

            records = map(store.read, progress.track(offsets, description="Hashing"))
            duplicates = MinHashIndex(records, published).find_duplicates(
                read_record, lambda positions: progress.track(positions, description="Comparing")
            )
            if duplicates_path:
                _write_groups(duplicates, read_record, duplicates_path)
            summary.drop_counts[DropReason.DUPLICATE] = len(duplicates)
            dropped_positions = {duplicate.position for duplicate in duplicates}
            offsets = [offset for position, offset in enumerate(offsets) if position not in dropped_positions]

        records = map(store.read, progress.track(offsets, description="Writing"))
        try:
            write_records(_count_posts(records, summary), output_path)
        except (ValueError, TypeError, AttributeError, OverflowError) as error:
            raise StorageError(
                f"An input has a value that {config.output_path} cannot hold: {error}"
            ) from error
    return summary


def _validate_paths(config: ExportConfig, *, is_directory: bool) -> None:
    output_path, duplicates_path = config.output_path, config.duplicates_path
    for path in config.input_paths:
        if not path.is_file():
            raise StorageError(f"The input {path} {'is not a file' if path.exists() else 'does not exist'}.")
    if not is_directory:
        validate_destination(output_path, config.input_paths)
    elif output_path.exists():
        for path in output_path.rglob("*") if output_path.is_dir() else [output_path]:
            if not path.is_dir() and not FILE_NAME_PATTERN.fullmatch(path.name):
                raise StorageError(f"Cannot replace {output_path}: {path} was not written by an export.")
    if duplicates_path:
        validate_destination(duplicates_path, config.input_paths)
        if duplicates_path.resolve().is_relative_to(output_path.resolve()):
            raise StorageError(f"--duplicates {duplicates_path} must be outside the output {output_path}.")
        if duplicates_path.suffix.lower() not in (*JSON_LINES_SUFFIXES, ".txt", ""):
            raise StorageError(f"--duplicates writes JSON Lines; use .jsonl, not {duplicates_path.suffix}.")


def _store_latest_revisions(
    config: ExportConfig, store: RecordStore, summary: ExportSummary, progress: Progress
) -> tuple[list[int], list[float]]:
    """Return the offsets and publication times of the latest revisions that pass the filters."""
    latest_revisions: dict[str, _Revision] = {}
    for path in config.input_paths:
        task = progress.add_task("Reading", total=None, completed=summary.item_count)
        for item_number, item in enumerate(read_items(path), 1):
            summary.item_count += 1
            if not item_number % 1000:
                progress.update(task, completed=summary.item_count)
            try:
                record = build_record(item)
                # Revision numbers restart when a state is reset, so the time of the fetch comes first.
                version = _parse_seconds(record["fetched_at"], -math.inf), record["revision"]
                published = _parse_seconds(record["published"], math.inf)
            except ValueError as error:
                raise StorageError(f"Item {item_number} of {path} is invalid: {error}.") from None
            previous = latest_revisions.get(record["id"])
            if not previous or version >= previous[:2]:
                location = config.filters.find_drop_reason(record) or store.append(record)
                latest_revisions[record["id"]] = _Revision(*version, published, location)
        progress.remove_task(task)

    summary.drop_counts[DropReason.SUPERSEDED] = summary.item_count - len(latest_revisions)
    published_by_offset = {}
    for revision in latest_revisions.values():
        if isinstance(revision.location, DropReason):
            summary.drop_counts[revision.location] += 1
        else:
            published_by_offset[revision.location] = revision.published
    offsets = sorted(published_by_offset)
    return offsets, [published_by_offset[offset] for offset in offsets]


def _parse_seconds(value: str | None, default: float) -> float:
    timestamp = parse_timestamp(value)
    return timestamp.timestamp() if timestamp else default


def _count_posts(records: Iterable[Record], summary: ExportSummary) -> Iterator[Record]:
    for record in records:
        summary.post_count += 1
        summary.opt_out_count += bool(record.get("opt_outs"))
        yield record


def _write_groups(duplicates: list[Duplicate], read_record: Callable[[int], Record], path: Path) -> None:
    """Write one JSON line for each exported post that has duplicates."""

    def describe_post(position: int) -> Record:
        record = read_record(position)
        return {name: record[name] for name in ("id", "url", "title", "published")}

    get_original = attrgetter("original_position")
    with path.open("w", encoding="utf-8") as file:
        for position, group in groupby(sorted(duplicates, key=get_original), get_original):
            copies = [describe_post(d.position) | {"similarity": round(d.similarity, 3)} for d in group]
            print(
                json.dumps({"kept": describe_post(position), "duplicates": copies}, ensure_ascii=False),
                file=file,
            )

"""Adds the columns of version 2 to a CSV output that was written with the default columns of version 1."""

import csv
from io import TextIOWrapper
from pathlib import Path
from sqlite3 import Connection

from blogcrawl.schema import ITEM_FIELDS
from blogcrawl.storage.checkpoints import CheckpointStore
from blogcrawl.storage.files import detect_format, open_compressed, replace_atomically
from blogcrawl.storage.output_reader import read_csv_header, read_csv_rows
from blogcrawl.storage.outputs import Output

_VERSION_1_COLUMNS = {
    *("id", "url", "blog", "title", "text", "author", "published", "language", "confidence", "revision"),
    *("fetched_at", "content_hash", "fingerprint"),
}


def upgrade_output(database: Connection, store: CheckpointStore, output: Output) -> None:
    """Rewrite the recovered `output` if it is such a file. Otherwise, appended rows would lack `deleted`."""
    is_appended_csv = output.format == "csv" and output.is_durable_per_item and not output.overwrite
    if not (output.path and is_appended_csv and output.has_default_layout and output.get_size()):
        return
    if set(read_csv_header(output.path)) - {"markdown"} == _VERSION_1_COLUMNS:
        store.delete(output.path)  # After a kill, either file is then valid, and is read whole.
        database.commit()
        _append_missing_columns(output.path)


def _append_missing_columns(path: Path) -> None:
    compression = detect_format(path)[1]
    with (
        replace_atomically(path) as new_path,
        open_compressed(path, "rb", compression) as source,
        TextIOWrapper(open_compressed(new_path, "wb", compression), "utf-8", newline="") as target,
    ):
        rows, writer = read_csv_rows(source), csv.writer(target)
        header = next(rows)
        new_columns = [field.name for field in ITEM_FIELDS if field.name not in header]
        writer.writerow(header + new_columns)
        writer.writerows(row + [""] * len(new_columns) for row in rows)

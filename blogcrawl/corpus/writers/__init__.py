"""One writer for each export format. A writer creates `path` and writes every record to it."""

from collections.abc import Callable, Iterable
from pathlib import Path

from blogcrawl.corpus.records import Record
from blogcrawl.corpus.writers.markdown import write_markdown
from blogcrawl.corpus.writers.sqlite import write_sqlite
from blogcrawl.corpus.writers.text import write_csv, write_json_lines
from blogcrawl.storage.database import StorageError
from blogcrawl.storage.files import detect_format

type Writer = Callable[[Iterable[Record], Path], None]

JSON_LINES_SUFFIXES = (".jsonl", ".jl", ".ndjson")


def select_writer(path: Path, *, is_directory: bool = False) -> Writer:
    """Return the writer for the extension of `path`. A name without an extension is a directory."""
    if is_directory or not path.suffix:
        return write_markdown
    _, compression = detect_format(path)
    suffix = (path.with_suffix("") if compression else path).suffix.lower()
    if suffix in JSON_LINES_SUFFIXES:
        return write_json_lines
    if suffix == ".csv":
        return write_csv
    if suffix in (".sqlite", ".sqlite3", ".db") and not compression:
        return write_sqlite
    if suffix == ".parquet" and not compression:
        from blogcrawl.corpus.writers.parquet import write_parquet  # pyarrow is slow to import.

        return write_parquet
    raise StorageError(
        f"{path} has an unsupported extension. Use .parquet, .jsonl, .jsonl.gz, .jsonl.zst, .csv or .sqlite, "
        "or end the name with / for a directory of Markdown files."
    )

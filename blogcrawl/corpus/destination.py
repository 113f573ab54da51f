"""Guards the files that a command writes: it replaces them atomically, and never replaces crawl data."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from blogcrawl.storage.database import StorageError, get_default_state_path
from blogcrawl.storage.schema import APPLICATION_ID


def validate_destination(path: Path, input_paths: Sequence[Path]) -> None:
    """Raise StorageError if `path` is an input, a crawl's output or state, or not a regular file."""
    if not path.exists():
        return
    if not path.is_file():
        raise StorageError(f"{path} exists and is not a regular file. Choose another name.")
    if any(path.samefile(input_path) for input_path in input_paths):
        raise StorageError(f"{path} is also an input. Choose another name.")
    if get_default_state_path(path).exists() or is_state_file(path):
        raise StorageError(f"{path} is the output or the state of a crawl. Choose another name.")


def is_state_file(path: Path) -> bool:
    """Return whether the file has an SQLite header with blogcrawl's application ID."""
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite") and int.from_bytes(header[68:]) == APPLICATION_ID


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path with the same name, which replaces `path` unless the block raises."""
    name, path = path.resolve().name if path.is_dir() else path.name, path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".blogcrawl-", dir=path.parent) as temporary_directory:
        temporary_path = Path(temporary_directory, name)
        yield temporary_path
        if temporary_path.is_file():
            with temporary_path.open("ab") as file:
                os.fsync(file.fileno())
        elif path.is_dir():  # A rename cannot replace a directory that has entries.
            path.rename(f"{temporary_path}.old")
        temporary_path.replace(path)

"""File formats, compression and directory checks that several commands share."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path, PurePath
from shutil import copymode
from tempfile import TemporaryFile
from typing import IO, Any

# File name suffix -> module of the standard `compression` package, and its decompressor class.
_CODECS = {
    ".gz": ("gzip", None),
    ".zst": ("zstd", "ZstdDecompressor"),
    ".bz2": ("bz2", "BZ2Decompressor"),
    ".xz": ("lzma", "LZMADecompressor"),
}
_CHUNK_SIZE = 16384


def make_writable_directory(directory: Path) -> None:
    """Create `directory` if it is missing. Raises OSError if no file can be created in it."""
    directory.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=directory).close()


def detect_format(path: PurePath) -> tuple[str, str | None]:
    """Return the format and the compression suffix that a name implies: ("csv", ".gz") for a.csv.gz."""
    compression = path.suffix.lower() if path.suffix.lower() in _CODECS else None
    return PurePath(path.stem if compression else path).suffix.removeprefix(".").lower(), compression


def open_compressed(path: Path, mode: str, compression: str | None) -> IO[bytes]:
    """Open `path` in the binary `mode`, through the codec of the suffix `compression` if there is one."""
    return import_codec(compression).open(path, mode) if compression else path.open(mode)


def import_codec(compression: str) -> Any:
    """Return the standard module for the suffix `compression`. It has `open` and `compress` functions."""
    return import_module(f"compression.{_CODECS[compression][0]}")


def get_decompression_errors(compression: str | None) -> tuple[type[Exception], ...]:
    """Return the exception types that reading a corrupt file with this compression can raise."""
    codec = compression and import_codec(compression)
    return OSError, zlib.error, getattr(codec, "ZstdError", OSError), getattr(codec, "LZMAError", OSError)


def find_last_member_end(file: IO[bytes], compression: str) -> int:
    """Return the offset at which the valid compressed members that start at the file's position end."""
    class_name = _CODECS[compression][1]
    end_offset, decompressor = file.tell(), None
    with suppress(*get_decompression_errors(compression)):
        while chunk := file.read(_CHUNK_SIZE):
            decompressor = decompressor or (
                getattr(import_codec(compression), class_name)() if class_name else zlib.decompressobj(31)
            )
            decompressor.decompress(chunk)
            if decompressor.eof:
                end_offset, decompressor = file.seek(-len(decompressor.unused_data), os.SEEK_CUR), None
    return end_offset


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write. It replaces `path`, durably, if the block raises no exception."""
    path = path.resolve()
    temporary_path = path.with_name(f".{path.name}.tmp")
    try:
        yield temporary_path
        with temporary_path.open("r+b") as file:
            os.fsync(file.fileno())
        copymode(path, temporary_path)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)

"""Checkpoints: how much of each local output had been written when the state was last committed."""

import os
import zlib
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from blogcrawl.storage.outputs import BATCH_ID_PLACEHOLDER, find_last_batch_id

_TAIL_SIZE = 256


class Checkpoint(NamedTuple):
    format: str
    size: int  # In bytes. For a batch template, the last batch ID.
    tail_checksum: int  # CRC-32 of the bytes just before `size`. It detects a replaced file.
    is_unfinished: bool  # The run has not closed its outputs, so whatever follows `size` is from that run.
    has_only_samples: bool

    def matches_file(self, path: Path) -> bool:
        """Whether `path` still starts with the content that this checkpoint describes."""
        if not path.is_file():
            return self.size == 0
        return path.stat().st_size >= self.size and _compute_checksum(path, self.size) == self.tail_checksum


class CheckpointStore:
    """The `outputs` table. Paths are stored relative to the state, so that both can be moved together."""

    def __init__(self, database: Connection, state_path: Path | None) -> None:
        self._database = database
        self._directory = (state_path.parent if state_path else Path()).resolve()

    def load(self) -> dict[Path, Checkpoint]:
        """Return the checkpoints by resolved path. A path can be a batch template."""
        rows = self._database.execute("SELECT * FROM outputs")
        return {
            (self._directory / path).resolve(): Checkpoint(
                output_format, size, checksum, bool(is_unfinished), bool(has_only_samples)
            )
            for path, output_format, size, checksum, is_unfinished, has_only_samples in rows
        }

    def save(
        self, path: Path, output_format: str, *, is_unfinished: bool, has_only_samples: bool = False
    ) -> Checkpoint:
        """Record the present end of `path`, after syncing it: the state must never be ahead of an output."""
        if BATCH_ID_PLACEHOLDER.search(str(path)):
            size, checksum = find_last_batch_id(path), 0
        else:
            with path.open("ab") as file:
                os.fsync(file.fileno())
                size = file.tell()
            checksum = _compute_checksum(path, size)
        checkpoint = Checkpoint(output_format, size, checksum, is_unfinished, has_only_samples)
        self.put(path, checkpoint)
        return checkpoint

    def put(self, path: Path, checkpoint: Checkpoint) -> None:
        """Store `checkpoint` as it is."""
        output_format, size, checksum, is_unfinished, has_only_samples = checkpoint
        self._database.execute(
            "REPLACE INTO outputs VALUES (?, ?, ?, ?, ?, ?)",
            (self._get_key(path), output_format, size, checksum, is_unfinished, has_only_samples),
        )

    def delete(self, path: Path) -> None:
        """Delete the checkpoint of `path`, if there is one."""
        self._database.execute("DELETE FROM outputs WHERE path = ?", [self._get_key(path)])

    def _get_key(self, path: Path) -> str:
        return os.path.relpath(path.resolve(), self._directory)


def _compute_checksum(path: Path, size: int) -> int:
    with path.open("rb") as file:
        file.seek(max(0, size - _TAIL_SIZE))
        return zlib.crc32(file.read(min(size, _TAIL_SIZE)))

"""The directories to which crawls with this state have written WARC files."""

import os
from pathlib import Path
from sqlite3 import Connection


def add_warc_directory(database: Connection, state_path: Path, directory: Path) -> None:
    """Record `directory`, relative to the state so that the two can move together, and commit."""
    path = os.path.relpath(directory.resolve(), state_path.parent.resolve())
    with database:
        database.execute("INSERT OR IGNORE INTO warc_directories VALUES (?)", [path])


def load_warc_directories(database: Connection, state_path: Path) -> list[Path]:
    """Return the recorded directories that still exist."""
    paths = (state_path.parent / path for [path] in database.execute("SELECT path FROM warc_directories"))
    return [path.resolve() for path in paths if path.is_dir()]

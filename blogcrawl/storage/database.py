"""Opens the state, which is one SQLite database."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from blogcrawl.storage.schema import APPLICATION_ID, SCHEMA, VERSION

CORRUPT_STATE_REMEDY = (
    "Restore it from a backup, or delete it to have it rebuilt from a JSON Lines or CSV output."
    " A rebuilt state has none of the exclusions of `remove`, and no corrections."
)


class StorageError(Exception):
    """An output or a state is unusable. The message gives the cause and the remedy."""


class CorruptStateError(StorageError):
    """A value in the state cannot be decoded."""

    def __init__(self, table: str, cause: Exception) -> None:
        super().__init__(f"The state is corrupt (table {table}: {cause!r}). {CORRUPT_STATE_REMEDY}")


def get_default_state_path(output_path: Path) -> Path:
    """Return the path of the state that belongs to `output_path` when no state is named."""
    return output_path.with_name(output_path.name + ".state")


def open_database(path: Path | None, *, is_read_only: bool = False) -> sqlite3.Connection:
    """Open the state at `path`, creating or migrating it as needed. Without `path` it is temporary.

    With `is_read_only`, a state of an older version is migrated in a temporary copy. Raise StorageError if
    the file is not a state that this version can read.
    """
    database = None
    try:
        database = sqlite3.connect(path or "")
        if not database.execute("SELECT 1 FROM sqlite_schema").fetchone():
            database.execute("PRAGMA journal_mode = WAL")  # Lets `status` read during a crawl.
            database.executescript(f"BEGIN; {SCHEMA} COMMIT;")
        if _read_version(database, path) < VERSION:
            from blogcrawl.storage.migrations import migrate_version1

            if is_read_only:
                with closing(database) as original:
                    original.backup(database := sqlite3.connect(""))
            migrate_version1(database)
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("PRAGMA cache_size = -32000")
    except (sqlite3.Error, StorageError) as error:
        if database:
            database.close()
        if isinstance(error, StorageError):
            raise
        raise StorageError(f"Cannot use {path} as a state: {error}.{_get_remedy(error)}") from None
    return database


def reset_database(path: Path) -> sqlite3.Connection:
    """Replace the state at `path`, even a corrupt one, with one that keeps only the user's decisions."""
    exclusions, corrections = [], []
    with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as previous:
        exclusions = previous.execute("SELECT kind, key FROM exclusions").fetchall()
        corrections = previous.execute("SELECT * FROM corrections").fetchall()
    delete_database(path)
    with (database := open_database(path)):
        database.executemany("INSERT INTO exclusions VALUES (?, ?)", exclusions)
        database.executemany("INSERT INTO corrections VALUES (?, ?, ?)", corrections)
    return database


def delete_database(path: Path) -> None:
    """Delete the state at `path` and SQLite's auxiliary files, if they exist."""
    for suffix in ("-wal", "-shm", ""):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def verify_integrity(database: sqlite3.Connection) -> None:
    """Raise StorageError if any page of the state is damaged. It reads the whole file."""
    if database.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise StorageError(f"Cannot use the state: it is corrupt. {CORRUPT_STATE_REMEDY}")


def describe_database_error(error: sqlite3.Error) -> str:
    """Return the message for an error in using an open state."""
    return f"Cannot use the state: {error}.{_get_remedy(error)}"


def _get_remedy(error: sqlite3.Error) -> str:
    return (
        f" {CORRUPT_STATE_REMEDY}"
        if getattr(error, "sqlite_errorname", "").startswith("SQLITE_CORRUPT")
        else ""
    )


def _read_version(database: sqlite3.Connection, path: Path | None) -> int:
    query = "SELECT * FROM pragma_application_id, pragma_user_version"
    application_id, version = database.execute(query).fetchone()
    if application_id != APPLICATION_ID:
        raise StorageError(f"{path} is a database, but not a blogcrawl state.")
    if not 1 <= version <= VERSION:
        raise StorageError(f"{path} is a state of version {version}; this release reads 1 to {VERSION}.")
    return version

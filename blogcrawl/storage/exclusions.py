"""The blogs and posts that `blogcrawl remove` has excluded from later crawls."""

from collections.abc import Iterable
from enum import StrEnum
from sqlite3 import Connection


class ExclusionKind(StrEnum):
    BLOG = "blog"  # The key is the `compute_url_key` of the seed.
    POST = "post"  # The key is a post ID, which also excludes the URL that it is computed from.
    # The key is a hash that identifies a post at any URL, a space, and the ID of the URL that was removed.
    FINGERPRINT = "fingerprint"


def add_exclusion(database: Connection, kind: ExclusionKind, key: str) -> None:
    """Exclude a blog or a post. Its existing rows are not deleted."""
    database.execute("INSERT OR IGNORE INTO exclusions VALUES (?, ?)", (kind, key))


def is_excluded(database: Connection, kind: ExclusionKind, key: str) -> bool:
    """Return whether `add_exclusion` has been called with these values."""
    return bool(
        database.execute("SELECT 1 FROM exclusions WHERE kind = ? AND key = ?", (kind, key)).fetchone()
    )


def has_excluded_fingerprint(database: Connection, fingerprints: Iterable[str]) -> bool:
    """Return whether a removed post had one of `fingerprints`, which are hexadecimal."""
    query = "SELECT 1 FROM exclusions WHERE kind = ? AND key > ? AND key < ?"
    return any(
        database.execute(query, (ExclusionKind.FINGERPRINT, value, f"{value}!")).fetchone()
        for value in fingerprints
    )


def load_exclusions(database: Connection, kind: ExclusionKind) -> frozenset[str]:
    """Return the excluded keys of one kind."""
    return frozenset(key for [key] in database.execute("SELECT key FROM exclusions WHERE kind = ?", [kind]))

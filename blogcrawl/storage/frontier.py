"""A blog's URLs: those visited, and the queue of those to visit.

The order of the queue depends only on what is stored. A crawl therefore takes the same steps whatever the
order in which responses arrive, and wherever it was interrupted.
"""

import json
from collections.abc import Collection
from sqlite3 import Connection

from blogcrawl.storage.database import CorruptStateError
from blogcrawl.storage.frontier_entry import COLUMNS, FrontierEntry, Outcome, Priority, UrlStatus

SELECT = f"SELECT {', '.join(COLUMNS)} FROM urls WHERE blog_id = ? AND "
INSERT = f"INSERT INTO urls (blog_id, {', '.join(COLUMNS)}) VALUES (?{', ?' * len(COLUMNS)}) ON CONFLICT DO "
INSERT_IF_NEW = INSERT + "NOTHING"
UPSERT = INSERT + "UPDATE SET " + ", ".join(f"{name} = excluded.{name}" for name in COLUMNS[1:])
HAS_KEY = "key IN (SELECT value FROM json_each(?))"
QUEUE_ORDER = "ORDER BY priority, recency DESC, rowid"


class Frontier:
    """Reads and writes the rows of one blog in the table `urls`."""

    def __init__(self, database: Connection, blog_id: int) -> None:
        self.database = database
        self.blog_id = blog_id

    def get(self, key: str) -> FrontierEntry | None:
        """Return a copy of the entry with this key, or None."""
        return next(iter(self.select("key = ?", key)), None)

    def contains(self, key: str) -> bool:
        """Return whether there is an entry with this key."""
        query = "SELECT 1 FROM urls WHERE blog_id = ? AND key = ?"
        return bool(self.database.execute(query, (self.blog_id, key)).fetchone())

    def select_listed_keys(self, keys: Collection[str]) -> set[str]:
        """Return those of `keys` whose entries have `is_listed`."""
        query = f"SELECT key FROM urls WHERE blog_id = ? AND {HAS_KEY} AND is_listed"
        return {key for [key] in self.database.execute(query, (self.blog_id, json.dumps(list(keys))))}

    def requeue_archive_pages(self, keys: Collection[str], before_run: int) -> None:
        """Queue the numbered pages and other lists of posts among `keys`, unless visited since that run."""
        is_archive_page = "(kind = 'pagination' OR kind = 'page' AND listed_count)"
        condition = f"{HAS_KEY} AND {is_archive_page} AND status = 'done' AND visited_run < ?"
        self.update("status = 'pending'", condition, json.dumps(list(keys)), before_run)

    def count_pending_pages(self, limit: int) -> int:
        """Return the number of pending possible posts that are not deferred, or `limit` if that is lower."""
        rows = f"""SELECT 1 FROM urls WHERE blog_id = ? AND status = 'pending' AND kind = 'page'
            AND priority < {Priority.PAGINATION:d} LIMIT {limit:d}"""
        return self.database.execute(f"SELECT count() FROM ({rows})", [self.blog_id]).fetchone()[0]

    def find_by_post(self, post_id: str) -> FrontierEntry | None:
        """Return the entry at which this post was last seen, or None."""
        return max(self.find_all_by_post(post_id), key=lambda entry: entry.downloaded_at, default=None)

    def find_all_by_post(self, post_id: str) -> list[FrontierEntry]:
        """Return the entries that have this `post_id`."""
        return self.select("post_id = ?", post_id)

    def has_post_without_checksum(self) -> bool:
        """Return whether any post was too long, or too well confirmed, to be an error page."""
        return bool(self.select("outcome = 'post' AND checksum IS NULL LIMIT 1"))

    def add(self, entry: FrontierEntry) -> bool:
        """Insert `entry` unless its key exists. Return whether it was inserted."""
        return bool(self.database.execute(INSERT_IF_NEW, (self.blog_id, *entry.to_row())).rowcount)

    def save(self, entry: FrontierEntry) -> None:
        """Insert `entry`, or replace the entry with its key."""
        self.database.execute(UPSERT, (self.blog_id, *entry.to_row()))

    def move_to_end(self, entry: FrontierEntry) -> None:
        """Make `entry`, once it is saved, the last of its priority in the queue."""
        entry.recency = ""
        self.update("rowid = (SELECT max(rowid) + 1 FROM urls)", "key = ?", entry.key)

    def get_pending(self, count: int) -> list[FrontierEntry]:
        """Return the first `count` entries of the queue."""
        # With LIMIT as a parameter, SQLite would plan the query again at each call.
        return self.select(f"status = 'pending' {QUEUE_ORDER} LIMIT {count:d}")

    def get_pending_feed_entries(self, count: int) -> list[FrontierEntry]:
        """Return up to `count` pending entries that have a record from a feed or an API."""
        return self.select(f"status = 'pending' AND source_entry IS NOT NULL LIMIT {count:d}")

    def get_first_deferred(self) -> FrontierEntry | None:
        """Return the first pending entry with the priority DEFERRED, or None."""
        condition = f"status = 'pending' AND priority = {Priority.DEFERRED:d} {QUEUE_ORDER} LIMIT 1"
        return next(iter(self.select(condition)), None)

    def count_deferred(self) -> int:
        """Return the number of pending entries with the priority DEFERRED."""
        query = "SELECT count() FROM urls WHERE blog_id = ? AND status = 'pending' AND priority = ?"
        return self.database.execute(query, (self.blog_id, Priority.DEFERRED)).fetchone()[0]

    def get_pending_keys(self, priority: Priority) -> list[str]:
        """Return the keys of the pending entries with this priority."""
        query = "SELECT key FROM urls WHERE blog_id = ? AND status = 'pending' AND priority = ?"
        return [key for [key] in self.database.execute(query, (self.blog_id, priority))]

    def find_by_checksum(self, prefix: str, count: int) -> list[FrontierEntry]:
        """Return up to `count` entries whose checksum, which is ASCII, starts with `prefix`."""
        return self.select(f"checksum >= ? AND checksum < ? LIMIT {count:d}", prefix, prefix + "\x7f")

    def find_posts_with_outcome(self, outcomes: Collection[Outcome], run_number: int) -> list[FrontierEntry]:
        """Return the entries of known posts that got one of `outcomes` in the run `run_number`."""
        condition = (
            f"post_id IS NOT NULL AND visited_run = ? AND outcome IN ({', '.join('?' * len(outcomes))})"
        )
        return self.select(condition, run_number, *outcomes)

    def mark_removed_from_sitemap(self, sitemap_key: str, listed_keys: Collection[str]) -> None:
        """Mark the entries that this sitemap used to list, and that are not in `listed_keys`.

        The mark extends to the entries of a sitemap that has been removed from its index.
        """
        query = "SELECT key FROM urls WHERE blog_id = ? AND sitemap_key = ?"
        removals = [(sitemap_key, listed_keys)]
        while removals:
            sitemap_key, listed_keys = removals.pop()
            for [key] in self.database.execute(query, (self.blog_id, sitemap_key)).fetchall():
                if key not in listed_keys:
                    self.update("sitemap_key = ''", "key = ?", key)
                    removals.append((key, ()))

    def mark_unlisted(self, downloaded_before: float) -> None:
        """Mark the entries that no sitemap lists, and that were downloaded before that Unix time."""
        condition = "sitemap_key IS NULL AND kind = 'page' AND downloaded_at > 0 AND downloaded_at < ?"
        self.update("sitemap_key = ''", condition, downloaded_before)

    def pop_unlisted(self) -> list[FrontierEntry]:
        """Return the marked entries that no other sitemap has listed since, and remove their marks."""
        entries = self.select("sitemap_key = ''")
        for entry in entries:
            entry.sitemap_key = None
        self.update("sitemap_key = NULL", "sitemap_key = ''")
        return entries

    def replace_status(self, old_status: UrlStatus, new_status: UrlStatus) -> None:
        """Give every entry with `old_status` the status `new_status`."""
        self.update(f"status = '{new_status}'", "status = ?", old_status)

    def clear(self) -> None:
        """Delete every entry."""
        self.database.execute("DELETE FROM urls WHERE blog_id = ?", [self.blog_id])

    def select(self, condition: str, *values: object) -> list[FrontierEntry]:
        """Return the entries that match an SQL condition. For use within this package."""
        try:
            return list(
                map(
                    FrontierEntry.from_row, self.database.execute(SELECT + condition, (self.blog_id, *values))
                )
            )
        except ValueError as error:
            raise CorruptStateError("urls", error) from None

    def update(self, assignments: str, condition: str, *values: object, order: str = "") -> int:
        """Update the entries that match an SQL condition, and count them. For use within this package."""
        rows = f"SELECT rowid FROM urls WHERE blog_id = ? AND ({condition}) {order}"
        query = f"UPDATE urls SET {assignments} WHERE rowid IN ({rows})"
        return self.database.execute(query, (self.blog_id, *values)).rowcount

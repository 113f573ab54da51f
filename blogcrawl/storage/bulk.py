"""What the state records about a blog's bulk sources: their progress, and the posts that they supplied."""

import json
from collections.abc import Callable, Iterable
from sqlite3 import Connection
from typing import Any, NamedTuple

from blogcrawl.storage.database import CorruptStateError


class ApiPostRecord(NamedTuple):
    modified: str
    is_protected: bool
    listing_number: int  # Of the latest listing of all posts when this post was last seen.


class BulkStore:
    """Reads and writes the rows of one blog in the tables `bulk_states`, `api_posts` and `used_records`."""

    def __init__(self, database: Connection, blog_id: int) -> None:
        self._database = database
        self._blog_id = blog_id

    def load_state[T](self, name: str, from_json: Callable[[dict[str, Any]], T]) -> T | None:
        """Return the object that was saved as `name`, or None."""
        row = self._execute_query(
            "SELECT state FROM bulk_states WHERE blog_id = ? AND name = ?", name
        ).fetchone()
        try:
            return from_json(json.loads(row[0])) if row else None
        except (ValueError, LookupError, TypeError) as error:
            raise CorruptStateError("bulk_states", error) from None

    def save_state(self, name: str, values: dict[str, Any]) -> None:
        """Save a JSON object as `name`."""
        self._execute_query("REPLACE INTO bulk_states VALUES (?, ?, ?)", name, json.dumps(values))

    def find_api_post(self, key: str) -> ApiPostRecord | None:
        """Return the API's last record of the post at `key`, or None."""
        query = "SELECT modified, is_protected, listing_number FROM api_posts WHERE blog_id = ? AND key = ?"
        return (row := self._execute_query(query, key).fetchone()) and ApiPostRecord(*row)

    def save_api_post(self, key: str, post: ApiPostRecord) -> None:
        """Save the API's record of the post at `key`."""
        self._execute_query("REPLACE INTO api_posts VALUES (?, ?, ?, ?, ?)", key, *post)

    def count_api_posts(self) -> int:
        """Return the number of posts that the API is known to list."""
        return self._execute_query("SELECT count() FROM api_posts WHERE blog_id = ?").fetchone()[0]

    def pop_unlisted_keys(self, listing_number: int) -> list[str]:
        """Delete the posts that the listing `listing_number` did not include, and return their keys."""
        query = "DELETE FROM api_posts WHERE blog_id = ? AND listing_number < ? RETURNING key"
        return _get_keys(self._execute_query(query, listing_number))

    def has_posts_outside_api(self) -> bool:
        """Return whether the crawl has found a post that the API does not list."""
        query = """SELECT 1 FROM urls WHERE blog_id = ?1 AND outcome = 'post'
            AND key NOT IN (SELECT key FROM api_posts WHERE blog_id = ?1)"""
        return self._execute_query(query).fetchone() is not None

    def set_record_used(self, key: str, source_name: str | None) -> None:
        """Record the source whose record last replaced the page at `key`, or None if the page was read."""
        if source_name:
            self._execute_query("REPLACE INTO used_records VALUES (?, ?, ?)", key, source_name)
        else:
            self._execute_query("DELETE FROM used_records WHERE blog_id = ? AND key = ?", key)

    def is_record_used(self, key: str, source_name: str) -> bool:
        """Return whether the post at `key` was last read from the source `source_name`."""
        query = "SELECT 1 FROM used_records WHERE blog_id = ? AND key = ? AND source = ?"
        return self._execute_query(query, key, source_name).fetchone() is not None

    def pop_used_keys(self, source_name: str) -> list[str]:
        """Delete the rows of the posts that were read from `source_name`, and return their keys."""
        query = "DELETE FROM used_records WHERE blog_id = ? AND source = ? RETURNING key"
        return _get_keys(self._execute_query(query, source_name))

    def _execute_query(self, query: str, *values: object) -> Any:
        return self._database.execute(query, (self._blog_id, *values))


def _get_keys(rows: Iterable[tuple[str]]) -> list[str]:
    return sorted(key for [key] in rows)

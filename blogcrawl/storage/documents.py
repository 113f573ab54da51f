"""Pages that have been fetched and await a decision, and the templates that are fitted to them."""

import json
from collections.abc import Sequence
from compression import zstd
from sqlite3 import Connection
from typing import NamedTuple

from blogcrawl.extraction.template.template import Template
from blogcrawl.storage.database import CorruptStateError

COMPRESSION_LEVEL = -5  # Most documents are deleted within seconds, so speed matters more than size.


class StoredPage(NamedTuple):
    flags: int
    url: str
    fetched_at: str
    source: str
    headers: dict[str, str]
    site_opt_outs: Sequence[str]
    body: bytes


class StoredTemplate(NamedTuple):
    post_count: int  # The number of posts that it was fitted to.
    json: str


class DocumentStore:
    """One blog's rows of the table `documents`, by the key of their frontier entry.

    `keys` holds every stored key. `sampled_keys` holds those that await the next template fit.
    """

    def __init__(self, database: Connection, blog_id: int) -> None:
        self.database = database
        self.blog_id = blog_id
        rows = database.execute(
            "SELECT key, is_sampled FROM documents WHERE blog_id = ?", [blog_id]
        ).fetchall()
        self.keys: set[str] = {key for key, _ in rows}
        self.sampled_keys: set[str] = {key for key, is_sampled in rows if is_sampled}

    def save(self, key: str, pages: Sequence[StoredPage], *, is_sampled: bool) -> None:
        """Store the pages of one document, replacing any that have this key."""
        self.discard(key)
        for position, (flags, url, fetched_at, source, headers, opt_outs, body) in enumerate(pages):
            values = (
                flags,
                url,
                fetched_at,
                source,
                json.dumps(headers),
                json.dumps(opt_outs),
                zstd.compress(body, COMPRESSION_LEVEL),
            )
            insert = "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            self.database.execute(insert, (self.blog_id, key, position, is_sampled, *values))
        self.keys.add(key)
        if is_sampled:
            self.sampled_keys.add(key)

    def load(self, key: str) -> list[StoredPage]:
        """Return the pages that were stored with this key."""
        query = """SELECT flags, url, fetched_at, source, headers, site_opt_outs, body FROM documents
            WHERE blog_id = ? AND key = ? ORDER BY position"""
        try:
            return [
                StoredPage(
                    flags,
                    url,
                    fetched_at,
                    source,
                    json.loads(headers),
                    json.loads(opt_outs),
                    zstd.decompress(body),
                )
                for flags, url, fetched_at, source, headers, opt_outs, body in self.database.execute(
                    query, (self.blog_id, key)
                )
            ]
        except (ValueError, TypeError, zstd.ZstdError) as error:
            raise CorruptStateError("documents", error) from None

    def load_urls(self) -> list[tuple[str, str]]:
        """Return each stored key, with the URL that its request ended at."""
        query = "SELECT key, url FROM documents WHERE blog_id = ? AND position = 0"
        return self.database.execute(query, [self.blog_id]).fetchall()

    def discard(self, key: str) -> None:
        """Delete the document with this key, if there is one."""
        if key in self.keys:
            self.database.execute("DELETE FROM documents WHERE blog_id = ? AND key = ?", (self.blog_id, key))
            self.keys.remove(key)
            self.sampled_keys.discard(key)

    def release_sample(self) -> None:
        """Empty `sampled_keys`. The documents stay, so that they need no second download."""
        self.database.execute(
            "UPDATE documents SET is_sampled = 0 WHERE blog_id = ? AND is_sampled", [self.blog_id]
        )
        self.sampled_keys.clear()


def load_templates(database: Connection, blog_id: int) -> list[StoredTemplate]:
    """Return the blog's templates, the primary one first."""
    query = "SELECT post_count, template FROM templates WHERE blog_id = ? ORDER BY position"
    templates = list(map(StoredTemplate._make, database.execute(query, [blog_id])))
    try:
        for template in templates:
            Template.from_json(template.json)
    except ValueError as error:
        raise CorruptStateError("templates", error) from None
    return templates


def save_template(database: Connection, blog_id: int, position: int, template: StoredTemplate) -> None:
    """Insert or replace the blog's template at `position`."""
    database.execute("REPLACE INTO templates VALUES (?, ?, ?, ?)", (blog_id, position, *template))


def delete_templates(database: Connection, blog_id: int) -> None:
    """Delete the blog's templates."""
    database.execute("DELETE FROM templates WHERE blog_id = ?", [blog_id])

"""Resolves WARC `revisit` records, which refer to the payload of a response in another record."""

import json
import sqlite3
from collections.abc import Iterator
from compression import zstd
from typing import Self

from blogcrawl.processing.document import Document
from blogcrawl.warc.records import Record

_SCHEMA = """
CREATE TABLE responses (record_id, digest, url, fetched_at, headers, body);
CREATE TABLE revisits (location, url, fetched_at, has_http_status, record_id, digest, original_url);
"""
_INDEXES = """
CREATE INDEX by_record_id ON responses (record_id);
CREATE INDEX by_digest ON responses (digest);
CREATE INDEX by_url ON responses (url);
"""
_FIND_RESPONSE = """
SELECT headers, body FROM responses
WHERE record_id = :record_id OR digest = :digest
    OR (url = :url AND fetched_at <= :fetched_at AND :digest IS NULL)
ORDER BY record_id IS :record_id DESC, fetched_at DESC LIMIT 1
"""


class RevisitResolver:
    """Keeps responses in a temporary database, because a revisit can precede or follow its response."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(_SCHEMA)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def add_response(self, record: Record, document: Document) -> None:
        """Store `document`, so that a revisit record can refer to it."""
        identifiers = map(record.warc_headers.get, ("WARC-Record-ID", "WARC-Payload-Digest"))
        content = (json.dumps(document.headers), zstd.compress(document.body, level=-1))
        self._database.execute(
            "INSERT INTO responses VALUES (?, ?, ?, ?, ?, ?)",
            (*identifiers, document.url, document.fetched_at, *content),
        )

    def add_revisit(self, record: Record, document: Document, location: str) -> None:
        """Store a revisit record. `document` has its URL and date."""
        references = map(record.warc_headers.get, ("WARC-Refers-To", "WARC-Payload-Digest"))
        original_url = record.warc_headers.get("WARC-Refers-To-Target-URI", document.url).strip("<>")
        self._database.execute(
            "INSERT INTO revisits VALUES (?, ?, ?, ?, ?, ?, ?)",
            (location, document.url, document.fetched_at, bool(record.status), *references, original_url),
        )

    def resolve_all(self) -> Iterator[tuple[str, Document | None]]:
        """Yield the location and the document of each revisit. The document is None if it is not found."""
        self._database.executescript(_INDEXES)
        for (
            location,
            url,
            fetched_at,
            has_http_status,
            record_id,
            digest,
            original_url,
        ) in self._database.execute("SELECT * FROM revisits"):
            reference = {
                "record_id": record_id,
                "digest": digest,
                "url": original_url,
                "fetched_at": fetched_at,
            }
            if row := self._database.execute(_FIND_RESPONSE, reference).fetchone():
                yield location, Document(url, fetched_at, zstd.decompress(row[1]), json.loads(row[0]))
            elif has_http_status:  # Otherwise, it can be a revisit of an image, for example.
                yield location, None

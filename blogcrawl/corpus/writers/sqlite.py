"""SQLite: the table `posts`, and `posts_fts`, a full-text index of its titles and texts."""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from blogcrawl.corpus.records import Record
from blogcrawl.schema import ITEM_FIELDS, FieldType

_COLUMN_TYPES = {FieldType.INTEGER: "INTEGER", FieldType.BOOLEAN: "INTEGER", FieldType.FLOAT: "REAL"}
_COLUMNS = ", ".join(f'"{field.name}" {_COLUMN_TYPES.get(field.type, "TEXT")}' for field in ITEM_FIELDS)
# The default tokenizer would split the words of Indic scripts at each vowel sign (category M).
_CREATE_INDEXES = """
CREATE UNIQUE INDEX posts_id ON posts (id);
CREATE VIRTUAL TABLE posts_fts USING fts5(
    title, text, content = posts, tokenize = "unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);
INSERT INTO posts_fts (posts_fts) VALUES ('rebuild');
"""


def write_sqlite(records: Iterable[Record], path: Path) -> None:
    """Create a database with the table `posts` and the full-text index `posts_fts`."""
    rows = ([_encode_value(record.get(field.name)) for field in ITEM_FIELDS] for record in records)
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA journal_mode = OFF")  # An incomplete file is discarded.
        database.execute(f"CREATE TABLE posts ({_COLUMNS})")
        database.executemany(f"INSERT INTO posts VALUES ({', '.join('?' * len(ITEM_FIELDS))})", rows)
        database.executescript(_CREATE_INDEXES)
        database.commit()


def _encode_value(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value

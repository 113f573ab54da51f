"""Validates the items of crawl outputs against the schema, and stores them in a temporary file."""

import marshal
import os
import re
from datetime import UTC, datetime
from typing import IO, Any

from blogcrawl.schema import ITEM_FIELDS, FieldType
from blogcrawl.urls import compute_post_id

type Record = dict[str, Any]  # An item that has every field that is not optional.

_PYTHON_TYPES: dict[FieldType, tuple[type, ...]] = {
    FieldType.STRING: (str,),
    FieldType.INTEGER: (int,),
    FieldType.FLOAT: (float, int),
    FieldType.BOOLEAN: (bool,),
    FieldType.TIMESTAMP: (str,),
    FieldType.STRING_LIST: (list,),
    FieldType.COMMENT_LIST: (list,),
}
_FIELD_TYPES = [(field.name, _PYTHON_TYPES[field.type]) for field in ITEM_FIELDS]
_EMPTY_RECORD = dict.fromkeys(field.name for field in ITEM_FIELDS if not field.is_optional)
_DEFAULTS: Record = {"title": "", "text": "", "revision": 1, "deleted": False} | {
    field.name: [] for field in ITEM_FIELDS if field.type is FieldType.STRING_LIST
}
_YEAR_OR_MONTH = re.compile(r"\d{4}(-\d\d)?")


def build_record(item: dict[str, Any]) -> Record:
    """Add the fields that `item` lacks. Raise ValueError if it has no identity, or a mistyped value."""
    record = _EMPTY_RECORD | item
    for name, types in _FIELD_TYPES:
        value = record.get(name)
        if value is None:
            if name in _DEFAULTS:
                record[name] = _DEFAULTS[name]
        elif type(value) not in types:
            raise ValueError(f"{name} has the type {type(value).__name__}; expected {types[0].__name__}")
    if not record["id"]:
        if not record["url"]:
            raise ValueError("it has neither an id nor a url, so it is not a post")
        record["id"] = compute_post_id(record["url"])
    return record


def parse_timestamp(value: str | None) -> datetime | None:
    """Parse ISO 8601. A value without an offset is in UTC, and a period denotes its first instant."""
    if not value:
        return None
    if len(value) < 8 and _YEAR_OR_MONTH.fullmatch(value):
        value = f"{value}-01-01"[:10]
    timestamp = datetime.fromisoformat(value)
    return timestamp if timestamp.tzinfo else timestamp.replace(tzinfo=UTC)


class RecordStore:
    """Random access to records in a binary file, so that no text has to stay in memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._size = 0

    def append(self, record: Record) -> int:
        """Return the offset of the record. Offsets increase with each call."""
        data = marshal.dumps(record)
        offset = self._size
        self._size += self._file.write(len(data).to_bytes(8) + data)
        return offset

    def read(self, offset: int) -> Record:
        """Return the record at `offset`. No record may be appended after the first call."""
        self._file.seek(offset, os.SEEK_SET)
        return marshal.loads(self._file.read(int.from_bytes(self._file.read(8))))

"""Parquet, with one schema whatever values the records have."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from blogcrawl.corpus.records import Record, parse_timestamp
from blogcrawl.schema import ITEM_FIELDS, FieldSpec, FieldType

_TIMESTAMP = pa.timestamp("us", tz="UTC")
_ARROW_TYPES = {
    FieldType.STRING: pa.string(),
    FieldType.INTEGER: pa.int64(),
    FieldType.FLOAT: pa.float64(),
    FieldType.BOOLEAN: pa.bool_(),
    FieldType.TIMESTAMP: _TIMESTAMP,
    FieldType.STRING_LIST: pa.list_(pa.string()),
    FieldType.COMMENT_LIST: pa.list_(
        pa.struct({"author": pa.string(), "published": _TIMESTAMP, "text": pa.string()})
    ),
}
# datatrove reserves `media` for objects of its own, and fails on a list of strings with that name.
COLUMN_NAMES = {field.name: field.name for field in ITEM_FIELDS} | {"media": "media_urls"}
SCHEMA = pa.schema({COLUMN_NAMES[field.name]: _ARROW_TYPES[field.type] for field in ITEM_FIELDS})

# A row group is held in memory, so it ends at whichever limit is reached first.
MAX_GROUP_ROW_COUNT = 10_000
MAX_GROUP_TEXT_LENGTH = 16_000_000


def write_parquet(records: Iterable[Record], path: Path) -> None:
    """Write `records` with a schema that does not depend on their values."""
    with path.open("wb") as file, pq.ParquetWriter(file, SCHEMA, compression="zstd") as writer:
        for row_group in _split_into_row_groups(records):
            columns = [_build_column(row_group, field) for field in ITEM_FIELDS]
            writer.write_table(pa.table(columns, schema=SCHEMA))


def _split_into_row_groups(records: Iterable[Record]) -> Iterator[list[Record]]:
    row_group, text_length = [], 0
    for record in records:
        row_group.append(record)
        text_length += len(record["text"])
        if len(row_group) == MAX_GROUP_ROW_COUNT or text_length > MAX_GROUP_TEXT_LENGTH:
            yield row_group
            row_group, text_length = [], 0
    if row_group:
        yield row_group


def _build_column(records: list[Record], field: FieldSpec) -> pa.Array:
    values: list[Any] = [record.get(field.name) for record in records]
    if field.type is FieldType.TIMESTAMP:
        values = list(map(parse_timestamp, values))
    elif field.type is FieldType.COMMENT_LIST:
        values = [
            comments and [c | {"published": parse_timestamp(c.get("published"))} for c in comments]
            for comments in values
        ]
    return pa.array(values, _ARROW_TYPES[field.type])

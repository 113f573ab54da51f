"""Decodes a React Server Components payload, which frameworks stream as string chunks in inline scripts."""

import json
import re
from typing import Any

from blogcrawl.extraction.embedded.json_values import decode_json_string

_CHUNK = re.compile(r'\.push\(\[1,\s?"((?:[^"\\]++|\\.)*+)"\]\)')
# A record has a hexadecimal ID. It is either text with a length in bytes, or one line of JSON.
_RECORD_HEADER = re.compile(rb"([0-9a-f]{0,8}):(?:T([0-9a-f]{1,8}),)?")
_REFERENCE = re.compile(r"\$[L@]?([0-9a-f]+)")
_MAX_DEPTH = 128


def decode_flight_payload(scripts: list[str]) -> list[Any]:
    """Return the payload's values, each record in place of the first reference to it.

    A React element becomes an object with its properties and a `tagName`.
    """
    chunks = (decode_json_string(chunk) for script in scripts for chunk in _CHUNK.findall(script))
    records = _split_records("".join(chunks).encode(errors="replace"))

    def resolve_references(value: Any, depth: int) -> Any:
        if depth > _MAX_DEPTH:
            return None
        match value:
            case str() if value.startswith("$$"):
                return value[1:]
            case str() if value.startswith("$"):
                reference = _REFERENCE.fullmatch(value)
                return resolve_references(records.pop(reference[1], None), depth + 1) if reference else None
            case ["$", tag, _, dict() as properties, *_]:
                return (
                    resolve_references(properties, depth + 1) | {"tagName": tag}
                    if depth < _MAX_DEPTH
                    else None
                )
            case list():
                return [resolve_references(item, depth + 1) for item in value]
            case dict():
                return {key: resolve_references(item, depth + 1) for key, item in value.items()}
        return value

    # The root is record 0, and a text record precedes the record that refers to it.
    keys = sorted(records, key=lambda key: (isinstance(records[key], str), int(key or "0", 16)))
    return [resolve_references(records.pop(key), 0) for key in keys if key in records]


def _split_records(payload: bytes) -> dict[str, Any]:
    records: dict[str, Any] = {}
    position = 0
    while header := _RECORD_HEADER.match(payload, position):
        key, start = header[1].decode(), header.end()
        if header[2]:
            position = start + int(header[2], 16)
            records[key] = payload[start:position].decode(errors="replace")
            continue
        position = payload.find(b"\n", start) + 1 or len(payload)
        try:
            records[key] = json.loads(payload[start:position])
        except ValueError, RecursionError:
            continue  # Module imports and resource hints are not JSON.
    return records

"""Reads the items of a local crawl output, in any format and of any version."""

import csv
import json
import re
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from blogcrawl.storage.cells import FIELD_TYPES, LIST_TYPES, decode_csv_cell, parse_field_value
from blogcrawl.storage.database import StorageError
from blogcrawl.storage.files import detect_format, get_decompression_errors, import_codec, open_compressed

JSON_LINES_FORMATS = ("jsonlines", "jsonl", "jl")
_CHUNK_SIZE = 65536
_ARRAY_PUNCTUATION = re.compile(r"[\s\[\],]*")
_LONGEST_JSON_TOKEN = len(r"\ud83d\ude00")

type Item = dict[str, Any]


def read_items(
    path: Path, output_format: str | None = None, *, offset: int = 0, skip_invalid_lines: bool = False
) -> Iterator[Item]:
    """Yield the items in `path` one at a time, with the value types that they have in JSON Lines.

    The file name gives the compression, and the format unless `output_format` does. An incomplete last item
    is skipped, because a crawl may be writing it. Any other damage raises StorageError.
    `offset` (in bytes, at an item's start) and `skip_invalid_lines` are for JSON Lines only.
    """
    detected_format, compression = detect_format(path)
    output_format = output_format or detected_format
    readers = {"csv": _read_csv, "json": _read_json_array, "xml": _read_xml}
    if output_format not in (*JSON_LINES_FORMATS, *readers):
        raise StorageError(f"Cannot read {path}: expected a .jsonl, .json, .csv or .xml file.")
    read_errors: tuple[type[Exception], ...] = (
        ValueError,
        RecursionError,
        ParseError,
        csv.Error,
        *get_decompression_errors(compression),
    )
    try:
        with path.open("rb") as raw_file, suppress(EOFError):  # EOFError: the last member is incomplete.
            if offset:
                raw_file.seek(offset)
            file = import_codec(compression).open(raw_file) if compression else raw_file
            if output_format in readers:
                yield from readers[output_format](file)
            else:
                yield from _read_json_lines(file, skip_invalid_lines)
    except read_errors as error:
        raise StorageError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def read_csv_header(path: Path) -> list[str]:
    """Return the first row of a CSV file, which can be compressed, or an empty list."""
    with open_compressed(path, "rb", detect_format(path)[1]) as file, closing(read_csv_rows(file)) as rows:
        return next(rows, [])


def read_csv_rows(file: IO[bytes]) -> Generator[list[str]]:
    """Yield the non-empty rows of a UTF-8 CSV file, except a last row that ends inside quotes."""
    csv.field_size_limit(2**31 - 1)
    with TextIOWrapper(file, encoding="utf-8-sig", errors="replace", newline="") as text_file:
        reader = csv.reader(text_file, strict=True)
        try:
            yield from filter(None, reader)
        except csv.Error as error:
            if text_file.read(1):
                raise ValueError(f"line {reader.line_num} is not valid CSV ({error})") from None


def _read_json_lines(file: IO[bytes], skip_invalid_lines: bool) -> Iterator[Item]:
    for line_number, line in enumerate(file, start=1):
        try:
            item = json.loads(line)
        except ValueError, RecursionError:
            item = None
        if isinstance(item, dict):
            yield item
        elif line.strip() and not skip_invalid_lines and not is_incomplete_line(line):
            raise ValueError(f"line {line_number} is not a JSON object")


def is_incomplete_line(line: bytes) -> bool:
    """Whether `line`, which is not valid JSON, can be the result of an interrupted write."""
    return line.startswith(b"{") and not line.endswith(b"\n")


def _read_csv(file: IO[bytes]) -> Iterator[Item]:
    rows = read_csv_rows(file)
    header = next(rows, [])
    for row_number, row in enumerate(rows, start=2):
        if len(row) < len(header) and next(rows, None) is None:
            return
        try:
            yield {name: decode_csv_cell(name, cell) for name, cell in zip(header, row, strict=True)}
        except ValueError as error:
            raise ValueError(f"row {row_number} does not match the header ({error})") from None


def _read_json_array(file: IO[bytes]) -> Iterator[Item]:
    decoder, buffer, offset, item_count = json.JSONDecoder(), "", 0, 0
    with TextIOWrapper(file, encoding="utf-8-sig", errors="replace") as text_file:
        while True:
            offset = _ARRAY_PUNCTUATION.match(buffer, offset).end()  # type: ignore[union-attr]
            try:
                item, offset = decoder.raw_decode(buffer, offset)
            except json.JSONDecodeError as error:
                is_at_end = error.pos > len(buffer) - _LONGEST_JSON_TOKEN
                if is_at_end or error.msg.startswith("Unterminated string"):
                    if not (chunk := text_file.read(max(_CHUNK_SIZE, len(buffer) - offset))):
                        return
                    buffer, offset = buffer[offset:] + chunk, 0
                    continue
                item = None
            item_count += 1
            if not isinstance(item, dict):
                raise ValueError(f"item {item_count} is not a JSON object")
            yield item


def _read_xml(file: IO[bytes]) -> Iterator[Item]:
    parser: Any = XMLPullParser(["start", "end"])
    ancestors: list[Element] = []
    has_more_data = True
    while has_more_data:
        has_more_data = bool(chunk := file.read(_CHUNK_SIZE))
        parser.feed(chunk) if has_more_data else parser.flush()
        for event, element in parser.read_events():
            ancestors.append(element) if event == "start" else ancestors.pop()
            if event == "end" and len(ancestors) == 1:
                yield {field.tag: _parse_xml_field(field) for field in element}
                ancestors[0].remove(element)


def _parse_xml_field(field: Element) -> Any:
    if FIELD_TYPES.get(field.tag) not in LIST_TYPES:
        return parse_field_value(field.tag, field.text or "")
    return [
        {child.tag: _parse_xml_field(child) for child in value} if len(value) else value.text or ""
        for value in field
    ]

"""Removes items from a crawl output of any format. JSON Lines and CSV keep their other bytes."""

import csv
import json
from collections.abc import Callable, Iterator
from io import TextIOWrapper
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from blogcrawl.storage.database import StorageError
from blogcrawl.storage.files import detect_format, open_compressed, replace_atomically
from blogcrawl.storage.output_reader import Item, is_incomplete_line

type Predicate = Callable[[Item], bool]


def remove_items(path: Path, output_format: str, should_remove: Predicate) -> None:
    """Replace `path` atomically. Raise StorageError, and change nothing, if the file is incomplete."""
    copy_items = {"csv": _copy_csv, "json": _copy_json, "xml": _copy_xml}.get(output_format, _copy_json_lines)
    _, compression = detect_format(path)
    try:
        with (
            replace_atomically(path) as new_path,
            open_compressed(path, "rb", compression) as source,
            open_compressed(new_path, "wb", compression) as target,
        ):
            copy_items(source, target, should_remove)
    except (EOFError, ValueError, ElementTree.ParseError) as error:
        raise StorageError(f"Cannot rewrite {path}: {error}.") from None


def _copy_json_lines(source: IO[bytes], target: IO[bytes], should_remove: Predicate) -> None:
    for line in source:
        try:
            is_removed = should_remove(json.loads(line))
        except ValueError:
            is_removed = is_incomplete_line(line)
        if not is_removed:
            target.write(line)


def _copy_csv(source: IO[bytes], target: IO[bytes], should_remove: Predicate) -> None:
    row_lines = []

    def read_lines(file: IO[str]) -> Iterator[str]:
        for line in file:
            row_lines.append(line)
            yield line.removeprefix("\ufeff")

    header = None
    with TextIOWrapper(source, encoding="utf-8", errors="surrogateescape", newline="") as file:
        for row in csv.reader(read_lines(file)):
            if not (header and row and should_remove(dict(zip(header, row, strict=False)))):
                target.write("".join(row_lines).encode(errors="surrogateescape"))
            header = header or row
            row_lines.clear()


def _copy_json(source: IO[bytes], target: IO[bytes], should_remove: Predicate) -> None:
    lines = [json.dumps(item, ensure_ascii=False) for item in json.load(source) if not should_remove(item)]
    target.write(b"[\n%s\n]" % ",\n".join(lines).encode())


def _copy_xml(source: IO[bytes], target: IO[bytes], should_remove: Predicate) -> None:
    tree = ElementTree.parse(source)
    root = tree.getroot()
    root[:] = [item for item in root if not should_remove({field.tag: field.text for field in item})]
    tree.write(target, encoding="utf-8", xml_declaration=True)

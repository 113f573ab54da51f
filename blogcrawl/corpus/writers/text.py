"""JSON Lines and CSV, compressed if the extension says so."""

import csv
import json
from collections.abc import Iterable
from io import TextIOWrapper
from pathlib import Path

from blogcrawl.corpus.records import Record
from blogcrawl.schema import ITEM_FIELDS
from blogcrawl.storage.cells import encode_csv_cell
from blogcrawl.storage.files import detect_format, open_compressed


def _open_text(path: Path) -> TextIOWrapper:
    return TextIOWrapper(open_compressed(path, "wb", detect_format(path)[1]), encoding="utf-8", newline="")


def write_json_lines(records: Iterable[Record], path: Path) -> None:
    """Write each record unchanged, including fields that are not in the schema."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    with _open_text(path) as file:
        file.writelines(f"{encode(record)}\n" for record in records)


def write_csv(records: Iterable[Record], path: Path) -> None:
    """Write the schema's fields, with a header row. No cell is a spreadsheet formula."""
    names = [field.name for field in ITEM_FIELDS]
    with _open_text(path) as file:
        writer = csv.writer(file)
        writer.writerow(names)
        writer.writerows([encode_csv_cell(record.get(name)) for name in names] for record in records)

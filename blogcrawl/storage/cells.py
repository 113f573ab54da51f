"""Conversion of item values to and from the untyped text of CSV cells and XML elements."""

import json
import re
from typing import Any

from blogcrawl.schema import ITEM_FIELDS, FieldType

FIELD_TYPES = {field.name: field.type for field in ITEM_FIELDS}
LIST_TYPES = (FieldType.STRING_LIST, FieldType.COMMENT_LIST)
_NON_NULL_FIELDS = ("title", "text")
# Leading apostrophes are part of the pattern, so that the escaping is reversible.
_FORMULA = re.compile(r"'*([\t\r]|\s*[=+\-@])")


def encode_csv_cell(value: Any) -> str:
    """Return `value` as a CSV cell. Lists become JSON, and a spreadsheet formula gets an apostrophe."""
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return "" if value is None else str(value)


def decode_csv_cell(field_name: str, cell: str) -> Any:
    """Reverse `encode_csv_cell`. Raises ValueError if `cell` does not have the field's type."""
    return parse_field_value(field_name, cell.removeprefix("'") if _FORMULA.match(cell) else cell)


def parse_field_value(field_name: str, text: str) -> Any:
    """Return `text` as a value of the field's type, or as a string for an unknown field."""
    if not text:
        return "" if field_name in _NON_NULL_FIELDS else None
    match FIELD_TYPES.get(field_name):
        case FieldType.INTEGER:
            return int(text)
        case FieldType.FLOAT:
            return float(text)
        case FieldType.BOOLEAN:
            return text.lower() in ("true", "1")
        case FieldType.STRING_LIST | FieldType.COMMENT_LIST:
            return json.loads(text)
    return text

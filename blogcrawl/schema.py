"""The one list of item fields, from which items, the add-on and every export format are derived."""

from enum import Enum, auto
from typing import NamedTuple


class FieldType(Enum):
    """The type of a field's value when it is not null."""

    STRING = auto()
    INTEGER = auto()
    FLOAT = auto()
    BOOLEAN = auto()
    TIMESTAMP = auto()  # An ISO 8601 date, or date and time.
    STRING_LIST = auto()
    COMMENT_LIST = auto()  # Objects with the keys `author`, `published` and `text`.


class FieldSpec(NamedTuple):
    """One item field. docs/fields.md defines its meaning."""

    name: str
    type: FieldType
    is_extracted: bool = True  # The value is the `Post` attribute of the same name.
    is_optional: bool = False  # Items have it only with the spider argument `-a NAME=true`.


ITEM_FIELDS = (
    FieldSpec("id", FieldType.STRING, is_extracted=False),
    FieldSpec("url", FieldType.STRING, is_extracted=False),
    FieldSpec("blog", FieldType.STRING, is_extracted=False),
    FieldSpec("title", FieldType.STRING),
    FieldSpec("text", FieldType.STRING),
    FieldSpec("author", FieldType.STRING),
    FieldSpec("published", FieldType.TIMESTAMP),
    FieldSpec("modified", FieldType.TIMESTAMP),
    FieldSpec("language", FieldType.STRING),
    FieldSpec("tags", FieldType.STRING_LIST),
    FieldSpec("image", FieldType.STRING),
    FieldSpec("links", FieldType.STRING_LIST),
    FieldSpec("media", FieldType.STRING_LIST),
    FieldSpec("truncated", FieldType.BOOLEAN),
    FieldSpec("license", FieldType.STRING),
    FieldSpec("opt_outs", FieldType.STRING_LIST),
    FieldSpec("confidence", FieldType.FLOAT),
    FieldSpec("revision", FieldType.INTEGER, is_extracted=False),
    FieldSpec("fetched_at", FieldType.TIMESTAMP, is_extracted=False),
    FieldSpec("content_hash", FieldType.STRING),
    FieldSpec("fingerprint", FieldType.STRING),
    FieldSpec("source", FieldType.STRING, is_extracted=False),
    FieldSpec("deleted", FieldType.BOOLEAN, is_extracted=False),
    FieldSpec("markdown", FieldType.STRING, is_optional=True),
    FieldSpec("html", FieldType.STRING, is_optional=True),
    FieldSpec("comments", FieldType.COMMENT_LIST, is_optional=True),
)
OPTIONAL_FIELDS = tuple(spec.name for spec in ITEM_FIELDS if spec.is_optional)

"""Item exporters that write safe CSV and valid XML, and the plugin that compresses an output."""

import re
from typing import IO, Any, override

from scrapy.exporters import CsvItemExporter, XmlItemExporter

from blogcrawl.storage.cells import encode_csv_cell
from blogcrawl.storage.files import import_codec

_INVALID_XML_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class SafeCsvItemExporter(CsvItemExporter):
    """Writes lists as JSON, and escapes the cells that a spreadsheet would evaluate as formulas."""

    @override
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return encode_csv_cell(field["serializer"](value) if "serializer" in field else value)


class ValidXmlItemExporter(XmlItemExporter):
    """Writes None as an empty element, and omits the characters that XML 1.0 cannot represent."""

    @override
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return _sanitize_xml_value(super().serialize_field(field, name, value))


def _sanitize_xml_value(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_sanitize_xml_value, value))
    if isinstance(value, str):
        return _INVALID_XML_CHARACTERS.sub("", value)
    return "" if value is None else value


class CompressionPlugin:
    """A feed post-processing plugin that writes each chunk as a complete compressed member.

    The exporters write one chunk for each item, so the file is valid, and can be truncated, between any two
    items. The feed option `compression` is a file name suffix, such as ".gz".
    """

    def __init__(self, file: IO[bytes], feed_options: dict[str, Any]) -> None:
        self._file = file
        self._compress = import_codec(feed_options["compression"]).compress

    def write(self, data: bytes) -> int:
        self._file.write(self._compress(data))
        self._file.flush()
        return len(data)

    def close(self) -> None:
        """Write an empty member if there is no other, because an empty file is not a valid stream."""
        if not self._file.closed and not self._file.tell():
            self.write(b"")

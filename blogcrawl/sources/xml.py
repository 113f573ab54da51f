"""Decodes and parses the XML of feeds and sitemaps. No external entity or DTD is ever loaded."""

import gzip
import re
import zlib
from collections.abc import Iterator
from io import BytesIO

from lxml import etree

from blogcrawl.sources.xml_repair import PROLOG_LENGTH, repair_xml

type Element = etree._Element

MAX_DOCUMENT_BYTES = 64 * 2**20  # The sitemap protocol allows 50 MiB.
_GZIP_SIGNATURE = b"\x1f\x8b"
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)""")
_HTML_START = re.compile(r"(?i)<(!doctype\s+)?html\b")


class DocumentLimitError(Exception):
    """A feed or sitemap exceeds a limit, which the message names."""


class _NullTarget:
    """A parser target that builds no tree."""

    def close(self) -> None:
        pass


def decompress(body: bytes) -> tuple[bytes, bool]:
    """Return `body`, decompressed if it is a gzip file, and False if that file is truncated or corrupt.

    Raise DocumentLimitError if the result exceeds MAX_DOCUMENT_BYTES.
    """
    is_complete = True
    if body.startswith(_GZIP_SIGNATURE):
        file, content = gzip.GzipFile(fileobj=BytesIO(body)), bytearray()
        try:
            while len(content) <= MAX_DOCUMENT_BYTES and (chunk := file.read1(2**20)):
                content += chunk
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            is_complete = str(error).startswith("Not a gzipped file")  # Caches append comments to the file.
        body = bytes(content)
    if len(body) > MAX_DOCUMENT_BYTES:
        raise DocumentLimitError(f"sitemap or feed is larger than {MAX_DOCUMENT_BYTES >> 20} MiB")
    return body, is_complete


def decode_xml(body: bytes, content_type: str | None = None) -> str:
    """Decode `body` (RFC 7303) by its byte order mark, the HTTP charset, its declaration, or as UTF-8."""
    from w3lib import encoding  # Slow to import.

    content_type = None if body.startswith(_GZIP_SIGNATURE) else content_type
    body = decompress(body)[0]
    bom_encoding, bom = encoding.read_bom(body)
    declaration = _DECLARED_ENCODING.search(body, 0, 1024)
    declared_encoding = encoding.resolve_encoding(declaration[1].decode()) if declaration else None
    if declared_encoding and declared_encoding.startswith("utf-16"):
        declared_encoding = None  # A declaration that is readable as ASCII is not in UTF-16.
    name = bom_encoding or encoding.http_content_type_encoding(content_type) or declared_encoding or "utf-8"
    return encoding.to_unicode(body[len(bom or b"") :], name)


def find_document(text: str, root_names: str) -> str | None:
    """Return the XML document in `text`, without its declaration and without output that precedes it.

    `root_names` is a regular expression for the root's local name. The result is None if it is absent.
    """
    root = re.search(rf"<(?:\w+:)?(?:{root_names})[\s>]", text[:PROLOG_LENGTH])
    if not root or _HTML_START.search(text, 0, root.start()):
        return None
    doctype_index = text.find("<!DOCTYPE", 0, root.start())
    return text[doctype_index if doctype_index >= 0 else root.start() :]


def iterate_elements(document: str, tags: list[str]) -> Iterator[Element]:
    """Yield each element that has one of `tags`, at its end tag. A malformed `document` is repaired first.

    Raises DocumentLimitError past libxml2's limits on entity expansion, nesting and text size.
    """
    data = document.encode()
    if not _is_well_formed(data):
        data = repair_xml(document).encode()
    parser = etree.iterparse(BytesIO(data), tag=tags, recover=True, remove_comments=True, remove_pis=True)
    try:
        for _, element in parser:
            yield element
    except etree.XMLSyntaxError:
        pass  # The elements that precede the error have been yielded.
    if any(error.type_name in ("ERR_RESOURCE_LIMIT", "ERR_ENTITY_LOOP") for error in parser.error_log):
        raise DocumentLimitError("XML exceeds the limits on entity expansion, nesting or text size")


def _is_well_formed(data: bytes) -> bool:
    parser = etree.XMLParser(target=_NullTarget())  # type: ignore[call-overload]
    try:
        etree.fromstring(data, parser)
    except etree.XMLSyntaxError:
        return False
    return not parser.error_log.filter_from_errors()

"""A directory with one Markdown file for each post, with the other fields as YAML front matter."""

import json
import re
from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path
from typing import Any

from blogcrawl.corpus.filters import compute_blog_key
from blogcrawl.corpus.records import Record
from blogcrawl.schema import ITEM_FIELDS

FILE_NAME_PATTERN = re.compile(r".*-[0-9a-f]{20}\.md")
MAX_SLUG_BYTE_COUNT = 80

_FRONT_MATTER_NAMES = [field.name for field in ITEM_FIELDS if field.name not in ("text", "markdown", "html")]
# JSON is valid YAML, except for characters that YAML forbids or reads as line breaks. "---" and "<" are
# escaped for tools that search for the closing delimiter, or that render the whole file as Markdown.
_UNSAFE_IN_YAML = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff<]|-(?=--)")
_INLINE_MARKUP = re.compile(r"[\\`*_\[\]<|~${}]|&(?=#?\w+;)")
_BLOCK_MARKUP = re.compile(r"(?m)(^[ \t]*(?=[#>+=-])|^[ \t]*\d+(?=[.)](?:\s|$)))")
_INDENTATION = re.compile(r"(?m)^[ \t]")


def write_markdown(records: Iterable[Record], path: Path) -> None:
    """Create the directory `path`, with one subdirectory for each blog and one file for each post."""
    path.mkdir()
    for record in records:
        blog_directory = path / _build_slug(compute_blog_key(record["blog"] or ""), "unknown-blog")
        blog_directory.mkdir(exist_ok=True)
        front_matter = "".join(
            f"{name}: {_encode_yaml(record[name])}\n" for name in _FRONT_MATTER_NAMES if name in record
        )
        body = record.get("markdown") or _escape_text(record["text"])
        content = f"---\n{front_matter}---\n\n{body}\n"
        (blog_directory / _build_file_name(record)).write_bytes(content.encode())


def _build_file_name(record: Record) -> str:
    """Return DATE-TITLE-ID.md. An `id` that blogcrawl did not compute is hashed to the same form."""
    suffix = f"-{record['id']}.md"
    if not re.fullmatch(r"[0-9a-f]{20}", record["id"]):
        suffix = f"-{blake2b(record['id'].encode(), digest_size=10).hexdigest()}.md"
    return _build_slug(f"{(record['published'] or '')[:10]} {record['title']}", "post") + suffix


def _build_slug(text: str, default: str) -> str:
    slug = "-".join(re.findall(r"\w+", text.lower()))
    return slug.encode()[:MAX_SLUG_BYTE_COUNT].decode(errors="ignore").rstrip("-") or default


def _encode_yaml(value: Any) -> str:
    return _UNSAFE_IN_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def _escape_text(text: str) -> str:
    """Return CommonMark that renders as the plain `text`."""
    escaped = _BLOCK_MARKUP.sub(r"\1\\", _INLINE_MARKUP.sub(r"\\\g<0>", text))
    # An indented line would be a code block, in which the backslashes would be visible.
    return _INDENTATION.sub(lambda match: f"&#{ord(match[0])};", escaped)

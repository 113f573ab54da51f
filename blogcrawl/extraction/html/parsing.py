"""Decodes and parses HTML as a browser does."""

import re

from turbohtml import Document, parse

from blogcrawl.extraction.embedded.body import insert_embedded_body
from blogcrawl.extraction.html.deferred_content import reveal_deferred_content

_CHARSET_PARAMETER = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE | re.ASCII)


def parse_html(html: str | bytes, content_type: str | None = None) -> Document:
    """Return the tree of `html`. `content_type` is the HTTP header, which may name the encoding of bytes."""
    charset = _CHARSET_PARAMETER.search(content_type or "")
    try:
        document = parse(
            html.removeprefix("\ufeff") if isinstance(html, str) else html,
            encoding=charset[1] if charset else None,
            detect_encoding=True,
            positions=False,
            allow_declarative_shadow_roots=False,  # Selectors would not reach into an attached root.
        )
    except LookupError:  # The HTML standard ignores an unknown label.
        return parse_html(html)
    reveal_deferred_content(document)
    insert_embedded_body(document)
    return document

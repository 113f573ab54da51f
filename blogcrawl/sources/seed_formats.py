"""Finds the URLs and selectors in a seed list, which is plain text, a table or OPML."""

import re
from collections.abc import Iterator
from html import unescape

from blogcrawl.sources.seed_tables import SeedLine, has_table_structure, parse_table, split_rows
from blogcrawl.sources.seed_urls import parse_seed
from blogcrawl.sources.xml import find_document

_SELECTOR_OR_COMMENT = re.compile(r"""(?<!\S)(?:(title|body|junk)=("[^"]*"|'[^']*'|\S+)|#.*)""")
_LIST_MARKER = re.compile(r"^(\d+[.)]|[-*•])\s+")
_XML_COMMENT = re.compile(r"(?:^|(?<=>))\s*+<!--.*?(-->|\Z)", re.DOTALL)  # Not "<!--" within a title.
_OUTLINE_URL = re.compile(r"""(?i)[\s"'](htmlUrl|xmlUrl|url)\s*=\s*("[^"]*"|'[^']*'|[^\s<>]*[^\s<>/])""")


def parse_seed_lines(text: str, file_suffix: str) -> Iterator[SeedLine]:
    """Yield one unvalidated line for each blog in `text`. Raises csv.Error for an unreadable table."""
    text = re.sub(r"\r\n?", "\n", text)
    if find_document(text, "(?i:opml)"):
        return _parse_opml(text)
    rows = split_rows(text)
    if file_suffix in (".csv", ".tsv") or has_table_structure(rows):
        return parse_table(rows)
    return _parse_text(text)


def _parse_opml(text: str) -> Iterator[SeedLine]:
    """Read the URL attributes alone, because feed readers export unescaped titles that break XML parsers."""
    text = _XML_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    head, *outlines = re.split(r"(?i)<outline\b", text)
    line_number = 1 + head.count("\n")
    for outline in outlines:
        urls = {
            name.lower(): _unquote_attribute(value) for name, value in _OUTLINE_URL.findall(outline)[::-1]
        }
        home_url, feed_url = urls.get("htmlurl") or urls.get("url", ""), urls.get("xmlurl", "")
        feed_has_credentials = re.search("//[^/]*@", feed_url)
        if url := home_url if parse_seed(home_url) and not feed_has_credentials else feed_url or home_url:
            yield SeedLine(line_number, url, url, feed_url=feed_url)
        line_number += outline.count("\n")


def _unquote_attribute(value: str) -> str:
    # Only a reference with its semicolon is decoded, so that "&copy=1" in a query is kept.
    return re.sub(r"&#?\w+;", lambda reference: unescape(reference[0]), _strip_quotes(value)).strip()


def _strip_quotes(value: str) -> str:
    return re.sub(r"""(?s)^(["'])(.*)\1$""", r"\2", value)


def _parse_text(text: str) -> Iterator[SeedLine]:
    for line_number, line in enumerate(text.split("\n"), 1):
        selectors = {name: _strip_quotes(css) for name, css in _SELECTOR_OR_COMMENT.findall(line) if name}
        if content := _LIST_MARKER.sub("", _SELECTOR_OR_COMMENT.sub("", line).strip()):
            words = [word.rstrip(",;") for word in re.split(r"\s+|[,;](?=https?://)", content)]
            if not all(map(parse_seed, words)):  # Beside other text, only a URL with a scheme counts.
                words = [word for word in words if re.match(r"(?i)<?https?://[^/]*\.", word)]
            yield from (SeedLine(line_number, line, word, selectors) for word in words or [content])

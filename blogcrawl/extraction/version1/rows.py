"""Version 1's division of a page into rows. Stored hashes and IDs depend on it, so it must not change."""

from dataclasses import dataclass, field
from typing import Any

from lxml import etree
from lxml.etree import _Element

from blogcrawl.extraction.selectors import Selectors
from blogcrawl.extraction.version1 import markup

_LINE_BREAK = "\0"


@dataclass
class Row:
    """A run of inline content. `element` is the block that contains it."""

    element: _Element
    text: str = ""
    segments: list[str] = field(default_factory=list)
    inline_spans: list[tuple[_Element, int, int]] = field(default_factory=list)
    has_media: bool = False


def parse_html(html: str | bytes, content_type: str | None = None, url: str | None = None) -> _Element:
    """Return the root of the tree that version 1 built. It is empty if version 1 rejected the page."""
    if isinstance(html, bytes):
        from w3lib.encoding import html_to_unicode  # Slow to import.

        # w3lib's detector panics on input that ends with "<meta".
        html = html_to_unicode(content_type, html + b" " * (html[-5:].lower() == b"<meta"), url=url)[1]
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True, collect_ids=False)
    root = etree.fromstring(html.encode(errors="replace"), parser)
    if root is None or parser.error_log.filter_from_fatals():
        return etree.Element("html")
    root.extend(list(root.itersiblings()))
    return root


def read_row_texts(
    html: str | bytes,
    content_type: str | None = None,
    url: str | None = None,
    selectors: Selectors | None = None,
) -> list[str]:
    """Return every text that version 1 hashed for a page: "", each row's text, and last that of <title>."""
    root = parse_html(html, content_type, url)
    return ["", *(row.text for row in build_rows(root, selectors)), root.findtext("head/title") or ""]


def build_rows(root: _Element, selectors: Selectors | None = None) -> list[Row]:
    """Return the rows that have text or media, in document order."""
    selectors = selectors or Selectors()
    excluded = _select_elements(root, selectors.junk) - {root}
    forced_blocks = _select_elements(root, selectors.title) | _select_elements(root, selectors.body)
    title_wrappers, prose_wrappers = (
        wrappers | markup.collect_ancestors(forced_blocks) for wrappers in markup.find_wrappers(root)
    )
    if (head := root.find("head")) is not None and head.getnext() is not None and head not in prose_wrappers:
        excluded.add(head)
    rows: list[Row] = []
    row = Row(root)
    blocks = [(root, False, False)]  # Each open block, whether it is preformatted, and whether in content.
    inlines: list[tuple[_Element, Row, int]] = []
    tag: Any

    def end_row() -> Row:
        row.element = blocks[-1][0]
        row.text = _normalize_whitespace("".join(row.segments), blocks[-1][1])
        if row.text or row.has_media:
            rows.append(row)
        return Row(root)

    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        block, is_preformatted, in_content = blocks[-1]
        tag, text = element.tag, element.text
        if event == "end":
            if element is block:
                row = end_row()
                if element is root:
                    break
                is_preformatted = blocks[-2][1]
                blocks.pop()
            elif inlines and inlines[-1][0] is element:
                _, first_row, start = inlines.pop()
                if first_row is row:
                    row.inline_spans.append((element, start, len(row.segments)))
                if is_preformatted and tag in markup.BLOCK_TAGS:
                    _start_line(row.segments)
            text = element.tail
        elif tag in markup.UNRENDERED_TAGS or element in excluded:
            walker.skip_subtree()
            row.has_media |= tag in markup.MEDIA_TAGS
            if tag != "script" or not element.get("type", "").startswith("math/tex"):
                continue
        elif tag == "br":
            text = _LINE_BREAK
        elif element is root:
            pass
        elif (tag in markup.BLOCK_TAGS and not is_preformatted) or element in forced_blocks:
            if row.segments or row.has_media:
                row = end_row()
            hint, is_preformatted, is_content = markup.inspect_block(element)
            is_periphery = (hint == markup.PERIPHERY or tag in ("aside", "footer")) and not in_content
            if (
                hint == markup.GENERATED
                or (hint == markup.COMMENTS and element not in title_wrappers)
                or ((is_periphery or tag == "nav") and element not in prose_wrappers)
            ):
                walker.skip_subtree()
                continue
            blocks.append((element, is_preformatted, in_content or is_content))
        elif markup.is_omitted_inline(element) or (is_preformatted and tag == "button"):
            walker.skip_subtree()
            continue
        else:
            if is_preformatted and (tag in markup.BLOCK_TAGS or element.get("class") == "line"):
                _start_line(row.segments)
            inlines.append((element, row, len(row.segments)))
            row.has_media |= tag in markup.MEDIA_TAGS
        if text and (row.segments or is_preformatted or not text.isspace()):
            row.segments.append(text)
    return rows


def _select_elements(root: _Element, css: str | None) -> set[_Element]:
    from cssselect import HTMLTranslator, SelectorError  # Slow to import.

    try:
        return set(root.xpath(HTMLTranslator().css_to_xpath(css))) if css else set()
    except SelectorError, etree.XPathError:  # Version 1 did not accept this selector, so it never used it.
        return set()


def _start_line(segments: list[str]) -> None:
    if segments and not segments[-1].endswith(("\n", _LINE_BREAK)):
        segments.append(_LINE_BREAK)


def _normalize_whitespace(raw_text: str, is_preformatted: bool) -> str:
    if is_preformatted:
        lines = raw_text.replace(_LINE_BREAK, "\n").replace("\xa0", " ").split("\n")
        return "\n".join(line.rstrip() for line in lines).strip("\n")
    lines = []
    for line in raw_text.strip(" \t\n\r\f\xa0\u3000\u200b\u200d\ufeff").split(_LINE_BREAK):
        words = line.split()
        indent = line.count("\xa0", 0, line.find(words[0])) if words else 0
        lines.append(" " * (indent if indent > 1 else 0) + " ".join(words))
    return "\n\n".join(filter(None, map(str.strip, "\n".join(lines).split("\n\n"))))

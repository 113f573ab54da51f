"""An HTML page that is parsed once, and the views of it that extraction uses."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from functools import cached_property
from typing import Any
from urllib.parse import urljoin, urlsplit

from turbohtml import Document, Element, Node, Text

from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.fields.structured_data import StructuredData, read_structured_data
from blogcrawl.extraction.html.lines import split_lines
from blogcrawl.extraction.html.parsing import parse_html
from blogcrawl.extraction.html.table import IntArray, NodeTable
from blogcrawl.extraction.html.table_builder import build_table
from blogcrawl.extraction.html.table_options import TableOptions
from blogcrawl.extraction.rejection import Rejection

MAX_PAGE_BYTES = 32 * 1024 * 1024
_CLOSING_TAG = r"(?i)<\x00?/\x00?(?:b\x00?o\x00?d\x00?y|h\x00?t\x00?m\x00?l)"  # NUL occurs in UTF-16.


@dataclass(eq=False)
class Page:
    """A page's source and lazily computed views of it. Callers must modify neither.

    Bytes are decoded as a browser decodes them, using `headers["content-type"]`. A copy or a pickle holds
    only the source, which takes a tenth of the memory, and rebuilds an identical table on demand.
    """

    html: str | bytes = field(repr=False)
    url: str | None = None
    entry: SourceEntry | None = field(default=None, repr=False)
    _: KW_ONLY
    headers: Mapping[str, str] | None = None  # Keyed by lower-case name.
    site_opt_outs: Sequence[str] = ()
    is_fragment: bool = False  # `html` is only a post's body, from a feed or an API.
    table_options: TableOptions = field(default_factory=TableOptions)
    split_rows: tuple[tuple[int, ...], ...] = ()  # The argument of each call of `split_lines`.

    def __post_init__(self) -> None:
        self.url = join_url("", self.url or "") or None

    def __getstate__(self) -> dict[str, Any]:
        return {page_field.name: getattr(self, page_field.name) for page_field in fields(self)}

    @property
    def rejection(self) -> Rejection | None:
        """TOO_LARGE if the source exceeds MAX_PAGE_BYTES, in which case the document is empty."""
        return Rejection.TOO_LARGE if len(self.html) > MAX_PAGE_BYTES else None

    @property
    def has_closing_tag(self) -> bool:
        """Whether the source has </body> or </html>. Both are optional, so compare with the blog's pages."""
        if isinstance(self.html, str):
            return re.search(_CLOSING_TAG, self.html) is not None
        return re.search(_CLOSING_TAG.encode(), self.html) is not None

    @cached_property
    def document(self) -> Document:
        """The tree that a browser builds."""
        return parse_html("" if self.rejection else self.html, (self.headers or {}).get("content-type"))

    @cached_property
    def table(self) -> NodeTable:
        """The node table, according to `table_options` and `split_rows`."""
        table = build_table(self.document, self.table_options)
        for rows in self.split_rows:
            table, _ = split_lines(table, rows)
        return table

    @cached_property
    def structured_data(self) -> StructuredData:
        """The page's <title>, <meta> elements and JSON-LD."""
        return read_structured_data(self.document)

    @cached_property
    def base_url(self) -> str:
        """The URL that relative references resolve against, or "" if it is unknown."""
        hrefs = (element.attr("href") for element in self.document.iter_elements("base"))
        return join_url(self.url or "", next(filter(None, hrefs), ""))

    @cached_property
    def node_ids(self) -> dict[Node, int]:
        """The index of each element and text node in document order. It does not depend on the table."""
        nodes = (node for node in self.document.descendants if isinstance(node, Element | Text))
        return {node: index for index, node in enumerate(nodes)}

    def with_table_options(self, **changes: Any) -> Page:
        """Return a page that shares this one's document, with `changes` applied to its `table_options`."""
        return self._derive_page(table_options=replace(self.table_options, **changes), split_rows=())

    def split_lines(self, rows: Iterable[int]) -> tuple[Page, IntArray]:
        """Return a page whose table has a row for each line of `rows`, and each row's index in this table."""
        rows = tuple(map(int, rows))
        table, source_rows = split_lines(self.table, rows)
        if table is self.table:
            return self, source_rows
        page = self._derive_page(split_rows=(*self.split_rows, rows))
        page.table = table
        return page, source_rows

    def _derive_page(self, **changes: Any) -> Page:
        page = replace(self, **changes)
        page.document = self.document
        for name in vars(self).keys() & {"structured_data", "base_url", "node_ids"}:
            setattr(page, name, getattr(self, name))
        return page


def join_url(base_url: str, reference: str) -> str:
    """Return `reference` resolved against `base_url`, or `base_url` if `reference` is malformed."""
    try:
        return urlsplit(urljoin(base_url, reference.strip())).geturl()
    except ValueError:
        return base_url

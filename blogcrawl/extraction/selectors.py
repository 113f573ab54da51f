"""A user's CSS selectors for a blog, which override the model."""

from dataclasses import dataclass, replace

import numpy as np
from turbohtml import Element

from blogcrawl.extraction.html.css import compile_selector, select_elements
from blogcrawl.extraction.html.table import IntArray, NodeTable
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.regions.region import PostRegion
from blogcrawl.extraction.text import join_rows


@dataclass(frozen=True)
class Selectors:
    """Each selector may match block or inline elements. An invalid one raises ValueError."""

    title: str | None = None
    body: str | None = None
    junk: str | None = None

    def __post_init__(self) -> None:
        for css in filter(None, (self.title, self.body, self.junk)):
            compile_selector(css)


def prepare_page(page: Page, selectors: Selectors) -> Page:
    """Return `page` with a table that omits the junk, and has rows for the title and the body."""
    blocks = ", ".join(filter(None, (selectors.title, selectors.body)))
    return page.with_table_options(excluded=selectors.junk, blocks=blocks)


def apply_selectors(region: PostRegion, selectors: Selectors) -> PostRegion:
    """Return `region` with what the selectors match, and with a list of those that match nothing.

    The region's page must derive from the result of `prepare_page`.
    """
    table, document = region.page.table, region.page.document
    matches = {
        name: select_elements(document, css)
        for name, css in (("title", selectors.title), ("body", selectors.body), ("junk", selectors.junk))
        if css
    }
    unmatched = tuple(f"{name}: {getattr(selectors, name)}" for name in matches if not matches[name])
    region = replace(region, unmatched_selectors=unmatched)
    if bodies := matches.get("body"):
        rows = _find_content_rows(table, bodies)
        region = replace(region, body_rows=rows[rows != region.title_row], confidence=1.0, fits_template=True)
    if len(rows := _find_content_rows(table, matches.get("title", [])[:1])):
        title = " ".join(join_rows(table, rows).split())
        body_rows = np.setdiff1d(region.body_rows, rows)
        region = replace(region, title=title, title_row=int(rows[0]), body_rows=body_rows)
    return region


def _find_content_rows(table: NodeTable, elements: list[Element]) -> IntArray:
    selected = set(elements)
    roots = (row for row, element in enumerate(table.elements) if element in selected)
    return np.flatnonzero(table.mask_subtrees(*roots) & table.has_content)

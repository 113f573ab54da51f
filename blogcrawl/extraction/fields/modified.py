"""Finds when a post was last edited."""

from collections.abc import Iterator

from blogcrawl.extraction.fields.byline import MAX_LINE_LENGTH, BylineFinder
from blogcrawl.extraction.fields.dates import YEAR_HINT, parse_date
from blogcrawl.extraction.fields.scope import PostScope
from blogcrawl.extraction.fields.visible_dates import EDIT_LABEL, DateReader
from blogcrawl.extraction.html.table import IntArray
from blogcrawl.extraction.page import Page

_MODIFIED_META_NAMES = ("article:modified_time", "og:updated_time", "datemodified", "dcterms.modified")
_MODIFIED_SELECTOR = ':is(.updated, .dt-updated, [itemprop~="dateModified"])'


def find_modification_date(page: Page, title_row: int | None, body_rows: IntArray) -> str | None:
    """Return the date of the last edit in ISO 8601, according to the page, else its entry."""
    dates = () if page.is_fragment else _iter_candidates(page, title_row, body_rows)
    return next(filter(None, dates), page.entry.modified if page.entry else None)


def _iter_candidates(page: Page, title_row: int | None, body_rows: IntArray) -> Iterator[str | None]:
    data = page.structured_data
    yield from (parse_date(post.get("dateModified")) for post in data.posts)
    yield from (parse_date(data.meta.get(name)) for name in _MODIFIED_META_NAMES)
    yield from (parse_date(web_page.get("dateModified")) for web_page in data.web_pages)
    elements = [
        each for tag in ("time", "abbr") for each in page.document.select(tag + _MODIFIED_SELECTOR)[:20]
    ]
    if elements:
        scope = PostScope(page, title_row, body_rows)
        for element in elements:
            if not scope.is_unrelated(element):
                yield parse_date(element.attr("datetime") or element.attr("title"))
    finder = BylineFinder(page.table, title_row, body_rows)
    texts = page.table.texts
    rows = (
        row
        for row in finder.byline_rows
        if YEAR_HINT.search(texts[row])
        and EDIT_LABEL.search(f"{texts[row - 1][:MAX_LINE_LENGTH]} {texts[row]}".lower())
    )
    for line in finder.iter_lines(rows):
        yield from DateReader(data.language).iter_edit_dates(line)

"""Finds when a post was published."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from blogcrawl.extraction.fields.byline import MAX_INLINE_PARTS, MAX_LINE_LENGTH, BylineFinder, Line
from blogcrawl.extraction.fields.dates import YEAR_HINT, parse_date
from blogcrawl.extraction.fields.structured_data import StructuredData, get_post_itemprop
from blogcrawl.extraction.fields.visible_dates import (
    MAX_CONTEXT_LENGTH,
    DateReader,
    get_timestamp,
    has_publication_label,
)
from blogcrawl.extraction.html.table import IntArray, NodeTable
from blogcrawl.extraction.page import Page

_MAX_TIME_ZONE_DAYS = 1  # The days between a timestamp in UTC and the local date.
_MAX_DAYS_BEFORE_URL = 366  # A line with an earlier date than that describes an event in the post.

_PUBLISHED_META_NAME = re.compile(
    r"pub[a-z_-]{0,12}(?:date|time)$|date.?(?:published|issued)|(?:^|:)published(?:_at)?$|\.issued$|^citation_date$"
)
# These often hold the date of the last edit, so a byline takes precedence.
_GENERIC_META_NAMES = (
    "datecreated article:created dcterms.created dc.date.created dc.date dcterms.date date sailthru.date"
).split()
_FIRST_PUBLICATION = re.compile(r"(?:riginally|irst) (?:published|posted)")
_NUMERAL = re.compile(r"[\d年]")
_NUMBER = re.compile(r"[1-9]\d*")
_URL_DATE = re.compile(r"(?<![^/_-])((?:19|20)\d\d)([/-])(\d\d)(?:\2(\d\d?))?(?![^/_.-])")
_UNORDERED_DATE = re.compile(r"(?<!\d)(\d\d?)[/-](\d\d?)[/-]\d{4}")
_QUOTE = r'(?:\\?"|&quot;)'
_EMBEDDED_JSON_DATE = re.compile(
    rf"ubli(?:shed(?:_at|At|Date|_date)?|shDate|cation_?[dD]ate){_QUOTE}\s?:\s?{_QUOTE}(\d{{4}}-[\d:.T+Z-]{{5,30}})"
)


class PublicationDate(NamedTuple):
    """When a post was published."""

    value: str | None  # ISO 8601: a date, or a date and time if the source gives both.
    is_on_page: bool  # False if only the URL or the entry gives the date, as it may for an error page.


def find_publication_date(page: Page, title_row: int | None, body_rows: IntArray) -> PublicationDate:
    """Return the date according to the page's metadata, else its byline, else its URL, else its entry."""
    entry_date = page.entry.published if page.entry else None
    if page.is_fragment and entry_date:
        return PublicationDate(entry_date, is_on_page=False)
    data = page.structured_data
    url_match = _URL_DATE.search(page.url or data.canonical)
    url_date = parse_date("-".join(url_match.group(1, 3, 4))) if url_match and url_match[4] else None
    month = int(url_match[3]) if url_match else int(entry_date[5:7]) if entry_date else None
    finder = BylineFinder(page.table, title_row, body_rows)
    if value := _parse_first(_iter_declared_dates(data), data.language, month):
        value = _reconcile_with_page(value, page, finder)
    else:
        generic_date = _parse_first(_iter_generic_dates(data), data.language, month)
        month = month or (int(generic_date[5:7]) if generic_date else None)
        reader = DateReader(data.language, month, allows_ambiguous=not generic_date)
        if not (value := _find_byline_date(finder, reader)):
            value = next(filter(None, _iter_fallback_dates(page, finder, reader, generic_date)), None)
            return PublicationDate(url_date or value or entry_date, is_on_page=bool(value))
        if url_date and _count_days(value, url_date) > _MAX_DAYS_BEFORE_URL:
            value = url_date
    if url_date and value.endswith("+00:00") and abs(_count_days(url_date, value)) == 1:
        value = url_date  # The timestamp is in UTC, and the URL is in the blog's own time zone.
    return PublicationDate(value, is_on_page=True)


def _iter_declared_dates(data: StructuredData) -> Iterator[object]:
    yield from (value for post in data.posts for value in data.resolve_values(post.get("datePublished")))
    values = [value for name, value in data.meta.items() if _is_published_meta_name(name)]
    # If the values disagree by years, the later ones are the dates of rebuilds.
    yield from sorted(values, key=lambda value: (parse_date(value) or "9999")[:4]) if values[1:] else values
    yield from (web_page.get("datePublished") for web_page in data.web_pages)


def _iter_generic_dates(data: StructuredData) -> Iterator[object]:
    yield from (post.get("dateCreated") for post in data.posts)
    yield from map(data.meta.get, _GENERIC_META_NAMES)


def _find_byline_date(finder: BylineFinder, reader: DateReader) -> str | None:
    """Return the first date in the bylines, or the date of first publication if a line states one."""
    table, texts = finder.table, finder.table.texts
    rows = finder.byline_rows
    notes = [row for row in rows + finder.body_rows[-5:] if _is_first_publication_note(texts[row])]
    lines = finder.iter_lines(row for row in notes + rows if _may_have_date(table, row))
    return next(filter(None, _iter_line_dates(reader, lines)), None)


def _is_first_publication_note(text: str) -> bool:
    return len(text) <= MAX_LINE_LENGTH and _FIRST_PUBLICATION.search(text) is not None


def _may_have_date(table: NodeTable, row: int) -> bool:
    """Return whether the row has a numeral, or an element whose attribute may hold a timestamp."""
    if _NUMERAL.search(table.texts[row]):
        return True
    elements = (table.elements[row], *(span[0] for span in table.inline_spans[row][:MAX_INLINE_PARTS]))
    return any(map(get_timestamp, elements))


def _iter_fallback_dates(
    page: Page, finder: BylineFinder, reader: DateReader, generic_date: str | None
) -> Iterator[str | None]:
    """Yield candidates for a page without a declared date or a byline, the most reliable first."""
    times = page.document.select('time[itemprop="datePublished"]')
    yield _get_sole_date(reader.parse(time.attr("datetime")) for time in times if get_post_itemprop(time))
    yield from map(reader.parse_dateline, finder.iter_opening_lines())
    yield generic_date
    source = page.html if isinstance(page.html, str) else page.html.decode("latin-1")
    yield _find_corroborated_date(finder, source)
    lines = list(_iter_lines_with_year(finder, finder.table.text_rows.tolist() if finder.has_post else []))
    yield _get_sole_date(_iter_line_dates(reader, filter(has_publication_label, lines)))
    # Lines above the title are omitted, because a site's banner may show the current date.
    yield _get_sole_date(_iter_line_dates(reader, (line for line in lines if line.row >= finder.first_row)))
    # If a typed JSON-LD object has the property, it describes something else, such as a comment.
    if not any("datePublished" in each and "@type" in each for each in page.structured_data.objects):
        yield _get_sole_date(map(parse_date, _EMBEDDED_JSON_DATE.findall(source)))


def _find_corroborated_date(finder: BylineFinder, source: str) -> str | None:
    """Return the reading of a date such as 3/4/2020 below the title that `source` also has in ISO 8601."""
    for line in _iter_lines_with_year(finder, finder.iter_rows_below_title()):
        if match := _UNORDERED_DATE.search(line.text):
            readers = (DateReader("", int(month)) for month in match.groups())
            dates = {value for reader in readers for value in reader.iter_publication_dates(line)}
            return _get_sole_date(value for value in dates if value and value in source)
    return None


def _reconcile_with_page(declared_date: str, page: Page, finder: BylineFinder) -> str:
    """Return `declared_date`, unless the page shows an unambiguous publication date that is earlier.

    Site builders declare the date of the last rebuild or import, while the byline keeps the original.
    """
    marked_date = _get_sole_date(
        parse_date(time.attr("datetime")) for time in page.document.select("time[pubdate]")
    )
    if marked_date and _count_days(marked_date, declared_date) > _MAX_TIME_ZONE_DAYS:
        return marked_date
    language = page.structured_data.language
    year_and_day, texts = {declared_date[:4], declared_date[8:10].lstrip("0")}, finder.table.texts
    # Most bylines agree, and comparing their numbers is faster than parsing them.
    rows = takewhile(
        lambda row: not year_and_day <= set(_NUMBER.findall(texts[row][:MAX_LINE_LENGTH])),
        finder.iter_rows_below_title(),
    )
    reader = DateReader(language, int(declared_date[5:7]), allows_ambiguous=False)
    for line in _iter_lines_with_year(finder, rows):
        if visible_date := next(filter(None, reader.iter_publication_dates(line)), None):
            is_earlier = _count_days(visible_date, declared_date) > _MAX_TIME_ZONE_DAYS
            return visible_date if is_earlier and len(line.text) <= MAX_CONTEXT_LENGTH else declared_date
    return declared_date


def _count_days(start: str, end: str) -> int:
    return (date.fromisoformat(end[:10]) - date.fromisoformat(start[:10])).days


def _parse_first(values: Iterable[object], language: str, month: int | None) -> str | None:
    return next(filter(None, (parse_date(value, language, month) for value in values)), None)


def _get_sole_date(dates: Iterable[str | None]) -> str | None:
    """Return the first of `dates` if all are on the same day. Otherwise return None."""
    valid_dates = filter(None, dates)
    first = next(valid_dates, None)
    return first if first and all(other[:10] == first[:10] for other in valid_dates) else None


def _iter_line_dates(reader: DateReader, lines: Iterable[Line]) -> Iterator[str | None]:
    return (value for line in lines for value in reader.iter_publication_dates(line))


def _iter_lines_with_year(finder: BylineFinder, rows: Iterable[int]) -> Iterator[Line]:
    texts = finder.table.texts
    return finder.iter_lines(
        row for row in rows if 6 < len(texts[row]) <= MAX_LINE_LENGTH and YEAR_HINT.search(texts[row])
    )


@lru_cache(maxsize=4096)
def _is_published_meta_name(name: str) -> bool:
    return _PUBLISHED_META_NAME.search(name) is not None

"""Finds the URL column and the selector columns of a seed list that is a table."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import StringIO
from typing import NamedTuple

from blogcrawl.sources.seed_urls import parse_seed

_URL_HEADING = re.compile(r"url|ad+ress?e?|link|blog|(web)?site|domain|home(page)?|feed|rss|seed")
_OTHER_LINK_HEADING = re.compile(r"feed|rss|atom|xml|twitter|github|linkedin|mastodon|image|logo|note|source")
_SELECTOR_HEADING = re.compile(r"(?:css )?(title|body|junk)(?: css)?(?: selectors?)?")


@dataclass(frozen=True, slots=True)
class SeedLine:
    """One blog as a seed list of any format gives it, before validation."""

    line_number: int
    text: str  # For error messages.
    url: str
    selectors: dict[str, str] = field(default_factory=dict)
    feed_url: str = ""


class Row(NamedTuple):
    line_number: int
    cells: list[str]


def split_rows(text: str) -> list[Row]:
    """Return the rows that are neither empty nor comments, split at the delimiter that isolates most URLs."""
    return max((_split_rows_at(text, delimiter) for delimiter in ",;\t|"), key=_count_delimited_urls)


def has_table_structure(rows: list[Row]) -> bool:
    """Return whether `rows` are a table, as opposed to lines of which a few contain a comma."""
    url_count = _count_delimited_urls(rows)
    return url_count > len(rows) / 2 > 0.5 or (url_count > 0 and len(_find_header(rows).cells) > 1)


def parse_table(rows: list[Row]) -> Iterator[SeedLine]:
    """Yield a line for each row below the header."""
    header = _find_header(rows)
    url_index = _find_url_column(rows, dict(enumerate(header.cells)))
    for line_number, cells in rows:
        if line_number <= header.line_number:
            continue
        cells_by_heading = dict(zip(header.cells, cells, strict=False))
        url = cells[url_index] if url_index < len(cells) else ""
        if not parse_seed(url):
            feed_cells = [
                cell for heading, cell in cells_by_heading.items() if re.search("feed|rss", heading)
            ]
            url = next(filter(parse_seed, feed_cells if header.cells else cells), url)
        yield SeedLine(line_number, " ".join(filter(None, cells)), url, _get_selectors(cells_by_heading))


def _split_rows_at(text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows, line_number = [], 1
    for raw_cells in reader:
        cells = [cell.strip() for cell in raw_cells]
        if any(cells) and not _is_comment(cells):
            rows.append(Row(line_number, cells))
        line_number = reader.line_num + 1
    return rows


def _is_comment(cells: list[str]) -> bool:
    """Return False for a first cell such as "#", "#7" or "#main": a heading, a number or a selector."""
    if not cells[0].startswith("#"):
        return False
    return len(cells) == 1 or bool(re.match(r"#[\s#]", cells[0]) or parse_seed(cells[0][1:]))


def _count_delimited_urls(rows: list[Row]) -> int:
    return sum(len(row.cells) > 1 and any(map(parse_seed, row.cells)) for row in rows)


def _find_header(rows: list[Row]) -> Row:
    """Return the row that names the columns, in lower case. Other rows above the first URL are titles."""
    candidates: list[Row] = []
    for line_number, cells in rows:
        if any(map(parse_seed, cells)):
            break
        headings = [" ".join(re.findall(r"[^\W_]+", cell.lower())) for cell in cells]
        if any(map(_URL_HEADING.search, headings)):
            candidates.append(Row(line_number, headings))
    return max(
        candidates,
        key=lambda row: (sum(map(bool, row.cells)), any(map(_URL_HEADING.fullmatch, row.cells))),
        default=Row(0, []),
    )


def _find_url_column(rows: list[Row], headings: dict[int, str]) -> int:
    """Return the index of the column with the most suitable heading, among those that hold many URLs."""
    url_counts = Counter(index for row in rows for index, cell in enumerate(row.cells) if parse_seed(cell))

    def rank_column(index: int) -> tuple[bool, bool, bool, int, int]:
        heading = headings.get(index, "")
        return (
            not _OTHER_LINK_HEADING.search(heading),
            2 * url_counts[index] >= max(url_counts.values()),
            bool(_URL_HEADING.search(heading)) and "name" not in heading,
            url_counts[index],
            -index,
        )

    return max(url_counts, key=rank_column, default=0)


def _get_selectors(cells_by_heading: dict[str, str]) -> dict[str, str]:
    selectors = {}
    for heading, cell in cells_by_heading.items():
        # A "title" column usually holds the blogs' names. It holds selectors only beside "body" or "junk".
        if heading == "title" and not (
            cells_by_heading.keys() & {"body", "junk"} and re.match(r"[a-z.#\[]", cell)
        ):
            continue
        if cell and (match := _SELECTOR_HEADING.fullmatch(heading)):
            selectors[match[1]] = cell
    return selectors

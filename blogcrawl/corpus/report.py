"""The self-contained HTML page of `blogcrawl status --html`."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from sqlite3 import Connection

from jinja2 import Environment, PackageLoader, StrictUndefined

from blogcrawl.corpus.destination import write_atomically
from blogcrawl.corpus.status import compute_severity, compute_totals, format_discovery
from blogcrawl.extraction.page_type.diagnosis import LOW_CONFIDENCE
from blogcrawl.storage import reports
from blogcrawl.storage.status import BlogStatus
from blogcrawl.urls import compute_url_key

POSTS_PER_BLOG = 3
MAX_LANGUAGE_COUNT = 10
MAX_YEAR_COUNT = 30  # One wrong date must not compress the rest of the chart.


def write_report(database: Connection, blogs: Sequence[BlogStatus], name: str, path: Path) -> None:
    """Write the report on the state `database`, under the heading `name`."""
    environment = Environment(
        loader=PackageLoader("blogcrawl.corpus"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "shell_quote": shlex.quote,
        "severity": compute_severity,
        "discovery": format_discovery,
        "url_key": compute_url_key,
    }
    stream = environment.get_template("report.html").stream(
        name=name,
        totals=compute_totals(blogs),
        low_confidence=LOW_CONFIDENCE,
        blogs=sorted(blogs, key=compute_severity, reverse=True),
        months=_fill_months(reports.count_posts_by_month(database)),
        languages=_group_languages(reports.count_posts_by_language(database)),
        posts_by_blog=reports.load_least_confident_posts(database, POSTS_PER_BLOG),
    )
    with write_atomically(path) as temporary_path:
        stream.dump(str(temporary_path), encoding="utf-8", errors="replace")


def _fill_months(counts: dict[str, int]) -> dict[str, int]:
    """Return every month of the span of MAX_YEAR_COUNT years that has the most posts, less empty years."""
    years = sorted({int(month[:4]) for month in counts})
    spans = [[year for year in years if first <= year < first + MAX_YEAR_COUNT] for first in years]

    def count_months(span: list[int]) -> dict[str, int]:
        months = (f"{year:04}-{month:02}" for year in range(span[0], span[-1] + 1) for month in range(1, 13))
        return {month: counts.get(month, 0) for month in months}

    return max(map(count_months, spans), key=lambda months: sum(months.values()), default={})


def _group_languages(counts: dict[str | None, int]) -> list[tuple[str, int]]:
    rows = [(language or "unknown", count) for language, count in counts.items()]
    other_count = sum(count for _, count in rows[MAX_LANGUAGE_COUNT:])
    return rows[:MAX_LANGUAGE_COUNT] + ([("other", other_count)] if other_count else [])

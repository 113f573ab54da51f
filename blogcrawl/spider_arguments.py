"""The `-a` arguments of the `blogs` spider."""

import os
import re
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from difflib import get_close_matches
from enum import StrEnum
from pathlib import Path
from typing import Any

from blogcrawl.schema import OPTIONAL_FIELDS
from blogcrawl.urls import compute_host_key

# A scheduled post keeps the lastmod of its last save, which can precede its publication by this much.
MAX_SCHEDULING_DELAY = timedelta(days=366)
BOOLEANS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


class ArgumentError(Exception):
    """An argument or a setting is invalid. The message names it and its value."""


class SourceSelection(StrEnum):
    AUTO = "auto"  # Feeds and APIs replace pages where they prove to be equivalent.
    PAGE = "page"


@dataclass(frozen=True)
class Arguments:
    """The parsed arguments, which docs/crawling.md defines."""

    seeds: str | tuple[str, ...] | None = None
    state: Path | None = None
    since: str | None = None
    until: str | None = None
    max_posts: int | None = None
    full: bool = False
    reextract: bool = False
    render: bool = False
    sources: SourceSelection = SourceSelection.AUTO
    jobs: int = 1
    shard: tuple[int, int] = (1, 1)
    warc: Path | None = None
    annotations: Path | None = None
    optional_fields: frozenset[str] = frozenset()

    def is_outside_date_range(self, published: str | None, modified: str | None = None) -> bool:
        """Return whether a post is known to be published before `since` or after `until`.

        `published` may be only a month. `modified` is used if `published` is unknown.
        """
        if day := (published or "")[:10]:
            return bool(
                (self.since and day < self.since[: len(day)]) or (self.until and day > self.until[: len(day)])
            )
        if not self.since or not modified:
            return False
        return date.fromisoformat(self.since) - date.fromisoformat(modified[:10]) > MAX_SCHEDULING_DELAY

    def is_in_shard(self, url: str) -> bool:
        """Return whether the host of `url` belongs to this run's shard."""
        number, count = self.shard
        host = compute_host_key(url)
        return zlib.crc32(host.encode()) % count == number - 1


def _parse_path(text: str) -> Path:
    if not text:
        raise ValueError
    return Path(text).expanduser()


def _parse_date(text: str) -> str:
    return date.fromisoformat(text[:10].replace("/", "-")).isoformat()


def _parse_count(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def _parse_boolean(text: str) -> bool:
    return BOOLEANS[text.lower()]


def _parse_jobs(text: str) -> int:
    return os.process_cpu_count() or 1 if text == "-1" else _parse_count(text)


def _parse_shard(text: str) -> tuple[int, int]:
    number, count = map(_parse_count, text.split("/"))
    if number > count:
        raise ValueError
    return number, count


# Each argument's parser, and a description of the values that it accepts.
PARSERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "seeds": (str, "a file or the URL of a blog"),
    "state": (_parse_path, "a file"),
    "since": (_parse_date, "a date such as 2024-01-31"),
    "until": (_parse_date, "a date such as 2024-01-31"),
    "max_posts": (_parse_count, "a number from 1 up"),
    "sources": (lambda text: SourceSelection(text.lower()), "auto or page"),
    "jobs": (_parse_jobs, "a number from 1 up, or -1 for every core"),
    "shard": (_parse_shard, "K/N, with K from 1 to N"),
    "warc": (_parse_path, "a directory"),
    "annotations": (_parse_path, "a directory"),
    **dict.fromkeys(("full", "reextract", "render", *OPTIONAL_FIELDS), (_parse_boolean, "true or false")),
}


def parse_arguments(raw_values: Mapping[str, Any], output_uris: str = "") -> Arguments:
    """Return the arguments in `raw_values`. Raise ArgumentError for an invalid value or an unknown name.

    A name is ignored if it starts with "_", like Scrapyd's `_job`, or is a placeholder in `output_uris`.
    """
    values: dict[str, Any] = {}
    for name, value in raw_values.items():
        if name == "seeds" and isinstance(value, Iterable) and not isinstance(value, str | bytes):
            values[name] = tuple(map(str, value))
        elif name in PARSERS and value is not None:
            parse, expected = PARSERS[name]
            try:
                values[name] = parse(str(value).strip())
            except ValueError, KeyError:
                raise ArgumentError(f"-a {name} takes {expected}, not {str(value)!r}.") from None
        elif name not in PARSERS and not name.startswith("_") and f"%({name})" not in output_uris:
            matches = get_close_matches(re.sub(r"\W", "_", name.lower()), PARSERS, n=1)
            hint = f"Did you mean -a {matches[0]}?" if matches else f"The arguments are {', '.join(PARSERS)}."
            raise ArgumentError(f"There is no argument -a {name}. {hint}")
    optional_fields = frozenset(name for name in OPTIONAL_FIELDS if values.pop(name, False))
    arguments = Arguments(**values, optional_fields=optional_fields)
    if arguments.since and arguments.until and arguments.since > arguments.until:
        raise ArgumentError(f"-a since={arguments.since} is after -a until={arguments.until}.")
    return arguments

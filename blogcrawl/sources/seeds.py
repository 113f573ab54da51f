"""Loads the blogs to crawl from the spider argument `seeds`, which is a file name, a URL or several URLs."""

import csv
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from blogcrawl.extraction.decoding import decode_text
from blogcrawl.extraction.selectors import Selectors
from blogcrawl.resources import get_data_directory, get_sample_hosts
from blogcrawl.sources.seed_formats import parse_seed_lines
from blogcrawl.sources.seed_tables import SeedLine
from blogcrawl.sources.seed_urls import Seed, parse_seed, quote_redacted

__all__ = ["Seed", "SeedError", "SeedList", "load_seeds"]

DEFAULT_SEED_FILE = Path("seeds/blogs.txt")
MAX_REPORTED_ERRORS = 5
# Some of these suffixes are also top-level domains.
_SEED_FILE_NAME = re.compile(r"(?i)[^:]*\.(txt|csv|tsv|opml|xlsx?)|[^/.]*\.(md|zip)")
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class SeedError(Exception):
    """The `seeds` argument names no blog. The message states the cause."""


@dataclass(frozen=True)
class SeedList:
    seeds: list[Seed]
    errors: list[str]  # One message for each invalid line.
    is_sample: bool = False  # The seeds are the packaged sample blogs.


def load_seeds(source: str | Sequence[str] | None) -> SeedList:
    """Return the distinct blogs that `source` names, or the default list if it is None.

    Raises SeedError if there is no valid seed.
    """
    if source is None:
        packaged_file = get_data_directory("seeds") / "blogs.txt"
        return _load_seed_file(DEFAULT_SEED_FILE if DEFAULT_SEED_FILE.exists() else packaged_file)
    if not isinstance(source, str):
        return _parse_seed_urls(source)
    if not source.strip():
        raise SeedError("seeds= is empty: give the file name of a seed list, or the URL of a blog")
    path = os.path.expanduser(source)  # noqa: PTH111 (Path.expanduser raises for an unknown user.)
    if os.path.exists(path) and not (os.path.isdir(path) and parse_seed(source)):  # noqa: PTH110, PTH112
        return _load_seed_file(Path(path))
    if not _SEED_FILE_NAME.fullmatch(source) and (seed := parse_seed(source)):
        return _build_seed_list([seed], [])
    raise SeedError(f"seeds={quote_redacted(source)} is neither a file that exists nor an http or https URL")


def _parse_seed_urls(urls: Sequence[str]) -> SeedList:
    seeds = []
    for url in urls:
        if not (seed := parse_seed(url)):
            raise SeedError(f"seeds contains {quote_redacted(url)}, which is not an http or https URL")
        seeds.append(seed)
    if not seeds:
        raise SeedError("seeds is an empty list")
    return _build_seed_list(seeds, [])


def _load_seed_file(path: Path) -> SeedList:
    seeds, errors = [], []
    try:
        data = path.read_bytes()
        if data.startswith(_WORKBOOK_SIGNATURES):
            raise SeedError(f"{path} is a workbook or an archive: save the list as CSV")
        for line in parse_seed_lines(decode_text(data), path.suffix.lower()):
            try:
                seeds.append(_validate_line(line))
            except ValueError as error:
                errors.append(f"{path}, line {line.line_number}: {error}")
    except OSError as error:
        raise SeedError(f"cannot read the seed list {path}: {error.strerror}") from None
    except csv.Error as error:
        raise SeedError(f"cannot read the seed list {path}: {error}") from None
    if not seeds:
        raise SeedError("\n".join([f"the seed list {path} names no blogs", *errors[:MAX_REPORTED_ERRORS]]))
    return _build_seed_list(seeds, errors)


def _validate_line(line: SeedLine) -> Seed:
    """Return the seed on `line`. Raises ValueError if its URL or a selector is invalid."""
    if "\ufffd" in line.url + "".join(line.selectors.values()):
        raise ValueError(f"undecodable characters in {quote_redacted(line.text)}: save the file as UTF-8")
    if not (seed := parse_seed(line.url)):
        raise ValueError(f"no http or https URL in {quote_redacted(line.text)}")
    feed = parse_seed(line.feed_url) if line.feed_url else None
    selectors = Selectors(**line.selectors) if line.selectors else None
    return replace(seed, selectors=selectors, feed_url=feed.url if feed else None)


def _build_seed_list(seeds: list[Seed], errors: list[str]) -> SeedList:
    """Merge the seeds of the same blog, and drop the sample blogs if there is any other."""
    seeds_by_key: dict[str, Seed] = {}
    for seed in seeds:
        key = seed.url.partition("://")[2].removeprefix("www.").rstrip("/")
        first = seeds_by_key.get(key, seed)
        selected = seed if first.is_scheme_guessed or (seed.credentials and not first.credentials) else first
        seeds_by_key[key] = replace(selected, selectors=first.selectors or seed.selectors)
    distinct_seeds = list(seeds_by_key.values())
    user_seeds = [seed for seed in distinct_seeds if urlsplit(seed.url).hostname not in get_sample_hosts()]
    return SeedList(user_seeds or distinct_seeds, errors, is_sample=not user_seeds)

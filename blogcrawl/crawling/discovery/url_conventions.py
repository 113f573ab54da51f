"""Recognises dates, calendar pages, files and post directories by their URLs."""

import re

from scrapy.linkextractors import IGNORED_EXTENSIONS

YEAR = r"(19|20)\d\d"
POST_DIRECTORY = re.compile(rf"(?i)/((blog[-_]?)?posts?|articles?|{YEAR}/\d\d)/.*[a-z]")
# A post may be named intro-to-node.js or using-llama.cpp.
SLUG_EXTENSIONS = {"ai", "app", "bat", "c", "cpp", "css", "doc", "js", "ps", "py", "rb", "sh"}
FILE_EXTENSIONS = frozenset({*IGNORED_EXTENSIONS, "xml", "atom", "gz", "avif"} - SLUG_EXTENSIONS)
DATE = re.compile(
    rf"(?:^|/)({YEAR})(?:/(?P<month>0[1-9]|1[0-2])(?:/(?P<day>[0-3]\d))?(?:/|$)|-(?P<iso>[01]\d-[0-3]\d)\b)"
)
FINAL_DATE = re.compile(rf"[/=]{YEAR}([-/][01]?\d[-/][0-3]?\d|[01]\d[0-3]\d)(\.\w+)?$")


def is_day_page(key: str) -> bool:
    """Return whether the key ends in a full date, as that of a calendar's page does."""
    return bool(FINAL_DATE.search(key))


def is_file(url: str) -> bool:
    """Return whether `url` names a file that is not a page. /package.json/ is a page."""
    return url.partition("?")[0].rpartition(".")[2].lower() in FILE_EXTENSIONS


def is_in_post_directory(key: str) -> bool:
    """Return whether the key has a form such as /post/spring or /2020/05/spring."""
    return bool(POST_DIRECTORY.match(key))


def parse_date(path: str) -> str:
    """Return the date in `path` as 2020-05 or 2020-05-17, or "" if it has none."""
    match = DATE.search(path)
    return "-".join(filter(None, match.group(1, "month", "day", "iso"))) if match else ""

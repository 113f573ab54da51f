"""Parses the values that feeds, sitemaps and APIs have in common: URLs, timestamps, names and JSON."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from html import unescape
from typing import Any
from urllib.parse import urljoin

from blogcrawl.extraction.fields.dates import parse_date
from blogcrawl.extraction.html.whitespace import normalize_line
from blogcrawl.urls import compute_host_key

MAX_TIMESTAMP_LENGTH = 100
_RFC_822_DATE = re.compile(r"(\w+, *)?\d\d? [A-Za-z]{3} \d+ \d\d?:\d\d(:\d\d)?( GMT| UTC?| Z| [+-]\d{4})?")
_UNIX_TIME = re.compile(r"(1\d{9}|9\d{8})(\d{3}|\.\d+)?")  # In seconds or milliseconds, from 1998 to 2033.
# The zone names that RFC 822 lacks, by offset. Those with several meanings, such as IST, are read as UTC.
_ZONE_NAMES = {
    "-1000": "HST", "-0900": "AKST", "-0800": "AKDT", "-0300": "ART BRT", "+0100": "BST CET MEZ WAT WEST",
    "+0200": "CAT CEST EET MEST MESZ SAST", "+0300": "EAT EEST IDT MSK TRT", "+0500": "PKT",
    "+0700": "ICT WIB", "+0800": "AWST HKT MYT PHT SGT WITA", "+0900": "JST KST WIT", "+0930": "ACST",
    "+1000": "AEST", "+1030": "ACDT", "+1100": "AEDT", "+1200": "NZST", "+1300": "NZDT",
}  # fmt: skip
_ZONE_OFFSETS = {name: offset for offset, names in _ZONE_NAMES.items() for name in names.split()}
_TIME = re.compile(
    r"(?i)(?<![\d+-])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?:\.\d+)?"
    r"(?: ?(?P<meridiem>[ap])\.?m\b\.?)? ?(?:(?:GMT|UTC)(?=[+-]))?"
    r"(?P<zone>[+-]\d\d?(?::?\d\d)?|[A-Z]{3,4}\b)?"
)
_EMAIL_ADDRESS = re.compile(r"[<(]?(?<![\w.+@-])(?:mailto:)?[\w.+-]+@[\w-]+(?:\.[\w-]+)+[>)]?")


def resolve_http_url(base_url: str, reference: str | None) -> str | None:
    """Return `reference` as an absolute URL, or None unless its scheme is http or https.

    A reference that starts with `www.` or with the host of `base_url` lacks only its scheme.
    """
    if not (reference := (reference or "").strip()):
        return None
    if reference.startswith(("http://", "https://")):
        return reference
    try:
        first_segment = reference.partition("/")[0].lower()
        if first_segment and (
            first_segment.startswith("www.") or first_segment == compute_host_key(base_url)
        ):
            reference = f"//{reference}"
        url = urljoin(base_url, reference)
    except ValueError:
        return None
    return url if url.lower().startswith(("http://", "https://")) else None


def parse_datetime(text: str | None) -> datetime | None:
    """Parse ISO 8601, RFC 822, a Unix time, or a month name in any language. The default zone is UTC."""
    text = (text or "").strip()[:MAX_TIMESTAMP_LENGTH]
    try:
        parsed = _parse_standard_datetime(text) or _parse_localized_datetime(text)
    except ValueError, OverflowError:
        return None
    # Generators write the year 1 or 1970 for "no date", and RFC 822 parsing turns the first into 2001.
    if not parsed or not 1970 < parsed.year < 9999 or " 0001 " in text:
        return None
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def normalize_timestamp(text: str | None) -> str | None:
    """Return the result of `parse_datetime` in ISO 8601: a date alone if `text` has no time of day."""
    if not text or not (parsed := parse_datetime(text)):
        return None
    has_time = ":" in text or _UNIX_TIME.fullmatch(text.strip())
    return parsed.isoformat(timespec="seconds") if has_time else parsed.date().isoformat()


def _parse_standard_datetime(text: str) -> datetime | None:
    if unix_time := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(unix_time[1]), UTC)
    with suppress(ValueError):
        return parsedate_to_datetime(text) if _RFC_822_DATE.fullmatch(text) else datetime.fromisoformat(text)
    return None


def _parse_localized_datetime(text: str) -> datetime | None:
    text = re.sub(r"(?<= )[A-Z]{3,4}\b", lambda name: _ZONE_OFFSETS.get(name[0], name[0]), text)
    if not (date := parse_date(text)):
        return parsedate_to_datetime(text)  # HTTP's obsolete forms have two-digit years.
    day = datetime.fromisoformat(date[:10])
    if not (time := _TIME.search(text)):
        return day
    hour = int(time["hour"])
    if time["meridiem"]:
        hour = hour % 12 + 12 * (time["meridiem"].lower() == "p")
    zone = (time["zone"] or "GMT").replace(":", "").upper()
    if zone[0] in "+-":
        zone = zone[0] + (f"{zone[1:]}00" if len(zone) <= 3 else zone[1:]).zfill(4)
    parsed = parsedate_to_datetime(f"1 Jan 2000 {hour}:{time['minute']}:{time['second'] or 0} {zone}")
    return datetime.combine(day, parsed.timetz())


def normalize_author(text: str) -> str | None:
    """Return the name in `text` without any email address, as in RSS's "ed@example.org (Ed)"."""
    name, address_count = _EMAIL_ADDRESS.subn(" ", text)
    name = normalize_line(name).strip(" ,;-" if address_count else "")
    return (re.sub(r'^[("](.*)[)"]$', r"\1", name) if address_count else name) or None


def parse_count(text: str | None) -> int | None:
    """Return the non-negative integer that `text` holds, or None."""
    return int(text) if text and re.fullmatch(r"[0-9]{1,15}", text) else None


def convert_html_to_text(html: str) -> str:
    """Return a short HTML string, such as a title, as plain text on one line."""
    return normalize_line(unescape(re.sub(r"</?[a-zA-Z][^<>]*>", "", html)))


def parse_json(body: bytes) -> Any:
    """Return the JSON value in `body`, or None if `body` is not valid JSON."""
    try:
        return json.loads(body.decode("utf-8-sig", "replace"), strict=False)
    except ValueError, RecursionError:
        return None


def get_value(value: Any, *keys: str) -> Any:
    """Return the value at the path `keys` in nested JSON objects, or None if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def get_string(value: Any, *keys: str) -> str:
    """Return the string at the path `keys`, or "" if there is none."""
    value = get_value(value, *keys)
    # JSON can encode a lone surrogate, which SQLite cannot store.
    return value.encode(errors="replace").decode().strip() if isinstance(value, str) else ""


def get_list(value: Any, *keys: str) -> list[Any]:
    """Return the array at the path `keys`, or an empty list if there is none."""
    value = get_value(value, *keys)
    return value if isinstance(value, list) else []

"""Parses dates in machine formats and in the written forms of many languages."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from functools import cache

from blogcrawl.extraction.fields.months_and_calendars import build_date, find_month, parse_number

MAX_VALUE_LENGTH = 100
YEARS = range(1980, 2100)  # Engines write the year 1 or 1970 for "no date".

# Matches every text that can contain a date, at a fraction of the cost of `iter_dates`.
YEAR_HINT = re.compile(
    r"[\d元〇一二三四五六七八九](?:\d\d\d|\d\.\d\d\.\d\d|/\d\d?/\d\d| ?年|\d(?<=[ก-ฮ]\. \d\d))"
)

_YEAR = r"(?P<year>\d{4})"  # `\d` and `int` accept the digits of every script.
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|°|-?го)?"
_WORD = r"[^\s\d,،/'’\"“«()\[\]|·•:–—-]{2,14}"
_NAME = rf"(?P<name>{_WORD})"
_CLOCK = r"\d\d:\d\d(?::\d\d)?(?: [A-Z]{3,4}| [+-]\d{4})?"  # Unix and Java write it before the year.
_GAP = r"[\s,،./-]*"
_CHINESE_NUMBER = r"[\d〇零一二三四五六七八九十元]{1,4}"
_DATE_FORMS = (
    rf"{_YEAR}\s?[-/.年년]\s?(?P<month>\d\d?)\s?[-/.月월]\s?{_DAY}",
    rf"{_DAY}{_GAP}(?:(?:de|of) |d['’])?{_NAME}{_GAP}(?:del? |ماه |พ\.ศ\. ?)?{_YEAR}",
    rf"(?<![A-Za-z]){_NAME}{_GAP}{_DAY}(?:[\s,،./-]+| de | {_CLOCK} ){_YEAR}",
    rf"{_YEAR}{_GAP}(?:m\. )?{_NAME}{_GAP}{_DAY}",
    rf"{_DAY}(?:\. ?| tháng | \| | )(?P<month>\d\d?)(?:\. ?|, | \| | năm | ?[月월],? ){_YEAR}",
    r"(?<![.\w])(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<short_year>[0-3]\d)(?!\.\d)",
    rf"(?P<first>\d\d?)[/-](?P<second>\d\d?)[/-]{_YEAR}",
    r"(?<![/\w])(?P<first>\d\d?)/(?P<second>\d\d?)/(?P<short_year>[0-3]\d)(?!/)",
)
_NON_ASCII_DATE_FORMS = (
    rf"(?P<month>\d\d?)[月월] ?{_DAY}[日일]?,? {_YEAR}",
    rf"(?P<era>令和|平成|民國|民国)? ?(?P<year>{_CHINESE_NUMBER}) ?年 ?(?P<month>{_CHINESE_NUMBER}) ?月 ?"
    rf"(?P<day>{_CHINESE_NUMBER})",
    rf"{_DAY} (?P<name>(?:[Tt]háng(?: [Mm]ười)?|كانون|تشرين) {_WORD}){_GAP}{_YEAR}",
    rf"{_DAY} ?(?P<name>[ก-๎]{{1,3}}\.[ก-ฮ]\.) ?(?P<thai_year>[4-9]\d)",
)
# A date has at most this many characters before its year and after it.
_MAX_PREFIX_LENGTH, _MAX_SUFFIX_LENGTH = 48, 32
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:")
# "en" and "en-us" are every theme's default, so they are no evidence for either order.
_UNKNOWN_ORDER_LANGUAGES = re.compile(r"|en|en-us|en-ca|(?:zh|ja|ko).*")


def parse_date(value: object, language: str = "", month: int | None = None) -> str | None:
    """Return the date in `value` in ISO 8601, with the time and offset if `value` is an ISO timestamp.

    The result is None unless `value` is a string with a whole date. See `iter_dates` for the parameters.
    """
    if not isinstance(value, str):
        return None
    value = value.strip()[:MAX_VALUE_LENGTH]
    try:
        parsed = datetime.fromisoformat(value)
    except ValueError:
        parsed = None
    if not parsed or parsed.year not in YEARS or "W" in value:  # "2021-W09" is a week.
        return next((iso_date for _, iso_date in iter_dates(value, language, month)), None)
    return parsed.isoformat(timespec="seconds") if _TIMESTAMP.match(value) else parsed.date().isoformat()


def iter_dates(
    text: str, language: str = "", month: int | None = None
) -> Iterator[tuple[re.Match[str], str]]:
    """Yield the match and the ISO 8601 form of each whole date in a short text, in order.

    `language` and the expected `month` decide between 3/4/2020 and 4/3/2020. An undecided date is omitted.
    """
    if not (hints := list(YEAR_HINT.finditer(text))):
        return
    bounds = hints[0].start() - _MAX_PREFIX_LENGTH, hints[-1].end() + _MAX_SUFFIX_LENGTH
    matches = [match for form in _compile_forms(text.isascii()) for match in form.finditer(text, *bounds)]
    end = 0
    for match in sorted(matches, key=re.Match.start):
        if (
            match.start() >= end
            and (parsed := _convert_match(match, language, month))
            and parsed.year in YEARS
        ):
            end = match.end()
            yield match, parsed.isoformat()


def is_ambiguous(match: re.Match[str], language: str) -> bool:
    """Return whether a match from `iter_dates` may be another date, with its numbers in another order."""
    parts = match.groupdict()
    if "name" in parts or match.lastgroup == "day":
        return False
    first, second = (int(parts[name]) for name in ("day", "month", "first", "second") if name in parts)
    is_reversible = first != second and max(first, second) <= 12
    return "short_year" in parts or (is_reversible and bool(_UNKNOWN_ORDER_LANGUAGES.fullmatch(language)))


def is_same_date(first: str | None, second: str | None) -> bool:
    """Return whether two ISO 8601 values can denote the same time.

    Values with UTC offsets are compared as instants, to the minute. A value without one may be in any zone.
    """
    if not first or not second or first == second:
        return (first or None) == (second or None)
    left, right = sorted(map(datetime.fromisoformat, (first, second)), key=lambda value: value.tzinfo is None)
    if right.tzinfo:
        return left.replace(second=0, microsecond=0) == right.replace(second=0, microsecond=0)
    if not left.tzinfo:
        return left.date() == right.date()
    hours = (left - right.replace(tzinfo=UTC)).total_seconds() / 3600
    duration_hours = 24 if right.time() == time() else 0
    return -14 <= hours <= 12 + duration_hours


def _convert_match(match: re.Match[str], language: str, expected_month: int | None) -> date | None:
    parts = match.groupdict()
    if "year" in parts:
        year = parse_number(parts["year"])
    else:
        year = 2500 + int(parts["thai_year"]) if "thai_year" in parts else 2000 + int(parts["short_year"])
    if "name" in parts:
        day, month = int(parts["day"]), find_month(parts["name"], language)
    elif "first" in parts:
        if "short_year" in parts and language[:2] in ("zh", "ja", "ko"):  # The year may come first.
            return None
        day, month = _order_day_and_month(int(parts["first"]), int(parts["second"]), language, expected_month)
    else:
        day, month = parse_number(parts["day"]), parse_number(parts["month"])
    if "۰" <= match[0][-1] <= "۹":  # Persian digits, which a theme's default `lang` may contradict.
        language = "fa"
    return build_date(year, month, day, language, parts.get("name") or parts.get("era"))


def _order_day_and_month(
    first: int, second: int, language: str, expected_month: int | None
) -> tuple[int, int]:
    """Return the day and the month, or zeros if their order is unknown."""
    if first > 12 or first == second or second == expected_month:
        return first, second
    if second > 12 or first == expected_month:
        return second, first
    return (0, 0) if _UNKNOWN_ORDER_LANGUAGES.fullmatch(language) else (first, second)


@cache
def _compile_forms(is_ascii: bool) -> list[re.Pattern[str]]:
    forms = _DATE_FORMS if is_ascii else _DATE_FORMS + _NON_ASCII_DATE_FORMS
    return [re.compile(rf"(?<!\d){form}(?!\d)") for form in forms]

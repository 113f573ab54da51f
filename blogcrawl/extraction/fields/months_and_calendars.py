"""Month names, and the conversion of other calendars' dates to the Gregorian calendar."""

from datetime import date, timedelta
from functools import cache
from pathlib import Path

_MONTH_NAMES_PATH = Path(__file__).with_name("months.txt")
_PERSIAN_MONTHS = {
    name: month
    for names in (
        "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند",  # Iran
        "حمل ثور جوزا سرطان اسد سنبله میزان عقرب قوس جدی دلو حوت",  # Afghanistan
    )
    for month, name in enumerate(names.split(), start=1)
}
_PERSIAN_YEARS = range(1360, 1470)
_PERSIAN_NEW_YEAR_1403 = date(2024, 3, 20)
_BUDDHIST_YEARS = range(2523, 2643)
_BUDDHIST_YEAR_OFFSET = 543
_CHINESE_DIGITS = str.maketrans("〇零一二三四五六七八九元", "001234567891")
_MINGUO_YEARS = range(90, 150)
_ERA_YEAR_OFFSETS = {"令和": 2018, "平成": 1988, "民國": 1911, "民国": 1911}


def parse_number(text: str) -> int:
    """Return the value of decimal digits in any script, or of a Chinese numeral such as 二〇二四 or 十七."""
    if text.isdecimal():
        return int(text)
    tens, ten, units = text.translate(_CHINESE_DIGITS).partition("十")
    return int(tens[:1] or 1) * 10 + int(units[:1].strip("十") or 0) if ten else int(tens)


def find_month(name: str, language: str = "") -> int:
    """Return the number of the month that `name` names or abbreviates, or 0 if there is none.

    `language` decides where languages disagree: "listopad" is November in Polish and October in Croatian.
    """
    name = _normalize_name(name)
    # Hebrew joins the preposition "in" to the name.
    months = _load_month_names().get(name) or _load_month_names().get(name.removeprefix("ב"), {})
    numbers = set(months.values())
    return numbers.pop() if len(numbers) == 1 else months.get(language[:2], 0)


def is_month_name(name: str) -> bool:
    """Return whether `name` names or abbreviates a month in any language."""
    return _normalize_name(name) in _load_month_names()


def build_date(year: int, month: int, day: int, language: str, name: str | None) -> date | None:
    """Return the Gregorian date, or None if the numbers form no date.

    `name` is the date's month name or era name, if any. With `language` and `year`, it selects the calendar:
    Gregorian, Solar Hijri, Thai Buddhist, Japanese or Minguo.
    """
    if year in _PERSIAN_YEARS:
        is_persian = _normalize_name(name) in _PERSIAN_MONTHS if name else language[:2] in ("fa", "")
        return _convert_persian_date(year, month, day) if is_persian else None
    if year in _BUDDHIST_YEARS and (name or language[:2] == "th"):
        year -= _BUDDHIST_YEAR_OFFSET
    elif year in _MINGUO_YEARS and not name:
        name = "民國"
    try:
        return date(year + _ERA_YEAR_OFFSETS.get(name or "", 0), month, day)
    except ValueError:
        return None


def _convert_persian_date(year: int, month: int, day: int) -> date | None:
    """Convert a Solar Hijri date by the 33-year leap cycle, which is exact throughout _PERSIAN_YEARS."""
    if not 1 <= month <= 12 or not 1 <= day <= (31 if month <= 6 else 30):
        return None
    leap_day_count = (8 * year + 21) // 33 - (8 * 1403 + 21) // 33
    day_of_year = 30 * (month - 1) + min(month - 1, 6) + day - 1
    return _PERSIAN_NEW_YEAR_1403 + timedelta(365 * (year - 1403) + leap_day_count + day_of_year)


def _normalize_name(name: str) -> str:
    return (
        name.casefold().strip(".").replace(" ", "_").replace("ي", "ی")
    )  # Persian is often typed with Arabic yeh.


@cache
def _load_month_names() -> dict[str, dict[str, int]]:
    """Return each name's month number, keyed by the languages that use the name."""
    months = {name: {"fa": month} for name, month in _PERSIAN_MONTHS.items()}
    for line in _MONTH_NAMES_PATH.read_text(encoding="utf-8").replace("ي", "ی").splitlines()[1:]:
        language, *spellings = line.split()
        for month, names in enumerate(spellings, start=1):
            for name in names.split("/"):
                months.setdefault(name, {})[language] = month
    return months

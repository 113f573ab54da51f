from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blogcrawl.extraction.fields.dates import is_same_date, parse_date

FOURTH_OF_MARCH = """2021-03-04; 2021/3/4; 2021.03.04; 20210304; March 4, 2021; Mar. 4th 2021; MARCH 04 2021
Thu, 04 Mar 2021 09:30:00 GMT; 4th of March, 2021; 04-Mar-2021; 4. März 2021; März 4, 2021; 4.3.2021; 04.03.21
4. 3. 2021; le 4 mars 2021; jueves, 4 de marzo de 2021; 4 de març del 2021; 4 de março de 2021; 4 maart 2021
4 марта 2021 г.; 4 березня 2021; 4 marca 2021; 4. března 2021; 4. maaliskuuta 2021; 2021. március 4.
2021 m. kovo 4 d.; 4 Μαρτίου 2021; 4 Mart 2021; 4 Maret 2021; 4 مارس 2021; 4 במרץ 2021; 4 मार्च 2021
٤ مارس ٢٠٢١; ２０２１年３月４日; [March 4, 2021]; 04 | 03 | 2021; Thu Mar 04 09:30:00 CET 2021
4 มีนาคม 2564; 4 tháng 3, 2021; 2021年3月4日; 2021 年 03 月 04 日; 2021년 3월 4일; 三月 4, 2021; 3月 4, 2021"""


@pytest.mark.parametrize("text", FOURTH_OF_MARCH.replace("\n", "; ").split("; "))
def test_parse_date_reads_each_spelling(text):
    assert parse_date(text) == "2021-03-04"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2021-03-04T09:30:00.123Z", "2021-03-04T09:30:00+00:00"),
        ("2021-03-04T23:30:00-0800", "2021-03-04T23:30:00-08:00"),
        ("2021-03-04 09:30", "2021-03-04T09:30:00"),
        ("2021-03-04 09:30:00 +0000 UTC", "2021-03-04"),
    ],
)
def test_parse_date_keeps_time_and_offset(text, expected):
    assert parse_date(text) == expected


@pytest.mark.parametrize(
    ("text", "language", "month", "expected"),
    [
        ("25/03/2021", "en", None, "2021-03-25"),
        ("03/25/2021", "de", None, "2021-03-25"),
        ("04/03/2021", "fr", None, "2021-03-04"),
        ("04/03/2021", "en-gb", None, "2021-03-04"),
        ("04/03/2021", "en-us", None, None),
        ("04/03/2021", "", None, None),
        ("04/03/2021", "es", 4, "2021-04-03"),
        ("4 listopada 2021", "pl", None, "2021-11-04"),
        ("4 listopada 2021", "hr", None, "2021-10-04"),
        ("4 listopada 2021", "en", None, None),
    ],
)
def test_parse_date_orders_day_and_month_only_with_evidence(text, language, month, expected):
    assert parse_date(text, language, month) == expected


@pytest.mark.parametrize(
    "value",
    [
        "",
        "March 2021",
        "2021-W09",
        "3 days ago",
        "30.02.2021",
        "0001-01-01T00:00:00Z",
        "1970-01-01",
        "v1.10.12.20",
        7,
    ],
)
def test_parse_date_rejects_partial_and_invalid_dates(value):
    assert parse_date(value) is None


@settings(derandomize=True)
@given(st.lists(st.sampled_from([*"0123 ./-,T:年月²٣十元五", "2021", "May", "12", "+01"])).map("".join))
def test_parse_date_returns_valid_date_or_none(text):
    if result := parse_date(text):
        assert 1980 <= date.fromisoformat(result[:10]).year < 2100


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("جمعه ۲۸ اردیبهشت ۱۴۰۳", "", "2024-05-17"),
        ("۲۲ بهمن ۱۳۹۸", "fa", "2020-02-11"),
        ("۳۰ اسفند ۱۴۰۳", "fa", "2025-03-20"),
        ("1404/01/01", "fa", "2025-03-21"),
        ("۱۳۹۹-۱۲-۳۰", "fa-ir", "2021-03-20"),
        ("1404/01/01", "en", None),
        ("۱۴۰۳-۲-۲۸", "en", "2024-05-17"),
        ("۲۸ ثور ۱۴۰۳", "fa", "2024-05-17"),
        ("17/05/24", "fr", "2024-05-17"),
        ("24/05/17", "ja", None),
        ("17/05/2567", "th", "2024-05-17"),
        ("17 พฤษภาคม พ.ศ. 2567", "th", "2024-05-17"),
        ("17 พ.ค. 67", "th", "2024-05-17"),
        ("令和元年5月17日", "", "2019-05-17"),
        ("113年5月17日", "", "2024-05-17"),
        ("二〇二四年十二月二十七日", "", "2024-12-27"),
        ("17 Tháng Mười Một, 2024", "vi", "2024-11-17"),
        ("17 تشرين الثاني 2024", "ar", "2024-11-17"),
        ("令和6年5月17日", "", "2024-05-17"),
        ("民國113年5月17日", "", "2024-05-17"),
    ],
)
def test_parse_date_converts_other_calendars(text, language, expected):
    assert parse_date(text, language) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("2021-03-04T01:30:00+02:00", "2021-03-03T23:30:00+00:00", True),
        ("2021-03-04T01:30:00+02:00", "2021-03-04T01:30:00+00:00", False),
        ("2021-03-04", "2021-03-03T23:30:00+00:00", True),
        ("2021-03-04", "2021-03-05T07:30:00+00:00", True),
        ("2021-03-04", "2021-03-06T01:00:00+00:00", False),
        ("2021-03-04", "2021-03-05", False),
        ("2021-03-04", None, False),
        (None, None, True),
    ],
)
def test_is_same_date_allows_for_zone_and_precision(first, second, expected):
    assert is_same_date(first, second) is is_same_date(second, first) is expected

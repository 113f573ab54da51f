import pytest

from blogcrawl.sources.values import normalize_author, normalize_timestamp


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-05-13T11:41:36+02:00", "2024-05-13T11:41:36+02:00"),
        ("2024-05-13 11:41:36 +0200", "2024-05-13T11:41:36+02:00"),
        ("2024-05-13", "2024-05-13"),
        ("Mon, 13 May 2024 11:41:36 EDT", "2024-05-13T11:41:36-04:00"),
        ("Mon, 13 May 24 11:41 GMT", "2024-05-13T11:41:00+00:00"),
        ("Monday, 13-May-24 11:41:36 GMT", "2024-05-13T11:41:36+00:00"),
        ("Mon, 13 May 2024 11:41:36 +02:00", "2024-05-13T11:41:36+02:00"),
        ("Mon May 13 2024 11:41:36 GMT+0200 (CEST)", "2024-05-13T11:41:36+02:00"),
        ("May 13, 2024", "2024-05-13"),
        ("May 13, 2024 3:05 PM", "2024-05-13T15:05:00+00:00"),
        ("Mo, 13 Mai 2024 11:41:36", "2024-05-13T11:41:36+00:00"),
        ("mar, 13 ago 2024 11:41:36 +0200", "2024-08-13T11:41:36+02:00"),
        ("Mon, 13 May 2024 11:41:36 CEST", "2024-05-13T11:41:36+02:00"),
        ("Mon, 13 May 2024 11:41:36 JST", "2024-05-13T11:41:36+09:00"),
        ("Mon, 13 May 24 11:41:36 CEST", "2024-05-13T11:41:36+02:00"),
        ("Mon, 13 May 2024 11:41:36 GMT+2", "2024-05-13T11:41:36+02:00"),
        ("Mon, 13 May 2024 11:41:36 UTC+5:30", "2024-05-13T11:41:36+05:30"),
        ("Mon, 13 May 2024 11:41:36 XYZ", "2024-05-13T11:41:36+00:00"),
        ("2024-05-13 11:41:36 AEST", "2024-05-13T11:41:36+10:00"),
        ("Mon May 13 11:41:36 CEST 2024", "2024-05-13T11:41:36+02:00"),
        ("1715600496", "2024-05-13T11:41:36+00:00"),
        ("1715600496123", "2024-05-13T11:41:36+00:00"),
        ("20240513", "2024-05-13"),
        ("0", None),
        ("", None),
        ("yesterday", None),
        ("0001-01-01T00:00:00Z", None),
        ("Mon, 01 Jan 0001 00:00:00 +0000", None),
        ("Thu, 01 Jan 1970 00:00:00 +0000", None),
    ],
)
def test_normalize_timestamp_returns_iso_8601_or_none(text, expected):
    assert normalize_timestamp(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ed@a.example (Ed Itor)", "Ed Itor"),
        ("Ed Itor <ed@a.example>", "Ed Itor"),
        ('"Ed Itor" <ed@a.example>', "Ed Itor"),
        ("Ed Itor (ed@a.example)", "Ed Itor"),
        ("Ed (guest)", "Ed (guest)"),
        ("@ed", "@ed"),
        ("ed@a.example", None),
    ],
)
def test_normalize_author_removes_email_address(text, expected):
    assert normalize_author(text) == expected

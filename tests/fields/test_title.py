import pytest

from blogcrawl.extraction.fields.title import (
    compute_title_similarity,
    find_metadata_title,
    get_heading_text,
    is_site_name,
)
from blogcrawl.extraction.page import Page

HOME_LINK = '<p><a href="/">Kiln Log</a></p>'


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Firing day - Kiln Log", "Firing day"),
        ("Kiln Log: Firing day", "Firing day"),
        ("Kiln Log » Archive » Firing day", "Firing day"),
        ("Firing day @ Kiln Log :: Host Net", "Firing day"),
        ("Firing day - part two", "Firing day - part two"),
        ("Firing\x1b day", "Firing day"),
        ("Kiln Log", ""),
    ],
)
def test_find_metadata_title_removes_only_site_name(title, expected):
    assert find_metadata_title(Page(f"<title>{title}</title>{HOME_LINK}")) == expected


def test_site_name_and_platform_logo_have_no_similarity():
    page = Page(
        f"<title>Firing day @ Kiln Log :: Host Net</title>{HOME_LINK}"
        '<h1 class="bar__logo">Host Net</h1><h1><a href="/blog">Kiln Log</a></h1><h2>Firing day</h2>'
    )
    rows = page.table.text_rows.tolist()
    assert [is_site_name(page, row) for row in rows] == [True, True, True, False]
    assert compute_title_similarity(page).nonzero()[0].tolist() == rows[-1:]


def test_title_beside_linked_logo_is_not_site_name():
    page = Page('<div><a href="/"><img src="logo.png"></a>Firing day</div><h1>Firing day</h1>')
    assert not is_site_name(page, page.table.text_rows[-1])


@pytest.mark.parametrize(
    "html",
    [
        '<h1><span class="kicker">Pottery</span>Firing day</h1>',
        "<title>Firing day</title><h1><span>New</span> <span>Firing day</span></h1>",
        "<h1>Firing<br><em>day</em></h1>",
    ],
)
def test_get_heading_text_returns_one_line_without_kicker(html):
    page = Page(html)
    assert get_heading_text(page, page.table.text_rows[0]) == "Firing day"

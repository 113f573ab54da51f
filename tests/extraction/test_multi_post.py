"""Splitting a page that holds several whole posts."""

import pytest
from layouts import MENU, PAGE_TEMPLATE, build_html, build_paragraphs, build_sentence

from blogcrawl import load_model
from blogcrawl.extraction.multi_post.splitting import split_posts
from blogcrawl.extraction.page import Page

URL = "https://towpath.example/diary/"
DAYS = (9, 7, 4)
ENTRY_FORMATS = {
    "wrapped": '<article id="e{day}"><h2>Walk {day}</h2><p class="date">{day} March 2024</p>{body}</article>',
    "flat": '<h2 id="e{day}">Walk {day}</h2><p>{day} March 2024</p>{body}<hr>',
    "date headings": '<h2>{day} March 2024</h2><a name="e{day}"></a><h3>Walk {day}</h3>{body}',
    "closing bylines": '<div class="item"><a name="e{day}"></a><h3>Walk {day}</h3><div>{body}</div>'
    '<p>Posted by Ann on 2024-03-0{day} | <a href="#e{day}">#</a></p></div>',
}


def split_entries(entry_format, days=DAYS, **options):
    entries = "".join(entry_format.format(day=day, body=build_paragraphs(day)) for day in days)
    html = PAGE_TEMPLATE.format(title="Diary", head="", menu=MENU, main=f"<main>{entries}</main>")
    return split_posts(Page(html, URL), load_model(), **options)


def get_text(day):
    return "\n\n".join(build_sentence(f"{day} {index}") for index in range(2))


@pytest.mark.parametrize("name", ENTRY_FORMATS)
def test_each_entry_becomes_a_post_with_its_anchor(name):
    actual = [
        (url, post.title, post.published, post.text, post.is_post)
        for url, post in split_entries(ENTRY_FORMATS[name])
    ]
    assert actual == [
        (f"{URL}#e{day}", f"Walk {day}", f"2024-03-0{day}", get_text(day), True) for day in DAYS
    ]


@pytest.mark.parametrize("name", ENTRY_FORMATS)
@pytest.mark.parametrize("days", [(9,), (9, 9)])
def test_one_entry_or_one_date_is_split_only_where_that_is_expected(name, days):
    posts = split_entries(ENTRY_FORMATS[name], days, is_expected=True)
    assert [(url, post.title, post.text) for url, post in posts] == [
        (f"{URL}#e9", "Walk 9", get_text(9))
    ] * len(days)
    assert split_entries(ENTRY_FORMATS[name], days) == []


def test_undated_articles_with_ids_are_split():
    posts = split_entries('<article id="e{day}"><h2>Walk {day}</h2>{body}</article>')
    assert [(url, post.published) for url, post in posts] == [(f"{URL}#e{day}", None) for day in DAYS]


def test_diary_without_anchors_has_no_urls_and_its_dates_as_titles():
    actual = [(url, post.title, post.text) for url, post in split_entries("<h2>2024/3/{day}</h2>{body}")]
    assert actual == [(None, f"2024/3/{day}", get_text(day)) for day in DAYS]


def test_blosxom_entries_share_a_date_heading_and_use_their_permalinks():
    story = (
        '<p><a name="{0}"><b>Walk {0}</b></a><br>{1}<br><br>posted at: 10:15 | path: <a href="/{0}">/{0}</a>'
        ' | <a href="/2024/03/0{2}#{0}">permanent link to this entry</a></p>'
    )
    days = {9: ["mill", "weir"], 7: ["lock"]}
    html = "<title>Diary</title><h1>Diary</h1>" + "".join(
        f"<h3>Sat, 0{day} Mar 2024</h3>"
        + "".join(story.format(name, build_sentence(name), day) for name in names)
        for day, names in days.items()
    )
    actual = [
        (url, post.title, post.published, post.text)
        for url, post in split_posts(Page(html, URL), load_model())
    ]
    assert actual == [
        (
            f"https://towpath.example/2024/03/0{day}#{name}",
            f"Walk {name}",
            f"2024-03-0{day}",
            build_sentence(name),
        )
        for day, names in days.items()
        for name in names
    ]


@pytest.mark.parametrize(
    "entry_format",
    [
        '<article><h2><a href="/walk-{day}/">Walk {day}</a></h2><p>{day} March 2024</p>{body}</article>',
        '<article><a href="/walk-{day}/"><h2>Walk {day}</h2></a><p>{day} March 2024</p>{body}</article>',
        '<article><h2>Walk {day}</h2><p><a href="/?p={day}">{day} March 2024</a></p>{body}</article>',
        '<h2>Walk {day}</h2><p>{day} March 2024</p>{body}<p><a href="/walk-{day}/#more">Read more</a></p>',
        "<h2>Walk {day}</h2><p>{day} March 2024</p>{body}<p>And then we […]</p>",
        "<h2>Walk {day}</h2>{body}",
    ],
    ids=["title link", "wrapping link", "date link", "read more", "excerpts", "undated"],
)
def test_listing_is_not_split(entry_format):
    assert split_entries(entry_format) == []


def test_post_with_dated_sections_is_not_split():
    sections = "".join(f"<h2>{day} March 2024</h2>{build_paragraphs(day)}" for day in DAYS)
    assert split_posts(Page(build_html(sections), URL), load_model()) == []


def test_cards_with_empty_overlay_links_are_not_split():
    card = '<article><a href="/walk-{day}/"></a><h2>Walk {day}</h2><p>{day} March 2024</p>{body}</article>'
    assert split_entries(card) == []

import json

import pytest

from blogcrawl.extraction.entry import SourceComment, SourceEntry
from blogcrawl.sources.apis import ApiPost, Listing, create_api

ROOT_URL = "https://a.example/wp-json/"
REPLY = {"author_name": "Ann", "date": "2024-05-07T08:00:00", "content": {"rendered": "<p>Nice</p>"}}
RECORD = {
    "link": "https://a.example/tea/",
    "guid": {"rendered": "https://a.example/?post_type=post&#038;p=7"},
    "title": {"rendered": "Tea &#038; <em>toast</em>"},
    "content": {"rendered": "<p>Hot</p>", "protected": False},
    "date": "2024-05-06T09:00:00",
    "date_gmt": "2024-05-06T07:00:00",
    "modified_gmt": "2024-06-01T00:00:00",
    "categories": [1],
    "tags": [2],
    "_embedded": {
        "author": [{"name": "Editor"}],
        "wp:term": [[{"name": "Food &amp; drink"}], [{"name": "tea"}]],
        "wp:featuredmedia": [{"source_url": "https://a.example/tea.png"}],
        "replies": [[REPLY]],
    },
}


def parse_records(records, total_count="1", offset=0):
    api, headers = create_api(ROOT_URL, include_comments=True), {"x-wp-total": total_count}
    return api.parse_page(json.dumps(records).encode(), headers, offset, 100)


@pytest.mark.parametrize(
    ("root_url", "expected_prefix"),
    [
        (ROOT_URL, f"{ROOT_URL}wp/v2/posts?orderby=modified&per_page=10&offset=20&"),
        ("https://a.example/?rest_route=/", "https://a.example/?rest_route=/wp/v2/posts&orderby=modified&"),
        (
            "https://a.example/feeds/posts/default",
            "https://a.example/feeds/posts/default?orderby=updated&start-index=21&max-results=10",
        ),
    ],
)
def test_build_url_selects_order_and_range(root_url, expected_prefix):
    assert create_api(root_url).build_url(Listing.MODIFIED, 20, 10).startswith(expected_prefix)


def test_wordpress_record_is_converted_to_source_entry():
    expected = SourceEntry(
        title="Tea & toast",
        html="<p>Hot</p>",
        author="Editor",
        published="2024-05-06T09:00:00+02:00",
        modified="2024-06-01T00:00:00+00:00",
        tags=("Food & drink", "tea"),
        guid="https://a.example/?post_type=post&p=7",
        image="https://a.example/tea.png",
        is_from_api=True,
        comments=(SourceComment("Ann", "2024-05-07T08:00:00", "<p>Nice</p>"),),
    )
    assert parse_records([RECORD]).posts == [ApiPost("https://a.example/tea/", expected)]


@pytest.mark.parametrize("replies", [[[REPLY] * 10], [[REPLY] * 100], [{"code": "rest_forbidden"}]])
def test_wordpress_comments_are_unknown_if_they_may_be_incomplete(replies):
    [post] = parse_records([RECORD | {"_embedded": {"replies": replies}}]).posts
    assert post.entry.comments is None


def test_wordpress_record_with_incomplete_terms_has_no_html():
    [post] = parse_records([RECORD | {"tags": [2, 3]}]).posts
    assert post.entry.html == ""


@pytest.mark.parametrize(("total_count", "expected_offset"), [("9", 8), ("8", None), ("", None)])
def test_short_wordpress_page_is_last_only_if_total_is_reached(total_count, expected_offset):
    assert parse_records([RECORD], total_count, offset=7).next_offset == expected_offset


@pytest.mark.parametrize(
    "body", [b"", b"<html>", b'{"code": "rest_no_route"}', b"[7]", b"<rss><channel/></rss>"]
)
@pytest.mark.parametrize("root_url", [ROOT_URL, "https://a.example/feeds/posts/default"])
def test_parse_page_returns_none_for_other_responses(root_url, body):
    assert create_api(root_url).parse_page(body, {}, 0, 100) is None


@pytest.mark.parametrize("value", [None, 7, "text", [], [[7]], {"rendered": None}])
@pytest.mark.parametrize("key", sorted(RECORD.keys() - {"link"}))
def test_wordpress_record_with_value_of_wrong_type_keeps_its_url(key, value):
    assert [post.url for post in parse_records([RECORD | {key: value}]).posts] == [RECORD["link"]]

import pytest

from blogcrawl.extraction.fields.opt_outs import find_opt_outs, forbids_storage
from blogcrawl.extraction.page import Page


def build_page(meta=(), **arguments):
    return Page("".join(f'<meta name="{name}" content="{value}">' for name, value in meta), **arguments)


@pytest.mark.parametrize(
    ("meta", "header", "expected", "is_forbidden"),
    [
        ([("robots", "index, follow, max-image-preview:none")], "", [], False),
        ([("ROBOTS", "NoIndex,noai"), ("robots", "noimageai")], "", ["noai", "noimageai", "noindex"], False),
        ([("robots", "none")], "noarchive", ["noarchive", "nofollow", "noindex"], False),
        ([("googlebot", "noindex")], "otherbot: noindex, nofollow", [], False),
        ([], "otherbot: noindex\nnoai", ["noai"], False),
        ([], "max-snippet: 20, unavailable_after: Friday, 25-Jun-27 15:00:00 GMT, noai", ["noai"], False),
        ([("blogcrawl", "noindex")], "", ["noindex"], True),
        ([], "otherbot: nofollow, BlogCrawl: noai, noarchive", ["noai", "noarchive"], True),
        ([], "blogcrawl: nofollow", ["nofollow"], False),
    ],
)
def test_robots_directives_apply_by_agent(meta, header, expected, is_forbidden):
    page = build_page(meta, headers={"x-robots-tag": header})
    assert find_opt_outs(page) == expected
    assert forbids_storage(page) is is_forbidden


def test_robots_header_of_api_response_is_ignored():
    assert find_opt_outs(build_page(headers={"x-robots-tag": "noindex"}, is_fragment=True)) == []


@pytest.mark.parametrize(
    ("is_reserved_by_site", "header", "meta", "expected"),
    [
        (True, "", "", True),
        (True, "0", "", False),
        (True, "0", "1", True),
        (False, "1", "", True),
        (False, "1", "0", False),
        (False, "1", "yes", True),
        (False, "yes", "", False),
    ],
)
def test_tdm_meta_overrides_header_which_overrides_site(is_reserved_by_site, header, meta, expected):
    name = "tdm-reservation"
    page = build_page([(name, meta)], headers={name: header}, site_opt_outs=[name] * is_reserved_by_site)
    assert find_opt_outs(page) == [name] * expected


def test_content_headers_and_site_opt_outs_are_merged():
    headers = {"content-signal": "search=yes, AI-Train=no", "content-usage": "train-ai=n, search=N"}
    page = build_page(headers=headers, site_opt_outs=["disallow=GPTBot", "ai-train=no"])
    assert find_opt_outs(page) == ["ai-train=no", "disallow=GPTBot", "train-ai=n"]


def test_inline_rsl_licence_gives_prohibited_usages():
    rules = '<permits type="usage">all</permits><prohibits type="usage">ai-train ai-input</prohibits>'
    page = Page(f'<script type="application/rsl+xml"><rsl><license>{rules}</license></rsl></script>')
    assert find_opt_outs(page) == ["ai-input=no", "ai-train=no"]

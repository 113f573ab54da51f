"""Keys, scopes and dates of URLs."""

import pytest

from blogcrawl.crawling.discovery import url_conventions
from blogcrawl.crawling.discovery.scope import Scope
from blogcrawl.urls import compute_post_id, normalize_url


@pytest.mark.parametrize(
    "url",
    [
        "http://www.a.example/caf%C3%A9/",
        "https://A.example:443//caf%c3%a9/index.html#top",
        "https://a.example/café;jsessionid=1A2B.node1",
        "https://me:secret@a.example/café?utm_source=x&m=1&ref=feed&replytocom=3&sid=0f3a9c1d77e2",
    ],
)
def test_spellings_of_a_url_share_an_id(url):
    assert compute_post_id(url) == compute_post_id("https://a.example/café")
    assert "secret" not in normalize_url(url)


def test_different_urls_have_different_ids():
    paths = ["", "?p=1", "?p=2", "?m=202001", "?ref=7", "?sid=7", "a", "A", "%E4", "%F6", "2020/amp/"]
    assert len({compute_post_id(f"https://a.example/{path}") for path in paths}) == len(paths)


@pytest.mark.parametrize(
    "url", ["mailto:a@a.example", "file:///etc", "http://[", "http://a.example:x/", "http:///"]
)
def test_normalize_url_rejects_other_than_http(url):
    assert normalize_url(url) is None


@pytest.mark.parametrize(
    ("home", "seed", "path", "expected"),
    [
        ("/blog/", "/blog", "/blog/a", True),
        ("/blog/", "/blog", "/blogs/a", False),
        ("/blog/home.php", "/blog/home.php", "/blog/post.php?id=1", True),
        ("/en/", "/", "/de/a", True),
        ("/notes/", "/blog/", "/notes/a", True),
        ("/notes/", "/blog/", "/shop/a", False),
    ],
)
def test_scope_contains_only_urls_below_its_prefix(home, seed, path, expected):
    scope = Scope(f"https://a.example{home}", f"http://www.a.example{seed}")
    assert scope.contains(scope.compute_key(f"http://www.a.example{path}")) == expected
    assert not scope.contains(scope.compute_key(f"https://a.example.b.example{path}"))


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("2020/05/17/a-walk", "2020-05-17"),
        ("2020/05/10-things.html", "2020-05"),
        ("posts/2020-05-17-a-walk", "2020-05-17"),
        ("2011-12-season-review", ""),
        ("archives/1234", ""),
    ],
)
def test_parse_date_reads_only_dates(path, expected):
    assert url_conventions.parse_date(path) == expected

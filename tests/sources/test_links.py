import random
from urllib.parse import urljoin

import pytest

from blogcrawl.extraction.page import Page
from blogcrawl.sources.links import (
    collect_links,
    find_advertised_feeds,
    find_api_url,
    find_continuation_url,
    find_home_url,
    find_linked_feeds,
    resolve_href,
)
from blogcrawl.urls import normalize_url

ORIGIN = "https://a.example"
FEED = '<link rel="alternate" type="application/atom+xml" href="{}">'
API = '<link rel="https://api.w.org/" href="{}">'


def collect_page_links(html, path="/my-post/", **options):
    return collect_links(Page(html, ORIGIN + path, **options))


def build_anchors(*hrefs):
    return "".join(f'<a href="{href}">Link</a>' for href in hrefs)


def test_collect_links_keeps_longest_text_of_each_href_in_document_order():
    links = collect_page_links(
        """<link rel="prev" href="/older/"><a href="/one/#more"><img></a><a href=" /one/"> First post </a>
        <a href="#top">Top</a><a href="/one/">More</a><select>
        <option value="/2024/05/">May<option value="3">"""
    )
    assert list(links.link_texts.items()) == [("/one/", "First post"), ("/2024/05/", "May"), ("/older/", "")]


@pytest.mark.parametrize(
    ("href", "expected_path"),
    [
        ("amp/", "/my-post/"),
        ("/2020/amp/", "/2020/amp/"),
        ("../b?utm_source=x", "/b"),
        ("mailto:a@b.example", None),
    ],
)
def test_resolve_href_returns_url_of_original_page(href, expected_path):
    assert resolve_href(f"{ORIGIN}/my-post/", href) == (expected_path and ORIGIN + expected_path)


@pytest.mark.parametrize(
    ("html", "path", "expected_path"),
    [
        ('<link rel="Canonical" href="/b">', "/a", "/b"),
        ("", "/my-post/?view=wide", "/my-post/"),
        ("", "/?p=7", None),
    ],
)
def test_canonical_url_is_declared_or_implied_by_slug(html, path, expected_path):
    assert collect_page_links(html, path).canonical_url == (expected_path and ORIGIN + expected_path)


def test_feed_discovery_omits_comment_feeds():
    links = collect_page_links(
        FEED.format("/comments/feed/") + FEED.format("/feed/") + build_anchors("/rss.xml", "/about")
    )
    assert find_advertised_feeds(links) == [f"{ORIGIN}/feed/"]
    assert find_linked_feeds(links) == [f"{ORIGIN}/rss.xml"]


@pytest.mark.parametrize(
    ("html", "link_header", "expected_path"),
    [
        (API.format("/wp-json/"), "", "/wp-json/"),
        (
            "",
            f'<{ORIGIN}/?p=7>; rel=shortlink, <{ORIGIN}/?rest_route=/>; rel="https://api.w.org/"',
            "/?rest_route=/",
        ),
        (
            FEED.format("/feeds/posts/default?alt=rss") + FEED.format("/feeds/posts/default"),
            "",
            "/feeds/posts/default",
        ),
        (API.format("https://api.other.example/wp-json/"), "", None),
        (FEED.format("/feed/"), "", None),
    ],
)
def test_find_api_url_returns_root_on_own_host(html, link_header, expected_path):
    assert find_api_url(collect_page_links(html, headers={"link": link_header})) == (
        expected_path and ORIGIN + expected_path
    )


@pytest.mark.parametrize(
    ("path", "html", "expected_path"),
    [
        ("/2024/05/my-post/", build_anchors("/", "/2024/05/"), "/"),
        ("/?p=7", API.format("/index.php?rest_route=/"), "/"),
        (
            "/notes/food/my-post/",
            API.format("/notes/wp-json/") + build_anchors("/", "/notes/food/"),
            "/notes/",
        ),
        ("/notes/my-post/", FEED.format("/index.xml") + build_anchors("/notes/"), "/"),
        ("/blog/my-post", FEED.format("/feed.xml") + build_anchors("/", "/blog"), "/blog/"),
        ("/writer/my-post", FEED.format("/feed/writer") + build_anchors("/", "/writer"), "/writer/"),
        (
            "/site/food/my-post.html",
            '<a rel="home" href="..">Home</a>' + build_anchors("/site/food/"),
            "/site/",
        ),
        ("/~me/posts/my-post.html", "", "/~me/"),
        ("/posts/my-post.html", "", "/"),
    ],
)
def test_find_home_url_returns_directory_of_blog(path, html, expected_path):
    assert find_home_url(collect_page_links(html, path)) == ORIGIN + expected_path


@pytest.mark.parametrize(
    ("first_path", "html", "expected_path"),
    [
        ("/my-post/", '<a href="/my-post/2/">2</a><a href="/my-post/3/">3</a>', "/my-post/2/"),
        ("/my-post/", '<body class="comments-open"><a href="?page=2">Next page</a>', "/my-post/?page=2"),
        ("/?p=7", '<a href="/?p=7&amp;page=2"><span>Page</span> 2</a>', "/?p=7&page=2"),
        ("/my-post/", '<link rel="next" href="/my-post/page/2/">', "/my-post/page/2/"),
        ("/my-post/", '<link rel="next" href="/my-post-2/">', None),
        ("/posts/1/", '<a rel="next" href="/posts/2/">Next</a>', None),
        ("/?p=7", '<a href="/?p=8&amp;page=2">2</a><a href="/?page=2">2</a>', None),
        ("/?p=7", '<a href="/?p=7&amp;cpage=2">2</a>', None),
        ("/my-post/", '<a href="/my-post/comment-page-2/">2</a><a href="?page=2#comments">2</a>', None),
        ("/my-post/", '<div id="comments"><a href="?page=2">2</a></div>', None),
        ("/node/7", '<a href="?page=1">2</a><a href="?page=2">last</a>', None),
        ("/my-post/", '<a href="?page=2">Continue to page 2 of 3</a>', "/my-post/?page=2"),
        ("/my-post/", '<a href="2/">Next: what we found in the garden</a>', "/my-post/2/"),
        ("/my-post.html", '<a href="my-post_2.html">2</a>', "/my-post_2.html"),
        ("/my-post.html", '<a rel="next" href="my-post-2.html">Next</a>', None),
        ("/guide/", '<a href="/guide/2/">How to sharpen a plane blade</a>', None),
    ],
)
def test_find_continuation_url_returns_only_next_page_of_same_post(first_path, html, expected_path):
    url = find_continuation_url(ORIGIN + first_path, collect_page_links(html, first_path), 2)
    assert url == (expected_path and ORIGIN + expected_path)


def test_find_home_url_of_later_page_is_not_first_page_of_post():
    links = collect_page_links('<a href="/">Home</a><a href="/2024/my-post/">1</a>', "/2024/my-post/2/")
    assert find_home_url(links) == f"{ORIGIN}/"


def test_find_continuation_url_follows_pager_to_last_page():
    first_url, pager = f"{ORIGIN}/my-post/", "".join(f'<a href="/my-post/{n}/">{n}</a>' for n in (2, 3))
    assert find_continuation_url(first_url, collect_page_links(pager, "/my-post/2/"), 3) == f"{first_url}3/"
    assert find_continuation_url(first_url, collect_page_links(pager, "/my-post/3/"), 4) is None


@pytest.mark.parametrize(
    ("html", "expected_path"),
    [
        ('<iframe id="mainFrame" src="/view?id=7"></iframe><iframe src="/music"></iframe>', "/view?id=7"),
        ('<frameset><frame src="/menu.html"><frame src="/text.html"></frameset>', "/text.html"),
        ('<frameset cols="20%,*,90"><frame src="/a"><frame src="/text"><frame src="/b"></frameset>', "/text"),
        ('<iframe src="/text" height="900"></iframe><iframe src="/ad" width="468" height="60">', "/text"),
        ('<iframe src="https://video.example/7"></iframe>', None),
        ('<iframe src="/counter" height="0"></iframe>', None),
        (f'<p>{"A sentence of the post. " * 20}</p><iframe src="/demo"></iframe>', None),
    ],
)
def test_frame_url_is_content_frame_of_page_without_text(html, expected_path):
    assert collect_page_links(html).frame_url == (expected_path and ORIGIN + expected_path)


def test_fast_paths_resolve_hrefs_as_the_general_path_does():
    generator = random.Random(0)
    segments = ["post", "a.b", ".", "..", "", "%e3%80%8C", "%7E", "%2F", "50%", "é", "~me", "-", "index.html"]
    for _ in range(500):
        href = "/" + "/".join(generator.choices(segments, k=generator.randrange(4))).lstrip("/")
        # An empty fragment, which normalisation removes, excludes a URL from the fast paths.
        expected = normalize_url(urljoin("https://blog.example/a/b", href) + "#")
        assert resolve_href("https://blog.example/a/b", href) == expected, href

"""URL patterns, and estimates of what a URL contains before it is fetched."""

import pytest
from page_type_blog import MODEL, SITE, build_blog, build_document, build_evidence, render_page

from blogcrawl.extraction.page_type.evidence import BlogEvidence
from blogcrawl.extraction.page_type.fetch_estimates import FetchKind, estimate_fetch_kind
from blogcrawl.extraction.page_type.url_features import compute_url_pattern


def estimate_kind(evidence, path, link_text=""):
    return estimate_fetch_kind(evidence, SITE + path, link_text, MODEL)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/2020/05/spring-glazes/", "/0/0/*"),
        ("/posts/spring/index.html", "/posts/*"),
        ("/tags/clay/page/12/", "/tags/*/page/0"),
        ("/de/tags/ton/", "/de/tags/*"),
        ("/tag-clay.html", "/tag-*"),
        ("/archives/000262.html", "/archives/0"),
        ("/index.php?p=7", "/?p"),
        ("/index.html@p=7.html", "/?p"),
    ],
)
def test_url_pattern_masks_what_varies_within_a_route(path, expected):
    assert compute_url_pattern(SITE + path) == expected


@pytest.mark.parametrize(
    ("expected", "paths"),
    [
        (
            FetchKind.POST,
            "/2020/05/spring/ /spring-glazes/ /?p=7 /archives/345 /node/12 /category/jugs/a-jug-of-clay/",
        ),
        (FetchKind.PAGINATION, "/page/2/ /?paged=3 /archives/ /index3.html /search?updated-max=2020-01-01"),
        (FetchKind.LISTING, "/tag/clay/ /kategorie/ton/ /tags/ /2020/05/ /tag/clay/page/2/ /?cat=3"),
        (FetchKind.NON_CONTENT, "/wp-admin/ /jugs/feed/ /mt-comments.cgi?entry_id=3 /login /jug/jug/jug/"),
    ],
)
def test_conventional_urls_get_their_kind_without_evidence(expected, paths):
    kinds = {path: estimate_kind(BlogEvidence(), path) for path in paths.split()}
    assert kinds == dict.fromkeys(paths.split(), expected)


def test_listing_pattern_becomes_a_post_pattern_when_the_feed_has_it():
    assert estimate_kind(BlogEvidence(), "/tags/clay/") is FetchKind.LISTING
    evidence = build_evidence(build_blog("/tags/{slug}/", feed_count=10))
    assert estimate_kind(evidence, "/tags/clay/") is FetchKind.POST


def test_unknown_pattern_becomes_a_listing_pattern_after_many_listings():
    html = render_page(
        "Clay", '<ul><li><a href="/jugs/">Tall jugs</a><li><a href="/bowls/">Wide bowls</a></ul>'
    )
    listings = [
        build_document(f"/aiheet/{first}{second}/", html) for first in "abcdef" for second in "abcdef"
    ]
    assert estimate_kind(BlogEvidence(), "/aiheet/savi/") is FetchKind.POST
    assert estimate_kind(build_evidence([*build_blog(), *listings]), "/aiheet/savi/") is FetchKind.LISTING


def test_known_post_with_a_query_is_not_fetched_as_a_post():
    documents = build_blog(post_count=3)
    path = documents[1].url.removeprefix(SITE)
    assert estimate_kind(build_evidence(documents), f"{path}?photo=2") is FetchKind.LISTING

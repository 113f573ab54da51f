import time

import pytest
from mock_server import OK, build_redirect, build_robots_route, fetch_urls
from scrapy.utils.defer import deferred_f_from_coro_f

from blogcrawl.middlewares.failures import FailureReason
from blogcrawl.middlewares.robotsparser import MAX_PARSED_SIZE, RobotsFile
from blogcrawl.middlewares.robotstxt import check_robots_txt, get_robots_sitemaps

DISALLOW_ALL = b"User-agent: *\nDisallow: /"


def respond_slowly(_):
    time.sleep(0.5)
    return OK


@pytest.mark.parametrize(
    ("lines", "is_allowed"),
    [
        ("User-agent: blogcrawl|Content-Signal: ai-train=no|User-agent: GPTBot|Disallow: /", False),
        ("User-agent: blogcrawl|Sitemap: /map.xml||User-agent: GPTBot|Disallow: /", False),
        ("User-agent: blogcrawl|Disallow:|User-agent: GPTBot|Disallow: /", True),
        ("User-agent: blogcrawl/0.1|Disallow: /", False),
        ("User-agent: Blog|Disallow: /", True),
        ("User-agent: blogcrawl-news|Disallow: /", True),
        ("User-agent: BLOGCRAWL|Allow: /other|User-agent: *|Disallow: /", True),
        ("User-agent: *|Disallow: /|User-agent: blogcrawl", True),
        ("User-agent: blogcrawl|Allow: /other|User-agent: blogcrawl|Disallow: /post", False),
        ("Disallow: /|User-agent: *|Allow: /other", True),
        ("\ufeffuser agent : * # all\rDissallow /*st$ # comment", False),
        ("User-agent: *|Disallow: /p|Allow: /po", True),
    ],
)
def test_groups_are_selected_as_in_rfc_9309(lines, is_allowed):
    file = RobotsFile(lines.replace("|", "\n").encode())
    assert file.is_allowed("https://a.example/post", "blogcrawl") is is_allowed


@pytest.mark.parametrize(
    ("lines", "expected_delay"),
    [
        ("User-agent: *|Crawl-delay: 2.5", 2.5),
        ("User-agent: other|Crawl-delay: 600|User-agent: *|Disallow: /a", 0),
        ("User-agent: *|Crawl-delay: nan|Crawl-delay: -1|Crawl-delay: soon", 0),
    ],
)
def test_crawl_delay_applies_to_the_user_agents_before_it(lines, expected_delay):
    assert RobotsFile(lines.replace("|", "\n").encode()).get_crawl_delay("blogcrawl") == expected_delay


def test_line_that_crosses_the_size_limit_is_ignored():
    content = b"User-agent: *\n#".ljust(MAX_PARSED_SIZE - len(b"\nDisallow: /")) + b"\nDisallow: /private"
    assert RobotsFile(content).is_allowed("https://a.example/post", "blogcrawl")


@deferred_f_from_coro_f
async def test_file_is_fetched_once_for_rules_and_sitemaps(serve):
    async def query_file(crawler, response):
        failure = await check_robots_txt(crawler, response.urljoin("/1"))
        return failure.reason, await get_robots_sitemaps(crawler, response.url)

    server = serve(build_robots_route("User-agent: BlogCrawl\nDisallow: /1\nSitemap: /map.xml"))
    assert await fetch_urls(*server.build_urls(2), inspect=query_file) == [
        (FailureReason.ROBOTS_DISALLOWED, [f"{server.url}/map.xml"]),
        FailureReason.ROBOTS_DISALLOWED,
    ]
    assert server.paths == ["/robots.txt", "/0"]
    assert server.requests[0].headers["User-Agent"].startswith("blogcrawl/")


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        ((404, {}, DISALLOW_ALL), 200),
        ((403, {}, b""), 200),
        ((200, {"Content-Type": "image/png"}, b"\x89PNG"), 200),
        (build_redirect("/robots.txt"), 200),
        (build_redirect("/rules"), FailureReason.ROBOTS_DISALLOWED),
        ((500, {}, b""), FailureReason.ROBOTS_UNAVAILABLE),
        (respond_slowly, FailureReason.TIMEOUT),
    ],
)
@deferred_f_from_coro_f
async def test_unavailable_file_allows_and_unreachable_file_disallows(serve, response, expected):
    server = serve({"/robots.txt": response, "/rules": (200, {}, DISALLOW_ALL)})
    timeout = 0.3 if response is respond_slowly else 60
    assert await fetch_urls(server.url + "/", DOWNLOAD_TIMEOUT=timeout) == [expected]
    assert ("/" in server.paths) == (expected == 200)


@deferred_f_from_coro_f
async def test_file_is_not_fetched_without_robotstxt_obey(serve):
    server = serve({"/robots.txt": (200, {}, DISALLOW_ALL)})
    assert await fetch_urls(server.url + "/", ROBOTSTXT_OBEY=False) == [200]
    assert server.paths == ["/"]

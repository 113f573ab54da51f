import json

import pytest
from mock_server import build_robots_route, fetch_urls
from scrapy.utils.defer import deferred_f_from_coro_f

from blogcrawl.middlewares.optouts import find_robots_signals, get_site_opt_outs, parse_tdm_rules
from blogcrawl.middlewares.robotsparser import RobotsFile

TDMREP_PATH = "/.well-known/tdmrep.json"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("User-Agent: *|content-signal: search=yes, ai-train=no,use=reference|Allow: /", ["ai-train=no"]),
        ("User-agent: other|Content-Signal: ai-train=no|Allow: /", []),
        ("User-agent: *|Content-Usage: train-ai=n", ["train-ai=n"]),
        ("User-agent: *|Content-Usage: train-ai=N", []),
        ("User-agent: *|Content-Usage: train-ai=n|Content-Usage: /posts/ train-ai=y", []),
        ("User-agent: *|Content-Usage: /other/ train-ai=n|Content-Usage: /p*/1 search=n", ["search=n"]),
        ("License: /rsl.xml|User-agent: *|Allow: /", ["rsl-license=https://a.example/rsl.xml"]),
        ("User-agent: GPTBot|User-agent: ccbot|Disallow: /", ["disallow=CCBot", "disallow=GPTBot"]),
        ("User-agent: GPTBot|Disallow: /drafts/", []),
        ("User-agent: GPTBot|User-agent: *|Disallow: /config", []),
        ("User-agent: *|Disallow: /", []),
    ],
)
def test_robots_signals_are_those_that_apply_to_the_url(lines, expected):
    file = RobotsFile(lines.replace("|", "\n").encode())
    assert list(find_robots_signals(file, "https://a.example/posts/1", "blogcrawl")) == expected


@pytest.mark.parametrize(
    "content", [b"<html>", b"{}", b'[1, {"location": 2}]', b"[" * 100_000, b"\xff"], ids=len
)
def test_invalid_tdmrep_has_no_rules(content):
    assert parse_tdm_rules(content) == []


@deferred_f_from_coro_f
async def test_tdmrep_is_fetched_once_and_its_first_match_applies(serve):
    rules = [{"location": "/1", "tdm-reservation": 0}, {"location": "/", "tdm-reservation": 1}]
    routes = build_robots_route("User-agent: *\nContent-Signal: ai-train=no")
    server = serve(routes | {TDMREP_PATH: (200, {}, json.dumps(rules).encode())})
    signals = await fetch_urls(
        *server.build_urls(2), inspect=lambda crawler, response: get_site_opt_outs(crawler, response.url)
    )
    assert signals == [("ai-train=no", "tdm-reservation"), ("ai-train=no",)]
    assert server.paths.count(TDMREP_PATH) == 1

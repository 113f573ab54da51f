"""The site-wide opt-out and licence signals in robots.txt and in tdmrep.json."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from blogcrawl.extraction.fields.opt_outs import TDM_RESERVATION, parse_content_signal, parse_content_usage
from blogcrawl.middlewares.caches import FAILURE_TTL, FILE_TTL, HOST_CACHE_SIZE, SiteFileCache
from blogcrawl.middlewares.failures import classify_exception
from blogcrawl.middlewares.robotsparser import MAX_PARSED_SIZE, PathPattern, RobotsFile
from blogcrawl.middlewares.robotstxt import build_site_url, get_robots_middleware
from blogcrawl.sources.values import resolve_http_url

# The product tokens of crawlers that collect training data, and those that only control its use.
AI_CRAWLERS = (
    *("AI2Bot", "Amazonbot", "anthropic-ai", "Applebot-Extended", "Bytespider", "CCBot", "ClaudeBot"),
    *("cohere-training-data-crawler", "Google-Extended", "GPTBot", "meta-externalagent"),
)
_PREFERENCE_PARSERS = {"Content-Signal": parse_content_signal, "Content-Usage": parse_content_usage}

type _TdmRule = tuple[PathPattern, bool]  # The location, and whether rights are reserved there.

_compile_pattern = lru_cache(HOST_CACHE_SIZE)(PathPattern)


class SiteOptOutsExtension:
    """Fetches an origin's tdmrep.json only when the signals of one of its URLs are first needed."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._tdm_rules = SiteFileCache(self._fetch_tdm_rules)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def get_signals(self, url: str) -> tuple[str, ...]:
        """Return the sorted signals of robots.txt and tdmrep.json that apply to `url`."""
        robots = get_robots_middleware(self._crawler)
        file = await robots.get_file(url)
        signals = (
            [*find_robots_signals(file, url, robots.product_token)] if isinstance(file, RobotsFile) else []
        )
        rules = await self._tdm_rules.get(build_site_url(url, "/.well-known/tdmrep.json"))
        if next((is_reserved for pattern, is_reserved in rules if pattern.matches(url)), False):
            signals.append(TDM_RESERVATION)
        return tuple(sorted(set(signals)))

    async def _fetch_tdm_rules(self, url: str) -> tuple[list[_TdmRule], float]:
        try:
            response = await self._crawler.engine.download_async(Request(url, NO_CALLBACK))
        except Exception as error:
            return [], FILE_TTL if classify_exception(error).reason.is_permanent else FAILURE_TTL
        if response.status >= 500 or response.status == 429:
            return [], FAILURE_TTL
        return parse_tdm_rules(response.body) if response.status == 200 else [], FILE_TTL


async def get_site_opt_outs(crawler: Crawler, url: str) -> tuple[str, ...]:
    """Return the sorted signals that apply to `url`, for `Document.site_opt_outs`. It does not raise."""
    extension = crawler.get_extension(SiteOptOutsExtension)
    return await extension.get_signals(url) if extension else ()


def find_robots_signals(file: RobotsFile, url: str, product_token: str) -> Iterator[str]:
    """Yield the signals for `url`, such as "ai-train=no", "disallow=GPTBot" and "rsl-license=URL"."""
    for name, parse_preferences in _PREFERENCE_PARSERS.items():
        for preferences in _select_by_path(file.get_values(name, product_token), url):
            yield from parse_preferences(preferences)
    for value in file.get_values("License", product_token):
        if license_url := resolve_http_url(url, value):
            yield f"rsl-license={license_url}"
    # If our own crawler is disallowed too, the rule is not about AI.
    if file.is_allowed(url, product_token):
        yield from (f"disallow={name}" for name in AI_CRAWLERS if not file.is_allowed(url, name.lower()))


def _select_by_path(values: list[str], url: str) -> list[str]:
    """Return the preferences of the records whose optional path is the longest match."""
    matches = []
    for value in values:
        path, *rest = value.split(maxsplit=1) if value.startswith("/") else ("", value)
        if not path or _compile_pattern(path).matches(url):
            matches.append((len(path), "".join(rest)))
    max_length = max((length for length, _ in matches), default=0)
    return [preferences for length, preferences in matches if length == max_length]


def parse_tdm_rules(content: bytes) -> list[_TdmRule]:
    """Return the valid rules of a tdmrep.json in order. The first that matches a URL applies."""
    try:
        rules = json.loads(content) if len(content) <= MAX_PARSED_SIZE else None
    except ValueError, RecursionError:
        return []
    return [
        (_compile_pattern(rule["location"]), rule.get("tdm-reservation") in (1, "1"))
        for rule in (rules if isinstance(rules, list) else ())
        if isinstance(rule, dict) and isinstance(rule.get("location"), str)
    ]

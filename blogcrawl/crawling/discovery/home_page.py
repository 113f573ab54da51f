"""Handles the response to a seed, which may be a home page, a feed or one post, and to a home page."""

import logging

from scrapy.http import HtmlResponse, Response

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.bulk.sources import BulkSources
from blogcrawl.crawling.discovery.links import queue_home_links
from blogcrawl.crawling.discovery.scope import Scope
from blogcrawl.crawling.discovery.url_conventions import is_file
from blogcrawl.crawling.fetching.documents import build_document, store_document
from blogcrawl.crawling.fetching.download import Fetch, FetchFlag
from blogcrawl.crawling.verification.truncation import count_closing_tag
from blogcrawl.extraction.rejection import Rejection
from blogcrawl.middlewares.headers import get_header
from blogcrawl.processing.tasks import PageResult
from blogcrawl.sources.feeds import parse_feed
from blogcrawl.sources.links import find_home_url
from blogcrawl.sources.links.hrefs import has_slug
from blogcrawl.storage.frontier_entry import FrontierEntry, Outcome, Priority, UrlKind, UrlStatus
from blogcrawl.urls import compute_url_key, normalize_url

MIN_HOME_LINK_COUNT = 3  # With fewer links, the home page may be a bot challenge or an empty application.

logger = logging.getLogger(__name__)


async def handle_home(blog: Blog, bulk: BulkSources, entry: FrontierEntry, fetch: Fetch) -> None:
    """Set the blog's scope from a successful `fetch`, queue its links, and set the result of `entry`."""
    response = fetch.response
    assert response
    url, is_seed = normalize_url(response.url) or entry.url, entry.kind == UrlKind.SEED
    content_type = get_header(response.headers, "Content-Type")
    if is_seed and (feed := parse_feed(response.body, response.url, content_type)):
        home_url = normalize_url(feed.home_url or "") or url
        _queue_home(blog, entry, Outcome.FEED, f"{Scope(url).origin}/" if home_url == url else home_url)
        blog.frontier.add(FrontierEntry("feed", url, UrlKind.FEED))
        return
    if not isinstance(response, HtmlResponse):
        entry.set_result(UrlStatus.FAILED, Outcome.WRONG_FORMAT, "neither a web page nor a feed")
        return
    document = build_document(response)
    result = await blog.extract(document)
    content = await blog.extract(fetch.framed_document) if fetch.framed_document else result
    if is_seed and not entry.listed_count and _is_post(entry.url, url, content):
        _queue_home(blog, entry, Outcome.SEED_IS_POST, find_home_url(content.links))
        blog.frontier.add(FrontierEntry(blog.scope.compute_key(url), url, UrlKind.PAGE))
        logger.info("%s is a post, so its blog %s is crawled.", entry.url, blog.scope.home_url)
        return
    # A temporary redirect within the host leads to a language, the latest post or a maintenance page.
    is_temporary = FetchFlag.TEMPORARY_REDIRECT in fetch.flags and Scope(url).host == blog.scope.host
    if not (is_temporary and blog.record.succeeded_at):
        blog.set_home(url)
    blog.evidence.add(result.profile)
    if not count_closing_tag(blog, document, fetch.flags) or result.frame_url:
        entry.validators = None
    bulk.discover_api(result.links)
    link_count = queue_home_links(blog, result.links)
    if result.parts:  # It goes last, so that a post that an archive page also has gets that page's URL.
        blog.record.has_shared_pages = True
        page = FrontierEntry(blog.scope.compute_key(url), url, UrlKind.PAGE, Priority.DEFERRED)
        page.is_listed, page.downloaded_at = True, entry.downloaded_at
        store_document(blog, page, Fetch(flags=fetch.flags, document=document))
        blog.frontier.save(page)
    _set_home_result(entry, result, link_count)


async def detect_bot_challenge(blog: Blog, entry: FrontierEntry, response: Response | None) -> None:
    """Name the cause in the result of `entry` if `response` is an HTTP error that shows a bot challenge."""
    if isinstance(response, HtmlResponse) and response.status >= 400:
        result = await blog.extract(build_document(response))
        if result.rejection == Rejection.BOT_CHALLENGE:
            message = f"{result.rejection} (HTTP {response.status})"
            entry.set_result(UrlStatus.FAILED, Outcome.BOT_CHALLENGE, message)


def _queue_home(blog: Blog, seed: FrontierEntry, outcome: Outcome, home_url: str) -> None:
    seed.set_result(UrlStatus.DONE, outcome)
    blog.set_home(home_url)
    blog.frontier.save(FrontierEntry("home", home_url, UrlKind.HOME))


def _set_home_result(entry: FrontierEntry, result: PageResult, link_count: int) -> None:
    entry.listed_count = max(entry.listed_count, link_count)
    if link_count < MIN_HOME_LINK_COUNT and result.rejection == Rejection.BOT_CHALLENGE:
        entry.set_result(UrlStatus.FAILED, Outcome.BOT_CHALLENGE, result.rejection.value)
    elif link_count < MIN_HOME_LINK_COUNT and result.rejection == Rejection.NEEDS_JAVASCRIPT:
        entry.set_result(UrlStatus.REJECTED, Outcome.NEEDS_JAVASCRIPT, result.rejection.value)
    elif result.is_storage_forbidden and not link_count:
        entry.set_result(UrlStatus.FAILED, Outcome.DISALLOWED, "blocked by a robots directive")
    elif entry.listed_count and not link_count:
        entry.set_result(UrlStatus.REJECTED, Outcome.ERROR_PAGE, "the home page no longer links to the blog")
    else:
        entry.set_result(UrlStatus.DONE, Outcome.HOME)


def _is_post(seed_url: str, url: str, result: PageResult) -> bool:
    """Return whether the seed's page is a post, and not a home page that shows one."""
    key, seed_key = compute_url_key(url), compute_url_key(seed_url)
    has_own_path = seed_key.partition("/")[2] and not key.startswith(f"{seed_key}/")
    if result.rejection or result.parts or not has_own_path:
        return False
    linked_urls = filter(None, map(result.links.resolve, result.links.link_texts))
    subpages = (other for other in linked_urls if compute_url_key(other).startswith(f"{key}/"))
    return not any(has_slug(other[len(url) - 1 :]) and not is_file(other) for other in subpages)

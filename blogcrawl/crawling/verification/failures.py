"""Records visits that yielded nothing. Only positive evidence closes a URL; any other result is retried."""

import time

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.fetching.download import Fetch, FetchFlag
from blogcrawl.middlewares.failures import DownloadFailure, FailureReason
from blogcrawl.storage.frontier_entry import (
    HOME_KINDS,
    PAGE_KINDS,
    FrontierEntry,
    Outcome,
    UrlKind,
    UrlStatus,
)

GUESSED_KINDS = frozenset({UrlKind.FEED_GUESS, UrlKind.SITEMAP_GUESS})
# If robots.txt or a login denies access to these, the blog's posts are still reachable.
OPTIONAL_KINDS = frozenset(
    {*GUESSED_KINDS, UrlKind.FEED, UrlKind.FEED_PAGE, UrlKind.PAGINATION, UrlKind.LISTING}
)
HTTP_OUTCOMES = {404: Outcome.NOT_FOUND, 410: Outcome.GONE, 401: Outcome.FORBIDDEN, 403: Outcome.FORBIDDEN}
# Results that a healthy server also gives. A second, equal result confirms them.
DEFINITE_OUTCOMES = frozenset({Outcome.NOT_FOUND, Outcome.GONE, Outcome.PERMANENT_REDIRECT, Outcome.LOGIN})
# A URL at which no post is expected is closed after this many results of any other type.
MAX_UNCONFIRMED_COUNT = 8
MEDIA_RETRY_COUNT = 2


def record_failed_fetch(blog: Blog, entry: FrontierEntry, fetch: Fetch) -> None:
    """Record a download error, an HTTP error or a redirect out of the blog."""
    if fetch.failure:
        _record_download_failure(blog, entry, fetch.failure)
    elif FetchFlag.UNFOLLOWED_REDIRECT in fetch.flags:
        record_redirect(blog, entry, fetch, "redirects out of the blog")
    elif fetch.response:
        status = fetch.response.status
        outcome = HTTP_OUTCOMES.get(status, Outcome.HTTP_ERROR)
        if outcome in DEFINITE_OUTCOMES:
            record_absence(blog, entry, outcome, "not found")
        elif status in (400, 401, 403) and entry.kind in (*GUESSED_KINDS, UrlKind.FEED, UrlKind.FEED_PAGE):
            record_absence(blog, entry, outcome, f"HTTP {status}")
        else:
            entry.set_result(UrlStatus.FAILED, outcome, f"HTTP {status}")
    entry.checksum = None


def record_redirect(blog: Blog, entry: FrontierEntry, fetch: Fetch, message: str) -> None:
    """Record a redirect that did not lead to the content that `entry` is expected to have."""
    is_temporary = FetchFlag.TEMPORARY_REDIRECT in fetch.flags
    record_absence(
        blog, entry, Outcome.TEMPORARY_REDIRECT if is_temporary else Outcome.PERMANENT_REDIRECT, message
    )


def record_absence(blog: Blog, entry: FrontierEntry, outcome: Outcome, message: str) -> None:
    """Record a response without the expected content, which an outage could also explain."""
    is_definite = outcome in DEFINITE_OUTCOMES
    if entry.kind in GUESSED_KINDS:
        status = UrlStatus.DONE  # storage/requeue.py selects guesses to retry.
    elif entry.expects_post or entry.kind not in (*PAGE_KINDS, UrlKind.FEED_PAGE):
        status = UrlStatus.FAILED
    elif (blog.has_complete_sitemap and (is_definite or entry.kind == UrlKind.FEED_PAGE)) or (
        # A page that a listing links to is likely a post, so two equal results are too few to close it.
        is_definite and entry.outcome == outcome and not (entry.kind == UrlKind.PAGE and entry.is_listed)
    ):
        status = UrlStatus.DONE
    else:
        status = UrlStatus.UNCONFIRMED if entry.failure_count < MAX_UNCONFIRMED_COUNT else UrlStatus.DONE
    entry.set_result(status, outcome, message)
    if is_definite:
        blog.traps.record_miss(entry)


def _record_download_failure(blog: Blog, entry: FrontierEntry, failure: DownloadFailure) -> None:
    reason, message, retry_after = failure
    outcome = Outcome.DISALLOWED if reason == FailureReason.ROBOTS_DISALLOWED else Outcome.DOWNLOAD_ERROR
    is_media = reason == FailureReason.MEDIA_TYPE and not entry.post_id and entry.kind not in HOME_KINDS
    if is_media:  # An outage may also respond with an image.
        is_confirmed = entry.kind in GUESSED_KINDS or entry.failure_count >= MEDIA_RETRY_COUNT
        entry.set_result(UrlStatus.DONE if is_confirmed else UrlStatus.UNCONFIRMED, Outcome.MEDIA, message)
    elif reason == FailureReason.TOO_LARGE:
        entry.set_result(UrlStatus.REJECTED, Outcome.TOO_LARGE, message)
    elif reason.is_permanent and entry.kind in OPTIONAL_KINDS:
        entry.set_result(UrlStatus.DONE, outcome, message)
    else:
        entry.set_result(UrlStatus.FAILED, outcome, message)
    if is_media or entry.status == UrlStatus.DONE:
        blog.traps.record_miss(entry)
    if retry_after and (entry.key.startswith("/") or entry.kind in HOME_KINDS):
        blog.record.blocked_until = time.time() + retry_after

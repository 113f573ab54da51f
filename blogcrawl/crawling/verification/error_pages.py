"""Detects error messages that are served with HTTP status 200, by comparing a blog's pages with each other.

A page that may be one is deferred and gets a checksum, so that it can be compared with the pages after it.
"""

from enum import Enum, auto

from blogcrawl.crawling.blog import Blog
from blogcrawl.crawling.discovery.traps import POST_PATTERN
from blogcrawl.crawling.discovery.url_conventions import is_day_page
from blogcrawl.crawling.pages.visit import Visit
from blogcrawl.crawling.verification.checksums import Checksum, compute_crc, record_checksum
from blogcrawl.crawling.verification.failures import record_absence
from blogcrawl.processing import screening
from blogcrawl.processing.matching import has_similar_text
from blogcrawl.processing.tasks import PageResult, load_corrected_model
from blogcrawl.storage.frontier_entry import FrontierEntry, Outcome, UrlStatus
from blogcrawl.storage.posts import (
    PostRecord,
    compute_hash,
    find_posts_with_text,
    sample_posts,
)

MIN_REPETITION_COUNT = 3
MAX_COMPARED_ENTRY_COUNT = 20
MAX_ERROR_PAGE_CHECKSUM_COUNT = 20
MIN_DATED_POST_COUNT = 5
MAX_RECHECK_COUNT = 4  # The runs that fetch a post again because another URL has its text.


class PageVerdict(Enum):
    """The result of screening a page."""

    PLAUSIBLE = auto()
    REPEATED = auto()  # New pages with different titles have its text.
    SUSPICIOUS = auto()  # It conflicts with what is known about its URL or its blog.
    ERROR = auto()
    GENERATED = auto()  # One of an endless series, such as the empty days of a calendar.


# A page with one of these verdicts is accepted as a post after it has been the same in this many runs.
REQUIRED_RUN_COUNTS = {PageVerdict.REPEATED: 2, PageVerdict.SUSPICIOUS: 3}


def screen_post(
    blog: Blog, visit: Visit, result: PageResult, existing_post: PostRecord | None, *, is_final: bool
) -> PageVerdict:
    """Screen a page that is classified as a post. `existing_post` is the post that its URL had."""
    entry, title = visit.entry, result.item["title"]
    is_replaced = existing_post and not has_similar_text(
        existing_post, compute_hash(result.item["text"]), result.content
    )
    is_retitled = existing_post and existing_post.title != title
    if _is_annotated(blog, result) or not (
        ((visit.is_redirected_temporarily or is_retitled) and not result.is_dated)
        or is_replaced
        or any(post.title != title for post, _ in _find_posts_with_text(blog, entry, result))
        or may_be_generated(entry)
        or screening.may_be_error_page(visit.document, result, entry.link_text)
    ):
        entry.checksum = None
        return PageVerdict.PLAUSIBLE
    record_checksum(entry, result, is_post=True)
    verdict = compare_with_other_pages(blog, entry, result, is_post=True)
    if existing_post and not is_replaced and not is_retitled and verdict != PageVerdict.ERROR:
        return PageVerdict.PLAUSIBLE
    if (verdict == PageVerdict.REPEATED and existing_post) or (
        verdict == PageVerdict.PLAUSIBLE and is_final and _is_anomalous(blog, visit, result, existing_post)
    ):
        verdict = PageVerdict.SUSPICIOUS
    is_confirmed = verdict in REQUIRED_RUN_COUNTS and entry.failure_count + 1 >= REQUIRED_RUN_COUNTS[verdict]
    return PageVerdict.PLAUSIBLE if is_confirmed else verdict


def may_be_generated(entry: FrontierEntry) -> bool:
    """Return whether the URL may be a day of a calendar, whatever the length of its text."""
    return not entry.expects_post and is_day_page(entry.key)


def needs_checksum(visit: Visit, result: PageResult, *, has_own_links: bool) -> bool:
    """Return whether a deferred page that may be no post is evidence for the pages decided before it."""
    # A listing has links of its own, and its extracted text may be that of a post.
    return may_be_generated(visit.entry) or not (
        has_own_links
        or screening.has_past_date(result)
        or screening.has_expected_title(visit.document, result, visit.entry.link_text)
    )


def reopen_repeated_text(blog: Blog, visit: Visit, result: PageResult) -> None:
    """Queue the page and the posts with its text for later runs, if that text may be an error message."""
    entry, document = visit.target, visit.document
    if entry.failure_count >= MAX_RECHECK_COUNT or not (others := _find_posts_with_text(blog, entry, result)):
        return
    if all(post.title == result.item["title"] for post, _ in others):
        is_alias = screening.has_past_date(result) and not (entry.expects_post or entry.is_listed)
        if is_alias or screening.has_expected_title(document, result, entry.link_text):
            return
    if not screening.matches_entry_text(document.entry, result) and not _is_annotated(blog, result):
        entry.status = UrlStatus.UNCONFIRMED
        _mark_unconfirmed(blog, [other for _, other in others])


def record_verdict(blog: Blog, entry: FrontierEntry, verdict: PageVerdict) -> None:
    """Set the result of `entry` for any verdict but PLAUSIBLE."""
    if verdict == PageVerdict.GENERATED or not entry.expects_post:
        blog.traps.record_miss(entry)
    if verdict == PageVerdict.GENERATED:
        entry.set_result(UrlStatus.DONE, Outcome.NOT_A_POST, "one of a series of generated pages")
    else:
        record_absence(blog, entry, Outcome.ERROR_PAGE, "error page with HTTP status 200")


def compare_with_other_pages(
    blog: Blog, entry: FrontierEntry, result: PageResult, *, is_post: bool
) -> PageVerdict:
    """Return the verdict on a page with a checksum, given the other URLs that have served the same text."""
    error_checksums, checksum = blog.record.error_page_checksums, Checksum.from_entry(entry)
    if entry.checksum in error_checksums:
        return PageVerdict.ERROR
    is_dated, posts = is_post and screening.has_past_date(result), _find_posts_with_text(blog, entry, result)
    candidates = blog.frontier.find_by_checksum(checksum.masked_text, MAX_COMPARED_ENTRY_COUNT)
    similar = [
        other
        for other in candidates
        if other.outcome != Outcome.COPY and _is_unrelated(blog, entry, result, other)
    ]
    equal = [entry, *(other for other in similar if other.checksum == entry.checksum)]
    expected_count = sum(other.expects_post for other in equal)
    # One post may have two URLs, but then its blog announces only one of them.
    if expected_count >= 2 or (not is_dated and len(equal) >= 2 + expected_count):
        _mark_unconfirmed(blog, equal[1:] + [other for _, other in posts])
        if is_post and len(equal) <= MIN_REPETITION_COUNT and not screening.has_message_length(result):
            return PageVerdict.SUSPICIOUS  # A long text at a few URLs may still be one post.
        error_checksums[:] = [*error_checksums, "".join(checksum)][-MAX_ERROR_PAGE_CHECKSUM_COUNT:]
        return PageVerdict.ERROR
    if not result.item["text"]:
        return PageVerdict.PLAUSIBLE
    chain_length = 1 + sum(_is_in_chain(blog, other) for other in similar)
    if not entry.is_announced and chain_length >= MIN_REPETITION_COUNT:
        return PageVerdict.GENERATED
    checksums = [checksum, *map(Checksum.from_entry, similar)]
    same_title_count = sum(
        (other.title, other.date) == (checksum.title, checksum.date) for other in checksums
    )
    if not is_dated and same_title_count >= MIN_REPETITION_COUNT and result.item["title"]:
        return PageVerdict.SUSPICIOUS  # The message includes a time or a request ID.
    titles = {other.title for other in checksums if other.text == checksum.text}
    is_repeated = len(titles.union(compute_crc(post.title) for post, _ in posts)) >= (
        2 if entry.post_id else MIN_REPETITION_COUNT
    )
    return PageVerdict.REPEATED if is_repeated and not result.content.has_media else PageVerdict.PLAUSIBLE


def _is_annotated(blog: Blog, result: PageResult) -> bool:
    corrections = load_corrected_model(blog.config).corrections
    return corrections.is_annotated_post(result.item["url"], result.item["text"])


def _find_posts_with_text(
    blog: Blog, entry: FrontierEntry, result: PageResult
) -> list[tuple[PostRecord, FrontierEntry]]:
    """Return a few posts that have the text of `result` at unrelated URLs, each with its entry."""
    text = result.item["text"]
    posts = find_posts_with_text(blog.database, blog.record.id, compute_hash(text)) if text else []
    pairs = ((post, blog.frontier.find_by_post(post.id)) for post in posts if post.id != entry.post_id)
    return [(post, other) for post, other in pairs if other and _is_unrelated(blog, entry, result, other)]


def _is_anomalous(blog: Blog, visit: Visit, result: PageResult, existing_post: PostRecord | None) -> bool:
    """Return whether an undated page conflicts with its known post, its feed entry or the blog's posts."""
    document, link_text = visit.document, visit.entry.link_text
    if result.is_dated or not result.item["text"]:
        return False
    if existing_post and existing_post.title != result.item["title"]:
        return True
    if visit.is_redirected_temporarily and screening.has_message_length(result):
        return True
    if screening.has_expected_title(document, result, link_text):
        return False
    if document.entry and screening.has_message_length(result):
        return True
    if result.profile.override:  # The user has labelled a similar undated page as a post.
        return False
    has_other_date = result.item["published"] and not document.entry  # From its URL.
    return not has_other_date and not result.content.has_media and _is_blog_dated(blog)


def _is_blog_dated(blog: Blog) -> bool:
    """Return whether the blog has several posts, and a sample of them has no undated one."""
    posts = sample_posts(blog.database, blog.record.id)
    return len(posts) >= MIN_DATED_POST_COUNT and all(post.published for post in posts)


def _mark_unconfirmed(blog: Blog, entries: list[FrontierEntry]) -> None:
    for entry in entries:
        if entry.status == UrlStatus.DONE:
            entry.status, entry.validators = UrlStatus.UNCONFIRMED, None
            blog.frontier.save(entry)


def _is_unrelated(blog: Blog, entry: FrontierEntry, result: PageResult, other: FrontierEntry) -> bool:
    """Return False if `other` is the page's canonical URL, or one key extends the other's path or query."""
    shorter, longer = sorted((entry.key, other.key), key=len)
    if longer.startswith(shorter) and longer[len(shorter) : len(shorter) + 1] in "/?&":
        return False
    return not result.links.canonical_url or other.key != blog.scope.compute_key(result.links.canonical_url)


def _is_in_chain(blog: Blog, entry: FrontierEntry) -> bool:
    """Return whether the entry was found only through a post, or through a page with its own URL pattern."""
    patterns = (POST_PATTERN, blog.compute_pattern(entry.key))
    return not entry.is_announced and entry.referrer_pattern in patterns

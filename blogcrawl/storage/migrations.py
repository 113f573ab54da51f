"""Migrates a state of version 1 to the present schema."""

import json
import re
import struct
from sqlite3 import Connection, Cursor, Row

from blogcrawl.storage.blogs import BlogRecord
from blogcrawl.storage.database import CorruptStateError
from blogcrawl.storage.frontier import Frontier
from blogcrawl.storage.frontier_entry import FrontierEntry, Outcome, Priority, UrlKind, UrlStatus
from blogcrawl.storage.posts import PostRecord, save_post
from blogcrawl.storage.schema import SCHEMA
from blogcrawl.urls import SESSION_PATH_PARAMETER, normalize_url

TABLES = ("outputs", "blogs", "templates", "addresses", "samples", "posts")
COPY_TABLES = """
INSERT INTO outputs SELECT * FROM old_outputs;
INSERT INTO templates SELECT * FROM old_templates;
INSERT INTO documents SELECT blog, key, 0, NOT studied, 0, url, fetched_at, 'page',
    json_object('content-type', coalesce(CAST(content_type AS TEXT), '')), '[]', body
    FROM old_samples WHERE key NOT LIKE '%;jsessionid=%';
CREATE INDEX old_addresses_by_post ON old_addresses (post);
"""
COPY_DOWNLOAD_TIMES = """UPDATE urls SET downloaded_at = coalesce(unixepoch(documents.fetched_at), 1)
    FROM documents WHERE (documents.blog_id, documents.key) = (urls.blog_id, urls.key)"""
SELECT_POSTS = """SELECT *, (
    SELECT url FROM old_addresses WHERE post = old_posts.id ORDER BY outcome = 'copy', visited_at DESC LIMIT 1
) AS url FROM old_posts"""
# Indexed by the column `rank`, minus 1.
KINDS = [
    UrlKind(name)
    for name in "seed home feed sitemap sitemap_part sitemap_guess page feed_page page page pagination "
    "listing page".split()
]
COPY_RANK = 13
STATUSES = {
    "due": UrlStatus.PENDING,
    "set_aside": UrlStatus.SAMPLED,
    "later": UrlStatus.POSTPONED,
    "failed": UrlStatus.FAILED,
    "doubted": UrlStatus.UNVERIFIED,
    "refused": UrlStatus.REJECTED,
    "passed_over": UrlStatus.SKIPPED,
    "done": UrlStatus.DONE,
}
# Version 1 stored messages only. The first pattern that matches the start of a message applies.
OUTCOMES = {
    "home$": Outcome.HOME,
    "feed$": Outcome.FEED,
    "sitemap$": Outcome.SITEMAP,
    "post$": Outcome.POST,
    "copy$": Outcome.COPY,
    "listing|not a post|attachment|product|empty": Outcome.NOT_A_POST,
    "outside since": Outcome.OUTSIDE_DATE_RANGE,
    "no feed|no sitemap|not HTML|neither a web page": Outcome.WRONG_FORMAT,
    "not found": Outcome.NOT_FOUND,
    "login": Outcome.LOGIN,
    "redirects out": Outcome.TEMPORARY_REDIRECT,
    "blocked by robots": Outcome.DISALLOWED,
    "HTTP": Outcome.HTTP_ERROR,
    "an empty page|the home page": Outcome.ERROR_PAGE,
    "bot wall": Outcome.BOT_CHALLENGE,
    "needs JavaScript": Outcome.NEEDS_JAVASCRIPT,
    ".*(large|deeply)": Outcome.TOO_LARGE,
    "error ": Outcome.INTERNAL_ERROR,
    "": Outcome.DOWNLOAD_ERROR,
}


def migrate_version1(database: Connection) -> None:
    """Rewrite the state in one transaction, so that a kill or an error leaves version 1 intact."""
    renames = "".join(f"ALTER TABLE {table} RENAME TO old_{table};" for table in TABLES)
    with database:
        database.executescript(f"BEGIN IMMEDIATE; {renames} {SCHEMA} {COPY_TABLES}")
        try:
            for row in _select_rows(database, "SELECT * FROM old_blogs"):
                record = _convert_blog(row["record"]).to_json()
                database.execute("INSERT INTO blogs VALUES (?, ?, ?)", (row["id"], row["key"], record))
            for row in _select_rows(database, "SELECT * FROM old_addresses ORDER BY rowid"):
                # URLs that differed by a session ID now have one key. The URL of a post takes precedence.
                frontier, entry = Frontier(database, row["blog"]), _convert_url(row)
                if not frontier.add(entry) and entry.outcome == Outcome.POST:
                    frontier.save(entry)
            database.execute(COPY_DOWNLOAD_TIMES)
            for row in _select_rows(database, SELECT_POSTS):
                save_post(database, _convert_post(row))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise CorruptStateError("of version 1", error) from None
        for table in TABLES:
            database.execute(f"DROP TABLE old_{table}")


def _select_rows(database: Connection, query: str) -> Cursor:
    cursor = database.cursor()
    cursor.row_factory = Row
    return cursor.execute(query)


def _convert_blog(text: str) -> BlogRecord:
    values = json.loads(text)
    return BlogRecord(
        id=values["id"],
        url=values["url"],
        home_url=values["home"],
        feed_key=values["feed"],
        has_sitemap=values["has_sitemap"],
        has_sitemap_gaps=values["sitemap_has_gaps"],
        has_pagination=values["has_paging"],
        has_unverified_urls=values["has_doubts"],
        has_sampled=values["has_studied"],
        is_sample_extended=values["sample_topped_up"],
        run_number=1,
        started_at=values["completed_at"],
        completed_at=values["completed_at"],
        succeeded_at=values["succeeded_at"],
        blocked_until=values["keep_out_until"],
        new_post_count=values["new_posts"],
        has_failed=values["failed"],
        errors=values["trouble"],
    )


def _convert_url(row: Row) -> FrontierEntry:
    kind, status, message = KINDS[row["rank"] - 1], STATUSES[row["status"]], row["outcome"]
    outcome = message and next(value for pattern, value in OUTCOMES.items() if re.match(pattern, message))
    if kind == UrlKind.FEED and outcome != Outcome.FEED and status != UrlStatus.PENDING:
        kind = UrlKind.FEED_GUESS
    elif outcome == Outcome.SITEMAP:
        # Version 1 did not record which sitemap lists a URL, so each is read again.
        kind, status = UrlKind.SITEMAP if kind == UrlKind.SITEMAP_GUESS else kind, UrlStatus.PENDING
    path, separator, query = row["key"].partition("?")
    key = SESSION_PATH_PARAMETER.sub("", path) + separator + query
    if key != row["key"]:
        key = (SESSION_PATH_PARAMETER.sub("", path).rstrip("/") or "/") + separator + query
        status = UrlStatus.PENDING if status == UrlStatus.SAMPLED else status
    return FrontierEntry(
        key=key,
        url=normalize_url(row["url"]) or row["url"],
        kind=kind,
        priority=Priority.DEFERRED if row["rank"] == COPY_RANK and status == UrlStatus.PENDING else 0,
        status=status,
        outcome=outcome,
        message=message,
        referrer_pattern=row["via"],
        referrer_key=row["source"],
        is_listed=row["listed"],
        listed_count=row["revealed"],
        published=row["published"],
        recency=row["recency"],
        feed_version=row["feed_mark"],
        source_entry=row["entry"],
        sitemap_key=None if row["sitemap_mark"] is None else "",
        sitemap_lastmod=row["sitemap_mark"],
        post_id=None if outcome == Outcome.COPY else row["post"],
        downloaded_at=row["visited_at"],
        visited_run=int(bool(row["visited_at"])),
        failure_count=row["failures"],
    )


def _convert_post(row: Row) -> PostRecord:
    hashes, _, published = row["digest"].partition(" ")
    page_rows, kept_rows = row["page_rows"], row["kept_rows"]
    return PostRecord(
        id=row["id"],
        blog_id=row["blog"],
        revision=row["revision"],
        url=normalize_url(row["url"] or "") or "",
        title=row["title"],
        published=published,
        fetched_at=row["fetched_at"],
        text_hash=hashes.partition("-")[0],
        confidence=row["confidence"],
        discovered_by=row["found_by"],
        # The layout of version 1 in processing/signature.py.
        signature=kept_rows and struct.pack("<II", 1, len(page_rows) // 4) + page_rows + kept_rows,
    )

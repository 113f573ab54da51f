"""Lists posts through WordPress's REST API."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timezone
from typing import Any
from urllib.parse import urlencode

from blogcrawl.extraction.entry import SourceComment, SourceEntry
from blogcrawl.sources.apis.api import ApiPage, ApiPost, Listing
from blogcrawl.sources.values import (
    convert_html_to_text,
    get_list,
    get_string,
    get_value,
    normalize_author,
    normalize_timestamp,
    parse_count,
    parse_datetime,
    parse_json,
    resolve_http_url,
)

_ORDER_BY = {Listing.ALL: "id", Listing.MODIFIED: "modified", Listing.PUBLISHED: "date"}
_FIELDS = "link,guid,title,content,date,date_gmt,modified_gmt,author,tags,categories,_links,_embedded"
# An embedded collection is one page of it, whose size depends on the version of WordPress.
_EMBEDDED_PAGE_SIZES = (10, 100)


@dataclass
class WordPressApi:
    """`root_url` ends in `wp-json/`, or in `?rest_route=/` if the blog has plain permalinks."""

    root_url: str
    include_comments: bool = False
    max_page_size: int = 100

    def build_url(self, listing: Listing, offset: int, page_size: int) -> str:
        """Implement `Api.build_url`."""
        parameters = {
            "orderby": _ORDER_BY[listing],
            "per_page": page_size,
            "offset": offset,
            "_embed": "author,wp:term,wp:featuredmedia" + ",replies" * self.include_comments,
            "_fields": _FIELDS,
        }
        separator = "&" if "?" in self.root_url else "?"
        return f"{self.root_url.rstrip('/')}/wp/v2/posts{separator}{urlencode(parameters, safe=',:')}"

    def parse_page(
        self, body: bytes, headers: Mapping[str, str], offset: int, page_size: int
    ) -> ApiPage | None:
        """Implement `Api.parse_page`."""
        records = parse_json(body)
        if not isinstance(records, list):
            return None
        posts = [post for record in records if (post := self._parse_post(record))]
        if records and not posts:
            return None
        total_count = parse_count(headers.get("x-wp-total"))
        # Plugins can hide some posts of a page or lower the page size, so a short page need not be the last.
        next_offset = offset + len(records)
        is_last = len(records) < page_size if total_count is None else next_offset >= total_count
        return ApiPage(posts, None if is_last or not records else next_offset, total_count)

    def _parse_post(self, record: Any) -> ApiPost | None:
        if not (url := resolve_http_url(self.root_url, get_string(record, "link"))):
            return None
        groups = get_list(record, "_embedded", "wp:term")
        terms = [term for group in groups for term in get_list(group)]
        has_all_terms = not groups or len(terms) >= len(
            get_list(record, "tags") + get_list(record, "categories")
        )
        names = (convert_html_to_text(get_string(term, "name")) for term in terms)
        author = _parse_name(_get_embedded(record, "author"), "name")
        entry = SourceEntry(
            title=convert_html_to_text(get_string(record, "title", "rendered")),
            html=get_string(record, "content", "rendered") if has_all_terms else "",
            author=author,
            author_id=None if author else str(get_value(record, "author")),
            image=get_string(_get_embedded(record, "wp:featuredmedia"), "source_url") or None,
            published=_parse_local_date(record),
            modified=normalize_timestamp(get_string(record, "modified_gmt")),
            tags=tuple(dict.fromkeys(filter(None, names))),
            guid=convert_html_to_text(get_string(record, "guid", "rendered")) or None,
            is_from_api=True,
            comments=_parse_comments(record) if self.include_comments else None,
        )
        return ApiPost(url, entry, is_protected=get_value(record, "content", "protected") is True)


def _parse_comments(record: Any) -> tuple[SourceComment, ...] | None:
    """Return the embedded comments, oldest first, or None if they may be incomplete."""
    replies = _get_embedded(record, "replies") or []
    if not isinstance(replies, list) or len(replies) in _EMBEDDED_PAGE_SIZES:
        return None
    return tuple(
        SourceComment(
            _parse_name(reply, "author_name"),
            get_string(reply, "date") or None,  # In the blog's time zone, as a page shows it.
            get_string(reply, "content", "rendered"),
        )
        for reply in reversed(replies)
    )


def _get_embedded(record: Any, relation: str) -> Any:
    return next(iter(get_list(record, "_embedded", relation)), None)


def _parse_name(record: Any, key: str) -> str | None:
    return normalize_author(convert_html_to_text(get_string(record, key)))


def _parse_local_date(record: Any) -> str | None:
    """Return the publication time with the blog's UTC offset, which is the difference of the two dates."""
    local, utc = (parse_datetime(get_string(record, key)) for key in ("date", "date_gmt"))
    if not local or not utc or abs(local - utc).days:
        return normalize_timestamp(get_string(record, "date")[:10])
    return local.replace(tzinfo=timezone(local - utc)).isoformat()

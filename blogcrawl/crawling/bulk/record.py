"""A post's record from a feed or an API, prepared for comparison with its page or for use instead of it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from blogcrawl.crawling.bulk.affixes import find_affixes, strip_affixes
from blogcrawl.crawling.bulk.markers import DEFECT_MARKERS, compute_markers, hash_last_line, parse_body
from blogcrawl.crawling.bulk.trust import Trust
from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.processing.document import Document, Source

EQUAL_FIELDS = ("url", "title", "text", "truncated", "license", "opt_outs")
REQUIRED_FIELDS = ("published", "author", "tags")  # A record must have those that its page has.


class Record(NamedTuple):
    document: Document
    markers: set[str]
    length: int  # 0 if the source cannot truncate records.
    last_line_hash: int | None


def build_record(document: Document, source: Source, trust: Trust, url_pattern: str) -> Record | None:
    """Return the record in `document.entry`, or None if it cannot be equivalent to its page.

    The record is without the source's header and footer, and has what the blog's pages declare.
    """
    if not (entry := document.entry) or not (html := strip_affixes(entry.html, entry.title, trust.affixes)):
        return None
    body = parse_body(html)
    markers, text_length = compute_markers(document.url, entry.title, html, body)
    # Feeds also list pages that are not posts, which tend to differ in these respects.
    markers |= {
        f"#pattern {url_pattern}",
        f"#dated {bool(entry.published)}",
        f"#summary {entry.is_summary}",
        f"#sitemap {document.in_sitemap}",
    }
    if not entry.author:
        markers.add(f"#author {entry.author_id}")
    if not markers.isdisjoint(DEFECT_MARKERS) or not markers.isdisjoint(trust.rejected_markers):
        return None
    record_document = Document(
        document.url,
        document.fetched_at,
        source=source,
        entry=replace(
            entry,
            html=html,
            author=entry.author or trust.authors.get(entry.author_id or ""),
            license=trust.license,
        ),
        in_sitemap=document.in_sitemap,
        site_opt_outs=tuple(sorted({*document.site_opt_outs, *trust.opt_outs})),
    )
    return Record(record_document, markers, 0 if source == Source.API else text_length, hash_last_line(body))


def learn_from_page(trust: Trust, entry: SourceEntry, page: Document, page_item: Mapping[str, Any]) -> None:
    """Store in `trust` what `build_record` must remove from records or add to them. Later pages test it."""
    if not entry.author:
        trust.authors.setdefault(entry.author_id or "", page_item["author"])
    if not trust.agreement_count:
        trust.affixes = find_affixes(entry.html, entry.title, page_item["text"])
        trust.opt_outs = tuple(sorted(set(page_item["opt_outs"]).difference(page.site_opt_outs)))
        trust.license = None if (page_item["license"] or "") in entry.html else page_item["license"]


def is_equivalent(entry: SourceEntry, record_item: Mapping[str, Any], page_item: Mapping[str, Any]) -> bool:
    """Return whether the item of the record `entry` can replace the item of its page."""
    equal_fields = EQUAL_FIELDS if entry.author else (*EQUAL_FIELDS, "author")
    return all(record_item[name] == page_item[name] for name in equal_fields) and all(
        record_item[name] or not page_item[name] for name in REQUIRED_FIELDS
    )

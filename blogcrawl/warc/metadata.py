"""The JSON of the `metadata` record that precedes each post in a WARC file written by a crawl."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.selectors import Selectors
from blogcrawl.processing.document import Document, Source

METADATA_CONTENT_TYPE = "application/x-blogcrawl-notes+json"
METADATA_VERSION = 2
# Another header could contain a cookie or a token, or describe a content coding that has been removed.
STORED_HEADERS = (
    *("content-type", "content-language", "date", "last-modified"),
    *("x-robots-tag", "tdm-reservation", "tdm-policy", "content-usage", "content-signal", "link"),
)


@dataclass(frozen=True, slots=True)
class CrawlMetadata:
    """The crawl's metadata for a post, apart from its document."""

    post_id: str
    blog_url: str
    revision: int = 1
    selectors: Selectors | None = None
    is_sample: bool = False  # The blog's template was fitted to this document.


def select_stored_headers(document: Document) -> dict[str, str]:
    """Return the response headers of `document` that are written to a WARC file."""
    return {name: document.headers[name] for name in STORED_HEADERS if name in document.headers}


def serialize_metadata(
    metadata: CrawlMetadata, documents: Sequence[Document], record_ids: Sequence[str]
) -> dict[str, Any]:
    """Return the JSON for a post. `documents` are its pages, and `record_ids` identify their bodies."""
    selectors = metadata.selectors
    return {
        "version": METADATA_VERSION,
        "id": metadata.post_id,
        "blog": metadata.blog_url,
        "revision": metadata.revision,
        "selectors": selectors and {"title": selectors.title, "body": selectors.body, "junk": selectors.junk},
        "sampled": metadata.is_sample,
        "documents": [
            {
                "record_id": record_id,
                "url": document.url,
                "fetched_at": document.fetched_at,
                "headers": select_stored_headers(document),
                "source": document.source.value,
                "entry": document.entry and document.entry.to_json(),
                "in_sitemap": document.in_sitemap,
                "site_opt_outs": list(document.site_opt_outs),
            }
            for document, record_id in zip(documents, record_ids, strict=True)
        ],
    }


def parse_metadata(values: dict[str, Any]) -> CrawlMetadata:
    """Read the JSON of any version. Raises ValueError, LookupError or TypeError if it is not valid."""
    if values["version"] not in range(1, METADATA_VERSION + 1):
        raise ValueError(
            f"the crawl metadata has version {values['version']}; "
            f"this release reads versions 1 to {METADATA_VERSION}"
        )
    selectors = values["selectors"]
    return CrawlMetadata(
        post_id=str(values["id"]),
        blog_url=str(values["blog"]),
        revision=int(values["revision"]),
        selectors=Selectors(selectors["title"], selectors["body"], selectors["junk"]) if selectors else None,
        is_sample=bool(values["sampled"]),
    )


def get_record_ids(values: dict[str, Any], concurrent_record_id: str) -> list[str]:
    """Return the IDs of the records with the post's pages. Version 1 has only WARC-Concurrent-To."""
    if values["version"] == 1:
        return [concurrent_record_id]
    return [str(description["record_id"]) for description in values["documents"]]


def restore_document(values: dict[str, Any], records: Sequence[Document]) -> Document:
    """Return the post's document. `records` have the content of the records that `get_record_ids` names."""
    if values["version"] == 1:
        [record] = records
        entry = (
            SourceEntry.from_json({"title": "", "html": ""} | values["entry"]) if values["entry"] else None
        )
        return Document(record.url, record.fetched_at, record.body, record.headers, entry=entry)
    first, *others = zip(values["documents"], records, strict=True)
    return _restore_page(*first, continuations=tuple(_restore_page(*page) for page in others))


def _restore_page(
    description: dict[str, Any], record: Document, continuations: tuple[Document, ...] = ()
) -> Document:
    source = Source(description["source"])
    entry = SourceEntry.from_json(description["entry"]) if description["entry"] else None
    return Document(
        url=str(description["url"]),
        fetched_at=str(description["fetched_at"]),
        body=b"" if source in (Source.FEED, Source.API) or (entry and entry.is_part) else record.body,
        headers=dict(description["headers"]),
        source=source,
        entry=entry,
        in_sitemap=bool(description["in_sitemap"]),
        site_opt_outs=tuple(description["site_opt_outs"]),
        continuations=continuations,
    )

"""The one function that turns a document into an item. Its arguments and result are picklable."""

import json
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from blogcrawl.extraction.corrections.site import SiteCorrections
from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.extractor import extract_post
from blogcrawl.extraction.fields.opt_outs import forbids_following, forbids_storage
from blogcrawl.extraction.model import Model, load_model
from blogcrawl.extraction.multi_post.splitting import split_posts
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.page_type.profile import PageProfile, profile_page
from blogcrawl.extraction.post import Post
from blogcrawl.extraction.rejection import Rejection
from blogcrawl.extraction.selectors import Selectors
from blogcrawl.extraction.template.template import Template
from blogcrawl.processing.continuations import is_continuation, is_repetition, join_items
from blogcrawl.processing.document import Document, Source
from blogcrawl.processing.signature import PageContent, compute_content, join_contents
from blogcrawl.schema import ITEM_FIELDS
from blogcrawl.sources.links import PageLinks, collect_links, find_continuation_url
from blogcrawl.urls import compute_part_id, compute_post_id, normalize_url

LISTING_FEATURES = ("is_listing_url", "has_taxonomy_affix", "title_links_elsewhere")
CORE_FIELDS = frozenset({"title", "text", "published"})  # The extracted fields that decide about a page.
MAX_ABRIDGED_PROBABILITY = 0.05  # If more of these pages were posts, extracting them again would cost more.
CLOSING_TAG_WINDOW = 1024  # The last bytes of a page, where its closing tag usually is.


@dataclass(frozen=True, slots=True)
class ExtractionConfig:
    """The inputs of extraction that are the same for every document of a blog."""

    blog_url: str
    model: str | None = None  # A shipped model's name, or a path.
    selectors: Selectors | None = None
    templates: tuple[str, ...] = ()  # As JSON.
    optional_fields: frozenset[str] = frozenset()
    corrections: tuple[str, ...] = ()  # Each a SiteCorrections as JSON. They precede the model's own.
    splits_pages: bool = False  # Whether to look for several posts on one page.
    has_shared_pages: bool = False  # Whether a page of the blog has had several posts.
    abridges_items: bool = False  # Whether a page that is very probably no post gets only CORE_FIELDS.


@dataclass(frozen=True, slots=True)
class PageResult:
    item: dict[str, Any]  # Revision 1 of the post, or the best guess if the page is not one.
    rejection: Rejection | None  # As far as this page alone shows.
    fits_template: bool
    links: PageLinks
    content: PageContent
    profile: PageProfile  # For the blog-wide decision whether the page is a post.
    is_dated: bool  # The page itself gives the date.
    resembles_listing: bool = False  # If it shows a whole post, that post may have a page of its own.
    unmatched_selectors: tuple[str, ...] = ()
    is_storage_forbidden: bool = False  # A robots directive that names this crawler forbids an item.
    frame_url: str | None = None  # The frame that has the content, if the page itself has no post.
    continuation_url: str | None = None  # The second page, if this is the first page of a post.
    page_count: int = 1  # The pages that `item` joins: the document, and the first of its continuations.
    has_foreign_page: bool = False  # A continuation had another title, so `item` may be incomplete.
    parts: tuple[PageResult, ...] = ()  # The posts of a page that has several, with `splits_pages`.
    is_abridged: bool = False  # `item` has only CORE_FIELDS. `complete_result` adds the others.
    part_document: Document | None = None  # Of one of those posts alone, to store instead of its page.


def extract_page(document: Document, config: ExtractionConfig, page: Page | None = None) -> PageResult:
    """Extract the post and the links of `document`, and join its continuations.

    `page` is the result of `parse_document`, if the caller has it.
    """
    post = extract_document_post(document, config, page)
    posts, has_foreign_page = [post], False
    for continuation in document.continuations:
        other = extract_document_post(continuation, config)
        if (has_foreign_page := not is_continuation(post, other)) or is_repetition(posts, other):
            break
        posts.append(other)
    is_abridged = (
        config.abridges_items
        and post.assessment.probability < MAX_ABRIDGED_PROBABILITY
        and not (document.entry or document.continuations)
    )
    item = _build_item(post, document, config, is_abridged=is_abridged)
    links = _collect_allowed_links(post.page, document)
    result = PageResult(
        item=join_items(item, posts) if len(posts) > 1 else item,
        rejection=post.rejection,
        fits_template=post.fits_template,
        links=links,
        content=join_contents(list(map(compute_content, posts))),
        profile=profile_page(post),
        is_dated=post.assessment.content.is_dated,
        resembles_listing=any(post.assessment.features[name] for name in LISTING_FEATURES),
        unmatched_selectors=post.unmatched_selectors,
        is_storage_forbidden=forbids_storage(post.page),
        frame_url=links.frame_url if post.rejection or not post.text else None,
        continuation_url=find_continuation_url(document.url, links, 2) if document.body else None,
        page_count=len(posts),
        has_foreign_page=has_foreign_page,
        is_abridged=is_abridged,
    )
    may_split = (
        config.splits_pages and document.body and not (document.entry and document.entry.title == post.title)
    )
    return replace(result, parts=tuple(_split_page(result, post, document, config))) if may_split else result


def complete_result(result: PageResult, document: Document, config: ExtractionConfig) -> PageResult:
    """Return `result`, which is from `document`, with every field in its item."""
    if not result.is_abridged:
        return result
    item = _build_item(extract_document_post(document, config), document, config)
    return replace(result, item=item, is_abridged=False)


def extract_links(document: Document) -> PageLinks:
    """Return only the links of `document`, at a fraction of the cost of `extract_page`."""
    return _collect_allowed_links(parse_document(document), document)


def extract_document_post(document: Document, config: ExtractionConfig, page: Page | None = None) -> Post:
    """Return the post of `document` with its parsed page, for callers in the same process."""
    templates = [_load_template(template) for template in config.templates]
    page = page or parse_document(document)
    return extract_post(page, load_corrected_model(config), templates, config.selectors)


def load_corrected_model(config: ExtractionConfig) -> Model:
    """Return the model of `config`, with the corrections of `config`."""
    model = load_model(config.model)
    return _add_corrections(model, config.corrections) if config.corrections else model


@lru_cache(maxsize=256)
def _add_corrections(model: Model, sources: tuple[str, ...]) -> Model:
    sites = tuple(SiteCorrections.from_json(json.loads(source)) for source in sources)
    return replace(model, corrections=model.corrections.extend(sites))


def parse_document(document: Document) -> Page:
    """Return the page of `document`. For a record of a feed or an API, that is the post's body alone."""
    is_part = bool(document.entry and document.entry.is_part)
    is_fragment = is_part or document.source in (Source.FEED, Source.API)
    return Page(
        document.entry.html if is_fragment and document.entry else document.body,
        normalize_url(document.url),
        document.entry,
        headers=document.headers,
        site_opt_outs=document.site_opt_outs,
        is_fragment=is_fragment,
    )


def has_closing_tag(document: Document) -> bool:
    """Return whether the body of `document` has </body> or </html>, without parsing it."""
    return Page(document.body[-CLOSING_TAG_WINDOW:]).has_closing_tag or Page(document.body).has_closing_tag


def compute_extractor_key(config: ExtractionConfig, source: Source = Source.PAGE) -> str:
    """Return a value that changes with the release, the model, the selectors and `source`.

    If the blog has corrections, a colon and the result of `compute_corrections_key` follow.
    """
    key = _hash_extractor(config.model, config.selectors, source)
    return f"{key}:{compute_corrections_key(config)}" if config.corrections else key


def compute_corrections_key(config: ExtractionConfig) -> str:
    """Return a value that changes with `config.corrections`, or "" if there are none."""
    return f"{zlib.crc32(''.join(config.corrections).encode()):08x}" if config.corrections else ""


@lru_cache(maxsize=1024)
def _hash_extractor(model: str | None, selectors: Selectors | None, source: Source) -> str:
    model_checksum = 0
    if model and Path(model).is_file():
        model_checksum = zlib.crc32(Path(model).read_bytes())
    description = repr((_get_release(), model_checksum or model, selectors, source.value))
    return f"{zlib.crc32(description.encode(errors='replace')):08x}"


@lru_cache(maxsize=1)
def _get_release() -> str:
    try:
        return version("blogcrawl")
    except PackageNotFoundError:  # Scrapyd runs the project from an egg.
        return ""


def _split_page(
    whole: PageResult, post: Post, document: Document, config: ExtractionConfig
) -> Iterator[PageResult]:
    """Yield the page's posts, oldest first. Their IDs do not depend on the page, which they move between."""
    counts = Counter[str]()
    for url, part in reversed(
        split_posts(post.page, load_model(config.model), is_expected=config.has_shared_pages)
    ):
        name = f"{(part.published or '')[:10]} {url.partition('#')[2] if url else part.title}"
        counts[name] += 1
        item = _build_item(part, document, config)
        item["id"] = compute_part_id(config.blog_url, f"{name} {counts[name]}")
        item["url"] = url or item["url"]
        entry = SourceEntry(
            part.title, part.html, part.author, part.published, license=part.license, is_part=True
        )
        part_document = replace(
            document, url=item["url"], body=b"", entry=entry, site_opt_outs=tuple(part.opt_outs)
        )
        content = compute_content(part, is_page_shared=True)
        yield replace(
            whole, item=item, rejection=None, content=content, is_abridged=False, part_document=part_document
        )


def _collect_allowed_links(page: Page, document: Document) -> PageLinks:
    links = collect_links(page, keep_hash_routes=document.source is Source.BROWSER)
    return replace(links, link_texts={}, numbered_hrefs=()) if forbids_following(page) else links


def _build_item(
    post: Post, document: Document, config: ExtractionConfig, *, is_abridged: bool = False
) -> dict[str, Any]:
    crawl_values = {
        "id": compute_post_id(document.url),
        "url": normalize_url(document.url) or document.url,
        "blog": config.blog_url,
        "revision": 1,
        "fetched_at": document.fetched_at,
        "source": document.source.value,
        "deleted": False,
    }
    return {
        field.name: getattr(post, field.name) if field.is_extracted else crawl_values[field.name]
        for field in ITEM_FIELDS
        if not field.is_optional or field.name in config.optional_fields
        if not (is_abridged and field.is_extracted) or field.name in CORE_FIELDS
    }


_load_template = lru_cache(maxsize=1024)(Template.from_json)

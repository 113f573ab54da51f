"""Finds the URL of a post's licence."""

import re
from collections.abc import Iterator

from turbohtml import Element

from blogcrawl.extraction.fields.links import resolve_url
from blogcrawl.extraction.html.table import IntArray
from blogcrawl.extraction.page import Page

_CREATIVE_COMMONS_URL = re.compile(r"creativecommons\.org/(?:licenses|publicdomain)/")
_LINK_HEADER = re.compile(r'(?i)<([^<>]*)>[^<]*?;\s*rel\s*=\s*"?(?:[\w ]* )?license\b')
_LICENSE_META_NAMES = ("dcterms.license", "dc.license", "license")
_THIRD_PARTY_CREDIT = re.compile(
    r"(?i)\b(?:photo|foto|image|picture|icon|illustration|font|theme|template|wikimedia|flickr)"
)
_RSL_PREFIX = "rsl-license="  # The opt-out for a License line in robots.txt.
_MAX_CANDIDATES = 50
_MAX_NOTICE_LENGTH = 400


def find_license(page: Page, body_rows: IntArray) -> str | None:
    """Return the URL of the licence that the page declares, else its entry, else robots.txt."""
    urls = (resolve_url(page, reference) for reference in _iter_references(page, body_rows))
    return next(filter(None, urls), None)


def _iter_references(page: Page, body_rows: IntArray) -> Iterator[object]:
    data = page.structured_data
    for work in data.posts[:1] + data.web_pages[:1]:
        for value in data.resolve_values(work.get("license")):
            yield from _filter_absolute(
                value.get("url", value.get("@id")) if isinstance(value, dict) else value
            )
    for name in _LICENSE_META_NAMES:
        yield from _filter_absolute(data.meta.get(name))
    select = page.document.select
    yield from (link.attr("href") for link in select('link[rel~="license" i]'))
    yield from _LINK_HEADER.findall((page.headers or {}).get("link", ""))
    license_links = select('a[href*="creativecommons"]')
    elements = select('a[rel~="license" i]')
    elements += (link for link in license_links if _CREATIVE_COMMONS_URL.search(link.attr("href") or ""))
    if elements := elements[:_MAX_CANDIDATES]:
        body_links = {span[0] for row in body_rows.tolist() for span in page.table.inline_spans[row]}
        yield from (link.attr("href") for link in elements if _is_post_license(link, link in body_links))
    yield page.entry and page.entry.license
    yield from (name.removeprefix(_RSL_PREFIX) for name in page.site_opt_outs if name.startswith(_RSL_PREFIX))


def _filter_absolute(value: object) -> Iterator[str]:
    """Metadata often holds the licence's name, which must not be resolved as a relative URL."""
    if isinstance(value, str) and "//" in value:
        yield value


def _is_post_license(link: Element, is_in_body: bool) -> bool:
    """Return False for the credit of an image or a theme, and for a licence that the post only mentions."""
    if link.closest("figure, blockquote, .wp-caption, .comment") is not None:
        return False
    if is_in_body and "license" not in (link.attr("rel") or "").lower():
        return False
    notice = (link.parent or link).text
    return len(notice) > _MAX_NOTICE_LENGTH or not _THIRD_PARTY_CREDIT.search(
        notice.partition(link.text or "\0")[0]
    )

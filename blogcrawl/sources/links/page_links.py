"""Collects the links of a page as plain data. This runs on every page, so callers interpret the links."""

import re
from dataclasses import dataclass

from blogcrawl.extraction.page import Page
from blogcrawl.sources.links.frames import find_frame_url
from blogcrawl.sources.links.hrefs import has_slug, is_rooted, resolve_href
from blogcrawl.urls import HASH_ROUTE, compute_url_key

MAX_LINK_TEXT_LENGTH = 200
_WORDPRESS_API_RELATION = "https://api.w.org/"
_WORDPRESS_API_HEADER = re.compile(r"""<([^<>]+)>\s*;\s*rel=["']?https://api\.w\.org/""")
_FEED_TYPE = re.compile(r"(?i)rss|atom|rdf|feed\+json")
_NUMBER_SUFFIX = re.compile(r"(?:^|/)\d{1,3}/?$|[_-]\d\d?\.s?html?$")
_MAX_NUMBER_SUFFIX_LENGTH = len("_99.shtml")
_PAGE_PARAMETER = re.compile(r"[?&](?:page|paged|pg)=\d")
# The pager of a post's comments. The classes of <body> and <article> describe the whole page.
_COMMENT_CONTAINER = "[id*=comment i], :is(nav, ul, ol, section, div)[class^=comment i]"


@dataclass(frozen=True, slots=True)
class PageLinks:
    """The links of one page. An href is unresolved, because most repeat on every page of a blog."""

    url: str
    base_url: str
    link_texts: dict[str, str]  # The longest text for each href, in document order and without fragments.
    canonical_url: str | None = None
    feed_hrefs: tuple[str, ...] = ()  # Advertised with <link rel="alternate">.
    api_href: str | None = None  # The root of WordPress's REST API.
    home_href: str | None = None  # Marked with rel="home".
    numbered_hrefs: tuple[str, ...] = ()  # Those that may select a page of a post or of a listing.
    frame_url: str | None = None  # A frame on the same host, if the page has hardly any text of its own.

    @property
    def hrefs(self) -> list[str]:
        """The unresolved hrefs, in document order."""
        return list(self.link_texts)

    def resolve(self, href: str | None) -> str | None:
        """Return the URL of `href` on this page."""
        return resolve_href(self.base_url, href) if href else None


def collect_links(page: Page, *, keep_hash_routes: bool = False) -> PageLinks:
    """Return the links that a crawl may follow from `page`. Only a browser can follow a hash route."""
    link_texts: dict[str, str] = {}
    hrefs_by_relation: dict[str, str] = {}
    numbered_hrefs, feed_hrefs = [], []
    for anchor in page.document.iter_elements(("a", "area")):
        href, _, fragment = (anchor.attr("href") or "").partition("#")
        if keep_hash_routes and HASH_ROUTE.match(fragment):
            href += f"#{fragment}"
        if not (href := href.strip()):
            continue
        text = anchor.text.strip()
        if len(text) >= len(link_texts.get(href, "")):
            link_texts[href] = text[:MAX_LINK_TEXT_LENGTH]
        if _is_numbered(href) and "comment" not in fragment and not anchor.closest(_COMMENT_CONTAINER):
            numbered_hrefs.append(href)
    for element in (*page.document.select("link[rel][href]"), *page.document.select("a[rel~=home][href]")):
        href = (element.attr("href") or "").partition("#")[0].strip()
        for relation in (element.attr("rel") or "").lower().split() if href else ():
            hrefs_by_relation.setdefault(relation, href)
            if relation == "alternate" and _FEED_TYPE.search(element.attr("type") or ""):
                feed_hrefs.append(href)
    frames = []
    for element in (each for tag in ("option", "frame", "iframe") for each in page.document.select(tag)):
        if element.tag != "option":
            frames.append(element)
        if element.tag == "frame" and (source := (element.attr("src") or "").partition("#")[0].strip()):
            link_texts.setdefault(source, "")
        elif element.tag == "option" and is_rooted(value := element.attr("value") or ""):  # A menu of months.
            link_texts.setdefault(
                value.partition("#")[0].strip(), element.text.strip()[:MAX_LINK_TEXT_LENGTH]
            )
    for relation in ("next", "prev"):
        if href := hrefs_by_relation.get(relation, ""):
            link_texts.setdefault(href, "")
            numbered_hrefs += [href] if _is_numbered(href) else []
    api_header = _WORDPRESS_API_HEADER.search((page.headers or {}).get("link", ""))
    return PageLinks(
        url=page.url or "",
        base_url=page.base_url,
        link_texts=link_texts,
        canonical_url=_get_canonical_url(page, hrefs_by_relation.get("canonical")),
        feed_hrefs=tuple(feed_hrefs),
        api_href=hrefs_by_relation.get(_WORDPRESS_API_RELATION) or (api_header[1] if api_header else None),
        home_href=hrefs_by_relation.get("home"),
        numbered_hrefs=tuple(numbered_hrefs),
        frame_url=find_frame_url(page, frames),
    )


def _is_numbered(href: str) -> bool:
    """Return whether `href` may select a numbered page. Searching all of every href would be slow."""
    if "=" in href and _PAGE_PARAMETER.search(href):
        return True
    return bool(_NUMBER_SUFFIX.search(href, len(href) - _MAX_NUMBER_SUFFIX_LENGTH))


def _get_canonical_url(page: Page, href: str | None) -> str | None:
    """Return the URL that the page declares as its own, or else /my-post/ for /my-post/?view=wide."""
    if href:
        return resolve_href(page.base_url, href)
    element = page.document.select_one('meta[property="og:url"][content]')
    shared_url = resolve_href(page.base_url, element.attr("content") or "") if element else None
    own_key, shared_key = compute_url_key(page.url or ""), compute_url_key(shared_url or "")
    if shared_key != own_key and shared_key.partition("/")[0] == own_key.partition("/")[0]:
        return shared_url  # One on another host is often stale.
    url, has_query, _ = (page.url or "").partition("?")
    return url if has_query and has_slug(url) else None

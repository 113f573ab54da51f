"""The links from a page to pages of the same site, and the features that they give."""

import math
import posixpath
import re
import zlib
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from turbohtml import Element

from blogcrawl.extraction.page import Page
from blogcrawl.urls import IGNORED_PARAMETER, flatten_hash_route

MAX_ANCHOR_COUNT = 1000
LINK_FEATURES = ("child_link_count", "taxonomy_link_count", "is_in_own_menu")
_TAXONOMY = re.compile(r"[/?](?:tag|label|cat|author)")
_MENUS = "nav, [class*=menu], [id*=menu], [class*=nav], [id*=nav]"


class LinkTarget(NamedTuple):
    key: str  # See `compute_link_key`.
    url_hash: int
    is_taxonomy: bool


class SiteLinks(NamedTuple):
    texts: dict[LinkTarget, str]  # The longest link text of each target, in document order.
    heading_targets: set[LinkTarget | None]
    is_in_own_menu: bool  # A menu links to the page itself.


def collect_site_links(page: Page) -> SiteLinks:
    """Return the links to URLs on the host of `page`, or its relative links if it has no URL."""
    anchors = page.document.select("a[href]")[:MAX_ANCHOR_COUNT]
    own_key, is_in_own_menu = compute_link_key(page.url), False
    texts: dict[LinkTarget, str] = {}
    for anchor, target in zip(anchors, _resolve_anchors(page, anchors), strict=True):
        if target:
            if len(text := anchor.text.strip()) > len(texts.setdefault(target, "")):
                texts[target] = text
            if target.key == own_key and not is_in_own_menu:
                is_in_own_menu = len(text) < 30 and bool(anchor.parent and anchor.parent.closest(_MENUS))
    headings = [heading for tag in ("h1", "h2", "h3") for heading in page.document.select(tag)]
    heading_anchors = list(filter(None, map(_find_anchor, headings)))
    return SiteLinks(texts, set(_resolve_anchors(page, heading_anchors)), is_in_own_menu)


def compute_link_features(page: Page, links: SiteLinks) -> tuple[float, ...]:
    """Return the values of LINK_FEATURES."""
    prefix = compute_link_key(page.url) + "/"
    return (
        min(sum([target.key.startswith(prefix) for target in links.texts]), 8),
        math.log2(sum([target.is_taxonomy for target in links.texts]) + 1),
        links.is_in_own_menu,
    )


def has_site_navigation(page: Page) -> bool:
    """Return whether `page` links to at least two URLs of its own site."""
    targets = set[LinkTarget]()
    for anchor in page.document.select("a[href]"):
        targets.update(filter(None, _resolve_anchors(page, [anchor])))
        if len(targets) > 1:
            return True
    return False


def links_elsewhere(page: Page, element: Element) -> bool:
    """Return whether `element` links to a page of the same site other than `page` and the home page."""
    anchor = page.url and _find_anchor(element)
    target = _resolve_anchors(page, [anchor])[0] if anchor else None
    return target is not None and target.key not in ("/", compute_link_key(page.url))


def compute_link_key(url: str | None) -> str:
    """Return the path and query of `url` in a form that is equal for their usual spellings."""
    _, path, query = _split_url(url or "")
    return _build_key(path, query)


def hash_url(url: str | None) -> int:
    """Return the `url_hash` of a link to `url`."""
    return hash_string(compute_link_key(url))


def hash_string(text: str) -> int:
    """Return a 32-bit hash that is the same in every process."""
    return zlib.crc32(text.encode(errors="replace"))


def _find_anchor(element: Element) -> Element | None:
    return next(element.iter_elements("a"), None) or element.closest("a")


def _resolve_anchors(page: Page, anchors: list[Element]) -> list[LinkTarget | None]:
    host, path, _ = _split_url(page.base_url)
    directory = path[: path.rfind("/") + 1]
    # Passing only the part of the base URL that a link depends on lets the pages of a blog share the cache.
    return [
        _resolve_link(
            host,
            "" if href.startswith(("/", "http:", "https:")) else path if href[0] == "?" else directory,
            href,
        )
        for anchor in anchors
        for href in [anchor.attr("href") or "#"]
    ]


def _split_url(url: str) -> tuple[str, str, str]:
    """Return the host, path and query. `urllib.parse` takes ten times as long, for every link."""
    location, _, query = flatten_hash_route(url).partition("?")
    host, _, path = location.partition("//")[2].partition("/")
    return host.lower().removeprefix("www."), f"/{path}", query


def _build_key(path: str, query: str) -> str:
    key = posixpath.normpath("/" + unquote(path).lstrip("/")).removesuffix(".html").removesuffix("/index")
    if query and (
        parameters := sorted(pair for pair in query.split("&") if not IGNORED_PARAMETER.match(pair))
    ):
        return f"{key or '/'}?{unquote('&'.join(parameters))}"
    return key or "/"


@lru_cache(maxsize=8192)
def _resolve_link(host: str, base_path: str, href: str) -> LinkTarget | None:
    href = href.strip()
    if href.startswith(("//", "http:", "https:")):
        link_host, path, query = _split_url(href)
        if link_host != host:
            return None
    else:
        path, _, query = href.partition("#")[0].partition("?")
        if not (path or query) or ":" in path.partition("/")[0]:
            return None
        path = base_path + path
    key = _build_key(path, query)
    return LinkTarget(key, hash_string(key), bool(_TAXONOMY.search(key)))

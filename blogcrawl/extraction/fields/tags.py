"""Finds a post's own tags and categories."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import unescape
from urllib.parse import unquote

from turbohtml import Element, Node

from blogcrawl.extraction.fields.links import resolve_url
from blogcrawl.extraction.fields.scope import PostScope
from blogcrawl.extraction.fields.structured_data import StructuredData, to_list
from blogcrawl.extraction.html.table import IntArray
from blogcrawl.extraction.html.whitespace import normalize_line
from blogcrawl.extraction.page import Page
from blogcrawl.urls import compute_host_key

MAX_TAG_LENGTH = 80
MAX_CANDIDATES = 1000
MAX_BOXES = 20

_LINK_SELECTOR = "a:is([rel*=tag], [href*=tag], [href*=ategor], [href*=label], [href*=topic], [href*='cat='])"
_CANDIDATE_SELECTOR = f"{_LINK_SELECTOR}, [class*=categor], [class*=tag]"
_METADATA_BOX_SELECTOR = "[class*=post]:is([class*=meta], [class*=postcard])"
_TAXONOMY_URL = re.compile(
    r"(?:^|/)(?:tag(?:s|ged)?|[ck]ategor(?:y|ie[sn]?|ias?)|labels?|topics?)"
    r"(?:/#?|(?:\.html)?#|-(?=[^/]*\.html))(?!index\.html)[^/?#]|[?&](?:tag|cat|category)="
)
_TERM_CLASS = re.compile(r"(?:^|\s)(?:[a-z]+[-_]+){0,2}(?:tag|category)(?:[-_]+(?:link|item|name))?(?:\s|$)")
_TERM_LIST_CLASS = re.compile(r"(?:^|[\s_-])(?:tags|tag-?list|categories|cat-links)(?:\s|$)")
_POST_CLASS_TERM = re.compile(r"(?:^|\s)(?:tag|category)-(\S+)")
_ICON_OR_POST_COUNT = re.compile(r"^[^\w.]+\s|\s?\(\d+\)$")
_TRACKBACK_SUBJECT = re.compile(r'dc:subject="([^"]*)"')
_DECORATION = re.compile(r"^[#\s]+|[\s,;|/·]+$")
_NOT_ALPHANUMERIC = re.compile(r"[^\w+#]+|_")
_UNSPACED_COMMA = re.compile(r",(?=[^\W\d])")
_TAG_SEPARATOR = re.compile(r"[,，、]")
# Hugo reports the directory that holds the posts as their section.
_DIRECTORY_NAMES = frozenset(["post", "posts", "blog", "article", "articles"])


def find_tags(page: Page, title_row: int | None, body_rows: IntArray) -> list[str]:
    """Return the distinct tags and categories of the post, sorted so that their order is no revision.

    They come from the page's metadata and from its links to tag pages, else from its entry.
    """
    names = next(filter(None, map(_deduplicate_names, _iter_tag_lists(page, title_row, body_rows))), {})
    return sorted(names.values(), key=str.casefold)


def _iter_tag_lists(page: Page, title_row: int | None, body_rows: IntArray) -> Iterator[Iterable[str]]:
    """Yield the tags according to each source, the most reliable first."""
    entry_tags = page.entry.tags if page.entry else ()
    if page.is_fragment:
        yield entry_tags
        return
    scope = PostScope(page, title_row, body_rows)
    own_terms = _find_nearest_terms(page, scope)
    slugs = _get_post_class_slugs(scope)
    terms = own_terms + _find_slug_links(page, slugs, own_terms)
    yield [*_iter_declared_tags(page.structured_data), *map(_get_term_name, terms)]
    yield _iter_sidebar_tags(page)
    yield entry_tags
    yield [slug.replace("-", " ") for slug in slugs if not slug.isdigit()]
    yield _iter_trackback_subjects(page)


def _find_nearest_terms(page: Page, scope: PostScope) -> list[Element]:
    """Return the post's own terms that are nearest to it."""
    for candidates in scope.select_by_distance(_CANDIDATE_SELECTOR):
        if terms := [term for term in _collect_terms(candidates) if _is_own_term(page, scope, term)]:
            return terms
    return []


def _find_slug_links(page: Page, slugs: list[str], known_terms: list[Element]) -> list[Element]:
    """Return a link for each of `slugs` that is not among `known_terms`. The link's text is the name."""
    if not (missing := set(slugs).difference(_get_slug(term.attr("href") or "") for term in known_terms)):
        return []
    terms = _collect_terms(page.document.select(_LINK_SELECTOR))
    links = {_get_slug(term.attr("href") or ""): term for term in terms}
    return [link for slug, link in links.items() if slug in missing]


def _iter_sidebar_tags(page: Page) -> Iterator[str]:
    """Yield the tags in a sidebar's box of post metadata. Several such boxes would describe other posts."""
    candidates = page.document.select(_METADATA_BOX_SELECTOR)[:MAX_BOXES]
    boxes = [box for box in candidates if box.select_one("h1, article") is None]
    terms = _collect_terms([element for box in boxes for element in (box, *box.select(_CANDIDATE_SELECTOR))])
    if len({term.closest(_METADATA_BOX_SELECTOR) for term in terms}) == 1:
        yield from (_get_term_name(term) for term in terms if term.closest("article") is None)


def _iter_trackback_subjects(page: Page) -> Iterator[str]:
    """Yield the category in the page's TrackBack RDF, which the specification puts in a comment."""
    for comment in to_list(page.document.xpath('//comment()[contains(., "dc:subject=")]'))[:1]:
        yield from map(unescape, _TRACKBACK_SUBJECT.findall(comment.data)[:1])


def _iter_declared_tags(data: StructuredData) -> Iterator[str]:
    """`<meta name="keywords">` is ignored, because it usually describes the whole site."""
    values = [*data.meta_values.get("article:tag", ())]
    sections = [*data.meta_values.get("article:section", ())]
    for post in data.posts[:1]:
        values = values or to_list(post.get("keywords"))
        sections += to_list(post.get("articleSection"))
    if len(values) == 1 and isinstance(values[0], str):
        values = _TAG_SEPARATOR.split(values[0])
    for value in values + sections:
        if isinstance(value, str) and value not in _DIRECTORY_NAMES:
            yield from _UNSPACED_COMMA.split(unescape(value))


def _collect_terms(candidates: list[Element]) -> list[Element]:
    return list(
        dict.fromkeys(term for element in candidates[:MAX_CANDIDATES] for term in _iter_terms(element))
    )


def _iter_terms(element: Element) -> Iterator[Element]:
    """Yield the elements that each name one tag, as far as their own markup shows."""
    classes = element.attr("class") or ""
    if element.tag == "a":
        is_tag_link = "tag" in (element.attr("rel") or "").split() or _is_term_class(classes)
        if is_tag_link or _TAXONOMY_URL.search(element.attr("href") or ""):
            yield element
    elif _is_term_list_class(classes) and element.select_one("p ~ p, h1, article") is None:
        yield from element.iter_elements("a")
    elif _is_term_class(classes) and len(element) == 1 and element.select_one("*") is None:
        yield element


def _is_own_term(page: Page, scope: PostScope, term: Element) -> bool:
    if scope.is_unrelated(term):
        return False
    if (href := term.attr("href")) is None:
        return not scope.is_in_body(term)
    if "tag" in (term.attr("rel") or "").split():
        return True
    url = resolve_url(page, href) or ""
    return not scope.is_in_body(term) and not _is_index_url(url) and _is_same_site(url, page.url)


def _is_same_site(url: str, page_url: str | None) -> bool:
    # Comparing the raw origins first avoids the slower normalisation for most links.
    if page_url is None or url.split("/", 3)[:3] == page_url.split("/", 3)[:3]:
        return True
    return compute_host_key(url) == compute_host_key(page_url)


def _get_term_name(term: Element) -> str:
    """Return the term's text without a leading icon or a trailing post count."""
    name = normalize_line(term.text)
    strings = list(term.stripped_strings)
    if len(strings) > 1 and strings[-1].isdigit():
        name = name.removesuffix(strings[-1])
    return _ICON_OR_POST_COUNT.sub("", name[: MAX_TAG_LENGTH * 2])


def _get_post_class_slugs(scope: PostScope) -> list[str]:
    post: Node | None = scope.anchor.closest(".hentry, .type-post")
    classes = (post.attr("class") or "") if isinstance(post, Element) else ""
    return [unquote(slug) for slug in _POST_CLASS_TERM.findall(classes)]


def _deduplicate_names(names: Iterable[str]) -> dict[str, str]:
    """Return the first spelling of each name, keyed by its normalised form."""
    names_by_key: dict[str, str] = {}
    for raw_name in names:
        name = normalize_line(raw_name[: 20 * MAX_TAG_LENGTH])
        if len(name) <= MAX_TAG_LENGTH and (key := _normalize_key(name := _DECORATION.sub("", name))):
            names_by_key.setdefault(key, name)
    return names_by_key


def _normalize_key(name: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", name.casefold()) or name


def _get_slug(url: str) -> str:
    return unquote(url.removesuffix("index.html").rstrip("/").rpartition("/")[2])


def _is_index_url(url: str) -> bool:
    return _get_slug(url).removesuffix(".html") in ("tags", "categories")


@lru_cache(maxsize=4096)
def _is_term_class(classes: str) -> bool:
    return _TERM_CLASS.search(classes) is not None


@lru_cache(maxsize=4096)
def _is_term_list_class(classes: str) -> bool:
    return _TERM_LIST_CLASS.search(classes) is not None

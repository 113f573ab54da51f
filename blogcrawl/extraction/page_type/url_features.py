"""The features and the pattern of a URL, which are known before its page is fetched."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from blogcrawl.extraction.page_type import vocabulary
from blogcrawl.extraction.page_type.vocabulary import split_terms
from blogcrawl.urls import flatten_hash_route

_FILE_SUFFIX = re.compile(r"(?:/(?:index|default))?\.(?:s?html?|php|aspx?|jsp|cgi)$")
_MIRRORED_QUERY = re.compile(r"(?:%3f|@)(?=[\w-]+=)")  # A static copy keeps the query in the file's name.
_DIGITS = re.compile(r"\d+")
_YEAR = r"(?<!\d)(?:19|20)\d\d"
_DATE = re.compile(rf"{_YEAR}(?:[/_-]?[01]\d|/\d)(?!\d{{3}})|/{_YEAR}/")
_FINAL_DATE = re.compile(rf"/{_YEAR}(?:[/_-]?(0?[1-9]|1[0-2])(?:[/_-]?([0-3]\d)|/(\d))?)?(?:_archive)?$")
_FINAL_MONTH_AND_YEAR = re.compile(rf"/[01]\d[_-]{_YEAR}$")
_WILDCARD_RUN = re.compile(r"(/\*)+(?=/\*/)")
_LANGUAGE_CODE = re.compile(r"[a-z]{2}(?:[-_](?:[a-z]{2}|han[st]))?")
_NON_CONTENT_PATH = re.compile(
    r"(?i)/(?:wp-(?:admin|json|content|includes|login\.php)|xmlrpc\.php|cdn-cgi)(?:$|[/?])"
    r"|/(?:feed|rss|trackback)/?(?:$|\?)|^/feeds/|^/(?:log-?(?:in|out)|sign-?(?:in|up|out)|cart|checkout)/?(?:$|\?)"
    r"|[/_-](?:comments?|trackback|tb|search|login)\.(?:cgi|php)|(?:@|%3F)(?:replytocom|showComment|share)="
    r"|[?&](?:feed|add-to-cart|attachment_id)=|/(?P<segment>[^/]{3,})(?:/(?P=segment)){2}(?:$|/)"
)
_PATTERN_WORDS = vocabulary.LISTING_WORDS | vocabulary.PAGINATION_WORDS


class UrlFeatures(NamedTuple):
    """The slug is the last path segment, and the directories are the segments before it."""

    has_url: float = 0
    is_root: float = 0
    directory_count: float = 0
    slug_word_count: float = 0
    slug_digit_count: float = 0
    is_small_number: float = 0
    has_date_and_slug: float = 0
    is_month_or_year: float = 0
    is_day: float = 0
    is_pagination: float = 0
    in_taxonomy_directory: float = 0
    has_taxonomy_parent: float = 0
    has_taxonomy_affix: float = 0
    has_taxonomy_prefix: float = 0  # /tag-clay.html
    has_listing_slug: float = 0
    has_static_page_slug: float = 0
    has_section_slug: float = 0
    in_post_directory: float = 0
    in_section_directory: float = 0
    in_documentation_directory: float = 0
    is_forum_url: float = 0
    is_support_or_shop_url: float = 0
    has_listing_parameter: float = 0
    has_post_parameter: float = 0
    is_listing_url: float = 0  # Any of the conventions for listings.


class UrlGroups(NamedTuple):
    """Three keys, from narrow to wide, that are equal for the URLs of pages of one type."""

    pattern: str  # Equal for URLs that one route of the blog's engine generates: "/tags/*/page/0".
    directory: str  # The pattern without its last segment: "/tags/*/page".
    skeleton: str  # The pattern without its words: "/*/*/0".


@lru_cache(maxsize=4096)
def compute_url_features(url: str | None) -> UrlFeatures:
    """Return the features of an absolute `url`. Without a URL, they are all 0."""
    return _compute_features(*_split_url(url)) if url else UrlFeatures()


@lru_cache(maxsize=4096)
def compute_url_groups(url: str | None) -> UrlGroups:
    """Return the groups that an absolute `url` belongs to."""
    if not url:
        return UrlGroups("", "", "")
    _, _, segments, parameters = _split_url(url)
    suffix = "".join(f"?{_DIGITS.sub('0', name)[:16]}" for name in sorted(parameters)[:3])
    masked = [_mask_segment(segment) for segment in segments[:8]]
    skeleton = _WILDCARD_RUN.sub("", "".join("/0" if "0" in part else "/*" for part in masked))
    section_count = 1 + bool(segments and _LANGUAGE_CODE.fullmatch(segments[0]))
    for index, segment in enumerate(segments[:-1][:section_count]):
        masked[index] = _DIGITS.sub("0", segment)[:24]
    pattern = "/" + "/".join(masked) + suffix
    return UrlGroups(pattern, pattern.rpartition("/")[0], skeleton + suffix)


def compute_fetch_features(url: str, link_text: str, in_sitemap: bool) -> dict[str, float]:
    """Return the features of a page that has not been fetched, by name. `link_text` may be empty."""
    return compute_url_features(url)._asdict() | {
        "in_sitemap": in_sitemap,
        "has_link_text": bool(link_text),
        "link_text_length": min(len(link_text.encode(errors="replace")), 40),
        "link_text_is_number": link_text.isdecimal(),
    }


def compute_url_pattern(url: str) -> str:
    """Return a string that is equal for the URLs that one route of a blog's engine generates."""
    return compute_url_groups(url).pattern


def is_archive_url(url: str) -> bool:
    """Return whether `url`, if it is no post, lists all of a blog's posts or is one page of such a list."""
    features, pattern = compute_url_features(url), compute_url_pattern(url)
    if features.in_taxonomy_directory or features.has_listing_parameter:
        return False
    is_index = features.has_listing_slug and pattern.rpartition("/")[2] not in vocabulary.TAXONOMY_WORDS
    return bool(is_index or features.is_pagination or features.is_small_number)


def is_non_content_url(url: str) -> bool:
    """Return whether `url` is a feed, a form, an administration page, or a path that keeps repeating."""
    return bool(_NON_CONTENT_PATH.search("/" + url.partition("://")[2].partition("/")[2]))


def _split_url(url: str) -> tuple[str, str, list[str], dict[str, str]]:
    """Return the host, the path without a file suffix, its segments and the parameters, in lower case."""
    location, _, query = flatten_hash_route(url).lower().partition("?")
    if not query and (separator := _MIRRORED_QUERY.search(location)):
        location, query = location[: separator.start()], location[separator.end() :]
    host, _, path = location.partition("://")[2].partition("/")
    path = _FILE_SUFFIX.sub("", "/" + unquote(path)).rstrip("/")
    parameters = dict(pair.partition("=")[::2] for pair in query.split("&") if pair)
    return host, path, [segment for segment in path.split("/") if segment], parameters


def _mask_segment(segment: str) -> str:
    terms = split_terms(segment)
    if not terms or (
        len(segment) < 20 and sum(len(term) > 1 for term in terms) < 2 and _is_numbered(segment)
    ):
        return _DIGITS.sub("0", segment)[:24]
    if len(terms) == 1 and terms[0] in _PATTERN_WORDS:
        return terms[0]
    return f"{terms[0]}-*" if terms[0] in vocabulary.TAXONOMY_WORDS else "*"


def _is_numbered(segment: str) -> bool:
    return segment[-1].isdecimal() and len(_DIGITS.findall(segment)) == 1


def _compute_features(host: str, path: str, segments: list[str], parameters: dict[str, str]) -> UrlFeatures:
    *directories, slug = segments or [""]
    directory_words = ["".join(split_terms(directory)) for directory in directories]
    terms = split_terms(slug)
    slug_word = "".join(terms)
    digit_count = sum(map(str.isdecimal, slug))
    final_date = _FINAL_DATE.search(path)
    is_day = bool(final_date and (final_date[2] or final_date[3]) and not slug_word)
    is_small_number = slug.isdecimal() and len(slug) <= 2 and not final_date
    counter_word = slug_word or "".join(directory_words[-1:])
    page_number = parameters.get("page") or parameters.get("paged") or ""
    has_post_parameter = not vocabulary.POST_PARAMETERS.isdisjoint(parameters) or page_number[:1].isalpha()
    has_date = bool(_DATE.search(path))
    is_plain_slug = not digit_count and not has_post_parameter and not has_date
    in_post_directory = not vocabulary.POST_WORDS.isdisjoint(directory_words)
    # A forum or a documentation site can have a blog too.
    site_words = [] if in_post_directory or has_date else [*host.split(".")[:-2][:1], *directory_words]
    is_pagination = (
        (0 < digit_count <= 3 and counter_word in vocabulary.PAGINATION_WORDS)
        or page_number[:1].isdecimal()
        or not vocabulary.PAGINATION_PARAMETERS.isdisjoint(parameters)
    )
    features = UrlFeatures(
        has_url=True,
        is_root=not parameters and not slug,
        directory_count=len(directories),
        slug_word_count=min(len(terms), 6),
        slug_digit_count=min(digit_count, 6),
        is_small_number=is_small_number,
        has_date_and_slug=not final_date and has_date and not is_pagination,
        is_month_or_year=bool(final_date or _FINAL_MONTH_AND_YEAR.search(path)) and not is_day,
        is_day=is_day,
        is_pagination=is_pagination,
        in_taxonomy_directory=not vocabulary.TAXONOMY_WORDS.isdisjoint(directory_words),
        has_taxonomy_parent=not vocabulary.TAXONOMY_WORDS.isdisjoint(directory_words[-1:]),
        has_taxonomy_affix=len(terms) > 1
        and (terms[0] in vocabulary.LISTING_WORDS or terms[-1] in vocabulary.LISTING_WORDS),
        has_taxonomy_prefix=1 < len(terms) < 5 and terms[0] in vocabulary.TAXONOMY_PREFIXES and not has_date,
        has_listing_slug=is_plain_slug
        and (slug_word in vocabulary.LISTING_WORDS or slug_word in vocabulary.POST_WORDS),
        has_static_page_slug=is_plain_slug and slug_word in vocabulary.STATIC_PAGE_WORDS,
        has_section_slug=is_plain_slug and slug_word in vocabulary.SECTION_WORDS,
        in_post_directory=in_post_directory,
        in_section_directory=not vocabulary.SECTION_WORDS.isdisjoint(directory_words)
        or not vocabulary.STATIC_PAGE_WORDS.isdisjoint(directory_words),
        in_documentation_directory=not vocabulary.DOCUMENTATION_WORDS.isdisjoint(directory_words),
        is_forum_url=not vocabulary.FORUM_WORDS.isdisjoint(site_words)
        or slug_word in vocabulary.FORUM_SCRIPTS,
        is_support_or_shop_url=not vocabulary.SUPPORT_AND_SHOP_WORDS.isdisjoint(site_words),
        has_listing_parameter=not has_post_parameter
        and not vocabulary.LISTING_PARAMETERS.isdisjoint(parameters),
        has_post_parameter=has_post_parameter,
    )
    return features._replace(
        is_listing_url=features.is_root
        or is_pagination
        # /archives/1987 can be the 1,987th post.
        or (features.is_month_or_year and not (directories and len(slug) == 4))
        or features.has_listing_slug
        or features.has_listing_parameter
        or (features.in_taxonomy_directory and not features.has_date_and_slug)
    )

"""URL normalisation, and the keys and post IDs that are derived from it."""

import re
from functools import lru_cache
from hashlib import blake2b
from string import punctuation
from urllib.parse import quote, unquote, urlsplit, urlunsplit

# Query parameters that never select the content. Any other, such as ?p=123, may identify the post.
IGNORED_PARAMETER = re.compile(
    r"(?i)(utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|replytocom|share|showComment|like_comment|_wpnonce"
    r"|amp|noamp|phpsessid|jsessionid)(=|$)|(ref|source)=\D|sid=[\da-f]{12,}$|m=[01]$|$"
)
SESSION_PATH_PARAMETER = re.compile(r"(?i);jsessionid=[^/;]*")
INDEX_FILE = re.compile(r"(?i)/index\.(html?|php)$")
NORMALIZED_URL = re.compile(r"https?://[a-z0-9][a-z0-9.-]*/(?!/)(?:[\w/.~-]|%[\dA-Fa-f]{2})*+", re.ASCII)
HASH_ROUTE = re.compile(r"!?/[^?#][^#]*")  # A fragment that selects a page of a JavaScript application.
DEFAULT_PORTS = {"http": ":80", "https": ":443"}


@lru_cache(maxsize=8192)
def normalize_url(url: str) -> str | None:
    """Return the URL to request and to report, or None if `url` is not a valid HTTP(S) URL.

    The result has no credentials, session ID or tracking parameters, and no fragment but a hash route.
    """
    if NORMALIZED_URL.fullmatch(url):
        return url
    from w3lib.url import safe_url_string  # Slow to import.

    try:
        parts = urlsplit(safe_url_string(url))
        if parts.scheme not in DEFAULT_PORTS or not parts.hostname or parts.port == 0:
            return None
    except ValueError:
        return None
    host = parts.netloc.rpartition("@")[2].lower().removesuffix(DEFAULT_PORTS[parts.scheme])
    path = "/" + SESSION_PATH_PARAMETER.sub("", parts.path).lstrip("/")
    query = "&".join(pair for pair in parts.query.split("&") if not IGNORED_PARAMETER.match(pair))
    route = HASH_ROUTE.match(url.partition("#")[2])
    fragment = quote(route[0].strip(), safe=punctuation, errors="replace") if route else ""
    return urlunsplit((parts.scheme, host, path, query, fragment))


def flatten_hash_route(url: str) -> str:
    """Return `url` without a fragment. A hash route continues the path: /blog/#/a?b becomes /blog/a?b."""
    base, _, fragment = url.partition("#")
    if not (route := fragment and HASH_ROUTE.match(fragment)):
        return base
    location, _, query = base.partition("?")
    path, _, route_query = route[0].removeprefix("!").partition("?")
    query = "&".join(filter(None, (query, route_query)))
    return INDEX_FILE.sub("", location).rstrip("/") + path + f"?{query}" * bool(query)


@lru_cache(maxsize=8192)
def compute_url_key(url: str) -> str:
    """Return `host/path?query`, which is equal for the usual spellings of one URL."""
    location, _, query = flatten_hash_route(normalize_url(url) or "").partition("://")[2].partition("?")
    host, _, path = location.partition("/")
    path = INDEX_FILE.sub("", re.sub("//+", "/", _percent_decode(f"/{path}"))).strip("/")
    query = query and "?" + "&".join(sorted(_percent_decode(query).split("&")))
    return f"{host.removeprefix('www.')}/{path}{query}"


def compute_host_key(url: str) -> str:
    """Return the host part of `compute_url_key(url)`: lower case, with its port and without "www."."""
    return compute_url_key(url).partition("/")[0]


def compute_post_id(url: str) -> str:
    """Return the `id` of a post that is first found at `url`."""
    return blake2b(compute_url_key(url).encode(), digest_size=10).hexdigest()


def compute_part_id(blog_url: str, name: str) -> str:
    """Return the `id` of a post that has no page of its own. `name` identifies it within its blog."""
    return blake2b(f"{compute_url_key(blog_url)}#{name}".encode(errors="replace"), digest_size=10).hexdigest()


def _percent_decode(text: str) -> str:
    # The default error handler would map all the bytes of a legacy encoding to one character.
    return unquote(text, errors="backslashreplace")

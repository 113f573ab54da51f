"""Parses a blog's URL as a person types it, and distinguishes it from other text."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import unquote, urlsplit, urlunsplit

from w3lib.url import safe_url_string

from blogcrawl.extraction.selectors import Selectors

_HOST = re.compile(r"([\w-]{1,63}\.)*[\w-]{1,63}|[\da-f.]*:[\da-f:.]+", re.ASCII)
_LOCAL_HOST = re.compile(r"(.*\.)?localhost|.+\.(example|test|local|internal|lan)|(\d+\.){3}\d+|.*:.*")


@dataclass(frozen=True, slots=True, repr=False)
class Seed:
    """One blog to crawl. `url` never contains the credentials."""

    url: str
    selectors: Selectors | None = None
    credentials: tuple[str, str] | None = None
    is_scheme_guessed: bool = False
    feed_url: str | None = None

    def __repr__(self) -> str:
        return f"Seed({self.url!r})"  # Omits the password.


def parse_seed(text: str) -> Seed | None:
    """Return the seed that `text` names, or None unless `text` is an http or https URL or a domain name."""
    text = re.sub(r"(?i)^feed:(//)?", "", text.strip().strip("<>\"'“”‘’\u200b\ufeff"))
    is_scheme_guessed = not re.match(r"(?i)https?://", text)
    if re.search(r"[\s\ufffd\x00-\x1f]", text):
        return None
    try:
        raw = urlsplit("https://" + text.removeprefix("//") if is_scheme_guessed else text)
        parts = urlsplit(safe_url_string(raw._replace(netloc=raw.netloc.rpartition("@")[2]).geturl()))
        host, port = (parts.hostname or "").removesuffix("."), raw.port
    except ValueError:
        return None
    is_email = "@" in raw.netloc and (raw.password is None or raw.username == "mailto")
    is_local = bool(_LOCAL_HOST.fullmatch(host))
    if not _HOST.fullmatch(host):
        return None
    if is_scheme_guessed and (is_email or not (is_local or _has_public_suffix(host))):
        return None
    if not is_local and raw.netloc.endswith(f"{host}:{port}") and re.search(r"[^/]@", parts.geturl()):
        return None  # In user:123/456@host, "123/456" is a password and not a port and a path.
    netloc = f"[{host}]" if ":" in host else host
    if port not in (None, 443 if parts.scheme == "https" else 80):
        netloc += f":{port}"
    credentials = (unquote(raw.username), unquote(raw.password or "")) if raw.username else None
    url = urlunsplit((parts.scheme, netloc, parts.path or "/", parts.query, ""))
    return Seed(url, credentials=credentials, is_scheme_guessed=is_scheme_guessed)


def quote_redacted(text: str) -> str:
    """Return `text` quoted for an error message, without any part that might be a password."""
    _, at_sign, remainder = text.strip().rpartition("@")
    return repr(("…@" if at_sign else "") + re.sub(r"(//[^/:\s]*:)(?!\d+(/|$))\S+", r"\1…", remainder)[:100])


def _has_public_suffix(host: str) -> bool:
    """Return True for example.org, and False for blogs.txt and Node.js."""
    return "." in host and bool(load_domain_splitter()(host).top_domain_under_public_suffix)


@cache
def load_domain_splitter() -> Callable[[str], Any]:
    """Return a function that splits a host name by the public suffix list."""
    from tldextract import TLDExtract  # Slow to import, and most seed lists do not need it.

    return TLDExtract(suffix_list_urls=(), cache_dir=None)  # Uses the bundled list and downloads nothing.

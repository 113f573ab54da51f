"""Infers the URL of a saved file from its path and from the canonical URL that the page declares."""

import os
import re
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, urljoin, urlsplit

from blogcrawl.extraction.page import Page
from blogcrawl.sources.links import collect_links
from blogcrawl.sources.seed_urls import parse_seed
from blogcrawl.urls import compute_host_key, compute_url_key, normalize_url

_HEAD_END = re.compile(rb"(?i)</head>|<body")


class FileUrlResolver:
    """Gives each file a URL, and no two files the same one unless their paths agree with it."""

    def __init__(self) -> None:
        self._claimed_keys: set[str] = set()

    def resolve_urls(self, file: Path, input_directory: Path, body: bytes) -> tuple[str, str]:
        """Return the URL of `file` and that of its blog. They are file: URLs if nothing else is known."""
        mirror_url = _parse_mirror_url(file, input_directory)
        head = Page(_HEAD_END.split(body, maxsplit=1)[0], mirror_url)
        declared_url = collect_links(head).canonical_url or normalize_url(
            head.structured_data.meta.get("og:url", "")
        )
        if not declared_url or (
            mirror_url and compute_host_key(mirror_url) != compute_host_key(declared_url)
        ):
            url = mirror_url
        elif _matches_path(declared_url, file, input_directory):
            # wget --convert-links rewrites even the canonical link, to the file's own name.
            url = mirror_url if mirror_url and declared_url.endswith(file.name) else declared_url
        elif mirror_url:
            url = f"{urlsplit(declared_url).scheme}:{mirror_url.partition(':')[2]}"
        else:
            url = declared_url if self._claim_url(declared_url) else file.as_uri()
            return url, urljoin(declared_url, "/")
        return (url, urljoin(url, "/")) if url else (file.as_uri(), input_directory.as_uri() + "/")

    def _claim_url(self, url: str) -> bool:
        """Return True for the first file with `url`. Some blogs give all their pages one canonical URL."""
        key = compute_url_key(url)
        is_available = key not in self._claimed_keys and not key.endswith("/")  # Not the site's root.
        self._claimed_keys.add(key)
        return is_available


def _parse_mirror_url(file: Path, input_directory: Path) -> str | None:
    """wget saves https://host/path as host/path, and appends index.html or .html where necessary."""
    depth = len(input_directory.parts) - 1
    for index in [*range(depth, len(file.parts) - 1), *range(depth - 1, 0, -1)]:
        if site_url := _parse_site_url(file.parts[index]):
            return normalize_url(site_url + _build_url_path(file.parts[index + 1 :]))
    return None


@lru_cache(maxsize=4096)
def _parse_site_url(directory_name: str) -> str | None:
    if "." not in directory_name and "localhost" not in directory_name:
        return None
    seed = parse_seed(re.sub(r"\+(?=\d+$)", ":", directory_name))
    if not seed or seed.credentials:
        return None
    return seed.url.replace("https", "http", 1) if urlsplit(seed.url).port else seed.url


def _build_url_path(parts: tuple[str, ...]) -> str:
    path, separator, query = quote(os.fsencode("/".join(parts)), safe="/?=&%:@!$'()*+,;").partition("?")
    return re.sub(r"(^|/)index\.html$", r"\1", path) + separator + query.removesuffix(".html")


def _matches_path(url: str, file: Path, input_directory: Path) -> bool:
    """Return whether the path of `file` ends with the path of `url`."""
    url_path = "/" + compute_url_key(url).partition("/")[2]
    if url_path == "/":
        return file == input_directory / "index.html"
    file_key = compute_url_key(f"http://localhost/{_build_url_path(file.parts[1:])}")
    return file_key.endswith((url_path, f"{url_path}.html"))

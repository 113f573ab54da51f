"""The set of URLs that belong to a blog."""

import re
from urllib.parse import quote, urlsplit

from blogcrawl.urls import compute_host_key, compute_url_key

PAGE_FILE = re.compile(r"(?i)/[^/]+\.(s?html?|php|aspx?|jsp|cgi)$")


class Scope:
    """A blog's host, with or without www, and everything below its path prefix."""

    def __init__(self, home_url: str, seed_url: str | None = None) -> None:
        parts = urlsplit(home_url)
        self.home_url = home_url
        self.origin = f"{parts.scheme}://{parts.netloc}"
        self.host = compute_host_key(home_url)
        self.path_prefix = _get_directory(home_url)
        # A seed that redirects to /en/, or to the latest post, does not make the blog smaller.
        is_seed_on_host = seed_url and compute_url_key(seed_url).startswith(f"{self.host}/")
        if seed_url and is_seed_on_host and _is_below(self.path_prefix, _get_directory(seed_url)):
            self.path_prefix = _get_directory(seed_url)

    def compute_key(self, url: str) -> str:
        """Return the frontier key of `url`. On the blog's host it starts with "/", so it survives a move."""
        key = compute_url_key(url)
        return key[len(self.host) :] if key.startswith(f"{self.host}/") else key

    def contains(self, key: str) -> bool:
        """Return whether the URL with this key belongs to the blog."""
        return key.startswith("/") and _is_below(key.partition("?")[0], self.path_prefix)

    def get_relative_path(self, key: str) -> str:
        """Return `key` without a leading slash, and without the path prefix if it has it."""
        return key[len(self.path_prefix) * self.contains(key) :].lstrip("/")

    def replace_origin(self, url: str) -> str:
        """Return `url` with the blog's present scheme and host."""
        return self.origin + url[url.index("/", len("https://")) :]

    def build_url(self, relative_path: str) -> str:
        """Return the URL of `relative_path` below the path prefix."""
        return f"{self.origin}{quote(self.path_prefix, safe='/@~:')}/{relative_path}"


def _get_directory(url: str) -> str:
    path = "/" + compute_url_key(url).partition("?")[0].partition("/")[2]
    return PAGE_FILE.sub("", path).rstrip("/")


def _is_below(path: str, directory: str) -> bool:
    return f"{path}/".lower().startswith(f"{directory}/".lower())

"""Writes saved blogs as a training corpus of whole blogs.

Usage: python -m benchmarks.blog_corpus SHARED_DIRECTORY OUTPUT.jsonl.zst [--blogs DIRECTORY]
"""

import argparse
import json
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from compression import zstd
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import turbohtml

from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.sources.feeds import parse_feed
from blogcrawl.sources.sitemaps import parse_sitemap
from blogcrawl.urls import normalize_url

type SavedBlog = Any  # A `Blog` of the shared tools' `saved_blogs` module.

FEED_PATHS = ("feed/", "rss/", "feed.xml", "index.xml", "atom.xml", "rss.xml")
SITEMAP_PATHS = ("sitemap.xml", "sitemap_index.xml", "wp-sitemap.xml", "/sitemap.xml")


def build_records(blog: SavedBlog) -> Iterator[dict[str, Any]]:
    """Yield a corpus record for each page that the home page, the feed or the sitemap leads to.

    The home page is first, and each page follows the one that first links to it.
    """
    entries, sitemap_urls = _read_entries(blog), _read_sitemap_urls(blog)
    entries_by_file = {_find_file(blog, url): entry for url, entry in entries.items()}
    sitemap_files = {_find_file(blog, url) for url in sitemap_urls}
    queue = deque([blog.seed, *entries, *sitemap_urls])
    visited_files = {None}
    while queue:
        url = queue.popleft()
        file_name = _find_file(blog, url)
        if file_name in visited_files or not _is_html(blog, file_name):
            continue
        is_in_scope = urlsplit(url).path.startswith(urlsplit(blog.seed).path.rstrip("/"))
        if not is_in_scope and file_name not in entries_by_file:
            continue
        visited_files.add(file_name)
        url, html = blog.redirect_of(url) or url, blog.files[file_name].decode(blog.charset, "replace")
        queue += _extract_link_urls(html, url)
        record = {"id": f"{blog.name}/{file_name}", "url": url, "blog": blog.seed, "kind": "other"}
        if post := blog.posts.get(file_name):
            record |= {"kind": "article", "title": post["title"], "text": post["text"]}
        elif (blog.undecided and re.match(blog.undecided, file_name)) or _is_copy(blog, html, url):
            record["kind"] = "unknown"
        if entry := entries_by_file.get(file_name):
            record["entry"] = entry.to_json()
        yield record | {"in_sitemap": file_name in sitemap_files, "html": html}


def write_corpus(blogs: Iterable[SavedBlog], path: Path) -> None:
    """Write the records of `blogs` to `path`, as Zstandard-compressed JSON Lines."""
    with zstd.open(path, "wt", encoding="utf-8") as corpus:
        corpus.writelines(json.dumps(record) + "\n" for blog in blogs for record in build_records(blog))


def _find_file(blog: SavedBlog, url: str) -> str | None:
    return blog.file_at(url) if urlsplit(url).netloc in blog.hosts else None


def _is_html(blog: SavedBlog, file_name: Any) -> bool:
    body = blog.files[file_name]
    is_xml = b"<?xml" in body[:9] and b"<html" not in body[:1000]
    return file_name.endswith((".html", ".htm")) and not is_xml


def _is_copy(blog: SavedBlog, html: str, url: str) -> bool:
    """Return whether the page names a post as its canonical URL. Rejecting it is left to deduplication."""
    return any(
        _find_file(blog, link) in blog.posts for link in _extract_link_urls(html, url, "[rel=canonical]")
    )


def _extract_link_urls(html: str, url: str, selector: str = "a, area, link[rel=next], option") -> list[str]:
    document = turbohtml.parse(html)
    base_url = document.base_url(url)
    urls = []
    for element in document.select(selector):
        try:
            urls.append(normalize_url(urljoin(base_url, element.attr("href") or element.attr("value", ""))))
        except ValueError:
            continue
    return [url for url in dict.fromkeys(urls) if url]


def _read_entries(blog: SavedBlog) -> dict[str, SourceEntry]:
    """Return the entries of the first feed that the home page advertises or that has a usual path."""
    home = blog.files[blog.file_at(blog.seed)].decode(blog.charset, "replace")
    selector = "link[rel=alternate][type], a[href*=rss], a[href*=feed], a[href*=atom]"
    guesses = [f"{blog.seed.rstrip('/')}/{path}" for path in FEED_PATHS]
    for url in [*_extract_link_urls(home, blog.seed, selector), *guesses]:
        file_name = "comments" not in url and _find_file(blog, url)
        if file_name and (feed := parse_feed(blog.files[file_name], url)) and feed.entries:
            return {entry.url: entry.entry for entry in feed.entries}
    return {}


def _read_sitemap_urls(blog: SavedBlog) -> list[str]:
    robots = blog.files.get("robots.txt", b"").decode(errors="replace")
    sitemap_urls = re.findall(r"(?im)^sitemap:\s*(http\S+)", robots)
    sitemap_urls += [urljoin(blog.seed.rstrip("/") + "/", path) for path in SITEMAP_PATHS]
    page_urls = []
    for url in sitemap_urls:
        if file_name := _find_file(blog, url):
            for entry in parse_sitemap(blog.files[file_name], url):
                if not entry.is_sitemap:
                    page_urls.append(entry.url)
                elif entry.url not in sitemap_urls:
                    sitemap_urls.append(entry.url)
    return page_urls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared_directory", type=Path)
    parser.add_argument("output_path", type=Path)
    parser.add_argument("--blogs", type=Path, help="directory of blog archives; default: all saved blogs")
    options = parser.parse_args()
    sys.path.insert(0, str(options.shared_directory / "tools"))
    from saved_blogs import load_blog

    archives = sorted((options.blogs or options.shared_directory / "blogs").glob("*.tar.xz"))
    write_corpus(map(load_blog, archives), options.output_path)


if __name__ == "__main__":
    main()

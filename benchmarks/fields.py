"""Scores authors, dates, tags and comments against the saved blogs' feeds, and times every field.

Usage: python -m benchmarks.fields SHARED_DIRECTORY [--blogs DIRECTORY] [--posts-per-blog N] [--verbose]
"""

import argparse
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import turbohtml
from lxml import etree

from blogcrawl import load_model
from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.extractor import extract_post
from blogcrawl.extraction.fields.author import find_author
from blogcrawl.extraction.fields.dates import is_same_date
from blogcrawl.extraction.fields.published import find_publication_date
from blogcrawl.extraction.fields.structured_data import read_structured_data
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.post import Post
from blogcrawl.extraction.words import split_words
from blogcrawl.schema import ITEM_FIELDS
from blogcrawl.sources.feeds import parse_feed
from blogcrawl.sources.values import normalize_timestamp

type SavedBlog = Any  # A `Blog` of the shared tools' `saved_blogs` module.

LAZY_FIELDS = [spec.name for spec in ITEM_FIELDS if spec.name in vars(Post)]
COMMENT_ID = re.compile(r"(?:comment-|c)(\d+)")


@dataclass
class Declarations:
    """What a blog's feeds declare, keyed by the post's file name."""

    entries: dict[str, SourceEntry] = field(default_factory=dict)
    comments: dict[str, dict[str, dict[str, Any]]] = field(default_factory=lambda: defaultdict(dict))


@dataclass
class Score:
    """Counts of matched, extracted and expected values."""

    matched: int = 0
    actual: int = 0
    expected: int = 0

    def add(self, matched: int, actual: int, expected: int) -> None:
        """Add the counts of one post."""
        self.matched += matched
        self.actual += actual
        self.expected += expected

    def __str__(self) -> str:
        f1 = 2 * self.matched / max(self.actual + self.expected, 1)
        precision, recall = self.matched / max(self.actual, 1), self.matched / max(self.expected, 1)
        return f"F1 {f1:.3f}, precision {precision:.3f}, recall {recall:.3f}, {self.expected} expected"


def read_declarations(blog: SavedBlog) -> Declarations:
    """Return the entries in the blog's post feeds and the comments in its comment feeds."""
    declarations = Declarations()
    for name, body in blog.files.items():
        if not re.search(rb"<(?:rss|feed|rdf:RDF)\b", body[:1500]):
            continue
        if "comments" in name:
            for url, comment in _iter_feed_comments(body):
                declarations.comments[blog.file_at(url.partition("?showComment")[0])][url] = comment
        elif feed := parse_feed(body, blog.seed):
            for entry in feed.entries:
                if "#" not in entry.url:
                    name = blog.file_at(entry.url)
                    if entry.entry.tags or name not in declarations.entries:
                        declarations.entries[name] = entry.entry
    return declarations


def _iter_feed_comments(body: bytes) -> Iterator[tuple[str, dict[str, Any]]]:
    root = etree.fromstring(body.lstrip(), etree.XMLParser(recover=True, resolve_entities=False))
    for item in () if root is None else root.iter("{*}item", "{*}entry"):
        values = {etree.QName(child).localname: child.text or "" for child in item.iter("{*}*")}
        urls = [link.get("href") for link in item.iter("{*}link") if link.get("rel") == "alternate"]
        html = values.get("encoded") or values.get("content") or values.get("description", "")
        yield (
            next(iter(urls), values.get("link", "")),
            {
                "author": values.get("creator") or values.get("name") or values.get("author"),
                "published": normalize_timestamp(values.get("published") or values.get("pubDate")),
                "text": turbohtml.parse(html.replace("<", " <")).text,
            },
        )


def is_same_text(first: str, second: str) -> bool:
    """Return whether the F1 over the words of two texts is at least 0.9."""
    left, right = Counter(split_words(first)), Counter(split_words(second))
    return 2 * (left & right).total() >= 0.9 * (left.total() + right.total())


def count_declared_comments(page: Page) -> int:
    """Return the number of comment permalink IDs, which WordPress, Blogger and Movable Type write."""
    elements = page.document.select('[id^="c"]')
    linkbacks = '.pingback, .trackback, [class*="trackbacks"]'
    ids = (each.attr("id") or "" for each in elements if each.closest(linkbacks) is None)
    return len({match[1] for match in map(COMMENT_ID.fullmatch, ids) if match})


def score_post(post: Post, name: str, declarations: Declarations) -> Iterator[tuple[str, int, int, int]]:
    """Yield each measure that applies to the post, with the arguments of `Score.add`."""
    entry = declarations.entries.get(name, SourceEntry())
    if entry.author:
        is_equal = split_words(post.author or "") == split_words(entry.author)
        yield "author, against feeds", is_equal, bool(post.author), 1
    if entry.published:
        is_equal = entry.published[:10] == (post.published or "")[:10] or is_same_date(
            post.published, entry.published
        )
        yield "date, against feeds", is_equal, bool(post.published), 1
    if tags := entry.tags:
        actual, expected = ({"".join(split_words(tag)) for tag in each} for each in (post.tags, tags))
        yield "tags, against feeds", len(actual & expected), len(actual), len(expected)
    if count := count_declared_comments(post.page):
        yield "comments, against permalink IDs", min(count, len(post.comments)), len(post.comments), count
    for comment in declarations.comments.get(name, {}).values():
        match = next((each for each in post.comments if is_same_text(each["text"], comment["text"])), None)
        yield "comment text, against feeds", bool(match), bool(match), 1
        if match:
            is_equal = split_words(match["author"] or "") == split_words(comment["author"] or "")
            yield "comment author, against feeds", is_equal, bool(match["author"]), 1
            is_equal = is_same_date(match["published"], comment["published"])
            yield "comment date, against feeds", is_equal, bool(match["published"]), 1


def time_fields(post: Post, seconds: Counter[str]) -> None:
    """Add the CPU time of each field of `post` to `seconds`."""
    page, rows, uncached_post = post.page, (post.title_row, post.body_rows), replace(post)
    functions = {
        "structured data": lambda: read_structured_data(page.document).posts,
        "author": lambda: find_author(page, *rows),
        "published": lambda: find_publication_date(page, *rows),
    } | {name: lambda name=name: getattr(uncached_post, name) for name in LAZY_FIELDS}
    for name, function in functions.items():
        start = time.process_time()
        function()
        seconds[name] += time.process_time() - start


def measure_fields(blogs: Iterator[SavedBlog], posts_per_blog: int, is_verbose: bool = False) -> None:
    """Print the scores and times. Pages are extracted without their feed entries."""
    model, scores, seconds, post_count = load_model(None), defaultdict(Score), Counter(), 0
    for blog in blogs:
        declarations = read_declarations(blog)
        declared_names = {*declarations.entries, *declarations.comments}
        names = sorted(blog.posts, key=declared_names.__contains__, reverse=True)
        for name in names[:posts_per_blog]:
            url = urljoin(blog.seed, "/" + name.removesuffix("index.html"))
            post = extract_post(Page(blog.files[name].decode(blog.charset, "replace"), url), model)
            # The first post loads the language model and the sanitiser.
            time_fields(post, seconds if post_count else Counter())
            post_count += 1
            for measure, *counts in score_post(post, name, declarations):
                scores[measure].add(*counts)
                if is_verbose and len(set(counts)) > 1:
                    print(blog.name, name, measure, counts, sep="\t")
    for measure, score in sorted(scores.items()):
        print(f"{measure}: {score}")
    print(f"CPU ms per post, over {post_count} posts:")
    print(", ".join(f"{name} {1000 * total / post_count:.3f}" for name, total in seconds.items()))


def main() -> None:
    """Run the benchmark with the command line's options."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared_directory", type=Path)
    parser.add_argument("--blogs", type=Path, help="directory of blog archives; default: all saved blogs")
    parser.add_argument("--posts-per-blog", type=int, default=25)
    parser.add_argument("--verbose", action="store_true", help="print each disagreement")
    options = parser.parse_args()
    sys.path.insert(0, str(options.shared_directory / "tools"))
    from saved_blogs import load_blog

    archives = sorted((options.blogs or options.shared_directory / "blogs").glob("*.tar.xz"))
    measure_fields(map(load_blog, archives), options.posts_per_blog, options.verbose)


if __name__ == "__main__":
    main()

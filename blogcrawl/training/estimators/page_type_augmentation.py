"""Alters pages and blogs, so that the page type model does not depend on any one convention."""

import codecs
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blogcrawl.extraction.page_type.links import compute_link_key
from blogcrawl.extraction.page_type.profile import (
    LINK_TEXT_MASK,
    RECORD_FEATURES,
    SHARED_FEATURES,
    SHORT_LINK,
    Records,
    hash_url_groups,
)
from blogcrawl.extraction.page_type.url_features import UrlFeatures, compute_url_features, compute_url_pattern
from blogcrawl.training.page_type_examples import PageExample

type Samples = NDArray[np.float32]

_URL_FEATURES = " ".join(UrlFeatures._fields)
_DATE_FEATURES = "is_dated has_year_near_title"
# The features that a site can lack altogether, with the probability that a copy lacks them.
_OPTIONAL_FEATURES = (
    (0.3, "has_static_page_title has_listing_title"),
    (0.4, "og_is_article has_post_schema has_other_schema"),
    (0.4, "has_post_class has_static_page_class has_listing_class has_comment_class has_article_class"),
    (0.15, "title_is_in_document_title"),
    (0.1, "title_length title_is_in_document_title"),
)
# The features that usually mark a page as no post, but that a site can have on every page.
_MISLEADING_FEATURES = (
    "has_listing_class",
    "has_static_page_class",
    "has_listing_title",
    "has_forum_class",
    "is_forum_url",
    "is_support_or_shop_url",
)
# Permalink formats that blog engines offer.
_PERMALINKS = (
    "/{slug}/",
    "/{slug}.html",
    "/{section}/{slug}/",
    "/{section}/{year}/{slug}/",
    "/category/{section}/{slug}/",
    "/topics/{section}/{slug}/",
    "/pages/{slug}.html",
    "/archives/{number}",
    "/archives/{slug}/",
    "/{year}/{month:02}/{day:02}/",
    "/{year}/{number}/",
    "/p/{slug}",
    "/?p={number}",
)
_SECTIONS = ("travel", "code", "books", "life", "projects")
_MAX_SIDEBAR_LENGTH = 60
_MIN_BODY_SIZE = 2  # log2 of the characters in a shortened post.


class BlogCopy(NamedTuple):
    """The pages of a blog, and one row of `samples` and of `records` for each."""

    pages: list[PageExample]
    samples: Samples
    records: Records


class Augmenter:
    """Returns altered copies of samples whose columns are `feature_names`."""

    def __init__(self, feature_names: Sequence[str], generator: np.random.Generator) -> None:
        self.feature_names = list(feature_names)
        self.generator = generator

    def alter_pages(self, samples: Samples, labels: NDArray[np.bool_]) -> Samples:
        """Change each page independently: remove groups of features, and shorten or move some posts."""
        samples = samples.copy()
        self._shorten_posts(samples, labels & self._draw_mask(len(samples), 0.3))
        moved_rows = (labels & self._draw_mask(len(samples), 0.15)).nonzero()[0]
        for row in moved_rows.tolist():
            url = self._build_url(self.generator.choice(_PERMALINKS), "a-short-title")
            samples[row, self._get_columns(_URL_FEATURES)] = compute_url_features(url)
        for probability, names in (
            *_OPTIONAL_FEATURES,
            (0.2, _DATE_FEATURES),
            (0.25, _URL_FEATURES),
        ):
            samples[np.ix_(self._draw_mask(len(samples), probability), self._get_columns(names))] = 0
        return samples

    def convert_to_listings(self, posts: Samples, others: Samples, weights: NDArray[np.float64]) -> Samples:
        """Make each post a listing that shows one whole post: by a listing's URL, or by a linked title."""
        listings, has_linked_title = posts.copy(), self._draw_mask(len(posts), 0.3)
        url_columns = self._get_columns("is_listing_url has_taxonomy_prefix has_static_page_slug")
        weights = weights * others[:, url_columns].any(axis=1) + 1e-9
        sources = self.generator.choice(len(others), len(posts), p=weights / weights.sum())
        columns = self._get_columns(_URL_FEATURES)
        listings[np.ix_(~has_linked_title, columns)] = others[np.ix_(sources[~has_linked_title], columns)]
        columns = self._get_columns("title_links_elsewhere title_is_in_document_title")
        listings[np.ix_(has_linked_title, columns)] = 1, 0
        return listings

    def alter_blog(self, blog: BlogCopy) -> BlogCopy:
        """Change all pages alike, as another engine, theme or language would."""
        pages, samples, records = self._move_pages(blog.pages), blog.samples.copy(), blog.records.copy()
        is_undated = self.generator.random() < 0.2
        if is_undated:
            samples[:, self._get_columns(_DATE_FEATURES)] = 0
        if self.generator.random() < 0.2:
            self._convert_to_about_page(BlogCopy(pages, samples, records))
        if not is_undated and self.generator.random() < 0.15:
            self._add_static_pages_to_feed(BlogCopy(pages, samples, records))
        elif self.generator.random() < 0.25:
            self._convert_to_notices(BlogCopy(pages, samples, records))
        elif not is_undated and self.generator.random() < 0.5:
            self._convert_to_static_pages(BlogCopy(pages, samples, records))
        samples[:, self._get_columns(_URL_FEATURES)] = [compute_url_features(page.url) for page in pages]
        records["url_groups"] = [hash_url_groups(page.url) for page in pages]
        is_post = np.array([bool(page.is_post) for page in pages])
        self._shorten_posts(samples, is_post & self._draw_mask(len(pages), 0.05))
        for probability, names in _OPTIONAL_FEATURES:
            if self.generator.random() < probability:
                samples[:, self._get_columns(names)] = 0
        if self.generator.random() < 0.25:
            samples[:, self._get_columns(self.generator.choice(_MISLEADING_FEATURES))] = 1
        if self.generator.random() < 0.2:
            is_old = is_post & (records["in_feed"] == 0)
            self._simulate_redesign(
                records, is_old & self._draw_mask(len(pages), self.generator.uniform(0.1, 0.5)), 0.6
            )
        if is_post.sum() <= _MAX_SIDEBAR_LENGTH and self.generator.random() < 0.15:
            self._add_sidebar(records, is_post.nonzero()[0])
        records["features"][:, : len(SHARED_FEATURES)] = samples[
            :, self._get_columns(" ".join(SHARED_FEATURES))
        ]
        return BlogCopy(pages, samples, records)

    def draw_group_errors(self, pages: list[PageExample]) -> list[float]:
        """Return offsets to the single-page log odds, as a new site gives for a whole kind of page."""
        scale = self.generator.choice([0, 1.5, 3])
        errors = defaultdict[tuple[bool | None, str], float](lambda: self.generator.normal(0, scale))
        return [errors[page.is_post, "" if page.is_post else compute_url_pattern(page.url)] for page in pages]

    def _move_pages(self, pages: list[PageExample]) -> list[PageExample]:
        """Give the posts another permalink format, or make the words of all URLs unknown, or both."""
        urls = [page.url for page in pages]
        if self.generator.random() < 0.35:
            urls = [f"https://blog.example{codecs.encode(compute_link_key(url), 'rot13')}" for url in urls]
        if self.generator.random() < 0.5:
            permalink = self.generator.choice(_PERMALINKS)
            for index, page in enumerate(pages):
                if page.is_post:
                    urls[index] = self._build_url(permalink, compute_link_key(page.url).rpartition("/")[2])
        return [replace(page, url=url) for page, url in zip(pages, urls, strict=True)]

    def _convert_to_static_pages(self, blog: BlogCopy) -> None:
        """Turn some posts into a section of undated pages, such as a manual or a list of courses."""
        permalink = self.generator.choice(["/{slug}/", "/zq/{slug}/", "/docs/zq/{slug}/"])
        # A section of its own can have more pages than the blog has posts.
        rows = self._relabel_posts(blog, 1, 0.25 if permalink == "/{slug}/" else 0.9)
        for row in rows.tolist():
            slug = compute_link_key(blog.pages[row].url).rpartition("/")[2]
            blog.pages[row] = replace(blog.pages[row], url=self._build_url(permalink, slug))
        self._simulate_redesign(blog.records, rows, self.generator.choice([0.1, 1]))

    def _add_static_pages_to_feed(self, blog: BlogCopy) -> None:
        """Put every page that is no listing in the feed, with a date in its metadata, as Hugo can."""
        columns = self._get_columns("is_listing_url has_taxonomy_prefix has_listing_title has_section_slug")
        link_shares = blog.samples[:, self.feature_names.index("body_link_share")]
        is_post = np.array([bool(page.is_post) for page in blog.pages])
        rows = is_post | (~blog.samples[:, columns].any(axis=1) & (link_shares < 0.2))
        rows[0] = False  # The home page.
        blog.records["in_feed"][rows] = 1
        blog.samples[rows, self.feature_names.index("is_dated")] = 1

    def _convert_to_about_page(self, blog: BlogCopy) -> None:
        """Turn a post into an about page that keeps the layout of a post, date included."""
        posts = np.flatnonzero([bool(page.is_post) for page in blog.pages])
        if len(posts) > 1:
            row = self.generator.choice(posts[1:])
            blog.pages[row] = replace(blog.pages[row], url="https://blog.example/about/", is_post=False)
            blog.samples[row, self._get_columns("title_length has_static_page_title")] = 8, 1
            blog.records["url"][row] += 1
            blog.records["lead"][row] = 0

    def _convert_to_notices(self, blog: BlogCopy) -> None:
        """Turn some posts into one short notice, which the server repeats at their URLs."""
        rows = self._relabel_posts(blog, 2, 0.25)
        blog.samples[np.ix_(rows, self._get_columns("body_size body_row_length"))] = self.generator.uniform(
            4, 8
        )
        for name in ("title", "body"):
            blog.records[name][rows] = 1

    def _relabel_posts(self, blog: BlogCopy, min_count: int, max_share: float) -> NDArray[np.int64]:
        """Turn up to `max_share` of the posts into undated pages that no feed has, and return their rows."""
        is_dated = blog.samples[:, self.feature_names.index("is_dated")] > 0
        posts = np.flatnonzero([bool(page.is_post) for page in blog.pages])
        if len(posts) < 4 * min_count or (min_count == 1 and is_dated[posts].mean() < 0.9):
            return posts[:0]
        count = self.generator.integers(min_count, min(int(max_share * len(posts)), 40) + 1)
        rows = self.generator.choice(posts, count, replace=False)
        for row in rows.tolist():
            blog.pages[row] = replace(blog.pages[row], is_post=False)
        blog.samples[np.ix_(rows, self._get_columns(f"{_DATE_FEATURES} has_post_class has_post_schema"))] = 0
        blog.records["in_feed"][rows] = blog.records["lead"][rows] = 0
        # Another URL hash removes the links to a page. A section can also have a listing of its own.
        blog.records["url"][rows] += max_share < 0.5 or self.generator.random() < 0.4
        return rows

    def _build_url(self, permalink: str, slug: str) -> str:
        section, year, month, day, number = self.generator.integers(
            [0, 2005, 1, 1, 1], [len(_SECTIONS), 2026, 13, 29, 3000]
        ).tolist()
        values = {"section": _SECTIONS[section], "year": year, "month": month, "day": day, "number": number}
        return "https://blog.example" + permalink.format(slug=slug, **values)

    def _shorten_posts(self, samples: Samples, is_selected: NDArray[np.bool_]) -> None:
        is_selected = is_selected & (samples[:, self.feature_names.index("is_dated")] > 0)
        sizes = self.generator.uniform(_MIN_BODY_SIZE, 10, is_selected.sum())
        for column in self._get_columns("body_size body_row_length"):
            samples[is_selected, column] = np.minimum(samples[is_selected, column], sizes)

    def _add_sidebar(self, records: Records, rows: NDArray[np.int64]) -> None:
        """Link from every page to the posts at `rows`, in place of its last links."""
        start = records["links"].shape[1] - len(rows)
        records["links"][np.isin(records["links"], records["url"][rows])] = 0
        records["links"][:, start:] = records["url"][rows]
        has_titles, is_short, is_menu = self.generator.random(3) < (0.7, 0.4, 0.3)
        texts = (records["title"][rows] & LINK_TEXT_MASK) * has_titles
        records["link_texts"][:, start:] = texts + SHORT_LINK * int(is_short)
        records["features"][rows, RECORD_FEATURES.index("is_in_own_menu")] = is_menu

    def _simulate_redesign(self, records: Records, rows: NDArray[Any], max_share: float) -> None:
        """Replace up to `max_share` of the class names of `rows`, as another theme would."""
        layouts = np.unpackbits(records["layout"][rows].view(np.uint8), axis=1)
        is_changed = self._draw_mask(layouts.shape[1], self.generator.uniform(0, max_share))
        changed = (layouts & ~is_changed) | np.roll(layouts & is_changed, 1, axis=1)
        records["layout"][rows] = np.packbits(changed, axis=1).view(np.uint64)

    def _get_columns(self, names: str) -> list[int]:
        return [self.feature_names.index(name) for name in names.split()]

    def _draw_mask(self, count: int, probability: float) -> NDArray[np.bool_]:
        return self.generator.random(count) < probability

"""Selects the sample of a blog's pages, and fits the blog's templates to it."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from blogcrawl.extraction.model import load_model
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.page_type.evidence import BlogEvidence
from blogcrawl.extraction.page_type.profile import profile_page
from blogcrawl.extraction.post import Post
from blogcrawl.extraction.template.induction import SAMPLE_SIZE, induce_template
from blogcrawl.processing.document import Document
from blogcrawl.processing.tasks import (
    ExtractionConfig,
    PageResult,
    extract_document_post,
    extract_page,
    parse_document,
)
from blogcrawl.urls import compute_url_key

# A feed lists only recent posts, so the rest of a sample comes from across the archive.
FEED_SAMPLE_SIZE = SAMPLE_SIZE * 5 // 8
# A primary template fitted to fewer posts is replaced by one fitted to more.
STABLE_POST_COUNT = SAMPLE_SIZE // 2
MIN_REDESIGN_POST_COUNT = 3
MAX_TEMPLATE_COUNT = 3


class TemplateUpdate(NamedTuple):
    """A new template, which replaces or appends the entry at `position` of the blog's templates."""

    position: int
    post_count: int  # The number of posts that it was fitted to.
    json: str

    def apply(self, templates: tuple[str, ...]) -> tuple[str, ...]:
        """Return `templates` with this update made."""
        return (*templates[: self.position], self.json, *templates[self.position + 1 :])


def compute_sample_order(key: str) -> int:
    """Return a sort key that is the same in every run and mixes all parts of an archive."""
    return zlib.crc32(key.encode())


def order_candidates(documents: Sequence[Document]) -> list[Document]:
    """Return `documents` in the order in which they join a sample, whatever their order was."""
    mixed = sorted(documents, key=lambda document: compute_sample_order(compute_url_key(document.url)))
    dates = {index: document.entry.published or "" for index, document in enumerate(mixed) if document.entry}
    newest = sorted(dates, key=dates.__getitem__, reverse=True)[:FEED_SAMPLE_SIZE]
    return [mixed[index] for index in dict.fromkeys([*newest, *range(len(mixed))])]


def fit_template(
    candidates: Iterable[Document],
    config: ExtractionConfig,
    primary_post_count: int = 0,
    parsed_pages: Iterable[Page] = (),
) -> TemplateUpdate | None:
    """Fit a template to the first SAMPLE_SIZE posts among `candidates`.

    `primary_post_count` is the `post_count` of the first template, or 0 if there is none. While it is below
    STABLE_POST_COUNT, a larger sample replaces that template. After that, only posts that fit no template
    get a new one, as after a redesign. Return None if the templates stay as they are.
    `parsed_pages` are those of `candidates`, if the caller has them.
    """
    posts = _select_posts(zip_longest(candidates, parsed_pages), config)
    if primary_post_count < min(STABLE_POST_COUNT, len(posts)):
        position, pages = 0, [post.page for post in posts]
    else:
        position = min(len(config.templates), MAX_TEMPLATE_COUNT - 1)
        pages = [post.page for post in posts if not post.fits_template]
        if len(pages) < MIN_REDESIGN_POST_COUNT:
            return None
    template = induce_template(pages, load_model(config.model))
    return TemplateUpdate(position, len(pages), template.to_json()) if template else None


def fit_and_extract(
    documents: Sequence[Document], config: ExtractionConfig, primary_post_count: int
) -> tuple[TemplateUpdate | None, list[PageResult]]:
    """Return the result of `fit_template`, and that of `extract_page` with it for each of `documents`."""
    pages = list(map(parse_document, documents))
    if update := fit_template(documents, config, primary_post_count, pages):
        config = replace(config, templates=update.apply(config.templates))
    return update, [
        extract_page(document, config, page) for document, page in zip(documents, pages, strict=True)
    ]


def _select_posts(candidates: Iterable[tuple[Document, Page | None]], config: ExtractionConfig) -> list[Post]:
    """Return up to SAMPLE_SIZE distinct posts, judged with the evidence of the candidates that it reads."""
    model, evidence = load_model(config.model).page_type, BlogEvidence()
    extracted, likely_posts = [], set()
    for document, page in candidates:
        post = extract_document_post(document, config, page)
        profile = profile_page(post)
        evidence.add(profile, document.in_sitemap)
        extracted.append((post, profile, document.in_sitemap))
        if post.is_post:
            likely_posts.add((post.title, post.text))
        if len(likely_posts) == SAMPLE_SIZE:
            break
    posts = {}  # A post at two URLs would look like text that recurs, and so like junk.
    for post, profile, in_sitemap in extracted:
        decision = evidence.classify(profile, model, in_sitemap, final=True)
        if not (decision.rejection if post.page.url else post.rejection):
            posts[post.title, post.text] = post
    return list(posts.values())[:SAMPLE_SIZE]

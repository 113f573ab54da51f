"""Extracts a blog's pages as `extract` or the crawl does, without and with the user's corrections."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from blogcrawl.annotation.tasks import Blog, Task
from blogcrawl.extraction.corrections.labels import build_text, build_title, label_post
from blogcrawl.extraction.extractor import extract_post
from blogcrawl.extraction.html.table import JUNK, POST, IntArray
from blogcrawl.extraction.model import load_model
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.page_type.evidence import BlogEvidence
from blogcrawl.extraction.page_type.profile import profile_page
from blogcrawl.extraction.post import Post
from blogcrawl.extraction.template.induction import SAMPLE_SIZE
from blogcrawl.extraction.template.template import Template
from blogcrawl.offline.batches import have_same_theme
from blogcrawl.processing.blog import MAX_CANDIDATE_COUNT
from blogcrawl.processing.document import Document
from blogcrawl.processing.sampling import fit_template, order_candidates
from blogcrawl.processing.tasks import ExtractionConfig, extract_document_post, load_corrected_model
from blogcrawl.training.alignment import UNKNOWN, align_text
from blogcrawl.training.annotations import Annotation, load_annotation
from blogcrawl.training.corrections.fitting import fit_corrections
from blogcrawl.training.files import read_bytes

COMPARED_PAGE_COUNT = 8
_MAX_LISTED_LINE_COUNT = 20
_MAX_FITTED_PAGE_COUNT = 8  # Only the latest saved pages are fitted for a preview, which bounds its time.


class Prediction(NamedTuple):
    """The extraction result of a page."""

    labels: IntArray  # Of the expanded page, as if it were a post.
    title: str
    rejection: str | None


class BlogPreview:
    """Caches the configuration and the documents of one blog."""

    def __init__(self, blog: Blog) -> None:
        self.blog = blog
        self._extract_original = lru_cache(maxsize=2 * SAMPLE_SIZE)(self._extract_task)

    @cached_property
    def config(self) -> ExtractionConfig:
        """The crawl's configuration, or else one with the template that `extract` fits to these pages."""
        config = self.blog.config
        if self.blog.is_crawled:
            return config
        documents = list(map(load_document, self._sample))
        if config.blog_url.startswith("file:") and not have_same_theme(documents):
            return config
        update = fit_template(documents, config)
        return replace(config, templates=update.apply(())) if update else config

    def predict(self, task: Task, page: Page, corrections: tuple[str, ...]) -> Prediction:
        """Return the result for the expanded `page` of `task`, with `corrections` from its other pages."""
        config = replace(self.config, corrections=corrections + self.config.corrections)
        templates = list(map(Template.from_json, config.templates))
        original = page.with_table_options(expanded=None)
        post = extract_post(original, load_corrected_model(config), templates, config.selectors)
        labels, title, item = label_post(post, page), post.title, task.item
        if item and not corrections and (item.get("title"), item["text"]) != (title, post.text):
            title = str(item.get("title") or "")
            labels = _align_item(page, labels, title, str(item["text"]))
        return Prediction(labels, title, self._get_rejection(task, post))

    def fit_corrections(self, task: Task, annotation: Annotation | None) -> tuple[str, ...]:
        """Return the corrections from the blog's saved pages, with `annotation` in place of `task`."""
        others = [other for other in self.blog.tasks if other is not task and other.is_saved]
        others = sorted(others, key=lambda other: other.target.stat().st_mtime)[-_MAX_FITTED_PAGE_COUNT:]
        annotations = [_load_cached(other.target, other.target.stat().st_mtime_ns) for other in others]
        annotations += [annotation] if annotation else []
        return fit_corrections(
            annotations, load_model(self.config.model), self.config.templates, self.blog.post_urls
        )

    def compare_pages(self, task: Task, corrections: tuple[str, ...]) -> list[tuple[Task, dict[str, Any]]]:
        """Return how `corrections` change each of a few of the blog's other pages that are not saved."""
        config = replace(self.config, corrections=corrections + self.config.corrections)
        others = [other for other in self._sample if other is not task and not other.is_saved]
        changes = []
        for other in others[:COMPARED_PAGE_COUNT]:
            before, after = self._extract_original(other), extract_document_post(load_document(other), config)
            change = {
                "titles": [before.title, after.title],
                "rejections": [self._get_rejection(other, post) for post in (before, after)],
                "removed": _subtract_lines(before.text, after.text),
                "added": _subtract_lines(after.text, before.text),
            }
            changes.append((other, change))
        return changes

    @cached_property
    def _sample(self) -> Sequence[Task]:
        """The available pages, in the order in which `extract` samples them."""
        tasks = {_get_url(task): task for task in self.blog.tasks if task.is_available}
        candidates = order_candidates([Document(url, "") for url in tasks])[:MAX_CANDIDATE_COUNT]
        return [tasks[document.url] for document in candidates]

    @cached_property
    def _evidence(self) -> BlogEvidence:
        evidence = BlogEvidence()
        for post in map(self._extract_original, self._sample[:SAMPLE_SIZE]):
            evidence.add(profile_page(post))
        return evidence

    def _extract_task(self, task: Task) -> Post:
        return extract_document_post(load_document(task), self.config)

    def _get_rejection(self, task: Task, post: Post) -> str | None:
        """Return why the page is not a post, or None. Only an annotation changes the crawl's decision."""
        if post.assessment.override is not None:
            return post.rejection
        if task.item or task.crawl_rejection:
            return task.crawl_rejection
        if not task.url:
            return post.rejection
        model = load_model(self.config.model).page_type
        return self._evidence.classify(profile_page(post), model, final=True).rejection


def load_document(task: Task) -> Document:
    """Return the page of an available task. A saved copy takes precedence, as the labels refer to it."""
    stored = task.draft if task.has_draft else task.target if task.is_saved else None
    if file := stored or task.file:
        return Document(_get_url(task), "", read_bytes(file))
    assert task.document
    return task.document


def _get_url(task: Task) -> str:
    return task.url or (task.file or task.target).absolute().as_uri()


def _subtract_lines(text: str, other_text: str) -> list[str]:
    """Return the first distinct lines of `text` that `other_text` lacks."""
    other_lines = {"", *other_text.splitlines()}
    return [line for line in dict.fromkeys(text.splitlines()) if line not in other_lines][
        :_MAX_LISTED_LINE_COUNT
    ]


def _align_item(page: Page, labels: IntArray, title: str, text: str) -> IntArray:
    """Return the labels that give the crawl's `title` and `text`, which may come from a feed or an API."""
    if (build_title(page, labels), build_text(page, labels)) == (title, text):
        return labels
    aligned, _ = align_text(page.table, title, text)
    return np.where(aligned == UNKNOWN, np.where(labels == POST, POST, JUNK), aligned)


@lru_cache(maxsize=32)
def _load_cached(path: Path, _modified_at: int) -> Annotation:
    return load_annotation(path)

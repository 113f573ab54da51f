"""Gives each row of a corpus page its label, from the page's text, snippets or node IDs."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from blogcrawl.extraction.classifiers.features import compute_node_features
from blogcrawl.extraction.html.table import JUNK, POST, TITLE, IntArray
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.text import join_rows
from blogcrawl.processing.document import Document
from blogcrawl.processing.tasks import parse_document
from blogcrawl.training.alignment import align_snippets, align_text, ignore_captions
from blogcrawl.training.annotations import encode_page, read_annotation
from blogcrawl.training.corpus import CorpusPage
from blogcrawl.training.example import Example

MIN_ALIGNED_SHARE = 0.7
CONTAINER_ONLY_REASON = "its .post file lists no node with text (list paragraphs, not their container)"


@dataclass(frozen=True, slots=True)
class LabelledPage:
    """A corpus page with a label for each row of `page.table`. Its pickle contains no parsed tree."""

    source: CorpusPage
    page: Page
    labels: IntArray | None = None  # If set, at least one is POST.
    skip_reason: str | None = None  # Why a page that may be a post has no labels.

    def build_example(self, site: str) -> Example:
        """Return the input of the node classifiers. Raise ValueError if `labels` is None."""
        if self.labels is None:
            raise ValueError(f"labels is None for {self.source.name}.")
        source, table, features = self.source, self.page.table.detach(), compute_node_features(self.page)
        return Example(source.name, site, table, features, self.labels, source.text or None)


def label_page(source: CorpusPage) -> LabelledPage:
    """Return `source` with its labels, if it is a post. Raise TrainingError if its annotation is invalid."""
    if source.annotation_path:
        return _label_from_annotation(source, source.annotation_path)
    page = parse_document(source.document)
    if page.rejection:
        return LabelledPage(source, page, skip_reason=f"the page is {page.rejection}")
    if source.is_post is False:
        return LabelledPage(source, page)
    if source.text and source.text.strip():
        return _label_from_text(source, page, source.text)
    if not source.must_have:
        return LabelledPage(source, page, skip_reason="it has neither text nor snippets")
    labels = align_snippets(page.table, source.title, source.must_have, source.must_not_have)
    if POST not in labels:
        return LabelledPage(source, page, skip_reason="its snippets are not in the page")
    return LabelledPage(source, page, labels)


def _label_from_text(source: CorpusPage, page: Page, text: str) -> LabelledPage:
    labels, aligned_share = align_text(page.table, source.title, text)
    if aligned_share < MIN_ALIGNED_SHARE:
        reason = f"its text cannot be aligned with the page ({aligned_share:.0%} of it found)"
        return LabelledPage(source, page, skip_reason=reason)
    if POST not in labels:
        return LabelledPage(source, page, skip_reason="no node but the title consists mainly of its text")
    if not source.blog_url and not page.structured_data.is_news:
        labels = ignore_captions(page.table, labels)
    return LabelledPage(source, page, labels)


def _label_from_annotation(source: CorpusPage, path: Path) -> LabelledPage:
    page, labels = read_annotation(path)
    document = Document(page.url or "", "", encode_page(page))
    source = replace(source, document=document, is_post=bool((labels != JUNK).any()))
    if not source.is_post:
        return LabelledPage(source, page)
    if not page.table.char_counts[labels == POST].any():
        return LabelledPage(source, page, skip_reason=CONTAINER_ONLY_REASON)
    title, text = (join_rows(page.table, np.flatnonzero(labels == label)) for label in (TITLE, POST))
    return LabelledPage(replace(source, title=title or None, text=text), page, labels)

"""A page that is open in the browser."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from blogcrawl.annotation import store
from blogcrawl.annotation.previews import Prediction
from blogcrawl.annotation.tasks import Task
from blogcrawl.extraction.corrections.labels import build_text, build_title
from blogcrawl.extraction.html.table import JUNK, POST, TITLE, IntArray
from blogcrawl.extraction.page import Page
from blogcrawl.processing.document import Document
from blogcrawl.processing.tasks import parse_document
from blogcrawl.training.annotations import Annotation, is_annotated, load_annotation


@dataclass
class OpenPage:
    """A page with its prediction."""

    task: Task
    page: Page  # Expanded.
    prediction: Prediction

    @cached_property
    def original(self) -> Page:
        """The page with the table that classifiers see."""
        return self.page.with_table_options(expanded=None)

    def build_annotation(self, labels: list[int]) -> Annotation:
        """Return the annotation with `labels`. Raise ValueError if they do not fit the page."""
        table, blog = self.page.table, self.task.blog
        if len(labels) != len(table) or not set(labels) <= {JUNK, TITLE, POST}:
            raise ValueError(f"labels must have {len(table)} values, each 0, 1 or 2.")
        blog_url = blog.config.blog_url if blog.config.blog_url.startswith("http") else None
        return Annotation(self.page, np.array(labels) * table.has_content, blog_url)

    def load_stored_labels(self) -> IntArray:
        """Return the saved labels, or else the predicted ones."""
        task = self.task
        path = task.target if task.is_saved else task.file
        if path and is_annotated(path):
            return load_annotation(path).labels * self.page.table.has_content
        return self.prediction.labels * (self.prediction.rejection is None)

    def describe_labels(self, labels: IntArray) -> dict[str, Any]:
        """Return `labels`, the title and text that they give, and the version of the stored labels."""
        page, is_predicted = self.page, np.array_equal(labels, self.prediction.labels)
        title = (
            self.prediction.title if is_predicted and not self.task.is_saved else build_title(page, labels)
        )
        return {
            "labels": labels.tolist(),
            "title": title if labels.any() else "",
            "text": build_text(page, labels),
            "version": store.compute_version(self.task),
        }

    def find_original_row(self, row: int) -> int | None:
        """Return the row that has the content of `row` before expansion, or None if that is collapsed."""
        table, original = self.page.table, self.original.table
        node = table.get_node(row)
        for index in range(len(original)):
            if original.elements[index] == node or node in original.segment_nodes[index]:
                return index
        return None


def parse_for_saving(document: Document) -> Page:
    """Return the page in a form that reads back the same from a file, which has no Content-Type header."""
    page = parse_document(document)
    if document.headers and page.document.text != Page(document.body).document.text:
        import turbohtml.detect  # noqa: F401 (It registers the codecs of the HTML standard.)

        return Page(document.body.decode(f"whatwg-{page.document.encoding}", "replace"), page.url, page.entry)
    return page

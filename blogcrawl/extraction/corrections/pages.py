"""The stored form of an annotated page, which reproduces its labels exactly."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from blogcrawl.extraction.corrections.keys import get_row_content, hash_text
from blogcrawl.extraction.html.table import LABEL_NAMES, IntArray, NodeTable
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.page_type.overrides import AnnotatedPage


@dataclass(frozen=True, eq=False)
class PageRecord:
    """Rows are identified by their content, so a later edit of the page is still extracted."""

    checksum: str  # Identifies the page where a URL is unknown.
    page_type: AnnotatedPage
    labels: dict[str, int]  # By the keys of `compute_identity_keys`. Empty for a page that is not a post.
    text_hash: str  # Of the annotated text.
    is_exception: bool = False  # `page_type` applies to this page only, and not to similar ones.

    def to_json(self) -> dict[str, Any]:
        """Return the stored form."""
        keys = {
            name.lower(): [key for key, row_label in self.labels.items() if row_label == label]
            for label, name in enumerate(LABEL_NAMES)
        }
        return {
            "checksum": self.checksum,
            "page_type": self.page_type.to_json(),
            "text_hash": self.text_hash,
            "is_exception": self.is_exception,
        } | keys

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        """Read the result of `to_json`. Raise ValueError, LookupError or TypeError if it is malformed."""
        labels = {str(key): label for label, name in enumerate(LABEL_NAMES) for key in values[name.lower()]}
        return cls(
            str(values["checksum"]),
            AnnotatedPage.from_json(values["page_type"]),
            labels,
            str(values["text_hash"]),
            bool(values["is_exception"]),
        )

    def restore_labels(self, table: NodeTable, labels: IntArray) -> IntArray:
        """Return `labels`, with the annotated label for each row of the expanded `table` that has one."""
        labels = labels.copy()
        for row, key in compute_identity_keys(table).items():
            labels[row] = self.labels.get(key, labels[row])
        return labels


def compute_identity_keys(table: NodeTable) -> dict[int, str]:
    """Return a distinct key for each content row: its content, its ancestors' tags and its occurrence."""
    paths = [""] * len(table)
    for row, parent in enumerate(table.parents.tolist()):
        paths[row] = f"{paths[parent][-60:]} {table.tags[row]}"
    occurrence_counts = Counter[str]()
    keys = {}
    for row in np.flatnonzero(table.has_content).tolist():
        description = f"{paths[row]} {get_row_content(table, row)}"
        occurrence_counts[description] += 1
        keys[row] = hash_text(f"{occurrence_counts[description]}{description}")
    return keys


def compute_page_checksum(page: Page) -> str:
    """Return a hash of the document's text, which is the same for each of the page's tables."""
    return hash_text(page.document.text)

"""An annotated page, in the one form that every classifier is fitted on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from blogcrawl.extraction.classifiers.features import Features
from blogcrawl.extraction.html.table import JUNK, TITLE, BoolArray, FloatArray, IntArray, NodeTable
from blogcrawl.training.alignment import UNKNOWN, find_labelled_container

TITLE_SHARE = 0.05
SNIPPET_WEIGHT = 6  # A junk snippet represents several junk rows whose labels are unknown.


@dataclass
class Example:
    """A post with a label for each row of its table. At least one label is POST."""

    name: str
    site: str
    table: NodeTable  # Detached.
    features: Features
    labels: IntArray  # JUNK, TITLE, POST or UNKNOWN for each row.
    text: str | None  # None if the labels come from snippets.

    @property
    def known_rows(self) -> IntArray:
        """The rows with text and a label."""
        return np.flatnonzero((self.labels != UNKNOWN) & (self.table.char_counts > 0))

    @property
    def weights(self) -> FloatArray:
        """The weight of each row. It grows with length, and is 0 for UNKNOWN. Pages have similar totals."""
        weights = np.sqrt(np.minimum(self.table.char_counts, 1000)) * (self.labels != UNKNOWN)
        if self.text is None:
            weights *= np.where(self.is_inner_junk, SNIPPET_WEIGHT, 1)
        return weights / np.sqrt(max(weights.sum(), 100.0))

    @cached_property
    def is_inner_junk(self) -> BoolArray:
        """Whether each row is junk inside the post's container."""
        container = find_labelled_container(self.table, self.labels)
        return self.table.mask_subtrees(container) & (self.labels == JUNK)

    @property
    def weights_with_title(self) -> FloatArray:
        """As `weights`, but the title, which is one short row, counts as a fixed share of its page."""
        weights = self.weights
        return np.where(self.labels == TITLE, weights.sum() * TITLE_SHARE, weights)

"""A few rules on text mass, link density and headings. Training only tunes their thresholds."""

from dataclasses import dataclass

import numpy as np

from blogcrawl.extraction.classifiers.features import TAG_KINDS, Features
from blogcrawl.extraction.html.table import JUNK, POST, TITLE, BoolArray, FloatArray, IntArray, NodeTable

LEVEL_COUNT = 6  # Text counts for this many of its ancestors.


@dataclass(frozen=True)
class Heuristic:
    """`str()` describes each threshold. TBL and SVM models store these attribute names."""

    basic: bool  # Whether it reads only BASIC_FEATURES.
    prose_words: int
    prose_links: float
    link_cost: float
    decay: float
    post_links: float
    title_likeness: float
    title_reach: int

    def classify(self, table: NodeTable, features: Features) -> FloatArray:
        """See `Classifier.classify`. Every probability is 0 or 1."""
        return np.eye(3)[self.predict_labels(table, features)]

    def predict_labels(self, table: NodeTable, features: Features) -> IntArray:
        """Return JUNK, TITLE or POST for each row."""
        words, links = features["numwords"], features[self._link_feature]
        is_linked = links > self.prose_links
        prose = (words >= self.prose_words) & ~is_linked
        mass = words * np.where(prose, 1, -self.link_cost * is_linked)
        post = (
            table.mask_subtrees(self._find_container(table, mass)) & (links <= self.post_links) & (words > 0)
        )
        labels = np.where(post, POST, JUNK)
        if title := self._find_declared_title(features) or self._find_heading_above(features, post & prose):
            labels[title] = TITLE
        return labels

    def __str__(self) -> str:
        links = self._link_feature
        title = (
            f"the last heading within {self.title_reach} nodes before the post's prose"
            if self.title_reach
            else "none"
        )
        if not self.basic:
            title = (
                f"a node with titlelikeness >= {self.title_likeness:g}, headings first; failing that, {title}"
            )
        return (
            f"Prose: a node with numwords >= {self.prose_words} and {links} <= {self.prose_links:g}.\n"
            f"Container: the element with most words of prose, less {self.link_cost:g} for each word in nodes"
            f" with more links. Each level further down counts {self.decay:g} times as much.\n"
            f"Post: every node in the container with {links} <= {self.post_links:g}.\n"
            f"Title: {title}."
        )

    @property
    def _link_feature(self) -> str:
        return "linksperword" if self.basic else "linkshare"

    def _find_container(self, table: NodeTable, mass: FloatArray) -> int:
        """Return the row with the most `mass`. The decay penalises a wrapper of the post and its comments."""
        scores = mass
        for level in range(LEVEL_COUNT):
            mass = np.bincount(table.parents[1:], mass[1:], len(table))
            scores = scores + mass * self.decay**level
        return int(np.argmax(scores + table.depths * 1e-4))

    def _find_declared_title(self, features: Features) -> int:
        """Return the row that best matches a declared title, or 0 if there is none."""
        if self.basic:
            return 0
        similarity = features["titlelikeness"]
        scores = similarity + features["isheader"] + (features["tagkind"] == TAG_KINDS["h1"])
        return int(np.argmax(scores * (similarity >= self.title_likeness)))

    def _find_heading_above(self, features: Features, prose: BoolArray) -> int:
        """Return the last heading shortly before the prose, or 0 if there is none."""
        start = np.argmax(prose & (features["isheader"] == 0))
        rows = np.flatnonzero(features["numwords"][:start])[::-1][: self.title_reach]
        return int(rows[features["isheader"][rows] > 0].max(initial=0))

"""Turns labelled pages into training samples for the scorers of the region model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from blogcrawl.extraction.classifiers import Classifier
from blogcrawl.extraction.classifiers.features import Features
from blogcrawl.extraction.html.markup import Hint
from blogcrawl.extraction.html.table import JUNK, POST, BoolArray, FloatArray, IntArray
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.regions.body import Body
from blogcrawl.extraction.regions.classification import ClassifiedTable, classify_page
from blogcrawl.extraction.regions.container import CONTAINER_TAGS, find_candidates
from blogcrawl.extraction.regions.continuations import build_body
from blogcrawl.extraction.regions.row_features import compute_row_features
from blogcrawl.extraction.regions.selection import find_uncertain_rows
from blogcrawl.extraction.regions.suspects import compute_suspect_features
from blogcrawl.extraction.template.sample_page import SamplePage
from blogcrawl.extraction.text import join_rows
from blogcrawl.extraction.words import split_words
from blogcrawl.training.alignment import UNKNOWN
from blogcrawl.training.augmentation import simplify_post
from blogcrawl.training.example import SNIPPET_WEIGHT
from blogcrawl.training.metrics import compute_text_f1

PERFECT_F1 = 0.98
_MIN_CONTAINED_SHARE = 0.97
# Losing a row of the post is this many times as bad as keeping a junk row of the same length.
POST_WEIGHT = 1.5


class Samples(NamedTuple):
    """Samples for one scorer. Every array has a value for each sample."""

    features: Features
    targets: BoolArray
    weights: FloatArray

    @classmethod
    def from_one(cls, sample: dict[str, float], target: bool, weight: float = 1) -> Self:
        """Return `sample` alone."""
        return cls(
            {name: np.array([value]) for name, value in sample.items()},
            np.array([target]),
            np.array([weight]),
        )

    def scale(self, factor: float) -> Samples:
        """Return the samples with their weights multiplied by `factor`."""
        return self._replace(weights=self.weights * factor)


@dataclass(eq=False)
class RegionExample:
    """A post whose rows are labelled. `page` is None for a synthetic example, which is only a table."""

    classifier: Classifier
    classified: ClassifiedTable
    labels: IntArray
    page: Page | None = None
    title: str | None = None
    text: str | None = None

    @classmethod
    def from_page(
        cls, page: Page, labels: IntArray, title: str | None, text: str | None, classifier: Classifier
    ) -> Self:
        """`labels` must include POST. `text` is None if only snippets of it are known."""
        return cls(classifier, classify_page(page, classifier), labels, page, title, text)

    def simplify(self, random: np.random.Generator) -> RegionExample:
        """Return a synthetic example that is shorter or plainer than this one."""
        table, features, labels = simplify_post(
            self.classified.table, self.classified.features, self.labels, random
        )
        classified = ClassifiedTable(table, features, self.classifier.classify(table, features))
        return RegionExample(self.classifier, classified, labels, text="")

    @cached_property
    def label_lengths(self) -> FloatArray:
        """The length of the post text and of the junk in each row's subtree, shaped (2, rows)."""
        table = self.classified.table
        return table.sum_subtrees((table.char_counts * (self.labels == [[POST], [JUNK]])).T).T

    @cached_property
    def containers(self) -> list[int]:
        """The smallest container of the post, and then each ancestor that adds no text to it."""
        table, (post_lengths, _) = self.classified.table, self.label_lengths
        rows = np.flatnonzero(post_lengths >= _MIN_CONTAINED_SHARE * post_lengths[0])[::-1].tolist()
        rows = [row for row in rows if table.tags[row] in CONTAINER_TAGS or table.hints[row] == Hint.BODY]
        lengths = table.sum_subtrees(table.char_counts)
        return [row for row in rows if lengths[row] == lengths[rows[0]]]

    def is_perfect(self, title: str, page: Page, body_rows: IntArray) -> bool:
        """Return whether `title` and the text of `body_rows` match the labels."""
        has_title = not self.title or split_words(title) == split_words(self.title)
        return has_title and compute_text_f1(join_rows(page.table, body_rows), self.text or "") >= PERFECT_F1


def iter_container_samples(example: RegionExample, page: SamplePage | None = None) -> Iterator[Samples]:
    """Yield the candidates for the container. `page` adds the evidence of the example's blog."""
    classified, hints = example.classified, example.classified.table.hints
    if example.text is not None:  # Snippets do not show where a post starts and ends.
        post, is_recurring = (page.post, page.is_recurring) if page else (classified.post, False)
        rows, features = find_candidates(classified.table, post, classified.title_row, is_recurring)
        # Of containers with the same text, one that is named as the body is best.
        best_rows = [row for row in example.containers if hints[row] == Hint.BODY] or example.containers
        yield Samples(features, np.isin(rows, best_rows), np.ones(len(rows)))


def iter_row_samples(example: RegionExample, body: Body) -> Iterator[Samples]:
    """Yield the uncertain rows in and near `body`."""
    rows = find_uncertain_rows(example.classified, body)
    if len(rows := rows[example.labels[rows] != UNKNOWN]):
        is_post = example.labels[rows] == POST
        weights = _compute_weights(example, body.table.char_counts[rows])
        weights *= np.where(is_post, POST_WEIGHT, SNIPPET_WEIGHT if example.text is None else 1)
        yield Samples(compute_row_features(example.classified, body, rows), is_post, weights)


def iter_misclassified_row_samples(example: RegionExample, random: np.random.Generator) -> Iterator[Samples]:
    """Yield the rows of one block of the post, as if the node classifier had labelled that block as junk."""
    table, (post_lengths, junk_lengths) = example.classified.table, example.label_lengths
    body = build_body(table, example.containers[:1])
    children = table.iter_children(body.inner_containers[0])
    blocks = [
        row for row in children if not junk_lengths[row] and 0 < 2 * post_lengths[row] < post_lengths[0]
    ]
    if blocks:
        block = blocks[-1] if random.random() < 0.5 else int(random.choice(blocks))
        rows = np.flatnonzero(table.mask_subtrees(block) * table.char_counts)
        probabilities = example.classified.probabilities.copy()
        probabilities[rows, POST] *= random.random() ** 2 / 2
        features = compute_row_features(replace(example.classified, probabilities=probabilities), body, rows)
        weights = POST_WEIGHT * _compute_weights(example, table.char_counts[rows])
        yield Samples(features, np.ones(len(rows), np.bool_), weights)


def iter_suspect_samples(example: RegionExample) -> Iterator[Samples]:
    """Yield the suspect blocks of the true container.

    A block is junk only if it holds almost no post text, because its junk descendants are scored too.
    """
    body = build_body(example.classified.table, example.containers[:1])
    rows = np.flatnonzero(body.is_suspect & (example.label_lengths[0] != example.label_lengths[1]))
    if len(rows) and example.text is not None:
        post_lengths, junk_lengths = example.label_lengths[:, rows]
        is_junk = post_lengths < 0.25 * junk_lengths
        weights = _compute_weights(example, np.where(is_junk, junk_lengths, post_lengths))
        yield Samples(compute_suspect_features(body, rows), is_junk, weights)


def _compute_weights(example: RegionExample, lengths: FloatArray) -> FloatArray:
    """Return weights that grow with text length, and whose sum depends little on the page's sample count."""
    weights = np.sqrt(np.minimum(lengths / example.label_lengths[0, 0], 0.25))
    return weights / np.sqrt(max(weights.sum(), 1))

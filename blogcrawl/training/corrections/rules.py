"""Learns the rules that explain the labels inside a layout's container.

A rule is accepted only if no annotated row contradicts it. Each row contributes its most reliable
explanation: its markup, then text that recurs, then its position, and last the text of that row alone.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from blogcrawl.extraction.corrections.keys import RowKeys, compute_text_key
from blogcrawl.extraction.corrections.layout import EDGES, TITLE_KEY, Container, Layout, Rule, RuleKind
from blogcrawl.extraction.html.table import JUNK, POST, TITLE, IntArray
from blogcrawl.sequences import find_common_prefix

_EDGE_ROW_COUNT = 2  # The Post rows at an edge that can contradict a rule about that edge.


@dataclass
class LabelledContainer:
    """The container of an annotated page, with the labels of its table."""

    container: Container
    labels: IntArray

    @cached_property
    def post_keys(self) -> list[RowKeys]:
        """The keys of the Post rows."""
        return [keys for keys in self.container.keys if self.labels[keys.row] == POST]

    @cached_property
    def post_text_keys(self) -> list[RowKeys]:
        """The keys of the Post rows that have text."""
        return [keys for keys in self.post_keys if self.container.table.texts[keys.row]]

    @cached_property
    def junk_keys(self) -> list[RowKeys]:
        """The keys of the Junk rows, except media that its markup already excludes."""
        is_relevant = (self.container.table.char_counts > 0) | self.container.is_text
        return [
            keys for keys in self.container.keys if self.labels[keys.row] == JUNK and is_relevant[keys.row]
        ]

    def get_edge(self, row: int) -> RuleKind | None:
        """Return START if `row` precedes the post's text, END if it follows it, and otherwise None."""
        if row < self.post_text_keys[0].row:
            return RuleKind.START
        return RuleKind.END if row > self.post_text_keys[-1].row else None

    def find_errors(self, layout: Layout, keys: Sequence[RowKeys]) -> list[RowKeys]:
        """Return those of `keys` whose rows `layout` labels wrongly."""
        labels = layout.label_rows(self.container, self.labels == TITLE, None)
        return [row_keys for row_keys in keys if labels[row_keys.row] != self.labels[row_keys.row]]


def fit_rules(layout: Layout, pages: Sequence[LabelledContainer]) -> Layout:
    """Return `layout` with the rules that reproduce the labels of `pages` as far as any can."""
    pages = [page for page in pages if page.post_text_keys]
    contradicted = {rule for page in pages for rule in _iter_contradicted_rules(page)}
    page_counts = Counter(
        rule
        for page in pages
        for rule in {rule for keys in page.junk_keys for rule in _iter_recurring_rules(page, keys)}
    )
    rules = {rule for page in pages for rule in _iter_post_rules(page)} - contradicted
    for page in pages:
        for keys in page.junk_keys:
            candidates = [(RuleKind.DROP, name) for name in keys.names]
            candidates += [rule for rule in _iter_recurring_rules(page, keys) if page_counts[rule] > 1]
            rules.update([rule for rule in candidates if rule not in contradicted][:1])
    layout = replace(layout, rules=frozenset(rules | {(RuleKind.BEFORE, TITLE_KEY)} - contradicted))
    layout = replace(layout, rules=layout.rules | _fit_boundaries(layout, pages, contradicted))
    if len(pages) > 1:
        layout = replace(layout, trimmed_paths=_fit_trimmed_paths(layout, pages))
    rules = {
        rule
        for page in pages
        for keys in page.find_errors(layout, page.junk_keys)
        for rule in _iter_single_page_rules(page, keys)
    }
    return replace(layout, rules=layout.rules | rules - contradicted)


def _iter_contradicted_rules(page: LabelledContainer) -> Iterator[Rule]:
    for keys in page.post_keys:
        yield from ((RuleKind.DROP, key) for key in (*keys.names, keys.tag_path, keys.text, keys.phrase))
        yield from ((edge, keys.tag_path) for edge, _, _ in EDGES)
    for edge, _, step in EDGES:
        for keys in page.post_text_keys[::step][:_EDGE_ROW_COUNT]:
            yield from ((edge, keys.phrase), (edge, keys.word))
    for keys in page.junk_keys:
        yield from ((RuleKind.KEEP, key) for key in (*keys.names[-1:], keys.tag_path))
        yield RuleKind.KEEP_TEXT, keys.text
    for keys in page.container.keys:
        for edge, boundary, _ in EDGES:
            if page.get_edge(keys.row) != edge:
                yield from ((boundary, key) for key in (*keys.names, keys.text))
    if page.post_keys[0].row < np.argmax(page.labels == TITLE) or TITLE not in page.labels:
        yield RuleKind.BEFORE, TITLE_KEY
    yield from _iter_outside_rules(page, JUNK)


def _iter_post_rules(page: LabelledContainer) -> Iterator[Rule]:
    """Yield the rules that make the Post rows of `page` Post, whatever the blog's template removes.

    Ordinary paragraphs get a rule only for their own text, so the template can still remove recurring ones.
    """
    ordinary_path = Counter(keys.tag_path for keys in page.post_text_keys).most_common(1)[0][0]
    for keys in page.post_keys:
        yield RuleKind.KEEP_TEXT, keys.text
        is_missed = not page.container.is_text[keys.row]
        if keys.names and (is_missed or keys.tag_path != ordinary_path):
            yield RuleKind.KEEP, keys.names[-1]
        elif is_missed and not keys.is_plain:
            yield RuleKind.KEEP, keys.tag_path
    yield from _iter_outside_rules(page, POST)


def _iter_outside_rules(page: LabelledContainer, label: int) -> Iterator[Rule]:
    table = page.container.table
    for row in np.flatnonzero((page.labels == label) & ~page.container.mask & (table.char_counts > 0)):
        yield RuleKind.OUTSIDE, compute_text_key(table, int(row))


def _iter_recurring_rules(page: LabelledContainer, keys: RowKeys) -> Iterator[Rule]:
    """Yield the explanations of a Junk row that need a second page, the most reliable first."""
    edge = page.get_edge(keys.row)
    if edge and keys.word == "date":
        yield edge, keys.word
    yield RuleKind.DROP, keys.text
    if edge:
        yield from ((edge, keys.word), (edge, keys.phrase))
    yield RuleKind.DROP, keys.phrase
    if not keys.is_plain:
        yield edge or RuleKind.DROP, keys.tag_path


def _iter_single_page_rules(page: LabelledContainer, keys: RowKeys) -> Iterator[Rule]:
    yield RuleKind.DROP, keys.text
    if edge := page.get_edge(keys.row):
        if keys.is_label or keys.word == "date":
            yield edge, keys.word
        if keys.tag_path.endswith(":link") and keys.is_label:
            yield edge, keys.tag_path


def _fit_boundaries(layout: Layout, pages: Sequence[LabelledContainer], contradicted: set[Rule]) -> set[Rule]:
    """Return BEFORE and AFTER rules for Junk rows, such as "Related posts", that other Junk lies beyond."""
    page_counts = Counter[Rule]()
    for page in pages:
        error_rows = [keys.row for keys in page.find_errors(layout, page.junk_keys)]
        page_counts.update(
            {
                (boundary, key)
                for edge, boundary, step in EDGES
                for keys in page.junk_keys
                if page.get_edge(keys.row) == edge and any((keys.row - row) * step > 0 for row in error_rows)
                for key in keys.names[:1] or [keys.text]
            }
        )
    return {rule for rule, count in page_counts.items() if count >= min(2, len(pages))} - contradicted


def _fit_trimmed_paths(layout: Layout, pages: Sequence[LabelledContainer]) -> dict[RuleKind, tuple[str, ...]]:
    """Return the tag paths of the unexplained Junk rows that every page has at each edge."""
    tag_paths = {}
    for edge, _, step in EDGES:
        sequences = [
            tuple(
                keys.tag_path
                for keys in page.find_errors(layout, page.junk_keys)[::step]
                if page.get_edge(keys.row) == edge and page.container.table.texts[keys.row]
            )
            for page in pages
        ]
        tag_paths[edge] = find_common_prefix(sequences)
    return tag_paths

"""Derives short and plain posts from labelled ones. Corpora have few such posts, and blogs have many."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from blogcrawl.extraction.classifiers.features import Features, compute_table_features
from blogcrawl.extraction.html.table import POST, TITLE, IntArray, NodeTable
from blogcrawl.extraction.html.tags import HEADING_TAGS
from blogcrawl.extraction.regions.container import find_best_container
from blogcrawl.training.example import Example

EXAMPLE_SHARE = 0.5
# The probability of each simplification.
_SHORTEN, _FLATTEN, _REMOVE_NAMES, _REMOVE_METADATA, _RETAG = 0.7, 0.3, 0.3, 0.3, 0.4
_TITLE_TAGS = ("h1", "h2", "h3", "div", "div")
_MAX_ROW_COUNT = 6


def iter_simplified_examples(examples: Sequence[Example], random: np.random.Generator) -> Iterator[Example]:
    """Yield simplified copies of EXAMPLE_SHARE of those `examples` whose whole text is known."""
    for example in examples:
        if example.text is not None and random.random() < EXAMPLE_SHARE:
            table, features, labels = simplify_post(example.table, example.features, example.labels, random)
            yield replace(example, table=table, features=features, labels=labels)


def simplify_post(
    table: NodeTable, features: Features, labels: IntArray, random: np.random.Generator
) -> tuple[NodeTable, Features, IntArray]:
    """Return a detached copy that may be shorter or flatter, or lack class names, metadata or <h1>."""
    table, rows = table.detach(), np.arange(len(table))
    if random.random() < _SHORTEN:
        table, rows = _shorten_post(table, labels, random)
    if random.random() < _FLATTEN:
        table, kept_rows = _remove_wrappers(table, labels[rows])
        rows = rows[kept_rows]
    if random.random() < _REMOVE_NAMES:
        table = replace(table, class_names=[""] * len(table), hints=table.hints * 0)
    if random.random() < _RETAG:
        table = _retag_headings(table, labels[rows], random)
    has_metadata = random.random() >= _REMOVE_METADATA
    similarity, is_news = features["titlelikeness"][rows], bool(features["isnews"][0])
    return (
        table,
        compute_table_features(table, similarity * has_metadata, is_news and has_metadata),
        labels[rows],
    )


def _retag_headings(table: NodeTable, labels: IntArray, random: np.random.Generator) -> NodeTable:
    """Give the title another tag, and make the post's top headings <h1>, as Markdown's `#` does."""
    tags = list(table.tags)
    headings = np.flatnonzero(table.mask_tags(HEADING_TAGS))
    for row in headings[labels[headings] == TITLE]:
        tags[row] = _TITLE_TAGS[random.integers(len(_TITLE_TAGS))]
    inner_headings = headings[labels[headings] == POST]
    top_tag = min((tags[row] for row in inner_headings), default="")
    for row in inner_headings:
        tags[row] = "h1" if tags[row] == top_tag else tags[row]
    return replace(table, tags=tags)


def _shorten_post(
    table: NodeTable, labels: IntArray, random: np.random.Generator
) -> tuple[NodeTable, IntArray]:
    """Keep a few consecutive rows of the post."""
    post_rows = np.flatnonzero(labels == POST)
    is_dropped = np.zeros(len(table), np.bool_)
    is_dropped[post_rows[0] : post_rows[-1] + 1] = True
    start = random.integers(len(post_rows))
    is_dropped[post_rows[start : start + int(_MAX_ROW_COUNT ** random.random())]] = False
    return table.drop_rows(is_dropped & (labels != TITLE))


def _remove_wrappers(table: NodeTable, labels: IntArray) -> tuple[NodeTable, IntArray]:
    """Remove the wrappers that separate the post's paragraphs from its title."""
    indexes, title_row = np.arange(len(table)), int(np.argmax(labels == TITLE))
    container = find_best_container(table, labels == POST)
    contains_title, contains_post = (
        (indexes <= row) & (table.subtree_ends > row) for row in (title_row, container)
    )
    is_kept = (contains_title == contains_post) | (table.subtree_ends == indexes + 1) | (title_row == 0)
    parents = table.parents.copy()
    for row in np.flatnonzero(~is_kept):
        parents[parents == row] = parents[row]
    rows, new_indexes = np.flatnonzero(is_kept), np.concatenate([[0], is_kept.cumsum()])
    columns = table.take_columns(rows)
    columns |= {"parents": new_indexes[parents[rows]], "subtree_ends": new_indexes[columns["subtree_ends"]]}
    return replace(table, **columns), rows

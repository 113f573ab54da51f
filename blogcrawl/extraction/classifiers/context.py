"""The inputs of the stacked classifier's two networks, shaped (inputs, rows that have text).

A NumPy call on a page's few hundred rows costs about the same whatever its size. Values are therefore
stacked into matrices shaped (values, rows), which are summed, scaled and indexed in one call each.
Stored models depend on the order and the meaning of the inputs.
"""

from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from blogcrawl.extraction.classifiers.features import TAG_KINDS, Features
from blogcrawl.extraction.html.markup import Hint
from blogcrawl.extraction.html.table import POST, TITLE, FloatArray, IntArray, NodeTable

type Matrices = list[Any]  # Each is an array or a list of arrays, shaped (values, rows).

# The targets that the linear stage predicts from a row's markup, and from its text.
MARKUP_HEADS = CONTAINS_POST, IS_CONTAINER, IS_POST_IN_CONTAINER, CONTAINS_TITLE = range(4)
TEXT_HEADS = TEXT_IS_POST, TEXT_IS_POST_IN_CONTAINER = range(2)

_MARKUP_SIGNS = np.array([-1, 1, -1, 1])[:, None]  # For each head, the sign that descendants inherit.
_INHERITED_HINTS = np.array([Hint.BODY, Hint.BOILERPLATE])[:, None]
_TAG_KIND_VALUES = np.arange(1, max(TAG_KINDS.values()) + 1)[:, None]
_H1, _OTHER_HEADING = TAG_KINDS["h1"] - 1, TAG_KINDS["h2"] - 1


class LinearScores(NamedTuple):
    """The results of the linear stage."""

    markup: FloatArray  # Shaped (MARKUP_HEADS, rows).
    text: FloatArray  # Shaped (TEXT_HEADS, rows that have text).
    markup_groups: IntArray  # Rows with the same markup have the same value.


def compute_first_inputs(table: NodeTable, features: Features, scores: LinearScores) -> FloatArray:
    """Return the inputs that describe each row, its parent and grandparent, and the adjacent text rows."""
    rows, chars, row_count = table.text_rows, table.char_counts, len(table)
    text_scores = np.zeros((len(TEXT_HEADS), row_count))
    text_scores[:, rows] = scores.text
    sizes, link_shares = np.sqrt(chars), np.minimum(table.link_char_counts / (chars + 1), 1)
    prose = chars * (1 - link_shares) / (1 + np.exp(-text_scores[TEXT_IS_POST]))
    cumulative_prose = prose.cumsum()
    total_prose = cumulative_prose[-1] + 1
    prose /= total_prose
    is_kind = np.fromiter(map(TAG_KINDS.get, table.tags, repeat(0)), np.int64, row_count) == _TAG_KIND_VALUES
    is_heading, similarity = is_kind[_H1] | is_kind[_OTHER_HEADING], features["titlelikeness"]
    # The likeliest title only anchors the distances below. The networks decide what the title is.
    title_row = (similarity * (1 + is_heading) + 0.6 * is_kind[_H1]).argmax()
    title_offsets = sizes.cumsum()
    title_offsets -= title_offsets[title_row]

    # Each subtree's size, share of the page's prose, link density and mean text score.
    subtrees = table.sum_subtrees(
        np.array([sizes, prose, sizes * link_shares, sizes * text_scores[TEXT_IS_POST]]).T
    ).T
    subtrees[0] += 1
    subtrees[2:] /= subtrees[0]
    subtrees[0] = np.log(subtrees[0])
    of_ancestors = [scores.markup, subtrees, np.bincount(table.parents, prose, row_count)[None]]

    has_hint = table.hints == _INHERITED_HINTS
    inherited = [
        np.maximum(scores.markup * _MARKUP_SIGNS, 0) ** 2,
        has_hint,
        [table.is_hidden, is_heading],
    ]
    amounts = [title_offsets, -title_offsets, table.link_counts, table.media_counts]
    of_page = [has_hint[0].any(), features["isnews"][0], similarity.max(), np.log(total_prose)]
    of_neighbours = [
        scores.markup,
        text_scores,
        [link_shares, is_heading, similarity],
        _scale_amounts([chars, table.depths]),
    ]
    parents = table.parents[rows]
    previous_rows, next_rows = table.adjacent_text_rows
    parts: Matrices = [
        _gather_rows(of_ancestors, parents, table.parents[parents]),
        _gather_rows(of_neighbours, rows, previous_rows[rows], next_rows[rows]),
        _scale_amounts(_gather_rows([_sum_paths(table, inherited), amounts], rows)),
        is_kind.take(rows, 1),
        [cumulative_prose[rows] / total_prose, rows == title_row],
        np.array(of_page)[:, None].repeat(len(rows), 1),
    ]
    return np.concatenate(parts, dtype=np.float32)


def compute_second_inputs(
    table: NodeTable, first_inputs: FloatArray, scores: LinearScores, probabilities: FloatArray
) -> FloatArray:
    """Return `first_inputs`, and the first network's `probabilities` of each row's surroundings."""
    rows, chars, row_count, all_parents = table.text_rows, table.char_counts, len(table), table.parents
    post, title = probabilities[:, POST], probabilities[:, TITLE]
    sizes, mass = np.sqrt(chars), post * chars
    cumulative_mass = mass.cumsum()
    total_mass = cumulative_mass[-1] + 1
    shares, post_sizes = mass / total_mass, sizes * post
    subtree_sizes, subtree_post_sizes, subtree_shares, subtree_media = table.sum_subtrees(
        np.array([sizes, post_sizes, shares, table.media_counts]).T
    ).T
    of_ancestors = [
        subtree_post_sizes / (subtree_sizes + 1e-3),
        subtree_shares,
        np.bincount(all_parents, shares, row_count),
    ]
    # A row's branch is its outermost ancestor that contains less than half of the post.
    is_minor = subtree_shares < 0.5
    branches = np.maximum.accumulate(np.arange(row_count) * (is_minor > is_minor[all_parents]))[rows]
    junk_scores = np.minimum(scores.markup.take((CONTAINS_POST, IS_POST_IN_CONTAINER), 0), 0)
    paths = _sum_paths(table, [junk_scores**2 * is_minor, [is_minor, ~is_minor]])
    paths[-1] = paths[-1].max() - paths[-1]  # The distance from the innermost element with half of the post.
    amounts: Matrices = [
        _gather_rows([paths, [cumulative_mass - mass, total_mass - cumulative_mass]], rows),
        [subtree_sizes[branches], subtree_media[branches]],
    ]
    parents, title_row = all_parents[rows], title.argmax()
    previous_rows, next_rows = table.adjacent_text_rows
    neighbours = [rows, previous_rows[rows], next_rows[rows]]
    neighbours += previous_rows[branches], next_rows[table.subtree_ends[branches] - 1]
    # Rows with the same markup in the same position, such as a post's paragraphs, tend to share a label.
    groups = scores.markup_groups  # Hashed with the parent's group and the depth.
    groups = (groups + groups[all_parents] * 31 + table.depths * 101) % (4 * row_count + 1)
    group_means = np.bincount(groups, post_sizes) / (np.bincount(groups, sizes) + 5)
    parts: Matrices = [
        first_inputs,
        _scale_amounts(np.concatenate(amounts)),
        _gather_rows([of_ancestors], parents, all_parents[parents], branches, all_parents[branches]),
        _gather_rows([probabilities.T[TITLE:]], *neighbours),
        scores.markup.take(branches, 1),
        [
            group_means[groups[rows]],
            cumulative_mass[rows] / total_mass,
            title[rows] / (title[title_row] + 1e-3),
            rows > title_row,
        ],
    ]
    return np.concatenate(parts, dtype=np.float32)


def _gather_rows(matrices: Matrices, *indexes: IntArray) -> FloatArray:
    """Return each value of `matrices` at each array of `indexes`, shaped (values * arrays, indexes)."""
    values = np.concatenate(matrices, dtype=np.float32)
    return values.take(indexes, 1).reshape(len(values) * len(indexes), -1)


def _sum_paths(table: NodeTable, matrices: Matrices) -> FloatArray:
    """Apply `NodeTable.sum_paths` to each value of `matrices`."""
    values = np.concatenate(matrices)
    width = len(table) + 1
    ends = table.subtree_ends + np.arange(0, width * len(values), width)[:, None]
    return (values - np.bincount(ends.ravel(), values.ravel()).reshape(-1, width)[:, :-1]).cumsum(1)


def _scale_amounts(amounts: ArrayLike) -> FloatArray:
    """Return log(1 + amount), or 0 for a negative amount."""
    return np.log(np.maximum(np.asarray(amounts, np.float32), 0) + 1)

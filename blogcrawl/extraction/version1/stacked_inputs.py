"""The inputs of the two networks of `Version1Stacked`, shaped (inputs, rows that have text).

Stored models depend on the order and the meaning of these inputs.
"""

from collections.abc import Sequence

import numpy as np

from blogcrawl.extraction.classifiers.features import TAG_KINDS, Features
from blogcrawl.extraction.html.markup import Hint
from blogcrawl.extraction.html.table import POST, TITLE, FloatArray, IntArray, NodeTable
from blogcrawl.extraction.regions.container import find_best_container

# The targets that the linear stage predicts from a row's tag and class names, and from its text.
NAME_HEADS = CONTAINS_POST, IS_CONTAINER, KEPT_INSIDE, CONTAINS_TITLE = range(4)
TEXT_HEADS = TEXT_IS_POST, TEXT_KEPT_INSIDE = range(2)

_TAG_KIND_VALUES = np.arange(max(TAG_KINDS.values()) + 1)[:, None]


def compute_first_inputs(
    table: NodeTable,
    features: Features,
    feature_names: Sequence[str],
    name_scores: FloatArray,
    text_scores: FloatArray,
) -> FloatArray:
    """Return each row's features, and the token scores of the row, its ancestors and its neighbours."""
    rows = table.text_rows
    parents = table.parents[rows]
    grandparents = table.parents[parents]
    sizes = np.sqrt(table.char_counts)
    mean_text_scores = table.sum_subtrees(sizes * text_scores[TEXT_IS_POST]) / (table.sum_subtrees(sizes) + 1)
    tag_kinds, is_heading = features["tagkind"], features["isheader"]
    title_scores = features["titlelikeness"] * (1 + is_heading) + (tag_kinds == TAG_KINDS["h1"]) * 0.6
    title_row = int(title_scores.argmax())
    title_offsets = sizes.cumsum() - sizes[:title_row].sum()
    is_body = table.hints == Hint.BODY
    positive_scores, negative_scores = np.maximum(name_scores, 0), np.minimum(name_scores, 0)
    inherited = [
        negative_scores[CONTAINS_POST] ** 2,
        negative_scores[KEPT_INSIDE] ** 2,
        positive_scores[IS_CONTAINER] ** 2,
        positive_scores[CONTAINS_TITLE],
        table.is_hidden,
        is_heading,
        is_body,
        table.hints == Hint.BOILERPLATE,
    ]
    amounts = [
        *(features[name] for name in feature_names),
        *(np.abs(table.sum_paths(values)) for values in inherited),
        np.maximum(title_offsets, 0),
        np.maximum(-title_offsets, 0),
    ]
    scores = [
        mean_text_scores[parents],
        mean_text_scores[grandparents],
        text_scores[TEXT_IS_POST][_find_preceding_rows(is_heading)[rows]],
        (_compute_shared_depths(table, title_row) / (table.depths + 1))[rows],
        np.full(len(rows), is_body.any()),
    ]
    parts: list[FloatArray] = [
        np.log1p(np.array(amounts, np.float32).take(rows, 1)),
        tag_kinds[rows] == _TAG_KIND_VALUES,
        np.array(scores),
    ]
    parts += [name_scores.take(indexes, 1) for indexes in (rows, parents, grandparents)]
    parts += [
        text_scores.take(indexes, 1) for indexes in (rows, *(each[rows] for each in table.adjacent_text_rows))
    ]
    return np.concatenate(parts, dtype=np.float32)


def compute_second_inputs(
    table: NodeTable, first_inputs: FloatArray, name_scores: FloatArray, probabilities: FloatArray
) -> FloatArray:
    """Return `first_inputs`, and the first network's `probabilities` of each row's surroundings."""
    post, title = probabilities[:, POST], probabilities[:, TITLE]
    rows, all_parents = table.text_rows, table.parents
    parents = all_parents[rows]
    grandparents = all_parents[parents]
    previous_rows, next_rows = table.adjacent_text_rows
    before, after = previous_rows[rows], next_rows[rows]
    sizes, mass = np.sqrt(table.char_counts), post * table.char_counts
    cumulative_mass = mass.cumsum()[rows]
    total_mass = mass.sum() + 1
    subtree_sizes = table.sum_subtrees(sizes)
    purity = table.sum_subtrees(sizes * post) / (subtree_sizes + 1e-3)
    shares = table.sum_subtrees(mass) / total_mass
    container = find_best_container(table, post)
    # A row's branch is its outermost ancestor that contains less than half of the post.
    is_minor = shares < 0.5
    branches = _find_preceding_rows(is_minor > is_minor[all_parents])[rows]
    child_shares = np.bincount(all_parents, mass, len(table)) / total_mass
    title_row = int(title.argmax())
    amounts = [
        table.sum_paths(is_minor)[rows],
        subtree_sizes[branches],
        table.sum_subtrees(table.media_counts)[branches],
        table.sum_paths(is_minor * np.minimum(name_scores[KEPT_INSIDE], 0) ** 2)[rows],
        table.sum_paths(is_minor * np.minimum(name_scores[CONTAINS_POST], 0) ** 2)[rows],
        table.depths[container] - _compute_shared_depths(table, container)[rows],
        cumulative_mass - mass[rows],
        total_mass - cumulative_mass,
        np.full(len(rows), total_mass),
    ]
    scores = [
        *(post[rows], post[before], post[after], post[previous_rows[before]], post[next_rows[after]]),
        *(title[rows], title[before], title[after], title[rows] / (title[title_row] + 1e-3)),
        *(purity[parents], purity[grandparents], purity[all_parents[grandparents]], purity[branches]),
        *(shares[parents], shares[grandparents], shares[branches], shares[all_parents[branches]]),
        *(post[previous_rows[branches]], post[next_rows[table.subtree_ends[branches] - 1]]),
        *(child_shares[parents], child_shares[all_parents[branches]]),
        *(name_scores[KEPT_INSIDE][branches], name_scores[CONTAINS_POST][branches]),
        rows > title_row,
        (rows >= container) & (rows < table.subtree_ends[container]),
        _compute_group_means(table, sizes[rows], post[rows]),
        cumulative_mass / total_mass,
    ]
    return np.concatenate(
        [first_inputs, np.log1p(np.abs(np.array(amounts, np.float32))), np.array(scores, np.float32)]
    )


def _find_preceding_rows(is_selected: FloatArray) -> IntArray:
    """Return, for each row, the last selected row up to and including it, or the root."""
    return np.maximum.accumulate(np.arange(len(is_selected)) * is_selected)


def _compute_shared_depths(table: NodeTable, row: int) -> FloatArray:
    """Return, for each row, the depth of the innermost element that contains both it and `row`."""
    contains_row = table.subtree_ends > row
    contains_row[row + 1 :] = False
    return table.sum_paths(contains_row) - 1


def _compute_group_means(table: NodeTable, sizes: FloatArray, post: FloatArray) -> FloatArray:
    """Return the mean of `post` among the text rows that have the same markup and depth as each text row."""
    rows, tags, class_names = table.text_rows, table.tags, table.class_names
    group_by_key: dict[object, int] = {}
    columns = zip(rows.tolist(), table.parents[rows].tolist(), table.depths[rows].tolist(), strict=True)
    keys = [(tags[row], class_names[row], class_names[parent], depth) for row, parent, depth in columns]
    groups = np.fromiter(map(group_by_key.setdefault, keys, range(len(rows))), np.int64, len(rows))
    return (np.bincount(groups, sizes * post) / (np.bincount(groups, sizes) + 5))[groups]

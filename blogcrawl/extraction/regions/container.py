"""Finds the elements that may contain the post, and describes each for the container scorer."""

from typing import NamedTuple

import numpy as np

from blogcrawl.extraction.html.markup import Hint
from blogcrawl.extraction.html.table import BoolArray, FloatArray, IntArray, NodeTable
from blogcrawl.extraction.regions.body import IS_SUSPECT_HINT

CONTAINER_TAGS = frozenset(["div", "section", "article", "main", "td", "body", "html", "center", "form"])
# A junk character costs less than a lost character of the post, because junk can be removed later.
JUNK_COST = 0.3
_MIN_MASS_SHARE = 0.2
_MIN_ARTICLE_SHARE = 0.5
_MAX_WIDENING_LENGTH = 120
_MAX_BYLINE_ROW_COUNT = 4
_MEDIA_MASS = 30  # An image in an element that is named as a body counts as this many characters.


class Candidates(NamedTuple):
    """Elements that may be the post's container."""

    rows: IntArray
    features: dict[str, FloatArray]  # Each is shaped like `rows`.


def find_best_container(table: NodeTable, post: FloatArray) -> int:
    """Return the innermost row that maximises expected post text minus a cost for junk.

    `post` is each row's probability of being post text.
    """
    gains = table.sum_subtrees(table.char_counts * (post - JUNK_COST))
    return int(np.argmax(gains + table.depths * 1e-4))


def find_candidates(
    table: NodeTable, post: FloatArray, title_row: int | None, is_recurring: BoolArray | bool = False
) -> Candidates:
    """Return the elements that hold much of the expected post text, or that are named as a post's body.

    A row's mass is its length times `post`. `is_recurring` marks the rows whose text most of the blog's pages
    have. There is always at least one candidate.
    """
    chars, parents, title = table.char_counts, table.parents, title_row or 0
    is_body = table.hints == Hint.BODY.value
    in_body = table.sum_paths(is_body) > 0
    row_mass = chars * post + _MEDIA_MASS * (in_body & (table.media_counts > 0))
    sums = table.sum_subtrees(np.array([row_mass, chars, row_mass * in_body, post, chars * is_recurring]).T)
    total_mass = sums[0, 0] + 1e-3
    shares = sums[:, 0] / total_mass
    # The <article> that has the title is the whole post, unless it has too little of the text.
    root = next((row for row in table.iter_path(title) if table.tags[row] == "article"), 0)
    root = root if shares[root] > _MIN_ARTICLE_SHARE else 0
    end = table.subtree_ends[root]
    large_rows = ((shares > _MIN_MASS_SHARE) | is_body).nonzero()[0].tolist()
    inner_rows = [row for row in large_rows if root < row < end and not _is_paragraph(table, row)]
    # An element that is named as a body and directly follows the title is at least a part of the post.
    body_row = next((row for row in inner_rows if row > title > 0 and is_body[row]), 0)
    if body_row and np.count_nonzero(chars[title + 1 : body_row]) <= _MAX_BYLINE_ROW_COUNT:
        body_end = table.subtree_ends[body_row]
        inner_rows = [row for row in inner_rows if row < body_end and table.subtree_ends[row] > body_row]
    rows = np.array([root, *inner_rows])

    mass, lengths, body_mass, row_counts, recurring_lengths = sums[rows].T
    row_parents, row_shares, ends = parents[rows], shares[rows], table.subtree_ends[rows]
    child_shares = np.zeros(len(table))
    np.maximum.at(child_shares, row_parents[1:], row_shares[1:])
    gains = mass - JUNK_COST * lengths
    cumulative_lengths, ones = chars.cumsum(), np.ones(len(rows))
    previous_rows, next_rows = table.adjacent_text_rows
    features = {
        "mass_share": row_shares,
        "row_share": row_counts / (sums[0, 3] + 1e-3),
        "purity": mass / (lengths + 1),
        "total_mass": ones * total_mass,
        "gain_deficit": (gains.max() - gains) / total_mass,
        "mass_before": (row_mass.cumsum() - row_mass)[rows] / total_mass,
        "paragraph_share": np.bincount(parents, row_mass, len(table))[rows] / total_mass + (chars[rows] > 0),
        "child_share_deficit": row_shares - child_shares[rows],
        "parent_extra_length": sums[row_parents, 1] - lengths,
        "recurring_length": recurring_lengths,
        "first_post": post[next_rows[rows - (rows > 0)]],
        "last_post": post[np.where(chars[ends - 1], ends - 1, previous_rows[ends - 1])],
        "contains_title": (rows < title) & (ends > title),
        "title_distance": (cumulative_lengths[rows] - chars[rows] - cumulative_lengths[title]) * bool(title),
        "is_body": is_body[rows],
        "is_suspect": IS_SUSPECT_HINT[table.hints[rows]],
        "parent_in_body": in_body[row_parents],
        "body_mass_share": body_mass / total_mass,
        "page_body_mass_share": ones * (sums[0, 2] / total_mass),
        "is_container_tag": np.array([table.tags[row] in CONTAINER_TAGS for row in rows.tolist()]),
    }
    return Candidates(rows, features)


def widen_to_named_body(table: NodeTable, container: int, title_row: int | None) -> int:
    """Return the nearest ancestor that is named as a body, if it adds little text and not the title."""
    row = next((row for row in table.iter_path(container) if table.hints[row] == Hint.BODY), container)
    if row == container or row <= (title_row or -1) < table.subtree_ends[row]:
        return container
    outer, inner = (table.char_counts[each : table.subtree_ends[each]].sum() for each in (row, container))
    return row if outer - inner < _MAX_WIDENING_LENGTH else container


def _is_paragraph(table: NodeTable, row: int) -> bool:
    is_leaf = table.subtree_ends[row] == row + 1
    return is_leaf and table.tags[row] not in CONTAINER_TAGS and table.hints[row] != Hint.BODY

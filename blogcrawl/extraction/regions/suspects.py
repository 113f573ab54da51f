"""Decides from markup alone whether a block whose tag or name suggests junk is junk."""

import numpy as np

from blogcrawl.extraction.classifiers.features import Features
from blogcrawl.extraction.html.markup import Hint
from blogcrawl.extraction.html.table import BoolArray, IntArray
from blogcrawl.extraction.regions.body import Body, TagGroup
from blogcrawl.extraction.regions.model import Scorer

# A block with this share of the body is a wrapper of the post, usually because its end tag is missing.
_WRAPPER_SHARE = 0.9


def find_junk_suspects(body: Body, scorer: Scorer, is_suspect: BoolArray | None = None) -> BoolArray:
    """Return whether each row is the root of a junk subtree. `is_suspect` limits the rows to consider."""
    is_junk = (body.is_suspect if is_suspect is None else is_suspect).copy()
    if len(rows := (is_junk * body.subtree_lengths).nonzero()[0]):
        features = compute_suspect_features(body, rows)
        is_junk[rows] = (scorer.predict_proba(features) > 0.5) & (features["length_share"] < _WRAPPER_SHARE)
    return is_junk


def compute_suspect_features(body: Body, rows: IntArray) -> Features:
    """Return one sample for each subtree at `rows`, which must have text."""
    table, lengths = body.table, body.subtree_lengths[rows]
    columns = np.array([table.link_char_counts, body.prose_lengths, table.char_counts > 0])
    link_lengths, prose_lengths, row_counts = table.sum_subtrees(columns.T)[rows].T
    cumulative_lengths = (table.char_counts * body.mask).cumsum()
    return {
        "length": lengths,
        "length_share": lengths / cumulative_lengths[-1],
        "link_share": link_lengths / lengths,
        "prose_share": prose_lengths / lengths,
        "row_count": row_counts,
        "length_before": cumulative_lengths[rows - 1],
        "length_after": cumulative_lengths[-1] - cumulative_lengths[rows - 1] - lengths,
        "path_figure_count": table.sum_paths(body.is_quotation)[rows],
        "is_boilerplate": table.hints[rows] == Hint.BOILERPLATE.value,
        "is_control": body.tag_groups[rows] == TagGroup.CONTROL.value,
    }

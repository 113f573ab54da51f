"""Features of a row's ancestors for TBL and the SVM, which otherwise see little but the row itself."""

import numpy as np

from blogcrawl.extraction.classifiers.features import TAG_KINDS, Features
from blogcrawl.extraction.html.markup import Hint
from blogcrawl.extraction.html.table import BoolArray, FloatArray, NodeTable

PERIPHERY = "inperiphery"
_MIN_CORE_SHARE = 0.5 + 1e-6  # Rounding must not put two equal siblings above half.
_SHORT_TEXT_WEIGHT = 0.1  # Every unlinked word has a small weight, so that a page without prose has a core.
_PERIPHERY_TAGS = frozenset(["aside", "footer", "nav", "form", "button", "dialog"])
_INSET_TAGS = frozenset(["pre", "blockquote", "table", "figure"])
_LIST_TAGS = frozenset(["ul", "ol", "dl"])


def add_structure_features(table: NodeTable, features: Features) -> Features:
    """Return `features` and those of this module. Model files store the names, so their meaning is fixed.

    docs/training.md defines each feature, and the terms core and level.
    """
    words, rows = features["numwords"], np.arange(len(table))
    unlinked_words = words * (1 - features["linkshare"])
    prose = unlinked_words * (words >= 10)
    in_periphery = _mask_periphery(table, prose)
    in_body = table.sum_paths(table.hints == Hint.BODY) > 0
    main_prose = (prose + _SHORT_TEXT_WEIGHT * unlinked_words) * ~in_periphery
    shares = table.sum_subtrees(main_prose) / max(main_prose.sum(), 1)
    is_core = (shares > _MIN_CORE_SHARE) & (table.subtree_ends > rows + 1) | (rows == 0)
    core_path = is_core.nonzero()[0]  # From the root to the smallest element with most of the prose.
    core_levels = table.sum_paths(is_core).astype(int) - 1
    in_core = core_levels == len(core_path) - 1
    is_h1 = features["tagkind"] == TAG_KINDS["h1"]
    title_scores = (features["titlelikeness"] + 0.1 * is_h1) * (1 + features["isheader"] + is_h1)
    title_row = int((title_scores * (1 - 0.5 * in_periphery)).argmax())

    def mask_descendants(tags: frozenset[str]) -> BoolArray:
        return table.sum_paths(table.mask_tags(tags) & ~is_core) > 0

    # The prose that each element on `core_path` adds to the next one.
    added_shares = -np.diff(shares[core_path], append=0)
    added_words = -np.diff(features["numwordssubtree"][core_path], append=0)
    densities = np.clip(added_shares * main_prose.sum() / np.maximum(added_words, 1), 0, 2)
    return features | {
        PERIPHERY: in_periphery,
        "inbody": in_body,
        "missedbodyshare": ~in_body * (main_prose @ in_body) / max(main_prose.sum(), 1),
        "incore": in_core,
        "coredistance": len(core_path) - 1 - core_levels,
        "levelproseshare": np.maximum(added_shares, 0)[core_levels],
        "leveldensity": densities[core_levels],
        "branchdepth": np.maximum(table.depths - table.depths[core_path][core_levels], 0),
        "besidetitle": (core_levels >= core_levels[title_row]) & (title_row > 0),
        "isbesttitle": (rows == title_row) & (title_row > 0),
        "beforetitle": rows < title_row,
        "prosebefore": main_prose.cumsum() - main_prose,
        "proseafter": np.maximum(main_prose.sum() - main_prose.cumsum(), 0),
        "inarticle": table.sum_paths(table.mask_tags(frozenset(["article"])) & is_core) > 0,
        "inheader": mask_descendants(frozenset(["header"])),
        "ininset": mask_descendants(_INSET_TAGS),
        "inlist": mask_descendants(_LIST_TAGS),
    }


def _mask_periphery(table: NodeTable, prose: FloatArray) -> BoolArray:
    """Return whether each row is in a sidebar, a comment or the like with at most half of the prose."""
    is_marked = (
        np.isin(table.hints, [Hint.PERIPHERY, Hint.COMMENTS, Hint.BOILERPLATE])
        | table.is_hidden
        | table.mask_tags(_PERIPHERY_TAGS)
    )
    subtree_prose = table.sum_subtrees(prose)
    is_minor = (subtree_prose <= subtree_prose[0] / 2) & (table.depths > 1)
    return table.sum_paths(is_marked & is_minor) > 0

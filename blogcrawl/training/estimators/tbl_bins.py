"""Divides each feature into bins for TBL. Thresholds 0, 15 and 100 give 0, 1 to 15, 16 to 100, and more."""

from collections.abc import Iterable, Sequence

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from blogcrawl.extraction.classifiers.features import TAG_KINDS
from blogcrawl.extraction.classifiers.heuristic import Heuristic
from blogcrawl.extraction.classifiers.structure import add_structure_features
from blogcrawl.extraction.classifiers.tbl import predict_initial_labels
from blogcrawl.extraction.html.table import JUNK, FloatArray, IntArray
from blogcrawl.training.alignment import UNKNOWN
from blogcrawl.training.config import Thresholds, TrainingConfig
from blogcrawl.training.estimators.tbl_search import PADDING_SIZE, BinnedRows
from blogcrawl.training.example import Example

COARSE_THRESHOLDS: Thresholds = {
    **dict.fromkeys(["numwords", "numwordssubtree"], (0, 15, 100)),
    **dict.fromkeys(["numdigits", "numdigitssubtree", "numlinks", "numlinkssubtree"], (0, 5)),
    **dict.fromkeys(["linksperword", "digitsperword"], (0, 0.2)),
    **dict.fromkeys(["numchildren", "numsiblings"], (0, 5)),
    "disttocontentsize150": (0, 2),
}
FINE_BIN_COUNT = 6
BINNING_SAMPLE_SIZE = 30_000
WEIGHT_UNITS = 1000


def bin_rows(
    examples: Sequence[Example], heuristic: Heuristic | None, config: TrainingConfig
) -> tuple[BinnedRows, Thresholds]:
    """Return the binned rows with text, page after page, and the thresholds of each feature."""
    text_rows = [np.flatnonzero(example.table.char_counts) for example in examples]
    padding = np.zeros(PADDING_SIZE, np.int8)  # As a label, JUNK.

    def build_column(values: Iterable[FloatArray]) -> FloatArray:
        pages = (
            part
            for page_values, rows in zip(values, text_rows, strict=True)
            for part in (page_values[rows], padding)
        )
        return np.concatenate([padding, *pages])

    true_labels = build_column(
        np.where(example.labels == UNKNOWN, JUNK, example.labels) for example in examples
    )
    weights = np.ceil(build_column(example.weights_with_title for example in examples) * WEIGHT_UNITS).astype(
        np.int64
    )
    sample = np.random.default_rng(config.seed).permutation(np.flatnonzero(weights))[:BINNING_SAMPLE_SIZE]
    features = [add_structure_features(example.table, example.features) for example in examples]
    fixed_thresholds: Thresholds = {
        "tagkind": range(max(TAG_KINDS.values())),
        **({} if config.tbl_uses_fine_bins else COARSE_THRESHOLDS),
        **config.tbl_thresholds,
    }
    thresholds = {
        name: list(fixed_thresholds[name]) for name in config.feature_names if name in fixed_thresholds
    }
    bins = {}
    for name in config.feature_names:
        # The classifier compares float32 values too.
        values = build_column(page_values[name] for page_values in features).astype(np.float32)
        max_bin_count = FINE_BIN_COUNT if config.tbl_uses_fine_bins else 2
        if name not in thresholds:
            thresholds[name] = _fit_thresholds(
                values[sample], true_labels[sample], weights[sample], max_bin_count
            )
        bins[name] = np.searchsorted(np.array(thresholds[name], np.float32), values).astype(np.int8)
    initial_labels = build_column(
        predict_initial_labels(example.table, example.features, heuristic) for example in examples
    )
    is_padding = build_column(example.table.char_counts for example in examples) == 0
    _, sites = np.unique([example.site for example in examples], return_inverse=True)
    site_indexes = build_column(
        np.full(len(each.table), site) for each, site in zip(examples, sites, strict=True)
    )
    return BinnedRows(bins, initial_labels, true_labels, weights, is_padding, site_indexes), thresholds


def _fit_thresholds(
    values: FloatArray, true_labels: IntArray, weights: IntArray, max_bin_count: int
) -> list[float]:
    """Return the thresholds that best separate the labels, rounded for reading."""
    tree = (
        DecisionTreeClassifier(
            criterion="entropy", max_leaf_nodes=max_bin_count, min_weight_fraction_leaf=0.01, random_state=0
        )
        .fit(values[:, None], true_labels, weights)
        .tree_
    )
    boundaries = tree.threshold[tree.feature == 0]
    boundaries = np.floor(boundaries) if (values % 1 == 0).all() else np.floor(boundaries * 100) / 100
    return sorted({float(f"{boundary:.2g}") for boundary in boundaries})

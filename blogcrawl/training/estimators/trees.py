"""Fits gradient-boosted trees with scikit-learn, and converts them to `BoostedTrees`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from blogcrawl.extraction.classifiers.trees import BoostedTrees

_SINGLE_CLASS_LOG_ODDS = 4.0


def fit_trees(
    samples: ArrayLike,
    targets: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    tree_count: int = 100,
    depth: int = 4,
    **parameters: Any,
) -> BoostedTrees:
    """Fit a classifier if `targets` is Boolean, and otherwise a regressor. The result is deterministic.

    `samples` is shaped (rows, features) and must be finite. `parameters` go to scikit-learn's
    `HistGradientBoostingClassifier` or `HistGradientBoostingRegressor`. Prediction time is proportional
    to `tree_count * 2**depth`. If there is only one class, the trees always predict it.
    """
    matrix, targets = np.asarray(samples, np.float32), np.asarray(targets)
    if not np.isfinite(matrix).all():
        raise ValueError(f"samples is not finite in column {np.argwhere(~np.isfinite(matrix))[0, 1]}.")
    is_classifier = targets.dtype == np.bool_
    if is_classifier and targets.all() == targets.any():
        log_odds = _SINGLE_CLASS_LOG_ODDS if targets.any() else -_SINGLE_CLASS_LOG_ODDS
        leaf_values = np.full((1, 2), log_odds, np.float32)
        return BoostedTrees(
            matrix.shape[1], np.zeros((1, 1), np.int16), np.zeros((1, 1), np.float32), leaf_values
        )
    estimator_class = HistGradientBoostingClassifier if is_classifier else HistGradientBoostingRegressor
    defaults = {"max_leaf_nodes": None, "early_stopping": False, "random_state": 0}
    estimator = estimator_class(max_iter=tree_count, max_depth=depth, **defaults | parameters)
    return convert_estimator(estimator.fit(matrix, targets, sample_weight=weights))


def convert_estimator(estimator: Any) -> BoostedTrees:
    """Return trees whose `predict` equals the raw prediction of a fitted estimator that has `max_depth`."""
    # scikit-learn has no public accessor for these trees; a test compares the predictions.
    trees = [predictor.nodes for (predictor,) in estimator._predictors]
    split_count = 2**estimator.max_depth - 1
    features = np.zeros((len(trees), split_count), np.int16)
    thresholds = np.zeros((len(trees), split_count))
    leaf_values = np.zeros((len(trees), split_count + 1))
    for tree_index, nodes in enumerate(trees):
        level = np.zeros(1, np.intp)
        while len(level) <= split_count:
            columns = slice(len(level) - 1, 2 * len(level) - 1)
            features[tree_index, columns] = nodes["feature_idx"][level]
            thresholds[tree_index, columns] = nodes["num_threshold"][level]
            # A leaf above the last level is both of its own children.
            children = np.column_stack([nodes["left"][level], nodes["right"][level]])
            level = np.where(nodes["is_leaf"][level, None], level[:, None], children).ravel()
        leaf_values[tree_index] = nodes["value"][level]
    leaf_values[0] += estimator._baseline_prediction.item()
    # Rounding down preserves the result of `feature > threshold` for every float32 feature.
    rounded = thresholds.astype(np.float32)
    rounded = np.where(rounded > thresholds, np.nextafter(rounded, np.float32(-np.inf)), rounded)
    return BoostedTrees(estimator.n_features_in_, features, rounded, leaf_values.astype(np.float32))

"""Prediction with gradient-boosted decision trees that are stored as plain NumPy arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_DEPTH = 8  # The index of a leaf must fit in a byte.
_BATCH_ROW_COUNT = 256  # Bounds the memory of the intermediate arrays.
_ARRAY_NAMES = ("split_features", "thresholds", "leaf_values")


@dataclass(frozen=True, eq=False)
class BoostedTrees:
    """A sum of complete binary trees of equal depth.

    Each row of the arrays is one tree, with its splits in breadth-first order. A sample goes to the right
    child if its feature is greater than the threshold. Inconsistent arrays raise ValueError.
    """

    feature_count: int
    split_features: NDArray[np.int16]  # (trees, 2**depth - 1)
    thresholds: NDArray[np.float32]  # (trees, 2**depth - 1)
    leaf_values: NDArray[np.float32]  # (trees, 2**depth)

    def __post_init__(self) -> None:
        shape = self.leaf_values.shape
        if len(shape) != 2 or not shape[0] or shape[1] not in [2 << level for level in range(MAX_DEPTH)]:
            raise ValueError(f"leaf_values has shape {shape}; expected (trees, 2**depth).")
        for name in ("split_features", "thresholds"):
            if (actual := getattr(self, name).shape) != (expected := (shape[0], shape[1] - 1)):
                raise ValueError(f"{name} has shape {actual}; expected {expected}.")
        features = self.split_features
        if features.dtype.kind != "i" or features.min() < 0 or features.max() >= self.feature_count:
            raise ValueError(f"split_features must contain integers from 0 to {self.feature_count - 1}.")
        if not (np.isfinite(self.thresholds).all() and np.isfinite(self.leaf_values).all()):
            raise ValueError("thresholds and leaf_values must be finite.")

    def predict(self, samples: ArrayLike) -> NDArray[np.float64]:
        """Return the log odds (or the regression value), shaped (rows,), of `samples` (rows, features)."""
        matrix = np.asarray(samples, np.float32)
        if matrix.ndim != 2 or matrix.shape[1] != self.feature_count:
            raise ValueError(f"samples has shape {matrix.shape}; expected (rows, {self.feature_count}).")
        features, thresholds, split_indexes, leaf_offsets = self._distinct_splits
        scores = np.empty(len(matrix))
        for start in range(0, len(matrix), _BATCH_ROW_COUNT):
            batch = matrix[start : start + _BATCH_ROW_COUNT].T
            # Shaped (splits of a tree, trees, rows). Evaluating every split is faster than following paths.
            is_greater = (batch.take(features, 0) > thresholds).view(np.uint8).take(split_indexes, 0)
            # From the last level to the root: for each node, the index of the sample's leaf below it.
            leaves, leaf_count = is_greater[len(is_greater) // 2 :], 2
            while (node_count := len(leaves) // 2) > 0:
                left, right = leaves[::2], leaves[1::2]
                leaves = left + is_greater[node_count - 1 : 2 * node_count - 1] * (right + leaf_count - left)
                leaf_count *= 2
            values = self.leaf_values.take(leaves[0] + leaf_offsets)
            scores[start : start + _BATCH_ROW_COUNT] = values.sum(axis=0, dtype=np.float64)
        return scores

    def predict_one(self, sample: ArrayLike) -> float:
        """Return the result of `predict` for one `sample`, shaped (features,)."""
        return float(self.predict(np.asarray(sample, np.float32)[None])[0])

    def predict_proba(self, samples: ArrayLike) -> NDArray[np.float64]:
        """Return the probability of the positive class, shaped (rows,), of `samples` (rows, features)."""
        return 0.5 + 0.5 * np.tanh(self.predict(samples) / 2)

    def to_arrays(self, prefix: str = "") -> dict[str, NDArray[Any]]:
        """Return the arrays to store, with `prefix` before each name."""
        return {prefix + name: getattr(self, name) for name in _ARRAY_NAMES}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], feature_count: int, prefix: str = "") -> Self:
        """Read the result of `to_arrays`. A missing array raises KeyError."""
        return cls(feature_count, *(arrays[prefix + name] for name in _ARRAY_NAMES))

    @cached_property
    def _distinct_splits(self) -> tuple[NDArray[Any], ...]:
        """The feature and threshold of each distinct split, each node's split, and each tree's first leaf."""
        pairs = self.split_features.T + 1j * self.thresholds.T.astype(np.float64)
        splits, indexes = np.unique(pairs, return_inverse=True)
        leaf_offsets = np.arange(0, self.leaf_values.size, self.leaf_values.shape[1])[:, None]
        return splits.real.astype(np.intp), splits.imag.astype(np.float32)[:, None], indexes, leaf_offsets

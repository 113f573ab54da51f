"""A support vector machine with an RBF kernel, evaluated with NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from blogcrawl.extraction.classifiers.features import TAG_KINDS, Features, build_feature_matrix
from blogcrawl.extraction.classifiers.heuristic import Heuristic
from blogcrawl.extraction.classifiers.structure import add_structure_features
from blogcrawl.extraction.html.table import JUNK, FloatArray, NodeTable

HEURISTIC = "heuristic"  # The feature that holds the heuristic's label.
CATEGORIES = {"tagkind": max(TAG_KINDS.values()) + 1, HEURISTIC: 3}  # The number of values of each.
_BATCH_ROW_COUNT = 256  # Bounds the memory of the kernel matrix.


@dataclass(frozen=True)
class Svm:
    """A multiclass SVM whose inputs are multiplied by `scale` and offset by `shift`."""

    feature_names: list[str]
    heuristic: dict[str, Any] | None
    scale: FloatArray  # (inputs,)
    shift: FloatArray  # (inputs,)
    gamma: float
    support_vectors: FloatArray  # (vectors, inputs)
    # The product of the one-versus-one machines and their calibration, which gives logits.
    weights: FloatArray  # (vectors, 3)
    bias: FloatArray  # (3,)

    def classify(self, table: NodeTable, features: Features) -> FloatArray:
        """See `Classifier.classify`."""
        rows = np.flatnonzero(table.char_counts)
        heuristic = None if self.heuristic is None else Heuristic(**self.heuristic)
        inputs = build_svm_inputs(table, features, self.feature_names, heuristic)[rows]
        probabilities = np.zeros((len(table), 3))
        probabilities[:, JUNK] = 1
        probabilities[rows] = self.predict(inputs * self.scale + self.shift)
        return probabilities

    def predict(self, scaled: FloatArray) -> FloatArray:
        """Return probabilities shaped (rows, 3) from scaled inputs shaped (rows, inputs)."""
        logits = np.zeros((len(scaled), 3))
        with _get_thread_pools().limit(limits=1, user_api="blas"):  # More threads only add CPU time.
            for start in range(0, len(scaled), _BATCH_ROW_COUNT):
                batch = scaled[start : start + _BATCH_ROW_COUNT]
                kernel = batch @ self._doubled_vectors
                kernel -= self._vector_norms
                kernel -= self.gamma * np.square(batch).sum(axis=1, keepdims=True)
                logits[start : start + _BATCH_ROW_COUNT] = (
                    np.exp(kernel, out=kernel) @ self.weights + self.bias
                )
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    @cached_property
    def _doubled_vectors(self) -> FloatArray:
        return np.ascontiguousarray(2 * self.gamma * self.support_vectors.T)

    @cached_property
    def _vector_norms(self) -> FloatArray:
        return self.gamma * np.square(self.support_vectors).sum(axis=1)


def build_svm_inputs(
    table: NodeTable, features: Features, names: Sequence[str], heuristic: Heuristic | None
) -> FloatArray:
    """Return the logarithms of the numeric features and the one-hot categories, shaped (rows, inputs)."""
    features = add_structure_features(table, features)
    if heuristic:
        features[HEURISTIC] = heuristic.predict_labels(table, features)
    amounts = np.log1p(build_feature_matrix(features, [name for name in names if name not in CATEGORIES]))
    one_hot = [features[name][:, None] == np.arange(CATEGORIES[name]) for name in names if name in CATEGORIES]
    return np.hstack([amounts, *one_hot])


def list_input_features(names: Sequence[str]) -> list[str]:
    """Return the name of the feature that each column of `build_svm_inputs` comes from."""
    ordered = sorted(names, key=CATEGORIES.__contains__)
    return [name for name in ordered for _ in range(CATEGORIES.get(name, 1))]


@cache
def _get_thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController  # Slow to import, and only this classifier needs it.

    return ThreadpoolController()

"""Boosted trees: agreement with scikit-learn, and validation of stored arrays."""

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from blogcrawl.extraction.classifiers.trees import BoostedTrees
from blogcrawl.training.estimators.trees import convert_estimator, fit_trees

SAMPLES = np.random.default_rng(0).normal(size=(900, 5)).round(1).astype(np.float32)
LABELS = SAMPLES[:, 0] * SAMPLES[:, 1] + SAMPLES[:, 2] > 0


@pytest.mark.parametrize("depth", [1, 3, 6])
def test_converted_trees_predict_as_scikit_learn_does(depth):
    estimator = HistGradientBoostingClassifier(max_iter=15, max_depth=depth).fit(SAMPLES[:500], LABELS[:500])
    trees = convert_estimator(estimator)
    assert trees.predict(SAMPLES) == pytest.approx(estimator.decision_function(SAMPLES), abs=1e-5)
    assert trees.predict_proba(SAMPLES) == pytest.approx(estimator.predict_proba(SAMPLES)[:, 1], abs=1e-5)
    assert trees.predict_one(SAMPLES[7].tolist()) == trees.predict(SAMPLES)[7]


def test_fit_trees_with_numeric_targets_fits_a_regressor():
    trees = fit_trees(SAMPLES[:600], 10 * SAMPLES[:600, 3], tree_count=40, depth=3)
    assert np.median(abs(trees.predict(SAMPLES[600:]) - 10 * SAMPLES[600:, 3])) < 0.5


@pytest.mark.parametrize("label", [True, False])
def test_fit_trees_with_one_class_always_predicts_it(label):
    trees = fit_trees(SAMPLES[:9], [label] * 9)
    assert (trees.predict(SAMPLES) > 0).tolist() == [label] * len(SAMPLES)


def test_fit_trees_with_nan_names_the_column():
    with pytest.raises(ValueError, match="column 1"):
        fit_trees([[0, np.nan], [1, 1]], [True, False])


def test_trees_read_from_their_arrays_predict_the_same():
    trees = fit_trees(SAMPLES, LABELS, tree_count=5)
    restored = BoostedTrees.from_arrays(trees.to_arrays("page_"), 5, "page_")
    assert restored.predict(SAMPLES).tolist() == trees.predict(SAMPLES).tolist()
    assert restored.predict(SAMPLES[:0]).shape == (0,)


@pytest.mark.parametrize(
    ("name", "corrupt"),
    [
        ("split_features", lambda array: array + 5),
        ("split_features", lambda array: array - 5),
        ("split_features", lambda array: array / 2),
        ("thresholds", lambda array: array[1:]),
        ("thresholds", lambda array: array * np.nan),
        ("leaf_values", lambda array: array[:, 1:]),
    ],
)
def test_from_arrays_with_a_corrupt_array_names_it(name, corrupt):
    arrays = fit_trees(SAMPLES, LABELS, tree_count=3).to_arrays()
    with pytest.raises(ValueError, match=name):
        BoostedTrees.from_arrays(arrays | {name: corrupt(arrays[name])}, 5)

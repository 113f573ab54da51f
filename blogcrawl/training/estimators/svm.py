"""Fits the SVM with LIBSVM to a sample of rows, after a grid search for C and gamma."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from blogcrawl.extraction.classifiers.svm import HEURISTIC, Svm, build_svm_inputs, list_input_features
from blogcrawl.extraction.html.table import FloatArray, IntArray
from blogcrawl.training.config import TrainingConfig
from blogcrawl.training.estimators.heuristic import fit_heuristic
from blogcrawl.training.example import Example

LOG2_C_VALUES = range(-5, 16, 2)
LOG2_GAMMA_VALUES = range(-15, 4, 2)
GRID_FOLD_COUNT = 3
GRID_SAMPLE_SIZE = 1000  # In each fold, a cell is fitted to this many rows and scored on as many others.
GRID_MAX_ITERATIONS = 20_000  # The largest values of C would otherwise take minutes.
ACCURACY_TOLERANCE = 0.003
CALIBRATION_SAMPLE_SIZE = 5000
_ABSENT_LABEL_LOGIT = -30.0


@dataclass
class RowSamples:
    """Labelled rows. Each array has one entry for each row."""

    inputs: FloatArray
    labels: IntArray
    weights: FloatArray

    def __getitem__(self, indexes: Any) -> RowSamples:
        return RowSamples(self.inputs[indexes], self.labels[indexes], self.weights[indexes])

    def draw_sample(self, size: int, random: np.random.Generator) -> RowSamples:
        """Draw `size` rows in proportion to their weights. A row's new weight is how often it was drawn."""
        draws = random.choice(len(self.labels), size, p=self.weights / self.weights.sum())
        indexes, counts = np.unique(draws, return_counts=True)
        return RowSamples(self.inputs[indexes], self.labels[indexes], counts / counts.mean())


def fit_svm(examples: Sequence[Example], config: TrainingConfig) -> tuple[Svm, dict[str, Any]]:
    """Return the classifier, and its details for the report."""
    random = np.random.default_rng(config.seed)
    heuristic = fit_heuristic(examples, config) if config.svm_uses_heuristic else None
    names = [*config.feature_names, *([HEURISTIC] if heuristic else [])]
    inputs = [
        build_svm_inputs(each.table, each.features, names, heuristic)[each.known_rows] for each in examples
    ]
    scaler = MinMaxScaler((config.svm_min_input, 1))
    rows = RowSamples(
        scaler.fit_transform(np.concatenate(inputs)),
        np.concatenate([example.labels[example.known_rows] for example in examples]),
        np.concatenate([example.weights_with_title[example.known_rows] for example in examples]),
    )
    _, site_indexes = np.unique([example.site for example in examples], return_inverse=True)
    grid = _search_grid(rows, np.repeat(site_indexes, list(map(len, inputs))), random)
    # Of the cells within ACCURACY_TOLERANCE of the best, the lowest C fits fastest and overfits least.
    c_index = int(np.argmax(grid.max(axis=1) >= grid.max() - ACCURACY_TOLERANCE))
    log2_c, log2_gamma = LOG2_C_VALUES[c_index], LOG2_GAMMA_VALUES[int(grid[c_index].argmax())]
    sample = rows.draw_sample(config.svm_sample_size, random)
    calibration = rows.draw_sample(CALIBRATION_SAMPLE_SIZE, random)
    arrays = fit_calibrated_machine(sample, calibration, 2.0**log2_c, 2.0**log2_gamma)
    svm = Svm(
        names, asdict(heuristic) if heuristic else None, scaler.scale_, scaler.min_, 2.0**log2_gamma, *arrays
    )
    return svm, {
        "log2_c": log2_c,
        "log2_gamma": log2_gamma,
        "rows": len(rows.labels),
        "sampled_rows": len(sample.labels),
        "support_vectors": len(svm.support_vectors),
        "grid": {
            "log2_c": list(LOG2_C_VALUES),
            "log2_gamma": list(LOG2_GAMMA_VALUES),
            "folds": GRID_FOLD_COUNT,
            "rows": GRID_SAMPLE_SIZE,
            "accuracy": grid.round(4).tolist(),
        },
        "relevance": _compute_relevance(svm, calibration, random),
    }


def fit_calibrated_machine(
    sample: RowSamples, calibration: RowSamples, c: float, gamma: float
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return support vectors, weights and bias. A regression converts the pairwise margins to logits."""
    bias = np.full(3, _ABSENT_LABEL_LOGIT)
    if min(len(np.unique(rows.labels)) for rows in (sample, calibration)) < 2:
        bias[sample.labels[0]] = 0
        return sample.inputs[:0], np.zeros((0, 3), np.float32), bias
    machine = SVC(C=c, kernel="rbf", gamma=gamma).fit(sample.inputs, sample.labels, sample.weights)
    vectors, class_indexes = machine.support_vectors_, range(len(machine.classes_))
    vector_classes = np.repeat(class_indexes, machine.n_support_)
    # LIBSVM stores, for each support vector, a coefficient against each class but its own.
    coefficients = np.column_stack(
        [
            machine.dual_coef_[second - 1] * (vector_classes == first)
            + machine.dual_coef_[first] * (vector_classes == second)
            for first, second in combinations(class_indexes, 2)
        ]
    )
    scaler = StandardScaler()
    margins = scaler.fit_transform(rbf_kernel(calibration.inputs, vectors, gamma=gamma) @ coefficients)
    regression = LogisticRegression(max_iter=1000).fit(margins, calibration.labels, calibration.weights)
    slopes, weights = regression.coef_ / scaler.scale_, np.zeros((len(vectors), 3), np.float32)
    labels = regression.classes_[-len(slopes) :]  # Of two classes, the first has the logit 0.
    bias[regression.classes_] = 0
    weights[:, labels], bias[labels] = coefficients @ slopes.T, regression.intercept_ - slopes @ scaler.mean_
    return vectors.astype(np.float32), weights, bias


def _search_grid(rows: RowSamples, site_indexes: IntArray, random: np.random.Generator) -> FloatArray:
    """Return the held-out accuracy of each C and gamma. With too few sites, rows are split at random."""
    groups = (
        site_indexes if site_indexes.max() + 1 >= GRID_FOLD_COUNT else random.permutation(len(site_indexes))
    )
    grids = []
    for indexes in (
        GroupKFold(GRID_FOLD_COUNT).split(groups, groups=groups) if len(groups) >= GRID_FOLD_COUNT else ()
    ):
        training, test = (rows[each].draw_sample(GRID_SAMPLE_SIZE, random) for each in indexes)
        if len(np.unique(training.labels)) > 1:
            grids.append([_score_c_values(training, test, 2.0**value) for value in LOG2_GAMMA_VALUES])
    return np.mean(grids, axis=0).T if grids else np.zeros((len(LOG2_C_VALUES), len(LOG2_GAMMA_VALUES)))


def _score_c_values(training: RowSamples, test: RowSamples, gamma: float) -> list[float]:
    """Return the accuracy of each value of C. Unlike GridSearchCV, this computes the kernel only once."""
    training_kernel, test_kernel = (
        rbf_kernel(rows.inputs.astype(float), training.inputs, gamma=gamma) for rows in (training, test)
    )
    machines = (
        SVC(C=2.0**value, kernel="precomputed", max_iter=GRID_MAX_ITERATIONS) for value in LOG2_C_VALUES
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return [
            machine.fit(training_kernel, training.labels, training.weights).score(
                test_kernel, test.labels, test.weights
            )
            for machine in machines
        ]


def _compute_relevance(svm: Svm, rows: RowSamples, random: np.random.Generator) -> dict[str, float]:
    """Return the accuracy lost when each feature's columns are shuffled among the rows, largest first."""

    def compute_accuracy(inputs: FloatArray) -> float:
        return float(
            accuracy_score(rows.labels, svm.predict(inputs).argmax(axis=1), sample_weight=rows.weights)
        )

    accuracy, shuffled = compute_accuracy(rows.inputs), random.permutation(rows.inputs)
    column_features = np.array(list_input_features(svm.feature_names))
    losses = {
        name: accuracy - compute_accuracy(np.where(column_features == name, shuffled, rows.inputs))
        for name in svm.feature_names
    }
    return {name: round(losses[name], 4) for name in sorted(losses, key=losses.__getitem__, reverse=True)}

"""Fitting the SVM."""

import numpy as np
import pytest
from sklearn.svm import SVC
from training_corpora import load_bundled_examples

from blogcrawl.extraction.classifiers.features import BASIC_FEATURES
from blogcrawl.extraction.classifiers.svm import Svm
from blogcrawl.training.config import TrainingConfig
from blogcrawl.training.estimators.svm import RowSamples, fit_calibrated_machine, fit_svm


@pytest.mark.parametrize("classes", [[0, 1, 2], [0, 2]])
def test_stored_svm_predicts_as_libsvm_does(classes):
    random = np.random.default_rng(0)
    labels = random.choice(classes, 600)
    inputs = (random.normal(size=(600, 3)) / 2 + np.eye(3)[labels]).astype(np.float32)
    rows = RowSamples(inputs, labels, np.ones(600))
    svm = Svm([], None, np.ones(3), np.zeros(3), 0.5, *fit_calibrated_machine(rows[:300], rows[300:], 4, 0.5))
    libsvm = SVC(C=4, gamma=0.5).fit(inputs[:300], labels[:300])
    assert np.mean(svm.predict(inputs).argmax(axis=1) == libsvm.predict(inputs)) > 0.95


def test_study_options_select_the_features_and_the_scaling():
    config = TrainingConfig("svm", uses_basic_features=True, svm_min_input=-1, svm_uses_heuristic=False)
    svm, _ = fit_svm(load_bundled_examples(), config)
    assert (svm.feature_names, svm.heuristic) == (list(BASIC_FEATURES), None)
    assert (svm.support_vectors.min(), svm.support_vectors.max()) == pytest.approx((-1, 1), abs=1e-5)

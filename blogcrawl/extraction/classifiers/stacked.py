"""The default classifier: linear scores of n-grams feed a small network, whose results feed a second one."""

from dataclasses import dataclass

import numpy as np

from blogcrawl.extraction.classifiers.context import (
    MARKUP_HEADS,
    TEXT_HEADS,
    LinearScores,
    compute_first_inputs,
    compute_second_inputs,
)
from blogcrawl.extraction.classifiers.features import Features
from blogcrawl.extraction.classifiers.ngrams import (
    BUCKET_COUNT,
    abbreviate_texts,
    group_markup,
    hash_markup,
    hash_texts,
)
from blogcrawl.extraction.html.table import JUNK, FloatArray, NodeTable

# BLAS uses threads for a larger matrix product, and their busy-waiting doubles the CPU time of a page.
_MAX_PRODUCT_SIZE = 500_000


@dataclass(frozen=True)
class Stacked:
    """Each layer is shaped (inputs + 1, outputs), with the bias last."""

    markup_weights: FloatArray  # Shaped (BUCKET_COUNT, MARKUP_HEADS).
    text_weights: FloatArray  # Shaped (BUCKET_COUNT, TEXT_HEADS).
    first_hidden: FloatArray
    first_output: FloatArray
    second_hidden: FloatArray
    second_output: FloatArray

    def __post_init__(self) -> None:
        actual = (self.markup_weights.shape, self.text_weights.shape)
        expected = ((BUCKET_COUNT, len(MARKUP_HEADS)), (BUCKET_COUNT, len(TEXT_HEADS)))
        if actual != expected:
            raise ValueError(f"the n-gram weights have shapes {actual}; expected {expected}.")

    def classify(self, table: NodeTable, features: Features) -> FloatArray:
        """See `Classifier.classify`. The result of `compute_metadata_features` suffices as `features`."""
        markup, groups = group_markup(table)
        scores = LinearScores(
            hash_markup(markup).score(self.markup_weights).take(groups, 1),
            hash_texts(abbreviate_texts(table)).score(self.text_weights),
            groups,
        )
        inputs = compute_first_inputs(table, features, scores)
        probabilities = run_network(table, inputs, self.first_hidden, self.first_output)
        inputs = compute_second_inputs(table, inputs, scores, probabilities)
        return run_network(table, inputs, self.second_hidden, self.second_output)


def run_network(table: NodeTable, inputs: FloatArray, hidden: FloatArray, output: FloatArray) -> FloatArray:
    """Return probabilities shaped (rows, 3) from `inputs` shaped (inputs, text rows). Other rows are junk."""
    logits = np.empty((inputs.shape[1], 3))
    batch_size = _MAX_PRODUCT_SIZE // hidden.size + 1
    for start in range(0, len(logits), batch_size):
        activations = inputs[:, start : start + batch_size].T @ hidden[:-1]
        activations += hidden[-1]
        logits[start : start + batch_size] = np.maximum(activations, 0, out=activations) @ output[:-1]
    odds = np.exp(np.minimum(logits + output[-1], 80))
    probabilities = np.zeros((len(table), 3))
    probabilities[:, JUNK] = 1
    probabilities[table.text_rows] = odds / odds.sum(axis=1, keepdims=True)
    return probabilities

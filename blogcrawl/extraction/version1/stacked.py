"""The stacked classifier of release 0.1.0, which scores whole words and reads every node feature."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from blogcrawl.extraction.classifiers.features import Features
from blogcrawl.extraction.classifiers.stacked import run_network
from blogcrawl.extraction.html.table import FloatArray, NodeTable
from blogcrawl.extraction.version1.stacked_inputs import (
    NAME_HEADS,
    TEXT_HEADS,
    compute_first_inputs,
    compute_second_inputs,
)
from blogcrawl.extraction.version1.tokens import Tokens, tokenize_names, tokenize_texts


@dataclass(frozen=True)
class Version1Stacked:
    """Each layer is shaped (inputs + 1, outputs), with the bias last."""

    feature_names: list[str]
    name_vocabulary: list[str]
    name_weights: FloatArray  # Shaped (NAME_HEADS, tokens).
    text_vocabulary: list[str]
    text_weights: FloatArray  # Shaped (TEXT_HEADS, tokens).
    first_hidden: FloatArray
    first_output: FloatArray
    second_hidden: FloatArray
    second_output: FloatArray

    def __post_init__(self) -> None:
        actual = (self.name_weights.shape, self.text_weights.shape)
        expected = (
            (len(NAME_HEADS), len(self.name_vocabulary)),
            (len(TEXT_HEADS), len(self.text_vocabulary)),
        )
        if actual != expected:
            raise ValueError(f"the token weights have shapes {actual}; the vocabularies require {expected}.")

    def classify(self, table: NodeTable, features: Features) -> FloatArray:
        """See `Classifier.classify`."""
        name_index, text_index = self._token_indexes
        name_scores = _score_tokens(tokenize_names(table), name_index, self.name_weights)
        text_scores = _score_tokens(tokenize_texts(table), text_index, self.text_weights)
        inputs = compute_first_inputs(table, features, self.feature_names, name_scores, text_scores)
        probabilities = run_network(table, inputs, self.first_hidden, self.first_output)
        inputs = compute_second_inputs(table, inputs, name_scores, probabilities)
        return run_network(table, inputs, self.second_hidden, self.second_output)

    @cached_property
    def _token_indexes(self) -> list[dict[str, int]]:
        vocabularies = (self.name_vocabulary, self.text_vocabulary)
        return [dict(zip(vocabulary, range(len(vocabulary)), strict=True)) for vocabulary in vocabularies]


def _score_tokens(tokens: Tokens, index: Mapping[str, int], weights: FloatArray) -> FloatArray:
    """Return the linear scores, shaped (heads, rows)."""
    groups, token_ids, values = tokens.encode(index)
    group_count = len(tokens.row_groups) + 1
    scores = [np.bincount(groups, head, group_count) for head in weights.take(token_ids, 1) * values]
    return np.array(scores).take(tokens.row_groups, 1)

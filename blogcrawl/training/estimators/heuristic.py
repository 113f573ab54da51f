"""Tunes the heuristic's thresholds by coordinate ascent."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from random import Random
from typing import Any

import numpy as np

from blogcrawl.extraction.classifiers.heuristic import Heuristic
from blogcrawl.extraction.html.table import POST, TITLE
from blogcrawl.training.alignment import UNKNOWN
from blogcrawl.training.config import TrainingConfig
from blogcrawl.training.example import Example

CANDIDATE_VALUES: dict[str, Sequence[Any]] = {
    "prose_words": (3, 5, 8, 12, 20),
    "prose_links": (0.1, 0.2, 0.35, 0.5),
    "link_cost": (0.1, 0.25, 0.5, 1, 2),
    "decay": (0.6, 0.7, 0.8, 0.85, 0.9, 1),
    "post_links": (0.15, 0.3, 0.5, 0.8, 1),
    "title_likeness": (0.1, 0.3, 0.5, 0.7),
    "title_reach": (0, 2, 4, 8, 16),
}
MAX_PAGE_COUNT = 600
PASS_COUNT = 2
TITLE_WEIGHT = 0.2  # Of a correct title, relative to a text F1 of 1.


def fit_heuristic(examples: Sequence[Example], config: TrainingConfig) -> Heuristic:
    """Return the heuristic with the best CANDIDATE_VALUES on a sample of `examples`."""
    sample = Random(config.seed).sample(examples, min(len(examples), MAX_PAGE_COUNT))

    @cache
    def compute_score(heuristic: Heuristic) -> float:
        return sum(_compute_page_score(heuristic, example) for example in sample)

    initial_values = {name: values[len(values) // 2] for name, values in CANDIDATE_VALUES.items()}
    best = Heuristic(config.uses_basic_features, **initial_values)
    for _ in range(PASS_COUNT):
        for name, values in CANDIDATE_VALUES.items():
            best = max([best, *(replace(best, **{name: value}) for value in values)], key=compute_score)
    return best


def _compute_page_score(heuristic: Heuristic, example: Example) -> float:
    """Return the F1 over the post's characters, plus TITLE_WEIGHT if the title is correct."""
    predicted, expected = heuristic.predict_labels(example.table, example.features), example.labels
    lengths = example.table.char_counts * (expected != UNKNOWN)
    is_predicted, is_expected = predicted == POST, expected == POST
    f1 = 2 * (lengths @ (is_predicted & is_expected)) / max(lengths @ is_predicted + lengths @ is_expected, 1)
    return f1 + TITLE_WEIGHT * np.array_equal(predicted == TITLE, expected == TITLE)

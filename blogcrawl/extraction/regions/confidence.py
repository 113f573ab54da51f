"""Describes a selection of rows, for the estimate of the probability that it is perfect."""

import numpy as np

from blogcrawl.extraction.html.table import TITLE
from blogcrawl.extraction.regions.classification import ClassifiedTable
from blogcrawl.extraction.regions.selection import Selection


def compute_confidence_features(
    classified: ClassifiedTable, selection: Selection, sample_size: int = 1
) -> dict[str, float]:
    """Return one sample. `sample_size` is the number of pages that the selection was learned from."""
    table, title_row = classified.table, selection.title_row
    is_selected = np.zeros(len(table))
    is_selected[selection.body_rows] = 1
    length = table.char_counts @ is_selected
    shares = table.char_counts / (length + 1)
    return {
        "sample_size": sample_size,
        "length": length,
        "container_probability": selection.container_probability,
        "expected_error": shares @ np.abs(is_selected - selection.post),
        "classifier_error": shares @ np.abs(is_selected - classified.post),
        "title_probability": 0 if title_row is None else classified.probabilities[title_row, TITLE],
        "title_similarity": 0 if title_row is None else classified.features["titlelikeness"][title_row],
        "blog_probability": selection.blog_probability,
    }

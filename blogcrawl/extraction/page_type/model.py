"""The page type model: three classifiers, their thresholds, and their stored form."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from blogcrawl.extraction.classifiers.trees import BoostedTrees
from blogcrawl.extraction.model_parts import load_shipped_part, save_part

VERSION = 2
SHIPPED_FILE_NAME = "page_type.npz"
_CLASSIFIER_NAMES = ("page", "blog", "fetch")

type Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class FeatureClassifier:
    """The sum of boosted trees and a linear model, which generalises better to new blogs than either."""

    feature_names: tuple[str, ...]
    trees: BoostedTrees
    linear: NDArray[np.float32]  # Shaped (3, features): the lower bounds, upper bounds and weights.

    def __post_init__(self) -> None:
        if self.linear.shape != (expected := (3, len(self.feature_names))):
            raise ValueError(f"linear has shape {self.linear.shape}; expected {expected}.")
        if not np.isfinite(self.linear).all():
            raise ValueError("linear must be finite.")

    def predict(self, features: Mapping[str, float]) -> float:
        """Return the log odds that the page with these `features` is a post."""
        sample = np.fromiter(map(features.__getitem__, self.feature_names), np.float32)
        return self.trees.predict_one(sample) + float(self._predict_linear(sample))

    def predict_samples(self, samples: NDArray[np.float32]) -> NDArray[np.float64]:
        """Return the log odds, shaped (rows,), of `samples`, whose columns are `feature_names`."""
        return self.trees.predict(samples) + self._predict_linear(samples)

    def _predict_linear(self, samples: NDArray[np.float32]) -> NDArray[np.float32]:
        clipped = np.minimum(np.maximum(samples, self.linear[0]), self.linear[1])
        return np.asarray(clipped @ self.linear[2])


class Thresholds(NamedTuple):
    """The decision thresholds. The first five are values of P(post)."""

    page: float  # A single page above this is a post.
    blog: float  # The same, for a final decision with the blog's evidence.
    defer_min: float  # A decision that is not final is deferred between these two.
    defer_max: float
    fetch: float  # A URL above this is fetched as a possible post.
    feed_log_odds: float  # Added to the log odds of a single page that has a feed entry.
    certain_log_odds: float  # A dated page above this is a post, and needs no evidence.


@dataclass(frozen=True, eq=False)
class PageTypeModel:
    """Classifies a single page, a page within its blog, and a URL that has not been fetched."""

    page_classifier: FeatureClassifier
    blog_classifier: FeatureClassifier
    fetch_classifier: FeatureClassifier
    thresholds: Thresholds

    def to_json(self) -> dict[str, Any]:
        """Return everything but the arrays."""
        return {
            "version": VERSION,
            "feature_names": {name: list(each.feature_names) for name, each in self._get_classifiers()},
            "thresholds": self.thresholds._asdict(),
        }

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Return the arrays, whose names all start with "page_type_"."""
        arrays: dict[str, NDArray[Any]] = {}
        for name, classifier in self._get_classifiers():
            prefix = f"page_type_{name}_"
            arrays |= classifier.trees.to_arrays(prefix) | {f"{prefix}linear": classifier.linear}
        return arrays

    @classmethod
    def from_parts(cls, values: dict[str, Any], arrays: Arrays) -> Self:
        """Read the results of `to_json` and `to_arrays`. Raise ValueError or KeyError if they are invalid."""
        model = cls._read_parts(values, arrays)
        # The shipped model uses every feature that this release computes.
        pairs = zip(model._get_classifiers(), load_page_type_model()._get_classifiers(), strict=True)
        for (name, classifier), (_, shipped) in pairs:
            if unknown_names := sorted(set(classifier.feature_names) - set(shipped.feature_names)):
                raise ValueError(f"the {name} classifier uses unknown features: {', '.join(unknown_names)}.")
        return model

    @classmethod
    def _read_parts(cls, values: dict[str, Any], arrays: Arrays) -> Self:
        if values["version"] != VERSION:
            raise ValueError(f"the page type model has version {values['version']!r}; expected {VERSION}.")
        classifiers = []
        for name in _CLASSIFIER_NAMES:
            prefix, names = f"page_type_{name}_", tuple(values["feature_names"][name])
            trees = BoostedTrees.from_arrays(arrays, len(names), prefix)
            classifiers.append(FeatureClassifier(names, trees, arrays[f"{prefix}linear"]))
        thresholds = [float(values["thresholds"].get(name, "nan")) for name in Thresholds._fields]
        if not all(map(math.isfinite, thresholds)):
            raise ValueError(
                f"thresholds must have a finite value for each of {', '.join(Thresholds._fields)}."
            )
        page, blog, fetch = classifiers
        return cls(page, blog, fetch, Thresholds(*thresholds))

    def _get_classifiers(self) -> list[tuple[str, FeatureClassifier]]:
        classifiers = (self.page_classifier, self.blog_classifier, self.fetch_classifier)
        return list(zip(_CLASSIFIER_NAMES, classifiers, strict=True))


def compute_probability(log_odds: float) -> float:
    """Return the logistic function of `log_odds`, without overflow."""
    return 0.5 + 0.5 * math.tanh(log_odds / 2)


@cache
def load_page_type_model() -> PageTypeModel:
    """Return the shipped model."""
    return PageTypeModel._read_parts(*load_shipped_part(SHIPPED_FILE_NAME))


def save_page_type_model(model: PageTypeModel, path: Path) -> None:
    """Write `model` to `path` in the format of the shipped file."""
    save_part(path, model.to_json(), model.to_arrays())

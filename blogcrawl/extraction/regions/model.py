"""The models that turn the node classifier's probabilities into a post's rows, and their stored form."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, Self

from numpy.typing import NDArray

from blogcrawl.extraction.classifiers.features import Features, build_feature_matrix
from blogcrawl.extraction.classifiers.trees import BoostedTrees
from blogcrawl.extraction.html.table import FloatArray
from blogcrawl.extraction.model_parts import load_shipped_part, save_part

VERSION = 2
SHIPPED_FILE_NAME = "region.npz"


@dataclass(frozen=True, eq=False)
class Scorer:
    """A binary classifier of samples with named features."""

    feature_names: tuple[str, ...]
    trees: BoostedTrees

    def predict_proba(self, features: Features) -> FloatArray:
        """Return the probability of the positive class for each sample."""
        return self.trees.predict_proba(build_feature_matrix(features, self.feature_names))

    def predict_one(self, sample: Mapping[str, float]) -> float:
        """Return the probability of the positive class for one sample."""
        return float(self.trees.predict_proba([[sample[name] for name in self.feature_names]])[0])


@dataclass(frozen=True, eq=False)
class RegionModel:
    """Each scorer's comment names its positive class."""

    container: Scorer  # A candidate is the smallest element that contains the post.
    site: Scorer  # A single page is from a personal blog, and not from a publisher or a company.
    blog_row: Scorer  # A row of a personal blog's page is post text.
    publisher_row: Scorer  # A row of any other page is post text.
    suspect: Scorer  # A block whose tag or name suggests junk is junk, given only the body's markup.
    title: Scorer  # A path locates the titles of a blog's sample.
    part: Scorer  # A part that recurs in a blog's sample is junk.
    confidence: Scorer  # The title and the text are perfect.

    def to_json(self) -> dict[str, Any]:
        """Return everything but the arrays."""
        names = {name: list(getattr(self, name).feature_names) for name in SCORER_NAMES}
        return {"version": VERSION, "feature_names": names}

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Return the arrays, whose names all start with "region_"."""
        arrays: dict[str, NDArray[Any]] = {}
        for name in SCORER_NAMES:
            arrays |= getattr(self, name).trees.to_arrays(f"region_{name}_")
        return arrays

    @classmethod
    def from_parts(cls, values: dict[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Self:
        """Read the results of `to_json` and `to_arrays`. Raise ValueError or KeyError if they are invalid."""
        if values["version"] != VERSION:
            raise ValueError(f"the region model has version {values['version']!r}; expected {VERSION}.")
        scorers = []
        for name in SCORER_NAMES:
            names = tuple(values["feature_names"][name])
            scorers.append(Scorer(names, BoostedTrees.from_arrays(arrays, len(names), f"region_{name}_")))
        return cls(*scorers)


SCORER_NAMES = tuple(field.name for field in fields(RegionModel))


@cache
def load_region_model() -> RegionModel:
    """Return the shipped model."""
    return RegionModel.from_parts(*load_shipped_part(SHIPPED_FILE_NAME))


def save_region_model(model: RegionModel, path: Path) -> None:
    """Write `model` to `path` in the format of the shipped file."""
    save_part(path, model.to_json(), model.to_arrays())

"""The stored form of each node classifier. Renaming an attribute must not change a stored name."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blogcrawl.extraction.classifiers import CLASSIFIERS, Classifier
from blogcrawl.extraction.classifiers.heuristic import Heuristic
from blogcrawl.extraction.classifiers.stacked import Stacked
from blogcrawl.extraction.classifiers.svm import Svm
from blogcrawl.extraction.classifiers.tbl import Tbl
from blogcrawl.extraction.version1.stacked import Version1Stacked

# The stored names, in the order of the parameters of the classifier's constructor.
_STORED_NAMES: dict[type, str] = {
    Heuristic: "basic prose_words prose_links link_cost decay post_links title_likeness title_reach",
    Tbl: "heuristic rules",
    Svm: "feature_names heuristic scale shift gamma support_vectors weights bias",
    Stacked: "markup_weights text_weights first_hidden first_output second_hidden second_output",
    Version1Stacked: "feature_names mark_vocabulary mark_weights text_vocabulary text_weights"
    " first_hidden first_output second_hidden second_output",
}


def get_classifier_name(classifier: Classifier) -> str:
    """Return the key of CLASSIFIERS under which `classifier` is stored."""
    if isinstance(classifier, Version1Stacked):
        return "stacked"
    return next(name for name, kind in CLASSIFIERS.items() if isinstance(classifier, kind))


def serialize_classifier(classifier: Any) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """Return the JSON values and the arrays of `classifier`."""
    pairs = zip(_STORED_NAMES[type(classifier)].split(), classifier.__match_args__, strict=True)
    values = {stored_name: getattr(classifier, attribute) for stored_name, attribute in pairs}
    arrays = {key: value for key, value in values.items() if isinstance(value, np.ndarray)}
    return {key: value for key, value in values.items() if key not in arrays}, arrays


def deserialize_classifier(
    name: str, values: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> Classifier:
    """Read the results of `serialize_classifier`. A missing value or array raises KeyError."""
    if name not in CLASSIFIERS:
        raise ValueError(f"its classifier is {name!r}; expected one of {', '.join(CLASSIFIERS)}.")
    # A version 2 file has such a classifier if it corrects a version 1 model.
    kind = Version1Stacked if "mark_vocabulary" in values else CLASSIFIERS[name]
    stored = {**values, **arrays}
    return kind(*(stored[stored_name] for stored_name in _STORED_NAMES[kind].split()))

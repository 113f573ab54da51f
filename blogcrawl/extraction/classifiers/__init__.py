"""Classifiers label each row of a node table Junk, Title or Post. `blogcrawl.training` fits them."""

from typing import Protocol

from blogcrawl.extraction.classifiers.features import Features
from blogcrawl.extraction.classifiers.heuristic import Heuristic
from blogcrawl.extraction.classifiers.stacked import Stacked
from blogcrawl.extraction.classifiers.svm import Svm
from blogcrawl.extraction.classifiers.tbl import Tbl
from blogcrawl.extraction.html.table import FloatArray, NodeTable


class Classifier(Protocol):
    """A frozen dataclass whose fields are NumPy arrays or JSON values. `serialization` stores it."""

    def classify(self, table: NodeTable, features: Features) -> FloatArray:
        """Return each row's probabilities of JUNK, TITLE and POST, shaped (rows, 3). They sum to 1."""
        ...


CLASSIFIERS: dict[str, type[Classifier]] = {
    "heuristic": Heuristic,
    "tbl": Tbl,
    "svm": Svm,
    "stacked": Stacked,
}

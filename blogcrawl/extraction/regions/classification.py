"""Runs the node classifier on a page."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

from blogcrawl.extraction.classifiers import Classifier
from blogcrawl.extraction.classifiers.features import (
    Features,
    compute_metadata_features,
    compute_node_features,
)
from blogcrawl.extraction.classifiers.serialization import get_classifier_name
from blogcrawl.extraction.classifiers.stacked import Stacked
from blogcrawl.extraction.fields.title import is_site_name
from blogcrawl.extraction.html.markup import Hint
from blogcrawl.extraction.html.table import POST, TITLE, FloatArray, NodeTable
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.regions.block_names import BlockName, get_block_names

MIN_TITLE_PROBABILITY = 0.15


@dataclass(eq=False)
class ClassifiedTable:
    """A node table with the node classifier's input and output."""

    table: NodeTable
    features: Features
    probabilities: FloatArray  # Shaped (rows, 3).
    host: str = ""  # The page's host, if it is known.
    # The row scorers are fitted to the stacked classifier, and may remove the Post rows of no other.
    is_stacked: bool = True

    @cached_property
    def post(self) -> FloatArray:
        """Each row's probability of being post text."""
        return self.probabilities[:, POST].copy()

    @cached_property
    def title_row(self) -> int | None:
        """The most probable title, or None if no row is probable enough."""
        title = self.probabilities[:, TITLE] * (self.table.char_counts > 0)
        row = int(title.argmax())
        if title[row] < MIN_TITLE_PROBABILITY:
            return None
        # If <title> is "Site: Post" and the page shows both as headings, the post's is the later one.
        similarity = self.features["titlelikeness"]
        if 0 < similarity[row] < 1:
            for other in (title > 0.5).nonzero()[0].tolist():
                if other > row and similarity[other] and self.table.texts[other] != self.table.texts[row]:
                    return other
        return row

    @property
    def is_news(self) -> bool:
        """Whether the page's metadata declares a news article."""
        return bool(self.features["isnews"][0])


# A page of a sample is classified once for its own post and once more for its blog's template.
_cache = WeakKeyDictionary[NodeTable, tuple[Classifier, Features, FloatArray]]()


def classify_page(page: Page, classifier: Classifier) -> ClassifiedTable:
    """Return the probabilities of the page's rows. The site's name and a cookie notice are junk."""
    table = page.table
    if (entry := _cache.get(table)) is None or entry[0] is not classifier:
        features = (compute_metadata_features if isinstance(classifier, Stacked) else compute_node_features)(
            page
        )
        probabilities = classifier.classify(table, features)
        for row in probabilities[:, TITLE].argsort()[:-3:-1].tolist():
            if not is_site_name(page, row):
                break
            probabilities[row] = 1, 0, 0
        for row in (table.hints == Hint.BOILERPLATE).nonzero()[0].tolist():
            if get_block_names(table.class_names[row]) & BlockName.COOKIE_NOTICE.value:
                subtree = probabilities[row : table.subtree_ends[row]]
                if subtree[:, TITLE].max() < probabilities[:, TITLE].max():  # It is no wrapper of the page.
                    subtree[:] = 1, 0, 0
        entry = _cache[table] = classifier, features, probabilities
    host = (page.url or "").partition("//")[2].partition("/")[0]
    return ClassifiedTable(table, entry[1], entry[2], host, get_classifier_name(classifier) == "stacked")

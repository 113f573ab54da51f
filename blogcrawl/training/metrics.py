"""Measures extracted posts against a corpus: by node, by page and by whole blog."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from blogcrawl.extraction.html.table import LABEL_NAMES, IntArray
from blogcrawl.extraction.words import split_words

SHINGLE_SIZE = 4
PERFECT_TEXT_F1 = 0.98


@dataclass(frozen=True, slots=True)
class PageScore:
    """The result on a single page. A measure is None if the corpus lacks its expected value."""

    seconds: float
    confusion_matrix: IntArray  # Rows with text, by expected and by predicted label.
    text_f1: float | None
    is_title_correct: bool | None
    snippet_hit_count: int
    snippet_error_count: int  # Missing `must_have` snippets, and present `must_not_have` snippets.

    @property
    def is_perfect(self) -> bool | None:
        """Whether the title is not wrong and the text F1 reaches PERFECT_TEXT_F1."""
        if self.text_f1 is None:
            return None
        return self.text_f1 >= PERFECT_TEXT_F1 and self.is_title_correct is not False


@dataclass(frozen=True, slots=True)
class BlogScore:
    """The result on a whole blog that has at least one post."""

    post_count: int
    found_count: int
    perfect_count: int
    false_count: int  # Items that are not posts.

    def to_json(self) -> dict[str, float]:
        """Return the blog's measures, as docs/training.md defines them."""
        perfect_share, false_share = self.perfect_count / self.post_count, self.false_count / self.post_count
        return {
            "posts": self.post_count,
            "found": round(self.found_count / self.post_count, 4),
            "false": self.false_count,
            "perfect": round(perfect_share, 4),
            "clean": int(perfect_share >= 0.95 and false_share <= 0.02),
            "broken": int(perfect_share < 0.5 or false_share > 0.25),
        }


def summarize_blogs(scores: Iterable[BlogScore]) -> dict[str, float] | None:
    """Return the sums of the counts and the means of the shares, or None if `scores` is empty."""
    if not (rows := [score.to_json() for score in scores]):
        return None
    return {"blogs": len(rows)} | {
        key: round((sum if key in ("posts", "false", "broken") else fmean)([row[key] for row in rows]), 4)
        for key in rows[0]
    }


def summarize_pages(scores: Sequence[PageScore]) -> dict[str, Any]:
    """Return a `scores` object of report.json. A measure that no page has is None."""
    hit_count = sum(score.snippet_hit_count for score in scores)
    snippet_total = 2 * hit_count + sum(score.snippet_error_count for score in scores)
    return {
        "pages": len(scores),
        "classes": _score_labels(sum((score.confusion_matrix for score in scores), np.zeros((3, 3), int))),
        "text_f1": _compute_mean(score.text_f1 for score in scores),
        "snippet_f1": round(2 * hit_count / snippet_total, 4) if snippet_total else None,
        "titles_right": _compute_mean(score.is_title_correct for score in scores),
        "perfect": _compute_mean(score.is_perfect for score in scores),
    }


def compute_text_f1(actual: str, expected: str) -> float:
    """Return F1 over shingles of four words, so that joined, split or reordered words are errors."""
    if actual == expected or (words := tokenize(actual)) == (expected_words := tokenize(expected)):
        return 1.0  # The usual case, in which counting shingles takes most of the time.
    counts, expected_counts = Counter(build_shingles(words)), Counter(build_shingles(expected_words))
    return 2 * (counts & expected_counts).total() / (counts.total() + expected_counts.total())


def build_shingles(words: Sequence[str]) -> list[tuple[str, ...]]:
    """Return each sequence of SHINGLE_SIZE consecutive words. A shorter text is one shingle."""
    return list(zip(*(words[offset:] for offset in range(min(SHINGLE_SIZE, len(words)))), strict=False))


def tokenize(text: str) -> list[str]:
    """Return the words of `text`, without case, punctuation or compatibility characters."""
    return split_words(unicodedata.normalize("NFKC", text))


def count_snippets(text: str, snippets: Sequence[str]) -> int:
    """Return how many of `snippets` occur in `text`, whatever their whitespace."""
    text = " ".join(text.split())
    return sum(" ".join(snippet.split()) in text for snippet in snippets)


def _score_labels(confusion_matrix: IntArray) -> dict[str, dict[str, float | None]]:
    values = np.full((3, 3), np.nan)
    if confusion_matrix.any():
        expected, predicted = np.indices((3, 3)).reshape(2, -1)
        values[:] = precision_recall_fscore_support(
            expected, predicted, average=None, sample_weight=confusion_matrix.ravel(), zero_division=np.nan
        )[:3]
    return {
        label: {
            measure: None if np.isnan(value) else round(value, 4)
            for measure, value in zip(("precision", "recall", "f"), label_values, strict=True)
        }
        for label, label_values in zip(LABEL_NAMES, values.T.tolist(), strict=True)
    }


def _compute_mean(values: Iterable[float | None]) -> float | None:
    known_values = [value for value in values if value is not None]
    return round(fmean(known_values), 4) if known_values else None

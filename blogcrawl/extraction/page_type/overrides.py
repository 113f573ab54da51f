"""Annotated pages that decide the type of similar pages on their own site, and on no other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from blogcrawl.extraction.page import Page
from blogcrawl.extraction.page_type.features import PageContent
from blogcrawl.extraction.page_type.layout import (
    LAYOUT_WORD_COUNT,
    Layout,
    compute_layout,
    compute_layout_distances,
)
from blogcrawl.extraction.page_type.url_features import compute_url_pattern
from blogcrawl.extraction.rejection import Rejection
from blogcrawl.urls import compute_url_key

MAX_LAYOUT_DISTANCE = 0.25
LOG_ODDS_MARGIN = 3.0


@dataclass(frozen=True, eq=False)
class AnnotatedPage:
    """A page that a user labelled. `log_odds` is the page classifier's result for it."""

    url: str
    is_post: bool
    is_dated: bool
    log_odds: float
    layout: Layout
    error: Rejection | None = None  # The result of `detect_error_page`.

    def to_json(self) -> dict[str, Any]:
        """Return the form that is stored in a model file."""
        return {
            "url": self.url,
            "is_post": self.is_post,
            "is_dated": self.is_dated,
            "log_odds": self.log_odds,
            "layout": self.layout.tobytes().hex(),
            "error": self.error,
        }

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        """Read the result of `to_json`."""
        layout = np.frombuffer(bytes.fromhex(values["layout"]), "<u8").reshape(LAYOUT_WORD_COUNT)
        url, is_post, is_dated = str(values["url"]), bool(values["is_post"]), bool(values["is_dated"])
        error = Rejection(values["error"]) if values.get("error") else None
        return cls(url, is_post, is_dated, float(values["log_odds"]), layout, error)


def find_override(
    page: Page,
    content: PageContent,
    log_odds: float,
    annotated_pages: Sequence[AnnotatedPage],
) -> bool | None:
    """Return whether the annotations of its site make `page` a post, or None if they do not apply to it.

    An annotation applies to its own URL, and to pages with the same URL pattern and a similar layout that
    are not clearly further towards the other class. If both classes apply, neither does.
    """
    if not annotated_pages:
        return None
    key, pattern, labels = compute_url_key(page.url or ""), compute_url_pattern(page.url or ""), set()
    distances = compute_layout_distances(
        np.array([each.layout for each in annotated_pages]), compute_layout(page, content.body_rows)
    )
    for annotated, distance in zip(annotated_pages, distances, strict=True):
        if compute_url_key(annotated.url) == key:
            return annotated.is_post
        if (
            distance <= MAX_LAYOUT_DISTANCE
            and compute_url_pattern(annotated.url) == pattern
            and annotated.is_dated == content.is_dated
            and (annotated.is_post or not page.entry)
            and (annotated.log_odds - log_odds) * (1 if annotated.is_post else -1) < LOG_ODDS_MARGIN
        ):
            labels.add(annotated.is_post)
    return labels.pop() if len(labels) == 1 else None

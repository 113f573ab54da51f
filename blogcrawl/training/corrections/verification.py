"""Extracts annotated pages with a corrected model, and reports which corrections apply to other pages."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from blogcrawl.extraction.corrections.keys import compute_text_key
from blogcrawl.extraction.corrections.labels import build_text, build_title, label_post
from blogcrawl.extraction.corrections.site import Corrections, SiteCorrections
from blogcrawl.extraction.extractor import extract_post
from blogcrawl.extraction.html.table import LABEL_NAMES
from blogcrawl.extraction.model import Model
from blogcrawl.extraction.post import Post
from blogcrawl.training.alignment import UNKNOWN
from blogcrawl.training.annotations import Annotation


def verify_site(
    site: SiteCorrections, annotations: Sequence[Annotation], base: Model, corrected: Model
) -> list[dict[str, Any]]:
    """Return an entry of `pages` in report.json for each of `annotations`, which `site` was fitted to."""
    general = replace(base, corrections=Corrections((_remove_page_specific_rules(site, annotations),)))
    return [
        _verify_page(annotation, base, corrected, general)
        | {"page_type_generalised": not record.is_exception}
        for annotation, record in zip(annotations, site.pages, strict=True)
    ]


def _verify_page(annotation: Annotation, base: Model, corrected: Model, general: Model) -> dict[str, Any]:
    page, labels, original = (
        annotation.page,
        annotation.labels,
        annotation.page.with_table_options(expanded=None),
    )
    before, after, generalised = (extract_post(original, model) for model in (base, corrected, general))

    def is_as_annotated(post: Post) -> bool:
        if not annotation.is_post or not post.is_post:
            return post.is_post == annotation.is_post
        expected = np.where(labels == UNKNOWN, label_post(post, page), labels)
        return (post.title, post.text) == (build_title(page, expected), build_text(page, expected))

    predicted, general_labels = label_post(before, page), label_post(generalised, page)
    is_changed = (labels != UNKNOWN) & (labels != predicted) & (page.table.char_counts > 0)
    return {
        "url": page.url,
        "is_post": annotation.is_post,
        "was_correct": is_as_annotated(before),
        "is_reproduced": is_as_annotated(after),
        "corrections": [
            {
                "text": page.table.texts[row],
                "predicted": LABEL_NAMES[predicted[row]],
                "annotated": LABEL_NAMES[labels[row]],
                "generalised": bool(labels[row] == general_labels[row]),
            }
            for row in np.flatnonzero(is_changed & annotation.is_post)
        ],
    }


def _remove_page_specific_rules(site: SiteCorrections, annotations: Sequence[Annotation]) -> SiteCorrections:
    """Return `site` without its page records, and without rules about text that only one page has."""
    tables = (annotation.page.table for annotation in annotations)
    page_counts = Counter(
        key for table in tables for key in {compute_text_key(table, row) for row in table.text_rows}
    )
    layouts = (
        replace(layout, rules=frozenset((kind, key) for kind, key in layout.rules if page_counts[key] != 1))
        for layout in site.layouts
    )
    return SiteCorrections(site.scope, (), tuple(layouts))

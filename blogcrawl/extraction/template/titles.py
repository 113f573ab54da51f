"""Finds where a blog's pages show their titles, and what their <title> elements add to them."""

import re
from collections.abc import Container, Sequence

import numpy as np

from blogcrawl.extraction.classifiers.features import Features
from blogcrawl.extraction.fields.title import normalize_letters
from blogcrawl.extraction.html.table import TITLE
from blogcrawl.extraction.html.tags import HEADING_TAGS
from blogcrawl.extraction.regions.model import Scorer
from blogcrawl.extraction.template.paths import NodePath, build_paths, locate_rows
from blogcrawl.extraction.template.sample_page import SamplePage
from blogcrawl.sequences import find_common_prefix

# The values of two features whose evidence a blog lacks. Each lies between a match and a mismatch.
UNKNOWN_FEED_SHARE, UNKNOWN_SIMILARITY = 0.5, 0.1
_CERTAIN_TITLE_PROBABILITY = 0.8
_CANDIDATE_PAGE_COUNT = 6
_MEAN_FEATURES = ("page_share", "probability", "similarity", "feed_share", "first_share", "mass_before")


def select_title_path(
    sample: Sequence[SamplePage], stable_names: Container[str], scorer: Scorer
) -> NodePath | None:
    """Return the path that `scorer` rates highest, or None if the pages probably show no titles."""
    paths, features = find_title_candidates(sample, stable_names)
    # Too few blogs show no titles for the scorer to learn that a section's heading is no substitute for one.
    is_contradicted = (
        (features["similarity"] < UNKNOWN_SIMILARITY)
        & (features["feed_share"] <= UNKNOWN_FEED_SHARE)
        & (features["probability"] < _CERTAIN_TITLE_PROBABILITY)
    )
    probabilities = scorer.predict_proba(features) * ~is_contradicted
    if probabilities.max(initial=0) < 0.5:
        return None
    # Trees give similar paths equal scores.
    return paths[int((probabilities + 1e-3 * features["probability"]).argmax())]


def find_title_candidates(
    sample: Sequence[SamplePage], stable_names: Container[str]
) -> tuple[list[NodePath], Features]:
    """Return the paths that may locate the title and whose text varies, and a sample for each."""
    common_texts = set.intersection(*(set(page.table.texts) for page in sample))
    first_headings = [_find_first_heading(page, common_texts) for page in sample]
    candidate_paths = {
        path
        for page, heading in zip(sample[:_CANDIDATE_PAGE_COUNT], first_headings, strict=False)
        for row in {heading, *page.classified.probabilities[:, TITLE].argsort(kind="stable")[-2:].tolist()}
        if page.table.texts[row] not in common_texts
        for path in build_paths(page.table, row, stable_names)
    }
    # A path without an index is more robust, so it comes first and wins a tie.
    paths = sorted(candidate_paths, key=lambda path: (path.nth is not None, repr(path)))
    sums, distinct_counts = np.zeros((len(_MEAN_FEATURES), len(paths))), np.zeros(len(paths))
    for index, path in enumerate(paths):
        texts = set()
        for page, heading in zip(sample, first_headings, strict=True):
            for row in locate_rows(page.table, path)[:1]:
                texts.add(page.table.texts[row])
                sums[:, index] += _describe_row(page, row, heading)
        distinct_counts[index] = len(texts)
    features = dict(zip(_MEAN_FEATURES, sums / len(sample), strict=True))
    entry_share = np.mean([bool(page.entry_title) for page in sample])
    title_count = len({page.page.structured_data.title for page in sample})
    return paths, features | {
        "feed_share": features["feed_share"] / entry_share
        if entry_share
        else np.full(len(paths), UNKNOWN_FEED_SHARE),
        "distinct_share": distinct_counts / len(sample),
        # If <title> is the same on every page, no heading can resemble it.
        "similarity": features["similarity"] if title_count > 1 else np.full(len(paths), UNKNOWN_SIMILARITY),
    }


def _find_first_heading(page: SamplePage, common_texts: Container[str]) -> int:
    """Return the first heading that differs between pages, or 0 if there is none."""
    table = page.table
    rows = (row for row in table.text_rows.tolist() if table.texts[row] not in common_texts)
    return next(
        (row for row in rows if table.tags[row] in HEADING_TAGS or "title" in table.class_names[row]), 0
    )


def _describe_row(page: SamplePage, row: int, first_heading: int) -> list[float]:
    """Return the values of _MEAN_FEATURES."""
    classified, mass = page.classified, page.table.char_counts * page.post
    expected = normalize_letters(page.entry_title)
    return [
        1,
        classified.probabilities[row, TITLE],
        classified.features["titlelikeness"][row],
        bool(expected) and normalize_letters(page.table.texts[row]) == expected,
        row == first_heading,
        mass[:row].sum() / (mass.sum() + 1),
    ]


def find_title_affixes(titles: list[str]) -> tuple[str, str]:
    """Return the site's name with its separator, as the prefix or the suffix of all `titles`."""
    if len(set(titles)) < 2:
        return "", ""
    prefix = re.match(r".*[-–—|:·»›_]\s*", "".join(find_common_prefix(titles)))
    suffix = re.search(
        r"\s*[-–—|:·«‹_].*", "".join(find_common_prefix(title[::-1] for title in titles))[::-1]
    )
    return prefix[0] if prefix else "", suffix[0] if suffix else ""

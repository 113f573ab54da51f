"""Fits a blog's template to a sample of its posts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from blogcrawl.extraction.html.table import FloatArray, NodeTable
from blogcrawl.extraction.model import Model
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.regions.classification import classify_page
from blogcrawl.extraction.regions.confidence import compute_confidence_features
from blogcrawl.extraction.regions.continuations import build_body
from blogcrawl.extraction.regions.model import RegionModel
from blogcrawl.extraction.regions.selection import Selection
from blogcrawl.extraction.template.lines import learn_junk_lines
from blogcrawl.extraction.template.occurrences import (
    Parts,
    SampleBody,
    collect_blocks,
    collect_ranges,
)
from blogcrawl.extraction.template.part_features import compute_part_features
from blogcrawl.extraction.template.paths import collect_class_names, locate_rows, locate_titles
from blogcrawl.extraction.template.sample_page import SamplePage, build_sample
from blogcrawl.extraction.template.template import Template
from blogcrawl.extraction.template.titles import find_title_affixes, select_title_path
from blogcrawl.extraction.template.voting import vote_for_body

SAMPLE_SIZE = 16
PATH_NAME_SHARE = 0.7  # A path uses the class names that this share of the pages has.
_MIN_DESIGN_SIMILARITY = 0.4
_MIN_BYLINE_PAGE_SHARE = 0.7


class FittedTemplate(NamedTuple):
    """A template whose confidence is not yet set."""

    template: Template
    confidence_features: dict[Page, dict[str, float]]  # For each page of the sample that fits.


def induce_template(pages: Sequence[Page], model: Model) -> Template | None:
    """Return the template of the posts `pages`, or None unless two distinct ones share a design.

    The order of `pages` does not matter. Fragments are ignored.
    """
    distinct = {
        tuple(page.table.texts): page
        for page in sorted(pages, key=lambda page: page.url or "")
        if not page.is_fragment
    }
    pages = select_main_design([distinct[texts] for texts in sorted(distinct)])
    if len(pages) < 2:
        return None
    sample = build_sample([(page, classify_page(page, model.classifier)) for page in pages])
    if not (result := fit_template(sample, model.region)):
        return None
    samples = list(result.confidence_features.values())
    features = {name: np.array([each[name] for each in samples]) for name in samples[0]}
    confidence = float(model.region.confidence.predict_proba(features).mean())
    return replace(result.template, confidence=round(confidence, 3))


def fit_template(sample: Sequence[SamplePage], model: RegionModel) -> FittedTemplate | None:
    """Return the template that the evidence of `sample` supports, or None if no page would fit it."""
    path_names = find_common_names([page.table for page in sample], PATH_NAME_SHARE)
    title_path = select_title_path(sample, path_names, model.title)
    if not (vote := vote_for_body(sample, title_path, path_names, model.container)):
        return None
    body_path, body_probability = vote
    sample = [page for page in sample if locate_rows(page.table, body_path)]
    template = Template(
        body_path,
        title_path,
        find_title_affixes([page.page.structured_data.title for page in sample]),
        find_common_names([page.table for page in sample]),
    )
    template, posts = _fit_parts(template, sample, model)
    regions, features = [], {}
    for page, post in zip(sample, posts, strict=True):
        if region := template.apply(page.page, model):
            regions.append(region)
            selection = Selection(region.title_row, region.body_rows, body_probability, post)
            features[page.page] = compute_confidence_features(page.classified, selection, len(sample))
    return (
        FittedTemplate(replace(template, junk_lines=learn_junk_lines(regions)), features) if regions else None
    )


def locate_bodies(template: Template, sample: Sequence[SamplePage]) -> list[SampleBody]:
    """Return the body and the title of each page, all of which must have a match for the body's path."""
    return [
        SampleBody(
            page,
            build_body(page.table, locate_rows(page.table, template.body)),
            next(iter(locate_titles(page.page, template.title)), None),
        )
        for page in sample
    ]


def _fit_parts(
    template: Template, sample: Sequence[SamplePage], model: RegionModel
) -> tuple[Template, list[FloatArray]]:
    """Return `template` with its parts, and for each page the probability that each row is post text."""
    bodies = locate_bodies(template, sample)
    posts = [np.where(body.mask, 1.0, page.post) for page, body, _ in bodies]
    blocks = collect_blocks(bodies, template.stable_names)
    scores = _score_parts(bodies, blocks, {}, model)
    junk_blocks = {key: blocks[key] for key in blocks if scores[key] > 0.5}
    ranges = collect_ranges(bodies, junk_blocks)
    scores |= _score_parts(bodies, ranges, junk_blocks, model)
    for key, occurrences in (blocks | ranges).items():
        for page_index, _, start, end in occurrences:
            np.minimum(posts[page_index][start:end], 1 - scores[key], out=posts[page_index][start:end])
    junk_parts = frozenset(key for key, score in scores.items() if score > 0.5)
    suspects = {
        key for key, (first, *_) in blocks.items() if bodies[first.page_index].body.is_suspect[first.row]
    }
    return replace(template, junk_parts=junk_parts, kept_parts=frozenset(suspects - junk_parts)), posts


def _score_parts(
    bodies: Sequence[SampleBody], parts: Parts, removed_parts: Parts, model: RegionModel
) -> dict[str, float]:
    if not parts:
        return {}
    features = compute_part_features(bodies, parts, removed_parts)
    # Too few blogs have these two conventions for the scorer to learn them reliably.
    is_contents = features["is_named"] & (features["anchor_share"] > 0.5)
    is_byline = features["starts_with_label"] * features["page_share"] > _MIN_BYLINE_PAGE_SHARE
    is_block = ~features["is_prefix"] & ~features["is_suffix"]
    probabilities = np.maximum(model.part.predict_proba(features), is_block & (is_contents | is_byline))
    return dict(zip(parts, probabilities.tolist(), strict=True))


def find_common_names(tables: Sequence[NodeTable], min_share: float = 0) -> frozenset[str]:
    """Return the class names that at least two of `tables`, and at least `min_share` of them, have."""
    counts = Counter(name for table in tables for name in collect_class_names(table))
    min_count = max(min(2, len(tables)), min_share * len(tables))
    return frozenset(name for name, count in counts.items() if count >= min_count)


def select_main_design(pages: Sequence[Page]) -> list[Page]:
    """Return the largest group of pages with similar class names, because a sample can span a redesign."""
    common_names = find_common_names([page.table for page in pages])
    name_sets = [collect_class_names(page.table) & common_names for page in pages]
    groups = (
        [
            page
            for page, other in zip(pages, name_sets, strict=True)
            if len(names & other) >= _MIN_DESIGN_SIMILARITY * len(names | other)
        ]
        for names in name_sets
    )
    return max(groups, key=len, default=[])

"""Selects the rows of a single page's post, given the node classifier's probabilities."""

from dataclasses import dataclass

import numpy as np

from blogcrawl.extraction.classifiers.features import Features
from blogcrawl.extraction.html.table import BoolArray, FloatArray, IntArray
from blogcrawl.extraction.regions.body import PROSE_LENGTH, Body, TagGroup
from blogcrawl.extraction.regions.classification import ClassifiedTable
from blogcrawl.extraction.regions.container import find_candidates, widen_to_named_body
from blogcrawl.extraction.regions.continuations import build_body
from blogcrawl.extraction.regions.conventions import apply_conventions
from blogcrawl.extraction.regions.edge_lines import remove_byline_rows
from blogcrawl.extraction.regions.model import RegionModel, Scorer
from blogcrawl.extraction.regions.row_features import compute_row_features, compute_site_features

# The row scorers skip the rows of which the node classifier is this certain.
_CERTAIN_POST, _CERTAIN_JUNK = 0.99, 0.05
_PLAIN_ROW_PROBABILITY = 0.9


@dataclass(eq=False)
class Selection:
    """The rows of a post, and the evidence for them."""

    title_row: int | None
    body_rows: IntArray  # The rows with text or media.
    container_probability: float
    post: FloatArray  # Each row's probability of being post text, given the container.
    blog_probability: float = 1  # The probability that the page is from a personal blog.


def select_rows(classified: ClassifiedTable, model: RegionModel, page_length: int) -> Selection:
    """Return the post of a page whose blog is unknown, and whose source has `page_length` characters."""
    table, title_row = classified.table, classified.title_row
    body, container_probability = select_body(classified, model.container)
    post = classified.post * body.mask
    blog_probability = model.site.predict_one(compute_site_features(classified, body, page_length))
    if len(rows := find_uncertain_rows(classified, body)):
        features = compute_row_features(classified, body, rows)
        if blog_probability > 0.5:
            post[rows] = _score_blog_rows(features, model.blog_row)
            # Only a summary below the title can be outside a blog's container.
            post[rows] *= body.mask[rows] | ((rows > (title_row or len(table))) & (rows < body.containers[0]))
            post = _average_within_units(body, post) if post[rows].min() < 0.5 else post
        else:
            post[rows] = model.publisher_row.predict_proba(features)
    if not classified.is_stacked:
        post = np.maximum(post, classified.post * body.mask * ~body.in_suspect)
    body_rows = _apply_threshold(classified, body, post, 0.5)
    if not table.char_counts[body_rows].any():
        # A post of a few words or links looks like junk, and is still a better result than no text.
        post_inside = post * body.mask * ~body.in_suspect
        body_rows = _apply_threshold(classified, body, post_inside, post_inside.max() / 2)
    return Selection(
        title_row, remove_byline_rows(table, body_rows), container_probability, post, blog_probability
    )


def select_body(classified: ClassifiedTable, scorer: Scorer) -> tuple[Body, float]:
    """Return the body whose container `scorer` rates highest, and that probability."""
    candidates = find_candidates(classified.table, classified.post, classified.title_row)
    probabilities = scorer.predict_proba(candidates.features)
    index = probabilities.argmax()
    container = widen_to_named_body(classified.table, int(candidates.rows[index]), classified.title_row)
    return build_body(classified.table, [container]), float(probabilities[index])


def find_uncertain_rows(classified: ClassifiedTable, body: Body) -> IntArray:
    """Return the text rows that a row scorer decides: uncertain ones in `body`, and possible ones outside."""
    table, post = body.table, classified.post
    is_uncertain = np.where(body.mask, (post < _CERTAIN_POST) | body.in_suspect, post > _CERTAIN_JUNK)
    is_uncertain[classified.title_row or 0] = False
    return (is_uncertain * table.char_counts).nonzero()[0]


def _score_blog_rows(features: Features, scorer: Scorer) -> FloatArray:
    """Return the probabilities of `scorer`, raised for the rows with no class, label, date or internal link.

    That applies anywhere in a container that is named as a body, and otherwise between the post's paragraphs.
    """
    names = ("path_class_count", "path_suspect_count", "starts_with_label", "is_date_line", "precedes_title")
    is_marked = np.any([*(features[name] for name in names), features["branch_internal_link_share"] > 0], 0)
    is_enclosed = np.minimum(features["mass_before"], features["mass_after"]) > PROSE_LENGTH
    is_plain = ~is_marked & features["is_inside"] & (is_enclosed | (features["is_named_body"] > 0))
    return np.maximum(scorer.predict_proba(features), is_plain * _PLAIN_ROW_PROBABILITY)


def _average_within_units(body: Body, post: FloatArray) -> FloatArray:
    """Return `post` with one value for each outermost list, table, figure or quotation of the body."""
    table = body.table
    is_unit = body.is_quotation | (body.is_block & (body.tag_groups == TagGroup.LIST.value))
    starts_unit = table.sum_paths(is_unit) == is_unit
    # A control or a label in such a block remains a unit of its own.
    units = 2 * np.maximum.accumulate(np.arange(len(table)) * starts_unit) + body.in_suspect
    sizes = np.sqrt(table.char_counts)
    return (np.bincount(units, post * sizes) / (np.bincount(units, sizes) + 1e-9))[units] * (sizes > 0)


def _apply_threshold(classified: ClassifiedTable, body: Body, post: FloatArray, threshold: float) -> IntArray:
    """Return the rows whose probability `post` exceeds `threshold`, as the conventions adjust them."""
    table, is_likely = body.table, post > threshold
    # A block with no likely text is junk as a whole, including its images.
    is_junk = (table.sum_subtrees(is_likely) == 0) & (body.subtree_lengths > 0) & body.is_block
    is_junk = apply_conventions(body, is_junk, is_news=classified.is_news, post=classified.post)
    return get_content_rows(body, (body.mask | is_likely) & ~is_junk, classified.title_row)


def get_content_rows(body: Body, is_kept: BoolArray, title_row: int | None) -> IntArray:
    """Return the kept rows with text or media, except the title, the images above it, and icons."""
    table = body.table
    is_kept = is_kept & table.has_content
    if (is_icon := body.is_suspect & (body.subtree_lengths == 0)).any():
        is_kept &= table.sum_paths(is_icon) == 0
    if title_row is not None:
        is_kept[title_row] = False
        if body.mask[title_row]:
            is_kept[:title_row] &= table.char_counts[:title_row] > 0
    return is_kept.nonzero()[0]

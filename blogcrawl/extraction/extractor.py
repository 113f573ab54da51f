"""Extracts a page's post: with the blog's template if one fits, and otherwise with the node classifier."""

from collections.abc import Sequence
from dataclasses import replace

from blogcrawl.extraction.fields.author import find_author
from blogcrawl.extraction.fields.published import find_publication_date
from blogcrawl.extraction.model import Model
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.page_type.assessment import assess_page
from blogcrawl.extraction.page_type.overrides import AnnotatedPage
from blogcrawl.extraction.post import Post
from blogcrawl.extraction.regions.classification import classify_page
from blogcrawl.extraction.regions.prediction import get_title, predict_region
from blogcrawl.extraction.regions.region import PostRegion
from blogcrawl.extraction.selectors import Selectors, apply_selectors, prepare_page
from blogcrawl.extraction.template.paths import NodePath
from blogcrawl.extraction.template.template import Template
from blogcrawl.extraction.text import join_rows

_EMPTY_TEMPLATE = Template(NodePath(("body",)))
_MIN_TITLE_SIMILARITY = 0.3


def extract_post(
    page: Page, model: Model, templates: Sequence[Template] = (), selectors: Selectors | None = None
) -> Post:
    """Return the best title and text of `page`, whether or not it is a post.

    The first of `templates` that fits locates the post. The model's corrections for the page's site override
    it, and `selectors` override both, except on a page that was itself annotated.
    A fragment loses the parts that its page would lose.
    """
    if selectors:
        page = prepare_page(page, selectors)
    corrections = model.corrections.select(page)
    if page.is_fragment:
        region = (templates[0] if templates else _EMPTY_TEMPLATE).apply_to_fragment(page, model.region)
        return build_post(corrections.apply(region, model.region), model, corrections.page_types)
    region = corrections.apply(_find_region(page, model, templates), model.region)
    if selectors and not corrections.record:
        region = apply_selectors(region, selectors)
    region = region if templates else replace(region, fits_template=True)
    return build_post(region, model, corrections.page_types)


def build_post(region: PostRegion, model: Model, annotated_pages: Sequence[AnnotatedPage] = ()) -> Post:
    """Return the post at `region`, with its author, its date and its probability of being a post."""
    page, title_row, body_rows = region.page, region.title_row, region.body_rows
    date = find_publication_date(page, title_row, body_rows)
    assessment = assess_page(
        page, region.title, title_row, body_rows, date.is_on_page, model.page_type, annotated_pages
    )
    return Post(
        title=region.title,
        text=join_rows(page.table, body_rows),
        author=find_author(page, title_row, body_rows),
        published=date.value,
        confidence=round(region.confidence * assessment.probability, 2),
        rejection=assessment.rejection,
        fits_template=region.fits_template,
        page=page,
        title_row=title_row,
        body_rows=body_rows,
        assessment=assessment,
        region_confidence=region.confidence,
        unmatched_selectors=region.unmatched_selectors,
    )


def _find_region(page: Page, model: Model, templates: Sequence[Template]) -> PostRegion:
    for template in templates:
        if region := template.apply(page, model.region):
            return region if region.title else _add_predicted_title(region, model)
    return predict_region(page, model.classifier, model.region)


def _add_predicted_title(region: PostRegion, model: Model) -> PostRegion:
    """Return the untitled `region` with the heading above it as its title, if that repeats <title>."""
    classified = classify_page(region.page, model.classifier)
    row, rows = classified.title_row, region.body_rows
    if row is None or row in rows[1:] or classified.features["titlelikeness"][row] < _MIN_TITLE_SIMILARITY:
        return region
    return replace(region, title=get_title(region.page, row), title_row=row, body_rows=rows[rows != row])

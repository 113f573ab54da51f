"""Extracts a page with the node classifier, before anything is known of its blog."""

import re

from blogcrawl.extraction.classifiers import Classifier
from blogcrawl.extraction.fields.title import find_metadata_title, find_news_headline, get_heading_text
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.regions.classification import classify_page
from blogcrawl.extraction.regions.confidence import compute_confidence_features
from blogcrawl.extraction.regions.edge_lines import remove_byline_lines
from blogcrawl.extraction.regions.model import RegionModel
from blogcrawl.extraction.regions.region import PostRegion
from blogcrawl.extraction.regions.selection import select_rows

_DATE = r"\d{1,4}[./年-]\d\d?[./月-]\d{1,4}日?"
_EDGE_DATE = re.compile(rf"^{_DATE}[\s:|-]+|\s{_DATE}$")


def predict_region(page: Page, classifier: Classifier, model: RegionModel) -> PostRegion:
    """Return the most probable title and text of `page`."""
    classified = classify_page(page, classifier)
    selection = select_rows(classified, model, len(page.html))
    confidence = model.confidence.predict_one(compute_confidence_features(classified, selection))
    title = get_title(page, selection.title_row)
    return remove_byline_lines(PostRegion(page, title, selection.title_row, selection.body_rows, confidence))


def get_title(page: Page, title_row: int | None) -> str:
    """Return the title of a single page whose heading, if it has one, is at `title_row`."""
    if title_row is None:
        return find_metadata_title(page)
    return find_news_headline(page) or get_undated_heading(page, title_row)


def get_undated_heading(page: Page, row: int) -> str:
    """Return the heading at `row`, without a leading or trailing date that <title> lacks."""
    heading = get_heading_text(page, row)
    undated, page_title = _EDGE_DATE.sub("", heading), page.structured_data.title
    return undated if undated and undated in page_title and heading not in page_title else heading

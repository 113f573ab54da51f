"""Fits the corrections of each blog to its annotated pages."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from blogcrawl.extraction.corrections.keys import hash_text
from blogcrawl.extraction.corrections.labels import build_text, label_post
from blogcrawl.extraction.corrections.pages import PageRecord, compute_identity_keys, compute_page_checksum
from blogcrawl.extraction.corrections.scope import Scope, compute_scope_prefix, get_page_url
from blogcrawl.extraction.corrections.site import Corrections, SiteCorrections
from blogcrawl.extraction.extractor import extract_post
from blogcrawl.extraction.fields.title import find_site_names
from blogcrawl.extraction.model import Model
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.page_type.layout import compute_layout
from blogcrawl.extraction.page_type.overrides import AnnotatedPage
from blogcrawl.extraction.page_type.url_features import compute_url_features, compute_url_pattern
from blogcrawl.extraction.post import Post
from blogcrawl.extraction.template.induction import find_common_names
from blogcrawl.extraction.template.template import Template
from blogcrawl.training.alignment import UNKNOWN
from blogcrawl.training.annotations import Annotation
from blogcrawl.training.corrections.layouts import LabelledPost, fit_layouts


def fit_corrections(
    annotations: Iterable[Annotation], base: Model, templates: Sequence[str], post_urls: Sequence[str] = ()
) -> tuple[str, ...]:
    """Return the value of `ExtractionConfig.corrections` for a blog with these templates and posts."""
    sites = (fit_site(group, base, templates, post_urls) for group in group_by_site(annotations))
    return tuple(json.dumps(site.to_json()) for site in sites)


def group_by_site(annotations: Iterable[Annotation]) -> list[list[Annotation]]:
    """Return the annotations of each blog. Pages without a URL are grouped by their theme and site name."""
    by_prefix: dict[str, list[Annotation]] = defaultdict(list)
    anonymous: list[tuple[Scope, list[Annotation]]] = []
    for annotation in annotations:
        page = annotation.page.with_table_options(expanded=None)
        if prefix := compute_scope_prefix(get_page_url(page), annotation.blog_url):
            by_prefix[prefix].append(annotation)
        elif group := next((group for scope, group in anonymous if scope.contains(page, None)), None):
            group.append(annotation)
        else:
            anonymous.append((_build_scope("", [page]), [annotation]))
    # A blog in a subdirectory precedes the blog at the root of its host.
    groups = [by_prefix[prefix] for prefix in sorted(by_prefix, reverse=True)]
    return groups + [group for _, group in anonymous]


def fit_site(
    annotations: Sequence[Annotation],
    base: Model,
    templates: Sequence[str] = (),
    post_urls: Sequence[str] = (),
) -> SiteCorrections:
    """Return the corrections for `annotations`, which are of one blog. UNKNOWN rows are ignored.

    `templates` are the blog's, as JSON. If they lose annotated text, the corrections do not rely on them.
    `post_urls` are the URLs that a crawl of the blog has written.
    """
    base = replace(base, corrections=Corrections())
    pages = [annotation.page.with_table_options(expanded=None) for annotation in annotations]
    blog_templates = list(map(Template.from_json, templates))
    records, posts = [], []
    for annotation, page in zip(annotations, pages, strict=True):
        expanded, labels, post = annotation.page, annotation.labels, extract_post(page, base)
        records.append(_fit_record(annotation, post, base))
        fitted = extract_post(page, base, blog_templates) if templates else None
        templated = label_post(fitted, expanded) if fitted and fitted.fits_template else None
        posts.append(LabelledPost(expanded, labels, label_post(post, expanded), templated, page.table))
    prefix = compute_scope_prefix(get_page_url(pages[0]), annotations[0].blog_url)
    layouts = fit_layouts(posts, base.region)
    return SiteCorrections(_build_scope(prefix, pages), _mark_exceptions(records, post_urls), layouts)


def _fit_record(annotation: Annotation, uncorrected: Post, base: Model) -> PageRecord:
    """Return the stored form of `annotation`, whose page `base` extracts as `uncorrected`."""
    page, labels = annotation.page, annotation.labels
    keys = compute_identity_keys(page.table) if annotation.is_post else {}
    record = PageRecord(
        compute_page_checksum(page),
        _describe_page_type(uncorrected, annotation.is_post),
        {key: int(labels[row]) for row, key in keys.items() if labels[row] != UNKNOWN},
        hash_text(build_text(page, labels)),
    )
    # Page type features and error detection depend on the title and body, so they need the annotated ones.
    corrections = Corrections((SiteCorrections(Scope("", frozenset(), frozenset()), (record,), ()),))
    corrected = extract_post(page.with_table_options(expanded=None), replace(base, corrections=corrections))
    page_type = _describe_page_type(corrected, annotation.is_post)
    return replace(record, page_type=replace(page_type, error=corrected.assessment.error))


def _describe_page_type(post: Post, is_post: bool) -> AnnotatedPage:
    assessment, layout = post.assessment, compute_layout(post.page, post.body_rows)
    return AnnotatedPage(
        post.page.url or "", is_post, assessment.content.is_dated, assessment.log_odds, layout
    )


def _mark_exceptions(records: Sequence[PageRecord], post_urls: Sequence[str]) -> tuple[PageRecord, ...]:
    """Prevent a single page that is not a post from rejecting a URL pattern that the posts may have.

    It applies to other pages only if it has a listing's URL, or if most known posts have other patterns.
    """
    urls = {record: record.page_type.url for record in records if not record.page_type.is_post}
    post_urls = post_urls or [record.page_type.url for record in records if record not in urls]
    annotated_counts = Counter(map(compute_url_pattern, urls.values()))
    post_counts = Counter(map(compute_url_pattern, post_urls if urls else ()))
    exceptions = {
        record
        for record, url in urls.items()
        if annotated_counts[pattern := compute_url_pattern(url)] == 1
        and 2 * post_counts[pattern] >= len(post_urls)
        and not compute_url_features(url).is_listing_url
    }
    return tuple(replace(record, is_exception=record in exceptions) for record in records)


def _build_scope(prefix: str, pages: Sequence[Page]) -> Scope:
    site_names = frozenset(name for page in pages for name in find_site_names(page))
    return Scope(prefix, find_common_names([page.table for page in pages]), site_names)

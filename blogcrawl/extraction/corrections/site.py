"""The corrections of each blog, and the choice of those that apply to a page."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit

import numpy as np

from blogcrawl.extraction.corrections.keys import build_named_step, compute_row_keys, hash_text
from blogcrawl.extraction.corrections.labels import (
    build_title,
    expand_page,
    find_common_ancestor,
    label_post,
    relabel_region,
)
from blogcrawl.extraction.corrections.layout import Container, Layout, RuleKind
from blogcrawl.extraction.corrections.pages import PageRecord, compute_page_checksum
from blogcrawl.extraction.corrections.scope import Scope, get_page_url, has_class_names
from blogcrawl.extraction.html.table import JUNK, POST, TITLE, BoolArray, IntArray
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.page_type.overrides import AnnotatedPage
from blogcrawl.extraction.regions.model import RegionModel
from blogcrawl.extraction.regions.region import PostRegion
from blogcrawl.extraction.template.template import Template
from blogcrawl.urls import compute_url_key

VERSION = 2
# The share of perfect posts among those that annotations are generalised to, in benchmarks/corrections.py.
LAYOUT_CONFIDENCE = 0.98


@dataclass(frozen=True, eq=False)
class SiteCorrections:
    """All that was learned from the annotated pages of one blog."""

    scope: Scope
    pages: tuple[PageRecord, ...]
    layouts: tuple[Layout, ...]

    def to_json(self) -> dict[str, Any]:
        """Return the stored form. The same annotations give equal values."""
        return {
            "version": VERSION,
            "scope": self.scope.to_json(),
            "pages": [page.to_json() for page in self.pages],
            "layouts": [layout.to_json() for layout in self.layouts],
        }

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        """Read the result of `to_json`. Raise ValueError if it is malformed."""
        try:
            if (version := values["version"]) != VERSION:
                raise ValueError(f"the corrections have version {version!r}; expected {VERSION}.")
            pages, layouts = (
                map(PageRecord.from_json, values["pages"]),
                map(Layout.from_json, values["layouts"]),
            )
            return cls(Scope.from_json(values["scope"]), tuple(pages), tuple(layouts))
        except (LookupError, TypeError) as error:
            raise ValueError(f"the corrections have a missing or malformed key: {error}") from error


class PageCorrections(NamedTuple):
    """The corrections that apply to one page."""

    record: PageRecord | None = None  # Set if the page itself was annotated.
    layouts: tuple[Layout, ...] = ()
    page_types: tuple[AnnotatedPage, ...] = ()
    version1_templates: tuple[Template, ...] = ()

    def apply(self, region: PostRegion, model: RegionModel) -> PostRegion:
        """Return `region`, which the blog's template or the classifier found, with these corrections."""
        for template in () if region.page.is_fragment else self.version1_templates:
            if corrected := template.apply(region.page, model):
                region = corrected if corrected.title else replace(corrected, title=region.title)
                break
        if not self.layouts and not (self.record and self.record.labels):
            return region
        page = expand_page(region.page)
        predicted = label_post(region, page)
        labels, has_layout = self._label_rows(region, page, predicted, model)
        if self.record and self.record.labels and not page.is_fragment:
            labels = self.record.restore_labels(page.table, labels)
            region = replace(region, title=build_title(page, labels), confidence=1.0, fits_template=True)
        elif has_layout:
            is_same_title = np.array_equal(labels == TITLE, predicted == TITLE)
            title = region.title if is_same_title else build_title(page, labels)
            confidence = max(region.confidence, LAYOUT_CONFIDENCE)
            region = replace(region, title=title, confidence=confidence, fits_template=True)
        return relabel_region(region, page, labels)

    def _label_rows(
        self, region: PostRegion, page: Page, predicted: IntArray, model: RegionModel
    ) -> tuple[IntArray, bool]:
        """Return the labels of the expanded `page`, and whether it has one of the layouts."""
        for layout in () if page.is_fragment else self.layouts:
            if container := layout.locate_container(page, region.page.table, model):
                is_trusted = layout.trusts_template if region.fits_template else layout.trusts_classifier
                is_title = _find_title(layout, container, predicted)
                return layout.label_rows(container, is_title, predicted if is_trusted else None), True
        # Without a container, only the rules that do not depend on a position apply.
        table, labels = page.table, predicted.copy()
        if len(post_rows := np.flatnonzero(predicted == POST)):
            root = 0 if page.is_fragment else find_common_ancestor(table, post_rows)
            keys = compute_row_keys(table, [root])
            container = Container(table, table.mask_subtrees(root), keys, predicted == POST)
            for layout in self.layouts:
                labels[layout.mask_rules(container, RuleKind.DROP) & container.is_text] = JUNK
                labels[layout.mask_rules(container, RuleKind.KEEP_TEXT) & (predicted == JUNK)] = POST
        return labels, False


@dataclass(frozen=True)
class Corrections:
    """The part of a model that is specific to blogs. An earlier entry takes precedence."""

    sites: tuple[SiteCorrections, ...] = ()
    version1_templates: dict[str, Template] = field(default_factory=dict)  # By "HOST N".

    def to_json(self) -> dict[str, Any]:
        """Return the keys that this part adds to the header of a model file."""
        return {
            "site_corrections": [site.to_json() for site in self.sites],
            "site_templates": {key: template.to_json() for key, template in self.version1_templates.items()},
        }

    @classmethod
    def from_json(cls, header: dict[str, Any]) -> Self:
        """Read the header of a model file of version 1 or 2. Raise ValueError if this part is malformed."""
        if not isinstance(sources := header.get("site_templates"), dict):
            raise ValueError(f"site_templates is {sources!r}; expected an object.")
        sites = tuple(map(SiteCorrections.from_json, header.get("site_corrections", ())))
        return cls(sites, {key: Template.from_json(source) for key, source in sources.items()})

    def extend(self, sites: tuple[SiteCorrections, ...]) -> Self:
        """Return these corrections preceded by `sites`."""
        return replace(self, sites=(*sites, *self.sites))

    def covers_blog(self, url: str) -> bool:
        """Return whether any page of the blog at `url` may be corrected."""
        return any(site.scope.overlaps(url) for site in self.sites)

    def is_annotated_post(self, url: str, text: str) -> bool:
        """Return whether the page at `url` was annotated as a post with exactly this `text`."""
        record = self._records.get(compute_url_key(url)) if self.sites else None
        return record is not None and record.page_type.is_post and record.text_hash == hash_text(text)

    def select(self, page: Page) -> PageCorrections:
        """Return the corrections of the blog that `page` belongs to."""
        if not self.sites and not self.version1_templates:
            return PageCorrections()
        url = get_page_url(page)
        sites = [site for site in self.sites if site.scope.contains(page, url)]
        if record := self._find_record(page):
            page_types = [replace(record.page_type, url=page.url or "")]
        else:
            page_types = [
                other.page_type
                for site in sites
                for other in site.pages
                if other.page_type.url and not other.is_exception
            ]
        layouts = tuple(layout for site in sites for layout in site.layouts)
        host = (urlsplit(url or "").hostname or "").removeprefix("www.")
        templates = tuple(
            template
            for key, template in self.version1_templates.items()
            if _is_version1_site(page, host, template, key.partition(" ")[0])
        )
        return PageCorrections(record, layouts, tuple(page_types), templates)

    def _find_record(self, page: Page) -> PageRecord | None:
        if page.url and (record := self._records.get(compute_url_key(page.url))):
            return record
        record = self._records.get(compute_page_checksum(page)) if self._records else None
        return None if record and record.page_type.url and page.url else record

    @cached_property
    def _records(self) -> dict[str, PageRecord]:
        """The page records, by checksum and by URL key."""
        records = [record for site in reversed(self.sites) for record in site.pages]
        by_url = {compute_url_key(record.page_type.url): record for record in records if record.page_type.url}
        return by_url | {record.checksum: record for record in records}


def _find_title(layout: Layout, container: Container, predicted: IntArray) -> BoolArray:
    """Return the rows in the title's position, or else the predicted title unless a rule excludes it."""
    table = container.table
    if (is_title := layout.locate_title(table)).any():
        return is_title
    is_title = predicted == TITLE
    step = build_named_step(table.tags[row := is_title.argmax()], table.class_names[row])
    return is_title & ((RuleKind.NOT_TITLE, step) not in layout.rules)


def _is_version1_site(page: Page, host: str, template: Template, template_host: str) -> bool:
    return host == template_host if host and template_host else has_class_names(page, template.stable_names)

"""Determines the site of each page, so that cross-validation can keep a site in one fold."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from sklearn.cluster import DBSCAN
from sklearn.feature_extraction import FeatureHasher

from blogcrawl.extraction.page import Page, join_url

MIN_MARKUP_SIMILARITY = 0.3  # The cosine between the `markup` of two pages of one site.


class SiteEvidence(NamedTuple):
    """A page's host or, if that is unknown, the names and resources that its theme consists of."""

    host: str
    markup: frozenset[str] = frozenset()


def collect_site_evidence(page: Page, blog_url: str | None = None) -> SiteEvidence:
    """Return the host of `blog_url`, of the page's URL or of its canonical link, or else its markup."""
    url = join_url("", blog_url or page.url or page.structured_data.canonical)
    if host := urlsplit(url).hostname:
        return SiteEvidence(host.removeprefix("www."))
    table, selector = page.table, "link[href]:not([rel=canonical]), script[src], :is(nav, header, footer) a"
    blocks = {f"{tag} {names}" for tag, names in zip(table.tags, table.class_names, strict=True) if names}
    urls = {element.attr("href") or element.attr("src") or "" for element in page.document.select(selector)}
    return SiteEvidence("", frozenset(blocks | urls or table.tags))


def assign_sites(evidence: Sequence[SiteEvidence]) -> list[str]:
    """Return each page's site. Pages without a host share a site if their markup is similar."""
    sites = [each.host for each in evidence]
    if indexes := [index for index, site in enumerate(sites) if not site]:
        vectors = FeatureHasher(input_type="string").transform(evidence[index].markup for index in indexes)
        clusters = DBSCAN(1 - MIN_MARKUP_SIMILARITY, min_samples=1, metric="cosine").fit_predict(vectors)
        for index, cluster in zip(indexes, clusters, strict=True):
            sites[index] = f"unnamed site {cluster + 1}"
    return sites

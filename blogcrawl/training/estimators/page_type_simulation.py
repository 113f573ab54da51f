"""Replays a crawl of a labelled blog, to give the features that a crawl has when it decides."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blogcrawl.extraction.page_type.blog_features import compute_blog_features
from blogcrawl.extraction.page_type.evidence import BlogEvidence, Decision, Verdict
from blogcrawl.extraction.page_type.model import PageTypeModel
from blogcrawl.extraction.page_type.profile import RECORD, PageProfile, Records
from blogcrawl.extraction.page_type.url_features import compute_fetch_features, compute_url_features
from blogcrawl.extraction.template.induction import SAMPLE_SIZE
from blogcrawl.training.page_type_examples import PageExample


class Stage(Enum):
    BEFORE_FETCH = auto()
    ON_ARRIVAL = auto()
    FINAL = auto()


class Observation(NamedTuple):
    page_index: int
    stage: Stage
    features: dict[str, float]


def stack_records(pages: Sequence[PageExample]) -> Records:
    """Return the record of each of `pages`, with its sitemap membership."""
    records = np.frombuffer(bytearray().join(page.profile.record for page in pages), RECORD)
    records["in_sitemap"] = [page.in_sitemap for page in pages]
    return records


def order_pages(pages: Sequence[PageExample], records: Records) -> dict[int, str]:
    """Return the index of each page in crawl order, with the text of the link that first leads to it.

    That order is the home page, the feed, the sitemap, other links, and then URLs that look like listings.
    """
    indexes = {url_hash: index for index, url_hash in enumerate(records["url"].tolist())}
    queue, link_texts, ordered = [(0, 0, 0)], {0: ""}, {}

    def enqueue_page(index: int, priority: int, text: str = "") -> None:
        if index not in link_texts:
            link_texts[index] = text
            is_listing = priority > 1 and compute_url_features(pages[index].url).is_listing_url
            heapq.heappush(queue, (4 if is_listing else priority, len(link_texts), index))

    for priority, name in ((1, "in_feed"), (2, "in_sitemap")):
        for index in records[name].nonzero()[0].tolist():
            enqueue_page(index, priority)
    while queue:
        index = heapq.heappop(queue)[2]
        ordered[index] = link_texts[index]
        for url_hash, text in pages[index].link_texts.items():
            enqueue_page(indexes.get(url_hash, 0), 3, text)
    return ordered | {index: "" for index in range(len(pages)) if index not in ordered}


def simulate_crawl(
    pages: Sequence[PageExample], records: Records, order: dict[int, str], is_observed: NDArray[np.bool_]
) -> Iterator[Observation]:
    """Add `records` to new evidence in `order`, and yield features of each page at each stage.

    `is_observed` is shaped (pages, stages), and selects the observations to compute.
    """
    evidence, pending = BlogEvidence(), []
    before_fetch, on_arrival, final = is_observed.T
    for position, (index, link_text) in enumerate(order.items(), 1):
        if before_fetch[index]:
            in_sitemap = bool(records["in_sitemap"][index])
            features = compute_fetch_features(pages[index].url, link_text, in_sitemap)
            yield Observation(index, Stage.BEFORE_FETCH, features)
        evidence.add_record(records[index])
        pending += [index] * int(on_arrival[index])
        # A crawl adds its template sample to the evidence before it classifies any page.
        if position >= min(SAMPLE_SIZE, len(order)):
            yield from (_record_observation(evidence, records, each, Stage.ON_ARRIVAL) for each in pending)
            pending.clear()
    yield from (_record_observation(evidence, records, index, Stage.FINAL) for index in order if final[index])


def _record_observation(evidence: BlogEvidence, records: Records, index: int, stage: Stage) -> Observation:
    record_index = evidence.add_record(records[index])
    return Observation(index, stage, compute_blog_features(evidence.records, record_index))


def rescore_profile(page: PageExample, model: PageTypeModel) -> PageProfile:
    """Return the profile that `page` would have had, had it been extracted with `model`."""
    record = page.profile.get_record().copy()
    record["log_odds"] = model.page_classifier.predict(page.features)
    return replace(page.profile, record=record.tobytes())


def classify_blog(pages: Sequence[PageExample], model: PageTypeModel) -> list[Decision]:
    """Return the decision of a crawl that fetches all of `pages`, for each in the same order."""
    profiles = [rescore_profile(page, model) for page in pages]
    order, evidence = list(order_pages(pages, stack_records(pages))), BlogEvidence()
    for index in order[:SAMPLE_SIZE]:
        evidence.add(profiles[index], pages[index].in_sitemap)
    decisions = {index: evidence.classify(profiles[index], model, pages[index].in_sitemap) for index in order}
    for index in order:
        if decisions[index].verdict is Verdict.DEFER:
            decisions[index] = evidence.classify(profiles[index], model, pages[index].in_sitemap, final=True)
    return [decisions[index] for index in range(len(pages))]

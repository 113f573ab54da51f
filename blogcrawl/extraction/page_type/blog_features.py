"""The features that compare a page with the other pages of its blog."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blogcrawl.extraction.page_type.error_pages import MAX_NOTICE_LENGTH
from blogcrawl.extraction.page_type.layout import compute_layout_distances
from blogcrawl.extraction.page_type.profile import (
    HEADING_LINK,
    LINK_TEXT_MASK,
    MAX_LINK_COUNT,
    RECORD_FEATURES,
    SHORT_LINK,
    Records,
)
from blogcrawl.extraction.page_type.url_features import UrlGroups

type Vector = NDArray[Any]  # One value for each record.

MAX_LOG_ODDS = 8.0
_MAX_REFERENCE_COUNT = 12
_GROUP_FEATURE_NAMES = [
    f"{group}_{name}"
    for group in (*UrlGroups._fields, "layout")
    for name in ("size", "log_odds", "post_share", "feed_share")
]
_DIFFERENCE_NAMES = [f"relative_{name}" for name in RECORD_FEATURES]
IS_DATED_COLUMN = RECORD_FEATURES.index("is_dated")
_BODY_SIZE_COLUMN = RECORD_FEATURES.index("body_size")
MENU_LINK_SHARE = 0.6  # A link on more of the pages than this is not part of their content.


def compute_blog_features(records: Records, index: int) -> dict[str, float]:
    """Return the features of `records[index]` within `records`, by name."""
    record = records[index]
    log_odds = records["log_odds"].clip(-MAX_LOG_ODDS, MAX_LOG_ODDS)
    probabilities = _compute_probabilities(records)
    references = _select_references(records, index, log_odds, probabilities)
    return {
        "log_odds": log_odds[index],
        "in_feed": record["in_feed"],
        "in_sitemap": _encode_sitemap_membership(records, probabilities, bool(record["in_sitemap"])),
        "missing_date_evidence": _weigh_missing_date(records, index, probabilities),
        "relative_log_odds": log_odds[index] - log_odds[references].sum() / len(references),
        **dict(zip(RECORD_FEATURES, record["features"].tolist(), strict=True)),
        **_compute_group_features(records, index, log_odds, probabilities),
        **_compute_reference_features(records, index, references),
        **_compute_incoming_link_features(records, index, probabilities),
        **_compute_text_features(records, index, log_odds, probabilities),
    }


def _select_references(records: Records, index: int, log_odds: Vector, probabilities: Vector) -> Vector:
    """Return the indexes of typical posts: the feed's, or else dated pages with a common URL pattern."""
    patterns, is_other = records["url_groups"][:, 0], np.arange(len(records)) != index
    pattern_post_counts = (patterns[:, None] == patterns) @ (records["page_count"] * probabilities)
    ranks = log_odds + np.log2(pattern_post_counts + 1) + 2 * records["features"][:, IS_DATED_COLUMN]
    ranks += 2 * MAX_LOG_ODDS * records["in_feed"] + 100 * is_other
    count = max(1, min(_MAX_REFERENCE_COUNT, int(0.7 * probabilities @ is_other)))
    return np.argsort(-ranks, kind="stable")[:count]


def _compute_probabilities(records: Records) -> Vector:
    """Return P(post) of each record, from its page and its feed membership alone."""
    return 0.5 + 0.5 * np.tanh(records["log_odds"] / 2 + MAX_LOG_ODDS / 2 * records["in_feed"])


def _encode_sitemap_membership(records: Records, probabilities: Vector, in_sitemap: bool) -> int:
    """Return 1 if the page is in the sitemap, -1 if it is not but posts are, and otherwise 0."""
    return 1 if in_sitemap else -int(records["in_sitemap"] @ probabilities > 2)


def _weigh_missing_date(records: Records, index: int, probabilities: Vector) -> float:
    """Return a value that is high if the page's URL pattern has no dates, but posts elsewhere have them."""
    is_dated = records["features"][:, IS_DATED_COLUMN]
    if is_dated[index]:
        return 0
    has_pattern = records["url_groups"][:, 0] == records["url_groups"][index, 0]
    undated_share = 1 - float(is_dated @ has_pattern) / np.count_nonzero(has_pattern)
    return undated_share * min(math.log2(1 + float((is_dated * probabilities) @ ~has_pattern)), 3)


def _compute_group_features(
    records: Records, index: int, log_odds: Vector, probabilities: Vector
) -> dict[str, float]:
    """Return statistics of the pages that share a URL group with the page, or have a similar layout."""
    url_groups, counts, in_feed = records["url_groups"], records["page_count"], records["in_feed"]
    distances = compute_layout_distances(records["layout"], records["layout"][index])
    weights = np.vstack([(url_groups == url_groups[index]).T, np.exp(-20 * distances)]) * counts
    columns = np.array([np.ones(len(records)), probabilities, in_feed, log_odds])
    own_post, own_entry = float(probabilities[index]), float(in_feed[index])
    post_count, entry_count = float(counts @ probabilities) - own_post, float(counts @ in_feed) - own_entry
    values: list[float] = []
    for size, posts, entries, log_odds_sum in (weights @ columns.T).tolist():
        values += math.log2(size), log_odds_sum / size
        values += (
            (posts - own_post + 0.2) / (post_count + 0.4),
            (entries - own_entry + 0.15) / (entry_count + 0.5),
        )
    return dict(zip(_GROUP_FEATURE_NAMES, values, strict=True))


def _compute_reference_features(records: Records, index: int, references: Vector) -> dict[str, float]:
    """Return the differences between the page and the blog's reference posts."""
    page_features, layouts, count = records["features"], records["layout"], len(references)
    differences = page_features[index] - page_features[references].sum(axis=0) / count
    bit_counts = np.unpackbits(layouts[references].view(np.uint8), axis=1).sum(axis=0, dtype=np.uint8)
    bits = np.unpackbits(layouts[index].view(np.uint8))
    is_common = bit_counts > 0.85 * count
    missing_count = np.count_nonzero(is_common > bits)
    return dict(zip(_DIFFERENCE_NAMES, differences.tolist(), strict=True)) | {
        "reference_count": count,
        "missing_class_count": math.log2(missing_count + 1),
        "missing_class_share": missing_count / (np.count_nonzero(is_common) + 1),
        "extra_class_count": math.log2(np.count_nonzero(bits > bit_counts) + 1),
    }


def _compute_incoming_link_features(records: Records, index: int, probabilities: Vector) -> dict[str, float]:
    """Return how the other pages link to the page: from a menu on every page, or from listings."""
    is_match = records["links"] == records["url"][index]
    is_match[index] = False
    sources, positions = np.divmod(is_match.ravel().nonzero()[0], MAX_LINK_COUNT)
    texts, title_hash = records["link_texts"][sources, positions].tolist(), int(records["title"][index])
    is_in_menu = len(texts) > MENU_LINK_SHARE * len(records)
    return {
        "link_share": len(texts) / len(records),
        "short_link_share": sum([bool(text & SHORT_LINK) for text in texts]) / len(records),
        "has_heading_link": any(text & HEADING_LINK for text in set(texts)),
        "has_title_link": any(not (text ^ title_hash) & LINK_TEXT_MASK for text in set(texts)),
        "menu_post_share": _compute_menu_post_share(records, probabilities) if is_in_menu else 0,
        "post_link_count": 0 if is_in_menu else min(float(probabilities[sources].sum()), 2),
    }


def _compute_menu_post_share(records: Records, probabilities: Vector) -> float:
    """Return the share of the posts that a menu links to. A small blog's sidebar can list all of them."""
    links = np.sort(records["links"], axis=None)
    link_counts = links.searchsorted(records["url"], "right") - links.searchsorted(records["url"])
    is_in_menu = link_counts > MENU_LINK_SHARE * len(records)
    return float(probabilities @ is_in_menu) / (float(probabilities.sum()) + 1)


def _compute_text_features(
    records: Records, index: int, log_odds: Vector, probabilities: Vector
) -> dict[str, float]:
    """Return how much the page repeats the text of other pages, and the reverse."""
    leads, paragraphs, bodies, titles = (records[name] for name in ("lead", "paragraphs", "body", "title"))
    own_paragraphs = set(paragraphs[index].tolist()) - {0}
    is_quoted = np.array([lead in own_paragraphs for lead in leads.tolist()])
    quotes_page = (paragraphs == (leads[index] or 1)).any(axis=1)
    is_short = bodies[index] and records["features"][index, _BODY_SIZE_COLUMN] < math.log2(MAX_NOTICE_LENGTH)
    has_pattern = records["url_groups"][:, 0] == records["url_groups"][index, 0]
    # The title alone is not enough: every post of a diary may have the same one.
    is_same_page = (titles == titles[index]) & (bodies == bodies[index])
    record = records[index]
    if record["features"][IS_DATED_COLUMN] and (record["in_feed"] or record["in_sitemap"]):
        has_pattern = np.arange(len(records)) == index  # A recurring post, such as an open thread.
    is_quoted[index] = quotes_page[index] = False
    return {
        "quoted_post_count": math.log2(is_quoted @ probabilities + 1),
        "quoting_log_odds": max(log_odds[quotes_page].max(initial=-99) - log_odds[index], -4),
        "same_title_count": math.log2(np.count_nonzero(is_same_page & has_pattern)),
        "same_body_count": math.log2(np.count_nonzero((bodies == bodies[index]) & has_pattern))
        if is_short
        else 0,
    }

"""Describes each part of a blog's body for the part scorer.

The node classifier's probability of a part is deliberately no feature. It is low for an author's link cards
and references, and high for a theme's sentences; recurrence and position distinguish them better.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from blogcrawl.extraction.classifiers.features import Features
from blogcrawl.extraction.html.markup import Hint
from blogcrawl.extraction.html.table import FloatArray, IntArray, NodeTable
from blogcrawl.extraction.regions.block_names import BlockName, get_block_names
from blogcrawl.extraction.regions.body import TagGroup
from blogcrawl.extraction.regions.row_features import compute_internal_link_lengths
from blogcrawl.extraction.regions.text_patterns import (
    LABEL_PATTERN,
    NUMBER_PATTERN,
    SENTENCE_ENDINGS,
    is_date_line,
)
from blogcrawl.extraction.template.occurrences import Occurrence, Parts, SampleBody, get_remaining_lengths
from blogcrawl.extraction.words import split_words

_COMPARED_LENGTH = 200
_MAX_COMPARED_COUNT = 24


def compute_part_features(sample: Sequence[SampleBody], parts: Parts, removed_parts: Parts) -> Features:
    """Return one sample for each of `parts`, which must not be empty. Text in `removed_parts` is ignored."""
    lengths = get_remaining_lengths(sample, removed_parts)
    counts = np.array([len(group) for group in parts.values()])
    occurrences = np.array([each for group in parts.values() for each in group])
    page_indexes = occurrences[:, 0]
    values: Features = {}
    for page_index in np.unique(page_indexes):
        is_on_page = page_indexes == page_index
        page_values = _describe_occurrences(sample[page_index], occurrences[is_on_page], lengths[page_index])
        for name, column in page_values.items():
            values.setdefault(name, np.zeros(len(occurrences)))[is_on_page] = column

    offsets = counts.cumsum() - counts
    features = {name: np.add.reduceat(column, offsets) / counts for name, column in values.items()}
    features["min_mass_share"] = np.minimum.reduceat(values["mass_share"], offsets)
    features["max_mass_share"] = np.maximum.reduceat(values["mass_share"], offsets)
    has_feed = features.pop("has_feed")
    page_counts = np.array([len({each.page_index for each in group}) for group in parts.values()])
    return features | {
        "feed_share": np.where(has_feed > 0, features["feed_share"] / np.maximum(has_feed, 1e-9), 0.5),
        "edge_distance": np.minimum(features["mass_before"], features["mass_after"]),
        "page_share": page_counts / len(sample),
        "count_per_page": counts / page_counts,
        "word_recurrence": np.array([_compute_recurrence(sample, group) for group in parts.values()]),
        "is_named": np.array([">" not in key for key in parts]),
        "is_prefix": np.array([key.startswith("...") for key in parts]),
        "is_suffix": np.array([key.endswith("...") for key in parts]),
        "is_sign_off": np.array([get_block_names(key) & BlockName.SIGN_OFF > 0 for key in parts]),
    }


def _describe_occurrences(sample_body: SampleBody, occurrences: IntArray, chars: IntArray) -> Features:
    """Return a sample for each `Occurrence` on one page, whose rows have the lengths `chars`."""
    page, body, title_row = sample_body
    table, (_, rows, starts, ends) = body.table, occurrences.T
    link_rows = (table.link_char_counts * chars).nonzero()[0]
    per_char = 1 / np.maximum(table.char_counts, 1)
    # Each of these is averaged over the characters of an occurrence.
    row_values = {
        "text_recurrence": page.is_recurring,
        "feed_share": False if page.in_feed is None else page.in_feed,
        "link_share": table.link_char_counts * per_char,
        "internal_link_share": compute_internal_link_lengths(table, link_rows, page.classified.host)
        * per_char,
        "anchor_share": _mask_anchor_rows(table, link_rows),
        "prose_share": body.prose_lengths > 0,
        "suspect_share": body.in_suspect,
    }
    cumulative = np.zeros((len(row_values) + 2, len(table) + 1))
    np.cumsum(
        [chars * column for column in (1, page.post, *row_values.values())], axis=1, out=cumulative[:, 1:]
    )
    lengths, mass, *sums = cumulative[:, ends] - cumulative[:, starts]
    total_mass, groups = cumulative[1, -1] + 1, body.tag_groups[rows]
    first_rows = np.where(table.char_counts[rows], rows, table.adjacent_text_rows[1][rows]).tolist()
    texts = [table.texts[row] for row in first_rows]
    names = np.array([get_block_names(table.class_names[row] + table.inline_names[row]) for row in rows])
    return {name: total / np.maximum(lengths, 1) for name, total in zip(row_values, sums, strict=True)} | {
        "log_length": np.log1p(lengths),
        "mass_share": mass / total_mass,
        "mass_before": cumulative[1, starts] / total_mass,
        "mass_after": (cumulative[1, -1] - cumulative[1, ends]) / total_mass,
        "has_feed": np.full(len(rows), page.in_feed is not None),
        "has_media": table.sum_subtrees(table.media_counts)[rows] > 0,
        "is_heading": groups == TagGroup.HEADING,
        "is_paragraph": groups == TagGroup.PARAGRAPH,
        "is_section": groups == TagGroup.SECTION,
        "is_byline": names & BlockName.BYLINE.value > 0,
        "is_caption": names & BlockName.CAPTION.value > 0,
        "is_date_line": np.array(list(map(is_date_line, texts))),
        "starts_with_label": np.array([LABEL_PATTERN.match(text) is not None for text in texts]),
        "ends_sentence": np.array([text.endswith(SENTENCE_ENDINGS) for text in texts]),
        "in_named_body": table.sum_paths(body.mask & (table.hints == Hint.BODY))[rows] > 0,
        "precedes_title": rows < (title_row or 0),
        "title_is_inside": np.full(len(rows), title_row is not None and body.mask[title_row]),
    }


def _mask_anchor_rows(table: NodeTable, link_rows: IntArray) -> FloatArray:
    """Return 1 for each of `link_rows` that consists mostly of a link into the same page, and otherwise 0."""
    mask = np.zeros(len(table))
    for row in link_rows[2 * table.link_char_counts[link_rows] > table.char_counts[link_rows]].tolist():
        mask[row] = any((span[0].attr("href") or "").startswith("#") for span in table.inline_spans[row][-3:])
    return mask


def _compute_recurrence(sample: Sequence[SampleBody], occurrences: list[Occurrence]) -> float:
    """Return the share of the block's word pairs, with numbers masked, that recur on its other pages."""
    pair_sets = []
    for page_index, row, _, _ in occurrences[:: -(-len(occurrences) // _MAX_COMPARED_COUNT)]:
        table = sample[page_index].body.table
        text = " ".join(table.texts[row : min(table.subtree_ends[row], row + 20)])[:_COMPARED_LENGTH]
        pair_sets.append((page_index, set(pairwise(["", *split_words(NUMBER_PATTERN.sub("0", text))]))))
    counts = Counter(pair for _, pair in {(index, pair) for index, pairs in pair_sets for pair in pairs})
    min_count = max(2, len({index for index, _ in pair_sets}) / 4)
    common_pairs = {pair for pair, count in counts.items() if count >= min_count}
    return sum(len(pairs & common_pairs) / len(pairs) if pairs else 1 for _, pairs in pair_sets) / len(
        pair_sets
    )

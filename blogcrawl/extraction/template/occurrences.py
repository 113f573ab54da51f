"""Collects the occurrences of each part of a blog's body in its sample."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from blogcrawl.extraction.html.table import IntArray, NodeTable
from blogcrawl.extraction.regions.block_names import BlockName
from blogcrawl.extraction.regions.body import Body, TagGroup
from blogcrawl.extraction.regions.row_features import has_only_internal_links
from blogcrawl.extraction.regions.text_patterns import COMMENTS_HEADING, LABEL_PATTERN, NUMBER_PATTERN
from blogcrawl.extraction.template.parts import (
    TITLE_KEY,
    get_child_keys,
    get_prefix_key,
    get_suffix_key,
    iter_named_parts,
)
from blogcrawl.extraction.template.sample_page import SamplePage

_MIN_PAGE_SHARE = 0.7
_MAX_COUNT_PER_PAGE = 2


class Occurrence(NamedTuple):
    """A range of rows on one page of the sample."""

    page_index: int
    row: int  # The block, or the block at the inner end of a prefix or suffix.
    start: int
    end: int


class SampleBody(NamedTuple):
    """The body and the title's row that a template locates on a page of its sample."""

    page: SamplePage
    body: Body
    title_row: int | None


type Parts = dict[str, list[Occurrence]]


def collect_blocks(sample: Sequence[SampleBody], stable_names: Container[str]) -> Parts:
    """Return the occurrences of each block that recurs often enough to be judged, by key."""
    parts = defaultdict(list)
    for page_index, (page, body, title_row) in enumerate(sample):
        table = body.table
        children = (row for container in body.inner_containers for row in table.iter_children(container))
        pairs = [
            (key, row) for row in children for key in get_child_keys(table, row, stable_names) if ">" in key
        ]
        # Code, tables, captions and footnotes repeat their markup, but a theme does not write them.
        is_footnote = table.mask_subtrees(*body.find_named_rows(BlockName.FOOTNOTES))
        is_written = table.is_preformatted | is_footnote | (table.sum_paths(body.is_quotation) > 0)
        written_lengths = table.sum_subtrees(table.char_counts * is_written) * ~body.is_suspect
        is_eligible = (body.tag_groups[table.parents] != TagGroup.TABLE) & (
            body.subtree_lengths > 2 * written_lengths
        )
        for key, row in [*pairs, *iter_named_parts(body, stable_names)]:
            if is_eligible[row] and row != title_row and not _is_plain_writing(page, body, row):
                parts[key].append(Occurrence(page_index, row, row, int(table.subtree_ends[row])))
    return _select_regular_parts(parts, len(sample))


def _is_plain_writing(page: SamplePage, body: Body, row: int) -> bool:
    """Return whether a row is a heading, a sign-off or a citation that an author can put in every post.

    Such a row has no class. If it has links, which must be external, its text does not recur. If it has
    numbers, it is a long paragraph that does not recur.
    """
    table, text = body.table, body.table.texts[row]
    if not text or table.class_names[row] or body.tag_groups[row] > TagGroup.HEADING.value:
        return False
    if page.in_feed is not None and not page.in_feed[row]:
        return False
    if body.tag_groups[row] == TagGroup.HEADING.value and _links_to_itself(table, row):
        return not COMMENTS_HEADING.match(text)
    if table.link_char_counts[row] and (
        page.is_recurring[row] or has_only_internal_links(table, row, page.classified.host)
    ):
        return False
    if any(start < end and element.attr("class") for element, start, end in table.inline_spans[row][-2:]):
        return False
    has_counter = NUMBER_PATTERN.search(text) and (page.is_recurring[row] or not body.prose_lengths[row])
    return not (has_counter or LABEL_PATTERN.match(text) or COMMENTS_HEADING.match(text))


def _links_to_itself(table: NodeTable, row: int) -> bool:
    """Return whether a block has a link to its own ID, as generators give each of a post's headings."""
    anchor = f"#{table.elements[row].attr('id')}"
    return any(element.attr("href") == anchor for element, _, _ in table.inline_spans[row])


def collect_ranges(sample: Sequence[SampleBody], blocks: Parts) -> Parts:
    """Return the occurrences of the text before the title, and before and after each of `blocks`.

    `blocks` are the parts that are junk. A range that consists only of those is omitted.
    """
    parts = defaultdict(list)
    for page_index, (_, body, title_row) in enumerate(sample):
        if title_row is not None and body.is_block[title_row]:
            start = max(row for row in body.containers + body.inner_containers if row < title_row) + 1
            parts[get_prefix_key(TITLE_KEY)].append(Occurrence(page_index, start, start, title_row))
    for key, occurrences in blocks.items():
        counts = Counter(each.page_index for each in occurrences)
        for page_index, row, _, end in occurrences:
            body = sample[page_index].body
            if (
                counts[page_index] == 1
                and (container := int(body.table.parents[row])) in body.inner_containers
            ):
                container_end = int(body.table.subtree_ends[container])
                parts[get_prefix_key(key)].append(Occurrence(page_index, row, container + 1, row))
                parts[get_suffix_key(key)].append(Occurrence(page_index, row, end, container_end))
    lengths = get_remaining_lengths(sample, blocks)
    return {
        key: occurrences
        for key, occurrences in _select_regular_parts(parts, len(sample)).items()
        if any(lengths[page_index][start:end].any() for page_index, _, start, end in occurrences)
    }


def get_remaining_lengths(sample: Sequence[SampleBody], removed_parts: Parts) -> list[IntArray]:
    """Return, for each page, the length of each row of the body that is not the title and is not removed."""
    lengths = [
        body.table.char_counts * body.mask * (np.arange(len(body.table)) != title_row)
        for _, body, title_row in sample
    ]
    for occurrences in removed_parts.values():
        for page_index, _, start, end in occurrences:
            lengths[page_index][start:end] = 0
    return lengths


def _select_regular_parts(parts: Parts, page_count: int) -> Parts:
    """Return the parts that occur on two pages, or on many if they are ranges or have no class names."""
    regular_parts = {}
    for key, occurrences in sorted(parts.items()):
        part_page_count = len({each.page_index for each in occurrences})
        is_named = ">" not in key and "..." not in key
        is_frequent = part_page_count >= max(2, 0 if is_named else _MIN_PAGE_SHARE * page_count)
        # Paragraphs that start alike are a list of references. A byline occurs once on a page.
        is_repeated = key.startswith("p>") and len(occurrences) > _MAX_COUNT_PER_PAGE * part_page_count
        if is_frequent and not is_repeated:
            regular_parts[key] = occurrences
    return regular_parts

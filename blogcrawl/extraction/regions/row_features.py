"""Describes the rows in and near a post's container, for the scorers that decide which are post text.

A row's *mass* is its length times the node classifier's probability of Post. A subtree's *purity* is the mean
of that probability. A row's *branch* is its outermost ancestor that has less than half of the body's mass.
"""

import numpy as np

from blogcrawl.extraction.classifiers.features import Features
from blogcrawl.extraction.html.table import TITLE, FloatArray, IntArray, NodeTable
from blogcrawl.extraction.regions.block_names import BlockName
from blogcrawl.extraction.regions.body import Body
from blogcrawl.extraction.regions.classification import ClassifiedTable
from blogcrawl.extraction.regions.text_patterns import LABEL_PATTERN, SENTENCE_ENDINGS, is_date_line

_TYPICAL_BODY_LENGTH = 3000


def compute_site_features(classified: ClassifiedTable, body: Body, page_length: int) -> dict[str, float]:
    """Return one sample that describes how complex the page around `body` is."""
    table, container = body.table, body.containers[0]
    return {
        "markup_ratio": page_length / (body.subtree_lengths[container] + _TYPICAL_BODY_LENGTH),
        "outside_row_count": len(table) - np.count_nonzero(body.mask),
        "outside_link_count": table.link_counts @ ~body.mask,
        "collapsed_count": np.count_nonzero(table.is_collapsed),
        "depth": table.depths[container],
        "is_named_body": body.is_named,
        "is_news": classified.is_news,
    }


def compute_row_features(classified: ClassifiedTable, body: Body, rows: IntArray) -> Features:
    """Return one sample for each of `rows`, which must have text."""
    table, post, container = body.table, classified.post, body.containers[0]
    chars, title_row = table.char_counts, classified.title_row
    sizes, mass = np.sqrt(chars), chars * post
    internal_links = compute_internal_link_lengths(table, rows, classified.host)
    sums = table.sum_subtrees(np.array([mass, sizes, sizes * post, table.link_char_counts, internal_links]).T)
    subtree_mass, purity = sums[:, 0], sums[:, 2] / (sums[:, 1] + 1e-3)
    total_mass = subtree_mass[container] + 1
    is_minor = (subtree_mass < subtree_mass[container] / 2) | (chars > 0)
    branches = np.maximum.accumulate(np.arange(len(chars)) * ~is_minor[table.parents])[rows]
    branch_lengths, row_lengths = body.subtree_lengths[branches], chars[rows]
    markup_shares = _sum_by_markup(body, subtree_mass * is_minor) / total_mass
    cumulative_mass = (mass * body.mask).cumsum()
    texts, ones = [table.texts[row] for row in rows.tolist()], np.ones(len(rows))
    return {
        "post": post[rows],
        "title": classified.probabilities[rows, TITLE],
        "previous_post": post[table.adjacent_text_rows[0][rows]],
        "next_post": post[table.adjacent_text_rows[1][rows]],
        "tag_group": body.tag_groups[rows],
        "ends_sentence": np.array([text.endswith(SENTENCE_ENDINGS) for text in texts]),
        "mass_before": cumulative_mass[branches - 1],
        "body_purity": ones * purity[container],
        "in_byline": table.mask_subtrees(*body.find_named_rows(BlockName.BYLINE))[rows],
        "parent_purity": purity[table.parents[rows]],
        "length": row_lengths,
        "link_share": table.link_char_counts[rows] / row_lengths,
        "is_code": table.is_preformatted[rows],
        "starts_with_label": np.array([LABEL_PATTERN.match(text) is not None for text in texts]),
        "is_date_line": np.array(list(map(is_date_line, texts))),
        "is_inside": body.mask[rows],
        "precedes_title": rows < (title_row or 0),
        "markup_share": markup_shares[rows],
        "path_class_count": table.sum_paths(body.has_class & is_minor)[rows],
        "path_suspect_count": table.sum_paths(body.is_suspect & is_minor)[rows],
        "path_figure_count": table.sum_paths(body.is_quotation & is_minor)[rows],
        "branch_purity": purity[branches],
        "branch_length": branch_lengths,
        "branch_link_share": sums[branches, 3] / branch_lengths,
        "branch_internal_link_share": sums[branches, 4] / branch_lengths,
        "branch_markup_share": markup_shares[branches],
        "mass_after": cumulative_mass[-1] - cumulative_mass[table.subtree_ends[branches] - 1],
        "title_is_inside": ones * (title_row is not None and body.mask[title_row]),
        "is_named_body": ones * body.is_named,
        "body_mass": ones * total_mass,
        "outside_row_count": ones * (len(chars) - np.count_nonzero(body.mask)),
        "is_news": ones * classified.is_news,
    }


def compute_internal_link_lengths(table: NodeTable, rows: IntArray, host: str) -> FloatArray:
    """Return the length of the link text in each of `rows`, negated unless all links stay on `host`.

    The result has a value for every row of `table`, which is 0 outside `rows`.
    """
    lengths = np.zeros(len(table))
    for row in rows[table.link_char_counts[rows] > 0].tolist() if table.inline_spans else ():
        lengths[row] = 1 if has_only_internal_links(table, row, host) else -1
    return lengths * table.link_char_counts


def has_only_internal_links(table: NodeTable, row: int, host: str) -> bool:
    """Return whether every link in `row` is relative or names `host`."""
    urls = [url for span in table.inline_spans[row] if (url := span[0].attr("href"))]
    if not urls and (link := table.elements[row].closest("a") or table.elements[row].select_one("a")):
        urls = [link.attr("href") or ""]  # A link that wraps blocks, as in a card, has no span.
    return all("//" not in url or (host and host in url) for url in urls)


def _sum_by_markup(body: Body, values: FloatArray) -> FloatArray:
    """Return, for each row of the container, the sum of `values` over its rows with the same markup.

    The markup is a row's tag, its class names and its parent's. Rows outside the container get 0.
    """
    table, start = body.table, body.containers[0]
    subtree = slice(start, table.subtree_ends[start])
    names = [class_names.partition("#")[0] for class_names in table.class_names[subtree]]
    parent_names = map(names.__getitem__, [0, *(table.parents[subtree][1:] - start).tolist()])
    keys = zip(table.tags[subtree], names, parent_names, strict=True)
    group_by_key: dict[tuple[str, str, str], int] = {}
    groups = np.fromiter(map(group_by_key.setdefault, keys, range(len(names))), np.int64, len(names))
    sums = np.zeros(len(values))
    sums[subtree] = np.bincount(groups, values[subtree])[groups]
    return sums

"""The features of each row of the node table. Stored models depend on their names and their meaning."""

import string
from collections.abc import Sequence
from itertools import repeat

import numpy as np

from blogcrawl.extraction.fields.title import compute_title_similarity
from blogcrawl.extraction.html.table import FloatArray, IntArray, NodeTable
from blogcrawl.extraction.html.tags import CELL_TAGS, HEADING_TAGS
from blogcrawl.extraction.page import Page

type Features = dict[str, FloatArray]

# The features of the study that the project reproduces.
BASIC_FEATURES = (
    "numwords",
    "numwordssubtree",
    "numdigits",
    "numdigitssubtree",
    "numlinks",
    "numlinkssubtree",
    "linksperword",
    "digitsperword",
    "disttocontentsize150",
    "numchildren",
    "numsiblings",
    "isheader",
)
# The values of the feature `tagkind`, which is a category; 0 is any other tag.
TAG_KINDS = {"p": 1, "h1": 2, "li": 4, "dd": 4, "dt": 4, "pre": 6, "#text": 7, "figcaption": 8, "button": 9}
TAG_KINDS |= dict.fromkeys(HEADING_TAGS - {"h1"}, 3) | dict.fromkeys(CELL_TAGS, 5)

CONTENT_LENGTH = 150
MAX_DISTANCE = 20

_OTHER, _SPACE, _DIGIT, _UPPER, _STOP, _COMMA, _UNSPACED = range(7)
_CHARACTER_KINDS = np.zeros(0x10000, np.uint8)
_CHARACTER_KINDS[0x3040:0x3100] = _CHARACTER_KINDS[0x3400:0xA000] = _UNSPACED
for _kind, _characters in {
    _SPACE: " \n",
    _DIGIT: string.digits,
    _UPPER: string.ascii_uppercase + "".join(map(chr, range(0x410, 0x430))),
    _STOP: ".!?。！？।؟",
    _COMMA: ",;，、；،",
}.items():
    _CHARACTER_KINDS[list(map(ord, _characters))] = _kind


def compute_metadata_features(page: Page) -> Features:
    """Return the features that come from the page's metadata, each shaped (rows,)."""
    is_news = np.full(len(page.table), page.structured_data.is_news)
    return {"titlelikeness": compute_title_similarity(page), "isnews": is_news}


def compute_node_features(page: Page) -> Features:
    """Return BASIC_FEATURES and all others, each shaped (rows,)."""
    return compute_table_features(page.table, compute_title_similarity(page), page.structured_data.is_news)


def compute_table_features(table: NodeTable, title_similarity: FloatArray, is_news: bool) -> Features:
    """Return the features of a possibly detached table, given the two inputs that come from metadata."""
    counts, last_kinds = _count_characters(table)
    has_text = table.char_counts > 0
    words = np.minimum(counts[:, _SPACE], table.char_counts // 3) + has_text + counts[:, _UNSPACED] // 2
    digits = counts[:, _DIGIT]
    link_share = np.minimum(table.link_char_counts / np.maximum(table.char_counts, 1), 1)
    prose = words * (1 - link_share) * (words >= 10)
    subtree = table.sum_subtrees(np.array([words, digits, table.link_counts, words * link_share, prose]).T)
    subtree_words, subtree_prose = subtree[:, 0], subtree[:, 4]
    subtree_link_share = subtree[:, 3] / np.maximum(subtree_words, 1)
    prose_share = subtree_prose / max(subtree_prose[0], 1)
    # Version 1 models were trained on tables without collapsed rows.
    children = np.bincount(table.parents[1:], table.sum_subtrees(table.has_content)[1:] > 0, len(table))
    kinds = np.fromiter(map(TAG_KINDS.get, table.tags, repeat(0)), np.int64, len(table))
    before, after = table.adjacent_text_rows
    parents, grandparents = table.parents, table.parents[table.parents]
    per_word = 1 / np.maximum(words, 1)
    return {
        "numwords": words,
        "numwordssubtree": subtree_words,
        "numdigits": digits,
        "numdigitssubtree": subtree[:, 1],
        "numlinks": table.link_counts,
        "numlinkssubtree": subtree[:, 2],
        "linksperword": table.link_counts * per_word,
        "digitsperword": digits * per_word,
        "disttocontentsize150": _compute_content_distances(table),
        "numchildren": children,
        "numsiblings": np.maximum(children[parents] - 1, 0),
        "isheader": (kinds == 2) | (kinds == 3),
        "tagkind": kinds,
        "linkshare": link_share,
        "capitalsperword": counts[:, _UPPER] * per_word,
        "numstops": counts[:, _STOP],
        "numcommas": counts[:, _COMMA],
        "endswithstop": last_kinds == _STOP,
        "nummedia": table.media_counts,
        "titlelikeness": title_similarity * has_text,
        "isnews": np.full(len(table), is_news),
        "position": prose.cumsum() / max(subtree_prose[0], 1),
        "parentlinkshare": subtree_link_share[parents],
        "grandparentlinkshare": subtree_link_share[grandparents],
        "parentproseshare": prose_share[parents],
        "grandparentproseshare": prose_share[grandparents],
        "siblingprose": np.bincount(parents, prose, len(table))[parents],
        "prevwords": words[before],
        "nextwords": words[after],
        "prevlinkshare": link_share[before],
        "nextlinkshare": link_share[after],
    }


def build_feature_matrix(features: Features, names: Sequence[str]) -> FloatArray:
    """Return the features `names` as columns, shaped (rows, names)."""
    return np.array([features[name] for name in names], np.float32).T


def _count_characters(table: NodeTable) -> tuple[IntArray, FloatArray]:
    """Return each row's count of each kind of character, shaped (rows, kinds), and its last one's kind."""
    codes = np.frombuffer((" " + "".join(table.texts)).encode("utf-32-le"), np.uint32)
    kinds = _CHARACTER_KINDS.take(codes, mode="clip")
    bins = np.repeat(np.arange(len(table)) * 7, table.char_counts) + kinds[1:]
    counts = np.bincount(bins, minlength=len(table) * 7).reshape(-1, 7)
    return counts, kinds[table.char_counts.cumsum()] * (table.char_counts > 0)


def _compute_content_distances(table: NodeTable) -> IntArray:
    """Return each row's distance in the tree to the nearest row with at least CONTENT_LENGTH characters."""
    distances = np.where(table.char_counts >= CONTENT_LENGTH, 0, MAX_DISTANCE).tolist()
    edges = list(enumerate(table.parents.tolist()))
    for row, parent in reversed(edges):
        if distances[row] < distances[parent]:
            distances[parent] = distances[row] + 1
    for row, parent in edges:
        if distances[parent] < distances[row]:
            distances[row] = distances[parent] + 1
    return np.array(distances)

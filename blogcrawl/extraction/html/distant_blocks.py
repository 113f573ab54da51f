"""Finds the lists of links that are far from a page's prose, so that the node table can collapse them.

Teasers and menus without a conventional name are a fifth of the rows of a large site's page.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from turbohtml import Document, Element, Node

from blogcrawl.extraction.html.elements import collect_ancestors

_MIN_PARAGRAPH_LENGTH = 60
_MIN_PROSE_LENGTH = 500
_MIN_CORE_SHARE = 0.7
_MIN_LINK_COUNT = 3  # A byline or a date has fewer links.
_MAX_FOOTER_LINK_COUNT = 20  # The first list after the prose is often the post's tags, author and date.


def find_distant_blocks(document: Document, titles: list[Element], protected: set[Node]) -> Iterator[Element]:
    """Yield the elements with links and no paragraph that precede `titles` or follow the page's prose.

    `protected` must contain the ancestors of `titles`, and none of it is yielded. A page without a title or
    with little prose yields nothing.
    """
    prose_lengths = Counter[Any]()
    for paragraph in document.select("p"):
        if (length := len(paragraph.text)) > _MIN_PARAGRAPH_LENGTH:
            prose_lengths[paragraph.parent] += length
    if not titles or prose_lengths.total() < _MIN_PROSE_LENGTH:
        return
    post = _find_core(prose_lengths).parent
    protected = protected | collect_ancestors(prose_lengths)
    title_parents = {title.parent for title in titles}
    is_near = awaits_footer = False
    pending: list[Any] = [document]
    while pending:
        if (node := pending.pop()) == post:
            is_near, awaits_footer = False, True
        elif node in protected:
            is_near = is_near or node in title_parents
            pending += reversed([child for child in node if type(child) is Element])
        elif not is_near and (link_count := len(node.select("a"))) >= _MIN_LINK_COUNT:
            if not awaits_footer or link_count > _MAX_FOOTER_LINK_COUNT:
                yield node
            awaits_footer = False


def _find_core(prose_lengths: Counter[Any]) -> Node:
    """Return the innermost element with most of the prose, given the length of each element's paragraphs."""
    largest: Node = max(prose_lengths, key=prose_lengths.__getitem__)
    # For each ancestor, the length of the prose that it adds to that of the previous one.
    added_lengths = dict.fromkeys([largest, *largest.ancestors], 0)
    for node, length in prose_lengths.items():
        ancestor = node
        while ancestor not in added_lengths:
            ancestor = ancestor.parent
        added_lengths[ancestor] += length
    min_length = _MIN_CORE_SHARE * prose_lengths.total()
    totals = zip(added_lengths, accumulate(added_lengths.values()), strict=True)
    return next(node for node, total in totals if total >= min_length)

"""Extends a post's container with the footnotes and the "more" container that follow it."""

import re
from itertools import islice

from turbohtml import Element

from blogcrawl.extraction.html.elements import collect_ancestors
from blogcrawl.extraction.html.markup import Hint
from blogcrawl.extraction.html.table import NodeTable
from blogcrawl.extraction.regions.block_names import BlockName, get_block_names
from blogcrawl.extraction.regions.body import Body

_MAX_SIBLING_COUNT = 6
_MAX_NOTE_COUNT = 200
_NOTE_LABEL = re.compile(r"\W{0,2}\d{1,3}\W?|[*†‡]+")
_NOTE_URL = re.compile(r"[^#]*#(?!comment)(?=.*(?:\d|fn|note))([\w:.-]+)")


def build_body(table: NodeTable, containers: list[int]) -> Body:
    """Return the body that consists of `containers` and the footnotes or continuation that follow them."""
    continuations, notes = [], _find_notes(table, containers[0])
    note_ancestors = collect_ancestors(notes)
    for row in islice(table.iter_path(containers[-1]), 2):
        sibling, end = int(table.subtree_ends[row]), table.subtree_ends[table.parents[row]]
        for _ in range(_MAX_SIBLING_COUNT):
            if sibling >= end:
                break
            if (notes and table.elements[sibling] in note_ancestors) or _continues_body(table, sibling):
                continuations.append(sibling)
            sibling = int(table.subtree_ends[sibling])
    return Body(table, containers + continuations, notes)


def _find_notes(table: NodeTable, container: int) -> list[Element]:
    """Return the elements that the container's footnote references, such as "[1]", link to."""
    links = table.elements[container].select('a[href*="#"]') if table.elements else []
    references = (link for link in links[:_MAX_NOTE_COUNT] if _NOTE_LABEL.fullmatch(link.text[:8]))
    names = {match[1] for link in references if (match := _NOTE_URL.fullmatch(link.attr("href") or ""))}
    anchors = table.elements[0].select("[id], a[name]") if names else []
    return [anchor for anchor in anchors if anchor.attr("id") in names or anchor.attr("name") in names]


def _continues_body(table: NodeTable, row: int) -> bool:
    class_names, subtree = table.class_names[row], slice(row, table.subtree_ends[row])
    names = get_block_names(class_names)
    if names & BlockName.FOOTNOTES.value:
        # Themes also call the small print at the end of every page a "footnote".
        return table.hints[row] != Hint.PERIPHERY and ("notes" in class_names or "li" in table.tags[subtree])
    if names & BlockName.CONTINUATION.value or ("recipe" in class_names and "li" in table.tags[subtree]):
        return bool(2 * table.link_char_counts[subtree].sum() < table.char_counts[subtree].sum())
    return False

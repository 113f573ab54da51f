"""Decides from the document tree whether an element belongs to the post or to the rest of the page."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise

from turbohtml import Element, Node

from blogcrawl.extraction.html.table import IntArray
from blogcrawl.extraction.html.tags import UNRENDERED_TAGS
from blogcrawl.extraction.page import Page

_UNRELATED_CLASS = re.compile(
    r"sidebar|widget|cloud|related|recent|popular|recommend|similar|breadcrumb|carousel|modal|read-?next"
    r"|(?<![a-z])(?:menu|nav(?:bar|igation)?|prev(?:ious)?|next|comments?|side)(?![a-z])|site-(?:foot|head)er"
)
_UNRELATED_TAGS = frozenset(["nav", "article", "template", "pre", "code", "form", "dialog"])
_PERIPHERY_TAGS = frozenset(["aside", "header", "footer"])


class PostScope:
    """The position of a post in its document."""

    def __init__(self, page: Page, title_row: int | None, body_rows: IntArray) -> None:
        self._table, self._body_rows = page.table, body_rows
        rows = [*([] if title_row is None else [title_row]), *body_rows[:1], *body_rows[-1:]] or [0]
        self.anchor = self._table.elements[rows[-1]]
        paths = [[element, *element.ancestors] for element in map(self._table.elements.__getitem__, rows)]
        shared = set(paths[0]).intersection(*paths)
        shared_path = [node for node in paths[0] if node in shared]
        articles = [node for node in shared_path[:4] if isinstance(node, Element) and node.tag == "article"]
        outer_path = shared_path[shared_path.index(articles[0]) :] if articles else shared_path
        self._outer_path = outer_path
        # For each element that is visited: its distance, or None if it is in an unrelated section.
        self._distances: dict[Node, int | None] = {node: 0 for path in paths for node in path}
        self._distances |= {node: distance for distance, node in enumerate(outer_path)}

    def get_distance(self, element: Element) -> int | None:
        """Return how many levels above the post's container the nearest shared ancestor is.

        The result is None if `element` is in a menu, a sidebar, a comment or another post's summary.
        """
        path: list[Element] = []
        node: Node | None = element
        while node not in self._distances and isinstance(node, Element):
            path.append(node)
            node = node.parent
        distance = self._distances.get(node or element)
        for ancestor in reversed(path):
            if distance is not None and _is_unrelated_section(ancestor, distance):
                distance = None
            self._distances[ancestor] = distance
        return distance

    def is_unrelated(self, element: Element) -> bool:
        """Return whether `get_distance(element)` is None."""
        return self.get_distance(element) is None

    def select_by_distance(self, selector: str) -> Iterator[list[Element]]:
        """Yield the elements that match `selector` at each distance, starting with the post's container.

        This is faster than searching the document, as the caller can stop early and sidebars are skipped.
        """
        yield self._outer_path[0].select(selector)
        for distance, (child, parent) in enumerate(pairwise(self._outer_path), 1):
            elements: list[Element] = []
            for node in parent:
                if type(node) is not Element or node is child or node.tag in UNRENDERED_TAGS:
                    continue
                if not _is_unrelated_section(node, distance):
                    elements += [node] * node.matches(selector) + node.select(selector)
            yield elements

    def is_in_body(self, element: Element) -> bool:
        """Return whether `element` is one of the body's paragraphs or is inside one."""
        return element in self._body_elements

    @cached_property
    def _body_elements(self) -> set[Element]:
        table, rows = self._table, self._body_rows.tolist()
        return {span[0] for row in rows for span in table.inline_spans[row]} | {
            table.elements[row] for row in rows
        }


def _is_unrelated_section(element: Element, distance: int) -> bool:
    tag = element.tag
    names = f"{element.attr('class') or ''} {element.attr('id') or ''}"
    if tag == "nav" and "tag" in names:
        return False
    if tag in _UNRELATED_TAGS or (distance and tag in _PERIPHERY_TAGS):
        return True
    return tag != "a" and _is_unrelated_class(names)


@lru_cache(maxsize=4096)
def _is_unrelated_class(names: str) -> bool:
    return _UNRELATED_CLASS.search(names.lower()) is not None

"""Identifies an element by its position in a blog's layout, and locates it on other pages."""

from collections.abc import Container
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple, Self

from blogcrawl.extraction.fields.title import is_site_name
from blogcrawl.extraction.html.markup import DESCRIPTOR_CLASS
from blogcrawl.extraction.html.table import NodeTable
from blogcrawl.extraction.page import Page

_MAX_STEP_COUNT = 24

type _Steps = list[tuple[str, frozenset[str]]]


class NodePath(NamedTuple):
    """An element's tag and stable class names, followed by those of each ancestor."""

    steps: tuple[str, ...]  # Results of `build_step`.
    nth: int | None = None  # The index among equally good matches. None selects all of them.

    def to_json(self) -> list[Any]:
        """Return the stored form."""
        return [list(self.steps), self.nth]

    @classmethod
    def from_json(cls, values: Any) -> Self:
        """Read the result of `to_json`. Raise ValueError or TypeError if it is malformed."""
        steps, nth = values
        if (
            not isinstance(steps, list)
            or not steps
            or not all(isinstance(step, str) and step.strip() for step in steps)
        ):
            raise ValueError(f"a node path has the steps {steps!r}; expected a list of non-empty strings.")
        if nth is not None and not (isinstance(nth, int) and nth >= 0):
            raise ValueError(f"a node path has the index {nth!r}; expected a non-negative integer or null.")
        return cls(tuple(steps), nth)


@lru_cache(maxsize=8192)
def get_layout_names(class_names: str) -> frozenset[str]:
    """Return the names that describe an element, without those that describe the post (`tag-social`)."""
    return frozenset(name for name in class_names.split() if not DESCRIPTOR_CLASS.match(name))


def collect_class_names(table: NodeTable) -> frozenset[str]:
    """Return the layout names of all rows."""
    return frozenset().union(*map(get_layout_names, set(table.class_names)))


def build_step(table: NodeTable, row: int, stable_names: Container[str]) -> str:
    """Return the row's tag, followed by those of its class names that are in `stable_names`."""
    names = [name for name in get_layout_names(table.class_names[row]) if name in stable_names]
    return " ".join([table.tags[row], *sorted(names)])


def build_path(table: NodeTable, row: int, stable_names: Container[str]) -> NodePath:
    """Return the path that matches `row` and every element in the same position."""
    ancestors = islice(table.iter_path(row), _MAX_STEP_COUNT)
    return NodePath(tuple(build_step(table, ancestor, stable_names) for ancestor in ancestors))


def build_paths(table: NodeTable, row: int, stable_names: Container[str]) -> list[NodePath]:
    """Return the path of `row`, and also the path with an index if it has several matches."""
    path = build_path(table, row, stable_names)
    rows = locate_rows(table, path)
    return [path, path._replace(nth=rows.index(row))] if len(rows) > 1 and row in rows else [path]


def locate_titles(page: Page, path: NodePath | None) -> list[int]:
    """Return the rows that match `path` best, except the site's name."""
    rows = locate_rows(page.table, path) if path else []
    return [row for row in rows if not is_site_name(page, row)]


def locate_rows(table: NodeTable, path: NodePath) -> list[int]:
    """Return the rows that match `path` best.

    If the ancestors differ, a row matches only if no other row has its tag and class names.
    """
    steps = _parse_steps(path.steps)
    tag, names = steps[0]
    rows = [
        row
        for row, row_tag in enumerate(table.tags)
        if row_tag == tag and 2 * len(names & get_layout_names(table.class_names[row])) >= len(names)
    ]
    parents = table.parents.tolist()
    scores = {row: score for row in rows if (score := _compute_similarity(table, parents, row, steps))}
    if not scores:
        rows = [row for row in rows if names <= get_layout_names(table.class_names[row])]
        return rows if (names or tag in ("h1", "article")) and len(rows) == 1 else []
    max_score = max(scores.values())
    rows = [row for row, score in scores.items() if score == max_score]
    return rows if path.nth is None else rows[path.nth : path.nth + 1]


@lru_cache(maxsize=4096)
def _parse_steps(steps: tuple[str, ...]) -> _Steps:
    return [(tag, frozenset(names)) for tag, *names in map(str.split, steps)]


def _compute_similarity(table: NodeTable, parents: list[int], row: int, steps: _Steps) -> float:
    """Return 0 unless all tags match, and the names of the first named step and of half of the others do."""
    score = matched_share = named_step_count = 0.0
    for tag, names in steps:
        if table.tags[row] == "tbody" != tag:  # The parser of version 1 did not insert <tbody>.
            row = parents[row]
        if table.tags[row] != tag:
            return 0
        row_names = get_layout_names(table.class_names[row])
        if not names:
            score += 1 if row_names else 1.25
        elif tag != "body":
            share = len(names & row_names) / len(names)
            if not named_step_count and not share:
                return 0
            score += share
            matched_share += share
            named_step_count += 1
        row = parents[row]
    return score if matched_share >= named_step_count / 2 else 0

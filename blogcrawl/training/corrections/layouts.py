"""Finds the position of the title and the body in the annotated pages of one blog."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from blogcrawl.extraction.corrections.keys import SERIAL_NUMBER, build_named_step
from blogcrawl.extraction.corrections.labels import find_common_ancestor
from blogcrawl.extraction.corrections.layout import Container, Layout, Rule, RuleKind
from blogcrawl.extraction.html.markup import Hint
from blogcrawl.extraction.html.table import JUNK, POST, TEXT_RUN, TITLE, BoolArray, IntArray, NodeTable
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.regions.container import CONTAINER_TAGS
from blogcrawl.extraction.regions.model import RegionModel
from blogcrawl.extraction.template.induction import find_common_names
from blogcrawl.extraction.template.paths import NodePath, build_path, locate_rows
from blogcrawl.training.corrections.rules import LabelledContainer, fit_rules

# A rule can remove a Junk row from the container, but a Post row outside it needs a path of its own.
_JUNK_ROW_COST = 0.1
_CANDIDATE_PAGE_COUNT = 5  # The pages that propose a path. Every page evaluates it.


class LabelledPost(NamedTuple):
    """An annotated post. The arrays refer to the table of `page`, which is expanded."""

    page: Page
    labels: IntArray
    classified: IntArray  # The labels that the classifier gives.
    templated: IntArray | None  # The labels that the blog's template gives, if it is known and fits.
    original: NodeTable  # The table before expansion.

    def mask_text(self, label: int) -> BoolArray:
        """Return whether each row has text and `label`."""
        return (self.labels == label) & (self.page.table.char_counts > 0)


def fit_layouts(posts: Sequence[LabelledPost], model: RegionModel) -> tuple[Layout, ...]:
    """Return a layout for each group of `posts` that have their text in the same position."""
    layouts = []
    posts = [post for post in posts if post.mask_text(POST).any()]
    while posts:
        tables = [post.page.table for post in posts]
        names = frozenset(name for name in find_common_names(tables) if _is_stable(name, posts))
        candidates = dict.fromkeys(_iter_body_paths(posts[:_CANDIDATE_PAGE_COUNT], names))
        body = min(candidates, key=lambda path: _compute_body_cost(path, posts))
        is_covered = [_covers_post(body, post) for post in posts]
        if not any(is_covered):
            break
        group = [post for post, covered in zip(posts, is_covered, strict=True) if covered]
        posts = [post for post, covered in zip(posts, is_covered, strict=True) if not covered]
        layouts.append(_fit_layout(body, group, names, model))
    return tuple(layouts)


def _is_stable(name: str, posts: Sequence[LabelledPost]) -> bool:
    """Return whether other posts may have `name`. With one page, only a serial number shows they do not."""
    return len(posts) > 1 or not SERIAL_NUMBER.search(name)


def _fit_layout(
    body: NodePath, posts: Sequence[LabelledPost], names: frozenset[str], model: RegionModel
) -> Layout:
    def mask_outside(post: LabelledPost) -> BoolArray:
        return post.mask_text(POST) & ~_mask_path(post.page.table, body)

    layout = Layout(body, _fit_title_paths(posts, names), _fit_extra_paths(posts, names, mask_outside))
    located = [
        (post, container)
        for post in posts
        if (container := layout.locate_container(post.page, post.original, model))
    ]
    layout = fit_rules(layout, [LabelledContainer(container, post.labels) for post, container in located])
    return replace(
        layout,
        rules=layout.rules.union(*map(_iter_false_title_rules, posts)),
        trusts_classifier=_is_reliable(layout, [(*pair, pair[0].classified) for pair in located]),
        trusts_template=_is_reliable(layout, [(*pair, pair[0].templated) for pair in located]),
    )


def _is_reliable(layout: Layout, results: Sequence[tuple[LabelledPost, Container, IntArray | None]]) -> bool:
    """Return whether the predicted labels in `results` lose at most one kind of text, which a rule restores.

    A method that loses several kinds would also lose kinds that no annotated page has.
    """
    lost_paths = set()
    for post, container, predicted in results:
        is_lost = post.mask_text(POST) & container.is_text & (predicted == JUNK)
        if (is_lost & ~layout.mask_rules(container, RuleKind.KEEP)).any():
            return False
        lost_paths |= {keys.tag_path for keys in container.keys if is_lost[keys.row]}
    return len(lost_paths) <= 1


def _iter_false_title_rules(post: LabelledPost) -> Iterator[Rule]:
    """Yield a NOT_TITLE rule for each predicted title whose text is not that of the annotated title."""
    table = post.page.table
    titles = {table.texts[row] for row in np.flatnonzero(post.labels == TITLE)}
    is_predicted = (post.classified == TITLE) | (post.templated == TITLE)
    for row in np.flatnonzero(is_predicted & np.isin(post.labels, (JUNK, POST))):
        if table.texts[row] not in titles:
            yield RuleKind.NOT_TITLE, build_named_step(table.tags[row], table.class_names[row])


def _iter_body_paths(posts: Sequence[LabelledPost], names: frozenset[str]) -> Iterator[NodePath]:
    """Yield the candidates in order of preference: elements that are named as a body, then deep ones."""
    for post in posts:
        table = post.page.table
        post_rows = np.flatnonzero(post.mask_text(POST))
        middle_row = int(post_rows[len(post_rows) // 2])
        rows = [row for row in table.iter_path(middle_row) if _may_be_container(table, row)]
        for row in sorted(rows, key=lambda row: table.hints[row] != Hint.BODY):
            yield from _iter_paths(table, row, names)


def _may_be_container(table: NodeTable, row: int) -> bool:
    """Return whether `row` has a container's tag, and is not a bare <div> that serves as a paragraph."""
    is_paragraph = all(table.tags[child] == TEXT_RUN for child in table.iter_children(row))
    return table.tags[row] in CONTAINER_TAGS and not (
        is_paragraph and table.tags[row] == "div" and not table.class_names[row]
    )


def _iter_paths(table: NodeTable, row: int, names: frozenset[str]) -> Iterator[NodePath]:
    """Yield the path of every element in the position of `row`, and then that of `row` alone."""
    yield (path := build_path(table, row, names))
    if len(rows := locate_rows(table, path)) > 1 and row in rows:
        yield path._replace(nth=rows.index(row))


def _mask_path(table: NodeTable, path: NodePath) -> BoolArray:
    return table.mask_subtrees(*locate_rows(table, path))


def _compute_body_cost(path: NodePath, posts: Sequence[LabelledPost]) -> float:
    cost = 0.0
    for post in posts:
        mask = _mask_path(post.page.table, path)
        cost += (post.mask_text(POST) & ~mask).sum() + _JUNK_ROW_COST * (post.mask_text(JUNK) & mask).sum()
    return round(cost, 6)


def _covers_post(body: NodePath, post: LabelledPost) -> bool:
    lengths = post.page.table.char_counts * post.mask_text(POST)
    return bool(2 * lengths[_mask_path(post.page.table, body)].sum() >= lengths.sum())


def _find_subtrees(post: LabelledPost, is_selected: BoolArray) -> list[int]:
    """Return the roots of the largest subtrees whose text rows are all selected."""
    table = post.page.table
    is_other = (table.char_counts > 0) & ~is_selected
    is_pure = (table.sum_subtrees(is_selected) > 0) & (table.sum_subtrees(is_other) == 0)
    return np.flatnonzero(is_pure & ~is_pure[table.parents]).tolist()


def _fit_title_paths(posts: Sequence[LabelledPost], names: frozenset[str]) -> tuple[NodePath, ...]:
    """Return the paths, taken from one post, that give the right title on the most posts."""

    def count_errors(paths: tuple[NodePath, ...]) -> int:
        layout = Layout(paths[0], paths)
        return sum(
            bool((layout.locate_title(post.page.table) != post.mask_text(TITLE)).any()) for post in posts
        )

    candidates = []
    for post in [post for post in posts if TITLE in post.labels][:_CANDIDATE_PAGE_COUNT]:
        table, is_title = post.page.table, post.mask_text(TITLE)
        # A wrapper may contain a subtitle or a date on another page.
        rows = [
            find_common_ancestor(table, np.flatnonzero(is_title & table.mask_subtrees(root)))
            for root in _find_subtrees(post, is_title)
        ]
        if rows:
            candidates.append(tuple(list(_iter_paths(table, row, names))[-1] for row in rows))
    best = min(candidates, key=count_errors, default=())
    return best if best and 2 * count_errors(best) <= len(posts) else ()


def _fit_extra_paths(
    posts: Sequence[LabelledPost], names: frozenset[str], select: Callable[[LabelledPost], BoolArray]
) -> tuple[NodePath, ...]:
    """Return the paths of the rows that `select` gives, except any path that also matches Junk.

    A path with a sibling index may be a coincidence, so it must occur on two pages.
    """
    page_counts = Counter(
        path
        for post in posts
        for path in dict.fromkeys(
            path
            for row in _find_subtrees(post, select(post))
            for path in _iter_paths(post.page.table, row, names)
        )
    )
    return tuple(
        path
        for path, page_count in page_counts.items()
        if (path.nth is None or page_count > 1)
        and not any((_mask_path(post.page.table, path) & post.mask_text(JUNK)).any() for post in posts)
    )

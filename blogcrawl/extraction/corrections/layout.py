"""The rules that generalise annotations to the other posts of the same layout."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, NamedTuple, Self

import numpy as np

from blogcrawl.extraction.corrections.keys import RowKeys, compute_row_keys, compute_text_key
from blogcrawl.extraction.corrections.labels import transfer_labels
from blogcrawl.extraction.html.table import JUNK, POST, TITLE, BoolArray, IntArray, NodeTable
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.regions.model import RegionModel
from blogcrawl.extraction.template.paths import NodePath, locate_rows
from blogcrawl.extraction.template.template import Template

# A region that lacks more of the container's text than this is not used to label junk.
_MIN_TRUSTED_SHARE = 0.6


class RuleKind(StrEnum):
    """A rule is a kind and a key of `RowKeys`. The values are stored."""

    KEEP = auto()  # The row is Post.
    KEEP_TEXT = auto()  # The row is Post, whatever the other rules say.
    OUTSIDE = auto()  # The row is Post, although it is outside the container.
    DROP = auto()  # The row is Junk.
    START = auto()  # The row is Junk if it would start the text.
    END = auto()  # The row is Junk if it would end the text.
    BEFORE = auto()  # The row, and all that precedes it, is Junk.
    AFTER = auto()  # The row, and all that follows it, is Junk.
    NOT_TITLE = auto()  # A heading with this `build_named_step` is not the title.


type Rule = tuple[RuleKind, str]

TITLE_KEY = "title"  # (BEFORE, TITLE_KEY) drops what precedes the title.
EDGES = ((RuleKind.START, RuleKind.BEFORE, 1), (RuleKind.END, RuleKind.AFTER, -1))


class Container(NamedTuple):
    """The element that contains a post's text on an expanded page, before any rule is applied."""

    table: NodeTable
    mask: BoolArray
    keys: list[RowKeys]
    is_text: BoolArray  # Whether a row is the post's, judged by its markup alone.


@dataclass(frozen=True)
class Layout:
    """The position of a post in one layout of a blog, and the rules for the rows in that position."""

    body: NodePath
    titles: tuple[NodePath, ...] = ()
    extra_parts: tuple[NodePath, ...] = ()  # Text of the post outside `body`.
    rules: frozenset[Rule] = frozenset()
    # The tag paths of the rows that are Junk by position alone, from the edge inwards.
    trimmed_paths: dict[RuleKind, tuple[str, ...]] = field(default_factory=dict)
    # Whether each lost no text of the annotated pages, so that it may drop rows that no rule covers.
    trusts_classifier: bool = False
    trusts_template: bool = False

    def to_json(self) -> dict[str, Any]:
        """Return the stored form. Equal layouts give equal values."""
        return {
            "body": self.body.to_json(),
            "titles": [path.to_json() for path in self.titles],
            "extra_parts": [path.to_json() for path in self.extra_parts],
            "rules": [[kind.value, key] for kind, key in sorted(self.rules)],
            "trimmed_paths": {kind.value: list(tag_paths) for kind, tag_paths in self.trimmed_paths.items()},
            "trusts_classifier": self.trusts_classifier,
            "trusts_template": self.trusts_template,
        }

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        """Read the result of `to_json`. Raise ValueError, LookupError or TypeError if it is malformed."""
        return cls(
            NodePath.from_json(values["body"]),
            tuple(map(NodePath.from_json, values["titles"])),
            tuple(map(NodePath.from_json, values["extra_parts"])),
            frozenset((RuleKind(kind), str(key)) for kind, key in values["rules"]),
            {RuleKind(kind): tuple(tag_paths) for kind, tag_paths in dict(values["trimmed_paths"]).items()},
            bool(values["trusts_classifier"]),
            bool(values["trusts_template"]),
        )

    def locate_container(self, page: Page, original: NodeTable, model: RegionModel) -> Container | None:
        """Return the container on the expanded `page`, or None. `original` is the table before expansion."""
        table = page.table
        if not (region := Template(self.body, self.titles[0] if self.titles else None).apply(page, model)):
            return None
        roots = locate_rows(table, self.body)
        is_text = np.isin(np.arange(len(table)), region.body_rows)
        is_visible = transfer_labels(original, np.full(len(original), POST), table) == POST
        if (is_text & is_visible).any():  # Otherwise the whole post is in a collapsed row.
            is_text &= is_visible
        return Container(table, table.mask_subtrees(*roots), compute_row_keys(table, roots), is_text)

    def locate_title(self, table: NodeTable) -> BoolArray:
        """Return whether each row is in the title's position."""
        rows = [row for path in self.titles for row in locate_rows(table, path)[:1]]
        return table.mask_subtrees(*rows) & (table.char_counts > 0)

    def label_rows(self, container: Container, is_title: BoolArray, trusted: IntArray | None) -> IntArray:
        """Return the label of each row. `trusted` are the model's labels, for rows that no rule covers."""
        table, is_post = container.table, container.is_text & ~is_title
        has_keep_rule = self.mask_rules(container, RuleKind.KEEP)
        is_post = (is_post | has_keep_rule) & ~self.mask_rules(container, RuleKind.DROP) & ~is_title
        if (RuleKind.BEFORE, TITLE_KEY) in self.rules and is_title.any():
            is_post[: is_title.argmax()] = False
        for edge, boundary, step in EDGES:
            keys = container.keys[::step]
            is_post[self._find_rows_beyond(keys, boundary, is_post)] = False
            remaining = [row_keys for row_keys in keys if is_post[row_keys.row] and table.texts[row_keys.row]]
            is_post[list(self._iter_edge_rows(remaining[:-1], edge))] = False
        if trusted is not None:
            is_agreed = is_post & ((trusted != JUNK) | has_keep_rule)
            if table.char_counts[is_agreed].sum() >= _MIN_TRUSTED_SHARE * table.char_counts[is_post].sum():
                is_post = is_agreed
        is_post |= self.mask_rules(container, RuleKind.KEEP_TEXT) | self._mask_outside_rows(container)
        return np.where(is_title, TITLE, np.where(is_post & table.has_content, POST, JUNK))

    def mask_rules(self, container: Container, kind: RuleKind) -> BoolArray:
        """Return whether a rule of `kind`, which is KEEP, KEEP_TEXT or DROP, matches each row."""
        mask = np.zeros(len(container.table), np.bool_)
        for keys in container.keys:
            # Inside an element with a KEEP rule, a block with a name of its own can still be junk.
            names = keys.names if kind == RuleKind.DROP else keys.names[-1:]
            candidates = (*names, keys.tag_path, keys.text, keys.phrase)
            mask[keys.row] = any((kind, key) in self.rules for key in candidates)
        return mask

    def _find_rows_beyond(self, keys: Sequence[RowKeys], boundary: RuleKind, is_post: BoolArray) -> list[int]:
        """Return the rows from the edge to the innermost marker before a Post row. `keys` run inwards."""
        post_indexes = [index for index, row_keys in enumerate(keys) if is_post[row_keys.row]]
        for index in reversed(range(max(post_indexes, default=0))):
            if any((boundary, key) in self.rules for key in (*keys[index].names, keys[index].text)):
                return [row_keys.row for row_keys in keys[: index + 1]]
        return []

    def _iter_edge_rows(self, keys: Sequence[RowKeys], edge: RuleKind) -> Iterator[int]:
        """Yield the Junk rows at `edge`. A rule on words matches only one row, unlike one on a tag path."""
        used_words, tag_paths = set[str](), list(self.trimmed_paths.get(edge, ()))
        for row_keys in keys:
            words = {key for key in (row_keys.phrase, row_keys.word) if (edge, key) in self.rules}
            if words - used_words or (edge, row_keys.tag_path) in self.rules:
                used_words |= words
            elif not tag_paths or tag_paths.pop(0) != row_keys.tag_path:
                return
            yield row_keys.row

    def _mask_outside_rows(self, container: Container) -> BoolArray:
        table = container.table
        mask = table.mask_subtrees(*(row for path in self.extra_parts for row in locate_rows(table, path)))
        if any(kind == RuleKind.OUTSIDE for kind, _ in self.rules):
            for row in table.text_rows.tolist():
                mask[row] |= (RuleKind.OUTSIDE, compute_text_key(table, row)) in self.rules
        return mask & ~container.mask

"""The subtrees that contain a post's text, and the properties of their rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import repeat

import numpy as np
from turbohtml import Element

from blogcrawl.extraction.html.markup import Hint
from blogcrawl.extraction.html.table import TEXT_RUN, BoolArray, FloatArray, IntArray, NodeTable
from blogcrawl.extraction.html.tags import HEADING_TAGS
from blogcrawl.extraction.regions.block_names import BlockName, get_block_names


class TagGroup(IntEnum):
    """Tags that have the same role in a post."""

    PARAGRAPH = 0
    HEADING = 1
    LIST = 2
    FIGURE = 3
    TABLE = 4
    CODE = 5
    QUOTE = 6
    SECTION = 7
    CONTROL = 8
    WRAPPER = 9  # Any other tag.


_TAGS_BY_GROUP = {
    TagGroup.PARAGRAPH: ["p", TEXT_RUN],
    TagGroup.HEADING: HEADING_TAGS,
    TagGroup.LIST: ["ul", "ol", "dl", "li", "dt", "dd"],
    TagGroup.FIGURE: ["figure", "figcaption"],
    TagGroup.TABLE: ["table", "tbody", "thead", "tr", "td", "th", "caption"],
    TagGroup.CODE: ["pre"],
    TagGroup.QUOTE: ["blockquote", "details", "summary"],
    TagGroup.SECTION: ["header", "footer", "aside"],
    TagGroup.CONTROL: ["button", "form", "nav", "dialog"],
}
_GROUP_BY_TAG = {tag: group.value for group, tags in _TAGS_BY_GROUP.items() for tag in tags}
# Indexed by `TagGroup` or by `Hint`.
_IS_QUOTATION_GROUP = np.isin(list(TagGroup), [TagGroup.FIGURE, TagGroup.TABLE, TagGroup.QUOTE])
IS_SUSPECT_HINT = np.isin(list(Hint), [Hint.BOILERPLATE, Hint.PERIPHERY, Hint.COMMENTS])
PROSE_LENGTH = 80


@dataclass(eq=False)
class Body:
    """The subtrees of `table` that contain a post's text, and possibly junk."""

    table: NodeTable
    containers: list[int]
    notes: Sequence[Element] = ()  # The targets of the text's footnote references.

    @cached_property
    def mask(self) -> BoolArray:
        """Whether each row is a container or is inside one."""
        return self.table.mask_subtrees(*self.containers)

    @property
    def is_named(self) -> bool:
        """Whether the first container's class names identify it as a post's body."""
        return int(self.table.hints[self.containers[0]]) == Hint.BODY

    @cached_property
    def is_block(self) -> BoolArray:
        """Whether each row is a descendant of a container."""
        mask = self.mask.copy()
        mask[self.containers] = False
        return mask

    @cached_property
    def subtree_lengths(self) -> FloatArray:
        """The length of the text in each row's subtree."""
        return self.table.sum_subtrees(self.table.char_counts)

    @cached_property
    def inner_containers(self) -> list[int]:
        """For each container, the innermost wrapper in it that has all of its text."""
        table, lengths, inner_rows = self.table, self.subtree_lengths, []
        for container in self.containers:
            rows = np.arange(container, table.subtree_ends[container])
            rows = rows[(lengths[rows] == lengths[container]) & (table.subtree_ends[rows] > rows + 1)]
            wrappers = (
                row
                for row in rows[::-1].tolist()
                if self.tag_groups[row] == TagGroup.WRAPPER and lengths[row]
            )
            inner_rows.append(next(wrappers, container))
        return inner_rows

    @cached_property
    def first_rows(self) -> dict[str, int]:
        """The first row of the table that has each text."""
        return dict(zip(reversed(self.table.texts), reversed(range(len(self.table))), strict=True))

    @cached_property
    def tag_groups(self) -> IntArray:
        """The `TagGroup` of each row's tag."""
        groups = map(_GROUP_BY_TAG.get, self.table.tags, repeat(TagGroup.WRAPPER.value))
        return np.fromiter(groups, np.int64, len(self.table))

    @cached_property
    def is_quotation(self) -> BoolArray:
        """Whether each row is a table, a figure or a quotation in the body, or a part of one."""
        return self.is_block & _IS_QUOTATION_GROUP[self.tag_groups]

    @cached_property
    def has_class(self) -> BoolArray:
        """Whether each row is a descendant of a container, and has class names."""
        return np.fromiter(map(bool, self.table.class_names), np.bool_, len(self.table)) & self.is_block

    @cached_property
    def names(self) -> dict[int, int]:
        """The `BlockName` flags of those rows of the body that have any, except the first container."""
        class_names = self.table.class_names
        rows = [row for row in self.mask.nonzero()[0].tolist()[1:] if class_names[row]]
        return {row: flags for row in rows if (flags := get_block_names(class_names[row]))}

    def find_named_rows(self, names: BlockName) -> list[int]:
        """Return the rows in `self.names` that have any of `names`."""
        mask = int(names)
        return [row for row, flags in self.names.items() if flags & mask]

    @cached_property
    def prose_lengths(self) -> IntArray:
        """The length of each row that has a paragraph of text outside links, and otherwise 0."""
        table = self.table
        return table.char_counts * (table.char_counts - table.link_char_counts > PROSE_LENGTH)

    @cached_property
    def is_suspect(self) -> BoolArray:
        """Whether each row is a block with text whose tag or name suggests junk."""
        groups = self.tag_groups
        is_named = IS_SUSPECT_HINT[self.table.hints] & (groups != TagGroup.TABLE.value)
        return (is_named | (groups == TagGroup.CONTROL.value)) & self.is_block

    @cached_property
    def in_suspect(self) -> BoolArray:
        """Whether each row is a suspect block or is inside one."""
        return self.table.mask_subtrees(*self.is_suspect.nonzero()[0].tolist())

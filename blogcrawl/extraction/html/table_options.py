"""The options that change which rows a node table has."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class TableOptions:
    """Each string is a CSS selector."""

    excluded: str | None = None  # Block or inline elements whose content is omitted.
    blocks: str | None = None  # Elements that get a row and are not collapsed, even if they are inline.
    expanded: str | None = None  # Subtrees in which no row is collapsed.
    is_focused: bool = False  # Whether to collapse `find_distant_blocks`. `expanded` turns it off.

"""Operations on sequences that the standard library lacks."""

from collections.abc import Iterable, Sequence
from itertools import takewhile


def find_common_prefix[T](sequences: Iterable[Sequence[T]]) -> tuple[T, ...]:
    """Return the leading elements that all of `sequences` have in common."""
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*sequences, strict=False))
    return tuple(column[0] for column in columns)

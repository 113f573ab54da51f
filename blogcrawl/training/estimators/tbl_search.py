"""Finds TBL's rules greedily, with counts kept up to date as in fnTBL (Ngai and Florian, 2001)."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from blogcrawl.extraction.classifiers.tbl import NEIGHBOURS
from blogcrawl.extraction.html.table import BoolArray, IntArray
from blogcrawl.training.config import RuleTemplate

PADDING_SIZE = max(NEIGHBOURS.values())
_WINDOW_OFFSETS = np.arange(-PADDING_SIZE, PADDING_SIZE + 1)
_BATCH_SIZE = 4096


@dataclass
class BinnedRows:
    """Nodes in reading order. PADDING_SIZE rows, which no rule changes, are on both sides of each page."""

    bins: Mapping[str, NDArray[np.int8]]
    initial_labels: IntArray
    true_labels: IntArray
    weights: IntArray  # Integers, so that sums are exact. 0 where the true label is unknown.
    is_padding: BoolArray
    site_indexes: IntArray


@dataclass
class LearnedRule:
    """Rows labelled `old`, with these bins and neighbours' labels, become `new`."""

    values: dict[str, int]
    old: int
    new: int
    fixed_count: int
    broken_count: int
    gain: int  # Weight fixed less weight broken.


def search_rules(
    rows: BinnedRows, templates: Sequence[RuleTemplate], min_gain: int, ignored_site_count: int = 0
) -> Iterator[LearnedRule]:
    """Yield and apply the best rule, while it fixes at least `min_gain` more weight than it breaks.

    A rule's gains on its `ignored_site_count` best sites do not count, so that no rule fits just one theme.
    Ties go to the earlier template, then to lower bins, neighbours' labels, old label and new label.
    """
    counts = _RuleCounts(rows, templates)
    while True:
        cell = int(counts.gains.argmax())
        if counts.gains[cell] < max(min_gain, 1):
            return
        # An entry of `gains` is an upper bound until the rule's rows have been counted by site.
        if (gain := counts.compute_trimmed_gain(cell, ignored_site_count)) < counts.gains[cell]:
            counts.gains[cell] = gain
        else:
            yield counts.apply_rule(cell)


class _RuleCounts:
    """A cell is a rule's condition: a template's bins, the neighbours' labels and the row's label.

    Between rules, `weight[cell, label]` is the weight of the cell's rows that truly have the label,
    and `gains[cell]` is at least the trimmed gain of the cell's best rule.
    """

    def __init__(self, rows: BinnedRows, templates: Sequence[RuleTemplate]) -> None:
        self.rows, self.templates = rows, templates
        self.labels = rows.initial_labels.copy()
        # A row's cell is its first cell plus the labels around it, read as a number in base 3.
        self.first_cells = np.zeros((len(templates), len(self.labels)), np.int32)
        self.place_values = np.zeros((len(templates), len(_WINDOW_OFFSETS)))
        self.starts = [0]
        for index, names in enumerate(templates):
            offsets = np.array([*(NEIGHBOURS[name] for name in names if name in NEIGHBOURS), 0])
            self.place_values[index, offsets[::-1] + PADDING_SIZE] = 3 ** np.arange(len(offsets))
            groups = self._number_bin_combinations([name for name in names if name not in NEIGHBOURS])
            self.first_cells[index] = self.starts[-1] + groups * 3 ** len(offsets)
            self.starts.append(self.starts[-1] + (groups.max() + 1) * 3 ** len(offsets))
        self.weight = np.zeros((self.starts[-1], 3), np.int64)
        for batch in _split_batches(np.flatnonzero(rows.weights)):
            np.add.at(
                self.weight,
                (self._compute_cells(batch, self.labels), rows.true_labels[batch]),
                rows.weights[batch],
            )
        self.gains = self._compute_gains(np.arange(len(self.weight)))

    def compute_trimmed_gain(self, cell: int, ignored_site_count: int) -> int:
        """Return the gain of the best rule of `cell`, less that on its `ignored_site_count` best sites."""
        _, rows = self._find_rows(cell)
        true_labels = self.rows.true_labels[rows]
        signs = (true_labels == self.weight[cell].argmax()).astype(int) - (true_labels == cell % 3)
        site_gains = np.sort(np.bincount(self.rows.site_indexes[rows], signs * self.rows.weights[rows]))[::-1]
        return int(site_gains.sum() - site_gains[:ignored_site_count].clip(0).sum())

    def apply_rule(self, cell: int) -> LearnedRule:
        """Apply the best rule of `cell`, and update the counts."""
        template, changed = self._find_rows(cell)
        old, new = cell % 3, int(self.weight[cell].argmax())
        true_labels = self.rows.true_labels[changed[self.rows.weights[changed] > 0]]
        learned = LearnedRule(
            values={name: self._get_value(name, changed[0]) for name in self.templates[template]},
            old=old,
            new=new,
            fixed_count=int(np.sum(true_labels == new)),
            broken_count=int(np.sum(true_labels == old)),
            gain=int(self.weight[cell, new] - self.weight[cell, old]),
        )
        self._relabel_rows(changed, new)
        return learned

    def _find_rows(self, cell: int) -> tuple[int, IntArray]:
        """Return the index of the cell's template, and the rows that are in the cell."""
        template = bisect_right(self.starts, cell) - 1
        first_cell = cell - (cell - self.starts[template]) % (3 * int(self.place_values[template].max()))
        rows = np.flatnonzero((self.first_cells[template] == first_cell) & ~self.rows.is_padding)
        label_codes = self.labels[rows[:, None] + _WINDOW_OFFSETS] @ self.place_values[template]
        return template, rows[label_codes == cell - first_cell]

    def _relabel_rows(self, changed: IntArray, label: int) -> None:
        """Give `label` to the `changed` rows, and update the cells of those rows and their neighbours."""
        old_labels = self.labels.copy()
        self.labels[changed] = label
        affected = np.unique(changed[:, None] + _WINDOW_OFFSETS)
        is_stale = np.zeros(len(self.gains), np.bool_)
        for batch in _split_batches(affected[self.rows.weights[affected] > 0]):
            old_cells, new_cells = (
                self._compute_cells(batch, old_labels),
                self._compute_cells(batch, self.labels),
            )
            has_moved = old_cells != new_cells
            rows = batch[has_moved.nonzero()[1]]
            for cells, sign in (old_cells[has_moved], -1), (new_cells[has_moved], 1):
                np.add.at(self.weight, (cells, self.rows.true_labels[rows]), sign * self.rows.weights[rows])
                is_stale[cells] = True
        self.gains[is_stale] = self._compute_gains(np.flatnonzero(is_stale))

    def _compute_cells(self, rows: IntArray, labels: IntArray) -> IntArray:
        """Return the cell of each of `rows` in each template, shaped (templates, rows)."""
        return self.first_cells[:, rows] + (
            self.place_values @ labels[rows + _WINDOW_OFFSETS[:, None]]
        ).astype(np.int64)

    def _compute_gains(self, cells: IntArray) -> IntArray:
        return self.weight[cells].max(axis=1) - self.weight[cells, cells % 3]

    def _number_bin_combinations(self, features: Sequence[str]) -> IntArray:
        """Return, for each row, the rank of its combination of bins among those that occur."""
        groups = np.zeros(len(self.labels), np.int64)
        for name in features:
            bins = self.rows.bins[name]
            groups = groups * (int(bins.max()) + 1) + bins
            groups = (np.cumsum(np.bincount(groups) > 0) - 1)[groups]
        return groups

    def _get_value(self, name: str, row: int) -> int:
        return int(self.labels[row + NEIGHBOURS[name]] if name in NEIGHBOURS else self.rows.bins[name][row])


def _split_batches(rows: IntArray) -> list[IntArray]:
    return np.array_split(rows, len(rows) // _BATCH_SIZE + 1)

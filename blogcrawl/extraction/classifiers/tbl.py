"""Transformation-based learning: initial labels, then an ordered list of rules that correct it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypedDict

import numpy as np

from blogcrawl.extraction.classifiers.features import TAG_KINDS, Features, build_feature_matrix
from blogcrawl.extraction.classifiers.heuristic import Heuristic
from blogcrawl.extraction.classifiers.structure import add_structure_features
from blogcrawl.extraction.html.table import (
    JUNK,
    LABEL_NAMES,
    POST,
    TITLE,
    BoolArray,
    FloatArray,
    IntArray,
    NodeTable,
)

# The current labels of nearby nodes with text, and their offsets. A node beyond the page is Junk.
NEIGHBOURS = {"prev2label": -2, "prevlabel": -1, "nextlabel": 1, "next2label": 2}

type Bin = tuple[str, float | None, float | None]  # A feature, its exclusive minimum and its maximum.
type RowSet = int  # One bit for each row with text, so that a rule takes a few integer operations.


class Rule(TypedDict):
    """Changes the label `old` to `new` where all conditions hold. Model files store these keys."""

    old: int
    new: int
    bins: list[Bin]
    neighbours: dict[str, int]
    # In training: two counts of nodes, and the decrease of the weighted error in percent.
    fixed: int
    broke: int
    gain: float


@dataclass(frozen=True)
class Tbl:
    """An ordered list of rules."""

    heuristic: dict[str, Any] | None  # Gives the initial labels. If it is None, they are all Junk.
    rules: list[Rule]

    def __post_init__(self) -> None:
        for rule in self.rules:
            _describe_rule(rule)  # A malformed rule raises here, even if it would never fire.

    def classify(self, table: NodeTable, features: Features) -> FloatArray:
        """See `Classifier.classify`. Every probability is 0 or 1."""
        rows = np.flatnonzero(table.char_counts)
        labelled, _ = self._apply_rules(table, features, rows)
        probabilities = np.zeros((len(table), 3))
        probabilities[:, JUNK] = 1
        probabilities[rows] = np.array([_unpack_rows(row_set, len(rows)) for row_set in labelled]).T
        return probabilities

    def list_fired_rules(self, table: NodeTable, features: Features) -> list[list[str]]:
        """Return, for each row, the rules that changed its label, in order."""
        rows = np.flatnonzero(table.char_counts)
        fired: list[list[str]] = [[] for _ in range(len(table))]
        for sentence, changed in zip(
            self.sentences, self._apply_rules(table, features, rows)[1], strict=True
        ):
            for row in rows[_unpack_rows(changed, len(rows))]:
                fired[row].append(sentence)
        return fired

    def __str__(self) -> str:
        start = "Every node is Junk." if self.heuristic is None else Heuristic(**self.heuristic)
        return "\n".join(["First guess", str(start), "", "Corrections, in order", *self.sentences])

    @cached_property
    def sentences(self) -> list[str]:
        """The numbered description of each rule."""
        return [f"{number}. {_describe_rule(rule)}" for number, rule in enumerate(self.rules, 1)]

    def _apply_rules(
        self, table: NodeTable, features: Features, rows: IntArray
    ) -> tuple[list[RowSet], list[RowSet]]:
        """Return the rows that end with each label, and the rows that each rule changed."""
        heuristic = None if self.heuristic is None else Heuristic(**self.heuristic)
        labelled = _pack_rows(
            predict_initial_labels(table, features, heuristic)[rows] == np.arange(3)[:, None]
        )
        in_bin = self._find_rows_in_bins(add_structure_features(table, features), rows)
        changes = []
        for rule, bins in zip(self.rules, self._bin_indexes, strict=True):
            changed = labelled[rule["old"]]
            for index in bins:
                changed &= in_bin[index]
            for name, label in rule["neighbours"].items():
                changed &= _match_neighbours(labelled, label, NEIGHBOURS[name])
            labelled[rule["old"]] ^= changed
            labelled[rule["new"]] |= changed
            changes.append(changed)
        return labelled, changes

    def _find_rows_in_bins(self, features: Features, rows: IntArray) -> list[RowSet]:
        if not self._bins:
            return []
        names, columns, low, high = self._bounds
        values = build_feature_matrix(features, names).T[:, rows][columns]
        return _pack_rows((values > low) & (values <= high))

    @cached_property
    def _bins(self) -> dict[Bin, int]:
        distinct = dict.fromkeys((name, low, high) for rule in self.rules for name, low, high in rule["bins"])
        return {bounds: index for index, bounds in enumerate(distinct)}

    @cached_property
    def _bin_indexes(self) -> list[list[int]]:
        return [[self._bins[name, low, high] for name, low, high in rule["bins"]] for rule in self.rules]

    @cached_property
    def _bounds(self) -> tuple[list[str], IntArray, FloatArray, FloatArray]:
        names, columns = np.unique([name for name, _, _ in self._bins], return_inverse=True)
        low = np.array([[-np.inf if low is None else low] for _, low, _ in self._bins], np.float32)
        high = np.array([[np.inf if high is None else high] for _, _, high in self._bins], np.float32)
        return names.tolist(), columns, low, high


def predict_initial_labels(table: NodeTable, features: Features, heuristic: Heuristic | None) -> IntArray:
    """Return the labels that the rules start from."""
    return heuristic.predict_labels(table, features) if heuristic else np.full(len(table), JUNK)


def _describe_rule(rule: Rule) -> str:
    conditions = [_describe_bin(*bounds) for bounds in rule["bins"]]
    conditions += [f"{name} is {LABEL_NAMES[label]}" for name, label in rule["neighbours"].items()]
    return (
        f"{LABEL_NAMES[rule['old']]} becomes {LABEL_NAMES[rule['new']]}"
        f" {'if ' + ' and '.join(conditions) if conditions else 'always'}"
        f" (fixed {rule['fixed']}, broke {rule['broke']}; gain {rule['gain']:g}%)"
    )


def _describe_bin(name: str, low: float | None, high: float | None) -> str:
    if name == "tagkind":
        kinds = sorted([*TAG_KINDS.items(), ("other", 0)])
        return "tag is " + "/".join(
            tag for tag, kind in kinds if (low is None or low < kind) and (high is None or kind <= high)
        )
    if high is None:
        return f"{name} > {low:g}"
    if low is None:
        return f"{name} <= {high:g}" if high else f"{name} = 0"
    return f"{low:g} < {name} <= {high:g}"


def _match_neighbours(labelled: list[RowSet], label: int, offset: int) -> RowSet:
    """Return the rows whose neighbour has the label."""
    if label == JUNK:
        return ~(_match_neighbours(labelled, TITLE, offset) | _match_neighbours(labelled, POST, offset))
    return labelled[label] >> offset if offset > 0 else labelled[label] << -offset


def _pack_rows(masks: BoolArray) -> list[RowSet]:
    return [int.from_bytes(bits, "little") for bits in np.packbits(masks, axis=1, bitorder="little")]


def _unpack_rows(row_set: RowSet, size: int) -> BoolArray:
    bits = np.frombuffer(row_set.to_bytes(size // 8 + 1, "little"), np.uint8)
    return np.unpackbits(bits, count=size, bitorder="little").astype(np.bool_)

"""Writes the labelled nodes in the formats of other tools."""

import csv
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.datasets import dump_svmlight_file

from blogcrawl.extraction.classifiers.features import build_feature_matrix
from blogcrawl.extraction.classifiers.structure import add_structure_features
from blogcrawl.extraction.classifiers.svm import build_svm_inputs, list_input_features
from blogcrawl.extraction.classifiers.tbl import NEIGHBOURS
from blogcrawl.extraction.html.table import LABEL_NAMES
from blogcrawl.storage.cells import encode_csv_cell
from blogcrawl.training.alignment import UNKNOWN
from blogcrawl.training.config import TrainingConfig
from blogcrawl.training.dataset import Dataset
from blogcrawl.training.estimators.heuristic import fit_heuristic
from blogcrawl.training.estimators.tbl import build_rule_templates
from blogcrawl.training.estimators.tbl_bins import bin_rows
from blogcrawl.training.estimators.tbl_search import BinnedRows
from blogcrawl.training.example import Example
from blogcrawl.training.node_ids import get_row_ids


def export_nodes(
    formats: Collection[str],
    dataset: Dataset,
    config: TrainingConfig,
    folds: Mapping[str, int],
    directory: Path,
) -> None:
    """Write the examples of `dataset` in each of `formats`: csv, libsvm or fntbl, which needs `folds`."""
    if "csv" in formats:
        _export_csv(dataset, config.feature_names, directory)
    if "libsvm" in formats:
        _export_libsvm(dataset.load_examples(), config.feature_names, directory)
    if "fntbl" in formats:
        training_set, test_set = dataset.split_fold(folds, 0)
        _export_fntbl(training_set.load_examples(), test_set.load_examples(), config, directory)


def _export_csv(dataset: Dataset, feature_names: Sequence[str], directory: Path) -> None:
    """Write every row with its unscaled features. An unknown label is empty."""
    with (directory / "nodes.csv").open("w", newline="", encoding="utf-8", errors="replace") as file:
        writer = csv.writer(file)
        writer.writerow(["page", "site", "id", "tag", "label", *feature_names, "text"])
        for entry in dataset.select(lambda entry: entry.has_example).entries:
            example, node_ids = entry.load_example(), get_row_ids(entry.load_page().page)
            table = example.table
            values = build_feature_matrix(
                add_structure_features(table, example.features), feature_names
            ).tolist()
            for row, label in enumerate(example.labels.tolist()):
                location = [
                    encode_csv_cell(entry.name),
                    encode_csv_cell(entry.site),
                    node_ids[row],
                    table.tags[row],
                ]
                label_name = "" if label == UNKNOWN else LABEL_NAMES[label]
                numbers = (f"{value:.7g}" for value in values[row])
                writer.writerow([*location, label_name, *numbers, encode_csv_cell(table.texts[row])])


def _export_libsvm(examples: Sequence[Example], feature_names: Sequence[str], directory: Path) -> None:
    """Write the SVM's inputs before scaling, and the feature of each index."""
    inputs = np.concatenate(
        [
            build_svm_inputs(each.table, each.features, feature_names, None)[each.known_rows]
            for each in examples
        ]
    )
    labels = np.concatenate([example.labels[example.known_rows] for example in examples])
    with (directory / "nodes.libsvm").open("wb") as file:
        dump_svmlight_file(inputs.astype(float).round(6), labels, file, zero_based=False)
    names = (f"{index} {name}" for index, name in enumerate(list_input_features(feature_names), 1))
    _write_lines(directory / "nodes.libsvm.names", names)


def _export_fntbl(
    training_examples: Sequence[Example],
    test_examples: Sequence[Example],
    config: TrainingConfig,
    directory: Path,
) -> None:
    """Write the four fnTBL files, with bins and a heuristic that are fitted to `training_examples` alone."""
    heuristic = fit_heuristic(training_examples, config) if config.tbl_uses_heuristic else None
    training_rows, thresholds = bin_rows(training_examples, heuristic, config)
    test_rows, _ = bin_rows(test_examples, heuristic, replace(config, tbl_thresholds=thresholds))
    _write_lines(directory / "fntbl.train", _format_fntbl_rows(training_rows))
    _write_lines(directory / "fntbl.test", _format_fntbl_rows(test_rows))
    _write_lines(directory / "fntbl.file.templ", [f"{' '.join(config.feature_names)} label => tlabel"])
    templates = (
        " ".join(f"label_{NEIGHBOURS[name]}" if name in NEIGHBOURS else f"{name}_0" for name in template)
        for template in build_rule_templates(config)
    )
    _write_lines(directory / "fntbl.rule.templ", (f"label_0 {template} => label" for template in templates))


def _format_fntbl_rows(rows: BinnedRows) -> Iterable[str]:
    """Return each node's bins, initial label and true label, and an empty line after each page."""
    names = np.array(LABEL_NAMES)
    columns = [
        *(bins.tolist() for bins in rows.bins.values()),
        names[rows.initial_labels],
        names[rows.true_labels],
    ]
    ends_page = rows.is_padding & ~np.roll(rows.is_padding, 1)
    return (
        "" if is_end else " ".join(map(str, cells))
        for weight, is_end, *cells in zip(rows.weights, ends_page, *columns, strict=True)
        if weight or is_end
    )


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", newline="") as file:
        file.writelines(f"{line}\n" for line in lines)

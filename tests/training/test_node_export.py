"""The files of `scrapy train --export`."""

import csv
from collections import Counter

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file
from training_corpora import write_corpus

from blogcrawl.extraction.classifiers.features import BASIC_FEATURES
from blogcrawl.extraction.html.table import LABEL_NAMES
from blogcrawl.training.config import TrainingConfig
from blogcrawl.training.corpus import BUNDLED_CORPUS
from blogcrawl.training.run import TrainingJob, train_models


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("export")
    path = write_corpus(directory / "a.jsonl", [{"html": "<p>=1+1 is the sum", "text": "=1+1 is the sum"}])
    configs, formats = [TrainingConfig("heuristic", uses_basic_features=True)], ["csv", "libsvm", "fntbl"]
    train_models(TrainingJob([BUNDLED_CORPUS, path], configs, directory, 2, False, formats, process_count=1))
    return directory


@pytest.fixture(scope="module")
def csv_rows(directory):
    with (directory / "nodes.csv").open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if row["text"] and row["label"]]


def test_csv_has_node_ids_and_features_and_escapes_formulas(csv_rows):
    row = csv_rows[0]
    assert (row["id"], row["numwords"], row["text"]) == ("3", "4", "'=1+1 is the sum")


def test_libsvm_has_the_labelled_nodes_of_the_csv(directory, csv_rows):
    inputs, labels = load_svmlight_file(directory / "nodes.libsvm", zero_based=False)
    assert [LABEL_NAMES[int(label)] for label in labels] == [row["label"] for row in csv_rows]
    assert np.expm1(inputs[0, 0]) == pytest.approx(4, abs=1e-4)


def test_fntbl_splits_the_labelled_nodes_of_the_csv(directory, csv_rows):
    assert (directory / "fntbl.file.templ").read_text().split() == [*BASIC_FEATURES, "label", "=>", "tlabel"]
    texts = [(directory / f"fntbl.{name}").read_text() for name in ("train", "test")]
    lines = [line.split() for line in "".join(texts).splitlines() if line]
    assert all(texts) and sum(text.count("\n\n") for text in texts) == 11
    assert {len(line) for line in lines} == {len(BASIC_FEATURES) + 2}
    assert Counter(line[-1] for line in lines) == Counter(row["label"] for row in csv_rows)

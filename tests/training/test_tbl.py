"""TBL: the rule search, the bins, and users' setup files."""

import re
from collections import defaultdict
from dataclasses import astuple
from itertools import islice

import numpy as np
import pytest
from training_corpora import load_bundled_examples

from blogcrawl.extraction.classifiers.features import BASIC_FEATURES, compute_node_features
from blogcrawl.extraction.classifiers.tbl import NEIGHBOURS, Tbl
from blogcrawl.extraction.html.table import JUNK, POST, TITLE
from blogcrawl.extraction.page import Page
from blogcrawl.training.config import TrainingConfig, build_variants
from blogcrawl.training.estimators.tbl import fit_tbl
from blogcrawl.training.estimators.tbl_bins import bin_rows
from blogcrawl.training.estimators.tbl_search import PADDING_SIZE, BinnedRows, search_rules
from blogcrawl.training.files import TrainingError
from blogcrawl.training.tbl_setup import read_tbl_setup


@pytest.fixture(scope="module")
def examples():
    return load_bundled_examples()


def search_exhaustively(rows, templates):
    """Score every rule again in each iteration."""
    labels = rows.initial_labels.tolist()

    def get_value(name, row):
        return labels[row + NEIGHBOURS[name]] if name in NEIGHBOURS else int(rows.bins[name][row])

    while True:
        best = None
        for template in templates:
            names = sorted(template, key=NEIGHBOURS.__contains__)
            matches = defaultdict(list)
            for row in np.flatnonzero(~rows.is_padding):
                matches[*(get_value(name, row) for name in names), labels[row]].append(row)
            for (*values, old), matched in sorted(matches.items()):
                for new in range(3):
                    fixed, broke = (
                        [rows.weights[r] for r in matched if rows.true_labels[r] == label and rows.weights[r]]
                        for label in (new, old)
                    )
                    if (gain := sum(fixed) - sum(broke)) > (best[-1] if best else 0):
                        best = (dict(zip(names, values, strict=True)), old, new, len(fixed), len(broke), gain)
                        changed = matched
        if not best:
            return
        for row in changed:
            labels[row] = best[2]
        yield best


@pytest.mark.parametrize("seed", range(40))
def test_incremental_search_learns_the_rules_of_an_exhaustive_search(seed):
    random = np.random.default_rng(seed)
    pages = [[False] * size + [True] * PADDING_SIZE for size in random.integers(5, 25, size=4)]
    is_padding = np.concatenate([[True] * PADDING_SIZE, *pages])

    def draw_column(values):
        return random.integers(values, size=len(is_padding)) * ~is_padding

    bins = {name: draw_column(random.integers(2, 5)).astype(np.int8) for name in "abcd"}
    initial_labels = draw_column(3 if seed % 2 else 1)
    rows = BinnedRows(bins, initial_labels, draw_column(3), draw_column(5), is_padding, draw_column(4))
    templates = [list(random.choice([*bins, *NEIGHBOURS], size, replace=False)) for size in (1, 2, 2, 3, 4)]
    expected = list(search_exhaustively(rows, templates))
    assert len(expected) > 2
    assert list(map(astuple, islice(search_rules(rows, templates, 1), 500))) == expected


@pytest.mark.parametrize(("ignored_site_count", "expected_bins"), [(0, [1, 2]), (1, [2]), (3, [])])
def test_rule_needs_gains_on_more_than_the_ignored_sites(ignored_site_count, expected_bins):
    bins = np.pad([1, 1, 1, 1, 2, 2, 2], PADDING_SIZE).astype(np.int8)
    site_indexes = np.pad([0, 0, 0, 0, 1, 2, 3], PADDING_SIZE)
    weights = (bins > 0).astype(int)
    rows = BinnedRows({"a": bins}, weights * JUNK, weights * POST, weights, bins == 0, site_indexes)
    assert [rule.values["a"] for rule in search_rules(rows, [["a"]], 1, ignored_site_count)] == expected_bins


@pytest.mark.parametrize("config", [TrainingConfig("tbl"), *build_variants(TrainingConfig("tbl")).values()])
def test_classifier_error_equals_the_error_that_the_search_counted(examples, config):
    tbl, details = fit_tbl(examples, config)
    rows, _ = bin_rows(examples, None, config)
    labels = np.concatenate(
        [
            tbl.classify(example.table, example.features).argmax(axis=1)[example.table.char_counts > 0]
            for example in examples
        ]
    )
    true_labels, weights = rows.true_labels[~rows.is_padding], rows.weights[~rows.is_padding]
    assert details["errors"] == sorted(details["errors"], reverse=True) and tbl.rules
    assert np.average(labels != true_labels, weights=weights) == pytest.approx(
        details["errors"][-1], abs=1e-5
    )


def test_coarse_bins_follow_the_study_thresholds(examples):
    rows, _ = bin_rows(examples[:1], None, TrainingConfig("tbl", tbl_uses_fine_bins=False))
    words = examples[0].features["numwords"][examples[0].table.char_counts > 0]
    assert rows.bins["numwords"][~rows.is_padding].tolist() == [1 if count <= 15 else 2 for count in words]
    assert set(rows.bins["numwords"].tolist()) == {0, 1, 2}


def test_fired_rules_are_listed_as_sentences_for_each_row():
    counts = {"fixed": 9, "broke": 1, "gain": 2.5}
    rules = [
        {"old": JUNK, "new": POST, "bins": [("numwords", 1, 15), ("numlinks", None, 0)], "neighbours": {}},
        {"old": POST, "new": TITLE, "bins": [("tagkind", 1, 2)], "neighbours": {"nextlabel": POST}},
    ]
    tbl = Tbl(None, [rule | counts for rule in rules])
    first = "1. Junk becomes Post if 1 < numwords <= 15 and numlinks = 0 (fixed 9, broke 1; gain 2.5%)"
    second = "2. Post becomes Title if tag is h1 and nextlabel is Post (fixed 9, broke 1; gain 2.5%)"
    assert str(tbl).splitlines()[-2:] == [first, second]
    page = Page("<h1>A title</h1><p>Some text</p><p><a href=/>A link</a></p>")
    fired = dict(
        zip(page.table.texts, tbl.list_fired_rules(page.table, compute_node_features(page)), strict=True)
    )
    assert fired == {"": [], "A title": [first, second], "Some text": [first], "A link": []}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_setup_file_replaces_the_templates_and_thresholds(examples, tmp_path, encoding):
    setup = 'templates = ["NumWords, prevlabel", ["isheader"]]\r\n[thresholds]\r\nnumwords = [4, 9.5]\r\n'
    (tmp_path / "a.toml").write_bytes(setup.encode(encoding))
    templates, thresholds = read_tbl_setup(tmp_path / "a.toml", BASIC_FEATURES)
    assert (templates, thresholds) == ([["numwords", "prevlabel"], ["isheader"]], {"numwords": [4, 9.5]})
    tbl, _ = fit_tbl(
        examples,
        TrainingConfig("tbl", tbl_uses_heuristic=False, tbl_templates=templates, tbl_thresholds=thresholds),
    )
    assert ("numwords", 9.5, None) in tbl.rules[0]["bins"]
    assert {name for rule in tbl.rules for name, _, _ in rule["bins"]} <= {"numwords", "isheader"}


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ('templates = ["numword"]', "try numwords"),
        ('template = ["numwords"]', "try templates"),
        ('[thresholds]\nnumwords = [1]\ntemplates = ["numwords"]', "must come before"),
        ("[thresholds]\nlinksperword = [0,1, 0,5]", "decimals are written as in 0.5"),
        ("[thresholds]\nnumwords = [nan]", "needs a list of 1 to 100 numbers"),
        ('version = 2\ntemplates = ["numwords"]', "only version 1"),
        ("numwords numlinks", "not valid TOML"),
        ("", "needs a list `templates`"),
    ],
)
def test_invalid_setup_raises_an_error_that_names_the_file_and_the_cause(tmp_path, setup, message):
    (tmp_path / "a.toml").write_text(setup)
    with pytest.raises(TrainingError, match=rf"a\.toml.*{re.escape(message)}"):
        read_tbl_setup(tmp_path / "a.toml", BASIC_FEATURES)

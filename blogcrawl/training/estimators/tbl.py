"""Fits the TBL classifier: bins the features, then searches the templates for rules."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import accumulate, islice
from operator import sub
from typing import Any

from blogcrawl.extraction.classifiers.structure import PERIPHERY
from blogcrawl.extraction.classifiers.tbl import NEIGHBOURS, Rule, Tbl
from blogcrawl.training.config import STUDY_TEMPLATES, RuleTemplate, Thresholds, TrainingConfig
from blogcrawl.training.estimators.heuristic import fit_heuristic
from blogcrawl.training.estimators.tbl_bins import bin_rows
from blogcrawl.training.estimators.tbl_search import LearnedRule, search_rules
from blogcrawl.training.example import Example

MAX_RULE_COUNT = 300
MIN_GAIN_SHARE = 0.05  # As a share of an average page's weight.
MAX_IGNORED_SITE_COUNT = 3
SITES_PER_IGNORED_SITE = 20  # A smaller corpus cannot ignore any site.
# The default templates pair every feature with each of these.
PAIRED_FEATURES = ("numwords", "tagkind", "incore", "inbody", "leveldensity")


def fit_tbl(examples: Sequence[Example], config: TrainingConfig) -> tuple[Tbl, dict[str, Any]]:
    """Return the classifier, and its details for the report."""
    heuristic = fit_heuristic(examples, config) if config.tbl_uses_heuristic else None
    rows, thresholds = bin_rows(examples, heuristic, config)
    total = int(rows.weights.sum())
    min_gain = int(MIN_GAIN_SHARE * total / len(examples))
    ignored_site_count = min(MAX_IGNORED_SITE_COUNT, int(rows.site_indexes.max()) // SITES_PER_IGNORED_SITE)
    search = search_rules(rows, build_rule_templates(config), min_gain, ignored_site_count)
    learned_rules = list(islice(search, MAX_RULE_COUNT))
    tbl = Tbl(
        asdict(heuristic) if heuristic else None,
        [_build_rule(learned, thresholds, total) for learned in learned_rules],
    )
    errors = accumulate(
        (learned.gain for learned in learned_rules),
        sub,
        initial=int(rows.weights @ (rows.initial_labels != rows.true_labels)),
    )
    return tbl, {
        "thresholds": thresholds,
        "rules": tbl.sentences,
        "errors": [round(error / total, 5) for error in errors],
    }


def build_rule_templates(config: TrainingConfig) -> Sequence[RuleTemplate]:
    """Return the user's templates, or else the default ones. Shorter ones are first, to win ties."""
    if config.tbl_templates:
        return config.tbl_templates
    names = config.feature_names
    extra = [PERIPHERY] if PERIPHERY in names else []
    templates = [[name] for name in names]
    templates += [
        [paired_name, name, *extra]
        for paired_name in PAIRED_FEATURES
        if paired_name in names
        for name in names
    ]
    if config.tbl_uses_neighbours:
        templates += [[name, "prevlabel", "nextlabel"] for name in names]
        templates += [
            [*NEIGHBOURS],
            ["numwords", "prevlabel"],
            ["numwords", "nextlabel"],
            ["isheader", "nextlabel"],
        ]
    distinct = {
        frozenset(template): list(dict.fromkeys(template)) for template in templates + STUDY_TEMPLATES
    }
    return sorted(distinct.values(), key=len)


def _build_rule(learned: LearnedRule, thresholds: Thresholds, total_weight: int) -> Rule:
    bounds = {name: [None, *boundaries, None] for name, boundaries in thresholds.items() if boundaries}
    return Rule(
        old=learned.old,
        new=learned.new,
        bins=[
            (name, bounds[name][index], bounds[name][index + 1])
            for name, index in learned.values.items()
            if name in bounds
        ],
        neighbours={name: label for name, label in learned.values.items() if name in NEIGHBOURS},
        fixed=learned.fixed_count,
        broke=learned.broken_count,
        gain=round(100 * learned.gain / total_weight, 3),
    )

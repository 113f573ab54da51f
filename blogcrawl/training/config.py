"""The options for fitting one node classifier, and their variants. docs/training.md describes the study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from blogcrawl.extraction.classifiers.features import BASIC_FEATURES, compute_node_features
from blogcrawl.extraction.classifiers.structure import add_structure_features
from blogcrawl.extraction.page import Page

type RuleTemplate = Sequence[str]  # Names of features and of neighbours' labels.
type Thresholds = Mapping[str, Sequence[float]]  # The boundaries of each feature's bins.

_EMPTY_PAGE = Page("")
ALL_FEATURES = tuple(add_structure_features(_EMPTY_PAGE.table, compute_node_features(_EMPTY_PAGE)))
STUDY_TEMPLATES = [
    template.split()
    for template in (
        "numwords numlinks disttocontentsize150 digitsperword linksperword",
        "numchildren numlinks numwords isheader",
        "numwords numdigits isheader linksperword",
        "numlinks numdigitssubtree digitsperword",
        "numchildren numsiblings digitsperword linksperword numwords",
        "numchildren numsiblings digitsperword linksperword numwords isheader disttocontentsize150",
    )
]


@dataclass(frozen=True)
class TrainingConfig:
    """`classifier` is a key of CLASSIFIERS. A classifier ignores the options of the others."""

    classifier: str
    seed: int = 0
    uses_basic_features: bool = False
    tbl_uses_heuristic: bool = True  # For the initial labels.
    tbl_uses_fine_bins: bool = True
    tbl_uses_neighbours: bool = True
    tbl_templates: Sequence[RuleTemplate] = ()  # If not empty, they replace the default templates.
    tbl_thresholds: Thresholds = field(default_factory=dict)
    svm_uses_heuristic: bool = True  # As a feature.
    svm_min_input: int = 0  # Inputs are scaled to the range from this value to 1.
    svm_sample_size: int = 8000

    @property
    def feature_names(self) -> Sequence[str]:
        """The node features that the heuristic, TBL and the SVM may read."""
        return BASIC_FEATURES if self.uses_basic_features else ALL_FEATURES

    def to_json(self) -> dict[str, Any]:
        """Return the value of `recipe` in report.json."""
        return {
            "classifier": self.classifier,
            "seed": self.seed,
            "basic": self.uses_basic_features,
            "tbl_heuristic": self.tbl_uses_heuristic,
            "tbl_fine_bins": self.tbl_uses_fine_bins,
            "tbl_neighbours": self.tbl_uses_neighbours,
            "tbl_templates": self.tbl_templates,
            "tbl_thresholds": self.tbl_thresholds,
            "svm_heuristic": self.svm_uses_heuristic,
            "svm_lower": self.svm_min_input,
            "svm_rows": self.svm_sample_size,
        }


def build_variants(config: TrainingConfig) -> dict[str, TrainingConfig]:
    """Return, by name, the configs that differ from `config` in one option, and the study's own TBL."""
    if config.classifier == "stacked":  # It has no options.
        return {}
    # For each Boolean option, the names of the variants in which it is true and false.
    options = {"uses_basic_features": ("basic features", "full features")}
    if config.classifier == "tbl":
        options["tbl_uses_heuristic"] = "from the heuristic", "from all Junk"
        options["tbl_uses_fine_bins"] = "fine bins", "coarse bins"
        options["tbl_uses_neighbours"] = "with neighbours", "no neighbours"
    elif config.classifier == "svm":
        options["svm_uses_heuristic"] = "with the heuristic", "no heuristic"
    variants = {}
    for option, names in options.items():
        changes: dict[str, Any] = {option: not getattr(config, option)}
        if option == "uses_basic_features":
            changes["tbl_templates"] = ()  # They may name features of the other set.
        variants[names[getattr(config, option)]] = replace(config, **changes)
    if config.classifier == "tbl":
        variants["as in the study"] = TrainingConfig(
            "tbl",
            config.seed,
            uses_basic_features=True,
            tbl_uses_heuristic=False,
            tbl_uses_fine_bins=False,
            tbl_templates=STUDY_TEMPLATES,
        )
    elif config.classifier == "svm":
        min_input = -1 - config.svm_min_input
        variants[f"scaled to [{min_input},1]"] = replace(config, svm_min_input=min_input)
    return {f"{config.classifier}, {name}": variant for name, variant in variants.items()}

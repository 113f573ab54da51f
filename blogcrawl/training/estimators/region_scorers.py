"""The hyperparameters of the region model's scorers, and the function that fits one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from blogcrawl.extraction.classifiers.features import build_feature_matrix
from blogcrawl.extraction.regions.model import Scorer, load_region_model
from blogcrawl.training.estimators.region_samples import Samples
from blogcrawl.training.estimators.trees import fit_trees

MIN_SAMPLE_COUNT = 200


class ScorerConfig(NamedTuple):
    """Prediction time is proportional to `tree_count * depth`.

    The probability of the positive class must not fall as a feature in `increasing` grows, and must not rise
    as one in `decreasing` does. With few blogs to learn from, that prevents much overfitting. Each of the
    last three fields is a list of feature names, separated by whitespace.
    """

    tree_count: int
    depth: int
    min_leaf_size: int
    increasing: str = ""
    decreasing: str = ""
    ignored: str = ""


SCORER_CONFIGS = {
    "container": ScorerConfig(
        40,
        4,
        30,
        "is_body mass_share row_share first_post last_post",
        "gain_deficit is_suspect recurring_length",
    ),
    "site": ScorerConfig(
        60, 1, 30, "is_named_body", "markup_ratio outside_row_count outside_link_count is_news"
    ),
    "blog_row": ScorerConfig(
        60,
        4,
        60,
        """parent_purity is_code is_inside markup_share branch_purity branch_markup_share mass_before
        mass_after is_named_body path_figure_count""",
        """title starts_with_label is_date_line precedes_title path_class_count path_suspect_count in_byline
        branch_internal_link_share title_is_inside""",
        # The first four would identify the training blogs. The node classifier misjudges single rows of
        # blogs, so only its means over blocks are used.
        ignored="body_purity body_mass outside_row_count is_news post previous_post next_post",
    ),
    "publisher_row": ScorerConfig(80, 5, 60),  # The corpora have enough sites to need no constraints.
    "suspect": ScorerConfig(
        30, 3, 30, "link_share is_boilerplate is_control", "length_share prose_share path_figure_count"
    ),
    "title": ScorerConfig(
        60, 2, 10, "page_share distinct_share probability similarity feed_share first_share", "mass_before"
    ),
    "part": ScorerConfig(
        200,
        3,
        20,
        """text_recurrence word_recurrence page_share suspect_share anchor_share internal_link_share is_byline
        is_date_line starts_with_label precedes_title title_is_inside is_section is_named""",
        """mass_share min_mass_share max_mass_share feed_share edge_distance
        count_per_page in_named_body is_heading is_caption is_sign_off""",
    ),
    "confidence": ScorerConfig(
        40,
        2,
        60,
        "sample_size container_probability title_probability title_similarity blog_probability",
        "expected_error classifier_error",
    ),
}


def fit_scorer(name: str, samples: Sequence[Samples]) -> Scorer:
    """Return the scorer `name` fitted to `samples`, or the shipped one if they are too few or all alike."""
    targets = np.concatenate([[], *(each.targets for each in samples)]) > 0
    if len(targets) < MIN_SAMPLE_COUNT or targets.all() == targets.any():
        scorer: Scorer = getattr(load_region_model(), name)
        return scorer
    config = SCORER_CONFIGS[name]
    names = tuple(each for each in samples[0].features if each not in config.ignored.split())
    weights = np.concatenate([each.weights for each in samples])
    trees = fit_trees(
        np.concatenate([build_feature_matrix(each.features, names) for each in samples]),
        targets,
        weights / weights.mean(),
        tree_count=config.tree_count,
        depth=config.depth,
        learning_rate=min(10 / config.tree_count, 0.25),
        min_samples_leaf=config.min_leaf_size,
        l2_regularization=5.0,
        max_features=0.4,
        max_bins=63,
        monotonic_cst=[
            (each in config.increasing.split()) - (each in config.decreasing.split()) for each in names
        ],
    )
    return Scorer(names, trees)

"""Fits and cross-validates one `FeatureClassifier`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from blogcrawl.extraction.page_type.model import FeatureClassifier
from blogcrawl.training.estimators.trees import fit_trees

FOLD_COUNT = 5
_LINEAR_PENALTY = 0.5
_TREE_PARAMETERS = {"max_features": 0.25, "l2_regularization": 5, "max_bins": 32}

# Features that can only raise, or only lower, P(post). With few blogs, an unconstrained model learns
# directions that hold only for one of them. A group mean or a difference has the direction of its feature.
_INCREASING_FEATURES = """
    slug_word_count has_date_and_slug in_post_directory has_post_parameter og_is_article has_post_schema
    has_post_class has_comment_class has_article_class post_link_count title_length title_is_in_document_title
    is_dated has_year_near_title body_size body_share body_row_length body_media_count log_odds in_feed
    in_sitemap feed_share post_share has_heading_link has_title_link
    menu_post_share link_text_length
""".split()
_DECREASING_FEATURES = """
    is_listing_url is_root is_small_number is_month_or_year is_pagination in_taxonomy_directory
    has_taxonomy_parent has_taxonomy_affix has_taxonomy_prefix has_listing_slug has_static_page_slug
    has_section_slug in_section_directory is_forum_url is_support_or_shop_url has_listing_parameter
    has_other_schema has_static_page_class has_listing_class has_forum_class container_repeat_count
    has_static_page_title has_listing_title body_link_share body_parent_share heading_link_count
    title_links_elsewhere child_link_count is_in_own_menu missing_class_count missing_class_share
    missing_date_evidence short_link_share quoted_post_count quoting_log_odds same_title_count same_body_count
    link_text_is_number in_documentation_directory
""".split()


@dataclass(frozen=True)
class Dataset:
    """Weighted samples. The arrays have one row for each sample."""

    feature_names: tuple[str, ...]
    samples: NDArray[np.float32]
    labels: NDArray[np.bool_]
    weights: NDArray[np.float64]
    folds: NDArray[np.int64]


@dataclass(frozen=True)
class FittedClassifier:
    """The classifier fitted to all folds, and those fitted without each. All give calibrated log odds."""

    classifier: FeatureClassifier
    fold_classifiers: list[FeatureClassifier]
    held_out_log_odds: NDArray[np.float64]  # For each sample, from the classifier that did not see its fold.


def fit_classifier(dataset: Dataset, tree_count: int = 150, depth: int = 4) -> FittedClassifier:
    """Fit classifiers to `dataset`, and calibrate them on their held-out folds."""
    masks = [dataset.folds != fold for fold in range(FOLD_COUNT)] + [np.ones(len(dataset.folds), np.bool_)]
    *fold_classifiers, classifier = [_fit_ensemble(dataset, mask, tree_count, depth) for mask in masks]
    log_odds = np.zeros(len(dataset.labels))
    for mask, fold_classifier in zip(masks, fold_classifiers, strict=False):
        log_odds[~mask] = fold_classifier.predict_samples(dataset.samples[~mask])
    (scale,), offset = fit_logistic(log_odds[:, None], dataset.labels, dataset.weights, [1])
    return FittedClassifier(
        _rescale_classifier(classifier, scale, offset),
        [_rescale_classifier(each, scale, offset) for each in fold_classifiers],
        scale * log_odds + offset,
    )


def fit_logistic(
    samples: NDArray[Any], labels: NDArray[np.bool_], weights: NDArray[np.float64], directions: Sequence[int]
) -> tuple[NDArray[np.float64], float]:
    """Return the coefficients and intercept of a logistic regression whose signs follow `directions`."""
    matrix = np.column_stack([samples, np.ones(len(samples))]).astype(np.float32)

    def compute_loss(parameters: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        log_odds = matrix @ parameters.astype(np.float32)
        loss = weights @ np.logaddexp(0, np.where(labels, -log_odds, log_odds))
        gradient = (weights * (expit(log_odds) - labels)).astype(np.float32) @ matrix
        return loss + _LINEAR_PENALTY * parameters @ parameters / 2, gradient + _LINEAR_PENALTY * parameters

    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in [*directions, 0]]
    result = minimize(compute_loss, np.zeros(len(bounds)), jac=True, bounds=bounds, options={"maxiter": 150})
    return result.x[:-1], float(result.x[-1])


def _get_direction(name: str) -> int:
    for direction, names in ((-1, _DECREASING_FEATURES), (1, _INCREASING_FEATURES)):
        if name in names:
            return direction
    _, separator, suffix = name.partition("_")
    return _get_direction(suffix) if separator else 0


def _fit_ensemble(
    dataset: Dataset, mask: NDArray[np.bool_], tree_count: int, depth: int
) -> FeatureClassifier:
    samples, labels, weights = dataset.samples[mask], dataset.labels[mask], dataset.weights[mask]
    directions = list(map(_get_direction, dataset.feature_names))
    trees = fit_trees(
        samples,
        labels,
        weights,
        tree_count=tree_count,
        depth=depth,
        monotonic_cst=directions,
        **_TREE_PARAMETERS,
    )
    lower_bounds, upper_bounds = samples.min(axis=0), samples.max(axis=0)
    means, ranges = samples.mean(axis=0), upper_bounds - lower_bounds + 1e-3
    coefficients, intercept = fit_logistic((samples - means) / ranges, labels, weights, directions)
    linear = np.array([lower_bounds, upper_bounds, coefficients / ranges], np.float32)
    # The two are summed here, and calibration then scales the sum to about their mean.
    return _rescale_classifier(
        FeatureClassifier(dataset.feature_names, trees, linear), 1, intercept - means @ linear[2]
    )


def _rescale_classifier(classifier: FeatureClassifier, scale: float, offset: float) -> FeatureClassifier:
    leaf_values, linear = classifier.trees.leaf_values * np.float32(scale), classifier.linear.copy()
    leaf_values[0] += offset
    linear[2] *= scale
    return replace(classifier, trees=replace(classifier.trees, leaf_values=leaf_values), linear=linear)

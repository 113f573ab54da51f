"""Fits the page type model: the single-page classifier, then those that use a blog's evidence."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from blogcrawl.extraction.page_type.model import PageTypeModel, Thresholds, load_page_type_model
from blogcrawl.extraction.page_type.url_features import compute_url_pattern
from blogcrawl.training.estimators.page_type_augmentation import Augmenter, BlogCopy
from blogcrawl.training.estimators.page_type_classifier import (
    FOLD_COUNT,
    Dataset,
    FittedClassifier,
    fit_classifier,
)
from blogcrawl.training.estimators.page_type_simulation import (
    Stage,
    order_pages,
    simulate_crawl,
    stack_records,
)
from blogcrawl.training.page_type_examples import PageExample

MISSED_POST_COST = 1.5  # Relative to an item that is no post.
MISSED_SINGLE_POST_COST = 2  # The pages that callers pass to `extract` are mostly posts.
POSTPONED_POST_COST = 30  # Of a post misclassified as a listing, relative to an extra request.
_COPY_COUNT = 14  # Of each blog. The first is unaltered, and the last _SMALL_COPY_COUNT have few pages.
_SMALL_COPY_COUNT = 4
_SINGLE_PAGE_WEIGHT = 0.6  # Corpora of single pages are mostly news and company sites.
_ONE_POST_LISTING_WEIGHT = 0.1
_GROUP_EXPONENT = -0.6  # The pages of one site, label and URL pattern are far from independent.

type Row = tuple[dict[str, float], bool, float, int]  # Features, label, weight and fold.


@dataclass(frozen=True)
class PageTypeFit:
    """The model fitted to all sites, and for each site a model whose classifiers did not train on it."""

    model: PageTypeModel
    held_out_models: dict[str, PageTypeModel]


def fit_page_type_model(examples: Sequence[PageExample], seed: int = 0) -> PageTypeFit:
    """Fit the model to `examples`. The same examples and `seed` give the same model.

    It takes FOLD_COUNT whole blogs that have both posts and other pages. With fewer, the result is the
    shipped model, which is more accurate than any that they could give.
    """
    examples = [example for example in examples if not example.profile.error]
    blogs = defaultdict[str, list[PageExample]](list)
    for example in examples:
        if example.is_in_blog:
            blogs[example.site].append(example)
    sites = sorted(site for site, pages in blogs.items() if {True, False} <= {page.is_post for page in pages})
    if len(sites) < FOLD_COUNT:
        return PageTypeFit(load_page_type_model(), {})
    folds = {example.site: zlib.crc32(example.site.encode()) % FOLD_COUNT for example in examples}
    folds |= {site: index % FOLD_COUNT for index, site in enumerate(sorted(sites, key=_hash_site))}
    augmenter = Augmenter(list(examples[0].features), np.random.default_rng(seed))

    page_dataset = _build_page_dataset(
        [each for each in examples if each.is_post is not None], folds, augmenter
    )
    page_fit = fit_classifier(page_dataset)
    rows: dict[Stage, list[Row]] = {stage: [] for stage in Stage}
    for site in sites:
        for stage, row in _simulate_copies(blogs[site], folds[site], page_fit, augmenter):
            rows[stage].append(row)
    blog_dataset = _build_dataset(rows[Stage.ON_ARRIVAL] + rows[Stage.FINAL])
    fetch_dataset = _build_dataset(rows[Stage.BEFORE_FETCH])
    blog_fit, fetch_fit = fit_classifier(blog_dataset), fit_classifier(fetch_dataset, tree_count=40)

    thresholds = Thresholds(
        _fit_threshold(page_dataset, page_fit, MISSED_SINGLE_POST_COST),
        _fit_threshold(blog_dataset, blog_fit, MISSED_POST_COST),
        *_fit_deferral_range(blog_dataset, blog_fit),
        _fit_threshold(fetch_dataset, fetch_fit, POSTPONED_POST_COST),
        _estimate_feed_log_odds([page for site in sites for page in blogs[site]]),
        _fit_certain_log_odds(page_dataset, page_fit),
    )
    fits = (page_fit, blog_fit, fetch_fit)
    fold_models = [
        PageTypeModel(page, blog, fetch, thresholds)
        for page, blog, fetch in zip(*(fit.fold_classifiers for fit in fits), strict=True)
    ]
    model = PageTypeModel(page_fit.classifier, blog_fit.classifier, fetch_fit.classifier, thresholds)
    return PageTypeFit(model, {site: fold_models[fold] for site, fold in folds.items()})


def _hash_site(site: str) -> int:
    return zlib.crc32(site.encode())


def _compute_weights(examples: Sequence[PageExample]) -> NDArray[np.float64]:
    groups = [(each.site, each.is_post, compute_url_pattern(each.url)) for each in examples]
    sizes = Counter(groups)
    weights = np.array([sizes[group] ** _GROUP_EXPONENT for group in groups])
    return weights * [1 if each.is_in_blog else _SINGLE_PAGE_WEIGHT for each in examples]


def _stack_features(examples: Sequence[PageExample]) -> NDArray[np.float32]:
    return np.array([list(example.features.values()) for example in examples], np.float32)


def _build_page_dataset(examples: list[PageExample], folds: dict[str, int], augmenter: Augmenter) -> Dataset:
    samples, weights = _stack_features(examples), _compute_weights(examples)
    labels = np.array([example.is_post for example in examples])
    example_folds = np.array([folds[example.site] for example in examples])
    posts, post_weights, post_folds = samples[labels], weights[labels], example_folds[labels]
    listings = augmenter.convert_to_listings(posts, samples[~labels], weights[~labels])
    return Dataset(
        tuple(augmenter.feature_names),
        np.vstack([samples, augmenter.alter_pages(samples, labels), listings]),
        np.concatenate([labels, labels, np.zeros(len(posts), np.bool_)]),
        np.concatenate([weights, weights, _ONE_POST_LISTING_WEIGHT * post_weights]),
        np.concatenate([example_folds, example_folds, post_folds]),
    )


def _simulate_copies(
    blog: list[PageExample], fold: int, page_fit: FittedClassifier, augmenter: Augmenter
) -> Iterator[tuple[Stage, Row]]:
    """Yield rows from crawls of the blog as it is, without its feed and sitemap, and with other changes."""
    generator = augmenter.generator
    original = BlogCopy(blog, _stack_features(blog), stack_records(blog))
    for copy_index in range(_COPY_COUNT):
        pages, samples, records = augmenter.alter_blog(original) if copy_index > 1 else original
        records = records.copy()
        records["log_odds"] = page_fit.fold_classifiers[fold].predict_samples(samples)
        if copy_index > 1:
            records["log_odds"] += augmenter.draw_group_errors(pages)
        for name in ("in_feed", "in_sitemap"):
            records[name] *= copy_index == 0 or (copy_index > 1 and generator.random() < 0.5)
        order, weights = order_pages(pages, records), _compute_weights(pages)
        # Pages of small weight are sampled, because each observation costs time.
        rates = np.minimum(1.5 * weights, 1) * [page.is_post is not None for page in pages]
        if copy_index >= _COPY_COUNT - _SMALL_COPY_COUNT:
            order = _shrink_blog(pages, order, weights, generator)
        is_observed = generator.random((len(pages), len(Stage))) < rates[:, None] / 2
        for index, stage, features in simulate_crawl(pages, records, order, is_observed):
            yield stage, (features, bool(pages[index].is_post), weights[index] / rates[index], fold)


def _shrink_blog(
    pages: list[PageExample],
    order: dict[int, str],
    weights: NDArray[np.float64],
    generator: np.random.Generator,
) -> dict[int, str]:
    """Return `order` for a blog of up to five posts and five other pages."""
    posts = [index for index in order if pages[index].is_post][: generator.integers(1, 6)]
    others = sorted(
        (index for index in order if not pages[index].is_post),
        key=lambda index: generator.random() / weights[index],
    )
    selected = {0, *posts, *others[: generator.integers(6)]}
    return {index: link_text for index, link_text in order.items() if index in selected}


def _build_dataset(rows: list[Row]) -> Dataset:
    features, labels, weights, folds = zip(*rows, strict=True)
    samples = np.array([list(each.values()) for each in features], np.float32)
    return Dataset(tuple(features[0]), samples, np.array(labels), np.array(weights), np.array(folds))


def _fit_threshold(dataset: Dataset, fit: FittedClassifier, miss_cost: float) -> float:
    """Return the probability with the lowest held-out cost. The cost is smoothed, because errors are few."""
    candidates = np.arange(-8, 3, 0.1)
    accepted = expit(2 * (fit.held_out_log_odds - candidates[:, None]))
    costs = np.where(dataset.labels, miss_cost * (1 - accepted), accepted) @ dataset.weights
    return float(expit(candidates[costs.argmin()]))


def _fit_deferral_range(dataset: Dataset, fit: FittedClassifier) -> tuple[float, float]:
    """Return the range of probabilities that contains four in five held-out errors of each kind."""
    log_odds = fit.held_out_log_odds
    missed, false = log_odds[dataset.labels & (log_odds < 0)], log_odds[~dataset.labels & (log_odds > 0)]
    lower, upper = np.quantile([*missed, -1], 0.2), np.quantile([*false, 1], 0.8)
    return float(expit(lower)), float(expit(upper))


def _fit_certain_log_odds(dataset: Dataset, fit: FittedClassifier) -> float:
    """Return the log odds that one in a thousand held-out pages that are no posts exceeds."""
    is_other = ~dataset.labels
    log_odds, weights = fit.held_out_log_odds[is_other], dataset.weights[is_other]
    return float(np.quantile(log_odds, 0.999, weights=weights, method="inverted_cdf"))


def _estimate_feed_log_odds(pages: list[PageExample]) -> float:
    """Return the log likelihood ratio of having a feed entry, between posts and other pages."""
    counts = Counter((page.is_post, bool(page.profile.get_record()["in_feed"])) for page in pages)
    post_rate, other_rate = (
        (counts[label, True] + 1) / (counts[label, True] + counts[label, False] + 2)
        for label in (True, False)
    )
    return float(np.log(post_rate / other_rate))

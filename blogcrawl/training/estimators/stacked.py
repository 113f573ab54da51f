"""Fits the stacked classifier."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from blogcrawl.extraction.classifiers.context import LinearScores, compute_first_inputs, compute_second_inputs
from blogcrawl.extraction.classifiers.ngrams import (
    BUCKET_COUNT,
    Ngrams,
    abbreviate_texts,
    group_markup,
    hash_markup,
    hash_texts,
)
from blogcrawl.extraction.classifiers.stacked import Stacked, run_network
from blogcrawl.extraction.html.table import POST, TITLE, FloatArray, IntArray
from blogcrawl.training.alignment import find_labelled_container
from blogcrawl.training.augmentation import iter_simplified_examples
from blogcrawl.training.example import Example

MIN_SITE_COUNT = 3  # An n-gram must be a convention that several sites share.
INNER_FOLD_COUNT = 4
NGRAM_PENALTY = 1.0
HIDDEN_UNIT_COUNT = 32
NETWORK_PENALTY = 0.03
EPOCH_COUNT = 10
MIN_STEP_COUNT = 160  # Of gradient descent. A small corpus needs more epochs.
MIN_BATCH_COUNT = 8  # In an epoch.
ROWS_PER_PAGE = 50

# For each head, the Boolean target and the weight of each row. Both are shaped (heads, rows).
type Targets = tuple[FloatArray, FloatArray]
type Layers = tuple[FloatArray, FloatArray]  # The hidden layer and the output layer.


def fit_stacked(examples: Sequence[Example], seed: int = 0) -> Stacked:
    """Return a classifier fitted to `examples`, which are posts with labelled rows."""
    return fit_stacked_folds(examples, seed)[0]


def fit_stacked_folds(examples: Sequence[Example], seed: int = 0) -> tuple[Stacked, dict[str, Stacked]]:
    """Return the classifier, and for each site a variant that was fitted without that site.

    The classifier is the average of the variants. Each stage is fitted to the previous one's results on
    held-out sites, because results on training pages are overconfident.
    """
    random = np.random.default_rng(seed)
    examples = [*examples, *iter_simplified_examples(examples, random)]
    site_names, sites = np.unique([example.site for example in examples], return_inverse=True)
    folds = sites % INNER_FOLD_COUNT
    markup_weights, text_weights, scores = _fit_linear_stage(examples, sites)
    inputs = [
        compute_first_inputs(example.table, example.features, page_scores)
        for example, page_scores in zip(examples, scores, strict=True)
    ]
    first = _fit_fold_networks(examples, inputs, folds, random)
    for index, (example, fold) in enumerate(zip(examples, folds, strict=True)):
        probabilities = run_network(example.table, inputs[index], *first[fold])
        inputs[index] = compute_second_inputs(example.table, inputs[index], scores[index], probabilities)
    second = _fit_fold_networks(examples, inputs, folds, random)
    classifier = Stacked(
        _round_weights(markup_weights.mean(axis=0)),
        _round_weights(text_weights.mean(axis=0)),
        *_merge_networks(first),
        *_merge_networks(second),
    )
    variants = [
        Stacked(markup_weights[fold], text_weights[fold], *first[fold], *second[fold])
        for fold in range(INNER_FOLD_COUNT)
    ]
    return classifier, {
        site: variants[index % len(variants)] for index, site in enumerate(site_names.tolist())
    }


def _round_weights(weights: FloatArray) -> FloatArray:
    """Round `weights` to half precision, which halves the size of the compressed model."""
    return weights.astype(np.float16).astype(np.float32)


def _build_targets(example: Example) -> tuple[Targets, Targets]:
    """Return the targets of MARKUP_HEADS and of TEXT_HEADS."""
    table, labels, weights = example.table, example.labels, example.weights
    is_post = labels == POST
    container = find_labelled_container(table, labels)
    is_inside = table.mask_subtrees(container)
    is_inside[container] = False
    total, post, title = (table.sum_subtrees(weights * mask) for mask in (1, is_post, labels == TITLE))
    sizes = np.sqrt(np.maximum(total, 0) / max(weights.sum(), 1e-9))
    contains_post = post > 0.2 * np.minimum(total, post[0])
    is_container = (post >= 0.8 * post[0]) & (post >= 0.8 * total)
    markup_targets = (
        np.array([contains_post, is_container, contains_post, title > 0.5 * total]),
        np.array([sizes, sizes * (sizes > 0.2), sizes * is_inside, sizes]),
    )
    text_weights = np.array([weights, weights * is_inside]) / 3
    return markup_targets, (
        np.array([is_post, is_post])[:, table.text_rows],
        text_weights[:, table.text_rows],
    )


def _fit_linear_stage(
    examples: Sequence[Example], sites: IntArray
) -> tuple[FloatArray, FloatArray, list[LinearScores]]:
    """Return each fold's markup weights and text weights, and each page's out-of-fold scores."""
    markup_targets, text_targets = zip(*map(_build_targets, examples), strict=True)
    grouped = [group_markup(example.table) for example in examples]
    markup = [[strings[group] for group in groups.tolist()] for strings, groups in grouped]
    texts = [abbreviate_texts(example.table) for example in examples]
    markup_weights, markup_scores = _fit_ngram_weights(markup, hash_markup, markup_targets, sites)
    text_weights, text_scores = _fit_ngram_weights(texts, hash_texts, text_targets, sites)
    scores = map(LinearScores, markup_scores, text_scores, [groups for _, groups in grouped])
    return markup_weights, text_weights, list(scores)


def _fit_ngram_weights(
    strings: Sequence[list[str]],
    hash_strings: Callable[[list[str]], Ngrams],
    targets: Sequence[Targets],
    sites: IntArray,
) -> tuple[FloatArray, list[FloatArray]]:
    """Return weights shaped (folds, BUCKET_COUNT, heads), and each page's out-of-fold scores.

    `strings`, `targets` and `sites` have one entry for each page. Rows with equal strings share a sample.
    """
    indexes: dict[str, int] = {}
    samples = np.array([indexes.setdefault(each, len(indexes)) for each in chain.from_iterable(strings)])
    buckets, offsets = hash_strings(list(indexes))
    lengths, row_counts = np.diff(offsets), list(map(len, strings))
    matrix = sparse.csr_array(
        (np.repeat(lengths**-0.5, lengths), buckets, offsets), (len(indexes), BUCKET_COUNT)
    )
    row_sites = np.repeat(sites, row_counts)
    site_buckets = sparse.csr_array((np.ones(len(samples)), (row_sites, samples))) @ matrix
    min_site_count = min(MIN_SITE_COUNT, int(sites.max()) + 1)
    is_shared = np.bincount(site_buckets.indices, minlength=BUCKET_COUNT) >= min_site_count
    shared_matrix = matrix[:, is_shared]
    labels, row_weights = (np.concatenate(part, axis=1) for part in zip(*targets, strict=True))
    weights = np.zeros((INNER_FOLD_COUNT, BUCKET_COUNT, len(labels)), np.float32)
    scores = np.zeros(labels.shape)
    for fold in range(INNER_FOLD_COUNT):
        is_held_out = row_sites % INNER_FOLD_COUNT == fold
        for head, head_labels in enumerate(labels):
            weights[fold, is_shared, head] = _fit_head(
                shared_matrix, samples, head_labels, row_weights[head] * ~is_held_out
            )
        scores[:, is_held_out] = (matrix @ weights[fold])[samples[is_held_out]].T
    return weights, np.split(scores, np.cumsum(row_counts)[:-1], axis=1)


def _fit_head(
    matrix: sparse.csr_array, samples: IntArray, labels: FloatArray, weights: FloatArray
) -> FloatArray:
    """Return a coefficient for each column. The intercept is omitted, so that 0 means no evidence."""
    totals = np.bincount(2 * samples + labels, weights)  # For each row of `matrix`, as negative and positive.
    indexes, is_positive = np.divmod(totals.nonzero()[0], 2)
    if len(np.unique(is_positive)) < 2:
        return np.zeros(matrix.shape[1])
    regression = LogisticRegression(alpha=NGRAM_PENALTY, solver="newton-cg", tol=1e-4)
    return regression.fit(matrix[indexes], is_positive, totals[totals != 0]).coef_[0]


def _fit_fold_networks(
    examples: Sequence[Example], inputs: Sequence[FloatArray], folds: IntArray, random: np.random.Generator
) -> list[Layers]:
    """Return a network for each fold, fitted to the other folds, or to everything if there is no other."""
    networks = []
    for fold in range(INNER_FOLD_COUNT):
        indexes = np.flatnonzero((folds != fold) | (folds.max() == 0)).tolist()
        networks.append(_fit_network([examples[i] for i in indexes], [inputs[i] for i in indexes], random))
    return networks


def _merge_networks(networks: Sequence[Layers]) -> Layers:
    """Return one wide network that averages the logits of `networks`."""
    hidden, outputs = zip(*networks, strict=True)
    bias = sum(output[-1] for output in outputs)
    return np.hstack(hidden), np.vstack([*(output[:-1] for output in outputs), bias]) / len(networks)


def _fit_network(
    examples: Sequence[Example], inputs: Sequence[FloatArray], random: np.random.Generator
) -> Layers:
    samples = []
    for example, page_inputs in zip(examples, inputs, strict=True):
        rows = example.table.text_rows
        weights = example.weights_with_title[rows]
        rates = np.minimum(weights * ROWS_PER_PAGE / max(weights.sum(), 1e-9), 1)
        indexes = np.flatnonzero(random.random(len(rates)) < rates)
        samples.append(
            (page_inputs.T[indexes], example.labels[rows[indexes]], weights[indexes] / rates[indexes])
        )
    matrix, labels, weights = (np.concatenate(part) for part in zip(*samples, strict=True))
    mean, scale = matrix.mean(axis=0), matrix.std(axis=0) + 0.05
    matrix, weights = (matrix - mean) / scale, (weights / weights.mean()).astype(np.float32)
    batch_size = min(512, len(matrix) // MIN_BATCH_COUNT + 1)
    batch_count = -(-len(matrix) // batch_size)
    network = MLPClassifier(
        (HIDDEN_UNIT_COUNT,),
        alpha=NETWORK_PENALTY,
        batch_size=batch_size,
        learning_rate_init=0.002,
        random_state=np.random.RandomState(random.integers(2**31)),
    )
    epochs = []
    for _ in range(max(EPOCH_COUNT, MIN_STEP_COUNT // batch_count)):
        network.partial_fit(matrix, labels, sample_weight=weights, classes=range(3))
        epochs.append([np.vstack(layer) for layer in zip(network.coefs_, network.intercepts_, strict=True)])
    # The mean of the later epochs has less variance than the last one.
    hidden, output = (np.mean(layer, axis=0) for layer in zip(*epochs[len(epochs) // 3 :], strict=True))
    hidden[:-1] /= scale[:, None]
    hidden[-1] -= mean @ hidden[:-1]
    return hidden, output

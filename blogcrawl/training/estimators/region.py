"""Fits the region model to single pages and to samples of whole blogs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from blogcrawl.extraction.regions.confidence import compute_confidence_features
from blogcrawl.extraction.regions.container import find_best_container
from blogcrawl.extraction.regions.continuations import build_body
from blogcrawl.extraction.regions.model import SCORER_NAMES, RegionModel
from blogcrawl.extraction.regions.prediction import get_title
from blogcrawl.extraction.regions.row_features import compute_site_features
from blogcrawl.extraction.regions.selection import select_rows
from blogcrawl.extraction.template.induction import SAMPLE_SIZE, fit_template
from blogcrawl.extraction.template.sample_page import build_sample
from blogcrawl.training.estimators.region_augmentation import move_junk_into_body
from blogcrawl.training.estimators.region_samples import (
    RegionExample,
    Samples,
    iter_container_samples,
    iter_misclassified_row_samples,
    iter_row_samples,
    iter_suspect_samples,
)
from blogcrawl.training.estimators.region_scorers import fit_scorer
from blogcrawl.training.estimators.region_template_samples import iter_part_samples, iter_title_samples

type Blog = Sequence[RegionExample]
type NamedSamples = Iterator[tuple[str, Samples]]  # Each with the name of its scorer.

BLOG_WEIGHT = 7  # A blog counts as this many single pages.
# The weight of a single page for `blog_row` and `confidence`, and of a blog for `publisher_row`.
OTHER_KIND_WEIGHT = 0.15
SITE_BLOG_WEIGHT = 30  # To treat a blog as a publisher loses more than the opposite mistake does.
_VARIANT_SIZE = 8  # The posts in each derived copy of a blog.


def fit_region_model(pages: Sequence[RegionExample], blogs: Sequence[Blog]) -> RegionModel:
    """Return a model fitted to single `pages` and to the posts of `blogs`, in the order of a crawl's sample.

    The probabilities of each example should come from a node classifier that was not fitted to its site.
    """
    random = np.random.default_rng(0)
    halves = [(pages[index::2], blogs[index::2]) for index in range(2)]
    samples = [list(iter_named_samples(*half, random)) for half in halves]
    # The confidence scorer is fitted to the other scorers' results on sites that they were not fitted to.
    confidence_samples = [
        ("confidence", each)
        for half, other_samples in zip(halves, reversed(samples), strict=True)
        for each in _iter_confidence_samples(*half, fit_scorers(other_samples))
    ]
    return fit_scorers([*samples[0], *samples[1], *confidence_samples])


def fit_scorers(named_samples: Iterable[tuple[str, Samples]]) -> RegionModel:
    """Return a model in which each scorer is fitted to the samples with its name."""
    samples = defaultdict(list)
    for name, each in named_samples:
        samples[name].append(each)
    return RegionModel(*(fit_scorer(name, samples[name]) for name in SCORER_NAMES))


def iter_named_samples(
    pages: Iterable[RegionExample], blogs: Iterable[Blog], random: np.random.Generator
) -> NamedSamples:
    """Yield the samples of every scorer but `confidence`."""
    for example in pages:
        yield from _iter_page_samples(example, 1, is_blog=False)
    for blog in blogs:
        weight = BLOG_WEIGHT / len(blog)
        for index, post in enumerate(blog):
            yield from _iter_page_samples(post, weight, is_blog=True)
            if index % 2:
                yield from _iter_page_samples(post.simplify(random), weight, is_blog=True)
            else:
                yield from (("blog_row", each.scale(weight)) for each in _iter_derived_rows(post, random))
        yield from _iter_template_samples(blog, random)


def _iter_derived_rows(post: RegionExample, random: np.random.Generator) -> Iterator[Samples]:
    """Yield samples of junk in a container, and of an author's block that looks like junk. Both are rare."""
    table = post.classified.table
    parent_body = build_body(table, [int(table.parents[post.containers[-1]])])
    yield from (each.scale(0.5) for each in iter_row_samples(post, parent_body))
    yield from (each.scale(2) for each in iter_misclassified_row_samples(post, random))


def _iter_page_samples(example: RegionExample, weight: float, *, is_blog: bool) -> NamedSamples:
    classified = example.classified
    yield from (("container", each.scale(weight)) for each in iter_container_samples(example))
    yield from (("suspect", each.scale(weight)) for each in iter_suspect_samples(example))
    # The labels of a corpus can be snippets, or include a summary outside the container.
    container = example.containers[0] if is_blog else find_best_container(classified.table, classified.post)
    body = build_body(classified.table, [container])
    for each in iter_row_samples(example, body):
        yield "blog_row", each.scale(weight * (1 if is_blog else OTHER_KIND_WEIGHT))
        if example.page:
            yield "publisher_row", each.scale(weight * (OTHER_KIND_WEIGHT if is_blog else 1))
    if example.page:
        features = compute_site_features(classified, body, len(example.page.html))
        site_weight = weight * SITE_BLOG_WEIGHT / BLOG_WEIGHT if is_blog else weight
        yield "site", Samples.from_one(features, is_blog, site_weight)


def _iter_template_samples(blog: Blog, random: np.random.Generator) -> NamedSamples:
    posts = {post.page: post for post in blog[:SAMPLE_SIZE] if post.page}
    for page in build_sample([(page, post.classified) for page, post in posts.items()]):
        for each in iter_container_samples(posts[page.page], page):
            yield "container", each.scale(BLOG_WEIGHT / len(posts))
    yield from (("title", each) for each in iter_title_samples(blog))
    variants = [move_junk_into_body(posts, random) for posts in (blog[:_VARIANT_SIZE], blog[-_VARIANT_SIZE:])]
    for variant in (blog, *variants):
        yield from (("part", each) for each in iter_part_samples(variant, random))


def _iter_confidence_samples(
    pages: Iterable[RegionExample], blogs: Sequence[Blog], model: RegionModel
) -> Iterator[Samples]:
    weighted = [(page, OTHER_KIND_WEIGHT) for page in pages]
    for example, weight in [*weighted, *((post, 1) for blog in blogs for post in blog[: SAMPLE_SIZE // 2])]:
        if example.text is not None and example.page:
            selection = select_rows(example.classified, model, len(example.page.html))
            title = get_title(example.page, selection.title_row)
            is_perfect = example.is_perfect(title, example.page, selection.body_rows)
            features = compute_confidence_features(example.classified, selection)
            yield Samples.from_one(features, is_perfect, weight)
    for blog in blogs:
        posts = {post.page: post for post in blog[:SAMPLE_SIZE] if post.page}
        sample = build_sample([(page, post.classified) for page, post in posts.items()])
        if result := fit_template(sample, model):
            for page, features in result.confidence_features.items():
                region = result.template.apply(page, model)
                is_perfect = bool(
                    region and posts[page].is_perfect(region.title, region.page, region.body_rows)
                )
                yield Samples.from_one(features, is_perfect)

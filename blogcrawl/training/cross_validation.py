"""Assigns sites to folds, and scores each fold with models that were fitted without it."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import process_time

import numpy as np
from sklearn.model_selection import GroupKFold

from blogcrawl.extraction.extractor import extract_post
from blogcrawl.extraction.model import Model, save_model
from blogcrawl.extraction.page import Page
from blogcrawl.extraction.regions.classification import classify_page
from blogcrawl.processing.blog import extract_blog
from blogcrawl.processing.tasks import ExtractionConfig, parse_document
from blogcrawl.training.alignment import UNKNOWN
from blogcrawl.training.dataset import Dataset, IndexEntry
from blogcrawl.training.files import TrainingError
from blogcrawl.training.labelling import LabelledPage
from blogcrawl.training.metrics import (
    PERFECT_TEXT_F1,
    BlogScore,
    PageScore,
    compute_text_f1,
    count_snippets,
    tokenize,
)
from blogcrawl.training.tasks import TaskRunner


@dataclass
class Evaluation:
    """One model's results on sites that it was not fitted to."""

    pages: dict[IndexEntry, PageScore] = field(default_factory=dict)
    blogs: dict[str, BlogScore] = field(default_factory=dict)  # By the blog's URL.


def assign_folds(dataset: Dataset, fold_count: int, seed: int) -> dict[str, int]:
    """Return the fold of each site. Raise TrainingError if a fold would have no labelled post."""
    post_sites = [entry.site for entry in dataset.entries if entry.is_labelled]
    if len(set(post_sites)) < fold_count:
        raise TrainingError(
            f"{', '.join(dict.fromkeys(entry.corpus for entry in dataset.entries))}: too few sites for"
            f" {fold_count} folds (posts: {len(post_sites)}, sites: {len(set(post_sites))}). To correct a"
            " shipped model with a few pages, add --base stacked. To fit new models to them, add --folds 0."
        )
    # GroupKFold balances the folds' sizes only without shuffling, so the seed permutes the group numbers.
    sites = sorted({entry.site for entry in dataset.entries})
    numbers = dict(zip(sites, np.random.default_rng(seed).permutation(len(sites)).tolist(), strict=True))
    folds = {site: number % fold_count for site, number in numbers.items()}
    splits = GroupKFold(fold_count).split(post_sites, groups=[numbers[site] for site in post_sites])
    return folds | {post_sites[index]: fold for fold, (_, indexes) in enumerate(splits) for index in indexes}


def evaluate_folds(
    folds: Sequence[tuple[Dataset, Mapping[str, Model]]],
    blog_model_names: Collection[str],
    cache_directory: Path,
    runner: TaskRunner,
) -> dict[str, Evaluation]:
    """Score the models of each fold on its pages, and those in `blog_model_names` on its whole blogs."""
    page_tasks, blog_tasks = [], {}
    for fold, (dataset, models) in enumerate(folds):
        posts = dataset.select(lambda entry: entry.is_labelled or entry.skip_reason)
        page_tasks += [(batch, models) for batch in posts.split_batches()]
        for name in blog_model_names:
            save_model(models[name], model_path := cache_directory / f"{name}-{fold}.model")
            for blog_url, blog in dataset.group_blogs().items():
                if any(entry.is_post for entry in blog.entries):
                    blog_tasks[name, blog_url] = (blog, ExtractionConfig(blog_url, str(model_path)))
    evaluations = defaultdict[str, Evaluation](Evaluation)
    for results in runner.run("Scoring single pages", _score_batch, page_tasks):
        for name, entry, score in results:
            evaluations[name].pages[entry] = score
    if blog_tasks:
        blog_scores = runner.run("Scoring whole blogs", score_blog, list(blog_tasks.values()))
        for (name, blog_url), blog_score in zip(blog_tasks, blog_scores, strict=True):
            evaluations[name].blogs[blog_url] = blog_score
    return evaluations


def score_blog(blog: Dataset, config: ExtractionConfig) -> BlogScore:
    """Extract all pages of `blog` as a crawl does. A page of unknown kind is neither found nor false."""
    sources = [entry.load_page().source for entry in blog.entries]
    results = extract_blog([source.document for source in sources], config)
    items = [
        (source, result.item) for source, result in zip(sources, results, strict=True) if not result.rejection
    ]
    return BlogScore(
        post_count=sum(source.is_post is True for source in sources),
        found_count=sum(source.is_post is True for source, _ in items),
        perfect_count=sum(
            (not source.title or tokenize(item["title"]) == tokenize(source.title))
            and (source.text is None or compute_text_f1(item["text"], source.text) >= PERFECT_TEXT_F1)
            for source, item in items
            if source.is_post
        ),
        false_count=sum(source.is_post is False for source, _ in items),
    )


def score_page(labelled: LabelledPage, model: Model) -> PageScore:
    """Extract `labelled` without a template, as `blogcrawl.extract` does, and compare the result."""
    source, page = labelled.source, parse_input_page(labelled)
    start_time = process_time()
    post = extract_post(page, model)
    seconds = process_time() - start_time
    pairs = np.zeros(0, int)
    if source.text and (labels := labelled.labels) is not None:  # Labels from snippets are partly inferred.
        predicted = classify_page(labelled.page, model.classifier).probabilities.argmax(axis=1)
        pairs = (3 * labels + predicted)[(labels != UNKNOWN) & (labelled.page.table.char_counts > 0)]
    hit_count = count_snippets(post.text, source.must_have)
    return PageScore(
        seconds=seconds,
        confusion_matrix=np.bincount(pairs, minlength=9).reshape(3, 3),
        text_f1=compute_text_f1(post.text, source.text) if source.text else None,
        is_title_correct=None if source.title is None else tokenize(post.title) == tokenize(source.title),
        snippet_hit_count=hit_count,
        snippet_error_count=len(source.must_have)
        - hit_count
        + count_snippets(post.text, source.must_not_have),
    )


def parse_input_page(labelled: LabelledPage) -> Page:
    """Return the page as a crawl sees it, with its table built. An annotation may have split its rows."""
    page = parse_document(labelled.source.document) if labelled.source.annotation_path else labelled.page
    _ = page.table, page.structured_data
    return page


def _score_batch(batch: Dataset, models: Mapping[str, Model]) -> list[tuple[str, IndexEntry, PageScore]]:
    results = []
    for entry in batch.entries:
        labelled = entry.load_page()
        if labelled.source.text or labelled.source.must_have:
            results += [(name, entry, score_page(labelled, model)) for name, model in models.items()]
    return results

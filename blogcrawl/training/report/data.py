"""Builds the content of report.json from the results of cross-validation."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import Any

from blogcrawl.extraction.extractor import extract_post
from blogcrawl.training.config import TrainingConfig
from blogcrawl.training.cross_validation import Evaluation, parse_input_page
from blogcrawl.training.dataset import Dataset, IndexEntry
from blogcrawl.training.differences import compare_post
from blogcrawl.training.fitting import MIN_BLOG_COUNT, Fit, count_complete_blogs
from blogcrawl.training.metrics import summarize_blogs, summarize_pages
from blogcrawl.training.report import REPORT_HEADER, Report

WORST_PAGE_COUNT = 10


@dataclass(frozen=True)
class ModelResult:
    """The fits and scores of one config."""

    config: TrainingConfig
    fit: Fit | None  # To all sites. A variant has none.
    fold_fits: Sequence[Fit]
    evaluation: Evaluation


def build_training_report(
    results: Mapping[str, ModelResult], dataset: Dataset, folds: Mapping[str, int]
) -> Report:
    """Return the report on `results`. `folds` has the fold of each site, or is empty."""
    first_result, blog_count = next(iter(results.values())), count_complete_blogs(dataset)
    summaries = {name: _summarize_result(result, folds) for name, result in results.items()}
    models = {name: summary for name, summary in summaries.items() if results[name].fit}
    return REPORT_HEADER | {
        "folds": len(first_result.fold_fits),
        "seed": first_result.config.seed,
        "sites": len({entry.site for entry in dataset.entries if entry.is_labelled}),
        "corpora": _summarize_corpora(dataset.entries),
        "parts": {"fitted": blog_count >= MIN_BLOG_COUNT, "blogs": blog_count, "min_blogs": MIN_BLOG_COUNT},
        # Of equal models the last wins, as the default one is listed last.
        "best_model": max(reversed(models), key=lambda name: _get_rank(models[name])) if folds else None,
        "models": models,
        "variants": {name: summary for name, summary in summaries.items() if name not in models},
    }


def _summarize_corpora(entries: Sequence[IndexEntry]) -> dict[str, dict[str, Any]]:
    """Return the page counts of each corpus, and why each skipped page was skipped."""
    entries_by_corpus = defaultdict(list)
    for entry in entries:
        entries_by_corpus[entry.corpus].append(entry)
    return {
        corpus: {
            "pages": len(group),
            "labelled": sum(entry.is_labelled for entry in group),
            "not_posts": sum(entry.is_post is False for entry in group),
            "skipped": {entry.name: entry.skip_reason for entry in group if entry.skip_reason},
        }
        for corpus, group in entries_by_corpus.items()
    }


def _get_rank(summary: Mapping[str, Any]) -> tuple[float, ...]:
    """Return the key by which models are ranked. The score on whole blogs is the most significant."""
    blog_scores, scores = summary["blog_scores"] or {}, summary["scores"]
    values = blog_scores.get("perfect"), scores["text_f1"], scores["snippet_f1"], scores["titles_right"]
    return tuple(value or 0 for value in values)


def _summarize_result(result: ModelResult, folds: Mapping[str, int]) -> dict[str, Any]:
    pages, blogs = result.evaluation.pages, result.evaluation.blogs
    scores_by_corpus = defaultdict(list)
    for entry, score in sorted(pages.items(), key=lambda pair: pair[0].corpus):
        scores_by_corpus[entry.corpus].append(score)
    blog_post_scores = [score for entry, score in pages.items() if entry.blog_url]
    fits = [result.fit] if result.fit else result.fold_fits
    return {
        "recipe": result.config.to_json(),
        "training_seconds": round(fmean(fit.seconds for fit in fits), 2),
        "ms_per_page": round(1000 * fmean(score.seconds for score in pages.values()), 3) if pages else None,
        "scores": summarize_pages(list(pages.values())),
        "scores_by_corpus": {corpus: summarize_pages(scores) for corpus, scores in scores_by_corpus.items()},
        "blog_post_scores": summarize_pages(blog_post_scores) if blog_post_scores else None,
        "blog_scores": summarize_blogs(blogs.values()),
        "scores_by_blog": {blog_url: score.to_json() for blog_url, score in sorted(blogs.items())},
        "worst_pages": list(_iter_worst_pages(result, folds)) if result.fit else [],
        "details": result.fit.details if result.fit else {},
    }


def _iter_worst_pages(result: ModelResult, folds: Mapping[str, int]) -> Iterator[dict[str, Any]]:
    """Yield the imperfect pages with the lowest text F1, one for each site. Their text is extracted again."""
    scores = result.evaluation.pages
    text_f1s = {entry: score.text_f1 or 0 for entry, score in scores.items() if score.is_perfect is False}
    worst_by_site: dict[str, IndexEntry] = {}
    for entry in sorted(text_f1s, key=text_f1s.__getitem__):
        worst_by_site.setdefault(entry.site, entry)
    for entry in islice(worst_by_site.values(), WORST_PAGE_COUNT):
        labelled = entry.load_page()
        post = extract_post(parse_input_page(labelled), result.fold_fits[folds[entry.site]].model)
        yield compare_post(labelled.source, post)

"""Fits the page type model to corpora, and scores it on each blog with a model that did not train on it.

Usage: python -m benchmarks.page_type CORPUS.jsonl.zst... [--out models/page_type.npz] [--errors]
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from compression import zstd
from pathlib import Path
from statistics import fmean
from typing import Any

from blogcrawl.extraction.entry import SourceEntry
from blogcrawl.extraction.page_type.evidence import Verdict
from blogcrawl.extraction.page_type.model import compute_probability, save_page_type_model
from blogcrawl.processing.document import Document
from blogcrawl.training.estimators.page_type_model import PageTypeFit, fit_page_type_model
from blogcrawl.training.estimators.page_type_simulation import classify_blog
from blogcrawl.training.generated_blogs import build_generated_records
from blogcrawl.training.page_type_examples import LabelledDocument, PageExample, build_page_examples


def read_records(paths: Iterable[Path]) -> Iterator[dict[str, Any]]:
    """Yield the records of Zstandard-compressed JSON Lines corpora."""
    for path in paths:
        with zstd.open(path) as lines:
            yield from map(json.loads, lines)


def build_document(record: dict[str, Any]) -> LabelledDocument:
    """Return the page and the label of a corpus record."""
    document = Document(
        record["url"],
        "",
        record["html"].encode(errors="replace"),
        {"content-type": "text/html; charset=utf-8"},
        entry=SourceEntry.from_json(record["entry"]) if "entry" in record else None,
        in_sitemap=record.get("in_sitemap", False),
    )
    is_post = None if record["kind"] == "unknown" else record["kind"] == "article"
    return LabelledDocument(document, is_post, record.get("blog"))


def print_scores(examples: Sequence[PageExample], fit: PageTypeFit, *, list_errors: bool = False) -> None:
    """Print the held-out errors of decisions on single pages, and of decisions within each blog."""
    counts, blogs = Counter[str](), defaultdict[str, list[PageExample]](list)
    for page in examples:
        model = fit.held_out_models.get(page.site, fit.model)
        probability = compute_probability(model.page_classifier.predict(page.features))
        is_post = not page.profile.error and probability > model.thresholds.page
        method = "single blog page" if page.is_in_blog else "single corpus page"
        counts[f"{method}: {_describe_outcome(page.is_post, is_post)}"] += 1
        if page.is_in_blog:
            blogs[page.site].append(page)
    found_shares = []
    for site, pages in blogs.items():
        decisions = classify_blog(pages, fit.held_out_models.get(site, fit.model))
        pairs = list(zip(pages, decisions, strict=True))
        found_shares.append(fmean(each.verdict is Verdict.POST for page, each in pairs if page.is_post))
        for page, decision in pairs:
            outcome = _describe_outcome(page.is_post, decision.verdict is Verdict.POST)
            counts[f"within its blog: {outcome}"] += 1
            if list_errors and outcome in ("false", "missed"):
                print(outcome, page.url, f"{decision.probability:.2f}", page.profile.error or "")
    for name, count in sorted(counts.items()):
        print(f"{name} {count}")
    print(f"within its blog: share found, averaged over blogs {fmean(found_shares):.4f}")


def _describe_outcome(expected: bool | None, actual: bool) -> str:
    if expected is None:
        return "unlabelled"
    return ("found" if actual else "missed") if expected else ("false" if actual else "rejected")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, help="write the model that is fitted to all sites")
    parser.add_argument("--errors", action="store_true", help="list each wrong decision within a blog")
    options = parser.parse_args()
    examples = list(build_page_examples(map(build_document, read_records(options.corpora))))
    fit = fit_page_type_model(
        [*examples, *build_page_examples(map(build_document, build_generated_records()))]
    )
    if options.out:
        save_page_type_model(fit.model, options.out)
    print_scores(examples, fit, list_errors=options.errors)


if __name__ == "__main__":
    main()

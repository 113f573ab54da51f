"""Corrects each blog that a weakened model breaks with three pages, and scores the blog's other posts.

Usage: python -m benchmarks.corrections SHARED_DIRECTORY CORPUS.jsonl.zst [--seed N] [--only TEXT] [--shipped]
"""

import argparse
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.page_type import build_document, read_records
from blogcrawl.extraction.corrections.labels import expand_page
from blogcrawl.extraction.model import Model, load_model, save_model
from blogcrawl.extraction.regions.model import Scorer
from blogcrawl.processing.blog import extract_blog
from blogcrawl.processing.sampling import compute_sample_order, fit_template, order_candidates
from blogcrawl.processing.tasks import ExtractionConfig, PageResult, parse_document
from blogcrawl.training.alignment import align_text
from blogcrawl.training.annotations import Annotation
from blogcrawl.training.corrections.fitting import fit_corrections

ANNOTATED_PAGE_COUNT = 3
MAX_POST_COUNT = 23
MIN_CLEAN_SHARE = 0.95  # Of perfect posts.
MAX_BROKEN_SHARE = 0.5

type Record = dict[str, Any]


class BlogScore(NamedTuple):
    """Counts of the posts that were not annotated."""

    post_count: int
    perfect_before: int
    perfect_after: int


def weaken_model(seed: int) -> Model:
    """Return the heuristic classifier, with region scorers whose input columns are shuffled."""
    model, generator = load_model("heuristic"), random.Random(seed)
    scorers = {}
    for name in ("container", "blog_row", "publisher_row", "suspect", "part"):
        scorer = getattr(model.region, name)
        names = generator.sample(scorer.feature_names, len(scorer.feature_names))
        scorers[name] = Scorer(tuple(names), scorer.trees)
    return replace(model, custom_region=replace(model.region, **scorers))


def score_blog(records: Sequence[Record], model: str | None) -> BlogScore:
    """Annotate one page at a time, as a user does: the first that is still wrong, or else the next."""
    documents = [build_document(record).document for record in records]
    config = ExtractionConfig(records[0]["blog"], model)
    before = after = list(map(_is_perfect, extract_blog(documents, config), records))
    update = fit_template(order_candidates(documents), config)  # A crawl's state has this template.
    templates = update.apply(()) if update else ()
    annotations: dict[int, Annotation] = {}
    while len(annotations) < ANNOTATED_PAGE_COUNT and not (annotations and all(after)):
        index = min(set(range(len(records))) - annotations.keys(), key=lambda index: (after[index], index))
        page = expand_page(parse_document(documents[index]))
        labels, _ = align_text(page.table, records[index]["title"], records[index]["text"])
        annotations[index] = Annotation(page, labels)
        corrections = fit_corrections(annotations.values(), load_model(model), templates)
        config = replace(config, corrections=corrections)
        after = list(map(_is_perfect, extract_blog(documents, config), records))
    others = set(range(len(records))) - annotations.keys()
    return BlogScore(len(others), sum(before[i] for i in others), sum(after[i] for i in others))


def read_blogs(corpus: Path) -> Iterator[list[Record]]:
    """Yield a sample of the posts of each blog that has at least five besides the annotated ones."""
    for _, records in groupby(read_records([corpus]), lambda record: record["blog"]):
        posts = [record for record in records if record["kind"] == "article"]
        if len(posts) >= ANNOTATED_PAGE_COUNT + 5:
            yield sorted(posts, key=lambda record: compute_sample_order(record["url"]))[:MAX_POST_COUNT]


def print_summary(scores: Sequence[BlogScore]) -> None:
    """Print how many blogs became clean, and how many lost a perfect post."""
    for kind, max_share in (("broken", MAX_BROKEN_SHARE), ("not clean", MIN_CLEAN_SHARE)):
        group = [score for score in scores if score.perfect_before < max_share * score.post_count]
        clean_count = sum(score.perfect_after >= MIN_CLEAN_SHARE * score.post_count for score in group)
        print(f"{clean_count} of {len(group)} blogs that were {kind} became clean.")
    print(
        f"{sum(score.perfect_after < score.perfect_before for score in scores)} of {len(scores)} got worse."
    )
    post_count, before, after = map(sum, zip(*scores, strict=True))
    print(f"Perfect: {before / post_count:.3f} before and {after / post_count:.3f} after, of {post_count}.")


def _is_perfect(result: PageResult, record: Record) -> bool:
    from scoring import same_words, text_f1  # In the shared directory.

    title, text = result.item["title"], result.item["text"]
    return (
        not result.rejection and same_words(title, record["title"]) and text_f1(text, record["text"]) >= 0.98
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared_directory", type=Path)
    parser.add_argument("corpus", type=Path, help="the output of benchmarks.blog_corpus")
    parser.add_argument("--seed", type=int, default=0, help="selects the weakened model")
    parser.add_argument("--only", nargs="*", default=[""], help="parts of the URLs of the blogs to score")
    parser.add_argument("--shipped", action="store_true", help="use the default model, to detect harm")
    options = parser.parse_args()
    sys.path.append(str(options.shared_directory / "tools"))
    scores = []
    with TemporaryDirectory() as directory:
        save_model(weaken_model(options.seed), path := Path(directory, "weakened.model"))
        for records in read_blogs(options.corpus):
            if any(part in records[0]["blog"] for part in options.only):
                scores.append(score_blog(records, None if options.shipped else str(path)))
                print(records[0]["blog"], *scores[-1], flush=True)
    print_summary(scores)


if __name__ == "__main__":
    main()

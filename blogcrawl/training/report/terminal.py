"""Prints the main results of a report."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from blogcrawl.training.report import Report

MAX_SKIPPED_PAGE_COUNT = 20  # The report lists all of them.
MAX_QUOTED_LENGTH = 70
_PAGE_HEADINGS = ("model", "class", "precision", "recall", "F", "text F1", "titles", "fit s", "ms/page")


def format_number(value: float | None, decimal_count: int = 3) -> str:
    """Return `value` with `decimal_count` decimals, or a hyphen for None."""
    return "-" if value is None else f"{value:.{decimal_count}f}"


def describe_best_model(report: Report) -> str:
    """Return a sentence that names `report["best_model"]`, which must not be None, and its score."""
    result = report["models"][name := report["best_model"]]
    if blog_scores := result["blog_scores"]:
        return f"The best model is {name}: on average, {blog_scores['perfect']:.1%} of posts are perfect."
    measure, key = ("snippet", "snippet_f1") if result["scores"]["text_f1"] is None else ("text", "text_f1")
    return f"The best model is {name}: its {measure} F1 is {format_number(result['scores'][key])}."


def describe_parts(report: Report) -> str:
    """Return a sentence that says whether the region and page type models were fitted."""
    parts = report["parts"]
    if parts["fitted"]:
        return f"The region and page type models were fitted too, with {parts['blogs']} whole blogs."
    return (
        "The models use the shipped region and page type models, because fitting those takes"
        f" {parts['min_blogs']} whole blogs and the corpora have {parts['blogs']}."
    )


def describe_corrections(report: Report) -> str:
    """Return a sentence that counts the pages and the corrections in the report of `train --base`."""
    pages = report["pages"]
    corrections = [correction for page in pages for correction in page["corrections"]]
    return (
        f"Annotated pages: {len(pages)}, of which {sum(page['is_reproduced'] for page in pages)} are now"
        f" extracted as annotated. Corrected nodes: {len(corrections)}, of which"
        f" {sum(not correction['generalised'] for correction in corrections)} could not be generalised."
    )


def print_correction_report(report: Report) -> None:
    """Print the result of `train --base`, and each correction that did not take full effect."""
    print(describe_corrections(report))
    for page in report["pages"]:
        if not page["is_reproduced"]:
            print(f"{page['page']} is not extracted as annotated.")
        if not page["page_type_generalised"]:
            print(
                f"{page['page']}: only this page is rejected. To reject similar pages, annotate a second one."
            )
        for correction in page["corrections"]:
            if not correction["generalised"]:  # repr escapes the control characters of crawled text.
                text, label = correction["text"][:MAX_QUOTED_LENGTH], correction["annotated"]
                print(f"{page['page']}: could not generalise {label} for {text!r}.")


def print_skipped_pages(reasons: Mapping[str, str]) -> None:
    """Print the first MAX_SKIPPED_PAGE_COUNT page names and reasons to standard error."""
    for name, reason in islice(reasons.items(), MAX_SKIPPED_PAGE_COUNT):
        print(f"Skipped {name}: {reason}.", file=sys.stderr)
    if len(reasons) > MAX_SKIPPED_PAGE_COUNT:
        print(f"Skipped {len(reasons) - MAX_SKIPPED_PAGE_COUNT} more pages.", file=sys.stderr)


def print_training_report(report: Report) -> None:
    """Print the size of each corpus and, after cross-validation, the scores of each model."""
    for name, counts in report["corpora"].items():
        print(
            f"{name}: {counts['pages']} pages, {counts['labelled']} labelled posts,"
            f" {counts['not_posts']} not posts, {len(counts['skipped'])} skipped"
        )
    print(describe_parts(report))
    if not report["folds"]:
        return
    results = report["models"] | report["variants"]
    _print_table(_PAGE_HEADINGS, (_build_page_row(name, result) for name, result in results.items()))
    if blog_scores := {name: each["blog_scores"] for name, each in results.items() if each["blog_scores"]}:
        rows = ([name, *(f"{value:g}" for value in scores.values())] for name, scores in blog_scores.items())
        _print_table(["model", *next(iter(blog_scores.values()))], rows)
    print(describe_best_model(report))


def _build_page_row(name: str, result: Mapping[str, Any]) -> list[str]:
    scores = result["scores"]
    classes = scores["classes"]
    return [
        name,
        "\n".join(classes),
        *(
            "\n".join(format_number(each[key]) for each in classes.values())
            for key in ("precision", "recall", "f")
        ),
        format_number(scores["text_f1"]),
        format_number(scores["titles_right"]),
        format_number(result["training_seconds"], 1),
        format_number(result["ms_per_page"], 2),
    ]


def _print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    columns = (Column(each, justify="left" if each in ("model", "class") else "right") for each in headings)
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*row)
    Console(markup=False).print(table)

"""Checks that `confidence` is calibrated, and that `status` warns about broken blogs and not clean ones."""

import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from urllib.parse import urlsplit

import numpy as np
from saved_blogs import load_blogs
from scoring import same_words, text_f1

from benchmarks.accuracy import MIN_PERFECT_F1, Record, compute_fold, read_corpora
from benchmarks.blog_corpus import SavedBlog, build_records
from benchmarks.subprocesses import BLOGCRAWL, CRAWL, measure_cpu_seconds, run_in_replay
from blogcrawl import extract
from blogcrawl.training.fitting import MIN_BLOG_COUNT

type Prediction = tuple[float, bool]  # A confidence, and whether the item is a post and perfect.

BIN_EDGES = (0.1, 0.3, 0.5, 0.7, 0.9)
PAGES_PER_BLOG = 20
MAX_POST_COUNT = 60  # Larger blogs cost more to crawl, and count the same.


def measure_calibration(work_directory: Path) -> None:
    """Print reliability tables for the crawl and the models that `accuracy` left in `work_directory`."""
    blogs = load_blogs()
    print_reliability("crawl", list(_label_items(work_directory / "cross-validated.jsonl", blogs)))
    predictions = []
    for blog in blogs:
        records = [record for record in build_records(blog) if record["kind"] != "unknown"]
        model = work_directory / f"without-fold-{compute_fold(records[0])}" / "stacked.model"
        for record in records[:: max(len(records) // PAGES_PER_BLOG, 1)]:
            post = extract(record["html"], record["url"], model)
            is_perfect = record["kind"] == "article" and _is_perfect(post.title, post.text, record)
            predictions.append((post.confidence, is_perfect))
    print_reliability("extract()", predictions)


def print_reliability(name: str, predictions: Sequence[Prediction]) -> None:
    """Print the share of correct items in each bin of confidence, and the expected calibration error."""
    confidences, labels = np.array(predictions).T
    bins, error = np.digitize(confidences, BIN_EDGES), 0.0
    for mask in (bins == index for index in np.unique(bins)):
        confidence, share = confidences[mask].mean(), labels[mask].mean()
        error += mask.mean() * abs(confidence - share)
        print(f"{name}: {mask.sum()} items, mean confidence {confidence:.2f}, correct {share:.2f}")
    print(f"{name}: expected calibration error {error:.3f}", flush=True)


def measure_warnings(shared: Path, work_directory: Path, model_indexes: Sequence[int] = range(4)) -> None:
    """Crawl with models that are trained on disjoint tenths of the data, and count the flagged blogs."""
    blogs, counts = load_blogs(), Counter[tuple[str, bool]]()
    pages = [record for records in read_corpora(shared).values() for record in records]
    for index in model_indexes:
        directory = work_directory / f"weak-{index}"
        training_blogs = blogs[index :: len(blogs) // MIN_BLOG_COUNT][:MIN_BLOG_COUNT]
        records = [*pages[index::10], *(record for blog in training_blogs for record in build_records(blog))]
        model = _train_model(records, directory)
        test_blogs = [
            blog for blog in blogs if blog not in training_blogs and len(blog.posts) <= MAX_POST_COUNT
        ]
        counts.update(_crawl_and_diagnose(shared, directory, model, test_blogs))
    for kind in ("broken", "clean", "neither"):
        print(f"{kind} blogs: {counts[kind, True]} of {counts[kind, True] + counts[kind, False]} flagged")


def _is_perfect(title: str, text: str, ground_truth: Record) -> bool:
    has_title = not ground_truth["title"] or same_words(title, ground_truth["title"])
    return bool(has_title and text_f1(text, ground_truth["text"]) >= MIN_PERFECT_F1)


def _label_items(path: Path, blogs: Sequence[SavedBlog]) -> Iterator[Prediction]:
    blogs_by_host = {host: blog for blog in blogs for host in blog.hosts}
    for item in map(json.loads, path.read_bytes().splitlines()):
        blog = blogs_by_host[urlsplit(item["blog"]).netloc]
        file_name = blog.file_at(item["url"]) or ""
        if ground_truth := blog.posts.get(file_name):
            yield item["confidence"], _is_perfect(item["title"], item["text"], ground_truth)
        elif not (blog.undecided and re.match(blog.undecided, file_name)):
            yield item["confidence"], False


def _train_model(records: list[Record], directory: Path) -> Path:
    directory.mkdir(exist_ok=True)
    corpus = directory / "corpus.jsonl"
    corpus.write_text("".join(json.dumps(record) + "\n" for record in records))
    options = ("--model", "stacked", "--folds", 0, "--jobs", 1, "--out", directory)
    measure_cpu_seconds(*BLOGCRAWL, "train", corpus, *options)
    corpus.unlink()
    return directory / "stacked.model"


def _crawl_and_diagnose(
    shared: Path, directory: Path, model: Path, blogs: Sequence[SavedBlog]
) -> Iterator[tuple[str, bool]]:
    """Yield whether each blog is "broken", "clean" or "neither", and whether `status` flags it."""
    items, only = directory / "posts.jsonl", ["--only", ",".join(blog.name for blog in blogs)]
    run_in_replay(shared, directory, [*only], [*CRAWL, "-O", items, "-s", f"BLOGCRAWL_MODEL={model}"])
    score_command = [sys.executable, str(shared / "tools/score_crawl"), str(items), "--rows", *only]
    scores = json.loads(subprocess.check_output(score_command))
    statuses = json.loads(subprocess.check_output([*BLOGCRAWL, "status", str(items), "--json"]))
    flagged_urls = {status["blog"] for status in statuses if status["warnings"] or status["failed"]}
    print(f"{directory.name}: perfect {fmean(row['perfect'] for row in scores.values()):.3f}", flush=True)
    for blog in blogs:
        row = scores[blog.name]
        yield "broken" if row["broken"] else "clean" if row["clean"] else "neither", blog.seed in flagged_urls

"""Scores single pages and whole crawls, always with a model that did not train on their site."""

import json
import sys
import zlib
from collections.abc import Iterable
from compression import zstd
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import score_pages
from saved_blogs import load_blogs
from scoring import mean, same_words, text_f1
from tldextract import TLDExtract

from benchmarks.blog_corpus import build_records
from benchmarks.subprocesses import BLOGCRAWL, CRAWL, measure_cpu_seconds, run_in_replay, score_crawl
from blogcrawl import extract

type Record = dict[str, Any]

FOLD_COUNT = 3
MIN_PERFECT_F1 = 0.98
split_host = TLDExtract(suffix_list_urls=(), include_psl_private_domains=True)


def read_corpora(shared: Path) -> dict[str, list[Record]]:
    """Return the records of each single-page corpus, by its name."""
    corpora = {}
    for path in sorted((shared / "corpora").glob("*.zst")):
        with zstd.open(path) as lines:
            corpora[path.name.split(".")[0]] = list(map(json.loads, lines))
    return corpora


def select_articles(records: Iterable[Record]) -> list[Record]:
    return [record for record in records if record["kind"] in ("article", "unknown")]


def compute_fold(record: Record) -> int:
    """Return the fold of the record's registered domain, so that no site is in two folds."""
    site = split_host(urlsplit(record.get("blog") or record["url"]).hostname or "").domain or record["id"]
    return zlib.crc32(site.encode()) % FOLD_COUNT


def cross_validate(shared: Path, work_directory: Path) -> None:
    """Print the scores of real crawls of the saved blogs, and of `extract()` on single pages."""
    corpora = read_corpora(shared)
    blogs = {blog.name: list(build_records(blog)) for blog in load_blogs()}
    train = partial(_train_without_fold, corpora | {"blogs": _concatenate_records(blogs)}, work_directory)
    with ThreadPoolExecutor(FOLD_COUNT) as threads:  # Much of a fit uses only one core.
        models = list(threads.map(train, range(FOLD_COUNT)))

    items_path, part_path = work_directory / "cross-validated.jsonl", work_directory / "part.jsonl"
    with items_path.open("wb") as items:
        for fold, model in enumerate(models):
            names = ",".join(name for name, records in blogs.items() if compute_fold(records[0]) == fold)
            crawl = [*CRAWL, "-O", part_path, "-s", f"BLOGCRAWL_MODEL={model}"]
            print(
                f"fold {fold}:", run_in_replay(shared, work_directory, ["--only", names], crawl), flush=True
            )
            items.write(part_path.read_bytes())
    score_crawl(shared, items_path)

    shares = [_score_single_posts(records, models[compute_fold(records[0])]) for records in blogs.values()]
    print(f"extract() on the blogs' posts, with no template: {mean(shares):.3f} perfect", flush=True)
    for name, records in corpora.items():
        _score_corpus(name, select_articles(records), models)


def crawl_themes(shared: Path, work_directory: Path) -> None:
    """Print the scores of a crawl of generated blogs in real themes, which no shipped model trains on."""
    themes, items_path = work_directory / "themes", work_directory / "themes.jsonl"
    if not any(themes.glob("*.tar.xz")):
        measure_cpu_seconds(sys.executable, "-m", "benchmarks.themes", themes)
    print(run_in_replay(shared, work_directory, ["--blogs", themes], [*CRAWL, "-O", items_path]), flush=True)
    score_crawl(shared, items_path, "--blogs", themes)


def _concatenate_records(blogs: dict[str, list[Record]]) -> list[Record]:
    return [record for records in blogs.values() for record in records]


def _train_without_fold(corpora: dict[str, list[Record]], work_directory: Path, fold: int) -> Path:
    """Return the model's path. A model that an earlier run left in `work_directory` is reused."""
    output_directory = work_directory / f"without-fold-{fold}"
    if not (model := output_directory / "stacked.model").exists():
        paths = [work_directory / f"{name}-{fold}.jsonl" for name in corpora]
        for path, records in zip(paths, corpora.values(), strict=True):
            with path.open("w") as lines:
                lines.writelines(
                    json.dumps(record) + "\n" for record in records if compute_fold(record) != fold
                )
        measure_cpu_seconds(
            *BLOGCRAWL,
            "train",
            *paths,
            "--model",
            "stacked",
            "--folds",
            0,
            "--jobs",
            1,
            "--out",
            output_directory,
        )
        for path in paths:
            path.unlink()
    return model


def _score_single_posts(records: list[Record], model: Path) -> float:
    """Return the share of a blog's posts that `extract()` gets perfect."""
    scores = []
    for record in records:
        if record["kind"] == "article" and record["text"]:
            post = extract(record["html"], record["url"], model)
            has_title = not record["title"] or same_words(post.title, record["title"])
            scores.append(has_title and text_f1(post.text, record["text"]) >= MIN_PERFECT_F1)
    return mean(scores)


def _score_corpus(name: str, records: list[Record], models: list[Path]) -> None:
    models_by_html = {record["html"]: models[compute_fold(record)] for record in records}

    def extract_fields(html: str, url: str | None) -> Record:
        post = extract(html, url, models_by_html[html])
        return {field: getattr(post, field) for field in ("text", "title", "author", "published")}

    for label, extractor in (("blogcrawl", extract_fields), ("trafilatura", score_pages.trafilatura())):
        scores = score_pages.score(extractor, records)
        print(name, label, {key: value for key, value in scores.items() if key != "cpu_ms"}, flush=True)

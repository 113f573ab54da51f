"""Measures the CPU time of each interface, as a ratio to a peer in the same run where there is one.

`python -m benchmarks.speed --sample-size 100` measures only the library, on a sample of each corpus.
"""

import argparse
import compileall
import json
import random
import runpy
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from compression import zstd
from functools import cached_property
from itertools import batched
from pathlib import Path

from benchmarks.subprocesses import (
    BLOGCRAWL,
    CRAWL,
    NO_DELAY,
    measure_cpu_seconds,
    measure_wall_and_cpu,
    run_in_replay,
)
from blogcrawl import Post, extract
from blogcrawl.resources import PACKAGE

type SamplePage = tuple[str, str | None]  # The HTML and the URL.

PEERS = ("trafilatura", "resiliparse", "turbohtml")
PARAGRAPH = (
    "<p>We walked along the canal, counted <a href='/herons'>herons</a>, and came home by the mill.</p>"
)
# Each element is repeated after the prefix until the page has the given size.
LARGE_PAGES = {
    "paragraphs": ("", PARAGRAPH),
    "table rows": ("<table>", "<tr><td>12 km<td>mud<td>rain"),
    "comments": (PARAGRAPH * 5 + "</div><div>", f"<div class=comment>{PARAGRAPH}</div>"),
    "nested elements": ("", f"<div>{PARAGRAPH}"),
    "highlighted code": (PARAGRAPH + "<pre>", "<span class=k>if</span> wet:\n"),
}


def time_interfaces(shared: Path, work_directory: Path) -> None:
    """Print the measurements of the library, crawls, `extract` and `train`."""
    from benchmarks.saved_pages import time_saved_pages  # Imports Scrapy.

    time_library(shared)
    _time_crawls(shared, work_directory)
    time_saved_pages(work_directory)
    _time_training(shared, work_directory)


def time_library(shared: Path, sample_size: int | None = None) -> None:
    """Print the measurements of `extract()`, on at most `sample_size` pages of each corpus."""
    compileall.compile_dir(PACKAGE, quiet=1)  # pip has done this for the peers.
    sys.path.insert(0, str(shared / "tools"))
    corpora = {
        name: random.Random(0).sample(pages, min(sample_size or len(pages), len(pages)))
        for name, pages in _read_corpora(shared)
    }
    _time_extractors(shared, corpora)
    _time_lazy_fields([page for pages in corpora.values() for page in pages[:40]])
    _time_large_pages()
    _time_start_up()


def _read_corpora(shared: Path) -> Iterator[tuple[str, list[SamplePage]]]:
    from saved_blogs import load_blog  # Importable only once `sys.path` has the tools.

    for path in sorted((shared / "corpora").glob("*.zst")):
        with zstd.open(path) as lines:
            records = (
                record for record in map(json.loads, lines) if record["kind"] in ("article", "unknown")
            )
            yield path.name.split(".")[0], [(record["html"], record["url"] or None) for record in records]
    yield (
        "saved blogs",
        [
            (blog.files[name].decode(blog.charset, "replace"), f"https://{blog.hosts[0]}/{name}")
            for blog in map(load_blog, sorted((shared / "blogs").glob("*.tar.xz")))
            for name in sorted(blog.posts)[:10]
        ],
    )


def _measure_seconds(function: Callable, *arguments: object) -> float:
    start_time = time.process_time()
    function(*arguments)
    return time.process_time() - start_time


def _time_extractors(shared: Path, corpora: dict[str, list[SamplePage]]) -> None:
    """The extractors alternate in batches, so that a drift in the machine's speed affects all equally."""
    factories = runpy.run_path(str(shared / "tools/score_pages"))["EXTRACTORS"]
    extractors = {name: factories[name]() for name in ("blogcrawl", *PEERS)}
    for extractor in extractors.values():
        extractor(PARAGRAPH, None)
    total_seconds = Counter()
    for corpus, pages in corpora.items():
        seconds = Counter()
        for batch in batched(pages, 50, strict=False):
            for name, extractor in extractors.items():
                seconds[name] += sum(_measure_seconds(extractor, *page) for page in batch)
        _print_ratios(corpus, seconds, len(pages))
        total_seconds += seconds
    _print_ratios("all pages", total_seconds, sum(map(len, corpora.values())))


def _print_ratios(label: str, seconds: Counter, page_count: int) -> None:
    ratios = ", ".join(f"{name} {seconds[name] / seconds['blogcrawl']:.2f}x" for name in PEERS)
    milliseconds = 1000 * seconds["blogcrawl"] / page_count
    print(f"extract(), {label} ({page_count}): {milliseconds:.2f} ms a page; {ratios}", flush=True)


def _time_lazy_fields(pages: list[SamplePage]) -> None:
    names = [name for name, value in vars(Post).items() if isinstance(value, cached_property)]
    for name in names:
        getattr(extract(PARAGRAPH), name)  # Imports and models load on first use.
    seconds = Counter()
    for page in pages:
        post = extract(*page)
        for name in names:
            seconds[name] += _measure_seconds(getattr, post, name)
    cells = (f"{name} {1000 * value / len(pages):.2f}" for name, value in seconds.most_common())
    print("lazy fields, ms a page:", ", ".join(cells), flush=True)


def _time_large_pages() -> None:
    for name, (prefix, element) in LARGE_PAGES.items():
        small, large = (
            _measure_seconds(extract, f"<h1>Canal</h1><div>{prefix}{element * (size // len(element))}")
            for size in (100_000, 1_000_000)
        )
        print(f"{name}, 0.1 and 1 MB: {1000 * small:.0f} and {1000 * large:.0f} ms ({large / small:.1f}x)")


def _time_start_up() -> None:
    for name in ("blogcrawl", "trafilatura"):
        programs = (f"import {name}", f"import {name}; {name}.extract({PARAGRAPH * 9!r})")
        imported, called = (
            min(measure_wall_and_cpu(sys.executable, "-c", program)[1] for _ in range(3))
            for program in programs
        )
        print(f"import {name}: {imported:.2f} s; with a first call: {called:.2f} s", flush=True)


def _time_crawls(shared: Path, work_directory: Path) -> None:
    output = work_directory / "posts.jsonl"
    baseline = [sys.executable, "-m", "scrapy", "runspider", shared / "tools/baseline_spider.py"]
    baseline += ["-a", "seeds={seeds}", "-O", work_directory / "baseline.jsonl", *NO_DELAY]
    for label, options in (("one small blog", ["--only", "samir"]), ("all blogs", [])):
        peer = run_in_replay(shared, work_directory, options, ["env", "-C", "/", *baseline])
        result = run_in_replay(shared, work_directory, options, [*CRAWL, "-O", output])
        post_count, ratio = output.read_bytes().count(b"\n"), peer["cpu_s"] / result["cpu_s"]
        print(f"crawl, {label}: {post_count} posts, {result}, baseline {peer} ({ratio:.1f}x)")
        print(
            f"repeat crawl, {label}:",
            run_in_replay(shared, work_directory, options, [*CRAWL, "-o", output]),
            flush=True,
        )


def _time_training(shared: Path, work_directory: Path) -> None:
    for label, corpus in (("bundled corpus", []), ("wcxb", [shared / "corpora/wcxb.jsonl.zst"])):
        seconds = measure_cpu_seconds(
            *BLOGCRAWL, "train", *corpus, "--folds", 0, "--jobs", 1, "--out", work_directory / "models"
        )
        print(f"scrapy train without folds, {label}: {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--shared", type=Path, default="../shared", help="the corpora, saved blogs and tools")
    parser.add_argument("--sample-size", type=int, metavar="N", help="pages of each corpus (default: all)")
    arguments = parser.parse_args()
    time_library(arguments.shared.resolve(), arguments.sample_size)

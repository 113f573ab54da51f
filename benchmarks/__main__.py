"""Reproduces the figures in docs/. The crawls need root, because `replay` creates a network namespace."""

import argparse
import runpy
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

PARTS = (
    *("accuracy", "confidence", "warnings", "themes", "page_type", "fields", "corrections", "training"),
    *("speed", "jobs", "scale", "faults", "kills", "fingerprints", "deduplication", "export"),
)


def run_python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True)


def build_runners(shared: Path, work_directory: Path) -> dict[str, Callable[[], object]]:
    """Return a function for each of PARTS."""
    sys.path.insert(0, str(shared / "tools"))
    sys.modules["score_pages"] = SimpleNamespace(**runpy.run_path(str(shared / "tools/score_pages")))
    # These modules import the scoring tools.
    from saved_blogs import load_blogs

    from benchmarks import (
        accuracy,
        blog_corpus,
        confidence,
        deduplication,
        export,
        fields,
        fingerprints,
        speed,
        training,
    )

    def write_blog_corpus() -> Path:
        blog_corpus.write_corpus(load_blogs(), path := work_directory / "saved-blogs.jsonl.zst")
        return path

    corpora = sorted((shared / "corpora").glob("*.zst"))
    kills = [sys.executable, "-m", "benchmarks.kills", "{seeds}"]
    return {
        "accuracy": lambda: accuracy.cross_validate(shared, work_directory),
        "confidence": lambda: confidence.measure_calibration(work_directory),
        "warnings": lambda: confidence.measure_warnings(shared, work_directory),
        "themes": lambda: accuracy.crawl_themes(shared, work_directory),
        "page_type": lambda: run_python("-m", "benchmarks.page_type", *corpora, write_blog_corpus()),
        "fields": lambda: fields.measure_fields(iter(load_blogs()), posts_per_blog=25),
        "corrections": lambda: run_python("-m", "benchmarks.corrections", shared, write_blog_corpus()),
        "training": lambda: training.compare_models(shared, work_directory),
        "speed": lambda: speed.time_interfaces(shared, work_directory),
        "jobs": lambda: run_python("-m", "benchmarks.jobs", "--shared", shared),
        "scale": lambda: run_python("-m", "benchmarks.scale"),
        "faults": lambda: run_python("-m", "benchmarks.faults"),
        "kills": lambda: run_python(shared / "tools/replay", "--", *kills),
        "fingerprints": fingerprints.measure_fingerprint_distances,
        "deduplication": deduplication.measure_deduplication,
        "export": lambda: export.measure_export(work_directory),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="default: all")
    parser.add_argument("--shared", type=Path, default="../shared", help="the corpora, saved blogs and tools")
    parser.add_argument(
        "--work",
        dest="work_directory",
        type=Path,
        default="output/benchmarks",
        help="for models, blogs and crawls",
    )
    options = parser.parse_args()
    options.work_directory.mkdir(parents=True, exist_ok=True)
    runners = build_runners(options.shared.resolve(), options.work_directory.resolve())
    for part in options.parts or PARTS:
        print(f"\n## {part}", flush=True)
        runners[part]()


if __name__ == "__main__":
    main()

"""Runs the product and the scoring tools as a user would."""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path

BLOGCRAWL = [sys.executable, "-m", "blogcrawl"]
NO_DELAY = ["-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0"]
CRAWL = [*BLOGCRAWL, "crawl", "blogs", "-a", "seeds={seeds}", *NO_DELAY]


def measure_cpu_seconds(*command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if run.returncode:
        sys.exit(run.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure_wall_and_cpu(*command: object) -> tuple[float, float]:
    started = time.perf_counter()
    cpu = measure_cpu_seconds(*command)
    return time.perf_counter() - started, cpu


def run_in_replay(
    shared: Path, work_directory: Path, options: list[object], command: list[object]
) -> dict[str, float]:
    """Return the run's request count, and its CPU time without the server's."""
    log = work_directory / "requests.json"
    measure_cpu_seconds(sys.executable, shared / "tools/replay", "--log", log, *options, "--", *command)
    summary = json.loads(log.read_bytes())
    return {"requests": summary["requests"], "cpu_s": summary["cpu_s"]}


def score_crawl(shared: Path, items: Path, *options: object) -> None:
    subprocess.run(
        [sys.executable, shared / "tools/score_crawl", items, "--faults", *map(str, options)], check=True
    )

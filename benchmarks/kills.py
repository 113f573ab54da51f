"""Crawls the saved blogs undisturbed, again to see that nothing is new, and then many times under kill -9.

    ../shared/tools/replay -- python -m benchmarks.kills {seeds} [--crawls 20]

Every disturbed crawl must end with exactly the undisturbed crawl's posts, each once.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def run_crawl(seeds: str, output: Path, kill_after: float | None = None) -> str | None:
    """Return the crawl's log, or None if it was killed."""
    command = [sys.executable, "-m", "blogcrawl", "crawl", "blogs", "-a", f"seeds={seeds}", "-o", str(output)]
    command += ["-s", "DOWNLOAD_DELAY=0", "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=4"]
    try:
        return subprocess.run(command, timeout=kill_after, check=True, capture_output=True, text=True).stderr
    except subprocess.TimeoutExpired:  # run() has sent SIGKILL
        return None


def read_posts(output: Path) -> list[tuple[str, ...]]:
    """Return the ID, URL, title and text of each item."""
    items = map(json.loads, output.read_bytes().splitlines())
    return sorted((item["id"], item["url"], item["title"], item["text"]) for item in items)


def main() -> None:
    """Exit with code 1 if a second run writes an item, or a killed crawl gives other items."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("seeds")
    parser.add_argument("--crawls", type=int, default=20)
    options = parser.parse_args()
    generator, failure_count = random.Random(0), 0
    with tempfile.TemporaryDirectory() as directory:
        baseline_path, started = Path(directory, "undisturbed.jsonl"), time.monotonic()
        run_crawl(options.seeds, baseline_path)
        duration, expected = time.monotonic() - started, read_posts(baseline_path)
        totals = re.search(r"([\d,]+) requests, (\d+) of", run_crawl(options.seeds, baseline_path) or "")
        assert totals
        requests, blogs = (int(number.replace(",", "")) for number in totals.groups())
        new_count = len(read_posts(baseline_path)) - len(expected)
        print(f"{len(expected)} posts; second run: {new_count} new, {requests / blogs:.1f} requests a blog")
        for number in range(options.crawls):
            output, kill_count = Path(directory, f"{number}.jsonl"), 0
            while run_crawl(options.seeds, output, kill_after=generator.uniform(0, duration / 2)) is None:
                kill_count += 1
            posts = read_posts(output)
            failure_count += posts != expected
            print(f"crawl {number + 1}: killed {kill_count} times, {len(posts)} posts", flush=True)
            for label, difference in (("missing", {*expected} - {*posts}), ("extra", {*posts} - {*expected})):
                for _, url, title, text in sorted(difference):
                    print(f"  {label} {url} {title!r}, {len(text)} characters")
    sys.exit(1 if failure_count or new_count else 0)


if __name__ == "__main__":
    main()

"""Times a crawl of the saved blogs with `-a jobs=1` and `-a jobs=2`. It needs root and two idle cores.

    python -m benchmarks.jobs [--shared ../shared] [--only NAME,NAME]

The replay server runs on the same cores, so the ratio is lower than it would be with remote servers.
"""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.subprocesses import CRAWL, run_in_replay


def measure_wall_seconds(shared: Path, replay_options: list[object], job_count: int) -> float:
    """Print the measurements of a crawl with `job_count` jobs, and return its wall time."""
    with tempfile.TemporaryDirectory() as directory:
        work_directory = Path(directory)
        command = [*CRAWL, "-a", f"jobs={job_count}", "-O", work_directory / "posts.jsonl"]
        result = run_in_replay(shared, work_directory, replay_options, command)
        wall_seconds = json.loads((work_directory / "requests.json").read_bytes())["wall_s"]
    print(f"jobs={job_count}: {wall_seconds} s of wall time, {result}", flush=True)
    return wall_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shared", type=Path, default="../shared", help="the saved blogs and tools")
    parser.add_argument("--only", metavar="NAME,NAME", help="crawl only these blogs")
    options = parser.parse_args()
    replay_options = ["--only", options.only] if options.only else []
    serial, parallel = (measure_wall_seconds(options.shared.resolve(), replay_options, n) for n in (1, 2))
    print(f"two jobs have {serial / parallel:.2f} times the throughput of one")


if __name__ == "__main__":
    main()

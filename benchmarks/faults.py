"""Runs the fault injection of tests/fault_injection.py with many seeds, and describes each that fails.

python -m benchmarks.faults [--seeds 1000] [--first 0] [--jobs 2]
"""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import batched
from pathlib import Path

BATCH_SIZE = 25


def run_batch(seeds: tuple[int, ...]) -> list[str]:
    """Return a description of each of `seeds` that fails."""
    sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
    from conftest import CliRunner
    from fault_injection import describe_failure, find_failing_sites

    with tempfile.TemporaryDirectory() as directory:
        cli_runner = CliRunner(Path(directory))
        return [describe_failure(cli_runner, site) for site in find_failing_sites(cli_runner, seeds)]


def main() -> None:
    """Run the seeds in batches, and exit with code 1 if any fails."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=1000, help="the number of seeds")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=2, help="the number of batches that run at once")
    options, failure_count = parser.parse_args(), 0
    batches = list(batched(range(options.first, options.first + options.seeds), BATCH_SIZE, strict=False))
    with ProcessPoolExecutor(options.jobs) as executor:
        for seeds, failures in zip(batches, executor.map(run_batch, batches), strict=True):
            failure_count += len(failures)
            summary = f"{seeds[-1] + 1 - options.first} seeds, {failure_count} failed"
            print(*failures, summary, sep="\n", flush=True)
    sys.exit(bool(failure_count))


if __name__ == "__main__":
    main()

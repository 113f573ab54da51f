"""Times `blogcrawl export --dedupe` on generated corpora, against datatrove's four MinHash stages.

Usage: python -m benchmarks.export WORK_DIRECTORY [POST_COUNT...]
"""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.subprocesses import BLOGCRAWL

POST_COUNTS = (100_000, 1_000_000)
PEER_POST_COUNT = 10_000
COPY_INTERVAL = 20  # Every twentieth post is a copy of the previous one, without its last tenth.
MEAN_SENTENCE_COUNT = 25


def write_corpus(path: Path, post_count: int) -> None:
    """Write posts of about 2,400 characters, made of sentences whose words follow Zipf's law."""
    rng, numpy_rng = random.Random(0), np.random.default_rng(0)
    words = [
        "".join(rng.choices("eeeettaaooiinnsshrdlcumwfgyp", k=2 + rank.bit_length() // 2))
        for rank in range(30_000)
    ]
    weights = 1 / np.arange(1, len(words) + 1)
    word_indexes = numpy_rng.choice(len(words), (300_000, 16), p=weights / weights.sum()).tolist()
    sentences = [" ".join(words[index] for index in row).capitalize() + "." for row in word_indexes]
    with path.open("w") as file:
        text = ""
        for number in range(1, post_count + 1):
            if number % COPY_INTERVAL:
                text = " ".join(
                    rng.choices(sentences, k=5 + int(rng.expovariate(1 / (MEAN_SENTENCE_COUNT - 5))))
                )
            else:
                text = text[: len(text) * 9 // 10]
            blog = f"https://blog{number % 5000}.example/"
            item = {
                "id": f"{number:020x}",
                "url": f"{blog}{number}/",
                "blog": blog,
                "title": f"Post {number}",
            }
            item |= {
                "text": text,
                "published": f"20{number % 20:02}-01-02",
                "language": "en",
                "confidence": 0.9,
            }
            print(json.dumps(item | {"revision": 1, "fetched_at": "2026-01-01T00:00:00+00:00"}), file=file)


def run_datatrove(input_path: Path, work_directory: Path) -> None:
    """Run the stages of datatrove's MinHash example with its defaults, in one process."""
    from datatrove.executor import LocalPipelineExecutor
    from datatrove.pipeline.dedup import minhash
    from datatrove.pipeline.readers import JsonlReader
    from datatrove.pipeline.writers import ParquetWriter

    signatures, buckets, clusters, output = (str(work_directory / name) for name in ("s", "b", "c", "output"))
    reader = JsonlReader(str(input_path.parent), glob_pattern=input_path.name)
    stages = [
        ([reader, minhash.MinhashDedupSignature(signatures)], 1),
        ([minhash.MinhashDedupBuckets(signatures, buckets)], minhash.MinhashConfig().num_buckets),
        ([minhash.MinhashDedupCluster(buckets, clusters)], 1),
        ([reader, minhash.MinhashDedupFilter(clusters), ParquetWriter(output)], 1),
    ]
    for index, (pipeline, task_count) in enumerate(stages):
        LocalPipelineExecutor(
            pipeline, task_count, workers=1, logging_dir=str(work_directory / f"log{index}")
        ).run()


def measure_command(*command: object) -> tuple[float, float]:
    """Return the CPU seconds and the peak resident megabytes of a command, which must succeed."""
    process = subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed with the wait status {status}.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def call_function(name: str, *arguments: object) -> tuple[float, float]:
    """Measure a function of this module in a new process, which also keeps its memory out of this one."""
    call = f"{name}(*{arguments!r})"
    return measure_command(
        sys.executable, "-c", f"from pathlib import *; from benchmarks.export import *; {call}"
    )


def measure_export(
    work_directory: Path, post_counts: tuple[int, ...] = (PEER_POST_COUNT, *POST_COUNTS)
) -> None:
    directory = work_directory / "export"
    for post_count in post_counts:
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)
        input_path = directory / "posts.jsonl"
        call_function("write_corpus", input_path, post_count)
        seconds, megabytes = measure_command(
            *BLOGCRAWL, "export", input_path, "-o", directory / "corpus.parquet", "--dedupe"
        )
        print(
            f"{post_count:,} posts: {seconds:.1f} CPU s, {megabytes:.0f} MB",
            flush=True,
        )
        if post_count == PEER_POST_COUNT:
            peer_seconds, megabytes = call_function("run_datatrove", input_path, directory)
            print(
                f"datatrove: {peer_seconds:.1f} CPU s ({peer_seconds / seconds:.0f}x), {megabytes:.0f} MB",
                flush=True,
            )
    shutil.rmtree(directory)


if __name__ == "__main__":
    measure_export(Path(sys.argv[1]), tuple(map(int, sys.argv[2:])) or (PEER_POST_COUNT, *POST_COUNTS))

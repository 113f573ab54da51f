"""Each post is written exactly once, despite kills, full disks and lost files."""

import asyncio
import gzip
import json
import resource
import signal
import sqlite3
from compression import zstd
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from random import Random

import pytest
from interruption import interrupt_crawl, read_all_items, read_all_urls, wait_for_items
from scrapy.settings import Settings

from blogcrawl.extensions.feed_settings import parse_feeds
from blogcrawl.extraction.page_type.evidence import BlogEvidence
from blogcrawl.storage.blogs import load_evidence
from blogcrawl.storage.database import StorageError
from blogcrawl.storage.posts import count_posts
from blogcrawl.storage.session import Session

NAMED_STATE = ("-a", "state=blogs.state")
CODECS = {"posts.jsonl": bytes, "posts.jsonl.gz": gzip.compress, "posts.jsonl.zst": zstd.compress}


@pytest.mark.parametrize("name", CODECS)
def test_signals_and_incomplete_writes_repeat_and_lose_no_post(blog, cli_runner, name):
    site, output = blog(130), ["-o", name]
    interrupt_crawl(cli_runner, site, signal.SIGKILL, output=output, item_count=5)
    with (cli_runner.directory / name).open("ab") as file:
        file.write(CODECS[name](b'{"id": "incomplete", "revision": 1}\n')[:-9])
    interrupt_crawl(cli_runner, site, signal.SIGTERM, output=output, item_count=50)
    cli_runner.crawl(site, output=output)
    assert read_all_urls(cli_runner, name) == site.post_urls
    assert len(site.requested_posts()) < 110


@pytest.mark.parametrize("name", ["posts.jsonl", "posts.jsonl.gz"])
def test_full_disk_fails_the_run_and_loses_no_post(blog, cli_runner, name):
    site, path = blog(30), cli_runner.directory / name
    user_item = {"note": Random(0).randbytes(1_000_000).hex()}
    path.write_bytes(CODECS[name](b'{"note": "%s"}\n' % user_item["note"].encode()))
    for max_size in (70_000, path.stat().st_size + 8000):  # First the state cannot grow, then the output.
        limit_file_size = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (max_size, max_size))
        process = cli_runner.start_crawl(site, output=["-o", name], preexec_fn=limit_file_size)
        log = process.communicate()[1]
        assert process.returncode in (1, 2) and "Cannot" in log and "Traceback" not in log, log
    cli_runner.crawl(site, output=["-o", name])
    first_item, *items = read_all_items(cli_runner.directory, name)
    assert first_item == user_item
    assert sorted(item["url"] for item in items) == site.post_urls


@pytest.mark.parametrize("name", ["posts.jsonl", "posts.jsonl.zst", "posts.csv.gz"])
def test_lost_state_is_rebuilt_from_the_output(blog, cli_runner, name):
    site = blog(3)
    cli_runner.crawl(site, output=["-o", name])
    (cli_runner.directory / f"{name}.state").unlink()
    site.publish()
    cli_runner.crawl(site, output=["-o", name])
    assert read_all_urls(cli_runner, name) == site.post_urls


def test_output_truncated_between_runs_needs_a_named_state_or_overwrite(blog, cli_runner):
    site, path = blog(4), cli_runner.directory / "posts.jsonl"
    cli_runner.crawl(site)
    path.write_text(path.read_text().partition("\n")[0] + "\n")
    log = cli_runner.crawl(site, code=2).stderr
    assert "-O" in log and "-a state=" in log and not site.requests

    path.unlink()
    new_post = site.publish()
    cli_runner.crawl(site, "-a", "state=posts.jsonl.state")
    assert cli_runner.read_urls() == [site.url + new_post.path]

    cli_runner.crawl(site, output=["-O", "posts.jsonl"])
    assert cli_runner.read_urls() == site.post_urls


@pytest.mark.parametrize("arguments", [(), NAMED_STATE], ids=["default state", "named state"])
def test_output_deleted_during_a_crawl_fails_it_and_no_post_counts(blog, cli_runner, arguments):
    site = blog(150)
    site.latency = lambda: 0.05
    process = cli_runner.start_crawl(site, *arguments)
    wait_for_items(process, cli_runner.directory, "posts.jsonl", 70)
    (cli_runner.directory / "posts.jsonl").unlink()
    assert "deleted" in cli_runner.wait_for_exit(process, code=1).stderr
    site.latency = lambda: 0
    cli_runner.crawl(site, *arguments)
    assert cli_runner.read_urls() == site.post_urls


def test_output_truncated_before_the_first_commit_fails_the_session(tmp_path):
    path = tmp_path / "posts.jsonl"

    async def run_session(*contents):
        session = Session(parse_feeds(Settings({"FEEDS": {str(path): {"format": "jsonl"}}}), {}), None)
        session.open()
        for content in contents:
            async with session.transaction():
                path.write_bytes(content)
        session.close(is_finished=True)

    # Another test can leave an event loop running in this thread.
    with ThreadPoolExecutor(1) as executor, pytest.raises(StorageError, match="truncated"):
        executor.submit(asyncio.run, run_session(b"{}\n{}\n", b"{}\n")).result()


def test_two_outputs_each_get_every_post_once_after_a_kill(blog, cli_runner):
    site, output = blog(80), ["-o", "posts.csv", "-o", "posts.jsonl"]
    interrupt_crawl(cli_runner, site, signal.SIGKILL, output=output, item_count=30)
    cli_runner.crawl(site, output=output)
    assert read_all_urls(cli_runner, "posts.csv") == cli_runner.read_urls() == site.post_urls


def test_outputs_with_different_names_share_no_post_after_a_kill(blog, cli_runner):
    site, output = blog(80), ["-o", "posts-%(_job)s.jsonl", "-a", "_job=1"]
    interrupt_crawl(
        cli_runner, site, signal.SIGKILL, *NAMED_STATE, output=output, item_count=20, pattern="posts-*"
    )
    cli_runner.crawl(site, *NAMED_STATE, output=["-o", "posts-%(time)s.jsonl"])
    assert read_all_urls(cli_runner, "posts-*") == site.post_urls


def test_overwritten_output_with_a_named_state_is_written_whole_after_a_signal(blog, cli_runner):
    site, output = blog(80), ["-O", "posts.jsonl"]
    interrupt_crawl(cli_runner, site, signal.SIGTERM, *NAMED_STATE, output=output, item_count=5)
    cli_runner.crawl(site, *NAMED_STATE, output=output)
    assert cli_runner.read_urls() == site.post_urls


def test_numbered_batches_continue_after_a_kill_and_in_later_runs(blog, cli_runner):
    site, output = blog(80), ["-o", "out-%(batch_id)02d.json"]
    arguments = (*NAMED_STATE, "-s", "FEED_EXPORT_BATCH_ITEM_COUNT=7")
    interrupt_crawl(
        cli_runner, site, signal.SIGKILL, *arguments, output=output, item_count=20, pattern="out-*"
    )
    for _ in range(2):
        site.publish()
        cli_runner.crawl(site, *arguments, output=output)
    batches = [json.loads(path.read_bytes()) for path in cli_runner.directory.glob("out-*")]
    assert sorted(item["url"] for batch in batches for item in batch) == site.post_urls


def test_killed_crawl_has_stored_the_page_type_evidence_of_each_committed_post(blog, cli_runner):
    site = blog(45, feed=False)
    site.latency = lambda: 0.6 * (len(site.requests) > 30)  # Longer than the interval between commits.
    process = cli_runner.start_crawl(site)
    cli_runner.wait_for_lines(36)
    process.kill()
    process.communicate()
    with closing(sqlite3.connect(cli_runner.directory / "posts.jsonl.state")) as state:
        assert len(BlogEvidence.from_bytes(load_evidence(state, 1))) > count_posts(state, 1) > 25

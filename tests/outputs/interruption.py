"""Helpers that interrupt a crawl and read its outputs."""

import signal
import time

from blogcrawl.storage.output_reader import read_items


def wait_for_items(process, directory, pattern, item_count):
    """Wait until the files that match `pattern` contain `item_count` items."""
    deadline = time.monotonic() + 60
    while len(read_all_items(directory, pattern)) < item_count:
        assert time.monotonic() < deadline and process.poll() is None
        time.sleep(0.05)


def interrupt_crawl(cli_runner, site, signal_number, *arguments, output, item_count, pattern=None):
    """Start a crawl, and send it a signal when its output contains `item_count` items."""
    site.latency = lambda: 0.03
    process = cli_runner.start_crawl(site, *arguments, output=output)
    wait_for_items(process, cli_runner.directory, pattern or output[1], item_count)
    process.send_signal(signal_number)
    cli_runner.wait_for_exit(process, -signal_number if signal_number == signal.SIGKILL else 3)
    site.latency = lambda: 0


def read_all_items(directory, pattern):
    return [item for path in sorted(directory.glob(pattern)) for item in read_items(path)]


def read_all_urls(cli_runner, pattern):
    return sorted(item["url"] for item in read_all_items(cli_runner.directory, pattern))

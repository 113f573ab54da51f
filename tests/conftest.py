"""Fixtures for real crawls: `blog` serves a blog on loopback, and `cli_runner` runs our commands."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from blog_server import ServedSite
from warm_start import run_warm

PROJECT = Path(__file__).parent.parent
OUTPUT = ("-o", "posts.jsonl")


def assert_exit_code(result, code):
    assert result.returncode == code, result.stderr
    assert "Traceback" not in (result.stderr or ""), result.stderr
    return result


class CliRunner:
    """Runs commands in a directory of their own."""

    def __init__(self, directory):
        self.directory = directory
        inherited = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        self.environment = inherited | {"PYTHONPATH": str(PROJECT), "OPENBLAS_NUM_THREADS": "1"}
        self.processes = []

    def start(self, *arguments, module="blogcrawl", **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.directory}
        command = [sys.executable, "-m", module, *map(str, arguments)]
        self.processes.append(subprocess.Popen(command, env=self.environment, text=True, **pipes | options))
        return self.processes[-1]

    def wait_for_exit(self, process, code=0):
        """Return the process, with `stdout` and `stderr` as text."""
        stdout, stderr = process.communicate(timeout=120)
        return assert_exit_code(
            subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr), code
        )

    def run(self, *arguments, code=0, **options):
        if arguments[0] in ("crawl", "status") and not options:
            return assert_exit_code(
                run_warm("blogcrawl", list(map(str, arguments)), self.directory, self.environment), code
            )
        return self.wait_for_exit(self.start(*arguments, **options), code)

    def start_crawl(self, seeds, *arguments, output=OUTPUT, **options):
        return self.start(*self.build_crawl_command(seeds), *output, *arguments, **options)

    def crawl(self, seeds, *arguments, output=OUTPUT, **options):
        return self.run(*self.build_crawl_command(seeds), *output, *arguments, **options)

    def build_crawl_command(self, seeds):
        """`seeds` are sites or URLs, one or a list. Their request logs are cleared first."""
        seeds = seeds if isinstance(seeds, list) else [seeds]
        for site in seeds:
            getattr(site, "requests", []).clear()
        (self.directory / "seeds.txt").write_text("".join(f"{getattr(s, 'home', s)}\n" for s in seeds))
        no_delay = ["-s", "DOWNLOAD_DELAY=0", "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=4", "-s", "RETRY_TIMES=0"]
        return ["crawl", "blogs", "-a", "seeds=seeds.txt", *no_delay]

    def read_items(self, site=None, name="posts.jsonl"):
        items = [json.loads(line) for line in (self.directory / name).read_bytes().splitlines()]
        return [item for item in items if site is None or item["blog"] == getattr(site, "home", site)]

    def read_urls(self, site=None, name="posts.jsonl"):
        return sorted(item["url"] for item in self.read_items(site, name))

    def read_revisions(self, site):
        """Return the path and revision of each item that is not a first revision."""
        items = (item for item in self.read_items(site) if item["revision"] > 1)
        return sorted((item["url"].removeprefix(site.url), item["revision"]) for item in items)

    def read_corpus(self, site=None, name="posts.jsonl"):
        """Return the URL, title and text of the latest revision of each post that is not deleted."""
        latest = {item["id"]: item for item in self.read_items(site, name)}.values()
        return sorted((item["url"], item["title"], item["text"]) for item in latest if not item["deleted"])

    def read_status(self, name="posts.jsonl"):
        return {blog["blog"]: blog for blog in json.loads(self.run("status", name, "--json").stdout)}

    def wait_for_lines(self, count, name="posts.jsonl"):
        path, deadline = self.directory / name, time.monotonic() + 60
        while not path.exists() or path.read_bytes().count(b"\n") < count:
            assert time.monotonic() < deadline and self.processes[-1].poll() is None
            time.sleep(0.005)


@pytest.fixture
def cli_runner(tmp_path):
    cli_runner = CliRunner(tmp_path)
    yield cli_runner
    for process in cli_runner.processes:
        if process.returncode is None:
            process.kill()
            process.communicate()


@pytest.fixture
def blog():
    """`blog(posts=8, path_prefix="", feed=True, sitemap=True, paging=True)` starts one more blog."""
    sites = []

    def start(*args, **options):
        sites.append(ServedSite(*args, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()

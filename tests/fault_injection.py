"""Crawls changing blogs while their servers give random bad responses and the crawl is killed at random.

Each seed is one blog. The blogs of a batch share their crawls, which makes a seed cheap.
"""

import gzip
import itertools
import random
from collections import Counter
from contextlib import ExitStack, closing
from datetime import UTC, datetime

from blog_server import NOT_FOUND, ServedSite, close_early, redirect

DISTURBED_RUN_COUNT = 4
HEALTHY_RUN_COUNT = 2
MAINTENANCE_PATH = "/maintenance.html"


def cut_gzip_stream(response):
    body = gzip.compress(response[2].encode())
    return 200, response[1] | {"Content-Encoding": "gzip"}, body[: len(body) // 2]


FAULTS = {
    "redirect to a maintenance page": lambda site, response: redirect(MAINTENANCE_PATH, 302),
    "redirect to the home page": lambda site, response: redirect("/", 302),
    "redirect to another host": lambda site, response: redirect(site.status_url, 302),
    "plain text": lambda site, response: (200, {"Content-Type": "text/plain"}, "Back soon."),
    "empty body": lambda site, response: (200, {}, ""),
    "error page in the theme": lambda site, response: site.build_error_page(),
    "closed connection": lambda site, response: close_early(response, 0.7),
    "cut gzip stream": lambda site, response: cut_gzip_stream(response),
    "HTTP 404": lambda site, response: NOT_FOUND,
    "HTTP 503": lambda site, response: (503, {}, ""),
}


class FaultySite(ServedSite):
    """The seed selects the blog's form, its changes and its faults."""

    def __init__(self, seed, status_url):
        self.seed, self.status_url, self.random = seed, status_url, random.Random(seed)
        has_feed, has_sitemap = self.random.choice(
            [(True, True), (False, True), (True, False), (False, False)]
        )
        super().__init__(self.random.randint(6, 22), feed=has_feed, sitemap=has_sitemap)
        self.routes[MAINTENANCE_PATH] = self.build_error_page()
        self.fault_names, self.fault_rate, self.run_number = [], 0, 0
        self.attempt_counts, self.history = Counter(), []
        self.on_request = lambda: None

    def start_run(self, *, is_disturbed):
        self.run_number += 1
        self.attempt_counts.clear()
        self.fault_rate = self.random.choice([0.05, 0.15, 0.4]) if is_disturbed else 0
        self.fault_names = self.random.sample(sorted(FAULTS), self.random.choice([1, 3, len(FAULTS)]))

    def change(self):
        """Publish posts. With a sitemap, which announces them, also edit, move and delete posts."""
        for _ in range(self.random.randint(0, 3)):
            self.publish()
        edited, moved, deleted = self.random.sample(list(self.posts.values()), 3)
        if self.has_sitemap and self.random.random() < 0.7:
            edited.paragraphs[1] = f"This paragraph was written again before run {self.run_number + 1} began."
            edited.updated = datetime.now(UTC)
        if self.has_sitemap and self.random.random() < 0.3:
            self.routes[moved.path] = redirect(f"{moved.path[:-1]}-moved/")
            self.move_post(moved.path, f"{moved.path[:-1]}-moved/")
        if self.has_sitemap and self.random.random() < 0.3:
            del self.posts[deleted.path]

    def respond(self, path):
        self.on_request()
        self.attempt_counts[path] += 1
        # The fault depends on the path and not on the order of requests, so that a seed can be reproduced.
        generator = random.Random(f"{self.seed} {self.run_number} {path} {self.attempt_counts[path]}")
        response = super().respond(path)
        name = generator.choice(self.fault_names) if generator.random() < self.fault_rate else None
        self.history.append((self.run_number, path, name))
        return FAULTS[name](self, response) if name else response


def find_failing_sites(cli_runner, seeds):
    """Return the sites whose corpus differs from that of an undisturbed crawl, or repeats a revision."""
    with ExitStack() as stack:
        status_site = stack.enter_context(closing(ServedSite(0)))
        status_site.respond = lambda path: (200, {}, "<html><title>Status</title><p>Back soon.</p></html>")
        sites = [stack.enter_context(closing(FaultySite(seed, status_site.home))) for seed in seeds]
        generator = random.Random(seeds[0])
        for run_index in range(DISTURBED_RUN_COUNT):
            for site in sites:
                if run_index:
                    site.change()
                site.start_run(is_disturbed=True)
            _crawl_until_killed(
                cli_runner, sites, generator.randint(1, (40 if run_index == 0 else 20) * len(sites))
            )
        for site in sites:
            site.start_run(is_disturbed=False)
        for _ in range(HEALTHY_RUN_COUNT):
            cli_runner.crawl(sites)
            for site in sites:
                site.start_run(is_disturbed=False)
        cli_runner.crawl(sites, output=["-O", "undisturbed.jsonl"])
        return [site for site in sites if not _is_consistent(cli_runner, site)]


def describe_failure(cli_runner, site):
    """Return the posts of `site` that are wrong, and the fault of each request by run."""
    corpus = cli_runner.read_corpus(site)
    lines = [f"seed {site.seed} (feed {site.has_feed}, sitemap {site.has_sitemap}) failed:"]
    for post in sorted(set(corpus) ^ set(site.corpus))[:4]:
        path = post[0].removeprefix(site.url)
        faults = [(run, name) for run, other_path, name in site.history if other_path == path]
        lines.append(f"  {'unexpected' if post in corpus else 'missing'} {path} {post[1]!r}: {faults}")
    other_faults = [event for event in site.history if event[2] and "/posts/" not in event[1]]
    return "\n".join([*lines, f"  other faults: {other_faults}"])


def _crawl_until_killed(cli_runner, sites, request_limit):
    request_numbers, processes = itertools.count(1), []

    def kill_at_limit():
        if next(request_numbers) == request_limit:
            processes[0].kill()

    for site in sites:
        site.on_request = kill_at_limit
    processes.append(cli_runner.start_crawl(sites))
    _, log = processes[0].communicate(timeout=600)
    for site in sites:
        site.on_request = lambda: None
    assert "Traceback" not in log, log


def _is_consistent(cli_runner, site):
    revisions = [(item["id"], item["revision"]) for item in cli_runner.read_items(site)]
    expected = cli_runner.read_corpus(site, "undisturbed.jsonl")
    return cli_runner.read_corpus(site) == expected == site.corpus and len(set(revisions)) == len(revisions)

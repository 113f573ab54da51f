"""Failed pages and blogs are reported and retried."""

import os
import pty
import signal
import sqlite3
import threading
from contextlib import closing, suppress

from blog_server import NOT_FOUND


def test_failed_pages_are_retried_with_backoff(blog, cli_runner):
    site = blog(5)
    site.routes = {
        "/posts/walk-1/": (500, {}, ""),
        "/posts/walk-2/": (503, {}, ""),
        "/posts/walk-3/": NOT_FOUND,
    }
    cli_runner.crawl(site)
    assert sorted(cli_runner.read_status()[site.home]["trouble"]) == [
        "HTTP 500 (1 page)",
        "HTTP 503 (1 page)",
        "not found (1 page)",
    ]
    del site.routes["/posts/walk-2/"]
    requested, failing = [], {"/posts/walk-1/", "/posts/walk-3/"}
    for _ in range(4):
        cli_runner.crawl(site)
        requested.append(set(site.requested_posts()))
    assert requested == [failing | {"/posts/walk-2/"}, failing, set(), failing]
    assert len(cli_runner.read_items()) == 3


def test_status_names_the_cause_of_each_failed_blog(blog, cli_runner):
    working, blocked, challenged, empty, unreachable = (blog(count) for count in (3, 3, 3, 0, 0))
    blocked.routes["/robots.txt"] = (200, {}, "User-agent: *\nDisallow: /")
    challenge = "<title>Just a moment...</title><p>Checking your browser before accessing the site.</p>"
    challenged.routes["/"] = (403, {}, challenge)
    unreachable.close()
    log = cli_runner.crawl([working, blocked, challenged, empty, unreachable], code=1).stderr
    assert f"{working.home}: 3 new, 3 in all" in log
    statuses = cli_runner.read_status()
    assert [
        statuses[site.home]["trouble"] for site in (working, blocked, challenged, empty, unreachable)
    ] == [
        [],
        ["blocked by robots.txt"],
        ["bot wall (HTTP 403)"],
        ["no posts found"],
        ["connection refused"],
    ]
    assert (statuses[working.home]["posts"], statuses[working.home]["new_posts"]) == (3, 3)
    assert statuses[working.home]["last_success"] and not statuses[unreachable.home]["last_success"]
    assert "blocked by robots.txt" in cli_runner.run("status", "posts.jsonl.state").stdout

    blocked.routes.clear()
    cli_runner.crawl([working, blocked, unreachable])  # A few unreachable blogs are normal.
    assert (len(cli_runner.read_items(working)), len(cli_runner.read_items(blocked))) == (3, 3)


def test_failing_blog_is_abandoned_until_a_later_run(blog, cli_runner):
    rate_limited, broken, scripted = blog(3), blog(60), blog(0, feed=False, sitemap=False)
    rate_limited.routes["/feed.xml"] = (429, {"Retry-After": "3600"}, "")
    broken.routes = dict.fromkeys(broken.posts, (500, {}, ""))
    shell_page = (
        '<div id="root"></div><noscript>Please enable JavaScript.</noscript><script src="a.js"></script>'
    )
    scripted.routes["/"] = (200, {}, shell_page)
    cli_runner.crawl([rate_limited, broken, scripted], code=1)
    assert len(broken.requested_posts()) < 30
    assert "needs JavaScript" in cli_runner.read_status()[scripted.home]["trouble"][0]
    broken.routes.clear()
    assert "Retry-After" in cli_runner.crawl([rate_limited, broken]).stderr
    assert not rate_limited.requests
    assert cli_runner.read_urls() == broken.post_urls


def test_seed_password_is_written_to_no_file(blog, cli_runner):
    site = blog(3)
    site.routes["/posts/walk-1/"] = lambda r: (
        site.respond(r.path) if r.headers["Authorization"] else (401, {}, "")
    )
    seed = site.home.replace("//", "//me:hunter2@")
    cli_runner.run(
        "crawl",
        "blogs",
        "-a",
        f"seeds={seed}",
        "-o",
        "posts.jsonl",
        "-sDOWNLOAD_DELAY=0",
        "-LDEBUG",
        "--logfile=log",
    )
    assert cli_runner.read_urls() == site.post_urls
    assert not [path for path in cli_runner.directory.iterdir() if b"hunter2" in path.read_bytes()]


def test_corrupt_state_is_refused_with_a_remedy(blog, cli_runner):
    site = blog(3)
    cli_runner.crawl(site)
    with closing(sqlite3.connect(cli_runner.directory / "posts.jsonl.state")) as state, state:
        state.execute("UPDATE blogs SET record = '{'")
    assert "delete it" in cli_runner.crawl(site, code=2).stderr
    (cli_runner.directory / "posts.jsonl.state").unlink()
    cli_runner.crawl(site)
    assert cli_runner.read_urls() == site.post_urls


def test_sigterm_does_not_wait_for_a_download(blog, cli_runner):
    site, is_requested, may_respond = blog(3), threading.Event(), threading.Event()
    site.routes["/posts/walk-1/"] = lambda _: is_requested.set() or (may_respond.wait(120) and NOT_FOUND)
    process = cli_runner.start_crawl(site, "-s", "DOWNLOAD_TIMEOUT=600")
    assert is_requested.wait(60)
    process.send_signal(signal.SIGTERM)
    cli_runner.wait_for_exit(process, code=3)
    may_respond.set()
    site.routes.clear()
    cli_runner.crawl(site)
    assert cli_runner.read_urls() == site.post_urls


def test_terminal_shows_a_table_of_blogs(blog, cli_runner):
    site, (reader, writer), output = blog(3), pty.openpty(), b""
    process = cli_runner.start_crawl(site, stderr=writer)
    os.close(writer)
    with suppress(OSError):  # Reading fails once the crawl has closed the terminal.
        while chunk := os.read(reader, 4096):
            output += chunk
    os.close(reader)
    cli_runner.wait_for_exit(process)
    assert b"Trouble" in output and site.home.encode() in output and b"3 new or revised posts" in output

"""`blogcrawl status`: the table, the pages of one blog, the HTML report and corrupt states."""

import json
import sqlite3
from contextlib import closing

import pytest
import turbohtml
from corpus_items import build_item

from blogcrawl.storage.blogs import load_blog, save_blog
from blogcrawl.storage.database import open_database
from blogcrawl.storage.posts import restore_post
from blogcrawl.urls import compute_url_key

MARKUP = "<img src=x onerror=alert(1)></script>"


def write_state(directory, blog_count, records=None, items=()):
    """`records` maps a blog's index to values of its BlogRecord."""
    path = directory / "posts.jsonl.state"
    with closing(open_database(path)) as database, database:
        for index in range(blog_count):
            url = f"https://blog{index}.example/"
            record = load_blog(database, compute_url_key(url), url)
            vars(record).update((records or {}).get(index, {}))
            save_blog(database, record)
            restore_post(database, build_item("a", url, text=""))
        for item in items:
            restore_post(database, item)
    return path


def test_many_blogs_give_totals_and_only_those_that_need_attention(cli_runner):
    records = {
        3: {"errors": ["HTTP 500 (2 pages)\x1b[2J"]},
        5: {"warnings": ["the body selector matches nothing"]},
        7: {"has_failed": True, "errors": ["HTTP 403"]},
    }
    write_state(cli_runner.directory, 100, records)
    lines = cli_runner.run("status", "posts.jsonl").stdout.splitlines()
    assert lines[0] == "Blogs: 100 (1 failed, 1 doubtful)"
    assert lines[1].startswith("Posts: 100 ")
    failed, doubtful, with_errors = [line for line in lines if line.startswith("https://")]
    assert "blog7" in failed and failed.endswith("failed: HTTP 403")
    assert "blog5" in doubtful and doubtful.endswith("doubtful: the body selector matches nothing")
    assert "blog3" in with_errors and with_errors.endswith("HTTP 500 (2 pages)\ufffd[2J")
    assert cli_runner.run("status", "posts.jsonl", "--all").stdout.count("https://") == 100


def test_json_has_every_blog_and_documented_keys(cli_runner):
    write_state(cli_runner.directory, 40)
    blogs = json.loads(cli_runner.run("status", "posts.jsonl.state", "--json").stdout)
    keys = "blog posts new_posts last_success discovered_by low_confidence failed trouble warnings"
    assert [set(blog) for blog in blogs] == [set(keys.split())] * 40


def test_blog_option_lists_failed_and_rejected_pages(cli_runner, blog):
    site = blog(posts=5)
    site.routes["/posts/walk-1/"] = (500, {}, "")
    site.routes["/posts/walk-2/"] = (404, {}, "")
    site.routes["/robots.txt"] = (200, {}, "User-agent: *\nDisallow: /posts/walk-3/")
    site.has_feed = False
    cli_runner.crawl(site)
    [status] = json.loads(cli_runner.run("status", "posts.jsonl", "--blog", site.url, "--json").stdout)
    reasons = {page["url"].removeprefix(site.url): page["reason"] for page in status["pages"]}
    assert reasons == {
        "/posts/walk-1/": "HTTP 500",
        "/posts/walk-2/": "not found",
        "/posts/walk-3/": "blocked by robots.txt",
    }
    lines = cli_runner.run("status", "posts.jsonl", "--blog", site.url).stdout.splitlines()
    assert f"  {site.url}/posts/walk-1/  {reasons['/posts/walk-1/']}" in lines
    assert "no blog" in cli_runner.run("status", "posts.jsonl", "--blog", "other.example", code=2).stderr


def test_html_report_counts_posts_and_escapes_crawled_text(cli_runner):
    blog_url = "https://blog0.example/"
    items = [
        build_item("$(id)", blog_url, title=MARKUP, confidence=0.1, published="2023-05-01", language="pt"),
        build_item("misdated", blog_url, published="0001-01-01"),
        build_item("gone", blog_url, deleted=True, confidence=0.0),
    ]
    write_state(cli_runner.directory, 2, {1: {"warnings": [MARKUP]}}, items)
    cli_runner.run("status", "posts.jsonl", "--html", "report.html")
    document = turbohtml.parse((cli_runner.directory / "report.html").read_text())
    assert not document.select("img, link, [src]")
    months = [element.attr("title") for element in document.select("#months div")]
    assert len(months) == 24
    assert [month for month in months if not month.endswith(": 0")] == ["2023-05: 1", "2024-03: 2"]
    assert [row.text.split() for row in document.select("#languages tr")] == [["en3"], ["pt1"]]
    post = document.select_one("#blogs tr:last-child p")
    assert post.select_one("a").text == MARKUP
    assert post.select_one("code").text == f"blogcrawl annotate '{blog_url}$(id)/'"


def truncate_file(path):
    path.write_bytes(path.read_bytes()[:10_000])


def overwrite_header(path):
    path.write_bytes(bytes(100) + path.read_bytes()[100:])


def store_wrong_type(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE blogs SET record = json_set(record, '$.errors', 5)")


@pytest.mark.parametrize("corrupt", [truncate_file, overwrite_header, store_wrong_type])
def test_corrupt_state_is_refused_unchanged(cli_runner, corrupt):
    corrupt(path := write_state(cli_runner.directory, 3))
    content = path.read_bytes()
    result = cli_runner.run("status", "posts.jsonl", code=2)
    assert "corrupt" in result.stderr or "malformed" in result.stderr
    assert (result.stdout, path.read_bytes()) == ("", content)


def test_forget_option_names_its_replacements(cli_runner):
    message = cli_runner.run("status", "posts.jsonl", "--forget", "a.example", code=2).stderr
    assert "reextract=true" in message and "blogcrawl remove" in message


def test_damaged_page_that_no_query_reads_is_reported(cli_runner, blog):
    cli_runner.crawl(blog(3))
    path = cli_runner.directory / "posts.jsonl.state"
    with closing(sqlite3.connect(path)) as state:
        query = (
            "SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'evidence'"
        )
        [offset] = state.execute(query).fetchone()
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 100)
    assert "Cannot use the state" in cli_runner.run("status", "posts.jsonl", code=2).stderr

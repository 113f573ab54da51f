"""What a crawl writes to each kind of output."""

import csv
import json
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from interruption import interrupt_crawl, read_all_items, read_all_urls

from blogcrawl.schema import ITEM_FIELDS
from blogcrawl.warc.reader import read_archive

NAMED_STATE = ("-a", "state=blogs.state")
VERSION_1_OUTPUT = Path(__file__).parents[1] / "fixtures/version1/finished/posts.jsonl"
PIPELINE_SOURCE = """
class UrlPipeline:
    def process_item(self, item):
        with open("stored.txt", "a") as file:
            print(item["url"], file=file)
        return item
"""


def read_csv_dicts(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_csv_has_one_header_and_escapes_formulas(blog, cli_runner):
    site = blog(2)
    for title in ("=HYPERLINK(1) and other walks", "@walks and more"):
        site.publish().title = title
        cli_runner.crawl(site, output=["-o", "posts.csv"])
    rows = read_csv_dicts(cli_runner.directory / "posts.csv")
    assert sorted(row["url"] for row in rows) == site.post_urls
    assert {"'=HYPERLINK(1) and other walks", "'@walks and more"} < {row["title"] for row in rows}


def test_version_1_csv_gains_the_new_columns_and_keeps_its_cells(blog, cli_runner):
    site, path = blog(1), cli_runner.directory / "posts.csv"
    items = [json.loads(line) for line in VERSION_1_OUTPUT.read_bytes().splitlines()]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([items[0], *(item.values() for item in items)])
    old_rows = read_csv_dicts(path)
    cli_runner.crawl(site, output=["-o", "posts.csv"])
    *rows, new_row = read_csv_dicts(path)
    assert [{name: row[name] for name in items[0]} for row in rows] == old_rows
    assert set(new_row) == {field.name for field in ITEM_FIELDS}
    assert (new_row["url"], new_row["deleted"]) == (site.post_urls[0], "False")


@pytest.mark.parametrize(
    ("name", "parse"), [("posts.json", json.loads), ("posts.xml", ElementTree.fromstring)]
)
def test_document_format_is_completed_by_a_rerun_and_never_appended_to(blog, cli_runner, name, parse):
    site, output = blog(80), ["-o", name]
    site.list_newest_posts()[0].paragraphs[0] += " \x08 &#1; ]]> \ufffe"
    interrupt_crawl(cli_runner, site, signal.SIGINT, output=output, item_count=5)
    cli_runner.crawl(site, output=output)
    assert "Cannot append" in cli_runner.crawl(site, output=output, code=2).stderr
    assert len(parse((cli_runner.directory / name).read_text())) == 80


def test_named_state_gives_only_new_posts_to_any_output(blog, cli_runner):
    site = blog(3)
    assert "no post is stored" in cli_runner.crawl(site, *NAMED_STATE, output=[]).stderr
    assert "has no state" in cli_runner.crawl(site, output=["-o", "-:jsonl"]).stderr
    assert len(cli_runner.crawl(site, *NAMED_STATE, output=["-o", "-:jsonl"]).stdout.splitlines()) == 3
    new_post = site.publish()
    cli_runner.crawl(site, *NAMED_STATE, output=["-o", "new/posts-%(time)s.jsonl"])
    assert read_all_urls(cli_runner, "new/*") == [site.url + new_post.path]


def test_named_state_with_a_user_pipeline_needs_no_output(blog, cli_runner):
    site = blog(3)
    (cli_runner.directory / "user_pipelines.py").write_text(PIPELINE_SOURCE)
    arguments = (*NAMED_STATE, "-s", 'ITEM_PIPELINES={"user_pipelines.UrlPipeline": 900}')
    for _ in range(2):
        site.publish()
        cli_runner.wait_for_exit(cli_runner.start_crawl(site, *arguments, output=[]))
    assert sorted((cli_runner.directory / "stored.txt").read_text().split()) == site.post_urls


def test_warc_has_the_page_of_each_item(blog, cli_runner):
    site = blog(3)
    cli_runner.crawl(site, "-a", "warc=pages", "-a", "sources=page")
    [path] = (cli_runner.directory / "pages").iterdir()
    with path.open("rb") as file:
        bodies = {result.metadata.post_id: result.document.body for result in read_archive(file, path.name)}
    assert bodies == {
        item["id"]: site.render_post(site.posts[item["url"].removeprefix(site.url)]).encode()
        for item in read_all_items(cli_runner.directory, "posts.jsonl")
    }
    assert len(bodies) == 3

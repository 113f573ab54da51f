"""Which changes of a post reach the output, including its deletion."""

import random
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from blog_server import NOT_FOUND, edit_post

YEAR_SECONDS = 365 * 86400
CLOCK_AHEAD = """import runpy, time
get_time = time.time
time.time = lambda: get_time() + {}
runpy.run_module("blogcrawl", run_name="__main__")"""


def read_deleted_paths(cli_runner, site):
    return sorted(
        item["url"].removeprefix(site.url) for item in cli_runner.read_items(site) if item["deleted"]
    )


def test_dynamic_text_is_no_revision_but_an_edit_is(blog, cli_runner):
    site, generator = blog(9, feed=False), random.Random(1)
    build_post_page = site.render_post

    def build_dynamic_page(post):
        related = generator.choice([other for other in site.posts.values() if other is not post])
        dynamic_rows = (
            f"<p>Updated {generator.randint(2, 99)} {generator.choice(['days', 'weeks'])} ago</p>"
            f'<p>{generator.randrange(10**6):,} views</p><p><a href="{related.path}">{related.title}</a></p>'
        )
        return build_post_page(post).replace("</div></article>", f"{dynamic_rows}</div></article>")

    site.render_post = build_dynamic_page
    (cli_runner.directory / "list.csv").write_text(f"url,body_selector\n{site.home},.entry-content\n")
    cli_runner.crawl(site, "-a", "seeds=list.csv")
    assert all("views" in item["text"] for item in cli_runner.read_items())
    edit_post(site.posts["/posts/walk-3/"])
    cli_runner.crawl(site, "-a", "seeds=list.csv", "-a", "full=true")
    assert cli_runner.read_revisions(site) == [("/posts/walk-3/", 2)]


def test_changed_date_author_or_tags_give_a_revision(blog, cli_runner):
    site = blog(5, feed=False)
    cli_runner.crawl(site)
    first, second, third, *_ = site.posts.values()
    first.published -= timedelta(days=40)
    second.head = '<meta name="author" content="Ada Lovelace">'
    third.head = '<meta property="article:tag" content="rivers">'
    for _ in range(2):
        cli_runner.crawl(site, "-a", "full=true")
    assert cli_runner.read_revisions(site) == [(post.path, 2) for post in (first, second, third)]


@pytest.mark.parametrize(
    ("offset_seconds", "is_state_lost"), [(YEAR_SECONDS, False), (YEAR_SECONDS, True), (50, False)]
)
def test_edit_is_exported_after_a_run_with_the_clock_ahead(blog, cli_runner, offset_seconds, is_state_lost):
    sites = [blog(4), blog(4, feed=False), blog(4, feed=False, sitemap=False)]
    directory = cli_runner.directory
    (directory / "clock_ahead.py").write_text(CLOCK_AHEAD.format(offset_seconds))
    cli_runner.crawl(sites, module="clock_ahead")
    if is_state_lost:
        (directory / "posts.jsonl.state").unlink()
    sites[-1].has_sitemap = True
    for site in sites:
        edit_post(site.posts["/posts/walk-2/"])
    cli_runner.crawl(sites)
    cli_runner.run("export", "posts.jsonl", "-o", "corpus.jsonl")
    texts = sorted(item["text"] for item in cli_runner.read_items(name="corpus.jsonl"))
    assert texts == sorted(post.text for site in sites for post in site.posts.values())


def test_corrupt_template_stops_the_crawl(blog, cli_runner):
    site = blog(8)
    cli_runner.crawl(site)
    with closing(sqlite3.connect(cli_runner.directory / "posts.jsonl.state")) as state, state:
        state.execute("UPDATE templates SET template = '{}'")
    edit_post(site.list_newest_posts()[0])
    assert "The state is corrupt" in cli_runner.crawl(site, code=1).stderr


def test_scheduled_post_with_earlier_lastmod_is_within_since(blog, cli_runner):
    site = blog(3, feed=False)
    post = site.posts["/posts/walk-2/"]
    post.published, post.updated = datetime(2024, 2, 10, tzinfo=UTC), datetime(2024, 1, 20, tzinfo=UTC)
    cli_runner.crawl(site, "-a", "since=2024-02-01")
    assert cli_runner.read_urls() == [site.url + post.path]


def test_deleted_post_gets_a_last_revision_and_another_when_it_returns(blog, cli_runner):
    site = blog(8)
    cli_runner.crawl(site)
    gone, missing, private = (site.posts.pop(f"/posts/walk-{number}/") for number in (1, 2, 3))
    site.routes = {gone.path: (410, {}, ""), private.path: (401, {}, "")}
    cli_runner.crawl(site)
    assert read_deleted_paths(cli_runner, site) == [gone.path]
    for _ in range(2):
        cli_runner.crawl(site)
    assert read_deleted_paths(cli_runner, site) == [gone.path, missing.path, private.path]
    assert {item["text"] for item in cli_runner.read_items() if item["deleted"]} == {""}
    assert cli_runner.read_status()[site.home]["posts"] == 5
    site.posts[missing.path] = missing
    cli_runner.crawl(site)
    assert cli_runner.read_corpus() == site.corpus
    assert cli_runner.read_items()[-1]["revision"] == 3


def test_outage_of_every_post_deletes_nothing(blog, cli_runner):
    site = blog(6)
    cli_runner.crawl(site)
    site.routes = dict.fromkeys(site.posts, NOT_FOUND)
    for _ in range(3):
        cli_runner.crawl(site, "-a", "full=true")
    assert len(cli_runner.read_items()) == 6


def test_reextract_revises_only_items_that_differ_and_reads_the_warc(blog, cli_runner):
    archived, unarchived = blog(4), blog(4)
    cli_runner.crawl(archived, "-a", "warc=warc")
    cli_runner.crawl(unarchived)
    sites = [archived, unarchived]
    cli_runner.crawl(sites, "-a", "reextract=true")
    assert len(cli_runner.read_items()) == 8
    rows = "".join(f"{site.home},.entry-content p:first-child\n" for site in sites)
    (cli_runner.directory / "list.csv").write_text(f"url,body_selector\n{rows}")
    cli_runner.crawl(sites, "-a", "seeds=list.csv", "-a", "reextract=true")
    assert (len(archived.requested_posts()), len(unarchived.requested_posts())) == (0, 4)
    for site in sites:
        site.posts = {
            path: replace(post, paragraphs=post.paragraphs[:1]) for path, post in site.posts.items()
        }
        assert cli_runner.read_corpus(site) == site.corpus
        assert cli_runner.read_revisions(site) == [(path, 2) for path in site.posts]


def test_edit_is_found_although_every_lastmod_is_always_current(blog, cli_runner):
    site = blog(20, feed=False)
    for minute_count in (2, 1):
        for post in site.posts.values():
            post.updated = datetime.now(UTC) - timedelta(minutes=minute_count)
        cli_runner.crawl(site)
        edit_post(site.posts["/posts/walk-7/"], update_lastmod=False)
    assert cli_runner.read_revisions(site) == [("/posts/walk-7/", 2)]

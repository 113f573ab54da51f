"""`blogcrawl.crawl`, `blogcrawl.extract` and the console script's help."""

import os
import subprocess
import sys

import pytest

import blogcrawl
from blogcrawl.__main__ import COMMAND_NAMES
from blogcrawl.storage.lock import lock_state

SETTINGS = {"DOWNLOAD_DELAY": 0, "RETRY_TIMES": 0}
HTML = "<title>Mud</title><h1>Mud</h1><b>Lock 9</b><p>The path was all mud.</p><div>Boots <i>Ad</i></div>"


@pytest.fixture(autouse=True)
def disable_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def test_crawl_runs_twice_in_one_process_without_warnings(blog, caplog):
    first, second = blog(posts=3), blog(posts=2)
    items = list(blogcrawl.crawl([first.home, second.home], markdown=True, since=None, settings=SETTINGS))
    assert sorted(item["blog"] for item in items) == sorted([first.home] * 3 + [second.home] * 2)
    assert all(type(item) is dict and item["text"] and item["markdown"] for item in items)
    assert len(list(blogcrawl.crawl(first.home, max_posts=2, settings=SETTINGS))) == 2
    assert caplog.messages == []


def test_closed_crawl_stops_and_loses_no_post(blog, tmp_path):
    site, state_path = blog(posts=5), tmp_path / "blogs.state"
    items = blogcrawl.crawl(site.home, state=state_path, settings=SETTINGS)
    consumed_ids = [next(items)["id"], next(items)["id"]]
    items.close()
    lock_state(state_path).release()  # Raises if the worker is still running.
    resumed_ids = [item["id"] for item in blogcrawl.crawl(site.home, state=state_path, settings=SETTINGS)]
    assert len({consumed_ids[0], *resumed_ids}) == 5
    assert list(blogcrawl.crawl(site.home, state=state_path, settings=SETTINGS)) == []


def test_crawl_with_unknown_argument_raises_with_suggestion(blog):
    with pytest.raises(blogcrawl.CrawlError, match="max_posts") as error:
        next(blogcrawl.crawl(blog(posts=1).home, max_post=1))
    assert error.value.exit_code == 2


def test_crawl_of_failed_blog_raises_and_names_it(blog):
    site = blog(posts=0, feed=False, sitemap=False)
    with pytest.raises(blogcrawl.CrawlError, match="no posts") as error:
        list(blogcrawl.crawl(site.home, settings=SETTINGS))
    assert site.home in str(error.value)


def test_extract_applies_selectors():
    post = blogcrawl.extract(HTML, selectors={"title": "b", "body": "div", "junk": "i"})
    assert (post.title, post.text) == ("Lock 9", "Boots")


@pytest.mark.parametrize("selectors", [{"content": "div"}, {"body": "div["}, "div"])
def test_extract_rejects_invalid_selectors(selectors):
    with pytest.raises(ValueError, match="div"):
        blogcrawl.extract(HTML, selectors=selectors)


def test_import_loads_neither_scrapy_nor_scikit_learn():
    code = "import sys, blogcrawl; print(sorted({'scrapy', 'sklearn'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_help_names_blogcrawl_and_every_command(cli_runner):
    text = cli_runner.run("--help").stdout
    assert "scrapy" not in text.lower()
    assert all(f"\n  {name} " in text for name in COMMAND_NAMES)
    assert "  blogcrawl export INPUT" in cli_runner.run("export", "--help").stdout

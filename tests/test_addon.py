"""One ADDONS line in a fresh Scrapy project."""

import pytest

SPIDER = """
import dataclasses, attrs, scrapy

class Classic(scrapy.Item):
    url, post_html, title, text = (scrapy.Field() for _ in range(4))

@dataclasses.dataclass
class Data:
    url: str
    post_html: str | None
    title: str = ""
    text: str = ""
    language: str | None = None

@attrs.define
class Attrs:
    url: str
    post_html: str | None
    title: str = ""
    text: str = ""

class Own(scrapy.Spider):
    name = "own"

    async def start(self):
        agent, limit = self.settings["USER_AGENT"], self.settings["CONCURRENT_REQUESTS"]
        yield {"agent": agent, "limit": limit, "html": "<p>"}
        for path in ("", "posts/walk-1/"):
            yield scrapy.Request(self.home + path)

    def parse(self, response):
        for kind in (dict, Classic, Data, Attrs):
            yield kind(url=response.url, post_html=response.text)
        yield Classic(url=[response.url], post_html=[response.text])  # as an item loader leaves it
"""
PIPELINE = """
import pathlib

class FailingPipeline:
    def process_item(self, item):
        if item["url"].endswith("walk-2/") and pathlib.Path("should_fail").exists():
            raise ValueError("rejected by the project")
        item["title"] = item["title"].upper()
        return item
"""


@pytest.fixture
def project(cli_runner):
    cli_runner.run("startproject", "project", ".", module="scrapy")
    with (cli_runner.directory / "project/settings.py").open("a") as settings:
        settings.write('ADDONS = {"blogcrawl.addon.Addon": 100}\nDOWNLOAD_DELAY = 0\n')
    return cli_runner.directory / "project"


def test_addon_gives_other_spiders_the_pipeline_and_no_settings(blog, cli_runner, project):
    site = blog(3)
    (project / "spiders/own.py").write_text(SPIDER)
    cli_runner.run("crawl", "own", "-a", f"home={site.home}", "-o", "posts.jsonl", module="scrapy")
    other, *posts = cli_runner.read_items()
    assert other["agent"].startswith("Scrapy") and (other["limit"], other["html"]) == (16, "<p>")
    expected = site.posts["/posts/walk-1/"]
    assert [(post["title"], post["text"]) for post in posts] == [(expected.title, expected.text)] * 5
    assert [post["language"] for post in posts if "language" in post] == ["en"]


def test_blogs_spider_retries_a_post_that_a_project_pipeline_rejected(blog, cli_runner, project):
    site = blog(3)
    agents = []
    site.routes["/robots.txt"] = lambda request: agents.append(request.headers["User-Agent"]) or (200, {}, "")
    (project / "pipelines.py").write_text(PIPELINE)
    with (project / "settings.py").open("a") as settings:
        settings.write(
            'ITEM_PIPELINES = {"project.pipelines.FailingPipeline": 0}\nUSER_AGENT = "project/1"\n'
        )
        settings.write('DOWNLOADER_MIDDLEWARES = {"project.middlewares.ProjectDownloaderMiddleware": 543}\n')
    (cli_runner.directory / "should_fail").touch()
    assert "rejected by the project" in cli_runner.start_crawl(site, module="scrapy").communicate()[1]
    (cli_runner.directory / "should_fail").unlink()
    cli_runner.crawl(site, module="scrapy")  # appends, although a new project sets FEED_MODE = "create"
    assert sorted(item["title"] for item in cli_runner.read_items()) == [
        f"WALK NUMBER {n}" for n in (1, 2, 3)
    ]
    assert set(agents) == {"project/1"}
    assert "Did you mean -a seeds?" in cli_runner.crawl(site, "-a", "seed=x", module="scrapy", code=1).stderr


def test_named_state_without_output_remembers_what_the_pipelines_stored(blog, cli_runner, project):
    site = blog(3)
    (project / "pipelines.py").write_text(
        "class StoringPipeline:\n    def process_item(self, item):\n"
        "        with open('stored.txt', 'a') as file:\n"
        "            print(item['url'], file=file)\n        return item\n"
    )
    with (project / "settings.py").open("a") as settings:
        settings.write('ITEM_PIPELINES = {"project.pipelines.StoringPipeline": 0}\n')
    for _ in range(2):
        site.publish()
        cli_runner.crawl(site, output=["-a", "state=blogs.state"], module="scrapy")
    assert sorted((cli_runner.directory / "stored.txt").read_text().split()) == site.post_urls

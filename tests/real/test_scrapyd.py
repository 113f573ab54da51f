"""Two Scrapyd daemons share a seed list; a kill and a redeploy lose nothing."""

import json
import os
import signal
import sys
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from articles import generate_article, get_contents, get_expected_contents
from loopback import (
    copy_checkout,
    find_free_port,
    is_listening,
    read_items,
    run_daemon,
    run_program,
    serve_directory,
    wait_until,
)

PROGRAMS = Path(sys.executable).parent
POSTS_PER_BLOG = 40


class Node:
    def __init__(self, directory, shard, seeds):
        self.directory, self.shard, self.seeds = directory, shard, seeds
        self.port, self.output = find_free_port(), directory / "posts.jsonl"

    @contextmanager
    def run_scrapyd(self):
        self.directory.mkdir()
        config = f"[scrapyd]\nbind_address = 127.0.0.1\nhttp_port = {self.port}\npoll_interval = 0.2\n"
        (self.directory / "scrapyd.conf").write_text(config)
        with run_daemon(PROGRAMS / "scrapyd", cwd=self.directory, is_ready=partial(is_listening, self.port)):
            yield self

    def deploy_project(self, project, version):
        """Deploy an egg whose requests name `version`, which shows that no other copy ran the crawl."""
        with (project / "blogcrawl/middlewares/settings.py").open("a") as settings:
            settings.write(f'SETTINGS["USER_AGENT"] = "blogcrawl/{version}"\n')
        with (project / "scrapy.cfg").open("a") as config:
            config.write(f"\n[deploy:{self.port}-{version}]\nurl = http://127.0.0.1:{self.port}/\n")
        reply = run_program(
            PROGRAMS / "scrapyd-deploy", f"{self.port}-{version}", "--version", version, cwd=project
        )
        assert json.loads(reply)["status"] == "ok", reply

    def call_api(self, path, form=None):
        data = form and urlencode(form, doseq=True).encode()
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{self.port}/{path}", data) as response:
            return json.load(response)

    def schedule_crawl(self):
        feeds = json.dumps({str(self.output): {"format": "jsonlines"}})
        form = {"project": "blogcrawl", "spider": "blogs", "seeds": self.seeds, "shard": self.shard}
        self.call_api("schedule.json", form | {"setting": [f"FEEDS={feeds}", "DOWNLOAD_DELAY=0.1"]})

    def list_jobs(self, state):
        return self.call_api("listjobs.json?project=blogcrawl")[state]

    def wait_for_jobs(self, count):
        wait_until(lambda: len(self.list_jobs("finished")) == count)


def write_blog(directory, articles):
    head = '<!doctype html><meta charset="utf-8"><title>{}</title><nav><a href="/">River Notes</a></nav>'
    (directory / "posts").mkdir(parents=True)
    for post in articles:
        body = f"<article><h1>{post.title}</h1><time>{post.published:%F}</time><div>{post.html}</div>"
        (directory / f"posts/{post.slug}.html").write_text(head.format(post.title) + body)
    links = "".join(f'<li><a href="/posts/{post.slug}.html">{post.title}</a>' for post in articles)
    (directory / "index.html").write_text(f"{head.format('River Notes')}<ul>{links}</ul>")


def test_two_daemons_write_every_post_once(tmp_path):
    project, seeds = copy_checkout(tmp_path / "project"), tmp_path / "blogs.txt"
    articles = [generate_article(number) for number in range(6 * POSTS_PER_BLOG)]
    with ExitStack() as stack:
        servers = []
        for number in range(6):
            write_blog(tmp_path / f"blog{number}", articles[number::6])
            servers.append(
                stack.enter_context(serve_directory(tmp_path / f"blog{number}", f"127.0.0.{number + 1}"))
            )
        seeds.write_text("\n".join(server.url for server in servers))
        killed, other = (
            stack.enter_context(Node(tmp_path / f"node{k}", f"{k}/2", seeds).run_scrapyd()) for k in (1, 2)
        )
        for node in (other, killed):
            node.deploy_project(project, "1")
        for node in (other, killed):
            node.schedule_crawl()

        wait_until(
            lambda: killed.list_jobs("finished") or (killed.output.exists() and killed.output.stat().st_size)
        )
        [job] = killed.list_jobs("running")
        os.kill(job["pid"], signal.SIGKILL)
        killed.wait_for_jobs(1)
        lines_at_kill = killed.output.read_bytes().count(b"\n")
        killed.deploy_project(project, "2")
        killed.schedule_crawl()
        killed.wait_for_jobs(2)
        other.wait_for_jobs(1)

    assert 0 < lines_at_kill < len(read_items(killed.output)) < len(articles)
    assert get_contents(read_items(killed.output) + read_items(other.output)) == get_expected_contents(
        articles
    )
    assert {agent for server in servers for agent in server.agents} == {"blogcrawl/1", "blogcrawl/2"}

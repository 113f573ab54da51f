"""Crawls of blogs that docsify and React, both installed from npm, render in the browser."""

import json
import os
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from blog_server import make_post

from blogcrawl.middlewares.rendering.settings import INSTALL_COMMAND

NPM_PACKAGES = ("docsify@5", "esbuild", "react@19", "react-dom@19", "react-router@8")
SHELL = '<!doctype html><html lang="en"><head><title>Field notes</title></head><body>%s</body></html>'
RENDER = ("-a", "render=true")
POSTS = [make_post(number) for number in range(1, 6)]


@pytest.fixture(scope="module")
def npm_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("npm")
    (directory / "package.json").write_text("{}")
    subprocess.run(
        ["npm", "install", "--no-audit", *NPM_PACKAGES], cwd=directory, check=True, capture_output=True
    )
    return directory


def build_response(content_type, body):
    return 200, {"Content-Type": content_type}, body


def get_slug(post):
    return post.path.split("/")[-2]


def build_body(post, heading_prefix=""):
    """Return the text with a subheading, for which docsify creates links with `?id=`."""
    first, *others = post.paragraphs
    return "\n\n".join([first, heading_prefix + others[0].partition(",")[0], *others])


def publish_with_docsify(site, posts):
    links = "".join(f"- [{post.title}](posts/{get_slug(post)}.md)\n" for post in posts)
    files = {"/README.md": f"# Field notes\n\n{links}", "/_sidebar.md": links, "/posts/_sidebar.md": links}
    files |= {f"/posts/{get_slug(post)}.md": f"# {post.title}\n\n{build_body(post, '## ')}" for post in posts}
    site.routes |= {path: build_response("text/markdown", text) for path, text in files.items()}


def read_posts(cli_runner, site):
    return {
        item["url"]: (item["title"], item["text"], item["source"]) for item in cli_runner.read_items(site)
    }


def test_docsify_hash_routes_are_distinct_posts_and_later_runs_add_new_ones(blog, cli_runner, npm_directory):
    site = blog(0, feed=False, sitemap=False)
    script = "<script>$docsify = {loadSidebar: true, subMaxLevel: 2}</script><script src=docsify.js></script>"
    site.routes["/"] = build_response("text/html", SHELL % f'<div id="app"></div>{script}')
    bundle = (npm_directory / "node_modules/docsify/dist/docsify.min.js").read_bytes()
    site.routes["/docsify.js"] = build_response("text/javascript", bundle)
    for posts in (POSTS[:-1], POSTS):
        publish_with_docsify(site, posts)
        cli_runner.crawl(site, *RENDER)
    assert len({item["id"] for item in cli_runner.read_items()}) == len(cli_runner.read_items()) == len(POSTS)
    assert read_posts(cli_runner, site) == {
        f"{site.url}/#/posts/{get_slug(post)}": (post.title, build_body(post), "browser") for post in POSTS
    }


def test_react_blog_is_rendered_on_request_and_a_static_blog_is_not(blog, cli_runner, npm_directory):
    source = Path(__file__).with_name("react_blog.jsx").copy_into(npm_directory)
    command = [npm_directory / "node_modules/.bin/esbuild", source, "--bundle", "--minify", "--jsx=automatic"]
    bundle = subprocess.run(command, check=True, capture_output=True).stdout
    site, static_site = blog(0, feed=False, sitemap=False), blog(3)
    site.routes["/"] = shell = build_response(
        "text/html", SHELL % '<div id="root"></div><script src=/app.js></script>'
    )
    site.fallback = lambda _: shell
    records = {"posts": [{"path": post.path, "title": post.title} for post in POSTS]} | {
        get_slug(post): {
            "title": post.title,
            "date": f"{post.published:%Y-%m-%d}",
            "paragraphs": post.paragraphs,
        }
        for post in POSTS
    }
    site.routes["/app.js"] = build_response("text/javascript", bundle)
    site.routes |= {
        f"/api/{name}.json": build_response("application/json", json.dumps(value))
        for name, value in records.items()
    }

    cli_runner.crawl(site, code=1)
    assert INSTALL_COMMAND in str(cli_runner.read_status()[site.home]["trouble"])

    cli_runner.crawl([site, static_site], *RENDER, "-a", "warc=pages")
    assert read_posts(cli_runner, site) == {
        site.url + post.path: (post.title, post.text, "browser") for post in POSTS
    }
    assert site.requests.count("/app.js") == 1 and "/cover.png" not in site.requests
    assert [item["source"] != "browser" for item in cli_runner.read_items(static_site)] == [True] * 3

    cli_runner.run("extract", "pages", "-o", "extracted.jsonl")
    assert cli_runner.read_urls(name="extracted.jsonl") == cli_runner.read_urls()


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_signal_to_the_process_group_interrupts_rendering_cleanly(blog, cli_runner, signal_number):
    site, requested = blog(0, feed=False, sitemap=False), threading.Event()
    site.routes["/"] = build_response("text/html", SHELL % "<script src=/app.js></script>")
    site.routes["/app.js"] = lambda _: requested.set() or build_response("text/javascript", "while (true);")
    process = cli_runner.start_crawl(site, *RENDER, start_new_session=True)
    assert requested.wait(60)
    os.killpg(process.pid, signal_number)
    process.wait(timeout=30)  # Half of DOWNLOAD_TIMEOUT.
    assert "Chromium" not in cli_runner.wait_for_exit(process, code=3).stderr


def test_render_without_chromium_is_refused_with_the_remedy(blog, cli_runner):
    cli_runner.environment["PATH"] = str(cli_runner.directory)
    assert "chromium" in cli_runner.wait_for_exit(cli_runner.start_crawl(blog(1), *RENDER), code=2).stderr

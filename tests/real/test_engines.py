"""Crawls real blog engines, publishes and edits, crawls again, and expects exactly the changes."""

import json
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial

import pytest
from articles import generate_article, get_contents, get_expected_contents
from loopback import crawl_new_items, run_program, serve_directory
from wordpress_site import PLAIN_PERMALINKS, PRETTY_PERMALINKS, serve_wordpress

HUGO_LAYOUTS = {
    "baseof": """<!doctype html><html lang="en"><meta charset="utf-8">
        <title>{{.Title}} | {{site.Title}}</title>
        {{with site.Home.OutputFormats.Get "rss"}}
        <link rel="alternate" type="application/rss+xml" href="{{.Permalink}}">{{end}}
        {{template "_internal/opengraph.html" .}}
        <nav><a href="/">{{site.Title}}</a> <a href="/tags/">Tags</a></nav>
        <main>{{block "main" .}}{{end}}</main><footer>Built with Hugo</footer></html>""",
    "single": """{{define "main"}}<article><h1>{{.Title}}</h1><time>{{.Date.Format "2 January 2006"}}</time>
        <div class="content">{{.Content}}</div></article>{{end}}""",
    "list": """{{define "main"}}<h1>{{.Title}}</h1>
        {{range .Paginator.Pages}}
        <h2><a href="{{.RelPermalink}}">{{.Title}}</a></h2><p>{{.Summary}}</p>{{end}}
        {{template "_internal/pagination.html" .}}{{end}}""",
}


@contextmanager
def serve_wordpress_blog(directory, theme, permalinks):
    with serve_wordpress(directory, theme, permalinks) as site:
        yield site.url, site.publish


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def format_markdown(post, modified_field):
    """JSON is YAML too, so both generators read this front matter."""
    fields = {"layout": "post", "title": post.title, "date": post.published.isoformat(), "tags": ["river"]}
    fields[modified_field] = (post.modified or post.published).isoformat()
    return f"---\n{json.dumps(fields)}\n---\n{post.text}\n"


@contextmanager
def serve_hugo_blog(directory):
    for name, layout in HUGO_LAYOUTS.items():
        write_file(directory / f"layouts/_default/{name}.html", layout)
    with serve_directory(directory / "public") as server:
        write_file(directory / "config.toml", f'baseURL = "{server.url}"\ntitle = "River Notes"\n')

        def publish(articles):
            for post in articles:
                write_file(directory / f"content/posts/{post.slug}.md", format_markdown(post, "lastmod"))
            run_program("hugo", cwd=directory)

        yield server.url, publish


@contextmanager
def serve_jekyll_blog(directory):
    write_file(directory / "index.md", "---\nlayout: home\n---\n")
    write_file(
        directory / "about.md", "---\nlayout: page\ntitle: About\n---\nNotes from a town on a river.\n"
    )
    with serve_directory(directory / "_site") as server:
        config = {"url": server.url.rstrip("/"), "title": "River Notes", "theme": "minima", "timezone": "UTC"}
        write_file(
            directory / "_config.yml", json.dumps(config | {"plugins": ["jekyll-feed", "jekyll-sitemap"]})
        )

        def publish(articles):
            for post in articles:
                write_file(
                    directory / f"_posts/{post.published:%F}-{post.slug}.md",
                    format_markdown(post, "last_modified_at"),
                )
            run_program("jekyll", "build", cwd=directory)

        yield server.url, publish


ENGINES = {
    "wordpress-pretty": partial(serve_wordpress_blog, theme="twentytwentyone", permalinks=PRETTY_PERMALINKS),
    "wordpress-plain": partial(serve_wordpress_blog, theme="twentytwentythree", permalinks=PLAIN_PERMALINKS),
    "hugo": serve_hugo_blog,
    "jekyll": serve_jekyll_blog,
}


@pytest.mark.parametrize("engine", ENGINES)
def test_each_crawl_of_real_engine_writes_exactly_the_changes(engine, tmp_path_factory):
    output = tmp_path_factory.mktemp("output") / "posts.jsonl"
    archive = [generate_article(number) for number in range(25)]  # More than a feed or a listing holds.
    with ENGINES[engine](tmp_path_factory.mktemp("site")) as (url, publish):
        publish(archive)
        first = crawl_new_items(url, output)
        assert get_contents(first) == get_expected_contents(archive)
        assert crawl_new_items(url, output) == []

        time.sleep(1)  # HTTP dates have a resolution of one second.
        now = datetime.now(UTC).replace(microsecond=0)
        added, edited, unchanged = generate_article(25, now), archive[-1], archive[-2]
        edited.paragraphs.append("Correction: it was the morning ferry, and nobody was late after all.")
        edited.modified = unchanged.modified = now
        publish([added, edited, unchanged])
        changes = crawl_new_items(url, output)
        assert get_contents(changes) == get_expected_contents([added, edited])
        [old], [new] = (
            [item for item in items if item["title"] == edited.title] for items in (first, changes)
        )
        assert (new["id"], new["revision"]) == (old["id"], old["revision"] + 1)
        assert crawl_new_items(url, output) == []

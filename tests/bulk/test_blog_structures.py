"""Crawls of blogs on which a post is not simply the visible text of one page."""

import json
from html import escape

import pytest
from bulk_servers import get_contents, get_expected_contents

PAGER_STYLES = {
    "path": ("/posts/walk-{}/", "{path}{number}/"),
    "query": ("/posts/walk-{}/", "{path}?page={number}"),
    "plain permalink": ("/?p={}", "{path}&page={number}"),
}
SCRIPTS = {
    "json-ld": lambda post: (
        'type="application/ld+json"',
        {"@type": "BlogPosting", "headline": post.title, "articleBody": post.text},
    ),
    "framework": lambda post: (
        'id="__NEXT_DATA__" type="application/json"',
        {"props": {"pageProps": {"post": {"title": post.title, "content": post.html}}}},
    ),
}


@pytest.mark.parametrize("style", PAGER_STYLES)
def test_post_over_several_pages_gives_one_whole_item(blog, crawl, style):
    site, (post_format, path_format) = blog(0, feed=False), PAGER_STYLES[style]
    *_, post = (site.publish(post_format.format(number)) for number in range(10))
    first_path = post.path
    paths = [first_path] + [path_format.format(path=first_path, number=number) for number in (2, 3)]
    for path, paragraphs in zip(
        paths, (post.paragraphs[:2], post.paragraphs[2:3], post.paragraphs[3:]), strict=True
    ):
        pager = " ".join(
            f"<span>{number}</span>" if other == path else f'<a href="{escape(other)}">{number}</a>'
            for number, other in enumerate(paths, 1)
        )
        body = (
            "".join(f"<p>{text}</p>" for text in paragraphs) + f'<div class="page-links">Pages: {pager}</div>'
        )
        site.routes[path] = (200, {}, site.render_post(post).replace(post.html, body))
    assert get_contents(crawl(site)) == get_expected_contents(site)
    assert crawl(site, "-a", "full=true") == []


@pytest.mark.parametrize("has_anchors", [True, False])
def test_posts_without_own_pages_give_one_stable_item_each(blog, crawl, has_anchors):
    site = blog(6, feed=False, sitemap=False)

    def serve_posts():
        articles = "".join(
            f"<article{f' id="walk-{post.published:%j}"' * has_anchors}><h2>{post.title}</h2>"
            f"<time>{post.published:%d %B %Y}</time>{post.html}</article>"
            for post in site.list_newest_posts()
        )
        site.routes["/"] = (200, {}, site.render_page("Diary", articles))

    serve_posts()
    items = crawl(site)
    assert sorted((item["title"], item["text"]) for item in items) == sorted(
        (post.title, post.text) for post in site.posts.values()
    )
    assert len({item["id"] for item in items}) == 6
    assert all(("#walk-" in item["url"]) == has_anchors for item in items)
    added = site.publish()
    serve_posts()
    assert [(item["title"], item["revision"]) for item in crawl(site)] == [(added.title, 1)]
    added.title = "A better title"
    serve_posts()
    assert [(item["title"], item["revision"]) for item in crawl(site)] == [(added.title, 2)]
    site.publish().paragraphs = added.paragraphs[:3]
    serve_posts()
    assert [item["revision"] for item in crawl(site)] == [1]


@pytest.mark.parametrize("is_crawl_archive", [True, False])
def test_extract_gives_each_post_of_page_that_has_several(blog, cli_runner, is_crawl_archive):
    site = blog(4, feed=False, sitemap=False)
    articles = "".join(
        f'<article id="walk-{post.published:%j}"><h2>{post.title}</h2>'
        f"<time>{post.published:%d %B %Y}</time>{post.html}</article>"
        for post in site.list_newest_posts()
    )
    site.routes["/"] = (200, {}, html := site.render_page("Diary", articles))
    if is_crawl_archive:
        cli_runner.crawl(site, "-a", "warc=saved")
    else:
        (cli_runner.directory / "saved").mkdir()
        (cli_runner.directory / "saved/index.html").write_text(html)
    cli_runner.run("extract", "saved", "-o", "extracted.jsonl")
    items = cli_runner.read_items(name="extracted.jsonl")
    assert sorted((item["title"], item["text"]) for item in items) == sorted(
        (post.title, post.text) for post in site.posts.values()
    )
    assert len({item["id"] for item in items}) == len({item["url"] for item in items}) == 4


@pytest.mark.parametrize("script", SCRIPTS)
def test_post_whose_text_is_only_in_json_is_extracted(blog, crawl, script):
    site = blog(10, feed=False)
    for post in site.posts.values():
        attributes, value = SCRIPTS[script](post)
        html = f"""<!doctype html><html><head><title>{post.title}</title></head><body><div id="root"></div>
            <script {attributes}>{json.dumps(value)}</script><script src="/app.js"></script></body></html>"""
        site.routes[post.path] = (200, {}, html)
    assert get_contents(crawl(site)) == get_expected_contents(site)


@pytest.mark.parametrize(
    "shell",
    ['<body><iframe id="mainFrame" src="{}"></iframe></body>', '<frameset><frame src="{}"></frameset>'],
)
def test_post_in_frame_has_url_of_its_shell(blog, crawl, shell):
    site = blog(10, feed=False, sitemap=False)
    for number, (path, html) in enumerate(
        [
            ("/", site.render_links(list(site.posts))),
            *((post.path, site.render_post(post)) for post in site.posts.values()),
        ]
    ):
        frame_path = f"/view?id={number}"
        site.routes[frame_path] = (200, {}, html)
        site.routes[path] = (
            200,
            {},
            f"<html><head><title>Field notes</title></head>{shell.format(frame_path)}</html>",
        )
    assert get_contents(crawl(site)) == get_expected_contents(site)


def test_post_in_nested_frame_is_extracted(blog, crawl):
    site = blog(8, feed=False)
    for number, post in enumerate(site.posts.values()):
        site.routes[f"/view?id={number}"] = (200, {}, site.render_post(post))
        for path, name in ((post.path, "outer"), (f"/outer?id={number}", "view")):
            site.routes[path] = (200, {}, f'<html><body><iframe src="/{name}?id={number}"></iframe></html>')
    assert get_contents(crawl(site)) == get_expected_contents(site)


def test_seed_that_is_the_frame_shell_of_a_post_gives_its_whole_blog(blog, cli_runner):
    site = blog(8, feed=False)
    for number, post in enumerate(site.posts.values()):
        site.routes[f"/view?id={number}"] = (200, {}, site.render_post(post))
        site.routes[post.path] = (200, {}, f'<html><body><iframe src="/view?id={number}"></iframe></html>')
    cli_runner.crawl(site.post_urls[3])
    assert get_contents(cli_runner.read_items()) == get_expected_contents(site)


def test_later_page_without_title_is_joined_to_its_post(blog, crawl):
    site = blog(8, feed=False)
    post = site.publish("/posts/long-walk.html")
    first, second = ("".join(f"<p>{text}</p>" for text in post.paragraphs[start:][:2]) for start in (0, 2))
    pager = '<div class="page-links">Pages: 1 <a href="/posts/long-walk_2.html">2</a></div>'
    html = site.render_post(post)
    site.routes[post.path] = (200, {}, html.replace(post.html, first + pager))
    site.routes["/posts/long-walk_2.html"] = (
        200,
        {},
        html.replace(post.html, second).replace(post.title, ""),
    )
    assert get_contents(crawl(site)) == get_expected_contents(site)


@pytest.mark.parametrize("path_prefix", ["", "/blog"])
def test_seed_that_is_a_post_gives_its_whole_blog(blog, cli_runner, path_prefix):
    site = blog(12, path_prefix=path_prefix, feed=False)
    result = cli_runner.crawl(site.post_urls[3])
    assert get_contents(cli_runner.read_items()) == get_expected_contents(site)
    assert any(site.post_urls[3] in line and f" {site.home}" in line for line in result.stderr.splitlines())

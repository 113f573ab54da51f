"""A crawl of a blog whose full-text feed also lists its static pages, as Hugo's does."""

import re
from dataclasses import replace

from blog_server import make_post


def test_static_pages_in_a_feed_are_not_written(blog, cli_runner):
    site = blog(0)
    for number in range(30):
        site.publish(f"/walk-by-river-{number}/")
    titles = {"/studio/": "Studio", "/comment-rules/": "Comment rules", "/docs/first-steps/": "First steps"}
    pages = [replace(make_post(90 + index, path), title=titles[path]) for index, path in enumerate(titles)]
    site.sidebar = '<nav><a href="/studio/">Studio</a> <a href="/comment-rules/">Comment rules</a></nav>'
    for page in pages:
        site.routes[page.path] = (200, {}, re.sub("<time.*?</time>", "", site.render_post(page)))
    undated_items = re.search(
        "<item>.*</item>", re.sub("<pubDate>.*?</pubDate>", "", site.render_feed(pages))
    )[0]
    feed = site.render_feed(site.list_newest_posts()).replace("</channel>", f"{undated_items}</channel>")
    site.routes["/feed.xml"] = (200, {"Content-Type": "application/rss+xml"}, feed)

    cli_runner.crawl(site)

    assert cli_runner.read_urls(site) == site.post_urls
    assert {item["source"] for item in cli_runner.read_items()} == {"page", "feed"}

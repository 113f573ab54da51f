"""Loopback blogs that have a bulk source. The Blogger mock follows Google's reference for its feeds."""

import json
from datetime import timedelta
from html import escape
from urllib.parse import parse_qsl, urlsplit
from zlib import crc32

from blog_server import NOT_FOUND, ServedSite, make_post


class BulkSite(ServedSite):
    """`render_record(post)` gives a post's HTML in the source. `intercept(query)` may replace a response."""

    head = ""
    endpoint = ""

    def __init__(self, post_count, **options):
        self.next_number = 1
        self.render_record = lambda post: post.html
        self.intercept = lambda query: None
        self.unlisted_paths = set()
        super().__init__(post_count, **options)

    def publish(self, path=None):
        post = make_post(self.next_number, path)
        self.posts[post.path] = post
        self.next_number += 1
        return post

    def edit(self, post):
        post.paragraphs[-1] = "Correction: the ferry left on time."
        post.updated = max(other.updated for other in self.posts.values()) + timedelta(hours=1)

    def render_page(self, title, main, head="", footer=""):
        return super().render_page(title, main, self.head + head, footer)

    def respond(self, path):
        parts = urlsplit(path)
        if parts.path != self.endpoint:
            return super().respond(path)
        query = dict(parse_qsl(parts.query))
        posts = [post for post in self.list_newest_posts() if post.path not in self.unlisted_paths]
        if query.get("orderby") in ("modified", "updated"):
            posts.sort(key=lambda post: post.updated, reverse=True)
        elif query.get("orderby") != "id":
            posts.sort(key=lambda post: post.published, reverse=True)
        return self.intercept(query) or self.list_posts(posts, query)

    def get_source_requests(self):
        return [path for path in self.requests if path.startswith(self.endpoint)]


class WordPressSite(BulkSite):
    head = '<link rel="https://api.w.org/" href="/wp-json/">'
    endpoint = "/wp-json/wp/v2/posts"
    protected_paths = ()

    def list_posts(self, posts, query):
        offset = int(query["offset"])
        records = [self.build_record(post, query) for post in posts[offset : offset + int(query["per_page"])]]
        headers = {"Content-Type": "application/json", "X-WP-Total": len(posts), "X-Robots-Tag": "noindex"}
        return 200, headers, json.dumps(records)

    def build_record(self, post, query):
        is_protected = post.path in self.protected_paths
        reply = {"author_name": "Ann", "date": "2026-01-02T03:04:05", "content": {"rendered": "<p>Nice.</p>"}}
        return {
            "link": self.url + post.path,
            "guid": {"rendered": f"{self.url}/?p={post.published:%Y%m%d}"},
            "title": {"rendered": escape(post.title)},
            "content": {
                "rendered": "" if is_protected else self.render_record(post),
                "protected": is_protected,
            },
            "author": crc32(post.head.encode()),  # As behind a security plugin, the name is withheld.
            "date": f"{post.published:%FT%T}",
            "date_gmt": f"{post.published:%FT%T}",
            "modified_gmt": f"{post.updated:%FT%T}",
            "_embedded": {"replies": [[reply]]} if "replies" in query["_embed"] else {},
        }


class BloggerSite(BulkSite):
    head = '<link rel="alternate" type="application/atom+xml" href="/feeds/posts/default">'
    endpoint = "/feeds/posts/default"
    max_entry_count = 40  # Blogger may return fewer entries than `max-results`.

    def list_posts(self, posts, query):
        offset = int(query.get("start-index", 1)) - 1
        entries = "".join(
            f"""<entry><id>tag:blogger.com,1999:post-{post.path}</id><title type="text">{post.title}</title>
            <published>{post.published.isoformat()}</published><updated>{post.updated.isoformat()}</updated>
            <content type="html">{escape(self.render_record(post))}</content>
            <link rel="replies" type="text/html" href="{self.url}{post.path}#comment-form"/>
            <link rel="alternate" type="text/html" href="{self.url}{post.path}"/></entry>"""
            for post in posts[offset:][: min(int(query.get("max-results", 25)), self.max_entry_count)]
        )
        feed = f"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:s="http://a9.com/-/spec/opensearchrss/1.0/">
            <generator>Blogger</generator><s:totalResults>{len(posts)}</s:totalResults>{entries}</feed>"""
        return 200, {"Content-Type": "application/atom+xml"}, feed


class PagedFeedSite(BulkSite):
    """A blog with WordPress's feed and without its API, as on WordPress.com."""

    head = '<link rel="alternate" type="application/rss+xml" href="/feed/">'
    endpoint = "/feed/"
    multipage_paths = ()

    def list_posts(self, posts, query):
        if query.get("s") == "nextpage":
            posts = [post for post in posts if post.path in self.multipage_paths]
        offset = (int(query.get("paged", 1)) - 1) * 10
        items = "".join(
            f"""<item><title>{post.title}</title><link>{self.url}{post.path}</link>
            <pubDate>{post.published:%a, %d %b %Y %T} GMT</pubDate>
            <content:encoded><![CDATA[{self.render_record(post)}]]></content:encoded></item>"""
            for post in posts[offset : offset + 10]
        )
        feed = f"""<rss xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>
            <link>{self.home}</link><generator>WordPress.com</generator>{items}</channel></rss>"""
        return (200, {"Content-Type": "application/rss+xml"}, feed) if items or not offset else NOT_FOUND


def get_expected_contents(site, posts=None):
    return sorted((site.url + post.path, post.title, post.text) for post in posts or site.posts.values())


def get_contents(items):
    return sorted((item["url"], item["title"], item["text"]) for item in items)

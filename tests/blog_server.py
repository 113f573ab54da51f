"""A blog on loopback, whose posts a test can publish and edit between crawls."""

import random
import threading
import time
import zlib
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUBJECTS = ["The harbour", "My neighbour", "An old map", "The last ferry", "Our garden", "A grey heron"]
VERBS = ["waited beside", "reminded me of", "was hidden behind", "drifted past", "stood close to", "outlived"]
OBJECTS = ["the stone bridge", "a field of barley", "the empty station", "the lighthouse", "a row of elms"]
TIMES = ["before the rain came", "all through the winter", "for most of the morning", "when we came back"]
PAGE_SIZE = 5
NOT_FOUND = (404, {}, "<title>Not found</title><h1>Not found</h1>")


@dataclass
class Post:
    path: str
    title: str
    paragraphs: list[str]
    published: datetime
    updated: datetime
    head: str = ""  # Additional markup in <head>.
    footer: str = ""  # Additional markup in the page's footer.

    @property
    def text(self):
        return "\n\n".join(self.paragraphs)

    @property
    def html(self):
        return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in self.paragraphs)


def make_post(number, path=None):
    words = random.Random(number)

    def generate_sentence():
        start = " ".join(map(words.choice, (SUBJECTS, VERBS, OBJECTS, TIMES)))
        return f"{start}, some {words.randrange(2, 9000)} steps from the door."

    paragraphs = [" ".join(generate_sentence() for _ in range(3)) for _ in range(4)]
    date = datetime(2020, 1, 1, 12, tzinfo=UTC) + timedelta(days=number % 2000)
    return Post(path or f"/posts/walk-{number}/", f"Walk number {number}", paragraphs, date, date)


class Site:
    """Responds with (status, headers, body). `routes` go first: a response, or a function of the request."""

    def __init__(self, url, posts=8, *, path_prefix="", feed=True, sitemap=True, paging=True):
        self.url, self.path_prefix = url, path_prefix
        self.has_feed, self.has_sitemap, self.has_paging = feed, sitemap, paging
        self.posts = {}
        self.published_count = 0
        self.routes = {}
        self.fallback = lambda path: NOT_FOUND
        self.sidebar = ""
        self.redesigned = False
        for _ in range(posts):
            self.publish()

    @property
    def home(self):
        return f"{self.url}{self.path_prefix}/"

    @property
    def post_urls(self):
        return sorted(self.url + path for path in self.posts)

    @property
    def corpus(self):
        return sorted((self.url + post.path, post.title, post.text) for post in self.posts.values())

    def publish(self, path=None):
        number = self.published_count = max(self.published_count, len(self.posts)) + 1
        post = make_post(number, path or f"{self.path_prefix}/posts/walk-{number}/")
        self.posts[post.path] = post
        return post

    def respond(self, path):
        if path in self.posts:
            return 200, {}, self.render_post(self.posts[path])
        inner = path.removeprefix(self.path_prefix)
        if inner == "/":
            return 200, {}, self.render_listing(1)
        if inner.startswith("/page/") and self.has_paging and inner[6:-1].isdecimal():
            return 200, {}, self.render_listing(int(inner[6:-1]))
        if inner == "/feed.xml" and self.has_feed:
            return (
                200,
                {"Content-Type": "application/rss+xml"},
                self.render_feed(self.list_newest_posts()[:PAGE_SIZE]),
            )
        if inner == "/sitemap.xml" and self.has_sitemap:
            return 200, {"Content-Type": "application/xml"}, self.render_sitemap(self.list_newest_posts())
        return self.fallback(path)

    def list_newest_posts(self):
        return list(self.posts.values())[::-1]

    def render_page(self, title, main, head="", footer=""):
        feed = f'<link rel="alternate" type="application/rss+xml" href="{self.path_prefix}/feed.xml">'
        return f"""<!doctype html><html lang="en"><head><title>{escape(title)} | Field notes</title>
            {feed * self.has_feed}{head}</head><body>
            <header><nav><a href="{self.path_prefix}/">Field notes</a></nav></header><main>{main}</main>
            <aside class="sidebar">{self.sidebar}</aside>
            <footer>Field notes {footer}</footer></body></html>"""

    def render_post(self, post):
        title = escape(post.title)
        date = f'<time class="date" datetime="{post.published.isoformat()}">{post.published:%d %B %Y}</time>'
        if self.redesigned:
            main = f'<section class="story"><h2 class="headline">{title}</h2>{date}'
            main += f'<section class="story-body">{post.html}</section></section>'
        else:
            main = f'<article class="post"><h1 class="entry-title">{title}</h1>{date}'
            main += f'<div class="entry-content">{post.html}</div></article>'
        head = f'<meta property="og:type" content="article">{post.head}'
        return self.render_page(post.title, main, head, post.footer)

    def render_listing(self, number):
        listed_posts = self.list_newest_posts()[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
        has_older = self.has_paging and number * PAGE_SIZE < len(self.posts)
        return self.render_links(
            [post.path for post in listed_posts] + [f"{self.path_prefix}/page/{number + 1}/"] * has_older
        )

    def build_error_page(self):
        """Return a response with status 200 that has an error message in place of a post."""
        main = (
            '<article class="post"><h1 class="entry-title">Temporarily unavailable</h1>'
            '<div class="entry-content">'
            "<p>We are working on a problem, and expect to be back in a few minutes.</p></div></article>"
        )
        return (
            200,
            {},
            self.render_page("Temporarily unavailable", main, '<meta property="og:type" content="article">'),
        )

    def move_post(self, old_path, new_path):
        post = self.posts[new_path] = self.posts.pop(old_path)
        post.path = new_path
        return post

    def render_links(self, paths):
        items = "".join(f'<li><a href="{escape(path)}">{escape(path)}</a></li>' for path in paths)
        return self.render_page("Index", f"<ul>{items}</ul>")

    def render_feed(self, posts, more=""):
        items = "".join(
            f"<item><title>{escape(post.title)}</title><link>{self.url}{escape(post.path)}</link>"
            f"<pubDate>{format_datetime(post.published)}</pubDate>"
            f"<description>{escape(post.html)}</description></item>"
            for post in posts
        )
        return f'<rss version="2.0"><channel><link>{self.home}</link>{more}{items}</channel></rss>'

    def render_sitemap(self, posts):
        urls = "".join(
            f"<url><loc>{self.url}{escape(post.path)}</loc><lastmod>{post.updated.isoformat()}</lastmod></url>"
            for post in posts
        )
        return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>'


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_GET(self):
        site = self.server.site
        site.requests.append(self.path)
        time.sleep(site.latency())
        response = site.routes.get(self.path) or site.respond(self.path)
        status, headers, body = response(self) if callable(response) else response
        body = body.encode() if isinstance(body, str) else body
        etag = f'"{zlib.crc32(body):x}"'
        if status == 200 and self.headers["If-None-Match"] == etag:
            status, body = 304, b""
        self.send_response(status)
        default_headers = {
            "Content-Type": "text/html; charset=utf-8",
            "ETag": etag,
            "Content-Length": len(body),
        }
        for name, value in (default_headers | headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *_):
        pass  # A crawler that is killed closes its connections.


class ServedSite(Site):
    """`requests` lists the requested paths."""

    def __init__(self, *args, **options):
        self.server = Server(("127.0.0.1", 0), Handler)
        self.server.site = self
        super().__init__(f"http://127.0.0.1:{self.server.server_port}", *args, **options)
        self.requests = []
        self.latency = lambda: 0
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def requested_posts(self):
        return [path for path in self.requests if path in self.posts]

    def close(self):
        self.server.shutdown()
        self.server.server_close()


def close_early(response, share=0.5):
    """Return `response` as a server sends it that closes the connection after `share` of the body."""
    status, headers, body = response
    full_body_headers = {
        "Connection": "close",
        "Content-Length": None,
        "ETag": f'"{zlib.crc32(body.encode()):x}"',
    }
    return status, headers | full_body_headers, body[: int(len(body) * share)]


def edit_post(post, *, update_lastmod=True):
    post.paragraphs[1] = "On reflection the whole afternoon went quite differently, as I now remember it."
    if update_lastmod:
        post.updated = datetime.now(UTC)


def redirect(location, status=301, **headers):
    return status, {"Location": location, **headers}, ""

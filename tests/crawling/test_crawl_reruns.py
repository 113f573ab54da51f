"""Later runs write only new and edited posts, with few requests."""

import itertools
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

from blog_server import NOT_FOUND, edit_post, redirect


def test_later_run_requests_and_writes_only_changes(blog, cli_runner):
    full, by_feed, by_links = blog(40), blog(20, sitemap=False), blog(20, feed=False, sitemap=False)
    behind_a_landing_page = blog(6, feed=False, sitemap=False)
    behind_a_landing_page.routes["/"] = (200, {}, behind_a_landing_page.render_links(["/writing/"]))
    behind_a_landing_page.routes["/writing/"] = lambda _: (200, {}, behind_a_landing_page.render_listing(1))
    full.sidebar = '<a href="/old-url/">.</a><a href="/gone/">.</a>'
    full.routes["/old-url/"] = redirect("/posts/walk-3/")
    sites = [full, by_feed, by_links, behind_a_landing_page]
    cli_runner.crawl(sites)
    first = cli_runner.read_items()

    cli_runner.crawl(sites)
    assert cli_runner.read_items() == first
    assert sorted(full.requests) == ["/", "/feed.xml", "/robots.txt", "/sitemap.xml"]
    assert max(len(site.requests) for site in sites) <= 6

    new = [
        [site.publish().path for _ in range(count)] for site, count in zip(sites, (1, 12, 12, 1), strict=True)
    ]
    edit_post(full.posts["/posts/walk-2/"])
    edit_post(full.posts["/posts/walk-4/"], update_lastmod=False)
    full.posts["/posts/walk-5/"].updated = datetime.now(UTC)  # A new lastmod, but the same content.
    by_feed.list_newest_posts()[0].title = "A better title"
    cli_runner.crawl(sites)
    assert sorted(full.requested_posts()) == sorted(["/posts/walk-2/", "/posts/walk-5/", *new[0]])
    assert cli_runner.read_revisions(full) == [("/posts/walk-2/", 2)]
    for site, paths in zip(sites[1:], new[1:], strict=True):
        assert (cli_runner.read_urls(site), sorted(site.requested_posts())) == (site.post_urls, sorted(paths))

    by_feed.list_newest_posts()[0].title = "The best title"
    cli_runner.crawl(by_feed)
    assert cli_runner.read_revisions(by_feed) == [("/posts/walk-32/", 2)]

    cli_runner.crawl(full, "-a", "full=true")
    assert cli_runner.read_revisions(full) == [("/posts/walk-2/", 2), ("/posts/walk-4/", 2)]
    assert len({item["id"] for item in cli_runner.read_items(full)}) == len(full.posts)


def test_later_run_without_feed_finds_new_posts_where_the_last_were_listed(blog, cli_runner):
    by_year, serial, later_mapped = (blog(4, feed=False, sitemap=False, paging=False) for _ in range(3))
    by_year.routes = {
        "/": (200, {}, by_year.render_links(["/2020/"])),
        "/2020/": lambda _: (200, {}, by_year.render_listing(1)),
    }
    for site in (serial, later_mapped):
        site.routes["/"] = (200, {}, site.render_links(["/posts/walk-1/"]))
    for number, post in enumerate(serial.posts.values(), 2):
        post.footer = f'<a href="/posts/walk-{number}/">Next</a>' * (number < 5)
    sites = [by_year, serial, later_mapped]
    cli_runner.crawl(sites)
    serial.list_newest_posts()[0].footer = '<a href="/posts/walk-5/">Next</a>'
    later_mapped.has_sitemap = True
    for site in sites:
        site.publish()
    cli_runner.crawl(sites)
    assert [cli_runner.read_urls(site) for site in sites] == [site.post_urls for site in sites]


def test_changed_selector_writes_no_revision(blog, cli_runner):
    site = blog(4)
    cli_runner.crawl(site)
    site.sidebar = "<p>Now with a new notice in the margin.</p>"
    (cli_runner.directory / "list.csv").write_text(
        f"url,body_selector\n{site.home},.entry-content p:first-child\n"
    )
    cli_runner.crawl(site, "-a", "seeds=list.csv", "-a", "full=true")
    assert len(site.requested_posts()) == len(cli_runner.read_items()) == 4


def test_rebuilt_sitemap_is_fetched_whole_only_after_an_edit_is_found(blog, cli_runner):
    rebuilt, rewritten = blog(30, feed=False), blog(30, feed=False)
    cli_runner.crawl([rebuilt, rewritten])
    for post in rebuilt.posts.values():
        post.updated = datetime.now(UTC)
    for post in rewritten.posts.values():
        edit_post(post)
    cli_runner.crawl([rebuilt, rewritten])
    assert len(rebuilt.requests) <= 8
    assert (len(cli_runner.read_revisions(rebuilt)), len(cli_runner.read_revisions(rewritten))) == (0, 30)


def test_redesign_adds_a_second_template(blog, cli_runner):
    def load_templates():
        with closing(sqlite3.connect(cli_runner.directory / "posts.jsonl.state")) as state:
            return state.execute("SELECT template FROM templates").fetchall()

    site = blog(20)
    cli_runner.crawl(site)
    [first] = load_templates()
    site.redesigned = True
    post = site.publish()
    cli_runner.crawl(site)
    assert len(load_templates()) == 2 and load_templates()[0] == first
    assert cli_runner.read_urls() == site.post_urls
    assert cli_runner.read_items()[-1]["text"] == post.text


def test_endless_urls_of_the_same_posts_give_one_item_each(blog, cli_runner):
    site, views = blog(0, feed=False, sitemap=False), itertools.count()
    posts = [site.publish(f"/view.php?id={number}") for number in range(4)]

    def respond_with_token(request):
        view = next(views)
        post = site.posts[request.path.partition("&")[0]]
        links = "".join(f'<a href="{other.path}&token={view}">.</a>' for other in posts)
        variant = replace(post, paragraphs=[*post.paragraphs, f"Read {view} times so far."], footer=links)
        return 200, {}, site.render_post(variant)

    site.routes = dict.fromkeys(site.posts, respond_with_token)
    site.fallback = lambda path: respond_with_token if "&token" in path else NOT_FOUND
    for _ in range(2):
        cli_runner.crawl(site)
        assert cli_runner.read_urls() == site.post_urls
        assert len(site.requests) < 150


def test_date_range_and_max_posts_leave_the_rest_to_a_later_run(blog, cli_runner):
    mapped, dated = blog(60), blog(0, feed=False, sitemap=False)
    for number in range(1, 151):
        dated.publish(f"/2020/{datetime.fromordinal(737425 + number):%m/%d}/walk-{number}/")

    def read_numbers(site):
        return sorted(int(item["title"].split()[-1]) for item in cli_runner.read_items(site))

    cli_runner.crawl([mapped, dated], "-a", "since=2020-01-11", "-a", "until=2020-01-13")
    assert read_numbers(mapped) == read_numbers(dated) == [10, 11, 12]
    assert len(dated.requested_posts()) == 3
    assert "/posts/walk-60/" not in mapped.requests

    cli_runner.crawl(mapped, "-a", "max_posts=7")
    assert read_numbers(mapped) == [10, 11, 12, *range(54, 61)]
    assert len(mapped.requested_posts()) <= 21

    cli_runner.crawl([mapped, dated])
    assert (cli_runner.read_urls(mapped), cli_runner.read_urls(dated)) == (mapped.post_urls, dated.post_urls)

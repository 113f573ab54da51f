"""Endless sets of URLs end the crawl early, and hide no post."""

import random
import re
from datetime import date, timedelta

from blog_server import NOT_FOUND

BARE = {"feed": False, "sitemap": False, "paging": False}


def test_link_traps_end_with_every_post_found(blog, cli_runner):
    def build_trap(start, generate_links):
        site = blog(12, feed=False, sitemap=False)
        site.sidebar = f'<a href="{start}">.</a>'
        site.fallback = lambda path: (
            (200, {}, site.render_links(generate_links(path))) if "robots" not in path else NOT_FOUND
        )
        return site

    def parse_number(path):
        return int("".join(filter(str.isdecimal, path)) or 0)

    def generate_paths(path):
        words = random.Random(path)
        return [f"/{''.join(words.choices('abcdefgh', k=6))}/x" for _ in range(2)]

    endless_paging = blog(12, feed=False, sitemap=False)
    listing = endless_paging.render_listing
    endless_paging.render_listing = lambda number: (
        listing(number) + f'<a href="/page/{number + 1}/">Older</a>'
    )

    # The route into the future must not reach the miss limit before the past is read.
    calendar = blog(30, **BARE)
    calendar.sidebar = '<a href="/2020/12/">.</a>'

    def respond_with_month(path):
        if not (date := re.fullmatch(r"/(\d+)/(\d+)/", path)):
            return NOT_FOUND
        now = int(date[1]) * 12 + int(date[2]) - 1
        posts = [
            post.path for age, post in enumerate(calendar.list_newest_posts()) if 2020 * 12 + 11 - age == now
        ]
        return (
            200,
            {},
            calendar.render_links(posts + [f"/{m // 12}/{m % 12 + 1:02}/" for m in (now + 1, now - 1)]),
        )

    calendar.fallback = respond_with_month
    sites = [
        endless_paging,
        calendar,
        build_trap("/events?day=1", lambda path: [f"/events?day={parse_number(path) + 1}"]),
        build_trap("/room/1", lambda path: [f"/room/{parse_number(path) * 2 + step}" for step in (0, 1)]),
        build_trap("/tag/a", lambda path: [f"{path}+{tag}" for tag in "abc"]),
        build_trap("/loop/", lambda path: ["loop/", "deeper/"]),
        build_trap("/maze/x", generate_paths),
    ]
    cli_runner.crawl(sites)
    for site in sites:
        assert cli_runner.read_urls(site) == site.post_urls
    assert max(len(site.requests) for site in sites[:-1]) < 200
    assert len(sites[-1].requests) < 700


def test_calendar_of_dated_pages_gives_no_item_and_ends(blog, cli_runner):
    site = blog(20)
    site.sidebar = '<a href="/events/2027-01-01/">Events</a>'

    def respond_with_day(path):
        if not path.startswith("/events/"):
            return NOT_FOUND
        day = date.fromisoformat(path.split("/")[2])
        main = f"""<div class="day"><h1>Events for {day}</h1><time datetime="{day}">{day}</time>
            <p>There are no events on {day}. Please look at another day of the calendar.</p>
            <a href="/events/{day + timedelta(1)}/">Next day</a></div>"""
        return 200, {}, site.render_page(f"Events for {day}", main)

    site.fallback = respond_with_day
    cli_runner.crawl(site)
    assert cli_runner.read_urls() == site.post_urls
    assert sum(path.startswith("/events/") for path in site.requests) <= 20


def test_complete_sitemap_ends_the_search_after_a_few_requests(blog, cli_runner):
    site = blog(20, paging=False)
    site.sidebar = "".join(f'<a href="/tag/topic-{number}/">Topic</a>' for number in range(30))
    for number, post in enumerate(site.posts.values()):
        post.footer = f'<a href="/posts/draft-{number}/">An earlier walk</a>'
    site.fallback = lambda path: (200, {}, site.render_listing(2)) if path.startswith("/tag/") else NOT_FOUND
    cli_runner.crawl(site)
    assert cli_runner.read_urls() == site.post_urls
    assert sum("/tag/" in path or "/draft-" in path for path in site.requests) <= 15  # Of 50.


def test_first_gap_in_the_sitemap_reopens_the_skipped_links(blog, cli_runner):
    site = blog(20, feed=False, paging=False)
    site.routes["/sitemap.xml"] = (
        200,
        {"Content-Type": "application/xml"},
        site.render_sitemap(site.list_newest_posts()),
    )
    site.routes["/"] = (200, {}, site.render_links([*site.posts, "/tag/old/"]))
    linked, listed = site.publish(), site.publish()
    site.routes["/tag/old/"] = (200, {}, site.render_links([listed.path]))
    paths = [*(f"/posts/walk-{number}/" for number in range(90, 95)), linked.path]
    site.posts["/posts/walk-1/"].footer = "".join(f'<a href="{path}">An earlier walk</a>' for path in paths)
    cli_runner.crawl(site)
    assert cli_runner.read_urls() == site.post_urls
    assert linked.path in site.requests[site.requests.index(listed.path) :]


def test_links_with_one_unusual_extension_are_skipped_together(blog, cli_runner):
    site = blog(30, feed=False, sitemap=False)
    site.sidebar = '<a href="designer.net">Theme</a>'
    site.publish("/posts/learning-asp.net")
    cli_runner.crawl(site)
    assert cli_runner.read_urls() == site.post_urls
    assert sum(path.endswith("/designer.net") for path in site.requests) <= 8

"""Outages, moves and dynamic text in less common forms: other media types, undated blogs, longer texts."""

import random
import re
from dataclasses import replace
from datetime import date, timedelta

from blog_server import NOT_FOUND, make_post, redirect

NO_INDEXES = {"feed": False, "sitemap": False}


def remove_dates(site):
    build_post_page = site.render_post
    site.render_post = lambda post: re.sub("<time.*?</time>", "", build_post_page(post))
    return site


def build_notice(site, body):
    main = f'<article class="post"><h1 class="entry-title">Unavailable</h1><div class="entry-content">{body}'
    return 200, {}, site.render_page("Unavailable", f"{main}</div></article>")


def read_latest_texts(cli_runner, site):
    return sorted({item["id"]: item["text"] for item in cli_runner.read_items(site)}.values())


def get_texts(site):
    return sorted(post.text for post in site.posts.values())


def test_unusual_outage_responses_lose_no_post(blog, cli_runner):
    image, request_id, long_notice = sites = [
        blog(9),
        remove_dates(blog(9, feed=False)),
        blog(9, **NO_INDEXES),
    ]
    for number in range(1, 5):
        path, reference = f"/posts/walk-{number}/", f"{random.Random(number).getrandbits(64):x}"
        image.routes[path] = 200, {"Content-Type": "image/png"}, b"\x89PNG"
        request_id.routes[path] = build_notice(request_id, f"<p>Please try again later. Ref {reference}</p>")
        long_notice.routes[path] = build_notice(long_notice, make_post(99).html * 2)
    cli_runner.crawl(sites)
    assert len(cli_runner.read_items(request_id)) == 5
    for site in sites:
        site.routes.clear()
    cli_runner.crawl(sites)
    assert [read_latest_texts(cli_runner, site) for site in sites] == list(map(get_texts, sites))


def test_short_posts_with_one_text_are_all_written(blog, cli_runner):
    one_title, own_titles = sites = [blog(9, feed=False), blog(9, feed=False)]
    for site in sites:
        for post in list(site.posts.values())[:5]:
            post.paragraphs = ["This is the weekly open thread. Discuss anything."]
            post.title = "Open thread" if site is one_title else post.title
    cli_runner.crawl(sites)
    assert cli_runner.read_urls(one_title) == one_title.post_urls
    cli_runner.crawl(sites)
    assert cli_runner.read_urls(own_titles) == own_titles.post_urls
    cli_runner.crawl(sites, "-a", "full=true")
    assert len(cli_runner.read_items()) == 18
    assert not any(status["trouble"] for status in cli_runner.read_status().values())


def test_long_notice_in_the_theme_gives_no_item(blog, cli_runner):
    notice = (
        "<p>Our engineers are upgrading this service, so please bear with us and try again later.</p>" * 16
    )
    forms = [{}, {"feed": False}, NO_INDEXES]
    cases = [(blog(12, **form), count, notice) for form in forms for count in (1, 2, 5)]
    cases += [(remove_dates(blog(12, **form)), 3, notice) for form in forms]
    cases += [(blog(12, feed=False), 4, f'<time datetime="{date.today()}">Today</time>{notice}')]
    for site, count, body in cases:
        site.routes = dict.fromkeys(list(site.posts)[-count:], build_notice(site, body))
    sites = [site for site, _, _ in cases]
    cli_runner.crawl(sites)
    assert [len(cli_runner.read_items(site)) for site in sites] == [12 - count for _, count, _ in cases]
    for site in sites:
        site.routes.clear()
    cli_runner.crawl(sites)
    assert [cli_runner.read_corpus(site) for site in sites] == [site.corpus for site in sites]


def test_long_notice_under_real_titles_and_dates_replaces_no_post_permanently(blog, cli_runner):
    known, _ = sites = [blog(9, feed=False), blog(9, feed=False)]
    cli_runner.crawl(known)
    for site in sites:
        for post in site.list_newest_posts()[:5]:
            notice = replace(post, paragraphs=make_post(99).paragraphs)
            site.routes[post.path] = 200, {}, site.render_post(notice)
    for _ in range(2):
        cli_runner.crawl(sites, "-a", "full=true")
    assert len(cli_runner.read_items(known)) == 9
    for site in sites:
        site.routes.clear()
    for _ in range(2):
        cli_runner.crawl(sites)
    assert [cli_runner.read_corpus(site) for site in sites] == [site.corpus for site in sites]


def test_calendar_with_month_names_and_long_text_gives_no_item(blog, cli_runner):
    site = blog(12)
    site.sidebar = '<a href="/events/2027-01-01/">Events</a>'

    def respond_with_day(path):
        if not path.startswith("/events/") or len(site.requests) > 100:
            return NOT_FOUND
        day = date.fromisoformat(path.split("/")[2])
        main = f"""<article><h1>Events for {day:%d %B}</h1><time datetime="{day}">{day}</time>
            <p>There are no events on {day:%A, %B %d, %Y}.</p>{make_post(99).html}</article>
            <a href="/events/{day + timedelta(1)}/">Next day</a>"""
        return 200, {}, site.render_page(f"Events for {day:%d %B}", main)

    site.fallback = respond_with_day
    cli_runner.crawl(site)
    assert cli_runner.read_urls() == site.post_urls
    assert sum(path.startswith("/events/") for path in site.requests) <= 40


def test_relative_dates_and_related_excerpts_give_no_revision(blog, cli_runner):
    site, generator = blog(9, feed=False), random.Random(1)
    build_post_page = site.render_post

    def build_dynamic_page(post):
        rows = f"<p>Updated {generator.choice(['yesterday', 'a week ago', '3 days ago'])}</p>"
        for related in generator.sample(site.list_newest_posts(), 2):
            rows += f'<p><a href="{related.path}">{related.title}</a></p><p>{related.text[:150]}…</p>'
        return build_post_page(post).replace("</div></article>", f"{rows}</div></article>")

    site.render_post = build_dynamic_page
    (cli_runner.directory / "list.csv").write_text(f"url,body_selector\n{site.home},.entry-content\n")
    cli_runner.crawl(site, "-a", "seeds=list.csv")
    assert all("Updated" in item["text"] for item in cli_runner.read_items())
    site.posts["/posts/walk-3/"].paragraphs[1] = "Correction: the ferry left on time."
    cli_runner.crawl(site, "-a", "seeds=list.csv", "-a", "full=true")
    assert [item["title"] for item in cli_runner.read_items()[9:]] == ["Walk number 3"]


def test_related_list_of_varying_length_gives_no_revision(blog, cli_runner):
    site, generator = blog(16, feed=False), random.Random(1)
    build_post_page = site.render_post

    def build_dynamic_page(post):
        related = generator.sample(site.list_newest_posts(), generator.randint(0, 6))
        items = "".join(
            f'<li><a href="{each.path}">{each.title}</a> {each.published:%d %B %Y}' for each in related
        )
        rows = f"<h3>You may also like</h3><ul>{items}</ul>" * bool(related)
        return build_post_page(post).replace("</div></article>", f"{rows}</div></article>")

    site.render_post = build_dynamic_page
    (cli_runner.directory / "list.csv").write_text(f"url,body_selector\n{site.home},.entry-content\n")
    cli_runner.crawl(site, "-a", "seeds=list.csv")
    assert any("You may also like" in item["text"] for item in cli_runner.read_items())
    site.posts["/posts/walk-3/"].paragraphs.append("The ferry left on time after all.")
    for _ in range(2):
        cli_runner.crawl(site, "-a", "seeds=list.csv", "-a", "full=true")
    assert cli_runner.read_revisions(site) == [("/posts/walk-3/", 2)]


def test_renamed_post_is_revised_after_a_temporary_redirect_or_without_a_date(blog, cli_runner):
    sites = [blog(9, feed=False), remove_dates(blog(9, feed=False)), remove_dates(blog(9, **NO_INDEXES))]
    for site in sites:
        del site.posts["/posts/walk-9/"].paragraphs[3:]
    cli_runner.crawl(sites)
    for site, status in zip(sites, (302, 301, 301), strict=True):
        post = site.posts.pop("/posts/walk-9/")
        post.path, post.title = "/posts/a-new-slug/", "A new title"
        post.paragraphs[post.paragraphs.index(max(post.paragraphs, key=len))] += " A typo is fixed."
        site.posts[post.path], site.routes["/posts/walk-9/"] = post, redirect(post.path, status)
    cli_runner.crawl(sites)
    assert [read_latest_texts(cli_runner, site) for site in sites] == list(map(get_texts, sites))


def test_new_seed_continues_a_blog_whose_former_domain_is_parked(blog, cli_runner):
    old, new = blog(6), blog(6)
    cli_runner.crawl(old)
    old.respond = lambda path: (200, {}, "<h1>This domain is for sale</h1>")
    new.list_newest_posts()[0].paragraphs[-1] = "This blog has a new address."
    cli_runner.crawl(new)
    assert len({item["id"] for item in cli_runner.read_items()}) == 6


def test_feed_entry_that_names_only_another_site_gives_no_item(blog, cli_runner):
    site, other_site = blog(4), blog(4)
    feed = site.render_feed(site.list_newest_posts()).replace(
        f"{site.url}/posts/walk-2/", f"{other_site.url}/posts/walk-2/"
    )
    site.routes["/feed.xml"] = 200, {"Content-Type": "application/rss+xml"}, feed
    cli_runner.crawl(site)
    assert (cli_runner.read_urls(), other_site.requests) == (site.post_urls, [])


def test_feed_whose_entries_all_name_another_host_gives_only_own_posts(blog, cli_runner):
    other_site, redirector = blog(4), blog(0)
    link_blog, misconfigured, advertiser, redirected = sites = [blog(4, sitemap=False) for _ in range(4)]
    other_site.posts = {path: make_post(50 + index, path) for index, path in enumerate(other_site.posts)}
    foreign_feed = other_site.respond("/feed.xml")
    link_blog.routes["/feed.xml"] = (
        *foreign_feed[:2],
        foreign_feed[2].replace(other_site.home, link_blog.home, 1),
    )
    status, headers, feed = misconfigured.respond("/feed.xml")
    misconfigured.routes["/feed.xml"] = status, headers, feed.replace(misconfigured.url, other_site.url)
    advertiser.routes["/"] = (
        200,
        {},
        advertiser.render_listing(1).replace("/feed.xml", f"{other_site.url}/feed.xml"),
    )
    status, headers, feed = redirected.respond("/feed.xml")
    redirected.routes["/feed.xml"] = (
        status,
        headers,
        feed.replace(f"{redirected.url}/p", f"{redirector.url}/p"),
    )
    redirector.respond = lambda path: redirect(redirected.url + path)
    for site in (misconfigured, redirected):  # Only the feed leads to their posts.
        site.routes["/"] = 200, {}, site.render_links([])
    cli_runner.crawl(sites)
    assert [cli_runner.read_corpus(site) for site in sites] == [site.corpus for site in sites]


def test_post_with_two_urls_is_written_under_the_one_that_it_declares(blog, cli_runner):
    heads = ('<link rel="canonical" href="{}">', '<meta property="og:url" content="{}">')
    sites = [blog(6, **NO_INDEXES) for _ in heads]
    for site, head in zip(sites, heads, strict=True):
        post = site.posts["/posts/walk-1/"]  # It is listed on the second page only.
        post.head, post.paragraphs = head.format(post.path), post.paragraphs[:1]
        site.list_newest_posts()[0].footer = '<a href="/posts/former-slug/">My first walk</a>'
        site.routes["/posts/former-slug/"] = site.respond(post.path)
    cli_runner.crawl(sites)
    assert [cli_runner.read_urls(site) for site in sites] == [site.post_urls for site in sites]


def test_undated_posts_with_one_title_are_all_written(blog, cli_runner):
    site = remove_dates(blog(120, feed=False))
    for post in site.posts.values():
        post.title = "Note"
    cli_runner.crawl(site)
    assert cli_runner.read_urls() == site.post_urls


def test_long_notice_at_a_new_url_is_replaced_if_known_posts_show_it_too(blog, cli_runner):
    site = blog(9, feed=False)
    cli_runner.crawl(site)
    site.publish()
    paths = ["/posts/walk-1/", "/posts/walk-2/", "/posts/walk-10/"]
    site.routes = dict.fromkeys(paths, build_notice(site, make_post(99).html * 2))
    cli_runner.crawl(site, "-a", "full=true")
    site.routes.clear()
    cli_runner.crawl(site)
    assert read_latest_texts(cli_runner, site) == get_texts(site)

"""A post or a blog that changes its URL keeps its identity."""

from dataclasses import replace
from datetime import UTC, datetime

from blog_server import NOT_FOUND, edit_post, make_post, redirect


def test_temporary_errors_and_new_urls_lose_and_repeat_no_post(blog, cli_runner):
    unstable, parked, other_site, renamed, old, new = blog(8), blog(3), blog(4), blog(3), blog(0), blog(3)
    unstable.routes["/posts/walk-1/"] = (200, {}, "<h1>Briefly unavailable for maintenance.</h1>")
    unstable.routes["/posts/walk-2/"] = (200, {"Content-Type": "text/html"}, "<html><head><META")
    old.respond = lambda path: redirect(new.url + path)
    cli_runner.crawl([unstable, parked, renamed, old])
    unstable.routes.clear()
    parked.routes["/"] = redirect(other_site.home, 302)
    post = renamed.posts.pop("/posts/walk-3/")
    post.path = "/posts/a-better-slug/"
    renamed.posts[post.path] = post
    edit_post(post)
    cli_runner.crawl([unstable, parked, renamed, new])
    assert cli_runner.read_urls(unstable) == unstable.post_urls
    assert not other_site.requests
    assert cli_runner.read_revisions(renamed) == [(post.path, 2)]
    assert (cli_runner.read_urls(old), cli_runner.read_urls(new)) == (new.post_urls, [])


def test_former_url_decides_whether_a_similar_post_has_moved(blog, cli_runner):
    forwarded, unredirected, series, replaced, parked_domain = sites = [blog(9) for _ in range(5)]
    cli_runner.crawl(sites)
    old = "/posts/walk-9/"
    for site in (forwarded, unredirected, series):
        site.publish().paragraphs = site.posts[old].paragraphs
    replaced.publish()
    for site in (forwarded, unredirected, replaced):
        del site.posts[old]
    forwarded.routes[old] = replaced.routes[old] = redirect("/posts/walk-10/")
    replaced.routes["/feed.xml"] = NOT_FOUND  # The new URL is then first reached through the redirect.
    replaced.routes["/sitemap.xml"] = (
        200,
        {},
        replaced.render_sitemap([replace(make_post(9), updated=datetime.now(UTC))]),
    )
    parked_domain.respond = lambda path: (
        (200, {}, "<h1>This domain is for sale</h1>") if path == "/" else NOT_FOUND
    )
    cli_runner.crawl(sites)
    assert (
        cli_runner.read_revisions(forwarded)
        == cli_runner.read_revisions(unredirected)
        == [("/posts/walk-10/", 2)]
    )
    assert [len({item["id"] for item in cli_runner.read_items(site)}) for site in sites] == [9, 9, 10, 10, 9]
    assert "no longer links" in " ".join(cli_runner.read_status()[parked_domain.home]["trouble"])


def test_moved_blog_writes_no_post_again(blog, cli_runner):
    old, new = blog(6), blog(7)
    cli_runner.crawl(old)
    old.respond = lambda path: redirect(new.url + path)
    cli_runner.crawl(old)
    assert cli_runner.read_urls() == sorted([*old.post_urls, f"{new.url}/posts/walk-7/"])
    old.close()
    new.publish()
    cli_runner.crawl(old)
    assert len(cli_runner.read_items()) == 8


def test_post_with_new_title_url_and_text_is_revised(blog, cli_runner):
    by_sitemap, by_links, by_guid = sites = [
        blog(9),
        blog(9, feed=False, sitemap=False),
        blog(9, sitemap=False),
    ]
    build_feed = by_guid.render_feed
    by_guid.render_feed = lambda posts: build_feed(posts).replace(
        "<pubDate>Fri, 10", '<guid isPermaLink="false">9</guid><pubDate>Fri, 10'
    )
    cli_runner.crawl(sites)
    for site in sites:
        post = site.move_post("/posts/walk-9/", "/posts/a-new-slug/")
        post.title = "A new title"
        edit_post(post)
    for site in (by_sitemap, by_links):
        site.routes["/posts/walk-9/"] = redirect("/posts/a-new-slug/")
    by_guid.posts["/posts/a-new-slug/"].paragraphs = make_post(99).paragraphs
    cli_runner.crawl(sites)
    for site in sites:
        assert cli_runner.read_revisions(site) == [("/posts/a-new-slug/", 2)]
        assert cli_runner.read_corpus(site) == site.corpus


def test_new_seed_of_a_moved_blog_writes_no_post_again(blog, cli_runner):
    old, new = blog(6), blog(7)
    cli_runner.crawl(old)
    old.respond = lambda path: redirect(new.url + path)
    cli_runner.crawl(new)
    assert cli_runner.read_urls() == sorted([*old.post_urls, f"{new.url}/posts/walk-7/"])
    assert cli_runner.read_status()[new.home]["posts"] == 7


def test_new_seed_with_the_posts_of_a_live_blog_is_another_blog(blog, cli_runner):
    first, second = blog(3), blog(3)
    cli_runner.crawl(first)
    cli_runner.crawl(second)
    assert cli_runner.read_urls() == sorted(first.post_urls + second.post_urls)


def test_move_check_ends_if_a_limit_keeps_the_former_url_from_being_requested(blog, cli_runner):
    site = blog(9, feed=False, sitemap=False)
    cli_runner.crawl(site)
    site.move_post("/posts/walk-2/", "/posts/a-new-slug/")
    for _ in range(2):
        cli_runner.crawl(site, "-a", "max_posts=1")
    assert cli_runner.read_revisions(site) == [("/posts/a-new-slug/", 2)]
    site.move_post("/posts/walk-3/", "/posts/republished/").published = datetime(2024, 3, 1, tzinfo=UTC)
    cli_runner.crawl(site, "-a", "since=2024-01-01")
    assert cli_runner.read_items()[-1]["url"] == f"{site.url}/posts/republished/"

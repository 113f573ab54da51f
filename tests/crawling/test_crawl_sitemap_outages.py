"""A change to a post is found although the sitemap could not be read when the post was downloaded."""

from dataclasses import replace
from datetime import UTC, datetime

from blog_server import NOT_FOUND, close_early, edit_post, redirect

XML = {"Content-Type": "application/xml"}
SERVER_ERROR = (503, {}, "")


def delete_post(site, path):
    del site.posts[path]


def move_post(site, path):
    site.routes[path] = redirect(site.move_post(path, "/posts/a-new-slug/").path)


def edit_post_today(site, path):
    """Edit the post. Its lastmod is a date without a time, and so precedes the download."""
    edit_post(site.posts[path])
    site.posts[path].updated = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)


CHANGES = (delete_post, move_post, edit_post_today)


def assert_changes_are_found(cli_runner, sites, path):
    for site, change in zip(sites, CHANGES, strict=True):
        site.routes.clear()
        change(site, path)
    for _ in range(2):
        cli_runner.crawl(sites)
    assert [cli_runner.read_corpus(site) for site in sites] == [site.corpus for site in sites]


def test_change_before_the_first_readable_sitemap_is_found(blog, cli_runner):
    sites = [blog(8, feed=False) for _ in CHANGES]
    for site in sites:
        site.routes["/sitemap.xml"] = NOT_FOUND
    cli_runner.crawl(sites)
    assert_changes_are_found(cli_runner, sites, "/posts/walk-2/")


def test_change_to_a_post_published_during_a_sitemap_outage_is_found(blog, cli_runner):
    sites = [blog(8, feed=False) for _ in CHANGES]
    cli_runner.crawl(sites)
    for site in sites:
        site.routes["/sitemap.xml"] = SERVER_ERROR
        site.publish()
    cli_runner.crawl(sites)
    assert_changes_are_found(cli_runner, sites, "/posts/walk-9/")


def test_change_to_a_page_that_an_earlier_run_stored_is_found(blog, cli_runner):
    sites = [blog(5, feed=False) for _ in range(2 * len(CHANGES))]
    for site in sites:
        site.routes["/sitemap.xml"] = SERVER_ERROR
    cli_runner.crawl(sites, "-a", "max_posts=1")  # The other pages of the template's sample stay stored.
    for index, (site, change) in enumerate(zip(sites, 2 * CHANGES, strict=True)):
        change(site, "/posts/walk-2/")
        if index < len(CHANGES):  # The other sites write the stored page before their sitemap recovers.
            del site.routes["/sitemap.xml"]
    for _ in range(3):
        cli_runner.crawl(sites)
        for site in sites:
            site.routes.pop("/sitemap.xml", None)
    assert [cli_runner.read_corpus(site) for site in sites] == [site.corpus for site in sites]


def test_deletion_is_found_if_the_last_sitemap_is_unchanged_or_lists_an_alias(blog, cli_runner):
    split, aliased = sites = [blog(6, feed=False), blog(6, feed=False)]
    parts = "".join(f"<sitemap><loc>{split.url}/part-{number}.xml</loc></sitemap>" for number in (1, 2))
    split.routes = {
        "/sitemap.xml": (200, XML, f"<sitemapindex>{parts}</sitemapindex>"),
        "/part-1.xml": lambda _: (200, XML, split.render_sitemap(split.list_newest_posts()[3:])),
        "/part-2.xml": lambda _: (200, XML, split.render_sitemap(split.list_newest_posts()[:3])),
    }
    aliases = {path: f"/posts/alias-{index}/" for index, path in enumerate(aliased.posts)}
    aliased.routes = {alias: redirect(path) for path, alias in aliases.items()}
    aliased.routes["/sitemap.xml"] = lambda _: (
        200,
        XML,
        aliased.render_sitemap(
            [replace(post, path=aliases[post.path]) for post in aliased.list_newest_posts()]
        ),
    )
    cli_runner.crawl(sites)
    for site in sites:
        delete_post(site, "/posts/walk-2/")
    for _ in range(2):
        cli_runner.crawl(sites)
    assert [cli_runner.read_corpus(site) for site in sites] == [site.corpus for site in sites]


def test_edit_that_only_a_recovered_feed_shows_is_found(blog, cli_runner):
    site = blog(5, sitemap=False)
    site.routes["/feed.xml"] = SERVER_ERROR
    cli_runner.crawl(site)
    site.routes.clear()
    edit_post(site.posts["/posts/walk-2/"])
    cli_runner.crawl(site)
    assert cli_runner.read_revisions(site) == [("/posts/walk-2/", 2)]


def test_page_that_was_no_post_is_retried_when_a_sitemap_first_lists_it(blog, cli_runner):
    site = blog(17, feed=False)
    listing = (
        site.render_listing(2).replace("Index", "Walk number 5").replace("<ul>", "<h1>Walk number 5</h1><ul>")
    )
    site.routes["/posts/walk-5/"] = 200, {}, listing
    site.routes["/sitemap.xml"] = close_early(site.respond("/sitemap.xml"))
    cli_runner.crawl(site)
    site.routes.clear()
    cli_runner.crawl(site)
    assert cli_runner.read_urls() == site.post_urls


def test_edit_to_a_page_that_was_stored_under_its_former_url_is_found(blog, cli_runner):
    paths = [f"/posts/walk-{number}/" for number in range(1, 6)]
    sites = [blog(5) for _ in paths]  # The result could depend on the order in which the URLs are visited.
    for site, path in zip(sites, paths, strict=True):
        site.routes["/feed.xml"] = site.respond("/feed.xml")  # It keeps listing the former URL.
        move_post(site, path)
    cli_runner.crawl(sites, "-a", "max_posts=1")
    for site in sites:
        edit_post(site.posts["/posts/a-new-slug/"])
    for _ in range(2):
        cli_runner.crawl(sites)
    assert [cli_runner.read_corpus(site) for site in sites] == [site.corpus for site in sites]


def test_deleted_post_is_not_written_from_a_feed_entry_that_an_earlier_run_stored(blog, cli_runner):
    site = blog(40)
    site.routes["/feed.xml"] = (200, XML, site.render_feed(list(site.posts.values())[::-1]))
    cli_runner.crawl(site, "-a", "max_posts=1")
    for path in list(site.posts)[1:30:2]:
        delete_post(site, path)
    site.routes["/feed.xml"] = (200, XML, site.render_feed(list(site.posts.values())[::-1]))
    for _ in range(2):
        cli_runner.crawl(site)
    assert cli_runner.read_corpus(site) == site.corpus

"""A temporary server failure loses and corrupts no post."""

import itertools

from blog_server import NOT_FOUND, close_early, redirect

JAVASCRIPT_SHELL = """<html><title>Status</title><div id="root"></div>
    <noscript>You need to enable JavaScript to run this app.</noscript>
    <script src="/app.js"></script></html>"""


def start_outage(site, response, first_request_number):
    def respond(path):
        is_down = len(site.requests) >= first_request_number and path != "/robots.txt"
        return response if is_down else type(site).respond(site, path)

    site.respond = respond


def test_outage_during_the_first_run_loses_no_post(blog, cli_runner):
    other_site, sites = blog(0), []
    responses = [
        redirect("/maintenance.html", 302),
        redirect("/", 302),
        redirect(other_site.home, 302),
        (200, {"Content-Type": "text/plain"}, "Back soon."),
        (200, {}, ""),
        other_site.build_error_page(),
        (200, {}, JAVASCRIPT_SHELL),
    ]
    for response, has_sitemap in itertools.product(responses, (True, False)):
        sites.append(site := blog(26, feed=False, sitemap=has_sitemap))
        site.routes = {"/maintenance.html": site.build_error_page(), "/": site.respond("/")}
        start_outage(site, response, 20)
    cli_runner.crawl(sites)
    assert all(
        status["trouble"]
        for status in cli_runner.read_status().values()
        if "sitemap" in status["discovered_by"]
    )
    for site in sites:
        del site.respond
    for _ in range(2):
        cli_runner.crawl(sites)
    assert [cli_runner.read_urls(site) for site in sites] == [site.post_urls for site in sites]


def test_url_that_served_the_home_page_is_retried(blog, cli_runner):
    sites = [blog(12, feed=False), blog(12, feed=False, sitemap=False)]
    for site in sites:
        site.routes = dict.fromkeys(["/posts/walk-4/", "/page/3/"], site.respond("/"))
    for _ in range(2):
        cli_runner.crawl(sites)
    for site in sites:
        site.routes.clear()
    cli_runner.crawl(sites)
    assert [cli_runner.read_urls(site) for site in sites] == [site.post_urls for site in sites]


def test_sitemap_that_failed_is_fetched_in_the_next_run(blog, cli_runner):
    sites = [blog(8, feed=False, paging=False) for _ in range(4)]
    responses = [
        NOT_FOUND,
        sites[0].build_error_page(),
        close_early(sites[2].respond("/sitemap.xml")),
        NOT_FOUND,
    ]
    for is_first_run in (True, False):
        for site, response in zip(sites, responses, strict=True):
            site.routes = {"/": (200, {}, site.render_links(["/posts/walk-1/"]))}
            if is_first_run != (site is sites[-1]):  # The last site fails only once its sitemap is known.
                site.routes["/sitemap.xml"] = response
        cli_runner.crawl(sites)
    assert [cli_runner.read_urls(site) for site in sites] == [site.post_urls for site in sites]
    del sites[-1].routes["/sitemap.xml"]
    sites[-1].publish()
    cli_runner.crawl(sites[-1])
    assert cli_runner.read_urls(sites[-1]) == sites[-1].post_urls


def test_error_page_at_post_urls_gives_no_item_and_replaces_no_post(blog, cli_runner):
    site = blog(10, feed=False)
    cli_runner.crawl(site)
    for _ in range(5):
        site.publish()
    site.routes = dict.fromkeys(site.posts, site.build_error_page())
    cli_runner.crawl(site, "-a", "full=true")
    assert len(cli_runner.read_items()) == 10
    assert cli_runner.read_status()[site.home]["trouble"][0].startswith("error page with HTTP status 200")
    site.routes.clear()
    cli_runner.crawl(site)
    assert cli_runner.read_urls() == site.post_urls


def test_page_cut_by_a_closed_connection_is_retried(blog, cli_runner):
    site = blog(6)
    site.routes["/posts/walk-6/"] = close_early(site.respond("/posts/walk-6/"), 0.7)
    cli_runner.crawl(site)
    assert cli_runner.read_status()[site.home]["trouble"] == ["page is truncated (1 page)"]
    site.routes.clear()
    cli_runner.crawl(site)
    assert (cli_runner.read_corpus(), len(cli_runner.read_items())) == (site.corpus, 6)


def test_blog_that_omits_closing_tags_is_not_truncated(blog, cli_runner):
    site = blog(6)
    build_post_page = site.render_post
    site.render_post = lambda post: build_post_page(post).replace("</body></html>", "")
    cli_runner.crawl(site)
    assert cli_runner.read_corpus() == site.corpus


def test_only_a_sample_of_missing_pages_is_retried_until_one_recovers(blog, cli_runner):
    site = blog(45, feed=False)
    site.routes = dict.fromkeys(list(site.posts)[:40], NOT_FOUND)
    cli_runner.crawl(site)
    cli_runner.crawl(site)
    assert len(site.requested_posts()) == 10
    site.routes.clear()
    cli_runner.crawl(site)
    assert cli_runner.read_urls() == site.post_urls

"""Crawls of blogs whose API lists every post."""

import threading
from datetime import timedelta

import pytest
from blog_server import redirect
from bulk_servers import BloggerSite, WordPressSite, get_contents, get_expected_contents


@pytest.mark.parametrize(("site_class", "source"), [(WordPressSite, "api"), (BloggerSite, "feed")])
def test_api_gives_every_post_and_later_runs_give_only_changes(start_site, crawl, site_class, source):
    site = start_site(site_class, 130)
    scheduled, edited, deleted = (site.posts[f"/posts/walk-{number}/"] for number in (3, 4, 5))
    del site.posts[scheduled.path]
    items = crawl(site)
    assert get_contents(items) == get_expected_contents(site)
    assert {item["source"] for item in items} == {source, "page"}
    assert len(site.requests) < 36

    assert crawl(site) == []
    assert len(site.requests) <= 4

    # The total stays the same, and the scheduled post keeps its old modification time.
    scheduled.published += timedelta(days=500)
    site.posts[scheduled.path] = scheduled
    del site.posts[deleted.path]
    site.routes[deleted.path] = (410, {}, "")
    site.edit(edited)
    changes = {item["url"].removeprefix(site.url): item for item in crawl(site)}
    assert {path: (item["revision"], item["deleted"], item["text"]) for path, item in changes.items()} == {
        scheduled.path: (1, False, scheduled.text),
        edited.path: (2, False, edited.text),
        deleted.path: (2, True, ""),
    }


def test_changing_source_writes_no_revision(start_site, crawl):
    site = start_site(WordPressSite, 40)
    assert {item["source"] for item in crawl(site, "-a", "sources=page")} == {"page"}
    assert site.get_source_requests() == []
    site.render_record = lambda post: post.html + "<p>Only in the API.</p>" * (post.path == "/posts/walk-2/")
    assert crawl(site, "-a", "full=true") == []
    site.render_record = lambda post: post.html
    assert crawl(site, "-a", "full=true") == []
    assert len(site.requested_posts()) < 20


def test_first_use_of_api_fetches_no_known_post_and_renamed_post_keeps_its_id(start_site, crawl):
    site = start_site(WordPressSite, 30, feed=True)
    first_ids = {item["title"]: item["id"] for item in crawl(site, "-a", "sources=page")}
    site.sidebar = "The home page has changed, so it is read again."
    assert crawl(site) == []
    assert (len(site.get_source_requests()), site.requested_posts()) == (1, [])

    post = site.posts.pop("/posts/walk-4/")
    site.routes[post.path], post.path = redirect("/posts/renamed/"), "/posts/renamed/"
    site.posts[post.path] = post
    site.edit(post)
    changes = [(item["id"], item["url"], item["revision"]) for item in crawl(site)]
    assert changes == [(first_ids[post.title], site.url + post.path, 2)]


def test_max_posts_reads_only_first_page_of_api(start_site, crawl):
    site = start_site(WordPressSite, 130)
    assert get_contents(crawl(site, "-a", "max_posts=20")) == get_expected_contents(
        site, site.list_newest_posts()[:20]
    )
    assert len(site.get_source_requests()) == 1


def test_post_outside_api_is_fetched_and_protected_or_disallowed_post_is_not(start_site, crawl):
    site = start_site(WordPressSite, 40)
    site.unlisted_paths, site.protected_paths = {"/posts/walk-2/"}, {"/posts/walk-3/"}
    site.routes["/robots.txt"] = (200, {}, "User-agent: *\nDisallow: /posts/walk-4/")
    omitted_paths = {"/posts/walk-3/", "/posts/walk-4/"}
    expected_posts = [post for post in site.posts.values() if post.path not in omitted_paths]
    assert get_contents(crawl(site)) == get_expected_contents(site, expected_posts)
    assert omitted_paths.isdisjoint(site.requests)

    added = site.publish()
    site.unlisted_paths.add(added.path)
    site.routes["/"] = (
        200,
        {},
        site.render_links(["/posts/walk-40/"]),
    )  # Only the sitemap shows the new post.
    assert get_contents(crawl(site)) == get_expected_contents(site, [added])


def test_api_disallowed_by_robots_txt_is_not_requested(start_site, crawl):
    site = start_site(WordPressSite, 12)
    site.routes["/robots.txt"] = (200, {}, "User-agent: *\nDisallow: /wp-json/")
    assert get_contents(crawl(site)) == get_expected_contents(site)
    assert site.get_source_requests() == []


@pytest.mark.parametrize("failure", ["error", "html", "empty page", "repeated page"])
def test_api_failing_midway_loses_no_post(start_site, crawl, cli_runner, failure):
    site = start_site(WordPressSite, 115, sitemap=failure in ("error", "repeated page"))
    responses = {
        "error": (500, {}, ""),
        "html": (200, {}, "<p>Access denied"),
        "empty page": (200, {"X-WP-Total": 115}, "[]"),
        "repeated page": site.respond(f"{site.endpoint}?offset=0&per_page=100&_embed=author"),
    }
    site.intercept = lambda query: query["offset"] != "0" and responses[failure]
    assert get_contents(crawl(site)) == get_expected_contents(site)
    assert not cli_runner.read_status()[site.home]["failed"]
    site.intercept = lambda query: None
    assert crawl(site) == []


def test_post_that_always_fails_in_api_hides_no_later_edit(start_site, crawl):
    site = start_site(WordPressSite, 35, sitemap=False)
    site.intercept = lambda query: 0 <= 15 - int(query["offset"]) < int(query["per_page"]) and (500, {}, "")
    assert get_contents(crawl(site)) == get_expected_contents(site)
    assert crawl(site) == []
    site.edit(edited := site.list_newest_posts()[-1])
    assert get_contents(crawl(site)) == get_expected_contents(site, [edited])


def test_api_that_fails_on_large_pages_is_read_in_smaller_ones(start_site, crawl):
    site = start_site(WordPressSite, 60)
    site.intercept = lambda query: int(query["per_page"]) > 25 and (500, {}, "")
    assert get_contents(crawl(site)) == get_expected_contents(site)
    assert len(site.requested_posts()) < 25


def test_post_skipped_by_deletion_during_listing_is_found_by_next_run(start_site, crawl):
    site = start_site(WordPressSite, 110, sitemap=False, paging=False)
    expected = get_expected_contents(site)

    def delete_post_after_first_page(query):
        site.unlisted_paths.add("/posts/walk-50/")  # This response's posts have already been selected.

    site.intercept = delete_post_after_first_page
    first_items = crawl(site)
    assert len(first_items) == len(expected) - 1
    assert get_contents(first_items + crawl(site)) == expected


def test_killed_crawl_resumes_listing_at_same_offset(start_site, cli_runner):
    site, is_requested, is_killed = start_site(WordPressSite, 130), threading.Event(), threading.Event()

    def block_second_page(query):
        if query["offset"] != "0":
            is_requested.set()
            is_killed.wait(60)

    site.intercept = block_second_page
    process = cli_runner.start_crawl(site)
    assert is_requested.wait(60)
    process.kill()
    process.wait()
    is_killed.set()
    cli_runner.crawl(site)
    assert get_contents(cli_runner.read_items()) == get_expected_contents(site)
    assert len(site.requested_posts()) < 25


def test_records_have_comments_and_site_wide_signals_also_when_extracted_from_warc(
    start_site, crawl, cli_runner
):
    site = start_site(WordPressSite, 30)
    site.head += '<meta name="robots" content="noai"><link rel="license" href="https://license.example/1">'
    items = crawl(site, "-a", "comments=true", "-a", "warc=archive")
    record_item = next(item for item in items if item["source"] == "api")
    assert [(comment["author"], comment["text"]) for comment in record_item["comments"]] == [("Ann", "Nice.")]
    assert {(item["license"], *item["opt_outs"]) for item in items} == {("https://license.example/1", "noai")}

    cli_runner.run("extract", "archive", "-o", "extracted.jsonl")
    assert get_contents(cli_runner.read_items(name="extracted.jsonl")) == get_expected_contents(site)
